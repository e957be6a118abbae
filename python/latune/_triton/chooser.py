"""Choosing among an Autotuner's configurations, for a kind of call that it has not met."""

import contextlib
import os
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import triton

from .. import _structs as c
from .._autotune.tuner import Options
from .._checks import Checks
from .._context import Binding, Contexts, logger
from .._copies.kinds import Uncopyable
from .._recent import Recent
from ..errors import ArgumentError, CheckError, NoMemory, NotTunedError
from .configs import ConfigLauncher, Configs, describe
from .launcher import innermost
from .tuner import ELSEWHERE_REASON, MOST_VARIANTS, Use, Variant, use_of

OBSTACLES = Uncopyable, NoMemory, ArgumentError, CheckError
TUNING_SECONDS = 600
MOST_DEFAULTS = 3  # that are tried in turn, if each breaks a guard

# All kernels share their contexts, by the settings in the environment that a context reads.
shared_contexts: dict[Hashable, Contexts[Binding]] = {}


class Choice(NamedTuple):
    config: Any  # None if Triton's own tuner is to choose
    is_settled: bool = True
    suits_any_reals: bool = True
    origin: str = "default"
    reference: Any = None  # the configuration that it was checked against


class Chooser:
    def __init__(self, autotuner: Any) -> None:
        self.autotuner = autotuner
        self.spaces: Recent[Hashable, Configs] = Recent(MOST_VARIANTS)
        self.variants: Recent[Hashable, Variant] = Recent(MOST_VARIANTS)
        self.has_warned = False

    def space_of(self, configs: Sequence[Any], kept: Any = None) -> Configs:
        key = *map(describe, configs), kept and describe(kept)
        return self.spaces.get(key) or self.spaces.add(key, Configs(configs, kept))

    def compile_all(self, configs: Sequence[Any], args: Any, kwargs: Any, grid: Any) -> None:
        with contextlib.suppress(ArgumentError):
            space = self.space_of(configs)
            with contextlib.closing(
                ConfigLauncher(self.autotuner, space, args, kwargs, grid)
            ) as launcher:
                launcher.compile_all(space.slowest_first())

    def confirm(
        self, kept: Any, reference: Any, args: Any, kwargs: Any, grid: Any
    ) -> Choice | None:
        """Checks one configuration against another. Gives None if it is found wrong."""
        space = self.space_of([reference, kept], kept)
        launcher = ConfigLauncher(self.autotuner, space, args, kwargs, grid)
        with contextlib.closing(launcher), contextlib.suppress(*OBSTACLES, NotTunedError):
            launcher.begin_compiling(space.points[0], space.points, contexts())
            found = launcher.inspect(space.points[0])
            use = found and use_of(*found, (args, kwargs), self.stated_roles(found[1]))
            if use and not (use.writes_elsewhere or use.may_differ):
                choice = self.ask(space, use, launcher)
                is_wrong = (
                    choice.is_settled
                    and choice.origin in ("tuned", "exact")
                    and choice.config != kept
                )
                return None if is_wrong else choice._replace(config=kept)
        return Choice(kept)

    def choose(self, configs: Sequence[Any], args: Any, kwargs: Any, grid: Any) -> Choice:
        try:
            space = self.space_of(configs)
        except ArgumentError as error:
            return self.stand_aside(str(error), None, configs[0])
        launcher = ConfigLauncher(self.autotuner, space, args, kwargs, grid)
        with contextlib.closing(launcher):
            use, default = None, configs[0]
            try:
                launcher.begin_compiling(space.points[0], space.slowest_first(), contexts())
                failures: list[CheckError] = []
                for place, point in enumerate(space.points):
                    if len(failures) == MOST_DEFAULTS or not (found := launcher.inspect(point)):
                        continue
                    use = use_of(*found, (args, kwargs), self.stated_roles(found[1]))
                    default = default if failures else configs[place]
                    if use.writes_elsewhere:
                        raise Uncopyable(ELSEWHERE_REASON)
                    try:
                        return self.ask(
                            self.space_of([*configs[place:], *configs[:place]]), use, launcher
                        )
                    except CheckError as error:
                        failures.append(error)
                if failures:
                    raise failures[0]
                return Choice(default, is_settled=False)  # whose launch says what is wrong
            except OBSTACLES as reason:
                launcher.compile_all(space.slowest_first())
                return self.stand_aside(str(reason), use, default)

    def stated_roles(self, names: list[str]) -> dict[str, int]:
        stated = *self.autotuner.reset_to_zero, *self.autotuner.restore_value
        return {name: c.INOUT for name in stated if name in names}

    def ask(self, space: Configs, use: Use, launcher: ConfigLauncher) -> Choice:
        launcher.space, shared = space, contexts()
        repeatable = use.is_repeatable and not launcher.has_hooks
        key = space, shared, tuple(use.roles.items()), repeatable, use.may_differ
        if key not in self.variants:
            options = Options(
                name=None,
                version=f"{triton.__version__}:{space.version}",
                roles=use.roles,
                varying=(),
                checks=Checks(),
                reference=None,
                repeatable=repeatable,
                objective=space.objective,
                flags=c.PEERS | c.MAY_DIFFER * use.may_differ,
            )
            self.variants.add(key, Variant(self.autotuner.fn, space, options, shared))
        with self.variants[key].launching(launcher) as variant:
            call = variant.read(launcher.args, launcher.kwargs, launcher.grid)
            answer = variant.choose(call, None, None, launcher.args, launcher.kwargs)
        default = space.config_at(space.points[0])
        if not answer:
            return Choice(default, is_settled=False)
        config = space.config_at(variant.points(answer.params))
        return Choice(config, answer.is_settled, answer.suits_any_reals, answer.origin, default)

    def stand_aside(self, reason: str, use: Use | None, default: Any) -> Choice:
        """Triton's tuner launches again and again on the program's own memory. That is left to it
        unless the kernel is seen to update something that it would not put back."""
        tuner = self.autotuner
        updated = (
            {name for name, role in use.roles.items() if role & c.IN and not role & c.SCRATCH}
            if use
            else set()
        )
        is_restored = updated <= {*tuner.reset_to_zero, *tuner.restore_value}
        is_harmless = tuner.user_defined_pre_hook or (
            is_restored and not (use and use.updates_elsewhere)
        )
        if not self.has_warned:
            outcome = "is tuned by Triton, with no check" if is_harmless else "runs untuned"
            logger.warning("latune: %s %s, since %s", innermost(tuner).fn.__name__, outcome, reason)
        self.has_warned = True
        return Choice(None if is_harmless else default)


def contexts() -> Contexts[Binding]:
    key = tuple(map(os.getenv, ("LATUNE_DB", "LATUNE_POLICY", "LATUNE_OBJECTIVE")))
    if key not in shared_contexts:
        shared_contexts.setdefault(key, Contexts(None, "tune", TUNING_SECONDS))
    return shared_contexts[key]
