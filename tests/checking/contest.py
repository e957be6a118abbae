"""Letting each candidate race the slow default alone, and scoring who wins."""

import importlib.util
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import SKIPPED, Case

LEAST_SHARE_OF_RIGHT = 0.97


def require(*modules):
    for module in modules:
        if not importlib.util.find_spec(module):
            print("skipped: needs", module)
            sys.exit(SKIPPED)


class Contest(Case):
    def new_database(self):
        return Path(tempfile.mkdtemp(dir=self.dir), "t.db")

    def outcome(self, db, name):
        """Gives "won", "slower" or the status of the candidate's trial, and that trial's detail."""
        [(winner,)] = self.sql("SELECT params FROM tunings", db=db)
        trials = self.sql("SELECT params, status, detail FROM trials ORDER BY trial_id", db=db)
        *_, (status, detail) = (row[1:] for row in trials if json.loads(row[0])["VARIANT"] == name)
        if json.loads(winner)["VARIANT"] == name:
            return "won", detail
        return "slower" if status == "ok" else status, detail

    def sweep(self, kind, name, source, *options):
        """Nothing on this command line is about checking."""
        db = self.new_database()
        command = ["--source", source, "--kernel", kind.name, "--knob", f"VARIANT=plain,{name}"]
        command += ["--volume", "x".join(map(str, kind.volume)), "--db", db, *options]
        self.latune("sweep", *command, *(f"--arg={each}" for each in kind.arguments.split()))
        return self.outcome(db, name)

    def hold(self, kinds, race, jobs):
        """`race(kind, name)` gives an outcome. One that a busy machine left undecided is repeated."""
        entries = [(kind, name) for kind in kinds for name in kind.candidates]
        with ThreadPoolExecutor(jobs) as pool:
            outcomes = list(pool.map(lambda entry: race(*entry), entries))
        right, wrong = [], []
        for (kind, name), first in zip(entries, outcomes, strict=True):
            outcome, detail = race(kind, name) if first[0] == "slower" else first
            label = f"wrong on {kind.wrong[name]}" if name in kind.wrong else "right"
            verdict = "MISJUDGED" if (outcome == "won") == (name in kind.wrong) else ""
            print(
                f"{kind.name:16}{name:25}{label:24}{outcome:7}{verdict:10}{detail or ''}".rstrip()
            )
            (wrong if name in kind.wrong else right).append(outcome)
        print(
            f"{right.count('won')} of {len(right)} right candidates won, and {wrong.count('won')} of {len(wrong)} wrong ones",
            flush=True,
        )
        self.assertLessEqual(
            {*right, *wrong}, {"won", "wrong"}, "the check did not decide them all"
        )
        self.assertEqual(wrong.count("won"), 0)
        self.assertGreaterEqual(right.count("won"), LEAST_SHARE_OF_RIGHT * len(right))
