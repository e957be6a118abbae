"""A kernel's code and launch, as a script gives them to tune_kernel or run_kernel."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .. import _structs as c
from .._guard import Guard
from .._library import working_directory
from .._source import BLOCK_NAMES, USUAL_BLOCK, Divisor, ProblemSize, Source, SourceKernel, is_path
from .._space import Point, Space
from ..errors import ArgumentError
from . import host_code
from .expressions import extent_for
from .textures import Texture, sampling_code

CUDA_COMPILERS = "nvrtc", "nvcc"
# Scripts for PyCUDA give these to nvcc. They leave a kernel's code as it is, but NVRTC refuses them,
# and nvcc takes several times as long.
IDLE_OPTIONS = "-O0", "-O1", "-O2", "-O3", "-Wno-deprecated-gpu-targets"
CLOCKS = re.compile(
    r"\b(?:omp_get_wtime|MPI_Wtime|clock_gettime|gettimeofday|clock)\s*\(|_clock::now\b"
)
RETURNS_TIME = '\n__attribute__((visibility("default"))) int latune_returns_time = 1;\n'


@dataclass
class Script:
    name: str
    sources: Source | Sequence[Source]
    problem_size: ProblemSize
    divisors: tuple[Divisor, Divisor, Divisor]
    block_names: Sequence[str] | None = None
    lang: str | None = None
    smem_args: Mapping[str, Any] | None = None
    cmem_args: Mapping[str, Any] | None = None
    texmem_args: Mapping[str, Any] | None = None
    compiler: str | None = None
    compiler_options: Sequence[str] | None = None
    defines: Mapping[str, Any] | None = None
    directory: str = field(default_factory=working_directory)

    def __post_init__(self) -> None:
        given: Any = self.sources
        self.source, *self.included = (
            given if isinstance(given, list | tuple) and given else [given]
        )
        self.textures = [Texture(*each) for each in (self.texmem_args or {}).items()]
        self.symbols = {**(self.cmem_args or {}), **{t.symbol: t.array for t in self.textures}}
        for name in self.defines or {}:
            if not (isinstance(name, str) and name.isidentifier()):
                raise ArgumentError(f"defines has the name {name!r}, which is no identifier")
        for each in self.included:
            if not (is_path(each) and Path(self.directory, each).is_file()):
                raise ArgumentError(f"a source after the first must be a file, not {each!r:.80}")

    def kernel(self, space: Space) -> SourceKernel:
        """Its first source, as that is given."""
        return SourceKernel(
            self.name,
            self.source,
            space,
            tuple(extent_for(self.divisors, space.values)),
            self.block_names,
            {key: extent_for(each, space.values) for key, each in (self.smem_args or {}).items()},
            self.compiler if self.compiler in CUDA_COMPILERS else None,
            self.compiler_options,
            directory=self.directory,
        )

    def device(self, space: Space, gpu: int) -> int:
        return gpu if self.kernel(space).needs_gpu(self.lang) else c.DEVICE_CPU

    def options(
        self, guard: Guard, space: Space, device: int, descriptions: list[str], flags: int = 0
    ) -> c.KernelOptions:
        given = self.kernel(space)
        compiler, own_options = self.compiler, given.compiler_options or []
        before = after = ""
        if device != c.DEVICE_CPU:
            own_options = without_idle(own_options)
        elif nvcc := host_code.nvcc_for(given, compiler):
            compiler, own_options = nvcc, host_code.without_bygone_targets(nvcc, own_options)
            before, after = host_code.wrapping(self.name, descriptions)
            after += RETURNS_TIME
        elif returns_time(self.name, given.text()):
            after = RETURNS_TIME
        is_made = bool(self.defines or self.textures or after)
        added = [*self.folders(is_made), *self.untuned_axes(space)]
        kernel = replace(given, compiler_options=[*own_options, *added])
        if is_made:
            kernel.source = lambda point: before + self.text_at(given, point) + after
        flags |= c.ANY_TYPES | c.NO_HINTS | c.NO_MACROS * (self.defines is not None)
        size = extent_for(self.problem_size, space.values)
        if device == c.DEVICE_CPU and isinstance(size, int) and size == 0:  # a function needs none
            size = 1
        options = kernel.options(guard, size, descriptions, flags)
        if device == c.DEVICE_CPU:
            options.compiler = c.encode(f"c++:{compiler or ''}")
        return options

    def untuned_axes(self, space: Space) -> list[str]:
        """An axis has a macro by the name that the script gives it, even if that is no knob."""
        return [
            f"-D{name}={threads}"
            for name, threads in zip(self.block_names or (), USUAL_BLOCK, strict=False)
            if self.defines is None and name not in (*space.values, *BLOCK_NAMES)
        ]

    def folders(self, is_made: bool) -> list[str]:
        """The first source includes the others. A text that is made for a point has no folder."""
        files = [*self.included]
        if is_made and is_path(self.source):
            files.append(self.source)
        folders = [Path(self.directory, each).parent for each in files]
        folders += [Path(self.directory)] * bool(self.included)
        return [f"-I{each}" for each in dict.fromkeys(folders)]

    def text_at(self, kernel: SourceKernel, point: Point) -> str:
        text = kernel.source(point) if callable(kernel.source) else kernel.text()
        text = text.removeprefix("\ufeff")
        lines = [sampling_code()] * bool(self.textures)
        for texture in self.textures:
            text = texture.declared_in(text)
        for name, given in (self.defines or {}).items():
            value = value_of(given, point)
            lines.append(f"#define {name} " + value.replace("\n", "\\\n"))
            if "loop_unroll_factor" in name:
                text = with_unrolling(text, name, value)
        return "\n".join([*lines, "#line 1", text])


def returns_time(name: str, text: str) -> bool:
    """Kernel Tuner takes any result for the time, but one that comes from no clock cannot be it."""
    returns_real = re.search(rf"\b(?:float|double)\s+{re.escape(name)}\s*\(", text)
    return bool(returns_real and CLOCKS.search(text))


def without_idle(options: Sequence[str]) -> list[str]:
    """What follows an option such as -Xptxas is another tool's, and stays."""
    return [
        each
        for before, each in zip(["", *options], options, strict=False)
        if each not in IDLE_OPTIONS or re.fullmatch(r"-X\w+|--\w+-options", before)
    ]


def spelled(value: Any) -> str:
    return str(int(value) if isinstance(value, bool) else value)


def value_of(given: Any, point: Point) -> str:
    """A define's text, in which a knob's name stands for its value."""
    if callable(given):
        return spelled(given(dict(point)))
    if isinstance(given, str):
        return re.sub(r"\w+", lambda word: spelled(point.get(word[0], word[0])), given)
    return spelled(given)


def with_unrolling(text: str, name: str, factor: str) -> str:
    """The pragma need not expand macros. A factor of 0 leaves the unrolling to the compiler."""
    pragma = "" if factor == "0" else f"#pragma unroll {factor}"
    return re.sub(rf"#[ \t]*pragma[ \t]+unroll[ \t]+{name}\b", lambda _: pragma, text)
