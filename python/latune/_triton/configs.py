"""A list of Triton's configurations as a space, and their launches with the hooks around them."""

import contextlib
import math
import sys
from collections.abc import Sequence
from typing import Any

from .._arrays import arrays_in, is_from
from .._code import is_descriptor
from .._fingerprint import digest
from .._space import Point, Space, literal, plain, spelled
from .._watch import label_of
from .arguments import Arguments, rebased
from .launcher import Launcher

UNSET = "unset"


def settings_of(config: Any) -> Point:
    hook = {"pre_hook": config.pre_hook} if config.pre_hook else {}
    return {name: plain(value) for name, value in config.all_kwargs().items()} | hook


def describe(config: Any) -> str:
    """Tells it from other configurations in this process."""
    return repr(settings_of(config))


def constraint_on(rows: set[tuple[str, ...]]) -> str:
    """Each row is a list of conditions. Rows that begin alike share their first ones."""
    choices = []
    for head in sorted({row[0] for row in rows}):
        rests = {row[1:] for row in rows if row[0] == head and len(row) > 1}
        choices.append(f"{head} and ({constraint_on(rests)})" if rests else head)
    return " or ".join(choices)


class Configs(Space):
    """Each setting is a knob, so that reports can tell their effects. The first is the default.
    `version` stands for the list, in any order.

    Only a point that is about to win meets the hard inputs. So one that is to be `kept` gets a knob
    of that name, and an `objective` by which it wins unless it is wrong."""

    def __init__(self, configs: Sequence[Any], kept: Any) -> None:
        settings = [
            settings_of(each) | ({"kept": int(each is kept)} if kept else {}) for each in configs
        ]
        for each in settings:  # hooks that do the same are often made anew for each
            each |= {"pre_hook": label_of(each["pre_hook"])} if "pre_hook" in each else {}
        names = list(dict.fromkeys(name for each in settings for name in each))
        super().__init__(
            {n: [each.get(n, UNSET) for each in settings] for n in names}, None, label_of
        )
        keys = [{n: spelled(n, each.get(n, UNSET), label_of) for n in names} for each in settings]
        self.objective = "time / (1 + 1e6 * kept)" if kept else None
        self.version = digest(repr(sorted(repr(sorted(key.items())) for key in keys))).hex()
        self.points = list(map(self.restore, keys))
        rows_and_configs = zip(map(self.row_of, self.points), configs, strict=True)
        self.configs = dict(reversed(list(rows_and_configs)))
        varied = [name for name in names if len(self.values[name]) > 1]
        before = 1
        for count in range(1, len(varied) + 1):  # a constraint at each knob keeps the listing short
            rows = {
                tuple(f"{n}=={literal(key[n], 'True', 'False')}" for n in varied[:count])
                for key in keys
            }
            if len(rows) < before * len(self.values[varied[count - 1]]):
                self.constraints.append(f"python:{constraint_on(rows)}")
            before = len(rows)

    def config_at(self, point: Point) -> Any:
        return self.configs[self.row_of(point)]

    def row_of(self, point: Point) -> tuple[Any, ...]:
        """It is the same in any order of the list."""
        values = (point[name] for name in sorted(point))
        return tuple(each if isinstance(each, str | int) else repr(each) for each in values)

    def slowest_first(self) -> list[Point]:
        """Large tiles on few warps take the longest to compile."""

        def size(point: Point) -> float:
            tiles = [
                value for name, value in point.items() if type(value) is int and name[:4] != "num_"
            ]
            return float(math.prod(max(1, each) for each in tiles) / point.get("num_warps", 1))

        return sorted(self.points, key=size, reverse=True)


class ConfigLauncher(Launcher):
    """The tuner's `post_hook` would undo what a trial wrote before latune has seen that. So it runs
    before the next, and what it does to the arguments is itself undone."""

    space: Configs

    def __init__(self, autotuner: Any, space: Configs, args: Any, kwargs: Any, grid: Any) -> None:
        super().__init__(autotuner.fn, space, args, kwargs, grid)
        self.autotuner = autotuner
        self.has_hooks = autotuner.user_defined_pre_hook or autotuner.user_defined_post_hook
        self.unposted: tuple[Point, Exception | None] | None = None

    def count_points(self) -> int:
        return len(self.space.points)

    def named(self, args: Any, kwargs: Any, settings: Point) -> Point:
        named = dict(zip(self.autotuner.arg_names, args, strict=False))
        return {**named, **kwargs, "grid": self.grid, "warmup": False, **settings}

    def scout(self, point: Point) -> Any:
        """A hook may set a descriptor's block, which decides the code. It may also write to tensors,
        so it sees ones that have no memory."""
        config, given = self.space.config_at(point), (self.args, self.kwargs)
        if config.pre_hook and has_descriptor(given):
            originals: dict[int, Any] = {}

            def hollow(array: Any) -> Any:
                is_tensor = is_from("torch", "Tensor", type(array))
                made = (
                    sys.modules["torch"].empty_strided(
                        array.shape, array.stride(), dtype=array.dtype, device="meta"
                    )
                    if is_tensor
                    else array
                )
                vars(made).update(vars(array))
                originals[id(made)] = array
                return made

            hollowed = rebased(given, hollow)
            config.pre_hook(self.named(*hollowed, config.all_kwargs()))  # type: ignore[call-arg]
            given = rebased(hollowed, lambda array: originals.get(id(array), array))
        return self.kernel.run(
            *given[0], grid=self.grid, warmup=True, **given[1], **config.all_kwargs()
        )

    def launch(self, args: Any, kwargs: Any, point: Point) -> None:
        config = self.space.config_at(point)
        settings = config.all_kwargs()
        if config.pre_hook:
            with unrecorded():
                config.pre_hook(self.named(args, kwargs, settings))
        if self.has_hooks:
            self.begin_hooks(self.named(args, kwargs, settings), None)
        self.kernel.run(*args, grid=self.grid, warmup=False, **kwargs, **settings)

    def begin_hooks(self, named: Point, failure: Exception | None) -> None:
        self.end_hooks()
        with unrecorded():
            self.autotuner.pre_hook(named)
        self.unposted = named, failure

    def end_hooks(self) -> None:
        if self.unposted:
            (named, failure), self.unposted = self.unposted, None
            saved = [(each, each.clone()) for each in arrays_in(named)]
            with unrecorded():
                self.autotuner.post_hook(named, exception=failure)
            for array, content in saved:
                with contextlib.suppress(RuntimeError):  # nothing can write to a broadcast one
                    array.detach().copy_(content)

    def reset(self, private: Arguments) -> None:
        self.end_hooks()
        named = self.named(private.args, private.kwargs, {})
        for name in () if self.autotuner.user_defined_pre_hook else self.autotuner.reset_to_zero:
            if named.get(name) is not None:
                named[name].detach().zero_()

    def finish(self, private: Arguments) -> None:
        """A hook may put what it has saved into the program's own tensor, so the last must see the
        call's own data."""
        if self.has_hooks:
            self.note_failure(private, self.space.points[0], "")
        self.end_hooks()

    def note_failure(self, private: Arguments, point: Point, reason: str) -> None:
        if self.has_hooks:
            settings = self.space.config_at(point).all_kwargs()
            self.begin_hooks(
                self.named(private.args, private.kwargs, settings),
                RuntimeError(reason) if reason else None,
            )


def has_descriptor(value: Any) -> bool:
    if isinstance(value, tuple | list | dict):
        return any(map(has_descriptor, value.values() if isinstance(value, dict) else value))
    return is_descriptor(value)


def unrecorded() -> Any:
    """The copies are leaves to autograd, which a hook could not write to while that records."""
    return sys.modules["torch"].no_grad() if "torch" in sys.modules else contextlib.nullcontext()
