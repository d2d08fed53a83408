"""What goes back to Canvas or Moodle: the marks, and a zip of feedback."""

import json
import re
import zipfile
from html import unescape
from pathlib import Path, PurePosixPath

from priorlab.course.assignment import Assignment
from priorlab.course.errors import some_of
from priorlab.course.gradebook_import import Gradebook
from priorlab.course.issue import KERNEL
from priorlab.course.outputs import Outputs, set_aside
from priorlab.course.result import AWAITING, Result
from priorlab.course.upload_names import CANVAS, DEFAULT_GROUP, MOODLE

FINAL, PROVISIONAL, FEEDBACK = "gradebook.csv", "gradebook-provisional.csv", "feedback.zip"
_MOODLE_BOX = (
    "Allow updating records that have been modified more recently in Moodle than in the spreadsheet"
)
# Without it, JupyterLab asks for a kernel before it shows the notebook.
_METADATA = {"kernelspec": KERNEL}
_FORMULA = re.compile(r'<math display="(\w+)" alttext="([^"]*)">.*?</math>', re.DOTALL)


def write_returns(
    assignment: Assignment, results: list[Result], book: Gradebook | None, outputs: Outputs
) -> list[str]:
    """Write the files to upload, once the feedback pages exist. Say what to know about them."""
    final = [result for result in results if result.is_final]
    messages = (
        _write_gradebooks(book, final, results, assignment.max_score, outputs) if book else []
    )
    uploaders = {result.upload.uploader for result in results if result.upload.uploader}
    if any(item.system in (CANVAS, MOODLE) for item in uploaders):
        messages += _write_feedback_zip(final, outputs)
    if others := sorted({item.system for item in uploaders} - {CANVAS, MOODLE}):
        messages.append(
            f"Nothing is written for {others[0]} to import: use grades.csv, whose name column "
            "shows the uploader of each id, and the pages in feedback/."
        )
    elif any(item.anonymous for item in uploaders):
        messages.append("The uploads are anonymous, so only the typed ids say whose they are.")
    elif uploaders and not (book and any(person.logins for person in book.people)):
        messages.append(
            "Ids were not compared with uploaders: that needs a --gradebook with logins or emails."
        )
    if not book and any(item.system == MOODLE for item in uploaders):
        messages.append("Moodle's zip includes drafts, which only a --gradebook can point out.")
    return messages


def retire_gradebooks(out: Path) -> list[str]:
    """A run without an export cannot renew the imports, so it keeps them under other names."""
    return [
        f"Without --gradebook, {path} cannot be brought up to date, and is now "
        f"{set_aside(path, 'outdated')}. Add --gradebook to check the ids and write a new one."
        for path in (out / FINAL, out / PROVISIONAL)
        if path.is_file()
    ]


def _write_gradebooks(
    book: Gradebook, final: list[Result], results: list[Result], out_of: float, outputs: Outputs
) -> list[str]:
    """Only final marks go into the gradebook; marks so far go into a file that says so."""
    path = outputs.claim(FINAL)
    messages = [f"Final marks, to import from {path}: {len(final)} of {len(results)}."]
    notes = book.write(path, final, out_of)
    if awaiting := [result for result in results if result.status == AWAITING]:
        path = outputs.claim(PROVISIONAL)
        notes += [
            note
            for note in book.write(path, final + awaiting, out_of)
            if note not in notes and "in the gradebook, and now has" not in note
        ]
        messages.append(f"{path} adds those whose written answers are not yet marked.")
    if book.system == MOODLE:
        separator = {";": "Semicolon", "\t": "Tab"}.get(book.delimiter)
        also = f", and choose the separator {separator}" if separator else ""
        notes.append(f'In Moodle, tick "{_MOODLE_BOX}"{also}, or marks may be skipped.')
    return messages + notes


def _write_feedback_zip(final: list[Result], outputs: Outputs) -> list[str]:
    """Only final feedback goes back, since Canvas never replaces what it was sent before."""
    members: dict[str, Result] = {}
    unreachable = []
    for result in final:
        name = _name_in_zip(result)
        if not name or members.setdefault(name, result) is not result:
            unreachable.append(result.page)
    messages = []
    if members:
        path = outputs.claim(FEEDBACK)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, result in members.items():
                page = (outputs.folder / result.page).read_text(encoding="utf-8")
                archive.writestr(name, _as_notebook(page) if name.endswith(".ipynb") else page)
        messages.append(f"{path} holds the final feedback, to upload as it is: {len(members)}.")
    if unreachable:
        messages.append(
            f"The zip cannot deliver these, so send them yourself: {some_of(unreachable)}."
        )
    return messages


def _name_in_zip(result: Result) -> str:
    """The name by which the system will find the student; nothing if there is none."""
    upload, uploader = result.upload, result.upload.uploader
    if uploader is None or uploader.system not in (CANVAS, MOODLE):
        return ""
    if uploader.system == MOODLE:
        label = re.sub(r"[\W_]+", " ", uploader.name).strip() or "Participant"
        folder = f"{label}_{uploader.id}_assignsubmission_file_"
        return "" if uploader.id == DEFAULT_GROUP else f"{folder}/feedback.html"
    # Canvas shows our file under the name of the student's, so it must be of the same kind.
    suffix = PurePosixPath(upload.path).suffix.lower()
    if not upload.order or suffix not in (".ipynb", ".html", ".htm"):
        return ""
    # It takes the first two numbers in a name for the user and the attachment.
    label = re.sub(r"[\W_]+", "", uploader.name)
    label = label if label.isalpha() and label.lower() not in ("anon", "late") else f"for{label}"
    return (
        f"{'' if uploader.anonymous else f'{label}_'}{uploader.id}_{upload.order}_feedback{suffix}"
    )


def _as_notebook(page: str) -> str:
    """A feedback page as Markdown cells, with its maths as LaTeX again.

    Each cell is one line of HTML, in which Markdown finds nothing more to interpret.
    """
    body = page.partition("<main>")[2].rpartition("</main>")[0]
    body = _FORMULA.sub(_as_latex, body.replace("\\", "&#92;").replace("$", "<span>&#36;</span>"))
    body = re.sub(r"<small>([^<]*)</small></h2>", r"<small>(\1)</small></h2>", body)
    sections = [part.strip().replace("\n", "&#10;") for part in re.split(r"(?=<h2\b)", body)]
    cells = [
        {
            "cell_type": "markdown",
            "id": f"part-{index}",
            "metadata": {},
            "source": f"<div>{part}</div>",
        }
        for index, part in enumerate(sections)
    ]
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": _METADATA, "cells": cells}, indent=1
    )


def _as_latex(formula: re.Match[str]) -> str:
    latex = unescape(formula[2].replace("<span>&#36;</span>", ""))
    # No viewer may find a tag in it, whether or not that viewer escapes maths.
    latex = " ".join(latex.replace("<", r"\lt ").replace(">", r"\gt ").split())
    return f"$${latex}$$" if formula[1] == "block" else f"${latex}$"
