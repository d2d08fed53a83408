"""One submission's marks as Gradescope's results.json.

Gradescope needs a score and has no state for "needs review". It does keep the total from a student
while any test waits to be published, so work under review has such a test, and never a score of 0.
"""

from typing import Any

from priorlab.course.assignment import Assignment
from priorlab.course.result import Result
from priorlab.course.tables import format_number
from priorlab.exercises import Exercise, Written

#: The score of work that has no mark yet. A 0 would hide among true zeros, and anything more
#: would reward handing in an unreadable file.
PLACEHOLDER = 0.01
NOT_FINAL = "NEEDS REVIEW: this is not a final mark"
_WHAT_NEXT = "If you can mend this, submit again. If not, ask your instructor to look at it."
_VERDICTS = {
    "correct": "Correct.",
    "incorrect": "Incorrect.",
    "error": "This answer could not be checked.",
    "unanswered": "No answer was found.",
}

Fields = dict[str, Any]


def automatic_points(assignment: Assignment) -> float:
    """The most that the autograder can give."""
    automatic = [item for item in assignment.exercises if not isinstance(item, Written)]
    return sum(assignment.points[item.id] for item in automatic)


def unmarked(cause: str) -> Fields:
    """The results when nothing could be marked."""
    notice = _notice([cause], None)
    return _results(PLACEHOLDER, [_review(notice)], notice, [cause])


def report(assignment: Assignment, result: Result, obstacles: list[str]) -> Fields:
    """The results. ``obstacles`` are reasons for review that make every mark doubtful."""
    reasons = list(dict.fromkeys(obstacles + result.reasons + result.waits))
    tests = [
        _test(assignment, result, item, number)
        for number, item in enumerate(assignment.exercises, start=1)
        if item.id in result.feedback
    ]
    found = round(result.found, 2)
    summary = [f"Marked for the id {result.typed_id}."] if result.typed_id else []
    if by_hand := assignment.max_score - automatic_points(assignment):
        summary.append(f"Written answers, worth {format_number(by_hand)}, are marked by hand.")
    withheld = any(_is_withheld(assignment, item) for item in assignment.exercises)
    if withheld:
        summary.append("Some results are shown only when the marks are published.")
    if not reasons:
        return _results(found, tests, " ".join(summary), [])
    counted = None if obstacles or not found else found
    notice = _notice(reasons, counted)
    if counted is None and found:
        notice += f"\nIf the work stands, its automatic exercises earn {format_number(found)}."
    # Most reasons arise only if some answer is wrong, and so would give withheld verdicts away.
    if not withheld:
        summary = [notice]
    elif obstacles:
        summary = [_notice(obstacles, None)]
    return _results(counted or PLACEHOLDER, [_review(notice), *tests], " ".join(summary), reasons)


def _results(score: float, tests: list[Fields], output: str, reasons: list[str]) -> Fields:
    return {
        "score": score,
        "output": output,
        # Students' text is in all of these, and must stay text.
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "stdout_visibility": "hidden",
        "extra_data": {"needs_review": bool(reasons), "reasons": reasons},
        "tests": tests,
    }


def _notice(reasons: list[str], score: float | None) -> str:
    meaning = (
        f"The score of {PLACEHOLDER} only stands in for a mark that has not been given."
        if score is None
        else f"The score of {format_number(score)} is what could be established so far."
    )
    return "\n".join([f"{NOT_FINAL}.", *(f"- {reason}" for reason in reasons), meaning, _WHAT_NEXT])


def _review(notice: str) -> Fields:
    fields = {"name": NOT_FINAL, "number": "0", "status": "failed", "output": notice}
    return fields | {"tags": ["needs-review"], "visibility": "after_published"}


def _is_withheld(assignment: Assignment, exercise: Exercise) -> bool:
    """Students can submit without end, so they see at once only what the notebook would show."""
    return exercise.id not in assignment.checked_ids and not isinstance(exercise, Written)


def _test(assignment: Assignment, result: Result, exercise: Exercise, number: int) -> Fields:
    name, feedback = exercise.id, result.feedback[exercise.id]
    test: Fields = {
        "name": f"{exercise.title} ({name})",
        "number": str(number),
        "visibility": "after_published" if _is_withheld(assignment, exercise) else "visible",
    }
    if isinstance(exercise, Written):
        text = result.written.get(name)
        output = f"To be marked by hand:\n\n{text}" if text else _VERDICTS["unanswered"]
        return test | {"status": "passed" if text else "failed", "output": output}
    if name in result.changed:
        output = "This exercise has changed since your notebook was issued, and has no mark yet."
        return test | {"status": "failed", "output": output}
    explanation = feedback.message if feedback.status in ("incorrect", "error") else ""
    return test | {
        "score": result.marks[name],
        "max_score": assignment.points[name],
        "status": "passed" if feedback.correct else "failed",
        "output": f"{_VERDICTS[feedback.status]} {explanation}".strip(),
    }
