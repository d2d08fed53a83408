"""From a course system's downloads to what it does with our files."""

import csv
import json

import nbformat
import pytest
from bs4 import BeautifulSoup
from support.course import Course, answer_cell, read_rows
from support.course_systems import Canvas, Moodle

from priorlab.course import CourseError
from priorlab.course.gradebook import read_gradebook
from priorlab.course.marking_sheet import row_key
from priorlab.course.result import Result
from priorlab.course.roll import reconcile
from priorlab.course.upload_names import identify
from priorlab.course.uploads import open_uploads

COLUMN, QUIZ = "Problem set 1 (501)", "Quiz (500)"
CANVAS = f"""\
Student,ID,SIS Login ID,Section,{QUIZ},{COLUMN},Final Score
    Points Possible,,,,5.00,1.00,(read only)
"Núñez, Ana",101,student-1,A,1,,20
"O'Neil, Bo",102,student-2,A,2,,40
"Chen, Cy",103,student-3,A,3,,60
"Das, Di",104,student-4,A,4,N/A,80
"""
GROUPS = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
Ana Núñez,101,,student-1,A,Team 7,55,
Bo O'Neil,102,,student-2,A,Team 7,55,
Cy Chen,103,,student-3,A,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 11,Ana Núñez,student-1@example.org,Submitted for grading,,10.00,Yes,-,-,Stale
Participant 12,Bo O'Neil,student-2@example.org,Draft (not submitted),,10.00,Yes,-,-,
Participant 13,Cy Chen,student-3@example.org,Submitted for grading,,10.00,No,-,-,
Participant 14,Di Das,student-4@example.org,No submission,,10.00,Yes,-,-,Stale
"""
MOODLE_GROUPS = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade)
Participant 11,Ana Núñez,student-1@example.org,Submitted for grading,Team_B,,1.00,Yes,-,-
Participant 12,Bo O'Neil,student-2@example.org,Submitted for grading,Team A,,1.00,Yes,-,-
Participant 13,Cy Chen,student-3@example.org,Submitted for grading,Team A,,1.00,Yes,-,-
"""
GERMAN_GROUPS = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
) + MOODLE_GROUPS.partition("\n")[2].replace("Participant ", "Teilnehmer/in")


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, ["scale-median"])


def saved(folder, text, name="export.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def enter_in_every_row(path, **cells):
    rows = [row | cells for row in read_rows(path)]
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def entered(folder, export, uploads, groups=None):
    """The results for full marks in each {file name: typed id}, and the rows that they fill."""
    roster = groups and saved(folder, groups, "groups.csv")
    book = read_gradebook(saved(folder, export), "Problem set 1", groups=roster)
    files = [
        Result(upload, typed, fingerprint=typed, marks={"x": 1})
        for upload, typed in zip(identify(list(uploads), "ps1"), uploads.values(), strict=True)
    ]
    results = reconcile(files, book)
    book.write(folder / "out.csv", [result for result in results if not result.reasons], 1)
    ids = [row.get("ID") or row.get("Identifier") for row in read_rows(folder / "out.csv")]
    return results, [cell[-2:] for cell in ids if cell]


def test_canvas_takes_our_marks_and_feedback_and_loses_nothing(course):
    source = course.zip(
        {
            "nezana_101_9001_my link.ipynb": course.solved("student-1"),
            "oneilbo_LATE_102_text.html": b"<p>See my email.</p>",
            "dasdi_104_9004_ps1.ipynb": course.solved("student-4"),
        }
    )
    rows = course.grade("--gradebook", saved(course.folder, CANVAS), source=source)
    assert rows["oneilbo"]["status"] == "needs review"
    assert rows["oneilbo"]["notes"] == "late; a text entry"
    assert "N/A" in course.outcome.output

    since_the_export = {user: {QUIZ: "5", COLUMN: "0.5"} for user in ("101", "102", "103", "104")}
    uploads = {"9001": ("101", "my link.ipynb"), "9004": ("104", "ps1.ipynb")}
    canvas = Canvas(since_the_export, uploads)
    canvas.import_gradebook(course.out / "gradebook.csv")
    assert [row[COLUMN] for row in canvas.grades.values()] == ["1", "0.5", "0.5", "0.5"]
    assert {row[QUIZ] for row in canvas.grades.values()} == {"5"}

    canvas.reupload(course.out / "feedback.zip")
    assert not canvas.ignored
    [(shown_as, contents)] = canvas.attached["101"]
    assert shown_as.endswith(".ipynb")
    notebook = nbformat.reads(contents.decode(), as_version=4)
    nbformat.validate(notebook)
    text = "".join(cell.source for cell in notebook.cells)
    assert "student-1" in text and "student-4" not in text
    assert "$" in text and "<math" not in text


def test_anonymous_work_is_known_by_its_typed_id_and_gets_its_feedback(course):
    source = course.zip(
        {
            "anon_a1B2c_9001_ps_1_2_x.ipynb": course.solved("student-1"),
            "LATE_anon_12345_9002_ps1.ipynb": course.solved("student-2"),
            "anon_zzzzz_link.html": b"<a>",
        }
    )
    rows = course.grade("--gradebook", saved(course.folder, CANVAS), source=source)
    assert (rows["student-2"]["status"], rows["student-2"]["notes"]) == ("graded", "late")
    assert rows["anon_zzzzz"]["notes"] == "a link entry"
    assert [row["ID"] for row in read_rows(course.out / "gradebook.csv")] == ["", "101", "102"]
    uploads = {"9001": ("101", "a.ipynb"), "9002": ("102", "b.ipynb")}
    canvas = Canvas(uploads=uploads, anonymous_ids={"a1B2c": "101", "12345": "102"})
    canvas.reupload(course.out / "feedback.zip")
    assert b"student-2" in canvas.attached["102"][0][1]
    assert not canvas.ignored


def test_feedback_that_canvas_would_drop_or_mislabel_is_named(course):
    source = course.zip({"a_101_9001_ps1.pdf": b"%PDF", "b_102_text.html": b"<p>"})
    course.grade(source=source)
    enter_in_every_row(course.out / "review.csv", mark="1")
    course.grade(source=source)
    assert not (course.out / "feedback.zip").exists()
    assert course.outcome.output.partition("send them yourself")[2].count(".html") == 2


def test_moodle_takes_provisional_then_final_marks_and_feedback(tmp_path):
    course = Course(tmp_path, ["scale-median", "scale-bounds"], "points = { scale-bounds = 1 }")
    names = {"11": "Ana Núñez", "12": "Bo ONeil", "13": "Cy Chen"}
    source = course.zip(
        {
            f"{name}_{number}_assignsubmission_file/ps1.ipynb": course.solved(
                f"student-{number[1]}"
            )
            for number, name in names.items()
        }
    )
    export = saved(tmp_path, MOODLE)
    rows = course.grade("--gradebook", export, source=source)
    assert rows["student-2"]["reasons"] == "it is a draft, which was never submitted"
    assert "locked in Moodle: Cy Chen" in course.outcome.output
    assert not (course.out / "feedback.zip").exists()
    moodle = Moodle(["11", "12", "13", "14"])
    moodle.comments["14"] = "Newer"
    moodle.upload_worksheet(course.out / "gradebook-provisional.csv")
    assert list(moodle.grades.values()) == ["5", "", "", ""]

    enter_in_every_row(course.out / "written.csv", mark="1", comment="Use x < 1 & <b>.")
    course.grade("--gradebook", export, source=source)
    assert "Allow updating records that have been modified" in course.outcome.output
    assert "replaces your feedback comments to: Ana Núñez." in course.outcome.output
    moodle.upload_worksheet(course.out / "gradebook.csv", allow_newer=True)
    assert list(moodle.grades.values()) == ["10", "", "", ""]
    assert "Use x < 1 & <b>." in BeautifulSoup(moodle.comments["11"], "html.parser").text
    assert moodle.comments["14"] == "Newer"
    moodle.upload_feedback(course.out / "feedback.zip")
    assert sorted(moodle.files) == ["11", "13"]
    assert "student-1" in moodle.files["11"]["feedback.html"]


def test_a_students_text_stays_text_in_the_notebook_for_canvas(tmp_path):
    course = Course(tmp_path, ["scale-bounds"])
    notebook = course.blank("a")
    essay = "$x<y$ <img src=x>\n\n```\n\n![a](b) $5 </div>\n```\n" + r"$\text{</div><img src=x>}$"
    answer_cell(notebook, "scale-bounds")["source"] = (
        f'scale_bounds = {essay!r}\nsheet.check("scale-bounds", scale_bounds)'
    )
    source = course.zip({"a_101_9001_ps1.ipynb": notebook})
    course.grade(source=source)
    enter_in_every_row(course.out / "written.csv", mark="1")
    course.grade(source=source)
    canvas = Canvas(uploads={"9001": ("101", "ps1.ipynb")})
    canvas.reupload(course.out / "feedback.zip")
    cell = json.loads(canvas.attached["101"][0][1])["cells"][-1]["source"]
    assert "\n" not in cell
    page = BeautifulSoup(cell, "html.parser")
    assert not page.img
    assert r"$x\lt y$ <img src=x>" in page.text and "![a](b) $5 </div>" in page.text


def test_every_member_of_a_moodle_group_gets_its_mark_and_feedback(course):
    # The group's id is also that of a participant outside it.
    source = course.zip({"Team A_11_assignsubmission_file/a.ipynb": course.solved("student-3")})
    course.grade("--gradebook", saved(course.folder, MOODLE_GROUPS), source=source)
    moodle = Moodle(["11", "12", "13"], groups={"11": ["12", "13"]})
    moodle.upload_worksheet(course.out / "gradebook.csv")
    moodle.upload_feedback(course.out / "feedback.zip")
    assert moodle.grades == {"11": "", "12": "1", "13": "1"}
    assert sorted(moodle.files) == ["12", "13"]


FILE = "_assignsubmission_file/ps1.ipynb"
BLIND = "Identifier,Status,Grade,Maximum grade,Last modified (grade)\nParticipant 11,Sent,,1,-\n"


@pytest.mark.parametrize(
    ("export", "groups", "uploads", "rows", "reason"),
    [
        (MOODLE_GROUPS, None, {f"Team B_12{FILE}": "student-1"}, ["11"], ""),
        (GERMAN_GROUPS, None, {f"Team A_11{FILE}": "student-2"}, ["12", "13"], ""),
        (MOODLE_GROUPS, None, {f"Team A_11{FILE}": "student-1"}, [], "member of the group"),
        (MOODLE, None, {f"Team A_11{FILE}": "student-1"}, [], "Group column"),
        (MOODLE_GROUPS, None, {f"Default group{FILE}": "student-1"}, [], "in no group"),
        (
            MOODLE_GROUPS,
            None,
            {f"Team A-Bo ONeil_12{FILE}": "student-2", f"Team A-Cy Chen_13{FILE}": "student-2"},
            ["12", "13"],
            "",
        ),
        (BLIND, None, {f"Participant_11{FILE}": "student-1"}, ["11"], ""),
        (CANVAS, GROUPS, {"team7_101_9001_ps1.ipynb": "student-2"}, ["01", "02"], ""),
        (CANVAS, GROUPS, {"chency_103_9001_ps1.ipynb": "student-3"}, ["03"], ""),
        (CANVAS, GROUPS, {"ps1.ipynb": "student-2"}, ["01", "02"], ""),
        (CANVAS, None, {"team7_101_9001_ps1.ipynb": "student-1"}, [], "--groups"),
        (CANVAS, None, {"nunezandco_101_9001_ps1.ipynb": "student-1"}, [], "--groups"),
        (CANVAS, None, {"núñezana_101_9001_ps1.ipynb": "student-1"}, ["01"], ""),
        (CANVAS, None, {"nunez--ana_101_9001_ps1.ipynb": "student-1"}, ["01"], ""),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_a_mark_reaches_the_right_rows_or_none(tmp_path, export, groups, uploads, rows, reason):
    results, filled = entered(tmp_path, export, uploads, groups)
    assert filled == rows
    assert reason in "".join(results[0].reasons)


def test_a_review_cannot_give_a_groups_mark_to_the_participant_with_its_id(tmp_path):
    [result], _ = entered(tmp_path, MOODLE, {f"Team A_11{FILE}": "student-1"})
    result.reviewed_score = 1
    notes = read_gradebook(tmp_path / "export.csv", "").write(tmp_path / "out.csv", [result], 1)
    assert not read_rows(tmp_path / "out.csv")
    assert "Matched to no row" in notes[0]


def test_canvas_may_split_the_names(tmp_path):
    export = CANVAS.replace("Student,", "LastName,FirstName,").replace('"', "")
    export = export.replace("Possible,", "Possible,,").replace("Section", " SECTION")
    assert entered(tmp_path, export, {"chency_103_1_a.ipynb": "student-3"})[1] == ["03"]
    canvas = Canvas({"103": {}})
    canvas.import_gradebook(tmp_path / "out.csv")
    assert canvas.grades == {"103": {COLUMN: "1"}}


@pytest.mark.parametrize(
    ("export", "groups", "message"),
    [
        ("Last Name,First Name,Username,PS 1 [Total Pts: 7] |1\n", None, "Blackboard"),
        (CANVAS, GROUPS + "Bo,102,,,,Team 8,,\n", "row 5: user 102 is already in 'Team 7'"),
        (CANVAS, "name,team\n", "canvas_user_id and group_name"),
        (f"ID,Section,{COLUMN}\n101,A,\n", None, "no column Student"),
        (MOODLE, GROUPS, "--groups is for Canvas"),
        (BLIND.replace("(grade)", ""), None, r"no column 'Last modified \(grade\)'"),
    ],
    ids=range(6),
)
def test_an_export_that_cannot_serve_is_refused(tmp_path, export, groups, message):
    with pytest.raises(CourseError, match=message):
        entered(tmp_path, export, {}, groups)


def test_blackboard_counts_the_last_attempt_and_passes_over_receipts(course):
    first, second = "attempt_2026-10-09-23-00-00", "attempt_2026-10-10-09-00-00"
    source = course.zip(
        {
            f"PS_1_20417_{first}.txt": b"Name: A",
            f"PS_1_20417_{first}_ps1.ipynb": course.blank("20417"),
            f"PS_1_20417_{second}.txt": b"Name: A",
            f"PS_1_20417_{second}_ps1.ipynb": course.solved("20417"),
            f"PS_1_b_c_{first}.txt": b"My answer is 3.",
        }
    )
    rows = course.grade(source=source)
    assert [(row["name"], row["status"], row["score"]) for row in rows.values()] == [
        ("PS_1_20417", "graded", "1"),
        ("PS_1_b_c", "needs review", ""),
    ]
    assert "Nothing is written for Blackboard" in course.outcome.output


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace_attempts_are_ordered_by_their_time(joint):
    times = ["Sep 30, 2026 1022 PM", "Oct 1, 2026 115 AM", "Oct 1, 2026 1005 AM"]
    paths = [f"10001-500001 - Ana Núñez - {time}{joint}ps1.ipynb" for time in times]
    *uploads, index = identify([*paths, "index.html"], "ps1")
    assert index is None
    assert {(item.uploader.id, item.uploader.name) for item in uploads} == {("10001", "Ana Núñez")}
    assert [item.order for item in uploads] == [202609302222, 202610010115, 202610011005]


@pytest.mark.parametrize(
    ("name", "uploader"),
    [("late/ps1.ipynb", None), ("late/a_101_9_ps1.pdf", "101"), (f"Bo_12{FILE}", "12")],
)
def test_one_file_alone_is_a_batch(course, name, uploader):
    course.hand_in(name, b"contents")
    with open_uploads(course.inbox / name, "ps1", ignore=[]) as [(upload, read)]:
        assert (upload.uploader and upload.uploader.id, read()) == (uploader, b"contents")


def test_a_later_notebook_without_an_id_is_not_dropped():
    earlier, later = identify(["a_101_1_ps1.ipynb", "a_101_2_ps1-1.ipynb"], "ps1")
    [result] = reconcile([Result(earlier, "a", "1"), Result(later, "", "2")], None)
    assert "may be newer" in result.reasons[0]
    [result] = reconcile([Result(earlier, "", "1"), Result(later, "a", "2")], None)
    assert not result.reasons


@pytest.mark.parametrize(
    "name", ["anon_a1B2c_9_a.ipynb", "PS_a_attempt_2026-10-10-09-00-00_a.ipynb"]
)
def test_a_mark_from_format_1_survives_its_uploader_becoming_known(tmp_path, name):
    course = Course(tmp_path, ["scale-bounds"])
    key = row_key(("ps1", ("id", "a"), "scale-bounds", "The argument of a."))
    course.out.mkdir()
    saved(course.out, f"key,out_of,mark,comment\n{key},3,2,\n", "written.csv")
    assert course.grade(source=course.zip({name: course.solved("a")}))["a"]["score"] == "2"


@pytest.mark.parametrize("typed", ["student-1", "STUDENT-1", "101"])
def test_a_mailed_file_that_rivals_an_upload_is_reviewed(tmp_path, typed):
    book = read_gradebook(saved(tmp_path, CANVAS), "Problem set 1")
    [upload], [mailed] = (identify([name], "ps1") for name in ("nunezana_101_7_a.ipynb", "b.ipynb"))
    files = [Result(upload, "student-1", fingerprint="a"), Result(mailed, typed, fingerprint="b")]
    assert [len(result.reasons) for result in reconcile(files, book)] == [1, 1]


@pytest.mark.parametrize(("name", "doubted"), [("annanna", False), ("team7", True)])
def test_a_surname_may_begin_the_given_name(tmp_path, name, doubted):
    export = saved(tmp_path, CANVAS.replace("Núñez, Ana", "Ann, Anna"))
    [upload] = identify([f"{name}_101_7_ps1.ipynb"], "ps1")
    [result] = reconcile([Result(upload, "student-1")], read_gradebook(export, "Problem set 1"))
    assert bool(result.reasons) == doubted


def test_a_mailed_file_is_named_as_missing_from_the_zip(course):
    course.grade(source=course.zip({"nunezana_101_7_ps1.ipynb": course.solved("student-1")}))
    course.hand_in("mailed.ipynb", course.solved("student-2"))
    course.grade()
    assert "send them yourself: feedback/student-2.html." in course.outcome.output
