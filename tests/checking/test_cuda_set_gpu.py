"""With no option set, no wrong candidate in CUDA wins, and nearly every right one does."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from contest import Contest, require
from support import run_or_skip, skip_without_gpu

skip_without_gpu()
require("numpy", "cupy")
os.environ["CUPY_CACHE_IN_MEMORY"] = "1"  # its cache on disk would miss an edit of a header

import cupy
from cuda_set import KINDS

SOURCES = Path(__file__).resolve().parent / "cuda"
BLOCKS, THREADS, JOBS = 128, 128, 6


class CandidatesInCuda(Contest):
    def false_labels(self, kind):
        source = (SOURCES / f"{kind.name}.cu").read_text()
        kernels = {
            name: cupy.RawKernel(source, kind.name, (f"-I{SOURCES}", f"-DVARIANT={name}"))
            for name in ["plain", *kind.candidates]
        }

        def run(name, arguments):
            passed = tuple(cupy.asarray(each) if each.ndim else each for each in arguments)
            kernels[name]((BLOCKS,), (THREADS,), passed)
            arguments[0][:] = passed[0].get()

        return kind.false_labels(run)

    def test_the_labels_are_true(self):
        with ThreadPoolExecutor(JOBS) as pool:
            found = [line for lines in pool.map(self.false_labels, KINDS) for line in lines]
        self.assertFalse(found, "\n" + "\n".join(found))

    def test_the_right_ones_win_and_no_others(self):
        launch = ["--grid-size", BLOCKS, "--block-size", THREADS, "--metrics", "none"]

        def race(kind, name):
            return self.sweep(kind, name, SOURCES / f"{kind.name}.cu", *launch)

        self.hold(KINDS, race, JOBS)


if __name__ == "__main__":
    run_or_skip()
