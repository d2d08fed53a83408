"""Integrate a tabulated density, and invert that integral."""

import math

import numpy as np

from priorlab.numerics.arithmetic import Values, clip, select
from priorlab.numerics.panels import GAUSS, Panels, invert_integral
from priorlab.numerics.table import FLOOR, RULE, LogDensity, Table

_FLAT = 1e-4  # a smaller exponent in a tail is noise on a density that tends to a constant
_NOISY, _DEEP = 0.01, 1e6  # in ln p; further down, rounding alone is that large, and harmless
SLOWEST_DECAY = 0.002  # per unit t; a slower tail cannot be told from one that diverges


class Integral:
    """The running integral of a table, with a power law beyond each of its ends.

    Everything is in units of exp(`log_scale`). Pairs of values belong to the two ends. Methods take
    an array or one of numpy's floats.
    """

    def __init__(self, table: Table, log_scale: float) -> None:
        self.table, self.panels, self.log_scale = table, table.panels, log_scale
        self.ends = table.panels.edges[[0, -1]]
        self.log_series = RULE.series @ (table.log_p - log_scale)
        self.heights = np.exp(table.log_p + table.log_slope - log_scale) * self.panels.widths / 2
        self.masses, self.mass_series = RULE.weights @ self.heights, RULE.integral @ self.heights

        # At each end: ln p there, and one and two steps further in.
        t = self.ends + np.outer([0, 1, 2], [1, -1])
        log_p = self.panels.evaluate(self.log_series, t.ravel()).reshape(t.shape)
        log_slope = table.stretch.position(t)[1]
        powers = np.where(log_p[0] < FLOOR / 2, 0, log_p[:-1] - log_p[1:])
        level = np.round(log_slope[1] - log_slope[0])  # the rate of decay if p is constant
        # Where noise swamps those differences, the average fall from the peak is a safer guide.
        noisy = (table.noise[[0, -1], [0, -1]] > _NOISY) & (log_p[0] > -_DEEP)
        summit = self.panels.nodes.flat[(table.log_p + table.log_slope).argmax()]
        fall = (table.peak - log_scale - log_p[0] - log_slope[0]) / (abs(self.ends - summit) + 1)
        self.powers = np.where(noisy, level - fall, np.where(abs(powers[0]) < _FLAT, 0, powers[0]))
        self.drifts = np.where(noisy, 1, abs(powers[0] - powers[1]))
        self.rates = np.maximum(level - self.powers, SLOWEST_DECAY)
        self.tails = np.exp(log_p[0] + log_slope[0]) / self.rates
        self.tail_errors = self.tails * self.drifts / self.rates**2

        self.before = self.tails[0] + np.append(0, np.cumsum(self.masses))
        self.total = float(self.before[-1] + self.tails[1])

    def discrepancy(self, function: LogDensity) -> np.ndarray:
        """Integrate each panel again, by Gauss's rule on fresh values, and return the gaps."""
        again = Panels(self.panels.edges, GAUSS)
        x, log_slope = self.table.stretch.position(again.nodes)
        heights = np.exp(function(x.ravel())[0].reshape(x.shape) + log_slope - self.log_scale)
        return abs(np.nansum(heights * again.weights, axis=0) - self.masses)

    def _coordinate(self, x: Values) -> tuple[Values, Values, Values]:
        """Return t, and how far it lies beyond each end of the table."""
        t = self.table.stretch.coordinate(clip(x.copy(), *self.table.stretch.interval))
        return t, clip(self.ends[0] - t, 0.0, math.inf), clip(t - self.ends[1], 0.0, math.inf)

    def logpdf(self, x: Values) -> Values:
        t, *beyond = self._coordinate(x)
        result = self.panels.evaluate(self.log_series, t)
        for power, distance in zip(self.powers, beyond, strict=True):
            if power:
                result += power * distance
        return result

    def log_error(self, x: np.ndarray) -> np.ndarray:
        """Estimate the error of `logpdf`, from noise in the table or drift beyond it."""
        t, *beyond = self._coordinate(x)
        errors = self.table.errors + self.table.noise.max(axis=0)
        return errors[self.panels.locate(t)[0]] + self.drifts @ beyond

    def mass_below(self, x: Values) -> Values:
        t, left, right = self._coordinate(x)
        body = self.before[self.panels.locate(t)[0]] + self.panels.evaluate(self.mass_series, t)
        body -= self.tails[1] * np.expm1(-self.rates[1] * right)
        return select(left > 0, self.tails[0] * np.exp(-self.rates[0] * left), body)

    def point_with(self, mass: Values) -> Values:
        """Invert `mass_below`."""
        panel = self.before[1:-1].searchsorted(mass)
        z = invert_integral(RULE, self.heights[:, panel], mass - self.before[panel])
        t = self.panels.place(panel, z)
        above = clip(self.total - mass, math.ulp(0), math.inf)
        for side, outward, rest in ((0, -1, mass), (1, 1, above)):
            beyond = outward * np.log(self.tails[side] / rest) / self.rates[side]
            t = select(rest < self.tails[side], self.ends[side] + beyond, t)
        return self.table.stretch.position(t)[0]
