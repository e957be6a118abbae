"""What a hit from Python adds to a launch, and what tuning from Python adds to the command.

A C function that does nearly nothing is launched through latune.Kernel, and directly through ctypes
with addresses that are worked out beforehand. So all of reading the arrays counts as latune's.
With --gpu only the tuning is timed, of a CUDA kernel.
"""

import ctypes
import importlib
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import latune
import numpy as np

SOURCE = "void add(float *c, float *a, float *b, int n) { c[0] = a[0] + b[0] + n + U - U; }"
SWEPT = {
    "scale.c": """void scale(float *c, float *a, int n) {
      for (int i = 0; i < n; i++) c[i] = (U + a[i] > U) * a[i]; }""",
    "scale.cu": """__global__ void scale(float *c, float *a, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) c[i] = (U + a[i] > U) * a[i]; }""",
}
TUNING = """
import sys, time, numpy, latune
data = [numpy.zeros(10**6, "f"), numpy.random.rand(10**6).astype("f") + 1, numpy.int32(10**6)]
start = time.perf_counter()
latune.tune_kernel("scale", sys.argv[1], 10**6, data, dict(U=range(1, 201)), quiet=True)
print(time.perf_counter() - start)
"""


def microseconds(call: Callable[[], object]) -> float:
    call()
    return min(timeit.repeat(call, number=20000, repeat=15)) / 20000 * 1e6


def time_hits(name: str, arrays: list[Any]) -> None:
    c, a, b = arrays
    addresses = [ctypes.c_void_p(np.from_dlpack(each).ctypes.data) for each in arrays]
    plain = ctypes.CDLL("./add.so").add
    kernel = latune.Kernel("add", SOURCE, {"U": [1, 2]}, outputs=[0], database="")
    direct, tuned = (
        microseconds(lambda: plain(*addresses, 64)),
        microseconds(lambda: kernel(64, c, a, b, 64)),
    )

    def function(c: Any, a: Any, b: Any, n: int, U: int) -> None:
        c[0] = n

    decorated = latune.autotune({"U": [1, 2]}, outputs=["c"], database="")(function)
    added = microseconds(lambda: decorated(c, a, b, 64)) - microseconds(
        lambda: function(c, a, b, 64, 1)
    )
    print(
        f"{name}: Kernel adds {tuned - direct:.2f} us to {direct:.2f} us; autotune adds {added:.1f} us"
    )


def timed(*command: str) -> tuple[float, bytes]:
    """Gives the seconds that a command takes from nothing, and its output."""
    with tempfile.TemporaryDirectory() as empty:
        env = {**os.environ, "XDG_CACHE_HOME": empty, "LATUNE_DB": f"{empty}/t.db"}
        start = time.perf_counter()
        output = subprocess.run(command, env=env, check=True, capture_output=True).stdout
        return time.perf_counter() - start, output


def time_sweeps(file: str, options: str) -> None:
    Path(file).write_text(SWEPT[file])
    flags = f"sweep {options} --source {file} --kernel scale --volume 1000000 --knob U=1:200"
    flags += " --arg out:float:SIZE_X --arg in:float:SIZE_X:fill=1+i%7 --arg int:SIZE_X"
    native = str(Path(latune.__file__).parent / "native/latune")
    rounds = []
    for _ in range(3):
        process, printed = timed(sys.executable, "-c", TUNING, file)
        rounds.append((float(printed), process, timed(native, *flags.split())[0]))
    call, process, command = map(min, zip(*rounds, strict=True))
    print(
        f"200 candidates: {command:.2f} s by the command; tune_kernel takes {call / command:.2f} "
        f"of that, or {process / command:.2f} with Python's start"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        if "--gpu" in sys.argv:
            time_sweeps("scale.cu", "--knob BLOCK_X=256 --strategy exhaustive --metrics none")
            return
        subprocess.run(
            "cc -DU=1 -O3 -shared -fPIC -xc - -o add.so".split(),
            input=SOURCE,
            text=True,
            check=True,
        )
        time_hits("NumPy", [np.ones(64, np.float32) for _ in range(3)])
        if importlib.util.find_spec("torch"):
            time_hits("PyTorch", [importlib.import_module("torch").ones(64) for _ in range(3)])
        time_sweeps("scale.c", "--device cpu")


if __name__ == "__main__":
    main()
