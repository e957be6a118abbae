"""Counts the evaluations that each strategy needs to come within 3 % of a space's optimum.

It needs no GPU, but a database in which the example problems were swept whole with --samples.
Prints one line of JSON for each problem.
"""

import argparse
import contextlib
import csv
import json
import random
import shutil
import signal
import statistics
import subprocess
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy as np
import own
import t1

WITHIN, BUDGET, BATCH = 1.03, 1000, 17  # a sweep asks that far ahead with 16 cores
MOST_STARTS, LONGEST_START_S = 20, 3
STRATEGIES = """random_sample genetic_algorithm pso firefly_algorithm simulated_annealing mls
greedy_ils diff_evo hybrid_vndx adaptive_tabu_greywolf""".split()


class Enough(Exception):
    """Ends a search from inside."""


def ours(selection: list[str], repeats: int, scratch: Path) -> float:
    trace = scratch / "trace.csv"
    search = ["--budget", str(BUDGET), "--repeats", str(repeats), "--batch", str(BATCH)]
    command = [own.LATUNE, "replay", *selection, *search, "--trace", str(trace)]
    subprocess.run(command, check=True, capture_output=True)
    with trace.open() as rows:
        fractions = [float(row["fraction_of_optimum"] or 0) for row in csv.DictReader(rows)]
    return 1 + sum(fraction < 1 / WITHIN for fraction in fractions) / repeats


def theirs(name: str, cache: Path, good_ms: float, strategy: str) -> int:
    """A strategy that ends too soon is started again, and what it repeats costs it nothing."""
    parameters, restrictions = t1.space_of(t1.EXAMPLES / f"{name}.json")
    if "block_size_y" in parameters:  # latune leaves such blocks out by itself
        restrictions.append("block_size_x * block_size_y <= 1024")
    recorded = json.loads(cache.read_text())
    seen: set[tuple[int, ...]] = set()

    def note(result: dict[str, Any]) -> float:
        seen.add(tuple(result[knob] for knob in parameters))
        if result["time"] <= good_ms or len(seen) == BUDGET:
            raise Enough
        return 0

    for _ in range(MOST_STARTS):
        try:
            signal.alarm(LONGEST_START_S)
            kernel_tuner.tune_kernel(
                recorded["kernel_name"],
                "__global__ void unused() {}",
                recorded["problem_size"],
                [],
                recorded["tune_params"],
                restrictions=restrictions or None,
                metrics={"noted": note},
                strategy=strategy,
                strategy_options={"max_fevals": BUDGET},
                cache=str(cache),
                simulation_mode=True,
                quiet=True,
            )
        except Enough:
            return len(seen)
        except (AttributeError, KeyboardInterrupt):  # in 1.5.0 a search may fail, or never end
            continue
        finally:
            signal.alarm(0)
    return BUDGET


def their_mean(name: str, cache: Path, good_ms: float, repeats: int, strategy: str) -> float:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    random.seed(1)
    np.random.seed(1)
    own_copy = cache.with_suffix(f".{strategy}.json")  # since Kernel Tuner rewrites it
    shutil.copy(cache, own_copy)
    with contextlib.redirect_stdout(None):  # it names every point that it skips
        return statistics.mean(theirs(name, own_copy, good_ms, strategy) for _ in range(repeats))


def count(name: str, database: str, repeats: int, scratch: Path) -> dict[str, Any]:
    kernel = json.loads((t1.EXAMPLES / f"{name}.json").read_text())["KernelSpecification"]
    selection = ["--db", database, "--kernel", kernel["KernelName"]]
    cache = scratch / f"{name}.json"
    command = [own.LATUNE, "export", *selection, "--format", "kernel-tuner", "--out", str(cache)]
    subprocess.run(command, check=True)
    rows = json.loads(cache.read_text())["cache"].values()
    good_ms = WITHIN * min(row["time"] for row in rows)
    with ProcessPoolExecutor() as pool:
        counts = pool.map(partial(their_mean, name, cache, good_ms, repeats), STRATEGIES)
        means = dict(zip(STRATEGIES, counts, strict=True))
    return {"problem": name, "latune": ours(selection, repeats, scratch), "peer": means}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("problems", nargs="*", default=t1.NAMES)
    parser.add_argument("--repeats", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.problems:
            counts = count(name, options.database, options.repeats, Path(scratch))
            print(json.dumps(counts), flush=True)


if __name__ == "__main__":
    main()
