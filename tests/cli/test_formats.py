"""Every released format opens whole. The files in tests/formats never change."""

import contextlib
import shutil
import sqlite3
import unittest

from support import ROOT, SMALL, Case

FORMATS = ROOT / "tests/formats"
VIEWS = ["tunings", "trials", "metrics", "convergence"]


class Formats(Case):
    def test_stored_databases_are_read_and_written_with_nothing_lost(self):
        self.latune("sweep", *SMALL, "--db", "new.db")
        for version in range(1, self.sql("PRAGMA user_version", db="new.db")[0][0] + 1):
            stored = FORMATS / f"synthetic-{version}.db"
            for name in ("read.db", "written.db"):
                shutil.copyfile(stored, self.dir / name)
            self.latune("merge", "read.db", "--db", f"merged-{version}.db")
            self.assertEqual((self.dir / "read.db").read_bytes(), stored.read_bytes())
            self.latune("merge", "read.db", "--db", "written.db")
            for view in VIEWS:
                with contextlib.closing(sqlite3.connect(self.dir / "read.db")) as old:
                    columns = [row[1] for row in old.execute(f"PRAGMA table_info({view})")]
                query = (
                    f"SELECT {', '.join(c for c in columns if not c.endswith('_id'))} FROM {view}"
                )
                rows = self.sql(query, db="read.db")
                self.assertTrue(rows, view)
                for db in (f"merged-{version}.db", "written.db"):
                    self.assertCountEqual(self.sql(query, db=db), rows)


if __name__ == "__main__":
    unittest.main()
