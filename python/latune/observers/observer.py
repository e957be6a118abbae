"""The kinds of observer that a script may derive from."""

# ruff: noqa: B027 (a hook that does nothing is the default)

import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any

from ..errors import ArgumentError


class BenchmarkObserver(ABC):
    """Adds columns to each working candidate's row. Its hooks are called around each of
    `iterations` launches, which are made for the observers and are not the timed ones.
    With no hook there is no launch. `self.dev` has `name`, `num_regs`, `func` and
    `current_module.get_function()`, but no streams or events. `local_size_bytes` counts only spills.
    Rows are observed anew in each live run."""

    def register_device(self, dev: Any) -> None:
        self.dev = dev

    def register_configuration(self, params: dict[str, Any]) -> None:
        """Is told the knobs of the launches that follow."""

    def before_start(self) -> None:
        """Is called before a launch."""

    def after_start(self) -> None:
        """Is called once the launch is queued."""

    def during(self) -> None:
        """Is called over and over while it runs."""

    def after_finish(self) -> None:
        """Is called when it has ended."""

    @abstractmethod
    def get_results(self) -> dict[str, Any]:
        """Gives the columns, after a candidate's last launch."""


class IterationObserver(BenchmarkObserver):
    """Another name for the usual kind."""


class PrologueObserver(BenchmarkObserver):
    """Gets one launch to itself."""


class OutputObserver(BenchmarkObserver):
    """Judges outputs, which latune then does not compare with the answer."""

    @abstractmethod
    def process_output(self, answer: Any, output: Sequence[Any]) -> None:
        """`output` has a host copy of each argument for which `answer` has an entry."""


class ContinuousObserver(BenchmarkObserver):
    """Watches `continuous_duration` seconds of launches as if they were one, and takes the power
    from `parent.read_power()`. A parent has it as its `continuous_observer`."""

    def __init__(
        self, name: str, observables: Collection[str], parent: Any, continuous_duration: float = 1
    ) -> None:
        require_known(observables, [f"{name}_power", f"{name}_energy", "power_readings"])
        self.name, self.observables, self.parent = name, observables, parent
        self.continuous_duration = continuous_duration
        self.results: dict[str, Any] = {}  # the row so far

    def before_start(self) -> None:
        self.power_readings: list[list[float]] = []  # seconds and watts
        self.parent.before_start()

    def after_start(self) -> None:
        self.start = time.perf_counter()
        self.parent.after_start()

    def during(self) -> None:
        self.parent.during()
        self.power_readings.append([time.perf_counter() - self.start, self.parent.read_power()])

    def after_finish(self) -> None:
        self.parent.after_finish()

    def watts(self) -> float:
        return statistics.median(watts for _, watts in self.power_readings)

    def get_results(self) -> dict[str, Any]:
        watts = self.watts()
        own = {
            f"{self.name}_power": watts,
            f"{self.name}_energy": watts * self.results["time"] / 1000,
            "power_readings": self.power_readings,
        }
        parents = {f"pwr_{name}": value for name, value in self.parent.get_results().items()}
        return parents | {name: own[name] for name in self.observables}


def require_known(observables: Collection[str], known: Sequence[str]) -> None:
    for name in observables:
        if name not in known:
            raise ArgumentError(f"latune cannot observe {name!r}, only {', '.join(known)}")
