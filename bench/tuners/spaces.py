"""Compares the processor time that the two tuners take to build the spaces of some problem files.

latune's includes its start and reading the file. Kernel Tuner's is its Searchspace alone.
"""

import json
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

import own
import t1
from kernel_tuner.searchspace import Searchspace

REPEATS = 5


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ours(path: Path) -> tuple[int, float]:
    start = children_seconds()
    command = [own.LATUNE, "sweep", "--problem", str(path), "--dry-run", "--format", "json"]
    (key,) = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return key["points"], children_seconds() - start


def theirs(path: Path) -> tuple[int, float]:
    parameters, restrictions = t1.space_of(path)
    start = time.process_time()
    space = Searchspace(parameters, restrictions, max_threads=1024)
    return space.size, time.process_time() - start


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        for name, build in (("latune", ours), ("Kernel Tuner", theirs)):
            points, seconds = zip(*(build(path) for _ in range(REPEATS)), strict=True)
            print(f"{path.name}, {name}: {points[0]} points in {statistics.median(seconds):.3f} s")


if __name__ == "__main__":
    main()
