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
LACKING = """adaptive_tabu_greywolf basinhopping bayes_opt diff_evo dual_annealing firefly_algorithm
    greedy_mls hybrid_vndx minimize mls nsga2 nsga3 ordered_greedy_mls pso pyatf_strategies
    skopt""".split()
NAMES = {*COUNTERPARTS, *LACKING}
# These set up Kernel Tuner's own algorithms, and mean nothing to latune's.
IGNORED = """B0 CR F T T_min acq_func alpha batch_size c1 c2 cand_pool constraint_aware cooling
    covariancekernel covariancelengthscale crossover_operator crossover_prob elite_size gamma
    jump_rate k kappa learner lie_strategy maxiter method mutation_chance mutation_prob neighbor
    no_improvement num_initial order pack_size popsize popsize_times_dimensions random_walk
    randomize ref_dirs_list restart restart_iter restart_ratio samplingmethod searchtechnique
    searchspace_construction_options shake_rate skopt_kwargs stagn_limit t0 t_decay t_min
    tabu_factor tabu_size temp0 use_searchspace_cache w x0""".split()
USUAL_BUDGET, USUAL_FRACTION = 100, 0.1


def own_options(strategy: Any, given: dict[str, Any]) -> dict[str, Any]:
    if strategy == "genetic_algorithm":
        if "popsize" in given:
            given["population"] = given.pop("popsize")
        if "mutation_chance" in given:  # one in so many
            given["mutation"] = 1 / max(given.pop("mutation_chance"), 1)
    if ignored := [name for name in given if name in IGNORED]:
        logger.warning("latune: these strategy_options have no effect: %s", ", ".join(ignored))
    return {name: value for name, value in given.items() if name not in IGNORED}


def request_for(strategy: Any, strategy_options: Mapping[str, Any] | None) -> SearchRequest:
    options = dict(strategy_options or {})
    request = SearchRequest(
        strategy or "exhaustive",
        budget=options.pop("max_fevals", options.pop("budget", None)),
        fraction=options.pop("fraction", None),
        seconds=options.pop("time_limit", None),
    )
    request.strategy_options = own_options(strategy, options)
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
