"""Runs Kernel Tuner on an example problem, in a process of its own and with empty caches.

Its clock starts after Python's imports, and covers making the data and the expected output, as
latune's does. Every configuration's output, which is the first argument, is checked.
"""

import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import t1


class Listed:
    """A strategy that takes given configurations in order."""

    def __init__(self, configs: list[t1.Config]) -> None:
        self.configs = configs

    def tune(self, _searchspace: Any, runner: Any, options: Any) -> Any:
        rows = [tuple(config[name] for name in options.tune_params) for config in self.configs]
        return runner.run(rows, options)


def halves_agree(answer: list[Any], result: list[Any], atol: float) -> bool:
    """NumPy is slow in half precision: Kernel Tuner's own check takes seconds for each output."""
    return bool(np.abs(answer[0].astype(np.float32) - result[0].astype(np.float32)).max() <= atol)


def tune_here(path: Path, configs: list[t1.Config], caches: str) -> float:
    os.environ.update(CUPY_CACHE_DIR=f"{caches}/cupy", CUDA_CACHE_PATH=f"{caches}/cuda")
    import cupy  # noqa: F401
    import kernel_tuner

    start = time.perf_counter()
    kernel = t1.kernel_of(path)
    parameters, restrictions = t1.space_of(path)
    output, *others = kernel_tuner.run_kernel(params=t1.default_of(path), **kernel)
    is_half = output.dtype == np.float16
    kernel_tuner.tune_kernel(
        tune_params=parameters,
        restrictions=restrictions or None,
        answer=[output] + [None] * len(others),
        atol=4e-3 if is_half else 1e-6,
        verify=halves_agree if is_half else None,
        strategy=Listed(configs),
        strategy_options={"max_fevals": 1 << 20},
        **kernel,
    )
    return time.perf_counter() - start


def seconds_for(path: Path, configs: list[t1.Config]) -> float:
    fork = multiprocessing.get_context("fork")
    with tempfile.TemporaryDirectory() as caches, ProcessPoolExecutor(1, fork) as process:
        return process.submit(tune_here, path, configs, caches).result()
