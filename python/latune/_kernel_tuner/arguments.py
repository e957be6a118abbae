"""A call's arguments as data on the host, with their descriptions and their references."""

import ctypes
import math
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _structs as c
from .._arrays import INTEGERS, REALS, is_array, is_from, resolved, view_of
from .._checks import Buffer, Checks
from .._code import parameters_of
from .._context import Context
from .._guard import Guard
from .._library import check, library
from ..errors import ArgumentError
from .host_code import Pinned, is_pinned

# Kernel Tuner compares with numpy.allclose, so its atol means one beside this rtol.
ALLCLOSE_RTOL = 1e-5


class Unstated(float):
    """Kernel Tuner's default atol. Only a `verify` is given it, since it would excuse small outputs."""


UNSTATED_ATOL = Unstated(1e-6)


def is_empty(value: Any) -> bool:
    return 0 in getattr(value, "shape", ())


def on_host(context: Context, value: Any, what: str) -> Any:
    """Gives a contiguous NumPy array or a NumPy scalar. NumPy has no bfloat16, so that is uint16."""
    if value is None or is_empty(value):
        return np.uintp(0)  # a null pointer
    if isinstance(value, np.generic):
        return value
    if isinstance(value, np.ndarray):
        return value if value.flags.f_contiguous else np.ascontiguousarray(value)
    if not is_array(value):
        raise ArgumentError(
            f"{what} is {type(value).__name__}; give an array, or a NumPy scalar such as numpy.int32(n)"
        )
    view = view_of(value := resolved(value))
    start, size = view.span()
    memory = np.empty(size, np.uint8)
    if view.device != c.DEVICE_CPU:
        wait_for(value)
        if context.device == c.DEVICE_CPU:
            raise ArgumentError(f"{what} is on a GPU, and C runs on the CPU")
    check(library.latune_memory_copy(context.handle, memory.ctypes.data, start, size))
    dtype: Any = getattr(value, "dtype", None)
    if not getattr(dtype, "names", None):
        dtype = view.type_name if view.type_name in np.sctypeDict else f"uint{8 * view.item_bytes}"
    return np.ascontiguousarray(
        np.ndarray(view.shape, dtype, memory, view.address - start, view.strides)
    )


def wait_for(array: Any) -> None:
    """Work on another stream may still be filling it."""
    if is_from("torch", "Tensor", type(array)):
        sys.modules["torch"].cuda.synchronize(array.device)
    elif is_from("cupy", "ndarray", type(array)):
        array.device.synchronize()


def describe_value(value: np.generic) -> str:
    name, number = value.dtype.name, value.item()
    if (name in REALS and math.isfinite(number)) or (name in INTEGERS and number < 2**63):
        return f"{name}:{number!r}"
    return "{" + ";".join(f"byte:{byte}" for byte in value.tobytes()) + "}"


def element_bytes(element: str) -> int:
    return {"bfloat16": 2, "float8_e4m3": 1, "float8_e5m2": 1}.get(element) or np.dtype(
        element
    ).itemsize


def holds(answer: NDArray[Any], dtype: np.dtype[Any]) -> bool:
    """Whether it can stand for an output of this type: as a more precise real, or else exactly."""
    if answer.dtype.kind not in "biufc" or (answer.dtype.kind == "c") > (dtype.kind == "c"):
        return False
    if dtype.kind not in "biu" and answer.dtype.kind in "fc":
        return bool(np.can_cast(dtype, answer.dtype))
    with np.errstate(invalid="ignore", over="ignore"):
        return dtype.kind not in "biu" or np.array_equal(answer.astype(dtype), answer)


def takes_atol(verify: Callable[..., Any]) -> bool:
    parameters = parameters_of(verify)
    return "atol" in parameters or any(p.kind == p.VAR_KEYWORD for p in parameters.values())


class Arguments:
    """Kernel Tuner does not say which arrays are written, so any but a read-only one may be."""

    def __init__(
        self, context: Context, arguments: Sequence[Any], symbols: Mapping[str, Any] | None
    ) -> None:
        if not isinstance(arguments, list | tuple):
            raise ArgumentError("arguments must be a list")
        self.context, self.count = context, len(arguments)
        self.symbols = list(symbols or {})
        for name in (name for name, each in (symbols or {}).items() if is_empty(each)):
            raise ArgumentError(f"the array for {name} is empty")
        self.given = [
            *arguments,
            *(
                np.atleast_1d(each) if np.isscalar(each) else each
                for each in (symbols or {}).values()
            ),
        ]
        self.data = [
            on_host(context, value, f"argument {index + 1}")
            for index, value in enumerate(self.given)
        ]
        self.expected: dict[int, NDArray[Any]] = {}
        self.compared = [
            index
            for index in range(self.count)
            if self.is_buffer(index) and self.data[index].flags.writeable
        ]
        self.roles: dict[int, str] = {}  # of the writable arrays, where they are known
        self.checks = Checks()
        for index, value in enumerate(self.data):
            if value.dtype.hasobject:
                raise ArgumentError(f"argument {index + 1} holds Python objects")

    def is_buffer(self, index: int) -> bool:
        return isinstance(self.data[index], np.ndarray)

    def on_host(self, answer: Sequence[Any]) -> list[Any]:
        return [
            on_host(self.context, each, f"answer {index + 1}") if is_array(each) else each
            for index, each in enumerate(answer)
        ]

    def answer_of(self, reference: Callable[..., Any]) -> Any:
        """It returns the answer, or writes it into its copies of the arguments."""
        copies: list[Any] = [
            None if given is None else np.copy(each, order="K") if self.is_buffer(at) else each
            for at, (given, each) in enumerate(
                zip(self.given[: self.count], self.data, strict=False)
            )
        ]
        if (answer := reference(*copies)) is not None:
            return answer
        return [
            each if self.is_buffer(at) and each.tobytes() != self.data[at].tobytes() else None
            for at, each in enumerate(copies)
        ]

    def choose_checks(
        self,
        answer: Sequence[Any] | None,
        has_verify: bool,
        scratch: Collection[int],
        checks: Checks,
    ) -> None:
        writable = self.compared
        for position in set(scratch) - set(writable):
            raise ArgumentError(
                f"scratch has the position {position!r}, which is no writable array"
            )
        self.compared = [index for index in writable if index not in scratch]
        if answer is not None:
            self.take_answer(answer, has_verify)
        is_known = answer is not None or has_verify
        self.roles = dict.fromkeys(writable, "in-or-scratch")
        self.roles |= dict.fromkeys(scratch, "scratch")
        self.roles |= dict.fromkeys(self.compared, "inout" if is_known else "in-or-out")
        checks.require_names(
            self.compared, [at for at in range(len(self.data)) if self.is_buffer(at)]
        )
        self.checks = checks

    def take_answer(self, answer: Sequence[Any], has_verify: bool) -> None:
        if not isinstance(answer, list | tuple) or len(answer) != self.count:
            raise ArgumentError(
                f"answer must be a list with an entry, or None, for each of the {self.count} arguments"
            )
        self.compared = [
            index
            for index, each in enumerate(answer)
            if each is not None
            and (self.is_buffer(index) or not (np.isscalar(each) or is_empty(each)))
        ]
        if not self.compared and has_verify:
            raise ArgumentError("every entry of answer is None, so verify would get no output")
        for index in self.compared:
            if not self.is_buffer(index):
                raise ArgumentError(
                    f"answer has an entry for argument {index + 1}, which is no array"
                )
            if not has_verify:
                self.expected[index] = self.like_argument(index, answer[index])

    def expects_a_change(self) -> bool:
        return any(not np.array_equal(each, self.data[at]) for at, each in self.expected.items())

    def like_argument(self, index: int, answer: Any) -> NDArray[Any]:
        argument = self.data[index]
        if is_array(answer):
            answer = on_host(self.context, answer, f"answer {index + 1}")
        expected = np.asarray(answer)
        is_bits = view_of(self.given[index]).element() in REALS and argument.dtype.kind == "u"
        fits = expected.dtype == argument.dtype or (not is_bits and holds(expected, argument.dtype))
        if not fits or expected.size != argument.size:
            raise ArgumentError(
                f"answer {index + 1} has {expected.size} elements of {expected.dtype}, and must match its argument's {argument.size} of {argument.dtype}"
            )
        laid_out: NDArray[Any] = np.empty_like(argument)
        with np.errstate(over="ignore"):
            laid_out[...] = expected.reshape(argument.shape)
        return laid_out

    def describe(self, index: int, element: str) -> str:
        value = self.data[index]
        size = f"{element}:{value.nbytes // element_bytes(element)}"
        if index >= self.count:
            return f"symbol:{self.symbols[index - self.count]}:{size}"
        return f"{self.roles.get(index, 'inout' if value.flags.writeable else 'in')}:{size}"

    def descriptions(self) -> list[str]:
        buffers = {
            index: Buffer((index,), view_of(given).element(), index in self.compared)
            for index, given in enumerate(self.given)
            if self.is_buffer(index)
        }
        found = {}
        settings = self.checks.settings(list(buffers.values()))
        for (index, buffer), each in zip(buffers.items(), settings, strict=True):
            if buffer.element in REALS and ":atol=" in each and ":rtol=" not in each:
                each += f":rtol={ALLCLOSE_RTOL}"
            found[index] = self.describe(index, buffer.element) + each
            if is_pinned(self.given[index]):
                found[index] = Pinned(found[index], self.data[index].nbytes)
        return [found.get(index) or describe_value(each) for index, each in enumerate(self.data)]

    def contents(self) -> Any:
        contents = (c.Content * len(self.data))()
        for index in filter(self.is_buffer, range(len(self.data))):
            contents[index].initial = self.data[index].ctypes.data
        for index, expected in self.expected.items():
            contents[index].expected = expected.ctypes.data
        return contents

    def comparer(
        self, guard: Guard, verify: Callable[..., Any], answer: Sequence[Any] | None
    ) -> Any:
        """latune asks about one buffer after another, and `verify` sees them all with the last."""
        outputs: list[Any] = [None] * self.count
        atol = UNSTATED_ATOL if self.checks.atol is None else self.checks.atol
        options = {"atol": atol} if takes_atol(verify) else {}

        def compare(index: int, got: int, expected: int, size: int, user_data: int) -> bool:
            outputs[index] = np.empty_like(self.data[index])
            ctypes.memmove(outputs[index].ctypes.data, got, size)
            return index == self.compared[-1] and not verify(answer, list(outputs), **options)

        return guard.callback(c.Comparer, compare, c.STOP)
