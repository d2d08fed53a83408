"""adjustments.csv: the instructor's lasting changes to marks, each with its reason."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from priorlab.course.assignment import Assignment
from priorlab.course.errors import CourseError, some_of
from priorlab.course.result import Adjusted, Result
from priorlab.course.tables import (
    format_number,
    has_titles,
    parse_number,
    plain_title,
    read_table,
    write_table,
)
from priorlab.exercises.question import plain_id

COLUMNS = ("student", "exercise", "set", "add", "reason")
EVERYONE, TOTAL = "everyone", "total"


@dataclass(frozen=True)
class Adjustment:
    """One row. ``points`` either replaces the mark for an exercise or the total, or adds to it."""

    row: int
    student: str
    target: str
    sets: bool
    points: float
    reason: str


class Adjustments:
    """The rows of the file, which is read and checked at once, and never rewritten."""

    def __init__(self, path: Path, assignment: Assignment) -> None:
        self.path = path
        self._maxima = assignment.points | {TOTAL: assignment.max_score}
        self._rows: list[Adjustment] = []
        if not path.exists():
            return
        table = read_table(path, lambda row, _: has_titles(row, COLUMNS))
        if table is None:
            raise CourseError(f"{path} has no header row with the columns {', '.join(COLUMNS)}.")
        for number, row in zip(table.row_numbers, table.rows, strict=True):
            if "".join(row[len(table.header) :]).strip():
                raise self._error(number, "it has more cells than the header. Is a comma unquoted?")
            cells = [row[table.column(title) or 0].strip().removeprefix("'") for title in COLUMNS]
            if any(cells):
                self._rows.append(self._read_row(number, *cells))

    def offer(self) -> None:
        """Leave an empty sheet for the instructor, if there is none."""
        if not self.path.exists():
            write_table(self.path, [COLUMNS])

    def apply(self, results: list[Result]) -> list[str]:
        """Change the marks, exercises before totals. Return what the instructor should know."""
        own: dict[int, list[Adjustment]] = defaultdict(list)
        names = _index(results)
        for row in self._rows:
            if row.student != EVERYONE:
                own[self._find(row, names, results)].append(row)
        shared = [row for row in self._rows if row.student == EVERYONE]
        messages = self._unconfirmed_ids(own, results)
        for index, result in enumerate(results):
            for target, maximum in self._maxima.items():
                for row in self._in_force(target, shared, own[index]):
                    if target == TOTAL:
                        _adjust_total(result, row, maximum)
                    elif not _adjust_exercise(result, row, self._maxima):
                        messages.append(
                            f"{self.path}, row {row.row} is not applied to {result.upload.path}, "
                            f"whose mark in review.csv covers {target}. Change that if need be."
                        )
        return messages

    def _in_force(
        self, target: str, shared: list[Adjustment], own: list[Adjustment]
    ) -> list[Adjustment]:
        """In order. A mark that is set for one student overrides the rows for everyone."""
        shared, own = ([row for row in rows if row.target == target] for rows in (shared, own))
        rows = own if any(row.sets for row in own) else shared + own
        settings = [row for row in rows if row.sets]
        for row in settings[1:]:
            if row.points != settings[0].points:
                raise self._error(row.row, f"row {settings[0].row} sets the same mark differently.")
        # Gains come before losses, so that the order of the rows cannot matter at a limit.
        return sorted(rows, key=lambda row: (not row.sets, -row.points))

    def _find(self, row: Adjustment, names: dict[str, set[int]], results: list[Result]) -> int:
        found = names.get(row.student) or names.get(_without_zeros(row.student), set())
        if not found:
            raise self._error(row.row, f"no submission is from {row.student!r}. See grades.csv.")
        result = results[min(found)]
        if len(found) > 1:
            problem = f"fits {some_of([results[index].upload.path for index in sorted(found)])}"
        elif result.id_is_own is False and _rests_on_typed_id(row, result):
            problem = f"is typed in {result.upload.path}, but may be another student's id"
        else:
            return min(found)
        raise self._error(row.row, f"{row.student!r} {problem}. Give the name or the file.")

    def _unconfirmed_ids(
        self, own: dict[int, list[Adjustment]], results: list[Result]
    ) -> list[str]:
        """A file without an id may be from the owner of an id that someone else has typed."""
        without_id = [result.upload.path for result in results if not result.typed_id]
        placed = [
            f"row {row.row} ({row.student}) to {results[index].upload.path}"
            for index, rows in own.items()
            for row in rows
            if results[index].id_is_own is None and _rests_on_typed_id(row, results[index])
        ]
        if not (without_id and placed):
            return []
        return [
            f"{self.path} is applied by the ids that students typed: {'; '.join(placed)}. If a row "
            f"is meant for a file that has no id ({some_of(without_id)}), give that file instead."
        ]

    def _read_row(
        self, number: int, student: str, exercise: str, setting: str, addition: str, reason: str
    ) -> Adjustment:
        target = plain_title(exercise).replace("_", "-")
        if not student:
            raise self._error(number, f"give a student's id, or {EVERYONE}.")
        if target not in self._maxima:
            raise self._error(number, f"{exercise!r} is not one of {', '.join(self._maxima)}.")
        if bool(setting) == bool(addition):
            raise self._error(number, "put a number under either set or add.")
        typed, maximum = setting or addition, self._maxima[target]
        points = parse_number(typed.removesuffix("%").replace("\N{MINUS SIGN}", "-").strip())
        if points is None:
            raise self._error(number, f"{typed!r} is not a number, or a percentage of the maximum.")
        points *= maximum / 100 if typed.endswith("%") else 1
        if round(abs(points) - maximum, 2) > 0 or (setting and points < 0):
            raise self._error(number, f"{typed} does not fit a mark from 0 to {maximum:g}.")
        if not reason:
            raise self._error(number, "give a reason, which the student will see.")
        return Adjustment(
            number, plain_id(student), target, bool(setting), round(points, 2), reason
        )

    def _error(self, number: int, problem: str) -> CourseError:
        return CourseError(f"{self.path}, row {number}: {problem}")


def _index(results: Iterable[Result]) -> dict[str, set[int]]:
    """Each result's position, under everything by which an instructor might name it."""
    names: dict[str, set[int]] = defaultdict(set)
    for index, result in enumerate(results):
        for name in {result.typed_id, result.name, result.upload.path} - {""}:
            names[plain_id(name)].add(index)
            names[_without_zeros(plain_id(name))].add(index)
    return names


def _rests_on_typed_id(row: Adjustment, result: Result) -> bool:
    """Whether a row names its student only by what anyone could have typed."""
    known = {_without_zeros(plain_id(name)) for name in (result.name, result.upload.path) if name}
    return _without_zeros(row.student) not in known


def _without_zeros(name: str) -> str:
    """A spreadsheet turns 00123 into 123. The first character keeps this apart from any id."""
    return "\0" + name.lstrip("0")


def _adjusted(before: float | None, row: Adjustment, maximum: float) -> float:
    return round(min(max(row.points + (0 if row.sets else before or 0), 0), maximum), 2)


def _adjust_exercise(result: Result, row: Adjustment, maxima: dict[str, float]) -> bool:
    """Apply a row, unless a review has left it unknown what the exercise had earned."""
    before = result.marks.get(row.target)
    covered = result.reviewed_score is not None and row.target not in result.written
    if covered and format_number(result.reviewed_score) != format_number(result.found):
        return False
    if before is None and not row.sets:
        return not covered  # Otherwise it waits for the mark.
    after = result.marks[row.target] = _adjusted(before, row, maxima[row.target])
    if covered:
        result.reviewed_score = result.found
    result.adjustments.append(Adjusted(row.target, row.reason, before, after))
    return True


def _adjust_total(result: Result, row: Adjustment, maximum: float) -> None:
    before = result.total
    after = _adjusted(before, row, maximum)
    result.total_change += after - before
    result.total_is_set |= row.sets and row.student != EVERYONE
    result.adjustments.append(Adjusted(TOTAL, row.reason, before, after))
