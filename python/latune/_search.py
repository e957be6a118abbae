"""Running a search, live or recorded, and reading its result."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from ctypes import addressof, byref, c_double, c_size_t, c_void_p, pointer
from dataclasses import dataclass, field
from typing import Any

from . import _structs as c
from ._context import Binding, logger
from ._guard import Guard
from ._library import check, library
from ._meter import Meter
from ._space import Point, Space
from ._strategy import Dialogue, Strategy
from .errors import ArgumentError

Row = dict[str, Any]


@dataclass
class Result:
    """What a search found. `trials` are rows, in the order of trying, and `winner` is one of them.
    `rejection` says why a faster candidate did not win, if there was one. `with_host` says that
    the times include the host's part, and `sustained` that they are at the clock held under load."""

    trials: list[Row] = field(repr=False)
    winner: Row | None
    default: Row | None
    points: int
    seconds: float
    was_stored: bool
    compiler_flags: str
    rejection: str | None = None
    with_host: bool = False
    sustained: bool = False
    _best: int = field(default=c.NO_TRIAL, repr=False)  # by the scorer, if there was one


@dataclass
class SizeRange:
    """Sizes from `first` to `last`, at which `params` cost at most `loss` more than the winner."""

    first: tuple[int, ...]
    last: tuple[int, ...]
    params: Point
    loss: float


@dataclass
class SizesResult:
    """A result for each size, in the order given, and the fewest ranges that keep every size
    within 3 % of its best, from the smallest up."""

    results: list[Result]
    ranges: list[SizeRange]


@dataclass
class SearchRequest:
    strategy: str | Strategy | None = None
    strategy_options: Mapping[str, float] | None = None
    budget: int | None = None
    fraction: float | None = None
    seconds: float | None = None
    seed: int | None = None
    samples: int | None = None
    most_samples: int | None = None
    metrics: str | None = None
    counters: Sequence[str] = ()  # to read for every trial, in place of `metrics`
    retune: bool = False
    checks_all: bool = False  # on the hard inputs, for a caller that chooses among the trials
    quiet: bool = False
    warns: bool = False  # of a faster candidate that only a hard input rejected
    score: Callable[[Point, float], float] | None = None
    scored_knobs: Sequence[str] = ()

    def options(self, guard: Guard, space: Space | None, meter: Meter) -> c.TuneOptions:
        def report(progress: Any, user_data: int) -> int:
            return 0 if self.quiet else meter.report(progress, user_data)

        def score(params: bytes, time_us: float, user_data: int) -> float:
            return float(self.score(read_point(params, space), time_us)) if self.score else time_us

        if self.budget is not None and self.budget < 1:
            raise ArgumentError(f"the budget must be 1 or more, not {self.budget}")
        own = Dialogue(self.strategy, space).methods(guard) if callable(self.strategy) else None
        return c.TuneOptions(
            strategy=None if own else self.strategy,
            own_strategy=pointer(own) if own else None,
            strategy_options=",".join(
                f"{name}={value}" for name, value in (self.strategy_options or {}).items()
            ),
            budget=None if self.budget is None else int(self.budget),
            fraction=self.fraction,
            seconds=self.seconds,
            seed=1 if self.seed is None else self.seed,
            samples=self.samples,
            most_samples=self.most_samples,
            scored_knobs=",".join(self.scored_knobs),
            metrics=",".join(self.counters) or self.metrics,
            flags=c.RETUNE * self.retune
            | c.METRICS_FOR_ALL * bool(self.counters)
            | c.CHECK_ALL * self.checks_all,
            progress=guard.callback(c.ProgressCallback, report, 1),
            scorer=guard.callback(c.Scorer, score, math.nan) if self.score else None,
        )

    def run(
        self, name: str, guard: Guard, space: Space | None, call: tuple[Any, ...], **data: Any
    ) -> Result:
        """`call` is latune_tune or latune_replay, with the arguments before the options."""
        meter, handle, best = Meter(name), c_void_p(), c_size_t()
        options = self.options(guard, space, meter)
        for member, value in data.items():
            setattr(options, member, value)
        try:
            guard.call(*call, byref(options), byref(handle))
            guard.call(library.latune_result_best, handle, options.scorer, None, byref(best))
            result = read_result(handle, space, best.value)
            for index, trial in enumerate(result.trials if self.counters else ()):
                trial["counters"] = {
                    name: read_metric(handle, index, name) for name in self.counters
                }
            self.tell_of_rejection(name, result)
            return result
        finally:
            meter.clear()
            library.latune_result_destroy(handle)

    def tell_of_rejection(self, name: str, result: Result) -> None:
        if result.rejection:
            is_hard = any(each["extra"].get("hard_input") for each in result.trials)
            is_news = is_hard and self.warns and not result.was_stored
            log = logger.warning if is_news else logger.info
            log("latune: %s: %s", name, result.rejection)

    def run_sizes(
        self,
        name: str,
        space: Space | None,
        sizes: Sequence[tuple[Binding, dict[str, Any]]],
        on_size: Callable[[int], None],
    ) -> SizesResult:
        """Each size has a kernel, and the members of the options that give its data. `on_size` is
        told a size's index before anything of it runs."""
        if len({id(binding.context) for binding, _ in sizes}) != 1:
            raise ArgumentError("tune_sizes needs at least one call, and all on one device")
        context = sizes[0][0].context
        meter, handles, best = Meter(name), c_void_p * len(sizes), c_size_t()

        def report(progress: Any, place: int) -> int:
            on_size(place - 1)
            return 0 if self.quiet else meter.report(progress, place)

        options = [self.options(context.guard, space, meter) for _ in sizes]
        for place, (own, (_, data)) in enumerate(zip(options, sizes, strict=True), 1):
            own.progress = context.guard.callback(c.ProgressCallback, report, 1)
            for member, value in {**data, "user_data": place}.items():
                setattr(own, member, value)
        kernels, made = handles(*(binding.kernel for binding, _ in sizes)), handles()
        call = context.handle, kernels, handles(*map(addressof, options)), c_size_t(len(sizes))
        try:
            context.guard.call(library.latune_tune_sizes, *call, made)
            results = []
            for handle in map(c_void_p, made):
                check(library.latune_result_best(handle, None, None, byref(best)))
                results.append(read_result(handle, space, best.value))
                self.tell_of_rejection(name, results[-1])
            return SizesResult(results, read_ranges(list(map(c_void_p, made)), space))
        finally:
            meter.clear()
            for handle in map(c_void_p, made):
                library.latune_result_destroy(handle)


def read_ranges(handles: Sequence[c_void_p], space: Space | None) -> list[SizeRange]:
    ranges: dict[int, SizeRange] = {}
    for handle in handles:
        own = c.Range()
        check(library.latune_result_range(handle, byref(own)))
        if own.index not in ranges or own.loss > ranges[own.index].loss:
            first, last = (tuple(map(int, end.split(b"x"))) for end in (own.first, own.last))
            ranges[own.index] = SizeRange(first, last, read_point(own.params, space), own.loss)
    return [ranges[index] for index in sorted(ranges)]


def read_point(params: bytes, space: Space | None) -> Point:
    point: Point = json.loads(params)
    return space.restore(point) if space else point


def read_trial(handle: c_void_p, index: int, space: Space | None) -> Row:
    trial = c.Trial()
    check(library.latune_result_trial(handle, index, byref(trial)))
    reals = "time_us", "cold_us", "spread_us", "compile_us", "benchmark_us", "objective", "energy_j"
    counts = "samples", "registers", "spill_bytes", "static_shared_bytes"
    return {
        "params": read_point(trial.params, space),
        "status": c.decode(trial.status),
        "detail": c.decode(trial.detail) or None,
        **{name: getattr(trial, name) for name in reals + counts},
        "tied": bool(trial.tied),
        "extra": json.loads(trial.extra or "{}"),
    }


def read_metric(handle: c_void_p, index: int, name: str) -> float:
    value = c_double()
    check(library.latune_result_metric(handle, c_size_t(index), name.encode(), byref(value)))
    return value.value


def read_result(handle: c_void_p, space: Space | None, best: int) -> Result:
    summary = c.Summary()
    check(library.latune_result_summary(handle, byref(summary)))
    trials = [read_trial(handle, index, space) for index in range(summary.trials)]
    winner, default = (
        None if index == c.NO_TRIAL else trials[index]
        for index in (summary.winner, summary.default_trial)
    )
    return Result(
        trials,
        winner,
        default,
        summary.points,
        summary.seconds,
        bool(summary.was_stored),
        c.decode(summary.compiler_flags),
        c.decode(summary.rejection) or None,
        bool(summary.with_host),
        bool(summary.sustained),
        best,
    )
