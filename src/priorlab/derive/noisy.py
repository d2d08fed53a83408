"""Normalise a density that comes from finite differences, and so fails far from its own scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from priorlab.numerics.ranges import Interval, as_intervals, stretches
from priorlab.numerics.table import NO_POINTS, LogDensity, Table, trusted_part
from priorlab.priors.numerical import PILE_UP, NumericalPrior

ACCURACY = 1e-4  # of Jeffreys' prior, and of any derived prior on several parameters
_SHORT = -6, 6  # in t: two panels
_MOST_PARAMETERS = 3  # a table over a fourth would take minutes


class NoSignalError(ValueError):
    """The density stands above its own noise nowhere in the range."""


def as_box(support: Any) -> list[Interval]:
    box = as_intervals(support)
    if len(box) > _MOST_PARAMETERS:
        raise ValueError(
            f"A prior can be derived for up to {_MOST_PARAMETERS} parameters, but the support has "
            f"{len(box)}. Derive independent parts one by one, and combine them with pl.Joint."
        )
    return box


def parameter_names(arguments: Sequence[str], count: int) -> tuple[str, ...]:
    known = len(arguments) >= count
    return tuple(arguments[:count] if known else (f"x{i + 1}" for i in range(count)))


def normalise_noisy(
    function: LogDensity,
    interval: Interval,
    origin: str,
    accuracy: float,
    depth: float,
    witnesses: np.ndarray = NO_POINTS,
    suspects: np.ndarray = NO_POINTS,
) -> NumericalPrior:
    """Tabulate the part that keeps its digits, and continue it with power laws.

    `suspects` are places that may hold probability however far they lie from the rest.
    """
    sides, witnesses = stretches([interval]), np.append(witnesses, suspects)
    parts = [trusted_part(function, side, accuracy, suspects) for side in sides]
    if not any(parts):
        raise NoSignalError
    # A side with no signal keeps a short table, whose noise the prior then weighs.
    tables = [
        Table(function, part or side.between(*_SHORT), accuracy / PILE_UP, depth, witnesses)
        for part, side in zip(parts, sides, strict=True)
    ]
    return NumericalPrior(function, tables, origin, accuracy)
