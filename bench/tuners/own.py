"""Runs `latune sweep` with empty caches. Its clock covers the whole process."""

import json
import os
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass

from t1 import Config

LATUNE = os.environ.get("LATUNE", "latune")


@dataclass
class Sweep:
    seconds: float
    configs: list[Config]  # each once, less those that only add hints for the compiler


def config_of(params: str) -> Config:
    words = {"false": 0, "true": 1}
    return {name: int(words.get(value, value)) for name, value in json.loads(params).items()}


def sweep(*options: object) -> Sweep:
    with tempfile.TemporaryDirectory() as empty:
        command = [LATUNE, "sweep", "--metrics", "none", "--db", f"{empty}/t.db", *options]
        env = {**os.environ, "XDG_CACHE_HOME": empty, "CUDA_CACHE_PATH": f"{empty}/cuda"}
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), env=env, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        with closing(sqlite3.connect(f"{empty}/t.db")) as db:
            query = "SELECT DISTINCT params FROM trials WHERE params NOT LIKE '%compiler_hints%'"
            return Sweep(seconds, [config_of(params) for (params,) in db.execute(query)])
