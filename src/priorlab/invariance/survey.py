"""Where a density is to be probed, and what is known of the map on its range."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from priorlab.numerics.ranges import Interval

ROW = 128  # points of the scan in a row: half a decade, or an 80th of a finite range


@dataclass(frozen=True)
class Survey:
    """Probes (d, n) of a range. The functions take points of that shape too."""

    points: np.ndarray
    in_body: np.ndarray  # as opposed to the far tails
    widths: np.ndarray  # of the range, or of the probability, along each axis: shape (d, 1)
    inside: Callable[[np.ndarray], np.ndarray]
    room: Callable[[np.ndarray], np.ndarray]  # how far each coordinate can safely be varied
    preimages: Callable[[np.ndarray], np.ndarray]  # approximate
    rows: Callable[[], np.ndarray]  # the fine scan, as runs of neighbours: shape (d, runs, ROW)
    ranges: tuple[Interval, ...]  # as they were given; with the density, they fix the rows
    resolution: str
    overlap: float | None
    onto: Callable[[], bool]

    def adding(self, points: np.ndarray) -> "Survey":
        in_body = np.append(self.in_body, np.zeros(points.shape[1], bool))
        return replace(self, points=np.hstack([self.points, points]), in_body=in_body)

    def keeping(self, which: np.ndarray) -> "Survey":
        return replace(
            self, points=self.points.compress(which, axis=1), in_body=self.in_body[which]
        )


def everyday_size(ends: np.ndarray) -> float:
    """The largest coordinate that a reader would expect to see quoted for this range."""
    return 10 * abs(ends[np.isfinite(ends)]).max(initial=1)
