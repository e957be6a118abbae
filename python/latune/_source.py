"""A kernel's source and launch, described as for Kernel Tuner."""

import ctypes
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from . import _structs as c
from ._guard import Guard
from ._library import PathLike, working_directory
from ._space import Point, Space
from .errors import ArgumentError

Source = PathLike | Callable[[Point], str]
Extent = int | np.integer[Any] | str | Callable[[Point], Any]
ProblemSize = Extent | Sequence[Extent]
Divisor = Extent | Sequence[Extent] | None
BLOCK_NAMES = ("block_size_x", "block_size_y", "block_size_z")
USUAL_BLOCK = ("256", "1", "1")
LANGUAGES = {"c": False, "cuda": True, "cupy": True, "nvcuda": True, "pycuda": True}


def refuse_unsupported(**given: Any) -> None:
    for name, value in given.items():
        if value:
            raise ArgumentError(f"latune does not support {name}; see docs/kernel-tuner.md")


def is_path(source: Any) -> bool:
    return isinstance(source, os.PathLike) or (
        isinstance(source, str) and not re.search(r"[\n{]|^#", source)
    )


def extents_of(problem_size: Any) -> list[Any]:
    is_several = isinstance(problem_size, tuple | list | np.ndarray)
    extents = list(problem_size) if is_several else [problem_size]
    if not 1 <= len(extents) <= 3 or any(
        isinstance(each, int | np.integer) and each < 1 for each in extents
    ):
        raise ArgumentError(
            f"problem_size needs one to three extents of 1 or more, not {problem_size!r}"
        )
    return extents


@dataclass
class SourceKernel:
    name: str
    source: Source
    space: Space
    divisors: tuple[Divisor, Divisor, Divisor]
    block_names: Sequence[str] | None = None
    smem_args: Mapping[str, Any] | None = None
    compiler: str | None = None
    compiler_options: Sequence[str] | None = None
    defines: Mapping[str, Any] | None = None
    directory: str = field(default_factory=working_directory)  # where its relative paths start
    cluster: Divisor = None

    def __post_init__(self) -> None:
        if isinstance(self.source, list | tuple) and len(self.source) == 1:
            self.source = self.source[0]
        if not (isinstance(self.source, str | os.PathLike) or callable(self.source)):
            raise ArgumentError("kernel_source must be one text, file or callable")
        if is_path(self.source) and not callable(self.source):
            self.source = Path(self.source)
        if self.compiler not in (None, "nvrtc", "nvcc"):
            raise ArgumentError(
                f"compiler={self.compiler!r} is not nvrtc or nvcc; $CC names the one for C"
            )
        if isinstance(self.compiler_options, str):
            raise ArgumentError("compiler_options must be a list of strings")
        if set(self.smem_args or {}) - {"size"}:
            raise ArgumentError('smem_args may have only the key "size"')

    def text(self) -> str:
        """Of the first point, where the source is generated."""
        if isinstance(self.source, Path):
            return Path(self.directory, self.source).read_text(errors="replace")
        return self.source(self.space.first()) if callable(self.source) else str(self.source)

    def needs_gpu(self, lang: str | None) -> bool:
        if lang is not None:
            if lang.lower() not in LANGUAGES:
                raise ArgumentError(f"latune does not support lang={lang!r}, only CUDA and C")
            return LANGUAGES[lang.lower()]
        if isinstance(self.source, Path):
            return self.source.suffix == ".cu" or "__global__" in self.text()
        text = self.text()
        if re.search(r"\b__kernel\b", text):
            raise ArgumentError("kernel_source is OpenCL, and latune supports only CUDA and C")
        return "__global__" in text

    def options(
        self, guard: Guard, problem_size: ProblemSize, descriptions: list[str], flags: int = 0
    ) -> c.KernelOptions:
        shared = (self.smem_args or {}).get("size")
        return c.KernelOptions(
            name=self.name,
            directory=self.directory,
            flags=c.KERNEL_TUNER | flags,
            compiler=self.compiler,
            compiler_options=c.string_list([*(self.compiler_options or []), *self.macros()]),
            arguments=c.string_list(descriptions),
            shared_bytes=None
            if shared is None
            else "python:" + self.space.expression(shared, "smem_args"),
            cluster=None if self.cluster is None else self.cluster_extents(),
            **self.code(guard),
            **self.launch(problem_size),
            **self.space.options(guard),  # last, since an expression may add a test
        )

    def cluster_extents(self) -> str:
        parts = [self.space.expression(each, "cluster") for each in self.axes(self.cluster)]
        if not 1 <= len(parts) <= 3:
            raise ArgumentError(f"cluster needs one to three extents, not {self.cluster!r}")
        return "python:" + ",".join(parts)

    def macros(self) -> list[str]:
        defines = self.defines or {}
        refuse_unsupported(**{"callables in defines": any(map(callable, defines.values()))})
        return [f"-D{name}={value}" for name, value in defines.items() if name != str(value)]

    def code(self, guard: Guard) -> dict[str, Any]:
        source = self.source
        latest: list[Any] = []

        def generate(params: bytes, user_data: int) -> int:
            text = source(self.space.point(params))  # type: ignore[operator]
            latest[:] = [ctypes.create_string_buffer(text.encode())]
            return ctypes.addressof(latest[0])

        if callable(source):
            return {"generator": guard.callback(c.Generator, generate, None)}
        if isinstance(source, Path):
            return {"source_file": os.path.join(self.directory, source)}
        return {"source_text": source}

    def launch(self, problem_size: ProblemSize) -> dict[str, Any]:
        """An extent that depends on the knobs counts as 1 in the key."""
        given = self.block_names or []
        names = [*given, *map(self.in_any_case, BLOCK_NAMES[len(given) :])]
        block = [
            name if name in self.space.values else usual
            for name, usual in zip(names, USUAL_BLOCK, strict=True)
        ]
        extents = [
            self.space.expression(each, "problem_size") for each in self.extents(problem_size)
        ]
        covers = [
            (name if name in self.space.values else "1")
            if divisor is None
            else self.product(divisor, f"grid_div_{axis}")
            for name, divisor, axis in zip(names, self.divisors, "xyz", strict=True)
        ]
        shape = {
            "problem": (ctypes.c_size_t * 3)(
                *(int(each) if each.isdigit() else 1 for each in extents)
            ),
            "block_size": ",".join(block),
        }
        if all(each.isdigit() for each in extents):
            return {**shape, "covers": "python:" + ",".join(covers)}
        grid = (f"-(-{extent}//({each}))" for extent, each in zip(extents, covers, strict=False))
        return {**shape, "grid_size": "python:" + ",".join(grid)}

    def in_any_case(self, name: str) -> str:
        knobs = [each for each in self.space.values if each.lower() == name]
        return name if name in knobs or not knobs else knobs[0]

    def extents(self, problem_size: Any) -> list[Any]:
        return self.axes(problem_size) if callable(problem_size) else extents_of(problem_size)

    def axes(self, given: Any) -> list[Any]:
        """A function that gives several extents becomes a function for each."""
        if callable(given) and isinstance(sample := given(self.space.first()), tuple | list):
            return [lambda point, axis=axis: given(point)[axis] for axis in range(len(sample))]
        return list(given) if isinstance(given, tuple | list | np.ndarray) else [given]

    def product(self, divisor: Any, what: str) -> str:
        if isinstance(divisor, list | tuple):
            return "*".join(self.product(each, what) for each in divisor) or "1"
        return self.space.expression(divisor, what)
