"""Whose notebook this is, and which numbers it was issued with."""

import contextlib
from dataclasses import dataclass

from priorlab.course.assignment import Assignment
from priorlab.course.errors import CourseError, some_of
from priorlab.course.replay import Step
from priorlab.course.sandbox.kernel import Kernel, Stopped
from priorlab.course.submission import Cell
from priorlab.course.worksheet import LONGEST_ID, NO_ID, Worksheet
from priorlab.exercises import Exercise
from priorlab.exercises.question import Question, digest, fill, plain_id

_TAG_DIGITS = 12  # hexadecimal: too many to find another list of numbers with the same tag


@dataclass(frozen=True)
class Provenance:
    """The id in a notebook, the questions that it carries, and any reasons to doubt it."""

    student: str
    #: As the notebook has them, which nothing vouches for. None if it has lost its set-up cell.
    questions: dict[str, Question] | None
    doubts: list[str]


def identify(assignment: Assignment, steps: list[Step], kernel: Kernel) -> Provenance:
    """Read the opening cells of a notebook, wherever they are."""
    ids = _ids([step for step in steps if not step.guess], kernel) or _ids(steps, kernel)
    doubts = [] if ids else ["the notebook has no student id"]
    if len({plain_id(student) for student in ids}) > 1:
        doubts.append(f"the notebook has several ids: {some_of(ids, ', ')}")
    if not any(step.mentions for step in steps):
        doubts.append("the notebook holds none of this assignment's exercises")
    questions = None
    for contents in list(dict.fromkeys(step.contents for step in steps if step.contents))[-2:]:
        try:
            questions = _questions(assignment, contents)
        except CourseError as doubt:
            doubts.append(str(doubt))
    return Provenance(ids[-1] if ids else "", questions, list(dict.fromkeys(doubts)))


def _ids(steps: list[Step], kernel: Kernel) -> list[str]:
    """Each value of ``student_id``. If one is an expression, the steps up to it are run."""
    needed = max((at + 1 for at, step in enumerate(steps) if step.student is None), default=0)
    ids = []
    for position, step in enumerate(steps):
        student = step.student
        if position < needed:
            with contextlib.suppress(Stopped):
                if "fault" not in kernel.run(step.index) and student is None:
                    student = str(kernel.student().get("student", ""))
        ids.append((student or "").strip()[:LONGEST_ID])
    kernel.reset()
    return [student for student in ids if student]


def _questions(assignment: Assignment, contents: str) -> dict[str, Question]:
    try:
        sheet = Worksheet({}, contents)
        for question in sheet.questions.values():
            fill(question.statement, question.numbers(assignment.name))
    except CourseError:
        raise CourseError("the notebook was issued in another format") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise CourseError("the notebook's set-up cell has been changed") from None
    if sheet.assignment != assignment.name:
        raise CourseError(
            f"the notebook was issued as {sheet.assignment!r:.60}, not {assignment.name!r}"
        )
    return sheet.questions


def numbers_tag(question: Question) -> str:
    """What an assignment's ``accept_numbers`` calls this version of an exercise's lists."""
    return f"{question.id}:" + f"{digest(question.choices):064x}"[:_TAG_DIGITS]


def showed_other_numbers(
    exercise: Exercise, assignment: str, provenance: Provenance, cells: list[Cell]
) -> bool:
    """Whether the statement saved in the notebook is not this id's, as after a change of id."""
    shown = [
        cell.shown
        for cell in cells
        if f"`{exercise.id}`)" in cell.shown and NO_ID not in cell.shown
    ]
    # The notebook's own wording, since the instructor may have corrected theirs.
    question = (provenance.questions or {}).get(exercise.id)
    if not shown or question is None:
        return False
    expected = fill(question.statement, question.numbers(assignment, provenance.student))
    return not any(expected in text for text in shown)
