"""Copies of PyTorch's tensors, which autograd knows only as a graph of their own."""

import contextlib
import sys
from typing import Any


def lay_over(block: Any, offset: int, tensor: Any) -> Any:
    """The copy is no inference tensor, so it serves in either mode."""
    torch = sys.modules["torch"]
    with torch.inference_mode(False):
        storage = (torch.from_numpy(block) if tensor.is_cpu else block).untyped_storage()[offset:]
        copy = torch.empty(0, dtype=tensor.dtype, device=tensor.device)
        copy.set_(storage, 0, tensor.shape, tensor.stride())
        torch._C._set_conj(copy, tensor.is_conj())
        torch._C._set_neg(copy, tensor.is_neg())
        return copy if type(tensor) is torch.Tensor else copy._make_subclass(type(tensor), copy)


def clone(tensor: Any) -> Any:
    """For one whose memory is not a single span, such as a sparse one."""
    with sys.modules["torch"].inference_mode(False):
        return tensor.detach().clone().requires_grad_(tensor.requires_grad)


def gradient_of(tensor: Any) -> Any:
    return tensor.grad if tensor.is_leaf else None


def forget_history(copy: Any, tensor: Any, gradient: Any) -> None:
    """Makes the copy a leaf if the tensor is one, and otherwise the end of a graph of one step. So
    a function may differentiate by it, or update it in place, just where it may the tensor."""
    if not (tensor.requires_grad or copy.requires_grad or copy.grad is not gradient):
        return
    torch = sys.modules["torch"]
    with torch.inference_mode(False), torch.enable_grad():
        copy.detach_()
        copy.grad = gradient
        if tensor.is_leaf:
            copy.requires_grad_(tensor.requires_grad)
        else:
            copy.as_strided((0,), (1,)).add_(copy.new_zeros(0, requires_grad=True))


def edge_of(tensor: Any) -> Any:
    find = getattr(sys.modules["torch"].autograd.graph, "get_gradient_edge", None)
    return find(tensor) if find and not tensor.is_leaf else tensor


def is_recording() -> bool:
    torch = sys.modules.get("torch")
    return bool(torch and torch.is_grad_enabled())


def without_saving_hooks() -> contextlib.AbstractContextManager[Any]:
    """A checkpoint counts the tensors that are saved for the backward pass, and the trials' must
    not be among them."""
    torch: Any = sys.modules.get("torch")
    present = torch and getattr(torch._C._autograd, "_top_saved_tensors_default_hooks", None)
    if not present or present(False) is None:
        return contextlib.nullcontext()
    hooks: contextlib.AbstractContextManager[Any] = torch.autograd.graph.saved_tensors_hooks(
        torch.Tensor.detach, lambda saved: saved
    )
    return hooks
