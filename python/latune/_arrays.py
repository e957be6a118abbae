"""Where arrays are, and what they hold, whichever library made them."""

import functools
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from ctypes import addressof, c_char, c_int64
from typing import Any, NamedTuple

import numpy as np

from . import _dlpack
from ._code import is_descriptor
from ._structs import DEVICE_CPU
from .errors import ArgumentError, NoMemory

REALS = {"float8_e4m3", "float8_e5m2", "float16", "bfloat16", "float32", "float64", "longdouble"}
INTEGERS = {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
# latune's names for the libraries' types. It has none for the rarer 8-bit reals, whose neighbouring
# values are neighbouring bytes.
ELEMENTS = {name: name for name in (REALS | INTEGERS) - {"float8_e4m3"}} | {
    "float8_e4m3fn": "float8_e4m3",
    "float128": "longdouble",
    "complex32": "float16",
    "complex64": "float32",
    "complex128": "float64",
    "complex256": "longdouble",
}


class View(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    item_bytes: int
    type_name: str
    device: int
    writable: bool = True
    is_lazy: bool = False  # its library conjugates or negates the elements as it reads them

    def element(self) -> str:
        """The type that latune compares it by."""
        return ELEMENTS.get(self.type_name.partition("[")[0], "byte")

    def span(self) -> tuple[int, int]:
        """The first address and the size of the memory that its elements lie in."""
        offset, size = reach(self.shape, self.strides, self.item_bytes)
        return self.address + offset, size

    def is_contiguous(self) -> bool:
        wanted = dense_strides(self.shape, self.item_bytes)
        return all(
            count < 2 or a == b
            for count, a, b in zip(self.shape, self.strides, wanted, strict=True)
        )


@functools.lru_cache(maxsize=1024)
def reach(shape: tuple[int, ...], strides: tuple[int, ...], item_bytes: int) -> tuple[int, int]:
    if 0 in shape:
        return 0, 0
    steps = [(count - 1) * stride for count, stride in zip(shape, strides, strict=True)]
    return sum(min(0, step) for step in steps), sum(map(abs, steps)) + item_bytes


@functools.lru_cache(maxsize=1024)
def in_bytes(strides: tuple[int, ...], item_bytes: int) -> tuple[int, ...]:
    """It wraps as C does, since CuPy exports a negative stride divided as an unsigned number."""
    return tuple(c_int64(item_bytes * stride).value for stride in strides)


def dense_strides(shape: tuple[int, ...], item_bytes: int) -> tuple[int, ...]:
    return tuple(item_bytes * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@functools.lru_cache(maxsize=1024)
def has_gaps(shape: tuple[int, ...], strides: tuple[int, ...], item_bytes: int) -> bool:
    own = math.prod(count for count, stride in zip(shape, strides, strict=True) if stride)
    return reach(shape, strides, item_bytes)[1] > own * item_bytes


def dense_view(view: View, address: int) -> View:
    """For its own elements, side by side at that address."""
    shape = tuple(n if stride else 1 for n, stride in zip(view.shape, view.strides, strict=True))
    return View(address, shape, dense_strides(shape, view.item_bytes), *view[3:6])


def is_array(value: object) -> bool:
    return hasattr(type(value), "__dlpack__")


def is_from(module: str, name: str, kind: type) -> bool:
    """Tests for another library's class, without importing that library."""
    return issubclass(kind, getattr(sys.modules.get(module), name, ()))


def is_jax(array: object) -> bool:
    return isinstance(array, getattr(sys.modules.get("jax"), "Array", ()))


@functools.cache
def type_name(dtype: Any) -> str:
    """NumPy and PyTorch take microseconds to name a type. Records of reals alone are named for those."""
    fields = [each[0] for each in (getattr(dtype, "fields", None) or {}).values()]
    kinds = {each.base for each in fields}
    if len(kinds) == 1 and sum(each.itemsize for each in fields) == dtype.itemsize:
        if (kind := kinds.pop()).kind in "fc" and kind.isnative:
            return f"{kind}[{dtype}]"
    return str(dtype).removeprefix("torch.")


def view_of(array: Any) -> View:
    if isinstance(array, np.ndarray):
        return view_of_numpy(array)
    if is_from("torch", "Tensor", type(array)):
        return view_of_torch(array)
    if is_from("cupy", "ndarray", type(array)) and array.dtype.names:  # which DLPack has not
        layout = array.shape, array.strides, array.itemsize
        return View(array.data.ptr, *layout, type_name(array.dtype), array.device.id)
    return view_of_dlpack(array)


def view_of_numpy(array: Any) -> View:
    dtype = array.dtype
    if not dtype.isnative:
        raise ArgumentError(f"an array of {dtype} has the wrong byte order; use astype")
    if dtype.hasobject:
        raise ArgumentError("an array of Python objects cannot be copied or compared; use astype")
    flags, layout = array.flags, (array.shape, array.strides, array.itemsize)
    is_buffer = flags.carray and dtype.kind in "iufc" and array.size  # which is far quicker to ask
    address = addressof(c_char.from_buffer(array)) if is_buffer else array.ctypes.data
    return View(address, *layout, type_name(dtype), DEVICE_CPU, flags.writeable)


def view_of_torch(tensor: Any) -> View:
    """PyTorch's DLPack export is slow, and refuses gradients."""
    if not (tensor.is_cuda or tensor.is_cpu):
        raise NoMemory(f"a tensor is on {tensor.device}; latune takes CPU and CUDA memory")
    try:
        address, size = tensor.data_ptr(), tensor.element_size()
        shape, strides = tuple(tensor.shape), in_bytes(tensor.stride(), size)
    except RuntimeError as error:
        raise NoMemory(f"a tensor does not show its memory: {error}") from None
    if not address and tensor.numel():
        raise NoMemory(f"a {type(tensor).__name__} has no memory of its own")
    dtype, device = tensor.dtype, tensor.get_device()
    is_lazy = tensor.is_neg() or (dtype.is_complex and tensor.is_conj())
    return View(address, shape, strides, size, type_name(dtype), device, True, is_lazy)


def view_of_dlpack(array: Any) -> View:
    """JAX fills its arrays on a stream of its own, and they never change afterwards."""
    immutable = is_jax(array)
    tensor, writable, _capsule = _dlpack.export(array, waits=immutable)
    size = tensor.bits * tensor.lanes // 8
    shape = tuple(tensor.shape[: tensor.ndim])
    strides = (
        in_bytes(tuple(tensor.strides[: tensor.ndim]), size)
        if tensor.strides
        else dense_strides(shape, size)
    )
    address, kind = (tensor.data or 0) + tensor.byte_offset, tensor.type_name()
    return View(address, shape, strides, size, kind, tensor.device(), writable and not immutable)


def resolved(array: Any) -> Any:
    """Gives an array whose memory holds its values."""
    return array.detach().resolve_conj().resolve_neg() if view_of(array).is_lazy else array


def common_device(views: Iterable[View]) -> int:
    devices = {view.device for view in views} or {DEVICE_CPU}
    if len(devices) > 1:
        names = (
            "the CPU" if device == DEVICE_CPU else f"GPU {device}" for device in sorted(devices)
        )
        raise ArgumentError(f"the arrays are on {' and '.join(names)}; put them on one device")
    return devices.pop()


def stream_finder(arrays: Iterable[object], device: int) -> Callable[[], int]:
    """Gives a function for the current stream of the first library among the arrays that has one."""
    for kind in map(type, arrays if device != DEVICE_CPU else []):
        if is_from("torch", "Tensor", kind):
            raw_stream = sys.modules["torch"]._C._cuda_getCurrentRawStream
            return lambda: raw_stream(device)  # noqa: B023
        if is_from("cupy", "ndarray", kind):
            current = sys.modules["cupy"].cuda.get_current_stream
            return lambda: current(device).ptr  # noqa: B023
    return int  # which gives 0, the default stream


def stream_address(stream: Any) -> int:
    """Of a stream of PyTorch's or CuPy's, or of an address."""
    return int(getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)))


def arrays_in(value: Any) -> Iterator[Any]:
    """In the order in which a kernel is passed them. Triton takes anything with an address."""
    if is_descriptor(value):
        yield from arrays_in(value.base)
    elif is_array(value) or hasattr(value, "data_ptr"):
        yield value
    elif isinstance(value, tuple | list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(each)
