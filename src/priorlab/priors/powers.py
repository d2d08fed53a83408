"""Priors that are a power of the parameter: flat, 1/x and the rest."""

import math

import numpy as np
from numpy.typing import ArrayLike

from priorlab.numerics.arithmetic import NUMBER, Values, every, log, log_ratio, select
from priorlab.priors.base import Prior

_GENTLEST_RATE = 0.01  # a power of 1 / rate multiplies rounding errors by as much


class Uniform(Prior):
    r"""The flat prior, for a location.

    .. math:: p(x) = \frac{1}{\text{high} - \text{low}}

    Parameters
    ----------
    low, high : float or array
        The ends of the range, both finite.

    Examples
    --------
    >>> pl.Uniform(0, 10).cdf(1)
    0.1
    """

    _formula = r"the flat prior, $p(x \mid I) = \text{constant}$."
    _width: Values

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        # A sampler builds one of these for each conditional at each point.
        if isinstance(low, NUMBER) and isinstance(high, NUMBER):
            start, end = float(low), float(high)
            if 0 < end - start < math.inf:
                vars(self).update(low=start, high=end, _width=end - start)
                return
        self._store(low=low, high=high)
        self._require_width(self.low, self.high)
        vars(self)["_width"] = width = self.high - self.low
        self._require(width < math.inf, "a finite range to be normalised")

    def _logpdf(self, x: Values) -> Values:
        return -log(self._width)

    def _cdf(self, x: Values) -> Values:
        return (x - self.low) / self._width

    def _ppf(self, u: Values) -> Values:
        return self.low + u * self._width


class LogUniform(Prior):
    r"""The prior for a scale, flat in :math:`\ln x`, often called the Jeffreys prior.

    .. math:: p(x) = \frac{1}{x \ln(\text{high} / \text{low})}

    Parameters
    ----------
    low, high : float or array
        The ends of the range, both positive and finite.

    Examples
    --------
    >>> round(pl.LogUniform(0.01, 10).cdf(1), 4)  # two decades out of three
    0.6667
    """

    _formula = r"the scale prior, $p(x \mid I) \propto 1/x$."
    _span: Values
    _median: Values

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        self._store(low=low, high=high)
        self._require(self.low > 0, "low > 0, since 1/x cannot be normalised down to zero")
        self._require(self.high < math.inf, "a finite high, since 1/x has an infinite integral")
        self._require_width(self.low, self.high)
        vars(self).update(
            _span=log_ratio(self.high, self.low), _median=self.low**0.5 * self.high**0.5
        )

    def _logpdf(self, x: Values) -> Values:
        return -log(self._span) - log(x)

    def _cdf(self, x: Values) -> Values:
        return log_ratio(x, self.low) / self._span

    def _ppf(self, u: Values) -> Values:
        return np.exp((u - 0.5) * self._span) * self._median


class SignedLogUniform(Prior):
    r"""The scale prior for a quantity of unknown sign. It has a gap around zero.

    .. math:: p(x) = \frac{1}{2 |x| \ln(\text{high} / \text{low})},
              \qquad \text{low} \le |x| \le \text{high}

    Parameters
    ----------
    low, high : float or array
        The limits of the magnitude, both positive and finite. The support is ``(-high, high)``.

    Examples
    --------
    >>> prior = pl.SignedLogUniform(1, 100)
    >>> prior.logpdf(0.5), prior.cdf(0)
    (-inf, 0.5)
    """

    _formula = r"the scale prior for either sign, $p(x \mid I) \propto 1/|x|$."
    magnitude: LogUniform

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        magnitude = LogUniform(low, high)
        vars(self)["magnitude"] = magnitude
        self._store(low=np.broadcast_to(-magnitude.high, magnitude._shape), high=magnitude.high)

    @property
    def pieces(self) -> list[tuple[Values, Values]]:
        return [(-self.high, -self.magnitude.low), self.magnitude.support]

    def _given(self) -> dict[str, Values]:
        return self.magnitude._given()

    def _logpdf(self, x: Values) -> Values:
        return self.magnitude._log_factor(abs(x)) - math.log(2)

    def _cdf(self, x: Values) -> Values:
        further_out = log_ratio(self.high, np.maximum(abs(x), self.magnitude.low))
        tail = further_out / (2 * self.magnitude._span)
        return select(x < 0, tail, 1 - tail)

    def _ppf(self, u: Values) -> Values:
        signed = 2 * u - 1
        return np.copysign(self.magnitude._quantile(abs(signed)), signed)


class PowerLaw(Prior):
    r"""A power of a positive parameter.

    .. math:: p(x) = \frac{(\alpha + 1)\, x^\alpha}
                          {\text{high}^{\alpha + 1} - \text{low}^{\alpha + 1}}

    Parameters
    ----------
    exponent : float or array
        The power :math:`\alpha`. At -1 this is `LogUniform`.
    low, high : float or array
        The ends of the range. `low` may be zero if the exponent is above -1, and `high` may be
        infinite if it is below.

    Examples
    --------
    >>> round(pl.PowerLaw(2, 0, 1).cdf(0.5), 4)  # a distance, for sources that fill a volume
    0.125
    """

    _arguments = ("exponent", "low", "high")
    _formula = r"a power law, $p(x \mid I) \propto x^{\text{exponent}}$."
    exponent: Values
    _rising: Values
    _anchor: Values
    _rate: Values
    _power: Values
    _kept: Values
    _lost: Values

    def __init__(self, exponent: ArrayLike, low: ArrayLike, high: ArrayLike) -> None:
        self._store(exponent=exponent, low=low, high=high)
        power = self.exponent + 1
        self._require(abs(power) < math.inf, "a finite exponent")
        self._require(self.low >= 0, "low ≥ 0")
        self._require_width(self.low, self.high)
        self._require((self.low > 0) | (power > 0), "low > 0 to normalise an exponent ≤ -1")
        self._require(
            (self.high < math.inf) | (power < 0), "a finite high to normalise an exponent ≥ -1"
        )
        # Measured from the heavier end, ln x is a truncated exponential, so nothing overflows.
        # A tiny rate in place of zero gives the limit at exponent -1 to full precision.
        rate = abs(power) + 1e-200
        decay = rate * log_ratio(self.high, self.low)
        rising = np.broadcast_to(power > 0, self._shape) if self._shape else power > 0
        vars(self).update(
            _rising=rising,
            _anchor=select(rising, self.high, self.low),
            _rate=rate,
            _power=select(rising, rate, -rate),
            _kept=-np.expm1(-decay),
            _lost=np.exp(-decay),
        )

    def _logpdf(self, x: Values) -> Values:
        log_anchor = log(self._anchor)
        constant = log(self._rate / self._kept) - (self.exponent + 1) * log_anchor
        return self.exponent * select(self.exponent == 0, 0.0, log(x)) + constant

    def _cdf(self, x: Values) -> Values:
        growth = select(self._rising, np.exp(-self._rate * log_ratio(self.high, x)), 1.0)
        return growth * -np.expm1(-self._rate * log_ratio(x, self.low)) / self._kept

    def _ppf(self, u: Values) -> Values:
        power = self._power
        beyond = u if self._rising is True else select(self._rising, u, 1 - u)
        steep = self._rate > _GENTLEST_RATE
        direct = np.float64(beyond * self._kept + self._lost) ** (1 / power) * self._anchor
        if every(steep):
            return direct
        # Next to exponent -1 that power would magnify rounding errors without limit.
        root = np.exp(np.log1p((beyond - 1) * self._kept) / (2 * power))
        return select(steep, direct, self._anchor * root * root)
