"""Read the cells of a notebook that was handed in."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

from priorlab.course.uploads import Reader, Unreadable, Upload
from priorlab.exercises import Exercise

MAX_SOURCE_CHARACTERS = 2_000_000
_CHARACTERS_FOR_A_CELL = 20  # so that the number of empty ones is capped too
_OPENING_BYTES = 100  # in which a signature is looked for
_SIGNATURES = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Office file", b"<": "a web page"}


@dataclass(frozen=True)
class Cell:
    """A cell, with the Markdown that it last displayed and its place in the student's session."""

    is_code: bool
    source: str
    shown: str
    run_order: int | None

    def concerns(self, exercise: Exercise) -> bool:
        """Whether the cell names this exercise's answer, or shows or checks the exercise."""
        pattern = rf"\b{exercise.variable}\b|\(\s*[\"']{exercise.id}[\"']"
        return bool(re.search(pattern, self.source))


@dataclass(frozen=True)
class Submission:
    """A file that was handed in: its cells, or the ``problem`` that keeps it from having any."""

    upload: Upload
    checksum: str
    cells: list[Cell]
    problem: str = ""


def read_submission(upload: Upload, read: Reader) -> Submission:
    """Read a file, whatever it turns out to be."""
    data, cells, problem = None, [], ""
    try:
        data = read()
        cells = read_cells(data)
    except Unreadable as error:
        problem = str(error)
    known_by = f"{upload.path}: {problem}".encode(errors="replace") if data is None else data
    return Submission(upload, hashlib.sha256(known_by).hexdigest(), cells, problem)


def read_cells(data: bytes) -> list[Cell]:
    """The cells of a notebook. Only their types and sources have to be there.

    nbformat's reader is not used, because it refuses a notebook that has lost its metadata.
    """
    for signature, kind in _SIGNATURES.items():
        if data[:_OPENING_BYTES].lstrip().startswith(signature):
            raise Unreadable(f"it is {kind}, not a notebook")
    try:
        cells = [_cell(fields) for fields in json.loads(data)["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable("it is corrupt, or not a notebook" if data else "it is empty") from error
    if sum(len(cell.source) + _CHARACTERS_FOR_A_CELL for cell in cells) > MAX_SOURCE_CHARACTERS:
        raise Unreadable(f"its cells hold more than {MAX_SOURCE_CHARACTERS:,} characters")
    return cells


def _cell(fields: dict[str, Any]) -> Cell:
    count = fields.get("execution_count")
    outputs = fields.get("outputs") or []
    return Cell(
        is_code=fields.get("cell_type", "code") == "code",
        source="".join(fields.get("source") or "").replace("\r\n", "\n"),
        shown="".join("".join(item.get("data", {}).get("text/markdown", "")) for item in outputs),
        run_order=count if isinstance(count, int) else None,
    )
