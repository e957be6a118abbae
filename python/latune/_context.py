"""A latune_context, what is made in it, and how long those last."""

import atexit
import json
import logging
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Hashable
from ctypes import byref, c_void_p
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args

from . import _structs as c
from ._guard import Guard
from ._library import PathLike, check, library, path_text, working_directory
from ._recent import Recent
from ._space import Space
from .errors import ArgumentError

Policy = Literal["tune", "nearest", "default", "error"]
ORIGINS = ("none", "exact", "borrowed", "default", "tuned")
MOST_BINDINGS, MOST_WORKERS = 512, 3
logger = logging.getLogger("latune")


class Counts(NamedTuple):
    device: str
    origin: str
    params: dict[str, Any]
    trials: int
    compiles: int


class Info(Counts):
    """The latest launch, and what it has cost so far to find launches on its device. `rejection` says
    why a faster candidate did not win the latest miss that was tuned."""

    rejection: str | None = None


def changed(info: Info, **members: Any) -> Info:
    made = info._replace(**members)
    made.rejection = info.rejection
    return made


def log(level: int, message: bytes, user_data: int) -> None:
    logger.log(logging.WARNING if level else logging.INFO, "latune: %s", c.decode(message))


class Remains(NamedTuple):
    """What closing a context takes. That may log, so the options, with their callback, last too."""

    handle: c_void_p
    options: c.Options
    guard: Guard

    def close(self) -> None:
        self.guard.call(lambda: library.latune_close(self.handle) or 0)


def when_dropped(owner: object, function: Callable[..., Any], *arguments: Any) -> Any:
    """It is not called at exit, when a daemon thread or an atexit handler may still launch."""
    finalizer: Any = weakref.finalize(owner, function, *arguments)
    finalizer.atexit = False
    return finalizer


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
        self.trials: Any = None  # of the tuned callable's call in progress
        options = c.Options(
            device=device,
            policy=get_args(Policy).index(policy),
            database=path_text(database),
            tuning_seconds=seconds,
            log=self.guard.callback(c.LogCallback, log, None),
        )
        self.kernels: dict[int | None, c.KernelOptions] = {}  # which keep their callbacks alive
        self.unused: list[c_void_p] = []  # kernels, which only the lock's holder may destroy
        self.remains = Remains(self.handle, options, self.guard)
        self.finalizer = when_dropped(self, drop, self.remains)
        self.guard.call(library.latune_open, byref(options), byref(self.handle))

    def close(self) -> None:
        self.finalizer.detach()
        self.remains.close()

    def create_kernel(self, options: c.KernelOptions) -> c_void_p:
        if dropped and library.latune_synchronize(self.handle) != c.ERROR_CAPTURE:
            close_dropped(self.device)
        while self.unused:
            check(library.latune_kernel_destroy(self.handle, kernel := self.unused.pop()))
            del self.kernels[kernel.value]
        if not options.progress:  # Python sees a signal only in a callback
            options.progress = self.guard.callback(c.ProgressCallback, lambda *_: 0, 1)
        kernel = c_void_p()
        self.guard.call(library.latune_kernel_create, self.handle, byref(options), byref(kernel))
        self.kernels[kernel.value] = options
        return kernel

    def set_stream(self, stream: int) -> None:
        if stream != self.stream:
            check(library.latune_set_stream(self.handle, c_void_p(stream)))
            self.stream = stream

    def conclude_miss(self, status: int) -> None:
        try:
            self.guard.conclude(status)
        finally:
            self.note_miss()

    def note_miss(self) -> None:
        """Only the contexts with the latest misses keep their workers for the next."""
        working[self] = working.pop(self, None)
        for reference in working.keyrefs()[:-MOST_WORKERS]:
            if context := reference():
                context.trim()

    def trim(self) -> None:
        if self.lock.acquire(blocking=False):
            try:
                if not self.guard.is_active:
                    working.pop(self, None)
                    self.guard.call(library.latune_trim, self.handle)
            finally:
                self.lock.release()

    def standing(self) -> tuple[str, bool, bool]:
        """The latest launch's origin, and whether it is settled, as in latune_info."""
        info = c.Info()
        check(library.latune_get_info(self.handle, byref(info)))
        return ORIGINS[info.origin], bool(info.is_settled), bool(info.is_settled_for_any_reals)

    def info(self) -> Info:
        info = c.Info()
        with self.lock:
            check(library.latune_get_info(self.handle, byref(info)))
            made = Info(
                c.decode(info.device),
                ORIGINS[info.origin],
                json.loads(info.params),
                info.trials,
                info.compiles,
            )
            made.rejection = c.decode(info.rejection) or None
            return made


class Binding:
    """A latune_kernel, which lasts as long as this does."""

    def __init__(
        self, context: Context, options: c.KernelOptions, current_stream: Callable[[], int]
    ) -> None:
        self.context, self.current_stream = context, current_stream
        with context.lock:
            context.set_stream(current_stream())
            self.kernel = context.create_kernel(options)
        when_dropped(self, context.unused.append, self.kernel)


Bound = TypeVar("Bound", bound=Binding)


class Contexts(Generic[Bound]):
    """One kernel's contexts by device, each opened when it is first needed, and its bindings."""

    def __init__(self, database: PathLike | None, policy: Policy, seconds: float) -> None:
        self.database, self.policy, self.seconds = path_text(database), policy, seconds
        self.directory = working_directory()  # where its relative paths start
        self.opened: dict[int, Context] = {}
        self.bindings: Recent[Hashable, Bound] = Recent(MOST_BINDINGS)
        self.latest: Bound | None = None
        everyones.add(self)

    def __getitem__(self, device: int) -> Context:
        if device not in self.opened:
            path = (os.getenv("LATUNE_DB") or None) if self.database is None else self.database
            path = path and os.path.join(self.directory, path)
            self.opened.setdefault(device, Context(device, path, self.policy, self.seconds))
        return self.opened[device]

    def info(self, space: Space | None) -> Info:
        if self.latest is None:
            raise ArgumentError("nothing has been launched yet")
        info = self.latest.context.info()
        return changed(info, params=space.restore(info.params)) if space and info.params else info

    def enter_child(self) -> None:
        """The threads that held locks are gone. A hit leaves its context whole, but one with more
        in progress is left to lie, and another is opened."""
        for device, context in list(self.opened.items()):
            if context.guard.is_active or context.trials:
                context.finalizer.detach()
                context.guard.restore_handlers()
                working.pop(context, None)
                del self.opened[device]
                self.bindings.clear()
                self.latest = None
            else:
                context.lock = threading.RLock()


everyones: "weakref.WeakSet[Contexts[Any]]" = weakref.WeakSet()
working: "weakref.WeakKeyDictionary[Context, None]" = weakref.WeakKeyDictionary()
dropped: deque[Remains] = deque()


def drop(remains: Remains) -> None:
    """Closing waits for the GPU, which would break a graph capture, and garbage may be collected
    during one. So there it is put off until a stream is seen not to be captured."""
    if remains.options.device == c.DEVICE_CPU or not remains.handle:
        remains.close()
    else:
        remains.guard.call(library.latune_trim, remains.handle)
        dropped.append(remains)


def close_dropped(device: int) -> None:
    for _ in range(len(dropped)):
        try:
            remains = dropped.popleft()
        except IndexError:  # another thread was sooner
            return
        if remains.options.device == device:
            remains.close()
        else:
            dropped.append(remains)


def enter_child() -> None:
    for contexts in everyones:
        contexts.enter_child()


@atexit.register
def trim_all() -> None:
    for contexts in list(everyones):
        for context in list(contexts.opened.values()):
            context.trim()


os.register_at_fork(after_in_child=enter_child)
