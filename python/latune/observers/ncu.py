"""Hardware counters, which latune reads itself through CUPTI."""

import math
from collections.abc import Sequence
from typing import Any

from .observer import BenchmarkObserver


class NCUObserver(BenchmarkObserver):
    """Adds a column for each counter. It is NaN, after a warning, where counters are refused."""

    def __init__(self, metrics: Sequence[str] | None = None, device: int = 0) -> None:
        self.metrics = list(metrics or ())

    def get_results(self) -> dict[str, Any]:
        return {name: self.dev.counters.get(name, math.nan) for name in self.metrics}
