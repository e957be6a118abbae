import re
import shutil
import unittest
from xml.etree import ElementTree

from support import SMALL, Case

HOSTILE = "<script>`touch ran`'\";\nEOD\nsystem('touch ran') ../a_b ]]> &@x\\"


@unittest.skipUnless(shutil.which("gnuplot"), "gnuplot is not installed")
class Report(Case):
    def setUp(self):
        super().setUp()
        self.sweep = ["sweep", *SMALL, "--volume", "4^4", "--block", "32,64"]
        self.latune(*self.sweep)

    def page(self):
        return (self.dir / "out/index.html").read_text()

    def test_every_device_and_every_plot_appears(self):
        self.sql("UPDATE tuning_key SET device = 'synthetic twin'")
        self.latune(*self.sweep)
        self.assertEqual(self.latune("report", "--out", "out").stdout, "out/index.html\n")
        for device, time in self.sql("SELECT device, time_us FROM tunings"):
            self.assertRegex(self.page(), re.escape(device) + f".*>{time:.2f}<")
        images = re.findall(r'src="([^"]+)"', self.page())
        self.assertEqual(len(images), 1 + 2 * (1 + 2))
        self.assertIn("synthetic twin", (self.dir / "out" / images[0]).read_text())

    def test_each_format(self):
        for name, magic in [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<?xml")]:
            self.latune("report", "--out", "out", "--format", name)
            [first, *_] = re.findall(r'(?:src|data)="([^"]+)"', self.page())
            self.assertTrue((self.dir / "out" / first).read_bytes().startswith(magic))

    def test_names_stay_text(self):
        self.sql("UPDATE tuning_key SET device = ?1, kernel = ?1", HOSTILE)
        self.latune("report", "--out", "out")
        self.assertNotIn("<script>`", self.page())
        self.assertEqual(list(self.dir.rglob("ran")), [])
        for script in self.dir.rglob("*.gp"):
            self.assertNotIn("touch", script.read_text())
        for image in self.dir.rglob("*.svg"):
            self.assertIn("`touch ran`", "".join(ElementTree.parse(image).getroot().itertext()))

    def test_a_failure_leaves_the_previous_report_whole(self):
        self.refuses(
            ["report", "--out", "out"], 1, "gnuplot", "install", env={"PATH": "/nonexistent"}
        )
        self.latune("report", "--out", "out")
        self.refuses(["report", "--out", "out"], 1, "gnuplot", env={"PATH": "/nonexistent"})

    def test_other_files_in_the_directory_are_safe(self):
        (self.dir / "index.html").write_text("my own page")
        self.refuses(["report", "--out", "."], 1, "not a latune report")
        (self.dir / "index.html").unlink()
        self.latune("report", "--out", ".")
        self.latune("report", "--out", ".")
        self.assertEqual(
            sorted(p.name for p in self.dir.iterdir()), ["index.html", "latune-report", "t.db"]
        )


if __name__ == "__main__":
    unittest.main()
