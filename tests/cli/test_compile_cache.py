"""The cache of compiled code never stands in for what a compiler would give now."""

import os
import unittest

from summing import SourceCase

SOURCE = "int factor(void);\nvoid k(int *out) { *out = factor() + 0 * U; }"
SWEEP = "sweep --device cpu --source k.c --kernel k --knob U=1,2".split()
# Synthetic: the real compiler, which notes each compile and fails while the file `broken` exists.
WRAPPER = """#!/bin/sh
case " $* " in *" -E "*) ;; *.i" "*)
  echo >> compiles
  case " $* " in *" -DU=2 "*) [ -e broken ] && { echo "error: try later" >&2; exit 1; } ;; esac
esac
exec cc "$@" FLAGS
"""


class CompileCache(SourceCase):
    def setUp(self):
        super().setUp()
        self.write("k.c", SOURCE)
        self.env.update(XDG_CACHE_HOME=str(self.dir / "cache"), CC=str(self.dir / "wrapper"))
        self.wrap("")

    def wrap(self, flags):
        self.write("wrapper", WRAPPER.replace("FLAGS", flags))
        os.chmod(self.dir / "wrapper", 0o755)

    def sweep(self, factor, *options, more=()):
        """It fails unless the kernel gives `factor`."""
        options = [f"--compiler-option={option}" for option in options]
        return self.latune(
            *SWEEP, "--arg", f"out:int:1:expect-fill={factor}", *options, *more
        ).stderr

    def build(self, factor, then, unused=0):
        self.write("h.c", f"int factor(void) {{ return {factor}; }} int unused = {unused};")
        self.run_program("sh", "-c", f"mkdir -p lib && cc -fPIC -c h.c && {then}")

    def test_a_rebuilt_input_of_the_linker_is_used_and_makes_winners_stale(self):
        ways = {
            "true": ["h.o"],
            "ar rc lib/libstatic.a h.o": ["-Llib", "-lstatic"],
            "ar rcT lib/libthin.a h.o": ["lib/libthin.a"],
            "cc -shared h.o -o lib/libso.so": ["-Llib", "-lso", f"-Wl,-rpath,{self.dir}/lib"],
        }
        for then, options in ways.items():
            with self.subTest(then):
                for factor in 2, 3:
                    self.build(factor, then)
                    self.sweep(factor, *options)
                compiles = (self.dir / "compiles").read_text()
                self.build(3, then)
                self.assertIn("tuned already", self.sweep(3, *options))
                self.build(3, then, unused=1)
                self.assertNotIn("tuned already", self.sweep(3, *options))
                self.assertEqual((self.dir / "compiles").read_text(), compiles)

    def test_a_new_library_earlier_on_the_path_is_used(self):
        for factor, folder in (2, "lib"), (3, "."):
            self.build(factor, f"ar rc {folder}/libh.a h.o")
            self.sweep(factor, "-L.", "-Llib", "-lh")

    def test_flags_that_only_a_file_has_count(self):
        self.write("k.c", "enum e { A };\nvoid k(int *out) { *out = sizeof(enum e) + 0 * U; }")
        for size, in_file, in_wrapper in (
            (4, "-O2", ""),
            (1, "-fshort-enums", ""),
            (4, "", "-fno-short-enums"),
        ):
            if in_file:
                self.write("flags", in_file)
            else:
                self.wrap(in_wrapper)
            self.sweep(size, "@flags", more=["--retune"])

    def test_a_failure_lasts_only_for_its_process(self):
        self.build(2, "touch broken")
        self.assertIn("1 did not compile", self.sweep(2, "h.o"))
        (self.dir / "broken").unlink()
        self.sweep(2, "h.o", more=["--retune"])
        self.assertEqual(self.statuses(), {1: "ok", 2: "ok"})


if __name__ == "__main__":
    unittest.main()
