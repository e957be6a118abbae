"""Random generators: their states, and the global ones that a library may draw from in a trial."""

import pickle
import random
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from .._arrays import is_from

PAUSE_SECONDS = 0.02


class State:
    """What a generator holds now."""

    def __init__(self, generator: Any) -> None:
        self.generator = getattr(generator, "bit_generator", generator)
        self.is_torch = is_from("torch", "Generator", type(generator))
        self.saved, self.is_drawn_from = self.read(), False

    def read(self) -> bytes:
        if self.is_torch:
            return bytes(self.generator.get_state().numpy())
        return pickle.dumps(self.generator.__getstate__())

    def has_moved(self) -> bool:
        return self.read() != self.saved

    def rewind(self) -> None:
        if not self.has_moved():
            return
        self.is_drawn_from = True
        if self.is_torch:
            torch = sys.modules["torch"]
            self.generator.set_state(torch.frombuffer(bytearray(self.saved), dtype=torch.uint8))
        else:
            self.generator.__setstate__(pickle.loads(self.saved))


class GlobalGenerators:
    """Those of random, NumPy and PyTorch. Rewinding one that another thread draws from would repeat
    that thread's numbers, so beside other threads one is rewound only once it has been claimed."""

    def __init__(self) -> None:
        self.are_contested = len(sys._current_frames()) > 1
        self.states: list[State] = []
        self.claimed: list[State] = []

    def save(self) -> None:
        functions: list[Any] = [random.random, np.random.random]
        found = [function.__self__ for function in functions]
        if torch := sys.modules.get("torch"):
            found += torch.default_generator, *torch.cuda.default_generators
        self.states = list(map(State, found))
        self.claimed = [] if self.are_contested else self.states

    def claim(self, fingerprint: Callable[[], object]) -> None:
        """`fingerprint` runs the default and sums up its outputs. A generator is the function's if
        it moves in that run and rests in a pause, and a second run then gives other outputs."""
        first = fingerprint()
        moved = [state for state in self.states if self.are_contested and state.has_moved()]
        if moved:
            pausing = [State(state.generator) for state in moved]
            time.sleep(PAUSE_SECONDS)
            moved = [
                state for state, now in zip(moved, pausing, strict=True) if not now.has_moved()
            ]
        if moved and fingerprint() != first:
            self.claimed = moved

    def rewind(self, all_of_them: bool = True) -> None:
        """Reading a state takes longer than a launch, so those that have rested may be passed over."""
        for state in self.claimed:
            if all_of_them or state.is_drawn_from:
                state.rewind()
