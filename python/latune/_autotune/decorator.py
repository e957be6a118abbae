"""The decorator, and the callable that it makes."""

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from types import MethodType
from typing import Any

from .. import _structs as c
from .._checks import CacheState, Checks, Domain, Tolerance
from .._code import is_triton_kernel
from .._context import Contexts, Info, Policy, changed
from .._copies.kinds import Wrapper
from .._library import PathLike
from .._search import Result, SearchRequest, SizesResult
from .._space import Knobs, Restrictions, Space
from .._strategy import Strategy
from .._watch import label_of
from ..errors import ArgumentError
from .hits import Hit, Hits
from .sizes import sweep_sizes
from .tuner import Options, Tuner


class Tuned(Wrapper):
    """A callable that is given its tuned knobs as keyword arguments. `autotune` makes one."""

    def __init__(self, function: Any, tuner: Tuner) -> None:
        functools.update_wrapper(self, tuner.plain, updated=())
        self._function, self._tuner = function, tuner
        varying = tuner.options.varying
        places = {tuner.positions[name] for name in varying if name in tuner.positions}
        self._hits = Hits({*varying, *places}, is_triton_kernel(function))
        self._latest: list[Hit | Tuner] = [tuner]  # which its copies in trials share

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._launch(None, *args, **kwargs)

    def __getitem__(self, grid: Any) -> Callable[..., Any]:
        """Launches a Triton kernel: `kernel[grid](...)`. A grid that is a tuple counts as an argument."""
        return functools.partial(self._launch, tuple(grid) if type(grid) is list else grid)

    def run(self, *args: Any, grid: Any, warmup: bool = False, **kwargs: Any) -> Any:
        """Launches a Triton kernel, as `triton.heuristics` above it does."""
        if warmup:
            return self._function.run(
                *args, grid=grid, warmup=True, **kwargs, **self._tuner.space.first()
            )
        return self[grid](*args, **kwargs)

    @property
    def arg_names(self) -> list[str]:
        return self._tuner.positional

    def _launch(self, grid: Any, /, *args: Any, **kwargs: Any) -> Any:
        hits, watch = self._hits, self._tuner.watch
        watch.refresh(self._tuner.code)
        state = [watch.version, watch.settings, None if callable(grid) else grid]
        sight = hits.look(args, kwargs, state, [*watch.reals])
        if sight and not watch.is_new and (hit := hits.find(*sight)):
            self._latest[0] = hit
            if hits.is_kernel:
                return self._function.run(*args, grid=grid, warmup=False, **kwargs, **hit.point)
            function = self._function if grid is None else self._function[grid]
            return function(*args, **kwargs, **hit.point)
        return self._miss(sight, grid, args, kwargs)

    def _miss(self, sight: Any, grid: Any, args: Any, kwargs: Any) -> Any:
        function = self._function if grid is None else self._function[grid]
        with self._tuner.for_call(args, kwargs, grid) as tuner:
            self._latest[0] = tuner
            result, answer = tuner.launch(function, args, kwargs, grid)
        if sight and answer and answer.is_settled:
            parts, reals, addresses = sight
            hit = Hit(
                tuner.points(answer.params),
                None if answer.suits_any_reals else reals,
                answer.binding.context,
                answer.origin,
            )
            self._hits.add(parts, addresses, args, kwargs, hit)
        return result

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
        self._hits.known.clear()
        with self._tuner.for_call(args, kwargs, grid) as tuner:
            self._latest[0] = tuner
            return tuner.sweep(request, function, args, kwargs, grid)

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
        """Sweeps at several sizes, which share their search. Each call is a tuple of arguments,
        and copies of them all are held meanwhile.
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
        if not arguments:
            raise ArgumentError("tune_sizes needs at least one call, and all on one device")
        self._hits.known.clear()
        with self._tuner.for_call(arguments[0], {}, grids[0]) as tuner:
            self._latest[0] = tuner
            return sweep_sizes(tuner, request, list(zip(functions, arguments, grids, strict=True)))

    def info(self) -> Info:
        """Tells of the latest call."""
        latest = self._latest[0]
        if isinstance(latest, Tuner):
            return latest.info()
        return changed(latest.context.info(), origin=latest.origin, params=dict(latest.point))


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
    A knob's values may be any that their `repr`, or their plain attributes, tell apart.

    What is checked:
    - An output may be an array, a container or an object with arrays in it, or None. A result may
      have JAX's arrays too. A view counts by its own elements, and a write into its gaps is wrong.
    - The default runs if all outputs are empty or None, or if any array in the result is empty.
    - A function is refused if it writes into an array argument and names no `outputs` or `updates`,
      if it has `outputs` and returns something else too, or if it calls itself.
    - A candidate that raises, or whose result has another shape or type, is "launch_failed". The
      logger "latune" has its text at level INFO. The default's exception is raised.
    - Hard inputs replace real arguments and real arrays, also in lists, tuples and dicts. Arrays in
      globals, and in objects that are only read, keep their data.
    - The key is the shape of the largest array. Each new shape, stride, type or value that is no
      real costs one check. An object counts by its `repr`, its attributes that are numbers, strings
      or tuples of them, and the members that the code names.

    What is watched, so that a change has the winner checked again:
    - Numbers, strings, `tl.constexpr`s and functions that the code names, in globals, closures and
      members. Members are attributes, slots and the keys of dicts, reached from a variable, a
      default or an argument. One that is added, removed or hides its class's counts too.
    - The items of a list, tuple, deque or set, and of a dict that the code iterates over or indexes
      by a computed key or a number, if there are at most 64.
    - What your methods, properties and function arguments name, also in your other modules. Of a
      library's object, the members that your code, its `forward` or a property names.
    - A name counts wherever it is found, so code that reads `a.m` has `b.m` watched too. No property
      or `__getattr__` is run. Logs, and what the function itself has once changed, are not watched.

    What trials get:
    - Copies of the arguments and all in them, each starting from what the originals held. Arrays keep
      their strides, alignment and overlaps. Tensors are outside your autograd graph, and work in
      and out of inference mode. A read-only mapped file in an object or a global needs no copy.
    - Copies of the globals, closures' variables and class attributes that the code names, if they
      hold arrays, random generators or containers, or are assigned to. A `threading.local` or a
      `ContextVar` counts as the calling thread's value.
    - The originals of locks, loggers, streams, thread pools and logs. A log is what the code never
      reads, but only appends plain values to, assigns to, or counts in with `+=`.
    - Copies of the arrays that your `functools.lru_cache` functions give. What a candidate adds to a
      copied dict, set or object stays for its later runs, so that filling a cache is not timed,
      unless that alters the default's output.
    - The global generators of `random`, NumPy and PyTorch, which are left as one call would leave
      them. One that another thread is drawing from is not rewound.
    Copies are made only for a miss or a check, and are freed afterwards. A function that is checked
    by its result also runs once on copies for each new kind of call in a process.
    """
    outputs, updates, varying = (
        [each] if isinstance(each, str) else each for each in (outputs, updates, varying)
    )
    space = Space(knobs, restrictions, label_of)
    roles = dict.fromkeys(outputs, c.OUT) | dict.fromkeys(updates, c.INOUT)
    checks = Checks(atol, rtol, domain, same_bits, cache)
    options = Options(name, version, roles, varying, checks, reference, repeatable, objective)

    def decorate(function: Any) -> Tuned:
        kind = Tuner
        if is_triton_kernel(function):
            from .._triton.tuner import KernelTuner as kind  # which imports Triton
        return Tuned(
            function, kind(function, space, options, Contexts(database, policy, tuning_seconds))
        )

    return decorate
