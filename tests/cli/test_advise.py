"""`latune advise` on synthetic captures, which the CPU device replays."""

import json
import signal
import struct
import subprocess
import time
import unittest

from captures import BASE, COUNT, FACTOR, SPACING, VALUES, Recording, floats, shape
from support import LATUNE, Case

SCALE = """
#include <stddef.h>
float factor;
void scale(float *out, size_t count, const float *values) {
  for (size_t i = 0; i < count; i += STEP) out[i] = factor * values[i];
}
"""


IN_A_STRUCT = """
#include <stddef.h>
struct input { size_t count; const void *place; };
float factor;
void KERNEL(float *out, struct input in) {
  const float *values = VALUES;
  for (size_t i = 0; i < in.count; i += STEP) out[i] = factor * values[i];
}
"""


class Advise(Case):
    def setUp(self):
        super().setUp()
        self.recording = Recording(self.dir / "recording")

    def text(self, *options, **command):
        arguments = ["--device", "cpu", "--seconds", "2", *options]
        return self.latune("advise", *arguments, "--", *self.recording.command(**command)).stderr

    def advise(self, *options, **command):
        self.warnings = self.text("--format", "json", "--out", "advice.json", *options, **command)
        self.whole = json.loads((self.dir / "advice.json").read_text())
        return {kernel["kernel"]: kernel for kernel in self.whole["kernels"]}

    def test_the_better_launch_is_found_and_stored(self):
        self.recording.capture("scale")
        self.recording.time("other", 8, graph=True)
        kernels = self.advise()
        scale = kernels["scale"]
        self.assertEqual((scale["present"]["block"], scale["share"]), ([32, 1, 1], 0.5))
        self.assertEqual({key: scale["better"][key] for key in shape()}, shape(256))
        self.assertEqual((scale["block_size"], scale["any_grid"]), ("free", False))
        self.assertEqual(scale["tolerance"], 0)
        self.assertAlmostEqual(self.whole["gpu_time_gain"], 2 / (1 + 1 / scale["gain"]))
        self.assertIn("graph", kernels["other"]["not_tuned"])
        ((kernel, *stored),) = self.sql("SELECT kernel, default_time_us, time_us FROM tunings")
        self.assertEqual(kernel, "scale")
        present, better = scale["present"]["time_us"], scale["better"]["time_us"]
        self.assertAlmostEqual(present / better, scale["gain"])
        self.assertLess(better, stored[1])
        self.assertAlmostEqual(stored[0] - present, stored[1] - better, places=5)
        self.latune("report", "--out", "report")
        self.assertIn("scale", (self.dir / "report/index.html").read_text())

    def test_the_text_gives_both_launches_and_the_limit_of_the_check(self):
        self.recording.capture("scale")
        text = self.text()
        self.assertRegex(text, r"present .*<<<dim3\(128, 1, 1\), dim3\(32, 1, 1\), 0>>>")
        self.assertRegex(text, r"better .*<<<dim3\(16, 1, 1\), dim3\(256, 1, 1\), 0>>>")
        self.assertIn("checked on one input", text)

    def test_a_launch_that_is_best_already_is_stored_too(self):
        self.recording.capture("scale", **shape(256))
        self.assertIn("Nothing to gain", self.text())
        self.assertEqual(self.count("tunings"), 1)

    def test_kernels_that_need_their_block_keep_it(self):
        findings = {"fixed_block": "matters", "fault_on_other_blocks": "matters"}
        findings["hang_on_other_blocks"] = "matters"
        for name in findings:
            self.recording.capture(name)
        self.recording.capture("scale", static_shared_bytes=128)
        for name, kernel in self.advise().items():
            self.assertEqual(kernel["block_size"], findings.get(name, "shared"), name)
            self.assertNotIn("better", kernel)
        self.assertEqual(self.count("tunings"), 4)

    def test_a_block_that_is_fast_and_wrong_is_not_advised(self):
        self.recording.capture("wrong_when_fastest")
        (kernel,) = self.advise().values()
        self.assertEqual(kernel["block_size"], "free")
        self.assertNotEqual(kernel.get("better", kernel["present"])["block"][0], 256)
        self.assertEqual(self.count("trials WHERE status = 'wrong'"), 1)

    def test_threads_are_added_only_to_a_kernel_that_tests_its_bounds(self):
        threads = COUNT - 64
        values = VALUES[:threads] + [0] * 64  # so that a slight overrun changes nothing
        after = floats([FACTOR * value for value in values])
        for name in ("scale", "unbounded"):
            self.recording.capture(
                name, None, after, floats(values), count=threads, **shape(threads=threads)
            )
        kernels = self.advise()
        self.assertEqual(kernels["scale"]["better"]["block"][0], 256)
        tried = self.sql("SELECT block FROM trials WHERE kernel = 'unbounded'")
        self.assertEqual(sorted(tried), [(32,), (64,), (96,), (192,)])

    def test_a_grid_stride_loop_may_have_any_grid(self):
        self.recording.capture("stride", grid=[32, 1, 1])
        self.assertTrue(self.advise()["stride"]["any_grid"])

    def test_rounding_gets_a_tolerance_and_more_variation_no_advice(self):
        self.recording.capture("jitter")
        self.recording.capture("lottery")
        kernels = self.advise()
        self.assertTrue(0 < kernels["jitter"]["tolerance"] < 1e-3)
        self.assertIn("varies", kernels["lottery"]["not_tuned"])

    def test_a_launch_that_only_rounds_otherwise_is_advised_unless_bits_are_asked_for(self):
        for typed in (True, False):
            self.recording = Recording(self.dir / f"typed-{typed}")
            self.recording.capture("rounds_when_fastest", mangled=typed)
            (kernel,) = self.advise().values()
            self.assertEqual(kernel["better"]["block"][0], 256)
            self.assertTrue(0 < kernel["tolerance"] < 1e-6)
            self.assertNotIn("rejected", kernel)
        self.recording.capture("jitter")
        kernels = self.advise("--same-bits")
        kernel = kernels["plain_rounds_when_fastest"]
        self.assertNotEqual(kernel.get("better", kernel["present"])["block"][0], 256)
        self.assertEqual(kernel["tolerance"], 0)
        self.assertRegex(kernel["rejected"], "BLOCK_X=256.* times as fast")
        self.assertIn("no launch has the same bits", kernels["jitter"]["not_tuned"])

    def test_a_launch_that_fails_on_other_data_is_rejected_aloud_unless_they_cannot_occur(self):
        self.recording.capture("positive_when_fastest", apart=True)
        self.assertRegex(self.text(), "Rejected: .*BLOCK_X=256.*(negative|both signs).*domain")
        for domain in ("0..", "given"):
            (kernel,) = self.advise("--domain", domain, "--save", "saved").values()
            self.assertEqual(kernel["better"]["block"][0], 256)
            saved = json.loads((self.dir / kernel["saved"]).read_text())
            self.assertEqual(saved["KernelSpecification"]["Domain"], domain)
        self.refuses(["advise", "--domain", "1", "--", "touch", "ran"], 2, "LEAST..MOST")

    def test_variables_are_restored_and_compared(self):
        self.recording.capture("count_calls", calls=7)
        self.recording.capture("scale", calls=7)  # which does not count its calls
        kernels = self.advise()
        self.assertEqual(kernels["count_calls"]["better"]["block"][0], 256)
        self.assertIn("not with what it gave in the program", kernels["scale"]["not_tuned"])

    def test_a_launch_that_rewrites_what_was_there_is_still_checked(self):
        there = floats([FACTOR * value for value in VALUES])
        self.recording.capture("scale", before=there, after=b"")
        self.recording.capture("fixed_block", before=there, after=b"")
        kernels = self.advise()
        self.assertEqual(kernels["scale"]["better"]["block"][0], 256)
        self.assertEqual(kernels["fixed_block"]["block_size"], "matters")

    def test_what_cannot_be_replayed_has_its_reason_and_costs_no_other_kernel(self):
        self.recording.capture("follow_pointer", values=b"\x08" * 4 * COUNT)
        self.recording.capture("scale")
        self.recording.time("together", 5)
        self.recording.events.append({"event": "refusal", "kernel": "together", "reason": "so"})
        kernels = self.advise()
        self.assertIn("holds pointers", kernels["follow_pointer"]["not_tuned"])
        self.assertEqual(kernels["together"]["not_tuned"], "so")
        self.assertEqual(self.sql("SELECT kernel FROM tunings"), [("scale",)])

    def test_a_kernel_that_never_finished_has_its_reason_though_the_program_exits(self):
        reason = "an illegal memory access"
        self.recording.events.append({"event": "refusal", "kernel": "faulting", "reason": reason})
        self.assertIn(f"faulting\n  Not tuned: {reason}", self.text())

    def test_a_launch_that_writes_nothing_keeps_its_block_and_blames_no_argument(self):
        self.recording.capture("scale", after=b"", parameters=["ff" * 8, "00" * 8 + "ff" * 8])
        self.assertEqual(self.advise()["scale"]["block_size"], "unproven")
        self.assertNotIn("no argument is out", self.warnings)

    def test_damaged_captures_are_named(self):
        self.recording.capture("scale")["regions"][1]["bytes"] = 1 << 40
        self.recording.capture("stride")["addresses"][1]["at"] = 12
        self.recording.capture("jitter")["parameters"][0] = "xy"
        self.recording.capture("lottery")["block"] = [0, 1, 1]
        found = {name: kernel["not_tuned"].split()[-1] for name, kernel in self.advise().items()}
        parts = {"scale": "data", "stride": "addresses", "jitter": "parameters", "lottery": "shape"}
        self.assertEqual(found, parts)

    def test_a_journal_that_a_crash_cut_short_is_read(self):
        self.recording.capture("scale")
        self.recording.events.remove({"event": "end"})
        self.assertIn("better", self.advise(tail='{"event":"time","kernel":"sc')["scale"])
        self.assertIn("1 of 1 processes did not exit", self.warnings)

    def test_kernels_are_chosen_by_share_or_by_name(self):
        self.recording.capture("scale")
        self.recording.time("_ZN5space4longILi3EfEEvPT0_", 900, launches=2)
        self.recording.time("_ZN5space4longILi3EfEEvPT0_", 100, launches=5, **shape(64))
        kernels = self.advise()
        self.assertNotIn("present", kernels["scale"])
        shapes = kernels["space::long<3, float>"]["shapes"]
        self.assertEqual([(s["block"][0], s["launches"]) for s in shapes], [(32, 2), (64, 5)])
        kernels = self.advise("--kernel", "cal", "--kernel", "absent")
        self.assertIn("present", kernels["scale"])
        self.assertNotIn("not_tuned", kernels["space::long<3, float>"])
        self.assertIn("no kernel has 'absent'", self.warnings)

    def test_a_very_long_symbol_is_demangled(self):
        types = [f"type_number_{i:03}" for i in range(80)]
        symbol = "_Z4longIJ" + "".join(f"{len(name)}{name}" for name in types) + "EEvPf"
        self.assertGreater(len(symbol), 1024)
        self.recording.time(symbol, 5)
        self.assertEqual(list(self.advise()), [f"long<{', '.join(types)}>"])

    def test_the_table_tells_long_names_apart(self):
        for number in ("", "0"):
            self.recording.time(
                f"_Z6forallIZ6advectiR8Buffer2DIdE{'S2_' * 7}EUliE{number}_EviT_", 5
            )
        twins = ["x" * 120 + end for end in "ab"]
        for name in (*twins, "y" * 120):
            self.recording.time(name, 1)
        rows = [
            line.split()[-1] for line in self.text().splitlines() if "%" in line and " ms" in line
        ]
        lambdas = [f"forall<advect()::{{lambda(int)#{number}}}>" for number in (1, 2)]
        self.assertCountEqual(rows, [*lambdas, *twins, "y" * 100 + "..."])

    def test_interrupted_advice_says_so(self):
        self.recording.capture("scale")
        self.advise()
        self.assertEqual((self.whole["complete"], "stopped" in self.whole), (True, False))
        for name in ("stride", "jitter", "fixed_block", "hang_on_other_blocks"):
            self.recording.capture(name)
        command = [LATUNE, "advise", "--device", "cpu", "--format", "json", "--out", "-"]
        command += ["--db", "new.db", "--", *self.recording.command()]
        with subprocess.Popen(
            command, cwd=self.dir, env=self.env, stdout=subprocess.PIPE
        ) as process:
            while process.poll() is None and not (self.dir / "new.db").exists():
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            advice = json.load(process.stdout)
        self.assertFalse(advice["complete"])
        self.assertIn("interrupted", advice["stopped"])

    def test_slight_kernels_are_chosen_until_most_of_the_time_is_covered(self):
        self.recording.time("main", 895)
        for number in range(15):
            self.recording.time(f"slight{number:02}", 7)
        chosen = [name for name, kernel in self.advise().items() if "not_tuned" in kernel]
        self.assertEqual(chosen, ["main", *(f"slight{number:02}" for number in range(4))])

    def test_a_saved_capture_tunes_source_on_the_programs_data(self):
        self.recording.capture("scale", apart=True)
        self.recording.capture("count_calls", calls=7)
        kernels = self.advise("--save", "saved")
        self.assertIn("writes to a __device__ variable", kernels["count_calls"]["not_saved"])
        (folder,) = (self.dir / "saved").iterdir()
        self.assertEqual(kernels["scale"]["saved"], str(folder / "problem.json"))
        self.assertEqual(folder.stat().st_mode & 0o077, 0)
        folder.rename(self.dir / "moved")
        (self.dir / "scale.c").write_text(SCALE)
        sweep = ["sweep", "--problem", "moved/problem.json", "--device", "cpu", "--db", "s.db"]
        self.assertIn("give the source with --source", self.latune(*sweep, status=1).stderr)
        self.latune(*sweep, "--source", "scale.c", "--knob", "STEP=1,2")
        statuses = self.sql("SELECT status FROM trials ORDER BY status", db="s.db")
        self.assertEqual(statuses, [("ok",), ("wrong",)])

    def sweep_saved(self, kernel, values):
        """Gives the trials' statuses, for a source with a right and a wrong candidate."""
        source = IN_A_STRUCT.replace("KERNEL", kernel["kernel"]).replace("VALUES", values)
        (self.dir / "own.c").write_text(source)
        options = ["--source", "own.c", "--knob", "STEP=1,2", "--device", "cpu", "--db", "s.db"]
        self.swept = self.latune("sweep", "--problem", kernel["saved"], *options)
        return [status for (status,) in self.sql("SELECT status FROM trials ORDER BY 1", db="s.db")]

    def test_a_pointer_in_a_struct_is_saved(self):
        self.recording.capture("scale")
        kernel = self.advise("--save", "saved")["scale"]
        self.assertEqual(self.sweep_saved(kernel, "in.place"), ["ok", "wrong"])

    def test_a_sweep_says_if_its_default_is_not_as_fast_as_the_programs_code(self):
        self.recording.capture("scale")
        kernel = self.advise("--save", "saved")["scale"]
        path = self.dir / kernel["saved"]
        problem = json.loads(path.read_text())
        general = problem["General"]
        self.assertGreaterEqual(general["CapturedMicroseconds"], kernel["present"]["time_us"])
        ((device,),) = self.sql("SELECT device FROM tunings")
        for general["CapturedDevice"], warns in [(device, True), ("another", False)]:
            path.write_text(json.dumps(problem))
            self.sweep_saved(kernel, "in.place")
            self.assertEqual("the program's own code took" in self.swept.stderr, warns)
        general["CapturedDevice"] = device
        ((general["CapturedMicroseconds"],),) = self.sql(
            "SELECT default_time_us FROM tunings", db="s.db"
        )
        path.write_text(json.dumps(problem))
        self.sweep_saved(kernel, "in.place")
        self.assertNotIn("the program's own code", self.swept.stderr)

    def test_a_pointer_in_a_buffer_is_replayed_and_saved(self):
        table = struct.pack("Q", BASE + 3 * SPACING + 16)
        regions = self.recording.capture("follow_pointer", values=table)["regions"]
        regions.append(self.recording.region(3, bytes(16) + floats(VALUES)))
        kernel = self.advise("--save", "saved")["follow_pointer"]
        self.assertEqual(kernel["better"]["block"][0], 256)
        self.assertEqual(self.sweep_saved(kernel, "*(float *const *)in.place"), ["ok", "wrong"])

    def test_an_output_that_only_a_table_leads_to_is_checked(self):
        table = struct.pack("2Q", BASE + 3 * SPACING, BASE + 4 * SPACING)
        regions = self.recording.capture("through_a_table", after=b"", values=table)["regions"]
        scaled = floats([FACTOR * value for value in VALUES])
        regions.append(self.recording.region(3, floats(VALUES), scaled))
        regions.append(self.recording.region(4, floats(VALUES)))
        kernel = self.advise()["through_a_table"]
        self.assertEqual((kernel["block_size"], kernel["better"]["block"][0]), ("free", 256))

    def test_a_kernel_with_a_table_is_refused_for_its_own_reason(self):
        table = struct.pack("Q", BASE + 3 * SPACING)
        regions = self.recording.capture("follow_pointer", values=table)["regions"]
        regions.append(self.recording.region(3, floats(VALUES[::-1])))
        self.assertIn("its reruns agree", self.advise()["follow_pointer"]["not_tuned"])

    def test_numbers_that_look_like_a_pointer_are_left_as_they_are(self):
        values = struct.pack("Q", BASE + 8) + floats(VALUES[2:])
        after = floats([FACTOR * value for value in struct.unpack(f"{COUNT}f", values)])
        self.recording.capture("scale", None, after, values, apart=True)
        self.recording.capture("fixed_block", None, after, values)  # whose buffer has no type
        kernels = self.advise("--save", "saved")
        for kernel in kernels.values():
            self.assertIn("present", kernel)
        self.assertNotIn("Pointers", (self.dir / kernels["scale"]["saved"]).read_text())

    def test_two_parameters_that_point_to_one_output_are_saved(self):
        event = self.recording.capture("scale", before=floats(VALUES), apart=True)
        event["addresses"][1]["region"] = 0
        saved = self.advise("--save", "saved")["scale"]["saved"]
        (self.dir / "scale.c").write_text(SCALE)
        options = ["--source", "scale.c", "--knob", "STEP=1,2", "--device", "cpu", "--db", "s.db"]
        self.latune("sweep", "--problem", saved, *options)
        self.assertEqual(
            self.sql("SELECT status FROM trials ORDER BY 1", db="s.db"), [("ok",), ("wrong",)]
        )

    def test_bad_pointers_in_a_problem_file_are_refused(self):
        self.recording.capture("scale")
        path = self.dir / self.advise("--save", "saved")["scale"]["saved"]
        problem = json.loads(path.read_text())
        holder = problem["KernelSpecification"]["Arguments"][1]
        (pointer,) = holder["Pointers"]
        for change, status, part in [
            ({"At": 9}, 2, "too short for a pointer at byte 9"),
            ({"Offset": 4 * COUNT + 1}, 2, "past the end of argument 3"),
            ({"At": 0.5}, 1, "whole number"),
            ({"Offset": -8}, 1, "Offset"),
            ({"TargetName": "argument2"}, 1, "not a buffer"),
            ({"TargetName": "absent"}, 1, "not a buffer"),
        ]:
            holder["Pointers"] = [pointer | change]
            path.write_text(json.dumps(problem))
            self.refuses(["sweep", "--problem", path, "--dry-run"], status, part)

    def test_the_grid_of_a_saved_launch_follows_a_tile_that_becomes_its_block(self):
        self.recording.capture("scale", apart=True)
        saved = self.advise("--save", "saved")["scale"]["saved"]
        (self.dir / "scale.cu").touch()
        tile = ["--source", "scale.cu", "--knob", "TILE=32,64", "--block-size", "TILE"]
        self.latune("sweep", "--problem", saved, *tile, "--write-problem", "tiled.json")
        tiled = json.loads((self.dir / "tiled.json").read_text())
        knobs = tiled["ConfigurationSpace"]["TuningParameters"]
        self.assertEqual([knob["Name"] for knob in knobs], ["TILE"])
        self.assertEqual(tiled["KernelSpecification"]["GridDivX"], ["TILE"])


if __name__ == "__main__":
    unittest.main()
