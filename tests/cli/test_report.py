import itertools
import json
import math
import re
import shutil
import unittest
from xml.etree import ElementTree

import spaces
from pages import BROWSER, Page, ReportCase, skip_without_gnuplot
from spaces import HOSTILE
from support import ROOT, SMALL

SAMPLE = ROOT / "data/hopper.db"
COUNT_FIRST_ROW = """<script>onload = () => {
  const tops = [...document.querySelectorAll('figure')].map(figure => figure.offsetTop);
  parent.postMessage({[innerWidth]: tops.filter(top => top == tops[0]).length}, '*');
}</script>"""
COLLECT_FRAMES = """<output></output>
<script>const seen = {};
onmessage = ({data}) => document.querySelector('output').textContent =
  `SEEN${JSON.stringify(Object.assign(seen, data))}`;
</script>"""
IN_THE_BROWSER = """<script>onload = async () => {
  const table = document.getElementById('winner-table'), seen = {};
  const column = i => [...table.tBodies[0].rows].filter(row => row.offsetHeight)
                                                .map(row => row.cells[i].textContent.trim());
  for (const [name, i] of [['up', 5], ['down', 5], ['volumes', 1]]) {
    table.tHead.rows[0].cells[i].click();
    seen[name] = column(i);
  }
  const input = document.querySelector('input');
  input.value = 'H200 cdot half';
  input.dispatchEvent(new Event('input'));
  seen.filtered = column(0);
  for (const image of document.images) image.loading = 'eager';
  seen.images = await Promise.all([...document.images].map(i => i.decode().then(() => 1, () => 0)));
  document.body.textContent = `SEEN${JSON.stringify(seen)}`;
}</script>"""
IN_A_LONG_TABLE = """<script>onload = () => {
  const table = document.getElementById('winner-table'), more = document.querySelector('button');
  const input = document.querySelector('input'), rows = table.tBodies[0].rows, seen = {};
  const look = step => seen[step] = [[...rows].filter(row => row.offsetHeight).length,
                                     rows[0].cells[5].textContent, more.hidden ? '' : more.textContent];
  look('first');
  for (const _ of ['up', 'down']) table.tHead.rows[0].cells[5].click();
  look('slowest');
  more.click();
  look('more');
  input.value = 'row=0007';
  input.dispatchEvent(new Event('input'));
  look('filtered');
  document.body.textContent = `SEEN${JSON.stringify(seen)}`;
}</script>"""


def geometric_mean(values):
    return math.exp(sum(map(math.log, values)) / len(values))


class Sample(ReportCase):
    """The shipped data, with each figure worked out again from the SQL views."""

    def setUp(self):
        super().setUp()
        shutil.copy(SAMPLE, self.dir / "t.db")

    def test_the_winners_and_findings(self):
        page = self.report()
        expected = self.sql(
            "SELECT device, printf('%.2f %.2f %d %.2f ', time_us, spread_us, ties,"
            " default_time_us / time_us) || iif(gbytes_per_s IS NULL, '– –', printf('%.1f %.0f',"
            " gbytes_per_s, 100 * gbytes_per_s / copy_gbytes_per_s)) FROM tunings"
        )
        shown = [(row[3], " ".join(row[5:11])) for row in page.tables["winner-table"][1:]]
        self.assertEqual(sorted(shown), sorted(expected))
        for (device,) in self.sql("SELECT DISTINCT device FROM tunings"):
            gains = [
                g
                for (g,) in self.sql(
                    "SELECT default_time_us / time_us FROM tunings WHERE device = ?", device
                )
            ]
            self.assertIn(
                f"{device} has {len(gains)} tunings. Tuning gains {geometric_mean(gains):.2f}× over the"
                f" default launch on average, and at most {max(gains):.2f}×",
                page.text,
            )

    def test_the_portability_matrix_and_the_speed_up(self):
        page = self.report()
        for row, column, source in [(1, 2, "%H100%"), (2, 1, "%H200%")]:
            pairs = self.sql(
                "SELECT t.time_us / b.time_us, a.time_us / b.time_us FROM tunings a"
                " JOIN tunings b USING (kernel, volume, precision, variant)"
                " JOIN trials t ON t.run_id = b.run_id AND t.params = a.params"
                " WHERE a.device LIKE ? AND b.device <> a.device",
                source,
            )
            losses, speeds = zip(*pairs, strict=True)
            self.assertEqual(
                page.tables["portability"][row][column],
                f"{100 * (geometric_mean(losses) - 1):.1f} % | known for {len(losses)} of 94;"
                f" at worst {100 * (max(losses) - 1):.1f} %",
            )
            if row == 1:
                self.assertIn(f"H200 runs at {geometric_mean(speeds):.2f}× the speed", page.text)

    def test_the_counters_and_the_workload(self):
        (self.dir / "keys").write_text(
            "axpy 32^4 single 1000\nnorm2 32^4 single 30\nax 4^4 half 970"
        )
        page = self.report("--keys", "keys", "--volume", "32^4", "--precision", "single")
        key = "volume = '32x32x32x32' AND precision = 'single' AND device LIKE '%H100%'"
        [(default, tuned)] = self.sql(
            "SELECT sum(calls * default_time_us), sum(calls * time_us) FROM (SELECT *,"
            f" CASE kernel WHEN 'axpy' THEN 1 WHEN 'norm2' THEN 0.03 END AS calls FROM tunings) WHERE {key}"
        )
        self.assertEqual(
            page.tables["workload-table"][1][1:],
            [
                f"{default:.3f}",
                f"{tuned:.3f}",
                f"{default / tuned:.2f}",
                "incomplete: 2 of 3 keys, with 52 % of the calls",
            ],
        )
        [(traffic,)] = self.sql(
            "SELECT sum(value) FROM metrics WHERE name LIKE 'dram%' AND trial_id ="
            f" (SELECT trial_id FROM tunings WHERE kernel = 'axpy' AND {key})"
        )
        self.assertEqual(
            self.kernel_page().tables["counters"][1][1],
            f"{100 * traffic / (32**4 / 2 * 96 * 3):.1f}",
        )

    def test_counters_have_units(self):
        self.report("--kernel", "axpy", "--volume", "32^4", "--precision", "single")
        [(read,)] = self.sql(
            "SELECT value FROM metrics JOIN tunings t USING (trial_id) WHERE t.kernel = 'axpy'"
            " AND t.volume = '32x32x32x32' AND t.precision = 'single' AND t.device LIKE '%H100%'"
            " AND name = 'dram__bytes_read.sum'"
        )
        rows = [row[:2] for row in self.kernel_page().tables["counters"]]
        self.assertIn(["bytes read from DRAM", f"{read / 2**20:.1f} MiB"], rows)

    def test_no_knob_with_a_steep_plot_is_called_idle(self):
        self.report("--kernel", "matmul", "--device", "H100")
        rows = self.kernel_page().tables["knobs"][1:]
        self.assertIn("unclear", [share for _, share, _ in rows])
        for knob, share, factor in rows:
            best = self.sql(
                "SELECT min(time_us) FROM trials WHERE kernel = 'matmul' AND device LIKE '%H100%'"
                " AND status = 'ok' GROUP BY json_extract(params, ?)",
                f"$.{knob}",
            )
            truth = max(best)[0] / min(best)[0]
            self.assertEqual(factor, f"{truth:.2f}×")
            self.assertEqual(share == "none seen", truth < 1.1, knob)

    def test_a_link_to_a_key_does_not_depend_on_the_other_keys(self):
        def links(*selection):
            return {each for each in self.report(*selection).addresses if ".html#" in each}

        (link,) = links("--kernel", "cdot", "--volume", "16^4", "--precision", "half")
        self.assertTrue(link.startswith("latune-report/kernel-cdot.html#"))
        self.assertIn(link, links("--kernel", "axpy,cdot"))

    def test_the_rooflines_points_have_names_that_do_not_overlap(self):
        self.report()
        names, *others = self.series("all-kernels-roofline")
        points = [row[:2] for series in others if series.style == "points" for row in series.rows]
        self.assertCountEqual([row[:2] for row in names.rows], points)
        drawn = ElementTree.parse(self.dir / "out/latune-report/all-kernels-roofline.svg")
        heights = {}
        for group in drawn.iterfind(".//{*}g[@transform]"):
            if re.search("double|single|half", text := "".join(group.itertext()).strip()):
                heights[text] = float(re.search(r",([\d.]+)\)", group.get("transform"))[1])
        kinds = self.sql("SELECT DISTINCT kernel, precision FROM tunings WHERE gflops > 0")
        self.assertCountEqual([tuple(name.split()[:2]) for name in heights], kinds)
        steps = itertools.pairwise(sorted(heights.values()))
        self.assertGreater(min(lower - upper for upper, lower in steps), 9)

    @unittest.skipUnless(BROWSER, "Chromium is not installed")
    def test_a_wider_screen_has_more_plots_in_a_row(self):
        self.report("--kernel", "matmul")
        page = self.dir / "out/latune-report/kernel-matmul.html"
        frames = "".join(
            f"<iframe width={width} src={page.name}></iframe>" for width in (600, 1100, 1900)
        )
        page.write_text(page.read_text().replace("</body>", COUNT_FIRST_ROW))
        page.with_name("frames.html").write_text(f"{frames}</body>")
        seen = self.browse(COLLECT_FRAMES, "latune-report/frames.html")
        self.assertEqual(seen, {"600": 1, "1100": 2, "1900": 3})

    def test_no_two_plots_share_a_title(self):
        self.report()
        heads = [
            path.read_text().split("\n")[0].split("\t") for path in self.dir.glob("out/*/*.tsv")
        ]
        self.assertGreater(len(heads), 50)
        self.assertEqual(len({(head[0], head[3]) for head in heads}), len(heads))

    def test_every_link_leads_somewhere_and_every_plot_can_be_redrawn(self):
        self.report("--kernel", "axpy,wilson_dslash")
        pages = {path.resolve(): Page(path) for path in (self.dir / "out").rglob("*.html")}
        for path, page in pages.items():
            for address in page.addresses:
                name, _, anchor = address.partition("#")
                target = (path.parent / name).resolve() if name else path
                self.assertTrue(target.stat().st_size, address)
                self.assertTrue(not anchor or anchor in pages[target].ids, address)
        plots = self.dir / "out/latune-report"
        drawn = (plots / "all-kernels-roofline.svg").read_bytes()
        (plots / "all-kernels-roofline.svg").unlink()
        self.run_program("env", "-C", plots, "gnuplot", "all-kernels-roofline.gp")
        self.assertEqual((plots / "all-kernels-roofline.svg").read_bytes(), drawn)

    @unittest.skipUnless(BROWSER, "Chromium is not installed")
    def test_a_browser_sorts_filters_and_shows_the_images(self):
        self.report()
        seen = self.browse(IN_THE_BROWSER)
        times = [f"{time:.2f}" for (time,) in self.sql("SELECT time_us FROM tunings ORDER BY 1")]
        self.assertEqual((seen["up"], seen["down"]), (times, times[::-1]))
        by_sites = "8^4 16^4 24^4 32^4 2048x2048 48^4 4096x4096 4096x8192 67108864"
        self.assertEqual(list(dict.fromkeys(seen["volumes"])), by_sites.split())
        self.assertEqual(seen["filtered"], ["cdot"] * 5)
        self.assertEqual(seen["images"], [1, 1])

    def test_pruning_keeps_the_tunings_their_counters_and_the_matrix(self):
        columns = ", ".join(f"t.{row[1]}" for row in self.sql("PRAGMA table_info(tunings)"))
        winners = f"SELECT {columns}, m.* FROM tunings t JOIN metrics m USING (trial_id) ORDER BY trial_id, name"
        before = self.sql(winners), self.report().tables["portability"]
        self.latune("prune")
        self.assertEqual((self.sql(winners), self.report().tables["portability"]), before)
        self.assertLessEqual(self.count("trials"), 3 * self.count("tunings"))
        self.assertLess((self.dir / "t.db").stat().st_size, SAMPLE.stat().st_size / 2)
        self.assertIn("partial", self.latune("replay", "--kernel", "cdot", "--repeats", 1).stderr)


class Synthetic(ReportCase):
    def test_devices_with_unequal_sm_counts_are_compared_by_rule(self):
        """The old card's winner has a grid of 80 blocks. On the new one that is another rule."""
        cards = {
            ("synthetic new", "sm_100", 80): {1: 1.0, 2: 1.5, 4: 1.2, 16: 0.8},
            ("synthetic old", "sm_75", 40): {1: 3.0, 2: 2.0, 4: 2.2},
            ("synthetic small", "sm_86", 10): {1: 9.0, 2: "RuntimeFailedConfig", 4: 4.0},
        }
        for (name, arch, sms), times in cards.items():
            entries = {str(grid): {"grid": grid, "time": time} for grid, time in times.items()}
            content = {**spaces.cache(name), "tune_params_keys": ["grid"], "cache": entries}
            spaces.import_cache(self, {**content, "latune": {"arch": arch}})
            self.sql("UPDATE run SET processors = ? WHERE arch = ?", sms, arch)
            self.sql(
                "UPDATE trial SET grid = ? * (SELECT json_extract(params, '$.grid') FROM config"
                " WHERE id = config_id) WHERE grid IS NULL",
                sms,
            )
        page = self.report()
        self.assertEqual(
            [[cell.split(" | ")[0] for cell in row] for row in page.tables["portability"][1:]],
            [
                ["synthetic old", "–", "fails", "87.5 %"],
                ["synthetic small", "10.0 %", "–", "50.0 %"],
                ["synthetic new", "unknown", "unknown", "–"],
            ],
        )
        self.assertEqual(page.tables["side-by-side"][1][-1], "50.0 % at worst | grid=4")

    def test_the_sizes_of_a_users_kernel_share_a_line_and_the_largest_is_on_the_roofline(self):
        (self.dir / "k.c").write_text("void k(char *x, int n) { while (n--) x[n] = 1; }")
        command = "sweep --source k.c --kernel k --arg out:char:SIZE_X --arg int:SIZE_X --bytes 8"
        sizes = [100, 200, 300, 400, 500]
        for size in sizes:
            self.latune(*command.split(), "--volume", size, "--flops", size)
        self.report()
        self.assertEqual(len(list(self.dir.glob("out/*/*against-volume*.tsv"))), 1)
        line = self.series("k-bandwidth-against-volume")[0]
        self.assertEqual((line.style, [row[0] for row in line.rows]), ("line", sizes))
        [(intensity, _, _)] = self.series("k-roofline")[1].rows
        self.assertAlmostEqual(intensity, 500 / 8, 2)
        self.latune(*command.split(), "--volume", 300, "-DOTHER")
        self.report()
        self.assertEqual(self.series("k-bandwidth-against-volume")[0].style, "points")

    def test_an_imported_space_gets_its_knobs_its_curves_and_a_word_on_counters(self):
        spaces.import_cache(self)
        self.latune("replay", "--strategy", "local", "--budget", 10, "--repeats", 3)
        self.report()
        self.assertIn("No counters were recorded on synthetic A100", self.kernel_page().text)
        self.assertEqual(len(list(self.dir.glob("out/*/*.tsv"))), len(spaces.KNOBS) + 3)
        along_tile = self.series("synthetic-64x32-time-against-tile")[0].rows
        for tile, row in enumerate(along_tile, 1):
            self.assertAlmostEqual(row[1], 1000 * spaces.synthetic_time(48, tile, "b"), 3)
        (curve,) = self.series("synthetic-64x32-replayed-searches-synthetic-a100")
        self.assertEqual(curve.title, "local")

    @unittest.skipUnless(BROWSER, "Chromium is not installed")
    def test_a_long_table_shows_a_part_but_sorts_and_filters_all(self):
        lines = ["tunecache\t1.1.0\tsynthetic\tcpu_arch=x86_64,gpu_arch=sm_90", ""]
        lines += [
            "volume\tname\taux\tblock.x\tblock.y\tblock.z\tgrid.x\tgrid.y\tgrid.z\tshared_bytes"
        ]
        lines[-1] += "\ttime\tcomment"
        lines += [
            f"8x8x8x8\tk\trow={i:04}\t32\t1\t1\t1\t1\t1\t0\t{i}e-6\t#" for i in range(1, 1201)
        ]
        (self.dir / "long.tsv").write_text("\n".join(lines) + "\n")
        self.latune("import", "long.tsv", "--device", "synthetic")
        self.report()
        self.assertEqual(
            self.browse(IN_A_LONG_TABLE),
            {
                "first": [500, "1.00", "Show more (500 of 1200 rows)"],
                "slowest": [500, "1200.00", "Show more (500 of 1200 rows)"],
                "more": [1000, "1200.00", "Show more (1000 of 1200 rows)"],
                "filtered": [1, "7.00", ""],
            },
        )

    def test_each_format(self):
        self.latune("sweep", *SMALL, "--block", "32,64")
        for name, magic in [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<?xml")]:
            self.report("--format", name)
            images = [a for a in self.kernel_page().addresses if a.endswith(name.lower())]
            self.assertGreaterEqual(len(images), 4)
            for image in images:
                self.assertTrue(
                    (self.dir / "out/latune-report" / image).read_bytes().startswith(magic)
                )

    def test_each_kernel_has_one_page_whose_name_is_safe_and_its_own(self):
        same_hash = ["maTRixVECtoRproducT_tIled", "matrIxVEctorpRODuCt_tILEd"]
        long = ["x" * 300 + "a", "x" * 300 + "b"]
        stems = ["k", "K", "k2", "k_", "k/", "../k", "größe", "index", HOSTILE, *same_hash, *long]
        for kernel in [*stems, "k<2>"]:
            spaces.import_cache(self, spaces.cache() | {"kernel_name": kernel})
        links = [each for each in self.report().addresses if each.endswith(".html")]
        self.assertEqual((len(links), len(set(links))), (len(stems), len(stems)))
        for link in links:
            self.assertRegex(link, r"\Alatune-report/kernel-[a-z0-9_-]{1,80}\.html\Z")
        self.assertCountEqual(
            self.dir.glob("out/*/*.html"), [self.dir / "out" / each for each in links]
        )
        self.assertEqual(sum(link.endswith("-2.html") for link in links), 1)
        self.assertIn("k<2> at", Page(self.dir / "out/latune-report/kernel-k.html").text)

    def test_many_kernels_get_several_rooflines(self):
        (self.dir / "k.c").write_text("void k(char *x) { *x = 1; }")
        command = "sweep --source k.c --kernel k --arg out:char:1 --volume 1 --bytes 8 --flops 8"
        self.latune(*command.split())
        for number in range(20):
            shutil.copy(self.dir / "t.db", self.dir / f"{number}.db")
            self.sql(f"UPDATE run SET uid = 'u{number}'", db=f"{number}.db")
            self.sql(f"UPDATE tuning_key SET kernel = 'k{number}'", db=f"{number}.db")
        self.latune("merge", *(f"{number}.db" for number in range(20)), "--db", "all.db")
        self.report("--db", "all.db")
        plots = [self.series(path.stem) for path in self.dir.glob("out/*/all-*roofline*.tsv")]
        self.assertCountEqual([len(points.rows) for _, points, *_ in plots], [18, 2])

    def test_the_distribution_rises_only_at_the_candidates_times(self):
        spaces.import_cache(self, spaces.cache(time=lambda block, *_: 1 if block == 16 else 2))
        self.report()
        rows = self.series("synthetic-64x32-all-candidates")[0].rows
        self.assertEqual(
            [max(y for x, y, _ in rows if x == 1), min(y for x, y, _ in rows if x == 2)], [20, 20]
        )

    def test_names_stay_text(self):
        for device in ["one", "two"]:
            text = json.dumps(spaces.cache(HOSTILE + device))
            for name in ['"synthetic"', '"tile"', '"b"']:
                text = text.replace(name, json.dumps(HOSTILE + name[1]))
            spaces.import_cache(self, json.loads(text))
        self.latune("replay", "--repeats", 1, "--budget", 2)
        self.sql("UPDATE curve SET strategy = ?", HOSTILE)
        self.sql("UPDATE tuning_key SET volume = ?1, variant = ?1, precision = ?1", HOSTILE)
        self.assertIn(HOSTILE, self.report().text)
        self.assertEqual(list(self.dir.rglob("ran")), [])
        for path in self.dir.glob("out/**/*.*"):
            self.assertRegex(path.name, r"^[a-z0-9][a-z0-9_-]*\.\w+$")
            if path.suffix == ".svg":
                self.assertIn("`touch ran`", "".join(ElementTree.parse(path).getroot().itertext()))
            elif path.suffix != ".tsv":
                self.assertNotIn(
                    "touch ran" if path.suffix == ".gp" else "<script>`", path.read_text()
                )

    def test_a_failure_leaves_the_previous_report_whole(self):
        spaces.import_cache(self)
        command = ["report", "--out", "out"]
        self.refuses(command, 1, "gnuplot", "install", env={"PATH": "/nonexistent"})
        self.report()
        (self.dir / "gnuplot").write_text("#!/bin/sh\necho synthetic fault >&2; exit 1\n")
        (self.dir / "gnuplot").chmod(0o755)
        self.refuses(command, 1, "synthetic fault", env={"PATH": str(self.dir)})
        self.refuses(
            [*command, "--device", "H100"], 1, "kernels synthetic", "devices synthetic A100"
        )

    def test_other_files_in_the_directory_are_safe(self):
        self.latune("sweep", *SMALL, "--block", 32)
        (self.dir / "index.html").write_text("my own page")
        self.refuses(["report", "--out", "."], 1, "not a latune report")
        (self.dir / "index.html").unlink()
        self.latune("report", "--out", ".")
        self.latune("report", "--out", ".")
        self.assertEqual(
            sorted(p.name for p in self.dir.iterdir()), ["index.html", "latune-report", "t.db"]
        )


if __name__ == "__main__":
    skip_without_gnuplot()
    unittest.main()
