"""Seeing what a candidate does on a GPU, to tell whether other reals could make it fault."""

import contextlib
import re
import sys
import threading
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from .._code import imports_in
from .._copies.kinds import dict_of, is_cached_function
from .._copies.reach import Reach
from .ttir import bear_any_reals, risk_of

KNOWN = {"torch", "triton", "numpy", "latune", *sys.stdlib_module_names} - {"ctypes", "_ctypes"}
# These launch work that neither Triton nor PyTorch reports.
UNSEEN = {"compile", "replay", "_torchdynamo_orig_callable", "cpp_extension", "jit", "_inductor"}
# PyTorch's operators that assert on a GPU that their reals are in range.
ASSERTING = re.compile("assert|binary_cross|nomial|bernoulli|poisson|gamma|dirichlet|normal")
# Those that only move, make or add up integers, and so do not index by them.
MOVING = re.compile(
    r"aten::_?(.*empty|.*zero|.*ones|.*full|fill|to_copy|copy|clone|cat|sum|cumsum)"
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
        ("triton.compiler" in sys.modules or "torch" in sys.modules)
        and UNSEEN.isdisjoint(reach.names)
        and all(map(is_seen, reach.values.values()))
    )


class Witness:
    """Of one run."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.saw_torch = self.may_fault = False
        self.has_integers = False  # PyTorch has made some that depend on reals

    def vouches(self) -> bool:
        has_seen = self.saw_torch or bool(self.texts)
        return has_seen and not self.may_fault and bear_any_reals(self.texts, self.has_integers)

    def note(self, operator: Any, given: list[Any], results: list[Any]) -> None:
        """A real can do harm by an assertion, or as an integer that indexes or sizes something."""
        torch, name = sys.modules["torch"], operator._schema.name
        tensors = [each for each in given if isinstance(each, torch.Tensor)]
        is_moving = (
            bool(MOVING.match(name)) or operator.is_view or torch.Tag.pointwise in operator.tags
        )
        indexes = not is_moving and any(
            not is_real(each) and each.dtype != torch.bool for each in tensors
        )
        from_triton = any(risk_of(text, False).stores_integers for text in self.texts)
        self.may_fault |= not name.startswith("aten::") or bool(ASSERTING.search(name))
        self.may_fault |= indexes and (self.has_integers or from_triton)
        if any(map(is_real, tensors)) and not name.endswith("_like") and "::new_" not in name:
            self.has_integers |= not all(map(is_real, results))
        self.may_fault |= self.has_integers and name == "aten::_local_scalar_dense"
        self.saw_torch = True

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with self.watching_triton(), self.watching_torch():
            yield

    @contextlib.contextmanager
    def watching_triton(self) -> Iterator[None]:
        """Each launch asks its CompiledKernel for metadata. Triton's hooks get only a handle."""
        if "triton.compiler" not in sys.modules:
            yield
            return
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

        def call(mode: Any, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            result = operator(*args, **(kwargs or {}))
            leaves = torch.utils._pytree.tree_leaves
            self.note(operator, leaves((args, kwargs)), leaves(result))
            return result

        # Without the second member, PyTorch would take a second to import its compiler.
        members = {"__torch_dispatch__": call, "_should_skip_dynamo": classmethod(lambda _: False)}
        return type("Mode", (torch.utils._python_dispatch.TorchDispatchMode,), members)()


def is_real(value: Any) -> bool:
    dtype = getattr(value, "dtype", None)
    return value is None or (dtype is not None and (dtype.is_floating_point or dtype.is_complex))
