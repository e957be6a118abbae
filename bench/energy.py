"""Sets the energy that a sweep stores beside that of a long run, for the example matrix product.

It sweeps for energy, passing on its arguments, such as --budget 30. CuPy then runs the winner for
5 s on GPU 0, and NVML's counter is read before and after.
"""

import ctypes
import importlib
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

PROBLEM = Path(__file__).resolve().parents[1] / "examples/problems/matmul.json"
SIZE, SECONDS = 2048, 5
WINNER = "SELECT params, usage FROM tunings JOIN run_context USING (run_id)"
JOULES = """SELECT value FROM metrics JOIN trials USING (trial_id)
            WHERE name = 'energy_j' AND params = ?"""

cupy = importlib.import_module("cupy")


def sweep(database: Path) -> sqlite3.Connection:
    command = [os.environ.get("LATUNE", "latune"), "sweep", "--problem", str(PROBLEM)]
    options = ["--db", str(database), "--objective", "energy", "--metrics", "none"]
    subprocess.run([*command, *options, *sys.argv[1:]], check=True, stdout=sys.stderr)
    return sqlite3.connect(database)


def open_counter() -> Callable[[], int]:
    nvml, card = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.c_void_p()
    bus = cupy.cuda.Device().pci_bus_id.encode()
    if nvml.nvmlInit_v2() or nvml.nvmlDeviceGetHandleByPciBusId_v2(bus, ctypes.byref(card)):
        sys.exit("NVML does not find the GPU")

    def millijoules() -> int:
        value = ctypes.c_ulonglong()
        if nvml.nvmlDeviceGetTotalEnergyConsumption(card, ctypes.byref(value)):
            sys.exit("NVML does not tell this GPU's energy")
        return value.value

    return millijoules


def joules_of_a_launch(usage: dict[str, Any], millijoules: Callable[[], int]) -> float:
    source = PROBLEM.with_suffix(".cu").read_text()
    kernel = cupy.RawKernel(source, "matmul", options=tuple(usage["flags"]))
    matrices = [cupy.random.rand(SIZE * SIZE, dtype=cupy.float32) for _ in range(3)]
    arguments = (*matrices, *[cupy.int32(SIZE)] * 3)

    def run(seconds: float) -> float:
        start, before, launches = time.perf_counter(), millijoules(), 0
        while time.perf_counter() - start < seconds:
            for _ in range(50):
                kernel(tuple(usage["grid"]), tuple(usage["block"]), arguments)
            cupy.cuda.Device().synchronize()
            launches += 50
        return 1e-3 * (millijoules() - before) / launches

    run(2)
    return run(SECONDS)


def main() -> None:
    millijoules = open_counter()
    with tempfile.TemporaryDirectory() as directory:
        database = sweep(Path(directory, "energy.db"))
        params, usage = database.execute(WINNER).fetchone()
        (stored,) = database.execute(JOULES, [params]).fetchone()
    joules = joules_of_a_launch(json.loads(usage), millijoules)
    print(f"{params}: stored {1e3 * stored:.2f} mJ, and {stored / joules:.3f} of a long run's")


if __name__ == "__main__":
    main()
