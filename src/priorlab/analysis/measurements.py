"""The points that a line is fitted to, checked as they come in."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

#: Ranges and errors stay within this factor of 1, so that (x / y_error)² and slope² are floats.
WIDEST_SCALE = 1e70


@dataclass(frozen=True, eq=False)
class Measurements:
    """Columns of equal length. An error is a standard deviation, or None if none was given."""

    x: np.ndarray
    y: np.ndarray
    y_error: np.ndarray | None
    x_error: np.ndarray | None
    correlation: np.ndarray | None = None  # between a point's two errors

    @property
    def diagonal(self) -> float:
        """The slope of the diagonal of a plot that just holds the data."""
        height = np.ptp(self.y) or (1.0 if self.y_error is None else self.y_error.mean())
        return float(height / np.ptp(self.x))

    def swapped(self) -> "Measurements":
        """The columns exchanged. If x had no errors, it is now given an unknown scatter."""
        x_error = None if self.x_error is None else self.y_error
        return Measurements(
            self.y, self.x, self.x_error, x_error, None if x_error is None else self.correlation
        )

    def rows(self, chosen: Any) -> "Measurements":
        columns: list[Any] = [None if c is None else c[chosen] for c in vars(self).values()]
        return Measurements(*columns)


def _column(name: str, values: Any) -> np.ndarray:
    try:
        given = np.ma.asarray(values)
        # numpy would turn dates into counts of some unit, and drop imaginary parts, unasked.
        if given.dtype.kind in "mMc":
            raise TypeError(f"it holds {given.dtype} values")
        column = np.atleast_1d(np.ma.filled(given.astype(float), np.nan).squeeze())
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"{name} must hold plain real numbers, with none missing ({error}). "
            "Give dates as numbers, such as days since the first."
        ) from None
    if column.ndim > 1:
        raise ValueError(f"{name} must be one column of numbers, but its shape is {column.shape}.")
    if (bad := np.flatnonzero(~np.isfinite(column))).size:
        raise ValueError(
            f"{name} is missing, NaN or infinite at position {bad[0]} (counting from 0). "
            "Remove such rows from every column."
        )
    return column


def _for_each_point(name: str, values: ArrayLike, count: int) -> np.ndarray:
    column = _column(name, values)
    if len(column) not in (1, count):
        raise ValueError(
            f"{name} has {len(column)} values for {count} points. Give one each, or one for all."
        )
    return np.broadcast_to(column, count)


def _correlations(values: ArrayLike | None, count: int) -> np.ndarray | None:
    if values is None:
        return None
    column = _for_each_point("correlation", values, count)
    if (bad := np.flatnonzero(abs(column) >= 1)).size:
        raise ValueError(
            f"correlation is {column[bad[0]]:g} at position {bad[0]}, but it must lie strictly "
            "between −1 and 1. If you have covariances, divide them by x_error * y_error."
        )
    return column


def _errors(axis: str, values: ArrayLike | None, count: int) -> np.ndarray | None:
    if values is None:
        return None
    name = f"{axis}_error"
    column = _for_each_point(name, values, count)
    if (bad := np.flatnonzero(column <= 0)).size:
        reason = "x is exact" if axis == "x" else "the errors are unknown"
        raise ValueError(
            f"{name} is {column[bad[0]]:g} at position {bad[0]}, but an error is a standard "
            f"deviation and must be positive. If {reason}, leave {name} out."
        )
    return column


def _require_workable(data: Measurements) -> None:
    """Refuse sizes at which sums of squares would overflow, or lose their digits."""
    # An error in x may be as small as it likes, and y may be level.
    x_range, y_range = (float(column.max()) - float(column.min()) for column in (data.x, data.y))
    sizes = [("The range of x", x_range), ("The range of y", y_range or 1)]
    if data.y_error is not None:
        sizes += [("y_error", data.y_error.min()), ("y_error", data.y_error.max())]
    if data.x_error is not None:
        sizes += [("x_error", max(data.x_error.max(), 1))]
    for name, size in sizes:
        if not 1 / WIDEST_SCALE <= size <= WIDEST_SCALE:
            raise ValueError(
                f"{name} is {size:g}, but a fit needs sizes from {1 / WIDEST_SCALE:g} to "
                f"{WIDEST_SCALE:g}. If that is no slip, change to a unit that brings it nearer 1."
            )


def measurements(
    x: Any,
    y: Any,
    y_error: ArrayLike | None = None,
    x_error: ArrayLike | None = None,
    correlation: ArrayLike | None = None,
) -> Measurements:
    """Turn arrays, lists or table columns into measurements, or say what is wrong with them."""
    if x is None or y is None:
        raise ValueError("A line needs both x and y.")
    x, y = _column("x", x), _column("y", y)
    if len(x) != len(y):
        raise ValueError(f"x has {len(x)} values and y has {len(y)}. They must come in pairs.")
    if y_error is None and x_error is not None:
        raise ValueError(
            "x_error needs y_error as well. If only x has errors, exchange the columns: "
            "fit(y, x, x_error).inverted()."
        )
    if correlation is not None and x_error is None:
        raise ValueError("correlation ties a point's two errors, so it needs y_error and x_error.")
    least, purpose = (3, "a line and its scatter") if y_error is None else (2, "a line")
    if len(x) < least:
        raise ValueError(f"It takes at least {least} points to fit {purpose}, not {len(x)}.")
    if x.min() == x.max():
        raise ValueError(f"Every x is {x[0]:g}, so the data say nothing about the slope.")
    errors = _errors("y", y_error, len(x)), _errors("x", x_error, len(x))
    data = Measurements(x, y, *errors, _correlations(correlation, len(x)))
    _require_workable(data)
    return data
