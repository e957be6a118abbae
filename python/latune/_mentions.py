"""Which attributes and keys some code may read."""

import dis
import functools
import re
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from ._code import ADDING, texts_in

# Methods that run though no code names them.
CALLS = frozenset({"__call__", "forward"})
IMPLIED = CALLS.union(
    "__get__ __getattr__ __getattribute__ __getitem__ __contains__ __iter__ __len__ "
    "__bool__ __enter__ __exit__".split()
)
# What may follow the loading of a dict whose key the code does not spell out.
ANY_KEY = re.compile(
    r"GET_ITER|DICT_(MERGE|UPDATE)|CONTAINS_OP|LOAD_(ATTR|METHOD):(items|values|keys) "
    r"|LOAD_(ATTR|METHOD):get (?!TEXT)"
    r"|(?!TEXT)LOAD_(?!ATTR|METHOD)\S* ((LOAD|BUILD|FORMAT)_\S* )*(BINARY_SUBSCR|BINARY_OP:\[\])"
    r"|TEXT: ((LOAD|BUILD|FORMAT)_\S* )+(BINARY_SUBSCR|BINARY_OP:\[\])"
)
LONGEST_KEY_STEPS = 8


class Mentions(NamedTuple):
    names: frozenset[str] = frozenset()  # of attributes and keys
    read: frozenset[str] = frozenset()  # those of them that it does more than add to
    tables: frozenset[str] = frozenset()  # the variables in which it may look up any key

    def join(self, *others: "Mentions") -> "Mentions":
        return Mentions(*(own.union(*rest) for own, *rest in zip(self, *others, strict=True)))


def of_texts(*texts: str) -> Mentions:
    return Mentions(frozenset(texts), frozenset(texts))


def word_of(step: dis.Instruction) -> str:
    if step.opname == "LOAD_CONST" and isinstance(step.argval, str):
        return "TEXT:"
    detail = step.argrepr if step.opname == "BINARY_OP" else step.argval
    return f"{step.opname}:{str(detail).replace(' ', '')}"


@functools.lru_cache(maxsize=1024)
def mentions_in(code: CodeType) -> Mentions:
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    words = list(map(word_of, steps))
    names, read, tables = set[str](), set[str](), set[str]()
    for place, step in enumerate(steps):
        after = " ".join(words[place + 1 : place + 1 + LONGEST_KEY_STEPS])
        if re.match(r"LOAD_\w*(ATTR|METHOD)", step.opname):
            names.add(step.argval)
            if not ADDING.match(after.replace("TEXT:", "LOAD_CONST:")):
                read.add(step.argval)
        if re.match(r"LOAD_\w*(ATTR|GLOBAL|DEREF)", step.opname) and ANY_KEY.match(after):
            tables.add(step.argval)
        if re.match(
            r"LOAD_(FAST|DEREF)\S*\bself\b\S* (?!\w*(ATTR|METHOD|COPY|DUP))",
            f"{words[place]} {after}",
        ):
            names |= CALLS
    listed = (each for group in code.co_consts if type(group) is tuple for each in group)
    return Mentions(frozenset(names), frozenset(read), frozenset(tables)).join(
        of_texts(*texts_in(code), *(each for each in listed if type(each) is str)),
        *(mentions_in(each) for each in code.co_consts if isinstance(each, CodeType)),
    )


def function_in(member: Any) -> Any:
    """What runs when a class's member is read or called."""
    kind = type(member)
    if kind is property:
        return member.fget
    if kind is functools.cached_property:
        return member.func
    return member.__func__ if kind in (staticmethod, classmethod) else member


@functools.lru_cache(maxsize=256)
def with_methods(kind: type, mentions: Mentions, implied: frozenset[str]) -> Mentions:
    """Adds what a class, also a library's, reads of its objects in the properties that are mentioned
    and in the `implied` methods. Its other methods may be those of a log or a progress bar, and
    PyTorch's `__call__` adds nothing but hooks to `forward`."""
    spaces, found, done = list(map(vars, kind.__mro__)), Mentions(), {"__call__"}
    properties = {n for n in mentions.names for each in spaces if type(each.get(n)) is property}
    while names := (found.names | implied | properties) - done:
        done |= names
        functions = (function_in(space.get(name)) for space in spaces for name in names)
        codes = (each.__code__ for each in functions if type(each) is FunctionType)
        found = found.join(*map(mentions_in, codes))
    return mentions.join(found)
