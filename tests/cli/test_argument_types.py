"""Arguments whose types are not those of their parameters."""

import json
import unittest

from support import Case


class ArgumentTypes(Case):
    def command(self, parameter, argument):
        (self.dir / "k.c").write_text(
            "#include <stdint.h>\ntypedef float real;\nstruct pair { float a, b; };\n"
            f"void k(int *done, {parameter}) {{ *done = 7; }}\n"
        )
        options = "--device cpu --source k.c --kernel k --volume 8 --arg out:int:1"
        return ["sweep", *options.split(), "--arg", argument]

    def test_a_contradiction_is_refused_with_both_types(self):
        for parameter, argument, message in [
            ("const int32_t *x", "in:long:8", "points to int32, and its argument holds int64"),
            ("real *x", "in:double:8", "points to float, and its argument holds double"),
            ("float x[]", "in:int:8", "holds int32; give an array of float"),
            ("int *x", "in:short:8", "holds int16"),
            ("float *x", "in:half:8", "holds half"),
            ("double _Complex *x", "in:float2:8", "points to double2"),
            ("real a", "int:2", "has the type float, and its argument int32; give it as float"),
            ("int64_t n", "double:2", "has the type int64, and its argument double"),
        ]:
            with self.subTest(parameter):
                refusal = self.latune(*self.command(parameter, argument), status=2).stderr
                self.assertIn("parameter 2 of k", refusal)
                self.assertIn(message, refusal)

    def test_what_is_done_on_purpose_is_allowed(self):
        cases = [
            ("unsigned *x", "in:int:8"),
            ("int n", "uint:2"),
            ("double *x", "in:uchar:64"),
            ("char *x", "in:double:8"),
            ("float _Complex *x", "in:float:8"),
            ("float *x", "in:float4:8"),
            ("uint16_t *x", "in:half:8"),
            ("uint32_t *x", "in:bfloat16:8"),
            ("float *x", "append:int:8"),
            ("void *x", "in:double:8"),
            ("struct pair *x", "in:float:8"),
            ("float a", "{int:1065353216}"),
            ("float *none", "long:0"),
        ]
        for parameter, argument in cases:
            with self.subTest(parameter):
                self.latune(*self.command(parameter, argument))
        self.assertEqual(self.count("run"), len(cases))

    def test_a_file_that_was_written_without_the_source_draws_a_warning(self):
        self.latune(*self.command("float a", "int:2"), "--write-problem", "p.json")
        sweep = ["sweep", "--device", "cpu", "--problem", "p.json", "--source", "k.c"]
        self.latune(*sweep, status=2)
        problem = json.loads((self.dir / "p.json").read_text())
        del problem["KernelSpecification"]["KernelFile"]
        (self.dir / "p.json").write_text(json.dumps(problem))
        self.assertEqual(self.latune(*sweep).stderr.count("has the type float"), 1)


if __name__ == "__main__":
    unittest.main()
