"""NVML's readings of the card that is being tuned on. Nothing here changes a setting."""

import itertools
import math
import statistics
import time
from collections.abc import Collection
from typing import Any, NoReturn

from ..errors import ArgumentError, UnavailableError
from .observer import BenchmarkObserver, ContinuousObserver, require_known

STATES = {"core_freq": "clock_mhz", "mem_freq": "memory_clock_mhz", "temperature": "temperature_c"}
POWERS = "nvml_power", "nvml_energy", "power_readings"
# The energy counter moves about every 100 ms, and its first steps still hold what ran before.
SETTLING_STEPS, LEAST_SECONDS = 2, 0.6


class NVMLObserver(BenchmarkObserver):
    """Adds "core_freq" and "mem_freq" in MHz, "temperature" in °C, "nvml_power" in W, "nvml_energy"
    in J for a launch, or "power_readings". With `save_all`, a state's plural has each launch's.
    The power is from the card's energy counter, over at least 0.6 s of launches. There is no
    "gr_voltage"."""

    def __init__(
        self,
        observables: Collection[str],
        device: int | None = None,
        save_all: bool = False,
        nvidia_smi_fallback: str | None = None,
        use_locked_clocks: bool = False,
        continuous_duration: float = 1,
    ) -> None:
        require_known(observables, [*STATES, *POWERS])
        self.states, self.save_all = [name for name in observables if name in STATES], save_all
        self.launches: list[list[Any]] = []  # the readings during each
        if powers := [name for name in observables if name in POWERS]:
            seconds = max(continuous_duration, LEAST_SECONDS)
            self.continuous_observer = _Metering("nvml", powers, self, seconds)

    def register_device(self, dev: Any) -> None:
        super().register_device(dev)
        dev.read_card()  # so that a card with no meter is refused before the search

    def before_start(self) -> None:
        self.launches.append([])

    def during(self) -> None:
        self.latest = self.dev.read_card()
        self.launches[-1].append(self.latest)

    def get_results(self) -> dict[str, Any]:
        launches, self.launches = self.launches, []
        found: dict[str, Any] = {}
        for name in self.states:
            means = [
                statistics.fmean(getattr(card, STATES[name]) for card in cards)
                for cards in launches
            ]
            found |= {name: statistics.fmean(means)} | (
                {f"{name}s": means} if self.save_all else {}
            )
        return found


class _Metering(ContinuousObserver):
    """Takes the power between steps of the energy counter, since NVML's own power lags a second."""

    def before_start(self) -> None:
        super().before_start()
        self.steps: list[tuple[float, float]] = []  # seconds and joules; the first is no step

    def during(self) -> None:
        before = time.perf_counter()
        self.parent.during()
        seconds = (before + time.perf_counter()) / 2 - self.start
        joules = self.parent.latest.energy_j
        if not math.isnan(joules) and (not self.steps or joules > self.steps[-1][1]):
            self.steps.append((seconds, joules))

    def after_finish(self) -> None:
        self.steps = self.steps[SETTLING_STEPS:]
        if len(self.steps) < 2:
            raise UnavailableError("energy cannot be measured here: the counter stood still")
        self.power_readings = [[b[0], _watts(a, b)] for a, b in itertools.pairwise(self.steps)]

    def watts(self) -> float:
        return _watts(self.steps[0], self.steps[-1])


def _watts(first: tuple[float, float], last: tuple[float, float]) -> float:
    return (last[1] - first[1]) / (last[0] - first[0])


def _refuse(*arguments: Any, **options: Any) -> NoReturn:
    raise ArgumentError("latune never sets a clock or a power limit, so it has none to tune")


# A script may import these and not call them.
get_nvml_gr_clocks = get_nvml_mem_clocks = get_nvml_pwr_limits = _refuse
