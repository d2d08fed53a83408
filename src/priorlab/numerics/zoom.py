"""Close in on the highest point of a function."""

from collections.abc import Callable, Iterator

import numpy as np

_POINTS = {1: 33, 2: 9, 3: 9}  # along each axis, by their number: a round narrows 16-fold or 4-fold


def zoom_in(
    function: Callable[[np.ndarray], np.ndarray], low: np.ndarray, high: np.ndarray, share: float
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Search ever finer grids between two corners, until their cells are that share of the box.

    The function takes points (d, n). Each round yields the best point, all the values, and the
    share of the box's sides that they span. A coordinate that both corners share stays fixed.
    """
    free = low != high
    count = _POINTS[int(free.sum())]
    cells = np.indices(np.where(free, count, 1).tolist()).reshape(len(low), -1)
    span = 1.0
    while span > share:
        step = (high - low) / (count - 1)
        values = np.fmax(function(low[:, None] + step[:, None] * cells), -np.inf)
        best = cells[:, values.argmax()]
        yield low + step * best, values, span
        low = low + step * (best.clip(1, count - 2) - 1)
        high, span = low + 2 * step, span * 2 / (count - 1)
