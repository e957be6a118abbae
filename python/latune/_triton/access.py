"""Which of its arguments a kernel reads and writes, as its TTIR tells."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

VALUE = re.compile(r"%[\w$.-]+(?:#\d+)?")
OPERATION = re.compile(r'(?:(%[^=]*) = )?"?(\w+\.[\w.]+)"?(.*)')
PLACE = re.compile(r"(?<![\w@$])loc\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
POINTER = re.compile(r"(%[\w$.-]+): !tt\.(?:ptr|tensordesc)")
LOADS = re.compile(r"tt\.\w*(load|gather)")
STORES = re.compile(r"tt\.\w*(store|scatter)")
UPDATES = re.compile(r"tt\.(atomic_|\w*descriptor_reduce)")
ASSEMBLY_STORES = re.compile(r"inline_asm.*(?:\b|\\0[9A])(st|atom|red|multimem|cp)\.")
# These make a pointer of their first operand. The others are offsets and sizes.
MOVES = re.compile(r"tt\.(addptr|advance|make_tensor_\w+)$")
PASSING = re.compile(
    r"(arith|math|scf|cf)\.|tt\.(splat|unsplat|broadcast|expand_dims|reshape|trans|cat|join|split"
    r"|bitcast|ptr_to_int|gather|reinterpret_tensor_descriptor|print|assert|reduce|scan)\b"
)

# A value's origins are the places of pointer parameters. ~place stands for what was loaded through
# one, and so for the memory that a table of addresses leads to.
Origins = frozenset[int]
ELSEWHERE = ~(1 << 20)  # where a plain integer leads, if it is taken for an address


class Access(NamedTuple):
    pointers: int  # among the parameters
    read: Origins
    written: Origins
    may_differ: bool  # its output may be random, or in the order in which its blocks ran


class Flow:
    """Follows pointers from the parameters. A region's slots are the names that each of the values
    which it yields goes by. Names may be used again in another region, so a definition replaces
    what a name held, and what a loop carries is kept by its line."""

    def __init__(self, lines: list[str]) -> None:
        self.origins: dict[str, Origins] = {}
        self.carried: dict[tuple[int, int], Origins] = {}
        self.read: set[int] = set()
        self.written: set[int] = set()
        self.parameters = POINTER.findall(next((e for e in lines if "tt.func public" in e), ""))
        before = None
        while before != self.carried:
            before = dict(self.carried)
            self.regions: list[tuple[int, list[list[str]]]] = [(0, [])]
            for number, line in enumerate(lines):
                self.follow(number, line)

    def of(self, names: list[str]) -> Origins:
        return frozenset().union(*(self.origins.get(name, ()) for name in names))

    def carry(self, line: int, slots: list[list[str]], given: list[Origins]) -> None:
        for place, (names, more) in enumerate(zip(slots, given, strict=False)):
            self.carried[line, place] = self.carried.get((line, place), frozenset()) | more
            self.origins |= dict.fromkeys(names, self.carried[line, place])

    def follow(self, number: int, line: str) -> None:
        region = self.regions.pop() if line.startswith("}") else (number, [])
        if line.startswith("^"):  # any value that was ever passed to a block may arrive here
            self.origins |= dict.fromkeys(
                VALUE.findall(line), self.carried.get((-1, 0), frozenset())
            )
        elif found := OPERATION.match(line):
            defined, kind, rest = found.groups()
            region = self.apply(number, kind, list(names_in(defined or "")), rest)
        if line.endswith("{"):
            self.regions.append(region)

    def apply(
        self, number: int, kind: str, results: list[str], rest: str
    ) -> tuple[int, list[list[str]]]:
        operands, slots = VALUE.findall(rest), [[name] for name in results]
        made = self.of(operands)
        if kind == "tt.func":
            parameters = self.parameters if "public" in rest.split() else []
            self.origins = {name: frozenset({place}) for place, name in enumerate(parameters)}
        elif kind == "scf.for":
            pairs = re.findall(r"(%[\w$.-]+) = (%[\w$.#-]+)", rest.partition("iter_args")[2])
            slots = [[name, result] for (name, _), result in zip(pairs, results, strict=False)]
            self.carry(number, slots, [self.of([start]) for _, start in pairs])
        elif kind == "scf.yield" and self.regions[-1][1]:
            self.carry(*self.regions[-1], [self.of([name]) for name in operands])
        elif kind in ("scf.while", "scf.condition", "scf.yield") or kind.startswith("cf."):
            inner = re.findall(r"(%[\w$.-]+) =", rest) + results
            self.carry(-1, [inner], [made if kind != "scf.while" else self.of(operands[1::2])])
            slots = []
        else:
            self.origins |= dict.fromkeys(results, self.result_of(kind, operands, made))
        return number, slots

    def result_of(self, kind: str, operands: list[str], made: Origins) -> Origins:
        first = self.of(operands[:1])
        if kind != "tt.gather" and (LOADS.match(kind) or UPDATES.match(kind)):
            self.read |= first
            self.written |= first if UPDATES.match(kind) else set()
            return frozenset(~each if each >= 0 else each for each in first)
        if STORES.match(kind):
            self.written |= first
        elif kind == "tt.int_to_ptr":
            return made if made and max(made) < 0 else made | {ELSEWHERE}
        elif MOVES.match(kind):
            return first
        elif kind == "arith.select":
            return self.of(operands[1:])
        elif kind in ("scf.if", "arith.cmpi", "arith.cmpf"):
            return frozenset()
        elif not PASSING.match(kind):  # such as a call, or assembly
            direct = {each for each in made if each >= 0 or kind == "tt.call"}
            self.read |= direct
            self.written |= direct
        return made


def names_in(defined: str) -> Iterator[str]:
    for name, count in re.findall(r"(%[\w$.-]+)(?::(\d+))?", defined):
        yield from (f"{name}#{place}" for place in range(int(count))) if count else [name]


@functools.lru_cache(maxsize=256)
def access_in(ttir: str) -> Access:
    lines = [PLACE.sub("", line).strip() for line in ttir.splitlines() if line[:1] != "#"]
    flow, text = Flow(lines), "\n".join(lines)
    stores_in_assembly = bool(ASSEMBLY_STORES.search(text))
    for origins in (flow.read, flow.written) * stores_in_assembly:  # nothing tells where
        origins.add(ELSEWHERE)
    tickets = re.findall(r"(%[\w$.-]+) = tt\.atomic_rmw (?:add|exch)", text)
    takes_turns = any(
        len(re.findall(rf"{re.escape(name)}(?![\w$.-])", text)) > 1 for name in tickets
    )
    may_differ = takes_turns or "tt.mulhiui" in text  # which is in each round of Philox
    has_tables = stores_in_assembly or "tt.int_to_ptr" in text or "ptr<!tt.ptr" in text
    read, written = (
        frozenset(e for e in each if e >= 0 or has_tables) for each in (flow.read, flow.written)
    )
    return Access(len(flow.parameters), read, written, may_differ)
