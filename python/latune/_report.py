"""Reports, on disk and in a notebook."""

import base64
import html
import re
from pathlib import Path
from typing import Any

from ._library import PathLike, run_command


class Report:
    """A report on disk. A notebook shows all of its pages, with their plots."""

    def __init__(self, index: Path) -> None:
        self.index = index

    def __repr__(self) -> str:
        return f"Report({str(self.index)!r})"

    def _repr_html_(self) -> str:
        pages = [self.index, *sorted(self.index.parent.glob("latune-report/*.html"))]
        frame = '<iframe sandbox="allow-scripts" style="width:100%;height:40em;border:0" srcdoc="{}"></iframe>'
        return "\n".join(frame.format(html.escape(self_contained(page))) for page in pages)


def self_contained(page: Path) -> str:
    """A notebook's server need not reach the report's folder, so plots go into the page."""

    def embed(match: Any) -> str:
        plot = base64.b64encode((page.parent / match[2]).read_bytes()).decode()
        return f'{match[1]}"data:image/svg+xml;base64,{plot}"'

    text = re.sub(r'(<img [^>]*?src=)"([^"]+\.svg)"', embed, page.read_text(encoding="utf-8"))
    return re.sub(r'(<a [^>]*?)href="[^"]*"', r"\1", text)


def report(
    directory: PathLike, database: PathLike | None = None, kernel: str | None = None
) -> Report:
    """Writes an HTML report, as `latune report` does. It needs gnuplot."""
    run_command("report", out=directory, db=database, kernel=kernel)
    return Report(Path(directory).absolute() / "index.html")
