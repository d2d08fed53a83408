"""A user's model of the data: its log likelihood, and quadrature rules for averages under it.

Parameters have shape (d, m). Data and weights have shape (m, nodes, observations).
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from priorlab.derive.freezing import family_of, joined
from priorlab.numerics.calling import Batcher, UserFunction, at_one_point, describe, slip_behind
from priorlab.priors.foreign import is_discrete, is_distribution

_NODES = 48  # of the tanh-sinh rule at first; a multiple of 3, so that thirds can be compared
_REHEARSED = 24  # points, at which arrays must agree with single numbers
_SPAN = 3  # of its variable, which reaches quantiles of 1e-14
_SAME_END = 1e-14  # relative: an end of the data's range that moves less has only been rounded
_SPENT, _LAST_TERMS = 1e-13, 8  # a sum over counts stops once so many terms are each this rare
_LARGEST_COUNT = 1e13  # beyond this, scipy's logpmf has no digits left
_STRIDES_ACROSS, _STRIDES_CLEAR = 4, 32  # between the quartiles, and from either to its end
_FINER = 25  # times as many terms at the second level
# Distances from the median: every integer at first, and then ever fewer, for a heavy tail.
_MARKS: np.ndarray = np.unique(np.append(np.arange(300), np.round(300 * 1.004 ** np.arange(8000))))
_CELL_EDGES = np.concatenate([[0], (_MARKS[1:] + _MARKS[:-1]) / 2, _MARKS[-1:]])
_RUNS = np.split(np.arange(len(_MARKS)), [32, 64, 128, *range(384, len(_MARKS), 512)])


def as_model(model: Any, examples: np.ndarray, names: Sequence[str]) -> "Distributions | Outcomes":
    """Try the model on some parameters, and require that it be regular."""
    try:
        first: Any = at_one_point(model, list(examples[:, 0])) if callable(model) else None
    except Exception as error:
        raise ValueError(
            f"The model raised {type(error).__name__} at {describe(examples[:, 0], names)}: "
            f"{error}{slip_behind(error)}"
        ) from error
    if isinstance(first, (list, tuple, np.ndarray)) or type(first).__name__ == "multinomial_frozen":
        chosen: Any = Outcomes(model, len(getattr(first, "p", first)))
    elif is_distribution(first) and hasattr(first, "support"):
        chosen = Distributions(model, first)
    else:
        raise ValueError(
            "The model must be a function of the parameter that returns a distribution, such as "
            "lambda rate: scipy.stats.poisson(rate), or a list of the outcomes' probabilities."
        )
    require_defined(chosen, examples, names)
    return chosen


def require_defined(
    model: "Distributions | Outcomes", theta: np.ndarray, names: Sequence[str] = ()
) -> None:
    if theta.size and not (defined := model.defined(theta)).all():
        place = describe(theta[:, ~defined][:, 0], names)
        place = place.partition(" = ")[2] if len(theta) == 1 else place
        raise ValueError(
            f"The model is not defined when its parameter is {place}. The range (support) must "
            "hold only values that the distribution allows."
        )


class Outcomes:
    """A model that lists the probability of each outcome."""

    finest, observations, discrete = 0, 1, True

    def __init__(self, model: Callable[..., Any], count: int) -> None:
        def listed(*theta: Any) -> Any:
            result = model(*theta)
            return getattr(result, "p", result)

        self._chances = UserFunction(listed, "The model", count, undefined_is_nan=True)

    def defined(self, theta: np.ndarray) -> np.ndarray:
        chances = self._chances(theta)
        return (chances >= 0).all(axis=0) & np.isclose(chances.sum(axis=0), 1)

    def log_likelihood(self, theta: np.ndarray, data: np.ndarray) -> np.ndarray:
        return np.log(self._chances(theta).T[:, :, None])

    def typical(self, theta: np.ndarray) -> np.ndarray:
        return self._chances(theta).T[:, :, None]

    def rule(self, theta: np.ndarray, level: int) -> tuple[np.ndarray, np.ndarray]:
        return (weights := self.typical(theta)), weights


class Distributions:
    """A model that returns a scipy distribution or a prior, or an array of independent ones."""

    def __init__(self, model: Callable[..., Any], example: Any) -> None:
        self._model, self.example, self._batcher = model, example, Batcher("The model")
        self.discrete = is_discrete(example)
        self.finest = 1 if self.discrete else 6
        self._quantile = "ppf" if hasattr(example, "ppf") else "icdf"
        self.observations = np.size(example.logpmf(0) if self.discrete else example.logpdf(0.5))
        self._low, self._high = (np.ravel(end) for end in example.support())

    def defined(self, theta: np.ndarray) -> np.ndarray:
        def ends(member: Any, zeros: np.ndarray) -> np.ndarray:
            low, high = member.support()
            return zeros + np.where(np.arange(2)[:, None], high, low)

        few = theta[:, np.linspace(0, theta.shape[1] - 1, _REHEARSED, dtype=int)]
        self.apply(self._log_chance, few, self.typical(few), rehearse=True)
        found = self.apply(ends, theta, np.zeros((theta.shape[1], 2, self.observations)))
        defined = ~np.isnan(found).any(axis=(1, 2))
        if not np.allclose(found[defined], found[defined][:1], rtol=_SAME_END, atol=0):
            raise ValueError(
                "The support of the data moves with the parameter, so the model is not regular "
                "and has no Fisher information. Argue from a symmetry, with pl.invariant_prior."
            )
        return defined

    def apply(
        self, ask: Callable[..., Any], theta: np.ndarray, data: np.ndarray, rehearse: bool = False
    ) -> np.ndarray:
        """Return ``ask(distribution, data)`` for each column of parameters."""

        def together(columns: Any) -> Any:
            member = self._model(*(column[:, None, None] for column in columns[1:]))
            return np.broadcast_to(ask(member, columns[0]), data.shape)

        def singly(point: Any) -> Any:
            member = self._member(point[1:])
            with suppress(ValueError, ArithmeticError):
                if member is not None:
                    return np.broadcast_to(ask(member, point[0]), data.shape[1:])
            return np.full(data.shape[1:], math.nan)

        def in_turn(columns: Any) -> Any:
            if family_of(self.example) is None:
                return None
            points = np.array(columns[1:])
            # The search for quantiles asks about each point many times in a row.
            starts = np.flatnonzero(np.diff(points, prepend=math.nan).any(axis=0))
            members = [self._member(point) for point in zip(*points[:, starts], strict=True)]
            member = joined(members, np.diff(starts, append=points.shape[1]))
            return member and np.broadcast_to(ask(member, columns[0]), columns[0].shape)

        run = self._batcher.rehearse if rehearse else self._batcher
        return run(together, singly, [data, *theta], in_turn)

    def _member(self, point: Sequence[float]) -> Any:
        try:
            return self._model(*point)
        except (ValueError, ArithmeticError):  # A long step may reach past the range.
            return None

    def _log_chance(self, member: Any, data: np.ndarray) -> np.ndarray:
        return member.logpmf(data) if self.discrete else member.logpdf(data)

    def log_likelihood(self, theta: np.ndarray, data: np.ndarray) -> np.ndarray:
        return self.apply(self._log_chance, theta, data)

    def typical(self, theta: np.ndarray) -> np.ndarray:
        """The quartiles of the data."""
        return self._quantiles(theta, np.array([0.25, 0.5, 0.75]))

    def _quantiles(self, theta: np.ndarray, u: np.ndarray) -> np.ndarray:
        shares = np.broadcast_to(u[:, None], (theta.shape[1], len(u), self.observations))
        inverse = getattr(family_of(self.example), "_ppf", None)
        if getattr(inverse, "__qualname__", "") != "rv_generic._ppf" or self.observations > 1:
            return self.apply(lambda member, at: getattr(member, self._quantile)(at), theta, shares)
        # With no formula, scipy would solve for one quantile at a time. Solve for all at once.
        from scipy.optimize.elementwise import bracket_root, find_root

        def miss(x: np.ndarray, share: np.ndarray, *parameters: np.ndarray) -> np.ndarray:
            at = np.array([np.broadcast_to(p, x.shape).ravel() for p in parameters])
            below = self.apply(lambda member, data: member.cdf(data), at, x.reshape(-1, 1, 1))
            return below.reshape(x.shape) - share

        given = (shares, *theta[:, :, None, None])
        bracket = bracket_root(miss, 0.0, args=given, factor=16, maxiter=50).bracket
        return find_root(miss, bracket, args=given, tolerances={"xrtol": 1e-10}).x

    def rule(self, theta: np.ndarray, level: int) -> tuple[np.ndarray, np.ndarray]:
        """Return data and their weights. A higher level, up to `finest`, has more of them."""
        if self.discrete:
            return self._counts(theta, level)
        count = _NODES << level  # the tanh-sinh rule, over the quantiles
        v = _SPAN * ((2 * np.arange(count) + 1) / count - 1)
        u = 1 / (1 + np.exp(-math.pi * np.sinh(v)))
        weights = u * (1 - u) * np.cosh(v)
        data = self._quantiles(theta, u)
        return data, np.broadcast_to(weights[:, None] / weights.sum(), data.shape)

    def _counts(self, theta: np.ndarray, level: int) -> tuple[np.ndarray, np.ndarray]:
        """The trapezoidal rule over whole numbers, outwards from the median until they die away."""
        if (self._high - self._low).max() < len(_RUNS[0]):
            steps = np.arange((self._high - self._low).max() + 1)[:, None]
            data = self._low + steps + np.zeros((theta.shape[1], 1, self.observations))
            return data, np.exp(self.log_likelihood(theta, data))
        lower, median, upper = np.split(self.typical(theta), 3, axis=1)
        median = np.where(abs(median) < _LARGEST_COUNT, median, math.nan)
        # Skipping terms keeps many digits for a smooth peak, but not for one that an end cuts.
        clearance = np.minimum(lower - self._low, self._high - upper)
        longest = np.minimum((upper - lower) / _STRIDES_ACROSS, clearance / _STRIDES_CLEAR)
        stride = np.maximum(longest // _FINER**level, 1)
        found = []
        for end, direction in ((self._low, -1), (self._high, 1)):
            limit = abs(end - median)
            for run in _RUNS:
                data = median + direction * np.minimum(stride * _MARKS[run, None], limit)
                # A sparse term stands for its neighbours, but only for those that are in the range.
                cells = np.minimum(stride * _CELL_EDGES[run[0] : run[-1] + 2, None], limit + 0.5)
                weights = np.diff(cells, axis=1) * np.exp(self.log_likelihood(theta, data))
                # The first terms count however rare, since they may hold all the information.
                needed = ~(weights <= (_SPENT if run[0] else 0)).all(axis=(0, 2))
                found.append((data[:, needed], weights[:, needed]))
                if not (weights[:, -_LAST_TERMS:] > _SPENT).any():
                    break
        data, weights = (np.concatenate(part, axis=1) for part in zip(*found, strict=True))
        return data, weights
