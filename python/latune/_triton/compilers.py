"""Forked processes that compile into Triton's own cache, where the program then finds the code.

A fork needs no import and has the kernel's source already. It never touches CUDA. It may inherit a
lock that another thread held, so one that stands still is ended, and the program does its job."""

import contextlib
import fcntl
import gc
import io
import os
import pickle
import signal
import socket
import threading
import time
import warnings
import zlib
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from .._autotune.reasons import reason_of
from .._library import library

STILL_SECONDS = 3.0
LONGEST_TURN_SECONDS = 60.0  # of another process that compiles the same
NICENESS = 5  # so that the program's own thread, which launches trials, is never kept waiting
BY_VALUE = {"ASTSource", "GluonASTSource", "GPUTarget", "Language", "constexpr", "Job"}


class Outcome(NamedTuple):
    failure: str = ""  # empty if the program is to compile it, which is then usually done
    seconds: float = 0.0


class Packer(pickle.Pickler):
    """What is more than a value goes by its id, since kernels may compare types with `is`."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.objects: dict[int, Any] = {}

    def persistent_id(self, value: Any) -> int | None:
        kind = type(value)
        if (
            kind in (str, int, float, bool, tuple, list, dict, type(None))
            or kind.__name__ in BY_VALUE
        ):
            return None
        if kind is type or getattr(value, "__name__", "") in BY_VALUE:
            return None
        self.objects[id(value)] = value
        return id(value)


class Worker:
    def __init__(self, channel: Connection) -> None:
        self.channel = channel
        self.label: Hashable = None  # of its job
        self.process = 0  # once it has begun that
        self.mark: tuple[Any, float] = None, 0.0  # its latest progress, and when that was seen

    def stands_still(self) -> bool:
        """Whether neither it nor a child of its, such as ptxas, has had a core for a while."""
        if time.monotonic() < self.mark[1] + STILL_SECONDS:
            return False
        before, self.mark = self.mark[0], (ticks_of_family(self.process), time.monotonic())
        return bool(self.mark[0] == before)


class Compilers:
    """`work` compiles a job. `objects` are those that later jobs may hold, and `most` bounds how many
    jobs there will be. It has no thread, and moves on whenever its owner waits."""

    def __init__(self, work: Callable[[Any], Any], objects: Iterable[Any], most: int) -> None:
        self.work, self.most = work, most
        self.objects = {id(each): each for each in objects}
        self.queue: deque[tuple[Hashable, bytes]] = deque()
        self.outcomes: dict[Hashable, Outcome] = {}
        self.workers: list[Worker] = []
        self.root = 0

    def submit(self, label: Hashable, job: Any) -> None:
        packer = Packer(file := io.BytesIO())
        packer.dump(job)
        if self.root and not packer.objects.keys() <= self.objects.keys():
            self.outcomes[label] = Outcome()
            return
        self.objects |= packer.objects
        self.queue.append((label, file.getvalue()))
        if self.root:
            self.advance(0)

    def hasten(self, label: Hashable) -> None:
        self.queue = deque(sorted(self.queue, key=lambda each: each[0] != label))

    def start(self) -> None:
        count = min(library.latune_compile_jobs(), self.most)
        pairs = [[Connection(end.detach()) for end in socket.socketpair()] for _ in range(count)]
        with warnings.catch_warnings(), contextlib.suppress(OSError):
            warnings.simplefilter("ignore")  # Python's, and JAX's, of forking beside threads
            self.root = -1
            self.root = os.fork()
        if not self.root:
            self.serve([theirs for _, theirs in pairs])
        for ours, theirs in pairs:
            theirs.close()
            self.workers.append(Worker(ours))

    def advance(self, seconds: float) -> None:
        """Hands out jobs and takes outcomes, waiting up to `seconds` for one."""
        if self.queue and not self.root:
            self.start()
        self.hand_out()
        busy = {each.channel: each for each in self.workers if each.label is not None}
        ready = wait(list(busy), seconds) if busy else []
        for channel, worker in busy.items():
            if channel in ready:
                self.hear(worker)
            elif seconds and not ready and worker.process and worker.stands_still():
                os.kill(worker.process, signal.SIGKILL)
                self.dismiss(worker, Outcome())
        self.hand_out()

    def hand_out(self) -> None:
        for worker in self.workers[:]:
            if self.queue and worker.label is None:
                (worker.label, job), worker.process = self.queue.popleft(), 0
                try:
                    worker.channel.send_bytes(job)
                except OSError:
                    self.dismiss(worker, Outcome())
        while self.queue and not self.workers:
            self.outcomes[self.queue.popleft()[0]] = Outcome()

    def hear(self, worker: Worker) -> None:
        try:
            message = worker.channel.recv()
        except (EOFError, OSError):
            return self.dismiss(worker, Outcome("the compiler crashed" * bool(worker.process)))
        if isinstance(message, int):
            worker.process, worker.mark = message, (None, time.monotonic())
        else:
            self.outcomes[worker.label], worker.label = message, None
        return None

    def dismiss(self, worker: Worker, outcome: Outcome) -> None:
        self.outcomes[worker.label] = outcome
        self.workers.remove(worker)
        worker.channel.close()

    def close(self) -> None:
        """A worker leaves when its job is done, and nobody waits for that."""
        for worker in self.workers:
            worker.channel.close()
        if self.root > 0:
            threading.Thread(target=reap, args=[self.root], daemon=True).start()
        self.workers, self.root = [], 0
        self.queue.clear()

    def serve(self, channels: list[Connection]) -> NoReturn:
        """Each forks half of the rest, so that all have started after a few steps."""
        children: list[int] = []
        try:
            leave_program(channels)
            while len(channels) > 1:
                kept, given = channels[: len(channels) // 2], channels[len(channels) // 2 :]
                if child := os.fork():
                    children.append(child)
                else:
                    children, kept, given = [], given, kept
                channels = kept
                for each in given:
                    each.close()
            while True:
                self.do_job(channels[0])
        finally:
            with contextlib.suppress(BaseException):
                for each in channels:
                    each.close()
                for child in children:
                    reap(child)
            os._exit(0)

    def do_job(self, channel: Connection) -> None:
        kind = type("Unpacker", (pickle.Unpickler,), {"persistent_load": self.objects.get})
        job = kind(io.BytesIO(channel.recv_bytes())).load()
        with sole_turn(job.lock_path, job.name):
            channel.send(os.getpid())
            start, failure = time.monotonic(), ""
            try:
                self.work(job)
            except OSError:  # the machine's fault, and not the candidate's
                pass
            except Exception as exception:
                failure = reason_of(exception)
        channel.send(Outcome(failure, time.monotonic() - start))


def ticks_of_family(process: int) -> list[list[str]]:
    """The CPU time of a process and of its children that are no workers."""
    found: list[list[str]] = []
    name = ""
    for path in [Path(f"/proc/{process}/stat"), *Path("/proc").glob("[0-9]*/stat")]:
        with contextlib.suppress(OSError):
            head, _, rest = path.read_text().rpartition(")")
            fields, command = rest.split(), head.partition("(")[2]
            if not found or (fields[1] == str(process) and command != name):
                found.append(fields[11:15])
                name = name or command
    return found


def reap(process: int) -> None:
    with contextlib.suppress(ChildProcessError):
        os.waitpid(process, 0)


def leave_program(channels: list[Connection]) -> None:
    """Nothing of the program's may run here, be it a signal's handler or a finalizer, and its files
    must close when it closes them. Their numbers stay taken, since its objects still hold them."""
    gc.disable()
    warnings.simplefilter("ignore")
    signal.set_wakeup_fd(-1)
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    files = set(map(int, os.listdir("/proc/self/fd")))
    nothing = os.open(os.devnull, os.O_RDWR)
    for file in files - {nothing, *(each.fileno() for each in channels)}:
        os.dup2(nothing, file)
    os.nice(NICENESS)


@contextlib.contextmanager
def sole_turn(path: str, name: str) -> Iterator[None]:
    """Ranks want the same code at the same time. One compiles it, and the rest find it cached."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            file, end = (
                stack.enter_context(open(path, "a")),
                time.monotonic() + LONGEST_TURN_SECONDS,
            )
            while time.monotonic() < end:
                try:
                    fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, zlib.crc32(name.encode()))
                    break
                except (BlockingIOError, PermissionError):
                    time.sleep(0.01)
        yield
