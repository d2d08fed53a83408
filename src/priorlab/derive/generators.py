"""A user's family of maps, and its generators by finite differences."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NoReturn

import numpy as np

from priorlab.numerics.calling import UserFunction, describe
from priorlab.numerics.derivatives import RUNG, best_steps, derivative
from priorlab.numerics.matrices import determinant
from priorlab.numerics.ranges import ON_AN_END, Interval, irregular, room_in_box, stretches, within
from priorlab.numerics.zoom import zoom_in

# The natural size of a step is unknown, and may vary along the range: 1e-3 is tried first, and
# then rungs a factor of 30 apart, out to 1e±47 times that.
_FIRST_STEP, _REACH = 1e-3, 32
_AIM = 3e-11  # the relative error at which no other step is tried: near the best that any gives
_IDENTITY = 1e-4  # this need only catch a plain mistake, since finite steps confirm the result
_MOSTLY = 0.9  # of the images must be finite; far out, a sound formula may overflow
_REHEARSED, _REHEARSED_POINTS = (1e-30, 1e-15, 1e15, 1e30, 0.3), 12  # steps that span the ladder
TRUSTED = 1e-3  # a generator with a larger relative error counts as not measured

CENTRAL = [1e-6, 1 - 1e-6]  # quantiles between which a barrier would matter
_SAMPLES = 150  # of the body and of the extremes of each side, along a line
_SHARP_DIP, _VANISHES = 0.7, 1e-7  # of the volume beside it, before and after zooming in
_CLOSEST = 1e-8  # of a dip's width: so near to a simple zero, the volume has vanished


class Action:
    """The maps g(x; t) of a box in d dimensions, with k steps t. Points have shape (d, n)."""

    def __init__(
        self, group: Callable[..., Any], box: list[Interval], steps: int, names: Sequence[str]
    ) -> None:
        self.box, self.steps, self.names = box, steps, names
        self._map = UserFunction(group, "The group", len(box), undefined_is_nan=True)

    def move(self, points: np.ndarray, t: Any, rehearse: bool = False) -> np.ndarray:
        # Steps go in as single numbers, so that math.exp(t) or a matrix costs nothing.
        return self._map(points, *map(np.float64, t), rehearse=rehearse)

    def require_identity(self, points: np.ndarray) -> None:
        start = self.at_rest(points)
        allowed = _IDENTITY * np.minimum(abs(points), np.ptp(points, axis=1, keepdims=True))
        strays = ~(abs(start - points) <= allowed + ON_AN_END * abs(points).max(axis=1)[:, None])
        if np.isfinite(start).mean() > _MOSTLY:
            strays &= np.isfinite(start)
        if strays.any():
            index = strays.any(axis=0).argmax()
            raise ValueError(
                "These maps are not a group with its identity at t = 0: that sends "
                f"{self.describe(points[:, index])} to {self.describe(start[:, index])}. For a "
                "factor λ, write np.exp(t), and return an angle within its range."
            )
        for size in _REHEARSED:
            self.move(
                points[:, :: len(points[0]) // _REHEARSED_POINTS],
                np.full(self.steps, size),
                rehearse=True,
            )

    def at_rest(self, points: np.ndarray) -> np.ndarray:
        """The identity's image, which for an angle is the same direction within its range."""
        return self.move(points, np.zeros(self.steps))

    def describe(self, point: np.ndarray) -> str:
        return describe(point, self.names)

    def field(self, points: np.ndarray, which: int, rungs: np.ndarray) -> np.ndarray:
        """Return one generator and its error, shape (2, d, n), with each point's own step."""
        if rungs.min() == rungs.max():
            return self._field_at_rung(points, which, rungs[0])
        result = np.empty((2, *points.shape))
        for rung in np.unique(rungs):
            rows = np.flatnonzero(rungs == rung)
            result[:, :, rows] = self._field_at_rung(points.take(rows, 1), which, rung)
        return result

    def _field_at_rung(self, points: np.ndarray, which: int, rung: int) -> np.ndarray:
        direction = np.eye(self.steps)[which]

        def moved(times: np.ndarray) -> np.ndarray:
            return np.array([self.move(points, t * direction) for t in times.ravel()])

        speed, error = derivative(moved, 0.0, _FIRST_STEP * RUNG**rung)
        # A coordinate that the map returns untouched carries no rounding error.
        return np.array([speed, np.where(speed == 0, 0, error)])

    def generator(self, points: np.ndarray, which: int, sizes: np.ndarray) -> tuple[Any, ...]:
        """Return a generator (d, n), its error relative to `sizes`, and the rung of each step."""

        def estimate(rows: np.ndarray, rung: int) -> tuple[np.ndarray, np.ndarray]:
            speed, error = self._field_at_rung(points[:, rows], which, rung)
            speed, error = speed / sizes[:, rows], error / sizes[:, rows]
            return speed.T, error.max(axis=0) / abs(speed).max(axis=0)

        speed, error, rungs = best_steps(estimate, points.shape[1], _REACH, _AIM)
        return np.nan_to_num(speed.T) * sizes, error, rungs

    def volume_near(self, anchors: np.ndarray) -> Callable[[np.ndarray], tuple[Any, Any]]:
        """Make a function for the volume that the generators span, and whether it was measured."""
        sizes = np.median(room_in_box(anchors, self.box), axis=1)[:, None]
        fields = [self.generator(anchors, a, sizes + 0 * anchors)[0] for a in range(self.steps)]
        norms = np.array([abs(field / sizes).max() or 1 for field in fields])[:, None, None]

        def volume(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            found = [self.generator(points, a, sizes + 0 * points) for a in range(self.steps)]
            speeds, errors = (np.array([each[k] for each in found]) for k in (0, 1))
            matrices = (speeds / sizes / norms).transpose(2, 0, 1)
            # By Cauchy and Binet, the root of det(ΞᵀΞ); minors keep their digits at any scale.
            choices = combinations(range(self.steps), len(points))
            minors = [determinant(matrices[:, list(rows)]) for rows in choices]
            return np.hypot.reduce(np.abs(minors)), (errors < TRUSTED).sum(axis=0) >= len(points)

        return volume

    def require_one_orbit(self, anchors: np.ndarray, spans: Any = None) -> None:
        """Refuse a place where the generators lose rank, on lines through some points.

        `spans` limit each line to where the probability is, since far beyond it noise can dip too.
        """
        volume = self.volume_near(anchors)
        u = irregular(_SAMPLES)
        for axis, interval in enumerate(self.box):
            x = np.unique([f(u) for s in stretches([interval]) for f in (s.body, s.extremes)])
            x = x if spans is None else x[within(x, [spans[axis]])]
            lines = np.repeat(anchors[:, :, None], len(x), axis=2)
            lines[axis] = x
            volumes, sure = (
                v.reshape(lines.shape[1:]) for v in volume(lines.reshape(len(lines), -1))
            )
            for line, values, keep in zip(lines.swapaxes(0, 1), volumes, sure, strict=True):
                if (place := _zero_of(volume, line[:, keep], values[keep])) is not None:
                    self.refuse_barrier(self.describe(place))

    def refuse_barrier(self, place: str) -> NoReturn:
        fault = "splits the range into separate orbits"
        if len(self.box) == 1:
            fault = "has a fixed point inside the range"
        raise ValueError(
            f"The group {fault}, at {place}. No map carries a value across it, so the symmetry "
            "cannot weigh one side against the other. Choose a range on one side."
        ) from None


def _zero_of(volume: Callable[..., Any], line: np.ndarray, values: np.ndarray) -> np.ndarray | None:
    """Zoom in on the deepest sharp dip along a line, and return its place if it reaches zero."""
    if values.size < 3:
        return None
    lower, higher = np.minimum(values[:-2], values[2:]), np.maximum(values[:-2], values[2:])
    dips = np.where(values[1:-1] <= lower, values[1:-1] / higher, 1)
    if dips.min() > _SHARP_DIP:
        return None
    index = dips.argmin() + 1
    low, high = line[:, index - 1], line[:, index + 1]
    for point, depths, _ in zoom_in(lambda at: -volume(at)[0], low, high, _CLOSEST):
        if -depths.max() < _VANISHES * higher[index - 1]:
            return np.where(abs(point) < np.sqrt(_VANISHES) * (high - low), 0, point)
    return None
