"""The compiled kernels of one call's candidates."""

import contextlib
import functools
import os
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple, NoReturn

import triton
from triton._C.libtriton import llvm
from triton.compiler.compiler import make_backend
from triton.runtime import OutOfResources, driver
from triton.runtime.cache import get_cache_manager

from .._arrays import arrays_in
from .._autotune.reasons import reason_of
from .._fingerprint import digest
from .._recent import Recent
from .._space import Point
from .access import Access, access_in
from .compilers import Compilers, Outcome

POLL_SECONDS = 0.1
failures: Recent[str, str] = Recent(4096)  # by the names of their jobs
lock = threading.RLock()  # for the members of a kernel that are replaced for a moment


class Job(NamedTuple):
    source: Any
    options: dict[str, Any]
    shared_bytes: int  # more than which end it early; 0 for no limit
    lock_path: str
    name: str


class Missing(BaseException):
    """Says that Triton's cache lacks a kernel. It is no Exception, so that Triton lets it pass."""


class Built(NamedTuple):
    kernel: Any = None
    passed: dict[str, Any] = {}  # its arguments that are no constants, by name
    identity: int = 0
    seconds: float = 0.0
    failure: str = ""

    def access(self) -> Access:
        return access_in(self.kernel.asm.get("ttir") or self.kernel.asm.get("ttgir", ""))


def compile_job(job: Job) -> None:
    """Runs in a worker. What needs too much shared memory is known before LLVM's slow part."""
    translate = llvm.to_module

    def checked(module: Any, *more: Any) -> Any:
        if 0 < job.shared_bytes < (needed := module.get_int_attr("ttg.shared") or 0):
            raise OutOfResources(needed, job.shared_bytes, "shared memory")
        return translate(module, *more)

    llvm.to_module = checked
    try:
        kernel = triton.compiler.compile(job.source, **job.options)
    finally:
        llvm.to_module = translate
    with contextlib.suppress(Exception):  # its launcher may take a C compiler a while, too
        driver.active.launcher_cls(kernel.src, kernel.metadata)


class Builds:
    """`scout` makes the launch of a point with `warmup=True`. `jit` is the kernel that this comes to."""

    def __init__(
        self, jit: Any, scout: Callable[[Point], Any], grid: Any, values: Iterable[Any], most: int
    ) -> None:
        begin_hashing()
        self.jit, self.scout, self.grid = jit, scout, grid
        self.compilers = Compilers(compile_job, values, most)
        self.built: dict[Hashable, Built] = {}
        self.waiting: dict[Hashable, tuple[Point, str]] = {}

    @contextlib.contextmanager
    def intercepting(self, compiles: bool, calls: list[Any]) -> Iterator[None]:
        thread = threading.get_ident()

        def refuse(*unused: Any) -> NoReturn:
            raise Missing

        def compile_if_cached(source: Any, **options: Any) -> Any:
            if compiles or threading.get_ident() != thread:
                return plain(source, **options)
            make_backend(options["target"]).hash()
            begin_hashing().join()
            source.make_ir = refuse
            try:
                return plain(source, **options)
            except Missing:
                raise Missing(source, options) from None
            finally:
                del source.make_ir

        def note(*args: Any, **kwargs: Any) -> None:
            if threading.get_ident() == thread:
                calls.append(dict(zip(self.jit.arg_names, args, strict=False)) | kwargs)

        with lock:
            self.jit.device_caches[driver.active.get_current_device()]  # which sets `compile`
            plain, hooks = self.jit.compile, self.jit.pre_run_hooks
            self.jit.compile, self.jit.pre_run_hooks = compile_if_cached, [*hooks, note]
            try:
                yield
            finally:
                self.jit.compile, self.jit.pre_run_hooks = plain, hooks

    def make(self, point: Point, compiles: bool, seconds: float) -> Built:
        calls: list[Any] = []
        start = time.monotonic()
        try:
            with self.intercepting(compiles, calls):
                kernel = self.scout(point)
            kernel = kernel.result() if hasattr(kernel, "result") else kernel
            kernel._init_handles()
            _ = kernel.run  # which repeats a failure to load
        except Exception as exception:
            return Built(seconds=seconds, failure=reason_of(exception))
        named = {each.name: calls[0].get(each.name, each.default) for each in self.jit.params}
        passed = {each.name: named[each.name] for each in self.jit.params if not each.is_constexpr}
        identity = self.identify(kernel, named, passed, point)
        return Built(kernel, passed, identity, seconds + time.monotonic() - start)

    def identify(self, kernel: Any, named: Any, passed: dict[str, Any], point: Point) -> int:
        try:
            grid = self.grid(named) if callable(self.grid) else self.grid
        except Exception:  # as it will be again at the launch
            return 0
        numbers = [each for each in passed.values() if not any(True for _ in arrays_in(each))]
        launch = (
            grid,
            numbers,
            kernel.packed_metadata,
            point.get("pre_hook"),
            point.get("ptx_options"),
        )
        return int.from_bytes(digest(f"{kernel.asm.get('ptx', kernel.hash)}{launch}"), "little")

    def request(self, point: Point, may_end_early: bool = True) -> bool:
        """Tells whether it has to be compiled."""
        label = repr(sorted(point.items()))
        if label not in self.built and label not in self.waiting:
            try:
                self.built[label] = self.make(point, False, 0)
            except Missing as missing:
                job = job_for(missing.args[0], missing.args[1], may_end_early)
                if failure := failures.get(job.name):
                    self.built[label] = Built(failure=failure)
                else:
                    self.waiting[label] = point, job.name
                    self.compilers.submit(label, job, may_end_early)
        return label in self.waiting

    def get(self, point: Point) -> Built:
        """While it waits, it loads the others that are ready."""
        label = repr(sorted(point.items()))
        self.request(point)
        self.compilers.hasten(label)
        outcomes = self.compilers.outcomes
        while label not in self.built:
            self.compilers.advance(0 if outcomes else POLL_SECONDS)
            if outcomes:
                self.take(
                    *((label, outcomes.pop(label)) if label in outcomes else outcomes.popitem())
                )
        if self.waiting:
            self.compilers.advance(0)
        return self.built[label]

    def take(self, label: Hashable, outcome: Outcome) -> None:
        point, name = self.waiting.pop(label)
        if outcome.failure:
            self.built[label] = Built(
                seconds=outcome.seconds, failure=failures.add(name, outcome.failure)
            )
        else:
            self.built[label] = self.make(point, True, outcome.seconds)

    def close(self) -> None:
        self.compilers.close()


def job_for(source: Any, options: dict[str, Any], may_end_early: bool) -> Job:
    """Triton caches a kernel that is too large, which serves one that every process will ask for."""
    device = driver.active.get_current_device()
    limit = shared_bytes_of(device) if may_end_early else 0
    folder = getattr(get_cache_manager(digest("latune").hex()), "cache_dir", "")
    name = f"{source.hash()}{sorted(map(str, options['options'].items()))}"
    return Job(source, options, limit, folder and os.path.join(folder, "turns"), name)


@functools.cache
def shared_bytes_of(device: int) -> int:
    return int(driver.active.utils.get_device_properties(device)["max_shared_mem"])


@functools.cache
def begin_hashing() -> threading.Thread:
    """Before its first compile, Triton hashes its own library for tenths of a second. It also builds
    its driver and imports more of itself, which can go on meanwhile."""
    find_key = getattr(triton.runtime.cache, "triton_key", None)
    thread = threading.Thread(target=find_key or triton.compiler.compiler.triton_key, daemon=True)
    thread.start()
    return thread
