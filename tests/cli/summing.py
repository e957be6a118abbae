"""Sweeps of the synthetic kernel in tests/support/synthetic_sum.cuh, as C on the CPU device."""

import json
import shutil

from support import ROOT, Case


def sum_sweep(count=512, knob="U=1,2,4,8"):
    return [
        *f"sweep --source sum.c --kernel sum --knob {knob} --deadline 0.25".split(),
        *f"--arg out:int:1 --arg in:int:512:fill=1 --arg int:{count} --arg int:0".split(),
    ]


class SourceCase(Case):
    def setUp(self):
        super().setUp()
        shutil.copyfile(ROOT / "tests/support/synthetic_sum.cuh", self.dir / "sum.c")
        for u in range(1, 65):
            self.plant(u, "NONE")

    def write(self, name, text):
        (self.dir / name).parent.mkdir(exist_ok=True)
        (self.dir / name).write_text(text)

    def plant(self, u, fault, when="1"):
        self.write(f"planted_{u}.h", f"#define FAULT {fault}\n#define WHEN ({when})\n")

    def flags(self, *arguments, **options):
        return self.latune(*arguments, **options).stdout.splitlines()[-1]

    def statuses(self, knob="U"):
        """Of the latest run's trials, by the value of a knob."""
        rows = self.sql(
            "SELECT params, status FROM trials WHERE run_id = (SELECT max(id) FROM run)"
        )
        return {json.loads(params)[knob]: status for params, status in rows}

    def stored(self):
        return sorted(json.loads(row[0])["U"] for row in self.sql("SELECT params FROM tunings"))
