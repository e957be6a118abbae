"""What a kernel reads and writes under Triton's interpreter, where there is no TTIR to tell."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any
from unittest import mock

from .._arrays import view_of
from .._copies.memory import PADDING
from .access import ELSEWHERE, Access

# The interpreter's operations on memory: where the pointers are among their arguments, and the mask.
OPERATIONS = {
    "create_masked_load": (0, 1),
    "create_masked_store": (0, 2),
    "create_atomic_rmw": (1, 3),
    "create_atomic_cas": (0, None),
}


class Elsewhere(BaseException):
    """Ends a run before it writes to memory that is no private copy."""


def access_of_run(run: Callable[[], Any], arrays: list[Any]) -> Access:
    from triton.runtime.interpreter import interpreter_builder as builder

    spans = [view_of(array).span() for array in arrays]
    seen: dict[str, set[int]] = {name: set() for name in OPERATIONS}

    def is_far(address: int) -> bool:
        return not any(-PADDING <= address - start < size + PADDING for start, size in spans)

    def note(name: str, plain: Any, *args: Any, **kwargs: Any) -> Any:
        pointers, mask = OPERATIONS[name]
        addresses = args[pointers].data
        if (used := addresses if mask is None else addresses[args[mask].data != 0]).size:
            first = int(used.min())
            seen[name] |= {i for i, (start, size) in enumerate(spans) if 0 <= first - start < size}
            if is_far(first):
                seen[name].add(ELSEWHERE)
            if is_far(first) and name != "create_masked_load":
                raise Elsewhere
        return plain(*args, **kwargs)

    with contextlib.ExitStack() as stack:
        for name in OPERATIONS:
            noting = functools.partial(note, name, getattr(builder, name))
            stack.enter_context(mock.patch.object(builder, name, noting))
        philox = stack.enter_context(
            mock.patch.object(builder, "create_umulhi", wraps=builder.create_umulhi)
        )
        with contextlib.suppress(Elsewhere):
            run()
    loaded, stored, *atomic = seen.values()
    read, written = (frozenset(each.union(*atomic)) for each in (loaded, stored))
    return Access(len(arrays), read, written, philox.called)
