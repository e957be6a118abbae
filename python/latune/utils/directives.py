"""Tuning the sections of a C++ program that `#pragma tuner` marks, as in Kernel Tuner.

    #pragma tuner start add a(float*:SIZE) b(float*:SIZE) n(int:SIZE)
    #pragma acc parallel loop vector_length(threads)
    for (int i = 0; i < n; i++) a[i] += b[i];
    #pragma tuner stop

After the colon comes an array's length or a number's value: digits, a macro, or a name in
`user_dimensions`. Several, with commas between, are multiplied.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from ..errors import ArgumentError

Data = Mapping[str, Sequence[Any]]  # each parameter's type and size
Dimensions = Mapping[str, Any] | None
TYPES = {"float": np.float32, "double": np.float64, "int": np.int32}
SECTION = r"^[ \t]*#[ \t]*pragma[ \t]+tuner[ \t]+{}\b([^\n]*)\n(.*?)^[ \t]*#[ \t]*pragma[ \t]+tuner[ \t]+stop"
PARAMETER = re.compile(r"(\w+)\(([^:()]+)(?::([^()]+))?\)")


class OpenACC:
    region = "#pragma acc data copy({})"


class OpenMP:
    region = "#pragma omp target data map(tofrom: {})"


class Cxx:
    pass


class Fortran:
    pass


@dataclass
class Code:
    directive: OpenACC | OpenMP
    language: Cxx | Fortran

    def __post_init__(self) -> None:
        if not isinstance(self.language, Cxx):
            raise ArgumentError("latune takes directives only in C++, and not in Fortran")


def sections(code: str, kind: str) -> list[tuple[str, str]]:
    """The rest of each one's first line, and its body."""
    return re.findall(SECTION.format(kind), code.replace("\\\n", ""), re.MULTILINE | re.DOTALL)


def kernels(code: str, wanted: str | None) -> dict[str, tuple[str, str]]:
    """Each one's parameters and body."""
    found = {}
    for heading, body in sections(code, "start"):
        if not (name := re.match(r"\s*(\w+)(?!\S)", heading)):
            raise ArgumentError(f"'#pragma tuner start{heading}' has no name")
        if rest := PARAMETER.sub("", heading[name.end() :]).strip():
            raise ArgumentError(f"the section {name[1]} has {rest!r}, which is no NAME(TYPE:SIZE)")
        if wanted in (None, name[1]):
            found[name[1]] = heading, body
    return found


def extract_preprocessor(code: str) -> list[str]:
    """The lines that define a macro or include a file."""
    return re.findall(r"^[ \t]*#[ \t]*(?:define|include)\b.*", code.replace("\\\n", ""), re.M)


def extract_directive_code(
    code: str, langs: Code, kernel_name: str | None = None
) -> dict[str, str]:
    """Each section's body."""
    return {name: body for name, (_, body) in kernels(code, kernel_name).items()}


def extract_directive_data(
    code: str, langs: Code, kernel_name: str | None = None
) -> dict[str, dict[str, list[Any]]]:
    """Each section's parameters, with their types and sizes."""
    return {
        name: {each: [kind, size or 0] for each, kind, size in PARAMETER.findall(heading)}
        for name, (heading, _) in kernels(code, kernel_name).items()
    }


def extract_directive_signature(
    code: str, langs: Code, kernel_name: str | None = None
) -> dict[str, str]:
    """The declaration of each section's function."""
    return {
        name: f"float {name}({', '.join(f'{kind} {each}' for each, (kind, _) in data.items())})"
        for name, data in extract_directive_data(code, langs, kernel_name).items()
    }


def extract_initialization_code(code: str, langs: Code) -> str:
    """What follows `#pragma tuner initialize`, which runs before each section and is not timed."""
    return "".join(body for _, body in sections(code, "initialize"))


def extract_deinitialization_code(code: str, langs: Code) -> str:
    """What follows `#pragma tuner deinitialize`, which runs after each section."""
    return "".join(body for _, body in sections(code, "deinitialize"))


def number_for(size: Any, preprocessor: Sequence[str] | None, dimensions: Dimensions) -> int:
    macros = re.findall(r"define\s+(\w+)[ \t]+\(?(\d+)\b", "\n".join(preprocessor or ()))
    known: dict[str, Any] = {**dict(macros), **(dimensions or {})}
    factors = [each.strip() for each in str(size).split(",")]
    try:
        return math.prod([int(known.get(each, each)) for each in factors])
    except ValueError:
        raise ArgumentError(
            f"the size {size!r} is no number and no macro for one; give it in user_dimensions"
        ) from None


def allocate_signature_memory(
    data: Data, preprocessor: Sequence[str] | None = None, user_dimensions: Dimensions = None
) -> list[Any]:
    """A section's arguments. Arrays of reals are random in [0, 1), and of int in [0, 1024)."""
    arguments: list[Any] = []
    for name, (kind, size) in data.items():
        number = number_for(size, preprocessor, user_dimensions)
        element = TYPES.get(kind.replace("*", "").strip(), np.int8)
        if "*" not in kind:
            arguments.append(element(number))
        elif number < 1:
            raise ArgumentError(f"the array {name} needs a length, as in {name}({kind}:SIZE)")
        else:
            scale = 1024 if element is np.int32 else 1
            arguments.append((scale * np.random.rand(number)).astype(element))
    return arguments


def generate_directive_function(
    preprocessor: Sequence[str],
    signature: str,
    body: str,
    langs: Code,
    data: Data | None = None,
    initialization: str = "",
    deinitialization: str = "",
    user_dimensions: Dimensions = None,
) -> str:
    """The source of a function that copies the arrays in `data` to the device, and times the body."""
    arrays = [
        f"{name}[0:{number_for(size, preprocessor, user_dimensions)}]"
        for name, (kind, size) in (data or {}).items()
        if "*" in kind
    ]
    macros = [f"#define {name} {value}" for name, value in (user_dimensions or {}).items()]
    return Template(Path(__file__).with_suffix(".cpp.in").read_text()).substitute(
        preprocessor="\n".join([*preprocessor, *macros]),
        signature=signature,
        initialization=initialization,
        region=langs.directive.region.format(", ".join(arrays)) if arrays else "",
        body=body,
        deinitialization=deinitialization,
    )


def process_directives(
    langs: Code, source: str, user_dimensions: Dimensions = None
) -> tuple[dict[str, str], dict[str, list[Any]]]:
    """The source and the arguments for tune_kernel, by the name of each section."""
    preprocessor = extract_preprocessor(source)
    signatures = extract_directive_signature(source, langs)
    bodies = extract_directive_code(source, langs)
    first = extract_initialization_code(source, langs)
    last = extract_deinitialization_code(source, langs)
    sources, arguments = {}, {}
    for name, data in extract_directive_data(source, langs).items():
        sources[name] = generate_directive_function(
            preprocessor, signatures[name], bodies[name], langs, data, first, last, user_dimensions
        )
        arguments[name] = allocate_signature_memory(data, preprocessor, user_dimensions)
    return sources, arguments
