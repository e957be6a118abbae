"""Trials as Kernel Tuner's results, with its metrics and objective."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timezone
from typing import Any, NamedTuple

from .. import util
from .._search import Result, Row
from .._space import Point, plain
from .._structs import NO_TRIAL
from ..errors import ArgumentError
from .expressions import evaluate
from .objectives import is_maximized
from .observing import has_nan

Metrics = Mapping[str, str | Callable[[Row], Any]]
FAILURES = {"compile_failed": util.CompilationFailedConfig, "invalid": util.InvalidConfig}


def milliseconds(microseconds: float) -> float:
    return 0.0 if math.isnan(microseconds) else microseconds / 1000


class Outcome(NamedTuple):
    result: Result
    rows: list[Row]
    is_unproven: bool = False  # nothing could be compared, though the script did not ask for that

    def eligible(self) -> list[Row]:
        return [
            row
            for trial, row in zip(self.result.trials, self.rows, strict=True)
            if "__error__" not in row and (not self.is_unproven or trial is self.result.default)
        ]

    def leaders(self) -> list[Row]:
        if self.is_unproven:
            return self.eligible()
        return [] if self.result._best == NO_TRIAL else [self.rows[self.result._best]]


class Untimed(dict[str, Any]):
    """A failed row. Scripts look for the least "time" among all rows, so it answers infinity."""

    def __missing__(self, key: str) -> float:
        if key != "time":
            raise KeyError(key)
        return math.inf


class Measures:
    """The first goal steers the search. A cache, if `recorded`, or else an observer, if `observed`,
    may supply an objective which no metric gives."""

    def __init__(
        self,
        metrics: Metrics | None,
        goals: Mapping[str, bool | None],
        recorded: bool,
        observed: bool,
    ) -> None:
        self.metrics, self.objective = metrics or {}, next(iter(goals))
        own = {"time", *self.metrics}
        for name in () if recorded or observed else goals.keys() - own:
            raise ArgumentError(f'objective={name!r} is neither "time" nor among the metrics')
        self.goals = {name: is_maximized(name, higher) for name, higher in goals.items()}
        self.is_computed = self.objective in own or not recorded
        self.sign = -1 if self.goals[self.objective] else 1
        self.is_least_time = self.objective == "time" and self.sign == 1
        self.may_choose_afterwards = len(goals) > 1 or (observed and not self.is_least_time)
        self.observe: Callable[[Point, float, Row | None], Row] | None = None
        self.is_steered = True  # unless the objective is known only once the search has ended

    def with_metrics(self, row: Row) -> Row:
        for name, metric in self.metrics.items():
            row[name] = plain(metric(row) if callable(metric) else evaluate(metric, row))
        for name in self.goals.keys() - row.keys() if self.observe else ():
            raise ArgumentError(f'objective={name!r} is not "time", a metric or an observed value')
        return row

    def score(self, point: Point, time_us: float) -> float:
        observed = self.observe(point, time_us / 1000, None) if self.observe else {}
        row = self.with_metrics({**point, "time": time_us / 1000, **observed})
        score = self.sign * float(row[self.objective])
        if math.isnan(score) and has_nan(observed):
            self.is_steered = False
            return time_us
        return score

    def outcome(self, result: Result) -> Outcome:
        return Outcome(result, [self.row(trial) for trial in result.trials])

    def best(self, outcomes: Sequence[Outcome]) -> Any:
        """The best row, or with several goals a list of those that no other beats in all."""
        rows = [row for each in outcomes for row in each.eligible()]
        if len(self.goals) > 1:
            return util.get_pareto_results(rows, list(self.goals), list(self.goals.values()))
        if self.is_steered:
            rows = [row for each in outcomes for row in each.leaders()]
        if len(rows) < 2:
            return rows[0] if rows else None
        return util.get_best_config(rows, self.objective, self.sign < 0)

    def row(self, trial: Row) -> Row:
        row = {
            **trial["params"],
            "compile_time": milliseconds(trial["compile_us"]),
            "benchmark_time": milliseconds(trial["benchmark_us"]),
            **dict.fromkeys(["verification_time", "strategy_time", "framework_time"], 0.0),
            "timestamp": str(datetime.now(timezone.utc)),
            **trial["extra"],
        }
        if trial["status"] != "ok":
            failure = FAILURES.get(trial["status"], util.RuntimeFailedConfig)
            return Untimed(row, __error__=failure(), status=trial["status"], detail=trial["detail"])
        time = trial["time_us"] / 1000
        if trial["cold_us"] > 0:
            row["cold_time"] = trial["cold_us"] / 1000
        if self.observe:
            row |= self.observe(trial["params"], time, trial)
        row = {**trial["params"], "time": time, "times": [time]} | row
        row.setdefault("samples", len(row["times"]))
        return self.with_metrics(row)
