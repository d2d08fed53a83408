"""Normalise the posterior of a slope, in any unit and however sharp."""

from collections.abc import Callable, Sequence

import numpy as np

from priorlab.numerics.arithmetic import Values
from priorlab.priors import Prior
from priorlab.priors.numerical import NumericalPrior

LogDensity = Callable[[np.ndarray], np.ndarray]
Pieces = Sequence[tuple[float, float]]

_TOLERANCE = 1e-10  # on ln p; it leaves a median good to ten digits
_ROUNDING_PER_TERM = 1e-12  # for a steep line, logarithms of size 200 cancel in each
_DEPTH = 100  # e-folds below the peak, in probability per octave: the rest counts as zero
_SHARP = 1e-5  # a peak narrower than this share of its slope is measured from its own summit
_FINEST = 1e-12  # and in one narrower than this, rounding moves the density by over 10⁻⁴
_SHARES = np.geomspace(_FINEST, _SHARP, 24)  # about an octave apart
_ZOOM = 33  # points in each grid of the search for the summit, which narrows 16-fold a round


def _summit(log_density: LogDensity, grid: np.ndarray, peak: int) -> tuple[float, float]:
    """Climb a grid's local maximum, by nested grids, to within an e-fold: the place and height."""
    while True:
        around = grid[max(peak - 1, 0) : peak + 2]
        grid = np.linspace(around[0], around[-1], _ZOOM)
        heights = log_density(grid)
        peak = int(np.nanargmax(heights))
        near = slice(max(peak - 1, 0), peak + 2)
        if np.ptp(heights[near]) < 1 or np.ptp(grid[near]) <= _FINEST * abs(grid[peak]):
            return grid[peak], heights[peak]


def _sharp_width(log_density: LogDensity, summit: float, low: float, high: float) -> float | None:
    """Measure how far ln p stays within an e-fold of a summit, if that is a sharp one."""
    offsets = abs(summit) * _SHARES
    sides = summit + np.outer([-1, 1], offsets)
    heights = log_density(np.append(sides, summit))
    # One level side is enough, as beside a step in the prior. A side beyond the range is no side.
    falls = np.where((low < sides) & (sides < high), heights[-1] - heights[:-1].reshape(2, -1), 1)
    fallen = (falls.min(axis=0) >= 1) & (summit != 0)  # near zero, the table resolves any width
    if fallen[0] or np.spacing(abs(heights[-1])) > 1:  # then rounding alone is over an e-fold
        raise ValueError(
            "The posterior is too narrow to resolve in 16 digits. Are the errors far too "
            "small, or does the prior rule out every value that the data allow?"
        )
    return offsets[fallen.argmax() - 1] if fallen.any() else None


def _occupied(
    log_density: LogDensity,
    grid: np.ndarray,
    heights: np.ndarray,
    piece: tuple[float, float],
    floor: float,
) -> tuple[float, float] | None:
    """Trim a piece to its probability, since each value may cost a pass over many data.

    A low local maximum is climbed before it is dropped: its summit lies between the grid's points.
    """
    kept = heights + np.log(abs(grid)) > floor
    padded = np.concatenate([[-np.inf], heights, [-np.inf]])
    for peak in np.flatnonzero(~kept & (heights > padded[:-2]) & (heights >= padded[2:])):
        reach = abs(grid[max(peak - 1, 0) : peak + 2]).max()
        kept[peak] = _summit(log_density, grid, int(peak))[1] + np.log(reach) > floor
    rows, fence = np.flatnonzero(kept), np.concatenate([piece[:1], grid, piece[1:]])
    return (fence[rows[0]], fence[rows[-1] + 2]) if rows.size else None


class SlopeDensity(Prior):
    """A distribution of the slope, held as one of (slope − origin) / unit.

    `grid` must show each peak as a local maximum, and `unit` is the size of a typical slope. The
    log density is a sum of so many `terms`.
    """

    _formula = "the posterior of a slope."
    _origin: float
    _unit: float
    _standard: NumericalPrior

    def __init__(
        self, log_density: LogDensity, pieces: Pieces, grid: np.ndarray, unit: float, terms: int
    ) -> None:
        grid = np.unique(np.append(grid, pieces))
        with np.errstate(all="ignore"):
            heights = log_density(grid)
            # Each piece is taken alone, since the density outside them means nothing.
            usable = np.isfinite(grid) & (heights < np.inf)
            inside = [usable & (low <= grid) & (grid <= high) for low, high in pieces]
            outlines = [(grid[chosen], heights[chosen]) for chosen in inside]
            best = int(np.argmax([outline[1].max(initial=-np.inf) for outline in outlines]))
            summit, top = _summit(log_density, outlines[best][0], outlines[best][1].argmax())
            width = _sharp_width(log_density, summit, *pieces[best])
            per_octave = (heights + np.log(abs(grid)))[np.any(inside, axis=0)]
            floor = np.fmax(per_octave.max(), top + np.log(abs(summit))) - _DEPTH
            spans = [
                _occupied(log_density, *outline, piece, floor)
                for outline, piece in zip(outlines, pieces, strict=True)
            ]
        origin, unit = (0.0, unit) if width is None else (summit, width)
        rounding = 100 * np.spacing(abs(origin)) / unit  # of ln p, ten widths from the summit
        standard = NumericalPrior.from_log_density(
            lambda z: log_density(origin + unit * z),
            [((low - origin) / unit, (high - origin) / unit) for low, high in filter(None, spans)],
            "posterior of the slope",
            (np.append(grid, summit) - origin) / unit,
            max(_TOLERANCE, rounding, terms * _ROUNDING_PER_TERM),
        )
        self._store(low=np.min(pieces), high=np.max(pieces), _origin=origin, _unit=unit)
        vars(self)["_standard"] = standard

    def _logpdf(self, x: Values) -> Values:
        return self._standard.logpdf((x - self._origin) / self._unit) - np.log(self._unit)

    def _cdf(self, x: Values) -> Values:
        return self._standard.cdf((x - self._origin) / self._unit)

    def _ppf(self, u: Values) -> Values:
        return self._origin + self._unit * self._standard.ppf(u)
