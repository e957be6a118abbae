"""Runs Kernel Tuner on an example problem, in a process of its own and with empty caches.

Its clock starts after Python's imports, and covers making the data and the expected output, as
latune's does. Every configuration's output, which is the first argument, is checked.
"""

import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import t1


@dataclass
class Step:
    config: t1.Config
    time_us: float
    finished_at: float  # seconds on that clock
    compiling: float
    checking: float


class Listed:
    """A strategy that takes given configurations in order."""

    def __init__(self, configs: list[t1.Config]) -> None:
        self.configs = configs

    def tune(self, _searchspace: Any, runner: Any, options: Any) -> Any:
        rows = [tuple(config[name] for name in options.tune_params) for config in self.configs]
        return runner.run(rows, options)


class Enough(Exception):
    """Ends a search from inside."""


def sums_agree(answer: list[Any], result: list[Any], atol: float) -> bool:
    return bool(np.isclose(answer[0].sum(dtype=float), result[0].sum(dtype=float), atol=atol))


def halves_agree(answer: list[Any], result: list[Any], atol: float) -> bool:
    """NumPy is slow in half precision: Kernel Tuner's own check takes seconds for each output."""
    return bool(np.abs(answer[0].astype(np.float32) - result[0].astype(np.float32)).max() <= atol)


def tune_here(path: Path, strategy: Any, is_enough: Callable[[list[Step]], bool]) -> list[Step]:
    import cupy  # noqa: F401
    import kernel_tuner

    start = time.perf_counter()
    kernel, is_sum = t1.kernel_of(path)
    parameters, restrictions = t1.space_of(path)
    output, *others = kernel_tuner.run_kernel(params=t1.default_of(path), **kernel)
    is_half = output.dtype == np.float16
    steps: list[Step] = []

    def note(result: dict[str, Any]) -> float:
        config = {name: int(result[name]) for name in parameters}
        costs = result["compile_time"] / 1e3, result["verification_time"] / 1e3
        if all(step.config != config for step in steps):
            steps.append(Step(config, 1e3 * result["time"], time.perf_counter() - start, *costs))
        if is_enough(steps):
            raise Enough
        return 0

    try:
        kernel_tuner.tune_kernel(
            tune_params=parameters,
            restrictions=restrictions or None,
            answer=[output] + [None] * len(others),
            atol=4e-3 if is_half else 1e-6,
            verify=sums_agree if is_sum else halves_agree if is_half else None,
            metrics={"noted": note},  # which is called after each configuration
            strategy=strategy,
            strategy_options={"max_fevals": 1 << 20},
            **kernel,
        )
    except Enough:
        pass
    return steps


def tune(path: Path, strategy: Any, is_enough: Callable[[list[Step]], bool]) -> list[Step]:
    """Returns the configurations that ran, in order, until `is_enough` says so."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def work(caches: str) -> None:
        os.environ.update(CUPY_CACHE_DIR=f"{caches}/cupy", CUDA_CACHE_PATH=f"{caches}/cuda")
        writer.send(tune_here(path, strategy, is_enough))

    with tempfile.TemporaryDirectory() as caches:
        process = context.Process(target=work, args=(caches,))
        process.start()
        writer.close()
        steps: list[Step] = reader.recv()
        process.join()
    return steps
