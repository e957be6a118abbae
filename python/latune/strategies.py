"""Kernel Tuner's modules of strategies. Each is its name here, which `tune_kernel` takes."""

from ._kernel_tuner.strategies import NAMES as _NAMES


def __getattr__(name: str) -> str:
    if name.removeprefix("gen_") not in _NAMES:
        raise AttributeError(f"there is no strategy {name!r}")
    return name.removeprefix("gen_")
