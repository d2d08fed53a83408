"""CSV files as spreadsheets save them, and as spreadsheets can safely open them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from priorlab.course.errors import CourseError

MAX_TEXT_BYTES = 200_000_000
_TOP_ROWS = 20  # among which the header is looked for
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")


@dataclass
class Table:
    """A header and the rows below it, each at least as long, with their row numbers."""

    header: list[str]
    rows: list[list[str]]
    row_numbers: list[int]
    delimiter: str

    def column(self, title: str) -> int | None:
        """The index of the column with this title, whatever its case and spacing."""
        titles = [plain_title(cell) for cell in self.header]
        return titles.index(plain_title(title)) if plain_title(title) in titles else None


def plain_title(cell: str) -> str:
    """A heading without its case and spacing."""
    return " ".join(cell.casefold().split())


def has_titles(row: list[str], titles: Iterable[str]) -> bool:
    """Whether a row holds all of these headings, which are given in lower case."""
    return set(titles) <= set(map(plain_title, row))


def read_text(path: Path) -> str:
    """A text file, in any of the encodings that Excel and Notepad use."""
    from bs4.dammit import UnicodeDammit

    if path.stat().st_size > MAX_TEXT_BYTES:
        raise CourseError(f"{path} is larger than {MAX_TEXT_BYTES // 10**6} MB.")
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    if not decoded.unicode_markup or "\0" in decoded.unicode_markup:
        raise CourseError(f"{path} is empty, or is not text. Save a workbook as CSV first.")
    return decoded.unicode_markup


def read_table(path: Path, is_header: Callable[[list[str], list[str]], bool]) -> Table | None:
    """Find the delimiter and the header, which ``is_header`` knows from it and the next row."""
    text = read_text(path)
    for delimiter in ",;\t":
        # Leniently, since quotes are out of place under the wrong delimiter.
        top = [row for _, row in islice(_rows(path, text, delimiter, strict=False), _TOP_ROWS)]
        for index, (header, below) in enumerate(pairwise([*top, []])):
            if is_header(header, below):
                body = list(_rows(path, text, delimiter, strict=True))[index + 1 :]
                rows = [row + [""] * (len(header) - len(row)) for _, row in body]
                return Table(header, rows, [number for number, _ in body], delimiter)
    return None


def _rows(path: Path, text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, numbered as a spreadsheet numbers them."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=strict)
    try:
        yield from ((n, row) for n, row in enumerate(reader, start=1) if "".join(row).strip())
    except csv.Error as error:
        if strict:
            raise CourseError(f"{path}, line {reader.line_num}: {error}.") from error


def parse_number(cell: str) -> float | None:
    """A number with a decimal point or comma; None for anything else."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell.strip()) else None


def format_number(value: float | None) -> str:
    """A mark to two decimals at most; nothing for a mark that is not known."""
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def write_table(path: Path, rows: Iterable[Sequence[str]], delimiter: str = ",") -> None:
    """Replace a CSV file in one step, so that an interruption cannot leave half of it."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(
        [_inert(cell) for cell in row] for row in rows
    )
    text = buffer.getvalue()
    draft = path.with_name(f".{path.name}.part")
    # Excel misreads accents without a byte-order mark.
    encoding = "utf-8" if text.isascii() else "utf-8-sig"
    draft.write_text(text, encoding=encoding, errors="replace", newline="")
    draft.replace(path)


def _inert(cell: str) -> str:
    """Stop a spreadsheet from running text as a formula."""
    cell = cell.replace("\0", "")
    start = cell.strip()
    risky = start.startswith(("=", "+", "-", "@")) and len(start) > 1
    return f"'{cell}" if risky and parse_number(cell) is None else cell
