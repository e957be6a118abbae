"""What one lattice over MPI ranks must do on any device. $LATUNE_MPIRUN names another launcher."""

import json
import os
import re
from pathlib import Path

from support import LATUNE, MPIRUN

from examples import EXAMPLES

HALOS = Path(LATUNE).parent / "tests" / "mpi_halos"
LAUNCHER = os.environ.get("LATUNE_MPIRUN", "").split() or MPIRUN
CONFIGURATION = Path(os.environ.get("LATUNE_TEST_DATA", "")) / "gauge" / "lat.sample.l4448.gf"


def count(grid):
    return grid[0] * grid[1] * grid[2] * grid[3]


class HaloTests:
    device = "cpu"
    grids = ((2, 1, 1, 1), (1, 2, 2, 1), (2, 1, 1, 2), (1, 1, 1, 4))
    solving_grids = ((1, 2, 1, 1), (2, 1, 1, 2))

    def setUp(self):
        super().setUp()
        if not HALOS.exists():
            self.skipTest("needs MPI")
        # MPI libraries leak.
        self.env.update(
            LATUNE_DEVICE=self.device, OMP_NUM_THREADS="1", ASAN_OPTIONS="detect_leaks=0"
        )

    def play(self, scenario, grid, **env):
        result = self.run_program(*LAUNCHER, "-n", count(grid), HALOS, scenario, *grid, env=env)
        self.assertEqual(result.stdout.count(" passed"), count(grid) * len(scenario.split(",")))

    def cg(self, grid, extent=4, status=0, ranks=None):
        job = [*LAUNCHER, "-n", ranks or count(grid), EXAMPLES / "cg"]
        return self.run_program(*job, "--ranks", ",".join(map(str, grid)), extent, status=status)

    def test_each_site_has_the_bits_that_one_rank_gives_it(self):
        for grid in self.grids:
            with self.subTest(grid=grid):
                self.play("every_format", grid, UNTUNED="1")

    def test_every_way_is_right_and_the_best_is_stored(self):
        self.play("two_formats", self.grids[-1])
        ways = "trials WHERE kernel LIKE '%_halos'"
        self.assertEqual(self.count("tunings WHERE kernel LIKE '%_halos'"), 2)
        self.assertEqual(self.sql(f"SELECT DISTINCT status FROM {ways}"), [("ok",)])
        self.assertGreaterEqual(self.count(ways), 2 * 4)
        runs = self.count("run")
        self.play("two_formats", self.grids[-1])
        self.assertEqual(self.count("run"), runs)

    def test_a_way_whose_halos_do_not_arrive_is_rejected(self):
        self.play("false_claim", self.grids[0])
        wrong = self.sql("SELECT params FROM trials WHERE status = 'wrong'")
        self.assertEqual([json.loads(params)["route"] for (params,) in wrong], ["device"] * 2)

    def test_a_failure_or_a_disagreement_reaches_every_rank(self):
        self.play("failures,written_links", self.solving_grids[-1])

    def test_the_milc_correlator_is_reproduced(self):
        if not CONFIGURATION.exists():
            self.skipTest(f"needs {CONFIGURATION}")
        for grid in self.grids:
            with self.subTest(grid=grid):
                self.play("correlator", grid, UNTUNED="1")

    def test_a_solve_is_that_of_one_rank(self):
        def outcome(result):
            self.assertEqual(result.stdout.count("time to solution"), 1)
            iterations = int(re.findall(r"iteration +(\d+)", result.stdout)[-1])
            return iterations, float(re.search(r"whole lattice: +residual (\S+)", result.stdout)[1])

        self.env["LATUNE_POLICY"] = "default"
        iterations, residual = outcome(self.run_program(EXAMPLES / "cg", 4))
        for grid in self.solving_grids:
            got = outcome(self.cg(grid))
            self.assertAlmostEqual(got[0], iterations, delta=2)
            self.assertAlmostEqual(got[1] / residual, 1, delta=0.5)
