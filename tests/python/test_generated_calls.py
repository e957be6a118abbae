"""For generated calls, all of a program's memory after the call that tunes is as after a plain one."""

import random
import sys
import threading
import types
import unittest

import latune
from synthetic import PythonCase, np

SIZE, LENGTH = 400, 6


class Slotted:
    __slots__ = ("inner",)

    def __init__(self, inner):
        self.inner = inner


WRAPPERS = [
    lambda inner: [inner],
    lambda inner: (inner,),
    lambda inner: {"inner": inner},
    lambda inner: types.SimpleNamespace(inner=inner),
    Slotted,
    lambda inner: lambda: inner,
]


def unwrap(value):
    while not isinstance(value, np.ndarray):
        if isinstance(value, list | tuple | dict):
            value = value["inner" if isinstance(value, dict) else 0]
        else:
            value = value() if callable(value) else value.inner
    return value


class Program:
    """Its views lie at even places of its memory, and may overlap. A thread owns the odd ones."""

    def __init__(self, seed):
        self.choices = choices = random.Random(seed)
        kind = choices.choice([np.float32, np.float64, np.int32])
        self.memory = np.random.default_rng(seed).integers(1, 9, (2, SIZE)).astype(kind)
        self.views = []
        self.returns = choices.random() < 0.3
        self.state = types.SimpleNamespace(steps=0, log=[], generator=np.random.default_rng(seed))
        self.state.hidden = [self.wrapped(self.view(1)) for _ in range(choices.randrange(3))]
        self.closed = self.view(1)
        self.arguments = [self.view(0), self.view(0), self.state]
        self.ticks = 0

    def view(self, row):
        choices = self.choices
        if self.views and self.views[-1][0] == row and choices.random() < 0.2:
            return self.views[-1][1]
        step = choices.choice([2, 4, 10, -2, -6])
        view = self.memory[row, 2 * choices.randrange(30, 45) :: step][:LENGTH]
        self.views.append((row, view))
        return view

    def wrapped(self, value):
        for _ in range(self.choices.randrange(4)):
            value = self.choices.choice(WRAPPERS)(value)
        return value

    def function(self):
        closed, returns = self.closed, self.returns

        def update(y, x, state, chunk):
            state.steps += 1
            state.log.append(random.randrange(9) + int(state.generator.integers(9)))
            change = x + closed + state.steps + sum(state.log) + np.random.randint(9)
            for each in map(unwrap, state.hidden):
                each += 1
                change = change + each
            closed[:] += 2
            if returns:
                return change
            for first in range(0, LENGTH, chunk):
                y[first : first + chunk] += change[first : first + chunk].astype(y.dtype)
            return None

        return update

    def tick(self):
        self.memory[:, 1::2] += 1
        self.ticks += 1

    def outcome(self, function, seed):
        random.seed(seed), np.random.seed(seed)
        result = np.asarray(function(*self.arguments)).tolist()
        drawn = random.random(), np.random.rand(), self.state.generator.random()
        return result, self.state.steps, self.state.log, drawn


class GeneratedCalls(PythonCase):
    def compare(self, seed):
        program, plain, done = Program(seed), Program(seed), threading.Event()
        tuned = latune.autotune(
            {"chunk": [1, 2, 6]},
            updates=[] if program.returns else ["y"],
            varying=["state"],
            name=f"update{seed}",
        )(program.function())

        def keep_ticking():
            while not done.wait(1e-4):
                program.tick()

        thread = threading.Thread(target=keep_ticking if seed % 2 else None)
        thread.start()
        try:
            got = program.outcome(tuned, seed)
        finally:
            done.set(), thread.join()
        function = plain.function()
        self.assertEqual(got, plain.outcome(lambda *given: function(*given, chunk=1), seed))
        for _ in range(program.ticks):
            plain.tick()
        np.testing.assert_array_equal(program.memory, plain.memory)
        self.assertEqual((tuned.info().origin, tuned.info().trials), ("tuned", 3))
        return program.ticks

    def test_the_call_that_tunes_leaves_what_a_plain_call_does(self):
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1e-4)
        ticks = 0
        for seed in range(80):
            with self.subTest(seed=seed):
                ticks += self.compare(seed)
        self.assertGreater(ticks, 40)
        self.assertEqual({row["status"] for row in latune.trials()}, {"ok"})


if __name__ == "__main__":
    unittest.main()
