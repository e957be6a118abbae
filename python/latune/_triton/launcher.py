"""One call of a kernel, which can be made with any candidate and on any arguments."""

import contextlib
import math
from collections.abc import Sequence
from typing import Any

from .. import _structs as c
from .._arrays import arrays_in, is_array, view_of
from .._code import is_triton_kernel
from .._context import Binding, Contexts
from .._library import library
from .._space import Point, Space
from ..errors import Error
from .access import Access
from .arguments import Arguments
from .builds import Builds
from .interpreted import access_of_run


def innermost(kernel: Any) -> Any:
    while is_triton_kernel(kernel.fn):
        kernel = kernel.fn
    return kernel


class Launcher:
    """`builds` is None under the interpreter. It must be closed."""

    def __init__(self, kernel: Any, space: Space, args: Any, kwargs: Any, grid: Any) -> None:
        self.kernel, self.space, self.grid = kernel, space, grid
        self.args, self.kwargs = args, kwargs
        self.builds = None
        if hasattr(jit := innermost(kernel), "device_caches"):
            values = [value for each in space.values.values() for value in each.values()]
            self.builds = Builds(jit, self.scout, grid, values, self.count_points())

    def count_points(self) -> int:
        return math.prod(map(len, self.space.values.values()))

    def scout(self, point: Point) -> Any:
        return self.kernel.run(*self.args, grid=self.grid, warmup=True, **self.kwargs, **point)

    def launch(self, args: Any, kwargs: Any, point: Point) -> None:
        self.kernel.run(*args, grid=self.grid, warmup=False, **kwargs, **point)

    def reset(self, private: Arguments) -> None:
        """Goes before each trial, and is not timed."""

    def finish(self, private: Arguments) -> None:
        """Follows the last trial. The copies then hold the call's own data again."""

    def note_failure(self, private: Arguments, point: Point, reason: str) -> None:
        """Is told once of a point that does not compile."""

    def begin_compiling(
        self, default: Point, others: Sequence[Point], contexts: Contexts[Binding]
    ) -> None:
        """If not even the default is cached, a search is sure to follow. Its first compiles start now,
        and latune's own are done meanwhile."""
        builds = self.builds
        if not builds or not builds.request(default, False):
            return
        for point in others:
            builds.request(point)
            builds.compilers.advance(0)
        builds.compilers.advance(0)
        arrays = filter(is_array, arrays_in((self.args, self.kwargs)))
        for device in {view_of(array).device for array in arrays} - {c.DEVICE_CPU}:
            with contexts[device].lock:
                library.latune_warm_up(contexts[device].handle)
        with contextlib.suppress(Error):  # as under graph capture
            Arguments(self.launch, self.args, self.kwargs)  # for which PyTorch loads some kernels

    def compile_all(self, points: Sequence[Point]) -> None:
        if self.builds:
            for point in points:
                self.builds.request(point, False)
            for point in points:
                self.builds.get(point)

    def inspect(self, point: Point) -> tuple[Access, list[str]] | None:
        """Gives what it does to its arrays and their parameters' names, or None if it cannot run."""
        if not self.builds:
            return self.interpret(point)
        built = self.builds.get(point)
        if built.failure:
            return None
        names = [name for name, value in built.passed.items() for _ in arrays_in(value)]
        return built.access(), names

    def interpret(self, point: Point) -> tuple[Access, list[str]] | None:
        private = Arguments(self.launch, self.args, self.kwargs)
        named = dict(zip(self.kernel.arg_names, private.args, strict=False)) | private.kwargs
        found = [(name, each) for name, value in named.items() for each in arrays_in(value)]
        try:
            access = access_of_run(lambda: private.run(point, None), [each for _, each in found])
        except Exception:
            return None
        finally:
            self.reset(private)
        return access, [name for name, _ in found]

    def close(self) -> None:
        if self.builds:
            self.builds.close()
