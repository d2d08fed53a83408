"""Tabulate a log density by adaptive Chebyshev interpolation in the stretched coordinate."""

import math
from collections.abc import Callable

import numpy as np

from priorlab.numerics.arithmetic import Values
from priorlab.numerics.derivatives import EPSILON
from priorlab.numerics.panels import CLENSHAW_CURTIS as RULE
from priorlab.numerics.panels import NOISE_GAIN, Panels, clenshaw, subdivide
from priorlab.numerics.ranges import SHORTEST, Stretch

# Takes a flat array of x. Returns ln p up to a constant (NaN if floats cannot), and its error.
LogDensity = Callable[[np.ndarray], tuple[np.ndarray, Values]]

FLOOR = -1e200  # stands in for ln 0
_FIRST_WIDTH = 6.0  # over which the rule integrates exp(t), and so any power law, to 1e-11
_NARROW = 0.2  # a panel this narrow that is still rough holds a jump, a kink or noise
_LEAST_WIDTH = 200  # in rounding errors of t
_PARTS = 4  # into which a panel is split: each round has a fixed cost, so halving is slower
_CROWD = 1000  # rough panels in one round: more than a formula's jumps and kinks would make
_MASS_DEPTH = 50  # e-folds below the peak within which p itself, not only ln p, must be resolved
_HIDDEN = 0.05  # of a panel's range of heights: how far a peak between its nodes may top them
_SMOOTH = 1e-6  # a series is worth keeping if its remainder is this share of its range
_WILD = 1e-3  # or if it is smaller than this in ln p, as noise is and a real jump is not
_HARMLESS = 1e-9  # of the probability: noise that may be left in all the panels of one round
_LARGEST_EXCUSE = 1e-3  # that rounding can give a panel whose p is unresolved
_ROUNDINGS = 8  # how many rounding errors a formula may pile up
_MARGIN = 10  # a witness must miss by this many estimated errors, since they are only estimates
_NEGLIGIBLE = 1e-3  # of the accuracy: a height that hundreds of units of t cannot add up to it
_DEEPEST = 300  # decades towards zero: a steep pole, such as x^-0.95, holds probability that far
NO_POINTS = np.empty(0)


class Table:
    """A log density on one side of zero.

    Panels are split until they meet `tolerance` and agree with the function at every one of the
    `witnesses`, unless their probability lies `depth` e-folds below the peak. It may start from the
    panels of an earlier table. Arrays have a row for each node and a column for each panel.
    """

    panels: Panels

    def __init__(
        self,
        function: LogDensity,
        stretch: Stretch,
        tolerance: float,
        depth: float,
        witnesses: np.ndarray = NO_POINTS,
        start: "Table | None" = None,
    ) -> None:
        self.stretch, self.depth = stretch, depth
        count = math.ceil((stretch.stop - stretch.start) / _FIRST_WIDTH)
        edges = start.panels.edges if start else np.linspace(stretch.start, stretch.stop, count + 1)
        examiner = _Examiner(function, stretch, tolerance, depth, witnesses)
        edges, found = subdivide(edges, examiner, _PARTS)
        self.panels, self.resolved = Panels(edges, RULE), examiner.resolved
        self.x, self.log_slope, self.log_p, self.errors, self.noise, self.grain = found[:-1]
        self.at_failure = found[-1]
        self.peak = float((self.log_p + self.log_slope).max())

    def log_weights(self) -> np.ndarray:
        """The logarithms of quadrature weights for the nodes `x`."""
        weights = self.panels.weights.copy()
        weights[[0, -1], [0, -1]] += 1  # for what lies beyond, if the density is level there
        return self.log_slope + np.log(weights)


class _Examiner:
    """Decides, round by round, which panels of a table to split."""

    def __init__(
        self,
        function: LogDensity,
        stretch: Stretch,
        tolerance: float,
        depth: float,
        witnesses: np.ndarray,
    ) -> None:
        self.function, self.stretch = function, stretch
        self.tolerance, self.depth = tolerance, depth
        self.scan = _Witnesses(function, stretch, witnesses)
        self.peak, self.resolved = self.scan.heights.max(initial=-math.inf), True
        self.log_total = -math.inf  # a lower bound on the mass of the finished panels

    def __call__(
        self, lefts: np.ndarray, widths: np.ndarray
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        t = RULE.place(lefts, widths)
        x, log_slope = self.stretch.position(t)
        values, error = (part.reshape(t.shape) for part in _both(self.function, x.ravel()))
        log_p, zero = np.fmax(values, FLOOR), ~(values > FLOOR)
        height = log_p + log_slope
        top = height.max(axis=0)
        hidden = _HIDDEN * np.ptp(np.where(zero, top, height), axis=0)
        self.peak = max(self.peak, top.max())

        # Next to an end, x itself is rounded by a fair part of its distance from that end.
        grain = EPSILON * (abs(x) / np.exp(log_slope) + abs(t))
        spread, remainder = np.ptp(log_p, axis=0), RULE.remainder(log_p)
        rounding = EPSILON * abs(log_p) + grain * (1 + spread / widths)
        noise = NOISE_GAIN * error + _ROUNDINGS * rounding
        # A wide panel may not hide behind the noise of a few of its nodes.
        excuse = np.where(widths < _NARROW, noise.max(axis=0), _middle(noise))
        edge_of_zero = zero.any(axis=0) & ~zero.all(axis=0)
        rough = edge_of_zero | (remainder > self.tolerance + excuse)
        # Far down its side a sharp peak's ln p is vast, and so is the rounding of that.
        excuse = np.minimum(excuse, NOISE_GAIN * error.max(axis=0) + _LARGEST_EXCUSE)
        rough |= (self.peak - top - hidden < _MASS_DEPTH) & (
            RULE.remainder(np.exp(height - top)) > self.tolerance + excuse
        )
        allowed = _MARGIN * (self.tolerance + noise.max(axis=0))
        contradicted, highest = self.scan.testify(lefts, widths, log_p, allowed, rough)
        rough |= contradicted

        most = np.maximum(top + hidden, highest) + np.log(widths)  # bounds on each panel's ln mass
        least = height.min(axis=0) + np.log(widths)
        split = (
            rough & (self.peak - most < self.depth) & (widths > _LEAST_WIDTH * grain.min(axis=0))
        )
        stake = most + np.log(np.where(contradicted, 1, remainder.clip(max=1)))
        split = self._thin_out(split, stake, least)

        # Across a jump or a pole the series would swing wildly between its nodes.
        wild = rough & (remainder > _SMOOTH * spread) & (remainder > _WILD)
        log_p[:, wild] = _middle(log_p[:, wild])
        errors = np.where(wild, math.inf, remainder * ~zero.all(axis=0))
        # Probability beside a place where floats fail may go on beyond it.
        at_failure = np.where(np.isnan(values).any(axis=0), top, -math.inf)
        return split, [x, log_slope, log_p, errors, error, grain, at_failure]

    def _thin_out(self, split: np.ndarray, stake: np.ndarray, least: np.ndarray) -> np.ndarray:
        """Of a crowd of rough panels, follow those whose error, exp(`stake`), could matter."""
        if split.sum() > _CROWD:
            # Where a formula cancels, as 1 + cos x does near π, no panel is ever smooth.
            total = np.logaddexp.reduce(least, initial=self.log_total)
            split &= stake > total + math.log(_HARMLESS / split.sum())
        # Interpolated data have many true kinks. Follow as many as the scan can tell apart.
        if split.sum() > max(_CROWD, len(self.scan.t) / 2):
            split[:], self.resolved = False, False
        self.log_total = np.logaddexp.reduce(least[~split], initial=self.log_total)
        return split


def _middle(values: np.ndarray) -> np.ndarray:
    """The median over the nodes, without the overhead of np.median."""
    return np.sort(values, axis=0)[len(values) // 2]


def _both(function: LogDensity, x: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple(np.broadcast_arrays(*function(x)))


class _Witnesses:
    """Values of the function between the nodes, which expose a feature that the nodes all miss."""

    def __init__(self, function: LogDensity, stretch: Stretch, x: np.ndarray) -> None:
        x = np.sort(x, kind="stable")  # which is quick, since they come in a few sorted runs
        x = x[slice(*x.searchsorted(stretch.interval))]
        t = stretch.coordinate(x)
        covered = (stretch.start < t) & (t < stretch.stop)
        x, self.t = x[covered], t[covered]
        values, errors = _both(function, x) if x.size else (x, x)
        self.errors: np.ndarray = errors
        self.log_p = np.fmax(values, FLOOR)
        self.heights = np.where(self.errors < 1, self.log_p + stretch.log_slope(x), FLOOR)

    def testify(
        self,
        lefts: np.ndarray,
        widths: np.ndarray,
        log_p: np.ndarray,
        allowed: np.ndarray,
        excused: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Tell which panels, of those not excused, are wrong; and the greatest height in each."""
        first, last = self.t.searchsorted([lefts, lefts + widths])
        highest = _greatest(self.heights[_runs(first, last - first)], last - first)
        counts = np.where(excused, 0, last - first)
        rows = _runs(first, counts)
        z = (self.t[rows] - (lefts + widths / 2).repeat(counts)) * (2 / widths).repeat(counts)
        # One coefficient at a time, since all of them for every witness would overflow the cache.
        series = (row.repeat(counts) for row in (RULE.series @ log_p)[::-1])
        miss = abs(clenshaw(series, z.clip(-1, 1)) - self.log_p[rows]) - _MARGIN * self.errors[rows]
        return _greatest(miss, counts) > allowed, highest


def _runs(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """List `counts` successive indices from each of `starts`."""
    return np.arange(counts.sum()) + (starts + counts - counts.cumsum()).repeat(counts)


def _greatest(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Find the greatest number in each run of `counts` values, or -inf in an empty one."""
    found = np.fmax.reduceat(np.append(values, -math.inf), counts.cumsum() - counts)
    return np.where(counts > 0, found, -math.inf)


def trusted_part(
    function: LogDensity, stretch: Stretch, accuracy: float, suspects: np.ndarray = NO_POINTS
) -> Stretch | None:
    """Narrow a stretch to where a noisy function has probability and keeps its digits.

    Returns None if the function is accurate nowhere.
    """
    t = np.append(np.arange(stretch.start, stretch.stop), stretch.coordinate(suspects))
    t = np.union1d(t[(stretch.start <= t) & (t < stretch.stop)], stretch.stop)
    x, log_slope = stretch.position(t)
    log_p, error = _both(function, x)
    height = log_p + log_slope
    accurate = (error < accuracy) & np.isfinite(height)
    if not accurate.any():
        return None
    negligible = height[accurate].max() + math.log(accuracy * _NEGLIGIBLE)
    usable = accurate | (height + np.log(error) < negligible)
    first, last = np.flatnonzero(usable & (height > negligible))[[0, -1]]
    if not stretch.near and abs(x[[first, last]]).min() == abs(x).min():
        deeper = Stretch.over(stretch.interval, _DEEPEST)
        if deeper != stretch:
            return trusted_part(function, deeper, accuracy, suspects)
    # Go one step further if the function allows, and leave room to measure the tails in.
    start = t[first] - 1 if first and usable[first - 1] else t[first]
    stop = t[last] + 1 if last + 1 < len(t) and usable[last + 1] else t[last]
    lacking = max(SHORTEST - (stop - start), 0) / 2
    return stretch.between(start - lacking, stop + lacking)
