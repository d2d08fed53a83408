"""Turn a student's object into plain data. This is all that runs beside the student's code.

A request names one of the probes below. The reply holds ``values`` or ``text``, or says that the
answer is ``blank``, and may give a ``fault``. Nothing here knows what the right answer is.
"""

import contextlib
import dis
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorlab.exercises.faults import Fault, Misshapen
from priorlab.numerics.calling import Batcher, Columns, NotPointwiseError, at_one_point

MAX_TEXT = 30_000  # characters; a spreadsheet cell holds 32,767
Reply = dict[str, Any]

# All that the bytecode of `return ...`, `pass` or a docstring does.
_IDLE = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}
_NONE = "The answer is None, which is what `print` gives, and a function with no `return`."


class _Blank(Exception):
    pass


def respond(answer: Any, probe: str, **request: Any) -> Reply:
    """Run one probe on an answer."""
    if answer is None:
        return {"blank": True, "fault": vars(Fault(_NONE))}
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            if _is_blank(answer):
                raise _Blank
            return _PROBES[probe](answer, **request)
    except (_Blank, NotImplementedError):
        return {"blank": True}
    except (Exception, SystemExit) as error:
        return {"fault": vars(Fault.of(error))}


def is_placeholder(answer: Any) -> bool:
    """Whether an answer is still as it was issued, judged without knowing the exercise."""
    if code := getattr(answer, "__code__", None):
        return ... in code.co_consts and not code.co_names
    return "blank" in respond(answer, "text")


def _is_blank(value: Any) -> bool:
    if isinstance(value, (tuple, list)):
        return all(item is ... or item is None for item in value)
    return value is ... or value is None


def _returned(function: Callable[..., Any], result: Any) -> Any:
    """A function's result. If there is none, only a function that does nothing is unanswered."""
    if not _is_blank(result):
        return result
    code = getattr(function, "__code__", None)
    if code is None or {step.opname for step in dis.get_instructions(code)} <= _IDLE:
        raise _Blank
    if result is None:
        raise Misshapen("Your function returns nothing. Is a return statement missing?")
    raise Misshapen(f"Your function returns {result!r:.20}. Put your result after return.")


def _floats(value: Any) -> np.ndarray:
    if isinstance(value, Mapping):
        value = list(value.values())
    try:
        array = np.asarray(value)
        if array.dtype.kind == "c":
            array = np.where(array.imag == 0, array.real, np.nan)
        return array.astype(float)
    except (TypeError, ValueError):
        raise Misshapen(f"Expected numbers, but got {value!r:.60}.") from None


def _shaped(value: Any, size: int) -> np.ndarray:
    array = _floats(value).ravel()
    if array.size != size:
        wanted = "one number" if size == 1 else f"{size} numbers"
        comma = " Python's decimal mark is a point." if (size, array.size) == (1, 2) else ""
        raise Misshapen(f"Expected {wanted}, but got {array.size}.{comma}")
    return array


def _table(value: Any, rows: int, width: int) -> np.ndarray:
    """Accept a table either way up, or as a tuple or mapping of columns."""
    array = _floats(value)
    if width == 1 and array.shape == (rows,):
        return array[:, None]
    if array.shape == (width, rows):
        return array.T
    if array.shape != (rows, width):
        wanted = (rows,) if width == 1 else (rows, width)
        raise Misshapen(f"Expected an array of shape {wanted}, but got shape {array.shape}.")
    return array


def _function(answer: Any) -> Callable[..., Any]:
    if not callable(answer):
        raise Misshapen(f"Expected a function, but got {answer!r:.60}.")
    return answer


def _typed(part: Any) -> Any:
    """One part of a numerical answer, which may be left undone, or be text such as "1/3"."""
    if part is ...:
        return np.nan
    if isinstance(part, str):
        top, slash, bottom = part.strip().removesuffix("%").partition("/")
        with contextlib.suppress(ValueError, ZeroDivisionError):
            return float(top) / float(bottom if slash else 1) / (100 if "%" in part else 1)
    return part


def _numbers(answer: Any, size: int) -> Reply:
    parts = list(map(_typed, answer)) if isinstance(answer, tuple | list) else _typed(answer)
    return {"values": _shaped(parts, size)}


def _text(answer: Any) -> Reply:
    if not isinstance(answer, str):
        raise Misshapen("Expected text, between triple quotes.")
    if not answer.strip(" \n\t."):
        raise _Blank
    if len(answer) > MAX_TEXT:
        raise Misshapen(f"The text is longer than {MAX_TEXT:,} characters.")
    return {"text": answer.strip()}


class _Evaluation:
    """The two routes that a `Batcher` chooses between. The last column numbers the points."""

    def __init__(self, function: Callable[..., Any], width: int) -> None:
        self._function, self._width = function, width
        self._as_array: np.ndarray | None = None
        self.failures: dict[int, Exception] = {}

    def together(self, columns: Columns) -> np.ndarray:
        *arguments, rows = columns
        self._as_array = _table(self._function(*arguments), len(rows), self._width)
        return self._as_array

    def singly(self, point: Sequence[Any]) -> ArrayLike:
        *arguments, row = point
        try:
            result = at_one_point(self._function, arguments)
            if isinstance(result, float) and self._width == 1:  # the usual case, many times over
                return (result,)
            return _shaped(_returned(self._function, result), self._width)
        except Exception as error:
            if self._as_array is not None:  # It was written for arrays alone.
                return self._as_array[row]
            self.failures[row] = error
            return np.full(self._width, np.nan)


def _evaluate(answer: Any, arguments: list[np.ndarray], width: int, thorough: bool) -> Reply:
    """A function's value at each point, and NaN where it fails."""
    evaluation, count = _Evaluation(_function(answer), width), len(arguments[0])
    request = (evaluation.together, evaluation.singly, [*arguments, np.arange(count)])
    batcher = Batcher("Your function")
    # A square table of results, or a table of arguments, could be read either way up.
    batcher.takes_arrays = count != width and all(column.ndim == 1 for column in arguments)
    try:
        values = batcher.rehearse(*request) if thorough else batcher(*request)
    except NotPointwiseError as error:
        batcher.takes_arrays = False
        return {"values": batcher(*request), "fault": vars(Fault.of(error))}
    values, failures = values.reshape(count, width), list(evaluation.failures.values())
    if not failures:
        return {"values": values}
    failure = next((error for error in failures if not isinstance(error, _Blank)), failures[0])
    if len(failures) == count:
        raise failure
    fault = Fault.of(failure)
    return {"values": values, "fault": vars(fault) | {"message": _at_some_points(fault)}}


def _at_some_points(fault: Fault) -> str:
    return fault.message.replace("Your function", "For some arguments your function", 1)


def _draw(answer: Any, count: int, width: int, seed: int) -> Reply:
    draws = _function(answer)(count, np.random.default_rng(seed))
    return {"values": _table(_returned(answer, draws), count, width)}


_PROBES: dict[str, Callable[..., Reply]] = {
    "numbers": _numbers,
    "text": _text,
    "evaluate": _evaluate,
    "draw": _draw,
}
