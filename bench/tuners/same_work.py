"""Times latune and Kernel Tuner on the same 20 random configurations of each example problem.

latune runs twice: with all cores, and with one compiler, which is what Kernel Tuner has.
"""

import argparse
import statistics

import own
import peer
import t1

CONFIGURATIONS = 20


def sweep(name: str, *more: object) -> own.Sweep:
    """The default counts as one, and the strategy may or may not draw it too."""
    search = ["--strategy", "random", "--budget", CONFIGURATIONS - 1]
    return own.sweep("--problem", t1.EXAMPLES / f"{name}.json", *search, *more)


def compare(name: str) -> tuple[float, float]:
    """Prints a row, and returns Kernel Tuner's time over each of latune's."""
    ours, alone = sweep(name), sweep(name, "--jobs", 1)
    if set(map(str, ours.configs)) != set(map(str, alone.configs)):
        raise RuntimeError("the two sweeps ran different configurations")
    theirs = peer.seconds_for(t1.EXAMPLES / f"{name}.json", ours.configs)
    times = (f"{seconds:.1f} s" for seconds in (theirs, ours.seconds, alone.seconds))
    print(name, len(ours.configs), *times, sep="\t", flush=True)
    return theirs / ours.seconds, theirs / alone.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=t1.NAMES)
    print("problem\tconfigurations\tKernel Tuner\tlatune\twith --jobs 1")
    ratios = [compare(name) for name in parser.parse_args().problems]
    means = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print("latune is {:.1f} times as fast, and {:.1f} with --jobs 1".format(*means))


if __name__ == "__main__":
    main()
