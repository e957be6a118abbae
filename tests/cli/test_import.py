"""Imports of spaces that are split, cut short, oddly named or not ranked by time."""

import itertools
import json
import shutil
import unittest

import spaces
from support import Case

LABELS = ["--device", "synthetic A100", "--kernel", "synthetic", "--volume", "64x32"]
BEST = {"block_size_x": 48, "tile": 3, "mode": "b"}


def part(first, last, year=2020, scale=1):
    """The synthetic cache with only some entries, measured in another year and at another speed."""
    content = spaces.cache()
    content["cache"] = dict(list(content["cache"].items())[first:last])
    for entry in content["cache"].values():
        entry["timestamp"] = f"{year}-01-02 03:04:05"
        if isinstance(entry["time"], float):
            entry["time"] *= scale
    return content


def scored(objective, keep_time=True):
    """A cache whose objective is greatest at 16,2,a and least at 64,1,b."""
    content = {**spaces.cache(), "objective": objective}
    for name, entry in content["cache"].items():
        failed = isinstance(entry["time"], str)
        entry[objective] = entry["time"] if failed else {"16,2,a": 9.5, "64,1,b": -2}.get(name, 1)
        if not keep_time:
            del entry["time"], entry["times"]
    return content


class Imports(Case):
    def write(self, content, name="in"):
        text = json.dumps(content) if isinstance(content, dict) else content
        (self.dir / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return ["import", name]

    def winners(self, db="t.db"):
        rows = json.loads(self.latune("show", "--format", "json", "--db", db).stdout)
        return [(row["variant"], row["params"], row["time_us"]) for row in rows]

    def exported(self, db="t.db"):
        return json.loads(self.latune("export", "--format", "kernel-tuner", "--db", db).stdout)


class Parts(Imports):
    def test_halves_make_the_whole_in_any_order_and_any_database(self):
        self.write(part(0, 35), "a")
        self.write(part(35, 60, year=2021), "b")
        whole = {name: entry["time"] for name, entry in spaces.cache()["cache"].items()}
        self.latune("import", "a", "b", "--db", "together.db")
        for name, db in [("b", "turns.db"), ("a", "turns.db"), ("a", "parts/"), ("b", "parts/")]:
            self.latune("import", name, "--db", db)
        for name in "ab":
            self.latune("import", name, "--db", f"{name}.db")
        self.latune("merge", "b.db", "a.db", "together.db", "--db", "merged.db")
        self.assertEqual(self.count("trials", db="merged.db"), 60)
        for db in ["together.db", "turns.db", "parts/", "merged.db"]:
            with self.subTest(db):
                self.assertEqual(self.winners(db), [("", BEST, 100)])
                got = self.exported(db)["cache"]
                self.assertEqual(got.keys(), whole.keys())
                for name, time in whole.items():
                    self.assertAlmostEqual(got[name]["time"], time)

    def test_halves_of_different_formats_join(self):
        rest = spaces.t4()
        del rest["results"][:35]
        self.latune(*self.write(rest), *LABELS)
        self.latune(*self.write(part(0, 35)))
        self.assertEqual(self.winners(), [("", BEST, 100)])
        self.assertEqual(len(self.exported()["cache"]), 60)

    def test_a_later_measurement_of_everything_replaces_a_faster_one(self):
        files = [part(0, 35), part(0, 60, year=2021), part(0, 60, year=2022, scale=2)]
        for number, order in enumerate(itertools.permutations(files)):
            for content in order:
                self.latune(*self.write(content), "--db", f"{number}.db")
            self.assertEqual(self.winners(f"{number}.db"), [("", BEST, 200)])

    def test_pruning_overlapping_parts_keeps_the_winner(self):
        for content in [part(0, 40), part(20, 60, year=2021, scale=2)]:
            self.latune(*self.write(content))
        self.assertEqual(self.winners(), [("", BEST, 100)])
        self.latune("prune")
        self.assertLess(self.count("trials"), 10)
        self.assertEqual(self.winners(), [("", BEST, 100)])

    def test_a_finished_cache_is_whole_though_it_was_imported_while_open(self):
        self.latune(*self.write(json.dumps(part(0, 35))[:-2] + ","))
        self.latune(*self.write(part(0, 60)))
        self.assertEqual(self.latune("export", "--format", "csv").stderr, "")


class CutFiles(Imports):
    def test_a_cut_row_costs_only_itself(self):
        for content in [spaces.cache(), spaces.t4()]:
            text = json.dumps(content, indent=1)
            (self.dir / "t.db").unlink(missing_ok=True)
            result = self.latune(*self.write(text[: text.rindex('"tile"')]), *LABELS)
            self.assertRegex(result.stderr, r"truncated in line \d+; the 59 whole")
            self.assertEqual(self.count("trials"), 59)
            self.assertEqual(self.sql("SELECT time_us, partial FROM tunings"), [(100, 1)])

    def test_t4_that_has_lost_its_unit_is_refused(self):
        text = json.dumps(dict(reversed(spaces.t4("seconds", 1e-3).items())))
        self.refuses([*self.write(text[:5000]), *LABELS], 1, "no unit", "truncated")
        self.latune(*self.write(text.replace('"unit": ""', '"unit": "s"')[:-500]), *LABELS)
        self.assertAlmostEqual(self.winners()[0][2], 100)

    def test_rows_may_come_before_the_heading(self):
        self.latune(*self.write(json.dumps(scored("GFLOP/s"), sort_keys=True)))
        self.assertEqual(self.winners()[0][1], {"block_size_x": 16, "tile": 2, "mode": "a"})


class Names(Imports):
    def test_long_names_stay_whole(self):
        names = [f"gemm<{'Größe, ' * 100}{end}>" for end in "48"]
        size = list(range(1000, 1100))
        for name in names:
            result = self.latune(*self.write({**spaces.cache(size=size), "kernel_name": name}))
            self.assertTrue(result.stdout.endswith("best 100 us\n"), result.stdout)
        self.assertCountEqual(
            self.sql("SELECT kernel, volume FROM tunings"),
            [(name, "x".join(map(str, size))) for name in names],
        )
        cache = self.latune("export", "--format", "kernel-tuner", "--kernel", names[1]).stdout
        self.assertEqual(json.loads(cache)["problem_size"], size)

    def test_names_that_cannot_be_kept_whole_are_refused(self):
        self.refuses(self.write(spaces.cache(device="d" * 128)), 1, "127 bytes", "--device")
        self.refuses([*self.write(spaces.cache()), "--arch", "a" * 32], 1, "31 bytes")
        self.refuses(self.write({**spaces.cache(), "kernel_name": "a\0b"}), 1, "kernel_name")

    def test_latin_1_is_refused_with_its_line(self):
        for content in [spaces.cache(), spaces.t4()]:
            text = json.dumps(content, indent=1).replace('"mode": "b"', '"mode": "é"')
            line = text[: text.index("é")].count("\n") + 1
            command = [*self.write(text.encode("latin-1")), *LABELS]
            self.refuses(command, 1, f"line {line} is not UTF-8", "0xe9")
        self.refuses([*self.write(spaces.cache()), "--kernel", "caf\udce9"], 1, "--kernel", "UTF-8")


class Objectives(Imports):
    def check(self, variant, block, tile, mode, db="t.db"):
        [(got, params, _)] = self.winners(db)
        self.assertEqual(got, variant)
        self.assertEqual(params, {"block_size_x": block, "tile": tile, "mode": mode})

    def test_the_objective_decides_with_or_without_times_and_survives_export(self):
        for keep_time in [True, False]:
            db = f"{keep_time}.db"
            result = self.latune(*self.write(scored("GFLOP/s", keep_time)), "--db", db)
            self.assertIn("54 ok, best 9.5 GFLOP/s", result.stdout)
            self.check("maximize=GFLOP/s", 16, 2, "a", db)
            for name in ["kernel-tuner", "t4"]:
                self.latune("export", "--format", name, "--out", name, "--db", db)
                self.assertIn("already there", self.latune("import", name, "--db", db).stdout)
            if shutil.which("gnuplot"):
                self.latune("report", "--out", "report", "--db", db)
        self.assertIn(
            "not its objective",
            self.latune("replay", "--strategy", "random", "--repeats", 1, "--db", "True.db").stderr,
        )
        self.refuses(["replay", "--db", "False.db"], 1, "needs times")

    def test_an_unknown_direction_is_asked_for(self):
        command = self.write(scored("score"))
        self.refuses(command, 1, "--minimize 'score' or --maximize 'score'")
        self.refuses([*command, "--minimize", "scor"], 1, "no configuration has", "'scor'")
        self.refuses([*command, "--minimize", "a", "--maximize", "b"], 2, "not both")
        self.latune(*command, "--minimize", "score")
        self.check("minimize=score", 64, 1, "b")
        self.latune("export", "--format", "t4", "--out", "out")
        self.assertIn("already there", self.latune("import", "out").stdout)
        self.latune("import", "out", "--minimize", "time", "--db", "time.db")
        self.check("", 48, 3, "b", "time.db")

    def test_an_objective_may_have_a_comma(self):
        self.latune(*self.write(scored("max(a,b)")), "--minimize", "max(a,b)")
        self.check("minimize=max(a;b)", 64, 1, "b")
        self.latune("export", "--format", "t4", "--out", "out")
        self.assertIn("already there", self.latune("import", "out").stdout)

    def test_t4_states_its_objectives_in_each_result(self):
        content = spaces.t4()
        for number, result in enumerate(content["results"]):
            result["measurements"].append({"name": "energy", "value": abs(number - 1)})
            result["objectives"] = ["energy"]
        self.latune(*self.write(content), *LABELS)
        self.check("minimize=energy", 16, 1, "b")
        content["results"][5]["objectives"] = ["time"]
        self.refuses([*self.write(content), *LABELS], 1, "result 6", "--minimize")
        content["results"][0]["objectives"] = ["time", "energy"]
        self.refuses([*self.write(content), *LABELS], 1, "result 1", "choose one")

    def test_a_file_with_no_times_says_so(self):
        untimed = {**scored("score", keep_time=False), "objective": "time"}
        self.refuses(self.write(untimed), 1, "no configuration has a number for 'time'")
        failed = spaces.cache(time=lambda *_: "RuntimeFailedConfig")
        self.assertIn("0 ok, no winner", self.latune(*self.write(failed)).stdout)


if __name__ == "__main__":
    unittest.main()
