"""The Gaussian prior, without scipy: quick to build in a conditional, and usable in a web page."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from priorlab.numerics.arithmetic import NUMBER, Values, log
from priorlab.priors.base import Prior
from priorlab.priors.points import BLOCK, in_blocks
from priorlab.priors.polynomials import horner

_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
_DROPPED_BITS = 41  # 2048 entries for each power of two: the series' next term is then below 1e-15
_FIRST_ENTRY, _LAST_ENTRY = np.array([2.0**-16, 0.5]).view(np.int64) >> _DROPPED_BITS
_SHORT = 100  # below this many values, a loop is quicker than the table's array operations
_inverse_cdf = NormalDist().inv_cdf


class Normal(Prior):
    r"""The Gaussian prior, which has the most entropy for its mean and variance.

    .. math:: p(x) = \frac{1}{\sigma \sqrt{2\pi}} \exp\left[-\frac{(x - \mu)^2}{2\sigma^2}\right]

    Inside a conditional prior it is some hundreds of times quicker to build than scipy's.

    Parameters
    ----------
    mean, sd : float or array
        The mean :math:`\mu` and the standard deviation :math:`\sigma`.

    Examples
    --------
    >>> round(pl.Normal(10, 2).ppf(0.975), 2)
    13.92
    """

    _formula = r"a Gaussian, $p(x \mid I) \propto \exp[-(x - \text{mean})^2 / 2\,\text{sd}^2]$."
    low, high = -math.inf, math.inf
    _mean: Values
    sd: Values

    def __init__(self, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> None:
        # A sampler builds one of these for each conditional at each point.
        if isinstance(mean, NUMBER) and isinstance(sd, NUMBER):
            attributes = self.__dict__
            attributes["_mean"] = centre = float(mean)
            attributes["sd"] = width = float(sd)
            if width > 0 and width + abs(centre) < math.inf:
                return
        self._store(_mean=mean, sd=sd)
        self._require(np.isfinite(self._mean) & (self.sd < math.inf), "finite parameters")
        self._require_width(0.0, self.sd, "sd > 0", point=self._mean)

    def mean(self) -> Values:
        return self._mean + 0 * self.sd

    def _given(self) -> dict[str, Values]:
        return {"mean": self._mean, "sd": self.sd}

    def _logpdf(self, x: Values) -> Values:
        return self._sum_of_log_factors((x,))

    def _sum_of_log_factors(self, draws: Sequence[Values]) -> Values:
        total = None
        for x in draws:
            z = (x - self._mean) / self.sd
            z *= z
            if total is not None:
                z += total
            total = z
        z *= -0.5
        z -= len(draws) * (log(self.sd) + _LOG_ROOT_TWO_PI)
        return z

    def _cdf(self, x: Values) -> Values:
        return _each(math.erfc, (self._mean - x) / (math.sqrt(2) * self.sd)) / 2

    def _ppf(self, u: Values) -> Values:
        if isinstance(u, float):
            return self._mean + self.sd * (_inverse_cdf(u) if 0 < u < 1 else _one_probit(u))
        return self._mean + self.sd * _probit(u)

    def _upper_quantile(self, above: Values) -> Values:
        return self._mean - self.sd * _each(_one_probit, above)

    # There is no range to check.
    _log_factor, _quantile = _logpdf, _ppf


def _each(function: Callable[[float], float], x: Values) -> Values:
    if isinstance(x, float):
        return function(x)
    return np.fromiter(map(function, x.ravel().tolist()), float, x.size).reshape(x.shape)


def _one_probit(u: float) -> float:
    return _inverse_cdf(u) if 0 < u < 1 else (u - 0.5) * math.inf


def _probit(u: np.ndarray) -> np.ndarray:
    """Find standard normal quantiles, by Taylor's series about the nearest entry of a table."""
    if u.size < _SHORT:
        return _each(_one_probit, u)
    if u.size > BLOCK:  # Keep the temporaries in the cache.
        return in_blocks(lambda part: [_probit(*part)], [u.T.ravel()], 1).reshape(u.T.shape).T
    tail = np.subtract(1, u, order="C")
    np.minimum(u, tail, out=tail)
    # A float's leading bits number the entries, which are thus even within each power of two.
    entry = tail.view(np.int64) + (1 << _DROPPED_BITS - 1)
    entry &= -1 << _DROPPED_BITS
    tail -= entry.view(float)
    entry >>= _DROPPED_BITS
    entry -= _FIRST_ENTRY
    entry = entry.astype(np.intp, copy=False)  # in a web page, an index has 32 bits
    terms = _taylor_coefficients().take(entry, axis=0, mode="clip")
    z = horner([terms[..., 0].copy(), *(terms[..., k] for k in (1, 2, 3))], tail)
    np.copysign(z, np.subtract(u, 0.5, out=tail), out=z)
    if entry.item(entry.argmin()) < 0:
        beyond = entry < 0
        z[beyond] = _each(_one_probit, u[beyond])
    return z


@cache
def _taylor_coefficients() -> np.ndarray:
    """Differentiate the quantile z three times, using z' = 1 / pdf(z) and so z'' = z z'²."""
    z = _each(_inverse_cdf, (np.arange(_FIRST_ENTRY, _LAST_ENTRY + 1) << _DROPPED_BITS).view(float))
    slope = np.exp(z * z / 2 + _LOG_ROOT_TWO_PI)
    factors = (1 + 2 * z * z) / 6, z / 2, 1, z
    return np.column_stack([factor * slope ** (3 - k) for k, factor in enumerate(factors)])
