"""latune in the place of `triton.autotune`. See docs/triton.md."""

import abc
import functools
import inspect
from collections.abc import Callable
from threading import get_ident
from typing import Any

import triton
from triton.runtime import autotuner as _tritons

from ._triton.choices import Choices

__all__ = ["Autotuner", "autotune", "install"]
_TritonAutotuner: Any = _tritons.Autotuner
_SIGNATURE = inspect.signature(_tritons.autotune)


class Autotuner(_TritonAutotuner):  # type: ignore[misc]
    """Triton's own, but for how it comes by a configuration. `cache` has them by Triton's keys."""

    @functools.cached_property
    def _choices(self) -> Choices:
        return Choices(self)

    @property
    def nargs(self) -> dict[str, Any] | None:
        """The positional arguments of the thread's call in progress, by name."""
        args = self._calls.get(get_ident())
        return None if args is None else dict(zip(self.arg_names, args, strict=False))

    @nargs.setter
    def nargs(self, named: dict[str, Any] | None) -> None:
        self._calls[get_ident()] = None if named is None else tuple(named.values())

    @functools.cached_property
    def _calls(self) -> dict[int, tuple[Any, ...] | None]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy may get other configurations, and so makes its own choices."""
        return {
            name: each for name, each in vars(self).items() if name not in ("_choices", "_calls")
        }

    def run(self, *args: Any, grid: Any, warmup: bool = False, **kwargs: Any) -> Any:
        calls, thread = self._calls, get_ident()
        calls[thread] = args
        try:
            if len(self.configs) == 1:
                config, settings = self.configs[0], self.configs[0].all_kwargs()
            else:
                config, settings, _, _, _ = self._choices.find(args, kwargs, grid, warmup)
            self.best_config = config
            if config.pre_hook:
                named = dict(zip(self.arg_names, args))  # noqa: B905 (which would double its time)
                config.pre_hook({**named, **kwargs, "grid": grid, "warmup": warmup, **settings})
            return self.fn.run(*args, grid=grid, warmup=warmup, **kwargs, **settings)
        finally:
            calls[thread] = None

    def warmup(self, *args: Any, grid: Any = None, **kwargs: Any) -> Any:
        """Compiles the configurations on all cores, and gives their kernels."""
        self.nargs = dict(zip(self.arg_names, args, strict=False))
        self._choices.compile_all(args, kwargs, grid)
        return super().warmup(*args, grid=grid, **kwargs)


def autotune(configs: Any, key: Any, *more: Any, **options: Any) -> Callable[[Any], Autotuner]:
    """Takes what `triton.autotune` takes. Its timing is latune's own, whatever `do_bench` is."""
    given = _SIGNATURE.bind(configs, key, *more, **options)
    given.apply_defaults()
    kind = _Installed if _tritons.Autotuner is _Installed else Autotuner
    return lambda kernel: kind(kernel, kernel.arg_names, **given.arguments)


autotune.__signature__ = _SIGNATURE  # type: ignore[attr-defined]


class _Lenient(abc.ABCMeta):
    def __instancecheck__(cls, instance: Any) -> bool:
        """PyTorch knows a tuned kernel by this class, also one that was made before."""
        return type.__instancecheck__(_TritonAutotuner if cls is _Installed else cls, instance)


class _Installed(Autotuner, metaclass=_Lenient):
    pass


def install() -> None:
    """Makes `triton.autotune` latune's for the modules that are imported afterwards, and likewise the
    class that some of them derive their own tuners from."""
    triton.autotune = triton.runtime.autotune = _tritons.autotune = autotune
    triton.runtime.Autotuner = _tritons.Autotuner = _Installed
