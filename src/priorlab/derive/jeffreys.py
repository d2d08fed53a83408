"""Jeffreys' rule: a prior from the Fisher information of a model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from priorlab.derive.assembly import (
    GridCache,
    assemble,
    by_blocks,
    centre,
    find_base,
    on_line,
    scatter,
    with_angles,
)
from priorlab.derive.families import information_of
from priorlab.derive.fisher import REACH, Model
from priorlab.derive.freezing import quick_freezing
from priorlab.derive.models import as_model, require_defined
from priorlab.derive.noisy import ACCURACY, NoSignalError, as_box, normalise_noisy, parameter_names
from priorlab.numerics.calling import argument_names
from priorlab.numerics.ranges import Interval, in_rows, irregular, room_in_box, scan, stretches
from priorlab.priors.numerical import NumericalPrior

_DEPTH = 16  # e-folds: below this, probability is a thousandth of the accuracy
_ROW, _DEGREE = 64, 9  # a smooth log likelihood is a polynomial of this degree along such a row
_ANOMALY = 1e-6  # of its range along the row; a change of 1e-4 in the score leaves that much
_LEVEL = 1e-3  # of its size: added to that range, so that rounding is no anomaly
_ZOOMS = 3  # each narrows 16-fold, which takes a step of the scan below that of a derivative
_MOSTLY_NOISE = 0.1  # an error in ln p at which a node of the table counts as lost
_GOOD_ENOUGH = ACCURACY / 30  # an error at which a node of the table keeps its first step
_HARMLESS = 1e-8  # and so it does if the error times the interaction is this share of the base's
_FRESH_DRAWS = 200  # they meet most features that hold 1% of the probability
_MEAN_MISS = 3 * ACCURACY  # in ln p, over those draws
_NO_INFORMATION = "The data do not depend on the parameter, so there is no information."


def jeffreys_prior(model: Callable[..., Any], support: Any) -> Any:
    r"""Derive the prior that Jeffreys' general rule gives for a model with up to three parameters.

    .. math:: p(\theta) \propto \sqrt{\det F(\theta)}, \qquad F_{ij} = \mathrm{E}\left[
              \frac{\partial \ln p(d \mid \theta)}{\partial \theta_i}\,
              \frac{\partial \ln p(d \mid \theta)}{\partial \theta_j} \right]

    The Fisher information F is found numerically, and the density is good to 1e-4. Narrow features
    are found as `from_density` finds them; with several parameters, along one line for each. A
    parameter is periodic if the model repeats itself after the length of its range.

    Parameters
    ----------
    model : callable
        Takes the parameters, and returns the scipy distribution of an observation, or a list of the
        probabilities of its outcomes. An array of distributions stands for independent
        observations, as in a regression. One written with numpy is quicker than one that needs
        single numbers, as ``math`` and ``if`` do.
    support : (low, high), or up to three such pairs
        The range. It may be infinite if the prior can be normalised there.

    Returns
    -------
    Prior, or for several parameters a Joint that takes its names from the model's arguments

    Raises
    ------
    ValueError
        If the possible data depend on the parameters or cannot tell them apart, the prior is
        improper, or the model is too irregular for that accuracy.

    Examples
    --------
    >>> from scipy import stats
    >>> coin = pl.jeffreys_prior(stats.bernoulli, support=(0, 1))
    >>> round(coin.pdf(0.5), 4)  # 2/π
    0.6366
    >>> counts = pl.jeffreys_prior(lambda rate: stats.poisson(rate), support=(1, 9))
    >>> round(counts.ppf(0.5), 4)  # flat in the square root of the rate
    4.0
    >>> normal = pl.jeffreys_prior(stats.norm, [(-5, 5), (1, 9)])
    >>> normal.pdf({"loc": 0, "scale": [1.5, 3]}).round(4)  # 1/σ²
    array([0.05  , 0.0125])
    """
    box = as_box(support)
    names = parameter_names(_arguments(model), len(box))
    with np.errstate(all="ignore"), quick_freezing():
        base = scatter(box, 1)[:, 0]
        lines = [
            on_line(base, axis, side.body(irregular(50)))
            for axis, interval in enumerate(box)
            for side in stretches([interval])
        ]
        regular = as_model(model, np.hstack(lines), names)
        field_at = partial(_Field, regular, information_of(regular, np.hstack(lines)), box)
        prior = field_at(base).slice_along(0) if len(box) == 1 else _joint(field_at, base, names)
        data = regular.typical(base[:, None])
        return with_angles(
            prior, box, lambda at: regular.log_likelihood(at, data.repeat(at.shape[1], axis=0))
        )


def _joint(field_at: Callable[..., "_Field"], start: np.ndarray, names: Sequence[str]) -> Any:
    field = field_at(start)
    base = find_base(field.box, lambda at: field.log_density(at)[1])
    if base is None:
        raise ValueError(
            "The Fisher information is singular: the data cannot tell the parameters apart, "
            "or do not depend on one of them. Use fewer, or observations of more kinds."
        )
    prior = assemble(*centre(field_at, base, names), names)
    _confirm(prior, field)
    return prior


def _arguments(model: Any) -> list[str]:
    if hasattr(model, "shapes"):  # one of scipy's families, whose signature says nothing
        return [*(model.shapes or "").replace(",", " ").split(), "loc", "scale"]
    return argument_names(model) if callable(model) else []


class _Field:
    """ln √det F, along the axes through a base point and on grids."""

    def __init__(
        self, model: Model, information: Callable[..., Any], box: list[Interval], base: np.ndarray
    ) -> None:
        self.model, self._information, self.box, self.base = model, information, box, base
        self._grid = GridCache()

    def log_density(self, points: np.ndarray, reach: int = REACH) -> tuple[np.ndarray, np.ndarray]:
        value, error = by_blocks(
            lambda at: self._information(at, room_in_box(at, self.box), reach), points
        )
        return value, error

    def log_height(self, points: np.ndarray) -> np.ndarray:
        value, error = self.log_density(points)
        return np.where(error < _MOSTLY_NOISE, value, np.nan)

    def slice_along(self, axis: int) -> NumericalPrior:
        suspects = self._suspects(axis)
        try:
            prior = normalise_noisy(
                lambda x: self.log_density(on_line(self.base, axis, x)),
                self.box[axis],
                "Jeffreys prior",
                ACCURACY,
                _DEPTH,
                suspects=suspects,
            )
        except NoSignalError:
            raise ValueError(_NO_INFORMATION) from None
        # The table would bridge a narrow gap in which the model makes no sense.
        require_defined(self.model, on_line(self.base, axis, suspects[~prior.doubtful(suspects)]))
        return prior

    def on_grid(
        self, slices: Any, margins: Any, panels: Any, x: Sequence[np.ndarray]
    ) -> np.ndarray:
        def log_product(points: np.ndarray) -> Any:
            return sum(margin.logpdf(row) for margin, row in zip(margins, points, strict=True))

        base = self.base[:, None]
        harmless = self.log_height(base) - log_product(base) + np.log(_HARMLESS)

        def at_nodes(points: np.ndarray) -> np.ndarray:
            # Most nodes of a grid lie off a ridge, and do not repay a search for the best step.
            value, error = self.log_density(points, reach=0)
            again = np.flatnonzero(~(error < _GOOD_ENOUGH))
            stake = (value + np.log(error))[again] - log_product(points[:, again])
            again = again[~(stake < harmless)]
            value[~(error < _MOSTLY_NOISE)] = np.nan
            if again.size:
                value[again] = self.log_height(points[:, again])
            return value

        return self._grid(at_nodes, x)

    def _suspects(self, axis: int) -> np.ndarray:
        """F is too costly to scan, so scan the likelihood of a few data for anything unsmooth."""
        rows, found = in_rows(scan([self.box[axis]]), _ROW), []
        for _ in range(_ZOOMS):
            data = self.model.typical(on_line(self.base, axis, rows[:, _ROW // 2]))
            theta = on_line(self.base, axis, rows.ravel())
            values = self.model.log_likelihood(theta, np.repeat(data, _ROW, axis=0))
            values = np.nan_to_num(values, nan=0, neginf=0).reshape(len(rows), _ROW, -1)
            z = 2 * (rows - rows[:, :1]) / (rows[:, -1:] - rows[:, :1]) - 1
            basis = np.linalg.qr(np.polynomial.chebyshev.chebvander(np.nan_to_num(z), _DEGREE))[0]
            misfit = abs(values - basis @ (basis.swapaxes(1, 2) @ values))
            floor = _ANOMALY * (np.ptp(values, axis=1) + _LEVEL * (1 + abs(values).max(axis=1)))
            excess = np.nan_to_num(misfit / floor[:, None]).max(axis=2)
            rows, excess = rows[excess.max(axis=1) > 1], excess[excess.max(axis=1) > 1]
            if not rows.size:
                break
            worst = excess.argmax(axis=1)[:, None]
            around = np.take_along_axis(rows, (worst + np.arange(-2, 3, 2)).clip(0, _ROW - 1), 1)
            found.append(around.ravel())
            rows = np.linspace(around[:, 0], around[:, -1], _ROW, axis=1)
        return np.concatenate([[], *found])


def _confirm(prior: Any, field: _Field) -> None:
    """Compare the table with fresh values of F at draws from it."""
    draws = prior.sample(_FRESH_DRAWS, rng=0)
    points = np.array([draws[name] for name in prior.names])
    log_ratio = field.log_density(points)[0] - prior.logpdf(draws)
    if not np.mean(abs(log_ratio - np.median(log_ratio))) < _MEAN_MISS:
        raise ValueError(
            "The Fisher information varies too finely to be tabulated on this range. Try a "
            "narrower one."
        )
