"""The program inside the sandbox. It runs steps and probes on request, and knows no answers."""

import ast
import builtins
import importlib
import os
import random
import sys
import types
from pathlib import Path
from typing import Any

import numpy as np

import priorlab
from priorlab.course import Worksheet
from priorlab.course.sandbox import steps, wire
from priorlab.exercises.faults import Fault
from priorlab.exercises.probing import Reply, respond

_MOST_OPEN_FILES = 256


def _nothing(*_arguments: Any, **_keywords: Any) -> None:
    pass


class _Shell:
    """Stands in for IPython's shell, on which magics and ``!commands`` are calls."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def run_line_magic(self, magic: str, line: str) -> Any:
        if magic == "pylab":
            return exec("from pylab import *", self._namespace)
        if magic == "run":
            raise FileNotFoundError(f"%run {line}: no other file is there when grading")
        if magic != "time":
            return None
        try:
            expression = compile(line, "<cell>", "eval")
        except SyntaxError:
            return exec(line, self._namespace)
        return eval(expression, self._namespace)

    def __getattr__(self, name: str) -> Any:
        return _nothing


class Runner:
    """A student's namespace. Each public method is a request that the grader can make."""

    def __init__(self) -> None:
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        self._namespace = vars(module)
        self._steps: list[steps.Step] = []
        shell = _Shell(self._namespace)
        self._namespace.update(np=np, pl=priorlab, get_ipython=lambda: shell, display=_nothing)
        vars(builtins).update(exit=sys.exit, quit=sys.exit, help=_nothing)
        # Checks are the grader's business; here they would only repeat slow or endless answers.
        for method in ("show", "check", "require"):
            setattr(Worksheet, method, _nothing)
        # Legacy global generators, seeded so that grading twice gives the same marks.
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002

    def load(self, cells: list[tuple[bool, str]], answers: list[str], contents: str) -> Reply:
        """Describe the notebook's steps. No code of the student's has run yet."""
        plan: list[dict[str, Any]] = []
        wanted = set(answers)

        def add(step: steps.Step, cell: int, guess: bool) -> None:
            self._steps.append(step)
            plan.append(
                {
                    "cell": cell,
                    "guess": guess,
                    "binds": sorted(steps.binds(step) & wanted),
                    "mentions": sorted(steps.mentions(step) & wanted),
                    "student": steps.typed_id(step),
                    "contents": steps.issued_contents(step),
                    "has_caret": steps.has_caret(step),
                }
            )

        for index, (is_code, source) in enumerate(cells):
            for step in steps.split_code(source) if is_code else steps.split_text(source):
                add(step, index, guess=not is_code)
                if renamed := steps.checked_answer(step, wanted):
                    add(renamed, index, guess=True)
        # What the opening cells define is there even if they were moved or deleted.
        self._namespace["sheet"] = Worksheet(self._namespace, contents)
        return {"plan": plan}

    def trial(self) -> Reply:
        """Load compiled modules and write a file, as a wrongly built sandbox would not allow."""
        try:
            for module in ("numpy.fft", "zlib"):
                importlib.import_module(module)
            Path("trial").touch()
        except (ImportError, OSError) as error:
            return {"failure": f"{type(error).__name__}: {error}"}
        return {"failure": ""}

    def student(self, assumed: str | None = None) -> Reply:
        """Tell the value of ``student_id``, having first given it one if that is asked."""
        if assumed is not None:
            self._namespace["student_id"] = assumed
        student = self._namespace.get("student_id")
        return {"student": "" if student is None or student is ... else str(student)}

    def run(self, index: int) -> Reply:
        """Run one step."""
        step = self._steps[index]
        if isinstance(step, SyntaxError):
            return {"fault": vars(Fault(f"Your code raised SyntaxError: {step.msg}"))}
        try:
            exec(compile(ast.Module([step], []), "<cell>", "exec"), self._namespace)
        except MemoryError:
            raise  # Only a fresh process gets the memory back.
        except BaseException as error:
            return {"fault": vars(Fault.of(error))}
        return {}

    def probe(self, variable: str, **request: Any) -> Reply:
        """Try an answer."""
        return respond(self._namespace.get(variable, ...), **request)


def main(memory: int, void: int | None = None) -> None:
    """Answer requests until the input ends. ``void`` is the null device, if it is already open."""
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_NOFILE, (_MOST_OPEN_FILES, _MOST_OPEN_FILES))
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever the student prints is discarded, however much there is.
    void = void or os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(void, stream)
    os.close(void)
    runner = Runner()
    for line in requests:
        request = wire.decode(line)
        replies.write(wire.encode(getattr(runner, request.pop("action"))(**request)))
        replies.flush()
