"""latune.triton.autotune beside triton.autotune, each in a process of its own with empty caches.

usage: against_triton.py [--cases MODULE] [--tuners LIST] [NAME...]

MODULE is like triton_kernels.py. The tuners are triton; async, which is the same after
AsyncCompileMode has compiled on 16 threads; latune; again, a second process of latune's; and wider,
which is latune.autotune on a case's larger space. A last process times all winners in turns.
"""

import argparse
import contextlib
import importlib
import json
import multiprocessing
import os
import sqlite3
import statistics
import tempfile
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any

import latune.triton
import torch
import triton

TUNERS = "triton,async,latune,again,wider"
Found = dict[str, Any]


def seconds_of(launch: Callable[[], Any]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    launch()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def tuned_by(tuner: str, case: Any) -> Any:
    if tuner in ("triton", "async"):
        return triton.autotune(case.configs, case.key)(case.kernel)
    if tuner == "wider":
        return latune.autotune(case.knobs, restrictions=case.restrictions)(case.kernel)
    return latune.triton.autotune(case.configs, case.key)(case.kernel)


def launcher(case: Any, config: Any, call: Any, warmup: bool = False) -> Callable[[], Any]:
    grid, args, kwargs = call
    named = dict(zip(case.kernel.arg_names, args, strict=False)) | kwargs | config.all_kwargs()

    def launch() -> Any:
        if config.pre_hook:
            config.pre_hook(named)
        return case.kernel.run(*args, grid=grid, warmup=warmup, **kwargs, **config.all_kwargs())

    return launch


def tune(tuner: str, case: Any) -> Found:
    kernel = tuned_by(tuner, case)
    found: Found = {"seconds": [], "winners": []}
    for size in case.sizes[: 1 if tuner in ("async", "wider") else None]:
        grid, args, kwargs = call = case.make(size)

        def launch(grid: Any = grid, args: Any = args, kwargs: Any = kwargs) -> None:
            kernel[grid](*args, **kwargs)

        def compile_ahead(call: Any = call) -> None:
            with (
                ThreadPoolExecutor(16) as threads,
                triton.AsyncCompileMode(threads, ignore_errors=True),
            ):
                for config in case.configs:
                    launcher(case, config, call, warmup=True)()

        found["seconds"].append(
            (seconds_of(compile_ahead) if tuner == "async" else 0) + seconds_of(launch)
        )
        found["winners"].append(
            kernel.info().params if tuner == "wider" else case.configs.index(kernel.best_config)
        )
    if tuner == "latune":
        found["hits"] = hits_us(case, kernel, call)
    return found


def hits_us(case: Any, kernel: Any, call: Any) -> list[float]:
    """Of Triton's tuner and of this one, with the same winner. They take turns in one process, since
    processes differ by more than they do."""
    grid, args, kwargs = call
    configs = [kernel.best_config, *case.configs]
    tritons = triton.autotune(configs, case.key, do_bench=lambda *_, **__: [1])(case.kernel)
    timers = [
        timeit.Timer(lambda tuned=each: tuned[grid](*args, **kwargs))  # type: ignore[misc]
        for each in (tritons, kernel)
    ]
    turns = [[timer.timeit(200) / 200 * 1e6 for timer in timers] for _ in range(30)]
    return [statistics.median(each) for each in zip(*turns, strict=True)]


def judge(case: Any, results: dict[str, Found]) -> Found:
    """Gives each winner's hot and cold times, for each size but the tiny one."""

    def config_of(winner: Any) -> Any:
        if isinstance(winner, int):
            return case.configs[winner]
        options = {name: winner.pop(name) for name in list(winner) if name.startswith("num_")}
        return triton.Config(winner, **options)

    times: Found = {}
    for place, size in enumerate(case.sizes[:-1]):
        call = case.make(size)
        winners = {
            name: json.dumps(each["winners"][place])
            for name, each in results.items()
            if each["winners"][place:] and name not in ("async", "again")
        }
        samples: dict[str, list[tuple[float, float]]] = {each: [] for each in winners.values()}
        for winner in list(samples) * 3:
            launch = launcher(case, config_of(json.loads(winner)), call)
            hot = triton.testing.do_bench_cudagraph(launch, rep=3, return_mode="median")
            samples[winner].append(
                (hot, triton.testing.do_bench(launch, 2, 15, return_mode="median"))
            )
        for name, winner in winners.items():
            medians = [1e3 * statistics.median(each) for each in zip(*samples[winner], strict=True)]
            times.setdefault(name, []).append(medians)
    return times


def do_task(cases: str, name: str, task: str, folder: str, given: Any) -> Any:
    os.environ.update(
        {each: f"{folder}/{each}" for each in ("TRITON_CACHE_DIR", "XDG_CACHE_HOME", "LATUNE_DB")}
    )
    case = getattr(importlib.import_module(cases), name)()
    if task == "judge":
        return judge(case, given)
    return tune(task, case) if case.knobs or task != "wider" else None


def in_process(options: Any, name: str, task: str, folder: str, given: Any = None) -> Any:
    """A fork has the imports done, but has not touched the GPU or compiled anything."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        return process.submit(do_task, options.cases, name, task, folder, given).result()


def count_runs(folder: str) -> int:
    with contextlib.closing(sqlite3.connect(f"{folder}/LATUNE_DB")) as database:
        return int(database.execute("SELECT count(*) FROM run").fetchone()[0])


def compare(options: Any, name: str, folder: str) -> None:
    results: dict[str, Found] = {}
    for tuner in options.tuners.split(","):
        own = f"{folder}/{'latune' if tuner == 'again' else tuner}"
        runs = count_runs(own) if tuner == "again" else 0
        if found := in_process(options, name, tuner, own):
            results[tuner] = found
            found["new_runs"] = count_runs(own) - runs if tuner == "again" else "-"
    times = in_process(options, name, "judge", f"{folder}/latune", results)
    for tuner, found in results.items():
        seconds = " ".join(f"{each:.3f}" for each in found["seconds"])
        winners = " ".join(f"{hot:.1f}/{cold:.1f}" for hot, cold in times.get(tuner, []))
        hit = "/".join(f"{each:.1f}" for each in found.get("hits", ())) or "-"
        print(
            name,
            tuner,
            seconds,
            hit,
            found["new_runs"],
            winners,
            found["winners"],
            sep="\t",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--cases", default="triton_kernels")
    parser.add_argument("--tuners", default=TUNERS)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    cases = [each.__name__ for each in importlib.import_module(options.cases).CASES]
    print(
        "case\ttuner\tseconds for each size\tTriton's hit/latune's, us\tnew runs"
        "\thot/cold us for each size\twinners"
    )
    for name in options.names or cases:
        with tempfile.TemporaryDirectory() as folder:
            compare(options, name, folder)


if __name__ == "__main__":
    main()
