"""`export --format header`: programs that include the header are compiled and run."""

import json
import re
import shutil
import unittest

import spaces
from support import LATUNE, ROOT, Case

STRICT = "-Wall -Wextra -Wconversion -Wshadow -pedantic -Werror -trigraphs".split()
HEADER = ["export", "--format", "header", "--out", "tuned.h"]
SOURCE = """#include <unistd.h>
void fill(int *out, int n) { usleep(TILE == n ? 100 : 3000); out[0] = 1; }
"""


class Header(Case):
    def printed_by(self, *statements):
        """The header is included twice, beside a knob's macro, as C and as C++."""
        self.latune(*HEADER)
        includes = '#include <stdio.h>\n#define TILE 1\n#include "tuned.h"\n#include "tuned.h"\n'
        body = "".join(f"{statement};\n" for statement in statements)
        (self.dir / "use.c").write_text(f"{includes}int main(void) {{\n{body}}}\n")
        outputs = set()
        for compiler in (["cc", "-std=c99"], ["c++", "-std=c++11", "-xc++"]):
            self.run_program(*compiler, *STRICT, "use.c")
            outputs.add(self.run_program("./a.out").stdout)
        (output,) = outputs
        return output

    def sweep(self, *flags, source=SOURCE):
        (self.dir / "fill.c").write_text(source)
        command = (
            "sweep --device cpu --source fill.c --kernel fill --knob TILE=1,2,16 --arg out:int:1"
        )
        self.latune(*command.split(), *flags)

    def test_only_a_tuned_device_and_size_get_a_winner(self):
        self.sweep("--volume", "2,16", "--arg", "int:SIZE_X")
        [(device,)] = self.sql("SELECT DISTINCT device FROM tunings")
        own = json.dumps(device)
        calls = {
            f"pick_fill({own}, 2)": 2,
            f"pick_fill({own}, 16)": 16,
            f"pick_fill({own}, 15)": 1,
            'pick_fill("another", 16)': 1,
            "pick_fill(NULL, 16)": 1,
            f"nearest_fill({own}, 3)": 2,
            f"nearest_fill({own}, 9)": 16,
            'nearest_fill("another", 16)': 1,
        }
        printed = self.printed_by(*(f'printf("%d ", tuned_{call}->knob_TILE)' for call in calls))
        self.assertEqual(list(map(int, printed.split())), list(calls.values()))

    def nearest(self, *sizes):
        [(device,)] = self.sql("SELECT DISTINCT device FROM tunings")
        calls = [f"tuned_nearest_fill({json.dumps(device)}, {size})->knob_TILE" for size in sizes]
        return list(map(int, self.printed_by(*(f'printf("%d ", {c})' for c in calls)).split()))

    def test_only_a_winner_that_passed_at_an_awkward_size_is_offered_for_others(self):
        self.sweep("--volume", 16, "--arg", "int:SIZE_X", "--constraint", "SIZE_X % TILE == 0")
        self.assertEqual(self.nearest(16, 15), [16, 1])
        self.sweep("--volume", 2, "--arg", "int:SIZE_X")
        self.assertEqual(self.nearest(16, 15), [16, 2])

    def test_a_run_that_records_neither_size_nor_files_serves_only_its_own_size(self):
        self.sweep("--volume", 16, "--arg", "int:SIZE_X")
        members = "'$.other_sizes', '$.folder', '$.files'"
        self.sql(f"UPDATE run_context SET usage = json_remove(usage, {members})")
        self.assertEqual(self.nearest(16, 15), [16, 1])
        self.assertIn("--retune", self.latune(*HEADER).stderr)

    def test_a_winner_is_refused_once_its_source_or_a_header_has_changed(self):
        own = ["--volume", 16, "--arg", "int:SIZE_X"]
        (self.dir / "more.h").write_text("enum { MORE = 1 };\n")
        source = f'#if TILE == 16\n#include "more.h"\n#endif\n{SOURCE}'
        self.sweep(*own, source=source)
        (self.dir / "fill.c").write_text(source + "\n", newline="\r\n")
        self.assertEqual(self.latune(*HEADER).stderr, "")
        (self.dir / "more.h").write_text("enum { MORE = 2 };\n")
        self.refuses(HEADER, 1, "more.h has changed", "sweep again")
        self.sweep(*own, source=source)
        self.assertEqual(self.nearest(15), [16])
        (self.dir / "fill.c").write_text(source + "int more;\n")
        self.refuses(HEADER, 1, "fill.c has changed", "sweep again")
        (self.dir / "elsewhere").mkdir()
        command = ["env", "-C", "elsewhere", LATUNE, *HEADER]
        self.assertIn("fill.c has changed", self.run_program(*command, status=1).stderr)

    def test_without_the_source_the_winners_must_be_for_one_version_of_it(self):
        self.sweep("--volume", 16, "--arg", "int:SIZE_X")
        self.sweep("--volume", 2, "--arg", "int:SIZE_X", source=SOURCE + "int more;\n")
        (self.dir / "fill.c").unlink()
        self.assertIn("changed between the sweeps", self.latune(*HEADER, status=1).stderr)
        self.assertIn("fill.c is not here", self.latune(*HEADER, "--volume", 2).stderr)

    def test_the_database_does_not_name_the_home_folder(self):
        self.env["HOME"] = str(self.dir)
        (self.dir / "include").mkdir()
        (self.dir / "include/more.h").write_text("enum { MORE = 1 };\n")
        flags = ["--volume", 16, "--arg", "int:SIZE_X", "-I", self.dir / "include"]
        self.sweep(*flags, source=f"#include <more.h>\n{SOURCE}")
        self.assertNotIn(self.dir.name.encode(), (self.dir / "t.db").read_bytes())
        (self.dir / "include/more.h").write_text("enum { MORE = 2 };\n")
        command = ["env", "-C", "/", LATUNE, *HEADER[:3]]
        self.assertIn("more.h has changed", self.run_program(*command, status=1).stderr)

    def test_two_winners_for_one_place_are_refused_until_one_is_chosen(self):
        for n in (2, 16):
            self.sweep("--volume", 1, "--arg", f"int:{n}")
        variants = [variant for (variant,) in self.sql("SELECT variant FROM tunings")]
        self.refuses(HEADER, 2, *variants, "--variant")
        self.latune(*HEADER, "--variant", variants[0])

    def test_every_built_in_winner_of_the_sample_data(self):
        shutil.copy(ROOT / "data/hopper.db", self.dir / "t.db")
        rows = self.sql(
            "SELECT device, kernel, precision, variant, volume, params FROM tunings"
            " WHERE precision <> 'unknown'"
        )
        statements, expected = [], ""
        for device, kernel, precision, variant, volume, params in rows:
            name = "_".join(re.findall(r"\w+", f"{kernel} {precision} {variant}"))
            call = f'tuned_pick_{name}("{device}", {volume.replace("x", ", ")})'
            statements.append(f'printf("%d %s\\n", {call}->knob_block, {call}->knob_grid)')
            expected += "{block} {grid}\n".format(**json.loads(params))
        self.assertEqual(self.printed_by(*statements), expected)

    def test_each_type_of_knob_and_a_space_with_no_size(self):
        point = {"int": True, "real": 0.1, "long": 2**40 + 1, "a b": -3, "a-b": "x"}
        for device, real in [("synthetic one", 0.1), ("synthetic two", 2)]:
            entries = {"only": point | {"real": real, "time": 1}}
            content = {"tune_params_keys": list(point), "tune_params": {}, "cache": entries}
            spaces.import_cache(self, spaces.cache(device) | content)
        self.sql("UPDATE tuning_key SET volume = 'unknown'")
        printed = self.printed_by(
            'const tuned_knobs_synthetic *k = tuned_pick_synthetic("synthetic two", 77)',
            'printf("%d %g %lld %d %s", k->knob_int, k->knob_real, k->knob_long, k->knob_a_b, k->knob_a_b_2)',
            'printf(" %d", tuned_table_synthetic[1].knob_real == 0.1)',
        )
        self.assertEqual(printed, f"1 2 {2**40 + 1} -3 x 1")

    def test_names_stay_text(self):
        hostile = spaces.HOSTILE + ' */ ??/ é1 $N\n#error no\n"); int x = ('
        text = json.dumps(spaces.cache("synthetic"))
        for name in ['"synthetic"', '"tile"', '"b"']:
            text = text.replace(name, json.dumps(hostile + name[1]))
        spaces.import_cache(self, json.loads(text))
        self.sql("UPDATE tuning_key SET device = ?1, variant = ?1, precision = ?1", hostile)
        header = self.latune(*HEADER[:3]).stdout
        table = header.split("static const ")[1].split()[1].removesuffix("[]")
        printed = self.printed_by(f'printf("%s|%s", {table}[1].device, {table}[1].knob_mode)')
        self.assertEqual(printed, f"{hostile}|{hostile}b")


if __name__ == "__main__":
    unittest.main()
