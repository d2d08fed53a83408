"""Make scipy's frozen distributions cheaply, and join many of them into one."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def quick_freezing() -> Iterator[None]:
    """Within this block and thread, a frozen distribution shares its family, and has no copy.

    scipy builds the copy, docstrings and all, only to give it a random state of its own. That is
    99% of the cost of ``stats.norm(0, 1)``, which a model for single numbers pays at every point.
    """
    base = getattr(sys.modules.get("scipy.stats._distn_infrastructure"), "rv_frozen", None)
    if base is None:
        yield
        return
    with _ONE_AT_A_TIME:
        original, thread = base.__init__, threading.get_ident()

        def share(frozen: Any, dist: Any, /, *args: Any, **kwds: Any) -> None:
            if threading.get_ident() != thread:
                return original(frozen, dist, *args, **kwds)
            frozen.dist, frozen.args, frozen.kwds = dist, args, kwds
            frozen.a, frozen.b = dist._get_support(*dist._parse_args(*args, **kwds)[0])

        base.__init__ = share
        try:
            yield
        finally:
            base.__init__ = original


def family_of(distribution: Any) -> Any:
    """The family of one of scipy's classic frozen distributions, or else None."""
    family = getattr(distribution, "dist", None)
    return family if hasattr(family, "_parse_args") else None


def joined(members: Sequence[Any], repeats: np.ndarray) -> Any:
    """Make one distribution with parameters (points, 1, observations), or None if they differ.

    Each member stands for `repeats` points. One that is None gets NaN for each parameter.
    """
    known = [member is not None for member in members]
    present = [member for member in members if member is not None]
    family = family_of(present[0]) if present else None
    if family is None or any(getattr(member, "dist", None) is not family for member in present):
        return None
    parsed = [family._parse_args(*member.args, **member.kwds) for member in present]
    shapes, locs, scales = zip(*parsed, strict=True)
    columns = []
    for values in (*zip(*shapes, strict=True), locs, scales):
        try:
            given = np.array(values, dtype=float).reshape(len(present), 1, -1)
        except ValueError:  # a number in one branch of the model, and a list in another
            return None
        column = np.full((len(members), *given.shape[1:]), np.nan)
        column[known] = given
        columns.append(column.repeat(repeats, axis=0))
    return family(*columns[: None if hasattr(family, "pdf") else -1])  # counts have no scale
