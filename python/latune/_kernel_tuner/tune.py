"""tune_kernel."""

import os
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from .. import _structs as c
from .._checks import CacheState, Checks, Domain, Tolerance
from .._context import Context, logger
from .._library import PathLike
from .._search import Row, SearchRequest
from .._source import Divisor, ProblemSize, Source, refuse_unsupported
from .._space import Knobs, Space, plain
from .._strategy import Strategy
from ..errors import ArgumentError
from ..util import get_config_string
from .arguments import UNSTATED_ATOL, Unstated
from .cache import Cache, listed
from .live import Live
from .log_file import log_file
from .objectives import goals_of
from .observing import observers_of
from .rejections import warn_of_explaining_knobs
from .restrictions import refuse_settings, space_of
from .results import Measures, Metrics, Outcome
from .script import Script
from .strategies import request_for
from .work import knobs_read_by

USUAL_ITERATIONS, LEAST_RACED = 7, 3


def tune_kernel(
    kernel_name: str,
    kernel_source: Source | Sequence[Source],
    problem_size: ProblemSize,
    arguments: Sequence[Any],
    tune_params: Knobs,
    grid_div_x: Divisor = None,
    grid_div_y: Divisor = None,
    grid_div_z: Divisor = None,
    restrictions: Any = None,
    answer: Sequence[Any] | None = None,
    atol: Tolerance = UNSTATED_ATOL,
    verify: Callable[..., Any] | None = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Mapping[str, Any] | None = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: int | str | None = None,
    iterations: int = USUAL_ITERATIONS,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: str | Strategy | None = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: PathLike | None = None,
    metrics: Metrics | None = None,
    simulation_mode: bool | None = None,
    parallel: bool | int | None = None,
    observers: Sequence[Any] | None = None,
    objective: str | Sequence[str] | None = None,
    objective_higher_is_better: bool | Sequence[bool] | None = None,
    objectives: dict[str, bool] | None = None,
    seed: int | None = None,
    *,
    rtol: Tolerance = None,
    reference: Callable[..., Any] | None = None,
    domain: Domain = None,
    same_bits: bool = False,
    work_knobs: Sequence[str] | None = None,
    exact_iterations: bool = False,
    cache_state: CacheState = None,
    scratch: Collection[int] = (),
    database: PathLike | None = None,
) -> tuple[list[Row], Row]:
    """Tunes a CUDA kernel or a C function as Kernel Tuner does, and stores the run in `database`.

    Returns a row for each candidate, with times in milliseconds, and the environment, which has the
    best row as "best_config". docs/kernel-tuner.md has the main differences from Kernel Tuner.
    These are the others:

    arguments: None or an empty array is a null pointer. One whose type is not its parameter's only
        draws a warning. `Tunable` ones split the space by the knobs that choose them; the parts are
        tuned in turn, and share the budget and the time limit.
    answer: One of another type is converted if it is more precise, or whole numbers. An array with
        None is an input if the default leaves it as it is, so a candidate that changes it is wrong.
        Otherwise it is not compared. With no answer, an array of zeros that rows fill to very
        different lengths with the same total holds partial sums, and is compared by its total.
    reference: Gets NumPy's arrays, and what it returns is the answer.
    scratch: The positions of workspaces, which are never compared. If nothing is left to compare,
        CheckError is raised.
    verify: Is called as `verify(answer, outputs)`, with `atol=` if it takes that, and returns true
        for a right result.
    quiet: Many wrong rows still draw a warning, which names any knob that explains them.
    compiler_options: -O3 and its like are left out for a GPU kernel, whose code they do not change.
    compiler: A C function is compiled by this or $CC, with -O3 -fopenmp, as C++ unless only C works.
    strategy: brute_force, random_sample, simulated_annealing, genetic_algorithm and greedy_ils map to
        latune's, whose names may be given too. For the others "auto" stands in, with a warning.
    strategy_options: Are max_fevals, fraction, time_limit, the genetic popsize and mutation_chance,
        and those of latune's strategy. The others, x0 too, only draw a warning. The default and
        earlier winners are tried beyond the budget.
    objectives: The first steers the search, and "best_config" is their Pareto front.
    work_knobs: By default, any knob that the objective reads and that changes the output. Rows are
        compared only with those of the same value.
    cache: Is written, added to, and replayed in `simulation_mode`; Kernel Tuner can go on from it.
        Kernel Tuner's own entries stay as they are. A live run takes earlier results from the
        database, and only if the cache file exists. An edit of `verify` or `atol` starts afresh.
        The stored best is checked on each run's data and answer, and the search is repeated if it
        fails.
    cache_state: "hot", "cold" or "both", as for --cache. A row that raced on both has a "cold_time".
    parallel: Is ignored: compiling is always parallel, and one GPU times.
    log: Writes latune's messages, and at DEBUG the rows.
    restrictions: Those that only Python can evaluate, such as `np.log2(n) > 3`, are as slow to list
        as callables.
    problem_size, grid_div_x, smem_args: Callables are tabulated over the knobs that they read, for
        at most 4,096 combinations.

    A failed row has "__error__", "status" and "detail", and no "time"; asking it for one gives
    infinity, so `min` over all rows works. A working row has its "samples", their "times", and
    their median as "time". Verification, strategy, framework and overhead times are 0.
    """
    refuse_unsupported(platform=platform)
    if reference and answer is not None:
        raise ArgumentError("give an answer or a reference, not both")
    start = time.monotonic()
    space = space_of(tune_params, restrictions)
    observers = observers_of(
        observers, device=device, platform=platform, compiler=compiler, lang=lang
    )
    goals = goals_of(objective, objective_higher_is_better, objectives)
    measures = Measures(metrics, goals, bool(simulation_mode), bool(observers))
    file = None if cache is None else Cache(cache)
    request = search_for(request_for(strategy, strategy_options), measures, file)
    limit_samples(request, iterations, exact_iterations)
    request.scored_knobs = knobs_read_by(goals, measures.metrics, space.first())
    request.seed, request.quiet = seed, quiet
    header = header_of(kernel_name, problem_size, space, measures.objective)
    with log_file(kernel_name, log):
        if simulation_mode:
            if file is None:
                raise ArgumentError("simulation_mode needs a cache")
            measures.observe = file.recorded if observers else None
            outcomes = [measures.outcome(file.replay(kernel_name, request, space, measures))]
            header["device_name"] = file.device
        else:
            refuse_settings(space)
            script = Script(
                kernel_name,
                kernel_source,
                problem_size,
                (grid_div_x, grid_div_y, grid_div_z),
                block_size_names,
                lang,
                smem_args,
                cmem_args,
                texmem_args,
                compiler,
                compiler_options,
                defines,
            )
            checks = Checks(
                None if isinstance(atol, Unstated) else atol,
                rtol,
                domain,
                same_bits,
                cache_state,
                work_knobs,
            )
            live = Live(script, measures, observers, iterations, checks, verify, reference, scratch)
            outcomes = tune_live(
                Context(script.device(space, device), database),
                header,
                file,
                lambda context: live.tune(context, space, request, arguments, answer),
            )
        results = [row for outcome in outcomes for row in outcome.rows]
        warn_of_explaining_knobs(kernel_name, results, space.values)
        for row in results if log else ():
            logger.debug("latune: %s", get_config_string(row))
    env = environment(header, outcomes, time.monotonic() - start, bool(simulation_mode))
    env |= {
        "iterations": iterations,
        "compiler_options": compiler_options,
        "best_config": measures.best(outcomes),
    }
    if not quiet:
        show(results, env, [*space.values, "time", *goals, *measures.metrics], verbose)
    return results, env


def limit_samples(request: SearchRequest, iterations: int, is_exact: bool) -> None:
    request.most_samples = iterations
    request.samples = iterations if is_exact or iterations < LEAST_RACED else None


def search_for(request: SearchRequest, measures: Measures, file: Cache | None) -> SearchRequest:
    request.score = measures.score if measures.is_computed and not measures.is_least_time else None
    request.retune = not (file and file.path.exists())
    return request


def tune_live(
    context: Context, header: Row, file: Cache | None, tune: Callable[[Context], list[Outcome]]
) -> list[Outcome]:
    """Closes the context. A cache for something else is refused before anything runs."""
    try:
        header["device_name"] = context.info().device
        earlier = file.read(header, context.device == c.DEVICE_CPU) if file else {}
        outcomes = tune(context)
    finally:
        context.close()
    if file:
        file.write(header, earlier, [row for outcome in outcomes for row in outcome.rows])
    return outcomes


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


def environment(header: Row, outcomes: list[Outcome], seconds: float, simulated: bool) -> Row:
    results = [row for outcome in outcomes for row in outcome.rows]
    env = {
        "rejection": "; ".join(filter(None, (each.result.rejection for each in outcomes))) or None,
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
    return env | ({"simulated_time": 1000 * outcomes[0].result.seconds} if simulated else {})


def show(results: list[Row], env: Row, keys: list[str], verbose: bool) -> None:
    print("Using:", env["device_name"])
    for row in results:
        if "__error__" not in row:
            print(get_config_string(row, keys, {"time": "ms"}))
        elif verbose or row["status"] == "wrong":
            print(f"{get_config_string(row, keys)}: {row['status']}: {row['detail']}")
    if env["rejection"]:
        print("rejected:", env["rejection"])
    for best in listed(env["best_config"] or []):
        line = get_config_string(best, keys, {"time": "ms"})
        print("best performing configuration:", line, sep=os.linesep)
