"""Times latune and Kernel Tuner on the same configurations of each example problem.

They are 200 drawn at random, or as many of them as Kernel Tuner finishes in the time given, but at
least 48. Prints one line of JSON for each problem; to_optimum.py reads those.
"""

import argparse
import json
import statistics
from typing import Any

import own
import peer
import t1

MOST, LEAST, WITH_ONE_JOB = 200, 48, 20


def sweep_first(name: str, count: int, *more: object) -> own.Sweep:
    """The default counts as one, and the strategy may or may not draw it too."""
    problem = t1.EXAMPLES / f"{name}.json"
    return own.sweep("--problem", problem, "--strategy", "random", "--budget", count - 1, *more)


def peer_seconds(ours: own.Sweep, steps: list[peer.Step]) -> float:
    same = steps[: len(ours.trials)]
    if [trial.config for trial in ours.trials] != [step.config for step in same]:
        raise RuntimeError("the two tuners ran different configurations")
    return same[-1].finished_at


def compare(name: str, seconds: float, least: int) -> dict[str, Any]:
    ours = sweep_first(name, MOST)
    steps = peer.tune(
        t1.EXAMPLES / f"{name}.json",
        peer.Listed([trial.config for trial in ours.trials]),
        lambda steps: len(steps) >= least and steps[-1].finished_at > seconds,
    )
    if len(steps) < len(ours.trials):
        ours = sweep_first(name, len(steps))
    alone = sweep_first(name, min(WITH_ONE_JOB, len(steps)), "--jobs", 1)
    theirs = peer_seconds(ours, steps)
    ratios = [step.time_us / trial.time_us for trial, step in zip(ours.trials, steps, strict=False)]
    return {
        "problem": name,
        "configurations": len(ours.trials),
        "latune_s": ours.seconds,
        "peer_s": theirs,
        "ratio": theirs / ours.seconds,
        "ratio_with_one_job": peer_seconds(alone, steps) / alone.seconds,
        "peer_first_s": steps[0].finished_at,
        "peer_compiling_s": sum(step.compiling for step in steps),
        "peer_checking_s": sum(step.checking for step in steps),
        "kernel_time_ratio_deciles": statistics.quantiles(ratios, n=10)[::4],
        "kernel_times": [
            (round(trial.time_us, 1), trial.samples, round(step.time_us, 1))
            for trial, step in zip(ours.trials, steps, strict=False)
        ],
        "median_kernel_us": statistics.median(trial.time_us for trial in ours.trials),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=t1.NAMES)
    parser.add_argument("--seconds", type=float, default=90)
    parser.add_argument("--least", type=int, default=LEAST)
    options = parser.parse_args()
    for name in options.problems:
        print(json.dumps(compare(name, options.seconds, options.least)), flush=True)


if __name__ == "__main__":
    main()
