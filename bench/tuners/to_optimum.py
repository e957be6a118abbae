"""Compares the wall time to come within 3 % of each example problem's optimum.

latune's is a live sweep whose budget is the evaluations that it needs on average. Kernel Tuner's is
its best strategy's evaluations, at the costs that same_work.py measured; --live confirms those.
"""

import argparse
import json
import math
from pathlib import Path
from typing import Any

import own
import peer
import t1


def by_problem(path: Path) -> dict[str, dict[str, Any]]:
    return {row["problem"]: row for row in map(json.loads, path.read_text().splitlines())}


def peer_seconds(costs: dict[str, Any], evaluations: float) -> float:
    each = (costs["peer_s"] - costs["peer_first_s"]) / (costs["configurations"] - 1)
    return float(costs["peer_first_s"] + each * (evaluations - 1))


def compare(counts: dict[str, Any], costs: dict[str, Any], live: bool) -> dict[str, Any]:
    path = t1.EXAMPLES / f"{counts['problem']}.json"
    strategy = min(counts["peer"], key=counts["peer"].get)
    ours = own.sweep("--problem", path, "--budget", math.ceil(counts["latune"]))
    theirs = peer_seconds(costs, counts["peer"][strategy])
    result = {
        "problem": counts["problem"],
        "latune_evaluations": counts["latune"],
        "latune_s": ours.seconds,
        "latune_arrived": ours.winner in counts["good"],
        "peer_strategy": strategy,
        "peer_evaluations": counts["peer"][strategy],
        "peer_s": theirs,
        "ratio": theirs / ours.seconds,
    }
    if live:
        steps = peer.tune(path, strategy, lambda steps: steps[-1].config in counts["good"])
        result["live_evaluations"], result["live_s"] = len(steps), steps[-1].finished_at
        result["live_predicted_s"] = peer_seconds(costs, len(steps))
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evaluations", type=Path, help="what evaluations.py printed")
    parser.add_argument("costs", type=Path, help="what same_work.py printed")
    parser.add_argument("--live", metavar="PROBLEM", help="also run Kernel Tuner's search on it")
    options = parser.parse_args()
    costs = by_problem(options.costs)
    for name, counts in by_problem(options.evaluations).items():
        print(json.dumps(compare(counts, costs[name], name == options.live)), flush=True)


if __name__ == "__main__":
    main()
