"""Call a user's function on many points, whether it was written for arrays or for one number.

The value at a single point is what the function means. An array is only a quicker way to the same
values, and it can give others without complaint: ``np.linalg.norm([x, y])`` mixes all the points.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any

import numpy as np

# One array for each argument. Its first axis runs over the points.
Columns = Sequence[np.ndarray]
Route = Callable[[Any], Any]

_FIRST_SPOT_CHECKS = 24  # enough to meet each branch of a function that has a few
_AGREEMENT = 1e-10  # numpy's vector and scalar routines differ in their last digits


class NotPointwiseError(ValueError):
    """A function's value at one point depends on which other points come with it."""


class Batcher:
    """Decides, for one function, between one call on arrays and one call for each point.

    ``together(columns)`` returns the results with the points along the first axis, and may fail in
    any way. ``singly(point)`` returns one result, and its errors are the ones that the user sees.
    Every batch is spot-checked against single points, unless `rehearse` has settled the matter.
    ``in_turn(columns)``, if given, is a quicker loop over single points, and may return None.
    """

    def __init__(self, role: str) -> None:
        self.role = role
        self.takes_arrays = True
        self._spot_checks: int | None = _FIRST_SPOT_CHECKS

    def __call__(
        self, together: Route, singly: Route, columns: Columns, in_turn: Route | None = None
    ) -> np.ndarray:
        count = len(columns[0])

        def one_by_one(rows: Any) -> np.ndarray:
            chosen = [column[rows] for column in columns]
            if in_turn and count and (results := in_turn(chosen)) is not None:
                return results
            return np.array([singly(point) for point in zip(*chosen, strict=True)])

        values = self._attempt(together, columns) if self.takes_arrays and count else None
        if values is None:
            return one_by_one(slice(None))
        if self._spot_checks is None:
            return values
        rows = _telling_rows(columns, self._spot_checks)
        self._spot_checks = 1
        alone = one_by_one(rows)
        if np.array_equal(values[rows], alone) or _agree(values[rows], alone):
            return values
        alone = one_by_one(slice(None))
        self._refuse_self_normalising(values, alone)
        self.takes_arrays = False
        return alone

    def rehearse(
        self, together: Route, singly: Route, columns: Columns, in_turn: Route | None = None
    ) -> np.ndarray:
        """Compare the two routes at all these points, and spare later batches their spot checks."""
        self._spot_checks = len(columns[0])
        values = self(together, singly, columns, in_turn)
        if self._spot_checks == 1:  # the comparison took place
            self._spot_checks = None
        return values

    @staticmethod
    def _attempt(together: Route, columns: Columns) -> np.ndarray | None:
        try:
            # Copies, so that `x *= 2` inside the function cannot reach the caller's points.
            values = np.asarray(together([column.copy() for column in columns]))
        except Exception:  # It needs single numbers, or they will show what is wrong.
            return None
        usable = values.dtype.kind in "fiub" and values.shape[:1] == (len(columns[0]),)
        return values if usable else None

    def _refuse_self_normalising(self, values: np.ndarray, alone: np.ndarray) -> None:
        """``p / p.sum()`` is 1 at every single point, which is not what its author meant."""
        if values.dtype.kind != "f" or values.shape != alone.shape:
            return
        finite = alone[np.isfinite(alone)]
        if np.unique(values[np.isfinite(values)]).size > 2 and _agree(finite, finite[:1], True):
            raise NotPointwiseError(
                f"{self.role} gives a value at each point that depends on the other points, as "
                "when it divides by its own .sum(), .max() or np.trapezoid. Leave that step out, "
                "and give the formula for one point. A constant factor need not be right."
            )


def _telling_rows(columns: Columns, count: int) -> np.ndarray:
    """Pick evenly spaced points, and the extremes, where a stray np.all or np.max shows first."""
    size = len(columns[0])
    rows = {(2 * k + 1) * size // (2 * count) for k in range(count)}
    for column in columns:
        rows |= {int(column.argmin()), int(column.argmax())} if column.ndim == 1 else set()
    return np.array(sorted(rows))


def _agree(a: np.ndarray, b: np.ndarray, broadcast: bool = False) -> bool:
    if a.shape != b.shape and not broadcast:
        return False
    with np.errstate(all="ignore"):
        a, b = a.astype(float), b.astype(float)
        close = abs(a - b) <= _AGREEMENT * np.minimum(abs(a), abs(b))
        return bool((close | (a == b) | (np.isnan(a) & np.isnan(b))).all())


def at_one_point(function: Callable[..., Any], point: Sequence[Any]) -> Any:
    """Call with floats. Failing that, with whole numbers as ints, or with arrays of one number.

    The first suits math.factorial or a list's index, and the second len(x) or x[x > 0].
    """
    try:
        return function(*map(_as_numpy, point))
    except (TypeError, IndexError, AttributeError, ValueError) as error:
        if all(isinstance(value, float) and value.is_integer() for value in point):
            with suppress(Exception):
                return function(*map(int, point))
        with suppress(Exception):
            return function(*(np.array([value]) for value in point))
        raise error from None


def _as_numpy(value: Any) -> Any:
    # With numpy's floats, 1 / 0 is inf and (-1) ** 0.5 is NaN, as they are in an array.
    if type(value) is float:
        return np.float64(value)
    return value.copy() if isinstance(value, np.ndarray) else value


class UserFunction:
    """A function from numbers to `outputs` numbers, whose faults are reported under its `role`.

    An overflow gives +inf, as it would in numpy. With `undefined_is_nan`, so does a domain error
    give NaN.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        role: str,
        outputs: int = 1,
        undefined_is_nan: bool = False,
    ) -> None:
        self.function, self.role = function, role
        self.outputs, self.undefined_is_nan = outputs, undefined_is_nan
        self._batcher = Batcher(role)

    def __call__(
        self, columns: Columns | np.ndarray, *constants: float, rehearse: bool = False
    ) -> np.ndarray:
        """Return the values at points given as flat columns, in an array (outputs, points).

        `constants` are further arguments, the same for every point.
        """
        run = self._batcher.rehearse if rehearse else self._batcher
        values = run(
            lambda arrays: self._together([*arrays, *constants]),
            lambda point: self._singly(point, constants),
            list(columns),
            lambda arrays: self._in_turn(arrays, constants),
        )
        return values.astype(float, copy=False).reshape(-1, self.outputs).T

    def _together(self, arguments: Sequence[Any]) -> np.ndarray:
        result, count = self.function(*arguments), len(arguments[0])
        if self.outputs > 1:
            rows = [row if np.shape(row) == (count,) else np.full(count, row) for row in result]
            return np.array(rows).reshape(self.outputs, count).T  # One output may be a constant.
        values = np.asarray(result)
        return (np.full(count, values) if not values.ndim else values).reshape(count, 1)

    def _in_turn(self, columns: Columns, constants: Sequence[float]) -> np.ndarray | None:
        """Check the results all at once, since checking each costs more than most formulas."""
        results, function = [], self.function
        for arguments in zip(*columns, *map(repeat, constants), strict=False):
            try:
                results.append(function(*arguments))
            except Exception:
                values = self._singly(arguments[: len(columns)], constants)
                results.append(values if self.outputs > 1 else values[0])
        with suppress(ValueError, TypeError):  # `_singly` will say what is wrong.
            if (values := np.array(results)).dtype.kind in "fiub":
                return values.astype(float, copy=False).reshape(len(results), self.outputs)
        return None

    def _singly(self, point: Sequence[float], constants: Sequence[float]) -> Any:
        try:
            result = at_one_point(lambda *at: self.function(*at, *constants), point)
        except OverflowError:
            return np.exp(np.full(self.outputs, 1000.0))  # tells np.errstate, as numpy would
        except Exception as error:
            if self.undefined_is_nan and isinstance(error, (ValueError, ZeroDivisionError)):
                return np.full(self.outputs, math.nan)
            raise ValueError(
                f"{self.role} raised {type(error).__name__} at {describe(point)}: {error}"
                + slip_behind(error)
            ) from error
        if isinstance(result, (float, int)) and self.outputs == 1:
            return (result,)
        try:
            if result is not None and not isinstance(result, str) and not np.iscomplexobj(result):
                return np.asarray(result, dtype=float).reshape(self.outputs)
        except (TypeError, ValueError):
            pass
        wanted = "one real number" if self.outputs == 1 else f"{self.outputs} real numbers"
        hint = " Is a return statement missing?" if result is None else ""
        raise ValueError(
            f"{self.role} must return {wanted}, but at {describe(point)} it gave "
            f"{result!r:.60}.{hint}"
        )


def slip_behind(error: BaseException) -> str:
    """Name the usual slip behind an error, if any, in a sentence that starts with a space."""
    if isinstance(error, TypeError) and ("bitwise_xor" in str(error) or "for ^" in str(error)):
        return " In Python a power is written x**2, not x^2."
    return ""


def describe(point: Any, names: Sequence[str] = ()) -> str:
    """Write a point for a message: ``a = 1, b = 2``, or without names ``x = 2`` or ``(1, 2)``."""
    values = [f"{value:.4g}" for value in np.ravel(point)]
    if len(names) == len(values):
        return ", ".join(f"{name} = {value}" for name, value in zip(names, values, strict=True))
    return f"x = {values[0]}" if len(values) == 1 else f"({', '.join(values)})"


def argument_names(function: Callable[..., Any]) -> list[str]:
    """List the positional arguments that have no default. Empty if the function does not say."""
    if isinstance(function, np.ufunc):
        return list("xy"[: function.nin])
    try:
        arguments = inspect.signature(function).parameters.values()
    except ValueError:  # as for math.log
        return []
    positional = [a for a in arguments if a.kind in (a.POSITIONAL_ONLY, a.POSITIONAL_OR_KEYWORD)]
    return [a.name for a in positional if a.default is a.empty]
