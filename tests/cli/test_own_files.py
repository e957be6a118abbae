"""latune replaces only what it wrote, and keeps its own files from other users."""

import os
import shutil
import stat
import struct
import unittest

from support import SMALL, Case

TWICE = (
    "void twice(float *y, const float *x) { for (int i = 0; i < 64; i++) y[i] = 2 * x[i] + 0 * U; }"
)
SWEEP = "sweep --device cpu --source k.c --kernel twice --volume 64 --knob U=1,2,4,8"
SWEEP = [*SWEEP.split(), "--arg", "out:float:64", "--arg", "in:float:64"]
WRITERS = [
    *(["export", "--format", name, "--out"] for name in ("kernel-tuner", "t4", "csv", "header")),
    ["replay", "--strategy", "random", "--repeats", 1, "--trace"],
    [*SWEEP, "--write-problem"],
]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


class OwnFiles(Case):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))
        (self.dir / "k.c").write_text(TWICE)


class SingleFiles(OwnFiles):
    def test_each_writer_replaces_only_its_own_format_and_keeps_the_mode(self):
        self.latune(*SWEEP)
        (self.dir / "cache.json").write_text('{\n"device_name": "A100",\n"cache": {}\n}')
        (self.dir / "hand.json").write_text('{\n  "ConfigurationSpace": {\n  }\n}\n')
        names = [f"out{index}" for index in range(len(WRITERS))]
        for writer, name in zip(WRITERS, names, strict=True):
            (self.dir / name).touch(0o640)
            for _ in "empty", "its own":
                self.latune(*writer, name)
            self.assertEqual(mode(self.dir / name), 0o640)
        for writer, own in zip(WRITERS, names, strict=True):
            for name in {"k.c", "cache.json", "hand.json", *names} - {own}:
                self.refuses([*writer, name], 1, name, "not replaced")

    def test_the_default_folders_are_private_and_a_chosen_one_is_not(self):
        home = {"HOME": str(self.dir), "LATUNE_DB": "", "XDG_CACHE_HOME": "", "XDG_DATA_HOME": ""}
        self.latune(*SWEEP, env=home)
        for folder in ".local/share/latune", ".cache/latune", ".cache/latune/cubins":
            self.assertEqual(mode(self.dir / folder), 0o700, folder)
        self.latune(*SWEEP, "--db", "team/t.db", env=home)
        self.assertEqual(mode(self.dir / "team"), 0o755)


@unittest.skipUnless(shutil.which("gnuplot"), "needs gnuplot")
class Reports(OwnFiles):
    def setUp(self):
        super().setUp()
        self.latune(*SWEEP)
        self.report()
        self.assets = self.dir / "out/latune-report"
        self.script = min(self.assets.glob("*.gp"))

    def report(self, *options):
        return self.latune("report", "--out", "out", *options).stderr

    def test_added_files_stay_and_latunes_own_are_replaced_with_their_modes(self):
        (self.assets / "paper").mkdir()
        mine = [self.assets / name for name in ("mine.gp", ".notes", "paper/figure.gp")]
        for path in mine:
            path.write_text("mine")
        modes = {self.assets: 0o750, self.script: 0o600, self.dir / "out/index.html": 0o640}
        for path, wanted in modes.items():
            path.chmod(wanted)
        self.assertEqual(self.report(), "")
        self.assertEqual({path: mode(path) for path in modes}, modes)
        self.latune("sweep", *SMALL, "--block", 32)
        self.report("--kernel", "axpy")
        self.assertFalse(self.script.exists())
        self.assertEqual([path.read_text() for path in mine], ["mine"] * 3)
        self.assertEqual(sorted(os.listdir(self.dir / "out")), ["index.html", "latune-report"])

    def test_edited_files_are_moved_out_of_the_way_each_time(self):
        for number, path in enumerate([self.script, self.dir / "out/index.html"], 1):
            original = path.read_text()
            path.write_text(original + "# edited")
            self.assertIn(f"out/latune-kept-{number}", self.report())
            (kept,) = (self.dir / f"out/latune-kept-{number}").iterdir()
            self.assertEqual((kept.name, kept.read_text()), (path.name, original + "# edited"))
            self.assertEqual(path.read_text(), original)

    def test_a_page_of_the_users_own_beside_the_plots_is_not_replaced(self):
        (self.dir / "out/index.html").write_text("<!DOCTYPE html><title>mine</title>")
        self.refuses(["report", "--out", "out"], 1, "not a latune report")


class Privacy(OwnFiles):
    SOURCE = """#include "part.h"
void twice(float *y, const float *x) {
#if U == 4
  y[0] = 0.731942f * undeclared;
#elif U == 2
#error "the weights of 731942 are ours"
#endif
  for (int i = 0; i < 64; i += U == 8 ? 2 : 1) y[i] = x[i];
}
"""

    def test_the_terminal_quotes_source_and_data_and_no_file_does(self):
        (self.dir / "k.c").write_text(self.SOURCE)
        (self.dir / "part.h").write_text('_Static_assert(U != 16, "client 731942 needs this");')
        (self.dir / "x.raw").write_bytes(struct.pack("f", 731942) * 64)
        sweep = ["U=1,2,4,8,16" if word.startswith("U=") else word for word in SWEEP[:-1]]
        said = self.latune(*sweep, "in:float:64:x.raw").stderr
        self.assertRegex(said, "wrong, .*not 731942")
        self.assertRegex(said, "did not compile, .*weights of 731942")
        details = [row[0] for row in self.sql("SELECT detail FROM trials WHERE status <> 'ok'")]
        for part in "k.c:6:", "k.c:4:", "undeclared", "part.h:1:", "in 32 of 64 elements":
            self.assertIn(part, "\n".join(details))
        if shutil.which("gnuplot"):
            self.latune("report", "--out", "out")
        for path in self.dir / "t.db", *self.dir.glob("out/**/*.html"):
            self.assertNotIn(b"731942", path.read_bytes(), details)


class Merging(OwnFiles):
    def test_a_merge_restores_what_the_target_has_pruned(self):
        self.latune("sweep", *SMALL, "--block", "32,64,128,256")
        self.latune(*SWEEP)
        self.sql("INSERT INTO metric SELECT id, 'synthetic', point FROM trial")
        self.sql("UPDATE run SET metric_names = 'synthetic'")
        views = [
            "SELECT params, time_us, is_default, value FROM trials JOIN metrics USING (trial_id)"
            " ORDER BY trials.run_id, trial_id",
            "SELECT t.params, t.time_us FROM tunings JOIN trials t USING (trial_id) ORDER BY 1",
        ]
        whole = [self.sql(view) for view in views]
        for name in "pruned.db", "even.db", "odd.db":
            shutil.copy(self.dir / "t.db", self.dir / name)
        self.latune("prune", "--db", "pruned.db")
        self.assertLess(self.count("trials", "pruned.db"), self.count("trials"))
        self.latune("merge", "pruned.db")
        self.assertEqual([self.sql(view) for view in views], whole)
        for added in 2, 0:
            self.assertIn(
                f"added {added}", self.latune("merge", "t.db", "--db", "pruned.db").stdout
            )
            self.assertEqual([self.sql(view, db="pruned.db") for view in views], whole)
        for name, rest in ("even.db", 1), ("odd.db", 0):
            chosen = "SELECT winner_trial FROM run UNION SELECT default_trial FROM run"
            self.sql(f"DELETE FROM metric WHERE trial_id % 2 = {rest}", db=name)
            self.sql(f"DELETE FROM trial WHERE id % 2 = {rest} AND id NOT IN ({chosen})", db=name)
        self.latune("merge", "odd.db", "--db", "even.db")
        self.assertEqual(self.count("trials", "even.db"), self.count("trials"))


if __name__ == "__main__":
    unittest.main()
