"""A script's knobs and restrictions, in all their forms, as a space."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._code import parameters_of
from .._space import Knobs, Restriction, Space
from ..errors import ArgumentError
from .expressions import by_names, function_of, understood

SETTINGS = "nvml_gr_clock nvml_mem_clock nvml_pwr_limit tegra_gr_clock cuda_sm_percentage".split()


def space_of(knobs: Knobs, restrictions: Any) -> Space:
    values = {name: list(each.values()) for name, each in Space(knobs, None).values.items()}
    if "time" in values:
        raise ArgumentError('a knob cannot be called "time", which is a result; rename it')
    if restrictions is None:
        restrictions = []
    elif not isinstance(restrictions, list | tuple | set | frozenset) or has_names(restrictions):
        restrictions = [restrictions]
    elif isinstance(restrictions, set | frozenset):
        restrictions = sorted(restrictions, key=str)
    return Space(values, [restriction_of(each, values) for each in restrictions])


def narrowed(space: Space, fixed: Mapping[str, Any]) -> Space:
    """The part in which these knobs have these values."""
    values = {name: list(each.values()) for name, each in space.values.items()}
    part = Space(values | {name: [value] for name, value in fixed.items()}, None)
    part.constraints, part.tests = list(space.constraints), list(space.tests)
    return part


def refuse_settings(space: Space) -> None:
    for name in SETTINGS:
        if name in space.values:
            raise ArgumentError(
                f"the knob {name} would change a setting of the GPU, which latune never does; "
                "make the setting yourself, and tune once for each value"
            )


def has_names(given: Any) -> bool:
    """Whether it is a restriction with the list of the knobs that it takes."""
    return isinstance(given, tuple) and len(given) in (2, 3) and isinstance(given[1], list | tuple)


def is_constraint(given: Any) -> bool:
    return any(kind.__module__.split(".")[0] == "constraint" for kind in type(given).__mro__)


def restriction_of(given: Any, values: Mapping[str, list[Any]]) -> Restriction:
    given, names = given[:2] if has_names(given) else (given, None)
    for name in set(names or ()) - set(values):
        raise ArgumentError(f"a restriction takes {name!r}, which is no knob")
    if isinstance(given, str):
        text, read = understood(given, values)
        return text if read is None else python_test(text, read or list(values)[:1])
    if is_constraint(given):
        return solved(given, {name: values[name] for name in names or values})
    if names:
        return by_names(given, names)
    return unpacking(given, list(values)) if callable(given) else given


def python_test(text: str, names: Sequence[str]) -> Callable[..., Any]:
    """As in latune's own expressions, a point at which it divides by zero is left out."""
    function = function_of(text, names)

    def holds(*values: Any) -> Any:
        try:
            return function(*values)
        except ZeroDivisionError:
            return False

    return by_names(holds, names)


def solved(given: Any, values: Mapping[str, list[Any]]) -> Callable[..., Any]:
    """Some of python-constraint's objects act only through its solver."""
    problem = __import__("constraint").Problem()
    for name, each in values.items():
        problem.addVariable(name, each)
    problem.addConstraint(given, list(values))
    allowed = {tuple(each[name] for name in values) for each in problem.getSolutions()}
    return by_names(lambda *point: point in allowed, list(values))


def unpacking(function: Callable[..., Any], knobs: list[str]) -> Callable[..., Any]:
    """With *args it is given all knobs in their order, and with **kwargs by their names."""
    kinds = {each.kind for each in parameters_of(function).values()}
    if inspect.Parameter.VAR_POSITIONAL in kinds:
        return by_names(function, knobs)
    if inspect.Parameter.VAR_KEYWORD in kinds:
        return by_names(lambda *point: function(**dict(zip(knobs, point, strict=True))), knobs)
    return function
