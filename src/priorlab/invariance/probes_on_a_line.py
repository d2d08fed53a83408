"""Place the probes for a density of one variable."""

import numpy as np

from priorlab.invariance.line_maps import crossings_of, is_onto, require_one_to_one
from priorlab.invariance.survey import ROW, Survey, everyday_size
from priorlab.invariance.transformations import Transformation
from priorlab.numerics import ranges
from priorlab.numerics.ranges import Interval, coincide, irregular, room, stretches, within
from priorlab.priors.base import Prior
from priorlab.priors.density import Density

_BODY, _EXTREMES, _QUANTILES = 512, 192, 64  # probes: two a decade in the extremes
_MOST_SHARING = 4  # sides that share those probes; any more get as many again
_OUTERMOST = 6  # of the extremes: those beyond 1e42
_LEVEL = 0.1  # a tail that falls by less in ln p over 45 decades is not falling
_OFF_CENTRE = 0.382  # a place in an interval that no simple map leaves fixed


def survey_line(density: Density, move: Transformation, pieces: list[Interval]) -> Survey:
    """Find the overlap first and probe inside it, so that a thin one is not taken for empty."""
    ends = np.ravel(pieces)
    if move.inverse is None:
        x = np.sort(np.concatenate(_probes(pieces)))
        wraps = require_one_to_one(move, x, pieces)
        crossings, onto = crossings_of(move, x, pieces), is_onto(move, pieces, wraps)
    else:
        crossings = move.inverse.images(ends[None])[0]
        onto = bool(coincide(np.sort(crossings), ends).all())
    parts = [p for piece in pieces for p in ranges.cut(piece, crossings) if not coincide(*p)]
    middles = np.array([stretches([part])[0].body(_OFF_CENTRE) for part in parts])
    stays = within(move.images(middles[None])[0], pieces)
    overlap = [part for part, kept in zip(parts, stays, strict=True) if kept]

    body, extremes = _probes(overlap)
    modest = abs(body) < everyday_size(ends)
    body, extremes = body[modest], np.concatenate([body[~modest], extremes])
    width, share = ends[-1] - ends[0], None
    prior, quantiles = density.kept(("quantiles", *pieces), lambda: _quantiles(density, pieces))
    if prior is not None:
        whole, part = np.split(prior.cdf(np.array([*pieces, *overlap])), [len(pieces)])
        body, width = np.concatenate([body, quantiles]), min(width, np.ptp(quantiles) or width)
        share = min(float(np.diff(part).sum() / np.diff(whole).sum()), 1.0)
    points = np.concatenate([body, extremes])

    # A point within rounding of an end may as well be on it.
    margins = np.where(np.isfinite(ends), ranges.ON_AN_END / 10 * abs(ends), 0).reshape(-1, 2)
    clear = (pieces + margins * [1, -1]).tolist()

    def inside(at: np.ndarray) -> np.ndarray:
        return within(at[0], clear) & (at[0] != 0)

    def preimages(at: np.ndarray) -> np.ndarray:
        images = move.images(points[None])[0]
        order = images.argsort()[: np.isfinite(images).sum()]
        return np.interp(at, images[order], points[order]) if order.size else at

    return Survey(
        points=points[None],
        in_body=np.arange(len(points)) < len(body),
        widths=np.array([[width]]),
        inside=inside,
        room=lambda at: room(at, pieces),
        preimages=move.inverse.images if move.inverse else preimages,
        rows=lambda: ranges.in_rows(ranges.scan(pieces), ROW)[None],
        ranges=tuple(pieces),
        resolution=ranges.resolution(pieces),
        overlap=share,
        onto=lambda: onto and bool(stays.all()),
    )


def _probes(intervals: list[Interval]) -> tuple[np.ndarray, np.ndarray]:
    sides = stretches(intervals)
    shared = min(max(len(sides), 1), _MOST_SHARING)
    body = [side.body(irregular(_BODY // shared)) for side in sides]
    extremes = [side.extremes(irregular(_EXTREMES // shared)) for side in sides]
    return np.ravel(body), np.ravel(extremes)


def _quantiles(density: Density, pieces: list[Interval]) -> tuple[Prior | None, np.ndarray]:
    """The density as a prior, if it is proper, and probes spread evenly over its probability."""
    if (prior := _as_proper(density, pieces)) is None:
        return None, np.empty(0)
    below = prior.cdf(np.array(pieces)) if prior is density.source else np.array([0, 1])
    return prior, prior.ppf(below.min() + np.ptp(below) * irregular(_QUANTILES))


def _as_proper(density: Density, pieces: list[Interval]) -> Prior | None:
    """The density as a prior, which knows where its probability is, if it can be normalised."""
    if isinstance(density.source, Prior):
        return density.source if np.diff(density.source.cdf(np.array(pieces))).sum() > 0 else None
    # Most densities on trial are plainly improper: as much lies at the furthest reach as anywhere.
    for side in (side for side in stretches(pieces) if side.far == np.inf):
        x, log_slope = side.position(
            np.linspace(side.start, side.stop, _EXTREMES)[:: int(side.sign)]
        )
        heights = np.fmax(density.probe(x[None]) + log_slope, -np.inf)
        if heights[-_OUTERMOST:].max() > heights.max() - _LEVEL > -np.inf:
            return None
    try:
        return density.normalised(pieces)
    except ValueError:  # If the function is at fault, the probes will say so.
        return None
