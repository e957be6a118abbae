"""What a report says of a space with many knobs, on synthetic spaces whose truth is known."""

import itertools
import json
import math
import random
import shlex
import statistics
import unittest

import spaces
from pages import BROWSER, ReportCase, skip_without_gnuplot
from support import DATA

PUBLIC = DATA / "spaces"
KNOBS = {
    "idle": [1, 2, 3],
    "small": [1, 2, 3, 4],
    "left": [0, 1],
    "large": [1, 2, 4, 8],
    "right": ["x", "y"],
    "medium": [1, 2, "auto"],
}
TERMS = {
    "large": lambda p: 0.5 * abs(math.log2(p["large"]) - 2),
    "medium": lambda p: 0.4 * (p["medium"] == 2),
    "small": lambda p: 0.08 * p["small"],
    "left × right": lambda p: 0.3 * ((p["right"] == "x") == p["left"]),
}
POINTS = [dict(zip(KNOBS, each, strict=True)) for each in itertools.product(*KNOBS.values())]
SOURCE = """#include <unistd.h>
_Static_assert(BIG != 3, "too big");
void fill(int *out) { usleep(SLOW ? 3000 : 100); out[0] = BIG == 2 ? 2 : 1; }
"""
WIDE_AND_NARROW = """<script>onload = async () => {
  for (const image of document.images) image.loading = 'eager';
  const drawn = await Promise.all([...document.images].map(i => i.decode().then(() => 1, () => 0)));
  const overflow = [360, 1400].map(width => {
    document.documentElement.style.width = `${width}px`;
    return document.body.scrollWidth > document.body.clientWidth;
  });
  document.body.textContent = `SEEN${JSON.stringify({drawn, overflow, errors})}`;
}</script>"""
LISTENER = (
    "<script>errors = []; addEventListener('error', e => errors.push(e.message), true)</script>"
)


def percent(cell):
    return 0 if cell in ("none seen", "unclear") else float(cell.removesuffix("%"))


class Knobs(ReportCase):
    def import_points(self, points, terms=TERMS, seed=1):
        noise = random.Random(seed)
        entries = {}
        for point in points:
            time = math.exp(sum(term(point) for term in terms.values()) + noise.gauss(0, 0.01))
            entries[",".join(map(str, point.values()))] = {**point, "time": time}
        described = {"tune_params_keys": list(KNOBS), "tune_params": KNOBS, "cache": entries}
        (self.dir / "t.db").unlink(missing_ok=True)
        spaces.import_cache(self, spaces.cache() | described)
        self.report()
        tables = self.kernel_page().tables
        return [
            {row[0]: percent(row[1]) for row in tables.get(name, [])[1:]}
            for name in ("knobs", "pairs")
        ]

    def test_a_strong_pair_hides_no_weak_knob(self):
        terms = {"pair": TERMS["left × right"], "small": lambda p: 0.012 * p["small"]}
        knobs, _ = self.import_points(POINTS, terms)
        variances = [statistics.pvariance(map(term, POINTS)) for term in terms.values()]
        self.assertAlmostEqual(knobs["small"], 100 * variances[1] / sum(variances), delta=0.2)
        self.assertEqual(knobs["idle"], 0)

    def test_shares_are_the_terms_variances(self):
        knobs, pairs = self.import_points(POINTS)
        variances = {name: statistics.pvariance(map(term, POINTS)) for name, term in TERMS.items()}
        self.assertEqual(list(knobs), ["large", "medium", "left", "right", "small", "idle"])
        self.assertEqual(list(pairs), ["left × right"])
        for name, share in (knobs | pairs).items():
            truth = 100 * variances.get(name, 0) / sum(variances.values())
            self.assertAlmostEqual(share, truth, delta=0.4, msg=name)
        self.assertTrue(self.series("synthetic-64x32-left-right-synthetic-a100"))

    def test_a_sample_ranks_them_alike(self):
        for seed in range(5):
            knobs, pairs = self.import_points(random.Random(seed).sample(POINTS, 120), seed=seed)
            self.assertEqual(list(knobs)[:2], ["large", "medium"], seed)
            self.assertEqual((knobs["idle"], list(pairs)), (0, ["left × right"]), seed)

    def test_a_knob_that_only_goes_along_with_another_gets_no_credit(self):
        tied = [point for point in POINTS if (point["idle"] == 1) == (point["large"] == 1)]
        knobs, _ = self.import_points(tied)
        self.assertEqual(knobs["idle"], 0)
        self.assertGreater(knobs["large"], 50)

    def test_noise_is_no_effect(self):
        for seed in range(5):
            knobs, pairs = self.import_points(POINTS, {}, seed)
            self.assertEqual((set(knobs.values()), pairs), ({0}, {}), seed)
            self.assertEqual(self.kernel_page().text.count("none seen"), len(KNOBS))

    def test_lines_join_only_amounts_and_the_ring_is_on_a_point(self):
        self.import_points(POINTS)
        self.sql(
            "UPDATE trial SET time_us = 1.3 * time_us WHERE id = (SELECT trial_id FROM tunings)"
        )
        self.report()
        expected = {"large": ["line"], "left": ["points"], "right": ["points"]}
        for knob, styles in (expected | {"medium": ["line", "points"]}).items():
            *drawn, ring = self.series(f"synthetic-64x32-time-against-{knob}")
            self.assertEqual([series.style for series in drawn], styles)
            self.assertIn(ring.rows[0], [row for series in drawn for row in series.rows])

    def test_an_import_opens_with_its_flags_and_tells_its_failures_and_costs(self):
        spaces.import_cache(self)
        times = [entry["time"] for entry in spaces.cache()["cache"].values()]
        gain = statistics.median(time for time in times if not isinstance(time, str)) / 0.1
        for page in (self.report(), self.kernel_page()):
            self.assertIn(
                f"takes 100.00 µs, which is {gain:.2f}× as fast as the median of 54 candidates.\n"
                "-Dblock_size_x=48 -Dtile=3 -Dmode=b\n",
                page.text,
            )
        self.assertEqual(
            [row[1:4] for row in page.tables["failures"][1:]],
            [
                ["could not launch", "3", "3 of the 12 with block_size_x=128"],
                ["did not compile", "3", "3 of the 12 with block_size_x=128"],
            ],
        )
        self.assertEqual(page.tables["costs"][1][1:], ["60", "–", "60.00 s", "27.00 s", "3.00 s"])

    def test_a_sweep_opens_with_what_it_printed_and_explains_its_failures(self):
        (self.dir / "fill.c").write_text(SOURCE)
        flags = "sweep --device cpu --source fill.c --kernel fill --volume 1 --arg out:int:1"
        printed = self.latune(*flags.split(), "--knob", "BIG=1,2,3", "--knob", "SLOW=1,0").stdout
        self.assertEqual(printed.splitlines()[-1], "-DBIG=1 -DSLOW=0")
        self.latune("merge", "t.db", "--db", "merged.db")
        [(gain,)] = self.sql("SELECT default_time_us / time_us FROM tunings")
        for page in (self.report("--db", "merged.db"), self.kernel_page()):
            self.assertIn(f"{gain:.2f}× as fast as the default.\n-DBIG=1 -DSLOW=0\n", page.text)
        failures = {row[1]: row[2:] for row in page.tables["failures"][1:]}
        self.assertEqual(failures["wrong"][:2], ["2", "2 of the 2 with BIG=2"])
        self.assertEqual(failures["did not compile"][:2], ["2", "2 of the 2 with BIG=3"])
        self.assertIn("too big", failures["did not compile"][2])

    def test_a_stored_launch_is_shown_and_its_flags_stay_words(self):
        spaces.import_cache(self)
        usage = {"kernel": "k<2>", "flags": ["-DA=1", spaces.HOSTILE], "shared_bytes": 64}
        usage |= {"block": [8, 4, 1], "grid": [9, 3, 1], "cluster": [3, 1, 1], "carveout": 25}
        self.sql(
            "INSERT INTO run_context (run_id, raced_again, usage) VALUES (1, 0, ?)",
            json.dumps(usage),
        )
        launch = (
            "k<2><<<dim3(9, 3, 1), dim3(8, 4, 1), 64>>>(...);\nin clusters of 3 x 1 x 1 blocks\n"
        )
        shown = self.report().text.split(f"{launch}with a carve-out of 25%\n")[1]
        self.assertEqual(shlex.split(shown.split("\nDevices")[0]), usage["flags"])
        for damaged in ("x", "[]", '{"flags": 3, "block": [1], "kernel": null}'):
            self.sql("UPDATE run_context SET usage = ?", damaged)
            self.assertIn("block_size_x=48 mode=b tile=3\nDevices", self.report().text)

    def test_time_against_registers(self):
        spaces.import_cache(self)
        self.sql(
            "INSERT INTO trial_context (trial_id, registers, spill_bytes, static_shared_bytes)"
            " SELECT trial_id, 32 * tile, 2048 * (tile > 2), 0"
            " FROM (SELECT trial_id, json_extract(params, '$.tile') AS tile FROM trials)"
        )
        self.report()
        plain, spilling, ring = self.series("synthetic-64x32-time-against-registers-synthetic-a100")
        self.assertEqual({row[0] for row in plain.rows}, {32, 64})
        self.assertEqual({row[0] for row in spilling.rows}, {96, 128})
        self.assertEqual(ring.rows, [(96, 100, 0)])
        means = [statistics.geometric_mean(row[1] for row in s.rows) for s in (spilling, plain)]
        self.assertIn(
            "uses 96 registers, and spills 2.0 KiB. The 24 candidates that spill take"
            f" {means[0] / means[1]:.2f}× as long as the other 30",
            self.kernel_page().text,
        )

    def check_in_a_browser(self):
        self.report()
        for page in list(self.dir.glob("out/**/*.html")):
            name = page.relative_to(self.dir / "out")
            page.write_text(page.read_text().replace("<title>", f"{LISTENER}<title>"))
            seen = self.browse(WIDE_AND_NARROW, name)
            self.assertEqual(
                seen | {"drawn": set(seen["drawn"])},
                {"drawn": {1}, "overflow": [False, False], "errors": []},
                name,
            )

    @unittest.skipUnless(BROWSER, "Chromium is not installed")
    def test_synthetic_spaces_in_a_browser(self):
        for device in ("synthetic one", "synthetic two"):
            spaces.import_cache(self, spaces.cache(device))
        self.check_in_a_browser()

    @unittest.skipUnless(BROWSER and PUBLIC.exists(), "needs Chromium and the public spaces")
    def test_the_public_convolutions_in_a_browser(self):
        self.latune("import", *PUBLIC.glob("convolution_A*0.json.gz"))
        self.check_in_a_browser()


if __name__ == "__main__":
    skip_without_gnuplot()
    unittest.main()
