"""The members that a walk has found, in a form that is quick to read again."""

from collections.abc import Hashable, Sequence
from typing import Any

from ._contents import PLAIN
from ._fingerprint import digest
from ._members import ANY, Path, Root, Scope, Walk
from ._recent import Recent

MOST_EXCUSES = 256
MOST_WALKS = 32


class Excuses:
    """What a function has been seen to change by itself, or is `varying`."""

    def __init__(self, ignored: set[Hashable]) -> None:
        self.ignored = ignored
        # The settings and reals as they were with those members, so that leaving them out costs no check.
        self.former: Recent[str, tuple[str, dict[Path, Any]]] = Recent(MOST_EXCUSES)


class Trail:
    """`settings` stands for all the members but the reals, and is empty if there are none."""

    def __init__(self, given: Any, roots: Sequence[Root], scope: Scope, excuses: Excuses) -> None:
        self.roots, self.scope, self.excuses = roots, scope, excuses
        self.is_new = True  # nothing has run on objects that it fits
        self.lay(given)

    def lay(self, given: Any) -> None:
        scope, ignored = self.scope, self.excuses.ignored
        for _ in range(MOST_WALKS):
            if (walk := Walk(given, self.roots, scope, ignored)).mentions == scope.mentions:
                break
            scope = scope._replace(mentions=walk.mentions)
        self.steps, self.aliases, self.names = walk.steps, walk.aliases, walk.names
        self.texts, self.reals, self.mentions = walk.texts, walk.reals, walk.mentions
        self.first_reals = [walk.values[place] for place in self.reals.values()]
        lines = [f"{path[1:]}={text}" for path, text in self.texts.items()]
        lines += [str(path[1:]) for path in self.reals]
        self.digest = digest("\n".join(lines)).hex() if lines else ""
        self.settings, self.former_reals = self.excuses.former.get(self.digest, (self.digest, {}))

    def follow(self, given: Any) -> list[Any] | None:
        """Gives the reals, or None if any other member differs."""
        values = [given]
        for parent, read, kind, expected in self.steps:
            value = read(values[parent])
            if type(value) is not kind:
                return None
            if expected is not ANY and value is not expected:
                if kind not in PLAIN or value != expected:
                    return None
            values.append(value)
        for place, other in self.aliases:
            if values[place] is not values[other]:
                return None
        return [values[place] for place in self.reals.values()] if self.reals else []

    def all_reals(self, reals: list[Any]) -> dict[Path, Any]:
        """Adds the excused ones, with the values that they had."""
        return self.former_reals | dict(zip(self.reals, reals, strict=False))

    def marks(self, reals: list[Any]) -> dict[Path, Any]:
        return self.texts | dict(zip(self.reals, map(id, reals), strict=False))

    def excuse_own_changes(self, given: Any, reals: list[Any]) -> "Trail":
        """Follows a run, before which it gave `reals`. Gives a trail without what that changed."""
        found = self.follow(given)
        if found is not None and list(map(id, found)) == list(map(id, reals)):
            return self
        later = Trail(given, self.roots, self.scope, self.excuses)
        before, after = self.marks(reals), later.marks(later.first_reals)
        self.excuses.ignored |= {path for path, _ in before.items() ^ after.items()}
        later.lay(given)
        former = self.settings, self.all_reals(reals)
        later.settings, later.former_reals = self.excuses.former.add(later.digest, former)
        return later


class Sighting:
    """A trail's reading of one call's objects. `known` finds the trail again by `key`."""

    def __init__(
        self,
        trail: Trail,
        objects: Sequence[Any],
        reals: list[Any],
        known: dict[Hashable, Trail],
        key: Hashable,
    ) -> None:
        self.trail, self.objects, self.known, self.key = trail, objects, known, key
        self.settings, self.found, self.is_new = trail.settings, reals, trail.is_new
        self.reals = [*trail.all_reals(reals).values()] if trail.former_reals else reals

    def excuse_own_changes(self, is_final: bool = True) -> None:
        trail = self.trail.excuse_own_changes(self.objects, self.found)
        trail.is_new, self.known[self.key] = not is_final, trail
