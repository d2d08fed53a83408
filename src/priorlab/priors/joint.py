"""Priors on several parameters: a product of factors, and such a product cut by a condition."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from priorlab.numerics.arithmetic import Values, zero_unless
from priorlab.priors.assembly import (
    factors_behind,
    join_siblings,
    lay_out,
    make_factor,
    parents_first,
    part_factors,
    rehearse,
)
from priorlab.priors.factors import Computed, Factor, Independent, where_possible
from priorlab.priors.multivariate import Multivariate
from priorlab.priors.points import Columns
from priorlab.priors.region import Region
from priorlab.priors.rule import Rule
from priorlab.priors.transformed import Transformed


class Joint(Multivariate):
    r"""A prior on several parameters, each independent or conditional on others.

    .. math:: p(x, y, \dots) = p(x)\, p(y \mid x) \cdots

    Parameters
    ----------
    *parts : Joint
        Other joint priors, such as `sphere()`. Their parameters keep their names.
    **priors
        For each parameter a prior, a continuous scipy distribution, or a function that returns
        one. The function's argument names say which parameters it depends on. One written with
        numpy is called on whole arrays; any other is called point by point, which is slower.
        A number fixes a value. See also `derived` and `repeated`.

    Attributes
    ----------
    names : tuple of str
        The free parameters in the order declared, which is their order in every array.
    extra_names : tuple of str
        The fixed and derived values. They appear in `sample` and `complete`, and in no array.
    fixed : dict
        The fixed values by name.

    Examples
    --------
    >>> chain = pl.Joint(x=pl.Uniform(0, 1), y=lambda x: pl.Uniform(0, x))
    >>> chain.from_unit([0.8, 0.25])
    array([0.8, 0.2])
    >>> chain.pdf({"x": [0.5, 0.8], "y": 0.1})
    array([2.  , 1.25])
    >>> source = pl.Joint(pl.sphere(), distance=pl.PowerLaw(2, 100, 5000), eccentricity=0.0)
    >>> list(source.sample(1000, rng=0))
    ['longitude', 'latitude', 'distance', 'eccentricity']
    """

    # Parents first. A subclass that has formulas of its own leaves these empty.
    _factors: Sequence[Factor] = ()
    _density_factors: Sequence[Factor] = ()
    _parts: Sequence[Multivariate]
    _words: Mapping[str, str]

    def __init__(self, /, *parts: Multivariate, **priors: Any) -> None:
        vars(self).update(lay_out(parts, priors))
        places, names = self._places(), self.names + self.extra_names
        named = {name: make_factor(name, given, places) for name, given in priors.items()}
        factors = [factor for part in parts for factor in part_factors(part, places)]
        factors += join_siblings(factor for factor, _ in named.values())
        factors = parents_first(factors, names)
        rehearse(factors, len(names))
        angles = {
            names[index]: float(period)
            for factor in factors
            for index, period in np.broadcast(factor.writes, factor.period)
            if period
        }
        marginals = {names[f.index]: f.prior for f in factors if isinstance(f, Independent)}
        for part in parts:
            angles |= part._angles
            marginals |= part._marginals
        vars(self).update(
            _factors=factors,
            _density_factors=factors_behind(factors, set(range(len(self.names)))),
            _parts=parts,
            _words={name: words for name, (_, words) in named.items()},
            _angles=angles,
            _marginals=marginals,
        )

    def where(self, condition: Callable[..., Any]) -> "Constrained":
        """Keep only the points that meet a condition, and normalise again.

        The argument names of `condition` say which parameters it reads. See `Constrained`.
        """
        return Constrained(self, condition)

    def transformed(
        self,
        forward: Callable[..., Any],
        inverse: Callable[..., Any],
        jacobian: Callable[..., Any] | None = None,
    ) -> "Joint":
        r"""Write the same prior in other parameters.

        .. math:: p(y) = p(x(y))\, \left|\det \frac{\partial x}{\partial y}\right|

        The arguments of `forward` name the parameters to replace, and those of `inverse` name the
        new ones. Each returns the other's, in that order. The old parameters stay on as derived
        values. A pair of functions that do not undo each other is refused.

        The determinant is found by finite differences, which is slow at one point. For a sampler
        that calls `logpdf`, give `jacobian`, a function of the new parameters. It is checked.

        Examples
        --------
        >>> square = pl.Joint(x=pl.Uniform(0, 1), y=pl.Uniform(0, 1))
        >>> polar = square.transformed(
        ...     lambda x, y: (np.hypot(x, y), np.arctan2(y, x)),
        ...     lambda r, angle: (r * np.cos(angle), r * np.sin(angle)),
        ... )
        >>> polar.pdf({"r": [0.5, 0.9, 1.5], "angle": 0.3}).round(6)
        array([0.5, 0.9, 0. ])
        """
        return Joint(Transformed(self, forward, inverse, jacobian))

    def _with_room(self, columns: Columns) -> Columns:
        return columns + [math.nan] * len(self.extra_names)

    def _logpdf(self, columns: Columns) -> Values:
        columns, total = self._with_room(columns), 0.0
        for factor in self._density_factors:
            total += factor.log_density(columns, total)
            if isinstance(total, float) and not total > -math.inf:
                break
        return total

    def _from_unit(self, units: Columns) -> Columns:
        columns = self._with_room(units)
        for factor in self._density_factors:
            factor.from_unit(columns)
        return columns[: len(units)]

    def _to_unit(self, columns: Columns) -> Columns:
        units, columns = list(columns), self._complete(columns)
        for factor in self._density_factors:
            factor.to_unit(columns, units)
        return units

    def _complete(self, columns: Columns) -> Columns:
        columns = self._with_room(columns)
        for factor in self._factors:
            if isinstance(factor, Computed):
                factor.from_unit(columns)
        return columns

    def _draw(self, most: int, generator: np.random.Generator) -> Columns:
        if not self._factors:
            return super()._draw(most, generator)
        columns = self._with_room(list(generator.random((len(self.names), most))))
        for factor in self._factors:
            factor.draw(columns, generator)
        return columns

    def _axes_behind(self, indices: set[int]) -> set[int]:
        if not self._factors:
            return super()._axes_behind(indices)
        behind = set(indices)
        for factor in reversed(self._factors):
            if own := behind.intersection(factor.writes):
                behind |= factor.axes_behind(own)
        return {index for index in behind if index < len(self.names)}

    def _from_unit_with(self, factors: Sequence[Factor], units: Columns) -> Columns:
        """Find the columns that some factors write, and leave the others unfinished."""
        if not self._factors:
            return self._complete(self._from_unit(units))
        columns = self._with_room(units)
        for factor in factors:
            factor.from_unit(columns)
        return columns

    def __repr__(self) -> str:
        if len(self._parts) == 1 and not self._words:
            return repr(self._parts[0])
        named = (f"{name}={words}" for name, words in self._words.items())
        return f"Joint({', '.join([*map(repr, self._parts), *named])})"

    def _repr_markdown_(self) -> str:
        if len(self._parts) == 1 and not self._words:
            return self._parts[0]._repr_markdown_()
        lines = [f"- `{', '.join(part.names)}`: `{part!r}`" for part in self._parts]
        lines += [f"- `{name}`: `{words}`" for name, words in self._words.items()]
        return "A joint prior, the product of these factors:\n\n" + "\n".join(lines)


class Constrained(Joint):
    r"""A joint prior cut down to the points that meet a condition. `Joint.where` makes one.

    .. math:: p(x) = p_\text{base}(x) / \text{acceptance}
              \quad \text{where the condition holds}

    Draws come by rejection. A condition that fewer than one draw in 100,000 meets is refused.
    The density needs the acceptance to one part in a thousand, which is within reach for five or
    six ordered parameters but not for seven. `from_unit` can follow a condition that ties up to
    three parameters together, and sometimes four.

    Attributes
    ----------
    base : Joint
        The prior before any constraint.

    Examples
    --------
    >>> square = pl.Joint(x=pl.Uniform(-1, 1), y=pl.Uniform(-1, 1))
    >>> disc = square.where(lambda x, y: x**2 + y**2 <= 1)
    >>> round(disc.acceptance, 3)
    0.785
    >>> disc.logpdf([0.9, 0.9])
    -inf
    """

    base: Joint
    _rules: list[Rule]
    _reads_extras: bool
    _region: Region

    def __init__(self, joint: Joint, condition: Callable[..., Any]) -> None:
        base, rules = (joint.base, joint._rules) if isinstance(joint, Constrained) else (joint, [])
        rules = [*rules, Rule(condition, base._places(), "The constraint")]
        if not rules[-1].reads:
            raise ValueError(f"The constraint must read some of {', '.join(base.names)}.")
        reads = {index for rule in rules for index in rule.reads}
        vars(self).update(
            names=base.names,
            extra_names=base.extra_names,
            fixed=dict(base.fixed),
            _angles=dict(base._angles),
            _members=dict(base._members),
            base=base,
            _rules=rules,
            _reads_extras=max(reads) >= len(base.names),
        )
        axes = sorted(base._axes_behind(reads))
        if not axes:
            raise ValueError("The constraint reads only fixed values, so it selects nothing.")
        transform = partial(base._from_unit_with, factors_behind(base._factors, reads))
        vars(self)["_region"] = Region(transform, rules, axes, len(base.names))

    @property
    def acceptance(self) -> float:
        """The share of the base prior that meets the condition: the same on every run."""
        return self._region.volume[0]

    @property
    def acceptance_error(self) -> float:
        """The standard error of `acceptance`, well below a thousandth of it."""
        return self._region.volume[1]

    def _draw(self, most: int, generator: np.random.Generator) -> Columns:
        proposals = self.base._draw(self._region.proposals_for(most), generator)
        rows = np.flatnonzero(self._region.allows(proposals))[:most]
        return [column[rows] for column in proposals]

    def _logpdf(self, columns: Columns) -> Values:
        density = self.base._logpdf(columns) - math.log(self.acceptance)
        if self._reads_extras and np.any(density > -math.inf):
            columns = list(where_possible(self._complete, columns, density, math.nan))
        return zero_unless(self._region.allows(columns, density > -math.inf), density)

    def _complete(self, columns: Columns) -> Columns:
        return self.base._complete(columns)

    def _from_unit(self, units: Columns) -> Columns:
        return self.base._from_unit(self._region.from_unit(units))

    def _to_unit(self, columns: Columns) -> Columns:
        return self._region.to_unit(self.base._to_unit(columns))

    def _conditions(self) -> str:
        return ", ".join(dict.fromkeys(name for rule in self._rules for name in rule.parents))

    def __repr__(self) -> str:
        return f"{self.base!r}.where(<condition on {self._conditions()}>)"

    def _repr_markdown_(self) -> str:
        return (
            f"{self.base._repr_markdown_()}\n\nIt is cut down by a condition on "
            f"`{self._conditions()}`, which keeps about {100 * self._region.rough_volume:.2g}% "
            "of the draws."
        )
