"""Learn what a map of several variables does to a range, by inverting it with Newton's method."""

from collections.abc import Callable

import numpy as np

from priorlab.invariance.transformations import Transformation
from priorlab.numerics.calling import describe
from priorlab.numerics.derivatives import jacobian_matrix
from priorlab.numerics.matrices import determinant
from priorlab.numerics.ranges import Interval, room_in_box

_TARGETS = 128  # enough to meet a fold or a gap that takes up a few per cent of the range
_ITERATIONS = 12  # from the nearest probe, Newton's method needs about half as many
_LENGTHS = 1, 0.3, 0.05  # of its step, for damping
_SOLVED = 1e-9  # relative: well above the noise of a map's formula, well below any real miss
_DISTINCT = 1e-4  # relative: two preimages this far apart are not one point found twice
_UNSOLVED = 0.05  # Newton's method fails on about this share of targets beside a seam or a pole
_GRAZING = 1e-6  # of a step: an image that overshoots an end by less has only been rounded


class BoxMap:
    """A map, with probes (d, n) of its range. The first of them are the most ordinary."""

    def __init__(
        self,
        move: Transformation,
        box: list[Interval],
        points: np.ndarray,
        inside: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        self.move, self.box, self.points, self.inside = move, box, points, inside
        self.images = move.images(points)
        self.lows, self.highs = np.transpose(box)[:, :, None]

    def keeps_the_range(self) -> bool:
        grazing = self.inside(self.images + _GRAZING * (self.points - self.images))
        defined = np.isfinite(self.images).all(axis=0)
        # In the far tails a formula may fail, as arcsin does just past 1, with no point lost.
        return defined[:_TARGETS].all() and (self.inside(self.images) | grazing)[defined].all()

    def is_onto(self) -> bool:
        if self.move.inverse is not None:
            return bool(self.inside(self.move.inverse.images(self.points)).all())
        spread = self.points[:, :: max(self.points.shape[1] // (4 * _TARGETS), 1)]
        targets = np.hstack([self.points[:, :_TARGETS], spread])
        found, solved = self._solve(targets, self._nearest(targets))
        # The solution may lie across the seam of an angle, a whole range away from the true one.
        widths = self.highs - self.lows
        wrapped = np.where(np.isfinite(widths), self.lows + (found - self.lows) % widths, found)
        again, settled = self._solve(targets, wrapped)
        reached = (solved & self.inside(found)) | (settled & self.inside(again))
        clearly_outside = solved & ~reached & ~self.inside(found + _SOLVED * (targets - found))
        return not clearly_outside.any() and reached[:_TARGETS].mean() > 1 - _UNSOLVED

    def preimages(self, targets: np.ndarray) -> np.ndarray:
        if self.move.inverse is not None:
            return self.move.inverse.images(targets)
        leaving = targets[:, ~self.inside(self.move.images(targets))]
        return self._solve(leaving, self._nearest(leaving))[0] if leaving.size else leaving

    def require_one_to_one(self) -> None:
        if self.move.inverse is not None:
            return
        origins = self.points[:, :_TARGETS]
        starts = np.roll(self.points, -_TARGETS, axis=1)[:, :_TARGETS]
        found, solved = self._solve(self.images[:, :_TARGETS], starts)
        scale = np.minimum(abs(origins) + abs(found), self.highs - self.lows)
        folded = solved & self.inside(found) & (abs(found - origins) > _DISTINCT * scale).any(0)
        if folded.any():
            raise ValueError(
                f"The map must be one-to-one, but {describe(origins[:, folded.argmax()])} and "
                f"{describe(found[:, folded.argmax()])} go to the same point."
            )

    def _nearest(self, targets: np.ndarray) -> np.ndarray:
        """The probes whose images are nearest the targets, by rank, so that units do not matter."""
        distances = np.zeros((targets.shape[1], self.points.shape[1]), np.float32)
        for images, wanted in zip(self.images, targets, strict=True):
            ordered = np.sort(images)
            ranks = (ordered.searchsorted(x).astype(np.float32) for x in (wanted, images))
            distances += abs(np.subtract.outer(*ranks))
        return self.points[:, distances.argmin(axis=1)]

    def _solve(self, targets: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        for _ in range(_ITERATIONS):
            miss = targets - self.move.images(found)
            solved = (abs(miss) <= _SOLVED * abs(targets)).all(axis=0)
            if solved.all():
                break
            room = np.maximum(room_in_box(found, self.box), _DISTINCT * abs(found))
            matrix = jacobian_matrix(self.move.images, found, room)[0]
            matrix[~(abs(determinant(matrix)) > 0)] = np.eye(len(found))
            step = np.linalg.solve(matrix, miss.T[:, :, None])[:, :, 0].T
            # Damping: of a few lengths of step, take the one that lands nearest.
            tries = np.array([found + length * step for length in _LENGTHS])
            misses = [abs(self.move.images(each) / targets - 1).sum(axis=0) for each in tries]
            found = np.choose(np.fmin(misses, np.inf).argmin(axis=0), tries)
        return found, solved
