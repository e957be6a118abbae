"""tune_kernel's search on a device."""

import copy
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from .. import _structs as c
from .._checks import Checks
from .._context import Context, logger
from .._library import library
from .._search import SearchRequest
from .._space import Space
from .._watch import identity_of
from ..errors import Error
from ..observers import OutputObserver
from .arguments import Arguments
from .observing import Observation, counters_of
from .results import Measures, Outcome
from .script import Script
from .variants import parts_of, selected


def may_be_for_want_of_proof(error: Error) -> bool:
    """A default may fail on the data that are made up for it. Other CheckErrors tell of a fault."""
    return error.status == c.ERROR_LAUNCH or "the reference proves nothing" in str(error)


@dataclass
class Live:
    script: Script
    measures: Measures
    observers: Sequence[Any]
    iterations: int
    checks: Checks
    verify: Callable[..., Any] | None
    reference: Callable[..., Any] | None
    scratch: Collection[int]

    def tune(
        self, context: Context, space: Space, request: SearchRequest, arguments: Any, answer: Any
    ) -> list[Outcome]:
        """Has an outcome for each choice of the Tunables, among which the limits are shared."""
        parts = parts_of(space, arguments, answer)
        request = replace(
            request,
            budget=request.budget and -(-int(request.budget) // len(parts)),
            seconds=request.seconds and request.seconds / len(parts),
            counters=counters_of(self.observers),
            checks_all=self.measures.may_choose_afterwards,
        )
        if self.observers and request.seconds:  # so that observing counts toward the limit
            request.score = self.measures.score
        outcomes = []
        for part in parts:
            data = Arguments(context, selected(arguments, part.first()), self.script.symbols)
            own = (
                data.answer_of(self.reference) if self.reference else selected(answer, part.first())
            )
            tune = self.tune_observed if self.observers else self.tune_part
            outcomes.append(tune(context, part, request, data, own))
        return outcomes

    def tune_observed(
        self, context: Context, space: Space, request: SearchRequest, data: Arguments, answer: Any
    ) -> Outcome:
        observation = Observation(
            self.observers,
            self.script,
            context.device,
            data.given[: data.count],
            answer and data.on_host(answer),
            self.iterations,
        )
        with closing(observation):
            self.measures.observe = observation.values
            return self.tune_part(context, space, request, data, answer)

    def tune_part(
        self, context: Context, space: Space, request: SearchRequest, data: Arguments, answer: Any
    ) -> Outcome:
        """Where nothing tells right from wrong, the rows are timed, and the default stays best."""
        unchecked = [None] * data.count
        if not self.verify and any(isinstance(each, OutputObserver) for each in self.observers):
            answer = unchecked
        checked, start = copy.copy(data), time.monotonic()
        checked.expected = {}
        try:
            return self.search(context, space, request, checked, answer)
        except Error as error:
            is_stated = self.verify or self.scratch or checked.expects_a_change()
            if is_stated or answer is unchecked or not may_be_for_want_of_proof(error):
                raise
            cause = str(error)
        if request.seconds:
            left = request.seconds - (time.monotonic() - start)
            request = replace(request, seconds=max(left, request.seconds / 4))
        outcome = self.search(context, space, request, data, unchecked)
        logger.warning(
            "latune: %s is timed with no check, and its best_config is the default, since %s; "
            "an answer of all None asks for the fastest unchecked",
            self.script.name,
            cause,
        )
        return outcome._replace(is_unproven=True)

    def search(
        self, context: Context, space: Space, request: SearchRequest, data: Arguments, answer: Any
    ) -> Outcome:
        verify = self.verify
        data.choose_checks(answer, verify is not None, self.scratch, self.checks)
        options = self.script.options(
            context.guard,
            space,
            context.device,
            data.descriptions(),
            c.ALWAYS_COMPARE * bool(verify)
            | c.ONLY_TIMES * (answer is not None and not data.compared)
            | c.FINDS_SUMS * (answer is None and not verify and not self.checks.same_bits),
        )
        self.checks.apply(options)
        if verify:
            options.comparer = data.comparer(context.guard, verify, answer)
            options.version = identity_of(verify).encode()
        call = library.latune_tune, context.handle, context.create_kernel(options)
        result = request.run(self.script.name, context.guard, space, call, contents=data.contents())
        return self.measures.outcome(result)
