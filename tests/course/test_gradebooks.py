"""Zips and gradebooks as Canvas, Moodle and Excel write them."""

import csv
import io
import zipfile

import pytest
from support.course import Course, read_rows

from priorlab.course import CourseError, uploads
from priorlab.course.gradebook import read_gradebook
from priorlab.course.result import Result
from priorlab.course.uploads import Upload

COLUMN = "Problem set 1 (501)"
CANVAS_TEXT = f"""\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (500),{COLUMN},Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,14.00,(read only)
"É, Student",101,00071,student-1,A,4.50,,90.00
"B, Student",102,00072,student-2,A,3.00,,60.00
"C, Student",103,00073,student-3,A,,,
"D, Student",104,00074,student-4,A,,EX,
"F, Student",105,00075,student-5,A,,,
"""
MOODLE_TEXT = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 11,Student É,student-1@example.org,Submitted for grading,,14.00,Yes,-,-,
Participant 12,Student B,student-2@example.org,Submitted for grading - 2 hours late,,14.00,Yes,-,-,
Participant 13,Student C,student-3@example.org,Submitted for grading,,14.00,Yes,-,-,
"""
GERMAN_TEXT = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,"
    "Zuletzt geändert,Zuletzt bewertet,Feedback\n"
) + MOODLE_TEXT.partition("\n")[2].replace("Participant ", "Teilnehmer/in")
CANVAS, MOODLE, GERMAN = (
    list(csv.reader(text.splitlines())) for text in (CANVAS_TEXT, MOODLE_TEXT, GERMAN_TEXT)
)


def save(path, rows, delimiter=",", encoding="utf-8", above=""):
    if delimiter == ";":
        rows = [[c.replace(".", ",") if c[:1].isdigit() else c for c in row] for row in rows]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    path.write_bytes((above + buffer.getvalue()).encode(encoding))
    return path


def test_canvas_from_zip_to_gradebook(course):
    partly = course.solved("00072")
    del partly["cells"][-1]
    source = course.zip(
        {
            "é_student_101_9001_ps1.ipynb": course.solved("student-1"),
            "é_student_101_9002_figure.pdf": b"%PDF",
            "bstudent_LATE_102_9003_ps_1_2-1.ipynb": partly,
            "cstudent_103_9004_ps1.ipynb": course.solved("student-5"),
            "dstudent_104_9005_ps1.ipynb": course.solved("student-4"),
            "gstudent_107_9006_ps1.ipynb": course.solved("student-7"),
            "__MACOSX/._ps1.ipynb": b"",
        }
    )
    export = save(course.folder / "export.csv", CANVAS)
    before = export.read_bytes()
    rows = course.grade("--gradebook", export, source=source)
    assert len(rows) == 5
    assert rows["00072"]["notes"] == "late; repeated upload"
    assert rows["student-5"]["reasons"] == "the id is not the uploader's"
    assert rows["student-7"]["reasons"] == "the uploader is not in the gradebook"
    filled = read_rows(course.out / "gradebook.csv")
    assert [row.pop(COLUMN) for row in filled] == ["14.00", "14", "10"]
    assert [list(row.values()) for row in filled] == [row[:5] for row in CANVAS[2:5]]
    assert "as they are excused: D, Student" in course.outcome.output
    assert "scaled" in course.outcome.output
    assert export.read_bytes() == before


@pytest.mark.parametrize("layout", ["file/", "file_/", "file_"])
def test_moodle_from_zip_to_worksheet(course, layout):
    source = course.zip(
        {
            f"Student É_11_assignsubmission_{layout}ps1.ipynb": course.solved("student-1"),
            f"Student B_12_assignsubmission_{layout}ps1.ipynb": course.blank(
                "student-2@example.org"
            ),
            f"Student C_13_assignsubmission_{layout}ps1.pdf": b"%PDF",
        }
    )
    rows = course.grade("--gradebook", save(course.folder / "export.csv", MOODLE), source=source)
    assert rows["student-2@example.org"]["notes"] == "late"
    assert rows["Student C"]["status"] == "needs review"
    filled = read_rows(course.out / "gradebook.csv")
    assert [row["Grade"] for row in filled] == ["14", "0"]
    assert filled[0]["Last modified (grade)"] == "-"


def test_a_plain_folder_is_matched_by_the_ids_in_its_notebooks(course):
    for student in ("71", "student-2", "00072", "student-9"):
        course.hand_in(f"{student}.ipynb", course.solved(student))
    rows = course.grade("--gradebook", save(course.inbox / "export.csv", CANVAS))
    assert "used 2 times" in rows["00072"]["reasons"]
    assert "matches 0 students" in rows["student-9"]["reasons"]
    assert [row[COLUMN] for row in read_rows(course.out / "gradebook.csv")[1:]] == ["14"]


def test_of_several_notebooks_the_latest_counts_unless_it_is_worse(tmp_path):
    course = Course(tmp_path, ["scale-median"])
    files = {
        "a_101_9_ps1.ipynb": course.blank("a"),
        "a_101_10_ps1.ipynb": course.solved("a"),
        "b_102_11_ps1.ipynb": course.solved("b"),
        "b_102_12_ps1.ipynb": course.blank("b"),
        "c_103_13_ps1.ipynb": course.blank("c"),
        "c_103_14_answers.pdf": b"%PDF",
    }
    rows = course.grade(source=course.zip(files))
    assert [(r["status"], r["score"]) for r in rows.values()] == [
        ("graded", "1"),
        ("needs review", "1"),
        ("needs review", ""),
    ]
    assert "repeated upload" in rows["a"]["notes"]
    assert "Ids were not compared" in course.outcome.output


@pytest.mark.parametrize(
    ("rows", "column"), [(CANVAS, COLUMN), (MOODLE, "Grade"), (GERMAN, "Bewertung")]
)
@pytest.mark.parametrize(
    "style",
    [
        {},
        {"encoding": "utf-8-sig"},
        {"encoding": "cp1252", "delimiter": ";"},
        {"encoding": "utf-16", "delimiter": "\t"},
        {"delimiter": ";", "above": "sep=;\r\nMarks;;;;;;\r\n\r\n"},
    ],
)
def test_every_way_of_saving_gives_the_same_marks(tmp_path, rows, column, style):
    book = read_gradebook(save(tmp_path / "in.csv", rows, **style), "Problem set 1")
    book.write(tmp_path / "out.csv", [Result(Upload("a"), "student-1", marks={"x": 2.25})], 7)
    delimiter = style.get("delimiter", ",")
    # Canvas reads no tabs.
    row = read_rows(
        tmp_path / "out.csv", delimiter.replace("\t", ",") if rows is CANVAS else delimiter
    )[-1]
    assert next(iter(row.values())) in ("É, Student", "Participant 11", "Teilnehmer/in11")
    assert row[column] == ("4,5" if delimiter == ";" else "4.5")


def test_the_maximum_is_found_under_any_label_and_its_absence_is_reported(tmp_path):
    rows = [CANVAS[0], ["Punkte", *CANVAS[2][1:]], *CANVAS[3:]]
    assert read_gradebook(save(tmp_path / "a.csv", rows), "Problem set 1").out_of == 14
    del rows[1]
    book = read_gradebook(save(tmp_path / "a.csv", rows), "Problem set 1")
    assert "no maximum" in book.write(tmp_path / "out.csv", [], 7)[0]


def test_a_workbook_is_refused_by_name(course):
    with pytest.raises(CourseError, match="Save a workbook as CSV"):
        read_gradebook(course.zip({"xl/workbook.xml": b"<workbook/>"}), "Problem set 1")


def test_a_number_in_the_issued_name_is_no_repeated_upload(course):
    source = course.zip({"a_101_1_set-1.ipynb": b"", "b_102_2_set-1-1.ipynb": b""})
    with uploads.open_uploads(source, "set-1", ignore=[]) as found:
        assert [upload.notes for upload, _ in found] == [(), ("repeated upload",)]


def test_moodle_columns_may_be_reordered(tmp_path):
    usual = read_gradebook(save(tmp_path / "a.csv", MOODLE), "")
    moved = read_gradebook(save(tmp_path / "b.csv", [row[::-1] for row in MOODLE]), "")
    assert (moved.people, moved.out_of) == (usual.people, 14)
    assert moved.table.header[moved.column] == "Grade"


def test_the_column_is_never_guessed(tmp_path):
    path = save(tmp_path / "in.csv", CANVAS)
    with pytest.raises(CourseError, match=r"--column.*Quiz \(500\)"):
        read_gradebook(path, "Homework")
    assert read_gradebook(path, "Homework", "quiz").out_of == 5


@pytest.mark.parametrize(
    ("rows", "message"),
    [([["name", "mark"], ["a", "1"]], "neither"), ([*CANVAS, CANVAS[-1]], "repeats the id 105")],
)
def test_a_faulty_gradebook_is_refused(tmp_path, rows, message):
    with pytest.raises(CourseError, match=message):
        read_gradebook(save(tmp_path / "in.csv", rows), "Problem set 1")


@pytest.mark.parametrize("name", ["../a.ipynb", "/a.ipynb", "b\\..\\..\\a.ipynb", "C:/a.ipynb"])
def test_a_zip_with_an_escaping_path_is_refused(course, name):
    outcome = course.run(source=course.zip({name: b"{}"}))
    assert outcome.exit_code == 1
    assert "leads out of it" in outcome.output


def test_sizes_are_limited(course, monkeypatch):
    source = course.zip({"big.ipynb": b" " * 2000})
    monkeypatch.setattr(uploads, "MAX_FILE_BYTES", 1000)
    assert "larger than" in course.grade(source=source)["big.ipynb"]["reasons"]
    monkeypatch.setattr(uploads, "MAX_ZIP_BYTES", 1000)
    assert "unpacks to more than" in course.run(source=source).output


def test_damaged_zips(course):
    source = course.folder / "damaged.zip"
    with zipfile.ZipFile(source, "w") as archive:
        archive.writestr("a.ipynb", "contents")
    source.write_bytes(source.read_bytes().replace(b"contents", b"changed!"))
    assert "damaged" in course.grade(source=source)["a.ipynb"]["reasons"]
    source.write_bytes(source.read_bytes()[:40])
    assert "complete zip" in course.run(source=source).output
