"""Rows, replays, strategies in Python, and reports."""

import html
import importlib.util
import json
import math
import shutil
import unittest

import latune
from support import ROOT
from synthetic import KNOBS, SCALE, N, PythonCase, scale_arguments


def descent(search):
    """Steps along one knob after another while that helps."""
    point = search[0]
    time = yield point
    for name, values in search.knobs.items():
        for value in values[values.index(point[name]) + 1 :]:
            step = {**point, name: value}
            if step not in search or not (tried := (yield step)) < time:
                break
            point, time = step, tried


class Research(PythonCase):
    def import_synthetic_bowl(self, kernel="bowl"):
        """Its least time is at x = 3 and y = 2, and x = 5 does not compile."""
        times = {
            (x, y): "CompilationFailedConfig" if x == 5 else 1 + (x - 3) ** 2 + (y - 2) ** 2
            for x in range(6)
            for y in range(5)
        }
        entries = {
            f"{x},{y}": {"x": x, "y": y, "time": time, "compile_time": 1000, "benchmark_time": 0}
            for (x, y), time in times.items()
        }
        header = {
            "device_name": "synthetic",
            "kernel_name": kernel,
            "problem_size": 1,
            "tune_params_keys": ["x", "y"],
        }
        (self.dir / "-bowl.json").write_text(json.dumps({**header, "cache": entries}))
        latune.import_files("-bowl.json")

    def test_rows_are_those_of_the_views(self):
        shutil.copyfile(ROOT / "data/hopper.db", self.dir / "t.db")
        for read, view in [
            (latune.tunings, "tunings"),
            (latune.trials, "trials"),
            (latune.metrics, "metrics"),
        ]:
            self.assertEqual(len(read(kernel="axpy")), self.count(f"{view} WHERE kernel = 'axpy'"))
        self.assertEqual(
            {row["time_us"] for row in latune.tunings()},
            {time for (time,) in self.sql("SELECT time_us FROM tunings")},
        )
        self.assertEqual(latune.trials(kernel="x' OR '1' = '1"), [])

    @unittest.skipUnless(importlib.util.find_spec("pandas"), "needs pandas")
    def test_pandas_takes_them_with_a_column_for_each_knob(self):
        import pandas

        self.import_synthetic_bowl()
        table = pandas.DataFrame(latune.trials())
        self.assertEqual(
            table.loc[table.time_us.idxmin(), ["x", "y", "time_us"]].tolist(), [3, 2, 1000]
        )

    def test_one_strategy_runs_in_replay_and_live(self):
        self.import_synthetic_bowl()
        result = latune.replay(descent)
        path = [(row["params"]["x"], row["params"]["y"]) for row in result.trials]
        self.assertEqual(path, [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (3, 1), (3, 2), (3, 3)])
        self.assertEqual((result.winner["time_us"], result.points, result.seconds), (1000, 30, 8))
        _, env = latune.tune_kernel(
            "scale", SCALE, N, scale_arguments(), KNOBS, strategy=descent, quiet=True
        )
        self.assertEqual(env["best_config"]["U"], 8)
        self.assertEqual(self.count("run WHERE strategy = 'descent'"), 1)

    def test_limits_seeds_and_failures(self):
        def failing(search):
            self.assertTrue(math.isnan((yield {"x": 5, "y": 0})))

        self.import_synthetic_bowl()
        first, same, other = (
            latune.replay("random", budget=5, seed=seed).trials for seed in (1, 1, 2)
        )
        self.assertTrue(len(first) == 5 and repr(first) == repr(same) != repr(other))
        self.assertEqual(len(latune.replay("exhaustive", seconds=2.5).trials), 3)
        self.assertIsNone(latune.replay(failing).winner)

    def test_errors_name_their_cause(self):
        def outside(search):
            yield {"x": 9, "y": 0}

        with self.assertRaisesRegex(latune.Error, "t.db"):
            latune.trials()
        self.import_synthetic_bowl()
        for call, part in [
            (lambda: latune.rows("trial"), "did you mean 'trials'"),
            (lambda: latune.replay(outside), "not an allowed point"),
            (lambda: latune.replay(lambda search: []), "generator function"),
            (lambda: latune.replay(kernel="dish"), "bowl"),
            (lambda: latune.import_files("absent.json"), "absent.json"),
            (lambda: (self.import_synthetic_bowl("dish"), latune.replay()), "2 match"),
        ]:
            with self.subTest(part), self.assertRaisesRegex(latune.Error, part):
                call()

    def test_a_notebook_gets_the_report_with_its_plots(self):
        self.import_synthetic_bowl("<script>bowl")
        report = latune.report("-report")
        self.assertTrue(report.index.exists())
        shown = report._repr_html_()
        self.assertNotIn("<script>bowl", html.unescape(shown))
        self.assertEqual(
            shown.count("data:image/svg+xml"), len(list(self.dir.glob("-report/*/*.svg")))
        )
        self.assertIn("data:image", shown)


if __name__ == "__main__":
    unittest.main()
