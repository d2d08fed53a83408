"""Build a joint prior from a density of two or three variables that is costly to evaluate.

The density is written as a product of its slices through a base point, times an interaction. Each
slice goes through the one normaliser, which copes with poles, tails and any scale. The interaction,
if there is any, is tabulated in the slices' own cdfs.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import Any, Protocol

import numpy as np

from priorlab.derive.coupled import DerivedJoint
from priorlab.derive.interaction import tabulate
from priorlab.derive.noisy import ACCURACY
from priorlab.numerics.derivatives import Map
from priorlab.numerics.panels import GAUSS, Panels
from priorlab.numerics.ranges import DECADES, Interval, stretches
from priorlab.priors.modified import periodic
from priorlab.priors.numerical import ImproperError, NumericalPrior

_INDEPENDENT = ACCURACY / 3  # an interaction that varies less is left out
_MARGIN_TOLERANCE = ACCURACY / 1000  # so that the interaction's table meets no roughness in it
_AMPLE = ACCURACY / 10  # an error at which no better base point is sought
_SCATTER = 1.2  # in t: a factor of three either way
_IN_ONE_UNIT = 0.7  # the chance that a variable takes a candidate's common scale
_CANDIDATES = 400  # for a base point: a few in each of 90 decades
_MOST_MOVES = 6  # of the base point along each axis; one or two do, unless there is a ridge
_BODY = [0.05, 0.5, 0.95]  # quantiles of a slice, which place a Cauchy about it
_PART, _SAME_TURN = 0.382, 1e-9  # a whole turn has this share of the effect of that part of one
_BLOCK = 2000  # points at a time, since each needs hundreds of evaluations
_OFF_CENTRE = 0.47  # slices through a base further out in a tail than this say little of the body
_NEAR_MEDIAN = 0.46  # the median itself could be exactly zero, where there is no room for a step


class Field(Protocol):
    """A log density, seen from one base point."""

    def slice_along(self, axis: int) -> NumericalPrior:
        """Normalise the slice along an axis."""

    def log_height(self, points: np.ndarray) -> np.ndarray:
        """Return ln p at scattered points, or something that has the same poles."""

    def on_grid(
        self,
        slices: Sequence[NumericalPrior],
        margins: Sequence[NumericalPrior],
        panels: Sequence[Panels],
        x: Sequence[np.ndarray],
    ) -> np.ndarray:
        """Return ln p, up to a constant, at the nodes `x` of panels in the margins' cdfs."""


def on_line(base: np.ndarray, axis: int, x: np.ndarray) -> np.ndarray:
    points = np.repeat(base[:, None], len(x), axis=1)
    points[axis] = x
    return points


def scatter(box: list[Interval], count: int = 8, base: np.ndarray | None = None) -> np.ndarray:
    """Return points (d, count) about a base point, or without one in the body of the box."""
    spread = np.random.default_rng(0).uniform(-_SCATTER, _SCATTER, (len(box), count))
    rows = []
    for axis, interval in enumerate(box):
        if base is None:
            side, centre = max(stretches([interval]), key=lambda s: (s.far, s.sign)), 0.0
        else:
            side = stretches([interval])[-1 if base[axis] > 0 else 0]
            centre = side.coordinate(base[axis])
        rows.append(side.position(centre + spread[axis])[0])
    return np.array(rows)


def find_base(box: list[Interval], error_at: Callable[[np.ndarray], Any]) -> np.ndarray | None:
    """Find a point at which the density can be computed well, whatever the problem's units."""
    body = scatter(box)
    if (accurate := error_at(body) < _AMPLE).any():
        return body[:, accurate.argmax()]
    # Try every scale, both for the variables together and for each on its own.
    generator = np.random.default_rng(0)
    decades = generator.uniform(-DECADES, DECADES, (len(box), _CANDIDATES))
    together = np.where(generator.random(decades.shape) < _IN_ONE_UNIT, decades[0], 0)
    plain = scatter(box, 2 * _CANDIDATES)
    scaled = plain * 10 ** np.hstack([together, decades])
    lows, highs = np.transpose(box)[:, :, None]
    points = np.hstack([body, np.where((lows < scaled) & (scaled < highs), scaled, plain)])
    errors = np.fmin(error_at(points), math.inf)
    return points[:, errors.argmin()] if errors.min() < ACCURACY else None


def by_blocks(function: Callable[[np.ndarray], Any], points: np.ndarray) -> np.ndarray:
    blocks = np.array_split(points, points.shape[1] // _BLOCK + 1, axis=1)
    return np.concatenate([function(block) for block in blocks], axis=-1)


class GridCache:
    """A function of points (d, n), evaluated on grids that keep most of their nodes."""

    _last: tuple[Sequence[np.ndarray], np.ndarray] | None = None

    def __call__(self, function: Map, axes: Sequence[np.ndarray]) -> np.ndarray:
        values = np.empty([len(axis) for axis in axes])
        missing = np.ones(values.shape, bool)
        if self._last:
            pairs = zip(axes, self._last[0], strict=True)
            _, new, old = zip(
                *(np.intersect1d(*p, return_indices=True) for p in pairs), strict=True
            )
            values[np.ix_(*new)], missing[np.ix_(*new)] = self._last[1][np.ix_(*old)], False
        points = np.array([a[i] for a, i in zip(axes, np.nonzero(missing), strict=True)])
        if points.size:
            values[missing] = function(points)
        self._last = axes, values
        return values


def assemble(
    field: Field, slices: list[NumericalPrior], base: np.ndarray, names: Sequence[str]
) -> DerivedJoint:
    """Join the slices that `centre` found, with a table if they interact."""

    def first_panels(margins: list[NumericalPrior]) -> list[Panels]:
        shares = (margin.cdf(x) for margin, x in zip(margins, base, strict=True))
        return [Panels(np.array([0, share, 1]), GAUSS) for share in shares]

    def interaction(margins: list[NumericalPrior], panels: list[Panels]) -> tuple[Any, np.ndarray]:
        x = [m.ppf(p.nodes.T.ravel()) for m, p in zip(margins, panels, strict=True)]
        product = reduce(np.add.outer, [m.logpdf(at) for m, at in zip(margins, x, strict=True)])
        return x, field.on_grid(slices, margins, panels, x) - product

    if np.ptp(interaction(slices, first_panels(slices))[1]) < _INDEPENDENT:
        return DerivedJoint(names, slices, None, slices[0].origin, ACCURACY)
    margins = [_widened(q) for q in slices]
    coupling = tabulate(
        partial(interaction, margins), first_panels(margins), field.log_height, names
    )
    return DerivedJoint(names, margins, coupling, slices[0].origin, ACCURACY)


def with_angles(prior: Any, box: list[Interval], outcome: Map) -> Any:
    """Mark as periodic each parameter to which its whole range can be added with no effect.

    `outcome` gives what a group or a model makes of some points.
    """
    points = scatter(box)

    def is_angle(turn: np.ndarray) -> bool:
        with suppress(ValueError):  # Beyond the range, the user's function may well fail.
            before = outcome(points)
            gap, part = (abs(outcome(points + s * turn[:, None]) - before) for s in (1, _PART))
            return bool(gap.max() < _SAME_TURN * part.max() < math.inf)
        return False

    angles = [np.isfinite(turn).all() and is_angle(turn) for turn in np.diag(np.ptp(box, axis=1))]
    if len(box) == 1:
        return periodic(prior) if angles[0] else prior
    return prior.with_angles(angles)


def centre(
    field_at: Callable[[np.ndarray], Field], base: np.ndarray, names: Sequence[str]
) -> tuple[Field, list[NumericalPrior], np.ndarray]:
    """Move the base point until it lies in the body of every slice through it."""
    found: dict[int, Any] = {}  # for each axis, the slice through the base or else its error
    for axis in list(range(len(base))) * _MOST_MOVES:
        try:
            along = found[axis] = field_at(base).slice_along(axis)
        except ImproperError as error:  # which may only be because another axis is far out
            found[axis] = ImproperError(f"Along {names[axis]}: {error}", error.where)
        else:
            # One axis at a time: moving all at once would hop from side to side of a ridge.
            if abs(along.cdf(base[axis]) - 0.5) > _OFF_CENTRE:
                base, found = on_line(base, axis, along.ppf([_NEAR_MEDIAN]))[:, 0], {axis: along}
        if len(found) == len(base):
            slices = [found[axis] for axis in sorted(found)]
            for outcome in slices:
                if isinstance(outcome, ImproperError):
                    raise outcome
            return field_at(base), slices, base
    raise ValueError("The prior is improper, or lies along a ridge. Try a narrower range.")


def _widened(prior: NumericalPrior) -> NumericalPrior:
    """Mix in a Cauchy, since a ridge of the joint density may reach much further out than a slice.

    That also drowns the noise in the slice's tails, which the table would have to follow.
    """
    if np.isfinite(prior.support).all():
        return prior
    low, middle, high = prior.ppf(_BODY)
    width = high - low

    def mixture(x: np.ndarray) -> np.ndarray:
        cauchy = -2 * np.log(np.hypot(1, (x - middle) / width)) - math.log(math.pi * width)
        return np.logaddexp(prior.logpdf(x), cauchy)

    return NumericalPrior.from_log_density(
        mixture, prior.pieces, prior.origin, prior.detail(), _MARGIN_TOLERANCE
    )
