"""The shared library and the command that come with the package.

ctypes releases the GIL during every call into the library.
"""

import contextlib
import ctypes
import importlib.util
import os
import subprocess
from ctypes import c_char_p, c_size_t, c_void_p
from pathlib import Path

from ._structs import decode
from .errors import Error

NATIVE = Path(__file__).parent / "native"
COMMAND = NATIVE / "latune"
PathLike = str | os.PathLike[str]


def offer_nvidia_wheels() -> None:
    """Adds the libraries of NVIDIA's wheels to where latune, and its workers, look for CUDA."""
    wheels = importlib.util.find_spec("nvidia")
    roots = wheels and wheels.submodule_search_locations or []
    found = [
        str(folder)
        for root in roots
        for pattern in ("cu[0-9]*/lib", "cuda_nvrtc/lib", "cuda_cupti/lib")
        for folder in sorted(Path(root).glob(pattern))
    ]
    if found:
        given = os.environ.get("LATUNE_CUDA_PATH", "").split(":")
        os.environ["LATUNE_CUDA_PATH"] = ":".join(dict.fromkeys(filter(None, given + found)))


def choose_sqlite() -> None:
    """Two copies of SQLite in one process do not see each other's locks. So the library shares
    Python's, and takes the one that a wheel brings only if that is too old."""
    brought = NATIVE / "libsqlite3.so.0"
    if not brought.exists():
        return
    with contextlib.suppress(ImportError):
        importlib.import_module("sqlite3")
    with contextlib.suppress(OSError):
        if ctypes.CDLL(brought.name, os.RTLD_NOLOAD).sqlite3_libversion_number() < 3_034_000:
            ctypes.CDLL(str(brought), os.RTLD_GLOBAL)


offer_nvidia_wheels()
choose_sqlite()
library = ctypes.CDLL(str(NATIVE / "liblatune.so"))
library.latune_version.restype = library.latune_error_message.restype = c_char_p
library.latune_close.restype = library.latune_result_destroy.restype = None
library.latune_compile_jobs.restype = c_size_t
library.latune_memory_allocate.argtypes = [c_void_p, c_size_t, c_void_p]
library.latune_memory_copy.argtypes = [c_void_p, c_void_p, c_void_p, c_size_t]
library.latune_memory_checksum.argtypes = [c_void_p, c_void_p, c_size_t, c_void_p]
library.latune_result_trial.argtypes = [c_void_p, c_size_t, c_void_p]


def error_for(status: int, message: str) -> Error:
    kinds = {kind.status: kind for kind in Error.__subclasses__()}
    error = kinds.get(status, Error)(message)
    error.status = status
    return error


def check(status: int) -> None:
    if status:
        raise error_for(status, decode(library.latune_error_message()))


def json_path(path: PathLike) -> Path:
    """Kernel Tuner adds the suffix to a name that lacks it."""
    return Path(os.fspath(path).removesuffix(".json") + ".json")


def path_text(path: PathLike | None) -> str | None:
    return None if path is None else os.fspath(path)


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # it has been deleted
        return "/"


def run_command(name: str, *operands: PathLike, **options: PathLike | None) -> str:
    """Runs a subcommand with the options that are not None, and returns its output."""
    flags = [f"--{flag}={os.fspath(value)}" for flag, value in options.items() if value is not None]
    done = subprocess.run(
        [COMMAND, name, *flags, *operands],
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise error_for(int(done.returncode == 2), done.stderr.strip())
    return done.stdout
