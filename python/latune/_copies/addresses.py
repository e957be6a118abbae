"""Telling raw addresses from other integers. They lead to memory of unknown size."""

import bisect
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import view_of
from .memory import Memory, bytes_at

LEAST_ADDRESS = 1 << 20
LEAST_MAPPED = 1 << 32  # below this, counts and sizes would often pass for addresses
TABLE_BYTES = 4096


def may_be_address(number: int) -> bool:
    return LEAST_ADDRESS <= number < 1 << 57


class Addresses:
    """A number is an address if one of the call's arrays starts there, or the process maps it."""

    def __init__(self, starts: Collection[int]) -> None:
        self.starts = starts
        self.bounds: list[int] = []

    def __contains__(self, number: int) -> bool:
        if number in self.starts:
            return True
        if number < LEAST_MAPPED or not may_be_address(number):
            return False
        if not self.bounds:
            lines = Path("/proc/self/maps").read_bytes().splitlines()
            self.bounds = [int(end, 16) for line in lines for end in line.split()[0].split(b"-")]
        return bisect.bisect(self.bounds, number) % 2 == 1

    def are_in(self, array: Any) -> bool:
        """Whether it is a table of pointers, to judge by its first elements."""
        view = view_of(array)
        if view.type_name not in ("int64", "uint64"):
            return False
        start, size = view.span()
        words = np.empty(min(size, TABLE_BYTES) // 8, np.uint64)
        host = Memory(array, bytes_at(view.device, words.ctypes.data, words.nbytes))
        host.copy_from(start)
        numbers = [number for number in words.tolist() if may_be_address(number)]
        return 2 * sum(number in self for number in numbers) > len(numbers)
