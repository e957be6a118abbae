"""What scripts use of kernel_tuner.kernelbuilder."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._kernel_tuner.launches import Launcher, space_at
from ._kernel_tuner.script import Script
from ._library import PathLike
from ._source import Divisor, ProblemSize, Source, refuse_unsupported
from ._space import Point
from .errors import ArgumentError
from .integration import TuneResults


class PythonKernel:
    """A kernel with fixed knobs, as a function. `latune.Kernel` is one that tunes itself.

    A call copies the NumPy arrays among `inputs` to the device, and returns new ones for those
    among `outputs`. Arrays that are on the device are used in place. `results_file` is from
    `store_results`, and its best knobs for this device and size replace those in `params`.
    """

    def __init__(
        self,
        kernel_name: str,
        kernel_string: Source,
        problem_size: ProblemSize,
        arguments: Sequence[Any],
        params: Point | None = None,
        inputs: Sequence[bool] | None = None,
        outputs: Sequence[bool] | None = None,
        device: int = 0,
        platform: int = 0,
        block_size_names: Sequence[str] | None = None,
        grid_div_x: Divisor = None,
        grid_div_y: Divisor = None,
        grid_div_z: Divisor = None,
        verbose: bool = True,
        lang: str | None = None,
        results_file: PathLike | None = None,
    ) -> None:
        refuse_unsupported(platform=platform)
        divisors = grid_div_x, grid_div_y, grid_div_z
        script = Script(kernel_name, kernel_string, problem_size, divisors, block_size_names, lang)
        self.params = dict(params or {})
        self._launcher = Launcher(script, script.device(space_at(self.params), device), arguments)
        if results_file:
            name = self._launcher.context.info().device
            self.params |= TuneResults(results_file).get_best_config(name, problem_size)
        self.inputs = list(inputs or [True] * len(arguments))
        self.outputs = list(outputs or [True] * len(arguments))
        if not len(self.inputs) == len(self.outputs) == len(arguments):
            raise ArgumentError("inputs and outputs need a boolean for each argument")
        self._launcher.choose(space_at(self.params))
        self._take(arguments, [True] * len(arguments))
        self._launcher.prepare()

    def _take(self, arguments: Sequence[Any], inputs: Sequence[bool]) -> None:
        if len(arguments) != len(inputs):
            raise ArgumentError(f"the kernel takes {len(inputs)} arguments, not {len(arguments)}")
        for index, each in enumerate(arguments):
            self._launcher.take(index, each)
        self._launcher.upload(index for index, is_input in enumerate(inputs) if is_input)

    def run_kernel(self, args: Sequence[Any]) -> list[Any]:
        """Launches, and waits."""
        self._take(args, self.inputs)
        self._launcher.launch()
        self._launcher.wait()
        return [
            self._launcher.download(index)
            for index, each in enumerate(args)
            if self.outputs[index] and isinstance(each, np.ndarray)
        ]

    def __call__(self, *args: Any) -> list[Any]:
        return self.run_kernel(args)
