"""Tabulate the interaction c between two or three parameters, on a grid of Gauss panels."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from priorlab.derive.coupled import Coupling, in_cells
from priorlab.derive.noisy import ACCURACY
from priorlab.numerics.calling import describe
from priorlab.numerics.derivatives import Map
from priorlab.numerics.panels import GAUSS, Panels
from priorlab.numerics.zoom import zoom_in

_NEGLIGIBLE = 1e-6  # of the probability, in the error of a slab
_MOST_NODES = 400_000  # some seconds of work
_THINNEST = 1e-11  # a panel of a cdf; near 1, floats can do little better
_CLOSEST, _FADES = 1e-9, 10  # a pole holds no less than a tenth as much within that share of a cell
_SINGULAR_END = 0.1  # an end panel that is still rough at this width is graded, and not halved
_GRADING = np.array([3.3, 11])  # ratios over which the rule follows a power law to ACCURACY


def tabulate(
    interaction: Callable[..., Any], panels: list[Panels], log_height: Map, names: Sequence[str]
) -> Coupling:
    """Refine the panels until they resolve c, where ``interaction(panels)`` is its nodes and ln c.

    `log_height` takes scattered points, and has the same poles as the density.
    """
    while True:
        x, log_c = interaction(panels)
        weights = reduce(np.multiply.outer, [p.weights.T.ravel() for p in panels])
        lost = ~np.isfinite(log_c)
        log_c = np.where(lost, _least_nearby(log_c, lost), log_c) - log_c[~lost].max()
        masses = weights * np.exp(log_c)
        finer = [
            _refined(p, axis, np.where(lost, math.nan, log_c), masses)
            for axis, p in enumerate(panels)
        ]
        settled = all(new is old for new, old in zip(finer, panels, strict=True))
        # For each axis: the node at the peak, between the nodes two places to either side.
        peak = np.unravel_index(log_c.argmax(), log_c.shape)
        low, top, high = np.transpose(
            [nodes.take([i - 2, i, i + 2], mode="clip") for nodes, i in zip(x, peak, strict=True)]
        )
        if not settled and (pole := _pole_between(log_height, low, high)) is not None:
            raise _too_uneven(pole, names)
        if (
            math.prod(p.nodes.size for p in finer) > _MOST_NODES
            or min(p.widths.min() for p in finer) < _THINNEST
            or (settled and _mass_beside(lost, masses) > ACCURACY * masses.sum())
        ):
            raise _too_uneven(top, names)
        if settled:
            return Coupling(panels, log_c - math.log(masses.sum()))
        panels = finer


def _too_uneven(place: np.ndarray, names: Sequence[str]) -> ValueError:
    return ValueError(
        "The prior is improper on this range, or too uneven to normalise, towards "
        f"{describe(place, names)}. Give a range (support) that stops short of that."
    )


def _pole_between(log_height: Map, low: np.ndarray, high: np.ndarray) -> np.ndarray | None:
    """Find a point about which every box holds alike, however small. A grid would take seconds."""
    masses, pole = [], low
    for point, heights, span in zoom_in(log_height, low, high, _CLOSEST):
        masses.append(np.median(heights) + len(low) * math.log(span))
        if not masses[-1] > masses[0] - math.log(_FADES) > -math.inf:
            return None
        pole = np.where(abs(point) < span * (high - low), 0, point)
    return pole


def _least_nearby(log_c: np.ndarray, lost: np.ndarray) -> np.ndarray:
    """Give each node the least known value in its cell, so that no series has a cliff to cross."""
    cells = in_cells(np.where(lost, math.inf, log_c))
    least = cells.min(axis=tuple(range(1, cells.ndim, 2)), keepdims=True)
    least[least == math.inf] = least.min()
    return np.broadcast_to(least, cells.shape).reshape(lost.shape)


def _mass_beside(lost: np.ndarray, masses: np.ndarray) -> float:
    """Gauge the probability where the density could not be computed, by its neighbours'."""
    pairs = ((np.moveaxis(lost, i, 0), np.moveaxis(masses, i, 0)) for i in range(lost.ndim))
    return sum(mass[1:][gap[:-1]].sum() + mass[:-1][gap[1:]].sum() for gap, mass in pairs)


def _refined(panels: Panels, axis: int, log_c: np.ndarray, masses: np.ndarray) -> Panels:
    """Split each panel of one axis whose slab interpolates c, or its logarithm, too coarsely."""
    # Nodes within a panel, then panels, then all the other axes together.
    log_c, masses = (
        np.moveaxis(v, axis, 0).reshape(len(panels.lefts), len(GAUSS.nodes), -1).swapaxes(0, 1)
        for v in (log_c, masses)
    )
    c = np.exp(log_c - log_c.max(axis=0))  # NaN along a line that has lost a node
    relative = np.maximum(GAUSS.remainder(log_c), GAUSS.remainder(c) / c.mean(axis=0))
    errors = (np.fmin(relative, 1) * masses.sum(axis=0)).sum(axis=1)
    allowed = ACCURACY * masses.sum(axis=(0, 2)) + _NEGLIGIBLE * masses.sum()
    edges = [panels.edges]
    for index in np.flatnonzero(errors > allowed):
        left, width = panels.lefts[index], panels.widths[index]
        if width < _SINGULAR_END and index in (0, len(errors) - 1):
            edges.append(width / _GRADING if index == 0 else 1 - width / _GRADING)
        else:
            edges.append(np.array([left + width / 2]))
    return Panels(np.sort(np.concatenate(edges)), GAUSS) if edges[1:] else panels
