"""Screen a fine scan of the range for the few points at which invariance is most likely to fail."""

import numpy as np

from priorlab.invariance.survey import Survey
from priorlab.invariance.transformations import Transformation
from priorlab.numerics.matrices import determinant
from priorlab.priors.density import Density

_ROUNDS, _PARTS = 6, 16  # from a step of the scan down to about 1e-9 of the coordinate
_ROUGH_STEP = 1e-7  # near the square root of the rounding error, as one-sided differences want
_LEAST_SHARE = 1e-6  # of a coordinate: that step is then still 500 rounding errors long
_SMOOTH = 1.5  # a step whose ln p changes less than this times its neighbours' holds no edge
_ROUNDING, _VAST = 1e-12, 1e300  # changes in ln p: too small for an edge, and short of infinite
_TRACED = 4  # points about each edge whose preimages are sought


def suspects(density: Density, move: Transformation, survey: Survey) -> np.ndarray:
    """Return points (d, n) to be judged with care: from each row its first, and its oddest."""

    def scanned() -> tuple[np.ndarray, ...]:
        rows = survey.rows()
        log_p = _log_p(density, survey, rows)
        # A small step moves an edge by a sliver that the scan would miss, so close in on each edge.
        return rows, log_p, _close_in_on_edges(density, survey, rows, log_p)

    rows, log_p, trails = density.kept(("scan", *survey.ranges), scanned)
    found = [rows[:, :, 0], _oddest(density, move, survey, rows, log_p)]
    if trails.size:
        # The map may carry a feature out of the range. Then it shows only where others land on it.
        origins = survey.preimages(trails[:, :, :_TRACED].reshape(len(rows), -1))
        found += [trails.reshape(len(rows), -1), origins]
    return np.hstack(found)


def _log_p(density: Density, survey: Survey, rows: np.ndarray) -> np.ndarray:
    points = rows.reshape(len(rows), -1)
    inside = survey.inside(points)
    if inside.all():
        return density.probe(points).reshape(rows.shape[1:])
    values = np.full(inside.shape, np.nan)
    values[inside] = density.probe(points.compress(inside, axis=1))
    return values.reshape(rows.shape[1:])


def _change(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return np.fmax(abs(after - before), 0)  # NaN, as from zero to zero, is no change


def _close_in_on_edges(
    density: Density, survey: Survey, rows: np.ndarray, log_p: np.ndarray
) -> np.ndarray:
    """Subdivide each row's steepest step, if it stands out. Returns the points tried on the way."""
    changes = _change(log_p[:, :-1], log_p[:, 1:])
    edged = changes.max(axis=1) > _SMOOTH * changes.mean(axis=1).clip(_ROUNDING, _VAST)
    rows, changes, trail = rows[:, edged], changes[edged], [rows[:, edged, :0]]
    runs = np.arange(len(changes))
    for _ in range(_ROUNDS if runs.size else 0):
        step = changes.argmax(axis=1)
        rows = np.linspace(rows[:, runs, step], rows[:, runs, step + 1], _PARTS + 1, axis=-1)
        log_p = _log_p(density, survey, rows)
        changes = _change(log_p[:, :-1], log_p[:, 1:])
        # Keep the two points either side of the edge.
        trail += [rows[:, runs, changes.argmax(axis=1) + side, None] for side in (0, 1)]
    return np.concatenate(trail, axis=-1)


def _oddest(
    density: Density, move: Transformation, survey: Survey, rows: np.ndarray, log_p: np.ndarray
) -> np.ndarray:
    """Pick from each row the point whose rough residual is furthest from the row's first."""
    points = rows.reshape(len(rows), -1)
    images = move.images(points)
    if move.exact:
        stretch = move.determinant(points)
    else:
        steps = _ROUGH_STEP * np.maximum(survey.room(points), _LEAST_SHARE * abs(points))
        columns = []
        for axis, step in enumerate(steps):
            nudged = points.copy()
            nudged[axis] += step
            columns.append((move.images(nudged) - images) / (nudged[axis] - points[axis]))
        stretch = determinant(np.transpose(columns))
    log_stretch = np.log(np.where(stretch == 0, np.nan, abs(stretch))).reshape(log_p.shape)
    residual = _log_p(density, survey, images.reshape(rows.shape)) + log_stretch - log_p
    runs = np.arange(len(residual))
    first = residual[runs, np.isfinite(residual).argmax(axis=1)]
    first[~np.isfinite(first)] = 0
    return rows[:, runs, _change(first[:, None], residual).argmax(axis=1)]
