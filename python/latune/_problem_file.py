"""A kernel that a problem file describes, with the methods of a SourceKernel."""

import ctypes
from pathlib import Path

from . import _structs as c
from ._guard import Guard
from ._library import path_text, working_directory
from ._source import ProblemSize, extents_of
from .errors import ArgumentError


class ProblemFile:
    """Only latune reads the file, so the knobs' values come back as JSON has them."""

    space = None

    def __init__(self, path: Path) -> None:
        self.path, self.name, self.directory = path, path.name, working_directory()

    def options(
        self, guard: Guard, problem_size: ProblemSize, descriptions: list[str], flags: int = 0
    ) -> c.KernelOptions:
        """The file describes the arguments itself."""
        extents = extents_of(problem_size)
        if not all(hasattr(each, "__index__") for each in extents):
            raise ArgumentError(
                f"the extents of {self.name} must be integers, not {problem_size!r}"
            )
        return c.KernelOptions(
            directory=self.directory,
            problem_file=path_text(self.path),
            problem=(ctypes.c_size_t * 3)(*map(int, extents)),
            flags=flags,
        )
