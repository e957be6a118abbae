#!/usr/bin/env python3
"""Times a sweep of the example matmul at 8 sizes against one at the largest alone, and compares
its winners with those of separate sweeps. $LATUNE is the command; arguments replace the sizes."""

import json
import math
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROBLEM = Path(__file__).resolve().parents[1] / "examples/problems/matmul.json"
SIZES = sys.argv[1:] or [f"{n}x{n}" for n in range(256, 2049, 256)]


def sweep(database: Path, cache: Path, sizes: list[str], *options: str) -> float:
    command = [os.environ.get("LATUNE", "latune"), "sweep", "--problem", str(PROBLEM)]
    command += ["--db", str(database), "--volume", ",".join(sizes), *options]
    caches = {"XDG_CACHE_HOME": str(cache), "CUDA_CACHE_PATH": str(cache / "cuda")}
    start = time.perf_counter()
    done = subprocess.run(command, env=os.environ | caches, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    if len(sizes) > 1:
        print(*(line for line in done.stderr.splitlines() if " candidates in " in line), sep="\n")
        print(done.stdout.split("\n\n")[-1], flush=True)
    return seconds


def winner(database: Path, size: str) -> str:
    query = "SELECT params FROM tunings WHERE volume = ?"
    return str(sqlite3.connect(database).execute(query, (size,)).fetchone()[0])


def loss(database: Path, size: str, params: str) -> float:
    """What `params` cost beyond the winner, both as the separate sweep timed them."""
    connection = sqlite3.connect(database)
    connection.row_factory = sqlite3.Row
    rows = map(dict, connection.execute("SELECT * FROM trials WHERE volume = ?", (size,)))
    times = {row["params"]: (row["time_us"], row.get("cold_us")) for row in rows}
    (hot, cold), (best_hot, best_cold) = times[params], times[winner(database, size)]
    ratio = hot / best_hot
    return float(math.sqrt(ratio * cold / best_cold) if cold and best_cold else ratio) - 1


def main(folder: Path) -> None:
    shared, separate = folder / "shared.db", folder / "separate.db"
    alone = sweep(separate, folder / "first", SIZES[-1:])
    together = sweep(shared, folder / "second", SIZES)
    print(f"largest alone {alone:.1f} s, {len(SIZES)} sizes {together:.1f} s")
    print(f"ratio {together / alone:.2f}", flush=True)
    losses = []
    for size in SIZES:
        if size != SIZES[-1]:
            sweep(separate, folder / "first", [size], "--metrics", "none")
        params = winner(shared, size)
        losses.append(loss(separate, size, params))
        print(f"{size}: {100 * losses[-1]:+.1f} % with {json.loads(params)}", flush=True)
    print(f"worst loss {100 * max(losses):.1f} %")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
