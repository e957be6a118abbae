"""What a user has said of the check and the cache, in latune's words."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from . import _structs as c
from ._arrays import INTEGERS, REALS
from .errors import ArgumentError

Tolerance = float | Mapping[Any, float] | None
Range = str | tuple[float | None, float | None]
Domain = Range | Mapping[Any, Range] | None
CacheState = Literal["hot", "cold", "both"] | None


class Buffer(NamedTuple):
    names: tuple[Hashable, ...]  # by which a dict may mean it, the most exact first
    element: str
    is_compared: bool


class Checks(NamedTuple):
    """A dict in place of a tolerance or a domain is by argument."""

    atol: Tolerance = None
    rtol: Tolerance = None
    domain: Domain = None
    same_bits: bool = False
    cache: CacheState = None
    work_knobs: Sequence[str] | None = None

    def apply(self, options: c.KernelOptions) -> None:
        options.flags |= c.SAME_BITS * bool(self.same_bits)
        options.cache = c.encode(self.cache)
        if self.work_knobs is not None:
            names = [self.work_knobs] if isinstance(self.work_knobs, str) else self.work_knobs
            options.work_knobs = (",".join(names) or "none").encode()
        if self.domain is not None and not isinstance(self.domain, Mapping):
            options.domain = range_text(self.domain).encode()

    def require_names(self, outputs: Collection[Hashable], arrays: Collection[Hashable]) -> None:
        """A misspelt key must not pass for no statement."""
        for option, known in ("atol", outputs), ("rtol", outputs), ("domain", arrays):
            given = getattr(self, option)
            for name in given.keys() - known if isinstance(given, Mapping) else ():
                what = "input" if option == "domain" else "output"
                raise ArgumentError(f"{option} has the key {name!r}, which is no {what}")

    def settings(self, buffers: Sequence[Buffer]) -> list[str]:
        """The ends of the buffers' descriptions. One rtol for all leaves integers beside reals
        exact, since those are indices or counts."""
        elements = {each.element for each in buffers if each.is_compared}
        numbers = elements & (REALS | INTEGERS)
        columns = [
            tolerances("atol", self.atol, buffers, numbers),
            tolerances("rtol", self.rtol, buffers, numbers & REALS or numbers),
            [domain_setting(self.domain, each) for each in buffers],
        ]
        return ["".join(row) for row in zip(*columns, strict=True)]


def entry_for(given: Mapping[Any, Any], buffer: Buffer) -> Any:
    return next((given[name] for name in buffer.names if name in given), None)


def tolerances(
    option: str, given: Tolerance, buffers: Sequence[Buffer], takers: Collection[str]
) -> list[str]:
    """`takers` are the types that one number for all outputs is for."""
    found = []
    for buffer in buffers:
        if isinstance(given, Mapping):
            value = entry_for(given, buffer)
        else:
            value = given if buffer.element in takers or not takers else None
        if value is None or not buffer.is_compared:
            found.append("")
        elif buffer.element in REALS | INTEGERS:
            found.append(f":{option}={float(value)!r}")
        else:
            raise ArgumentError(
                f"{option} is given for an output whose type latune cannot read as numbers"
            )
    return found


def domain_setting(given: Domain, buffer: Buffer) -> str:
    value = entry_for(given, buffer) if isinstance(given, Mapping) else None
    return "" if value is None else f":domain={range_text(value)}"


def range_text(given: Range) -> str:
    if isinstance(given, str):
        return given
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise ArgumentError(f'a domain is (least, most) or "given", not {given!r}')
    return "..".join("" if each is None else repr(float(each)) for each in given)
