"""A table that cannot grow without bound."""

from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(dict[Key, Value]):
    """`add` forgets the oldest entry to make room. Reading costs what a dict's does."""

    def __init__(self, most: int) -> None:
        self.most = most

    def add(self, key: Key, value: Value) -> Value:
        """Gives the value that the key has then, which may be another thread's."""
        if len(self) >= self.most:
            self.pop(list(self)[0], None)
        return self.setdefault(key, value)
