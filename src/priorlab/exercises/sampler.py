r"""Exercises whose answer is a sampler, compared with draws from the solution.

Both samples have n draws, and are compared along K one-dimensional views. If the sampler is
right, every interleaving of the two samples along a view is equally likely, which bounds the two
ways of failing:

- The empirical distribution functions differ by d = k/n or more. By the reflection principle
  this has probability at most 2 C(2n, n - k) / C(2n, n) ≤ 2 exp(-n d² / (1 + d)).
- The r lowest or the r highest values all come from one sample: at most 4 / 2^r. This catches a
  small leak over the edge of the support, to which the first test is blind.

d and r are chosen so that the sum over all views is below ``FALSE_FAILURE_RATE``.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from priorlab.exercises.answer import Answer
from priorlab.exercises.exercise import Exercise, Solved, call_by_name
from priorlab.exercises.feedback import CORRECT, Feedback, diagnosis
from priorlab.exercises.independence import are_dependent, are_recycled
from priorlab.exercises.mistakes import NOT_INDEPENDENT, RECYCLED, WRONG_SUPPORT
from priorlab.numerics.sorting import ascending

DRAWS = 20_000
FALSE_FAILURE_RATE = 1e-7
# Not one that a student would fix inside a sampler: the two samples must be independent.
_REFERENCE_SEED = 0x5D1C_93A7
_TRIAL_DRAWS = 101  # from the solution, to learn how many coordinates a draw has
_ALL_PAIRS_UP_TO = 4  # coordinates; with more, only neighbours are paired


def thresholds(views: int) -> tuple[float, int]:
    """The gap d and the run r at which a sample fails, when there are this many views."""
    share = FALSE_FAILURE_RATE / (2 * views)
    exponent = math.log(2 / share) / DRAWS
    gap = (exponent + math.sqrt(exponent**2 + 4 * exponent)) / 2
    return gap, math.ceil(math.log2(4 / share))


@dataclass(frozen=True, kw_only=True, eq=False)
class Sampler(Exercise):
    """A function ``(n, rng)`` that returns n independent draws, as an array (n,) or (n, d).

    Each coordinate is compared with the solution's, and so are sums, differences and products
    of pairs and the distance from the centre. A gap of about 0.03 between distribution functions
    fails, as does 0.2% of the draws beyond the solution's range. So do draws that are evenly
    spaced, sorted, copied from one batch or strongly correlated with their neighbours.

    Parameters
    ----------
    views
        Further statistics to compare. Each takes the array (n, d), then numbers by name, and
        returns one value for each draw.
    """

    views: Sequence[Callable[..., Any]] = ()

    def _judge(self, answer: Answer, solved: Solved) -> Feedback:
        solution = solved[self.variable]
        trial = solution(_TRIAL_DRAWS, np.random.default_rng(0))
        width = len(trial) if isinstance(trial, dict) else np.size(trial) // _TRIAL_DRAWS
        given = answer.draw(DRAWS, width, seed=1)
        if not np.isfinite(given).all():
            return Feedback("incorrect", "Some of your draws are NaN or infinite.")

        def draws(other: Answer, seed: int = _REFERENCE_SEED) -> np.ndarray:
            return other.draw(DRAWS, width, seed)

        def faults(other: np.ndarray) -> tuple[bool, bool]:
            # Each coordinate lies together in memory, which makes every view quicker.
            return self._compare(np.asfortranarray(np.concatenate([given, other])), solved)

        reference = draws(Answer.of(solution))
        misshapen, overhangs = faults(reference)
        if (misshapen or overhangs) and (
            named := self._diagnose(solved, lambda wrong: not any(faults(draws(wrong))))
        ):
            return named
        # Independence is asked only where the solution itself has it.
        if are_recycled(given) and not are_recycled(reference):
            # A small batch seems to have the wrong shape or range, so the cause is named first.
            return replace(diagnosis(*RECYCLED), is_compound=misshapen)
        if misshapen:
            return Feedback(
                "incorrect", "The draws follow another distribution. Plot them against the density."
            )
        if overhangs:
            return diagnosis(*WRONG_SUPPORT)
        if are_dependent(given, reference) and not are_dependent(
            draws(Answer.of(solution), seed=_REFERENCE_SEED + 1), reference
        ):
            return diagnosis(*NOT_INDEPENDENT)
        return CORRECT

    def _compare(self, pooled: np.ndarray, solved: Solved) -> tuple[bool, bool]:
        """Whether the two halves differ in the bulk, and whether they differ at an edge."""
        views = [*_views(pooled), *(call_by_name(view, solved, pooled) for view in self.views)]
        gap, run = thresholds(len(views))
        overhangs = False
        for view in views:
            first, second = ascending(view[:DRAWS]), ascending(view[DRAWS:])
            lead = math.ceil(gap * DRAWS) - 1
            for one, other in ((first, second), (second, first)):
                # One distribution function leads by more than `lead` draws somewhere.
                if (one[lead:] < other[:-lead]).any():
                    return True, overhangs
                overhangs |= bool(one[run - 1] < other[0] or one[-run] > other[-1])
        return False, overhangs


def _views(pooled: np.ndarray) -> Iterator[np.ndarray]:
    yield from pooled.T
    width = pooled.shape[1]
    if width == 1:
        return
    # Pooled quartiles treat the two samples alike, so the bound still holds.
    quartiles = len(pooled) * np.arange(1, 4) // 4
    lower, centre, upper = np.transpose([ascending(column)[quartiles] for column in pooled.T])
    scaled = (pooled - centre) / np.where(upper > lower, upper - lower, 1)
    yield np.sum(scaled**2, axis=1)
    pairs = combinations(range(width), 2) if width <= _ALL_PAIRS_UP_TO else pairwise(range(width))
    for i, j in pairs:
        yield pooled[:, i] - pooled[:, j]
        yield scaled[:, i] + scaled[:, j]
        yield scaled[:, i] * scaled[:, j]
