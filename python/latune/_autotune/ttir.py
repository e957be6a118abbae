"""Whether Triton's kernels could fault on other reals, as their TTIR tells.

A real can do harm only once it has become an integer or a truth value. Those are followed through
arithmetic, and any use of one that is not known to be harmless counts as a way to fault. Two values
with one name count as one, which errs on the safe side."""

import functools
import re
from typing import NamedTuple

NAME = re.compile(r"%[\w$.-]+")
TYPE = re.compile(r"(?<![\w%])(?:\d+x)*(i\d+|b?f\d+\w*)\b")
OPERATION = re.compile(r'(?:(%[^=]*) = )?"?(\w+\.[\w.]+)"?(.*)')
CONVERSIONS = "arith.fptosi", "arith.fptoui", "arith.bitcast", "tt.bitcast", "tt.extern_elementwise"
ARITHMETIC = re.compile(
    r"(arith|math)\..*|tt\.(splat|unsplat|broadcast|expand_dims|reshape|trans|cat|join|split"
    r"|bitcast|mulhiui|extern_elementwise|dot|reduce|scan)"
)
YIELDS = "scf.yield", "tt.reduce.return", "tt.scan.return"


class Step(NamedTuple):
    """The `results` of a yield are all the names that its values may go by."""

    kind: str
    results: list[str]
    operands: list[str]
    types: list[str]  # of elements; the last is the result's


def steps_in(text: str) -> list[Step]:
    steps: list[Step] = []
    regions: list[list[str]] = [[]]  # the names that each open operation defines
    for whole in text.splitlines():
        line = re.sub(r"(?<![\w@$])loc\((?:[^()]|\([^()]*\))*\)", "", whole).strip()
        results = regions.pop() if line.startswith("}") else []
        if line.startswith("^"):
            regions[-1] += NAME.findall(line)
        elif found := OPERATION.match(line):
            defined, kind, rest = found.groups()
            results = regions[-1] if kind in YIELDS else NAME.findall(defined or "")
            if kind in ("scf.for", "scf.while"):
                results += NAME.findall(" ".join(re.findall(r"[(,] ?(%\S+) =", rest)))
            if "load" not in kind and "atomic" not in kind and "store" not in kind:
                rest = re.sub(r"!tt\.ptr<\w+>", "i64", rest)  # an address is an integer
            steps.append(Step(kind, results, NAME.findall(rest), TYPE.findall(rest)))
            if kind == "scf.for":  # of whose operands only the bounds decide anything
                bounds, _, starts = rest.partition("iter_args")
                steps[-1:] = (
                    Step(kind, [], NAME.findall(bounds), []),
                    Step("scf.yield", results, NAME.findall(starts), []),
                )
        if line.endswith("{"):
            regions.append(results)
    return steps


def is_source(step: Step, distrusts_memory: bool) -> bool:
    if step.kind in CONVERSIONS:
        return any("f" in each for each in step.types)
    return step.kind == "arith.cmpf" or (distrusts_memory and is_load(step))


def is_load(step: Step) -> bool:
    return "load" in step.kind or "atomic" in step.kind


def gives_real(step: Step) -> bool:
    """A load's line ends with the type that it points to, and a comparison's with its operands'."""
    return step.kind != "arith.cmpf" and bool(step.types) and "f" in step.types[-1]


def stored_value(step: Step) -> list[str]:
    return step.operands[1:2] if step.kind in ("tt.store", "tt.atomic_rmw") else []


def passes_on(step: Step) -> bool:
    return step.kind in YIELDS or bool(ARITHMETIC.fullmatch(step.kind))


def follow(steps: list[Step], distrusts_memory: bool) -> set[str]:
    """Gives the names of the integers that depend on reals."""
    found: set[str] = set()
    count = -1
    while count < len(found):
        count = len(found)
        for step in steps:
            inherits = passes_on(step) and not found.isdisjoint(step.operands)
            is_kept = step.kind in YIELDS or len(step.results) != 1 or not gives_real(step)
            if is_kept and (inherits or is_source(step, distrusts_memory)):
                found.update(step.results)
    return found


class Risk(NamedTuple):
    may_fault: bool
    stores_integers: bool  # that depend on reals


@functools.lru_cache(maxsize=256)
def risk_of(text: str, distrusts_memory: bool) -> Risk:
    """With `distrusts_memory`, any integer that is loaded may depend on reals."""
    steps = steps_in(text)
    found = follow(steps, distrusts_memory)
    may_fault = "inline_asm" in text or not any(step.kind == "tt.func" for step in steps)
    stores = bool(re.search(r"tt\.bitcast.*ptr<b?f|tt\.bitcast.*-> .*ptr<b?f|tt\.int_to_ptr", text))
    for step in steps:
        value = stored_value(step)
        used = step.operands[:1] + step.operands[2:] if value else step.operands
        may_fault |= not passes_on(step) and not found.isdisjoint(used)
        stores |= not found.isdisjoint(value) and not gives_real(step)
    return Risk(may_fault, stores)


def bear_any_reals(texts: list[str], distrusts_memory: bool) -> bool:
    """For kernels that are launched together, and so may read what each other wrote."""
    distrusts_memory |= any(risk_of(text, False).stores_integers for text in texts)
    return not any(risk_of(text, distrusts_memory).may_fault for text in texts)
