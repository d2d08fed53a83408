"""The one normaliser: a full prior, from a density that is known only numerically."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from priorlab.numerics.arithmetic import Values, as_floats, select
from priorlab.numerics.integral import SLOWEST_DECAY, Integral
from priorlab.numerics.ranges import Interval, resolution, scan, stretches, within
from priorlab.numerics.table import FLOOR, LogDensity, Table
from priorlab.priors.base import Prior
from priorlab.priors.points import in_blocks

# For a density that is exact and cheap: its tolerance, and how many e-folds down to resolve it.
TOLERANCE, DEPTH = 1e-11, 500
_ACCURACY = 1e-8  # the best that is ever promised
_BLURRED_FLOOR = FLOOR * 1e-50  # a series blurs FLOOR by its rounding errors, which are vast
_WORST_MASS = 1e-4  # no prior is returned whose total probability is less sure than this
_SLIVER = 3000  # in rounding errors: a panel that has closed in on a pole or a jump
_UNRESOLVED = 4  # e-folds above a table's depth, within which a tail's slope means nothing
_REMOTE = 1e-6  # the probability in a tail beyond which the stated accuracy is not promised
PILE_UP = 10  # times its tolerance that a table may miss by, since its panels' errors add up
_POLE_MASS = 1e-3  # in slivers: less is the last of an integrable pole
CAUTION = 4  # an estimate of an error may be this many times too small
_ADVICE = (
    "Give a range (support) that stops short of that; the limit is then part of what you claim "
    "to know."
)


def accuracy_at(tolerance: float) -> float:
    """The relative error to promise of a table."""
    return max(_ACCURACY, PILE_UP * tolerance)


class ImproperError(ValueError):
    """The density has an infinite integral, because of what it does at `where`."""

    def __init__(self, message: str, where: float) -> None:
        super().__init__(message)
        self.where = where


class NumericalPrior(Prior):
    """A prior normalised numerically. `origin` says from what, and `accuracy` how well."""

    origin: str
    accuracy: float
    log_normaliser: float  # of the function that it was made from
    _pieces: list[Interval]
    _integrals: list[Integral]
    _before: np.ndarray  # the mass before each integral, and then the total
    _starts: np.ndarray  # where each integral but the first begins

    def __init__(
        self,
        function: LogDensity,
        tables: list[Table],
        origin: str,
        accuracy: float,
        pieces: Sequence[Interval] = (),
    ) -> None:
        low, high = tables[0].stretch.interval[0], tables[-1].stretch.interval[1]
        self._store(low=low, high=high)
        peak = max(table.peak for table in tables)
        if peak < FLOOR / 2:
            raise ValueError(
                "The density is zero everywhere, or too small for a float (1e-308). "
                + resolution([(low, high)])
            )
        with np.errstate(all="ignore"):
            integrals = [Integral(table, peak) for table in tables]
            before = np.cumsum([0, *(integral.total for integral in integrals)])
            for integral in integrals:
                if integral.table.resolved:  # or else its tails are noise
                    _require_falling_tails(integral, before[-1], accuracy)
                _require_no_pole(integral, before[-1])
            for integral in integrals:
                _require_sure(integral, function, before[-1])
        vars(self).update(
            origin=origin,
            accuracy=accuracy,
            log_normaliser=peak + math.log(before[-1]),
            _pieces=list(pieces) or [(low, high)],
            _integrals=integrals,
            _before=before,
            _starts=np.array([table.stretch.interval[0] for table in tables[1:]]),
        )

    @staticmethod
    def from_log_density(
        log_density: Callable[[np.ndarray], np.ndarray],
        pieces: Sequence[Interval],
        origin: str,
        hints: ArrayLike = (),
        tolerance: float = TOLERANCE,
    ) -> "NumericalPrior":
        """Normalise a function of arrays that is zero outside `pieces`.

        A fine scan finds its features, unless `hints` are given: points that show each peak as a
        local maximum, though they need resolve none.
        """

        def function(x: np.ndarray) -> tuple[np.ndarray, float]:
            return log_density(x), 0.0

        ordered = sorted(pieces)
        witnesses = np.ravel(hints) if np.size(hints) else scan(ordered)
        with np.errstate(all="ignore"):
            tables = [Table(function, s, tolerance, DEPTH, witnesses) for s in stretches(ordered)]
        return NumericalPrior(function, tables, origin, accuracy_at(tolerance), ordered)

    @property
    def pieces(self) -> list[Interval]:
        return self._pieces

    def detail(self) -> np.ndarray:
        """Return the middle of each panel, which shows every feature, however slight."""
        return np.concatenate([i.table.x[len(i.table.x) // 2] for i in self._integrals])

    def least_tabulated(self) -> float:
        """Return the least value in the tables of the log density, before it was normalised."""
        return min(float(integral.table.log_p.min()) for integral in self._integrals)

    def doubtful(self, x: np.ndarray) -> np.ndarray:
        """Tell where the density may miss its `accuracy`: far out in a tail, or amid noise."""
        error = _by_side(lambda side, at: self._integrals[side].log_error(at), x, self._starts)
        remote = abs(self.cdf(x) - 0.5) > 0.5 - _REMOTE
        return within(x, self._pieces) & (remote | (error > self.accuracy / CAUTION))

    def _logpdf(self, x: Values) -> Values:
        def in_side(side: int, at: Values) -> Values:
            integral = self._integrals[side]
            return select(at > integral.table.stretch.interval[1], FLOOR, integral.logpdf(at))

        unscaled = _by_side(in_side, x, self._starts)
        return select(unscaled < _BLURRED_FLOOR, -math.inf, unscaled - math.log(self._before[-1]))

    def _cdf(self, x: Values) -> Values:
        def mass(side: int, at: Values) -> Values:
            return self._before[side] + self._integrals[side].mass_below(at)

        return _by_side(mass, x, self._starts) / self._before[-1]

    def _ppf(self, u: Values) -> Values:
        def point(side: int, mass: Values) -> Values:
            return self._integrals[side].point_with(mass - self._before[side])

        return _by_side(point, u * self._before[-1], self._before[1:-1])

    def __repr__(self) -> str:
        return f"<{self.origin} on ({self.low:g}, {self.high:g})>"

    def _repr_markdown_(self) -> str:
        lower, median, upper = self.ppf([0.25, 0.5, 0.75])
        spread = upper - lower
        digits = 4 + max(0, int(math.log10(abs(median) / spread + 0.1)))  # to tell the three apart
        return (
            f"The {self.origin} on ({self.low:.12g}, {self.high:.12g}). Its median is "
            f"{round(median / spread, 6) * spread + 0:.{digits}g}, and half of its probability "
            f"lies between {lower:.{digits}g} and {upper:.{digits}g}. {resolution(self._pieces)}"
        )


@np.errstate(all="ignore")
def _by_side(
    function: Callable[[int, Values], Values], values: Values, starts: np.ndarray
) -> Values:
    """Apply a function of (side, values). `starts` are where the sides but the first begin."""
    if isinstance(values, float):
        return float(function(bisect_right(starts, values), np.float64(values)))

    def apply(block: list[np.ndarray]) -> list[np.ndarray]:
        result, sides = np.empty(block[0].shape), starts.searchsorted(block[0], "right")
        for side in range(sides.min(), sides.max() + 1):
            result[sides == side] = function(side, block[0][sides == side])
        return [result]

    return as_floats(in_blocks(apply, [np.ravel(values)], 1).reshape(np.shape(values)))


def _require_falling_tails(integral: Integral, total: float, accuracy: float) -> None:
    table = integral.table
    for side, end in enumerate(table.stretch.interval):
        # However little lies at the edge, a tail that does not fall holds everything.
        faint = integral.tails[side] * SLOWEST_DECAY < total * math.exp(_UNRESOLVED - table.depth)
        if integral.rates[side] == SLOWEST_DECAY and not faint:
            fault = "is improper, or beyond the reach of floats: its integral diverges"
        # Towards an end other than 0 or infinity, floats let no table do better.
        elif integral.tail_errors[side] > total * (
            _WORST_MASS if 0 < abs(end) < math.inf else max(accuracy, _REMOTE)
        ):
            fault = "is improper, or too nearly so to normalise: its integral builds up"
        else:
            continue
        raise ImproperError(f"On this range the prior {fault} towards {end:g}. {_ADVICE}", end)


def _require_no_pole(integral: Integral, total: float) -> None:
    table = integral.table
    if table.at_failure.max() > integral.log_scale + math.log(total * _ACCURACY):
        place = float(table.x[0, table.at_failure.argmax()])
        raise ImproperError(
            f"The prior is improper, or beyond the reach of floats, past {place:.6g}. {_ADVICE}",
            place,
        )
    # Panels shrink towards an interior pole. If they still hold probability, it has no end.
    slivers = integral.masses * (table.panels.widths < _SLIVER * table.grain.min(axis=0))
    if slivers.sum() > _POLE_MASS * total:
        pole = float(table.x[0, slivers.argmax()])
        raise ImproperError(
            f"The prior is improper: its integral diverges at {pole:.6g}. Or else it has a peak "
            "there too narrow for 16 digits, and you should measure from that point.",
            pole,
        )


def _require_sure(integral: Integral, function: LogDensity, total: float) -> None:
    """Refuse a mass that noise, or a second quadrature, puts in doubt."""
    table = integral.table
    if not table.resolved:
        raise ValueError("The density is too rough, or too noisy, to be integrated.")
    noise = (integral.heights * np.fmin(table.noise, 1)).mean(axis=0)
    if noise.sum() > _WORST_MASS * total:
        raise ValueError(
            f"The prior cannot be found accurately near {table.x[0, noise.argmax()]:.6g}: the "
            "formula is not smooth there, or its values are too extreme. Try a narrower range."
        )
    gaps = integral.discrepancy(function) / total
    if not gaps.sum() <= _WORST_MASS:
        raise ValueError(
            f"The density cannot be normalised reliably: two ways of integrating it differ by "
            f"{gaps.sum():.2g} of the total, most of all near {table.x[0, gaps.argmax()]:.4g}. "
            "Does it have a pole there, vary very fast, or change from call to call?"
        )
