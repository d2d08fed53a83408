"""Read what Canvas and Moodle export: a gradebook, a grading worksheet, a roster of groups."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from priorlab.course.errors import CourseError
from priorlab.course.gradebook_import import Gradebook
from priorlab.course.roster import Person
from priorlab.course.tables import Table, has_titles, parse_number, plain_title, read_table
from priorlab.course.upload_names import CANVAS, MOODLE

_CANVAS_COLUMN = re.compile(r"(?P<title>.*?)\s*\(\d+\)\s*", re.DOTALL)
_CANVAS_LOGINS = ("SIS User ID", "SIS Login ID", "Integration ID")
# In the order that Canvas's importer demands.
_CANVAS_IDENTITY = (
    "LastName",
    "FirstName",
    "Student",
    "ID",
    *_CANVAS_LOGINS,
    "Root Account",
    "Section",
)
_CANVAS_CLOSED = {
    "ex": "they are excused",
    "n/a": "their cell is N/A (the work is not assigned to them, or is anonymous and its grades "
    "are not yet posted)",
}
_MOODLE_IMPORTED = ("Identifier", "Grade", "Last modified (grade)", "Feedback comments")
_MOODLE_FEWEST_COLUMNS = 5  # which tells a translated header from a title above it
_MOODLE_LOGINS = ("Email address", "ID number", "Username")
_MOODLE_DRAFT = re.compile(r"\b(draft|entwurf|brouillon|borrador|bozza|rascunho)\b", re.IGNORECASE)
_MOODLE_NO = re.compile(r"\s*(no|non|nein|nee|nej|nei|nie|não|нет)\s*", re.IGNORECASE)
# "Participant 123", in any language.
_PARTICIPANT = re.compile(r"\s*(?P<word>[^\W\d][^\d,;\t]*)(?P<id>\d+)\s*")


def read_gradebook(
    path: Path, title: str, column: str | None = None, groups: Path | None = None
) -> Gradebook:
    """Read an export, and find the column called ``column``, or else that for ``title``.

    ``groups`` is Canvas's roster of groups, which its gradebook leaves out.
    """
    if table := read_table(path, _is_canvas_header):
        book = _canvas(path, table, column or title)
    elif table := read_table(path, _is_moodle_header):
        book = _moodle(path, table, column)
    elif read_table(path, _is_other_systems_header):
        raise CourseError(
            f"{path} looks like a gradebook of Blackboard or Brightspace, but only those of Canvas "
            "and Moodle can be filled in. Leave out --gradebook, and use grades.csv."
        )
    else:
        raise CourseError(
            f"{path} is neither a Canvas gradebook (with columns ID and Section) nor a Moodle "
            "grading worksheet (whose first column holds 'Participant 123'). Export it again as "
            "CSV."
        )
    # The importers match headings exactly, however a spreadsheet or a person has retyped them.
    for heading in _CANVAS_IDENTITY if book.system == CANVAS else _MOODLE_IMPORTED:
        if (index := book.table.column(heading)) is not None:
            book.table.header[index] = heading
    first: dict[str, Person] = {}
    for person in book.people:
        if first.setdefault(person.id, person) is not person:
            number = book.table.row_numbers[person.row]
            raise CourseError(f"Row {number} of the gradebook repeats the id {person.id}.")
    if groups:
        if book.system != CANVAS:
            raise CourseError("--groups is for Canvas. Moodle's worksheet lists the groups itself.")
        group_of = _read_groups(groups)
        book.people = [replace(person, group=group_of.get(person.id, "")) for person in book.people]
    return book


def _read_groups(path: Path) -> dict[str, str]:
    """The name of each Canvas user's group."""
    wanted = ("canvas_user_id", "group_name")
    table = read_table(path, lambda row, _: has_titles(row, wanted))
    if table is None:
        raise CourseError(
            f"{path} needs the columns canvas_user_id and group_name, as in the roster that Canvas "
            "exports for a group set."
        )
    groups: dict[str, str] = {}
    users, names = _columns(table, wanted)
    for number, row in zip(table.row_numbers, table.rows, strict=True):
        name = row[names].strip()
        if not name or has_titles(row, wanted):
            continue
        user = _canvas_id(path, number, row[users])
        if groups.setdefault(user, name) != name:
            raise CourseError(f"{path}, row {number}: user {user} is already in {groups[user]!r}.")
    return groups


def _canvas_id(path: Path, row_number: int, cell: str) -> str:
    if whole := re.fullmatch(r"\s*0*([0-9]+)([.,]0+)?\s*", cell):
        return whole[1]
    raise CourseError(f"{path}, row {row_number}: {cell.strip()!r} is not a Canvas ID.")


def _is_canvas_header(row: list[str], _below: list[str]) -> bool:
    return has_titles(row, ["id", "section"])


def _is_moodle_header(row: list[str], below: list[str]) -> bool:
    if has_titles(row, ["identifier"]):
        return True
    filled = 0 if _PARTICIPANT.fullmatch(row[0]) else sum(bool(cell.strip()) for cell in row)
    is_wide = min(filled, len(below)) >= _MOODLE_FEWEST_COLUMNS
    return is_wide and bool(_PARTICIPANT.fullmatch(below[0]))


def _is_other_systems_header(row: list[str], _below: list[str]) -> bool:
    return has_titles(row, ["username"]) or has_titles(row, ["orgdefinedid"])


def _canvas(path: Path, table: Table, title: str) -> Gradebook:
    assignments = {
        index: match["title"]
        for index, cell in enumerate(table.header)
        if (match := _CANVAS_COLUMN.fullmatch(cell))
    }
    found = [
        index
        for index, name in assignments.items()
        if plain_title(title) in (plain_title(name), plain_title(table.header[index]))
    ]
    if len(found) != 1:
        choices = ", ".join(repr(table.header[index]) for index in assignments) or "none"
        raise CourseError(
            f"{path} has {len(found) or 'no'} columns for {title!r}. Choose one with --column. "
            f"Its assignments are: {choices}."
        )
    [column], id_column = found, table.column("ID") or 0
    names = _columns(table, ("LastName", "FirstName", "Student")) or [0]
    if names == [id_column]:
        raise CourseError(f"{path} has no column Student, without which Canvas imports nothing.")
    logins = _columns(table, _CANVAS_LOGINS)
    people: list[Person] = []
    out_of, preamble = None, []
    for index, row in enumerate(table.rows):
        name, user = ", ".join(row[place].strip() for place in names), row[id_column].strip()
        # Whatever its label, the points row lies above the students and has no ID.
        above = not people and not user and parse_number(row[column]) is not None
        if above or "points possible" in plain_title(name):
            out_of, preamble = _maximum(path, table, index, column), [index]
        elif user and not _is_canvas_header(row, []):
            user = _canvas_id(path, table.row_numbers[index], user)
            closed = _CANVAS_CLOSED.get(plain_title(row[column]), "")
            people.append(Person(index, user, name, _logins(row, logins), closed=closed))
    kept = list(dict.fromkeys([*names, *_columns(table, _CANVAS_IDENTITY), column]))
    return Gradebook(CANVAS, table, column, out_of, people, kept, preamble)


def _moodle(path: Path, table: Table, title: str | None) -> Gradebook:
    """English headings are found by name. Translated ones are found by their usual places."""
    identifier = table.column("Identifier") or 0
    ids = {
        index: match
        for index, row in enumerate(table.rows)
        if (match := _PARTICIPANT.fullmatch(row[identifier]))
    }
    if not ids:
        raise CourseError(f"{path} lists no participants.")

    def place(heading: str, usual: int) -> int:
        found = table.column(heading)
        return usual if found is None else found

    # The grade precedes the maximum grade, which is the last column to hold one number throughout.
    values = [
        {parse_number(table.rows[index][column]) for index in ids}
        for column in range(len(table.header))
    ]
    constant = [index for index, found in enumerate(values) if len(found) == 1 and all(found)]
    column = place(title or "Grade", constant[-1] - 1 if constant and not title else -1)
    if column < 0:
        raise CourseError(f"{path} has no column {title or 'Grade'!r}. Choose one with --column.")
    maximum = place("Maximum grade", column + 1)
    if maximum not in constant:
        raise CourseError(
            f"{path} needs the maximum grade after {table.header[column]!r}, as the same plain "
            "number in every row. The assignment must be graded in points."
        )
    english = table.column("Identifier") is not None and table.column("Grade") is not None
    # Between the name and the grade come any ids, the status, and perhaps a group and a marker.
    # After the maximum come whether the grade can be changed, two dates, and the comments.
    name, status = place("Full name", identifier if english else 1), place("Status", column - 1)
    logins = _columns(table, _MOODLE_LOGINS) or ([] if english else list(range(2, status)))
    group = table.column("Group") if english else column - 1
    changeable = place("Grade can be changed", maximum + (not english))
    modified, comments = _moodle_last_columns(path, table, None if english else maximum)
    people = []
    for index, participant in ids.items():
        row = table.rows[index]
        statuses = row[status] if english else " ".join(row[min(2, status) : column])
        locked = _MOODLE_NO.fullmatch(row[changeable])
        people.append(
            Person(
                index,
                participant["id"],
                row[name].strip(),
                _logins(row, logins),
                group="" if group is None else row[group].strip(),
                late=bool(re.search(r"\blate\b", row[status], re.IGNORECASE)),
                draft=bool(_MOODLE_DRAFT.search(statuses)),
                closed="their grade is locked in Moodle" if locked else "",
            )
        )
    unread = "The worksheet is not in English, so check late work, drafts and locks in Moodle."
    return Gradebook(
        MOODLE,
        table,
        column,
        _maximum(path, table, min(ids), maximum),
        people,
        kept=[identifier, column, modified, *([] if comments is None else [comments])],
        comments_column=comments,
        placeholder=ids[min(ids)]["word"],
        remarks=[] if english else [unread],
    )


def _moodle_last_columns(path: Path, table: Table, maximum: int | None) -> tuple[int, int | None]:
    """The columns of the grade's date and of the comments: by name, or counted from the maximum."""
    modified, comments = table.column("Last modified (grade)"), table.column("Feedback comments")
    if modified is None and maximum is not None:
        # The submission's date, the text entry if there is one, then the grade's date.
        dates = [
            index
            for index in range(maximum + 2, len(table.header))
            if all(re.fullmatch(r"\s*-\s*|.*\d[:.]\d\d.*", row[index]) for row in table.rows)
        ]
        if len(dates) > 1:
            modified = dates[-1]
            comments = modified + 1 if modified + 2 == len(table.header) else None
    if modified is None:
        raise CourseError(
            f"{path} has no column 'Last modified (grade)', without which Moodle imports nothing. "
            "Download the grading worksheet again."
        )
    return modified, comments


def _columns(table: Table, titles: Iterable[str]) -> list[int]:
    return [index for title in titles if (index := table.column(title)) is not None]


def _logins(row: list[str], columns: Iterable[int]) -> frozenset[str]:
    return frozenset(row[column].strip() for column in columns) - {""}


def _maximum(path: Path, table: Table, row: int, column: int) -> float | None:
    cell = table.rows[row][column].strip()
    if cell and (parse_number(cell) is None or re.fullmatch(r"[1-9],000", cell)):
        raise CourseError(
            f"{path}, row {table.row_numbers[row]}: the maximum grade {cell!r} should be a plain "
            "number, without a thousands separator."
        )
    return parse_number(cell)
