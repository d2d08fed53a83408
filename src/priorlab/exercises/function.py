"""Exercises whose answer is a function, compared with the solution at many points."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from priorlab.exercises.answer import Answer, Unusable
from priorlab.exercises.exercise import Exercise, Solved, call_by_name
from priorlab.exercises.feedback import CORRECT, Feedback, diagnosis
from priorlab.exercises.mistakes import (
    ABS_DROPPED,
    JACOBIAN_INVERTED,
    LOGARITHM_CONFUSED,
    NOT_NORMALISED,
    WRONG_SUPPORT,
)
from priorlab.exercises.number import THREE_FIGURES

_POINTS = 257
_STEPS = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29])  # one for each axis; no two fall in step
_ROUNDING = 1e-6  # of a function's usual size: the error that single precision would leave
_UNDERFLOW = 1e-300  # smaller values have lost digits, and count as zero


def box(*, log: str = "", **ranges: tuple[float, float]) -> dict[str, np.ndarray]:
    """Irregular points that fill a box evenly, for example ``box(x=(0.1, 10), log="x")``.

    ``log`` names the arguments, separated by spaces, to spread evenly in the logarithm.
    """
    if strays := set(log.split()) - set(ranges):
        raise ValueError(f"log names {min(strays)!r}, but the box has only {', '.join(ranges)}.")
    if len(ranges) > len(_STEPS):
        raise ValueError(f"A box has at most {len(_STEPS)} arguments, not {len(ranges)}.")
    points = {}
    for axis, (name, (low, high)) in enumerate(ranges.items()):
        unit = np.arange(1, _POINTS + 1) * _STEPS[axis] % 1
        points[name] = (
            low * (high / low) ** unit if name in log.split() else low + (high - low) * unit
        )
    return points


@dataclass(frozen=True, kw_only=True, eq=False)
class Function(Exercise):
    """A function of one or more arguments, which returns a number or a tuple of numbers.

    Parameters
    ----------
    at
        Gives the points to try, as an array for each argument's name; see :func:`box`. It
        takes numbers by name. A two-dimensional array passes one row to each call. Include
        points outside a density's support, unless the statement excuses them.
    returns
        What the values mean, which decides the misconceptions that are recognised unasked:
        normalisation, support and logarithm for densities; sign and inversion for Jacobians.
    up_to_constant
        Accept any positive multiple of a density.
    tolerance
        The relative error allowed.
    """

    at: Callable[..., Mapping[str, Any]]
    returns: Literal["value", "density", "log density", "jacobian"] = "value"
    up_to_constant: bool = False
    tolerance: float = THREE_FIGURES

    def _judge(self, answer: Answer, solved: Solved) -> Feedback:
        named_points = call_by_name(self.at, solved)
        points = [np.asarray(named_points[name]) for name in self.arguments]
        width = np.size(solved[self.variable](*(column[0] for column in points)))
        given = answer.evaluate(points, width)
        expected = Answer.of(solved[self.variable]).evaluate(points, width)
        if np.isnan(expected).any():
            raise ValueError(f"{self.id}: the solution fails at some of the points to try.")

        def matches(values: np.ndarray) -> bool:
            return bool(
                self._agree(
                    self._rescale(given, values) if self.up_to_constant else given, values
                ).all()
            )

        def resembles(values: np.ndarray) -> bool:
            inside = self._inside(expected)
            scaled = self._rescale(given[inside], values[inside])
            return self._is_density and bool(self._agree(scaled, values[inside]).all())

        if not matches(expected):  # The fault may lie only in what it does with an array.
            given = answer.evaluate(points, width, thorough=True)
        if matches(expected):
            return CORRECT
        if answer.fault and answer.fault.kind == "not pointwise":
            raise Unusable(answer.fault)
        feedback = self._diagnose(solved, lambda wrong: matches(wrong.evaluate(points, width)))
        feedback = feedback or self._recognise(given, expected)
        if feedback is None and (
            alike := self._diagnose(solved, lambda wrong: resembles(wrong.evaluate(points, width)))
        ):
            feedback = replace(alike, is_compound=True)
        feedback = feedback or _unexplained(answer, given)
        if width == 1 or self.returns != "value":
            return feedback
        return feedback.with_parts([bool(part.all()) for part in self._agree(given, expected).T])

    @property
    def _is_density(self) -> bool:
        return self.returns in ("density", "log density")

    def _inside(self, values: np.ndarray) -> np.ndarray:
        return np.isfinite(values) & ((values != 0) | (self.returns == "log density"))

    def _agree(self, given: np.ndarray, expected: np.ndarray) -> np.ndarray:
        if self.returns == "log density":
            return np.isclose(given, expected, rtol=_ROUNDING, atol=self.tolerance, equal_nan=True)
        sizes = np.abs(expected[self._inside(expected)])
        # Rounding matters where a function crosses zero; a density's tails are part of the answer.
        floor = _ROUNDING * np.median(sizes) if sizes.size and self.returns == "value" else 0
        return np.isclose(given, expected, self.tolerance, floor + _UNDERFLOW, equal_nan=True)

    def _rescale(self, given: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """The multiple of the given density that lies closest to the expected one."""
        shared = self._inside(given) & self._inside(expected)
        if not shared.any():
            return given
        if self.returns == "log density":
            return given + np.median(expected[shared] - given[shared])
        return given * np.median(np.abs(expected[shared] / given[shared]))

    def _recognise(self, given: np.ndarray, expected: np.ndarray) -> Feedback | None:
        """The misconceptions that need no example from the author."""
        if self.returns in ("density", "jacobian") and self._agree(np.abs(given), expected).all():
            return diagnosis(*ABS_DROPPED)
        if self.returns == "jacobian" and self._agree(1 / np.abs(given), expected).all():
            return diagnosis(*JACOBIAN_INVERTED)
        if not self._is_density:
            return None
        converted = np.log(given) if self.returns == "log density" else np.exp(given)
        if self._agree(converted, expected).all():
            return diagnosis(*LOGARITHM_CONFUSED)
        shared = self._inside(given) & self._inside(expected)
        if (
            not shared.any()
            or not self._agree(self._rescale(given, expected), expected)[shared].all()
        ):
            return None
        if np.isnan(given[self._inside(expected)]).any():
            return None
        if self._agree(given, expected)[~shared].all():
            return diagnosis(*NOT_NORMALISED)
        # On a sliver of the support, any formula has the right shape.
        mostly = 2 * shared.sum() >= self._inside(expected).sum()
        return replace(diagnosis(*WRONG_SUPPORT), is_compound=not mostly)


def _unexplained(answer: Answer, given: np.ndarray) -> Feedback:
    if answer.fault:
        raise Unusable(answer.fault)
    if np.isnan(given).any():
        return Feedback("incorrect", "For some arguments your function returns NaN.")
    return Feedback(
        "incorrect", "The values differ from the solution's. Try a case that you can do by hand."
    )
