"""latune.triton on synthetic kernels, for the interpreter and for a GPU alike."""

import contextlib
import logging
import subprocess
import sys
import textwrap

import latune
import torch
import triton
import triton.language as tl
from latune.triton import autotune

N = 512


@triton.jit
def magnitude(out, x, n, BLOCK: tl.constexpr, ROUNDS: tl.constexpr, FAULT: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.static_assert(FAULT != "compiling", "planted")
    mask = i < n + (BLOCK if FAULT == "edge" else 0)
    value = tl.load(x + i, mask)
    if FAULT != "sign":
        value = tl.abs(value)
    value += (FAULT == "one") + 2 * (FAULT == "two") + tl.load(x) * 0
    for step in range(ROUNDS):
        value = tl.where(tl.load(x + step % 2, volatile=True) == 1e30, 0, value)
    tl.store(out + i, value, mask)


@triton.jit
def add_up(total, x, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(total, tl.sum(tl.load(x + i, i < n, 0)))


@triton.jit
def noise(out, x, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, i < n) + tl.rand(tl.program_id(0), tl.arange(0, BLOCK)), i < n)


@triton.jit
def bump_far(table, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    places = tl.load(table).to(tl.pointer_type(tl.float32)) + i
    tl.store(places, tl.load(places, i < n) + 1, i < n)


@triton.jit
def add_listed(total, table, n, BLOCK: tl.constexpr, SKIPS: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    entry, value = table + SKIPS, tl.load(total + i, i < n)
    while tl.load(entry) != 0:
        value += tl.load(tl.load(entry).to(tl.pointer_type(tl.float32)) + i, i < n)
        entry += 1
    tl.store(total + i, value, i < n)


@triton.jit
def add_tiles(total, part, ROWS: tl.constexpr):
    row = tl.program_id(0) * ROWS
    total.store([row, 0], total.load([row, 0]) + part.load([row, 0]))


@triton.jit
def by_way_of(out, spare, x, BLOCK: tl.constexpr, SPILLS: tl.constexpr):
    i = tl.arange(0, BLOCK)
    if SPILLS:
        tl.store(spare + i, 1.0)
    tl.store(out + i, tl.load(x + i))


def grid(meta):
    return (triton.cdiv(meta["n"], meta["BLOCK"]),)


def blocks(*sizes, **more):
    return [triton.Config({"BLOCK": size}, **more) for size in sizes]


@contextlib.contextmanager
def warnings_of_latune():
    said, logger = [], logging.getLogger("latune")
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: said.append(record.getMessage())
    logger.addHandler(handler)
    try:
        yield said
    finally:
        logger.removeHandler(handler)


class TritonTests:
    device, slowness = "cpu", 8

    def configs(self, *ways):
        """Each way is its place in the order of speed, and its fault."""
        return [
            triton.Config({"BLOCK": 256, "ROUNDS": rank * self.slowness, "FAULT": fault})
            for rank, fault in ways
        ]

    def tuned_magnitude(self, *ways, n=N, **options):
        kernel = autotune(self.configs(*ways), key=[], **options)(magnitude)
        self.launch_magnitude(kernel, n)
        return kernel

    def launch_magnitude(self, kernel, n=N):
        x = torch.rand(n, device=self.device) + 1
        out = x.clone()  # which is the right answer already
        kernel[grid](out, x, n)
        self.assertTrue(torch.equal(out, x))
        return kernel.configs.index(kernel.best_config)

    def test_the_fastest_right_configuration_wins_and_the_rest_have_their_reasons(self):
        ways = (9, ""), (0, "one"), (3, ""), (6, ""), (0, "sign"), (0, "compiling")
        kernel = self.tuned_magnitude(*ways)
        self.assertIs(kernel.best_config, kernel.configs[2])
        self.assertEqual(list(kernel.cache.values()), [kernel.configs[2]])
        trials = {each["FAULT"]: each for each in latune.trials(None, "magnitude")}
        self.assertEqual([trials[fault]["status"] for fault in ("one", "sign")], ["wrong"] * 2)
        self.assertRegex(trials["compiling"]["detail"], "planted|InterpreterError")
        self.assertNotIn("static_assert", trials["compiling"]["detail"])

    def test_a_first_configuration_that_is_wrong_is_outvoted_once(self):
        for fault in "one", "sign":
            ways = (0, fault), (9, ""), (3, ""), (6, "")
            with warnings_of_latune() as said:
                self.assertEqual(self.launch_magnitude(self.tuned_magnitude(*ways)), 2, fault)
            self.assertIn("disagrees with most others", "".join(said))
            runs = self.count("run")
            self.assertEqual(self.launch_magnitude(self.tuned_magnitude(*ways)), 2)
            self.assertEqual(self.count("run"), runs)
            self.assertEqual(
                self.launch_magnitude(self.tuned_magnitude(*ways, n=N + 16), N + 16), 2
            )

    def test_where_no_two_agree_the_first_stays(self):
        self.assertEqual(
            self.launch_magnitude(self.tuned_magnitude((6, ""), (0, "one"), (3, "two"))), 0
        )

    def test_a_first_configuration_that_cannot_run_or_strays_is_passed_over(self):
        kernel = autotune(self.configs((0, "compiling"), (0, "edge"), (6, ""), (3, "")), [])(
            magnitude
        )
        for each in kernel.configs:
            each.pre_hook = lambda named: None
        self.assertEqual(self.launch_magnitude(kernel, N - 5), 3)

    def test_a_length_outside_the_key_is_checked_when_less_divides_it(self):
        kernel = self.tuned_magnitude((6, ""), (0, "edge"))
        self.assertIs(kernel.best_config, kernel.configs[1])
        self.assertEqual(self.launch_magnitude(kernel, N + 3), 0)
        runs = self.count("run")
        self.assertEqual([self.launch_magnitude(kernel, n) for n in (N + 5, N + 101, N)], [0, 0, 1])
        self.assertEqual(self.count("run"), runs)

    def test_a_key_keeps_its_configuration_while_that_is_right(self):
        kernel = autotune(blocks(N, 16), [])(add_up)
        chosen = set()
        for n in N, 16, 4 * N + 1:
            x, total = (torch.ones(size, device=self.device, dtype=torch.int32) for size in (n, 1))
            kernel[grid](total, x, n)
            chosen.add(kernel.best_config)
            self.assertEqual(int(total), 1 + n)
        self.assertEqual(len(chosen), 1)

    def test_a_configuration_that_is_added_to_the_list_is_tried(self):
        self.tuned_magnitude((9, ""), (6, ""))
        self.assertEqual(self.launch_magnitude(self.tuned_magnitude((9, ""), (6, ""), (0, ""))), 2)

    def test_an_argument_that_the_first_leaves_alone_may_be_a_workspace(self):
        configs = [triton.Config({"BLOCK": N, "SPILLS": each}) for each in (False, True)]
        out, spare, x = torch.rand(3, N, device=self.device)
        autotune(configs, [])(by_way_of)[(1,)](out, spare, x)
        self.assertEqual([each["status"] for each in latune.trials(None, "by_way_of")], ["ok"] * 2)

    def test_a_sum_is_added_once_and_reset_as_triton_does(self):
        x = torch.arange(N, device=self.device, dtype=torch.int32)
        for options, first in (
            ({}, 7),
            ({"reset_to_zero": ["total"]}, 0),
            ({"restore_value": ["total"]}, 7),
        ):
            kernel = autotune(blocks(128, 256), ["n"], **options)(add_up)
            total = torch.full((1,), 7, device=self.device, dtype=torch.int32)
            kernel[grid](total, x, N), kernel[grid](total, x, n=N)
            self.assertEqual(int(total), first + 2 * int(x.sum()))

    def test_hooks_pruning_and_heuristics_are_as_in_triton(self):
        seen, depth = [], [0]

        def before(named, reset_only=False):
            depth[0] += not reset_only
            named["saved"] = named["out"].clone()

        def after(named, exception):
            depth[0] -= 1
            named["out"].copy_(named["saved"])

        def prune(configs, named, **kwargs):
            return [each for each in configs if each.kwargs["ROUNDS"] or named["n"] < N]

        configs = self.configs((6, ""), (0, ""), (1, "one"), (3, ""))
        for each in configs:
            each.pre_hook = lambda named: seen.append(named["ROUNDS"])
            del each.kwargs["BLOCK"]
        block = triton.heuristics({"BLOCK": lambda named: named["n"] // 2})
        options = {
            "prune_configs_by": {"early_config_prune": prune},
            "pre_hook": before,
            "post_hook": after,
        }
        below, above = (
            autotune(configs, ["n"], **options)(block(magnitude)),
            autotune(configs, ["n"], **options)(magnitude),
        )
        self.launch_magnitude(below)
        x = torch.rand(N, device=self.device)
        block(above)[grid](torch.empty_like(x), x, N)
        trials = self.sql(
            "SELECT run_id, params, status, time_us, cold_us, samples, with_host FROM trials"
        )
        self.assertEqual(
            [configs.index(each.best_config) for each in (below, above)], [3, 3], trials
        )
        self.assertEqual((depth, seen[-1], 0 in seen), ([0], 3 * self.slowness, False))

    def test_a_program_may_fill_the_cache_and_empty_it(self):
        kernel = autotune(self.configs((6, ""), (0, "")), key=["n"])(magnitude)
        kernel.cache[N, "torch.float32", "torch.float32"] = kernel.configs[0]
        self.assertEqual(self.launch_magnitude(kernel), 0)
        kernel.cache.clear()
        self.assertEqual(self.launch_magnitude(kernel), 1)
        kernel.cache[N, "torch.float32", "torch.float32"] = kernel.configs[0]
        self.assertEqual(self.launch_magnitude(kernel), 0)

    def test_random_output_is_tuned_with_one_message(self):
        kernel, x = autotune(blocks(16, 32, 512), ["n"])(noise), torch.ones(N, device=self.device)
        with warnings_of_latune() as said:
            for _ in range(3):
                kernel[grid](torch.empty_like(x), x, N)
        self.assertEqual([("without a check" in each) for each in said], [True])
        self.assertEqual([each["status"] for each in latune.trials(None, "noise")].count("ok"), 3)

    def test_memory_behind_a_table_is_updated_once(self):
        x = torch.zeros(N, device=self.device)
        with warnings_of_latune() as said:
            autotune(blocks(128, 256), ["n"])(bump_far)[grid](
                torch.tensor([x.data_ptr()], device=self.device), N
            )
        self.assertEqual((x.tolist(), len(said)), ([1] * N, 1))

    def test_a_kernel_that_only_reads_through_a_table_is_checked(self):
        total, first, second = torch.rand(3, N, device=self.device)
        table = torch.tensor([first.data_ptr(), second.data_ptr(), 0], device=self.device)
        configs = [triton.Config({"BLOCK": b, "SKIPS": s}) for b, s in ((128, 0), (N, 0), (N, 1))]
        wanted = total + first + second
        with warnings_of_latune() as said:
            autotune(configs, ["n"])(add_listed)[grid](total, table, N)
        self.assertEqual((total.tolist(), said), (wanted.tolist(), []))
        found = {(each["SKIPS"], each["status"]) for each in latune.trials(None, "add_listed")}
        self.assertEqual(found, {(0, "ok"), (1, "wrong")})

    def test_descriptors_are_outputs_and_their_data_are_no_key(self):
        try:
            from triton.tools.tensor_descriptor import TensorDescriptor
        except ImportError:
            self.skipTest("this Triton has no TensorDescriptor")

        def set_blocks(named):
            named["total"].block_shape = named["part"].block_shape = [named["ROWS"], 32]

        configs = [triton.Config({"ROWS": rows}, pre_hook=set_blocks) for rows in (16, 32)]
        kernels = (
            autotune(configs, [])(add_tiles),
            latune.autotune({"ROWS": [16], "num_warps": [4, 2]})(add_tiles),
        )
        for kernel in kernels * 2:
            total, part = torch.rand(2, 64, 32, device=self.device)
            wanted = total + part
            descriptors = (TensorDescriptor.from_tensor(each, [16, 32]) for each in (total, part))
            kernel[lambda meta: (64 // meta["ROWS"],)](*descriptors)
            self.assertTrue(torch.equal(total, wanted))
        self.assertEqual(self.sql("SELECT count(*) FROM run WHERE origin = 'measured'"), [(2,)])

    def test_knobs_need_no_outputs_named(self):
        knobs = {"BLOCK": [256], "ROUNDS": [self.slowness, 0], "FAULT": ["", "one"]}
        kernel, x = latune.autotune(knobs)(magnitude), torch.randn(N, 2, device=self.device)
        out = torch.zeros(2 * N, device=self.device)
        for _ in range(2):
            kernel[grid](out[:N], x.flatten()[N:], N)
        self.assertEqual(kernel.info().params, {"BLOCK": 256, "ROUNDS": 0, "FAULT": ""})
        self.assertEqual(out.tolist(), x.flatten()[N:].abs().tolist() + [0] * N)

    def test_install_serves_later_modules_and_their_own_tuners(self):
        program = """
            import triton, latune.triton, triton_cases as cases
            earlier = triton.autotune(cases.blocks(1, 2), [])(cases.add_up)
            latune.triton.install()
            from triton.runtime.autotuner import Autotuner
            class Own(Autotuner): pass
            later = triton.autotune(configs=cases.blocks(1, 2), key=[])(cases.add_up)
            assert isinstance(later, latune.triton.Autotuner) and issubclass(Own, latune.triton.Autotuner)
            assert isinstance(earlier, Autotuner) and not isinstance(earlier, (Own, latune.triton.Autotuner))
        """
        path = f"import sys; sys.path[:0] = {sys.path!r}\n"
        subprocess.run([sys.executable, "-c", path + textwrap.dedent(program)], check=True)
