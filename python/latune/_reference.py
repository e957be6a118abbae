"""The right outputs of a call, by a function of the user's."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from . import _structs as c
from ._arrays import has_gaps, is_from, view_of
from ._copies.blocks import can_lay_out
from ._copies.elements import Elements
from ._copies.kinds import Uncopyable
from ._copies.memory import Memory
from ._copies.private import Private
from ._guard import Guard
from ._returned import Returned, shape_of
from ._tensor_map import unwrapped
from ._watch import identity_of
from .errors import ArgumentError


class Expected:
    """Runs the reference on private copies. It may write the `outputs`, or return their values in
    order. `results` are arrays like the parts of the default's result, which it has to return.
    `addresses` are of the right contents of both, and last as long as this does."""

    def __init__(
        self,
        reference: Callable[..., Any],
        arguments: tuple[Sequence[Any], Mapping[str, Any]],
        outputs: Sequence[Any],
        results: Sequence[Any] = (),
    ) -> None:
        module = getattr(reference, "__module__", "")
        try:
            private = Private(reference, arguments, {}, module, list(map(view_of, outputs)))
            copies = [private.copy_of(each) for each in outputs]
            parts = Returned(private.run({}, None)).parts
        except Uncopyable as reason:
            raise ArgumentError(f"the reference cannot be run, since {reason}") from None
        if results or any(all(part is not copy for copy in copies) for part in parts):
            wanted = [*copies, *results]
            if (shapes := list(map(shape_of, parts))) != list(map(shape_of, wanted)):
                raise ArgumentError(
                    f"the reference returns the shapes {shapes}, not {list(map(shape_of, wanted))}"
                )
            copies = [filled(*pair) for pair in zip(wanted, parts, strict=True)]
        self.kept = [gathered(each) for each in copies]
        self.addresses = [view.span()[0] for _, view in self.kept]
        for copy in copies:  # latune may read them on another stream
            Memory(copy, view_of(copy)).wait()


class Reference:
    """A Kernel's. It is run only when latune asks, which is for trials."""

    def __init__(self, function: Callable[..., Any], positions: list[int]) -> None:
        self.function, self.positions = function, positions
        self.call = threading.local()

    def apply(self, options: c.KernelOptions, guard: Guard) -> None:
        options.expecter = guard.callback(c.Expecter, self.expect, None)
        options.version = identity_of(self.function).encode()

    @contextlib.contextmanager
    def serving(self, arguments: Sequence[Any]) -> Iterator[None]:
        self.call.arguments, self.call.expected = arguments, None
        try:
            yield
        finally:
            vars(self.call).clear()

    def serve(self, arguments: Sequence[Any]) -> None:
        """Turns to other arguments, within `serving`."""
        if self.call.arguments is not arguments:
            self.call.arguments, self.call.expected = arguments, None

    def expect(self, position: int, user_data: int) -> int:
        arguments = unwrapped(self.call.arguments)
        written = [at for at in self.positions if arguments[at] is not None]
        if self.call.expected is None:
            outputs = [arguments[at] for at in written]
            self.call.expected = Expected(self.function, (arguments, {}), outputs)
        return int(self.call.expected.addresses[written.index(position)])


def filled(array: Any, values: Any) -> Any:
    """Gives an array like this one, with those values in its type and order."""
    if is_from("torch", "Tensor", type(array)):
        torch = sys.modules["torch"]
        with torch.no_grad():
            return array.detach().copy_(torch.as_tensor(values))
    if is_from("torch", "Tensor", type(values)):
        values = values.detach().cpu().numpy()
    is_cupy = is_from("cupy", "ndarray", type(array))
    array[...] = sys.modules["cupy"].asarray(values) if is_cupy else values
    return array


def gathered(array: Any) -> tuple[Any, Any]:
    """Gives what has to be kept, and its view."""
    if not can_lay_out(array) or not has_gaps(*view_of(array)[1:4]):
        return array, view_of(array)
    elements = Elements(array)
    return elements, elements.view
