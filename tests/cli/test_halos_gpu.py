"""Two ranks that share a card."""

from halos import HaloTests
from support import Case, run_or_skip, skip_without_gpu


class Halos(HaloTests, Case):
    device = "0"
    grids = ((2, 1, 1, 1), (1, 1, 1, 2))
    solving_grids = ((1, 1, 2, 1),)


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
