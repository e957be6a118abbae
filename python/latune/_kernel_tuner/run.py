"""run_kernel."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from .._source import Divisor, ProblemSize, Source, refuse_unsupported
from .._space import Point
from .arguments import is_empty
from .launches import Launcher, space_at
from .log_file import log_file
from .script import Script
from .variants import selected


def run_kernel(
    kernel_name: str,
    kernel_source: Source | Sequence[Source],
    problem_size: ProblemSize,
    arguments: Sequence[Any],
    params: Point,
    grid_div_x: Divisor = None,
    grid_div_y: Divisor = None,
    grid_div_z: Divisor = None,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Mapping[str, Any] | None = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: int | str | None = None,
) -> list[Any]:
    """Launches once with these knobs, on copies, and returns all the arguments as NumPy's."""
    refuse_unsupported(platform=platform)
    script = Script(
        kernel_name,
        kernel_source,
        problem_size,
        (grid_div_x, grid_div_y, grid_div_z),
        block_size_names,
        lang,
        smem_args,
        cmem_args,
        texmem_args,
        compiler,
        compiler_options,
        defines,
    )
    space, arguments = space_at(params), selected(arguments, params)
    with (
        log_file(kernel_name, log),
        closing(Launcher(script, script.device(space, device), arguments)) as launcher,
    ):
        launcher.choose(space)
        launcher.upload()
        launcher.prepare()
        launcher.launch()
        launcher.wait()
        return [
            each if each is None or is_empty(each) else launcher.download(at)
            for at, each in enumerate(arguments)
        ]
