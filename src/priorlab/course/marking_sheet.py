"""The sheets in which an instructor enters marks. What a person typed there is never lost."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from priorlab.course.errors import CourseError
from priorlab.course.tables import (
    Table,
    format_number,
    has_titles,
    parse_number,
    plain_title,
    read_table,
    write_table,
)
from priorlab.exercises.question import digest

_KEY_DIGITS = 12  # hexadecimal; stored sheets depend on it
_REQUIRED = ("key", "mark", "comment")
# These can change while the work stays the same, and are kept current until a row is marked.
_REFRESHED = ("out_of", "found", "reasons")


@dataclass(frozen=True)
class Entry:
    """What the instructor entered in one row."""

    mark: float | None = None
    comment: str = ""
    out_of: float | None = None
    #: In a review, what the grader had found when the mark was entered.
    found: float | None = field(default=None, compare=False)


def row_key(identity: object) -> str:
    """The key of the row for a piece of work, given as plain data."""
    return "k" + f"{digest(identity):064x}"[:_KEY_DIGITS]


def _rescaled(mark: float, out_of: tuple[float, float], found: tuple[float, float]) -> float:
    """A mark under new points; each pair is as it was and as it is now.

    The grader knows which exercises its own marks came from, so only a departure from them is
    scaled: as a share of what was found, if it is less, and otherwise of what was missing.
    """
    if not found[0]:
        return mark * out_of[1] / out_of[0]
    if mark <= found[0]:
        return mark * found[1] / found[0]
    return found[1] + (mark - found[0]) * (out_of[1] - found[1]) / (out_of[0] - found[0])


class MarkingSheet:
    """A CSV file with a row for each thing to be marked.

    Rows are matched by a key, since spreadsheets rewrite ids such as 00123. The key depends on
    the work, so a mark is never applied to work that has changed since it was given.
    """

    def __init__(self, path: Path, columns: list[str]) -> None:
        self.path = path
        self._generated = [title for title in columns if title not in ("mark", "comment")]
        self._table = Table(columns, [], [], ",")
        if path.exists():
            table = read_table(path, lambda row, _: has_titles(row, _REQUIRED))
            if table is None:
                raise CourseError(
                    f"{path} has no header row with the columns key, mark and comment. Restore "
                    "them and save it as CSV, or move the file away to start afresh."
                )
            self._table = table
        self._entries: dict[str, tuple[int, Entry]] = {}
        self._wanted: dict[str, dict[str, str]] = {}
        #: How many marks were given out of another maximum than the present one.
        self.scaled = 0
        for number, row in zip(self._table.row_numbers, self._table.rows, strict=True):
            self._read_row(number, row)

    def has_entry(self, key: str) -> bool:
        """Whether a mark or a comment has been entered in this row."""
        return key in self._entries

    def entry(self, key: str, out_of: float, **cells: str) -> Entry:
        """Ask for a row with these cells, and return what has been entered in it."""
        self._wanted[key] = {"key": key, "out_of": format_number(out_of), **cells}
        number, entry = self._entries.get(key, (0, Entry()))
        if entry.mark is None:
            return entry
        given_out_of = entry.out_of or out_of
        if not 0 <= entry.mark <= given_out_of:
            raise CourseError(
                f"{self.path}, row {number}: {entry.mark:g} is not between 0 and {given_out_of:g}."
            )
        if format_number(given_out_of) == format_number(out_of):
            return replace(entry, mark=round(entry.mark, 2))
        self.scaled += 1
        found = (entry.found or 0, parse_number(cells.get("found", "")) or 0)
        mark = _rescaled(entry.mark, (given_out_of, out_of), found)
        return Entry(round(mark, 2), entry.comment, out_of)

    def unused_marks(self) -> int:
        """How many marks belong to work that has since changed or gone."""
        return sum(
            entry.mark is not None and key not in self._wanted
            for key, (_, entry) in self._entries.items()
        )

    def save(self) -> None:
        """Add the new rows, refresh unmarked ones, and drop untouched ones that are obsolete."""
        table = self._table
        kept = [
            self._refreshed(row)
            for row in table.rows
            if self._key(row) in self._wanted or self._is_edited(row)
        ]
        present = {self._key(row) for row in kept}
        added = [
            [cells.get(plain_title(title), "") for title in table.header]
            for key, cells in self._wanted.items()
            if key not in present
        ]
        if added or kept != table.rows:
            write_table(self.path, [table.header, *kept, *added], table.delimiter)

    def _refreshed(self, row: list[str]) -> list[str]:
        cells = {} if self._cell(row, "mark") else self._wanted.get(self._key(row), {})
        fresh = row.copy()
        for title in cells.keys() & _REFRESHED:
            old, column = self._cell(row, title).removeprefix("'"), self._table.column(title)
            if column is not None and cells[title] not in (old, format_number(parse_number(old))):
                fresh[column] = cells[title]
        return fresh

    def _cell(self, row: list[str], title: str) -> str:
        column = self._table.column(title)
        return "" if column is None else row[column].strip()

    def _key(self, row: list[str]) -> str:
        return self._cell(row, "key").casefold()

    def _is_edited(self, row: list[str]) -> bool:
        generated = {self._table.column(title) for title in self._generated}
        return not self._key(row) or any(
            cell.strip() for index, cell in enumerate(row) if index not in generated
        )

    def _read_row(self, number: int, row: list[str]) -> None:
        key, typed = self._key(row), self._cell(row, "mark")
        if key == "key":  # The header again, where two markers' sheets were joined.
            return
        comment = self._cell(row, "comment").removeprefix("'")
        out_of, found = (parse_number(self._cell(row, title)) for title in ("out_of", "found"))
        if self._table.column("found") is not None:
            found = found or 0  # which is written as a blank
        entry = Entry(parse_number(typed), comment, out_of, found)
        where = f"{self.path}, row {number}"
        if "".join(row[len(self._table.header) :]).strip():
            raise CourseError(f"{where} has more cells than the header. Is a comma unquoted?")
        if typed and entry.mark is None:
            raise CourseError(f"{where}: the mark {typed!r} is not a number.")
        if not typed and not comment:
            return
        if not key:
            if self._cell(row, "student") and typed:
                raise CourseError(f"{where} has a mark but no key.")
            return
        earlier, other = self._entries.setdefault(key, (number, entry))
        if other != entry:
            raise CourseError(f"{where} and row {earlier} mark the same work differently.")
