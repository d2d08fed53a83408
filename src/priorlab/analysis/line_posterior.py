"""The posterior of a straight line, under any of the priors and likelihoods of chapter 10."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorlab.analysis.line_likelihoods import ARC, ErrorsOnBothAxes, Likelihood, choose, log_chi2
from priorlab.analysis.measurements import WIDEST_SCALE, Measurements, measurements
from priorlab.analysis.slope_density import LogDensity, Pieces, SlopeDensity
from priorlab.numerics.arithmetic import Seed, Values, as_count, as_floats, check_unit
from priorlab.numerics.text import number, written_apart
from priorlab.priors import SymmetricSlope
from priorlab.priors.density import Density
from priorlab.priors.foreign import as_prior
from priorlab.priors.numerical import DEPTH, NumericalPrior

LAW = "3/2 law"
POWERS = {"flat": 0.0, "1/|slope|": -1.0, "|slope|^(-3/2)": -1.5}
_PERCENTILES = np.arange(0.005, 1, 0.01)  # where the summary looks for valleys and the best χ²
_VALLEY = 5  # a dip by this factor in the density parts two peaks
_POOR_FIT = 0.001  # a χ² as improbable as this means that the errors are understated
_POWER_MARGIN = 0.01  # a tail this close to 1/|slope| holds its weight beyond any float
_STEEPEST = WIDEST_SCALE**2  # the largest slope that measurements can have
_NEAR_ZERO = 1e-150  # a slope below any prior's features, whose square is still a float
# Octaves searched below the problem's smallest scale and above its largest. A spike of the prior
# at zero is flat below the first; a tail as heavy as 1/slope² leaves 10⁻²¹ beyond the second.
_OCTAVES_BELOW, _OCTAVES_ABOVE = 20.1, 70


@dataclass(frozen=True, repr=False, eq=False)
class LineFit:
    """A posterior over lines. :func:`fit` makes one, and it shows as a few sentences.

    Examples
    --------
    >>> line = pl.fit([0, 1, 2, 3], [1.1, 2.9, 5.2, 6.8], 0.2)
    >>> line.quantile([0.05, 0.95]).round(2)
    array([1.79, 2.09])
    >>> sorted(line.sample(1000, rng=0))
    ['intercept', 'slope']
    """

    likelihood: Likelihood
    posterior: SlopeDensity
    assumptions: str
    is_inverted: bool = False

    def inverted(self) -> "LineFit":
        """The same posterior, told in terms of the reciprocal slope. Nothing is refitted."""
        return replace(self, is_inverted=not self.is_inverted)

    def cdf(self, slope: ArrayLike) -> Values:
        """The probability of a slope below this one."""
        if not self.is_inverted:
            return self.posterior.cdf(slope)
        with np.errstate(divide="ignore"):
            reciprocal = np.divide(1, slope)
        return self.posterior.cdf(0) - self.posterior.cdf(reciprocal) + ~np.signbit(reciprocal)

    def quantile(self, u: ArrayLike) -> Values:
        """The slope that has probability `u` below it."""
        if not self.is_inverted:
            return self.posterior.ppf(u)
        check_unit(u := as_floats(u))
        # Reciprocals rise as the slope falls from 0 to -∞, and then from +∞ to 0.
        falling = self.posterior.cdf(0)
        negative = (u <= falling) & (falling > 0)
        slope = self.posterior.ppf(np.clip(falling - u + np.logical_not(negative), 0, 1))
        sign = np.where(negative, -1.0, 1.0)
        with np.errstate(divide="ignore"):
            return as_floats(sign / abs(np.maximum(sign * slope, 0)))

    @property
    def median(self) -> float:
        """The median slope."""
        return float(self.quantile(0.5))

    def from_unit(self, u: np.ndarray) -> dict[str, np.ndarray]:
        """Turn uniform numbers of shape (n, 3) into draws from the posterior."""
        draws = self.likelihood.complete(self.posterior.ppf(u[:, 0]), u.T[1:])
        if self.is_inverted:
            draws |= {
                "intercept": -draws["intercept"] / draws["slope"],
                "slope": 1 / draws["slope"],
            }
        return draws

    def sample(self, n: int, rng: Seed = None) -> dict[str, np.ndarray]:
        """Independent draws of ``intercept``, ``slope`` and, if it was unknown, ``sigma``."""
        return self.from_unit(np.random.default_rng(rng).random((as_count(n, "n", 1), 3)))

    @property
    def summary(self) -> str:
        """The median and the central 68% interval, to the digits that they deserve."""
        low, median, high = written_apart(self.quantile([0.16, 0.5, 0.84]))
        return f"median slope {median}, with 68% between {low} and {high}"

    def __repr__(self) -> str:
        heading = "Inverted posterior" if self.is_inverted else "Posterior"
        lines = [f"{heading}: {self.summary}.", self.assumptions]
        slopes = self.posterior.ppf(_PERCENTILES)
        if _has_valley(1 / np.diff(slopes)):
            lines.append("The posterior has more than one peak, so look at it before quoting it.")
        freedom = self.likelihood.count - 2
        if self.likelihood.data.y_error is not None and freedom:
            chi2 = self.likelihood.misfit(slopes).min()
            lines.append(f"Best χ² = {number(chi2)} on {freedom} degrees of freedom.")
            if chi2 > np.exp(log_chi2(freedom).ppf(1 - _POOR_FIT)):
                lines.append(
                    "The points scatter more than their errors allow: distrust the interval."
                )
        return "\n".join(lines)


def _has_valley(density: np.ndarray) -> bool:
    left, right = np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1]
    return bool((_VALLEY * density < np.minimum(left, right)).any())


def _slope_prior(prior: Any, k: float) -> tuple[LogDensity, Pieces, np.ndarray]:
    """The log density, its range, and some slopes at which it has its features."""
    if isinstance(prior, str) and prior in POWERS:
        power = POWERS[prior]
        return (
            lambda m: power * np.log(abs(m)) if power else 0 * m,
            [(-np.inf, np.inf)],
            np.empty(0),
        )
    if isinstance(prior, str) and prior != LAW:
        names = ", ".join(map(repr, [*POWERS, LAW]))
        raise ValueError(
            f"There is no prior {prior!r}. Choose from {names}, or pass a distribution."
        )
    proper = SymmetricSlope(scale=k) if isinstance(prior, str) else as_prior(prior)
    if proper._shape:
        raise ValueError(f"{proper!r} is an array of priors. Give it single numbers.")
    return proper.logpdf, proper.pieces, Density(proper).landmarks()


def _require_proper(
    log_prior: LogDensity, model: Likelihood, pieces: Pieces, grid: np.ndarray
) -> None:
    """Refuse a posterior that goes as a power of the slope whose integral diverges."""

    def power(slope: float) -> float:
        with np.errstate(all="ignore"):
            return np.diff(log_prior(np.array([slope, np.e * slope])))[0]

    for low, high in pieces:
        for end, far in ((low, grid.min()), (high, grid.max())):
            if np.isinf(end) and power(far) + model.power_at_infinity > -1 - _POWER_MARGIN:
                place, cure = "ever steeper slopes", "the prior '3/2 law'"
            elif (
                end == 0
                and power(-_NEAR_ZERO * np.sign(far)) + model.power_at_zero < -1 + _POWER_MARGIN
            ):
                place, cure = "slopes near zero", "a prior that is finite there"
            else:
                continue
            raise ValueError(
                f"The posterior is improper: it gives infinite weight to {place}. "
                f"Bound |slope| with sizes=(smallest, largest), or use {cure}."
            )


def _is_number(value: Any) -> bool:
    return isinstance(value[()] if isinstance(value, np.ndarray) else value, Real)


def _require_sound_scales(k: Any, sizes: Any) -> None:
    if k is not None and not (_is_number(k) and 1 / _STEEPEST <= k <= _STEEPEST):
        raise ValueError(
            f"The slope scale k must be one number, positive and finite ({1 / _STEEPEST:g} to "
            f"{_STEEPEST:g}), but it is {k!r:.60}."
        )
    ends = np.array(sizes, dtype=object)
    is_pair = ends.shape == (2,) and all(map(_is_number, ends))
    if not (is_pair and 0 <= ends[0] < min(ends[1], _STEEPEST)):
        raise ValueError(
            "sizes bounds |slope|, so it needs two numbers with 0 ≤ smallest < largest, such as "
            f"(0.1, np.inf), not {sizes!r:.60}."
        )


def _posterior_of(
    data: Measurements, prior: Any, k: float | None, likelihood: str | None, sizes: Any
) -> LineFit:
    """The work of :func:`fit`, on measurements that are already in hand."""
    _require_sound_scales(k, sizes)
    scale = data.diagonal if k is None else k
    model = choose(data, likelihood, scale)
    if prior is None:
        prior = LAW if k is not None or isinstance(model, ErrorsOnBothAxes) else "flat"
    log_prior, ranges, features = _slope_prior(prior, scale)
    cuts = [(-sizes[1], -sizes[0]), sizes]
    pieces = [(max(a, c), min(b, d)) for a, b in ranges for c, d in cuts if max(a, c) < min(b, d)]
    if not pieces:
        raise ValueError(f"The prior allows no slope whose size lies within sizes={sizes}.")

    # Slopes in steps of √2, from far below every scale in the problem to far above.
    vaguest = data.diagonal if data.y_error is None else max(data.diagonal, model.spread**-0.5)
    marks = np.abs([data.diagonal, vaguest, scale, *features, *np.ravel(pieces)])
    octaves = np.log2(marks[(marks > 0) & (marks < np.inf)].clip(max=_STEEPEST))
    ladder = 2 ** np.arange(octaves.min() - _OCTAVES_BELOW, octaves.max() + _OCTAVES_ABOVE, 0.5)
    grid = np.concatenate([-ladder, ladder, features, [model.least_squares]])
    _require_proper(log_prior, model, pieces, grid)
    posterior = SlopeDensity(
        lambda m: log_prior(m) + model.log(m), pieces, grid, min(data.diagonal, scale), model.count
    )
    if isinstance(prior, NumericalPrior):
        depth = log_prior(features).max() - log_prior(posterior.ppf([0.5]))[0]
        if depth > DEPTH:
            raise ValueError(
                "The data pull the slope further into the prior's tail than its table reaches. "
                "The two conflict: check the units, or choose a wider prior."
            )

    name = prior if isinstance(prior, str) else repr(as_prior(prior))
    tied = data.correlation is not None and isinstance(model, ErrorsOnBothAxes)
    assumptions = f"Likelihood: {model.name}{', correlated errors' * tied}. Prior: {name}"
    if name == LAW or model.name == ARC:
        assumptions += f"; k = {number(scale)}" + (", the plot's diagonal" if k is None else "")
    if tuple(sizes) != (0, np.inf):
        assumptions += f"; {number(sizes[0])} ≤ |slope| ≤ {number(sizes[1])}"
    return LineFit(model, posterior, assumptions + ".")


def fit(
    x: ArrayLike,
    y: ArrayLike,
    y_error: ArrayLike | None = None,
    x_error: ArrayLike | None = None,
    *,
    correlation: ArrayLike | None = None,
    prior: Any = None,
    k: float | None = None,
    likelihood: str | None = None,
    sizes: tuple[float, float] = (0, np.inf),
) -> LineFit:
    """Fit y = slope · x + intercept, with a flat prior on the intercept.

    Parameters
    ----------
    x, y
        Arrays, lists or columns of a table, in any units.
    y_error, x_error
        Standard deviations: one for each point, or one for all. Without `x_error`, x is exact.
        Without either, y has an unknown scatter σ with the prior 1/σ.
    correlation
        The correlation coefficient of a point's two errors: one for each point, or one for all.
    prior
        For the slope: ``"flat"``, ``"1/|slope|"``, ``"|slope|^(-3/2)"``, ``"3/2 law"``, or a
        distribution such as ``pl.Uniform(0, 5)``. By default it is flat, unless x has errors or
        `k` is given, when it is the 3/2 law.
    k
        The slope that counts as 45°, in units of y per x. By default, the range of y over the
        range of x, so that the result does not depend on the units.
    likelihood
        With errors on both axes: ``"profile"`` (the default), ``"flat in true x"``,
        ``"flat in true y"``, ``"flat in arc length"`` or ``"y errors only"``.
    sizes
        The smallest and largest values of the slope's absolute value.

    Examples
    --------
    >>> pl.fit([0, 1, 2, 3], [1.1, 2.9, 5.2, 6.8], 0.2, 0.1, correlation=0.5).summary
    'median slope 1.94, with 68% between 1.86 and 2.03'
    """
    return _posterior_of(
        measurements(x, y, y_error, x_error, correlation), prior, k, likelihood, sizes
    )
