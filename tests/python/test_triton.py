"""latune.triton under Triton's interpreter."""

import os
import unittest

from synthetic import PythonCase
from test_libraries import require

require("torch", "triton")
os.environ["TRITON_INTERPRET"] = "1"
from triton_cases import TritonTests  # noqa: E402


class Interpreted(TritonTests, PythonCase):
    pass


if __name__ == "__main__":
    unittest.main()
