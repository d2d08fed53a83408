"""Functions of one variable as Chebyshev series on adjoining panels."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from priorlab.numerics.arithmetic import Values, clip, select

NOISE_GAIN = 4  # noise in the values can make a series' remainder this many times as large
_NEWTON_STEPS = 4  # from a start between two nodes, enough for every digit
_FEW_POINTS = 200  # below this, one call of cos beats the many calls of Clenshaw's recurrence


class Rule:
    """Interpolation at some nodes of (-1, 1). Arrays of values have the nodes on their first axis.

    `series`, `integral` and `running` are matrices from the values to: the interpolant's Chebyshev
    coefficients, those of its integral from -1, and that integral at the `marks`: -1, the nodes, 1.
    """

    def __init__(self, nodes: np.ndarray) -> None:
        self.nodes, self.marks = nodes, np.concatenate([[-1], nodes, [1]])
        self.series = np.linalg.inv(chebyshev.chebvander(nodes, len(nodes) - 1))
        self.integral = chebyshev.chebint(self.series, lbnd=-1)
        self.running = chebyshev.chebvander(self.marks, len(nodes)) @ self.integral
        self.weights = self.integral.sum(axis=0)

    def remainder(self, values: np.ndarray) -> np.ndarray:
        """Estimate the interpolant's error by its last even and odd terms."""
        return (
            abs(self.series[-2:] @ values.reshape(len(values), -1))
            .max(axis=0)
            .reshape(values.shape[1:])
        )

    def place(self, lefts: np.ndarray, widths: np.ndarray) -> np.ndarray:
        return lefts + widths * (self.nodes[:, None] + 1) / 2


# Clenshaw-Curtis nodes include a panel's ends, so no jump can hide there. Gauss-Legendre nodes
# avoid them, so a function may be singular there.
CLENSHAW_CURTIS = Rule(chebyshev.chebpts2(17))
GAUSS = Rule(np.polynomial.legendre.leggauss(10)[0])


class Panels:
    """Panels between sorted edges. `nodes` and `weights` have a column for each."""

    def __init__(self, edges: np.ndarray, rule: Rule) -> None:
        self.edges, self.rule = edges, rule
        self.lefts, self.widths = edges[:-1], np.diff(edges)
        self.nodes = rule.place(self.lefts, self.widths)
        self.weights = np.outer(rule.weights, self.widths / 2)

    def locate(self, t: Values) -> tuple[Values, Values]:
        """Return the panel of each t, and the place within it, from -1 to 1."""
        panel = self.lefts[1:].searchsorted(t, "right")
        return panel, clip(2 * (t - self.lefts[panel]) / self.widths[panel] - 1, -1.0, 1.0)

    def place(self, panel: Values, z: Values) -> Values:
        return self.lefts[panel] + self.widths[panel] * (z + 1) / 2

    def evaluate(self, series: np.ndarray, t: Values) -> Values:
        panel, z = self.locate(t)
        return sum_series(series[:, panel], z)

    def offsets(self, totals: np.ndarray, origin: float) -> np.ndarray:
        """Sum the panels' totals, on the last axis, from the edge nearest `origin` to each left."""
        start = abs(self.edges - origin).argmin()
        below = -np.cumsum(totals[..., :start][..., ::-1], axis=-1)[..., ::-1]
        above = np.cumsum(totals[..., start:], axis=-1) - totals[..., start:]
        return np.concatenate([below, above], axis=-1)

    def running(self, values: np.ndarray, origin: float) -> np.ndarray:
        """Integrate from the edge `origin` to each node. The last axis holds the nodes in order."""
        scaled = values.reshape(*values.shape[:-1], len(self.lefts), -1) * self.widths[:, None] / 2
        offsets = self.offsets(scaled @ self.rule.weights, origin)
        return (scaled @ self.rule.running[1:-1].T + offsets[..., None]).reshape(values.shape)


def subdivide(
    edges: np.ndarray,
    examine: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, Sequence[np.ndarray]]],
    parts: int,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Split panels into `parts` until all will do. Return their edges, and what was found on them.

    ``examine(lefts, widths)`` returns which panels to split, and arrays whose last axis runs over
    the panels.
    """
    lefts, widths, finished = edges[:-1], np.diff(edges), []
    while lefts.size:
        split, found = examine(lefts, widths)
        finished.append([array[..., ~split] for array in (lefts, *found)])
        width = widths[split] / parts
        lefts = (lefts[split] + np.arange(parts)[:, None] * width).ravel()
        widths = np.tile(width, parts)
    lefts, *found = (np.concatenate(arrays, axis=-1) for arrays in zip(*finished, strict=True))
    order = lefts.argsort()
    return np.append(lefts[order], edges[-1]), [array[..., order] for array in found]


def sum_series(series: Any, z: Values) -> Values:
    """Sum each column of coefficients at its own z, or one series at one z."""
    if isinstance(z, float):
        series, z = series.tolist(), float(z)
    elif z.size < _FEW_POINTS:
        return (series * np.cos(np.multiply.outer(np.arange(len(series)), np.arccos(z)))).sum(0)
    return clenshaw(series[::-1], z)


def clenshaw(coefficients: Iterable[Values], z: Values) -> Values:
    """Sum a Chebyshev series from its last coefficient to its first."""
    twice, last, before = 2 * z, 0.0, 0.0
    for coefficient in coefficients:
        term = twice * last
        term -= before
        term += coefficient
        last, before = term, last
    return last - z * before


def invert_integral(rule: Rule, values: np.ndarray, wanted: Values) -> Values:
    """Find the z at which each column's integral from -1 is `wanted`, by Newton's method."""
    running, series, integral = rule.running @ values, rule.series @ values, rule.integral @ values
    above = (running[1:-1] < wanted).sum(axis=0) + 1
    columns = map(np.arange, values.shape[1:])
    low, high = running[np.array([above - 1, above]), *columns]
    left, right = rule.marks[above - 1], rule.marks[above]

    def bracketed(z: Values) -> Values:
        return clip(select(z == z, z, left), left, right)  # NaN, from a panel with no mass

    z = bracketed(left + (right - left) * (wanted - low) / (high - low))
    for _ in range(_NEWTON_STEPS):
        z = bracketed(z + (wanted - sum_series(integral, z)) / sum_series(series, z))
    return z
