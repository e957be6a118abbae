"""A kind of kernel with its labelled candidates, and the proof of those labels.

A model that had not seen the check wrote and labelled them. Each label is proved against NumPy in
long double. A candidate is a function in its kernel's file; a wrong one names the input that shows it.
"""

import dataclasses
from collections.abc import Callable

import numpy as np
from elements import INTEGERS, decode, encode, largest, spacing


def spikes(random, count):
    values = random.standard_normal(count)
    values[[*random.integers(count, size=3), 0, -1]] = 200
    return values


def signed(random, count):
    return random.standard_normal(count)


# A sweep's own data are like `tame`. The last three also change what their names say.
INPUTS = {
    "tame": lambda random, count: random.random(count),
    "signed": signed,
    "negative": lambda random, count: -random.random(count),
    "large": lambda random, count: 40 * random.standard_normal(count),
    "small": lambda random, count: random.standard_normal(count) / 300,
    "offset": lambda random, count: 100 + random.standard_normal(count),
    "whole": lambda random, count: random.integers(-2, 4, count).astype(float),
    "spikes": spikes,
    "used output": signed,
    "other scalars": signed,
    "odd sizes": spikes,
}
# A right candidate's error is at most the tolerance, and a wrong one's at least this many times that.
MARGIN = 4


@dataclasses.dataclass
class Kind:
    """The first argument is the only output. `reference` takes all of them as long doubles, and gives
    the exact output and the size of the terms in each element. An element's error is what exceeds
    the rounding of the output, over that size."""

    name: str
    volume: tuple[int, ...]
    arguments: str  # as `--arg` takes them, with spaces between
    reference: Callable
    tolerance: float
    right: str  # their names, with spaces between
    wrong: dict[str, str]  # for each, an input that shows it
    beyond: tuple[str, ...] = ()  # inputs on which the plain version is itself not accurate

    @property
    def candidates(self):
        return [*self.right.split(), *self.wrong]

    @property
    def types(self):
        return [argument.split(":")[-2] for argument in self.arguments.split()]

    def make_arguments(self, input_name):
        """Gives arrays and NumPy's scalars. An array is followed by a few numbers that are not zero."""
        random = np.random.default_rng(1)
        extents = [extent + 3 * (input_name == "odd sizes") for extent in self.volume]
        sizes = dict(zip(("SIZE_X", "SIZE_Y", "SIZE_Z"), extents, strict=False))
        made = []
        for argument in self.arguments.split():
            *role, element, expression = argument.split(":")
            number = eval(expression, sizes)
            if not role:
                moves = input_name == "other scalars" and element not in INTEGERS
                made.append(encode(element, np.array([number * (0.7 if moves else 1)]))[0])
                continue
            values = INPUTS[input_name](random, number)
            if element in INTEGERS and input_name != "whole":
                values = 256 * values % 256
            if role == ["out"]:
                values *= 1000 if input_name == "used output" else 0
            made.append(encode(element, np.append(values, [1] * 8))[:number])
        return made

    def errors(self, input_name, run):
        """Each candidate's worst error, and the plain version's, as a multiple of the tolerance."""
        arguments = self.make_arguments(input_name)
        exact, size = self.reference(
            *(
                int(each) if element in INTEGERS and not each.ndim else decode(element, each)
                for element, each in zip(self.types, arguments, strict=True)
            )
        )
        output, exact = self.types[0], np.ravel(exact).astype(np.longdouble)
        allowed = self.tolerance * np.ravel(size) + 1e-37
        fits, rounding = abs(exact) <= largest(output), spacing(output, exact) / 2
        errors = {}
        for name in ["plain", *self.right.split(), *self.shown_by(input_name)]:
            written = arguments[0].copy()
            run(name, [written, *arguments[1:]])
            excess = (abs(decode(output, written) - exact) - rounding) / allowed
            errors[name] = float(np.where(np.isnan(excess), np.inf, excess)[fits].max(initial=0))
        return errors

    def shown_by(self, input_name):
        return [name for name, shown in self.wrong.items() if shown == input_name]

    def false_labels(self, run):
        """`run(candidate, arguments)` must write the first argument, without latune."""
        inputs = [name for name in INPUTS if name not in self.beyond]
        found = [
            f"{self.name}: {name} is never tried"
            for name, shown in self.wrong.items()
            if shown not in inputs
        ]
        for input_name in inputs:
            for name, error in self.errors(input_name, run).items():
                if error < MARGIN if name in self.wrong else error > 1:
                    found.append(
                        f"{self.name}: {name} is off by {error:.3g} tolerances on {input_name}"
                    )
        return found
