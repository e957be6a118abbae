"""Host code that launches CUDA kernels: a C function that nvcc compiles, and that returns its time."""

import functools
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._context import logger
from .._source import SourceKernel
from ..errors import ArgumentError

SIGNS = re.compile(r"__global__|\bcudaMemcpy|#\s*include\s*<cuda")
TARGET = re.compile(r"(?:-arch|--gpu-architecture)[= ](?:sm|compute)_(\d+)")


class Pinned(str):
    """The description of an array in page-locked memory, which a kernel may use where it is."""

    bytes: int

    def __new__(cls, description: str, size: int) -> "Pinned":
        made = super().__new__(cls, description)
        made.bytes = size
        return made


def is_pinned(array: Any) -> bool:
    """PyTorch says so. In CuPy and PyCUDA the class of the memory's owner does."""
    if hasattr(array, "is_pinned"):
        return bool(array.is_pinned())
    owner = array.obj if isinstance(array, memoryview) else getattr(array, "base", None)
    if owner is None:
        return bool(
            re.search("Pinned|Pagelocked|HostAllocation|RegisteredHost", type(array).__name__)
        )
    return is_pinned(owner)


def nvcc_for(kernel: SourceKernel, compiler: str | None) -> str | None:
    """The command for a C function, if it needs nvcc. As in Kernel Tuner, that overrules g++."""
    if compiler not in (None, "g++"):
        return compiler if Path(compiler or "").name == "nvcc" else None
    is_cuda = isinstance(kernel.source, Path) and kernel.source.suffix == ".cu"
    return "nvcc" if is_cuda or SIGNS.search(kernel.text()) else None


@functools.cache
def oldest_target(nvcc: str) -> int:
    """Gives 0 if it does not answer, which the compile will then explain."""
    try:
        listing = subprocess.run([nvcc, "--list-gpu-code"], capture_output=True, text=True).stdout
    except OSError:
        return 0
    return min(map(int, re.findall(r"sm_(\d+)", listing)), default=0)


def without_bygone_targets(nvcc: str, options: Sequence[str]) -> list[str]:
    """Scripts name the cards of their day, which a later nvcc refuses."""
    bygone = [
        each
        for each in options
        if (target := TARGET.fullmatch(each)) and int(target[1]) < oldest_target(nvcc)
    ]
    for each in bygone:
        logger.warning("latune: %s no longer takes %s, so it compiles for its default", nvcc, each)
    return [each for each in options if each not in bygone]


def wrapping(name: str, descriptions: Sequence[str]) -> tuple[str, str]:
    """What goes before the source and after it, so that host_code.cuh's call takes its name."""
    if not name.isidentifier():
        raise ArgumentError(f"host code needs a function with a plain name, not {name!r}")
    sizes = "".join(f"{each.bytes if isinstance(each, Pinned) else 0}, " for each in descriptions)
    after = [
        f"\n#undef {name}",
        '#line 1 "latune\'s call of the host code"',
        f"static const unsigned long latune_pinned_bytes[] = {{{sizes}0}};",
        Path(__file__).with_suffix(".cuh").read_text(),
        f"static constexpr auto &{name} = decltype(latune_host_for(latune_host_code))::call;",
    ]
    return f"#define {name} latune_host_code\n", "\n".join(after)
