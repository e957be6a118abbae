"""Databases as rows, and replays."""

import json
from collections.abc import Mapping
from ctypes import byref
from pathlib import Path

from . import _structs as c
from ._guard import Guard
from ._library import PathLike, library, path_text, run_command
from ._search import Result, Row, SearchRequest
from ._strategy import Strategy


def rows(view: str, database: PathLike | None = None, kernel: str | None = None) -> list[Row]:
    """Reads a view of the database. `params` is a dict, and each knob also gets a column, unless its name is taken."""
    found: list[Row] = []

    def add(text: bytes, user_data: int) -> int:
        row = json.loads(c.decode(text))
        knobs = json.loads(row.get("params") or "{}")
        if "params" in row:
            row["params"] = knobs
        found.append(row | {name: value for name, value in knobs.items() if name not in row})
        return 0

    guard = Guard()
    texts = map(c.encode, (path_text(database), view, kernel))
    guard.call(library.latune_read_view, *texts, guard.callback(c.RowCallback, add, 1), None)
    return found


def tunings(database: PathLike | None = None, kernel: str | None = None) -> list[Row]:
    """A row for each current winner."""
    return rows("tunings", database, kernel)


def trials(database: PathLike | None = None, kernel: str | None = None) -> list[Row]:
    """A row for each candidate of any run."""
    return rows("trials", database, kernel)


def metrics(database: PathLike | None = None, kernel: str | None = None) -> list[Row]:
    """A row for each counter that was read; `trial_id` joins it to its trial."""
    return rows("metrics", database, kernel)


def import_files(
    *files: PathLike,
    database: PathLike | None = None,
    device: str | None = None,
    kernel: str | None = None,
    minimize: str | None = None,
    maximize: str | None = None,
) -> None:
    """Stores Kernel Tuner caches, T4 or KTT results, or QUDA tune caches, as `latune import` does."""
    run_command(
        "import",
        *(Path(file).absolute() for file in files),
        db=database,
        device=device,
        kernel=kernel,
        minimize=minimize,
        maximize=maximize,
    )


def replay(
    strategy: str | Strategy = "auto",
    database: PathLike | None = None,
    *,
    budget: int | None = 100,
    seconds: float | None = None,
    seed: int = 1,
    strategy_options: Mapping[str, float] | None = None,
    kernel: str | None = None,
    device: str | None = None,
    volume: str | None = None,
    precision: str | None = None,
    variant: str | None = None,
) -> Result:
    """Searches one key's recorded trials, with no device. The last five arguments choose the key."""
    recording = c.RecordedSpace(
        database=path_text(database),
        kernel=kernel,
        device=device,
        volume=volume,
        precision=precision,
        variant=variant,
    )
    request = SearchRequest(strategy, strategy_options, budget, seconds=seconds, seed=seed)
    return request.run("replay", Guard(), None, (library.latune_replay, byref(recording)))
