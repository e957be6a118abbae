"""Carrying exceptions and Ctrl-C from callbacks, through C, back to the caller."""

import signal
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from ._library import check


class Guard:
    """Holds the first exception of some callbacks, which from then on ask latune to stop."""

    def __init__(self) -> None:
        self.raised: BaseException | None = None
        self.defers = False
        self.is_active = False  # whether there has been a callback since the last conclusion

    def callback(self, kind: Any, function: Callable[..., Any], stopping: Any) -> Any:
        """Makes a C callback, which returns `stopping` in place of raising."""

        def guarded(*arguments: Any) -> Any:
            try:
                self.is_active = True
                self.defer_interrupts()
                if self.raised is None:
                    return function(*arguments)
            except BaseException as exception:
                self.raised = exception
            return stopping

        return kind(guarded)

    def defer_interrupts(self) -> None:
        """Python may raise KeyboardInterrupt as a callback is entered, where it would be lost."""
        if (
            not self.defers
            and threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        ):
            signal.signal(signal.SIGINT, self.interrupt)
            self.defers = True

    def interrupt(self, number: int, frame: FrameType | None) -> None:
        if self.raised is not None:  # a second Ctrl-C, for a callback that does not return
            raise KeyboardInterrupt
        self.raised = KeyboardInterrupt()

    def call(self, function: Callable[..., int], *arguments: Any) -> None:
        """Calls a function of the library that may call back."""
        self.defer_interrupts()
        status = 0
        try:
            status = function(*arguments)
        finally:
            self.conclude(status)

    def conclude(self, status: int) -> None:
        """Raises what a callback raised during a call, or else the call's own failure."""
        if self.defers:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            self.defers = False
        raised, self.raised, self.is_active = self.raised, None, False
        if raised is not None:
            raise raised
        check(status)
