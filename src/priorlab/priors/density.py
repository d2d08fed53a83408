"""One face for everything that can serve as a density, and the prior that normalises it."""

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from priorlab.numerics.arithmetic import Values, as_floats, log
from priorlab.numerics.calling import UserFunction, argument_names, describe
from priorlab.numerics.derivatives import EPSILON
from priorlab.numerics.ranges import (
    DECADES,
    Interval,
    as_interval,
    irregular,
    scan,
    stretches,
    within,
)
from priorlab.numerics.table import NO_POINTS
from priorlab.priors.base import Prior
from priorlab.priors.foreign import as_prior, is_distribution
from priorlab.priors.joint import Joint
from priorlab.priors.numerical import TOLERANCE, NumericalPrior

_BLOCKS = 16  # numpy reports overflow for a whole array, so doubtful points are tried in groups
_QUANTILES = 64  # landmarks of a prior: each peak that holds 3% of it gets one
_LOST, _NEARLY_TINY = 1e-7, 10  # a tail that holds the first must start this far above underflow
_REMOTE_DECADES = 8  # nearer to 1, only a power beyond the 38th can underflow
_CLOSE, _APART = 1e-10, 1e-5  # relative steps far below and far above what float32 resolves
_SLOPING, _FEWEST_SLOPING = 1e-7, 10  # a relative change over the longer step; points that show it
_NEARLY_ALL = 0.9  # of those points are level over the shorter step, if the function is a staircase
_ROUNDINGS = 30  # of the function's own floats: a table can follow it no more closely

Result = TypeVar("Result")


class Density:
    """A density, normalised or not, whose methods take one array for each coordinate.

    Attributes
    ----------
    source
        The prior, joint prior or function behind it.
    names : list of str
        Its arguments, if they are known.
    accuracy : float
        The relative error of a prior that was itself found numerically.
    floats : np.finfo
        The kind of float that it computes in: see `measure_precision`.
    """

    def __init__(self, source: Prior | Joint | Callable[..., Any]) -> None:
        self.source, self.accuracy = source, getattr(source, "accuracy", 0.0)
        self.floats: Any = np.finfo(float)
        self._measured = isinstance(source, (Prior, Joint))
        self._kept: dict[Hashable, Any] = {}
        if isinstance(source, (Prior, Joint)):
            self.names = list(source.names) if isinstance(source, Joint) else ["x"]
        else:
            self.names, self._function = argument_names(source), UserFunction(source, "The density")

    def kept(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Do some work that depends on this density and on `key` alone, once for all maps."""
        if key not in self._kept:
            self._kept[key] = work()
        return self._kept[key]

    def pdf(self, *coordinates: ArrayLike) -> Values:
        """Return the density. A value that is negative or NaN raises a ValueError."""
        if isinstance(self.source, (Prior, Joint)):
            return np.exp(self.logpdf(*coordinates))
        arrays = np.broadcast_arrays(*(np.asarray(x, dtype=float) for x in coordinates))
        points = np.array([array.ravel() for array in arrays])
        values = self._watched(points)[0]
        self._refuse(~(values >= 0), values, points)
        return as_floats(values.reshape(arrays[0].shape))

    def logpdf(self, *coordinates: ArrayLike) -> Values:
        """Return the natural logarithm of the density."""
        if isinstance(self.source, Prior):
            return self.source.logpdf(*coordinates)
        if isinstance(self.source, Joint):
            return self.source.logpdf(dict(zip(self.names, coordinates, strict=True)))
        with np.errstate(divide="ignore"):
            return log(self.pdf(*coordinates))

    def probe(self, points: np.ndarray, forgiving: bool = False) -> np.ndarray:
        """Return ln p at points (d, n) of the range, with NaN wherever it cannot be known.

        If `forgiving`, that includes a denominator that rounds to zero, as exp(x) - 1 does near 0.
        """
        if isinstance(self.source, (Prior, Joint)):
            doubtful = getattr(self.source, "doubtful", lambda *_: False)
            return np.where(doubtful(*points), math.nan, self.logpdf(*points))
        values, lost = self._watched(points)
        if values.size and 0 < values.min() <= values.max() < math.inf:
            return np.log(values)
        if (poles := values == math.inf).any():  # A probe may land on a pole by chance.
            values[poles] = self._watched(points[:, poles] * (1 + 4 * EPSILON))[0]
        unknown = (values == math.inf) & (forgiving and np.isfinite(values).any())
        if unknown.any():
            unknown &= "divide by zero" in self._watched(points[:, unknown], divide="call")[1]
        odd = np.flatnonzero(~unknown & ~np.isfinite(values) | (values == 0) & ("overflow" in lost))
        if lost and odd.size:
            by_size = odd[_oddness(points[:, odd]).argsort()]
            for rows in np.array_split(by_size, min(_BLOCKS, odd.size)):
                lost = self._watched(points[:, rows])[1]
                unknown[rows] = ("overflow" in lost) | (bool(lost) & (values[rows] != 0))
        self._refuse(~((values >= 0) & (values < math.inf) | unknown), values, points)
        return log(np.where(unknown, math.nan, values))

    def loses_a_factor(self, points: np.ndarray) -> np.ndarray:
        """Tell where a high power underflows though the product need not, as in x**8 * x**-19.

        That happens only far from 1, and stops nearer in, which a narrow peak's underflow does not.
        """
        lost = np.zeros(points.shape[1], bool)
        remote = np.flatnonzero(abs(np.log10(abs(points))).max(axis=0) > _REMOTE_DECADES)
        if remote.size and not isinstance(self.source, (Prior, Joint)):
            by_size = remote[_oddness(points[:, remote]).argsort()]
            for rows in np.array_split(by_size, min(_BLOCKS, remote.size)):
                if "underflow" in self._watched(points[:, rows])[1]:
                    nearer = np.sign(points[:, rows]) * abs(points[:, rows]) ** 0.25
                    with suppress(ValueError):  # It may be outside the range.
                        lost[rows] = not self._watched(nearer)[1]
        return lost

    def _watched(self, points: np.ndarray, divide: Any = "ignore") -> tuple[np.ndarray, list[str]]:
        """Call the function, and list the kinds of overflow and underflow that numpy met."""
        lost: list[str] = []
        with np.errstate(
            all="call", invalid="ignore", divide=divide, call=lambda k, _: lost.append(k)
        ):
            return self._function(points)[0], lost

    def _refuse(self, invalid: np.ndarray, values: np.ndarray, points: np.ndarray) -> None:
        if invalid.any():
            index = np.flatnonzero(invalid)[_oddness(points[:, invalid]).argmin()]
            value = values[index]
            fault = "negative" if value < 0 else "infinite" if value > 0 else "NaN (not a number)"
            raise ValueError(
                f"The density is {fault} at {describe(points[:, index], self.names)}. It must be "
                "a finite number, zero or more, all over its range: check the formula, and the "
                "range (support)."
            )

    def measure_precision(self, points: np.ndarray) -> None:
        """Notice single precision, in which a smooth function is a staircase to finer floats."""
        if not self._measured:
            self._measured = True
            here, close, apart = (self._watched(points * (1 - k))[0] for k in (0, _CLOSE, _APART))
            slopes = abs(apart / here - 1) > _SLOPING
            if slopes.sum() >= _FEWEST_SLOPING and (close == here)[slopes].mean() > _NEARLY_ALL:
                self.floats = np.finfo(np.float32)

    def landmarks(self) -> np.ndarray:
        """Points where a prior knows its probability to be, however narrow the peak."""
        if not isinstance(self.source, Prior):
            return NO_POINTS
        detail = self.source.detail() if isinstance(self.source, NumericalPrior) else NO_POINTS
        return np.append(self.source.ppf(irregular(_QUANTILES)), detail)

    def log_values(self, x: np.ndarray) -> np.ndarray:
        """Return ln p for the normaliser, which wants a prior's best guess and no subnormals.

        It refuses a gap of NaN unless there is no probability to speak of on either side.
        """
        if isinstance(self.source, Prior):
            return self.source.logpdf(x)
        log_p = self.probe(x[None], forgiving=True)
        return np.where(log_p < math.log(self.floats.tiny), -math.inf, log_p)

    def require_no_underflow(self, prior: NumericalPrior) -> None:
        """Refuse a prior made from this density if underflow has cut off part of it."""
        if isinstance(self.source, Prior):
            return
        x = prior.ppf([_LOST, 0.5, 1 - _LOST])
        x = x[within(x, prior.pieces) & (abs(x) < 10.0**DECADES)]
        with np.errstate(all="ignore"):
            values = self._watched(x[None])[0]
        if (faint := (values > 0) & (values < _NEARLY_TINY * self.floats.tiny)).any():
            raise ValueError(
                f"The density is too small for a float near {describe(x[faint][0], self.names)}, "
                "where it still matters. Write it as np.exp(its logarithm + a constant), or give "
                "a distribution."
            )

    def tolerance_on(self, pieces: list[Interval]) -> float:
        """How closely a table can follow this density of one variable."""
        sides, u = stretches(pieces), irregular(2 * _QUANTILES)
        x = np.ravel([spread(u) for side in sides for spread in (side.body, side.extremes)])
        with np.errstate(all="ignore"):
            self.measure_precision(x[None])
        return max(TOLERANCE, _ROUNDINGS * float(self.floats.eps), self.accuracy)

    def normalised(self, pieces: list[Interval]) -> NumericalPrior:
        def attempt() -> NumericalPrior | ValueError:
            hints, tolerance = np.append(scan(pieces), self.landmarks()), self.tolerance_on(pieces)
            try:
                prior = NumericalPrior.from_log_density(
                    self.log_values, pieces, "normalised density", hints, tolerance
                )
                if prior.least_tabulated() < math.log(self.floats.tiny) / 2:
                    self.require_no_underflow(prior)
            except ValueError as error:
                return error
            return prior

        if isinstance(outcome := self.kept(("normalised", *pieces), attempt), ValueError):
            raise outcome
        return outcome


def _oddness(points: np.ndarray) -> np.ndarray:
    """How far points are from an everyday size."""
    return abs(np.log(abs(points) + math.ulp(0))).sum(axis=0)


def as_density(candidate: Any) -> Density:
    """Turn a prior, a scipy distribution or a plain function into a density on arrays.

    The function may be written for single numbers, with ``math`` and ``if``, and may return a
    constant or a list. The result remembers what a check learns of it, so the function must not
    change afterwards.

    Examples
    --------
    >>> from priorlab.invariance import as_density
    >>> as_density(lambda x: 1 / x if x > 1 else 0).pdf([0.5, 2, 4])
    array([0.  , 0.5 , 0.25])
    """
    if isinstance(candidate, Density):
        return candidate
    if is_distribution(candidate):
        prior = as_prior(candidate)
        if prior._shape:
            raise ValueError(f"{prior!r} is an array of priors. Give it single numbers.")
        return Density(prior)
    if isinstance(candidate, Joint) or (callable(candidate) and not isinstance(candidate, type)):
        return Density(candidate)
    raise ValueError(
        "A density must be a prior such as pl.Uniform(0, 1), a scipy distribution, or a function "
        f"such as lambda x: 1 / x, but this is {candidate!r:.60}."
    )


def from_density(function: Any, support: Interval) -> Prior:
    r"""Normalise a density of one variable numerically, to make a prior of it.

    .. math:: p(x) = f(x) \Big/ \int f(x')\, dx'

    It finds every feature wider than 1% of its distance from zero (between 1e-40 and 1e40), or
    than 1e-4 of a finite range. The function is tabulated at once, and not called again. Where
    it has fallen by more than 200 decades, `logpdf` is only rough.

    Parameters
    ----------
    function : callable
        The density f, up to a factor. It may be written for single numbers.
    support : (low, high)
        The range. It may be infinite if the integral is not.

    Raises
    ------
    ValueError
        If the density is negative, is improper, or cannot be integrated to 1e-4.

    Examples
    --------
    >>> inclination = pl.from_density(np.sin, (0, np.pi))
    >>> round(inclination.cdf(np.pi / 3), 6)
    0.25
    """
    density = as_density(function)
    if len(density.names) > 1:
        raise ValueError(
            f"from_density takes a function of one variable, but this has {len(density.names)}. "
            "Build a prior on several from conditionals, with pl.Joint."
        )
    return density.normalised([as_interval(support)])
