"""Regrades, penalties and dropped questions."""

import pytest
from bs4 import BeautifulSoup
from support.course import Course, answer_cell, enter

from priorlab.course import CourseError
from priorlab.course.adjustments import Adjustments
from priorlab.course.gradebook import read_gradebook
from priorlab.course.result import Result
from priorlab.course.roll import reconcile
from priorlab.course.upload_names import identify
from priorlab.course.uploads import Upload, Uploader

HEADER = "student,exercise,set,add,reason\n"
EXPORT = "Student,ID,SIS Login ID,Section,Set (5)\nAda,101,s1,A,\nBo,102,s2,A,\n"
ADA, BO = "ada_101_1_ps1.ipynb", "bo_102_2_ps1.ipynb"


@pytest.fixture
def course(tmp_path):
    """Worth 1, 2 and 3 points."""
    return Course(tmp_path, ["scale-median", "own-decades", "scale-bounds"])


def student(name, median=1, decades=0, essay=2, **fields):
    marks = {"scale-median": median, "own-decades": decades, "scale-bounds": essay}
    upload = Upload(f"{name}.ipynb", Uploader("Canvas", name, f"Ada {name}"))
    return Result(upload, name, marks=marks, written={"scale-bounds": "Text."}, **fields)


def adjust(course, text, results, encoding="utf-8"):
    path = course.folder / "adjustments.csv"
    path.write_text(text, encoding=encoding)
    return Adjustments(path, course.assignment).apply(results)


@pytest.mark.parametrize(
    ("rows", "scores"),
    [
        ("007,own-decades,2,,regrade", [5, 3]),
        ("7,own_decades,,0.5,regrade", [3.5, 3]),
        ("ADA 007,Total,,-1,late", [2, 3]),
        ("b.ipynb,total,,-10%,late", [3, 2.4]),
        ("b,total,,-6,very late", [3, 0]),
        ("b,scale-bounds,,3,bonus", [3, 4]),
        ("Everyone,own-decades,100%,,dropped", [5, 5]),
        ("b,own-decades,0,,copied\neveryone,own-decades,2,,dropped", [5, 3]),
        ("b,total,,-1,late\nb,total,5,,oral exam\neveryone,total,,1,goodwill", [4, 4]),
        ("b,total,,-1,late\neveryone,own-decades,2,,dropped", [5, 4]),
    ],
)
def test_adjustments_in_any_order(course, rows, scores):
    for lines in (rows.splitlines(), rows.splitlines()[::-1]):
        results = [student("007"), student("b")]
        assert adjust(course, HEADER + "\n".join(lines), results) == []
        assert [result.score for result in results] == scores


def test_a_sheet_as_a_spreadsheet_saves_it(course):
    results = [student("a")]
    text = "Changes;;;;\n\nReason;Student;Exercise;Add;Set;By\nen été;a;total;-0,5;;me\n;;;;;\n"
    adjust(course, text, results, "cp1252")
    assert (results[0].score, results[0].adjustments[0].reason) == (2.5, "en été")


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("c,total,,-1,late", "no submission is from 'c'"),
        (",total,,-1,late", "or everyone"),
        ("a,scale-medain,1,,regrade", "not one of scale-median"),
        ("a,total,1,1,both", "either set or add"),
        ("a,total,,one,late", "not a number"),
        ("a,scale-median,2,,regrade", "from 0 to 1"),
        ("a,total,-1,,late", "from 0 to 6"),
        ("a,total,,-1,", "give a reason"),
        ("a,total,,-1,5,late", "comma unquoted"),
        ("a,total,1,,one\na,total,2,,other", "sets the same mark differently"),
        ("twin,total,,-1,late", "Give the name or the file"),
    ],
)
def test_a_row_that_cannot_be_followed_is_refused(course, row, words):
    with pytest.raises(CourseError, match=r"adjustments\.csv, row \d") as refusal:
        adjust(course, HEADER + row, [student("a"), student("twin"), student("TWIN")])
    assert words in str(refusal.value)


def handed_in(course, typed_ids, with_export=True):
    """Results by file, each of 1 mark, given {file: the id typed in it}."""
    (course.folder / "export.csv").write_text(EXPORT, encoding="utf-8")
    book = read_gradebook(course.folder / "export.csv", "Set") if with_export else None
    files = [
        Result(*identify([name], "ps1"), typed, fingerprint=name, marks={"scale-median": 1})
        for name, typed in typed_ids.items()
    ]
    reconcile(files, book)
    return files


@pytest.mark.parametrize(
    "typed_ids",
    [
        {ADA: "", BO: "s1"},
        {ADA: "101", BO: "s1"},
        {ADA: "slip", BO: "S1"},
        {BO: "s1"},
        {"ada.ipynb": "101", "bo.ipynb": "s1"},
    ],
)
def test_an_id_that_may_be_borrowed_names_nobody(course, typed_ids):
    results = handed_in(course, typed_ids)
    with pytest.raises(CourseError, match=r"row 2: 's1' is typed in bo.*Give the name or the file"):
        adjust(course, HEADER + "s1,total,5,,oral exam", results)
    assert adjust(course, f"{HEADER}{results[-1].upload.path},total,5,,oral exam", results) == []
    assert [result.total for result in results] == [1] * (len(results) - 1) + [5]


@pytest.mark.parametrize(
    ("typed_ids", "with_export", "named", "is_reported"),
    [
        ({ADA: "", BO: "s1"}, False, "s1", True),
        ({"ada.ipynb": "", "bo.ipynb": "s1"}, True, "s1", True),
        ({ADA: "", BO: "s1"}, True, "Bo", False),
        ({ADA: "", BO: "s1"}, False, "Bo", False),
        ({ADA: "", BO: "s2"}, True, "s2", False),
        ({ADA: "s1", BO: "slip"}, True, "slip", False),
    ],
)
def test_an_id_that_nothing_confirms_is_reported_while_a_file_has_none(
    course, typed_ids, with_export, named, is_reported
):
    ada, bo = handed_in(course, typed_ids, with_export)
    report = "".join(adjust(course, f"{HEADER}{named},total,5,,oral exam", [ada, bo]))
    assert (ada.total, bo.total) == (1, 5)
    assert bool(report) == is_reported
    assert (f"to {bo.upload.path}" in report and ada.upload.path in report) == is_reported


def test_only_a_mark_that_is_set_makes_a_score_final(course):
    results = [student(name, essay=None) for name in "abcd"]
    results[3].reasons.append("doubtful")
    rows = "a,scale-bounds,,1,r\nb,scale-bounds,1,,r\nc,total,4,,r\nd,total,,-1,r"
    adjust(course, HEADER + rows, results)
    assert [(result.status, result.score) for result in results] == [
        ("awaiting marking", 1),
        ("graded", 2),
        ("graded", 4),
        ("needs review", None),
    ]


def test_a_review_and_an_adjustment_never_count_an_exercise_twice(course):
    confirmed, raised = (
        student(name, reasons=["doubtful"], reviewed_score=mark)
        for name, mark in (("a", 1), ("b", 3))
    )
    [message] = adjust(course, HEADER + "everyone,own-decades,2,,dropped", [confirmed, raised])
    assert (confirmed.score, raised.score) == (5, 5)
    assert "not applied to b" in message


def test_the_reasons_show_and_every_page_adds_up(course):
    course.hand_in("a.ipynb", course.solved("a"))
    doubtful = course.solved("b")
    answer_cell(doubtful, "scale-median")["source"] += "\nscale_median = 3"
    course.hand_in("b.ipynb", doubtful)
    course.hand_in("c.pdf", b"%PDF")
    course.grade()
    for name in "ab":
        enter(course.out / "written.csv", name, mark="2")
    enter(course.out / "review.csv", "b", mark="2")
    enter(course.out / "review.csv", "c.pdf", mark="4")
    with (course.out / "adjustments.csv").open("a", encoding="utf-8") as sheet:
        sheet.write("everyone,total,,-0.5,A day <b>late</b>\na,scale-bounds,,1,On appeal\n")
    rows = course.grade()
    assert [row["score"] for row in rows.values()] == ["5.5", "3.5", "3.5"]
    for row in rows.values():
        columns = [*course.exercises, "review", "adjustment"]
        assert sum(float(row[name] or 0) for name in columns) == float(row["score"])
        page = BeautifulSoup((course.out / row["feedback"]).read_bytes(), "html.parser")
        lines = page.select(".marks tr")[1:]
        *marks, total = (float(line.select(".count")[0].text.replace("−", "-")) for line in lines)
        assert sum(marks) == total == float(row["score"])
        assert "A day <b>late</b>" in page.text
        assert ("On appeal" in page.text) == (row["student"] == "a")
