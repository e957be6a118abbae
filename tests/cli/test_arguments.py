"""The types, contents and comparisons of a problem's arguments, and the types of its knobs."""

import json
import struct
import unittest

from summing import SourceCase


def npy(descr, count, data):
    descr = descr if descr.startswith("[") else repr(descr)
    header = (
        f"{{'descr': {descr}, 'fortran_order': False, 'shape': ({count},), }}".ljust(117) + "\n"
    )
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


class Arguments(SourceCase):
    def command(self, source, *specs, knob="U=1,2,3"):
        self.write("k.c", source)
        return [
            "sweep",
            "--source",
            "k.c",
            "--kernel",
            "k",
            "--knob",
            knob,
            *(f"--arg={spec}" for spec in specs),
        ]

    def right(self, *command):
        self.latune(*command)
        return sorted(u for u, status in self.statuses().items() if status == "ok")

    def test_values_arrive_with_their_types(self):
        source = """#include <string.h>
        typedef struct { char c; double d; short s; } record;
        typedef struct { _Alignas(8) float x; float y; } float2;
        void k(double *out, unsigned long a, unsigned short h, float2 v, record r, const unsigned short *b) {
          const double got[] = {a, h, v.x, v.y, r.c, r.d, r.s, b[3]};
          memcpy(out, got, sizeof got);
        }"""
        expected = struct.pack("8d", 2**40, 0x3E00, 1.5, -2, 7, 0.25, -9, 0x4040)
        (self.dir / "expected.npy").write_bytes(npy("<f8", 8, expected))
        specs = [
            "ulong:1<<40",
            "half:1.5",
            "float2:1.5,-2",
            "{char:7;double:0.25;short:-9}",
            "in:bfloat16:4:fill=i",
        ]
        self.assertEqual(
            self.right(
                *self.command(source, "out:double:8:expect=expected.npy", *specs, knob="U=1")
            ),
            [1],
        )

    def test_a_data_file_must_have_the_arguments_type_and_size(self):
        command = self.command("void k(int *x) { *x += U; }", "inout:int:2:x.npy")
        for content, part in [
            (npy("<f4", 2, bytes(8)), "<f4"),
            (npy("<i4", 3, bytes(12)), "12 bytes"),
        ]:
            (self.dir / "x.npy").write_bytes(content)
            self.refuses(command, 1, "x.npy", part)

    def test_complex_numbers_and_records_fill_vectors_of_their_parts(self):
        source = "void k(double *y, const %s *x) { for (int i = 0; i < 4; i++) y[i] = x[i]; }"
        record = "[(('s0', 'x'), '<f4'), ('y', '<f4')]"
        for descr, element in ("<c8", "float"), ("<c16", "double"), (record, "float"):
            (self.dir / "z.npy").write_bytes(
                npy(descr, 2, struct.pack("4" + element[0], 1, 2, 3, 4))
            )
            specs = "out:double:4:expect-fill=i+1", f"in:{element}2:2:z.npy"
            self.assertEqual(
                self.right(*self.command(source % element, *specs, knob="U=1"), "--retune"), [1]
            )
        for descr, element, part in [
            ("<c16", "float", "astype('<c8')"),
            (">c8", "float", "astype('<c8')"),
            ("<c8", "double", "astype('<c16')"),
            ("<c8", "int", "z.real, z.imag"),
            ("[('x', '<f4'), ('n', '<i4')]", "float", "'<i4'"),
        ]:
            (self.dir / "z.npy").write_bytes(npy(descr, 2, bytes(16)))
            command = self.command(source % element, "out:double:4", f"in:{element}2:2:z.npy")
            self.refuses(command, 1, "z.npy", part)

    def test_each_argument_has_its_own_tolerance(self):
        source = "void k(float *x, float *y) { *x = 100 + U; *y = U / 100.0f; }"
        for x, y, right in [
            ("", ":atol=1", [1]),
            (":rtol=0.015", ":atol=1", [1, 2]),
            (":atol=5", ":atol=0.015", [1, 2]),
        ]:
            self.assertEqual(
                self.right(*self.command(source, f"out:float:1{x}", f"out:float:1{y}")), right
            )

    def test_huge_markers_do_not_excuse_errors_in_the_other_numbers(self):
        source = """void k(float *x) {
          for (int i = 0; i < 100; i++) x[i] = i % 2 ? -1e9f : U == 3 ? 2 : 1 + U * 1e-6f;
        }"""
        self.assertEqual(self.right(*self.command(source, "out:float:100")), [1, 2])

    def test_settings_that_would_do_nothing_are_refused(self):
        source = "void k(int *x, int *y) { *x = 1; }"
        self.refuses(self.command(source, "out:int:1", "in:int:1:expect-fill=1"), 2, "is written")
        self.refuses(self.command(source, "out:int:SIZE_X", "in:int:1"), 2, "--volume")

    def test_an_integer_must_fit_its_type_however_it_is_written(self):
        for spec in ("int:3000000000", "int:3e9", "long:1e19", "in:int:1:fill=3e9"):
            command = self.command("void k(int *x, ...) { *x = 1; }", "out:int:1", spec)
            self.refuses(command, 2, "argument 2")

    def test_arguments_suit_a_default_block_that_is_not_listed(self):
        command = "sweep --source k.cu --kernel k --volume 4096 --dry-run --format json".split()
        plan = self.latune(*command, "--knob=BLOCK_X=32,64", "--arg=out:char:max(BLOCK_X)").stdout
        self.assertEqual(json.loads(plan)[0]["memory_bytes"], 256)
        self.refuses([*command, "--knob=BLOCK_X=64", "--arg=int:BLOCK_X"], 2, "use max(BLOCK_X)")
        own = ["--knob=W=32,64", "--block-size=W", "--arg=int:max(BLOCK_X)"]
        self.refuses(command + own, 2, "use max(KNOB)")

    def test_scratch_is_not_compared_and_partial_sums_are_added_up(self):
        source = """void k(int *scratch, float *sums, const float *in) {
          *scratch = U;
          for (int i = 0; i < 64 / U * U; i++) sums[i % U] += in[i];
        }"""
        command = self.command(
            source, "scratch:int:1", "sum:float:max(U)", "in:float:64", knob="U=1,2,3,4"
        )
        self.assertEqual(self.right(*command), [1, 2, 4])

    def test_a_reference_kernel_judges_the_default_too(self):
        self.write("plain.c", "void plain(int *x) { *x = 4; }")
        source = "void k(int *x) { *x = U * U; }"
        command = [
            *self.command(source, "out:int:1", knob="U=2,-2,3"),
            "--reference",
            "plain.c:plain",
        ]
        self.assertEqual(self.right(*command), [-2, 2])
        self.write("plain.c", "void plain(int *x) { *x = 9; }")
        self.refuses(command, 1, "default launch is wrong")
        command[command.index("--arg=out:int:1")] += ":expect-fill=4"
        self.refuses(command, 1, "reference kernel is wrong")

    def test_sixty_four_arguments_may_all_be_written(self):
        names = [f"x{i}" for i in range(64)]
        source = f"void k({', '.join('int *' + n for n in names)}) {{ *x0 = 1; *x63 = U > 2; }}"
        self.assertEqual(self.right(*self.command(source, *["out:int:1"] * 64)), [1, 2])
        self.assertEqual(self.count("trials WHERE detail LIKE 'argument 64 %'"), 1)

    def test_sizes_follow_each_volume_of_a_list(self):
        source = "void k(int *x, int n) { for (int i = 0; i < n / U * U; i++) x[i] = 1; }"
        self.latune(
            *self.command(source, "out:int:SIZE_X*SIZE_Y", "int:SIZE_X*SIZE_Y"), "--volume", "4,3x3"
        )
        wrong = self.sql(
            "SELECT volume, params FROM trials WHERE status = 'wrong' AND detail LIKE 'argument%'"
        )
        self.assertCountEqual(wrong, [("4", '{"U":3}'), ("3x3", '{"U":2}')])

    def test_a_negative_literal_is_a_macro_and_no_option(self):
        self.latune(
            *self.command(
                "void k(float *x) { *x = S * S; }", "out:float:1", knob="S=1.0f,-1.0f,-.5f"
            )
        )
        self.assertEqual(self.statuses("S"), {"1.0f": "ok", "-1.0f": "ok", "-.5f": "wrong"})

    def test_knobs_are_reals_booleans_types_or_compiler_options(self):
        source = "void k(double *x) { *x = (T)(R * 4) + B + __OPTIMIZE__; }"
        command = self.command(source, "out:double:1", knob="R=0.5,0.6")
        command += [
            "--knob",
            "T=unsigned int,float",
            "--knob",
            "B=true,false",
            "--knob",
            "LEVEL=-O2,-O0",
        ]
        self.assertRegex(
            self.flags(*command), r"^-DR=0.[56] ('-DT=unsigned int'|-DT=float) -DB=1 -O2$"
        )
        counts = dict(self.sql("SELECT status, count(*) FROM trials GROUP BY 1"))
        self.assertEqual(counts, {"ok": 3, "wrong": 5, "compile_failed": 8})


if __name__ == "__main__":
    unittest.main()
