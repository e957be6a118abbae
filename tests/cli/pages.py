"""Writing a report, and reading its tables and plots."""

import json
import re
import shutil
import sys
from html.parser import HTMLParser
from typing import NamedTuple

from support import SKIPPED, Case

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
STYLES = "line", "ring", "limit", "curve", "points", "dots", "names"


def skip_without_gnuplot():
    if not shutil.which("gnuplot"):
        print("skipped: gnuplot is not installed")
        sys.exit(SKIPPED)


class Series(NamedTuple):
    title: str
    style: str
    rows: list


class Page(HTMLParser):
    """`tables` maps each table's id or class to its rows, as lists of cell texts."""

    def __init__(self, path):
        super().__init__()
        self.tables, self.rows, self.text, self.addresses, self.ids = {}, None, "", [], set()
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.addresses += [attrs[name] for name in ["href", "src", "data"] if name in attrs]
        self.ids.add(attrs.get("id"))
        if tag == "table":
            self.rows = self.tables.setdefault(attrs.get("id") or attrs.get("class"), [])
        elif tag == "tr":
            self.rows.append([])
        elif tag in ["td", "th"]:
            self.rows[-1].append("")
        elif tag == "br":
            self.handle_data(" | ")

    def handle_endtag(self, tag):
        if tag == "table":
            self.rows = None

    def handle_data(self, data):
        self.text += data
        if self.rows and self.rows[-1]:
            self.rows[-1][-1] += data.replace("\n", "")


class ReportCase(Case):
    def report(self, *arguments):
        self.assertEqual(
            self.latune("report", "--out", "out", *arguments).stdout, "out/index.html\n"
        )
        return Page(self.dir / "out/index.html")

    def browse(self, script, page="index.html"):
        index = self.dir / "out" / page
        index.write_text(index.read_text().replace("</body>", script))
        options = ["--headless", "--no-sandbox", "--virtual-time-budget=20000", "--dump-dom"]
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        dump = self.run_program(
            BROWSER, *options, *offline, f"--user-data-dir={self.dir}/b", index.as_uri()
        )
        return json.loads(re.search(r"SEEN(\{.*\})", dump.stdout)[1])

    def kernel_page(self):
        return Page(min(self.dir.glob("out/latune-report/kernel-*.html")))

    def series(self, plot):
        """A plot's series, with the style that its script gives each."""
        stem = self.dir / "out/latune-report" / plot
        styles = re.findall(r"styles = styles\.' (\d)'", stem.with_suffix(".gp").read_text())
        blocks = stem.with_suffix(".tsv").read_text().split("\n\n\n")[1:]
        found = []
        for style, block in zip(styles, blocks, strict=True):
            head, *rows = (line.split("\t") for line in block.splitlines())
            numbers = [tuple(map(float, row[:3])) for row in rows]
            found.append(Series(head[0].strip('"'), STYLES[int(style)], numbers))
        return found
