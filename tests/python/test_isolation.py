"""A tuned function runs once on the program's objects, also in the call that tunes it."""

import collections
import contextvars
import ctypes
import dataclasses
import functools
import gc
import io
import os
import queue
import random
import signal
import threading
import tracemalloc
import types
import unittest

import latune
from synthetic import PythonCase, linger, np

TWO = {"U": [1, 8]}
TOTAL = np.zeros(2)
STEP = 0
settings = types.ModuleType("settings")
KILLED = """
import os, signal, numpy, latune

@latune.autotune({"U": [1, 2]}, outputs=["results"])
def fill(results, row, U):
    if U == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    results[row] = 1

fill(numpy.load("results.npy", mmap_mode="r+"), 2)
"""


def add_to_total(x):
    TOTAL[:] += x


def outcome(tuned):
    return tuned.info().origin, tuned.info().params["U"]


def through(action, **options):
    """A tuned function that also does `action` to its last argument, and uses what that gives."""

    @latune.autotune(TWO, outputs=["out"], database="", **options)
    def fill(out, thing, U):
        linger(U)
        out[:] = 1 + (action(thing) or 0)

    return fill


@dataclasses.dataclass(frozen=True, slots=True)
class Totals:
    energy: np.ndarray


class Counter:
    calls = np.zeros(1)

    def __init__(self):
        self.steps, self.history, self.lock, self.me = 0, [], threading.Lock(), self
        self.parts = {"sum": [np.zeros(2)]}

    def note(self, x):
        with self.lock:
            self.calls += 1
            add_to_total(x)

    @latune.autotune(TWO, varying=["self"])
    def step(self, x, U):
        linger(U)
        self.me.steps += 1
        self.history.append(self.steps)
        self.parts["sum"][0] += x
        self.note(x)
        return self.parts["sum"][0] * len(self.history) * self.steps * self.calls


class Copies(PythonCase):
    def setUp(self):
        super().setUp()
        TOTAL[:] = Counter.calls[:] = 0

    def test_only_the_last_run_has_the_programs_arrays_and_the_rest_have_their_like(self):
        seen = []

        @latune.autotune(TWO, updates=["a"])
        def add(a, b, U):
            first, second = a.ctypes.data, b.ctypes.data
            seen.append(
                (first, (first % 256, second - first, a.strides, b.strides, b.flags.writeable))
            )
            a += b

        memory = np.arange(1.0, 100, dtype=np.float32)
        a, b = memory[3:43:2], memory[60:20:-2]
        b.flags.writeable = False
        add(a, b)
        self.assertEqual([first for first, _ in seen].index(a.ctypes.data), len(seen) - 1)
        self.assertEqual(len({layout for _, layout in seen}), 1)
        self.assertEqual(add.info().origin, "tuned")

    def test_self_its_class_and_a_helpers_global_move_one_step(self):
        counter = Counter()
        self.assertEqual(counter.step(np.ones(2)).tolist(), [1, 1])
        self.assertEqual((counter.steps, counter.history), (1, [1]))
        self.assertEqual([*counter.parts["sum"][0], *TOTAL, *Counter.calls], [1] * 5)
        self.assertEqual(outcome(Counter.step), ("tuned", 8))

    def test_arrays_in_any_container_are_updated_once(self):
        pair = collections.namedtuple("pair", "array number")
        for wrap, find in [
            (Totals, lambda each: each.energy),
            (lambda a: pair(a, 1), lambda each: each.array),
            (lambda a: collections.deque([a]), lambda each: each[0]),
            (lambda a: collections.defaultdict(list, k=[a]), lambda each: each["k"][0]),
            (lambda a: types.SimpleNamespace(it=np.ma.array(a)), lambda each: each.it.data),
            (lambda a: types.SimpleNamespace(it=np.array([a, 1], object)), lambda e: e.it[0]),
            (lambda a: {"k": a}.values(), lambda each: [*each][0]),
            (lambda a: lambda: a, lambda each: each()),
            (lambda a: a.view, lambda each: each()),
        ]:
            total, out = np.zeros(2), np.zeros(1)
            fill = through(lambda each, find=find: find(each).__iadd__(1)[0], varying=["thing"])
            fill(out, wrap(total))
            self.assertEqual((total.tolist(), out[0], outcome(fill)), ([1, 1], 2, ("tuned", 8)))

    def test_closures_defaults_and_modules_are_updated_once(self):
        closed, default, rebound = np.zeros((3, 2))
        settings.table = np.zeros(2)

        @latune.autotune(TWO)
        def add(x, U, default=default):
            nonlocal rebound
            linger(U)
            rebound = rebound + x
            for each in closed, default, settings.table:
                each += x
            return closed + default + settings.table + rebound

        self.assertEqual(add(np.ones(2)).tolist(), [4, 4])
        self.assertEqual([*closed, *default, *rebound, *settings.table], [1] * 8)
        self.assertEqual(outcome(add), ("tuned", 8))

    def test_a_tuned_function_that_another_calls_updates_its_closure_once(self):
        total = np.zeros(2)
        inner = through(lambda x: total.__iadd__(x)[0])
        outer = through(lambda x: inner(np.zeros(1), x))
        outer(np.zeros(1), np.ones(2))
        self.assertEqual(total.tolist(), [1, 1])

    def test_the_arrays_of_an_object_among_the_updates_are_checked(self):
        @latune.autotune({"U": [1, 4, 8]}, updates=["totals"])
        def add(totals, U):
            linger(U)
            totals.energy[:] += 1 + (U == 8)

        add(totals := Totals(np.ones(2)))
        self.assertEqual((totals.energy.tolist(), outcome(add)), ([2, 2], ("tuned", 4)))

    def test_a_cache_is_warm_for_timing_and_serves_no_other_candidate(self):
        @latune.autotune({"U": [1, 4, 8]}, outputs=["out"])
        def fill(out, plans, U):
            if "plan" not in plans:
                linger(0.1 / U)
                plans["plan"] = 1 + (U == 8)
            linger(U)
            out[:] = plans["plan"]

        fill(out := np.zeros(2), plans := {})
        self.assertEqual((out.tolist(), plans, outcome(fill)), ([1, 1], {"plan": 1}, ("tuned", 4)))

    def test_what_another_thread_writes_during_trials_stays(self):
        @latune.autotune(TWO, outputs=["out"])
        def double(out, x, U):
            out[:] = 2 * x[:4]
            os.write(asking, b"?"), os.read(answered, 1)

        def serve():
            while os.read(asked, 1):
                table[:, 1] += 1
                x[4] += 1
                counts.append(1), os.write(answering, b"!")

        (asked, asking), (answered, answering) = os.pipe(), os.pipe()
        table, x, counts = np.zeros((4, 2)), np.array([1.0, 2, 3, 4, 0]), []
        (thread := threading.Thread(target=serve, daemon=True)).start()
        double(table[:, 0], x)
        os.close(asking), thread.join()
        self.assertGreater(len(counts), 3)
        self.assertEqual(table.T.tolist(), [[2, 4, 6, 8], [len(counts)] * 4])
        self.assertEqual(x[4], len(counts))

    def test_a_kill_during_trials_leaves_a_mapped_file_as_it_was(self):
        np.save("results.npy", np.full((3, 4), 5.0))
        self.script(KILLED, status=-signal.SIGKILL)
        self.assertTrue((np.load("results.npy") == 5).all())

    def test_a_file_that_is_mapped_read_only_may_be_an_input(self):
        np.save("input.npy", np.ones(64))
        fill = through(lambda each: each[0])
        fill(out := np.zeros(1), np.load("input.npy", mmap_mode="r"))
        self.assertEqual((out[0], outcome(fill)), (2, ("tuned", 8)))

    def test_an_input_may_be_part_of_an_array_that_an_object_updates(self):
        @latune.autotune(TWO, varying=["state"])
        def step(x, state, U):
            linger(U)
            state.memory[4:] += x
            return state.memory[4:].copy()

        state = types.SimpleNamespace(memory=np.ones(8))
        self.assertEqual(step(state.memory[:4], state).tolist(), [2] * 4)
        self.assertEqual(outcome(step), ("tuned", 8))

    def test_a_candidate_that_writes_beside_an_array_loses(self):
        @latune.autotune({"U": [1, 4, 8]}, outputs=["out"])
        def fill(out, U):
            linger(U)
            ctypes.memset(out.ctypes.data, 1, out.nbytes + (U == 8))

        memory = np.zeros(65, np.uint8)
        fill(memory[:64])
        self.assertEqual((memory.sum(), outcome(fill)), (64, ("tuned", 4)))

    def test_an_optional_buffer_may_be_none(self):
        @latune.autotune(TWO, outputs=["out"], updates=["total"])
        def fill(out, total, U):
            linger(U)
            if out is not None:
                out[:] = 1

        fill(out := np.zeros(2), None)
        self.assertEqual((out.tolist(), outcome(fill)), ([1, 1], ("tuned", 8)))
        fill(None, None)
        self.assertEqual(outcome(fill), ("default", 1))


class State(PythonCase):
    def steps_once(self, step):
        """`step` gives how often it has been called."""
        fill, out = through(lambda _: step()), np.zeros(1)
        for count in 1, 2:
            fill(out, None)
            self.assertEqual((out[0], fill.info().params), (1 + count, {"U": 8}))

    def test_a_variable_that_is_assigned_to_moves_one_step(self):
        def step_global():
            global STEP
            STEP += 1
            return STEP

        def step_closed():
            nonlocal count
            count += 1
            return count

        count = 0
        self.steps_once(step_global), self.steps_once(step_closed)

    def test_a_count_that_feeds_the_output_moves_one_step(self):
        class Holder:
            count = 0

        def step(holder):
            holder.count += 1
            return holder.count

        module, items = types.ModuleType("counts"), []
        module.count = 0
        for holder in Holder(), types.SimpleNamespace(count=0), module, Holder:
            self.steps_once(lambda holder=holder: step(holder))
        self.steps_once(lambda: items.append(1) or len(items))

    def test_a_count_that_matters_only_at_a_later_step_moves_one_step(self):
        table, items, record = {"step": 0}, [], types.SimpleNamespace(step=0)
        nested = {"inner": {"step": 0}}

        def step(_):
            table["step"] += 1
            record.step += 1
            nested["inner"]["step"] += 1
            items.append("ran")
            return max(table["step"], record.step, nested["inner"]["step"], len(items)) > 10

        out = np.zeros(1)
        through(step)(out, None)
        counts = table["step"], record.step, nested["inner"]["step"], len(items)
        self.assertEqual((out[0], counts), (1, (1, 1, 1, 1)))

    def test_an_object_that_is_only_added_to_is_no_log(self):
        class Tally:
            count = 0

            def add(self):
                self.count += 1
                return self.count > 10

        tally = Tally()
        through(lambda _: tally.add())(np.zeros(1), None)
        self.assertEqual(tally.count, 1)

    def test_a_count_that_only_another_candidate_moves_stays(self):
        table = {"step": 0}

        @latune.autotune({"U": [8, 1]}, outputs=["out"], database="")
        def fill(out, U):
            linger(U)
            table["step"] = table["step"] + (U == 1)
            out[:] = 1

        fill(np.zeros(1))
        self.assertEqual((outcome(fill), table), (("tuned", 8), {"step": 0}))

    def test_a_log_that_feeds_nothing_sees_the_trials(self):
        log = []
        through(lambda _: log.append("ran"))(np.zeros(1), None)
        self.assertGreater(len(log), 3)

    def test_state_that_is_made_at_the_first_call_moves_one_step(self):
        state = {}
        self.steps_once(lambda: state.setdefault("sum", np.zeros(1)).__iadd__(1)[0])

    def test_arrays_in_caches_threads_and_contexts_move_one_step(self):
        local, variable = threading.local(), contextvars.ContextVar("total")
        empty, filled = (functools.lru_cache(lambda n: np.zeros(n)) for _ in range(2))
        local.total = np.zeros(1)
        variable.set(np.zeros(1)), filled(1)
        for find in lambda: local.total, variable.get, lambda: empty(1), lambda: filled(1):
            self.steps_once(lambda find=find: find().__iadd__(1)[0])

    def test_a_candidate_that_skips_a_write_to_an_object_loses(self):
        def write(state, x):
            state.mean += x

        def replace(state, x):
            state.mean = state.mean + x

        for update in write, replace:

            def double(out, state, x, U, update=update):
                linger(U)
                if U < 8:
                    update(state, x)
                out[:] = 2 * x

            for policy, origin in ("tune", "tuned"), ("error", "exact"):
                tuned = latune.autotune(
                    {"U": [1, 4, 8]},
                    outputs=["out"],
                    policy=policy,
                    reference=lambda out, state, x: 2 * x,
                )(double)
                state = types.SimpleNamespace(mean=np.zeros(2))
                for _ in range(2):
                    tuned(np.zeros(2), state, np.ones(2))
                self.assertEqual((state.mean.tolist(), outcome(tuned)), ([2, 2], (origin, 4)))

    def test_a_rejection_on_a_hard_input_is_a_warning_once(self):
        def copy(x, U):
            linger(U)
            return abs(x) if U == 8 else x.copy()

        called, swept = (latune.autotune(TWO, database=name)(copy) for name in ("a.db", "b.db"))
        for run in called, swept.tune:
            with self.assertLogs("latune", "WARNING") as logged:
                run(np.ones(9)), run(np.ones(9))
            self.assertEqual(["U=8" in each for each in logged.output], [True])


class Uncopyable(PythonCase):
    def runs_untuned(self, action, thing, part):
        runs = []
        fill = through(lambda each: runs.append(1) or action(each))
        with self.assertLogs("latune", "WARNING") as logged:
            for _ in range(2):
                fill(np.zeros(1), thing)
        self.assertEqual((len(runs), len(logged.output), outcome(fill)), (2, 1, ("default", 1)))
        self.assertIn(part, logged.output[0])
        with self.assertRaisesRegex(latune.ArgumentError, part):
            fill.tune(np.zeros(1), thing)

    def test_an_iterator_a_file_or_a_queue_is_used_once_for_each_call(self):
        numbers, file, waiting = iter(range(9)), io.BytesIO(b"abcdef"), queue.Queue()
        self.runs_untuned(next, numbers, "range_iterator")
        self.runs_untuned(
            lambda each: next(each.source), types.SimpleNamespace(source=numbers), "range_iterator"
        )
        self.runs_untuned(lambda _: next(numbers), None, "range_iterator")
        self.runs_untuned(lambda each: len(each[0].read(1)), [file], "BytesIO")
        self.runs_untuned(lambda each: each.put(1), waiting, "Queue")
        self.assertEqual((next(numbers), file.tell(), waiting.qsize()), (6, 2, 2))

    def test_memory_of_unknown_size_is_written_once_for_each_call(self):
        def count(address):
            ctypes.c_int8.from_address(int(address)).value += 1

        memory = np.zeros(1 << 26, np.int8)
        address = memory.ctypes.data
        self.runs_untuned(count, address, "address")
        self.runs_untuned(lambda table: count(table[0]), np.array([address]), "addresses")
        self.runs_untuned(lambda each: count(each.value), ctypes.c_void_p(address), "c_void_p")
        self.assertEqual(memory[0], 6)

    def test_an_objects_file_matters_only_if_it_is_used(self):
        class Logged:
            def __init__(self):
                self.journal = io.StringIO()

        fill = through(lambda _: None)
        fill(np.zeros(1), Logged())
        self.assertEqual(outcome(fill), ("tuned", 8))
        fill = through(lambda each: vars(each)["jour" + "nal"].write("x"))
        with self.assertLogs("latune", "WARNING"):
            fill(np.zeros(1), logged := Logged())
        self.assertEqual((logged.journal.getvalue(), outcome(fill)), ("x", ("default", 1)))


def hidden(module, name):
    """Draws as a library would, in code that latune does not read."""
    return eval(f"lambda _: __import__('sys').modules['{module}'].{name}()", {"__name__": "os"})


class Generators(PythonCase):
    GLOBAL = [
        (random.seed, lambda _: random.random()),
        (np.random.seed, lambda _: np.random.rand()),
        (random.seed, hidden("random", "random")),
        (np.random.seed, hidden("numpy.random", "rand")),
    ]

    def beside_a_thread(self, step):
        """Each call of the function that this gives has another thread take a step."""
        (asked, asking), (answered, answering) = os.pipe(), os.pipe()

        def serve():
            while os.read(asked, 1):
                step(), os.write(answering, b"!")

        (thread := threading.Thread(target=serve, daemon=True)).start()
        self.addCleanup(thread.join), self.addCleanup(os.close, asking)
        return lambda _: os.write(asking, b"?") + len(os.read(answered, 1))

    def draws_as_if_untuned(self, make, draw):
        generator = make()
        expected = [1 + draw(generator), draw(generator)]
        fill, generator = through(draw), make()
        fill(out := np.zeros(1), generator)
        self.assertEqual(([out[0], draw(generator)], outcome(fill)), (expected, ("tuned", 8)))

    def test_a_generator_that_is_an_argument_draws_once(self):
        for kind in random.Random, np.random.default_rng, np.random.RandomState:
            self.draws_as_if_untuned(lambda kind=kind: kind(1), lambda each: each.random())

    def test_a_global_generator_draws_once_with_or_without_other_threads(self):
        for _ in range(2):
            for seed, draw in self.GLOBAL:
                self.draws_as_if_untuned(lambda seed=seed: seed(1), draw)
            self.beside_a_thread(int)

    def test_another_threads_numbers_are_not_repeated(self):
        for seed, draw in self.GLOBAL[:2]:
            drawn = []
            seed(1)
            wait = self.beside_a_thread(lambda drawn=drawn, draw=draw: drawn.append(draw(0)))
            through(wait)(np.zeros(1), None)
            seed(1)
            self.assertGreater(len(drawn), 3)
            self.assertEqual(drawn, [draw(0) for _ in drawn])


class Cost(PythonCase):
    def setUp(self):
        super().setUp()
        tracemalloc.start(), gc.disable()
        self.addCleanup(tracemalloc.stop), self.addCleanup(gc.enable)

    def peak(self, function, *arguments):
        before = tracemalloc.get_traced_memory()[0]
        tracemalloc.reset_peak()
        function(*arguments)
        return tracemalloc.get_traced_memory()[1] - before

    def test_a_hit_copies_nothing_and_nor_does_a_miss_that_tries_nothing(self):
        def first(out, x, U):
            out[:] = x[0]

        out, x = np.zeros(1), np.ones(1 << 19)
        tuned, untuned = (
            latune.autotune(TWO, outputs=["out"], policy=policy, database="")(first)
            for policy in ("tune", "default")
        )
        peaks = [self.peak(each, out, x) // x.nbytes for each in (tuned, tuned, untuned)]
        self.assertEqual(peaks, [1, 0, 0])

    def test_an_array_that_nobody_can_write_is_not_copied(self):
        x = np.ones(1 << 19)
        x.flags.writeable = False
        fill = through(lambda each: each.x[0])
        holder = types.SimpleNamespace(x=x)
        self.assertLess(self.peak(fill, np.zeros(1), holder), x.nbytes / 2)
        self.assertEqual(fill.info().origin, "tuned")

    def test_no_copy_and_no_result_is_kept(self):
        @latune.autotune(TWO)
        def double(x, holder, U):
            return 2 * x

        holder = Counter()  # which refers to itself
        holder.large = np.ones(1 << 17)
        before = tracemalloc.get_traced_memory()[0]
        for size in range(10):
            double(holder.large[size:], holder)
        self.assertLess(tracemalloc.get_traced_memory()[0] - before, holder.large.nbytes)


if __name__ == "__main__":
    unittest.main()
