"""The invariant density of a group with several steps, from the gradient that its generators fix.

Invariance is div(p ξ) = 0 for each generator, or Ξ ∇ln p = -div ξ with the generators as rows of Ξ.
The shortcut 1/|det Ξ| would give the Haar measure of the other side.
"""

import math
from collections.abc import Sequence
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple

import numpy as np

from priorlab.derive.assembly import (
    GridCache,
    assemble,
    by_blocks,
    centre,
    find_base,
    on_line,
    scatter,
)
from priorlab.derive.generators import CENTRAL, TRUSTED, Action
from priorlab.derive.noisy import ACCURACY, normalise_noisy
from priorlab.derive.slopes import integrate_slope
from priorlab.numerics.derivatives import partial_derivative, stretch_and_error
from priorlab.numerics.panels import Panels
from priorlab.numerics.ranges import room_in_box
from priorlab.priors.numerical import ImproperError, NumericalPrior

_STEP = 3e-3  # of the room: for differences of generators, which are differences already
_CURL_STEP = 3e-2  # and for differences of those
_SIGNIFICANT = 30  # times its estimated error, before a misfit or a curl counts
_WIDESPREAD = 0.2  # of the points: a true conflict is everywhere, and a seam's only here and there
_SHARES = 0.02, -0.13, 0.41, -1.1  # finite steps, in units of the prior's own width
_MIXED = 0.6, -0.4, 0.3  # of each step, in one that takes them all at once
_CHANGED, _STRAYS = 10 * ACCURACY, 0.01  # in ln p; and the share of points that a seam may change
_SINGULAR = 1e-9  # a smaller singular value is rounding, whatever the generators' errors claim
_SLICE_ACCURACY = ACCURACY / 10  # since the errors of the slices and the interaction add up
_ANCHORS = 0.2, 0.45, 0.8  # quantiles, through which lines are searched for a barrier
_FEWEST_KEPT = 20  # points that stay in the range, over all those steps
_DEPTH = 25  # e-folds: a slice is followed down to 1e-11, the thinnest panel of a joint table


class Gradient(NamedTuple):
    value: np.ndarray  # (d, n)
    error: np.ndarray  # infinite where the generators do not span the space
    misfit: np.ndarray  # (n): the least-squares residual beyond its error


def haar_prior(action: Action) -> Any:
    box = action.box
    action.require_identity(scatter(box, 100))

    def error_at(points: np.ndarray) -> np.ndarray:
        return (_gradient(action, points, None).error * room_in_box(points, box)).max(axis=0)

    base = find_base(box, error_at)
    if base is None and np.isfinite(error_at(scatter(box))).all():
        raise ValueError(
            "The group's formula loses too many digits on this range. Measure each parameter from "
            "a nearby origin, such as a date from the first one."
        )
    if base is None:
        raise ValueError(
            f"The group is too small: its steps move a point in fewer than {len(box)} independent "
            "directions, so they do not determine one prior. Add a step. If two steps together "
            "reach a new direction, as two rotations do, give that direction a step of its own."
        )
    nearby = scatter(box, 24, base)
    _require_solvable(action, nearby, base)
    try:
        field, slices, base = centre(partial(_Field, action), base, action.names)
    except ValueError:
        action.require_one_orbit(nearby[:, :3])  # A barrier often makes a slice improper.
        raise
    anchors = np.array([along.ppf(np.roll(_ANCHORS, i)) for i, along in enumerate(slices)])
    action.require_one_orbit(anchors, [along.ppf(CENTRAL) for along in slices])
    try:
        prior = slices[0] if len(box) == 1 else assemble(field, slices, base, action.names)
    except ValueError:
        action.require_one_orbit(nearby[:, :3])  # It may lie further out than the slices reach.
        raise
    _confirm(prior, action)
    return prior


def _gradient(action: Action, points: np.ndarray, base: np.ndarray | None) -> Gradient:
    room = room_in_box(points, action.box)
    # Zero is no barrier, so a coordinate that passes through it keeps the size it has at the base.
    ends = np.transpose(action.box)[:, :, None]
    to_end = np.minimum(points - ends[0], ends[1] - points)
    sizes = (
        room if base is None else np.minimum(to_end, np.maximum(abs(points), abs(base)[:, None]))
    )
    rows = []
    for which in range(action.steps):
        _, relative, rungs = action.generator(points, which, sizes)
        speed, error = action.field(points, which, rungs)
        divergence, doubt = np.zeros(len(rungs)), (error / (_STEP * room)).sum(axis=0)
        for axis in range(len(points)):

            def component(at: np.ndarray, given: Any = (which, rungs, axis)) -> np.ndarray:
                a, steps, i = given
                return action.field(at, a, np.tile(steps, len(at[0]) // len(steps)))[0, [i]]

            slope, more = partial_derivative(component, points, axis, _STEP * room[axis])
            divergence, doubt = divergence + slope[0], doubt + more[0]
        row = np.vstack([speed / sizes, error / sizes, divergence, doubt])
        row /= abs(speed / sizes).max(axis=0)
        rows.append(np.where((relative < TRUSTED) & np.isfinite(row).all(axis=0), row, 0))
    d = len(points)
    matrix, errors, divergence, doubt = np.split(np.transpose(rows, (2, 0, 1)), [d, 2 * d, -1], 2)
    # With rows and columns equilibrated, the rank does not depend on anyone's units.
    scale = abs(matrix).max(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    matrix, errors = matrix / scale, errors / scale
    left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    inverse = right.mT @ (left.mT / np.where(singular > 0, singular, math.inf)[:, :, None])
    solution = -inverse @ divergence
    slack = doubt + errors @ abs(solution)
    weakest = singular[:, -1] * (action.steps >= d)
    spans = weakest > _SIGNIFICANT * errors.max(axis=(1, 2)) + _SINGULAR
    misfit = abs(matrix @ solution + divergence).max(axis=1) - _SIGNIFICANT * slack.max(axis=1)
    units = scale[:, 0].T * sizes
    error = np.where(spans, (abs(inverse) @ slack)[:, :, 0].T / units, math.inf)
    return Gradient(solution[:, :, 0].T / units, error, np.where(spans, misfit[:, 0], 0))


def _require_solvable(action: Action, points: np.ndarray, base: np.ndarray) -> None:
    """Some ln p must have this gradient: no misfit between the steps, and no curl."""
    found, room = _gradient(action, points, base), room_in_box(points, action.box)
    conflict = found.misfit > ACCURACY
    slopes = [
        partial_derivative(lambda at: _gradient(action, at, base).value, points, i, _CURL_STEP * r)
        for i, r in enumerate(room)
    ]
    for i, j in zip(*np.triu_indices(len(points), 1), strict=True):
        curl = abs(slopes[i][0][j] - slopes[j][0][i])
        noise = slopes[i][1][j] + slopes[j][1][i] + (found.error / room[::-1]).max(axis=0)
        conflict |= (curl - _SIGNIFICANT * noise) * room[i] * room[j] > ACCURACY
    if conflict.mean() > _WIDESPREAD:
        raise ValueError(
            "The group is too large: its steps ask for different priors, and no density is "
            "unchanged by all of them. Leave out a step that is not a symmetry of your problem."
        )


class _Field:
    """ln p, as integrals of its gradient along the axes from a base point."""

    def __init__(self, action: Action, base: np.ndarray) -> None:
        self.action, self.base = action, base
        self._grids = [GridCache() for _ in base]

    def _slope(self, axis: int, points: np.ndarray) -> np.ndarray:
        return by_blocks(lambda at: _gradient(self.action, at, self.base).value[axis], points)

    @cached_property
    def _volume(self) -> Any:
        return self.action.volume_near(self.base[:, None])

    def log_height(self, points: np.ndarray) -> np.ndarray:
        volume, measured = self._volume(points)
        return np.where(measured, -np.log(volume), math.nan)

    def slice_along(self, axis: int) -> NumericalPrior:
        def slope(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            found = _gradient(self.action, on_line(self.base, axis, x), self.base)
            return found.value[axis], found.error[axis]

        low, high = interval = self.action.box[axis]
        try:
            log_density = integrate_slope(slope, interval, self.base[axis])
            return normalise_noisy(
                log_density, interval, "invariant prior", _SLICE_ACCURACY, _DEPTH
            )
        except ImproperError as error:
            if low < error.where < high:
                self.action.refuse_barrier(f"{self.action.names[axis]} = {error.where:.4g}")
            raise

    def on_grid(
        self,
        slices: Sequence[NumericalPrior],
        margins: Sequence[NumericalPrior],
        panels: Sequence[Panels],
        x: Sequence[np.ndarray],
    ) -> np.ndarray:
        total = np.zeros(len(x[0]))
        for axis in range(1, len(x)):
            # The earlier axes range over the grid, with the base point's own line added last.
            earlier = [np.append(x[i], self.base[i]) for i in range(axis)]
            later = [self.base[[i]] for i in range(axis + 1, len(x))]
            slopes = self._grids[axis](partial(self._slope, axis), [*earlier, x[axis], *later])
            slopes = slopes.reshape(slopes.shape[: axis + 1])
            excess = slopes[(slice(-1),) * axis] - slopes[(-1,) * axis]
            start = margins[axis].cdf(self.base[axis])
            total = total[..., None] + panels[axis].running(
                excess / margins[axis].pdf(x[axis]), start
            )
        return total + reduce(np.add.outer, [q.logpdf(at) for q, at in zip(slices, x, strict=True)])


def _confirm(prior: Any, action: Action) -> None:
    """Generators cannot show that the maps form a group, so try finite steps, alone and mixed."""
    single = len(action.box) == 1
    draws = prior.sample(300, rng=0)
    points = draws[None] if single else np.array([draws[name] for name in action.names])
    room, widths = room_in_box(points, action.box), np.ptp(np.quantile(points, [0.1, 0.9], 1), 0)
    sizes = widths[:, None] + 0 * points
    speeds = [action.generator(points, a, sizes)[0] / sizes for a in range(action.steps)]
    natural = np.nan_to_num(1 / np.median(abs(np.array(speeds)).max(axis=1), axis=1), posinf=1)
    directions = [*np.diag(natural), natural * np.resize(_MIXED, action.steps)]

    def log_p(at: np.ndarray) -> np.ndarray:
        at = np.where(np.isfinite(at), at, points)
        return np.where(prior.doubtful(*at), math.nan, prior.logpdf(at[0] if single else at.T))

    before, compared = log_p(points), 0
    for t in (share * direction for direction in directions for share in _SHARES):
        images = action.move(points, t)
        stretch, error = stretch_and_error(lambda at, t=t: action.move(at, t), points, room)  # type: ignore[misc]
        residual = log_p(images) + np.log(abs(stretch)) - before
        kept = np.isfinite(residual) & (error < ACCURACY)
        compared += kept.sum()
        if (abs(residual[kept]) > _CHANGED).sum() > _STRAYS * kept.sum():
            raise ValueError(
                "These maps are not a group with an invariant prior: the finite step "
                f"({', '.join(f'{step:.3g}' for step in t + 0)}) changes the prior that the "
                "smallest steps leave alone. Two steps in a row must equal one other step, and a "
                "full turn of an angle must change nothing."
            )
    if compared < _FEWEST_KEPT:
        raise ValueError("These maps are not a group on this range: every finite step leaves it.")
