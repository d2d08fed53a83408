"""Write an assignment as one web page, which holds Python and needs no other file."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from markupsafe import Markup

from priorlab.course.assignment import Assignment
from priorlab.course.errors import in_the_way
from priorlab.course.issue import build_notebook, check_code, worksheet_contents
from priorlab.course.page_sheet import question_html
from priorlab.course.rendering import templates
from priorlab.exercises import Exercise, catalogue
from priorlab.exercises.typed_answer import SCRATCH, box_spec
from priorlab.page import embedding, runtime
from priorlab.page.downloads import RuntimeUnavailable
from priorlab.page.prose import prose_html
from priorlab.widgets.markup import player_script, static_text

# The page, its unpacker and its Python each hold a copy of the tables, and a phone must hold all.
MAX_TABLE_BYTES = 50 * 10**6
_SIGNATURE = '<meta name="generator" content="priorlab assign">'
_ENDING = "\n</body>\n</html>\n"
_SCRIPTS = ("set_answer.js", "set_notebook.js", "set.js")


class PageUnavailable(Exception):
    """The page cannot be made, though the notebook can. The message says why."""


def page_path(assignment: Assignment, folder: Path) -> Path:
    """Where the page goes: beside the notebook, under the same stem."""
    return folder / f"{assignment.path.stem}.html"


def refuse_other_file(path: Path) -> None:
    """A page of ours holds nobody's work, and may be replaced. No other file may."""
    if path.exists() and _SIGNATURE.encode() not in path.read_bytes():
        raise in_the_way(path)


def write_page(assignment: Assignment, folder: Path) -> Path:
    """Write the page. If that cannot be done, leave no page that asks other questions."""
    path, body = page_path(assignment, folder), _without_python(assignment)
    try:
        python = embedding.inline_runtime(runtime_parts(assignment))
    except (RuntimeUnavailable, PageUnavailable) as error:
        reason = str(error)
        if path.exists() and not path.read_bytes().startswith(body.encode()):
            path.unlink()
            reason += f"\nThe earlier {path.name} was out of date, and has been removed."
        raise PageUnavailable(reason) from error
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(body + python + _ENDING, encoding="utf-8", newline="\n")
    return path


def runtime_parts(assignment: Assignment) -> dict[str, str]:
    """Python, the tables, and of the book's exercises only those that the page may check."""
    if sum(table.stat().st_size for table in assignment.files.values()) > MAX_TABLE_BYTES:
        raise PageUnavailable(f"Its files come to more than {MAX_TABLE_BYTES // 10**6} MB.")
    checked = set(assignment.checked_ids)
    ids = {name: {item.id for item in bank} for name, bank in catalogue.chapters().items()}
    banks = [name for name in ids if ids[name] & checked]
    others = {other for name in banks for other in ids[name] - checked}
    parts = runtime.parts(banks, dropped=others, unexplained=checked)
    tables = {name: table.read_bytes() for name, table in assignment.files.items()}
    return parts | ({"tables": runtime.pack(tables)} if tables else {})


def _without_python(assignment: Assignment) -> str:
    data = {
        "name": assignment.name,
        "stem": assignment.path.stem,
        "contents": worksheet_contents(assignment),
        "credit": assignment.credit,
        "notebook": build_notebook(assignment),
        "exercises": [_exercise(assignment, item) for item in assignment.exercises],
    }
    own = (files("priorlab.course").joinpath("templates", name) for name in _SCRIPTS)
    scripts = [player_script("site.js"), "\n".join(path.read_text("utf-8") for path in own)]
    closures = [f'(() => {{\n"use strict";\n{script}}})();' for script in scripts]
    template = templates(assignment).get_template("set.html")
    return template.render(
        signature=Markup(_SIGNATURE),
        styles=Markup(static_text("player.css") + embedding.styles()),
        instructions=Markup(prose_html(assignment.instructions, tags=True)),
        questions={item.id: Markup(_open_question(item)) for item in assignment.exercises},
        has_marks=bool(assignment.checked_ids),
        data=Markup(json.dumps(data).replace("<", r"\u003c")),
        script=Markup("\n".join([embedding.script(), *closures])),
    )


def _open_question(exercise: Exercise) -> str:
    return question_html(exercise.question, dict.fromkeys(exercise.question.numbers(), "?"))


def _exercise(assignment: Assignment, exercise: Exercise) -> dict[str, Any]:
    spec = box_spec(exercise)
    if spec["kind"] == "number":  # a student with only a tablet has no other calculator
        spec["scratch"] = SCRATCH
    return {
        "spec": spec,
        "points": assignment.points[exercise.id],
        "isMarkedHere": exercise.id in assignment.checked_ids and spec["kind"] != "written",
        "starter": exercise.starter,
        "check": check_code(exercise),
    }
