"""Arithmetic that takes a float or an array, so that each formula is written once.

Samplers ask for one point at a time, and there numpy's overhead would be nearly all the cost.
"""

import math
import operator
from typing import Any, TypeAlias

import numpy as np

# A float or an array of floats. Spelling out the union would need a cast in every formula.
Values: TypeAlias = Any
Seed: TypeAlias = "int | np.random.Generator | None"
NUMBER = float, int


def as_floats(value: Any) -> Values:
    """Return one number as a float, and anything else as an array of floats."""
    if isinstance(value, NUMBER):
        return float(value)
    array = np.asarray(value, dtype=float)
    return array if array.ndim else float(array)


def as_count(value: Any, name: str, least: int) -> int:
    """Return a whole number, which may be written like 1e6."""
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    if not hasattr(whole, "__index__") or whole < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, but it is {value!r}.")
    return operator.index(whole)


def every(condition: Values) -> bool:
    if isinstance(condition, np.ndarray):
        return np.count_nonzero(condition) == condition.size  # quicker than all()
    return condition


def select(condition: Values, if_true: Values, if_false: Values) -> Values:
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def zero_unless(possible: Values, log_density: Values) -> Values:
    """Give -inf to impossible points. If there are none, a constant may stay one number."""
    return log_density if every(possible) else select(possible, log_density, -math.inf)


def all_between(x: Values, low: Values, high: Values) -> bool:
    """Tell whether low ≤ x ≤ high everywhere, which NaN never is."""
    if isinstance(x, float) or isinstance(low, np.ndarray) or isinstance(high, np.ndarray):
        return every(x >= low) and every(x <= high)
    return not x.size or (x.item(x.argmin()) >= low and x.item(x.argmax()) <= high)


def clip(x: Values, low: Values, high: Values) -> Values:
    """Limit a fresh result to a range. An array is changed in place."""
    if isinstance(x, float):
        return low if x < low else high if x > high else x
    # Against fixed limits, looking for a stray is quicker than clipping, and there rarely is one.
    if isinstance(low, float) and isinstance(high, float) and all_between(x, low, high):
        return x
    return x.clip(low, high, out=x)


def log(x: Values) -> Values:
    """Take a logarithm that is -inf at zero. For arrays the caller silences numpy."""
    if isinstance(x, float):
        return math.log(x) if x > 0 else -math.inf if x == 0 else math.nan
    return np.log(x)


def log_ratio(larger: Values, smaller: Values) -> Values:
    """Find ln(larger / smaller), whether the two differ in the last digit or by 400 decades."""
    with np.errstate(all="ignore"):
        excess = np.divide(larger - smaller, smaller)
        return select(excess < math.inf, np.log1p(excess), log(larger) - log(smaller))


def first_where(condition: Values, values: Values) -> float:
    """Pick the first value at which a condition holds, to quote in an error message."""
    condition, values = np.broadcast_arrays(condition, values)
    return float(values[condition][0])


def check_unit(u: Values) -> None:
    if not all_between(u, 0.0, 1.0):
        stray = first_where(np.logical_not((u >= 0) & (u <= 1)), u)
        raise ValueError(f"u is a probability, so it must lie between 0 and 1, but it is {stray}.")
