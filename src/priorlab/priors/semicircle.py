"""The marginal of a uniform disc."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from priorlab.numerics.arithmetic import Values, log, select
from priorlab.priors.base import Prior
from priorlab.priors.polynomials import horner, matching

_DEGREE, _NEWTON_STEPS = 20, 8  # each is enough for double precision


class Semicircle(Prior):
    r"""The prior on one coordinate of a point that is uniform on a disc.

    .. math:: p(x) = \frac{2 \sqrt{R^2 - (x - c)^2}}{\pi R^2}

    Parameters
    ----------
    radius : float or array
        The radius :math:`R` of the disc.
    center : float or array
        The coordinate :math:`c` of its centre.

    Examples
    --------
    >>> round(pl.Semicircle().ppf(0.75), 4)
    0.404
    """

    _arguments = ("radius", "center")
    _formula = r"the marginal of a disc, $p(x \mid I) \propto \sqrt{R^2 - (x - c)^2}$."
    radius: Values
    center: Values

    def __init__(self, radius: ArrayLike = 1, center: ArrayLike = 0) -> None:
        self._store(radius=radius, center=center)
        self._require(abs(self.radius) + abs(self.center) < math.inf, "finite parameters")
        self._store(low=self.center - self.radius, high=self.center + self.radius)
        self._require_width(self.low, self.high, "radius > 0")

    def _logpdf(self, x: Values) -> Values:
        height_squared = x - self.low
        height_squared *= 1 / self.radius  # before the second length, or the product could overflow
        height_squared *= self.high - x
        return 0.5 * log(height_squared) - (math.log(math.pi / 2) + 1.5 * log(self.radius))

    def _cdf(self, x: Values) -> Values:
        depth = np.minimum(x - self.low, self.high - x) / self.radius
        tail = _segment(4 * np.arcsin(np.sqrt(depth / 2))) / (2 * math.pi)
        return select(x < self.center, tail, 1 - tail)

    def _ppf(self, u: Values) -> Values:
        # The distance from the centre is a smooth function of the tail's 2/3 power.
        root = np.cbrt(2 * select(u < 0.5, u, 1 - u))
        v = root * root if isinstance(root, np.ndarray) else float(root * root)
        distance = horner(_quantile_polynomial(), 2 * v - 1)
        return self.center + self.radius * np.copysign(distance * (1 - v), u - 0.5)


def _segment(angle: Values) -> Values:
    """Find angle - sin(angle), twice the area of a segment, by its series: nothing cancels."""
    series = 1.0
    for k in range(30, 2, -2):
        series = 1 - series * angle**2 / (k * (k + 1))
    return series * angle**3 / 6


@cache
def _quantile_polynomial() -> list[float]:
    """Match the quantile once, so that a draw costs no root finding."""

    def exact(t: Values) -> Values:
        v = (t + 1) / 2
        area = math.pi * v**1.5
        angle = np.cbrt(6 * area)
        for _ in range(_NEWTON_STEPS):
            angle -= (_segment(angle) - area) / (2 * np.sin(angle / 2) ** 2)
        return np.cos(angle / 2) / (1 - v)

    return matching(exact, _DEGREE)
