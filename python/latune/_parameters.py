"""Python's own numbers, converted to the types that the compiler gives their parameters."""

from collections.abc import Sequence
from ctypes import byref, c_char_p, c_size_t, c_void_p
from typing import Any

import numpy as np

from ._arrays import INTEGERS, REALS
from ._context import Context
from ._library import library
from ._structs import decode
from .errors import ArgumentError

TYPES = {name: np.dtype(name).type for name in {*INTEGERS, "bool", "half", "double", "longdouble"}}
TYPES["float"] = np.float32
# A plain number is passed as the first of these, which serves the others as well.
USUAL = {int: ("int32", "uint32"), float: ("float",), bool: ("bool",)}


def describe_number(value: Any) -> str:
    """Gives only its type. One that latune has no name for is described as a struct."""
    name = USUAL[type(value)][0] if type(value) in USUAL else value.dtype.name
    name = "longdouble" if name == "float128" else name
    return f"{name}:0" if name in TYPES or name in REALS else "{byte:0}"


def conversions(context: Context, kernel: c_void_p, arguments: Sequence[Any]) -> dict[int, Any]:
    """Gives NumPy's type for each plain number that needs one. A real never becomes an integer."""
    found, text = {}, c_char_p()
    for at, value in enumerate(arguments):
        if type(value) not in USUAL:
            continue
        with context.lock:
            call = library.latune_kernel_parameter, context.handle, kernel, c_size_t(at)
            context.guard.call(*call, byref(text))
            name = decode(text.value)
        is_long = type(value) is int and not -(2**31) <= value < 2**31
        is_usual = name in (["int32"] if is_long else USUAL[type(value)])
        would_cut = type(value) is float and (name in INTEGERS or name == "bool")
        if name in TYPES and not is_usual and not would_cut:
            found[at] = TYPES[name]
        elif is_long:
            raise ArgumentError(f"{value} does not fit in an int; pass it as numpy.int64")
    return found


def converted(arguments: Sequence[Any], types: dict[int, Any]) -> list[Any]:
    result = list(arguments)
    for at, kind in types.items():
        value = arguments[at]
        if issubclass(kind, np.integer) and not np.iinfo(kind).min <= value <= np.iinfo(kind).max:
            raise ArgumentError(f"{value} does not fit its parameter, a numpy.{kind.__name__}")
        result[at] = kind(value)
    return result
