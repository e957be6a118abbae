"""Running the candidates of one call, on private copies."""

import contextlib
import weakref
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from .. import _structs as c
from .._arrays import view_of
from .._context import Context, logger
from .._copies.generators import GlobalGenerators
from .._copies.memory import Memory
from .._copies.private import Private
from .._copies.tensors import without_saving_hooks
from .._meter import Meter
from .._space import Point, Space, label
from ..errors import ArgumentError, Error
from .call import Call
from .returned import Holder, Returned


def callbacks(context: Context, knob_count: int) -> dict[str, Any]:
    """The members of latune_kernel_options that lead to the trials which the context serves."""
    served = weakref.proxy(context)

    def attempt(launch: Any) -> int:
        return int(served.trials.attempt(tuple(launch[0].labels[:knob_count])))

    def reset(user_data: int) -> int:
        served.trials.reset()
        return 0

    return {
        "launcher": context.guard.callback(c.Launcher, attempt, c.STOP),
        "resetter": context.guard.callback(c.Resetter, reset, c.STOP),
    }


class Trials:
    """Each starts from what the program's objects held when it made the call."""

    private: Private

    def __init__(self, name: str, space: Space, shows_progress: bool) -> None:
        self.name, self.space = name, space
        self.meter = Meter(name) if shows_progress else None
        self.generators = GlobalGenerators()
        self.holders: list[Holder] = []
        self.outline: list[Hashable] = []  # of the default's result
        self.points: dict[Hashable, Point] = {}  # those that were tried, by their labels
        self.arrays: list[Any] = []  # the copies that latune is given
        self.first_failure: Exception | None = None
        self.is_probing = True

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
        if returns or self.generators.are_contested:
            self.probe(call, returns)
        self.private.blocks.leave_out(call.views)
        if self.holders:
            call.add_result([holder.view for holder in self.holders])
            call.arrays += [holder.array for holder in self.holders if not call.arrays]
        self.is_probing = False

    def probe(self, call: Call, returns: bool) -> None:
        """Runs the default, to see the shape of its result and which generators it draws from."""

        def fingerprint() -> list[Hashable]:
            returned = Returned(self.private.run(self.space.first(), None))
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
            self.private.reset()
            for holder, part in zip(self.holders, returned.parts, strict=False):
                holder.store(part)
            results = self.holders if self.generators.are_contested else []
            return [*written.values(), *(Memory(r.array, r.view).checksum() for r in results)]

        self.private.blocks.watch()
        self.generators.claim(fingerprint)

    def reset(self) -> None:
        self.private.reset()
        self.generators.rewind()

    def attempt(self, labels: tuple[bytes, ...]) -> int:
        if labels not in self.points:
            self.points[labels] = self.point_of(labels)
        if self.meter:
            self.meter.show(len(self.points))
        try:
            returned = Returned(self.private.run(self.points[labels], labels))
            if self.holders:
                self.store(returned)
                return 0
        except Exception as exception:
            logger.info("latune: %s failed with %s: %r", self.name, self.points[labels], exception)
            self.first_failure = self.first_failure or exception
            return 1
        if any(all(part is not array for array in self.arrays) for part in returned.parts):
            raise ArgumentError(
                f"{self.name} has outputs or updates and also returns a result, which would not be checked; make that an output too"
            )
        return 0

    def store(self, returned: Returned) -> None:
        if returned.outline != self.outline:
            raise ArgumentError("its result has other types, keys or texts than the default's")
        for holder, part in zip(self.holders, returned.parts, strict=True):
            holder.store(part)

    def point_of(self, labels: tuple[bytes, ...]) -> Point:
        return {
            name: next(value for key, value in values.items() if label(key) == c.decode(text))
            for (name, values), text in zip(self.space.values.items(), labels, strict=True)
        }
