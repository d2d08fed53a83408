"""Finite differences that say how far they can be trusted."""

import math
from collections.abc import Callable

import numpy as np

from priorlab.numerics.arithmetic import Values
from priorlab.numerics.matrices import determinant

EPSILON = float(np.finfo(float).eps)
_RATIO = 1.7  # not 2, or the rounding errors of the three differences would often coincide
_OFFSETS = np.outer([1, -1], _RATIO ** np.arange(3)).reshape(6, 1)
_STEP = 5e-4  # of the room to move in: a fourth-order error and rounding are then about equal
LEAST_ROOM = 1e-5  # of a coordinate: differences over less keep too few digits
RUNG = 30.0  # the ratio of one trial step to the next
_REACH = 3  # rungs each way, for a Jacobian: the longest step then leaves the range
_AIM = 1e-9  # the relative error of a Jacobian at which no other step is tried
_POOR = 100 * _AIM  # and one at which another scale is tried
_AGREES = 10  # two estimates agree if they are within this many times their errors
_NO_FLUKE = 1e-5  # a useless step reports so small an error too seldom to matter
_MEANINGFUL = 0.1  # with a larger relative error, an estimate says nothing about the true value

# Takes points (d, n), and returns an array (outputs, n).
Map = Callable[[np.ndarray], np.ndarray]


def derivative(function: Map, x: Values, step: Values) -> tuple[np.ndarray, np.ndarray]:
    """Return central differences with one Richardson extrapolation, and a bound on their error.

    The function gets an array with a new first axis, and must keep that axis first.
    """
    stencil = x + _OFFSETS * step
    values = function(stencil)
    slopes = [(values[k] - values[k + 3]) / (stencil[k] - stencil[k + 3]) for k in range(3)]
    fine, coarse = (slopes[k] + (slopes[k] - slopes[k + 1]) / (_RATIO**2 - 1) for k in range(2))
    rounding = EPSILON * (2 * abs(values[0]) + abs(fine * x)) / step
    return fine, abs(fine - coarse) + rounding


def partial_derivative(
    function: Map, points: np.ndarray, axis: int, step: Values
) -> tuple[np.ndarray, np.ndarray]:
    """Differentiate along one axis. The result and its error have shape (outputs, n)."""

    def on_stencil(values: np.ndarray) -> np.ndarray:
        stencil = np.tile(points, len(values))
        stencil[axis] = values.ravel()
        result = function(stencil)
        return result.reshape(len(result), *values.shape).swapaxes(0, 1)

    return derivative(on_stencil, points[axis], step)


def jacobian_matrix(move: Map, points: np.ndarray, room: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the matrices (n, d, d) and their errors. `room` is how far each point may move."""
    pairs = [partial_derivative(move, points, i, _STEP * room[i]) for i in range(len(points))]
    return tuple(np.transpose(part) for part in zip(*pairs, strict=True))


def stretch_and_error(
    move: Map, points: np.ndarray, room: np.ndarray, reach: int = _REACH
) -> tuple[np.ndarray, np.ndarray]:
    """Return the Jacobian determinant with its sign, and a bound on its relative error."""
    others = ~np.eye(len(points), dtype=bool)

    def estimate(rows: np.ndarray, rung: int) -> tuple[np.ndarray, np.ndarray]:
        matrix, error = jacobian_matrix(move, points[:, rows], RUNG**rung * room[:, rows])
        bound = np.zeros(len(matrix))
        for row, column in np.ndindex(matrix.shape[1:]):
            minor = matrix[:, others[row]][:, :, others[column]]
            bound += error[:, row, column] * (abs(determinant(minor)) if minor.size else 1)
        value = determinant(matrix)
        return value[:, None], bound / abs(value)

    value, error, _ = best_steps(estimate, points.shape[1], reach, _AIM)
    return value[:, 0], error


def jacobian_determinant(move: Map, points: np.ndarray) -> np.ndarray:
    """Return |det| at points (d, n), with no range to go by."""
    room = np.where(points == 0, 1, abs(points))
    with np.errstate(all="ignore"):
        value, error = stretch_and_error(move, points, room)
        # A coordinate may be tiny only because it is passing through zero.
        if (poor := error > _POOR).any():
            again, doubt = stretch_and_error(move, points[:, poor], np.maximum(room[:, poor], 1))
            value[poor] = np.where(doubt < error[poor], again, value[poor])
    return abs(value)


def best_steps(
    estimate: Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray]],
    count: int,
    reach: int,
    aim: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Find for each point the best of a ladder of steps, trying rungs 0, -1, 1, -2, 2 and so on.

    ``estimate(rows, rung)`` returns vectors (rows, m) and their relative errors (rows). The result
    is the best vector, its error and its rung. A point stops once it meets `aim`, or once the
    rungs on both sides of its best are worse.
    """
    active = np.arange(count)
    best, least = estimate(active, 0)
    least, rungs = np.where(least >= 0, least, math.inf), np.zeros(count, int)
    for rung in sorted(range(-reach, reach + 1), key=abs)[1:]:
        bracketed = (least[active] < _NO_FLUKE) & (abs(rung) > abs(rungs[active]) + 1)
        active = active[(least[active] > aim) & ~bracketed]
        if not active.size:
            break
        value, error = estimate(active, rung)
        doubt = least[active]
        if not (error < doubt).any():
            continue
        old = best[active]
        # A long step can stride over a narrow feature and look accurate, so it must agree.
        gap = np.linalg.norm(value - old, axis=1) / np.linalg.norm(old, axis=1)
        first_signal = (doubt > _MEANINGFUL) & (error < _MEANINGFUL)
        agrees = (rung < rungs[active]) | first_signal | (gap < _AGREES * (doubt + error))
        better = (error < doubt) & agrees
        rows = active[better]
        best[rows], least[rows], rungs[rows] = value[better], error[better], rung
    return best, least, rungs
