"""A script's strings that are Python. latune evaluates those that it can, which is far quicker."""

import ast
import inspect
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import ArgumentError

MATHS = {name: each for name, each in vars(math).items() if not name.startswith("_")}
NAMESPACE = {**MATHS, "pow": pow, "math": math, "np": np, "numpy": np}
SHARED_FUNCTIONS = "abs all any ceil floor int len list log2 max min range sum".split()
ONLY_PYTHONS: tuple[type, ...] = ast.Attribute, ast.Dict, ast.DictComp, ast.JoinedStr, ast.Lambda
ONLY_PYTHONS += ast.Set, ast.SetComp, ast.Slice, ast.Is, ast.IsNot


def evaluate(text: str, variables: Mapping[str, Any]) -> Any:
    """A string is the calling script's own Python, and is evaluated as such."""
    return eval(text.strip(), NAMESPACE | dict(variables))


def by_names(function: Callable[..., Any], names: Sequence[str]) -> Callable[..., Any]:
    """The function, as one whose parameters are these knobs."""

    def named(*values: Any) -> Any:
        return function(*values)

    parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
    named.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return named


def needs_python(node: ast.AST, knobs: Collection[str]) -> bool:
    if isinstance(node, ast.Compare):  # `in` may look for a part of a text
        return any(
            isinstance(operator, ast.In | ast.NotIn) and not isinstance(right, ast.List | ast.Tuple)
            for operator, right in zip(node.ops, node.comparators, strict=True)
        )
    if isinstance(node, ast.Call):
        return bool(node.keywords) or getattr(node.func, "id", None) not in SHARED_FUNCTIONS
    if isinstance(node, ast.Name):
        return node.id in MATHS and node.id not in knobs and not callable(MATHS[node.id])
    return isinstance(node, ONLY_PYTHONS)


class SetsAsLists(ast.NodeTransformer):
    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        for place, (operator, right) in enumerate(zip(node.ops, node.comparators, strict=True)):
            if isinstance(operator, ast.In | ast.NotIn) and isinstance(right, ast.Set):
                node.comparators[place] = ast.List(right.elts, ast.Load())
        return self.generic_visit(node)


def understood(text: str, knobs: Collection[str]) -> tuple[str, list[str] | None]:
    """Gives a text that means the same. If only Python can evaluate it, the knobs that it reads
    come with it."""
    try:
        tree = ast.parse(text.strip(), mode="eval")
    except SyntaxError:  # latune may take it, and otherwise says what is wrong
        return text, None
    if any(isinstance(node, ast.Set) for node in ast.walk(tree)):
        text = ast.unparse(SetsAsLists().visit(tree))
    if not any(needs_python(node, knobs) for node in ast.walk(tree)):
        return text, None
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return text, [name for name in knobs if name in read]


def function_of(text: str, names: Sequence[str]) -> Callable[..., Any]:
    """Makes a function of these knobs."""
    function = evaluate(f"lambda {', '.join(names)}: ({text}\n)", {})

    def evaluated(*values: Any) -> Any:
        try:
            return function(*values)
        except NameError as error:
            raise ArgumentError(f"in {text!r}: {error}") from None

    return evaluated


def extent_for(given: Any, knobs: Collection[str]) -> Any:
    """A size or a divisor, or a list of them, with a callable for each text that needs Python."""
    if isinstance(given, list | tuple):
        return [extent_for(each, knobs) for each in given]
    if not isinstance(given, str):
        return given
    text, names = understood(given, knobs)
    if names is None:
        return text
    function = function_of(text, names)
    return lambda point: function(*(point[name] for name in names))
