"""Shards, directories and merging."""

import json
import shutil
import unittest

from support import LATUNE, MPIRUN, SMALL, Case

from examples import EXAMPLES

SWEEP = ["sweep", "--device", "cpu", "--kernel", "axpy,norm2,copy", "--volume", "2^4,4^4"]
SWEEP += ["--precision", "single", "--block", "32,64", "--grid", "cover"]
KEYS = "SELECT kernel, volume FROM tunings ORDER BY 1, 2"
ALL_KEYS = [(k, v) for k in ("axpy", "copy", "norm2") for v in ("2x2x2x2", "4x4x4x4")]


class Shards(Case):
    def plan(self, *options, env=None):
        volumes = ["--volume", "16^4,24^4,32^4,48^4"]
        command = ["sweep", "--device", "cpu", "--kernel", "blas", *volumes, "--dry-run"]
        lines = self.latune(*command, *options, env=env).stdout.splitlines()
        return [line.split() for line in lines[1:-1]]

    def test_shards_divide_the_keys_and_the_work(self):
        shards = [self.plan("--shard", f"{i}/4") for i in range(4)]
        keys = sorted(row[:3] for shard in shards for row in shard)
        self.assertEqual(keys, sorted(row[:3] for row in self.plan()))
        sizes = [sum(float(row[row.index("MiB") - 1]) for row in shard) for shard in shards]
        self.assertLess(max(sizes), 1.1 * min(sizes))

    def test_launchers_choose_the_shard(self):
        second = self.plan("--shard", "1/3")
        for rank, size in [("PMI_RANK", "PMI_SIZE"), ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")]:
            self.assertEqual(self.plan(env={rank: "1", size: "3"}), second)
            self.assertEqual(self.plan("--shard", "1/3", env={rank: "0", size: "2"}), second)
        batch_script = {"SLURM_PROCID": "0", "SLURM_NTASKS": "3"}
        self.assertEqual(self.plan(env=batch_script), self.plan())

    def test_a_shell_from_srun_takes_every_key_and_a_rank_started_there_its_own(self):
        shell = {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "40000"}
        shell |= {"SLURM_TASK_PID": "1", "PMI_RANK": "0", "PMI_SIZE": "4"}
        self.assertEqual(self.plan(env=shell), self.plan())
        rank = {**shell, "PMI_RANK": "1", "PMI_SIZE": "3", "MPI_LOCALRANKID": "1"}
        self.assertEqual(self.plan(env=rank), self.plan("--shard", "1/3"))

    def test_a_sharded_sweep_says_so_first(self):
        said = self.latune("sweep", *SMALL, env={"PMI_RANK": "0", "PMI_SIZE": "2"}).stderr
        self.assertRegex(said, r"^shard 0/2, by \$PMI_RANK")
        said = self.latune("sweep", *SMALL, env={"PALS_RANKID": "1"}).stderr
        self.assertRegex(said, "^this process takes all")

    @unittest.skipUnless(shutil.which("mpirun.openmpi"), "needs Open MPI")
    def test_any_number_of_ranks_gives_the_same_keys(self):
        for ranks in (1, 2, 4):
            db = f"{ranks}.db"
            self.run_program(*MPIRUN, "-n", ranks, LATUNE, *SWEEP, "--retune", "--db", db)
            self.assertEqual(self.sql(KEYS, db=db), ALL_KEYS)
            self.assertEqual(self.count("run", db=db), len(ALL_KEYS))

    @unittest.skipUnless((EXAMPLES / "ranks").exists(), "needs MPI")
    def test_ranks_with_different_databases_agree(self):
        # Open MPI leaks; tests/api/ranks.c runs the same calls with the leak check on.
        self.env["ASAN_OPTIONS"] = "detect_leaks=0"
        alone = self.run_program(*MPIRUN, "-n", 1, EXAMPLES / "ranks").stdout
        other = ["-n", 1, "env", "LATUNE_DB=other.db", EXAMPLES / "ranks"]
        knowing = ["-n", 2, EXAMPLES / "ranks"]
        for job in ([*knowing, ":", *other], [*other, ":", *knowing]):
            lines = self.run_program(*MPIRUN, *job).stdout.splitlines()
            self.assertEqual(lines, [lines[0]] * 3)
            norms = [float(text.split()[2].rstrip(",")) for text in (alone, lines[0])]
            self.assertAlmostEqual(norms[1] / norms[0], 3, delta=0.1)

    def test_a_spare_shard_has_nothing_to_do(self):
        self.assertIn("no keys", self.latune("sweep", *SMALL, "--shard", "1/2").stderr)

    def test_bad_shards(self):
        for shard, part in [("2", "I/N"), ("2/2", "index"), ("0/0", "number of"), ("/2", "index")]:
            self.refuses(["sweep", *SMALL, "--shard", shard], 2, part)


class Merging(Case):
    def shown(self, db):
        rows = json.loads(self.latune("show", "--format", "json", "--db", db).stdout)
        return [{k: v for k, v in row.items() if not k.endswith("_id")} for row in rows]

    def parts(self):
        return sorted((self.dir / "d").glob("*.latune"))

    def test_merging_is_idempotent_and_order_does_not_matter(self):
        for db in ("a.db", "b.db"):
            self.latune(*SWEEP, "--db", db)
        self.assertIn("added 12 runs", self.latune("merge", "a.db", "b.db").stdout)
        self.assertIn("added 0 runs", self.latune("merge", "b.db", "t.db", "a.db").stdout)
        self.latune("merge", "b.db", "a.db", "--db", "d/")
        self.assertEqual(len(self.shown("d")), len(ALL_KEYS))
        self.assertEqual(self.shown("d"), self.shown("t.db"))
        self.assertEqual(self.count("trials"), sum(self.count("trials", f"{n}.db") for n in "ab"))

    def test_curves_and_the_ties_of_pruned_runs_come_along(self):
        self.latune(*SWEEP, "--db", "a.db")
        self.latune("replay", "--strategy", "random", "--budget", 2, "--repeats", 2, "--db", "a.db")
        self.latune("prune", "--db", "a.db")
        self.sql("UPDATE run SET ties = 7", db="a.db")
        self.latune("merge", "a.db", "a.db")
        self.assertGreater(self.count("convergence"), 0)
        for query in ("SELECT * FROM convergence", "SELECT kernel, volume, ties FROM tunings"):
            self.assertEqual(self.sql(query), self.sql(query, db="a.db"))

    def test_a_directory_resumes_and_compacts(self):
        self.latune(*SWEEP, "--db", "d/")
        self.assertEqual(len(self.parts()), len(ALL_KEYS))
        self.assertIn("0 of 6 keys", self.latune(*SWEEP, "--db", "d").stderr)
        self.latune("sweep", *SMALL, "--db", "d/mine.db")
        before = self.shown("d")
        self.latune("merge", "d", "--db", "d")
        self.assertEqual(len(self.parts()), 1)
        self.assertEqual(self.shown("d"), before)
        self.assertEqual(self.count("tunings", db="d/mine.db"), 1)

    def test_bad_input_changes_nothing(self):
        self.refuses(["merge", "missing.db"], 1, "cannot read missing.db")
        self.latune(*SWEEP, "--db", "d/")
        self.refuses(["prune", "--db", "d"], 1, "is a directory", "merge")

    def test_damaged_files_are_skipped_with_a_warning_and_never_deleted(self):
        self.latune(*SWEEP, "--db", "d/")
        cut, empty, edited, link = damaged = self.parts()[:4]
        cut.write_bytes(cut.read_bytes()[:5000])
        empty.write_bytes(b"")
        self.sql("UPDATE trial SET point = 1000000", db=edited)
        link.unlink()
        link.symlink_to("nowhere")
        for command in (["show"], ["merge", "d"], SWEEP):
            warnings = self.latune(*command, "--db", "d").stderr
            self.assertEqual([warnings.count(part.name) for part in damaged], [1] * 4)
            self.assertEqual(len(self.shown("d")), 6 if command == SWEEP else 2)
        self.assertLess(set(damaged), set(self.parts()))

    def test_a_directory_of_many_files_says_that_a_merge_is_due(self):
        self.latune("sweep", *SMALL, "--block", 32, "--db", "d/")
        self.assertEqual(self.latune("show", "--db", "d").stderr, "")
        [part] = self.parts()
        for copy in range(499):
            (self.dir / f"d/{copy}.latune").hardlink_to(part)
        self.assertIn("`latune merge d --db d`", self.latune("show", "--db", "d").stderr)
        self.assertEqual(self.latune("merge", "d", "--db", "d").stderr, "")
        self.assertEqual(self.latune("show", "--db", "d").stderr, "")


if __name__ == "__main__":
    unittest.main()
