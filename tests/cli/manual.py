"""The manual's code blocks. A word after a block's language says how it is checked."""

import re
from pathlib import Path
from typing import NamedTuple

from support import LATUNE, ROOT, Case

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


class Block(NamedTuple):
    page: Path
    kind: str
    text: str


BLOCKS = [
    Block(page, kind, text)
    for page in PAGES
    for kind, text in re.findall(r"^```([^\n]*)\n(.*?)^```", page.read_text(), re.S | re.M)
]


def blocks(kind):
    return [block for block in BLOCKS if block.kind == kind]


class ManualCase(Case):
    def follow(self, block):
        """Runs a block where its page's earlier ones ran: a stand-in for a built checkout."""
        home = self.dir / block.page.stem
        if not home.exists():
            home.mkdir()
            for name in ("data", "examples", "include"):
                (home / name).symlink_to(ROOT / name)
            (home / "build").symlink_to(Path(LATUNE).parent)
        env = {
            "HOME": str(home),
            "LATUNE_DB": str(home / "default.db"),
            "PATH": f"{Path(LATUNE).parent}:{self.env['PATH']}",
            "PYTHONPATH": str(Path(LATUNE).parent / "python"),
        }
        script = f'cd "$HOME"\n{block.text}'
        return self.run_program("bash", "-euo", "pipefail", "-c", script, env=env)
