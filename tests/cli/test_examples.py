import unittest

from support import ROOT, Case

from examples import EXAMPLES, ExampleTests


class Examples(ExampleTests, Case):
    def test_reliable_updates_take_as_many_iterations_as_quda(self):
        residuals, *_ = self.cg(8, LATUNE_POLICY="default")
        self.assertIn("iteration  111:", residuals[-2])

    def test_a_c_function_is_tuned_by_the_command_and_launched_by_a_program(self):
        self.latune("sweep", "--problem", ROOT / "examples/problems/transpose.json", "--budget", 8)
        [(params,)] = self.sql("SELECT params FROM tunings")
        program = [EXAMPLES / "own_function", ROOT / "examples/problems/transpose.json"]
        output = self.run_program(*program, env={"LATUNE_POLICY": "error"}).stdout
        self.assertIn(f"{params}, from the database", output)
        self.assertIn("row 3, column 5 of the transpose: 5123", output)


class Profiles(Case):
    def keys(self, content):
        (self.dir / "keys").write_bytes(content)
        return ["sweep", "--keys", "keys", "--device", "cpu", "--dry-run"]

    def test_a_profile_reads_the_same_however_it_was_saved(self):
        def listed(content):
            return [
                line.split()[:4] for line in self.latune(*self.keys(content)).stdout.splitlines()
            ]

        clean = listed(
            b"axpy\t4x4x4x4\thalf\tparity=full,spin=staggered\t7\nnorm2\t4^4\tdouble\t\t1\n"
        )
        self.assertEqual(len(clean), 4)
        saved = (
            b'\xef\xbb\xbfKernel,Volume,Precision,Variant,Calls\r\n\r\nAXPY,4^4,Half,"spin=staggered,'
            b'parity=full",7\r\n,,,,\r\n# twice\rnorm2;4X4X4X4;double;;1\r\nnorm2 4^4 double'
        )
        self.assertEqual(listed(saved), clean)

    def test_a_bad_profile_names_its_line(self):
        self.refuses(self.keys(b"axpy 4^4 half\r\n\r\naxpi 4^4 half"), 1, "keys, line 3", "'axpy'")
        self.refuses(self.keys(b"axpy 4^4 half 1.5"), 1, "line 1", "call count")
        self.refuses(self.keys("axpy 4^4 half".encode("utf-16")), 1, "UTF-8")
        self.refuses(self.keys(b"\n"), 1, "no keys")
        self.refuses(self.keys(b" " * (17 << 20)), 1, "limit of 16 MiB")
        self.refuses([*self.keys(b"axpy 4^4 half"), "--volume", "8^4"], 2, "--volume")


if __name__ == "__main__":
    unittest.main()
