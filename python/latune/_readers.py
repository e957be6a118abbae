"""The quickest way to each type of argument's memory, for launches that hit.

A reader gives the address, the size, a tag that is equal for arguments of one element type and device,
and an object that keeps the address valid. Arrays that are not contiguous have the tag None.
"""

import functools
from collections.abc import Callable, Hashable, Sequence
from ctypes import addressof, c_bool, c_char, c_double, c_float, c_int32, c_int64
from typing import Any

import numpy as np

from ._arrays import is_from, resolved, view_of
from ._tensor_map import TensorMap
from .errors import ArgumentError

Reading = tuple[int, int, Hashable, object]
first_byte = c_char.from_buffer


def read_any_array(array: Any) -> Reading:
    view, held = view_of(array), []
    tag = view[4:] if view.is_contiguous() else None
    if view.is_lazy:
        held.append(resolved(array))
        view = view_of(held[0])
    return *view.span(), tag, held


def read_numpy(array: Any) -> Reading:
    try:
        return addressof(first_byte(array)), array.nbytes, (array.dtype,), 0
    except (TypeError, ValueError):  # it is read-only, empty or not contiguous
        return read_any_array(array)


def read_torch(tensor: Any) -> Reading:
    try:
        address = tensor.data_ptr()
    except RuntimeError:  # it has no storage
        address = 0
    dtype = tensor.dtype
    is_lazy = tensor.is_neg() or (dtype.is_complex and tensor.is_conj())
    if address and not is_lazy and tensor.is_contiguous():
        return address, tensor.nbytes, (dtype, tensor.get_device()), 0
    return read_any_array(tensor)


def read_cupy(array: Any) -> Reading:
    memory = array.data
    return (
        memory.ptr,
        array.nbytes,
        (array.dtype, memory.device_id) if array.flags.c_contiguous else None,
        0,
    )


def read_tensor_map(given: TensorMap) -> Reading:
    array = given.array
    address, size, tag, held = readers[type(array)](array)
    shape = getattr(array, "shape", None)
    if tag is None or shape is None:
        view = view_of(array)
        (address, size), shape = view.span(), view[1:]
    return address, size, (tag, shape, given.box, given.swizzle), held


def read_numpy_scalar(value: Any) -> Reading:
    copy = bytearray(value.tobytes())
    return addressof(first_byte(copy)), len(copy), value.dtype.str, copy


@functools.lru_cache(maxsize=256)
def read_int(value: int) -> Reading:
    copy = c_int32(value)
    return addressof(copy), 4, "an int" if copy.value == value else "an int to convert", copy


def value_reader(kind: Any, size: int, tag: Hashable = None) -> Callable[[Any], Reading]:
    tag = tag or kind

    def read(value: Any) -> Reading:
        copy = kind(value)
        return addressof(copy), size, tag, copy

    return read


class Readers(dict[type, Callable[[Any], Reading]]):
    def __missing__(self, kind: type) -> Callable[[Any], Reading]:
        choices = [
            (issubclass(kind, np.ndarray), read_numpy),
            (issubclass(kind, np.generic), read_numpy_scalar),
            (is_from("torch", "Tensor", kind), read_torch),
            (is_from("cupy", "ndarray", kind), read_cupy),
            (hasattr(kind, "__dlpack__"), read_any_array),
        ]
        for matches, reader in choices:
            if matches:
                return self.setdefault(kind, reader)
        raise ArgumentError(f"a kernel takes arrays, numbers and None, and not {kind.__name__}")


readers = Readers({int: read_int, bool: value_reader(c_bool, 1), TensorMap: read_tensor_map})
readers[type(None)] = lambda _: (0, 0, "a null pointer", 0)
readers[float], readers[np.float32] = value_reader(c_float, 4, "a float"), value_reader(c_float, 4)
readers[np.float64] = value_reader(c_double, 8)
readers[np.int32], readers[np.int64] = value_reader(c_int32, 4), value_reader(c_int64, 8)


def read_all(arguments: Sequence[Any]) -> list[Any]:
    return [field for each in arguments for field in readers[type(each)](each)]
