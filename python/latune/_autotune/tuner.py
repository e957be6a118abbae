"""Asking latune for the knobs of a call: at once for a hit, and else with trials on copies."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from ctypes import byref, c_char_p, c_size_t
from typing import Any, NamedTuple

from .. import _structs as c
from .._arrays import View, common_device, stream_finder
from .._checks import Checks
from .._code import is_triton_kernel, parameters_of
from .._context import Binding, Context, Contexts, Info, changed, logger
from .._copies.kinds import Uncopyable
from .._copies.private import has_span
from .._copies.reach import Reach
from .._library import library
from .._recent import Recent
from .._returned import Returned
from .._search import Result, SearchRequest
from .._space import Space
from .._watch import Watch
from ..errors import ArgumentError, Error, NoMemory
from .call import Call, placeholder
from .trials import Trials, callbacks

MOST_REMEMBERED = 4096


class Options(NamedTuple):
    name: str | None
    version: str
    roles: Mapping[str, int]
    varying: Collection[str]
    checks: Checks
    reference: Callable[..., Any] | None
    repeatable: bool
    objective: str | None
    flags: int = 0  # more of latune_kernel_options'


class Answer(NamedTuple):
    """latune's to a call, and whether it holds for later calls like that, as in latune_info."""

    params: bytes
    binding: Binding
    origin: str
    is_settled: bool
    suits_any_reals: bool


class Tuner:
    """All that is known of one callable."""

    builds = False  # its trials compile code ahead

    def __init__(
        self, function: Any, space: Space, options: Options, contexts: Contexts[Binding]
    ) -> None:
        self.function, self.space, self.options, self.contexts = function, space, options, contexts
        self.plain = function
        while is_triton_kernel(self.plain):
            self.plain = self.plain.fn
        own_name: str = getattr(self.plain, "__qualname__", type(self.plain).__name__)
        self.name = options.name or own_name
        parameters = parameters_of(self.plain)
        self.positional = [
            name for name, each in parameters.items() if each.kind < each.VAR_POSITIONAL
        ]
        by_kind = {each.kind: name for name, each in parameters.items()}
        self.rest = by_kind.get(inspect.Parameter.VAR_POSITIONAL, "*")
        nameable = set(parameters) - {by_kind.get(inspect.Parameter.VAR_KEYWORD)}
        for name in options.roles.keys() - nameable:
            raise ArgumentError(f"{self.name} has no parameter {name!r}")
        for name in options.roles.keys() & options.varying:
            raise ArgumentError(f"{name} is among the outputs or updates, and so cannot be varying")
        self.positions = {name: place for place, name in enumerate(self.positional)}
        self.nameable = nameable
        # It looks at the first call, when all that these name is defined.
        self.watch = Watch(set(options.varying) - nameable)
        knobs = [value for each in space.values.values() for value in each.values()]
        self.code = [function, *filter(inspect.isfunction, knobs)]
        self.code += [options.reference] if options.reference else []
        self.points = functools.lru_cache(MOST_REMEMBERED)(space.point)
        # By the calls' keys: the layout and names of the result's parts; none if a part of it was empty.
        self.results: Recent[Hashable, tuple[list[View], list[Hashable]]] = Recent(MOST_REMEMBERED)
        # Whether a call may have more to compare than its outputs, which only a run can tell.
        self.has_results = not options.roles
        self.is_fresh = True
        self.mark = object()  # of its bindings, since tuners may share their contexts
        self.uncopyable: Recent[Hashable, None] = Recent(MOST_REMEMBERED)
        self.latest: tuple[Any, Binding | None] = None, None
        self.said: set[str] = set()
        self.untuned_on: int | None = None  # the latest call's device, if latune had no say in it

    def for_call(
        self, args: Any, kwargs: Any, grid: Any
    ) -> contextlib.AbstractContextManager["Tuner"]:
        return contextlib.nullcontext(self)

    def decide(self, call: Call, function: Any, args: Any, kwargs: Any) -> Answer | None:
        """Gives None if the default is to run untuned."""
        key = answer = None
        try:
            if self.uncopyable or self.has_results or call.tracked:
                key = call.key()
            if key not in self.uncopyable:
                answer = self.choose(call, key, function, args, kwargs)
        except (NoMemory, Uncopyable) as reason:
            self.give_up(str(reason), key or call.key())
        return answer

    def launch(
        self, function: Callable[..., Any], args: Any, kwargs: Any, grid: Any
    ) -> tuple[Any, Answer | None]:
        try:
            call = self.read(args, kwargs, grid)
        except NoMemory as reason:
            self.give_up(str(reason), None)
            self.untuned_on = c.DEVICE_CPU
            return function(*args, **kwargs, **self.space.first()), None
        key = call.key() if not self.options.roles else None
        if answer := self.decide(call, function, args, kwargs):
            self.untuned_on = None
            result = function(*args, **kwargs, **self.points(answer.params))
        else:
            self.untuned_on = call.views[0].device if call.views else c.DEVICE_CPU
            result = function(*args, **kwargs, **self.space.first())
            if self.results.get(key) == ([], []) and not Returned(result).is_partly_empty():
                self.results.pop(key, None)  # the next call may have a result to check by
        for watch in call.watches:
            watch.excuse_own_changes()
        return result, answer

    def sweep(
        self, request: SearchRequest, function: Any, args: Any, kwargs: Any, grid: Any
    ) -> Result:
        call = self.read(args, kwargs, grid)
        self.uncopyable.clear()
        try:
            with self.trials(call, function, args, kwargs, False) as binding:
                if binding is None:
                    raise ArgumentError(
                        f"an output of {self.name} is empty, so it could not be checked"
                    )
                context, self.untuned_on = binding.context, None
                packed, count, _values = context.trials.pack(call, self.positional)
                return request.run(
                    self.name,
                    context.guard,
                    self.space,
                    (library.latune_tune, context.handle, binding.kernel),
                    arguments=packed,
                    argument_count=count,
                )
        except Uncopyable as reason:
            raise ArgumentError(f"{self.name} cannot be tuned, since {reason}") from None
        finally:
            for watch in call.watches:
                watch.excuse_own_changes(is_final=False)

    def info(self) -> Info:
        if self.untuned_on is None:
            return self.contexts.info(self.space)
        info = self.contexts[self.untuned_on].info()
        return changed(info, origin="default", params=self.space.first())

    def read(self, args: Any, kwargs: Any, grid: Any) -> Call:
        arguments = {"": None if callable(grid) else grid}
        arguments.update(zip(self.positional, args, strict=False))
        arguments[self.rest] = args[len(self.positional) :]
        if kwargs:
            if tuned := self.space.values.keys() & kwargs:
                raise ArgumentError(f"{self.name} was given {', '.join(tuned)}, which is tuned")
            arguments.update(sorted(kwargs.items()))
        self.watch.refresh(self.code)
        call = Call(arguments, self.options.roles, self.options.varying)
        call.add_watch(self.watch)
        return call

    def give_up(self, reason: str, key: Hashable) -> None:
        if key:
            self.uncopyable.add(key, None)
        if reason not in self.said and len(self.said) < MOST_REMEMBERED:
            self.said.add(reason)
            logger.warning("latune: %s runs untuned, since %s", self.name, reason)

    def choose(
        self, call: Call, key: Hashable, function: Any, args: Any, kwargs: Any
    ) -> Answer | None:
        """Gives None where no candidate could be checked."""
        result = self.results.get(key)
        if self.options.roles and not call.has_output():
            return None
        is_unknown = (
            self.has_results
            or call.tracked
            or (self.is_fresh and self.reaches_more(call, function, args, kwargs))
        )
        if result is not None or not is_unknown:
            known = call.with_result(*result) if result and result[0] else call
            if not known.has_output():
                return None
            if answer := self.ask(library.latune_kernel_look_up, self.bind(known), known):
                return answer
        context = self.contexts[common_device(call.views)]
        try:
            with context.lock:
                if context.trials:
                    self.refuse_recursion(context)
                    return None
                with self.trials(call, function, args, kwargs, True) as binding:
                    return (
                        self.ask(library.latune_kernel_choose, binding, call) if binding else None
                    )
        except Error as error:
            if error.status == c.ERROR_CAPTURE:
                return None
            raise

    def reaches_more(self, call: Call, function: Any, args: Any, kwargs: Any) -> bool:
        """Whether there are other arrays, for which a stored winner may have been checked too."""
        self.is_fresh = False
        reach = Reach([], (function, (args, kwargs)), getattr(self.plain, "__module__", ""))
        others = reach.values.keys() - set(map(id, call.arrays))
        return any(has_span(reach.values[key]) for key in others)

    def ask(self, question: Any, binding: Binding, call: Call) -> Answer | None:
        context, params = binding.context, c_char_p()
        with context.lock:
            if not context.trials:
                packed, count, _values = call.pack()
            elif question is library.latune_kernel_look_up:
                return None
            else:
                packed, count, _values = context.trials.pack(call, self.positional)
            context.set_stream(binding.current_stream())
            status = question(
                context.handle, binding.kernel, packed, c_size_t(count), byref(params)
            )
            if status or context.guard.is_active:
                context.guard.conclude(0 if status == c.ERROR_NEEDS_TRIALS else status)
            if not params.value:
                return None
            return Answer(params.value, binding, *context.standing())

    def refuse_recursion(self, context: Context) -> None:
        """While only the default is run, its inner calls may run the default too."""
        if not context.trials.is_probing:
            raise ArgumentError(f"{self.name} calls itself, and so cannot be tuned")

    @contextlib.contextmanager
    def trials(
        self, call: Call, function: Any, args: Any, kwargs: Any, shows_progress: bool
    ) -> Iterator[Binding | None]:
        """Moves the call to private copies, and gives its binding unless an output is empty."""
        key, first = call.key(), self.contexts[common_device(call.views)]
        trials = self.make_trials(shows_progress)
        with contextlib.ExitStack() as stack:
            stack.enter_context(trials.serving(first))
            trials.prepare(call, function, (args, kwargs), self.plain, not self.options.roles)
            self.has_results |= bool(trials.effects.holders) or trials.may_have_gradients
            if self.has_results or call.tracked:
                self.results.pop(key, None)
                views = [each.view for each in trials.all_holders()]
                self.results.add(key, (placeholders(views), trials.names))
            if self.options.reference:
                trials.take_reference(self.options.reference, call, (args, kwargs))
            binding = self.bind(call) if call.has_output() else None
            if binding and binding.context is not first:  # only its result is on a GPU
                stack.enter_context(trials.serving(binding.context))
            if binding:
                binding.context.set_stream(binding.current_stream())
            yield binding

    def make_trials(self, shows_progress: bool) -> Trials:
        return Trials(self.name, self.space, shows_progress)

    def bind(self, call: Call) -> Binding:
        """A call that is like the latest needs no key."""
        sort = self.watch.version, not call.scalars, not call.changing
        mark = sort, call.settings, [view.device for view in call.views]
        latest_mark, latest = self.latest
        if latest and latest is self.contexts.latest and mark == latest_mark:
            return latest
        key = (
            self.mark,
            sort,
            call.extents(),
            *call.names,
            *call.roles,
            *[view[4:6] for view in call.views],
        )
        binding = self.contexts.bindings.get(key)
        if binding is None:
            context = self.contexts[common_device(call.views)]
            stream = stream_finder(call.arrays, context.device)
            binding = Binding(context, self.describe(context, call), stream)
            binding = self.contexts.bindings.add(key, binding)
        self.contexts.latest, self.latest = binding, (mark, binding)
        return binding

    def describe(self, context: Context, call: Call) -> c.KernelOptions:
        """Only the copies of arrays have padding, which may be watched; a result has none."""
        options, buffers = self.options, call.buffers(self.positions)
        self.require_names(call)
        described = c.KernelOptions(
            name=self.name,
            problem=(c_size_t * 3)(*call.extents()),
            version=f"{options.version}:{self.watch.version}",
            block_size="1",
            grid_size="1",
            objective=options.objective,
            flags=c.KERNEL_TUNER
            | options.flags
            | c.OWN_COPIES
            | c.REPEATABLE * options.repeatable
            | c.NO_MARGINS * (not options.roles),
            arguments=c.string_list(call.descriptions(options.checks.settings(buffers))),
            **callbacks(context, len(self.space.values), bool(options.reference), self.builds),
            **self.space.options(context.guard),
        )
        options.checks.apply(described)
        return described

    def require_names(self, call: Call) -> None:
        def with_positions(names: Collection[Any]) -> set[Hashable]:
            return {*names, *(self.positions[name] for name in names if name in self.positions)}

        results = [name for name, role in zip(call.names, call.roles, strict=True) if role != c.IN]
        self.options.checks.require_names(
            with_positions(self.options.roles) or results, with_positions(self.nameable)
        )
        for name in self.watch.unmet:
            raise ArgumentError(f"{self.name} has no parameter or variable {name!r}")


def placeholders(views: list[View]) -> list[View]:
    return [view._replace(address=placeholder(place)) for place, view in enumerate(views)]
