"""What scripts use of kernel_tuner.integration: its files of the best knobs, and its header."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from ._kernel_tuner.objectives import is_maximized
from ._library import PathLike
from ._search import Row
from ._source import is_path
from .errors import ArgumentError
from .util import NpEncoder

_FIRST_LINE = "/* The best knobs for each device. This file is generated, so do not edit it. */"


def _device_key(name: str) -> str:
    return re.sub("[^0-9a-zA-Z]+", "_", name.strip())


def _size_key(size: Any) -> str:
    return "x".join(map(str, size if isinstance(size, list | tuple) else [size]))


def _read(path: PathLike) -> Row:
    try:
        file: Row = json.loads(Path(path).read_bytes())
        if file["version_number"] != "1.0":
            raise ValueError(f"version {file['version_number']}")
        needed = {"device_name", "problem_size", "tunable_parameters", file["objective"]}
        if not all(needed <= set(entry) for entry in file["data"]):
            raise ValueError("an entry is incomplete")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ArgumentError(f"{path} is no file of store_results: {error!r}") from None
    return file


class TuneResults:
    """A file of `store_results`."""

    def __init__(self, results_filename: PathLike) -> None:
        self.meta = _read(results_filename)
        self.data, self.objective = self.meta.pop("data"), self.meta["objective"]
        self.objective_higher_is_better = self.meta.get("objective_higher_is_better", False)
        if not self.data:
            raise ArgumentError(f"{results_filename} has no results")

    def get_best_config(self, gpu_name: str = "default", problem_size: Any = None) -> Row:
        """The best knobs for this device and size. Failing that, those that were most often near
        the best on this device, or else on any."""
        here = [each for each in self.data if each["device_name"] == _device_key(gpu_name)]
        exact = [each for each in here if each["problem_size"] == _size_key(problem_size)]
        sign = -1 if self.objective_higher_is_better else 1
        costs: dict[str, list[float]] = {}
        for entry in exact or here or self.data:
            knobs = json.dumps(entry["tunable_parameters"])
            costs.setdefault(knobs, []).append(sign * entry[self.objective])
        return dict(json.loads(min(costs, key=lambda key: (-len(costs[key]), sum(costs[key])))))


def store_results(
    results_filename: PathLike,
    kernel_name: str,
    kernel_string: Any,
    tune_params: Collection[str],
    problem_size: Any,
    results: Sequence[Row],
    env: Mapping[str, Any],
    top: float = 3,
    objective: str | None = None,
    objective_higher_is_better: bool | None = None,
) -> None:
    """Keeps the rows within `top` percent of the best, in place of those for this device and size."""
    path, objective = Path(results_filename), objective or "time"
    higher = is_maximized(objective, objective_higher_is_better)
    file: Row = {"version_number": "1.0", "kernel_name": kernel_name, "objective": objective}
    file |= {"objective_higher_is_better": higher, "tunable_parameters": list(tune_params)}
    if isinstance(kernel_string, str | Path):
        text = Path(kernel_string).read_text() if is_path(kernel_string) else kernel_string
        file["kernel_string"] = text
    earlier = _read(path) if path.exists() else file | {"data": []}
    for key in "kernel_name", "objective":
        if earlier.get(key) != file[key]:
            raise ArgumentError(f"{path} has the {key} {earlier.get(key)!r}, not {file[key]!r}")
    for name in set(tune_params) - set(earlier.get("tunable_parameters", ())):
        raise ArgumentError(f"{path} has no knob {name}; choose another file")
    rows = [row for row in results if objective in row and "__error__" not in row]
    if not rows:
        raise ArgumentError(f"no row has {objective!r}")
    best = (max if higher else min)(row[objective] for row in rows)
    place = {
        "device_name": _device_key(env["device_name"]),
        "problem_size": _size_key(problem_size),
    }
    entries = [each for each in earlier["data"] if each | place != each] + [
        place
        | {"tunable_parameters": {name: row[name] for name in tune_params}}
        | {objective: row[objective]}
        for row in rows
        if abs(row[objective] - best) <= abs(best) * top / 100
    ]
    path.write_text(json.dumps(earlier | {"data": entries}, cls=NpEncoder, indent=1))


def create_device_targets(
    header_filename: PathLike,
    results_filename: PathLike,
    objective: str | None = None,
    objective_higher_is_better: bool | None = None,
) -> None:
    """Writes a header that defines the best knobs: a device's own if TARGET_<its name> is defined.
    The results file says what the objective is."""
    path, results = Path(header_filename), TuneResults(results_filename)
    if path.is_file() and path.stat().st_size:
        if b"generated" not in path.read_bytes().partition(b"\n")[0]:
            raise ArgumentError(f"{path} holds something else, so it is not replaced")

    def defines(device: str) -> list[str]:
        knobs = results.get_best_config(device).items()
        return [f"#define {name} {int(v) if isinstance(v, bool) else v}" for name, v in knobs]

    lines = [_FIRST_LINE, "#pragma once", "#if defined(kernel_tuner) /* the tuner defines them */"]
    for device in sorted({entry["device_name"] for entry in results.data}):
        lines += [f"#elif defined(TARGET_{device})", *defines(device)]
    path.write_text("\n".join([*lines, "#else", *defines("default"), "#endif", ""]))
