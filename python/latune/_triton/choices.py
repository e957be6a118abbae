"""The configurations that an Autotuner has settled on, by the kinds of its calls."""

import inspect
import os
import sys
import time
from collections.abc import Hashable
from typing import Any, NamedTuple

from triton.runtime.jit import MockTensor

from .._context import logger
from .._recent import Recent
from .chooser import Choice, Chooser
from .kinds import kind_of
from .launcher import innermost

MOST_KINDS = 4096
# A call that proves nothing, as on zeros, is asked about so many times, and then once in a while.
MOST_ATTEMPTS, CALLS_BETWEEN_ATTEMPTS = 16, 1024


class Entry(NamedTuple):
    config: Any
    settings: dict[str, Any]
    reals: list[float] | None  # for which alone it has been checked; None if any will do
    key: Hashable
    cached: Any  # what the cache had for that


class Choices:
    """The tuner's `cache` has them by Triton's keys too. A program may empty that, or fill it."""

    def __init__(self, tuner: Any) -> None:
        self.tuner, self.chooser = tuner, Chooser(tuner)
        self.entries: Recent[Hashable, Entry] = Recent(MOST_KINDS)
        self.unsettled: Recent[Hashable, tuple[int, Entry]] = Recent(MOST_KINDS)
        self.own: dict[Hashable, Choice] = {}  # what latune has put in the cache

        parameters = inspect.signature(innermost(tuner).fn).parameters.values()
        constants = [each.name for each in parameters if "constexpr" in str(each.annotation)]
        self.exact = frozenset({*tuner.keys, *constants, "num_warps", "num_stages", "maxnreg"})

    def find(self, args: Any, kwargs: dict[str, Any], grid: Any, warmup: bool) -> Entry:
        parts: list[Hashable] = [*kwargs]
        reals: list[float] = []
        kind_of(zip(self.tuner.arg_names, args), self.exact, parts, reals)  # noqa: B905
        if kwargs:
            kind_of(kwargs.items(), self.exact, parts, reals)
        entry = self.entries.get(kind := tuple(parts))
        is_current = entry and self.tuner.cache.get(entry.key) is entry.cached
        if entry and is_current and (entry.reals is None or entry.reals == reals):
            return entry
        settle = self.settle
        if "torch._dynamo" in sys.modules:  # which would compile latune, after a break in its graph
            settle = sys.modules["torch"].compiler.disable(settle)
        return settle(kind, reals, args, kwargs, grid, warmup)

    def compile_all(self, args: Any, kwargs: dict[str, Any], grid: Any) -> list[Any]:
        configs = list(self.tuner.prune_configs(kwargs | {"grid": grid}))
        self.chooser.compile_all(configs, list(map(MockTensor.wrap_dtype, args)), kwargs, grid)
        return configs

    def key_of(self, named: dict[str, Any]) -> Hashable:
        given = {name: each for name, each in named.items() if name in self.tuner.arg_names}
        types = [str(each.dtype) for each in given.values() if hasattr(each, "dtype")]
        return *(given[name] for name in self.tuner.keys if name in given), *types

    def settle(
        self,
        kind: Hashable,
        reals: list[float],
        args: Any,
        kwargs: dict[str, Any],
        grid: Any,
        warmup: bool,
    ) -> Entry:
        tuner = self.tuner
        attempts, entry = self.unsettled.pop(kind, (0, None))
        if entry and attempts > MOST_ATTEMPTS and attempts % CALLS_BETWEEN_ATTEMPTS:
            return self.unsettled.add(kind, (attempts + 1, entry))[1]
        named = dict(zip(tuner.arg_names, args, strict=False)) | kwargs
        key = self.key_of(named)
        cached, own = tuner.cache.get(key), self.own.get(key)
        if cached and (warmup or not own or cached is not own.config):
            choice = Choice(cached, not warmup)
        elif warmup:
            choice = Choice(self.compile_all(args, kwargs, grid)[0], False)
        elif cached and own and own.is_settled:
            choice = self.confirm(own, args, kwargs, grid)
        else:
            choice = self.choose(key, named, args, kwargs, grid)
        checked = None if choice.suits_any_reals else reals
        entry = Entry(choice.config, choice.config.all_kwargs(), checked, key, tuner.cache.get(key))
        self.entries.pop(kind, None)
        if choice.is_settled:
            return self.entries.add(kind, entry)
        return self.unsettled.add(kind, (attempts + 1, entry))[1]

    def confirm(self, own: Choice, args: Any, kwargs: Any, grid: Any) -> Choice:
        """A program may count on one key having one configuration, so only a wrong one is replaced."""
        if not own.reference:
            return own
        configs = list(self.tuner.prune_configs(kwargs | {"grid": grid, "warmup": False}))
        others = [
            each for each in (own.reference, *configs) if each != own.config and each in configs
        ]
        if not others:
            return Choice(own.config)
        choice = self.chooser.confirm(own.config, others[0], args, kwargs, grid)
        choice = choice or self.chooser.choose(configs, args, kwargs, grid)
        if choice.config and choice.config != own.config:
            name = innermost(self.tuner).fn.__name__
            logger.warning(
                "latune: %s is wrong for some arguments with %s, and gets %s for those",
                name,
                own.config,
                choice.config,
            )
        return choice if choice.config else Choice(own.config)

    def choose(
        self, key: Hashable, named: dict[str, Any], args: Any, kwargs: Any, grid: Any
    ) -> Choice:
        """As in Triton, the first call with a key resets the arguments that it was told to."""
        tuner, start, whole = self.tuner, time.monotonic(), kwargs | {"grid": grid, "warmup": False}
        configs = list(tuner.prune_configs(whole))
        if conflicts := kwargs.keys() & {name for each in configs for name in each.kwargs}:
            raise ValueError(f"{', '.join(conflicts)} is both an argument and in a configuration")
        choice = Choice(configs[0])
        if len(configs) > 1:
            choice = self.chooser.choose(configs, args, kwargs, grid)
        if not choice.config:
            choice = Choice(min(configs, key=lambda one: tuner._bench(*args, config=one, **whole)))
        if key not in tuner.cache:
            tuner.pre_hook(named | whole | choice.config.all_kwargs(), reset_only=True)
        tuner.cache[key], self.own[key] = choice.config, choice
        tuner.bench_time = time.monotonic() - start
        if os.getenv("TRITON_PRINT_AUTOTUNING") == "1" and choice.is_settled:
            name, seconds = innermost(tuner).fn.__name__, tuner.bench_time
            print(
                f"latune: {name} for {key} took {seconds:.2f} s ({choice.origin}): {choice.config}"
            )
        return choice
