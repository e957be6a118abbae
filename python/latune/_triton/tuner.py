"""Tuning a Triton kernel, whose outputs nobody has to name."""

import contextlib
import functools
import threading
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, NamedTuple

from .. import _structs as c
from .._arrays import arrays_in, view_of
from .._autotune.call import Call
from .._autotune.trials import Labels, Trials
from .._autotune.ttir import bear_any_reals
from .._autotune.tuner import Options, Tuner
from .._code import is_triton_kernel
from .._context import Binding, Contexts, logger
from .._copies.blocks import overlapping
from .._copies.kinds import Uncopyable
from .._copies.private import has_span
from .._recent import Recent
from .._space import Space
from ..errors import ArgumentError, NoMemory
from .access import Access
from .arguments import Arguments
from .builds import Built
from .interpreted import access_of_run
from .launcher import Launcher

MOST_VARIANTS = 256
ELSEWHERE_REASON = "it writes to memory that is no argument"


class Use(NamedTuple):
    """What a call does to its arguments, by their names."""

    roles: dict[str, int]
    writes_elsewhere: bool  # through addresses that it is given as numbers
    updates_elsewhere: bool
    is_repeatable: bool
    may_differ: bool


def use_of(access: Access, names: list[str], arguments: Any, stated: Mapping[str, int]) -> Use:
    """If its pointers cannot be matched with the arrays, any of those may be updated."""
    roles: dict[str, int] = {}
    if access.pointers != len(names):
        return Use(dict.fromkeys(names, c.INOUT) | dict(stated), True, True, False, False)
    for place in access.written & set(range(len(names))):
        is_pure = place not in access.read and names.count(names[place]) == 1
        roles[names[place]] = c.OUT if is_pure else c.INOUT
    if roles and not stated:  # what the default leaves alone may be another candidate's workspace
        used = {names[place] for place in access.read | access.written if place >= 0}
        roles |= {name: c.INOUT | c.SCRATCH for name in names if name not in used}
    roles |= stated
    elsewhere = {each for each in access.written if each < 0}
    groups = overlapping(filter(has_span, arrays_in(arguments)))
    is_repeatable = set(roles.values()) <= {c.OUT} and all(len(each) == 1 for each in groups)
    return Use(
        roles, bool(elsewhere), bool(elsewhere & access.read), is_repeatable, access.may_differ
    )


class KernelTrials(Trials):
    def __init__(self, name: str, space: Space, shows_progress: bool, launcher: Launcher) -> None:
        super().__init__(name, space, shows_progress)
        self.launcher = launcher
        self.known_builds: dict[Labels, Built] = {}

    def prepare(self, call: Call, function: Any, arguments: Any, plain: Any, returns: bool) -> None:
        self.private = Arguments(self.launcher.launch, *arguments)
        self.arrays = [self.private.copy_of(array) for array in call.arrays]
        call.views = list(map(view_of, self.arrays))
        self.updated = [a for a, role in zip(self.arrays, call.roles, strict=True) if role != c.IN]
        self.gather(call)
        self.is_probing = False

    def reset(self) -> None:
        super().reset()
        self.launcher.reset(self.private)

    def close(self) -> None:
        if "private" in vars(self):
            self.launcher.finish(self.private)
        super().close()

    def build(self, labels: Labels, made: c.Build | None) -> bool:
        """With nothing to fill in it only asks ahead. Tells whether all is well."""
        builds, built = self.launcher.builds, self.known_builds.get(labels)
        if builds and not built:
            point = self.point_of(labels)
            if not made:
                builds.request(point)
                return True
            built = builds.get(point)
            if built.kernel and min(built.access().written, default=0) < 0:
                built = built._replace(failure=ELSEWHERE_REASON)
            self.known_builds[labels] = built
            if built.failure:
                logger.info("latune: %s failed with %s: %s", self.name, point, built.failure)
                self.launcher.note_failure(self.private, point, built.failure)
        if made and built:
            made.identity, made.seconds = built.identity, built.seconds
            made.registers = getattr(built.kernel, "n_regs", 0)
            made.spill_bytes = 4 * getattr(built.kernel, "n_spills", 0)
            made.reason = built.failure.encode()[: c.REASON_BYTES - 1]
        return not (made and built and built.failure)

    def run(self, labels: Labels) -> None:
        """Under the interpreter, only a candidate's first run tells where it writes."""
        launch = functools.partial(super().run, labels)
        if self.launcher.builds or labels in self.private.tried:
            launch()
        elif (
            min(access_of_run(launch, list(self.private.blocks.copies.values())).written, default=0)
            < 0
        ):
            raise ArgumentError(ELSEWHERE_REASON)

    def vouches(self, labels: Labels) -> bool:
        if not self.launcher.builds:  # the interpreter raises an exception, at worst
            return True
        kernel = self.known_builds.get(labels, Built()).kernel
        return bool(kernel) and bear_any_reals([kernel.asm.get("ttir", "")], False)


class Variant(Tuner):
    """For the calls that use their arguments in one way. `calls.launcher` is that of the thread's."""

    builds = True

    def __init__(
        self, function: Any, space: Space, options: Options, contexts: Contexts[Binding]
    ) -> None:
        super().__init__(function, space, options, contexts)
        self.calls = threading.local()
        self.has_results = self.is_fresh = False
        self.obstacle = ""  # to all trials

    @contextlib.contextmanager
    def launching(self, launcher: Launcher) -> Iterator["Variant"]:
        self.calls.launcher = launcher
        try:
            yield self
        finally:
            del self.calls.launcher

    def read(self, args: Any, kwargs: Any, grid: Any) -> Call:
        call = super().read(args, kwargs, grid)
        call.tracked = ()  # autograd does not see a launch, but a heuristic may ask for this
        if any(
            wishes := [getattr(each, "requires_grad", False) for each in call.arrays]
        ) and is_triton_kernel(self.function.fn):
            call.settings.append(tuple(wishes))
        return call

    def choose(self, call: Call, key: Hashable, function: Any, args: Any, kwargs: Any) -> Any:
        if self.obstacle:
            raise Uncopyable(self.obstacle)
        return super().choose(call, key, function, args, kwargs) if call.has_output() else None

    def make_trials(self, shows_progress: bool) -> Trials:
        if self.obstacle:
            raise Uncopyable(self.obstacle)
        return KernelTrials(self.name, self.space, shows_progress, self.calls.launcher)


class KernelTuner(Tuner):
    """For `latune.autotune`. It leaves each call to one of its variants."""

    def __init__(
        self, function: Any, space: Space, options: Options, contexts: Contexts[Binding]
    ) -> None:
        super().__init__(function, space, options, contexts)
        self.variants: Recent[Hashable, Variant] = Recent(MOST_VARIANTS)

    @contextlib.contextmanager
    def for_call(self, args: Any, kwargs: Any, grid: Any) -> Iterator[Tuner]:
        with contextlib.closing(
            Launcher(self.function, self.space, args, kwargs, grid)
        ) as launcher:
            with self.variant_for(self.find_use(launcher)).launching(launcher) as variant:
                yield variant

    def find_use(self, launcher: Launcher) -> Use:
        """If the default cannot run, its launch will say why."""
        with contextlib.suppress(Uncopyable, NoMemory):
            launcher.begin_compiling(self.space.first(), [], self.contexts)
            if found := launcher.inspect(self.space.first()):
                return use_of(*found, (launcher.args, launcher.kwargs), self.options.roles)
        return Use({}, False, False, False, False)

    def variant_for(self, use: Use) -> Variant:
        repeatable = self.options.repeatable or (use.is_repeatable and not self.options.roles)
        key = tuple(use.roles.items()), repeatable, use.writes_elsewhere
        if key not in self.variants:
            options = self.options._replace(roles=use.roles, repeatable=repeatable)
            variant = Variant(self.function, self.space, options, self.contexts)
            variant.watch, variant.said = self.watch, self.said
            variant.obstacle = ELSEWHERE_REASON * use.writes_elsewhere
            self.variants.add(key, variant)
        return self.variants[key]
