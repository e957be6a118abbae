"""A walk through the members that some code may read, which runs none of the program's code."""

import enum
import functools
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable
from operator import attrgetter, itemgetter
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
)
from typing import Any, NamedTuple

from ._code import is_tritons, may_be_log, names_in, names_read_in
from ._contents import (
    PLAIN,
    SEQUENCES,
    Read,
    cell_of,
    entries_of,
    has_members,
    has_only_texts,
    is_value,
    items_of,
    lacks,
    reader_of,
    slot_of,
)
from ._copies.kinds import Wrapper, dict_of, slots_of
from ._fingerprint import REALS, digest, is_constant, lines_of, stable_repr
from ._mentions import CALLS, IMPLIED, Mentions, mentions_in, of_texts, with_methods

MOST_STEPS = 4096
LONGEST_PATH = 64
FEW_KEYS = 8
ANY = object()
# The members by which Python's own wrappers lead to what they run.
WRAPPED: dict[type, tuple[str, ...]] = {
    BuiltinFunctionType: ("__qualname__",),
    MethodType: ("__func__", "__self__"),
    functools.partial: ("func", "args", "keywords"),
    functools.cached_property: ("func",),
    property: ("fget",),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
}

Path = tuple[Hashable, ...]  # a root's key, and then names


class Scope(NamedTuple):
    """What a survey of the code has found."""

    mentions: Mentions
    is_own: Callable[[Any], bool]  # of a module's name
    counted: Collection[Hashable]  # the variables that are watched already, by owner's id and name
    functions: Collection[Hashable]  # the ids of those whose variables these are
    first: Any  # the callable that is tuned


class Root(NamedTuple):
    key: Hashable
    name: str
    read: Read
    is_argument: bool = False


class Node(NamedTuple):
    place: int
    path: Path
    is_counted: bool  # something else stands for its value in the settings
    mentions: Mentions  # of the code that may read it, which may be its owner's


class Walk:
    """Goes from the roots to the nearest members first, and stops at about MOST_STEPS.

    A step reads a value from the value at an earlier place, and says which type and, for a constant,
    which value that has to have. So the steps hold none of the objects, and fit any that are alike.
    The walk is complete unless the code that it has met has added to the `mentions`."""

    def __init__(
        self, given: Any, roots: Iterable[Root], scope: Scope, ignored: Collection[Hashable]
    ) -> None:
        self.scope, self.ignored, self.mentions = scope, ignored, scope.mentions
        self.values = [given]
        self.steps: list[tuple[int, Read, type, Any]] = []
        self.aliases: list[tuple[int, int]] = []  # places that hold one object
        self.reals: dict[Path, int] = {}
        self.texts: dict[Path, str] = {}
        self.names: set[Hashable] = set()  # of all the members
        self.met: dict[int, Node] = {}
        self.spaces: set[Hashable] = set()
        self.pending: deque[Node] = deque()
        self.arguments = {root.key for root in roots if root.is_argument}
        for root in roots:
            is_counted = root.is_argument or root.key in scope.counted
            self.add(0, (root.key, root.name), root.read, is_counted)
        while self.pending and len(self.steps) < MOST_STEPS:
            self.open(self.pending.popleft())

    def step(self, parent: int, read: Read, is_fixed: bool = False) -> int:
        value = read(self.values[parent])
        self.steps.append((parent, read, type(value), value if is_fixed else ANY))
        self.values.append(value)
        return len(self.steps)

    def is_ignored(self, path: Path) -> bool:
        self.names.add(path[-1])
        return path in self.ignored or path[-1] in self.ignored

    def add(
        self,
        parent: int,
        path: Path,
        read: Read,
        is_counted: bool = False,
        mentions: Mentions | None = None,
    ) -> None:
        if self.is_ignored(path) or len(path) > LONGEST_PATH:
            return
        value = read(self.values[parent])
        kind, text = type(value), self.text_of(value)
        is_real = issubclass(kind, REALS)
        is_fixed = text is not None and not is_real and not (is_counted and kind is int)
        node = Node(
            self.step(parent, read, is_fixed), path, is_counted, mentions or self.scope.mentions
        )
        if is_real:
            self.reals |= {} if is_counted else {path: node.place}
        elif text is not None:
            self.say(node, text)
            if kind is str and value.isidentifier() and value not in self.mentions.read:
                self.mentions = self.mentions.join(of_texts(value))
            if issubclass(kind, type | ModuleType):
                self.pending.append(node)
        elif id(value) in self.met:
            self.aliases.append((node.place, self.met[id(value)].place))
            self.say(node, f"same as {self.met[id(value)].path[1:]}")
        elif has_members(kind):
            self.met |= {} if kind is tuple else {id(value): node}
            self.pending.append(node)

    def say(self, node: Node, text: str) -> None:
        """A root is told from another by its members, unless it is called."""
        is_told = len(node.path) > 2 or is_called(self.values[node.place])
        if is_told and not node.is_counted:
            self.texts[node.path] = text

    def text_of(self, value: Any) -> str | None:
        """Gives None unless the value itself is all that there is to compare."""
        kind = type(value)
        if kind in PLAIN:
            return repr(value)
        if kind is CodeType:
            return digest_of(value)
        if issubclass(kind, enum.Enum):
            return f"{kind.__qualname__}.{dict_of(value).get('_name_')}"
        if issubclass(kind, type):
            return str(type.__getattribute__(value, "__qualname__"))
        if issubclass(kind, ModuleType):
            return str(dict_of(value).get("__name__"))
        if is_value(kind) and not self.scope.is_own(kind.__module__):
            return stable_repr(value)
        return next((base.__repr__(value) for base in (int, str) if issubclass(kind, base)), None)

    def open(self, node: Node) -> None:
        value = self.values[node.place]
        kind = type(value)
        if issubclass(kind, type):
            self.open_class(node, value)
        elif issubclass(kind, ModuleType):
            if self.scope.is_own(dict_of(value).get("__name__")):
                self.open_shared(node, dict_of(value), dict_of(value), frozenset())
        elif kind is FunctionType:
            self.open_function(node, value)
        elif kind in WRAPPED:
            for name in WRAPPED[kind]:
                self.add(node.place, (*node.path, name), attrgetter(name), node.is_counted)
        elif is_tritons(kind) or issubclass(kind, Wrapper):
            names = {"fn"} if is_tritons(kind) else {"_function", *self.scope.mentions.names}
            self.open_space(node, self.step(node.place, dict_of), names)
        else:
            self.open_object(node, value)

    def open_object(self, node: Node, value: Any) -> None:
        kind: type = type(value)
        given = node.mentions if issubclass(kind, dict) else self.scope.mentions
        mentions = with_methods(kind, given, self.implied_of(kind))
        if callable(value) or any(map(self.is_own_class, kind.__mro__)):
            self.say(node, kind.__qualname__)
        if issubclass(kind, dict):
            self.open_dict(node, value, mentions)
        elif issubclass(kind, (*SEQUENCES, set, frozenset)):
            self.open_items(node, items_of)
        for name, slot in slots_of(kind):
            if name in mentions.names:
                self.add(node.place, (*node.path, name), functools.partial(slot_of, slot))
        if kind.__dictoffset__ or dict_of(value):
            names = mentions.names | {"__wrapped__"} | (self.implied_of(kind) & CALLS)
            self.open_space(node, self.step(node.place, dict_of), names, mentions, value)
        self.open_class(node, kind)

    def implied_of(self, kind: type) -> frozenset[str]:
        """What calls a tuned method, such as `forward`, is not also called by it unless it says so."""
        name = self.scope.first.__name__ if type(self.scope.first) is FunctionType else ""
        members = (vars(base).get(name) for base in kind.__mro__)
        is_owner = any(dict_of(each).get("_function") is self.scope.first for each in members)
        return IMPLIED - CALLS if is_owner else IMPLIED

    def is_own_class(self, kind: type) -> bool:
        return self.scope.is_own(vars(kind).get("__module__", "builtins"))

    def open_class(self, node: Node, kind: type) -> None:
        for base in filter(self.is_own_class, kind.__mro__):
            within = node._replace(path=(*node.path, base.__qualname__))
            self.open_shared(within, base, vars(base), self.implied_of(kind))

    def open_shared(self, node: Node, owner: Any, space: Any, implied: frozenset[str]) -> None:
        """A class or a module is the same whichever object has led to it."""
        if (id(owner), implied) not in self.spaces:
            self.spaces.add((id(owner), implied))
            names = self.scope.mentions.names | implied
            self.open_space(node, self.step(0, lambda _: space), names, owner=owner)

    def open_space(
        self,
        node: Node,
        place: int,
        names: Collection[str],
        mentions: Mentions | None = None,
        owner: Any = None,
    ) -> None:
        """Adds the named members of the mapping at `place`, and a step that fails if one is added."""
        space, mentions = self.values[place], mentions or self.scope.mentions
        base: Any = dict if issubclass(type(space), dict) else type(space)
        absent = frozenset(names) - base.keys(space)
        if absent:
            is_quick = type(space) is dict and len(space) <= FEW_KEYS
            self.step(
                place,
                absent.isdisjoint if is_quick else functools.partial(lacks, base, absent),
                True,
            )
        is_argument = len(node.path) == 2 and node.path[0] in self.arguments and owner is not None
        for name in sorted(frozenset(names) - absent):
            value, path = base.get(space, name), (*node.path, name)
            if name not in mentions.read and name in mentions.names and may_be_log(value):
                continue
            if type(value).__name__ in ("member_descriptor", "_tuplegetter"):
                continue
            is_counted = (id(owner), name) in self.scope.counted
            is_fixed = not self.arguments or type(space) is MappingProxyType
            if is_counted and is_fixed and is_whole(value):
                continue
            is_counted |= value is self.scope.first or (
                name in IMPLIED and id(value) in self.scope.functions
            )
            is_counted |= is_argument and space is not owner and is_constant(value)
            self.add(place, path, reader_of(space, name), is_counted, mentions)

    def open_dict(self, node: Node, table: dict[Any, Any], mentions: Mentions) -> None:
        self.open_space(node, node.place, mentions.names, owner=table)
        is_table = node.path[-1] in mentions.tables | {"keywords", "__kwdefaults__"}
        if is_table or not has_only_texts(table):
            self.open_items(node._replace(is_counted=False), entries_of)

    def open_items(self, node: Node, items: Callable[[Any], tuple[Any, ...] | None]) -> None:
        """A container whose length the function changes is its own state, with all that is in it."""
        path = *node.path, "len()"
        if self.is_ignored(path):
            return
        place = self.step(node.place, items)
        if (found := self.values[place]) is not None:
            self.step(place, len, True)
            is_counted = node.is_counted and is_constant(found)
            self.say(Node(place, path, is_counted or not found, node.mentions), str(len(found)))
            for at in range(len(found)):
                self.add(place, (*node.path, at), itemgetter(at), is_counted)

    def open_function(self, node: Node, function: FunctionType) -> None:
        code, space = function.__code__, function.__globals__
        is_read = id(function) in self.scope.functions
        is_own = self.scope.is_own(space.get("__name__"))
        self.add(node.place, (*node.path, "__code__"), attrgetter("__code__"), node.is_counted)
        self.open_space(
            node, self.step(node.place, vars), {"__wrapped__", *self.scope.mentions.names}
        )
        if is_read:
            self.step(node.place, lambda each: each is function, True)
            return
        for at, name in enumerate(code.co_freevars):
            value = cell_of(at, function)
            is_log = name not in names_read_in(code) and may_be_log(value)
            if (is_own or callable(value)) and not is_log:
                self.add(node.place, (*node.path, name), functools.partial(cell_of, at))
        if not is_own:
            return
        self.mentions = self.mentions.join(mentions_in(code))
        for name in "__defaults__", "__kwdefaults__":
            self.add(node.place, (*node.path, name), attrgetter(name))
        place = self.step(node.place, attrgetter("__globals__"))
        for name in sorted(names_in(code)[1] & space.keys()):
            if name in names_read_in(code) or not may_be_log(space[name]):
                self.add(place, (*node.path, name), reader_of(space, name))


def is_whole(value: Any) -> bool:
    """Whether a watch of its variable leaves nothing to walk to."""
    return is_constant(value) or (type(value) is FunctionType and not vars(value))


def is_called(value: Any) -> bool:
    return callable(value) and not issubclass(type(value), type)


@functools.lru_cache(maxsize=1024)
def digest_of(code: CodeType) -> str:
    return digest("\n".join(lines_of(code))).hex()
