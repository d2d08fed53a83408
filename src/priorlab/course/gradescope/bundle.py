"""Write the zip that Gradescope builds an autograder from."""

import json
import os
import shlex
import tempfile
import tomllib
from pathlib import Path, PureWindowsPath

from priorlab.course.assignment import Assignment, read_assignment
from priorlab.course.errors import CourseError, in_the_way
from priorlab.course.gradescope.results import PLACEHOLDER, automatic_points, unmarked
from priorlab.course.tables import format_number, read_text
from priorlab.course.wheel import PYTHON_VERSION, grading_wheel, zipped
from priorlab.exercises import Written

_SCRIPTS = ("setup.sh", "run_autograder")


def write_autograder(assignment: Assignment, folder: Path, force: bool = False) -> Path:
    """Write the zip into a folder, but over no different file unless forced."""
    inside, files = _course_files(assignment)
    _refuse_if_incomplete(inside, files)
    for name in _SCRIPTS:
        script = Path(__file__).with_name(name).read_text(encoding="utf-8")
        script = script.replace("@python@", PYTHON_VERSION)
        files[name] = script.replace("@assignment@", shlex.quote(inside)).encode()
    files["unfinished.json"] = json.dumps(unmarked("the grader did not finish")).encode()
    name, wheel = grading_wheel(filter(None, [assignment.private_file]))
    data = zipped(files | {name: wheel})
    path = folder / f"{assignment.path.stem}-autograder.zip"
    if path.exists() and path.read_bytes() != data and not force:
        raise in_the_way(path)
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def settings(assignment: Assignment) -> list[str]:
    """What the instructor must enter in Gradescope."""
    lines = [f"Set the autograder's points to {format_number(automatic_points(assignment))}."]
    if written := [item for item in assignment.exercises if isinstance(item, Written)]:
        points = (f"{item.id} ({format_number(assignment.points[item.id])})" for item in written)
        lines.append(f"Turn on manual grading, with a question for each of: {', '.join(points)}.")
    lines.append("Students must type as their id the email address or student id on its roster.")
    lines.append(f"Before you publish, open each score of {PLACEHOLDER}: it means no mark yet.")
    return lines


def _course_files(assignment: Assignment) -> tuple[str, dict[str, bytes]]:
    """The assignment file's name in the zip, and all the files, placed as they are to it now."""
    folder = assignment.path.parent
    paths = [assignment.path, *(folder / name for name in assignment.files)]
    if private := tomllib.loads(read_text(assignment.path)).get("private"):
        if PureWindowsPath(private).anchor or "\\" in private:
            raise CourseError(
                f"{assignment.path}: for Gradescope, name private from this file's folder and "
                'with forward slashes, as in "../private/own.py".'
            )
        paths.append(Path(os.path.normpath(folder / private)))
    top = os.path.commonpath([path.parent for path in paths])
    names = [f"course/{path.relative_to(top).as_posix()}" for path in paths]
    return names[0], {name: path.read_bytes() for name, path in zip(names, paths, strict=True)}


def _refuse_if_incomplete(inside: str, files: dict[str, bytes]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        try:
            read_assignment(Path(folder, inside))
        except CourseError as error:
            raise CourseError(
                "The autograder gets only the assignment file, its private file and its `files`, "
                f"and these are not enough: {str(error).replace(folder, '')}"
            ) from error
