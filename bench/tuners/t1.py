"""Turns a problem file into Kernel Tuner's arguments. It runs the file's expressions as Python."""

import json
from pathlib import Path
from typing import Any

import numpy as np

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "problems"
NAMES = ["matmul", "convolution", "rms_norm"]
TYPES = {"float": np.float32, "half": np.float16, "int32": np.int32}

Config = dict[str, int]


def space_of(path: Path) -> tuple[dict[str, list[Any]], list[str]]:
    """The values of each parameter, with booleans as numbers, and the restrictions."""
    space = json.loads(path.read_text())["ConfigurationSpace"]
    parameters = {
        parameter["Name"]: [int(v) if isinstance(v, bool) else v for v in eval(parameter["Values"])]
        for parameter in space["TuningParameters"]
    }
    return parameters, [condition["Expression"] for condition in space["Conditions"]]


def default_of(path: Path) -> Config:
    parameters = json.loads(path.read_text())["ConfigurationSpace"]["TuningParameters"]
    return {parameter["Name"]: int(parameter["Default"]) for parameter in parameters}


def value_of(argument: dict[str, Any], names: dict[str, Any]) -> Any:
    kind = TYPES[argument["Type"]]
    if argument["MemoryType"] == "Scalar":
        return kind(argument["FillValue"])
    size = eval(str(argument["Size"]), names)
    if argument["FillType"] == "Constant":
        return np.full(size, argument["FillValue"], kind)
    return np.random.default_rng(1).random(size, np.float32).astype(kind)


def kernel_of(path: Path) -> dict[str, Any]:
    """What run_kernel and tune_kernel both take."""
    kernel = json.loads(path.read_text())["KernelSpecification"]
    names = {**space_of(path)[0], "ProblemSize": kernel["ProblemSize"]}
    values = [(argument, value_of(argument, names)) for argument in kernel["Arguments"]]
    is_divided = "GridDivX" in kernel
    return {
        "kernel_name": kernel["KernelName"],
        "kernel_source": (path.parent / kernel["KernelFile"]).read_text(),
        "problem_size": kernel["ProblemSize"] if is_divided else kernel["GlobalSize"]["X"],
        "arguments": [value for a, value in values if a["MemoryType"] != "Symbol"],
        "cmem_args": {a["Name"]: value for a, value in values if a["MemoryType"] == "Symbol"},
        "grid_div_x": kernel.get("GridDivX", []),
        "grid_div_y": kernel.get("GridDivY", []),
        "compiler_options": ["-std=c++17", *kernel.get("CompilerOptions", [])],
        "lang": "cupy",
        "quiet": True,
    }
