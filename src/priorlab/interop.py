"""Hand a joint prior to Bilby. This needs the optional extra: ``pip install priorlab[bilby]``."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from priorlab.priors import Constrained, Joint

try:
    import bilby
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("priorlab.interop needs Bilby: pip install bilby") from error

_DRAWS, _BINS = 100_000, 50  # a marginal density for plots, good to about 2%
_PROBES = 200  # corners, edges and faces of the unit cube, at which bounds are sought
_INSET = 2.0**-53  # the nearest that a float comes to 1


def to_bilby(joint: Joint) -> "JointPriorDict":
    """Wrap a joint prior for ``bilby.run_sampler``.

    Each entry has its parameter's bounds, boundary and marginal density, for Bilby's plots. For a
    parameter that depends on others they come from a search and from draws, so are approximate.
    Fixed values become delta functions. Derived ones are left out: call
    ``joint.complete(parameters)``.

    You may add fixed values and Bilby's own unconditional priors under other names. A saved result
    records the joint prior's names and bounds, but not its density.

    Parameters
    ----------
    joint : Joint
        Any joint prior.

    Returns
    -------
    bilby.core.prior.PriorDict
        Its ``prob`` and ``ln_prob`` give one value a point.

    Examples
    --------
    >>> from priorlab.interop import to_bilby
    >>> priors = to_bilby(pl.Joint(x=pl.Uniform(0, 1), y=lambda x: pl.Uniform(0, x)))
    >>> priors.rescale(["x", "y"], [0.5, 0.5])
    [0.5, 0.25]
    """
    if not isinstance(joint, Joint):
        raise ValueError(f"to_bilby needs a joint prior, such as pl.Joint(x=...), not {joint!r}.")
    entries = {
        name: Marginal(name, joint, *bounds)
        for name, bounds in zip(joint.names, _bounds(joint), strict=True)
    }
    fixed = {name: bilby.core.prior.DeltaFunction(x, name) for name, x in joint.fixed.items()}
    return JointPriorDict(entries | fixed)


def _bounds(joint: Joint) -> list[tuple[float, float]]:
    """Take each parameter's own range, or else its extremes on the surface of the unit cube."""
    if isinstance(joint, Constrained):
        return _bounds(joint.base)
    d, images = len(joint.names), []
    # Clipping puts half of the coordinates on a face, and leaves the rest anywhere between.
    scattered = np.random.default_rng(0).uniform(-2, 2, (_PROBES, d)).clip(-1, 1)
    steps = np.vstack([np.eye(d), np.ones(d), np.zeros(d), scattered.round(), scattered])
    for step in np.vstack([steps, -steps]) if len(joint._marginals) < d else np.zeros((1, d)):
        for reach in (0.5, 0.5 - _INSET):
            with suppress(ValueError):  # an infinite parent may leave a conditional undefined
                images.append(joint.from_unit(0.5 + reach * step))
                break
    if not images:  # It has no transform, and only a nested sampler needs one.
        images = [np.full(d, -np.inf), np.full(d, np.inf)]
    found = zip(joint.names, np.nanmin(images, axis=0), np.nanmax(images, axis=0), strict=True)
    return [joint._marginals[n].support if n in joint._marginals else (a, b) for n, a, b in found]


class Marginal(bilby.core.prior.Prior):
    """One parameter of a joint prior, as Bilby's samplers and plots want to know it."""

    def __init__(self, name: str, joint: Joint, minimum: float, maximum: float) -> None:
        boundary = "periodic" if name in joint._angles else None
        super().__init__(name, minimum=float(minimum), maximum=float(maximum), boundary=boundary)
        self.joint = joint

    @cached_property
    def _quantiles(self) -> np.ndarray:
        draws = self.joint.sample(_DRAWS, rng=0)[self.name]
        return np.quantile(draws, np.linspace(0, 1, _BINS + 1))

    def prob(self, val: Any) -> Any:
        if self.name in self.joint._marginals:
            return self.joint._marginals[self.name].pdf(val)
        heights = np.pad(1 / (_BINS * np.diff(self._quantiles)), 1)
        return heights[self._quantiles.searchsorted(val)]

    def cdf(self, val: Any) -> Any:
        if self.name in self.joint._marginals:
            return self.joint._marginals[self.name].cdf(val)
        return np.interp(val, self._quantiles, np.linspace(0, 1, _BINS + 1))

    # Entries copied into another dictionary would be taken for independent priors.
    def _refuse(self, val: Any) -> NoReturn:
        raise ValueError(
            f"{self.name} belongs to a joint prior, so it cannot be drawn or weighed alone. Use "
            "the dictionary that to_bilby returned, and add other priors to that."
        )

    rescale = ln_prob = _refuse

    def plain(self) -> bilby.core.prior.Prior:
        """Return what can be saved: functions cannot, and any reader of the file has this class."""
        kept = ("name", "latex_label", "unit", "minimum", "maximum", "boundary")
        return bilby.core.prior.Prior(**{name: getattr(self, name) for name in kept})

    def __repr__(self) -> str:
        return repr(self.plain())


class JointPriorDict(bilby.core.prior.PriorDict):
    """Not a ConditionalPriorDict, which would pass values between its entries as hidden state.

    The entries carry their joint prior, so what is in the dictionary is always what is used. Every
    draw, transform and density first checks that no joint prior has been replaced only in part.
    """

    def __setitem__(self, key: str, value: Any) -> None:
        _refuse_conditional(key, value)
        # A prior may be the first of a whole new set, which Bilby's reweight puts in one by one.
        if key in self and not isinstance(value, bilby.core.prior.Prior):
            _joints_among({**self, key: value})
        super().__setitem__(key, value)

    def update(self, *args: Any, **kwargs: Any) -> None:
        entries = dict(*args, **kwargs)
        _joints_among({**self, **entries})
        super().update(entries)

    def __ior__(self, entries: Any) -> "JointPriorDict":
        self.update(entries)
        return self

    def copy(self) -> "JointPriorDict":
        return JointPriorDict(dict(self), conversion_function=self.conversion_function)

    def _others(self, keys: Iterable[str]) -> list[str]:
        return [key for key in keys if not isinstance(self[key], Marginal)]

    def rescale(self, keys: Iterable[str], theta: Any) -> list[Any]:
        units = dict(zip(keys, theta, strict=True))
        values = {key: self[key].rescale(units[key]) for key in self._others(units)}
        for joint in _joints_among(self):
            points = joint.from_unit(units)
            columns = points.tolist() if points.ndim == 1 else np.moveaxis(points, -1, 0)
            values.update(zip(joint.names, columns, strict=True))
        return [values[key] for key in units]

    def sample_subset(self, keys: Iterable[str] = (), size: Any = None) -> dict[str, Any]:
        keys, shape = list(keys), () if size is None else size
        values: dict[str, Any] = {}
        for joint in _joints_among(self):
            draws = joint.sample(np.prod(shape, dtype=int), rng=bilby.core.utils.random.rng)
            values |= {name: draws[name].reshape(shape)[()] for name in joint.names}
        values |= super().sample_subset(self._others(keys), size)
        return {key: values[key] for key in keys if key in values}

    def ln_prob(self, sample: Mapping[str, Any], axis: Any = None, normalized: bool = True) -> Any:
        # A posterior also holds fixed and derived values, which have no density.
        free = {key: sample[key] for key in self.non_fixed_keys if key in sample}
        total = sum(joint.logpdf(sample) for joint in _joints_among(self))
        total += sum(self[key].ln_prob(sample[key]) for key in self._others(free))
        if not self.constraint_keys:
            return total
        known = {key: sample[key] for key in sample if key in self}
        return self.check_ln_prob(known, total, normalized)

    def prob(self, sample: Mapping[str, Any], **kwargs: Any) -> Any:
        return np.exp(self.ln_prob(sample))

    def _get_json_dict(self) -> dict[str, Any]:
        plain = {key: p.plain() if isinstance(p, Marginal) else p for key, p in self.items()}
        return bilby.core.prior.PriorDict(plain)._get_json_dict()


def _joints_among(entries: Mapping[str, Any]) -> list[Joint]:
    """Find the joint priors behind some entries, and refuse whatever they would ignore."""
    joints = {}
    for key, entry in entries.items():
        _refuse_conditional(key, entry)
        if isinstance(entry, Marginal):
            joints[id(entry.joint)] = entry.joint
            if key != entry.name:
                raise ValueError(f"{entry.name} belongs to the joint prior, and cannot be {key}.")
    for joint in joints.values():
        changed = [n for n in joint.names if getattr(entries.get(n), "joint", None) is not joint]
        for name, value in joint.fixed.items():
            entry = entries.get(name, value)
            changed += [name] * (getattr(entry, "peak", entry) != value)
        if changed:
            raise ValueError(
                f"{changed[0]} belongs to the joint prior, and cannot be replaced or removed by "
                "itself. To change it, make a new one."
            )
    return list(joints.values())


def _refuse_conditional(key: str, entry: Any) -> None:
    if hasattr(entry, "condition_func") or isinstance(entry, bilby.core.prior.JointPrior):
        raise ValueError(
            f"{key} is one of Bilby's conditional or joint priors, which this dictionary cannot "
            f"follow. Put it in the joint prior: pl.Joint(prior, {key}=lambda ...: ...)."
        )
