"""The polynomials that stand in for slow functions and for trends."""

from collections.abc import Callable, Iterable

import numpy as np

from priorlab.numerics.arithmetic import Values


def matching(function: Callable[[Values], Values], degree: int) -> list[float]:
    """Match a function at Chebyshev points between -1 and 1, with coefficients for `horner`."""
    chebyshev = np.polynomial.chebyshev
    return chebyshev.cheb2poly(chebyshev.chebinterpolate(function, degree))[::-1].tolist()


def horner(coefficients: Iterable[Values], t: Values) -> Values:
    """Evaluate in place, where np.polyval would make two new arrays for each term.

    If the first coefficient is an array, it becomes the result.
    """
    terms = iter(coefficients)
    total = next(terms)
    for coefficient in terms:
        total *= t
        total += coefficient
    return total
