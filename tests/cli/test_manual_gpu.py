import unittest

from manual import ManualCase, blocks
from support import skip_without_gpu


class Manual(ManualCase):
    def test_commands_that_need_a_gpu_print_a_launch(self):
        for block in blocks("sh gpu"):
            self.assertEqual(self.follow(block).stdout.count("<<<"), block.text.count("--source"))


if __name__ == "__main__":
    skip_without_gpu()
    unittest.main()
