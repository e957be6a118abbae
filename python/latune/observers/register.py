"""The registers of a thread."""

from typing import Any

from .observer import BenchmarkObserver


class RegisterObserver(BenchmarkObserver):
    """Adds "num_regs", as the compiler reports it."""

    def get_results(self) -> dict[str, Any]:
        return {"num_regs": self.dev.num_regs}
