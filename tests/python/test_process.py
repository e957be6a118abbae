"""Exits, forks, signals and changes of directory, and what many kernels and shapes cost."""

import os
import pickle
import signal
import subprocess
import sys
import unittest
from pathlib import Path

import latune
from latune import _context
from synthetic import KNOBS, PythonCase, np

ADD = "void add(float *y, int n) { for (int i = 0; i < n; i++) y[i] += STEP + U - U; }"
START = f"""
import os, signal, threading, time, numpy, latune
kernel = latune.Kernel("add", {ADD!r}, {{"U": [1, 2]}}, updates=[0], compiler_options=["-DSTEP=1"])

@latune.autotune({{"U": [1, 2]}}, updates=["y"])
def function(y, U):
    y += 1

def launch():
    y = numpy.ones(100_000, "f")
    kernel(y.size, y, y.size), function(y)
    return int(y[0])

def serve():
    while True:
        launch()
"""
FORK = """
def fork(work):
    if not (child := os.fork()):
        signal.alarm(20)
        os._exit(work())
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
"""
FORK_IN_A_MISS = """
(entered, entering), parent = os.pipe(), os.getpid()

@latune.autotune({"U": [1, 2]})
def slow(x, U):
    if os.getpid() == parent and U == 2:
        os.write(entering, b"!"), time.sleep(100)
    return 2 * x

threading.Thread(target=slow, args=[numpy.ones(2)], daemon=True).start()
os.read(entered, 1)
print(fork(lambda: int(slow(numpy.ones(2))[0])))
"""


def add_kernel(**options):
    options = {"compiler_options": ["-DSTEP=1"], **options}
    return latune.Kernel("add", options.pop("source", ADD), {"U": [1, 2]}, updates=[0], **options)


def step_of(kernel, size):
    kernel(size, y := np.ones(size, np.float32), size)
    return y[0] - 1


class Life(PythonCase):
    def test_an_exit_beside_a_daemon_thread_is_clean(self):
        program = (
            START
            + "launch(); threading.Thread(target=serve, daemon=True).start(); time.sleep(0.05)"
        )
        for _ in range(4):
            self.assertEqual(self.script(program).stderr, "")

    def test_an_atexit_handler_may_launch(self):
        program = f"import atexit; atexit.register(lambda: print(launch()))\n{START}launch()"
        self.assertEqual(self.script(program).stdout, "3\n")

    def test_a_child_launches_though_another_thread_was_launching(self):
        program = START + FORK + "launch(); threading.Thread(target=serve, daemon=True).start()\n"
        program += "print({time.sleep(0.01) or fork(launch) for _ in range(10)})"
        self.assertEqual(self.script(program).stdout, "{3}\n")

    def test_a_child_tunes_though_another_thread_was_tuning(self):
        self.assertEqual(self.script(START + FORK + FORK_IN_A_MISS).stdout, "2\n")

    def test_a_kernel_and_its_pickle_keep_the_paths_of_its_making(self):
        for folder, step in (self.dir, 2), (self.dir / "other", 7):
            (folder / "include").mkdir(parents=True)
            (folder / "include/step.h").write_text(f"#define STEP {step}")
            (folder / "add.c").write_text(f'#include "step.h"\n{ADD}')
        kernel = add_kernel(source="add.c", compiler_options=["-Iinclude"], database="own.db")
        os.chdir("other")
        self.assertEqual(
            [step_of(kernel, 4), step_of(pickle.loads(pickle.dumps(kernel)), 8)], [2, 2]
        )
        self.assertEqual(list(self.dir.rglob("own.db")), [self.dir / "own.db"])

    def test_the_exception_of_the_programs_own_handler_ends_a_miss_and_blames_no_candidate(self):
        def expire(number, frame):
            raise TimeoutError

        @latune.autotune(KNOBS, updates=["total"])
        def add(total, U):
            total += 1
            if U == 4:
                os.kill(os.getpid(), signal.SIGALRM)

        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, expire))
        with self.assertRaises(TimeoutError):
            add(total := np.ones(2))
        self.assertEqual((total.tolist(), self.files()), ([1, 1], {}))
        self.assertIs(signal.getsignal(signal.SIGALRM), expire)

    @unittest.skipIf(sys.version_info < (3, 14), "needs deferred annotations")
    def test_annotations_are_not_evaluated(self):
        def allowed(U: Unknown):  # noqa: F821
            return U > 1

        @latune.autotune(KNOBS, restrictions=allowed)
        def double(x: Unknown, U: int):  # noqa: F821
            return 2 * x

        self.assertEqual((double(np.ones(1)), double.info().trials), (2, 3))


class Growth(PythonCase):
    def test_kernels_do_not_keep_a_worker_each(self):
        kernels = [add_kernel(database="") for _ in range(12)]
        descriptors = []
        for kernel in kernels:
            self.assertEqual((step_of(kernel, 4), kernel.info().origin), (1, "tuned"))
            descriptors.append(len(list(Path("/proc/self/fd").iterdir())))
        self.assertLessEqual(descriptors[-1], descriptors[4])
        self.assertEqual((step_of(kernels[0], 8), kernels[0].info().origin), (1, "tuned"))

    def test_old_shapes_are_forgotten_and_found_again(self):
        @latune.autotune(KNOBS, outputs=["out"], policy="default")
        def fill(out, U):
            out[:] = 1

        winner = fill.tune(np.zeros(1)).winner["params"]
        for size in range(2, _context.MOST_BINDINGS + 50):
            fill(np.zeros(size))
        [context] = fill._tuner.contexts.opened.values()
        self.assertLessEqual(len(context.kernels), _context.MOST_BINDINGS + 1)
        fill(np.zeros(1))
        self.assertEqual(fill.info()[1:3], ("exact", winner))


RANK = """
import os, sys, time, numpy, latune

@latune.autotune({"U": [0, 1, 2]}, outputs=["out"])
def fill(out, U):
    open(f"begun-{sys.argv[1]}", "w").close()
    while not all(os.path.exists(f"begun-{rank}") for rank in (1, 2)):
        time.sleep(0.01)
    time.sleep(0.004 * (U != int(sys.argv[1])))
    out[:] = 1

fill(numpy.zeros(4))
print(fill.info().params)
"""


class Ranks(PythonCase):
    def test_those_that_tune_at_once_take_the_first_winner_though_each_found_another(self):
        ranks = [
            subprocess.Popen([sys.executable, "-c", RANK, rank], stdout=subprocess.PIPE, text=True)
            for rank in "12"
        ]
        winners = {each.communicate(timeout=60)[0].strip() for each in ranks}
        self.assertIn(winners, [{"{'U': 1}"}, {"{'U': 2}"}])
        self.assertEqual(self.count("run"), 1)


if __name__ == "__main__":
    unittest.main()
