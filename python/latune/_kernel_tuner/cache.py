"""Kernel Tuner's cache files. latune's importer reads them."""

import contextlib
import json
import os
import re
import shutil
import tempfile
from ctypes import byref, pointer
from pathlib import Path
from typing import Any

from .. import _structs as c
from .._guard import Guard
from .._library import PathLike, json_path, library
from .._research import import_files, rows
from .._search import Result, Row, SearchRequest
from .._space import Space
from ..errors import ArgumentError
from .results import Measures


class Cache:
    def __init__(self, path: PathLike) -> None:
        self.path = json_path(path).absolute()
        self.device = ""

    def replay(self, name: str, request: SearchRequest, space: Space, measures: Measures) -> Result:
        """Searches those of its entries that the space allows."""
        guard = Guard()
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
            within = c.KernelOptions(
                name=name,
                problem=(1, 0, 0),
                source_text="",
                block_size="1",
                flags=c.KERNEL_TUNER,
                **space.options(guard),
            )
            recording = c.RecordedSpace(database=str(database), allowed_by=pointer(within))
            return request.run(name, guard, space, (library.latune_replay, byref(recording)))

    def load(self) -> Any:
        """Kernel Tuner leaves a cache open until it has finished."""
        text = self.path.read_text(encoding="utf-8-sig").rstrip()
        with contextlib.suppress(ValueError):
            return json.loads(text)
        try:
            return json.loads(text.rstrip(",") + "}}")
        except ValueError as error:
            raise self.damaged(error) from None

    def damaged(self, error: Exception) -> ArgumentError:
        return ArgumentError(
            f"the cache {self.path} is damaged, or is not Kernel Tuner's: {error!r}"
        )

    def names_no_device(self) -> bool:
        """So it is with Kernel Tuner's caches of C functions."""
        with contextlib.suppress(OSError), self.path.open("rb") as file:
            return re.search(rb'"device_name":\s*""', file.read(4096)) is not None
        return False

    def read(self, header: Row) -> Row:
        """Gives its entries, if it is for the same kernel, device, size and knobs."""
        if not self.path.exists():
            return {}
        cache = self.load()
        try:
            differing = [
                key
                for key in ("kernel_name", "device_name", "problem_size", "tune_params_keys")
                if listed(cache[key]) != listed(header[key])
                and (key, cache[key]) != ("device_name", "")
            ]
            entries = dict(cache["cache"])
        except (ValueError, KeyError, TypeError) as error:
            raise self.damaged(error) from None
        for key in differing:
            raise ArgumentError(
                f"the cache {self.path} has {key} {cache[key]!r}, not {header[key]!r}; choose another file"
            )
        return entries

    def write(self, header: Row, entries: Row, results: list[Row]) -> None:
        names = header["tune_params_keys"]
        entries = entries | {",".join(str(row[name]) for name in names): row for row in results}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        partial = self.path.with_name(f".{self.path.name}.{os.getpid()}")
        if self.path.exists():
            partial.touch(0o600)
            shutil.copymode(self.path, partial)
        # Kernel Tuner takes any other ending than this for an open cache.
        partial.write_text(
            json.dumps(header | {"cache": entries}, default=str)[:-1] + "\n}", encoding="utf-8"
        )
        partial.replace(self.path)


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
