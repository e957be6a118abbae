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
from ..errors import ArgumentError, CheckError, NoMemory
from .configs import ConfigLauncher, Configs, describe
from .launcher import innermost
from .tuner import MOST_VARIANTS, Use, Variant, use_of

TUNING_SECONDS = 600
MOST_DEFAULTS = 3  # that are tried in turn, if each breaks a guard

# All kernels share their contexts, by the settings in the environment that a context reads.
shared_contexts: dict[Hashable, Contexts[Binding]] = {}


class Choice(NamedTuple):
    config: Any  # None if Triton's own tuner is to choose
    is_settled: bool = True
    suits_any_reals: bool = True
    origin: str = "default"


class Chooser:
    def __init__(self, autotuner: Any) -> None:
        self.autotuner = autotuner
        self.spaces: Recent[Hashable, Configs] = Recent(MOST_VARIANTS)
        self.variants: Recent[Hashable, Variant] = Recent(MOST_VARIANTS)
        self.has_warned = False

    def space_of(self, configs: Sequence[Any]) -> Configs:
        key = tuple(map(describe, configs))
        return self.spaces.get(key) or self.spaces.add(key, Configs(configs))

    def compile_all(self, configs: Sequence[Any], args: Any, kwargs: Any, grid: Any) -> None:
        with contextlib.suppress(ArgumentError):
            space = self.space_of(configs)
            with contextlib.closing(
                ConfigLauncher(self.autotuner, space, args, kwargs, grid)
            ) as launcher:
                launcher.compile_all(space.slowest_first())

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
                        raise Uncopyable("it writes to memory that is no argument")
                    try:
                        return self.ask([*configs[place:], *configs[:place]], use, launcher)
                    except CheckError as error:
                        failures.append(error)
                if failures:
                    raise failures[0]
                return Choice(default, is_settled=False)  # whose launch says what is wrong
            except (Uncopyable, NoMemory, ArgumentError, CheckError) as reason:
                launcher.compile_all(space.slowest_first())
                return self.stand_aside(str(reason), use, default)

    def stated_roles(self, names: list[str]) -> dict[str, int]:
        stated = *self.autotuner.reset_to_zero, *self.autotuner.restore_value
        return {name: c.INOUT for name in stated if name in names}

    def ask(self, configs: Sequence[Any], use: Use, launcher: ConfigLauncher) -> Choice:
        space, shared = self.space_of(configs), contexts()
        repeatable = use.is_repeatable and not launcher.has_hooks
        key = space, shared, tuple(use.roles.items()), repeatable, use.may_differ
        if key not in self.variants:
            flags = c.PEERS | c.MAY_DIFFER * use.may_differ
            checks = Checks(None, None, None, False, None)
            options = Options(
                None, triton.__version__, use.roles, (), checks, None, repeatable, None, flags
            )
            self.variants.add(key, Variant(self.autotuner.fn, space, options, shared))
        with self.variants[key].launching(launcher) as variant:
            call = variant.read(launcher.args, launcher.kwargs, launcher.grid)
            answer = variant.choose(call, None, None, launcher.args, launcher.kwargs)
        if not answer:
            return Choice(configs[0], is_settled=not call.has_output())
        config = space.config_at(variant.points(answer.params))
        return Choice(config, answer.is_settled, answer.suits_any_reals, answer.origin)

    def stand_aside(self, reason: str, use: Use | None, default: Any) -> Choice:
        """Triton's tuner launches again and again on the program's own memory. That is left to it
        unless the kernel is seen to update something that it would not put back."""
        tuner = self.autotuner
        updated = {name for name, role in use.roles.items() if role == c.INOUT} if use else set()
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
