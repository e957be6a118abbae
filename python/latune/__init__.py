"""latune finds the fastest right launch of a kernel, and remembers it. See docs/python.md."""

from . import accuracy, file_utils, integration, kernelbuilder, observers, strategies, util
from ._autotune.decorator import Tuned, autotune
from ._context import Info
from ._kernel import Kernel
from ._kernel_tuner.from_files import tune_cache, tune_kernel_T1
from ._kernel_tuner.run import run_kernel
from ._kernel_tuner.tune import tune_kernel
from ._library import library as _library_handle
from ._report import Report, report
from ._research import import_files, metrics, replay, rows, trials, tunings
from ._search import Result, SizeRange, SizesResult
from ._strategy import Search
from ._tensor_map import TensorMap
from .errors import ArgumentError, CheckError, CompileError, Error, NotTunedError, UnavailableError
from .integration import create_device_targets, store_results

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
    "accuracy",
    "autotune",
    "create_device_targets",
    "file_utils",
    "import_files",
    "integration",
    "kernelbuilder",
    "metrics",
    "observers",
    "replay",
    "report",
    "rows",
    "run_kernel",
    "store_results",
    "strategies",
    "trials",
    "tune_cache",
    "tune_kernel",
    "tune_kernel_T1",
    "tunings",
    "util",
]
