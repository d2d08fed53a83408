"""A user's function of named parameters: a conditional prior, a constraint or a formula."""

import difflib
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from types import FunctionType
from typing import Any

import numpy as np

from priorlab.numerics.arithmetic import Values, every
from priorlab.numerics.calling import Batcher, UserFunction

# Where each name is among a joint prior's columns. A repeated parameter has several.
Places = Mapping[str, int | list[int]]

_SAME_VALUE = 1e-6  # far above rounding, since a false alarm costs a call for each point


def did_you_mean(word: str, names: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(names), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _meaning(function: FunctionType) -> tuple[Any, ...]:
    """Gather what a function's values depend on, which is not the line where it was written."""
    code = function.__code__.replace(co_firstlineno=1, co_linetable=b"")
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    return code, *map(id, [function.__globals__, *defaults, *(function.__closure__ or ())])


class Rule:
    """A function whose argument names say which of a joint prior's parameters it reads.

    `reads` lists their columns. The methods take those columns alone, as `pick` returns them.
    """

    def __init__(self, function: Callable[..., Any], places: Places, role: str) -> None:
        self.function, self.role, self.batcher = function, role, Batcher(role)
        self.reads: list[int] = []
        self.parents: dict[str, int | slice] = {}  # each with its place among those columns
        self._by_position = True
        for position, (name, argument) in enumerate(inspect.signature(function).parameters.items()):
            if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
                raise ValueError(f"{role} must name each parameter that it reads, not *{name}.")
            if name in places:
                place, start = places[name], len(self.reads)
                single = isinstance(place, int)
                self.reads += [place] if isinstance(place, int) else place
                self.parents[name] = start if single else slice(start, len(self.reads))
                in_turn = position == start and argument.kind != argument.KEYWORD_ONLY
                self._by_position &= single and in_turn
            elif argument.default is argument.empty:
                raise ValueError(
                    f"{role} depends on {name}, but the parameters are {', '.join(places)}."
                    + did_you_mean(name, places)
                )

    def same_as(self, other: "Rule") -> bool:
        """Tell whether two rules are one function, or the same text with the same surroundings."""
        one, another = self.function, other.function
        if not (isinstance(one, FunctionType) and isinstance(another, FunctionType)):
            return one is another
        return _meaning(one) == _meaning(another)

    def pick(self, columns: Sequence[Values]) -> list[Values]:
        return [columns[index] for index in self.reads]

    def __call__(self, *picked: Values) -> Any:
        return self.call(picked)

    def call(self, picked: Sequence[Any]) -> Any:
        """Call at one point or many. A repeated parameter arrives with its members first."""
        # With numpy's floats, 1 / 0 is inf at one point as it is in an array.
        if self._by_position:
            return self.function(*map(np.float64, picked))
        return self.function(
            **{name: np.array(picked[at])[()] for name, at in self.parents.items()}
        )

    def row_by_row(self, picked: Sequence[np.ndarray]) -> Any:
        """Call with a row for each point, to broadcast against a repeated parameter's members."""
        rows = {name: np.array(picked[at], ndmin=2).T for name, at in self.parents.items()}
        return self.function(**rows)

    def in_batch(
        self,
        together: Callable[[Sequence[np.ndarray]], Any],
        singly: Callable[[Any], Any],
        columns: Sequence[np.ndarray],
        rehearse: bool = False,
    ) -> np.ndarray:
        """Work through many points as `Batcher` does, and check one even after a rehearsal.

        Under ``if np.any(...)``, a rare point that the rehearsal missed changes all the others.
        """
        if not rehearse:
            values = self.batcher(together, singly, columns)
            if len(values) < 2:
                return values
            alone = singly([column[0] for column in columns])
            if every(values[0] == alone) or np.allclose(values[0], alone, _SAME_VALUE, 0):
                return values
        return self.batcher.rehearse(together, singly, columns)

    def describe(self, picked: Sequence[float]) -> str:
        return ", ".join(
            f"{name} = {' '.join(f'{x:g}' for x in np.ravel(picked[at]))}"
            for name, at in self.parents.items()
        )

    # Process pools pickle the prior, and plain pickle cannot store a lambda.
    def __getstate__(self) -> bytes:
        import cloudpickle

        return cloudpickle.dumps(vars(self))

    def __setstate__(self, state: bytes) -> None:
        import cloudpickle

        vars(self).update(cloudpickle.loads(state))


class Formula:
    """A rule that returns `outputs` numbers."""

    def __init__(self, rule: Rule, outputs: int, undefined_is_nan: bool = False) -> None:
        if not rule.reads:
            raise ValueError(f"{rule.role} must read at least one parameter.")
        self.rule = rule
        self._function = UserFunction(rule, rule.role, outputs, undefined_is_nan)

    @np.errstate(all="ignore")
    def __call__(self, picked: Sequence[Values]) -> list[Values]:
        if not isinstance(picked[0], float):
            return list(self._function(picked))
        # A sampler waits on this. If it fails, the slower route mends the call or explains it.
        with suppress(Exception):
            values = np.asarray(self.rule.call(picked)).astype(float, casting="safe")
            return values.reshape(self._function.outputs).tolist()
        return self._function(np.reshape(picked, (-1, 1)))[:, 0].tolist()
