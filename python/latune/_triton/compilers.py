"""Forked processes that compile into Triton's own cache, where the program then finds the code.

A fork needs no import and has the kernel's source already. It never touches CUDA. It may inherit a
lock that another thread held, so one that stands still is ended, and the program does its job."""

import contextlib
import ctypes
import io
import os
import pickle
import signal
import socket
import statistics
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, NoReturn

from .._autotune.reasons import reason_of
from .._library import library
from .processes import family_of, leave_program, reap, sole_turn

STILL_SECONDS = 3.0
# A compile that takes so many times as long as most, and over so many seconds, is given up. Its
# tiles nearly always spill from the registers, and all the rest would wait for it.
STRAGGLING_FACTOR, LEAST_STRAGGLING_SECONDS = 8, 2.5
LEAST_COMPILE_SECONDS = 0.05  # a shorter job was cached
PR_SET_CHILD_SUBREAPER = 36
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
        self.process, self.start = 0, 0.0  # once it has begun that
        self.mark: tuple[Any, float] = None, 0.0  # its latest progress, and when that was seen

    def stands_still(self) -> bool:
        """Whether neither it nor a child of its, such as ptxas, has had a core for a while."""
        if time.monotonic() < self.mark[1] + STILL_SECONDS:
            return False
        before, self.mark = self.mark[0], (family_of(self.process), time.monotonic())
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
        self.dispensable: set[Hashable] = set()
        self.seconds: list[float] = []  # of the compiles so far

    def submit(self, label: Hashable, job: Any, is_dispensable: bool) -> None:
        self.dispensable |= {label} if is_dispensable else set()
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
            elif worker.process and self.straggles(worker):
                failure = f"its compile took over {STRAGGLING_FACTOR} times as long as most"
                self.end(worker, Outcome(failure, time.monotonic() - worker.start))
            elif worker.process and worker.stands_still():
                self.end(worker, Outcome())
        self.hand_out()

    def straggles(self, worker: Worker) -> bool:
        spent = time.monotonic() - worker.start
        if (
            worker.label not in self.dispensable
            or len(self.seconds) < 3
            or spent < LEAST_STRAGGLING_SECONDS
        ):
            return False
        return spent > STRAGGLING_FACTOR * statistics.median(self.seconds)

    def end(self, worker: Worker, outcome: Outcome) -> None:
        for process in family_of(worker.process):
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        self.dismiss(worker, outcome)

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
            worker.process, worker.start = message, time.monotonic()
            worker.mark = None, worker.start
        else:
            self.outcomes[worker.label], worker.label = message, None
            self.seconds += [message.seconds] * (message.seconds > LEAST_COMPILE_SECONDS)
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
        """The first child only reaps the others, whichever of them is ended early."""
        try:
            leave_program(channels)
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
            if not os.fork():
                self.branch_out(channels)
            for each in channels:
                each.close()
            while True:
                os.wait()
        finally:
            os._exit(0)

    def branch_out(self, channels: list[Connection]) -> NoReturn:
        """Each forks half of the rest, so that all have started after a few steps."""
        while len(channels) > 1:
            halves = channels[: len(channels) // 2], channels[len(channels) // 2 :]
            channels, given = halves if os.fork() else halves[::-1]
            for each in given:
                each.close()
        while True:
            self.do_job(channels[0])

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
