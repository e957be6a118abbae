"""tune_kernel_T1 and tune_cache, which take their problems from files."""

import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import _structs as c
from .._context import Context
from .._library import PathLike, library, working_directory
from .._search import Row, SearchRequest
from ..errors import ArgumentError
from ..file_utils import get_t4_metadata, get_t4_results
from .cache import Cache, listed
from .results import Measures, Outcome
from .strategies import NAMES, request_for
from .tune import USUAL_ITERATIONS, environment, limit_samples, search_for, tune_kernel, tune_live

LIMITS = {
    "ConfigurationCount": "max_fevals",
    "ConfigurationFraction": "fraction",
    "TuningDuration": "time_limit",
}


def tune_kernel_T1(
    input_filepath: PathLike,
    cache_filepath: PathLike | None = None,
    objective: str = "time",
    objective_higher_is_better: bool = False,
    simulation_mode: bool = False,
    output_T4: bool = True,
    iterations: int = USUAL_ITERATIONS,
    device: int | str | None = None,
    strategy: str | None = None,
    strategy_options: Mapping[str, Any] | None = None,
    *,
    exact_iterations: bool = False,
    database: PathLike | None = None,
) -> tuple[Any, Any]:
    """Tunes a problem file. Returns T4's metadata and results, or else what tune_kernel returns."""
    start, path = time.monotonic(), Path(input_filepath).absolute()
    problem, header = read_outline(path)
    kernel, name = problem["KernelSpecification"], header["kernel_name"]
    header["objective"] = objective
    measures = Measures(None, {objective: objective_higher_is_better}, simulation_mode, False)
    cache_filepath = cache_filepath or kernel.get("SimulationInput")
    file = Cache(cache_filepath) if cache_filepath else None
    request = search_for(wished(problem, strategy, strategy_options), measures, file)
    limit_samples(request, iterations, exact_iterations)
    request.quiet = True

    def tune(context: Context) -> list[Outcome]:
        options = c.KernelOptions(problem_file=str(path), directory=working_directory())
        call = library.latune_tune, context.handle, context.create_kernel(options)
        outcome = measures.outcome(request.run(name, context.guard, None, call))
        header["tune_params"] = {
            knob: list(dict.fromkeys(row[knob] for row in outcome.rows))
            for knob in header["tune_params_keys"]
        }
        return [outcome]

    if not simulation_mode:
        is_host = str(kernel.get("Language")).upper() in ("C", "C++", "CPP")
        number = c.DEVICE_CPU if is_host else device if isinstance(device, int) else 0
        outcomes = tune_live(Context(number, database), header, file, tune)
    elif file:
        outcomes = [measures.outcome(file.replay(name, request, path, measures))]
        header["device_name"] = file.device
    else:
        raise ArgumentError("simulation_mode needs a cache")
    rows = outcomes[0].rows
    if output_T4:
        return get_t4_metadata(), get_t4_results(rows, header["tune_params_keys"], objective)
    env = environment(header, outcomes, time.monotonic() - start, simulation_mode)
    return rows, env | {"iterations": iterations, "best_config": measures.best(outcomes)}


def read_outline(path: Path) -> tuple[Row, Row]:
    """Gives the file's content and a cache's header for it. latune reads the rest itself."""
    try:
        problem = json.loads(path.read_bytes())
        kernel, space = problem["KernelSpecification"], problem["ConfigurationSpace"]
        return problem, {
            "kernel_name": kernel["KernelName"],
            "problem_size": listed(kernel.get("ProblemSize", 1)),
            "tune_params_keys": [knob["Name"] for knob in space["TuningParameters"]],
        }
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ArgumentError(f"{path} is no problem file: {error!r}") from None


def wished(problem: Row, strategy: str | None, given: Mapping[str, Any] | None) -> SearchRequest:
    """The file's search stands in for what is not given. latune knows its other names itself."""
    search, options = problem.get("Search", {}), dict(given or {})
    if strategy is None and search.get("Name") in NAMES:
        strategy = search["Name"]
        options = {each["Name"]: each["Value"] for each in search.get("Attributes", ())} | options
    for limit in problem.get("Budget", ()):
        if limit.get("Type") in LIMITS:
            options.setdefault(LIMITS[limit["Type"]], limit["BudgetValue"])
    request = request_for(strategy, options)
    request.strategy = strategy and request.strategy
    return request


def tune_cache(
    cache_path: PathLike, restrictions: Sequence[Any] | None = None, **kwargs: Any
) -> tuple[list[Row], Row]:
    """Replays a cache, with its own knobs. It takes the other options of tune_kernel."""
    cache = Cache(cache_path).content
    options = {"kernel_name": cache["kernel_name"], "tune_params": cache["tune_params"]}
    options |= {"kernel_source": "", "problem_size": 1, "arguments": [], **kwargs}
    return tune_kernel(**options, restrictions=restrictions, cache=cache_path, simulation_mode=True)
