"""latune finds the fastest right launch of a kernel, and remembers it. See docs/python.md."""

from . import file_utils, util
from ._context import Info
from ._kernel_tuner.run import run_kernel
from ._kernel_tuner.tune import tune_kernel
from ._library import library as _library_handle
from ._search import Result
from .callables import Tuned, autotune
from .errors import ArgumentError, CheckError, CompileError, Error, NotTunedError, UnavailableError
from .kernel import Kernel
from .research import Report, counters, import_files, replay, report, rows, trials, tunings
from .strategy import Search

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
    "Tuned",
    "UnavailableError",
    "autotune",
    "counters",
    "file_utils",
    "import_files",
    "replay",
    "report",
    "rows",
    "run_kernel",
    "trials",
    "tune_kernel",
    "tunings",
    "util",
]
