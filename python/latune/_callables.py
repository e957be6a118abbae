"""Tuning any callable, such as a Triton kernel."""

import functools
import inspect
from collections.abc import Callable, Collection, Hashable, Mapping
from ctypes import byref, c_char_p, c_size_t, c_void_p
from dataclasses import dataclass
from types import MethodType
from typing import Any

from . import _structs as c
from ._arrays import common_device, stream_finder
from ._call import Call
from ._context import Context, Contexts, Info, Policy, logger
from ._copies.blocks import Blocks
from ._fingerprint import is_triton_kernel, label_of, version_of
from ._library import PathLike, library
from ._meter import Meter
from ._returned import Returned, any_is_empty
from ._search import Result, SearchRequest
from ._space import Knobs, Point, Restrictions, Space, label
from ._strategy import Strategy
from .errors import ArgumentError, Error

LAUNCH_FAILED = 5


@dataclass
class Binding:
    """A callback kernel, for one volume and one set of array types."""

    context: Context
    kernel: c_void_p
    current_stream: Callable[[], int]


class Trials:
    """Runs the candidates of one call."""

    def __init__(
        self, name: str, run: Callable[..., Any], call: Call, holders: list[Any], counts: bool
    ) -> None:
        self.name, self.run, self.call, self.holders = name, run, call, holders
        self.meter = Meter(name) if counts else None
        self.tried: set[str] = set()
        self.first_failure: Exception | None = None
        self.outline: list[Hashable] | None = None  # of the default's result, which comes first

    def attempt(self, point: Point) -> int:
        if self.meter:
            self.tried.add(repr(point))
            self.meter.show(len(self.tried))
        try:
            returned = Returned(self.run(**point))
            if self.holders:
                self.outline = self.outline or returned.outline
                if returned.outline != self.outline:
                    raise ArgumentError(
                        "its result has other types, keys or texts than the default's"
                    )
                returned.store(self.holders)
                return 0
        except Exception as exception:
            logger.info("latune: %s failed with %s: %r", self.name, point, exception)
            self.first_failure = self.first_failure or exception
            return 1
        if any(all(part is not array for array in self.call.arrays) for part in returned.parts):
            raise ArgumentError(
                f"{self.name} has outputs or updates and also returns a result, which would not be checked; make that an output too"
            )
        return 0


class Tuned:
    """A callable that is given its tuned knobs as keyword arguments. `autotune` makes one."""

    def __init__(
        self,
        function: Any,
        space: Space,
        roles: Mapping[str, int],
        varying: Collection[str],
        contexts: Contexts,
        options: Mapping[str, Any],
    ) -> None:
        plain = function
        while is_triton_kernel(plain):
            plain = plain.fn
        functools.update_wrapper(self, plain, updated=())
        self._function, self._space, self._roles, self._varying = function, space, roles, varying
        self._contexts, self._options = contexts, options
        self._name = options["name"] or getattr(plain, "__qualname__", type(plain).__name__)
        parameters = inspect.signature(plain).parameters
        self._positional = [
            name for name, each in parameters.items() if each.kind < each.VAR_POSITIONAL
        ]
        by_kind = {each.kind: name for name, each in parameters.items()}
        self._rest = by_kind.get(inspect.Parameter.VAR_POSITIONAL, "*")
        nameable = set(parameters) - {by_kind.get(inspect.Parameter.VAR_KEYWORD)}
        for name in {*roles, *varying} - nameable:
            raise ArgumentError(f"{self._name} has no parameter {name!r}")
        self._version = ""  # is taken at the first call, when all that it names is defined
        self._bindings: dict[Hashable, Binding] = {}
        self._holders: dict[Hashable, list[Any]] = {}
        self._points = functools.lru_cache(maxsize=None)(space.point)
        self._trials: dict[int, Trials] = {}  # of the call in progress on each device

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._launch(self._function, args, kwargs)

    def __getitem__(self, grid: Any) -> Callable[..., Any]:
        """Launches a Triton kernel: `kernel[grid](...)`. A grid that is a tuple counts as an argument."""
        return lambda *args, **kwargs: self._launch(
            self._function[grid], args, kwargs, None if callable(grid) else grid
        )

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str:
        """It is pickled by its name, as a function is."""
        return str(getattr(self, "__qualname__", self._name))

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
        """Sweeps on these arguments, which are left as they were. `grid` is for a Triton kernel."""
        request = SearchRequest(strategy, budget=budget, seconds=seconds, retune=retune)

        def sweep(binding: Binding, packed: bytes, count: int) -> Result:
            context = binding.context
            call = library.latune_tune, context.handle, binding.kernel
            return request.run(
                self._name, context.guard, self._space, call, arguments=packed, argument_count=count
            )

        function = self._function if grid is None else self._function[grid]
        self._holders.clear()  # the shape of a result may depend on the data
        result: Result | None = self._ask(
            sweep, functools.partial(function, *args, **kwargs), None if callable(grid) else grid
        )
        if not result:
            raise ArgumentError(f"an output of {self._name} is empty, so it could not be checked")
        return result

    def info(self) -> Info:
        """Tells of the latest call."""
        return self._contexts.info(self._space)

    def _launch(
        self, function: Callable[..., Any], args: Any, kwargs: Any, grid: Any = None
    ) -> Any:
        run = functools.partial(function, *args, **kwargs)
        params = self._ask(choose, run, grid)
        if params:
            return run(**self._points(params))
        result = run(**self._space.first())
        if not self._roles and not any_is_empty(Returned(result).parts):
            kept = self._holders.items()  # the next call may have a result to check by
            self._holders = {key: holders for key, holders in kept if not any_is_empty(holders)}
        return result

    def _ask(
        self,
        question: Callable[[Binding, bytes, int], Any],
        run: "functools.partial[Any]",
        grid: Any,
    ) -> Any:
        """Puts a question to latune, which may try candidates before it answers. It gives None if
        the call has no output to check them by."""
        if not self._space.values.keys().isdisjoint(run.keywords):
            raise ArgumentError(
                f"{self._name} was given {', '.join(self._space.values.keys() & run.keywords)}, which is tuned"
            )
        arguments = {
            "": grid,
            **dict(zip(self._positional, run.args, strict=False)),
            self._rest: run.args[len(self._positional) :],
            **dict(sorted(run.keywords.items())),
        }
        call = Call(arguments, self._roles, self._varying)
        self._version = self._version or version_of(self._function)
        holders = [] if self._roles else self._add_result(call, run)
        if not call.has_output() or any_is_empty(holders):
            return None
        binding = self._bind(call)
        context = self._contexts.latest = binding.context
        packed, _value = call.pack()
        with context.lock:
            if context.device in self._trials:
                raise ArgumentError(f"{self._name} calls itself, and so cannot be tuned")
            context.set_stream(binding.current_stream())
            trials = self._trials[context.device] = Trials(
                self._name, run, call, holders, question is choose
            )
            try:
                return question(binding, packed, len(call.views) + 1)
            except BaseException as error:
                self._holders.clear()  # the next try may bring other data
                failed = isinstance(error, Error) and error.status == LAUNCH_FAILED
                if failed and trials.first_failure:
                    raise trials.first_failure from None
                raise
            finally:
                del self._trials[context.device]
                if trials.meter:
                    trials.meter.clear()

    def _add_result(self, call: Call, run: "functools.partial[Any]") -> list[Any]:
        """A function that writes nothing is checked by its result, whose shape only a call shows."""
        key = tuple(call.settings), *(view.device for view in call.views)
        if key not in self._holders:
            blocks = Blocks(call.arrays)
            args, kwargs = blocks.within(run.args), blocks.within(run.keywords)
            returned = Returned(run.func(*args, **kwargs, **self._space.first()))
            if any(piece.has_changed() for piece in blocks.pieces.values()):
                raise ArgumentError(
                    f"{self._name} writes into an argument, so name its outputs or updates"
                )
            if not returned.parts:
                raise ArgumentError(
                    f"{self._name} returns no array or number, so name its outputs or updates"
                )
            self._holders[key] = returned.holders()
        call.add(self._holders[key], c.OUT)
        return self._holders[key]

    def _bind(self, call: Call) -> Binding:
        key = call.extents(), *call.roles, *(view[4:6] for view in call.views)
        if key not in self._bindings:
            context = self._contexts[common_device(call.views)]
            with context.lock:
                kernel = context.create_kernel(self._describe(context, call))
            self._bindings[key] = Binding(
                context, kernel, stream_finder(call.arrays, context.device)
            )
        return self._bindings[key]

    def _describe(self, context: Context, call: Call) -> c.KernelOptions:
        space, trials, device, options = self._space, self._trials, context.device, self._options
        labelled = [
            {label(key): value for key, value in values.items()} for values in space.values.values()
        ]

        def attempt(launch: Any) -> int:
            labels = map(c.decode, launch[0].labels[: len(labelled)])
            values = (each[text] for each, text in zip(labelled, labels, strict=True))
            return trials[device].attempt(dict(zip(space.values, values, strict=True)))

        return c.KernelOptions(
            name=self._name,
            problem=(c_size_t * 3)(*call.extents()),
            launcher=context.guard.callback(c.Launcher, attempt, c.STOP),
            version=f"{options['version']}:{self._version}",
            block_size="1",
            grid_size="1",
            objective=options["objective"],
            flags=c.KERNEL_TUNER
            | c.REPEATABLE * options["repeatable"]
            | c.NO_MARGINS * (device == c.DEVICE_CPU),
            arguments=c.string_list(call.descriptions(options["atol"], options["rtol"])),
            **space.options(context.guard),
        )


def choose(binding: Binding, packed: bytes, count: int) -> bytes | None:
    context, params = binding.context, c_char_p()
    status = library.latune_kernel_choose(
        context.handle, binding.kernel, packed, c_size_t(count), byref(params)
    )
    if status or context.guard.is_active:
        context.guard.conclude(status)
    return params.value


def autotune(
    knobs: Knobs,
    *,
    outputs: Collection[str] = (),
    updates: Collection[str] = (),
    varying: Collection[str] = (),
    restrictions: Restrictions = None,
    atol: float | None = None,
    rtol: float | None = None,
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
    restored around trials, and compared with the default's. With neither, its result is compared.
    `varying` names arguments that do not decide which candidate is right. A miss follows `policy`, and
    tunes for about `tuning_seconds`. Change `version` when code that latune cannot see has changed.
    """
    outputs, updates, varying = (
        [each] if isinstance(each, str) else each for each in (outputs, updates, varying)
    )
    space = Space(knobs, restrictions, label_of)
    roles = dict.fromkeys(outputs, c.OUT) | dict.fromkeys(updates, c.INOUT)
    options = {
        "name": name,
        "version": version,
        "atol": atol,
        "rtol": rtol,
        "repeatable": repeatable,
        "objective": objective,
    }
    return lambda function: Tuned(
        function, space, roles, varying, Contexts(database, policy, tuning_seconds), options
    )
