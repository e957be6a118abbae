"""Kernel Tuner's strategies and their options, as a request for one of latune's."""

from collections.abc import Mapping
from typing import Any

from .._context import logger
from .._search import SearchRequest
from ..errors import ArgumentError

COUNTERPARTS = {
    "brute_force": "exhaustive",
    "random_sample": "random",
    "simulated_annealing": "annealing",
    "genetic_algorithm": "genetic",
    "greedy_ils": "local",
}
LACKING = """basinhopping bayes_opt diff_evo dual_annealing firefly_algorithm greedy_mls minimize mls
    ordered_greedy_mls pso skopt""".split()
USUAL_BUDGET, USUAL_FRACTION = 100, 0.1


def request_for(strategy: Any, strategy_options: Mapping[str, Any] | None) -> SearchRequest:
    options = dict(strategy_options or {})
    request = SearchRequest(
        strategy or "exhaustive",
        options,
        budget=options.pop("max_fevals", None),
        fraction=options.pop("fraction", None),
        seconds=options.pop("time_limit", None),
    )
    if callable(strategy):
        return request
    if not isinstance(request.strategy, str):
        raise ArgumentError("strategy must be a name or a generator function; see docs/python.md")
    if strategy in LACKING:
        logger.warning("latune: there is no strategy %s, so auto stands in", strategy)
    request.strategy = (
        "auto" if strategy in LACKING else COUNTERPARTS.get(request.strategy, request.strategy)
    )
    if (
        request.strategy != "exhaustive"
        and (request.budget, request.fraction, request.seconds) == (None,) * 3
    ):
        if strategy == "random_sample":
            request.fraction = USUAL_FRACTION
        else:
            request.budget = USUAL_BUDGET
    return request
