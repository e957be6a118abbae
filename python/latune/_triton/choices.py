"""The configurations that an Autotuner has settled on, by the kinds of its calls."""

import inspect
import os
import sys
import threading
import time
from collections.abc import Hashable
from typing import Any, NamedTuple

from triton.runtime.jit import MockTensor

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


class Choices:
    """The tuner's `cache` has them by Triton's keys too. A program may empty that, or fill it."""

    def __init__(self, tuner: Any) -> None:
        self.tuner, self.chooser = tuner, Chooser(tuner)
        self.entries: Recent[Hashable, Entry] = Recent(MOST_KINDS)
        self.unsettled: Recent[Hashable, tuple[int, Entry]] = Recent(MOST_KINDS)
        self.own: dict[Hashable, Any] = {}  # what latune has put in the cache
        self.lock = threading.RLock()  # for the tuner's `nargs`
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
        if entry and self.tuner.cache and (entry.reals is None or entry.reals == reals):
            return entry
        settle = self.settle
        if "torch._dynamo" in sys.modules:  # which would compile latune, after a break in its graph
            settle = sys.modules["torch"].compiler.disable(settle)
        return settle(kind, reals, args, kwargs, grid, warmup)

    def prune(self, args: Any, kwargs: dict[str, Any]) -> list[Any]:
        with self.lock:
            self.tuner.nargs = dict(zip(self.tuner.arg_names, args, strict=False))
            try:
                return list(self.tuner.prune_configs(kwargs))
            finally:
                self.tuner.nargs = None

    def compile_all(self, args: Any, kwargs: dict[str, Any], grid: Any) -> list[Any]:
        configs = self.prune(args, kwargs | {"grid": grid})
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
        if not tuner.cache:
            self.entries.clear()
        attempts, entry = self.unsettled.pop(kind, (0, None))
        if entry and attempts > MOST_ATTEMPTS and attempts % CALLS_BETWEEN_ATTEMPTS:
            return self.unsettled.add(kind, (attempts + 1, entry))[1]
        named = dict(zip(tuner.arg_names, args, strict=False)) | kwargs
        key = self.key_of(named)
        if key in tuner.cache and tuner.cache[key] is not self.own.get(key):
            choice = Choice(tuner.cache[key])
        elif warmup:
            choice = Choice(tuner.cache.get(key) or self.compile_all(args, kwargs, grid)[0], False)
        else:
            choice = self.choose(key, named, args, kwargs, grid)
        entry = Entry(
            choice.config, choice.config.all_kwargs(), None if choice.suits_any_reals else reals
        )
        self.entries.pop(kind, None)
        if choice.is_settled:
            return self.entries.add(kind, entry)
        return self.unsettled.add(kind, (attempts + 1, entry))[1]

    def choose(
        self, key: Hashable, named: dict[str, Any], args: Any, kwargs: Any, grid: Any
    ) -> Choice:
        """As in Triton, the first call with a key resets the arguments that it was told to."""
        tuner, start, whole = self.tuner, time.monotonic(), kwargs | {"grid": grid, "warmup": False}
        configs = self.prune(args, whole)
        if conflicts := kwargs.keys() & {name for each in configs for name in each.kwargs}:
            raise ValueError(f"{', '.join(conflicts)} is both an argument and in a configuration")
        choice = (
            self.chooser.choose(configs, args, kwargs, grid)
            if len(configs) > 1
            else Choice(configs[0])
        )
        if not choice.config:
            choice = Choice(tuner.cache.get(key) or self.let_triton_choose(configs, args, whole))
        if key not in tuner.cache:
            tuner.pre_hook(named | whole | choice.config.all_kwargs(), reset_only=True)
        tuner.cache[key] = self.own[key] = choice.config
        tuner.bench_time = time.monotonic() - start
        if os.getenv("TRITON_PRINT_AUTOTUNING") == "1" and choice.is_settled:
            name = innermost(tuner).fn.__name__
            print(
                f"latune: {name} for {key} took {tuner.bench_time:.2f} s ({choice.origin}): {choice.config}"
            )
        return choice

    def let_triton_choose(self, configs: list[Any], args: Any, kwargs: dict[str, Any]) -> Any:
        with self.lock:
            self.tuner.nargs = dict(zip(self.tuner.arg_names, args, strict=False))
            try:
                return min(
                    configs, key=lambda each: self.tuner._bench(*args, config=each, **kwargs)
                )
            finally:
                self.tuner.nargs = None
