"""Which of its arguments a kernel reads and writes, as its TTIR tells."""

import functools
import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

VALUE = re.compile(r"%[\w$.-]+(?:#\d+)?")
OPERATION = re.compile(r'(?:(%[^=]*) = )?"?(\w+\.[\w.]+)"?(.*)')
PLACE = re.compile(r"(?<![\w@$])loc\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
POINTER = re.compile(r"(%[\w$.-]+): !tt\.(?:ptr|tensordesc)")
STARTS = re.compile(r"(%[\w$.-]+) = (%[\w$.#-]+)")  # of the values that a loop carries
LABEL = re.compile(r"\^\w+")
JUMPS = re.compile(r"(\^\w+)\(([^:]*):")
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


class Region(NamedTuple):
    """Its slots are the names that each of the values which it yields goes by."""

    line: int  # of its operation
    slots: list[list[str]]
    results: list[str]


class Flow:
    """Follows pointers from the parameters. Names may be used again in another region, so a
    definition replaces what a name held, and what is carried is kept by its edge: the line of a loop
    or branch, the exit of a `while` loop's condition, or the label of a block."""

    def __init__(self, lines: list[str]) -> None:
        self.origins: dict[str, Origins] = {}
        self.carried: dict[tuple[Hashable, int], Origins] = {}
        self.read: set[int] = set()
        self.written: set[int] = set()
        self.parameters = POINTER.findall(next((e for e in lines if "tt.func public" in e), ""))
        before = None
        while before != self.carried:
            before = dict(self.carried)
            self.regions = [Region(0, [], [])]
            for number, line in enumerate(lines):
                self.follow(number, line)

    def of(self, names: list[str]) -> Origins:
        return frozenset().union(*(self.origins.get(name, ()) for name in names))

    def send(self, edge: Hashable, names: list[str]) -> None:
        for place, name in enumerate(names):
            self.carried[edge, place] = self.of([name]).union(self.carried.get((edge, place), ()))

    def receive(self, edge: Hashable, slots: list[list[str]]) -> None:
        for place, names in enumerate(slots):
            self.origins |= dict.fromkeys(names, self.carried.get((edge, place), frozenset()))

    def follow(self, number: int, line: str) -> None:
        region = self.regions.pop() if line.startswith("}") else Region(number, [], [])
        if label := LABEL.match(line):  # only a region's first block has the number 0
            edge = ("exit", self.regions[-1].line) if label[0] == "^bb0" else label[0]
            self.receive(edge, [[name] for name in VALUE.findall(line)])
        elif found := OPERATION.match(line):
            defined, kind, rest = found.groups()
            region = self.apply(number, kind, list(names_in(defined or "")), rest)
        if line.endswith("{"):
            self.regions.append(region)

    def apply(self, number: int, kind: str, results: list[str], rest: str) -> Region:
        operands, slots = VALUE.findall(rest), [[name] for name in results]
        outer = self.regions[-1]
        if kind == "tt.func":
            parameters = self.parameters if "public" in rest.split() else []
            self.origins = {name: frozenset({place}) for place, name in enumerate(parameters)}
        elif kind in ("scf.for", "scf.while"):
            pairs = STARTS.findall(rest.partition("iter_args")[2] if kind == "scf.for" else rest)
            ends = slots if kind == "scf.for" else [[]] * len(pairs)
            slots = [[name, *end] for (name, _), end in zip(pairs, ends, strict=False)]
            self.send(number, [start for _, start in pairs])
            self.receive(number, slots)
        elif kind == "scf.yield":
            self.send(outer.line, operands)
            self.receive(outer.line, outer.slots)
        elif kind == "scf.condition":  # whose values go to the loop's body, or become its results
            self.send(("exit", outer.line), operands[1:])
            self.receive(("exit", outer.line), [[name] for name in outer.results])
        elif kind.startswith("cf."):
            for label, passed in JUMPS.findall(rest):
                self.send(label, VALUE.findall(passed))
        else:
            made = self.result_of(kind, operands, self.of(operands))
            self.origins |= dict.fromkeys(results, made)
        return Region(number, slots, results)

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
