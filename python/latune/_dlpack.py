"""Reading where an array is, through DLPack."""

import ctypes
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p
from typing import Any

from ._structs import DEVICE_CPU, members
from .errors import NoMemory

CPU, CUDA, PINNED, MANAGED = 1, 2, 3, 13
READ_ONLY, IS_COPIED = 1, 2
TYPE_CODES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
EIGHT_BITS = {10: "float8_e4m3fn", 12: "float8_e5m2"}


class Tensor(ctypes.Structure):
    """DLTensor, with which a capsule's DLManagedTensor begins."""

    _fields_ = members(
        data=c_void_p,
        device_type=c_int32,
        device_id=c_int32,
        ndim=c_int32,
        code=c_uint8,
        bits=c_uint8,
        lanes=c_uint16,
        shape=POINTER(c_int64),
        strides=POINTER(c_int64),
        byte_offset=c_uint64,
    )

    def device(self) -> int:
        if self.device_type not in (CPU, CUDA, PINNED, MANAGED):
            raise NoMemory(
                f"an array is on DLPack device type {self.device_type}; latune takes CPU and CUDA memory"
            )
        return int(self.device_id) if self.device_type in (CUDA, MANAGED) else DEVICE_CPU

    def type_name(self) -> str:
        return EIGHT_BITS.get(self.code) or f"{TYPE_CODES.get(self.code, 'other')}{self.bits}"


class Versioned(ctypes.Structure):
    """DLManagedTensorVersioned, the only form in which a read-only array is exported."""

    _fields_ = members(
        version=c_uint32 * 2, manager=c_void_p, deleter=c_void_p, flags=c_uint64, tensor=Tensor
    )


pointer_of = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)


def export(array: Any, waits: bool) -> tuple[Tensor, bool, object]:
    """Gives the tensor, whether it is writable, and a capsule that keeps it valid. With `waits`,
    the default stream waits for the array's content; otherwise no stream does."""
    try:
        on_gpu = array.__dlpack_device__()[0] in (CUDA, MANAGED)
        options = {"stream": -1} if on_gpu and not waits else {}
        try:
            capsule = array.__dlpack__(**options, max_version=(1, 0))
        except TypeError:  # its library is older than DLPack 1.0
            capsule = array.__dlpack__(**options)
    except (AttributeError, BufferError, RuntimeError, TypeError) as error:
        raise NoMemory(f"a {type(array).__name__} does not show its memory: {error}") from None
    name = name_of(capsule)
    if name == b"dltensor":
        return Tensor.from_address(pointer_of(capsule, name)), True, capsule
    exported = Versioned.from_address(pointer_of(capsule, name))
    if exported.flags & IS_COPIED:
        raise NoMemory(f"a {type(array).__name__} shows only a copy of its memory")
    return exported.tensor, not exported.flags & READ_ONLY, capsule
