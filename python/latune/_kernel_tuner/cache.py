"""Kernel Tuner's cache files. latune's importer reads them."""

import contextlib
import functools
import json
import os
import platform
import re
import shutil
import tempfile
from collections.abc import Iterable
from ctypes import byref, pointer
from pathlib import Path
from typing import Any

from .. import _structs as c
from .._guard import Guard
from .._library import PathLike, json_path, library
from .._research import import_files, rows
from .._search import Result, Row, SearchRequest
from .._space import Point, Space
from ..errors import ArgumentError
from ..util import NpEncoder, read_cache
from .results import Measures


class Cache:
    def __init__(self, path: PathLike) -> None:
        self.path = json_path(path).absolute()
        self.device = ""
        self.processor: str | None = None  # Kernel Tuner's name for the device, if that is a CPU

    def replay(
        self, name: str, request: SearchRequest, space: Space | Path, measures: Measures
    ) -> Result:
        """Searches those of its entries that the space, or the problem file, allows."""
        guard, knobs = Guard(), space if isinstance(space, Space) else None
        with tempfile.TemporaryDirectory(prefix="latune-") as directory:
            database = Path(directory, "cache.db")
            device = "CPU" if self.names_no_device() else None
            way = "maximize" if measures.sign < 0 else "minimize"
            goal = {"minimize": "time"} if measures.is_computed else {way: measures.objective}
            import_files(self.path, database=database, device=device, **goal)
            for tuning in rows("tunings", database):
                self.device = tuning["device"]
                if tuning["kernel"] != name:
                    raise ArgumentError(
                        f"the cache {self.path} is for the kernel {tuning['kernel']}, not {name}"
                    )
            within = (
                c.KernelOptions(problem_file=str(space))
                if knobs is None
                else c.KernelOptions(
                    name=name,
                    problem=(1, 0, 0),
                    source_text="",
                    block_size="1",
                    flags=c.KERNEL_TUNER,
                    **knobs.options(guard),
                )
            )
            recording = c.RecordedSpace(database=str(database), allowed_by=pointer(within))
            return request.run(name, guard, knobs, (library.latune_replay, byref(recording)))

    @functools.cached_property
    def content(self) -> Any:
        try:
            return read_cache(self.path)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self.damaged(error) from None

    def recorded(self, point: Point, time_ms: float, trial: Row | None) -> Row:
        """Stands in for observers in a replay, where a trial has their values already."""
        entry = {} if trial else self.content["cache"].get(key_of(point, point), {})
        return {name: value for name, value in entry.items() if name != "time"}

    def damaged(self, error: Exception) -> ArgumentError:
        return ArgumentError(
            f"the cache {self.path} is damaged, or is not Kernel Tuner's: {error!r}"
        )

    def names_no_device(self) -> bool:
        """So it is with Kernel Tuner's caches of C functions."""
        with contextlib.suppress(OSError), self.path.open("rb") as file:
            start = file.read(4096)
            return bool(re.search(rb'"device_name":\s*""', start)) and b"latune_device" not in start
        return False

    def read(self, header: Row, is_cpu: bool) -> Row:
        """Gives its content, if it is for the same kernel, device, size and knobs."""
        self.processor = platform.processor() if is_cpu else None
        if not self.path.exists():
            return {}
        cache = {"problem_size": header["problem_size"]} | self.content
        if is_cpu and cache.get("device_name") in ("", platform.machine(), self.processor):
            self.processor = cache["device_name"]
            cache["device_name"] = cache.get("latune_device", header["device_name"])
        for key in "kernel_name", "device_name", "problem_size", "tune_params_keys":
            if key not in cache:
                raise self.damaged(KeyError(key))
            if listed(cache[key]) != listed(header[key]):
                raise ArgumentError(
                    f"the cache {self.path} has {key} {cache[key]!r}, not {header[key]!r}; choose another file"
                )
        return dict(cache)

    def write(self, header: Row, earlier: Row, results: list[Row]) -> None:
        """Kernel Tuner goes on from a cache only if that has its own name for the device."""
        entries = dict(earlier.get("cache", {}))
        for row in results:
            key = key_of(row, header["tune_params_keys"])
            entries[key] = merged(entries[key], row) if key in entries else row
        values = {
            name: [*listing, *(each for each in header["tune_params"][name] if each not in listing)]
            for name in header["tune_params"]
            for listing in [earlier.get("tune_params", {}).get(name, [])]
        }
        names = {"device_name": header["device_name"]}
        if self.processor is not None:
            names = {"device_name": self.processor, "latune_device": header["device_name"]}
        others = {name: value for name, value in earlier.items() if name != "cache"}
        header = names | others | header | names | {"tune_params": values}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_name(f".{self.path.name}.{os.getpid()}")
        if self.path.exists():
            partial.touch(0o600)
            shutil.copymode(self.path, partial)
        # Kernel Tuner takes any other ending than this for an open cache.
        partial.write_text(
            json.dumps(header | {"cache": entries}, cls=NpEncoder)[:-1] + "\n}", encoding="utf-8"
        )
        partial.replace(self.path)


def merged(earlier: Row, row: Row) -> Row:
    """Only latune's rows have samples or a status. Another tuner's are in no database, so they stay.
    A row that was not measured again keeps the columns of earlier observers and metrics."""
    if not earlier.keys() & {"samples", "status"}:
        return earlier
    return earlier | row if "time" in row and earlier.get("time") == row["time"] else row


def key_of(row: Row, names: Iterable[str]) -> str:
    return ",".join(str(row[name]) for name in names)


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
