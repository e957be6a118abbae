"""How much memory an import needs, and what it does when there is too little."""

import gzip
import json
import subprocess
import unittest
from pathlib import Path

from support import LATUNE, Case, run_or_skip

LABELS = ["--device", "synthetic A100"]
NAMES = ["--kernel", "synthetic", "--volume", "64"]
SANITIZED = b"__asan_init" in Path(LATUNE).read_bytes()
SAMPLES = [0.123456789012345 + i for i in range(32)]


def cache(rows, **more):
    entries = {
        f"{i // 100},{i % 100}": {
            "a": i // 100,
            "b": i % 100,
            "time": 1 + i,
            "times": SAMPLES,
            **more,
        }
        for i in range(rows)
    }
    return json.dumps({"tune_params_keys": ["a", "b"], "cache": entries})


def t4(rows):
    shared = {"times": {"runtimes": SAMPLES}, "invalidity": "correct"}
    shared["measurements"] = [{"name": "time", "value": 1}]
    results = [{"configuration": {"a": i // 100, "b": i % 100}, **shared} for i in range(rows)]
    return json.dumps({"results": results})


def tunecache(rows):
    heading = "tunecache\n\nvolume\tname\taux\tblock.x\tblock.y\tgrid.x\ttime\tcomment\n"
    row = "8x8x8x8\tN4demo4AxpyILi{}EEE\t" + "option=1," * 50 + "\t64\t1\t9\t1e-6\t# synthetic\n"
    return heading + "".join(map(row.format, range(rows)))


@unittest.skipIf(SANITIZED, "the sanitizer's own memory is past any such limit")
class Memory(Case):
    def run_within(self, kib, *arguments):
        """Imports `in` into a new database, with a limit on all the memory that it can write."""
        (self.dir / "t.db").unlink(missing_ok=True)
        command = ["sh", "-c", f'ulimit -d {kib}; exec "$@"', "sh", LATUNE, "import", "in"]
        return subprocess.run(
            [*command, *LABELS, *arguments],
            cwd=self.dir,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
        )

    def least_kib(self):
        """What the smallest import needs, to the next 256 KiB."""
        (self.dir / "in").write_text(cache(1))
        return next(
            k for k in range(256, 1 << 16, 256) if not self.run_within(k, *NAMES).returncode
        )

    def test_it_needs_less_than_three_times_the_unpacked_size(self):
        least = self.least_kib()
        for content, packed, arguments in [
            (cache(8000), False, NAMES),
            (cache(8000), True, NAMES),
            (t4(8000), False, NAMES),
            (tunecache(8000), False, []),
        ]:
            with self.subTest(content[:20], packed=packed):
                data = content.encode()
                (self.dir / "in").write_bytes(gzip.compress(data, 1) if packed else data)
                result = self.run_within(least + 3 * len(data) // 1024, *arguments)
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertEqual(self.count("trials"), 8000)

    def test_too_little_is_named_and_never_shortens_a_row(self):
        least, log, outcomes = self.least_kib(), "x" * 300_000, set()
        for content, arguments in [
            (cache(4, comment=log), NAMES),
            (tunecache(4).replace("# synthetic", log), []),
        ]:
            (self.dir / "in").write_text(content)
            for kib in range(least, least + 9000, 200):
                result = self.run_within(kib, *arguments)
                outcomes.add((content[0], result.returncode))
                if result.returncode:
                    self.assertIn("out of host memory", result.stderr)
                else:
                    extras = self.sql("SELECT extra FROM trials")
                    self.assertEqual(
                        [json.loads(e)["comment"] == log for (e,) in extras], [True] * 4
                    )
        self.assertEqual(outcomes, {("{", 0), ("{", 1), ("t", 0), ("t", 1)})


if __name__ == "__main__":
    run_or_skip()
