"""What kind of thing a value is, to one who has to copy it."""

import ctypes
import enum
import functools
import logging
import numbers
import random
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np

from .._arrays import is_from
from .._code import is_triton_kernel

ATOMS = frozenset({type(None), bool, float, complex, str, bytes, range, object, CodeType})
NAMESPACES = FunctionType, ModuleType, type
GENERATORS = random.Random, np.random.RandomState, np.random.BitGenerator, np.random.Generator
SHARED_KINDS = (
    *(numbers.Number, enum.Enum, np.dtype, np.bool_),
    *(logging.Logger, Executor, ctypes.CDLL, random.SystemRandom),
)
# The objects of these hold none of a program's data, and a copy of one would not do its job.
SHARED_MODULES = (
    *("_thread", "threading", "logging", "typing", "latune", "jax", "jaxlib"),
    *("torch.cuda.streams", "torch.distributed.distributed_c10d", "torch._C._distributed_c10d"),
    *("cupy.cuda.stream", "cupy.cuda.device", "triton.language"),
)
CONSUMABLE_MODULES = "queue", "_queue", "asyncio.queues", "multiprocessing", "cupy.random"


class Uncopyable(BaseException):
    """Says why trials cannot run. It is no Exception, so that it passes a function's handlers."""


class Wrapper:
    """One of latune's own callables, of which only `_function` can reach a program's data."""

    _function: Any


@functools.lru_cache(maxsize=1024)
def is_within(module: str, packages: tuple[str, ...]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def is_generator(value: Any) -> bool:
    is_one = issubclass(type(value), GENERATORS) or is_from("torch", "Generator", type(value))
    return is_one and type(value) is not random.SystemRandom


def is_shared(value: Any) -> bool:
    """Whether trials get the very same one. An array or a Wrapper is not asked about."""
    kind = type(value)
    return kind is not threading.local and (
        issubclass(kind, SHARED_KINDS)
        or is_within(str(kind.__module__), SHARED_MODULES)
        or is_triton_kernel(value)
        or any(value is each for each in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__))
    )


def is_consumable(value: Any) -> bool:
    """Whether a use of it takes or gives what cannot be put back, as with a file or a queue."""
    kind = type(value)
    return issubclass(kind, Iterator | ctypes._Pointer) or is_within(
        value.__name__ if kind is ModuleType else str(kind.__module__), CONSUMABLE_MODULES
    )


def is_cached_function(value: Any) -> bool:
    return type(value) is functools._lru_cache_wrapper


def base_of(kind: type) -> Any:
    """A thread's own attributes are kept apart from the object."""
    return threading.local if issubclass(kind, threading.local) else object


def make_empty(kind: type) -> Any:
    return base_of(kind).__new__(kind)


def is_plain_object(value: Any) -> bool:
    """Whether its attributes are all that there is to it. One with a finalizer owns more."""
    kind = type(value)
    if kind in ATOMS or hasattr(kind, "__del__") or is_shared(value):
        return False
    try:
        make_empty(kind)
    except TypeError:
        return False
    # A type written in C may leave its making to object, and yet have fields that no attribute shows.
    pointers = len(list(slots_of(kind))) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    room = base_of(kind).__basicsize__ + pointers * ctypes.sizeof(ctypes.c_void_p)
    return bool(kind.__basicsize__ <= room)


def slots_of(kind: type) -> Iterator[tuple[str, Any]]:
    for base in kind.__mro__:
        if "__slots__" in vars(base):
            members = vars(base).items()
            yield from (each for each in members if isinstance(each[1], MemberDescriptorType))


def dict_of(value: Any) -> dict[str, Any]:
    """It runs none of the object's own code."""
    try:
        return base_of(type(value)).__getattribute__(value, "__dict__")  # type: ignore[no-any-return]
    except AttributeError:
        return {}


def attributes_of(value: Any) -> dict[str, Any]:
    found = dict(dict_of(value))
    for name, slot in slots_of(type(value)):
        try:
            found[name] = slot.__get__(value)
        except AttributeError:  # it is not set
            continue
    return found


def set_attributes(value: Any, attributes: dict[str, Any]) -> None:
    slots = dict(slots_of(type(value)))
    for name, each in attributes.items():
        if name in slots:
            slots[name].__set__(value, each)
        else:
            dict_of(value)[name] = each
