"""The Fisher information of a model, by quadrature over the data and finite differences."""

import math

import numpy as np

from priorlab.derive.models import Distributions, Outcomes
from priorlab.numerics.derivatives import EPSILON, RUNG, best_steps, derivative

Model = Distributions | Outcomes

# The first step is finer than any feature that must be found. Longer ones beat rounding.
FIRST_STEP, REACH = 3e-5, 7
AIM = 1e-6  # the relative error of a score at which no other step is tried
_SETTLED = 1e-4  # between thirds of the nodes; the whole rule is then far better than that
_SETTLED_GAIN, _UNSETTLED_GAIN = 10, 3  # how many times better, at the least
_ABOVE_NOISE = 10  # times the scores' error, before a disagreement is blamed on the quadrature
_PROGRESS = 1.5  # the least factor by which twice the nodes must reduce it
_TAIL_SCORE = 10  # the squared score of the terms that a sum leaves out, against the mean
ROUNDS_AWAY = 10 * EPSILON  # so small a chance may round to nothing within a step
_WORTH_REFINING = 0.01  # with noisier scores, more nodes would be wasted
_MOST_LOST = 0.1  # the weight of quantiles that may round to an end of their range
_NO_CHANCE = 1e-250  # an outcome this rare may underflow within a step, and is not missed
_BLOCK = 20_000  # parameter values times observations, to bound the memory


def log_root_information(
    model: Model,
    theta: np.ndarray,
    room: np.ndarray,
    reach: int = REACH,
    level: int = 0,
    before: float = math.inf,
) -> tuple[np.ndarray, np.ndarray]:
    """Return ln √det F at parameters (d, m), and its error, which is 1 if it is all noise."""
    blocks = math.ceil(theta.shape[1] * (model.observations << 2 * level) / _BLOCK)
    if min(blocks, theta.shape[1]) > 1:
        parts = zip(*(np.array_split(a, 2, axis=1) for a in (theta, room)), strict=True)
        return tuple(
            np.hstack([log_root_information(model, a, b, reach, level, before) for a, b in parts])
        )
    data, weights = model.rule(theta, level)
    found = [_scores(model, theta, room, axis, data, weights, reach) for axis in range(len(theta))]
    scores, errors = (np.stack(part, axis=-1) for part in zip(*found, strict=True))
    sizes = np.linalg.norm(scores, axis=1)
    scores = np.nan_to_num(scores / sizes[:, None], posinf=0, neginf=0)
    # Singular values of the weighted scores keep the digits that forming F would square away.
    # The singular vectors are scores too, of parameters in which F is the identity. An error of
    # quadrature shows there at its full effect on the determinant.
    singular = np.ones(sizes.shape)
    if len(theta) > 1:
        scores, singular, _ = np.linalg.svd(scores, full_matrices=False)
    weakest = singular[:, -1] * (singular.shape[1] == len(theta))
    value = np.log(sizes).sum(axis=1) + np.log(singular).sum(axis=1)
    error = np.where(np.isinf(errors).any(axis=1), math.inf, np.fmin(errors.sum(1) / weakest, 1))

    unsettled = _unsettled(model, scores.reshape(*weights.shape, -1), weights)
    again = (unsettled > np.maximum(_SETTLED, _ABOVE_NOISE * error)) & (error < _WORTH_REFINING)
    error += np.nan_to_num(unsettled) / np.where(
        again | model.discrete, _UNSETTLED_GAIN, _SETTLED_GAIN
    )
    # More nodes cannot cure the rounding of the data, which shows as a lack of progress.
    worst = unsettled[again].max(initial=0)
    if again.any() and level < model.finest and (level < 2 or worst < before / _PROGRESS):
        finer = log_root_information(
            model, theta[:, again], room[:, again], reach, level + 1, worst
        )
        value[again], error[again] = finer
    return np.where(np.isinf(error), math.nan, value), error


def _scores(
    model: Model,
    theta: np.ndarray,
    room: np.ndarray,
    axis: int,
    data: np.ndarray,
    weights: np.ndarray,
    reach: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return d ln p / dθ at fixed data, times the root of each weight, and its relative error."""
    # Where every chance has rounded to 0 or 1 there is only noise, and no other step need be tried.
    certain = ((weights == 0) | (weights == 1)).all(axis=(1, 2))

    def estimate(rows: np.ndarray, rung: int) -> tuple[np.ndarray, np.ndarray]:
        def log_likelihood(stencil: np.ndarray) -> np.ndarray:
            moved = np.tile(theta[:, rows], len(stencil))
            moved[axis] = stencil.ravel()
            values = model.log_likelihood(moved, np.tile(data[rows], (len(stencil), 1, 1)))
            return values.reshape(*stencil.shape, -1).swapaxes(1, 2)

        step = FIRST_STEP * RUNG**rung * room[axis, rows]
        score, error = (part.T for part in derivative(log_likelihood, theta[axis, rows], step))
        chance = weights[rows].reshape(len(rows), -1)
        lost = ~np.isfinite(score + error)
        lost_chance = np.where(lost & ~(chance < _NO_CHANCE), chance, 0).sum(axis=1)
        score, error = (np.where(lost, 0, part) for part in (score, error))
        # Quantiles that round to an end of the data's range are lost, and count as error.
        missed = lost_chance * abs(score).max(axis=1) ** 2
        score, error = score * np.sqrt(chance), error * np.sqrt(chance)
        size, doubt = (score**2).sum(axis=1), np.linalg.norm(error, axis=1)
        relative = np.fmin((doubt + missed / np.sqrt(size + _NO_CHANCE)) / np.sqrt(size), 1)
        hopeless = ~(lost_chance <= (ROUNDS_AWAY if model.discrete else _MOST_LOST))
        # Where no change shows, the rounding error bounds the score.
        relative = np.select([certain[rows], hopeless], [0, math.inf], relative)
        return np.where(size[:, None] > 0, score, error), relative

    scores, errors, _ = best_steps(estimate, theta.shape[1], reach, AIM)
    return scores, np.where(certain, 1, errors)


def _unsettled(model: Model, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Judge the quadrature by what it must give: a score of mean 0, and weights of sum 1."""
    mean = abs((scores * np.sqrt(weights)[..., None]).sum(axis=1)).max(axis=(1, 2))
    if model.discrete:
        return np.maximum(mean, _TAIL_SCORE * abs(weights.sum(axis=1) - 1).max(axis=1))
    thirds = [(scores[:, k::3] ** 2).sum(axis=(1, 2)) / weights[0, k::3, 0].sum() for k in range(3)]
    return np.maximum(mean, np.ptp(thirds, axis=0).max(axis=1))
