"""What scripts use of kernel_tuner.observers."""

from .observer import (
    BenchmarkObserver,
    ContinuousObserver,
    IterationObserver,
    OutputObserver,
    PrologueObserver,
)

__all__ = [
    "BenchmarkObserver",
    "ContinuousObserver",
    "IterationObserver",
    "OutputObserver",
    "PrologueObserver",
]
