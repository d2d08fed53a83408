"""Write an assignment as a notebook: blank, solved, or as a source for nbgrader."""

import filecmp
import json
import re
import shutil
from pathlib import Path
from typing import Any, Literal

from priorlab.course.assignment import Assignment
from priorlab.course.errors import in_the_way
from priorlab.course.submission import read_cells
from priorlab.course.uploads import Unreadable
from priorlab.course.worksheet import NOTEBOOK_FORMAT, Worksheet
from priorlab.exercises import Exercise, Written
from priorlab.exercises.question import fill

Edition = Literal["student", "solutions", "nbgrader"]
Cell = dict[str, Any]

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_HOW_TO = """\
1. Type your student id between the quotes in the first code cell. Your own numbers follow from it.
2. Choose *Run All* to see the exercises.
3. Replace each `...` with your answer, keeping the names as they are. Add any cells you like.
4. Save this notebook and hand in the `.ipynb` file. It is run again for marking, offline."""
_HOW_TO_IN_NBGRADER = _HOW_TO.replace("each `...`", "each `...` and each YOUR ANSWER HERE")
HEADING = re.compile(r"## Exercise \d+ \(\S+ points?\)")
_SETUP = (
    "# Run this cell as it is: it loads the exercises, and imports np and pl.\n"
    "import numpy as np\n\nimport priorlab as pl\nfrom priorlab.course import Worksheet\n\n"
)


def write_notebook(
    assignment: Assignment, folder: Path, edition: Edition = "student", force: bool = False
) -> Path:
    """Write the notebook and its tables into a folder, but over no different file unless forced."""
    import nbformat  # Slow to import, and grading has no need of it.

    notebook = nbformat.from_dict(build_notebook(assignment, edition))
    nbformat.validate(notebook)
    text = nbformat.writes(notebook) + "\n"
    path = folder / f"{assignment.path.stem}.ipynb"
    copies = {
        folder / name: table
        for name, table in assignment.files.items()
        if not ((folder / name).exists() and filecmp.cmp(folder / name, table, shallow=False))
    }
    clashes = [copy for copy in copies if copy.exists()]
    if path.exists() and not _has_cells(path, notebook["cells"]):
        clashes.append(path)
    if clashes and not force:
        raise in_the_way(clashes[0])
    folder.mkdir(parents=True, exist_ok=True)
    for copy, table in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(table, copy)
    path.write_text(text, encoding="utf-8", newline="\n")
    return path


def _has_cells(path: Path, cells: list[Cell]) -> bool:
    """Whether a file is this notebook, whatever its outputs."""
    try:
        found = read_cells(path.read_bytes())
    except Unreadable:
        return False
    return [cell.source for cell in found] == [cell["source"] for cell in cells]


def build_notebook(assignment: Assignment, edition: Edition = "student") -> dict[str, Any]:
    """The notebook, as plain data."""
    title = assignment.title + (" (solutions)" if edition == "solutions" else "")
    tables = ", ".join(f"`{name}`" for name in assignment.files)
    opening = [
        f"# {title}",
        assignment.instructions.strip(),
        tables and f"Keep these beside the notebook, and read them by these names: {tables}.",
        _HOW_TO_IN_NBGRADER if edition == "nbgrader" else _HOW_TO,
    ]
    setup = _cell("code", _setup_code(assignment), jupyter={"source_hidden": True})
    cells = [
        _cell("markdown", "\n\n".join(part for part in opening if part)),
        _cell("code", 'student_id = ""'),
        _for_nbgrader(setup, "setup", locked=True) if edition == "nbgrader" else setup,
    ]
    unsigned = Worksheet({}, worksheet_contents(assignment))
    for count, exercise in enumerate(assignment.exercises, start=1):
        points = assignment.points[exercise.id]
        # As an output, the question with its numbers open gives way to the student's own.
        question = {"text/markdown": unsigned.show(exercise.id).markdown}
        shown = {"output_type": "display_data", "data": question, "metadata": {}}
        cells += [
            _cell("markdown", f"## Exercise {count} ({points:g} point{'s' * (points != 1)})"),
            _cell("code", _show(exercise)) | {"outputs": [shown]},
        ]
        if edition == "nbgrader":
            cells += _nbgrader_cells(assignment, exercise)
        else:
            answer = _solved(exercise) if edition == "solutions" else exercise.starter
            gap = "\n" * (3 if exercise.arguments else 2)
            cells.append(_cell("code", answer + gap + check_code(exercise)))
    return {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {"kernelspec": dict(KERNEL)},
        "cells": [cell | {"id": f"cell-{index}"} for index, cell in enumerate(cells)],
    }


def worksheet_contents(assignment: Assignment) -> str:
    """The public half of the assignment, as JSON that is safe inside ``r'''...'''``."""
    fields = {
        "format": NOTEBOOK_FORMAT,
        "assignment": assignment.name,
        "checked": assignment.checked_ids,
        "questions": [
            vars(item.question) | {"points": assignment.points[item.id]}
            for item in assignment.exercises
        ],
    }
    return json.dumps(fields).replace("'", r"\u0027")


def _setup_code(assignment: Assignment) -> str:
    """The cell that carries the questions. It is source, because metadata is easily lost."""
    return f"{_SETUP}sheet = Worksheet(globals(), r'''{worksheet_contents(assignment)}''')"


def without_opening(source: str) -> str:
    """A cell without the instructions, the id and the set-up code."""
    added = source.rpartition(_HOW_TO)[2].replace(_SETUP, "")
    return re.sub(r"(?m)^(student_id\b|sheet = Worksheet\().*", "", added)


def without_issued_text(source: str, exercise: Exercise) -> str:
    """What a student added to a cell, whatever the title and points were when it was issued."""
    added = source.rpartition(_HOW_TO)[2]
    for issued in (exercise.starter, _show(exercise), check_code(exercise)):
        added = added.replace(issued, "")
    return HEADING.sub("", added).strip()


def _cell(kind: str, source: str, **metadata: Any) -> Cell:
    unrun: Cell = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": source, "metadata": metadata, **unrun}


def _show(exercise: Exercise) -> str:
    return f'sheet.show("{exercise.id}")'


def check_code(exercise: Exercise) -> str:
    """The line that ends an answer's cell."""
    return f'sheet.check("{exercise.id}", {exercise.variable})'


def _model_answer(exercise: Written) -> str:
    return fill(exercise.explanation, exercise.question.numbers())


def _solved(exercise: Exercise) -> str:
    if isinstance(exercise, Written):
        return exercise.starter.replace("...", _model_answer(exercise).replace('"""', '"'))
    lines = [
        f'{name} = sheet.numbers("{exercise.id}")["{name}"]' for name in exercise.question.numbers()
    ]
    return exercise.solution_code("\n".join(lines))


def _for_nbgrader(cell: Cell, name: str, **fields: Any) -> Cell:
    flags = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    cell["metadata"]["nbgrader"] = {"schema_version": 3, "grade_id": name, **flags, **fields}
    return cell


def _nbgrader_cells(assignment: Assignment, exercise: Exercise) -> list[Cell]:
    name, points = exercise.id, assignment.points[exercise.id]
    if isinstance(exercise, Written):
        model = _cell("markdown", _model_answer(exercise))
        return [_for_nbgrader(model, name, solution=True, grade=True, points=points)]
    if name in assignment.private_ids:
        module, lookup = (
            "course.assignment import read_private",
            f'read_private({str(assignment.private_file)!r}, ".")["{name}"]',
        )
    else:
        module, lookup = "exercises.catalogue import find", f'find("{name}")'
    imports = f"from priorlab.{module}"
    marking = f"sheet.require({lookup}, {exercise.variable})"
    if assignment.credit is not None:
        imports += "\nfrom priorlab.course.nbgrader_points import points_earned"
        terms = f"{points!r}, {assignment.credit!r}"
        marking = f"points_earned(sheet, {lookup}, {exercise.variable}, {terms})"
    test = f"### BEGIN HIDDEN TESTS\n{imports}\n\n{marking}\n### END HIDDEN TESTS"
    # Not a solution cell: nbgrader would put a `raise` in it, and Run All would stop there.
    return [
        _for_nbgrader(_cell("code", exercise.starter), f"{name}-answer"),
        _cell("code", check_code(exercise)),
        _for_nbgrader(_cell("code", test), name, grade=True, locked=True, points=points),
    ]
