"""Read an assignment file, and the private exercises that it names."""

import contextlib
import math
import runpy
import tomllib
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from priorlab.course.errors import CourseError
from priorlab.course.scoring import mark_of
from priorlab.course.settings import TEXT, Settings, validate
from priorlab.course.tables import read_text
from priorlab.exercises import Exercise, Written, catalogue
from priorlab.exercises.answer import Answer
from priorlab.exercises.exercise import NEWEST_EDITION
from priorlab.exercises.feedback import Feedback
from priorlab.exercises.mistakes import RECOGNISED

ASSIGNMENT_FORMAT = 1
_KEYS: Settings = {
    "format": (int, "a whole number"),
    "title": TEXT,
    "name": TEXT,
    "instructions": TEXT,
    "exercises": (list, 'a list, such as ["location", "scale-median"]'),
    "private": (str, "a file's name in quotes"),
    "checks": (bool, "true or false"),
    "written": (bool, "true or false"),
    "edition": (int, "a whole number"),
    "points": (dict, "a table, such as { scale-median = 2 }"),
    "partial_credit": (bool, "true or false"),
    "credit": (dict, 'a table, such as { "not normalised" = 0.75 }'),
    "files": (list, 'a list, such as ["stars.csv"]'),
    "accept_numbers": (list, "a list of the tags that `priorlab grade` gave"),
}


@dataclass(frozen=True)
class Assignment:
    """A set of exercises for a class. ``name`` and a student's id decide that student's numbers."""

    path: Path
    name: str
    title: str
    instructions: str
    exercises: list[Exercise]
    points: dict[str, float]
    checks: bool
    private_file: Path | None
    private_ids: frozenset[str]
    #: The share of the points for a named mistake, where it is not the mistake's own.
    #: None if the assignment gives no partial credit.
    credit: dict[str, float] | None
    #: The tables that students are given, by the names under which they find them.
    files: dict[str, Path]
    #: The tags of earlier lists of numbers against which notebooks may be marked.
    accepted_numbers: frozenset[str]

    def mark_for(self, exercise_id: str, feedback: Feedback) -> float:
        """What a verdict earns."""
        return mark_of(feedback, self.points[exercise_id], self.credit)

    @property
    def checked_ids(self) -> list[str]:
        """The exercises whose answers a student may have judged before handing in."""
        return [name for name in self.points if self.checks and name not in self.private_ids]

    @property
    def max_score(self) -> float:
        """The points of all the exercises together."""
        return sum(self.points.values())


def read_assignment(path: Path) -> Assignment:
    """Load and validate an assignment file."""
    try:
        fields = tomllib.loads(read_text(path))
        _validate(fields)
        private_file = (path.parent / fields["private"]).resolve() if "private" in fields else None
        private = read_private(private_file, path.parent) if private_file else {}
        exercises = _select(fields, private)
        points = _points(exercises, fields.get("points", {}))
        _validate_credit(fields, exercises)
        files = _files(fields.get("files", []), path, private_file)
    except tomllib.TOMLDecodeError as error:
        raise CourseError(f"{path} is not valid TOML: {error}") from error
    except (CourseError, LookupError) as error:
        raise CourseError(f"{path}: {error}") from error
    return Assignment(
        path=path.resolve(),
        name=fields.get("name", path.stem),
        title=fields["title"].strip(),
        instructions=fields.get("instructions", "").replace("\r\n", "\n"),
        exercises=exercises,
        points=points,
        checks=fields.get("checks", True),
        private_file=private_file,
        private_ids=frozenset(private),
        credit=fields.get("credit", {}) if fields.get("partial_credit") else None,
        files=files,
        accepted_numbers=frozenset(map(str, fields.get("accept_numbers", []))),
    )


def read_private(path: Path | str, folder: Path | str | None = None) -> dict[str, Exercise]:
    """Run an instructor's Python file, and return the exercises in its list ``EXERCISES``.

    It runs in the ``folder`` of the assignment's tables, which by default is its own.
    """
    path = Path(path).resolve()
    with contextlib.chdir(folder or path.parent):
        return _load_private(path)


def _load_private(path: Path) -> dict[str, Exercise]:
    try:
        listed = runpy.run_path(str(path)).get("EXERCISES")
    except Exception as error:
        raise CourseError(f"{path} could not be run. {type(error).__name__}: {error}") from error
    if not isinstance(listed, list) or not all(isinstance(item, Exercise) for item in listed):
        raise CourseError(f"{path} must define EXERCISES, a list of exercises.")
    taken = {item.id for bank in catalogue.chapters().values() for item in bank}
    for item in listed:
        if item.id in taken or item.variable == "student_id":
            raise CourseError(f"{path}: the id {item.id!r} is already in use. Choose another.")
        taken.add(item.id)
        _try_solution(path, item)
    return {item.id: item for item in listed}


def _try_solution(path: Path, item: Exercise) -> None:
    """An exercise that its own solution fails would give the whole class 0."""
    try:
        numbers = item.question.numbers()
        solved = item.solve(numbers)
        if isinstance(item, Written):
            return
        verdict = item.judge(Answer.of(solved[item.variable]), numbers)
    except Exception as error:
        raise CourseError(f"{path}: the code of {item.id} fails with {error!r}.") from error
    if not verdict.correct:
        raise CourseError(
            f"{path}: the solution of {item.id} does not pass its own check. {verdict.message}"
        )


def _validate(fields: dict[str, Any]) -> None:
    validate(fields, _KEYS, ASSIGNMENT_FORMAT)
    for key in ("title", "exercises"):
        if not fields.get(key):
            raise CourseError(f"it needs a line `{key} = ` with {_KEYS[key][1]}.")


def _select(fields: dict[str, Any], private: dict[str, Exercise]) -> list[Exercise]:
    written, edition = fields.get("written", True), fields.get("edition", 1)
    if not 1 <= edition <= NEWEST_EDITION:
        raise CourseError(f"edition must be from 1 to {NEWEST_EDITION}, the newest of the book.")
    banks = {name.replace("_", "-"): name for name in catalogue.bank_names()}
    chosen: dict[str, Exercise] = {}
    for entry in fields["exercises"]:
        name = str(entry).strip().replace("_", "-")
        if name in private:
            found = [private[name]]
        elif name in banks:
            bank = catalogue.bank(banks[name]).EXERCISES
            whole = [item for item in bank if item.edition <= edition]
            found = [item for item in whole if written or not isinstance(item, Written)]
        else:
            found = [catalogue.find(name)]
        chosen.update((item.id, item) for item in found)
    return list(chosen.values())


def _points(exercises: list[Exercise], overrides: dict[str, Any]) -> dict[str, float]:
    points = {item.id: item.points for item in exercises}
    for name, value in overrides.items():
        if name not in points:
            raise CourseError(f"points are set for {name!r}, which is not among the exercises.")
        if type(value) not in (int, float) or not 0 <= value < math.inf:
            raise CourseError(f"the points for {name} must be a number, 0 or more.")
    points |= overrides
    if not any(points.values()):
        raise CourseError("the exercises are worth no points at all.")
    return points


def _validate_credit(fields: dict[str, Any], exercises: list[Exercise]) -> None:
    named = {mistake.name for item in exercises for mistake in item.mistakes} | RECOGNISED
    for name, share in fields.get("credit", {}).items():
        if not fields.get("partial_credit"):
            raise CourseError("credit has no effect without `partial_credit = true`.")
        if name not in named:
            raise CourseError(f"{name!r} is not among the mistakes: {'; '.join(sorted(named))}.")
        if type(share) not in (int, float) or not 0 <= share <= 1:
            raise CourseError(f"the credit for {name!r} must be a number from 0 to 1.")


def _files(names: list[Any], assignment: Path, private: Path | None) -> dict[str, Path]:
    files = {}
    for entry in names:
        name = PureWindowsPath(str(entry))  # which knows both kinds of slash
        if name.anchor or ".." in name.parts:
            raise CourseError(f"{entry} must be named from this file's folder, and lie within it.")
        path = (assignment.parent / name.as_posix()).resolve()
        if not path.is_file():
            raise CourseError(f"files lists {entry!r}, but there is no file {path}.")
        if path == private:
            raise CourseError(f"files would hand {entry}, with its solutions, to the students.")
        files[name.as_posix()] = path
    return files
