"""From what a user gives to `Joint`, to its columns and its factors in order."""

import graphlib
import math
import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from priorlab.numerics.arithmetic import as_count
from priorlab.priors.base import CollapsedRangeError, ParameterError
from priorlab.priors.conditional import Conditional, Repeated, ShapeError, Siblings
from priorlab.priors.factors import Computed, Factor, Fixed, Independent, Part, PartExtras
from priorlab.priors.foreign import as_prior, instead_of_scipy, is_function
from priorlab.priors.multivariate import Multivariate
from priorlab.priors.rule import Formula, Places, Rule

_REHEARSAL_POINTS = 12  # enough to tell a function that mixes its points from one that does not


@dataclass(frozen=True)
class Derivation:
    function: Callable[..., Any]


@dataclass(frozen=True)
class Repetition:
    given: Any
    count: int


def derived(function: Callable[..., Any]) -> Derivation:
    """Mark a value in a `Joint` as a function of its other parameters.

    It appears in ``sample()``, and conditionals and constraints can read it. It takes no column in
    ``logpdf``, ``from_unit`` or a sampler, and it changes no density.

    Examples
    --------
    >>> square = pl.Joint(side=pl.Uniform(0, 4), area=pl.derived(lambda side: side**2))
    >>> square.names, square.complete([3])
    (('side',), {'side': 3.0, 'area': 9.0})
    """
    if not is_function(function):
        raise ValueError(f"derived needs a function, such as lambda x: 2 * x, not {function!r}.")
    return Derivation(function)


def repeated(prior: Any, n: int) -> Repetition:
    """Give a `Joint` `n` parameters with one rule, numbered from 1 after their shared name.

    They are independent given their parents. A function that reads the shared name gets all `n`
    values in an array, and ``logpdf`` accepts them so.

    Parameters
    ----------
    prior
        A prior or an array of `n`, a function that returns either, or `derived` with a function
        that returns `n` values.
    n : int
        How many.

    Examples
    --------
    >>> effects = pl.repeated(lambda mu, tau: pl.Normal(mu, tau), 3)
    >>> pl.Joint(mu=pl.Normal(0, 5), tau=pl.Uniform(0, 20), theta=effects).names
    ('mu', 'tau', 'theta1', 'theta2', 'theta3')
    """
    return Repetition(prior, as_count(n, "The number of repeats", 1))


def lay_out(parts: Sequence[Any], priors: Mapping[str, Any]) -> dict[str, Any]:
    """Name the columns: free parameters first, then the fixed and derived."""
    names: list[str] = []
    extras: list[str] = []
    members: dict[str, Sequence[str]] = {}
    fixed: dict[str, float] = {}
    for part in parts:
        if not isinstance(part, Multivariate):
            raise ValueError(
                instead_of_scipy(part)
                or "Only joint priors, such as pl.sphere(), go in by position. Give anything else "
                f"a name, as in Joint(x=...), or unpack it, as in Joint(**priors). Got {part!r:.60}"
            )
        names += part.names
        extras += part.extra_names
        fixed |= part.fixed
        members |= part._members
    shared = [name for part in parts for name in part._members]
    for name, given in priors.items():
        own = [name]
        if isinstance(given, Repetition):
            stem = f"{name}_" if name[-1].isdigit() else name
            members[name] = own = [f"{stem}{j}" for j in range(1, given.count + 1)]
            shared.append(name)
            given = given.given
        elif _is_number(given):
            fixed[name] = given = float(given)
        (extras if name in fixed or isinstance(given, Derivation) else names).extend(own)
    if clashes := [name for name, count in Counter(names + extras + shared).items() if count > 1]:
        raise ValueError(
            f"More than one parameter is called {', '.join(clashes)}. Rename one: pl.sphere, "
            "pl.ordered and the like take names=(...)."
        )
    if not names:
        raise ValueError(
            "Give at least one parameter a prior, as in Joint(x=pl.Uniform(0, 1)). A number only "
            "fixes a value."
        )
    return {"names": (*names,), "extra_names": (*extras,), "fixed": fixed, "_members": members}


def _is_number(given: Any) -> bool:
    return isinstance(given, numbers.Real) or (isinstance(given, np.ndarray) and not given.ndim)


def part_factors(joint: Multivariate, places: Places) -> list[Factor]:
    part = Part(_columns(joint.names, places), _columns(joint.extra_names, places), joint)
    return [part, PartExtras(part)] if part.extras else [part]


def _columns(names: Sequence[str], places: Places) -> list[int]:
    return [int(index) for name in names for index in np.ravel(places[name])]


def make_factor(name: str, given: Any, places: Places) -> tuple[Factor, str]:
    """Return the factor for a keyword of `Joint`, and a few words on it."""
    writes, role, several = _columns([name], places), f"The prior for {name}", False
    if isinstance(given, Repetition):
        given, several = given.given, True
    factor: Factor
    if isinstance(given, Derivation):
        rule = Rule(given.function, places, f"The formula for {name}")
        factor = Computed(rule.reads, writes, Formula(rule, len(writes)))
        words = f"<derived from {', '.join(rule.parents)}>"
    elif _is_number(given) and not several:
        if not math.isfinite(given):
            raise ValueError(f"A fixed value must be finite, but {name} is {given}.")
        factor, words = Fixed(writes[0], float(given)), f"{given:g}"
    elif is_function(given):
        rule = Rule(given, places, role)
        factor = (Repeated if several else Conditional)(writes, rule)
        words = f"<conditional on {', '.join(rule.parents)}>"
    else:
        try:
            prior = as_prior(given)
        except ParameterError as error:
            raise ValueError(f"{role} is not usable. {error}") from None
        if prior._shape and not several:
            raise ValueError(
                f"{role} has arrays for parameters. Give single numbers, or make a parameter of "
                f"each with pl.repeated(..., {math.prod(prior._shape)})."
            )
        if several:
            factor = Repeated(writes, Rule(lambda: prior, places, role))
        else:
            factor = Independent(writes[0], prior)
        words = repr(prior)
    return factor, f"repeated({words}, {len(writes)})" if several else words


def join_siblings(factors: Iterable[Factor]) -> list[Factor]:
    """Make one factor of each run of conditionals that have the same rule."""
    joined: list[Factor] = []
    for factor in factors:
        last = joined[-1] if joined else None
        if (
            type(factor) is Conditional
            and (type(last) is Conditional or type(last) is Siblings)
            and factor.writes[0] == last.writes[-1] + 1
            and factor.reads == last.reads
            and factor.rule.same_as(last.rule)
        ):
            joined[-1] = Siblings(last.writes + factor.writes, last.rule)
        else:
            joined.append(factor)
    return joined


def parents_first(factors: Sequence[Factor], names: Sequence[str]) -> list[Factor]:
    writer = {index: factor for factor in factors for index in factor.writes}
    graph = {factor: [writer[index] for index in factor.reads] for factor in factors}
    try:
        return list(graphlib.TopologicalSorter(graph).static_order())
    except graphlib.CycleError as error:
        cycle = " depends on ".join(names[factor.writes[0]] for factor in reversed(error.args[1]))
        raise ValueError(
            f"The priors form a cycle: {cycle}. One of them must stand on its own."
        ) from None


def factors_behind(factors: Sequence[Factor], columns: set[int]) -> list[Factor]:
    """Keep, in order, only the factors that some columns need."""
    kept, needed = [], set(columns)
    for factor in reversed(factors):
        if needed.intersection(factor.writes):
            kept.append(factor)
            needed.update(factor.reads)
    return kept[::-1]


def rehearse(factors: Sequence[Factor], width: int) -> None:
    """Try every conditional on a few points, for the faults that would otherwise stay silent."""
    if not any(isinstance(factor, Conditional) for factor in factors):
        return
    generator = np.random.default_rng(0)
    columns = list(generator.random((width, _REHEARSAL_POINTS)))
    try:
        with np.errstate(all="ignore"):
            for factor in factors:
                factor.rehearse(columns, generator)
    except (CollapsedRangeError, ShapeError):
        raise
    except Exception:  # The first real use will report this one, unless it has been put right.
        return
