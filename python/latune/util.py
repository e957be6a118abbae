"""What scripts use of kernel_tuner.util."""

from collections.abc import Container, Mapping, Sequence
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
