"""Sections that `#pragma tuner` marks. With no offloading compiler they run on the host."""

import shutil
import sys
import unittest

import latune
from latune.utils.directives import Code, Cxx, Fortran, OpenACC, OpenMP, process_directives
from support import SKIPPED
from synthetic import PythonCase, np

PROGRAM = """#include <unistd.h>
#define ROWS 20
int main() {
  #pragma tuner initialize
  const float factor = 3;
  usleep(PAUSE);
  #pragma tuner stop
  #pragma tuner start scale a(float*:ROWS,WIDTH) \\
      b(float*:1000) n(int:ROWS,WIDTH)
  %s
  for (int i = 0; i < n; i++) b[i] = factor * a[i];
  #pragma tuner stop
  #pragma tuner start count counts(int*:4) step(double:2)
  for (int i = 0; i < 4; i++) counts[i] += factor * step;
  #pragma tuner stop
}"""
LOOPS = [
    (OpenMP, "#pragma omp target teams distribute parallel for num_teams(groups)", []),
    (OpenACC, "#pragma acc parallel loop num_gangs(groups)", ["-fopenacc"]),
]
SIZES = {"WIDTH": 50, "PAUSE": 0}


class Directives(PythonCase):
    def test_a_section_is_tuned_and_checked(self):
        for kind, loop, flags in LOOPS:
            sources, arguments = process_directives(Code(kind(), Cxx()), PROGRAM % loop, SIZES)
            a, b, n = arguments["scale"]
            self.assertEqual((a.shape, b.dtype, n), ((1000,), np.float32, 1000))
            options = {"answer": [None, 3 * a, None], "compiler": "g++", "compiler_options": flags}
            rows, _ = latune.tune_kernel(
                "scale", sources["scale"], 0, [a, b, n], {"groups": [1, 2]}, **options, quiet=True
            )
            self.assertEqual([row.get("detail") for row in rows], [None, None])

    def test_the_initialization_runs_and_is_not_timed(self):
        sizes = SIZES | {"PAUSE": 2000}
        sources, arguments = process_directives(Code(OpenACC(), Cxx()), PROGRAM % "", sizes)
        given = "count", sources["count"], 0, arguments["count"]
        counts, _ = latune.run_kernel(*given, {"U": 1})
        self.assertEqual(counts.tolist(), (arguments["count"][0] + 6).tolist())
        (row,), _ = latune.tune_kernel(*given, {"U": [1]}, quiet=True)
        self.assertLess(row["time"], 1)

    def test_nvidias_compiler_gets_none_of_gccs_own_options(self):
        stand_in = self.dir / "nvc++"
        stand_in.write_text(
            '#!/bin/sh\ncase "$*" in *-iquote*|*-Wno-*|*-fopenmp*|*.ii*) exit 1;; esac\nexec g++ "$@"'
        )
        stand_in.chmod(0o755)
        sources, arguments = process_directives(Code(OpenACC(), Cxx()), PROGRAM % "", SIZES)
        a, b, _ = latune.run_kernel(
            "scale", sources["scale"], 0, arguments["scale"], {"U": 1}, compiler=str(stand_in)
        )
        np.testing.assert_array_equal(b, 3 * a)

    def test_what_cannot_be_understood_is_named(self):
        with self.assertRaisesRegex(latune.ArgumentError, "Fortran"):
            Code(OpenACC(), Fortran())
        for heading, part in [
            ("a(float*:4)", "has no name"),
            ("f a:float", "'a:float'"),
            ("f a(float*:MISSING)", "'MISSING'"),
            ("f a(float*)", "needs a length"),
        ]:
            with self.assertRaisesRegex(latune.ArgumentError, part):
                source = f"#pragma tuner start {heading}\n#pragma tuner stop"
                process_directives(Code(OpenMP(), Cxx()), source)


if __name__ == "__main__":
    if not shutil.which("g++"):
        sys.exit(SKIPPED)
    unittest.main()
