"""Progress on the terminal."""

import math
import sys
import time
from typing import Any


class Meter:
    """Shows a long search's progress on standard error."""

    def __init__(self, name: str) -> None:
        self.name, self.overwrites = name, False
        self.due: float | None = None

    def report(self, progress: Any, user_data: int) -> int:
        """Is a latune_progress_callback."""
        self.show(progress[0].trials, progress[0].fraction, progress[0].best_us)
        return 0

    def show(self, trials: int, fraction: float | None = None, best_us: float = math.nan) -> None:
        self.due = self.due or time.monotonic() + 2
        if time.monotonic() < self.due:
            return
        self.overwrites = sys.stderr.isatty()
        self.due = time.monotonic() + (0.2 if self.overwrites else 10)
        line = f"{self.name}: {trials} tried"
        line += "" if fraction is None else f", {100 * fraction:.0f} %"
        line += "" if math.isnan(best_us) else f", best {best_us:.4g} us"
        print(
            f"\r{line}\x1b[K" if self.overwrites else f"{line}\n",
            end="",
            file=sys.stderr,
            flush=True,
        )

    def clear(self) -> None:
        if self.overwrites:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        self.due, self.overwrites = None, False
