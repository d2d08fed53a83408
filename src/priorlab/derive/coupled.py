"""A joint prior held as numerical priors on each axis, coupled by a table on the unit cube."""

import math
from collections.abc import Sequence

import numpy as np

from priorlab.numerics.arithmetic import Values, as_floats
from priorlab.numerics.panels import GAUSS, Panels, invert_integral, sum_series
from priorlab.priors.base import Prior
from priorlab.priors.joint import Joint
from priorlab.priors.modified import periodic
from priorlab.priors.numerical import CAUTION
from priorlab.priors.points import Columns

_BLOCK = 512  # points at a time: each gathers thousands of entries of the table
_OVERSHOOT = 2  # in ln c, above a cell's nodes: more is a swing beside nodes that were lost
_REMOTE = 1e-3  # in a tail that holds less, the table is refined for its mass, not its digits


def in_cells(values: np.ndarray) -> np.ndarray:
    """Divide each axis of a grid in two: its panels, and the nodes within a panel."""
    count = len(GAUSS.nodes)
    return values.reshape([n for size in values.shape for n in (size // count, count)])


class Coupling:
    """A normalised density on the unit cube. Points have shape (d, n).

    It is drawn by Rosenblatt's transform: each coordinate from its cdf given the earlier ones.
    """

    def __init__(self, panels: Sequence[Panels], log_density: np.ndarray) -> None:
        self.panels = panels
        self._log_table = self._by_cell(log_density)
        nodes = tuple(range(len(panels), 2 * len(panels)))
        self._ceilings = self._log_table.max(axis=nodes) + _OVERSHOOT
        remainders = [GAUSS.remainder(np.moveaxis(self._log_table, axis, 0)) for axis in nodes]
        self._errors = np.max(remainders, axis=(0, *nodes[1:]))
        self._errors[self._log_table.max(axis=nodes) < math.log(_REMOTE)] = math.inf
        marginals = [np.exp(log_density)]
        for later in panels[:0:-1]:
            marginals.insert(0, marginals[0] @ later.weights.T.ravel())
        self._marginals = [self._by_cell(marginal) for marginal in marginals]

    @staticmethod
    def _by_cell(values: np.ndarray) -> np.ndarray:
        """Index by the panel on every axis, and then by the node on every axis."""
        split = in_cells(values)
        return split.transpose([*range(0, split.ndim, 2), *range(1, split.ndim, 2)]).copy()

    def _interpolate(self, table: np.ndarray, u: np.ndarray) -> np.ndarray:
        """Fix the first axes at `u`. Any one that is left gives a shape (n, panels, nodes)."""
        places = [panels.locate(row) for panels, row in zip(self.panels, u, strict=False)]
        cells = table[tuple(panel for panel, _ in places)] if places else table[None]
        first_node_axis = 1 + table.ndim // 2 - len(u)
        for _, z in places:
            basis = np.polynomial.chebyshev.chebvander(z, len(GAUSS.nodes) - 1) @ GAUSS.series
            cells = np.einsum("ni...,ni->n...", np.moveaxis(cells, first_node_axis, 1), basis)
        return cells

    def _conditional(self, axis: int, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the density at one axis's nodes given the earlier axes, and its running sum."""
        values = self._interpolate(self._marginals[axis], u[:axis]).clip(np.finfo(float).tiny)
        values = values * self.panels[axis].widths[:, None] / 2 + np.zeros((u.shape[1], 1, 1))
        masses = values @ GAUSS.weights
        totals = masses.sum(axis=1, keepdims=True)
        return values / totals[:, :, None], (masses.cumsum(axis=1) - masses) / totals

    def logpdf(self, u: np.ndarray) -> np.ndarray:
        return np.minimum(self._interpolate(self._log_table, u), self._ceilings[self._cell(u)])[
            None
        ]

    def log_error(self, u: np.ndarray) -> np.ndarray:
        """Estimate the error of `logpdf`, which is let grow where there is little probability."""
        return self._errors[self._cell(u)][None]

    def _cell(self, u: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple(panels.locate(row)[0] for panels, row in zip(self.panels, u, strict=True))

    def from_unit(self, shares: np.ndarray) -> np.ndarray:
        u, rows = shares.copy(), np.arange(shares.shape[1])
        for axis, share in enumerate(shares):
            values, before = self._conditional(axis, u)
            panel = (before[:, 1:] < share[:, None]).sum(axis=1)
            z = invert_integral(GAUSS, values[rows, panel].T, share - before[rows, panel])
            u[axis] = self.panels[axis].place(panel, z).clip(0, 1)
        return u

    def to_unit(self, u: np.ndarray) -> np.ndarray:
        shares, rows = u.copy(), np.arange(u.shape[1])
        for axis, panels in enumerate(self.panels):
            values, before = self._conditional(axis, u)
            panel, z = panels.locate(u[axis])
            within = sum_series(GAUSS.integral @ values[rows, panel].T, z)
            shares[axis] = (before[rows, panel] + within).clip(0, 1)
        return shares


class DerivedJoint(Joint):
    """A joint prior derived numerically. `origin` says from what, and `accuracy` how well."""

    origin: str
    accuracy: float
    margins: Sequence[Prior]
    _coupling: Coupling | None

    def __init__(
        self,
        names: Sequence[str],
        margins: Sequence[Prior],
        coupling: Coupling | None,
        origin: str,
        accuracy: float,
    ) -> None:
        named = dict(zip(names, margins, strict=True))
        vars(self).update(
            names=tuple(names),
            origin=origin,
            accuracy=accuracy,
            margins=margins,
            _angles={name: m._period for name, m in named.items() if m.periodic},
            _coupling=coupling,
            _marginals=named if coupling is None else {},
        )

    def with_angles(self, which: Sequence[bool]) -> "DerivedJoint":
        """Return the same prior, with the chosen parameters marked as periodic."""
        margins = [
            periodic(m) if angle else m for m, angle in zip(self.margins, which, strict=True)
        ]
        return DerivedJoint(self.names, margins, self._coupling, self.origin, self.accuracy)

    def _each(self, method: str, columns: Sequence[Values]) -> Columns:
        return [getattr(m, method)(x) for m, x in zip(self.margins, columns, strict=True)]

    def _coupled(self, method: str, columns: Columns) -> Columns:
        if self._coupling is None:
            return columns
        u = np.nan_to_num(np.reshape(columns, (len(columns), -1)))
        blocks = np.array_split(u, u.shape[1] // _BLOCK + 1, axis=1)
        rows = np.hstack([getattr(self._coupling, method)(block) for block in blocks])
        return [as_floats(row.reshape(np.shape(columns[0]))) for row in rows]

    def _logpdf(self, columns: Columns) -> Values:
        total = sum(self._each("_log_factor", columns))
        if self._coupling is None:
            return total
        return total + self._coupled("logpdf", self._each("cdf", columns))[0]

    def _from_unit(self, units: Columns) -> Columns:
        return self._each("ppf", self._coupled("from_unit", units))

    def _to_unit(self, columns: Columns) -> Columns:
        return self._coupled("to_unit", self._each("cdf", columns))

    def doubtful(self, *columns: np.ndarray) -> np.ndarray:
        """Tell where the density may miss its `accuracy`, since it is slight there."""
        doubts, u = self._each("doubtful", columns), self._each("cdf", columns)
        if self._coupling is not None:
            doubts += [abs(share - 0.5) > 0.5 - _REMOTE for share in u]
            doubts.append(self._coupled("log_error", u)[0] > self.accuracy / CAUTION)
        return (sum(self._each("logpdf", columns)) > -math.inf) & np.any(doubts, axis=0)

    def __repr__(self) -> str:
        ranges = zip(self.names, self.margins, strict=True)
        listed = (f"{name} in ({m.low:.12g}, {m.high:.12g})" for name, m in ranges)
        return f"<{self.origin} on {', '.join(listed)}>"

    def _repr_markdown_(self) -> str:
        relation = "are independent" if self._coupling is None else "depend on one another"
        return (
            f"The {repr(self)[1:-1]}. The parameters {relation}. Narrow detail away from the "
            "middle of the probability could be missed."
        )
