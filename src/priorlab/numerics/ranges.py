"""Ranges of a parameter, finite or not: a coordinate that suits any of them, and a fine scan."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from priorlab.numerics.arithmetic import Values, select

Interval = tuple[float, float]

DECADES = 45  # how far to look towards 0 and infinity: 1e±40 covers physics in any common unit
ON_AN_END = 1e-12  # relative distances below this keep too few digits to be told from rounding
_NEAR_AN_END = 1e-6  # of the range: closer in, a smooth density is a power law to six digits
SHORTEST = 3  # units of t that a table needs, to measure its tails in
_LARGEST_EXPONENT = 700  # np.exp overflows at 709.8

# Any interval wider than 1% of its distance from zero, or than 1e-4 of a finite range, holds a
# point of the scan. The count is prime so that round numbers, where poles sit, hold none.
_SCAN_RATIO, _SCAN_COUNT = 1.009, 10_501
_SCANS_KEPT = 16  # since a widget checks the same range in every frame


def as_intervals(support: Any) -> list[Interval]:
    """Read ``(low, high)``, or one such pair for each dimension."""
    try:
        pairs = np.array(support, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        pairs = np.empty(0)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not (pairs[:, 0] < pairs[:, 1]).all():
        raise ValueError(
            "support must be (low, high) with low < high, or one such pair for each dimension, "
            f"but it is {support!r}."
        )
    return [(low, high) for low, high in pairs.tolist()]


def as_interval(support: Any) -> Interval:
    intervals = as_intervals(support)
    if len(intervals) != 1:
        raise ValueError(f"support must be one pair (low, high), but it is {support!r}.")
    return intervals[0]


def coincide(a: Values, b: Values) -> Values:
    return (a == b) | (abs(a - b) < ON_AN_END * np.minimum(abs(a), abs(b)))


def cut(interval: Interval, points: Any) -> list[Interval]:
    low, high = interval
    ends = [low, *sorted({float(point) for point in points if low < point < high}), high]
    return list(pairwise(ends))


def within(x: np.ndarray, intervals: Sequence[Interval]) -> np.ndarray:
    inside = np.zeros(x.shape, bool)
    for low, high in intervals:
        inside |= (low < x) & (x < high)
    return inside


def room(x: np.ndarray, intervals: list[Interval]) -> np.ndarray:
    """Find the distance to the nearest end, or to zero: a safe scale for a small step."""
    distance = abs(x)
    for end in np.ravel(intervals):
        distance = np.minimum(distance, abs(x - end))
    return distance


def room_in_box(points: np.ndarray, box: list[Interval]) -> np.ndarray:
    return np.array([room(row, [interval]) for row, interval in zip(points, box, strict=True)])


@cache
def irregular(count: int) -> np.ndarray:
    """One number in each of `count` equal cells of (0, 1), on no grid to fall in step with."""
    return (np.arange(count) + np.random.default_rng(count).uniform(0.02, 0.98, count)) / count


@dataclass(frozen=True)
class Stretch:
    """A coordinate t that rises over all numbers while x crosses an interval on one side of zero.

    Towards either end t is the logarithm of the distance to that end (or of x, towards infinity),
    so equal steps in t resolve a pole, a tail and a span of many decades alike. `start` and `stop`
    limit t to where floats still can.
    """

    sign: float
    near: float  # the sizes of the two ends
    far: float
    unit: float
    start: float = -math.inf
    stop: float = math.inf

    @classmethod
    def over(cls, interval: Interval, inward: float = DECADES) -> "Stretch":
        near, far = sorted(map(abs, interval))
        unit = far - near if far < math.inf else max(near, 1.0)
        log_unit, decade = math.log(unit), math.log(10)

        def reach(end: float) -> float:
            # A range that is narrow beside its ends, as between two dates, must spend more digits.
            gap = min(max(_NEAR_AN_END * unit, ON_AN_END * end / 100), ON_AN_END * end)
            return log_unit - math.log(gap)

        inner = reach(near) if near else inward * decade + max(log_unit, 0)
        outer = reach(far) if far < math.inf else DECADES * decade
        inner = max(min(inner, _LARGEST_EXPONENT + log_unit), SHORTEST)
        outer = max(min(outer, _LARGEST_EXPONENT - log_unit), SHORTEST)
        if interval[0] >= 0:
            return cls(1.0, near, far, unit, -inner, outer)
        return cls(-1.0, near, far, unit, -outer, inner)

    def between(self, start: float, stop: float) -> "Stretch":
        return replace(self, start=max(start, self.start), stop=min(stop, self.stop))

    @property
    def interval(self) -> Interval:
        return (self.near, self.far) if self.sign > 0 else (-self.far, 0 - self.near)

    def position(self, t: Values) -> tuple[Values, Values]:
        """Return x and ln dx/dt."""
        outward, log_unit = self.sign * t, math.log(self.unit)
        if self.far == math.inf:
            return self.sign * (self.near + np.exp(outward + log_unit)), outward + log_unit
        log_share = -np.log1p(np.exp(-abs(t)))
        log_gap = log_unit - abs(t) + log_share
        gap = np.exp(log_gap)
        size = select(outward < 0, self.near + gap, self.far - gap)
        return self.sign * size, log_gap + log_share

    def coordinate(self, x: Values) -> Values:
        """Return t, or NaN outside the interval."""
        size = self.sign * x
        rest = self.far - size if self.far < math.inf else self.unit
        return self.sign * (np.log(size - self.near) - np.log(rest))

    def log_slope(self, x: np.ndarray) -> np.ndarray:
        """Return ln dx/dt, as `position` does from t."""
        size = self.sign * x
        share = (self.far - size) / self.unit if self.far < math.inf else 1
        return np.log((size - self.near) * share)

    def body(self, u: Values) -> np.ndarray:
        """Spread numbers from (0, 1) over the values of x that a plot would show."""
        return self.position(self.sign * np.log(u / (1 - u)))[0]

    def extremes(self, u: np.ndarray) -> np.ndarray:
        """Spread numbers from (0, 1) evenly in t, out to both ends."""
        return self.position(self.start + u * (self.stop - self.start))[0]


def stretches(intervals: list[Interval]) -> list[Stretch]:
    return [Stretch.over(side) for interval in intervals for side in cut(interval, [0])]


def scan(intervals: list[Interval]) -> np.ndarray:
    """Return sorted points that meet every feature as wide as `resolution` says."""
    return _scan(tuple(intervals))


@lru_cache(maxsize=_SCANS_KEPT)
def _scan(intervals: tuple[Interval, ...]) -> np.ndarray:
    parts = []
    for low, high in intervals:
        step = (high - low) / _SCAN_COUNT
        if step < math.inf:
            parts.append(low + step * (np.arange(_SCAN_COUNT) + math.sqrt(2) - 1))
        for side in stretches([(low, high)]):
            # Ratios take over from even steps wherever they are the finer of the two.
            first, last = np.sort(abs(side.extremes(np.array([0.0, 1.0]))))
            last = min(last, step / (_SCAN_RATIO - 1))
            origin = side.near if step == math.inf else 0
            if first < last:
                start, stop = math.log(first - origin), math.log(last - origin)
                logs = np.arange(start, stop, math.log(_SCAN_RATIO))
                parts.append(side.sign * (origin + np.exp(logs)))
    x = np.sort(np.concatenate(parts))
    x = x[within(x, intervals)]
    x.flags.writeable = False
    return x


def in_rows(x: np.ndarray, length: int) -> np.ndarray:
    """Lay sorted numbers in rows that overlap, so that each pair of neighbours shares one."""
    starts = np.minimum(np.arange(0, len(x) - 1, length - 1), len(x) - length)
    return x.take(starts[:, None] + np.arange(length), mode="clip")


def resolution(intervals: list[Interval]) -> str:
    """Say what `scan` cannot see."""
    finite = np.isfinite(intervals).all()
    limit = "0.01% of the range" if finite else "1% of its distance from zero"
    return f"Detail narrower than {limit} could be missed."
