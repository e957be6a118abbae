"""Running a script's observers. A candidate that has passed its check is launched again for them,
in this process, so what they do never shows in its time."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref
from types import SimpleNamespace
from typing import Any

from .. import _structs as c
from .._context import Context
from .._library import check, library
from .._search import Row
from .._space import Point, Space, plain
from ..errors import ArgumentError
from ..observers import BenchmarkObserver, ContinuousObserver, OutputObserver, PrologueObserver
from ..observers.ncu import NCUObserver
from .launches import Launcher
from .script import Script

HOOKS = "before_start", "after_start", "during", "after_finish"
POLL_SECONDS, BATCH_SECONDS = 1e-4, 0.01


class Device:
    """What an observer has as `self.dev`. While the search runs, what only a trial knows is NaN."""

    def __init__(self, context: Context) -> None:
        self.context, self.name = context, context.info().device
        self.env = {"device_name": self.name}
        self.current_module = SimpleNamespace(get_function=lambda name: self.func)
        self.describe(None)

    def describe(self, trial: Row | None) -> None:
        facts = trial or {}
        self.num_regs = facts.get("registers", math.nan)
        self.counters = facts.get("counters", {})
        self.func = SimpleNamespace(
            num_regs=self.num_regs,
            shared_size_bytes=facts.get("static_shared_bytes", math.nan),
            local_size_bytes=facts.get("spill_bytes", math.nan),
        )

    def read_card(self) -> c.Card:
        card = c.Card()
        check(library.latune_read_card(self.context.handle, byref(card)))
        return card


def observers_of(given: Sequence[Any] | None, **settings: Any) -> list[Any]:
    """A function stands for the observer that it makes from the settings."""
    made = [
        each(settings) if callable(each) and not is_observer(each) else each for each in given or ()
    ]
    for each in made:
        if not is_observer(each):
            raise ArgumentError(
                f"observers must derive from those of latune.observers, unlike {each!r}"
            )
    return made


def is_observer(given: Any) -> bool:
    return isinstance(given, BenchmarkObserver)


def counters_of(observers: Sequence[Any]) -> list[str]:
    return [name for each in observers if isinstance(each, NCUObserver) for name in each.metrics]


def overrides(observer: Any, *hooks: str) -> bool:
    kind = type(observer)
    return any(getattr(kind, hook) is not getattr(BenchmarkObserver, hook) for hook in hooks)


def call(observers: Sequence[Any], hook: str, *arguments: Any) -> None:
    for each in observers:
        getattr(each, hook)(*arguments)


def results_of(observers: Sequence[Any]) -> Row:
    return {name: plain(value) for each in observers for name, value in each.get_results().items()}


def has_nan(row: Row) -> bool:
    return any(isinstance(value, float) and math.isnan(value) for value in row.values())


class Observation:
    """The observers of one problem. It launches only for those that watch launches."""

    def __init__(
        self,
        observers: Sequence[Any],
        script: Script,
        device: int,
        arguments: Sequence[Any],
        answer: Any,
        iterations: int,
    ) -> None:
        self.observers, self.answer, self.iterations = observers, answer, iterations
        self.launcher = Launcher(script, device, arguments)
        self.close = self.launcher.close
        self.device = Device(self.launcher.context)
        call(observers, "register_device", self.device)
        self.seen: dict[tuple[Any, ...], tuple[Row, Row, bool]] = {}
        self.outputs = [each for each in observers if isinstance(each, OutputObserver)]
        self.prologues = [each for each in observers if isinstance(each, PrologueObserver)]
        self.continuous = [getattr(each, "continuous_observer", each) for each in observers]
        self.continuous = [each for each in self.continuous if isinstance(each, ContinuousObserver)]
        apart = PrologueObserver, ContinuousObserver
        self.usual = [each for each in observers if not isinstance(each, apart)]
        self.watchers = [each for each in self.usual if overrides(each, *HOOKS)]

    def values(self, point: Point, time_ms: float, trial: Row | None) -> Row:
        """What they say of a point. It is observed once, or twice if they had to wait for its trial."""
        key = tuple(point.values())
        if key not in self.seen or (trial and self.seen[key][2]):
            self.device.describe(trial)
            found, energies = self.observe(point, time_ms)
            rates = {name: joules / time_ms for name, joules in energies.items()}
            self.seen[key] = found, rates, trial is None and has_nan(found)
        found, rates, _ = self.seen[key]
        return found | {name: rate * time_ms for name, rate in rates.items()}

    def observe(self, point: Point, time_ms: float) -> tuple[Row, Row]:
        """Also gives those energies that are a power times the launch's time."""
        call(self.observers, "register_configuration", dict(point))
        if self.outputs or self.prologues or self.watchers or self.continuous:
            self.launcher.choose(Space({name: [value] for name, value in point.items()}, None))
            self.launcher.upload()
            self.launcher.prepare()
        if self.outputs:
            self.show_outputs()
        for each in self.prologues:
            self.watch_launch([each])
        for _ in range(self.iterations if self.watchers else 0):
            self.watch_launch(self.watchers)
        found = results_of([*self.prologues, *self.usual])
        sustained = self.watch_load(found | {"time": time_ms}) if self.continuous else {}
        energies = {name: each for name, each in sustained.items() if name.endswith("_energy")}
        return found | sustained, energies

    def show_outputs(self) -> None:
        data = self.launcher.data
        self.launcher.launch()
        self.launcher.wait()
        wanted = self.answer or [data.is_buffer(at) or None for at in range(data.count)]
        outputs = [
            None if each is None else self.launcher.download(at) for at, each in enumerate(wanted)
        ]
        call(self.outputs, "process_output", self.answer, outputs)

    def watch_launch(self, observers: Sequence[Any]) -> None:
        call(observers, "before_start")
        self.launcher.launch()
        call(observers, "after_start")
        if any(overrides(each, "during") for each in observers):
            poll(observers, self.launcher.wait, threading.Event())
        else:
            self.launcher.wait()
        call(observers, "after_finish")

    def watch_load(self, so_far: Row) -> Row:
        """Launches without a pause, for as long as any observer asks."""
        seconds = max(each.continuous_duration for each in self.continuous)
        batch = math.ceil(BATCH_SECONDS * 1000 / max(so_far["time"], 0.005))
        stop = threading.Event()

        def load() -> None:
            end = time.monotonic() + seconds
            while time.monotonic() < end and not stop.is_set():
                for _ in range(batch):
                    self.launcher.launch()
                self.launcher.wait()

        for each in self.continuous:
            each.results = so_far
        call(self.continuous, "before_start")
        call(self.continuous, "after_start")
        poll(self.continuous, load, stop)
        call(self.continuous, "after_finish")
        return results_of(self.continuous)


def poll(observers: Sequence[Any], work: Callable[[], None], stop: threading.Event) -> None:
    """Calls `during`, at least once, until another thread has done the work."""
    with ThreadPoolExecutor(1) as pool, contextlib.ExitStack() as stack:
        stack.callback(stop.set)
        working = pool.submit(work)
        call(observers, "during")
        while not working.done():
            time.sleep(POLL_SECONDS)
            call(observers, "during")
        working.result()
