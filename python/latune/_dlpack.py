"""Reading where an array is, through DLPack."""

import ctypes
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any

from ._structs import DEVICE_CPU, members
from .errors import ArgumentError

CPU, CUDA, PINNED = 1, 2, 3
TYPE_CODES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}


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
        if self.device_type not in (CPU, CUDA, PINNED):
            raise ArgumentError(
                f"an array is on DLPack device type {self.device_type}; latune takes CPU and CUDA memory"
            )
        return int(self.device_id) if self.device_type == CUDA else DEVICE_CPU

    def type_name(self) -> str:
        return f"{TYPE_CODES.get(self.code, 'other')}{self.bits}"


pointer_of = ctypes.PYFUNCTYPE(POINTER(Tensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def export(array: Any) -> tuple[Tensor, object]:
    """The tensor is valid while the capsule is held. Nothing is copied, and no stream waits."""
    on_gpu = array.__dlpack_device__()[0] == CUDA
    capsule = array.__dlpack__(stream=-1) if on_gpu else array.__dlpack__()
    return pointer_of(capsule, b"dltensor").contents, capsule
