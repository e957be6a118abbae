"""Seeing what a candidate does on a GPU, to tell whether other reals could make it fault."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from .._code import imports_in
from .._copies.kinds import dict_of, is_cached_function
from .._copies.reach import Reach
from .ttir import bear_any_reals

KNOWN = {"torch", "triton", "numpy", "latune", *sys.stdlib_module_names} - {"ctypes", "_ctypes"}
# These launch work that neither Triton nor PyTorch reports.
UNSEEN = {"compile", "replay", "_torchdynamo_orig_callable", "cpp_extension", "jit", "_inductor"}
# PyTorch's functions that neither branch on a real nor make an integer of one.
HARMLESS = set(
    """__get__ __len__ __getitem__ size stride dim numel data_ptr element_size is_contiguous
    get_device is_floating_point storage_offset empty empty_like empty_strided new_empty zeros
    zeros_like new_zeros ones ones_like full full_like zero_ fill_ view reshape flatten squeeze
    unsqueeze transpose permute t expand contiguous clone detach copy_ to float half bfloat16 add
    add_ mul mul_ sum device""".split()
)
lock = threading.Lock()
witnesses: list["Witness"] = []


def is_observable(reach: Reach) -> bool:
    """Whether the code can get at a GPU only through Triton and PyTorch."""

    def is_known(module: Any) -> bool:
        path = str(getattr(sys.modules.get(module), "__file__", ""))
        is_python = path.endswith(".py") or module == "__main__"
        return str(module).partition(".")[0] in KNOWN or (is_python and reach.is_own(module))

    def is_seen(value: Any) -> bool:
        if is_cached_function(value):  # whose results are not known yet
            return False
        if issubclass(type(value), ModuleType):
            return is_known(dict_of(value).get("__name__"))
        is_own = type(value) is FunctionType and reach.is_own(value.__module__)
        if is_own and not all(map(is_known, imports_in(value.__code__))):
            return False
        if type(value) in (FunctionType, BuiltinFunctionType):
            return UNSEEN.isdisjoint(dict_of(value)) and is_known(value.__module__ or "builtins")
        return is_known((value if issubclass(type(value), type) else type(value)).__module__)

    return (
        "triton.compiler" in sys.modules
        and UNSEEN.isdisjoint(reach.names)
        and all(map(is_seen, reach.values.values()))
    )


class Witness:
    """Of one run."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.saw_more = False

    def vouches(self) -> bool:
        return bool(self.texts) and not self.saw_more and bear_any_reals(self.texts)

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with self.watching_triton(), self.watching_torch():
            yield

    @contextlib.contextmanager
    def watching_triton(self) -> Iterator[None]:
        """Each launch asks its CompiledKernel for metadata. Triton's hooks get only a handle."""
        kind = sys.modules["triton.compiler"].CompiledKernel

        def reporting(kernel: Any, *args: Any, **kwargs: Any) -> Any:
            for witness in witnesses[:]:
                witness.texts.append(kernel.asm.get("ttir", ""))
            return plain(kernel, *args, **kwargs)

        with lock:
            if not witnesses:
                plain = reporting.plain = kind.launch_metadata  # type: ignore[attr-defined]
                kind.launch_metadata = reporting
            witnesses.append(self)
        try:
            yield
        finally:
            with lock:
                witnesses.remove(self)
                if not witnesses:
                    kind.launch_metadata = kind.launch_metadata.plain

    def watching_torch(self) -> Any:
        torch: Any = sys.modules.get("torch")
        if not torch:
            return contextlib.nullcontext()

        def are_real(values: Any) -> list[bool]:
            return [each.is_floating_point() for each in values if isinstance(each, torch.Tensor)]

        def call(mode: Any, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            result = function(*args, **(kwargs or {}))
            name, given = getattr(function, "__name__", ""), [*args, *(kwargs or {}).values()]
            converts = any(are_real(given)) and not all(are_real([result]))
            reads = not any(word in name for word in ("empty", "zeros", "ones", "full"))
            self.saw_more |= name not in HARMLESS or (converts and reads)
            return result

        return type("Mode", (torch.overrides.TorchFunctionMode,), {"__torch_function__": call})()
