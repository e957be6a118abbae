"""With no option set, no wrong candidate in C wins, and nearly every right one does."""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from contest import Contest, require
from support import run_or_skip

require("numpy")

import numpy as np
from c_set import KINDS

SOURCES = Path(__file__).parent / "c"
JOBS = min(len(os.sched_getaffinity(0)), 8)


class CandidatesInC(Contest):
    def false_labels(self, kind):
        path = self.dir / f"{kind.name}.so"
        flags = ["-O1", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-DCANDIDATE="]
        self.run_program("cc", *flags, SOURCES / f"{kind.name}.c", "-lm", "-o", path)
        library = ctypes.CDLL(path)

        def passed(each):
            if each.ndim:
                return ctypes.c_void_p(each.ctypes.data)
            return np.ctypeslib.as_ctypes_type(each.dtype)(each.item())

        return kind.false_labels(lambda name, arguments: library[name](*map(passed, arguments)))

    def test_the_labels_are_true(self):
        with ThreadPoolExecutor(JOBS) as pool:
            found = [line for lines in pool.map(self.false_labels, KINDS) for line in lines]
        self.assertFalse(found, "\n" + "\n".join(found))

    def test_the_right_ones_win_and_no_others(self):
        def race(kind, name):
            return self.sweep(kind, name, SOURCES / f"{kind.name}.c", "--device", "cpu")

        self.hold(KINDS, race, JOBS)


if __name__ == "__main__":
    run_or_skip()
