"""Carrying exceptions and Ctrl-C from callbacks, through C, back to the caller."""

import signal
import threading
from collections.abc import Callable
from signal import SIGALRM, SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2
from types import FrameType
from typing import Any

from ._library import check


class Guard:
    """Holds the first exception of some callbacks, which from then on ask latune to stop."""

    def __init__(self) -> None:
        self.raised: BaseException | None = None
        self.handlers: dict[int, Callable[..., Any]] = {}  # the program's, while ours stand in
        self.is_active = False  # from a call or a callback until the conclusion

    def callback(self, kind: Any, function: Callable[..., Any], stopping: Any) -> Any:
        """Makes a C callback, which returns `stopping` in place of raising."""

        def guarded(*arguments: Any) -> Any:
            try:
                if not self.is_active:
                    self.activate()
                if self.raised is None:
                    return function(*arguments)
            except BaseException as exception:
                self.raised = exception
            return stopping

        return kind(guarded)

    def activate(self) -> None:
        """Python may run a signal's handler as a callback is entered, where its exception, such as
        KeyboardInterrupt, would be lost."""
        self.is_active = True
        if threading.current_thread() is threading.main_thread():
            for number in SIGINT, SIGTERM, SIGALRM, SIGHUP, SIGUSR1, SIGUSR2:
                if callable(handler := signal.getsignal(number)) and handler != self.handle:
                    self.handlers[number] = handler
                    signal.signal(number, self.handle)

    def handle(self, number: int, frame: FrameType | None) -> None:
        try:
            self.handlers[number](number, frame)
        except BaseException as exception:
            if self.raised is not None:  # a second Ctrl-C, for a callback that does not return
                raise
            self.raised = exception

    def restore_handlers(self) -> None:
        for number, handler in list(self.handlers.items()):
            if signal.getsignal(number) == self.handle:
                signal.signal(number, handler)
            del self.handlers[number]

    def call(self, function: Callable[..., int], *arguments: Any) -> None:
        """Calls a function of the library that may call back."""
        status = 0
        try:
            self.activate()
            status = function(*arguments)
        finally:
            self.conclude(status)

    def conclude(self, status: int) -> None:
        """Raises what a callback raised during a call, or else the call's own failure."""
        try:
            self.restore_handlers()
        finally:
            raised, self.raised, self.is_active = self.raised, None, False
        if raised is not None:
            raise raised
        check(status)
