"""The Fisher information by the chain rule, for the families that regressions are made of.

Each has a diagonal information I in its own parameters φ, so F = Σ I(φ) ∇φ ∇φᵀ. Only the model's
formula for φ is differenced, and there is no sum over the data.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from priorlab.derive.fisher import AIM, FIRST_STEP, REACH, ROUNDS_AWAY, Model, log_root_information
from priorlab.derive.freezing import family_of
from priorlab.derive.models import Distributions
from priorlab.numerics.derivatives import RUNG, best_steps, partial_derivative
from priorlab.numerics.matrices import gram_schmidt


class _Family(NamedTuple):
    """Functions of scipy's shapes, loc and scale. The support fixes those that are left out."""

    phi: Callable[..., list[Any]]
    root_information: Callable[..., list[Any]]


def _log_odds(p: np.ndarray) -> list[np.ndarray]:
    return [np.log(p / (1 - p))]


# Logarithms stay nearly straight far into a tail, where only long steps beat rounding.
_FAMILIES = {
    "bernoulli": _Family(lambda p, *_: _log_odds(p), lambda p, *_: [np.sqrt(p * (1 - p))]),
    "binom": _Family(lambda n, p, *_: _log_odds(p), lambda n, p, *_: [np.sqrt(n * p * (1 - p))]),
    "geom": _Family(lambda p, *_: _log_odds(p), lambda p, *_: [np.sqrt(1 - p)]),
    "poisson": _Family(lambda rate, *_: [np.log(rate)], lambda rate, *_: [np.sqrt(rate)]),
    "expon": _Family(lambda _, scale: [np.log(scale)], lambda *_: [1]),
    "norm": _Family(lambda mean, sd: [mean, np.log(sd)], lambda mean, sd: [1 / sd, math.sqrt(2)]),
}


def information_of(model: Model, examples: np.ndarray) -> Callable[..., Any]:
    """Choose the way to ln √det F: the chain rule if it applies at the examples, or quadrature."""
    if isinstance(model, Distributions) and _name(model.example) in _FAMILIES:
        with suppress(_OtherFamilyError):
            return ChainRule(model, examples)
    return partial(log_root_information, model)


def _name(member: Any) -> str:
    family = family_of(member)
    return family.name if type(family).__module__.startswith("scipy.stats") else ""


class ChainRule:
    """Stands in for `fisher.log_root_information`. `examples` are parameters from the range."""

    def __init__(self, model: Distributions, examples: np.ndarray) -> None:
        self._model, self._name = model, _name(model.example)
        self._family = _FAMILIES[self._name]
        self._phi = partial(self._at, self._family.phi)
        self._terms = len(self._family.phi(*self._arguments(model.example)))
        # A φ that ignores a parameter carries no rounding error into the slope along it.
        self._ignores, plain = [], self._phi(examples)
        for axis in range(len(examples)):
            moved = examples.copy()
            moved[axis] = np.roll(moved[axis], len(moved[axis]) // 2)
            self._ignores.append((self._phi(moved) == plain).all(axis=1, keepdims=True))

    def _arguments(self, member: Any) -> list[np.ndarray]:
        if _name(member) != self._name:
            raise _OtherFamilyError
        shapes, loc, scale = member.dist._parse_args(*member.args, **member.kwds)
        return [np.asarray(value) for value in (*shapes, loc, scale)]

    def _at(self, formula: Callable[..., list[Any]], theta: np.ndarray) -> np.ndarray:
        """Return a row for each term of each observation."""

        def ask(member: Any, blank: np.ndarray) -> np.ndarray:
            values = np.empty(blank.shape)
            for index, term in enumerate(formula(*self._arguments(member))):
                values[..., index : index + 1, :] = term
            return values

        blank = np.empty((theta.shape[1], self._terms, self._model.observations), bool)
        return self._model.apply(ask, theta, blank).reshape(len(blank), -1).T.copy()

    def __call__(
        self, theta: np.ndarray, room: np.ndarray, reach: int = REACH
    ) -> tuple[np.ndarray, np.ndarray]:
        with suppress(_OtherFamilyError):
            return self._by_formula(theta, room, reach)
        return log_root_information(self._model, theta, room, reach)

    def _by_formula(
        self, theta: np.ndarray, room: np.ndarray, reach: int
    ) -> tuple[np.ndarray, np.ndarray]:
        roots = self._at(self._family.root_information, theta)
        found = [self._scores(theta, room, axis, roots, reach) for axis in range(len(theta))]
        scores, errors = np.swapaxes(found, 0, 1)
        basis, inverse, value = gram_schmidt(scores)
        # To first order an error counts by its term's leverage, which is slight for a sure outcome.
        leverage = np.einsum("abm,bkm->akm", inverse, basis)
        whitened = np.einsum("abm,akm->bkm", abs(inverse), errors)
        error = np.fmin((abs(leverage) * errors + whitened**2).sum(axis=(0, 1)), 1)
        failed = ~np.isfinite(scores + errors).all(axis=(0, 1))
        return np.where(failed, math.nan, value), np.where(failed, math.inf, error)

    def _scores(
        self, theta: np.ndarray, room: np.ndarray, axis: int, roots: np.ndarray, reach: int
    ) -> list[np.ndarray]:
        """Return √I dφ/dθ and its error, each with a row for every φ."""
        certain = np.count_nonzero(roots, axis=0) == 0

        def estimate(rows: np.ndarray, rung: int) -> tuple[np.ndarray, np.ndarray]:
            step = FIRST_STEP * RUNG**rung * room[axis, rows]
            slope, error = partial_derivative(self._phi, theta[:, rows], axis, step)
            error[self._ignores[axis] & (slope == 0)] = 0
            root = roots[:, rows]
            if (lost := ~np.isfinite(error)).any():
                slope[lost] = 0
                forgiven = self._model.discrete & (root**2 < ROUNDS_AWAY)
                error[lost] = np.where(forgiven, abs(slope).max(axis=0), math.inf)[lost]
            score, error = slope * root, error * root
            size, doubt = (np.linalg.norm(part, axis=0) for part in (score, error))
            relative = np.where(doubt < math.inf, np.fmin(doubt / size, 1), math.inf)
            relative[certain[rows]] = 0
            # Where no change shows, the rounding error bounds the score.
            return np.vstack([np.where(size > 0, score, error), error]).T, relative

        return np.split(best_steps(estimate, theta.shape[1], reach, AIM)[0].T, 2)


class _OtherFamilyError(Exception):
    """The model changes its family somewhere in the range."""
