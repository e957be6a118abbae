import csv
import json
import math
import unittest
from pathlib import Path

import spaces
from support import LATUNE, SMALL, Case

STRATEGIES = ["exhaustive", "random", "local", "annealing", "genetic", "auto"]
PLUGIN = Path(LATUNE).parent / "examples/plugin.so"


class Replay(Case):
    def setUp(self):
        super().setUp()
        spaces.import_cache(self)

    def replay(self, strategy, budget, repeats, *more):
        """Returns the result for the first device's key, and the trace."""
        options = ["--strategy", strategy, "--budget", budget, "--repeats", repeats, *more]
        output = self.latune(
            "replay", *options, "--device", "A100", "--format", "json", "--trace", "t.csv"
        )
        with open(self.dir / "t.csv") as trace:
            return json.loads(output.stdout)[0], list(csv.DictReader(trace))

    def asked(self, strategy, *more):
        return [row["params"] for row in self.replay(strategy, 25, 3, *more)[1]]

    def test_random_search_meets_its_exact_expectation(self):
        times = [
            time for (time,) in self.sql("SELECT time_us FROM trials WHERE time_us ORDER BY 1")
        ]
        for budget in [1, 5, 20]:
            # The i-th fastest is the best found if it is drawn, with the rest from those slower.
            expected = sum(
                times[0] / time * math.comb(60 - 1 - i, budget - 1) for i, time in enumerate(times)
            ) / math.comb(60, budget)
            result, _ = self.replay("random", budget, 3000)
            self.assertLess(result["standard_error"], 0.01)
            self.assertAlmostEqual(
                result["fraction_of_optimum"], expected, delta=3.5 * result["standard_error"]
            )
            self.assertAlmostEqual(result["simulated_seconds"], 1.5 * budget)

    def test_the_figures_follow_from_the_trace_and_the_curve_is_stored(self):
        for _ in range(2):
            result, trace = self.replay("local", 10, 20)
        found = [
            100
            / min(float(row["time_us"] or "inf") for row in trace if row["repeat"] == str(i + 1))
            for i in range(20)
        ]
        mean = sum(found) / 20
        self.assertAlmostEqual(result["fraction_of_optimum"], mean)
        self.assertAlmostEqual(
            result["standard_error"], math.sqrt(sum((x - mean) ** 2 for x in found) / 19 / 20)
        )
        curve = self.sql("SELECT evaluations, fraction_of_optimum FROM convergence ORDER BY 1")
        self.assertEqual((len(curve), curve[-1]), (10, (10, result["fraction_of_optimum"])))

    def test_each_strategy_spends_its_budget_on_distinct_points_and_can_reach_them_all(self):
        for strategy in STRATEGIES:
            for budget in [17, 1000]:
                result, trace = self.replay(strategy, budget, 4)
                self.assertEqual(
                    len({(row["repeat"], row["params"]) for row in trace}), 4 * min(budget, 60)
                )
                self.assertEqual(len(trace), 4 * min(budget, 60))
            self.assertEqual(result["fraction_of_optimum"], 1)

    def test_guided_strategies_beat_random_search(self):
        blind = self.replay("random", 25, 200)[0]["fraction_of_optimum"]
        for strategy in STRATEGIES[2:]:
            self.assertGreater(
                self.replay(strategy, 25, 200)[0]["fraction_of_optimum"], blind + 0.03, strategy
            )

    def test_a_seed_and_the_options_decide_a_search(self):
        for strategy in STRATEGIES[1:]:
            self.assertEqual(self.asked(strategy, "--seed", 5), self.asked(strategy, "--seed", 5))
            self.assertNotEqual(
                self.asked(strategy, "--seed", 5), self.asked(strategy, "--seed", 6)
            )
        self.assertNotEqual(
            self.asked("genetic"), self.asked("genetic", "--strategy-option", "population=3")
        )
        self.refuses(["replay", "--strategy", "local", "--strategy-option", "kik=2"], 2, "'kick'")
        self.refuses(["replay", "--strategy", "local", "--strategy-option", "kick=0"], 2, "from 1")

    def test_a_batch_is_chosen_before_its_outcomes_and_is_repeatable(self):
        def first(strategy, count):
            return [row["params"] for row in self.replay(strategy, count, 1, "--batch", 16)[1]]

        before = {strategy: first(strategy, 30) for strategy in STRATEGIES}
        for strategy, asked in before.items():
            self.assertEqual((len(set(asked)), asked), (30, first(strategy, 30)), strategy)
        (self.dir / "t.db").unlink()
        spaces.import_cache(self, spaces.cache(time=lambda *at: 1 + sum(map(ord, str(at))) % 7))
        for strategy, asked in before.items():
            self.assertEqual(first(strategy, 30)[:16], asked[:16], strategy)
        self.assertNotEqual(first("auto", 30), before["auto"])

    def test_a_strategy_sees_only_the_results_that_it_asked_for(self):
        """Not the other times, the order of the rows, the winner, or another device's results."""
        for strategy in STRATEGIES:
            (self.dir / "t.db").unlink()
            spaces.import_cache(self)
            asked = [row["params"] for row in self.replay(strategy, 25, 1)[1]]
            seen = {tuple(json.loads(params)[name] for name in spaces.KNOBS) for params in asked}
            changed = spaces.cache(
                time=lambda *point, seen=seen: (
                    spaces.synthetic_time(*point) if point in seen else 1e-3
                )
            )
            changed["cache"] = dict(reversed(changed["cache"].items()))
            changed["tune_params"] = {name: values[::-1] for name, values in spaces.KNOBS.items()}
            (self.dir / "t.db").unlink()
            spaces.import_cache(self, spaces.cache(device="synthetic H100"))
            spaces.import_cache(self, changed)
            self.assertEqual(
                [row["params"] for row in self.replay(strategy, 25, 1)[1]], asked, strategy
            )

    def test_transfer_uses_other_devices_and_never_the_key_itself(self):
        self.assertEqual(self.asked("auto", "--transfer"), self.asked("auto"))
        spaces.import_cache(self, spaces.cache(device="synthetic H100", size=(8, 8)))
        for strategy in STRATEGIES[1:]:
            self.assertEqual(self.replay(strategy, 1, 5, "--transfer")[0]["fraction_of_optimum"], 1)
            self.assertLess(self.replay(strategy, 1, 5)[0]["fraction_of_optimum"], 1)

    def test_a_sweep_transfers_from_another_volume(self):
        self.latune("sweep", *SMALL, "--volume", "2^4")
        self.sql("UPDATE trial SET time_us = 1e-3 WHERE block = 928 AND grid = 1")
        larger = ["--device", "cpu", "--kernel", "axpy", "--precision", "single", "--volume", "4^4"]
        self.latune("sweep", *larger, "--strategy", "auto", "--budget", 1, "--transfer")
        self.assertEqual(
            self.sql("SELECT block FROM trials WHERE volume = '4x4x4x4' ORDER BY trial_id"),
            [(256,), (928,)],
        )

    def test_the_example_plugin_replays_and_sweeps(self):
        result, _ = self.replay(
            "descent", 12, 50, "--plugin", PLUGIN, "--strategy-option", "passes=2"
        )
        self.assertEqual(result["strategy"], "descent passes=2")
        self.assertGreater(result["fraction_of_optimum"], 0.9)
        self.latune("sweep", *SMALL, "--plugin", PLUGIN, "--budget", 5)
        self.assertEqual(
            self.count("run WHERE strategy = 'descent' AND evaluated BETWEEN 5 AND 6"), 1
        )
        self.refuses(["replay", "--plugin", "space.json"], 1, "cannot load the plugin")

    def test_a_plugin_that_does_not_ask_ahead_is_asked_for_one_point_at_a_time(self):
        self.latune("sweep", *SMALL, "--plugin", PLUGIN, "--budget", 5, "--batch", 4)
        self.assertEqual(self.count("run WHERE strategy = 'descent' AND evaluated >= 5"), 1)


if __name__ == "__main__":
    unittest.main()
