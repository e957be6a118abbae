"""latune finds the fastest right launch of a kernel, and remembers it. See docs/python.md."""

from . import file_utils, util
from ._autotune.decorator import Tuned, autotune
from ._context import Info
from ._kernel import Kernel
from ._kernel_tuner.run import run_kernel
from ._kernel_tuner.tune import tune_kernel
from ._library import library as _library_handle
from ._report import Report, report
from ._research import import_files, metrics, replay, rows, trials, tunings
from ._search import Result, SizeRange, SizesResult
from ._strategy import Search
from ._tensor_map import TensorMap
from .errors import ArgumentError, CheckError, CompileError, Error, NotTunedError, UnavailableError

__version__: str = _library_handle.latune_version().decode()
__all__ = [
    "ArgumentError",
    "CheckError",
    "CompileError",
    "Error",
    "Info",
    "Kernel",
    "NotTunedError",
    "Report",
    "Result",
    "Search",
    "SizeRange",
    "SizesResult",
    "TensorMap",
    "Tuned",
    "UnavailableError",
    "autotune",
    "file_utils",
    "import_files",
    "metrics",
    "replay",
    "report",
    "rows",
    "run_kernel",
    "trials",
    "tune_kernel",
    "tunings",
    "util",
]
