"""Priors on directions and rotations, which rotations leave unchanged."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorlab.numerics.arithmetic import Values, log
from priorlab.priors.base import Prior
from priorlab.priors.joint import Joint
from priorlab.priors.modified import periodic
from priorlab.priors.points import name_columns
from priorlab.priors.polynomials import horner, matching
from priorlab.priors.powers import Uniform

_TURN = periodic(Uniform(0, 2 * math.pi))
_HALF_PEAK = math.pi**2 / 8  # of the parabola x(π - x)
_DEGREE = 7  # enough for double precision


class Sine(Prior):
    r"""The prior on the angle between an isotropic direction and a fixed axis: an inclination.

    .. math:: p(x) = \tfrac{1}{2} \sin(x - \text{low}), \qquad 0 \le x - \text{low} \le \pi

    Parameters
    ----------
    low : float or array
        The angle of the axis, in radians. With -π/2 this is the prior on a latitude.

    Examples
    --------
    >>> round(pl.Sine().cdf(np.pi / 3), 4)
    0.25
    """

    _arguments = ("low",)
    _formula = r"isotropy, $p(x \mid I) = \frac{1}{2} \sin(x - \text{low})$."

    def __init__(self, low: ArrayLike = 0) -> None:
        self._store(low=low)
        self._require(abs(self.low) < math.inf, "a finite low")
        self._store(high=self.low + math.pi)

    def _logpdf(self, x: Values) -> Values:
        # This takes half the time of np.sin, and is as exact at one pole as at the other.
        parabola = (x - self.low) * (self.high - x)
        height = horner(_sine_over_parabola(), parabola / _HALF_PEAK - 1)
        height *= parabola
        return log(height)

    def _cdf(self, x: Values) -> Values:
        return np.sin((x - self.low) / 2) ** 2

    def _ppf(self, u: Values) -> Values:
        return self.low + 2 * (math.asin(u**0.5) if isinstance(u, float) else np.arcsin(u**0.5))


@cache
def _sine_over_parabola() -> list[float]:
    """Write sin(x) / 2x(π - x) in powers of x(π - x), once that is scaled to lie within ±1."""

    def exact(scaled: Values) -> Values:
        x = math.pi / 2 - np.sqrt(_HALF_PEAK * (1 - scaled))
        return np.sin(x) / (2 * x * (math.pi - x))

    return matching(exact, _DEGREE)


def sphere(names: Sequence[str] = ("longitude", "latitude")) -> Joint:
    r"""Make the prior on a direction that favours none: equal probabilities for equal areas.

    .. math:: p(\text{longitude}, \text{latitude}) = \frac{\cos(\text{latitude})}{4\pi}

    The longitude runs from 0 to 2π and is periodic. The latitude runs from -π/2 to π/2.

    Examples
    --------
    >>> np.degrees(pl.sphere(names=("ra", "dec")).from_unit([0.25, 0.75]))
    array([90., 30.])
    """
    longitude, latitude = name_columns(2, names)
    return Joint(**{longitude: _TURN, latitude: Sine(-math.pi / 2)})


def rotation(names: Sequence[str] = ("alpha", "beta", "gamma")) -> "Rotation":
    r"""Make the prior on an orientation that favours none, the Haar measure of rotations.

    .. math:: p(\alpha, \beta, \gamma) = \frac{\sin \beta}{8\pi^2}

    These are the Euler angles of :math:`R = R_z(\alpha) R_y(\beta) R_z(\gamma)`. The first and
    last run from 0 to 2π and are periodic. ``matrices(points)`` returns :math:`R`.

    Examples
    --------
    >>> prior = pl.rotation()
    >>> prior.matrices(prior.sample(100, rng=0)).shape
    (100, 3, 3)
    """
    return Rotation(**dict(zip(name_columns(3, names), (_TURN, Sine(), _TURN), strict=True)))


class Rotation(Joint):
    def matrices(self, points: Any) -> np.ndarray:
        """Return the matrix of each point, in an array of shape ``(..., 3, 3)``."""
        alpha, beta, gamma = self.complete(points).values()
        return _turn(alpha, 0, 1) @ _turn(beta, 2, 0) @ _turn(gamma, 0, 1)


def _turn(angle: Values, start: int, end: int) -> np.ndarray:
    """Rotate one axis towards another."""
    matrices = np.tile(np.eye(3), (*np.shape(angle), 1, 1))
    matrices[..., start, start] = matrices[..., end, end] = np.cos(angle)
    matrices[..., end, start], matrices[..., start, end] = np.sin(angle), -np.sin(angle)
    return matrices
