"""The residual r = ln p(g(x)) + ln |J| - ln p(x), and how much of it rounding can explain."""

import math
from itertools import product

import numpy as np

from priorlab.invariance.survey import Survey
from priorlab.invariance.transformations import Transformation
from priorlab.numerics.calling import describe
from priorlab.numerics.derivatives import EPSILON, LEAST_ROOM, stretch_and_error
from priorlab.priors.density import Density

TOLERANCE = 1e-9  # leaves room for a formula that loses a few digits
SHARP = 1e-5  # a probe with a looser tolerance can show a failure, but cannot support a pass
_ROUNDINGS = 16  # how many rounding errors a formula may pile up
_DIFFERENCE_TOLERANCE = 1e-8  # added to the error that finite differences report themselves
_TAIL_TOLERANCE = 1e-6  # far out, the rounding of a constant in a user's map grows
_MAP_NOISE = 1e-10  # of the room to move in: the digits that a user's map may cancel
_DROWNED = 1e4  # a step of fewer rounding errors than this is not the step that was meant
_SECOND_STEP = 0.77  # of the first: unrelated to it, so that their rounding errors differ
_CAUTION = 20  # times the errors that differences report, since thousands of probes must all pass
_PLAINLY_WRONG = 100  # times that again, before a supplied Jacobian is refused
_NUDGES = -1, -0.23, 0.23, 1  # of two sizes, so that a periodic density cannot match one by luck
_PI_MULTIPLES = np.arange(1, 9)  # of the next, as in the sines of angles up to two full turns
_PI_ERROR = math.cos(math.pi / 2)  # np.pi is not quite π, so this is 6e-17 and not 0
_WIDEST_RATIO = 1e8  # between coordinates, before that error exceeds _DIFFERENCE_TOLERANCE


def residuals(
    density: Density, move: Transformation, survey: Survey, images: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return r at each probe (NaN where it says nothing), the error allowed, and ln p."""
    both = np.stack([survey.points, images], axis=1)
    log_p = density.probe(both.reshape(len(both), -1)).reshape(2, -1)
    before, after = log_p
    log_jacobian, tolerance = _log_jacobian(move, survey)
    residual = after + log_jacobian - before
    epsilon = float(density.floats.eps)
    sizes = 1 + np.where(np.isfinite(log_p), abs(log_p), 0).sum(axis=0)
    tolerance += _ROUNDINGS * epsilon * (sizes if epsilon == EPSILON else 1)

    # A value that has underflowed says only that the density is tiny. That is evidence if the
    # value at the other end of the step is not, and the difference is out of the ordinary.
    underflow = math.log(density.floats.tiny) - math.log(epsilon)
    tiny = log_p < underflow
    if tiny.any():
        clear = ~tiny.any(axis=0) & ~np.isnan(residual)
        usual = np.median(residual[clear]) if clear.any() else 0.0
        expected = np.array([after + log_jacobian - usual, before + usual - log_jacobian])
        lost = tiny & (log_p > math.log(density.floats.smallest_subnormal) - 1) | np.isinf(log_p)
        residual[(lost & (expected < underflow)).any(axis=0)] = math.nan

    steps = abs(images - survey.points) / (epsilon * abs(survey.points))
    drowned = ((steps > 0) & (steps < _DROWNED)).any(axis=0)
    failing = abs(residual) > tolerance
    residual[(failing & drowned & ~survey.in_body) | _spoilt_by_pi(move, survey.points)] = math.nan
    if failing.any():
        if not (failing & survey.in_body).any():
            rows = np.flatnonzero(failing)
            for side in both.swapaxes(0, 1):
                residual[rows[density.loses_a_factor(side[:, rows])]] = math.nan
        tolerance[failing] += _sensitivity(
            density, move, survey, both[:, :, failing], log_p[:, failing]
        )
    return residual, tolerance, before


def _sensitivity(
    density: Density, move: Transformation, survey: Survey, both: np.ndarray, log_p: np.ndarray
) -> np.ndarray:
    """Where the density changes within the rounding error of a coordinate, so does r."""
    points = both.reshape(len(both), -1)
    nudge = _ROUNDINGS * float(density.floats.eps) * abs(points)
    if not move.exact:
        nudge = np.maximum(nudge, _MAP_NOISE * np.minimum(survey.room(points), survey.widths))
    total = np.zeros(points.shape[1])
    for axis, share in product(range(len(points)), _NUDGES):
        nudged = points.copy()
        nudged[axis] += share * nudge[axis]
        nudged = np.where(survey.inside(nudged), nudged, points)
        total += np.fmax(abs(density.probe(nudged) - log_p.ravel()), 0)
    return total.reshape(2, -1).sum(axis=0)


def _log_jacobian(move: Transformation, survey: Survey) -> tuple[np.ndarray, np.ndarray]:
    points = survey.points
    if move.exact:
        return np.log(abs(move.determinant(points))), np.full(points.shape[1], TOLERANCE)
    tolerance = np.where(survey.in_body, TOLERANCE, _TAIL_TOLERANCE)
    room = np.maximum(survey.room(points), LEAST_ROOM * abs(points))
    # Where a map's formula loses digits, one estimate of the error can be small by luck.
    (numerical, error), (second, second_error) = (
        stretch_and_error(move.images, points, share * room, reach=0) for share in (1, _SECOND_STEP)
    )
    error = _CAUTION * (error + second_error + abs(second / numerical - 1)) + _DIFFERENCE_TOLERANCE
    if move.supplied_jacobian is None:
        return np.log(abs(numerical)), np.maximum(error, tolerance)
    supplied = abs(move.determinant(points))
    wrong = (
        ~(abs(supplied / abs(numerical) - 1) < _PLAINLY_WRONG * error)
        & (error < SHARP)
        & survey.in_body
    )
    if wrong.any():
        index = wrong.argmax()
        raise ValueError(
            f"The Jacobian does not belong to the map: at {describe(points[:, index])} it "
            f"gives {supplied[index]:.7g}, but the map stretches by {abs(numerical[index]):.7g}."
        )
    # Far out, a map's own formula may lose the digits that its Jacobian keeps.
    return np.log(supplied), np.where(error < SHARP, tolerance, error)


def _spoilt_by_pi(move: Transformation, points: np.ndarray) -> np.ndarray:
    """A map written with np.sin(np.pi) mixes in 1e-16 of one coordinate, or of 1, unasked."""
    sizes = abs(points)
    if move.exact:
        return np.zeros(sizes.shape[1], bool)
    # The images of the origin and of each unit vector show such a constant, or its reciprocal.
    images = abs(move.images(np.eye(len(points), len(points) + 1, 1)))
    multiples = np.minimum(images, 1 / images) / _PI_ERROR
    shows = np.isclose(multiples[..., None], _PI_MULTIPLES, atol=0).any(axis=(0, 2))
    if shows[0]:
        sizes = np.vstack([sizes, np.ones(sizes.shape[1])])
    return shows.any() & (sizes.max(axis=0) > _WIDEST_RATIO * sizes.min(axis=0))
