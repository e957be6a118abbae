"""Arguments whose Python types are plainly not their parameters'.

The library matches parameters by size alone, and in Python it is easy to give float64 for a `float *`,
or 2 for a `float`. Only parameters that spell out `float`, `double` or `int` are judged.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ._arrays import INTEGERS, REALS, is_array, view_of

ACCEPTED = {"float": {"float32"}, "double": {"float64"}, "int": {"int32", "uint32"}}
JUDGED = REALS | INTEGERS - {"int8", "uint8"}  # bytes may hold anything
QUALIFIERS = r"\b(const|volatile|unsigned|signed|(__)?restrict(__)?)\b"


def parameters_of(name: str, source: str) -> list[str]:
    """Gives none unless the source has one simple definition of that name."""
    code = re.sub(r"//[^\n]*|/\*.*?\*/", " ", source, flags=re.DOTALL)
    bare = re.escape(name.split("<")[0].split("::")[-1])
    lists = re.findall(rf"\b{bare}\s*\(([^(){{}};]*)\)\s*\{{", code)
    redefined = re.search(r"#\s*define\s+(float|double|int)\b", code)
    if len(lists) != 1 or redefined or re.search("[#<]", lists[0]):
        return []
    return [" ".join(each.split()) for each in lists[0].split(",")]


def type_of(argument: Any) -> str:
    if is_array(argument):
        return view_of(argument).type_name
    if isinstance(argument, np.generic):
        return argument.dtype.name
    return {int: "int32", float: "float32"}.get(type(argument), "")


def mismatches(name: str, source: str, arguments: Sequence[Any]) -> Iterator[str]:
    for parameter, argument in zip(parameters_of(name, source), arguments, strict=False):
        plain = re.sub(QUALIFIERS, " ", parameter)
        found = re.fullmatch(r"\s*(float|double|int)\b\s*(\*?)\s*\w+\s*", plain)
        given = type_of(argument)
        if not found or bool(found[2]) != is_array(argument):
            continue
        if given in JUDGED - ACCEPTED[found[1]]:
            yield f"{name} is given {given} for `{parameter}`, which needs {min(ACCEPTED[found[1]])}"
