"""Place the probes for a density of several variables."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np

from priorlab.invariance.box_maps import BoxMap
from priorlab.invariance.survey import ROW, Survey, everyday_size
from priorlab.invariance.transformations import Transformation
from priorlab.numerics.ranges import (
    DECADES,
    Interval,
    Stretch,
    in_rows,
    room_in_box,
    scan,
    stretches,
)
from priorlab.priors import Constrained, Joint
from priorlab.priors.density import Density

_BODY, _EXTREMES = 2048, 1024  # probes: enough to give an overlap to about 1%
_TAIL_DEPTH = 15  # a joint prior is probed out to probabilities of exp(-15)
_OUTERMOST = 16  # probes at each extreme of each axis; a proper density gives them no weight
_STRAY_WEIGHT = 2e-3  # on those probes; 1/x, which is barely improper, gives them several per cent
_FEWEST_EFFECTIVE = 50  # with fewer, by Kish's count, the weights cannot estimate a share
_RESOLUTION = "Detail that is narrow in several variables at once could be missed."


def survey_box(
    density: Density, move: Transformation, ndim: int, box: list[Interval] | None
) -> Survey:
    """Probe a box, or without one the support of a joint prior."""
    joint, units, given = box is None, _low_discrepancy(ndim), tuple(box or ())
    box = box or [(-math.inf, math.inf)] * ndim
    lows, highs = np.transpose(box)[:, :, None]

    def inside(at: np.ndarray) -> np.ndarray:
        in_box = ((lows < at) & (at < highs)).all(axis=0)
        return in_box & (density.logpdf(*np.where(in_box, at, 0)) > -math.inf) if joint else in_box

    if joint:
        assert isinstance(density.source, Joint)
        points = _draws(density.source, units)
        weights: np.ndarray | None = 1.0 * (np.arange(points.shape[1]) < _BODY)
        scanned = list(zip(points.min(axis=1), points.max(axis=1), strict=True))
    else:
        place = partial(_weighted_probes, density, box, units, inside)
        (points, weights), scanned = density.kept(("probes", *box), place), box
    usable = inside(points)
    in_body = np.arange(points.shape[1]) < _BODY
    if weights is None:
        in_body &= (abs(points) < [[everyday_size(np.array(ends))] for ends in box]).all(axis=0)
        widths, anchors, overlap = highs - lows, points[:, usable & in_body], None
    else:
        likely = np.random.default_rng(0).choice(len(weights), ROW, p=weights / weights.sum())
        anchors, widths = points[:, likely], np.ptp(points[:, likely], axis=1, keepdims=True)
        overlap = float(weights @ inside(move.images(points)) / weights.sum())
    mapped = BoxMap(move, box, points[:, usable], inside)
    mapped.require_one_to_one()
    return Survey(
        points=points,
        in_body=in_body,
        widths=widths,
        inside=inside,
        room=lambda at: room_in_box(at, box),
        preimages=mapped.preimages,
        rows=lambda: _scan_each_axis(scanned, anchors),
        ranges=given,
        resolution=_RESOLUTION,
        overlap=overlap,
        # A map that keeps a proper density, and loses none of it, must cover all of it too.
        onto=lambda: mapped.keeps_the_range() and (weights is not None or mapped.is_onto()),
    )


@cache
def _low_discrepancy(ndim: int) -> np.ndarray:
    """Points of the unit cube: Roberts's additive sequence, with a fixed random jitter."""
    root = 2.0
    for _ in range(50):  # converges on the root of x^(d+1) = x + 1
        root = (1 + root) ** (1 / (ndim + 1))
    count = _BODY + _EXTREMES
    jitter = np.random.default_rng(ndim).random((ndim, count)) / _BODY
    return (np.outer(root ** -np.arange(1.0, ndim + 1), np.arange(1, count + 1)) + jitter) % 1


def _draws(joint: Joint, units: np.ndarray) -> np.ndarray:
    """Return draws from the prior followed by points far out in its tails."""
    base = joint.base if isinstance(joint, Constrained) else joint
    if joint is base:
        body = joint.from_unit(units[:, :_BODY].T).T
    else:
        draws = joint.sample(_BODY, rng=0)
        body = np.array([draws[name] for name in joint.names])
    tails = 1 / (1 + np.exp(_TAIL_DEPTH * (2 * units[:, _BODY:] - 1)))
    return np.hstack([body, base.from_unit(tails.T).T])


def _weighted_probes(
    density: Density, box: list[Interval], units: np.ndarray, inside: Callable[..., np.ndarray]
) -> tuple[np.ndarray, np.ndarray | None]:
    """Fill the box at every scale. The weights share out a proper density's probability."""
    points, log_volumes = _fill(box, units, np.ones(len(box)))
    # Variables in one unit are of one size, which independent extremes would seldom be.
    sizes = np.logspace(-DECADES, DECADES, _EXTREMES)
    alike = points[:, :_EXTREMES] * sizes
    alike = np.hstack([alike, _mix(alike, points[:, :_EXTREMES], box)])
    alike = alike[:, inside(alike)]
    weights = _weights(density, points, log_volumes, inside)
    if weights is None:
        pilot = np.hstack([points[:, inside(points)], alike])
        room = room_in_box(pilot, box)
        best = np.fmax(density.probe(pilot) + np.log(room).sum(axis=0), -math.inf).argmax()
        rescaled, log_volumes = _fill(box, units, room[:, best])
        if (weights := _weights(density, rescaled, log_volumes, inside)) is not None:
            points = rescaled
    padded = None if weights is None else np.append(weights, np.zeros(alike.shape[1]))
    return np.hstack([points, alike]), padded


def _mix(scaled: np.ndarray, plain: np.ndarray, box: list[Interval]) -> np.ndarray:
    """Leave unscaled the variables with finite ranges, such as angles."""
    return np.where(np.isfinite(box).all(axis=1, keepdims=True), plain, scaled)


def _fill(box: list[Interval], units: np.ndarray, scales: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return probes of a box, and the logarithm of the volume that each stands for."""
    points = np.empty(units.shape)
    # The two kinds of probe together are draws from a mixture, whose density gives the volumes.
    log_body, log_extremes = np.zeros((2, units.shape[1]))
    is_body = np.arange(units.shape[1]) < _BODY
    for axis, interval in enumerate(box):
        sides = stretches([interval])
        which, u = np.divmod(units[axis] * len(sides), 1)
        for index, side in enumerate(sides):
            rows = which == index
            scaled = _in_unit(side, scales[axis])
            x = np.where(is_body[rows], scaled.body(u[rows]), side.extremes(u[rows]))
            points[axis, rows] = x
            thinning = 1 if side.far < math.inf else 1 + (abs(x) - side.near) / scaled.unit
            log_body[rows] -= np.log(len(sides) * scaled.unit * thinning**2)
            log_extremes[rows] -= side.position(side.coordinate(x))[1]
            log_extremes[rows] -= math.log(len(sides) * (side.stop - side.start))
    return points, -np.logaddexp(log_body + math.log(_BODY), log_extremes + math.log(_EXTREMES))


def _in_unit(side: Stretch, unit: float) -> Stretch:
    return replace(side, unit=unit) if side.far == math.inf and unit != 1 else side


def _weights(
    density: Density, points: np.ndarray, log_volumes: np.ndarray, inside: Callable[..., np.ndarray]
) -> np.ndarray | None:
    """Importance weights, unless they pile up on a few probes or at the edge of their reach."""
    log_weights, usable = np.full(len(log_volumes), -math.inf), inside(points)
    log_weights[usable] = np.fmax(density.probe(points[:, usable]) + log_volumes[usable], -math.inf)
    weights = np.exp(log_weights - log_weights.max())
    order = np.vstack([points, abs(points)]).argsort(axis=1)
    outermost = np.union1d(order[:, :_OUTERMOST], order[:, -_OUTERMOST:])
    proper = weights[outermost].sum() < _STRAY_WEIGHT * weights.sum()
    return (
        weights if proper and weights.sum() ** 2 > _FEWEST_EFFECTIVE * weights @ weights else None
    )


def _scan_each_axis(box: list[Interval], anchors: np.ndarray) -> np.ndarray:
    """Scan one variable at a time, with the others held at an anchor that changes by the row."""
    blocks = []
    for axis, interval in enumerate(box):
        rows = in_rows(scan([interval]), ROW)
        held = anchors[:, np.arange(len(rows)) % anchors.shape[1]]
        blocks.append(np.repeat(held[:, :, None], ROW, axis=2))
        blocks[-1][axis] = rows
    return np.concatenate(blocks, axis=1)
