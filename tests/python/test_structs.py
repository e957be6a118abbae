"""The package's structs and constants are those of include/latune, as a C compiler sees them."""

import ctypes
import re
import struct
import unittest

from latune import _structs
from support import ROOT
from synthetic import PythonCase

STRUCTS = {
    "latune" + re.sub("([A-Z])", r"_\1", name).lower(): kind
    for name, kind in vars(_structs).items()
    if isinstance(kind, type) and issubclass(kind, ctypes.Structure) and hasattr(kind, "_fields_")
}


class Layout(PythonCase):
    def assert_true_in_c(self, values):
        """Each key is an expression in C, whose value must be the one given."""
        lines = "".join(f'printf("%ld\\n", (long)({each}));' for each in values)
        source = f"#include <latune/latune.h>\n#include <stdio.h>\nint main(void) {{ {lines} }}"
        (self.dir / "layout.c").write_text(source)
        self.run_program("cc", f"-I{ROOT}/include", "layout.c", "-o", "layout")
        printed = map(int, self.run_program(self.dir / "layout").stdout.split())
        self.assertEqual(dict(zip(values, printed, strict=True)), values)

    def test_every_struct_has_the_size_and_the_members_of_the_headers(self):
        self.assertGreaterEqual(len(STRUCTS), 13)
        values = {}
        for name, kind in STRUCTS.items():
            values[f"sizeof({name})"] = ctypes.sizeof(kind)
            for member, _ in kind._fields_:
                values[f"offsetof({name}, {member})"] = getattr(kind, member).offset
                values[f"sizeof((({name} *)0)->{member})"] = getattr(kind, member).size
        self.assert_true_in_c(values)

    def test_a_packed_argument_is_a_latune_argument(self):
        values = {"sizeof(latune_argument)": struct.calcsize(_structs.ARGUMENT)}
        for count, member in enumerate(["data", "bytes", "kind"], 1):
            end = f"offsetof(latune_argument, {member}) + sizeof(((latune_argument *)0)->{member})"
            values[end] = struct.calcsize(_structs.ARGUMENT[:count])
        self.assert_true_in_c(values)

    def test_every_constant_has_the_value_of_the_headers(self):
        constants = {name: each for name, each in vars(_structs).items() if type(each) is int}
        self.assertIn("INOUT", constants)
        self.assert_true_in_c(
            {f"LATUNE_{name}": ctypes.c_long(each).value for name, each in constants.items()}
        )


if __name__ == "__main__":
    unittest.main()
