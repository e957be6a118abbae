"""Sweeping a callable at several sizes."""

import contextlib
from collections.abc import Sequence
from typing import Any

from .._context import Context
from .._copies.kinds import Uncopyable
from .._search import SearchRequest, SizesResult
from ..errors import ArgumentError
from .tuner import Tuner

Invocation = tuple[Any, Sequence[Any], Any]  # the function, its arguments and its grid


def sweep_sizes(tuner: Tuner, request: SearchRequest, calls: Sequence[Invocation]) -> SizesResult:
    """The copies of all sizes are made first. A context serves those of one size at a time."""
    sizes, kept = [], []
    served: list[list[tuple[Context, Any]]] = []

    def serve(index: int) -> None:
        for context, trials in served[index]:
            context.trials = trials

    tuner.uncopyable.clear()
    try:
        with contextlib.ExitStack() as stack:
            for function, args, grid in calls:
                call = tuner.read(args, {}, grid)
                for watch in call.watches:
                    stack.callback(watch.excuse_own_changes, is_final=False)
                binding = stack.enter_context(tuner.trials(call, function, args, {}, False))
                if binding is None:
                    raise ArgumentError(
                        f"an output of {tuner.name} is empty, so it could not be checked"
                    )
                packed, count, values = binding.context.trials.pack(call, tuner.positional)
                sizes.append((binding, {"arguments": packed, "argument_count": count}))
                kept.append(values)
                ours = binding.context.trials
                contexts = [each for each in tuner.contexts.opened.values() if each.trials is ours]
                served.append([(context, ours) for context in contexts])
                for context in contexts:
                    context.trials = None
            tuner.untuned_on = None
            return request.run_sizes(tuner.name, tuner.space, sizes, serve)
    except Uncopyable as reason:
        raise ArgumentError(f"{tuner.name} cannot be tuned, since {reason}") from None
