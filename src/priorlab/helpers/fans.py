"""What the chapters' fans and clouds of lines have in common."""

import numpy as np
from numpy.typing import ArrayLike

from priorlab import widgets as w


def even_shares(count: int) -> np.ndarray:
    """Probabilities whose quantiles each stand for an equal share of a prior."""
    return (np.arange(count) + 0.5) / count


def strokes(
    rho: np.ndarray, phi: np.ndarray, half: ArrayLike, colour: str, opacity: float = 0.45
) -> w.Segments:
    """Lines at the angle φ and signed distance ρ, out to `half` from where they pass closest."""
    start, end = ((1j * rho + np.multiply(side, half)) * np.exp(1j * phi) for side in (-1, 1))
    return w.Segments(start.real, start.imag, end.real, end.imag, colour=colour, opacity=opacity)
