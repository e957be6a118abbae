import shutil
import unittest

from support import Case


class Compare(Case):
    def setUp(self):
        super().setUp()
        self.latune("sweep", "--device", "cpu", "--kernel", "ax", "--volume", "2^4", "--block", 32)
        self.sql("UPDATE run SET time_us = 100, spread_us = 0.1, disturbed = 0")
        shutil.copy(self.dir / "t.db", self.dir / "new.db")

    def change(self, run, time, spread=0.1):
        self.sql(
            "UPDATE run SET time_us = ?, spread_us = ? WHERE id = ?", time, spread, run, db="new.db"
        )

    def test_only_changes_beyond_the_noise_and_the_threshold_count(self):
        self.change(1, 102)
        self.change(2, 120, spread=15)
        self.change(3, 80)
        output = self.latune("compare", "t.db", "new.db").stdout
        self.assertRegex(
            output, r"faster .* ax +2x2x2x2 +half +100.00 +80.00 +-20.0%\s.*0 slower, 1 faster"
        )
        output = self.latune("compare", "t.db", "new.db", "--threshold", "1.5", status=1).stdout
        self.assertRegex(output, r"slower .* double .*\+2.0%")
        self.latune("compare", "new.db", "t.db", status=1)

    def test_no_key_in_common_is_a_failure(self):
        self.sql("UPDATE tuning_key SET device = 'synthetic'", db="new.db")
        self.refuses(["compare", "t.db", "new.db"], 1, "no timed key is in both")
        self.refuses(["compare", "t.db", "absent.db"], 1, "absent.db")
        self.refuses(["compare", "t.db", "t.db", "--threshold", "x"], 2, "threshold 'x'")


if __name__ == "__main__":
    unittest.main()
