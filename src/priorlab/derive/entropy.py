"""The prior of greatest entropy that has some given averages."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorlab.derive.discrete import DiscretePrior
from priorlab.derive.multipliers import INFEASIBLE, normalise, solve
from priorlab.numerics.arithmetic import log
from priorlab.numerics.calling import UserFunction
from priorlab.numerics.derivatives import EPSILON
from priorlab.numerics.ranges import Interval, as_interval, resolution, scan, stretches
from priorlab.numerics.table import FLOOR, LogDensity, Table
from priorlab.priors.base import parameter
from priorlab.priors.density import Density, as_density
from priorlab.priors.foreign import is_discrete, is_distribution
from priorlab.priors.numerical import DEPTH, NumericalPrior, accuracy_at

Constraint = tuple[Callable[[Any], Any], float]

_LARGEST = 1e150  # so that the square of a function's value is still a float
_WINDOW = 100  # times the span within which every function meets its average
_CROWDING = 0.3  # once one node holds this share of the probability, the table must follow
_MOST_TURNS = 200  # each narrows the density severalfold, so these span every float
_ESCAPING, _OUTERMOST = 1e-6, 100  # the share of an average that may rest on the last two decades
_ROUNDING = 4 * EPSILON  # of a constraint's function
_ON_THE_EDGE = 50 * EPSILON  # a mean this near the last outcome, as 6 for a die, counts as met
_NO_EFFECT = 1e-9  # a change in ln p, over the body of the prior, that only rounding would give


def maximum_entropy(
    constraints: Iterable[Constraint] | Mapping[Callable[[Any], Any], float] = (),
    *,
    outcomes: ArrayLike | None = None,
    support: Interval | None = None,
    mean: float | None = None,
    variance: float | None = None,
    measure: Any = None,
) -> Any:
    r"""Derive the prior of greatest entropy, relative to a measure m, that has given averages.

    .. math:: p(x) \propto m(x) \exp\Big[\sum_k \beta_k f_k(x)\Big],
              \qquad \mathrm{E}[f_k(x)] = F_k

    Parameters
    ----------
    constraints : list of (function, value) pairs, or a dict of them
        Each function :math:`f_k` and its average :math:`F_k`.
    outcomes : sequence of numbers
        The possible values of a discrete quantity. Give this or `support`.
    support : (low, high)
        The range of a continuous quantity. It may be infinite.
    mean, variance : float, optional
        Short for the constraints on x and on (x - mean)², which then come first.
    measure : callable, prior or sequence of weights, optional
        The prior that you would hold without the constraints. It need not be normalised. The
        default is flat. Its features, and the functions', are found as `from_density` finds them.

    Returns
    -------
    Prior or DiscretePrior
        Either has ``multipliers``, the :math:`\beta_k`, and ``entropy``,
        :math:`-\mathrm{E}[\ln(p/m)]` in nats. A discrete one has ``outcomes``,
        ``probabilities``, ``pmf`` and ``sample``.

    Raises
    ------
    ValueError
        If no distribution meets the constraints, or none of those that do has the most entropy.

    Examples
    --------
    >>> die = pl.maximum_entropy(outcomes=range(1, 7), mean=4.5)
    >>> die.probabilities.round(3)
    array([0.054, 0.079, 0.114, 0.165, 0.24 , 0.347])
    >>> wait = pl.maximum_entropy([(lambda t: t, 2)], support=(0, np.inf))  # exponential
    >>> wait.multipliers.round(6), round(wait.pdf(0), 6)
    (array([-0.5]), 0.5)
    """
    if (outcomes is None) == (support is None):
        raise ValueError(
            "Give outcomes=[...] for a discrete quantity or support=(low, high) for a continuous "
            "one, but not both."
        )
    moments = _Moments(constraints, mean, variance)
    with np.errstate(all="ignore"):
        if outcomes is not None:
            return _discrete(_as_outcomes(outcomes), moments, measure)
        return _continuous(as_interval(support), moments, measure)


class _Moments:
    def __init__(self, constraints: Any, mean: float | None, variance: float | None) -> None:
        self.pairs = list(constraints.items() if isinstance(constraints, Mapping) else constraints)
        if variance is not None:
            if mean is None:
                raise ValueError("A variance is measured from the mean, so give the mean too.")
            self.pairs.insert(0, (lambda x: (x - mean) ** 2, variance))
        if mean is not None:
            self.pairs.insert(0, (lambda x: x, mean))
        for pair in self.pairs:
            is_pair = isinstance(pair, (tuple, list)) and len(pair) == 2
            is_pair = is_pair and callable(pair[0]) and not isinstance(pair[1], str | None)
            if not (is_pair and math.isfinite(pair[1])):
                raise ValueError(
                    "Each constraint must be a function and its finite average, as in "
                    f"[(lambda x: x**2, 4.0)], but one is {pair!r:.80}."
                )
        self.functions = [UserFunction(f, "A constraint's function") for f, _ in self.pairs]
        self.averages = np.array([value for _, value in self.pairs], dtype=float)

    def excess(self, x: np.ndarray) -> np.ndarray:
        """Return f(x) - F, with a row for each constraint."""
        values = np.reshape([function([x]) for function in self.functions], (-1, len(x)))
        table = values - self.averages[:, None]
        undefined = np.isnan(table).any(axis=0)
        if undefined.any():
            raise ValueError(
                f"A constraint's function is NaN at x = {np.median(x[undefined]):.4g}."
            )
        return table.clip(-_LARGEST, _LARGEST)


def _as_outcomes(given: Any) -> np.ndarray:
    with suppress(TypeError, ValueError):
        outcomes = np.array(list(given), dtype=float)
        if outcomes.ndim == 1 and outcomes.size and np.isfinite(outcomes).all():
            return outcomes
    raise ValueError("outcomes must be a list of finite numbers, such as [1, 2, 3, 4, 5, 6].")


def _discrete(outcomes: np.ndarray, moments: _Moments, measure: Any) -> DiscretePrior:
    if measure is None:
        weights = np.ones(outcomes.shape)
    elif np.ndim(measure):
        weights = np.asarray(measure, dtype=float)
    elif is_distribution(measure) and is_discrete(measure):
        weights = measure.pmf(outcomes)
    else:
        weights = as_density(measure).pdf(outcomes)
    if weights.shape != outcomes.shape or not (weights.min() >= 0 < weights.sum() < math.inf):
        raise ValueError("The measure needs one finite weight, zero or more, for each outcome.")
    excess, log_weights = moments.excess(outcomes), log(weights)
    slack = _ON_THE_EDGE * np.median(abs(excess), axis=1)
    multipliers, converged = solve(excess, log_weights, np.zeros(len(excess)), slack=slack)
    if not converged:
        raise ValueError(INFEASIBLE)
    log_p, entropy = normalise(log_weights + multipliers @ excess)
    return DiscretePrior(
        outcomes=outcomes, probabilities=np.exp(log_p), multipliers=multipliers, entropy=entropy
    )


class _ContinuousPrior(NumericalPrior):
    multipliers: np.ndarray

    @property
    def entropy(self) -> float:
        # With each function measured from its average, ln Z is the entropy.
        return self.log_normaliser


def _continuous(support: Interval, moments: _Moments, measure: Any) -> _ContinuousPrior:
    density = as_density(np.ones_like if measure is None else measure)
    problem, starts = _Problem(support, moments, density), [np.zeros(len(moments.pairs))]
    if problem.is_empty:
        raise ValueError(f"The measure is zero all over the range. {resolution([support])}")
    # Remote points act as a wall that Newton's steps cannot slide along, so begin without them.
    window = problem.window()
    if window != support and (nearby := _Problem(window, moments, density).fit(starts[0])):
        starts.insert(0, nearby[1])
    for start in starts:
        if fit := problem.fit(start):
            tables, multipliers = fit
            function, accuracy = problem.tilted(multipliers), accuracy_at(problem.tolerance)
            prior = _ContinuousPrior(function, tables, "maximum-entropy prior", accuracy)
            density.require_no_underflow(prior)
            vars(prior)["multipliers"] = parameter(multipliers)
            return prior
    if np.isfinite(support).all():
        raise ValueError(INFEASIBLE)
    raise ValueError(
        "The constraints are infeasible on this range, or else the entropy has no maximum there "
        "because probability escapes to infinity. Check them, or try a finite range (support)."
    )


class _Problem:
    """A range, with panels that resolve the measure and each function before any is tilted."""

    def __init__(self, support: Interval, moments: _Moments, measure: Density) -> None:
        self.support, self.moments, self.measure = support, moments, measure
        self.tolerance, self.sides = measure.tolerance_on([support]), stretches([support])
        self.sizes = abs(moments.averages)
        witnesses = np.append(scan([support]), measure.landmarks())
        self.tables = self._tabulate(self.tilted(0 * self.sizes), [None] * 2, math.inf, witnesses)
        self.is_empty = max(table.peak for table in self.tables) < FLOOR / 2
        for row, size in enumerate(self.sizes):
            # Logarithmic far from the function's average, so it has detail just where that is met.
            def outline(x: np.ndarray, row: int = row, size: float = size or 1) -> Any:
                return np.arcsinh(moments.excess(x)[row] / size), _ROUNDING

            self.tables = self._tabulate(outline, self.tables, math.inf, witnesses)

    def _tabulate(
        self, function: LogDensity, starts: Any, depth: float, witnesses: Any = ()
    ) -> Any:
        return [
            Table(function, side, self.tolerance, depth, np.ravel(witnesses), start)
            for side, start in zip(self.sides, starts, strict=False)
        ]

    def tilted(self, multipliers: np.ndarray) -> LogDensity:
        def log_density(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            excess = self.moments.excess(x)
            rounding = _ROUNDING * abs(multipliers) @ (abs(excess) + self.sizes[:, None])
            return self.measure.log_values(x) + multipliers @ excess, rounding

        return log_density

    def window(self) -> Interval:
        x = np.concatenate([table.x.T.ravel() for table in self.tables])
        above = self.moments.excess(x) > 0
        changes = np.flatnonzero((above[:, 1:] != above[:, :-1]).any(axis=0))
        if not changes.size:
            return self.support
        first, last = x[changes[0]], x[changes[-1] + 1]
        # A single crossing has no span of its own, so measure it from the nearest end.
        ends = [end for end in self.support if math.isfinite(end)] or [0]
        span = last - first if np.ptp(changes) else min(abs(last - end) for end in ends)
        low, high = first - _WINDOW * span, last + _WINDOW * span
        return max(self.support[0], low), min(self.support[1], high)

    def fit(self, multipliers: np.ndarray) -> tuple[list[Table], np.ndarray] | None:
        """Return the density and the multipliers that meet the constraints, if there are any."""
        tables = self.tables
        # The nodes must follow the density as it narrows, so solving and tabulating take turns.
        for _ in range(_MOST_TURNS):
            tables = self._tabulate(self.tilted(multipliers), tables, DEPTH)
            x = np.concatenate([table.x.ravel() for table in tables])
            log_weights = np.concatenate([table.log_weights().ravel() for table in tables])
            log_weights += np.fmax(self.measure.log_values(x), FLOOR)
            excess = self.moments.excess(x)
            solution, converged = solve(excess, log_weights, multipliers, crowding=_CROWDING)
            if np.array_equal(solution, multipliers):
                break
            multipliers, converged = solution, False
        if not converged:
            return None
        shares = abs(excess) * np.exp(normalise(log_weights + multipliers @ excess)[0])
        # An average that rests on the outermost nodes would change if they went further.
        outermost = (abs(x) > abs(x).max() / _OUTERMOST) & ~np.isfinite(self.support).all()
        if (shares[:, outermost].sum(axis=1) > _ESCAPING * shares.sum(axis=1)).any():
            return None
        # A multiplier that is zero but for rounding would still rule the far tails.
        multipliers = np.where(abs(multipliers) * shares.sum(axis=1) < _NO_EFFECT, 0, multipliers)
        return self._tabulate(self.tilted(multipliers), tables, DEPTH), multipliers
