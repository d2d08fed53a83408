"""Named misconceptions, and the ones that recur throughout the book."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that deserves its own hint.

    Parameters
    ----------
    name
        A few words for the class summary, such as ``"arithmetic mean"``.
    hint
        Markdown that points the way without giving the answer.
    answer
        What a student who made this mistake would hand in. It may take, by name, the
        arguments of the function asked for, the exercise's numbers, and any variable of
        the solution's code.
    when
        For a :class:`Construction` only: true of an answer that has this fault. Its first
        argument is the answer; the others are looked up by name, as for ``answer``.
    credit
        The share of the points that this answer earns in an assignment with partial credit.
        The default is none, except for the names in ``USUAL_CREDIT``.
    """

    name: str
    hint: str
    answer: Callable[..., Any]
    when: Callable[..., Any] | None = None
    credit: float | None = None

    def __post_init__(self) -> None:
        if self.credit is not None and not 0 <= self.credit <= 1:
            raise ValueError(f"The credit for {self.name!r} must be between 0 and 1.")


NOT_NORMALISED = (
    "not normalised",
    "The shape is right, but the total probability is not 1. Integrate over the whole range.",
)
WRONG_SUPPORT = (
    "wrong support",
    "Look again at which values are possible. Outside that range a density is 0, "
    "its logarithm is `-np.inf`, and no draw may land there.",
)
JACOBIAN_MISSING = (
    "Jacobian missing",
    "It is probability that a change of variables preserves, not density. "
    "What happens to the width of a small interval?",
)
JACOBIAN_INVERTED = (
    "Jacobian inverted",
    "The Jacobian is upside down. Write the equality of two small probabilities, "
    "and see which differential ends up on top.",
)
ABS_DROPPED = (
    "absolute value dropped",
    "A map that reverses direction still stretches by a positive factor. "
    "Check the sign of your answer everywhere.",
)
NESTED_NOT_ORDERED = (
    "nested, not ordered",
    "That is each parameter uniform within the room left by the one before, "
    "which is not uniform on the ordered region.",
)
LOGARITHM_CONFUSED = (
    "density and log density confused",
    "Is it the density or its logarithm that is asked for?",
)
NOT_INDEPENDENT = (
    "not independent draws",
    "The histogram is right, but these are not independent draws: they are evenly spaced, or "
    "come in some order. Make each one afresh from `rng`.",
)
RECYCLED = (
    NOT_INDEPENDENT[0],
    "The same draws come again and again, so they are not independent. Make all `n` afresh from "
    "`rng`: do not copy a batch, or set a seed inside a loop.",
)
AS_PERCENTAGE = (
    "given as a percentage",
    "That looks like a percentage. Give it as a fraction of 1, as 0.25 for 25%.",
)
AS_FRACTION = (
    "not a percentage",
    "That looks like a fraction of 1, but a percentage is asked for.",
)
TOO_FEW_FIGURES = (
    "too few figures",
    "That is close, but rounded too far. Keep more figures, or give the expression itself.",
)

_ONE_STEP_WRONG = (NOT_NORMALISED, WRONG_SUPPORT, ABS_DROPPED, LOGARITHM_CONFUSED, NOT_INDEPENDENT)
_ONLY_MISWRITTEN = (AS_PERCENTAGE, AS_FRACTION, TOO_FEW_FIGURES)
#: Shares of the points. The other mistakes miss the idea that the exercise is about.
USUAL_CREDIT = {name: 0.5 for name, _ in _ONE_STEP_WRONG} | {
    name: 0.75 for name, _ in _ONLY_MISWRITTEN
}
#: The names of the mistakes that a judge finds without an example from the author.
RECOGNISED = {*USUAL_CREDIT, JACOBIAN_INVERTED[0]}

not_normalised = partial(Mistake, *NOT_NORMALISED)
wrong_support = partial(Mistake, *WRONG_SUPPORT)
jacobian_missing = partial(Mistake, *JACOBIAN_MISSING)
jacobian_inverted = partial(Mistake, *JACOBIAN_INVERTED)
abs_dropped = partial(Mistake, *ABS_DROPPED)
nested_not_ordered = partial(Mistake, *NESTED_NOT_ORDERED)
