"""A latune_context, and what is made in it."""

import json
import logging
import threading
import weakref
from ctypes import byref, c_void_p
from typing import Any, Literal, NamedTuple, get_args

from . import _structs as c
from ._guard import Guard
from ._library import PathLike, check, library, path_text
from ._space import Space
from .errors import ArgumentError

Policy = Literal["tune", "nearest", "default", "error"]
ORIGINS = ("none", "exact", "borrowed", "default", "tuned")
logger = logging.getLogger("latune")


class Info(NamedTuple):
    """The latest launch, and what it has cost so far to find launches on its device."""

    device: str
    origin: str
    params: dict[str, Any]
    trials: int
    compiles: int


def log(level: int, message: bytes, user_data: int) -> None:
    logger.log(logging.WARNING if level else logging.INFO, "latune: %s", c.decode(message))


class Context:
    """Whoever may share it between threads holds its lock. It closes when it is dropped."""

    def __init__(
        self, device: int, database: PathLike | None, policy: Policy = "tune", seconds: float = 0.1
    ) -> None:
        if policy not in get_args(Policy):
            raise ArgumentError(f"policy={policy!r} is not one of {', '.join(get_args(Policy))}")
        self.device = device
        self.guard = Guard()
        self.lock = threading.RLock()
        self.handle = c_void_p()
        self.stream = 0
        self.options = c.Options(
            device=device,
            policy=get_args(Policy).index(policy),
            database=path_text(database),
            tuning_seconds=seconds,
            log=self.guard.callback(c.LogCallback, log, None),
        )
        self.kernels: list[c.KernelOptions] = []  # which keep their callbacks alive
        self.close = weakref.finalize(self, close, self.handle, self.options, self.guard)
        self.guard.call(library.latune_open, byref(self.options), byref(self.handle))

    def create_kernel(self, options: c.KernelOptions) -> c_void_p:
        kernel = c_void_p()
        self.kernels.append(options)
        self.guard.call(library.latune_kernel_create, self.handle, byref(options), byref(kernel))
        return kernel

    def set_stream(self, stream: int) -> None:
        if stream != self.stream:
            check(library.latune_set_stream(self.handle, c_void_p(stream)))
            self.stream = stream

    def info(self) -> Info:
        info = c.Info()
        with self.lock:
            check(library.latune_get_info(self.handle, byref(info)))
            return Info(
                c.decode(info.device),
                ORIGINS[info.origin],
                json.loads(info.params),
                info.trials,
                info.compiles,
            )


class Contexts(dict[int, Context]):
    """One kernel's contexts, by device. Each is opened when it is first needed."""

    def __init__(self, database: PathLike | None, policy: Policy, seconds: float) -> None:
        self.settings = database, policy, seconds
        self.latest: Context | None = None

    def __missing__(self, device: int) -> Context:
        return self.setdefault(device, Context(device, *self.settings))

    def info(self, space: Space | None) -> Info:
        if self.latest is None:
            raise ArgumentError("nothing has been launched yet")
        info = self.latest.info()
        return info._replace(params=space.restore(info.params)) if space and info.params else info


def close(handle: c_void_p, options: c.Options, guard: Guard) -> None:
    """Closing may log, so the options, with their callback, last until here."""
    library.latune_close(handle)
    guard.conclude(0)
