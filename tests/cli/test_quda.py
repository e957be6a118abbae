import json
import re
import shutil
import unittest

from support import DATA, SMALL, Case

TOP = "tunecache\t1.1.0\tcpu_arch=x86_64,gpu_arch=sm_35\t# synthetic\n\n"
NEW = TOP + (
    "   volume\tname\taux\tblock.x\tblock.y\tgrid.x\tshared_bytes\taux.x\ttime\tcomment\n"
    " 4x8x8x16\tN4demo4AxpyIfLi3EEE\tparity=1,precision=4\t64\t2\t9\t16\t-1\t2.5e-06"
    "\t# 0.00 Gflop/s, 12.50 GB/s, tuning took 1 seconds at Wed Feb 28 23:53:42 2024\n"
    " 8x8x8x16\tN4demo4CopyE\tvol=8192precision=2geometry=4\t32\t1\t1\t0\t1\t3.40282e+38\t#\n"
    " bytes=64\ti\tcopy\t32\t1\t1\t0\t1\t1e-3\t#\n"
    "4x4x4x48x4x4x4\tN4broken\tparity=1\t32\t1\t1\t0\t1\t1e-3\t#\n"
)
OLD = TOP + (
    "volume\tname\taux\tgrid.x\tblock.x\tcomment\n"
    "4x8x8x8\tN4demo3DotE\tstride=2304,prec=8\t7\t96\t# 3.25 Gflop/s, 6.50 GB/s, tuned then\n"
)


class TuneCaches(Case):
    def command(self, text):
        (self.dir / "in").write_text(text, newline="")
        return ["import", "in", "--device", "synthetic V100"]

    def test_each_row_becomes_a_tuning(self):
        self.latune(*self.command(NEW + OLD))
        self.assertEqual(
            self.sql(
                "SELECT kernel, volume, precision, time_us, gbytes_per_s, gflops FROM tunings ORDER BY run_id"
            ),
            [
                ("demo::Axpy<float, 3>", "8x8x8x16", "single", 2.5, 12.5, None),
                ("demo::Copy", "8x8x8x16", "half", None, None, None),
                ("i", "bytes=64", "unknown", 1000, None, None),
                ("N4broken", "4x4x4x48x4x4x4", "unknown", 1000, None, None),
                ("demo::Dot", "8x8x8x8", "double", None, 6.5, 3.25),
            ],
        )
        self.assertEqual(self.sql("SELECT DISTINCT origin, arch FROM tunings"), [("quda", "sm_70")])
        [(*launch, extra), *_] = self.sql(
            "SELECT block, grid, shared_bytes, extra FROM trials ORDER BY trial_id"
        )
        self.assertEqual(launch, [128, 9, 16])
        self.assertEqual(
            [json.loads(extra)[name] for name in ["volume", "name", "aux"]],
            ["4x8x8x16", "N4demo4AxpyIfLi3EEE", "parity=1,precision=4"],
        )
        self.assertEqual(
            self.sql("SELECT min(measured_at) FROM tunings"), [("2024-02-28T23:53:42Z",)]
        )

    def test_any_variant_can_be_selected(self):
        self.latune(*self.command(NEW))
        self.latune("sweep", *SMALL, "--budget", 1)
        for variant, kernel in [("COPY", "i"), ("none", "axpy")]:
            shown = json.loads(self.latune("show", "--variant", variant, "--format", "json").stdout)
            self.assertEqual([row["kernel"] for row in shown], [kernel])

    def test_however_it_was_saved_it_is_the_same(self):
        self.latune(*self.command(NEW))
        saved = "\ufeff" + NEW.replace("\n", "\t\r\n\r\n").replace("volume\tname", "Volume\tNAME")
        self.assertIn("4 tunings (already there)", self.latune(*self.command(saved)).stdout)
        self.assertIn("0 tunings", self.latune(*self.command(OLD[: OLD.index("4x8")])).stdout)

    def test_titles_notes_and_quotes_change_nothing(self):
        self.latune(*self.command(NEW))
        quoted = "".join(
            "\t".join(f'"{cell}"' for cell in line.split("\t")) + "\n" for line in NEW.splitlines()
        )
        for text in [
            "[Run 3] on the new card\nby\tsomeone\n\n" + NEW,
            "# note\n" + NEW.replace("\n", "\n  # note\twith\tfour\tcells\n"),
            quoted,
            NEW.removeprefix(TOP),
            NEW + NEW.removeprefix(TOP).splitlines()[0],
        ]:
            with self.subTest(text):
                self.assertIn("4 tunings (already there)", self.latune(*self.command(text)).stdout)

    def test_a_quoted_cell_may_hold_quotes_and_tabs(self):
        self.latune(*self.command(NEW.replace("\tcopy\t", '\t"a ""b""\tc"\t')))
        self.assertEqual(
            self.sql("SELECT variant FROM tunings WHERE kernel = 'i'"), [('a "b"\tc',)]
        )

    def test_a_row_that_is_commented_out_is_not_imported(self):
        self.latune(*self.command(NEW.replace(" 4x8x8x16", "# 4x8x8x16").replace(" by", " #by")))
        self.assertCountEqual(
            self.sql("SELECT kernel FROM tunings"), [("demo::Copy",), ("N4broken",)]
        )

    def test_a_comment_in_the_first_column_does_not_hide_its_row(self):
        lines = ["\t".join(reversed(line.split("\t"))) for line in NEW.splitlines()[2:]]
        self.assertIn("4 tunings", self.latune(*self.command("\n# note\n".join(lines))).stdout)

    def test_a_cut_last_row_costs_only_itself(self):
        self.assertIn("truncated in line 7", self.latune(*self.command(NEW[:-5])).stderr)
        self.assertEqual(self.count("tunings"), 3)

    def test_long_names_stay_whole(self):
        volumes = ["v" * 300 + end for end in "ab"]
        rows = [f"{volume}\t{volume}\t{volume}\t1\t32\t#\n" for volume in volumes]
        self.latune(*self.command(OLD[: OLD.index("4x8")] + "".join(rows)))
        self.assertCountEqual(
            self.sql("SELECT kernel, volume, variant FROM tunings"), [(v, v, v) for v in volumes]
        )
        self.refuses([*self.command(NEW)[:3], "d" * 128], 1, "127 bytes")

    def test_a_bad_file_imports_nothing(self):
        self.refuses(self.command(NEW)[:2], 1, "--device")
        self.refuses(self.command(NEW[:-12] + "\n"), 1, "line 7", "columns")
        self.refuses(self.command(NEW.replace("\t64\t", "\tmany\t")), 1, "line 4", "block.x")
        self.refuses(self.command(NEW.replace("2.5e-06", "2,5e-06")), 1, "line 4", "seconds")
        self.refuses(self.command(NEW.replace("\t", ";")), 1, "between tabs")
        self.refuses(self.command(NEW + "a stray remark\n"), 1, "line 8", "starts with #")
        self.refuses(self.command(NEW + "x\t" * 41), 1, "line 8", "40 columns")
        command = self.command("")
        (self.dir / "in").write_bytes(NEW.replace("copy", "cópy").encode("latin-1"))
        self.refuses(command, 1, "line 6", "UTF-8")

    @unittest.skipUnless((DATA / "SOURCES.tsv").exists(), "the public tune caches are absent")
    def test_the_public_caches(self):
        facts = re.findall(
            r"^(tunecaches/\S+).*rows=(\d+)", (DATA / "SOURCES.tsv").read_text(), re.M
        )
        self.assertTrue(facts)
        for path, rows in facts:
            self.latune(
                "import", DATA / path, "--device", path, "--arch", re.search(r"sm_\d+", path)[0]
            )
            self.assertEqual(self.count(f"tunings WHERE device = '{path}'"), int(rows))
        if shutil.which("gnuplot"):
            self.latune("report", "--out", "out")


if __name__ == "__main__":
    unittest.main()
