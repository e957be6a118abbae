"""What scripts use of kernel_tuner.util."""

import json
import os
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any


class ErrorConfig(str):
    """Stands under "__error__" in the row of a candidate that failed. Its text is its class's name."""

    def __new__(cls, *unused: object) -> "ErrorConfig":
        return super().__new__(cls, cls.__name__)


class InvalidConfig(ErrorConfig):
    """It breaks a restriction."""


class CompilationFailedConfig(ErrorConfig):
    """It does not compile."""


class RuntimeFailedConfig(ErrorConfig):
    """It cannot launch, crashes, hangs or is wrong. The row's "status" says which."""


class NpEncoder(json.JSONEncoder):
    """Writes NumPy's values as Python's, and anything else that JSON lacks as its text."""

    def default(self, o: Any) -> Any:
        return o.tolist() if hasattr(o, "tolist") else str(o)


def read_cache(cachefile: str | os.PathLike[str], open_cache: bool = True) -> Any:
    """A cache's content, also of one that Kernel Tuner has left open. The file is not changed."""
    text = Path(cachefile).read_text(encoding="utf-8-sig").rstrip()
    try:
        cache = json.loads(text)
    except ValueError:
        cache = json.loads(text.rstrip(",") + "}}")
    errors = {kind.__name__: kind() for kind in (ErrorConfig, *ErrorConfig.__subclasses__())}
    for entry in cache["cache"].values():
        for value in entry.get("__error__"), entry.get("time"):  # where older versions have it
            if isinstance(value, str) and value in errors:
                entry["__error__"] = errors[value]
    return cache


def get_instance_string(params: Mapping[str, Any]) -> str:
    """The values, with underscores between."""
    return "_".join(map(str, params.values()))


def get_pareto_results(
    results: Sequence[dict[str, Any]],
    objectives: Sequence[str],
    objective_higher_is_better: Sequence[bool],
    mark_optima: bool = True,
) -> list[dict[str, Any]]:
    """The rows that no other beats in one objective while it is as good in the rest."""
    goals = list(zip(objectives, objective_higher_is_better, strict=True))

    def costs(row: dict[str, Any]) -> list[float]:
        return [-row[name] if higher else row[name] for name, higher in goals]

    def beats(a: list[float], b: list[float]) -> bool:
        return a != b and all(x <= y for x, y in zip(a, b, strict=True))

    front: list[dict[str, Any]] = []
    for row in sorted((row for row in results if "__error__" not in row), key=costs):
        if not any(beats(costs(other), costs(row)) for other in front):
            front.append(row)
            row.update({"optimal": True} if mark_optima else {})
    return front


def get_best_config(
    results: Sequence[dict[str, Any]],
    objective: str = "time",
    objective_higher_is_better: bool = False,
) -> dict[str, Any]:
    """The best of the rows that did not fail."""
    choose = max if objective_higher_is_better else min
    return choose(
        (row for row in results if "__error__" not in row), key=lambda row: row[objective]
    )


def get_config_string(
    params: Mapping[str, Any],
    keys: Container[str] | None = None,
    units: Mapping[str, str] | None = None,
) -> str:
    """A row, or some of its keys, on one line."""
    return ", ".join(
        f"{name}={format(value, '.3f' if isinstance(value, float) else '')}{(units or {}).get(name, '')}"
        for name, value in params.items()
        if not keys or name in keys
    )
