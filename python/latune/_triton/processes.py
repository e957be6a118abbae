"""What a forked compiler has to do about the program that it was, and about its kin."""

import contextlib
import fcntl
import gc
import os
import signal
import time
import warnings
import zlib
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

LONGEST_TURN_SECONDS = 60.0  # of another process that compiles the same
NICENESS = 5  # so that the program's own thread, which launches trials, is never kept waiting


def family_of(process: int) -> dict[int, list[str]]:
    """The CPU times of a worker and of its children that are no workers, by their numbers."""
    found: dict[int, list[str]] = {}
    name = ""
    for path in [Path(f"/proc/{process}/stat"), *Path("/proc").glob("[0-9]*/stat")]:
        with contextlib.suppress(OSError):
            head, _, rest = path.read_text().rpartition(")")
            fields, (number, _, command) = rest.split(), head.partition("(")
            if int(number) == process or (fields[1] == str(process) and command != name):
                found[int(number)], name = fields[11:15], name or command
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
