import re

from support import Case, run_or_skip, skip_without_gpu

from examples import EXAMPLES, ExampleTests


class Examples(ExampleTests, Case):
    device = "0"

    def test_a_graph_replays_correctly_with_an_empty_database_and_after_preparing(self):
        for arguments in [[], ["prepare"]]:
            (self.dir / "t.db").unlink(missing_ok=True)
            output = self.run_program(EXAMPLES / "graph", *arguments).stdout
            self.assertIn("refused, as it should be", output)
            self.assertEqual(re.findall(r"y = (\S+)", output), ["0.25", "1", "2.25", "4"])
            self.assertEqual("\n0 trials" in output, not arguments)
            self.assertEqual((self.dir / "t.db").exists(), bool(arguments))

    def test_a_cubin_cache_that_cannot_be_written_costs_one_warning(self):
        (self.dir / "cache").write_text("a file, where a directory should be")
        self.assertEqual(self.run_program(EXAMPLES / "first").stderr.count("warning"), 1)


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
