"""Two different priors on parameters that come in order."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from priorlab.numerics.arithmetic import Values, clip, log, zero_unless
from priorlab.priors.base import Prior
from priorlab.priors.foreign import as_prior
from priorlab.priors.joint import Joint
from priorlab.priors.points import Columns, name_columns
from priorlab.priors.powers import Uniform


def ordered(prior: Any, n: int, names: Sequence[str] | None = None) -> Joint:
    r"""Make the prior of `n` independent draws, sorted so that x1 < x2 < ... < xn.

    .. math:: p(x_1, \dots, x_n) = n! \prod_j p(x_j)

    Nothing is rejected: each value comes from its exact conditional, given the one before.

    Parameters
    ----------
    prior : Prior or scipy distribution
        The prior of each value before sorting.
    n : int
        The number of parameters.
    names : sequence of str, optional
        In place of ``x1`` to ``xn``.

    Examples
    --------
    >>> three = pl.ordered(pl.Uniform(0, 1), 3)
    >>> three.pdf([[0.1, 0.5, 0.7], [0.5, 0.1, 0.7]])
    array([6., 0.])
    """
    return Ordered(as_prior(prior), name_columns(n, names))


def nested_uniform(n: int, high: float = 1, names: Sequence[str] | None = None) -> Joint:
    r"""Make the prior in which each parameter is uniform below the last: high > x1 > x2 > ... > 0.

    .. math:: p(x_1, \dots, x_n) = \frac{1}{\text{high} \cdot x_1 \cdots x_{n-1}}

    It expects each value to be half the one before. For a prior that is flat over the ordered
    region, use `ordered`.

    Parameters
    ----------
    n : int
        The number of parameters.
    high : float
        The upper limit of the first.
    names : sequence of str, optional
        In place of ``x1`` to ``xn``.

    Examples
    --------
    >>> pl.nested_uniform(3).from_unit([0.5, 0.5, 0.5])
    array([0.5  , 0.25 , 0.125])
    """
    return NestedUniform(name_columns(n, names), high)


class Ordered(Joint):
    prior: Prior

    def __init__(self, prior: Prior, names: tuple[str, ...]) -> None:
        if prior._shape:
            raise ValueError("ordered needs one prior, with single numbers for its parameters.")
        vars(self).update(names=names, prior=prior)

    def _logpdf(self, columns: Columns) -> Values:
        total = math.lgamma(len(columns) + 1) + self.prior._sum_of_log_factors(columns)
        possible = True
        for lower, upper in pairwise(columns):
            possible &= lower <= upper
        return zero_unless(possible, total)

    def _draw(self, most: int, generator: np.random.Generator) -> Columns:
        # The greatest of the k values still to come lies a share u^(1/k) of the way up their room.
        columns, room = [], np.ones(most)
        for k in range(len(self.names), 0, -1):
            shares = generator.random(most)
            shares **= 1 / k
            room *= shares
            columns.append(self.prior._quantile(room))
        return columns[::-1]

    def _from_unit(self, units: Columns) -> Columns:
        columns, share = [], 0.0
        for j, u in enumerate(units):
            share = share + (1 - share) * _least_of(len(units) - j, u)
            columns.append(self.prior._quantile(share))
        return columns

    def _to_unit(self, columns: Columns) -> Columns:
        units, previous = [], 0.0
        for j, column in enumerate(columns):
            share = self.prior.cdf(column)
            step = clip((share - previous) / np.maximum(1 - previous, 1e-300), 0.0, 1.0)
            units.append(-np.expm1((len(columns) - j) * np.log1p(-step)))
            previous = share
        return units

    def __repr__(self) -> str:
        return f"ordered({self.prior!r}, {len(self.names)})"

    def _repr_markdown_(self) -> str:
        return f"{len(self.names)} independent draws from `{self.prior!r}`, in increasing order."


def _least_of(k: int, u: Values) -> Values:
    """Find 1 - (1 - u)^(1/k), the quantile of the least of k uniforms, even for a tiny u."""
    if k > 2:
        return -np.expm1(np.log1p(-u) / k)
    return u if k == 1 else u / (1 + (1 - u) ** 0.5)


class NestedUniform(Joint):
    high: float

    def __init__(self, names: tuple[str, ...], high: float) -> None:
        vars(self).update(names=names, high=float(Uniform(0, high).high))

    def _logpdf(self, columns: Columns) -> Values:
        total, possible = 0.0, columns[-1] >= 0
        for limit, column in pairwise([self.high, *columns]):
            total -= log(limit)
            possible &= (column <= limit) & (limit > 0)
        return zero_unless(possible, total)

    def _from_unit(self, units: Columns) -> Columns:
        return list(self.high * np.cumprod(units, axis=0))

    def _to_unit(self, columns: Columns) -> Columns:
        return [column / limit for limit, column in pairwise([self.high, *columns])]

    def __repr__(self) -> str:
        return f"nested_uniform({len(self.names)}, high={self.high:g})"

    def _repr_markdown_(self) -> str:
        return (
            f"{len(self.names)} parameters, the first uniform between 0 and {self.high:g} and "
            "each of the others uniform between 0 and the one before."
        )
