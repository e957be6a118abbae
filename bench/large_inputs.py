"""Large inputs, each beside the nearest simple job in the same run. It needs no GPU.

Each figure is the least processor time of three, with that of child processes.
"""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import latune
import numpy as np

KNOBS = {name: list(range(1, 11)) for name in "abcdef"}


def seconds(job: Callable[[], Any]) -> float:
    def once() -> float:
        before = sum(os.times()[:4])
        job()
        return sum(os.times()[:4]) - before

    return min(once() for _ in range(3))


def compare(name: str, job: Callable[[], Any], other: str, other_seconds: float) -> None:
    own = seconds(job)
    print(
        f"{name}: {own:.2f} s, {own / other_seconds:.1f} times {other} ({other_seconds:.2f} s)",
        flush=True,
    )


def tune(restriction: Any) -> None:
    latune.tune_kernel(
        "one",
        "void one(float *y) { *y = 1; }",
        1,
        [np.zeros(1, "f4")],
        KNOBS,
        restrictions=[restriction],
        strategy="random_sample",
        strategy_options={"max_fevals": 1},
        database="",
        quiet=True,
    )


def command(*words: str) -> None:
    subprocess.run([sys.executable, "-m", "latune", *words], capture_output=True, check=True)


def volume(i: int) -> str:
    return f"2x2x{2 + 2 * (i % 100)}x{2 + 2 * (i // 100)}"


def restrictions() -> None:
    logging.getLogger("latune").setLevel(logging.ERROR)  # it would warn of each idle knob
    text = seconds(partial(tune, "(a * b + c * d + e * f) % 280 == 3"))
    for name, restriction in {
        "a lambda of the point": lambda p: (p["a"] * p["b"] + p["c"] * p["d"] + p["e"] * p["f"])
        % 280
        == 3,
        "a lambda of knobs": lambda a, b, c, d, e, f: (a * b + c * d + e * f) % 280 == 3,
    }.items():
        compare(f"{name}, on a million points", partial(tune, restriction), "a string", text)


def keys(folder: str) -> None:
    with open(f"{folder}/tunecache.tsv", "w") as file:
        print("tunecache\t1.1.0\tsynthetic\tgpu_arch=sm_90\n", file=file)
        print(
            "volume name aux block.x block.y block.z grid.x grid.y grid.z shared_bytes aux.x aux.y aux.z aux.w time comment".replace(
                " ", "\t"
            ),
            file=file,
        )
        for i in range(20000):
            print(volume(i), "synthetic", "precision=4", *[1] * 11, 1e-5, "#", sep="\t", file=file)
    database = "--db", f"{folder}/keys.db"
    command("import", f"{folder}/tunecache.tsv", "--device", "synthetic H100", *database)
    show = seconds(partial(command, "show", *database))
    compare(
        "CSV of 20,000 keys", partial(command, "export", "--format", "csv", *database), "show", show
    )

    def plan(count: int) -> None:
        with open(f"{folder}/keys.tsv", "w") as file:
            file.writelines(f"axpy {volume(i)} single\n" for i in range(count))
        command("sweep", "--keys", f"{folder}/keys.tsv", "--dry-run", "--device", "cpu", *database)

    compare("a dry run of 10,000 keys", partial(plan, 10000), "one key", seconds(partial(plan, 1)))


if __name__ == "__main__":
    os.environ["LATUNE_DEVICE"] = "cpu"
    with tempfile.TemporaryDirectory() as directory:
        keys(directory)
    restrictions()
