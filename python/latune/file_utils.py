"""What scripts use of kernel_tuner.file_utils: files in the T4 format."""

import json
import platform
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from ._library import PathLike, json_path, library, run_command
from .errors import ArgumentError
from .util import NpEncoder

VERSION = {"schema_version": "1.0.0"}
TIMES = {
    "compilation": "compile_time",
    "benchmark": "benchmark_time",
    "framework": "framework_time",
    "search_algorithm": "strategy_time",
    "validation": "verification_time",
    "runtimes": "times",
}
INVALIDITIES = {
    "ok": "correct",
    "compile_failed": "compile",
    "wrong": "correctness",
    "timeout": "timeout",
    "invalid": "constraints",
}


def store_output_file(
    output_filename: PathLike,
    results: Sequence[dict[str, Any]],
    tune_params: Collection[str],
    objective: str = "time",
) -> None:
    """Writes the results of tune_kernel."""
    _write(output_filename, get_t4_results(results, tune_params, objective))


def get_t4_results(
    results: Sequence[dict[str, Any]], tune_params: Collection[str], objective: str = "time"
) -> dict[str, Any]:
    """What store_output_file writes."""
    entries = [_entry_of(row, tune_params, objective) for row in results]
    return {**VERSION, "results": entries, "metadata": {"timeunit": "milliseconds"}}


def store_metadata_file(metadata_filename: PathLike) -> None:
    """Writes what the machine and the software are."""
    _write(metadata_filename, get_t4_metadata())


def get_t4_metadata() -> dict[str, Any]:
    """What store_metadata_file writes."""
    dependencies = [
        f"latune=={library.latune_version().decode()}",
        f"python=={platform.python_version()}",
    ]
    environment = {
        "requirements": dependencies,
        "device_query": {"devices": run_command("list", "devices").splitlines()},
    }
    hardware = {
        "hardware_description": [platform.machine()],
        "operating_system": platform.platform(),
    }
    return {**VERSION, "metadata": {"environment": environment, "hardware": hardware}}


def _entry_of(row: dict[str, Any], knobs: Collection[str], objective: str) -> dict[str, Any]:
    status = row["status"] if "__error__" in row else "ok"
    others = {*knobs, *TIMES.values(), "timestamp"}
    measured = [name for name in row if name not in others and status == "ok"]
    return {
        "timestamp": row["timestamp"],
        "configuration": {name: row[name] for name in knobs},
        "times": {name: row.get(key, []) for name, key in TIMES.items()},
        "invalidity": INVALIDITIES.get(status, "runtime"),
        "correctness": int(status == "ok"),
        "measurements": [
            {"name": name, "value": row[name], "unit": "ms" if name == "time" else ""}
            for name in measured
        ],
        "objectives": [objective],
    }


def _has_only(path: Path, members: set[str]) -> bool:
    try:
        found = json.loads(path.read_bytes())
    except ValueError:
        return False
    return isinstance(found, dict) and "schema_version" in found and set(found) <= members


def _write(name: PathLike, whole: dict[str, Any]) -> None:
    """Replaces only a file of the same kind, which may be from the script's runs in Kernel Tuner."""
    path = json_path(name)
    if path.is_file() and path.stat().st_size and not _has_only(path, set(whole)):
        raise ArgumentError(
            f"{path} holds something else, so it is not replaced; move it, or choose another path"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(whole, cls=NpEncoder), encoding="utf-8")
