"""Running a callable that claims to write nothing, before latune can watch it."""

import contextlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ._arrays import View
from ._context import Context
from ._library import check, library
from .errors import ArgumentError, Error

CAPTURING = 11


def content_of(context: Context, view: View) -> NDArray[np.uint8]:
    start, size = view.span()
    content = np.empty(size, np.uint8)
    check(library.latune_memory_copy(context.handle, content.ctypes.data, start, size))
    return content


@contextlib.contextmanager
def untouched(name: str, context: Context, views: Sequence[View]) -> Iterator[None]:
    """Undoes and refuses any write to the arrays. In a graph capture nothing runs, or can be read."""
    try:
        saved = [(view, content_of(context, view)) for view in views if view.writable]
    except Error as error:
        if error.status != CAPTURING:
            raise
        saved = []
    try:
        yield
    finally:
        changed = [
            each for each in saved if not np.array_equal(content_of(context, each[0]), each[1])
        ]
        for view, content in changed:
            start, size = view.span()
            check(library.latune_memory_copy(context.handle, start, content.ctypes.data, size))
    if changed:
        raise ArgumentError(f"{name} writes into an argument, so name its outputs or updates")
