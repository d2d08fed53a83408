"""The likelihoods of chapter 10, as functions of the slope, with the intercept integrated out."""

from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np

from priorlab.analysis.measurements import Measurements
from priorlab.priors import Normal, Prior
from priorlab.priors.numerical import NumericalPrior

Y_ONLY, PROFILE = "y errors only", "profile"
FLAT_X, FLAT_Y, ARC = "flat in true x", "flat in true y", "flat in arc length"
NAMES = (Y_ONLY, FLAT_X, FLAT_Y, ARC, PROFILE)
_BLOCK = 16_000  # residuals worked on at once; larger arrays cost fresh pages of memory each time


@lru_cache
def log_chi2(freedom: int) -> Prior:
    """The distribution of ln χ². The book's web pages fit lines too, and they have no scipy."""
    return NumericalPrior.from_log_density(
        lambda u: (freedom * u - np.exp(u)) / 2, [(-np.inf, np.inf)], "ln χ²", [np.log(freedom)]
    )


class Likelihood(ABC):
    """For level lines and for steep ones, a likelihood goes as a power of the slope."""

    name: str
    power_at_zero = 0.0
    power_at_infinity = -np.inf

    def __init__(self, data: Measurements) -> None:
        self.data, self.count = data, len(data.x)
        self.weights = np.ones(self.count) if data.y_error is None else data.y_error**-2.0
        # Working from the centre keeps the digits that an offset, such as a date, would take.
        self.centre = [np.average(column, weights=self.weights) for column in (data.x, data.y)]
        self.x, self.y = data.x - self.centre[0], data.y - self.centre[1]
        self.spread = self.weights @ self.x**2
        self.least_squares = self.weights @ (self.x * self.y) / self.spread
        self.least_misfit = self.weights @ (self.y - self.least_squares * self.x) ** 2

    def misfit(self, slopes: np.ndarray) -> np.ndarray:
        """The weighted sum of squared residuals, at the best intercept for each slope."""
        return self.least_misfit + self.spread * (slopes - self.least_squares) ** 2

    def _intercepts(self, slopes: np.ndarray, rise: np.ndarray) -> np.ndarray:
        """The intercepts of lines that pass `rise` above the centre of the data."""
        return self.centre[1] + rise - slopes * self.centre[0]

    @abstractmethod
    def log(self, slopes: np.ndarray) -> np.ndarray:
        """The log likelihood of each slope, up to a constant."""

    @abstractmethod
    def complete(self, slopes: np.ndarray, u: np.ndarray) -> dict[str, np.ndarray]:
        """Draw the other parameters given each slope, from two rows of uniform numbers."""


class UnknownScatter(Likelihood):
    """Exact x, and Gaussian scatter in y whose size σ has the prior 1/σ."""

    name = "exact x, unknown scatter in y"

    def __init__(self, data: Measurements) -> None:
        super().__init__(data)
        self.power_at_infinity = 1 - self.count
        rounding = np.spacing(np.max(abs(data.y) + abs(self.least_squares * data.x)))
        if np.sqrt(self.least_misfit / self.count) <= 2 * rounding:
            raise ValueError(
                "The points lie exactly on a line, so the posterior of their scatter is "
                "improper: it piles up at zero. Give their errors as y_error."
            )

    def log(self, slopes: np.ndarray) -> np.ndarray:
        return -(self.count - 1) / 2 * np.log(self.misfit(slopes) / self.least_misfit)

    def complete(self, slopes: np.ndarray, u: np.ndarray) -> dict[str, np.ndarray]:
        sigma = np.sqrt(self.misfit(slopes) / np.exp(log_chi2(self.count - 1).ppf(1 - u[1])))
        rise = sigma / np.sqrt(self.count) * Normal().ppf(u[0])
        return {"intercept": self._intercepts(slopes, rise), "slope": slopes, "sigma": sigma}


class KnownErrors(Likelihood):
    """Exact x, and Gaussian errors of known size in y."""

    name = Y_ONLY

    def log(self, slopes: np.ndarray) -> np.ndarray:
        return -self.spread * (slopes - self.least_squares) ** 2 / 2

    def complete(self, slopes: np.ndarray, u: np.ndarray) -> dict[str, np.ndarray]:
        rise = Normal().ppf(u[0]) / np.sqrt(self.weights.sum())
        return {"intercept": self._intercepts(slopes, rise), "slope": slopes}


class ErrorsOnBothAxes(Likelihood):
    """Gaussian errors in x and y, perhaps correlated. `name` says what becomes of the true x."""

    def __init__(self, data: Measurements, name: str, k: float) -> None:
        super().__init__(data)
        self.name, self.k = name, k
        self.power_at_zero = self.count if name == FLAT_Y else 0
        # A steep line has a wide choice of intercepts, which is worth one power of the slope.
        self.power_at_infinity = 1 - self.count if name == FLAT_X else 1

    def _sums(self, slopes: np.ndarray) -> np.ndarray:
        """For each slope: Σ 1/v, the best rise above the centre, χ² there, and Σ ln v if needed."""
        rows = max(_BLOCK // self.count, 1)
        blocks = np.split(slopes[:, None], range(rows, len(slopes), rows))
        return np.concatenate([self._block_sums(block) for block in blocks], axis=1)

    def _block_sums(self, slopes: np.ndarray) -> np.ndarray:
        """Works in place, since making each large array costs more than its arithmetic."""
        assert self.data.y_error is not None and self.data.x_error is not None
        rho = 0.0 if self.data.correlation is None else self.data.correlation
        # The residual's variance v, with the square completed so that it cannot cancel to zero.
        variances = slopes * self.data.x_error
        variances -= rho * self.data.y_error
        variances **= 2
        variances += (1 - rho**2) * self.data.y_error**2
        logs = np.zeros(len(slopes)) if self.name == PROFILE else np.log(variances).sum(axis=1)
        weights = np.divide(1, variances, out=variances)
        total = weights.sum(axis=1)

        residuals = slopes * -self.x
        residuals += self.y
        rise = np.vecdot(weights, residuals) / total
        residuals -= rise[:, None]
        residuals **= 2
        return np.array([total, rise, np.vecdot(weights, residuals), logs])

    def misfit(self, slopes: np.ndarray) -> np.ndarray:
        return self._sums(slopes)[2]

    def log(self, slopes: np.ndarray) -> np.ndarray:
        total, _, chi2, log_variances = self._sums(slopes)
        profile = -(chi2 + np.log(total)) / 2
        if self.name == PROFILE:
            return profile
        per_unit_x = {FLAT_X: 1.0, FLAT_Y: np.abs(slopes), ARC: np.hypot(1, slopes / self.k)}
        return profile - log_variances / 2 + self.count * np.log(per_unit_x[self.name])

    def complete(self, slopes: np.ndarray, u: np.ndarray) -> dict[str, np.ndarray]:
        total, best, *_ = self._sums(slopes)
        rise = best + Normal().ppf(u[0]) / np.sqrt(total)
        return {"intercept": self._intercepts(slopes, rise), "slope": slopes}


def choose(data: Measurements, name: str | None, k: float) -> Likelihood:
    """The likelihood of that name, or else the one that uses all the errors given."""
    if not isinstance(name, str | None) or name not in (None, *NAMES):
        raise ValueError(
            f"There is no likelihood {name!r}. Choose from {', '.join(map(repr, NAMES))}."
        )
    if data.x_error is not None and name != Y_ONLY:
        return ErrorsOnBothAxes(data, name or PROFILE, k)
    if name not in (None, Y_ONLY):
        raise ValueError(f"The likelihood {name!r} needs both y_error and x_error.")
    return UnknownScatter(data) if data.y_error is None else KnownErrors(data)
