import os
import unittest

from support import SMALL, Case


class BadInput(Case):
    def test_usage_errors_name_the_cause_and_the_remedy(self):
        for arguments, *parts in [
            (["--volume", "15^4"], "odd", "even number"),
            (["--volume", "8x0x8x8"], "y extent", "even number"),
            (["--volume", "512^4"], "too large", "at most"),
            (["--kernel", "axpi"], "did you mean 'axpy'"),
            (["--precision", "singel"], "did you mean 'single'"),
            (["--metrics", "dram_bytes_read"], "did you mean 'dram__bytes_read.sum'"),
            (["--metrics", "dram__bytes_raed.sum"], "did you mean 'dram__bytes_read.sum'"),
            (["--strategy", "randm"], "did you mean 'random'"),
            (["--variant", "daggr"], "did you mean 'dagger'"),
            (["--code", "plane"], "did you mean 'plain'"),
            (["--block", "256:128:32"], "empty"),
            (["--block", "2048"], "32 to 1024"),
            (["--budget", "0"], "from 1"),
            (["--device", "h100"], "list devices"),
            (["--kernle", "axpy"], "did you mean 'kernel'"),
            (["--db"], "needs a value"),
            (["stray"], "unexpected"),
            (["--knob", "A=1"], "needs --source"),
            (["--source", "k.cu"], "--precision is for the built-in kernels"),
        ]:
            with self.subTest(arguments):
                self.refuses(["sweep", *SMALL, *arguments], 2, *parts)
        self.refuses(["swep"], 2, "did you mean 'sweep'")
        self.refuses(["report"], 2, "--out")

    def test_an_absent_device(self):
        self.refuses(["sweep", *SMALL, "--device", 99], 1, "no GPU 99")

    def test_source_needs_a_gpu(self):
        command = ["sweep", "--source", "k.cu", "-I", "x", "--kernel", "k", "--device", "cpu"]
        self.refuses(command, 2, "--volume needs")
        self.refuses([*command, "--volume", "64x64"], 1, "needs a GPU")

    def test_too_little_memory(self):
        if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") > 200 << 30:
            self.skipTest("this machine holds the largest case")
        huge = ["--kernel", "axpy_zpbx", "--volume", "128^4", "--precision", "double"]
        self.refuses(
            ["sweep", *SMALL, *huge, "--variant", "parity=full"], 1, "MiB", "smaller volume"
        )

    def refuses_database(self, *parts):
        for command in [["sweep", *SMALL], ["show"], ["report", "--out", "report"]]:
            self.refuses(command, 1, "t.db", *parts)

    def test_a_file_that_is_no_database(self):
        (self.dir / "t.db").write_text("a thesis\n" * 100)
        self.refuses_database("not a latune database")

    def test_another_programs_database(self):
        self.sql("CREATE TABLE notes (text)")
        self.refuses_database("not a latune database")

    def test_a_newer_database(self):
        self.latune("sweep", *SMALL, "--block", 32)
        self.sql("PRAGMA user_version = 99")
        self.refuses_database("newer", "upgrade")

    def test_a_database_whose_views_were_changed(self):
        self.latune("sweep", *SMALL, "--block", 32)
        self.sql("DROP VIEW metrics")
        self.refuses_database("tables and views")
        self.sql("CREATE VIEW metrics AS SELECT 1")
        self.refuses_database("tables and views")

    def test_a_database_that_cannot_be_written_or_found(self):
        (self.dir / "file").write_text("kept")
        self.refuses(["sweep", *SMALL, "--db", "file/t.db"], 1, "cannot write", "choose a path")
        self.refuses(["show"], 1, "No such file", "latune sweep")


if __name__ == "__main__":
    unittest.main()
