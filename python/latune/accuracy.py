"""What scripts use of kernel_tuner.accuracy: arguments that depend on a knob, and their errors."""

import importlib
import importlib.util
import re
from collections import UserDict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ._kernel_tuner.expressions import function_of
from .errors import ArgumentError
from .observers import OutputObserver

Metric = Callable[[Any, Any], Any]
_TYPES = {
    "float16": "half f16 __half khalf 16",
    "float32": "float single f32 kfloat 32",
    "float64": "double f64 kdouble 64",
    "bfloat16": "bf16 __nv_bfloat16 kbfloat16",
}
# Each error by its abbreviation: how the differences are taken, and how they are summed up.
_ERRORS = {
    "mse": "mean squared",
    "rmse": "root mean squared",
    "nrmse": "normalized root mean squared",
    "mae": "mean absolute",
    "mre": "mean relative",
    "rmsre": "root mean squared relative",
    "male": "mean absolute logarithmic",
    "rmsle": "root mean squared logarithmic",
}
_WORDS = {"average": "mean", "avg": "mean", "square": "squared", "sq": "squared", "max": "maximum"}
_WORDS |= {"rel": "relative", "abs": "absolute", "log": "logarithmic"}


class Tunable(UserDict[Any, Any]):
    """An argument or an answer that is `arrays[KEY]`. `param_key` gives the key: it is a knob, an
    expression over the knobs, or a function of the point."""

    def __init__(self, param_key: str | Callable[..., Any], arrays: Any) -> None:
        super().__init__(arrays if isinstance(arrays, Mapping) else dict(enumerate(arrays)))
        self.param_key = param_key

    def select_for_configuration(self, params: Mapping[str, Any]) -> Any:
        if callable(self.param_key):
            key = self.param_key(params)
        else:
            words = dict.fromkeys(re.findall(r"\w+", self.param_key))
            names = [word for word in words if word in params]
            key = function_of(self.param_key, names)(*(params[name] for name in names))
        if key not in self.data:
            raise ArgumentError(f"a Tunable has nothing for {key!r}, only for {list(self.data)}")
        chosen = self.data[key]
        return chosen(params) if isinstance(chosen, Tunable) else chosen

    __call__ = select_for_configuration


class TunablePrecision(Tunable):
    """An array or a NumPy scalar, in the type that a knob names. `dtypes` lists such names, or maps
    the knob's values to types. It is usually half, float, double and, with ml_dtypes, bfloat16."""

    def __init__(self, param_key: str | Callable[..., Any], array: Any, dtypes: Any = None) -> None:
        usual = ["half", "float", "double"]
        dtypes = dtypes or usual + ["bfloat16"] * bool(importlib.util.find_spec("ml_dtypes"))
        if not isinstance(dtypes, Mapping):
            dtypes = {name: _type_named(name) for name in dtypes}
        array = array if isinstance(array, np.generic) else np.asarray(array)
        super().__init__(param_key, {name: array.astype(each) for name, each in dtypes.items()})


def _type_named(given: Any) -> Any:
    word = str(given).lower()
    name = next((name for name, others in _TYPES.items() if word in others.split()), given)
    return importlib.import_module("ml_dtypes").bfloat16 if name == "bfloat16" else np.dtype(name)


def error_metric_from_name(user_key: str, EPS: float = 1e-8) -> Metric:
    """The error of an output against an answer, by a name such as "RMSE" or "max relative"."""
    given = [word for word in re.split(r"[\s_-]+", user_key.lower()) if word not in ("", "error")]
    name = " ".join(_WORDS.get(word, word) for word in given)
    name = _ERRORS.get(name, f"mean {name}" if name in ("absolute", "relative") else name)
    if name not in (*_ERRORS.values(), "maximum", "maximum absolute", "maximum relative"):
        raise ArgumentError(f"{user_key!r} is not one of {', '.join(_ERRORS)}, max or max relative")

    def error(answer: Any, output: Any) -> float:
        right, got = (np.asarray(each, np.float64).ravel() for each in (answer, output))
        if "logarithmic" in name:
            right, got = np.log10(right + EPS), np.log10(got + EPS)
        gaps = np.abs(right - got)
        if "relative" in name:
            gaps /= np.maximum(np.abs(right), EPS)
        if "squared" not in name:
            return float(gaps.max() if "maximum" in name else gaps.mean())
        square = gaps @ gaps / (right @ right if "normalized" in name else gaps.size)
        return float(np.sqrt(square) if "root" in name else square)

    return error


class AccuracyObserver(OutputObserver):
    """Adds the column `key`: the largest error of any output that has an answer."""

    def __init__(
        self, metric: str | Metric | None = None, key: str = "error", *, atol: float = 1e-8
    ) -> None:
        metric = metric or "rmse"
        self.metric = error_metric_from_name(metric, atol) if isinstance(metric, str) else metric
        self.key = key

    def process_output(self, answer: Any, output: Sequence[Any]) -> None:
        pairs = [(a, b) for a, b in zip(answer or (), output, strict=False) if a is not None]
        if not pairs:
            raise ArgumentError("an AccuracyObserver needs an answer")
        self.result = np.max([self.metric(*pair) for pair in pairs])

    def get_results(self) -> dict[str, Any]:
        return {self.key: self.result}
