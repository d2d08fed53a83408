"""Recover a log density of one variable from its noisy slope, by adaptive Gauss quadrature."""

import math
from collections.abc import Callable

import numpy as np

from priorlab.numerics.panels import GAUSS, NOISE_GAIN, Panels, subdivide
from priorlab.numerics.ranges import Interval, Stretch, stretches
from priorlab.numerics.table import LogDensity
from priorlab.priors.numerical import ImproperError

# Takes a flat array of x. Returns d ln p / dx and its error.
Slope = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

_FIRST_WIDTH, _LEAST_WIDTH = 2.0, 1e-4  # in t; the second is the finest detail that is promised
_TOLERANCE = 1e-7  # a thousandth of a joint prior's accuracy, since panels' errors add up
_NOISIEST = 1e-4  # in d ln p / dt; beyond that the slope counts as lost
_SETTLED = 1e-3  # a smaller d ln p / dt next to zero belongs to a density that is smooth there


def integrate_slope(slope: Slope, interval: Interval, base: float) -> LogDensity:
    """Return ln p up to a constant, with an infinite error wherever the slope was lost."""
    sides = [_Side(slope, stretch, base) for stretch in stretches([interval])]
    if len(sides) == 2:
        # Smooth at zero, ln p has a slope in t that dies as exp(t), and is its own remainder.
        (left, falling), (right, rising) = sides[0].at_end(-1), sides[1].at_end(0)
        if not max(abs(falling), abs(rising)) < _SETTLED:
            raise ImproperError("The prior is singular at 0.", 0.0)
        sides[1].series[0] += (left + falling) - (right - rising)

    def log_density(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, errors = np.full(x.shape, math.nan), np.full(x.shape, math.inf)
        for side in sides:
            t = side.stretch.coordinate(x)
            rows = (side.panels.edges[0] <= t) & (t <= side.panels.edges[-1])
            values[rows], errors[rows] = side.panels.evaluate(side.series, t[rows]), _TOLERANCE
        return values, errors

    return log_density


class _Side:
    def __init__(self, slope: Slope, stretch: Stretch, base: float) -> None:
        self.stretch = stretch

        def in_t(t: np.ndarray) -> np.ndarray:
            x, log_stretch = stretch.position(t.ravel())
            return (np.array(slope(x)) * np.exp(log_stretch)).reshape(2, *t.shape)

        # Keep the run of panels about the base point whose ends all have a usable slope.
        count = math.ceil((stretch.stop - stretch.start) / _FIRST_WIDTH)
        edges = np.linspace(stretch.start, stretch.stop, count + 1)
        values, errors = in_t(edges)
        usable = errors < _NOISIEST * np.maximum(abs(values), 1)
        anchor = np.nan_to_num(stretch.coordinate(stretch.sign * abs(base)), nan=0, posinf=0)
        runs = np.cumsum(~usable)
        nearest = np.where(usable, abs(edges - anchor), math.inf).argmin()
        edges = edges[usable & (runs == runs[nearest])]
        if edges.size < 3:
            raise ValueError("The group's formula loses too many digits. Try a narrower range.")

        def examine(lefts: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
            values, errors = in_t(GAUSS.place(lefts, widths))
            rough = GAUSS.remainder(values) > _TOLERANCE + NOISE_GAIN * errors.max(axis=0)
            return rough & (widths > _LEAST_WIDTH), [values]

        edges, (self.slopes,) = subdivide(edges, examine, 2)
        self.panels = Panels(edges, GAUSS)
        self.series = GAUSS.integral @ self.slopes * self.panels.widths / 2
        # Sum outwards from the base, so that a vast ln p in one tail cannot round away the rest.
        self.series[0] += self.panels.offsets(self.series.sum(axis=0), anchor)

    def at_end(self, which: int) -> tuple[float, float]:
        """Return ln p and its slope in t at the first or the last edge."""
        t = self.panels.edges[[which]]
        value, slope = (
            self.panels.evaluate(s, t) for s in (self.series, GAUSS.series @ self.slopes)
        )
        return value[0], slope[0]
