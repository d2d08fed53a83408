"""The object in an issued notebook that shows a student their exercises and checks them."""

import contextlib
import io
import json
from collections.abc import Mapping
from typing import Any

from priorlab.course.errors import CourseError
from priorlab.exercises import Exercise, catalogue
from priorlab.exercises.answer import Answer
from priorlab.exercises.display import Page, hints, statement
from priorlab.exercises.feedback import UNANSWERED, Feedback
from priorlab.exercises.probing import is_placeholder
from priorlab.exercises.question import Question, plain_id

NOTEBOOK_FORMAT = 1
LONGEST_ID = 200  # characters that the grader reads
NO_ID = "Type your id in the first code cell and run it: your own numbers follow from it."


class Worksheet:
    """An assignment's questions, with the numbers of the student named in the notebook.

    Parameters
    ----------
    namespace
        The notebook's variables. ``student_id`` is read from them at each call, so a corrected
        id takes effect at once.
    contents
        The JSON that ``priorlab assign`` wrote.
    """

    def __init__(self, namespace: Mapping[str, Any], contents: str) -> None:
        fields = json.loads(contents)
        if fields["format"] != NOTEBOOK_FORMAT:
            raise CourseError(
                f"This notebook has format {fields['format']}, but the installed priorlab reads "
                f"format {NOTEBOOK_FORMAT}. Install the version that your course uses."
            )
        self._namespace = namespace
        self.assignment: str = fields["assignment"]
        self.questions = {item["id"]: Question(**item) for item in fields["questions"]}
        self._checked: list[str] = fields["checked"]

    @property
    def _student(self) -> str:
        return plain_id(self._namespace.get("student_id", ""))

    def numbers(self, exercise_id: str) -> dict[str, Any]:
        """The student's own numbers for an exercise, by name."""
        return self.questions[exercise_id].numbers(self.assignment, self._student)

    def show(self, exercise_id: str) -> Page:
        """The statement with the student's own numbers, and the hints."""
        question, numbers = self.questions[exercise_id], self.numbers(exercise_id)
        if not self._student:
            return Page(f"**{NO_ID}**\n\n{statement(question, dict.fromkeys(numbers, '?'))}")
        return Page(f"{statement(question, numbers)}\n\n{hints(question, numbers)}")

    def check(self, exercise_id: str, answer: Any) -> Feedback:
        """Judge an answer as the grader will, where the assignment allows it."""
        numbers = self.numbers(exercise_id)
        if not self._student:
            return Feedback("unanswered", NO_ID)
        if exercise_id in self._checked:
            return catalogue.find(exercise_id).judge(Answer.of(answer), numbers)
        if is_placeholder(answer):
            return UNANSWERED
        return Feedback("recorded", "This one is marked after you hand in.")

    def require(self, exercise: Exercise, answer: Any) -> None:
        """Raise unless the answer is right, for nbgrader, which also fails a cell on any stderr."""
        if not self._student:
            raise AssertionError(NO_ID)
        with contextlib.redirect_stderr(io.StringIO()):
            feedback = exercise.judge(Answer.of(answer), self.numbers(exercise.id))
        if not feedback.correct:
            raise AssertionError(repr(feedback))
