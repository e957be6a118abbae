"""Telling a script's user that many rows are wrong, and which knob accounts for them."""

from collections.abc import Iterable

from .._context import logger
from .._search import Row

LEAST_WRONG, LEAST_SHARE = 3, 1 / 3


def warn_of_explaining_knobs(kernel: str, rows: list[Row], knobs: Iterable[str]) -> None:
    right = [row for row in rows if "__error__" not in row]
    wrong = [row for row in rows if row.get("status") == "wrong"]
    compared = len(right) + len(wrong)
    if len(wrong) < max(LEAST_WRONG, LEAST_SHARE * compared):
        return
    for knob in knobs:
        passing = dict.fromkeys(str(row[knob]) for row in right)
        if passing and not any(str(row[knob]) in passing for row in wrong):
            logger.warning(
                "latune: %d of the %d compared rows of %s are wrong: all those whose %s is not %s. "
                "If that knob sets the work, name it in work_knobs",
                *(len(wrong), compared, kernel, knob, " or ".join(passing)),
            )
            return
    logger.warning(
        "latune: %d of the %d compared rows of %s are wrong, the first since %s. If their outputs "
        "may differ, an answer of all None times them with no check",
        *(len(wrong), compared, kernel, wrong[0]["detail"]),
    )
