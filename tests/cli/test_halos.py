from halos import HALOS, LAUNCHER, HaloTests
from support import Case, run_or_skip


class Halos(HaloTests, Case):
    def test_a_hit_on_one_rank_and_a_miss_on_another_hang_nobody(self):
        rank = [HALOS, "two_formats", 1, 1, 2, 1]
        self.play("two_formats", (1, 1, 2, 1))
        # Another number of threads is another device.
        stranger = ["-n", 1, "env", "OMP_NUM_THREADS=2", *rank]
        untuned = ["-n", 1, "env", "UNTUNED=1", "LATUNE_DB=other.db", *rank]
        for job in ([*stranger, ":", "-n", 1, *rank], [*untuned, ":", "-n", 1, *rank]):
            runs = self.count("run")
            self.assertEqual(self.run_program(*LAUNCHER, *job).stdout.count("passed"), 2)
            self.assertGreater(self.count("run"), runs)

    def test_a_grid_that_does_not_fit_is_an_error_on_every_rank(self):
        said = self.cg((1, 1, 1, 4), ranks=2, status=1).stderr
        self.assertEqual(said.count("a grid of 1,1,1,4 does not fit 2 ranks"), 2)
        said = self.cg((1, 1, 2, 1), extent=6, status=1).stderr
        self.assertEqual(said.count("the z extent 6 does not fit 2 ranks"), 2)

    def test_ranks_with_different_grids_are_told(self):
        first, second = (
            [HALOS.parent.parent / "examples/cg", "--ranks", grid]
            for grid in ("2,1,1,1", "1,2,1,1")
        )
        said = self.run_program(*LAUNCHER, "-n", 1, *first, ":", "-n", 1, *second, status=1).stderr
        self.assertEqual(said.count("the ranks differ in their grid"), 2)

    def test_the_parts_of_a_profile_are_swept_without_ranks(self):
        self.play("two_formats", (1, 1, 1, 2), LATUNE_PROFILE="keys.tsv", UNTUNED="1")
        self.latune("sweep", "--keys", "keys.tsv", "--block", "64,128", "--metrics", "none")
        variants = self.sql("SELECT variant FROM tunings WHERE variant LIKE '%split=t'")
        self.assertEqual(len(variants), 2 * 3)
        self.play("two_formats", (1, 1, 1, 2))
        self.latune("report", "--out", "report")
        self.assertIn("wilson_dslash_halos", self.latune("show").stdout)


if __name__ == "__main__":
    run_or_skip()
