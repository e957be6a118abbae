"""Power meters of the Power Measurement Toolkit, through its own package."""

import importlib
import statistics
from collections.abc import Mapping
from typing import Any

from .observer import BenchmarkObserver, ContinuousObserver


class PMTObserver(BenchmarkObserver):
    """Adds NAME_power and NAME_energy for each meter, which is a name or a name and its device."""

    def __init__(
        self,
        observable: Any = None,
        use_continuous_observer: bool = False,
        continuous_duration: float = 1,
    ) -> None:
        self.pmt = importlib.import_module("pmt")
        if not isinstance(observable, Mapping):
            listed = observable if isinstance(observable, list) else [observable]
            observable = dict(each if isinstance(each, tuple) else (each, None) for each in listed)
        self.devices = observable
        self.spans: list[tuple[dict[str, Any], dict[str, Any]]] = []
        if use_continuous_observer:
            self.continuous_observer = _Sustained("pmt", [], self, continuous_duration)

    def register_device(self, dev: Any) -> None:
        super().register_device(dev)
        self.meters = {name: self.pmt.create(name, each) for name, each in self.devices.items()}

    def after_start(self) -> None:
        self.begun = {name: meter.read() for name, meter in self.meters.items()}

    def after_finish(self) -> None:
        self.spans.append((self.begun, {name: meter.read() for name, meter in self.meters.items()}))

    def get_results(self) -> dict[str, Any]:
        spans, self.spans = self.spans, []
        return {
            f"{name}_{what}": statistics.fmean(between(a[name], b[name]) for a, b in spans)
            for name in self.meters
            for what, between in (("power", self.pmt.watts), ("energy", self.pmt.joules))
        }


class _Sustained(ContinuousObserver):
    def during(self) -> None:
        """The meters are read only at the two ends."""

    def get_results(self) -> dict[str, Any]:
        found: dict[str, Any] = self.parent.get_results()
        for name in self.parent.meters:
            found[f"{name}_energy"] = found[f"{name}_power"] * self.results["time"] / 1000
        return found
