"""The factors of a joint prior that a user's function makes afresh at every point."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from priorlab.numerics.arithmetic import Values
from priorlab.priors.base import CollapsedRangeError, ParameterError, Prior
from priorlab.priors.factors import Factor, where_possible
from priorlab.priors.foreign import as_prior
from priorlab.priors.points import BLOCK, Columns
from priorlab.priors.rule import Rule
from priorlab.priors.scipy_priors import RejectedError, ScipyPrior
from priorlab.priors.truncation import SeparateCasesError

_QUARTILES = 0.25, 0.5, 0.75
_NUDGE = 2.0**-40  # a step that is tiny, and yet is not lost to rounding
_SHRUNK = 1e-4  # a disc's chord shrinks only as the square root of the step
_SHORT_LOOP = 16  # up to this many members, floats are quicker than an array


class ShapeError(ParameterError):
    """A function returned an array of priors that does not match its parameter."""


class Conditional(Factor):
    """The prior on one parameter, given its parents.

    In the private methods, `given` is the factor's own columns followed by its parents', and
    `method` is the prior's ``_log_factor``, ``_quantile`` or ``cdf``. A result for many points has
    them along its first axis.
    """

    _shape: tuple[int, ...] = ()

    def __init__(self, writes: list[int], rule: Rule) -> None:
        self.writes, self.reads, self.rule = writes, rule.reads, rule
        self._own: int | slice = writes[0]
        self._given: Callable[[Columns], Any] = itemgetter(*writes, *rule.reads)
        if len(writes + rule.reads) == 1:  # it would return the column bare
            self._given = itemgetter(slice(writes[0], writes[0] + 1))
        self._inner_point: Sequence[float] | None = None

    def log_density(self, columns: Columns, so_far: Values) -> Values:
        given = self._given(columns)
        if isinstance(given[0], float):
            return self._singly("_log_factor", given)
        return where_possible(partial(self._batch, "_log_factor"), given, so_far, -math.inf)

    def from_unit(self, columns: Columns) -> None:
        given = self._given(columns)
        apply = self._singly if isinstance(given[0], float) else self._batch
        columns[self._own] = apply("_quantile", given)

    def to_unit(self, columns: Columns, units: Columns) -> None:
        given = self._given(columns)
        apply = self._singly if isinstance(given[0], float) else self._batch
        units[self._own] = apply("cdf", given)

    def rehearse(self, columns: Columns, generator: np.random.Generator) -> None:
        given = self._given(columns)
        # Only on the rim of the parents' range, which these points miss, may a range collapse.
        for point in np.array(given).T[:, len(self.writes) :].tolist():
            try:
                self.period, self._inner_point = self._prior_at(point)._period, point
            except (CollapsedRangeError, ShapeError) as error:
                raise type(error)(self._blame(point, error)) from None
        columns[self._own] = self._batch("_quantile", given, rehearse=True)

    def _batch(self, method: str, given: Sequence[np.ndarray], rehearse: bool = False) -> Values:
        together, singly = partial(self._together, method), partial(self._singly, method)
        return self.rule.in_batch(together, singly, given, rehearse).T

    def _together(self, method: str, given: Sequence[np.ndarray]) -> np.ndarray:
        count = len(self.writes)
        try:
            prior = self._priors_at(given[count:])
        except (CollapsedRangeError, SeparateCasesError) as error:
            # A few awkward points must not send the whole batch the slow way.
            awkward = error.where.reshape(given[0].shape)
            usual = self._together(method, [column[~awkward] for column in given])
            result = np.empty(awkward.shape + usual.shape[1:])
            result[~awkward] = usual
            if isinstance(error, CollapsedRangeError):
                np.copyto(result.T, np.ravel(_when_collapsed(method, error)), where=awkward)
            else:
                points = np.array(given).T[awkward].tolist()
                result[awkward] = [self._singly(method, point) for point in points]
            return result
        return self._apply(prior, method, given[:count])

    def _priors_at(self, parents: Sequence[np.ndarray]) -> Prior:
        return as_prior(self.rule.call(parents))

    def _apply(self, prior: Prior, method: str, own: Sequence[np.ndarray]) -> np.ndarray:
        return _spread(getattr(prior, method)(own[0]), own[0])

    def _singly(self, method: str, given: Sequence[float]) -> Values:
        try:
            return getattr(self._prior_at(given[1:]), method)(given[0])
        except CollapsedRangeError as collapse:
            return float(_when_collapsed(method, collapse))
        except ValueError as error:
            raise ValueError(self._blame(given[1:], error)) from error

    def _prior_at(self, point: Sequence[float]) -> Prior:
        try:
            prior = as_prior(self.rule.call(point))
        except RejectedError as error:
            raise self._collapse_at(np.array(point)) or error from None
        if prior._shape and prior._shape != self._shape:
            raise ShapeError(
                f"It gives an array of priors of shape {prior._shape}. For one parameter give one "
                "prior, and for n parameters give n priors or one to pl.repeated(..., n)."
            )
        return prior

    def _collapse_at(self, point: np.ndarray) -> CollapsedRangeError | None:
        """Approach a point from inside the range, to see if the prior shrinks to one value."""
        if self._inner_point is None:
            return None
        shares = np.reshape(_QUARTILES, (-1, *(1,) * len(self._shape)))
        with suppress(ValueError):
            near, further, inner = (
                as_prior(self.rule.call(point + step * (self._inner_point - point))).ppf(shares)
                for step in (_NUDGE, 2 * _NUDGE, 1)
            )
            if np.all(np.ptp(near, axis=0) < _SHRUNK * np.ptp(inner, axis=0)):
                return CollapsedRangeError("Its range is empty.", True, (2 * near - further)[1])
        return None

    def _blame(self, point: Sequence[float], error: Exception) -> str:
        where = f" at {self.rule.describe(point)}" if self.reads else ""
        return f"{self.rule.role} fails{where}. {error}"


class Siblings(Conditional):
    """Neighbouring parameters that have the same rule, and so need only one call of it."""

    def __init__(self, writes: list[int], rule: Rule) -> None:
        super().__init__(writes, rule)
        self._own = slice(writes[0], writes[-1] + 1)

    def _apply(self, prior: Prior, method: str, own: Sequence[np.ndarray]) -> np.ndarray:
        if method == "_log_factor":
            return _spread(prior._sum_of_log_factors(own), own[0])
        # Each result goes into its row while it is still in the cache.
        values = np.empty((len(own), *own[0].shape))
        for row, column in zip(values, own, strict=True):
            row[:] = getattr(prior, method)(column)
        return np.moveaxis(values, 0, -1)

    def _singly(self, method: str, given: Sequence[float]) -> Values:
        count = len(self.writes)
        own = given[:count]
        try:
            prior = self._prior_at(given[count:])
            if prior._shape or count > _SHORT_LOOP or isinstance(prior, ScipyPrior):
                with np.errstate(all="ignore"):
                    values = np.full(count, getattr(prior, method)(np.array(own))).tolist()
            elif method == "_log_factor":
                return prior._sum_of_log_factors(own)
            else:
                values = list(map(getattr(prior, method), own))
        except CollapsedRangeError as collapse:
            values = np.full(count, _when_collapsed(method, collapse)).tolist()
        except ValueError as error:
            raise ValueError(self._blame(given[count:], error)) from error
        return sum(values) if method == "_log_factor" else values


class Repeated(Siblings):
    """The members of `repeated`, whose rule may give each a prior of its own."""

    def __init__(self, writes: list[int], rule: Rule) -> None:
        super().__init__(writes, rule)
        self._shape = (len(writes),)

    def _priors_at(self, parents: Sequence[np.ndarray]) -> Prior:
        return as_prior(self.rule.row_by_row(parents))

    def _apply(self, prior: Prior, method: str, own: Sequence[np.ndarray]) -> np.ndarray:
        if prior._shape[-1:] in ((), (1,)) and len(own) * len(own[0]) > BLOCK:
            # One member at a time keeps the temporaries in the cache.
            return super()._apply(prior, method, [column[:, None] for column in own])[:, 0]
        table = np.array(own).T
        values = _spread(getattr(prior, method)(table), table)
        return values.sum(axis=1) if method == "_log_factor" else values


def _spread(values: Values, like: np.ndarray) -> np.ndarray:
    return values if np.shape(values) == like.shape else np.broadcast_to(values, like.shape)


def _when_collapsed(method: str, collapse: CollapsedRangeError) -> Values:
    """A range of no width has one possible value and encloses no probability."""
    return {"_quantile": collapse.point, "cdf": 0.5, "_log_factor": -math.inf}[method]
