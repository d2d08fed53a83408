"""What every kind of exercise has in common."""

import ast
import inspect
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from textwrap import dedent
from types import CodeType
from typing import Any, Literal

import numpy as np

from priorlab.exercises.answer import Answer, Unanswered, Unusable
from priorlab.exercises.feedback import UNANSWERED, Feedback, diagnosis
from priorlab.exercises.mistakes import Mistake
from priorlab.exercises.question import Question, fill, unfilled

NEWEST_EDITION = 2
POINTS = {"warm-up": 1, "core": 2, "hard": 3}
_IMPORTS = {"np": "import numpy as np", "pl": "import priorlab as pl"}

#: The exercise's numbers, with every variable that the solution's code defines.
Solved = dict[str, Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Exercise(ABC):
    """An exercise, defined once for the chapter, the website, the assignment and the grader.

    Parameters
    ----------
    id
        Lower-case words joined by hyphens. With underscores it names the answer's variable.
    title, statement, hints, explanation
        Markdown with ``$`` maths. ``@low`` stands for the number called ``low``; the
        explanation may also name any variable of ``code``.
    level
        ``"warm-up"``, ``"core"`` or ``"hard"``, worth 1, 2 and 3 points.
    numbers
        The values that each number may take; the book prints the first. A key such as
        ``"low, high"`` takes a list of pairs.
    code
        The worked solution, which is also the reference. It sees the numbers, ``np`` and
        ``pl``, and defines the answer's variable.
    mistakes
        Wrong answers that have a hint of their own.
    edition
        The edition of the book in which it joined a chapter that had already appeared. An
        assignment that names the chapter takes it only from that edition on.
    """

    id: str
    title: str
    level: Literal["warm-up", "core", "hard"]
    statement: str
    explanation: str
    code: str = ""
    numbers: Mapping[str, Iterable[Any]] = field(default_factory=dict)
    hints: Sequence[str] = ()
    mistakes: Sequence[Mistake] = ()
    edition: int = 1

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)+", self.id):
            raise ValueError(
                f"The id {self.id!r} should be two or more lower-case words joined by hyphens."
            )
        if self.level not in POINTS:
            raise ValueError(f"{self.id}: the level must be one of {', '.join(POINTS)}.")
        if not all(self._bare_question.choices.values()):
            raise ValueError(f"{self.id}: each of its numbers needs at least one value.")
        text = " ".join([self.statement, *self.hints])
        if missing := unfilled(text, self._bare_question.numbers()):
            raise ValueError(f"{self.id}: @{min(missing)} is not one of its numbers.")

    @property
    def variable(self) -> str:
        """The name under which the student gives the answer."""
        return self.id.replace("-", "_")

    @property
    def points(self) -> float:
        """What a right answer earns."""
        return POINTS[self.level]

    @property
    def instruction(self) -> str:
        """A sentence that follows the statement, on the form of the answer."""
        return ""

    @cached_property
    def question(self) -> Question:
        """The part that may be handed to students."""
        bare = self._bare_question
        return replace(bare, statement=f"{bare.statement}\n\n{self.instruction}".strip())

    @cached_property
    def _bare_question(self) -> Question:
        """Without the instruction, for which the solution may have to be run."""
        choices = {key: list(options) for key, options in self.numbers.items()}
        return Question(
            id=self.id,
            title=self.title,
            level=self.level,
            points=self.points,
            statement=dedent(self.statement).strip(),
            hints=[dedent(hint).strip() for hint in self.hints],
            # Through JSON, so that the grader sees exactly what a notebook carries.
            choices=json.loads(json.dumps(choices, default=lambda value: value.tolist())),
        )

    @cached_property
    def arguments(self) -> tuple[str, ...]:
        """The arguments of the function asked for; none if the answer is a value."""
        for node in ast.parse(dedent(self.code)).body:
            if isinstance(node, ast.FunctionDef) and node.name == self.variable:
                return tuple(argument.arg for argument in node.args.args)
        return ()

    @property
    def starter(self) -> str:
        """Code for the student to complete."""
        if self.arguments:
            return f"def {self.variable}({', '.join(self.arguments)}):\n    return ..."
        return f"{self.variable} = ..."

    def solution_code(self, given: str) -> str:
        """The solution as a program, in which the lines ``given`` define the numbers."""
        code = dedent(self.code).strip()
        used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
        imports = "\n".join(line for name, line in _IMPORTS.items() if name in used)
        return "\n\n".join(part for part in (imports, given, code) if part)

    @cached_property
    def _program(self) -> CodeType:
        return compile(self.solution_code(""), "<solution>", "exec")

    def solve(self, numbers: Mapping[str, Any]) -> Solved:
        """Run the solution's code for these numbers."""
        solved = dict(numbers)
        exec(self._program, solved)
        if self.code and self.variable not in solved:
            raise ValueError(f"{self.id}: its code must define {self.variable}.")
        return solved

    def mistaken_answer(self, mistake: Mistake, solved: Solved) -> Any:
        """What a student who made this mistake would hand in."""
        if not self.arguments:
            return call_by_name(mistake.answer, solved)
        # Looked up once, since the judge may call the answer at hundreds of single points.
        names = list(inspect.signature(mistake.answer).parameters)

        def answer(*values: Any) -> Any:
            given = dict(zip(self.arguments, values, strict=True))
            return mistake.answer(**{n: given[n] if n in given else solved[n] for n in names})

        return answer

    def judge(self, answer: Answer, numbers: Mapping[str, Any]) -> Feedback:
        """Decide whether an answer is right and, if it is not, why."""
        try:
            with np.errstate(all="ignore"):
                return self._judge(answer, self.solve(numbers))
        except Unanswered as blank:
            return Feedback("unanswered", str(blank)) if str(blank) else UNANSWERED
        except Unusable as error:
            return Feedback.of(error.fault)

    @abstractmethod
    def _judge(self, answer: Answer, solved: Solved) -> Feedback: ...

    def _diagnose(self, solved: Solved, matches: Callable[[Answer], Any]) -> Feedback | None:
        """The feedback on the first named mistake that matches."""
        for mistake in self.mistakes:
            if matches(Answer.of(self.mistaken_answer(mistake, solved))):
                return diagnosis(mistake.name, fill(mistake.hint, solved), mistake.credit)
        return None


def call_by_name(function: Callable[..., Any], values: Mapping[str, Any], *first: Any) -> Any:
    """Call a function, looking up in ``values`` each argument after the ``first``."""
    names = list(inspect.signature(function).parameters)[len(first) :]
    return function(*first, **{name: values[name] for name in names})
