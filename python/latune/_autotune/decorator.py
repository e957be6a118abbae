"""The decorator, and the callable that it makes."""

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from types import MethodType
from typing import Any

from .. import _structs as c
from .._checks import CacheState, Checks, Domain, Tolerance
from .._context import Contexts, Info, Policy
from .._copies.kinds import Wrapper
from .._library import PathLike
from .._search import Result, SearchRequest, SizesResult
from .._space import Knobs, Restrictions, Space
from .._strategy import Strategy
from .._watch import label_of
from ..errors import ArgumentError
from .sizes import sweep_sizes
from .tuner import Options, Tuner


class Tuned(Wrapper):
    """A callable that is given its tuned knobs as keyword arguments. `autotune` makes one."""

    def __init__(self, function: Any, tuner: Tuner) -> None:
        functools.update_wrapper(self, tuner.plain, updated=())
        self._function, self._tuner = function, tuner

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._tuner.launch(self._function, args, kwargs, None)

    def __getitem__(self, grid: Any) -> Callable[..., Any]:
        """Launches a Triton kernel: `kernel[grid](...)`. A grid that is a tuple counts as an argument."""
        return lambda *args, **kwargs: self._tuner.launch(self._function[grid], args, kwargs, grid)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str:
        """It is pickled by its name, as a function is."""
        return str(getattr(self, "__qualname__", self._tuner.name))

    def tune(
        self,
        *args: Any,
        grid: Any = None,
        strategy: str | Strategy | None = None,
        budget: int | None = None,
        seconds: float | None = None,
        retune: bool = False,
        **kwargs: Any,
    ) -> Result:
        """Sweeps on copies of these arguments. `grid` is for a Triton kernel."""
        request = SearchRequest(strategy, budget=budget, seconds=seconds, retune=retune, warns=True)
        function = self._function if grid is None else self._function[grid]
        return self._tuner.sweep(request, function, args, kwargs, grid)

    def tune_sizes(
        self,
        calls: Iterable[Sequence[Any]],
        *,
        grid: Any = None,
        strategy: str | Strategy | None = None,
        budget: int | None = None,
        seconds: float | None = None,
        retune: bool = False,
    ) -> SizesResult:
        """Sweeps at several sizes, which share their search. Each call is a tuple of arguments.
        `grid` is for a Triton kernel: a function, or a list with a grid for each call."""
        request = SearchRequest(strategy, budget=budget, seconds=seconds, retune=retune)
        if not all(isinstance(each, list | tuple) for each in calls):
            raise ArgumentError(
                "give a tuple of arguments for each call, also if there is only one"
            )
        arguments = list(map(tuple, calls))
        grids = grid if isinstance(grid, list) else [grid] * len(arguments)
        if len(grids) != len(arguments):
            raise ArgumentError(f"there are {len(grids)} grids for {len(arguments)} calls")
        functions = [self._function if each is None else self._function[each] for each in grids]
        return sweep_sizes(
            self._tuner, request, list(zip(functions, arguments, grids, strict=True))
        )

    def info(self) -> Info:
        """Tells of the latest call."""
        return self._tuner.info()


def autotune(
    knobs: Knobs,
    *,
    outputs: Collection[str] = (),
    updates: Collection[str] = (),
    varying: Collection[str] = (),
    restrictions: Restrictions = None,
    atol: Tolerance = None,
    rtol: Tolerance = None,
    reference: Callable[..., Any] | None = None,
    domain: Domain = None,
    same_bits: bool = False,
    cache: CacheState = None,
    repeatable: bool = False,
    objective: str | None = None,
    policy: Policy = "tune",
    tuning_seconds: float = 60,
    database: PathLike | None = None,
    name: str | None = None,
    version: str = "",
) -> Callable[[Any], Tuned]:
    """Decorates a callable that takes the knobs as keyword arguments. Their first values are the default.

    `outputs` names the arrays that it only writes, and `updates` those that it reads too; they are
    compared with the default's. With neither, its result is compared. Trials run on private copies.
    `atol`, `rtol`, `reference`, `domain`, `same_bits` and `cache` are as for a Kernel, with names as keys.
    `varying` names arguments and globals that do not decide which candidate is right.
    A miss follows `policy`, and tunes for about `tuning_seconds`.
    Change `version` when code that latune cannot see has changed.
    """
    outputs, updates, varying = (
        [each] if isinstance(each, str) else each for each in (outputs, updates, varying)
    )
    space = Space(knobs, restrictions, label_of)
    roles = dict.fromkeys(outputs, c.OUT) | dict.fromkeys(updates, c.INOUT)
    checks = Checks(atol, rtol, domain, same_bits, cache)
    options = Options(name, version, roles, varying, checks, reference, repeatable, objective)
    return lambda function: Tuned(
        function, Tuner(function, space, options, Contexts(database, policy, tuning_seconds))
    )
