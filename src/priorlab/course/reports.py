"""grades.csv, a feedback page for each student, and the class summary."""

import re
from collections import Counter
from typing import Any

from priorlab.course.assignment import Assignment
from priorlab.course.copying import find_copying
from priorlab.course.outputs import Outputs
from priorlab.course.rendering import templates
from priorlab.course.result import AWAITING, NEEDS_REVIEW, Result
from priorlab.course.tables import format_number, write_table
from priorlab.exercises import Exercise, Written
from priorlab.exercises.feedback import Feedback

_LONGEST_STEM = 50  # characters: within a file name's 255 bytes in any alphabet
_VERDICTS = {
    "correct": "✓ Correct",
    "incorrect": "✗ Incorrect",
    "error": "✗ Could not be checked",
    "unanswered": "○ No answer found",
    "recorded": "✎ Your answer",
}


def write_reports(assignment: Assignment, results: list[Result], outputs: Outputs) -> list[str]:
    """Write the reports, and say what to look for in them. No page needs a script or network."""
    environment = templates(assignment)
    environment.filters["signed"] = _signed
    environment.globals |= {"verdicts": _VERDICTS, "review": NEEDS_REVIEW, "awaiting": AWAITING}

    def render(template: str, name: str, **values: Any) -> None:
        page = environment.get_template(template).render(values)
        outputs.claim(name).write_text(page, encoding="utf-8", errors="replace")

    for result, page in zip(results, _page_names(results), strict=True):
        result.page = page
        render("feedback.html", page, result=result)
    matches = find_copying(assignment, results)
    final = [result.total for result in results if result.is_final]
    render(
        "summary.html",
        "summary.html",
        results=results,
        statuses=Counter(result.status for result in results),
        mean=sum(final) / len(final) if len(final) == len(results) > 0 else None,
        exercises=[_statistics(exercise, results) for exercise in assignment.exercises],
        mistakes=_commonest_mistakes(results),
        matches=matches,
    )
    write_table(outputs.claim("grades.csv"), _grades(assignment, results))
    copies = sum(len(match.copies) for match in matches)
    return [f"Answers that may be copied, shown in summary.html: {copies}."] if copies else []


def _grades(assignment: Assignment, results: list[Result]) -> list[list[str]]:
    header = ["student", "status", "score", "max_score", *assignment.points]
    rows = [[*header, "reasons", "notes", "name", "file", "feedback", "review", "adjustment"]]
    for result in results:
        marks = [result.score, assignment.max_score, *map(result.marks.get, assignment.points)]
        adjusted = [f"{change.target}: {change.reason}" for change in result.adjustments]
        remarks = ["; ".join(result.reasons + result.waits), "; ".join(result.notes + adjusted)]
        where = [result.name, result.upload.path, result.page]
        changes = [result.review_change or None, round(result.total_change, 2) or None]
        rows.append(
            [
                *(result.student, result.status, *map(format_number, marks)),
                *(*remarks, *where, *map(format_number, changes)),
            ]
        )
    return rows


def _signed(change: float) -> str:
    sign = "\N{MINUS SIGN}" if change < 0 else "+"
    return sign + format_number(abs(change)) if round(change, 2) else "0"


def _page_names(results: list[Result]) -> list[str]:
    """A safe name for each page, distinct even where the file system ignores case."""
    names, seen = [], Counter[str]()
    for result in results:
        # A doubtful id may be someone else's, who must not be sent this page.
        label = f"review-{result.name or result.upload.path}" if result.reasons else result.student
        stem = re.sub(r"[^\w@-]+", "-", label).strip("-")[:_LONGEST_STEM] or "student"
        seen[stem.casefold()] += 1
        count = seen[stem.casefold()]
        names.append(f"feedback/{stem}{f'.{count}' if count > 1 else ''}.html")
    return names


def _statistics(exercise: Exercise, results: list[Result]) -> dict[str, Any]:
    name = exercise.id
    # A review gives one mark for all the automatic exercises, which cannot be shared among them.
    counted = [
        result
        for result in results
        if name in result.feedback
        and (name in result.written or not (result.status == NEEDS_REVIEW or result.review_change))
    ]
    marks = [mark for result in counted if (mark := result.marks[name]) is not None]
    waiting = len(counted) - len(marks)
    return {
        "exercise": exercise,
        "counts": Counter(r.feedback[name].status for r in counted if name not in r.changed),
        "students": len(counted),
        "waiting": waiting,
        # Blanks get their 0 at once, so a mean of the marks so far would be too low.
        "mean": sum(marks) / len(marks) if marks and not waiting else None,
        "rubric": exercise.rubric if isinstance(exercise, Written) else None,
    }


def _commonest_mistakes(results: list[Result]) -> list[tuple[str, Feedback, int]]:
    counts = Counter[tuple[str, str]]()
    examples = {}
    for result in results:
        for exercise, feedback in result.feedback.items():
            if feedback.mistake and exercise not in result.changed:
                counts[exercise, feedback.mistake] += 1
                examples[exercise, feedback.mistake] = feedback
    return [(key[0], examples[key], count) for key, count in counts.most_common()]
