"""Noticing when a variable or a member that a callable's code names gets another value."""

import re
import weakref
from collections.abc import Hashable, Iterable, Sequence
from operator import is_not, itemgetter
from types import FunctionType
from typing import Any

from ._fingerprint import REALS, digest, is_constant, stable_repr
from ._members import Root
from ._mentions import Mentions
from ._recent import Recent
from ._survey import Reader, Survey, reader_of
from ._trail import Excuses, Sighting, Trail

MOST_TRAILS = 512


class Watch:
    """`version` is of the source, whose edit calls for a new tuning. `settings` and `reals` stand for
    the variables, which count as arguments do. The `varying` ones are named, and are not watched."""

    def __init__(self, varying: Iterable[str] = ()) -> None:
        self.unmet = set(varying)  # the names among those that no variable has had
        self.ignored: set[Hashable] = set(varying)
        self.variables: dict[Hashable, tuple[Reader, Any]] = {}
        self.real_variables: dict[Hashable, tuple[Reader, Any]] = {}
        self.version = self.settings = ""
        self.reals: tuple[Any, ...] = ()
        self.is_new = True  # nothing has run since the variables were read
        self.excuses, self.argument_excuses = Excuses(self.ignored), Excuses(self.ignored)
        self.mentions = Mentions()
        self.trail: Trail | None = None  # through the variables' members, if there are any
        self.member_reals: list[Any] = []
        self.trails: Recent[Hashable, Trail] = Recent(MOST_TRAILS)  # through arguments

    def refresh(self, callables: Sequence[Any]) -> None:
        for read, value in self.variables.values():
            if read() is not value:
                return self.survey(callables)
        if self.trail:
            if (reals := self.trail.follow(None)) is None:
                return self.survey(callables)
            if reals and any(map(is_not, reals, self.member_reals)):
                self.member_reals = reals
                return self.read_reals(callables)
        if self.real_variables:
            for read, value in self.real_variables.values():
                if read() is not value:
                    return self.read_reals(callables)
        return None if self.version else self.survey(callables)

    def survey(self, callables: Sequence[Any]) -> None:
        survey = Survey(callables, self.ignored)
        self.scope, self.trails = survey.scope(), Recent(MOST_TRAILS)
        trail = Trail(None, list(survey.roots.values()), self.scope, self.excuses)
        self.trail, self.member_reals = trail if trail.steps else None, trail.first_reals
        self.mentions = trail.mentions
        self.unmet -= survey.names | trail.names
        self.settings = digest("\n".join(survey.settings)).hex() if survey.settings else ""
        self.settings += trail.settings
        self.reals, self.is_new = self.reals_with(survey.reals), True
        self.version = digest("\n".join(survey.source)).hex()
        self.variables, self.real_variables = survey.variables, survey.reals

    def reals_with(self, variables: dict[Hashable, tuple[Reader, Any]]) -> tuple[Any, ...]:
        members = self.trail.all_reals(self.member_reals).values() if self.trail else ()
        return *[value for _, value in variables.values()], *members

    def read_reals(self, callables: Sequence[Any]) -> None:
        """One may change before every call, so that costs no survey."""
        found = {key: (read, read()) for key, (read, _) in self.real_variables.items()}
        self.real_variables, self.reals = found, self.reals_with(found)
        if not all(isinstance(value, REALS) for value in self.reals):
            self.survey(callables)

    def look_into(self, objects: Sequence[Any], others: tuple[Mentions, ...]) -> Sighting:
        """For the objects among a call's arguments. `others` are of the functions among them.
        Objects that are new to it may well fit the trail of the latest ones of their types."""
        key = others, *map(id, objects)
        if (trail := self.trails.get(key)) is None or (reals := trail.follow(objects)) is None:
            kinds = others, *map(type, objects)
            if (trail := self.trails.get(kinds)) is None or (
                reals := trail.follow(objects)
            ) is None:
                roots = [Root(at, str(at), itemgetter(at), True) for at in range(len(objects))]
                scope = self.scope._replace(mentions=self.mentions.join(*others))
                trail = Trail(objects, roots, scope, self.argument_excuses)
                reals = trail.first_reals
                self.unmet -= trail.names
            for each in key, kinds:
                self.trails.pop(each, None)
                self.trails.add(each, trail)
        return Sighting(trail, objects, reals, self.trails, key)

    def excuse_own_changes(self, is_final: bool = True) -> None:
        """Follows a run. What that has changed is the function's own state, such as a count.
        Trials may change only copies, so the run that `is_final` is one on the program's objects."""
        self.is_new, both = not is_final, (self.variables, self.real_variables)
        own = {key for each in both for key, (read, value) in each.items() if read() is not value}
        self.ignored |= {key[0] if key[1] is None else key for key in own}  # type: ignore[index]
        self.variables, self.real_variables = (
            {key: pair for key, pair in each.items() if key not in own} for each in both
        )
        if self.trail:
            self.trail = self.trail.excuse_own_changes(None, self.member_reals)
            self.member_reals = self.trail.follow(None) or []


watches: "weakref.WeakKeyDictionary[Any, Watch]" = weakref.WeakKeyDictionary()


def content_of(cell: Any) -> Any:
    return reader_of(cell)()


def watch_of(function: Any) -> Watch:
    """For a function that is an argument. It is up to date."""
    watch = watches.get(function) or watches.setdefault(function, Watch())
    watch.refresh([function])
    return watch


def identity_of(function: Any) -> str:
    """Tells a callable from any other, with all that it names now."""
    watch = Watch()
    watch.refresh([function])
    rest = f"{watch.settings}{watch.reals}" if watch.settings or watch.reals else ""
    return digest(watch.version + rest).hex() if rest else watch.version


def label_of(value: Any) -> str:
    """A text that can be a knob's value, and tells this value from others."""
    is_function = isinstance(value, FunctionType)
    text = f"{value.__qualname__}:{identity_of(value)}" if is_function else stable_repr(value)
    if repr(value) == object.__repr__(value):
        attributes = getattr(value, "__dict__", {}).items()
        text += stable_repr([each for each in attributes if is_constant(each[1])])
    label = re.sub(r"[^\w.,:()\[\]<> +-]", "_", text, flags=re.ASCII)[:60]
    return label if label == text else f"{label}~{digest(text).hex()[:8]}"
