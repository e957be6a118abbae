"""Trials as Kernel Tuner's results, with its metrics and objective."""

import math
from collections.abc import Callable, Mapping
from ctypes import byref, c_int
from datetime import datetime, timezone
from typing import Any

from .. import util
from .._library import library
from .._search import Row
from .._space import Point, plain
from ..errors import ArgumentError

Metrics = Mapping[str, str | Callable[[Row], Any]]
FAILURES = {"compile_failed": util.CompilationFailedConfig, "invalid": util.InvalidConfig}


def milliseconds(microseconds: float) -> float:
    return 0.0 if math.isnan(microseconds) else microseconds / 1000


class Measures:
    """`recorded` says that a cache may supply an objective which no metric gives."""

    def __init__(
        self, metrics: Metrics | None, objective: str | None, higher: bool | None, recorded: bool
    ) -> None:
        self.metrics, self.objective = metrics or {}, objective or "time"
        self.is_computed = self.objective == "time" or self.objective in self.metrics
        if not self.is_computed and not recorded:
            raise ArgumentError(f'objective={objective!r} is neither "time" nor among the metrics')
        maximized = c_int(bool(higher))
        if higher is None and library.latune_objective_is_maximized(
            self.objective.encode(), byref(maximized)
        ):
            raise ArgumentError(f"objective={objective!r} needs objective_higher_is_better")
        self.sign = -1 if maximized else 1
        self.is_least_time = self.objective == "time" and self.sign == 1

    def with_metrics(self, row: Row) -> Row:
        """A string is the calling script's own Python, and is evaluated as such."""
        for name, metric in self.metrics.items():
            row[name] = plain(metric(row) if callable(metric) else eval(metric, {}, dict(row)))
        return row

    def score(self, point: Point, time_us: float) -> float:
        return self.sign * float(
            self.with_metrics({**point, "time": time_us / 1000})[self.objective]
        )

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
            return row | {
                "__error__": failure(),
                "status": trial["status"],
                "detail": trial["detail"],
            }
        time = trial["time_us"] / 1000
        if trial["cold_us"] > 0:
            row["cold_time"] = trial["cold_us"] / 1000
        return self.with_metrics({**trial["params"], "time": time, "times": [time]} | row)
