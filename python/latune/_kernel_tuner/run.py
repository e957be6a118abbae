"""run_kernel."""

import struct
from collections.abc import Mapping, Sequence
from ctypes import byref, c_size_t, c_void_p
from typing import Any

import numpy as np

from .. import _structs as c
from .._context import Context
from .._library import check, library
from .._source import Divisor, ProblemSize, Source, SourceKernel, refuse_unsupported
from .._space import Point, Space
from .arguments import Arguments


def run_kernel(
    kernel_name: str,
    kernel_source: Source,
    problem_size: ProblemSize,
    arguments: Sequence[Any],
    params: Point,
    grid_div_x: Divisor = None,
    grid_div_y: Divisor = None,
    grid_div_z: Divisor = None,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: None = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: None = None,
) -> list[Any]:
    """Launches once with these knobs, on copies, and returns all the arguments as NumPy's."""
    refuse_unsupported(platform=platform, texmem_args=texmem_args, log=log)
    knobs = {name: [value] for name, value in params.items() if is_knob(name, value)}
    space = Space(knobs or {"block_size_x": [256]}, None)
    divisors = grid_div_x, grid_div_y, grid_div_z
    kernel = SourceKernel(
        kernel_name,
        kernel_source,
        space,
        divisors,
        block_size_names,
        smem_args,
        compiler,
        compiler_options,
        defines,
    )
    context = Context(device if kernel.needs_gpu(lang) else c.DEVICE_CPU, "", "default")
    buffers: list[c_void_p] = []
    try:
        data = Arguments(context, arguments, cmem_args)
        handle = context.create_kernel(
            kernel.options(context.guard, problem_size, data.descriptions(), c.ANY_TYPES)
        )
        copies = zip(arguments, launch_on_copies(context, handle, data, buffers), strict=False)
        return [None if given is None else copy for given, copy in copies]
    finally:
        for memory in buffers:
            library.latune_memory_release(context.handle, memory)
        context.close()


def is_knob(name: str, value: Any) -> bool:
    """A row of results may be given as the knobs, and its measurements are none."""
    return (
        name.isidentifier()
        and name not in ("time", "times", "timestamp")
        and not (name.endswith("_time") and isinstance(value, float))
    )


def launch_on_copies(
    context: Context, kernel: c_void_p, data: Arguments, buffers: list[c_void_p]
) -> list[Any]:
    copies = [np.array(value, order="K") for value in data.data]
    places = {index: c_void_p() for index in range(len(copies)) if data.is_buffer(index)}
    buffers += places.values()
    packed = b""
    for index, copy in enumerate(copies):
        address, kind = copy.ctypes.data, c.VALUE
        if index in places:
            check(library.latune_memory_allocate(context.handle, copy.nbytes, byref(places[index])))
            check(library.latune_memory_copy(context.handle, places[index], address, copy.nbytes))
            address, kind = places[index].value or 0, c.INOUT if index < data.count else c.IN
        packed += struct.pack(c.ARGUMENT, address, copy.nbytes, kind, 0)
    context.guard.call(
        library.latune_kernel_launch, context.handle, kernel, packed, c_size_t(len(copies))
    )
    for index, memory in places.items():
        check(
            library.latune_memory_copy(
                context.handle, copies[index].ctypes.data, memory, copies[index].nbytes
            )
        )
    return [copy if index in places else copy[()] for index, copy in enumerate(copies)]
