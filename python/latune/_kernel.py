"""Tuned launches of a source kernel, on a program's own arrays."""

import functools
import struct
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from ctypes import c_size_t, c_void_p
from pathlib import Path
from typing import Any

from . import _structs as c
from ._arrays import (
    common_device,
    is_array,
    stream_address,
    stream_finder,
    view_of,
)
from ._checks import CacheState, Checks, Domain, Range, Tolerance
from ._context import Binding, Contexts, Info, Policy
from ._descriptions import Describer
from ._library import PathLike, library
from ._meter import Meter
from ._parameters import conversions, converted
from ._problem_file import ProblemFile
from ._readers import read_all, readers
from ._reference import Reference
from ._search import Result, SearchRequest, SizesResult
from ._source import Divisor, ProblemSize, Source, SourceKernel
from ._space import Knobs, Restrictions, Space
from ._strategy import Strategy
from ._tensor_map import TensorMap, unwrapped
from .errors import ArgumentError

launch = library.latune_kernel_launch


class Launch(Binding):
    """All that a launch needs for one problem size and one set of argument types."""

    problem_size: ProblemSize
    tags: list[Hashable]
    kinds: Sequence[int]
    pack: Callable[..., bytes]
    handles: tuple[Any, Any, Any]  # context, kernel and count, converted for ctypes beforehand
    resolves: bool  # a lazy tensor, on its library's current stream
    conversions: dict[int, Any]  # if there are any, the converted arguments have another binding


class Kernel:
    """A CUDA kernel or C function that launches as tuned: `kernel(problem_size, *arguments)`.

    The kernel is described as for `tune_kernel`; the knobs' first values are the default, which has
    to be right. `outputs` are the positions of the arrays that it only writes, `updates` of those that
    it reads too, and `varying` of integers that change from call to call. `symbols` names `__constant__`
    variables, which arrays after the kernel's own arguments fill. A miss follows `policy`, and tunes
    for about `tuning_seconds`. `objective` is as for `latune sweep --objective`, and `cache` as for `--cache`.
    `cluster` is the blocks of a thread-block cluster: up to three numbers, knobs or expressions.
    A `TensorMap` passes an array as a CUtensorMap.

    `atol` and `rtol` replace the measured tolerance, and `domain` is the range of the inputs. Each may
    be a dict by position. `reference` is a function of the kernel's arguments that gives the right
    outputs. With `same_bits`, a winner has to give the default's very bits. `work_knobs` set how much
    a launch does, so outputs are compared only among candidates that agree in them. A `repeatable`
    kernel may run again on its own output. The grid is rounded up to whole clusters. Relative paths
    start at the directory in which the Kernel was made.

    A reference gets no knobs, and writes the outputs or returns them in the arguments' order. On hard
    inputs the default stands in for it. In a dict of tolerances, a key that names nothing is refused.

    An argument of a call is one of these:
    - A contiguous array of NumPy, CuPy or PyTorch, or any with DLPack. Managed memory counts as its
      GPU's. A tensor with no memory, as on the device "meta", is refused.
    - As an input only: a read-only array, one of JAX, or a lazy one such as `x.conj()`. A lazy
      tensor cannot go with `stream`.
    - A `TensorMap`, or None for a null pointer.
    - An int or a float, which takes its parameter's type, or C's `int` or `float` if that is not
      known. One that does not fit, or a float for an integer, is refused.
    """

    _rebuild: Callable[[], "Kernel"]
    _symbols: Sequence[str] = ()
    _checks = Checks()
    _reference: Reference | None = None
    _flags = 0

    def __new__(cls, *args: Any, **kwargs: Any) -> "Kernel":
        kernel = super().__new__(cls)
        kernel._rebuild = functools.partial(cls, *args, **kwargs)
        return kernel

    def __reduce__(self) -> Any:
        """A copy, as for another process, opens the device for itself."""
        return self._rebuild, (), self._contexts.directory

    def __setstate__(self, directory: str) -> None:
        self._contexts.directory = self._source.directory = directory

    def __init__(
        self,
        kernel_name: str,
        kernel_source: Source,
        tune_params: Knobs,
        *,
        outputs: Collection[int] = (),
        updates: Collection[int] = (),
        varying: Collection[int] = (),
        symbols: Sequence[str] = (),
        restrictions: Restrictions = None,
        grid_div_x: Divisor = None,
        grid_div_y: Divisor = None,
        grid_div_z: Divisor = None,
        block_size_names: Sequence[str] | None = None,
        smem_args: Mapping[str, Any] | None = None,
        cluster: Divisor = None,
        compiler_options: Sequence[str] | None = None,
        atol: Tolerance = None,
        rtol: Tolerance = None,
        reference: Callable[..., Any] | None = None,
        domain: Domain = None,
        same_bits: bool = False,
        work_knobs: Sequence[str] | None = None,
        repeatable: bool = False,
        cache: CacheState = None,
        objective: str | None = None,
        policy: Policy = "tune",
        tuning_seconds: float = 10,
        database: PathLike | None = None,
    ) -> None:
        space, divisors = Space(tune_params, restrictions), (grid_div_x, grid_div_y, grid_div_z)
        source = SourceKernel(
            kernel_name,
            kernel_source,
            space,
            divisors,
            block_size_names,
            smem_args,
            None,
            compiler_options,
            cluster=cluster,
        )
        self._begin(
            source, outputs, updates, varying, objective, Contexts(database, policy, tuning_seconds)
        )
        self._symbols, self._flags = symbols, c.REPEATABLE * repeatable
        self._checks = Checks(atol, rtol, domain, same_bits, cache, work_knobs)
        self._reference = Reference(reference, sorted(self._roles)) if reference else None

    @classmethod
    def from_problem(
        cls,
        problem_file: PathLike,
        *,
        outputs: Collection[int] = (),
        updates: Collection[int] = (),
        varying: Collection[int] = (),
        domain: Range | None = None,
        same_bits: bool = False,
        cache: CacheState = None,
        objective: str | None = None,
        policy: Policy = "tune",
        tuning_seconds: float = 10,
        database: PathLike | None = None,
    ) -> "Kernel":
        """The kernel of a problem file, which finds what `latune sweep --problem` has stored.

        The file gives the code, the knobs, the launch and the tolerances. Its arguments are for sweeps,
        so the program says which arrays are written, and their types are not compared with the file's.
        """
        source = ProblemFile(Path(problem_file).absolute())
        kernel = super().__new__(cls)
        kernel._rebuild = functools.partial(
            cls.from_problem,
            source.path,
            outputs=outputs,
            updates=updates,
            varying=varying,
            domain=domain,
            same_bits=same_bits,
            cache=cache,
            objective=objective,
            policy=policy,
            tuning_seconds=tuning_seconds,
            database=database,
        )
        kernel._begin(
            source, outputs, updates, varying, objective, Contexts(database, policy, tuning_seconds)
        )
        if isinstance(domain, Mapping):
            raise ArgumentError(
                "a problem file describes the arguments, so give one domain for all"
            )
        kernel._checks = Checks(domain=domain, same_bits=same_bits, cache=cache)
        return kernel

    def _begin(
        self,
        source: SourceKernel | ProblemFile,
        outputs: Collection[int],
        updates: Collection[int],
        varying: Collection[int],
        objective: str | None,
        contexts: Contexts[Launch],
    ) -> None:
        if not outputs and not updates:
            raise ArgumentError(
                f"{source.name} needs outputs or updates, or nothing would be checked"
            )
        self._source, self._contexts = source, contexts
        self._roles = dict.fromkeys(outputs, c.OUT) | dict.fromkeys(updates, c.INOUT)
        self._varying, self._objective = varying, objective
        self._meter = Meter(source.name)

    def __call__(self, problem_size: ProblemSize, *arguments: Any, stream: Any = None) -> None:
        """Queues the launch on `stream`, or else on the current stream of the arrays' library."""
        fields: list[Any] = []  # of latune_arguments, with tags in place of their kinds
        for argument in arguments:
            fields += readers[type(argument)](argument)
        binding, tags = self._contexts.latest, fields[2::4]
        if binding is None or tags != binding.tags or problem_size != binding.problem_size:
            binding = self._bind(problem_size, arguments, fields)
        fields[2::4], context = binding.kinds, binding.context
        if stream is None:
            address = binding.current_stream()
        elif binding.resolves:
            raise ArgumentError("with stream=, give tensor.resolve_conj().resolve_neg()")
        else:
            address = stream_address(stream)
        with context.lock:
            if address != context.stream:
                context.set_stream(address)
            handle, kernel, count = binding.handles
            if self._reference is None:
                status = launch(handle, kernel, binding.pack(*fields), count)
            else:
                with self._reference.serving(arguments):
                    status = launch(handle, kernel, binding.pack(*fields), count)
            if status or context.guard.is_active:
                self._meter.clear()
                context.conclude_miss(status)

    def tune(
        self,
        problem_size: ProblemSize,
        *arguments: Any,
        strategy: str | Strategy | None = None,
        budget: int | None = None,
        seconds: float | None = None,
        seed: int = 1,
        metrics: str | None = None,
        retune: bool = False,
        quiet: bool = False,
    ) -> Result:
        """Sweeps on these arguments, which are left as they were. `metrics` is as for --metrics."""
        fields = read_all(arguments)
        binding = self._bind(problem_size, arguments, fields)
        fields[2::4], context = binding.kinds, binding.context
        request = SearchRequest(
            strategy,
            warns=True,
            budget=budget,
            seconds=seconds,
            seed=seed,
            metrics=metrics,
            retune=retune,
            quiet=quiet,
        )
        call = library.latune_tune, context.handle, binding.kernel
        serving = self._reference.serving(arguments) if self._reference else nullcontext()
        with context.lock, serving:
            context.set_stream(binding.current_stream())
            context.note_miss()
            return request.run(
                self._source.name,
                context.guard,
                self._source.space,
                call,
                arguments=binding.pack(*fields),
                argument_count=len(arguments),
            )

    def tune_sizes(
        self,
        calls: Iterable[Sequence[Any]],
        *,
        strategy: str | Strategy | None = None,
        budget: int | None = None,
        seconds: float | None = None,
        seed: int = 1,
        metrics: str | None = None,
        retune: bool = False,
        quiet: bool = False,
    ) -> SizesResult:
        """Sweeps at several sizes, which share their compiles and their search. Each call is
        `(problem_size, *arguments)`. A strategy or a limit holds at each size."""
        sizes, served = [], []
        for problem_size, *arguments in calls:
            fields = read_all(arguments)
            binding = self._bind(problem_size, arguments, fields)
            fields[2::4] = binding.kinds
            data = {"arguments": binding.pack(*fields), "argument_count": len(arguments)}
            sizes.append((binding, data))
            served.append(arguments)
        if not sizes:
            raise ArgumentError("tune_sizes needs at least one call")
        request = SearchRequest(
            strategy,
            warns=True,
            budget=budget,
            seconds=seconds,
            seed=seed,
            metrics=metrics,
            retune=retune,
            quiet=quiet,
        )
        context, reference = binding.context, self._reference

        def serve(index: int) -> None:
            if reference:
                reference.serve(served[index])

        with context.lock, reference.serving(()) if reference else nullcontext():
            context.set_stream(binding.current_stream())
            context.note_miss()
            return request.run_sizes(self._source.name, self._source.space, sizes, serve)

    def info(self) -> Info:
        """Tells of the latest launch."""
        return self._contexts.info(self._source.space)

    def _bind(self, problem_size: Any, arguments: Sequence[Any], fields: list[Any]) -> Launch:
        """Reads the arguments into `fields` anew if some have to be converted."""
        if is_array(problem_size) or isinstance(problem_size, TensorMap):
            raise ArgumentError("the problem size comes first, and then the kernel's arguments")
        size = tuple(problem_size) if isinstance(problem_size, list) else problem_size
        bindings, tags = self._contexts.bindings, fields[2::4]
        key = size, *tags
        binding = bindings.get(key) or bindings.add(key, self._create(size, arguments, tags))
        if binding.conversions:
            arguments = converted(arguments, binding.conversions)
            fields[:] = read_all(arguments)
            return self._bind(size, arguments, fields)
        self._contexts.latest = binding
        return binding

    def _create(
        self, problem_size: ProblemSize, given: Sequence[Any], tags: list[Hashable]
    ) -> Launch:
        count, arguments = len(given), unwrapped(given)
        arrays = [each for each in arguments if is_array(each)]
        for position in self._roles:
            is_there = position in range(count)
            if not (is_there and (is_array(arguments[position]) or arguments[position] is None)):
                raise ArgumentError(
                    f"outputs or updates has the position {position!r}, where there is no array; the first is 0"
                )
        if all(arguments[position] is None for position in self._roles):
            raise ArgumentError("all outputs and updates are None, so nothing would be checked")
        describer = Describer(
            self._roles, self._varying, self._symbols, self._checks, bool(self._reference)
        )
        kinds, descriptions = zip(
            *(describer.describe(at, each, count) for at, each in enumerate(given)), strict=True
        )
        views = list(map(view_of, arrays))
        context = self._contexts[common_device(views)]
        options = self._source.options(
            context.guard,
            problem_size,
            describer.with_settings(descriptions, arguments),
            self._flags,
        )
        self._checks.apply(options)
        if self._reference:
            self._reference.apply(options, context.guard)
        options.progress = context.guard.callback(c.ProgressCallback, self._meter.report, 1)
        options.objective = c.encode(self._objective)
        binding = Launch(context, options, stream_finder(arrays, context.device))
        binding.problem_size, binding.tags, binding.kinds = problem_size, tags, kinds
        binding.pack, word = struct.Struct(c.ARGUMENT * count).pack, c_void_p.from_param
        binding.handles = (
            word(context.handle.value),
            word(binding.kernel.value),
            c_size_t.from_param(count),
        )
        binding.resolves = any(view.is_lazy for view in views)
        binding.conversions = conversions(context, binding.kernel, arguments)
        return binding
