"""What all priors on one parameter share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from priorlab.numerics.arithmetic import (
    NUMBER,
    Seed,
    Values,
    all_between,
    as_count,
    as_floats,
    check_unit,
    clip,
    every,
    first_where,
    select,
)
from priorlab.priors.moments import circular_mean, mean_by_quadrature

_DIRECTIONS = 1 << 16  # even quantiles, which give a mean direction to about five digits
_GAP_BELOW_ONE = 2.0**-53


class Support(NamedTuple):
    """The ends of a prior's range. Calling it returns it, because scipy writes ``support()``."""

    low: Values
    high: Values

    def __call__(self) -> "Support":
        return self


class ParameterError(ValueError):
    """A prior was given parameters that define no distribution."""


class CollapsedRangeError(ParameterError):
    """A range has shrunk to a point, as a disc's chord does at the rim. A Joint allows that."""

    def __init__(self, message: str, where: Values = True, point: Values = math.nan) -> None:
        super().__init__(message)
        self.where, self.point = where, point


class Immutable:
    """An object whose attributes are set once, through ``vars(self)``."""

    # The words of `_repr_markdown_` over a plot. It comes from plotting/, which is a later layer.
    _repr_mimebundle_: ClassVar[Callable[..., dict[str, str]]]

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError(f"A prior cannot be changed. Make a new one to have another {name}.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"A prior cannot be changed, so its {name} cannot be deleted.")


def parameter(value: Any) -> Values:
    """Convert a parameter to a float, or to an array that nobody can alter afterwards."""
    if isinstance(value, NUMBER):
        return float(value)
    array = np.array(value, dtype=float)
    array.flags.writeable = False
    return array if array.ndim else float(array)


def central_shares(probability: float) -> tuple[float, float]:
    if not 0 <= probability <= 1:
        raise ValueError(f"A probability lies between 0 and 1, as 0.9 does, not {probability}.")
    return (1 - probability) / 2, (1 + probability) / 2


class Prior(Immutable, ABC):
    """A normalised prior on one continuous parameter.

    A prior cannot be changed once made. Its parameters and the arguments of its methods may be
    arrays, and they broadcast as those of a scipy distribution do.

    Examples
    --------
    >>> prior = pl.Uniform(0, [1, 2, 4])
    >>> prior.pdf(0.5)
    array([1.  , 0.5 , 0.25])
    >>> prior.sample(10, rng=0).shape
    (10, 3)
    """

    low: Values
    high: Values
    periodic = False
    _shape: tuple[int, ...] = ()
    _arguments: ClassVar[tuple[str, ...]] = ("low", "high")
    _formula: ClassVar[str]

    # A subclass gives its formulas for the inside of the range; the methods below do the rest.
    @abstractmethod
    def _logpdf(self, x: Values) -> Values: ...

    @abstractmethod
    def _cdf(self, x: Values) -> Values: ...

    @abstractmethod
    def _ppf(self, u: Values) -> Values: ...

    @property
    def support(self) -> Support:
        """The pair ``(low, high)``, outside which the density is zero."""
        return Support(self.low, self.high)

    @property
    def pieces(self) -> list[tuple[Values, Values]]:
        """The intervals that make up the range: one, unless it has a gap."""
        return [self.support]

    @property
    def _period(self) -> Values:
        """The length of a turn, or zero if the prior is not periodic."""
        return self.high - self.low if self.periodic else 0.0

    def logpdf(self, x: ArrayLike) -> Values:
        """Return the natural logarithm of the density at `x`: -inf outside the range."""
        at = as_floats(x)
        with np.errstate(all="ignore"):
            return as_floats(self._log_factor(at) + select(at == at, np.zeros(self._shape), at))

    def pdf(self, x: ArrayLike) -> Values:
        """Return the density at `x`."""
        return as_floats(np.exp(self.logpdf(x)))

    def cdf(self, x: ArrayLike) -> Values:
        """Return the probability of a value below `x`."""
        at = as_floats(x)
        with np.errstate(all="ignore"):
            inside = clip(self._cdf(np.clip(at, self.low, self.high)), 0.0, 1.0)
        return as_floats(np.where(at <= self.low, 0.0, np.where(at >= self.high, 1.0, inside)))

    def ppf(self, u: ArrayLike) -> Values:
        """Return the quantile: the value that has probability `u` below it."""
        share = as_floats(u)
        check_unit(share)
        with np.errstate(all="ignore"):
            x = self._quantile(share)
        if not every((share > 0) & (share < 1)):
            x = np.where(share == 0, self.low, np.where(share == 1, self.high, x))
        return as_floats(x)

    def sample(self, n: int, rng: Seed = None) -> np.ndarray:
        """Return `n` independent draws. `rng` is a seed or a numpy Generator."""
        return self.ppf(np.random.default_rng(rng).random((as_count(n, "n", 0), *self._shape)))

    def mean(self) -> Values:
        """Return the mean. It is infinite if one tail is too heavy, and NaN if both are.

        That of a periodic prior is its mean direction, unless it favours none.
        """
        if self.periodic:
            shares = (np.arange(_DIRECTIONS) + 0.5) / _DIRECTIONS
            angles = self.ppf(shares.reshape(-1, *(1,) * len(self._shape)))
            return as_floats(circular_mean(angles, self.low, self._period))
        ends = [end for piece in self.pieces for end in piece]
        return as_floats(mean_by_quadrature(self.logpdf, self.cdf, self.ppf, ends))

    def interval(self, probability: float = 0.9) -> tuple[Values, Values]:
        """Return the central interval, which leaves out equal probabilities on its two sides."""
        below, above = central_shares(probability)
        return self.ppf(below), self.ppf(above)

    # A Joint calls the next three directly, having checked its input and silenced numpy only once.
    def _log_factor(self, x: Values) -> Values:
        """Return the log density, perhaps as one number if it is the same at every point."""
        if isinstance(x, float) and not self._shape:
            return self._logpdf(x) if self.low <= x <= self.high else -math.inf
        if all_between(x, self.low, self.high):
            return self._logpdf(x)
        return select((x >= self.low) & (x <= self.high), self._logpdf(x), -math.inf)

    def _sum_of_log_factors(self, draws: Sequence[Values]) -> Values:
        return sum(map(self._log_factor, draws))

    def _quantile(self, u: Values) -> Values:
        # Rounding must not carry a draw past the end of the range.
        x = self._ppf(u)
        if isinstance(x, float) and self.low <= x <= self.high:
            return x
        return clip(x, self.low, self.high)

    def _upper_quantile(self, above: Values) -> Values:
        """Find the value with a probability `above` it that may be too small to take from 1."""
        return self._quantile(1 - np.maximum(above, _GAP_BELOW_ONE * (above > 0)))

    def _store(self, **parameters: Any) -> None:
        attributes = vars(self)
        for name, given in parameters.items():
            attributes[name] = value = parameter(given)
            if not isinstance(value, float) and value.shape != self._shape:
                shapes = value.shape, self._shape
                attributes["_shape"] = np.broadcast_shapes(*shapes) if self._shape else value.shape

    def _refuse(self, need: str) -> NoReturn:
        raise ParameterError(f"{type(self).__name__} needs {need}.")

    def _require(self, condition: Values, need: str) -> None:
        if not every(condition):
            for name, value in self._given().items():
                if np.isnan(value).any():
                    self._refuse(f"a number for {name}, but it is NaN or None")
            self._refuse(f"{need}, but {self._quote(np.logical_not(condition))}")

    def _require_width(
        self, low: Values, high: Values, need: str = "low < high", point: Values = None
    ) -> None:
        if not every(low < high):
            self._require(low <= high, need)
            message = f"{type(self).__name__} needs {need}, but {self._quote(low == high)}."
            raise CollapsedRangeError(message, low == high, low if point is None else point)

    def _given(self) -> dict[str, Values]:
        return {name: getattr(self, name) for name in self._arguments}

    def _quote(self, where: Values) -> str:
        given = self._given().items()
        return ", ".join(f"{name} = {first_where(where, value):g}" for name, value in given)

    def __repr__(self) -> str:
        given = (
            f"{name}={value:g}" if isinstance(value, float) else f"{name}=<array {value.shape}>"
            for name, value in self._given().items()
        )
        text = f"{type(self).__name__}({', '.join(given)})"
        return f"periodic({text})" if self.periodic else text

    def _repr_markdown_(self) -> str:
        return f"`{self!r}`: {self._formula}"
