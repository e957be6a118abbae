"""Running the candidates of one call, on private copies."""

import contextlib
import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import numpy as np

from .. import _structs as c
from .._arrays import View, common_device, view_of
from .._context import Context, logger
from .._copies.elements import Elements, Gapped
from .._copies.generators import GlobalGenerators
from .._copies.kinds import Uncopyable
from .._copies.logs import find_logs
from .._copies.memory import Memory
from .._copies.private import Private
from .._copies.state import Changes, find_suspects
from .._copies.tensors import without_saving_hooks
from .._meter import Meter
from .._reference import Expected
from .._returned import Holder, Returned, shape_of
from .._space import Point, Space, label
from ..errors import ArgumentError, Error
from .call import Call
from .effects import Effects, is_tracked
from .reasons import reason_of
from .witness import Witness, is_observable

Labels = tuple[bytes, ...]


def callbacks(
    context: Context, knob_count: int, has_reference: bool, builds: bool
) -> dict[str, Any]:
    """The members of latune_kernel_options that lead to the trials which the context serves."""
    served = weakref.proxy(context)

    def attempt(launch: Any) -> int:
        reason = served.trials.attempt(tuple(launch[0].labels[:knob_count]))
        if reason:
            launch[0].reason[0].value = reason.encode()[: c.REASON_BYTES - 1]
        return bool(reason)

    def build(labels: Any, made: Any, user_data: int) -> int:
        trials = served.trials  # of which a look-up has none
        return bool(trials) and not trials.build(tuple(labels[:knob_count]), made and made[0])

    def reset(user_data: int) -> int:
        served.trials.reset()
        return 0

    def collect(user_data: int) -> int:
        return int(not served.trials.collect())

    def expect(argument: int, user_data: int) -> int:
        return int(served.trials.expected(argument))

    def vouch(labels: Any, user_data: int) -> int:
        return int(served.trials.vouches(tuple(labels[:knob_count])))

    return {
        "builder": context.guard.callback(c.Builder, build, c.STOP) if builds else None,
        "voucher": context.guard.callback(c.Voucher, vouch, 0),
        "collector": context.guard.callback(c.Collector, collect, c.STOP),
        "expecter": context.guard.callback(c.Expecter, expect, None) if has_reference else None,
        "launcher": context.guard.callback(c.Launcher, attempt, c.STOP),
        "resetter": context.guard.callback(c.Resetter, reset, c.STOP),
    }


class Trials:
    """Each starts from what the program's objects held when it made the call."""

    private: Any  # a Private, or the like

    def __init__(self, name: str, space: Space, shows_progress: bool) -> None:
        self.name, self.space = name, space
        self.meter = Meter(name) if shows_progress else None
        self.generators = GlobalGenerators()
        self.rewound_points = 0  # a point's first run shows which generators it draws from
        self.holders: list[Holder] = []
        self.outline: list[Hashable] = []  # of the default's result
        self.points: dict[Hashable, Point] = {}  # those that were tried, by their labels
        self.arrays: list[Any] = []  # the copies that latune is given
        self.names: list[Hashable] = []  # of the parts of that result
        self.parts: list[Any] = []  # of the latest trial's
        self.gathered: dict[int, View] = {}  # by the places of the views with gaps
        self.gapped = Gapped([], [], [])
        self.scalars: list[tuple[Any, Any, Any]] = []  # where each goes, and the call's own value
        self.values: Any = ()  # which latune wants them to have
        self.expect: Callable[[], Expected] | None = None
        self.truth: Expected | None = None
        self.written: list[int] = []  # the places of the outputs among the views
        self.first_failure: Exception | None = None
        self.is_probing = True
        self.is_witnessed = False
        self.effects = Effects()
        self.updated: list[Any] = []  # the copies of the outputs and updates
        self.known: list[Holder] = []  # the default's effects, of which a reference tells nothing
        self.may_have_gradients = False  # by tensors that are no arguments
        self.witnesses: dict[Hashable, Witness] = {}  # of the candidates' first runs, by labels

    @contextlib.contextmanager
    def serving(self, context: Context) -> Iterator[None]:
        with context.lock:
            if context.trials:
                raise ArgumentError(f"{self.name} calls itself, and so cannot be tuned")
            try:
                context.trials = self
                with without_saving_hooks(), np.errstate(all="ignore"):  # hard inputs overflow
                    yield
            except Error as error:
                if error.status == c.ERROR_LAUNCH and self.first_failure:
                    raise self.first_failure from None
                raise
            finally:
                context.trials = None
                self.close()

    def close(self) -> None:
        self.generators.rewind()
        if self.meter:
            self.meter.clear()
        self.holders, self.arrays, self.first_failure = [], [], None
        self.parts, self.scalars, self.gapped = [], [], Gapped([], [], [])
        self.expect = self.truth = None
        self.effects, self.updated, self.known = Effects(), [], []
        self.points.clear()
        if private := vars(self).pop("private", None):
            private.close()

    def prepare(self, call: Call, function: Any, arguments: Any, plain: Any, returns: bool) -> None:
        """Makes the copies, and points the call's views at them and at its result."""
        module = getattr(plain, "__module__", "")
        self.private = Private(function, arguments, self.space.values, module, call.views)
        self.generators.save()
        self.arrays = [self.private.copy_of(array) for array in call.arrays]
        call.views = list(map(view_of, self.arrays))
        self.updated = [a for a, role in zip(self.arrays, call.roles, strict=True) if role != c.IN]
        others = self.private.blocks.copies.keys() - set(map(id, call.arrays))
        self.may_have_gradients = any(is_tracked(self.private.blocks.copies[key]) for key in others)
        self.private.blocks.watch()
        self.find_state()
        if returns or others or call.tracked or self.generators.are_contested:
            self.probe(call, returns)
        self.gather(call)
        if self.all_holders():
            call.add_result([holder.view for holder in self.all_holders()], self.names)
            call.arrays += [holder.array for holder in self.holders if not call.arrays]
        is_on_gpu = any(view.device != c.DEVICE_CPU for view in call.views)
        self.is_witnessed = is_on_gpu and is_observable(self.private.reach)
        self.is_probing = False

    def all_holders(self) -> list[Holder]:
        return self.holders + self.effects.holders

    def sample(self, candidate: Hashable) -> list[Hashable]:
        """Runs the default and sums up what it gives. Only the arrays and generators are put back."""
        parts = Returned(self.private.run(self.space.first(), candidate)).parts
        holders = [Holder(part) for part in parts if 0 not in shape_of(part)]
        sums = [Memory(each.array, each.view).checksum() for each in holders]
        self.generators.rewind()
        return [*sums, *self.private.blocks.undo_writes().items()]

    def find_state(self) -> None:
        """A container or object that the function may change is private. A log, which it only adds
        plain values to, is shared, and so is a long table that the default leaves alone. A cache is
        kept only if it does not change the outputs."""
        private = self.private
        suspects = find_suspects(private.reach)
        try:
            if suspects:
                private.copy_objects(suspects)
        except Uncopyable:
            private.copy_objects(suspects := set())
        if not suspects and not private.may_gain():
            return
        changes = Changes({key: private.memo[key] for key in suspects if key in private.memo})
        first = self.sample(())
        shared = changes.find_shareable(find_logs(private.reach, suspects))
        private.reset()
        repeats = not private.rewind.caches or self.sample(()) == first
        private.reset()
        if shared:
            private.copy_objects(suspects - shared)
        private.rewind.keeps_caches = repeats

    def gather(self, call: Call) -> None:
        elements = {place: Elements(self.arrays[place]) for place in call.gapped}
        whole = [view for place, view in enumerate(call.views) if place not in elements]
        self.gathered = {place: each.view for place, each in elements.items()}
        self.gapped = Gapped(
            [each for place, each in elements.items() if call.roles[place] == c.IN],
            [each for place, each in elements.items() if call.roles[place] != c.IN],
            whole,
        )
        self.private.blocks.leave_out(whole)

    def pack(self, call: Call, positional: list[str]) -> tuple[bytes, int, list[Any]]:
        """As the call's own. Trials then get whatever latune makes of the scalars."""
        packed = call.pack(self.gathered)
        self.private.args = list(self.private.args)
        self.values = packed[2][1] if call.scalars else ()
        self.scalars = [
            (self.private.kwargs, name, value)
            if name in self.private.kwargs
            else (self.private.args, positional.index(name), value)
            for name, value in call.scalars.items()
        ]
        return packed

    def take_reference(self, reference: Any, call: Call, arguments: Any) -> None:
        self.written = [place for place, role in enumerate(call.roles) if role != c.IN]
        self.known = [Holder(each.array) for each in self.effects.holders]
        outputs = [call.arrays[place] for place in self.written[: len(self.updated)]]
        self.expect = lambda: Expected(
            reference, arguments, outputs, [each.make_like() for each in self.holders]
        )

    def expected(self, argument: int) -> int:
        if self.truth is None and self.expect:
            self.generators.rewind()
            self.truth = self.expect()
        if not self.truth:
            return 0
        addresses = self.truth.addresses + [each.view.address for each in self.known]
        return int(addresses[self.written.index(argument)])

    def probe(self, call: Call, returns: bool) -> None:
        """Runs the default, to see the shape of its result and which generators it draws from."""

        def fingerprint() -> list[Hashable]:
            returned = Returned(self.private.run(self.space.first(), None))
            self.effects = Effects()
            if call.has_output() or (returns and returned.parts and not returned.is_partly_empty()):
                outputs = returned.parts if returns else self.updated
                device = common_device(call.views or [Holder(each).view for each in outputs])
                self.effects.learn(self.private, call.views, outputs, device)
            written = self.private.blocks.undo_writes()
            if returns and any(id(array) in written for array in call.arrays):
                raise ArgumentError(
                    f"{self.name} writes into an argument, so name its outputs or updates"
                )
            if returns and not returned.parts:
                raise ArgumentError(
                    f"{self.name} returns no array or number, so name its outputs or updates"
                )
            if returns and not returned.is_partly_empty():
                self.holders, self.outline = list(map(Holder, returned.parts)), returned.outline
                self.names = returned.names
            self.private.reset()
            for holder, part in zip(self.holders, returned.parts, strict=False):
                holder.require_like(part)
                holder.store(part)
            results = self.holders if self.generators.are_contested else []
            return [*written.values(), *(Memory(r.array, r.view).checksum() for r in results)]

        self.generators.claim(fingerprint)
        self.names = self.names + self.effects.names

    def reset(self) -> None:
        self.private.reset()
        self.generators.rewind(self.rewound_points != len(self.points))
        self.rewound_points = len(self.points)
        self.gapped.scatter()
        self.parts = []
        for (holder, place, own), value in zip(self.scalars, self.values, strict=True):
            holder[place] = own if value == float(own) else type(own)(value)

    def collect(self) -> bool:
        """Tells whether the trial kept to the elements of its outputs."""
        for holder, part in zip(self.holders, self.parts, strict=True):
            holder.store(part)
        if self.effects.holders:
            self.effects.collect(self.parts or self.updated)
        return self.gapped.gather()

    def vouches(self, labels: Labels) -> bool:
        return labels in self.witnesses and self.witnesses[labels].vouches()

    def attempt(self, labels: Labels) -> str:
        """Gives the reason if it fails. That is stored, and an exception's text may quote data."""
        if labels not in self.points:
            self.points[labels] = self.point_of(labels)
        if self.meter:
            self.meter.show(len(self.points))
        try:
            returned = Returned(self.run(labels))
            if self.holders:
                self.keep(returned)
            if self.effects.gradients:
                self.effects.gradients.require_tracked(self.parts or self.updated)
            if self.holders:
                return ""
        except Exception as exception:
            logger.info("latune: %s failed with %s: %r", self.name, self.points[labels], exception)
            self.first_failure = self.first_failure or exception
            return reason_of(exception)
        if any(all(part is not array for array in self.arrays) for part in returned.parts):
            raise ArgumentError(
                f"{self.name} has outputs or updates and also returns a result, which would not be checked; make that an output too"
            )
        return ""

    def run(self, labels: Labels) -> Any:
        if not self.is_witnessed or labels in self.witnesses:
            return self.private.run(self.points[labels], labels)
        witness = Witness()
        with witness.watching():
            result = self.private.run(self.points[labels], labels)
        self.witnesses[labels] = witness
        return result

    def keep(self, returned: Returned) -> None:
        if returned.outline != self.outline:
            raise ArgumentError("its result has other types, keys or texts than the default's")
        for holder, part in zip(self.holders, returned.parts, strict=True):
            holder.require_like(part)
        self.parts = returned.parts

    def point_of(self, labels: Labels) -> Point:
        return {
            name: next(value for key, value in values.items() if label(key) == c.decode(text))
            for (name, values), text in zip(self.space.values.items(), labels, strict=True)
        }
