"""tune_kernel."""

import os
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from .. import _structs as c
from .._checks import CacheState, Checks, Domain, Tolerance
from .._context import Context
from .._library import PathLike, library
from .._search import Result, Row, SearchRequest
from .._source import Divisor, ProblemSize, Source, SourceKernel, refuse_unsupported
from .._space import Knobs, Restrictions, Space, plain
from .._strategy import Strategy
from .._watch import identity_of
from ..errors import ArgumentError
from ..util import get_config_string
from .arguments import UNSTATED_ATOL, Arguments, Unstated
from .cache import Cache, listed
from .results import Measures, Metrics
from .strategies import request_for

USUAL_ITERATIONS = 7


def tune_kernel(
    kernel_name: str,
    kernel_source: Source,
    problem_size: ProblemSize,
    arguments: Sequence[Any],
    tune_params: Knobs,
    grid_div_x: Divisor = None,
    grid_div_y: Divisor = None,
    grid_div_z: Divisor = None,
    restrictions: Restrictions = None,
    answer: Sequence[Any] | None = None,
    atol: Tolerance = UNSTATED_ATOL,
    verify: Callable[..., Any] | None = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: None = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: None = None,
    iterations: int = USUAL_ITERATIONS,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: str | Strategy | None = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: PathLike | None = None,
    metrics: Metrics | None = None,
    simulation_mode: bool | None = None,
    parallel: None = None,
    observers: None = None,
    objective: str | None = None,
    objective_higher_is_better: bool | None = None,
    objectives: None = None,
    seed: int | None = None,
    *,
    rtol: Tolerance = None,
    reference: Callable[..., Any] | None = None,
    domain: Domain = None,
    same_bits: bool = False,
    cache_state: CacheState = None,
    scratch: Collection[int] = (),
    database: PathLike | None = None,
) -> tuple[list[Row], Row]:
    """Tunes a CUDA kernel or a C function as Kernel Tuner does, and stores the run in `database`.

    Returns a row for each candidate, with times in milliseconds, and the environment, which has the
    best row as "best_config". docs/kernel-tuner.md lists what differs from Kernel Tuner.
    """
    refuse_unsupported(
        platform=platform,
        texmem_args=texmem_args,
        log=log,
        parallel=parallel,
        observers=observers,
        objectives=objectives,
    )
    if reference and answer is not None:
        raise ArgumentError("give an answer or a reference, not both")
    start = time.monotonic()
    space = Space(tune_params, restrictions)
    measures = Measures(metrics, objective, objective_higher_is_better, bool(simulation_mode))
    file = None if cache is None else Cache(cache)
    request = request_for(strategy, strategy_options)
    request.seed, request.quiet = seed, quiet
    request.samples = None if iterations == USUAL_ITERATIONS else iterations
    request.score = measures.score if measures.is_computed and not measures.is_least_time else None
    request.retune = not (file and file.path.exists())
    header = header_of(kernel_name, problem_size, space, measures.objective)
    if simulation_mode:
        if file is None:
            raise ArgumentError("simulation_mode needs a cache")
        result = file.replay(kernel_name, request, space, measures)
        header["device_name"] = file.device
        results = [measures.row(trial) for trial in result.trials]
    else:
        divisors = grid_div_x, grid_div_y, grid_div_z
        kernel = SourceKernel(
            kernel_name,
            kernel_source,
            space,
            divisors,
            block_size_names,
            smem_args,
            compiler,
            compiler_options,
            defines,
        )
        context = Context(device if kernel.needs_gpu(lang) else c.DEVICE_CPU, database)
        try:
            header["device_name"] = context.info().device
            earlier = file.read(header) if file else {}
            data = Arguments(context, arguments, cmem_args)
            answer = data.answer_of(reference) if reference else answer
            checks = Checks(
                None if isinstance(atol, Unstated) else atol, rtol, domain, same_bits, cache_state
            )
            data.choose_checks(answer, verify is not None, scratch, checks)
            options = kernel.options(
                context.guard,
                problem_size,
                data.descriptions(),
                c.ANY_TYPES | c.ALWAYS_COMPARE * bool(verify),
            )
            checks.apply(options)
            if verify:
                options.comparer = data.comparer(context.guard, verify, answer)
                options.version = identity_of(verify).encode()
            result = tune_live(context, options, request, space, data)
        finally:
            context.close()
        results = [measures.row(trial) for trial in result.trials]
        if file:
            file.write(header, earlier, results)
    env = environment(header, result, results, time.monotonic() - start, bool(simulation_mode))
    env |= {
        "iterations": iterations,
        "compiler_options": compiler_options,
        "rejection": result.rejection,
        "best_config": None if result._best == c.NO_TRIAL else results[result._best],
    }
    if not quiet:
        show(results, env, [*space.values, "time", *measures.metrics], verbose)
    return results, env


def tune_live(
    context: Context,
    options: c.KernelOptions,
    request: SearchRequest,
    space: Space,
    data: Arguments,
) -> Result:
    call = library.latune_tune, context.handle, context.create_kernel(options)
    return request.run(c.decode(options.name), context.guard, space, call, contents=data.contents())


def header_of(name: str, problem_size: Any, space: Space, objective: str) -> Row:
    """What a cache says of the tuning, but for the device."""
    return {
        "kernel_name": name,
        "problem_size": "callable"
        if callable(problem_size)
        else [plain(each) for each in listed(problem_size)],
        "tune_params_keys": list(space.values),
        "tune_params": {name: list(values) for name, values in space.values.items()},
        "objective": objective,
    }


def environment(
    header: Row, result: Result, results: list[Row], seconds: float, simulated: bool
) -> Row:
    env = {
        "device_name": header["device_name"],
        "simulation": simulated,
        "execution_time": 1000 * seconds,
        "total_compile_time": sum(row["compile_time"] for row in results),
        "total_benchmark_time": sum(row["benchmark_time"] for row in results),
    }
    unmeasured = (
        "overhead_time",
        "total_framework_time",
        "total_strategy_time",
        "total_verification_time",
    )
    env |= dict.fromkeys(unmeasured, 0.0)
    return env | ({"simulated_time": 1000 * result.seconds} if simulated else {})


def show(results: list[Row], env: Row, keys: list[str], verbose: bool) -> None:
    print("Using:", env["device_name"])
    for row in results:
        if "__error__" not in row:
            print(get_config_string(row, keys, {"time": "ms"}))
        elif verbose or row["status"] == "wrong":
            print(f"{get_config_string(row, keys)}: {row['status']}: {row['detail']}")
    if env["rejection"]:
        print("rejected:", env["rejection"])
    if env["best_config"]:
        print(
            "best performing configuration:",
            get_config_string(env["best_config"], keys, {"time": "ms"}),
            sep=os.linesep,
        )
