"""Whatever is graded into a folder of marks, and in whatever order, nothing there is lost."""

import shutil

import pytest
from support.course import Course, answer_cell, enter, priorlab, read_rows

from priorlab.course.archive import Filed, current, updated
from priorlab.course.uploads import Upload, Uploader


def class_after(*runs):
    """Each run is "source: file ...". A file is name/id/contents; @ has a known uploader."""
    files = []
    for number, run in enumerate(runs):
        source, _, listed = run.partition(":")
        seen, batch = {file.checksum: file.since for file in files}, []
        for name, student, contents in (item.split("/") for item in listed.split()):
            uploader = Uploader("Moodle", student, "") if name == "@" else None
            since = seen.get(contents, number)
            batch.append(Filed(Upload(name, uploader), contents, student, source, since))
        files = updated(files, batch)
    return " ".join(sorted(file.checksum for file in current(files)))


CLASS, DOWNLOAD = "in: a/a/A b/b/B", "zip: @/a/A @/b/B"


@pytest.mark.parametrize(
    ("runs", "members"),
    [
        ([CLASS, "late: c/c/C"], "A B C"),
        ([CLASS, "late: c/c/C", CLASS], "A B C"),
        ([CLASS, "in: c/c/C"], "A B C"),
        ([CLASS, "late: ps1/c/C", "late: ps1/d/D"], "A B C D"),
        # Files are renamed, mended, removed or moved.
        ([CLASS, "in: renamed/a/A b/b/B2"], "A B2"),
        ([CLASS, "in: a/a/A"], "A"),
        ([CLASS, "moved: a/a/A b/b/B"], "A B"),
        ([CLASS, "late: scan//P", "late: scan//Q"], "A B Q"),
        ([CLASS, "late: scan//P", "later: scan//Q"], "A B P Q"),
        ([CLASS, "late: c//C", "late: c/c/C2"], "A B C2"),
        # Later work stays, even when the earlier is graded again.
        ([CLASS, "late: a/a/A2", CLASS], "A2 B"),
        ([DOWNLOAD, "late: @/a/A2", DOWNLOAD], "A2 B"),
        ([DOWNLOAD, "zip: @/a/A2"], "A2 B"),
        ([DOWNLOAD, "late: copy/a/A"], "A B"),
        # Both stay, to be reviewed: the id may be a slip.
        ([CLASS, "late: c/a/C"], "A B C"),
    ],
)
def test_who_is_in_the_class(runs, members):
    assert class_after(*runs) == members


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path, ["scale-median", "scale-bounds"])
    course.hand_in("a.ipynb", course.solved("a"))
    return course


def test_a_late_file_joins_the_class(course):
    course.grade()
    enter(course.out / "written.csv", "a", mark="2")
    course.hand_in("../late/b.ipynb", course.solved("b"))
    shutil.rmtree(course.inbox)
    rows = course.grade(source=course.folder / "late" / "b.ipynb")
    assert {name: row["score"] for name, row in rows.items()} == {"a": "3", "b": "1"}
    assert all((course.out / row["feedback"]).exists() for row in rows.values())
    assert list(course.grade("--fresh", source=course.folder / "late")) == ["b"]


def test_the_instructors_own_files_are_kept(course):
    (course.out / "feedback").mkdir(parents=True)
    for name in ("grades.csv", "summary.html", "feedback/a.html"):
        (course.out / name).write_text(f"my {name}", encoding="utf-8")
    course.grade()
    assert "grades.kept-1.csv" in course.outcome.output
    course.grade()
    kept = sorted(path.read_text(encoding="utf-8") for path in course.out.rglob("*.kept-*"))
    assert kept == ["my feedback/a.html", "my grades.csv", "my summary.html"]


def test_a_run_without_the_export_keeps_the_old_imports_under_other_names(course):
    export = course.folder / "export.csv"
    export.write_text("Student,ID,SIS Login ID,Section,Problem set 1 (5)\nA,7,a,S,\n", "utf-8")

    def imports():
        return {path.name: path.read_bytes() for path in course.out.glob("gradebook*")}

    course.grade("--gradebook", export)
    first = imports()
    enter(course.out / "written.csv", "a", mark="2")
    course.grade()
    outdated = {
        "gradebook.outdated-1.csv": first["gradebook.csv"],
        "gradebook-provisional.outdated-1.csv": first["gradebook-provisional.csv"],
    }
    assert imports() == outdated
    assert all(name in course.outcome.output for name in outdated)

    course.grade("--gradebook", export)
    assert read_rows(course.out / "gradebook.csv")[0]["Problem set 1 (5)"] == "3"
    (course.out / "gradebook.csv").write_bytes(b"edited")
    for _ in range(2):
        course.grade()
        assert imports() == outdated | {"gradebook.outdated-2.csv": b"edited"}


@pytest.mark.parametrize("in_format_1", [False, True])
def test_a_second_assignment_is_refused(course, in_format_1):
    course.grade()
    if in_format_1:
        shutil.rmtree(course.out / ".priorlab-class")
    before = (course.out / "grades.csv").read_bytes()
    other = course.folder / "ps2.toml"
    other.write_text('title = "Two"\nexercises = ["scale-factor"]', encoding="utf-8")
    outcome = priorlab("grade", other, course.inbox, "--out", course.out)
    assert outcome.exit_code == 1
    assert "Choose another --out" in outcome.output
    assert (course.out / "grades.csv").read_bytes() == before


def test_a_late_file_cannot_replace_a_class_that_format_1_did_not_keep(course):
    course.grade()
    shutil.rmtree(course.out / ".priorlab-class")
    course.hand_in("../late/b.ipynb", course.solved("b"))
    assert "Grade the whole class" in course.run(source=course.folder / "late").output
    assert [row["student"] for row in read_rows(course.out / "grades.csv")] == ["a"]


def test_a_review_is_of_one_file(tmp_path):
    course = Course(tmp_path)
    course.hand_in("scan.pdf", b"%PDF first")
    course.grade()
    enter(course.out / "review.csv", "scan.pdf", mark="3")
    assert course.grade()["scan.pdf"]["score"] == "3"
    course.hand_in("scan.pdf", b"%PDF second")
    assert course.grade()["scan.pdf"]["status"] == "needs review"
    assert [row["mark"] for row in read_rows(course.out / "review.csv")] == ["3", ""]


@pytest.mark.parametrize("decision", ["accept", "adjust"])
def test_one_decision_settles_a_list_that_was_mended_after_issue(tmp_path, decision):
    course = Course(tmp_path, ["scale-median", "own-decades"])
    for student in "ab":
        course.hand_in(f"{student}.ipynb", course.solved(student))
    wrong = course.solved("c")
    answer_cell(wrong, "own-decades")["source"] = "own_decades = 1"
    course.hand_in("c.ipynb", wrong)
    private = course.folder / "own.py"
    private.write_text(private.read_text("utf-8").replace("200, 900", "20, 90"), encoding="utf-8")

    rows = course.grade().values()
    assert {(row["status"], row["scale-median"], row["own-decades"]) for row in rows} == {
        ("awaiting marking", "1", "")
    }
    assert not (course.out / "review.csv").exists()
    if decision == "accept":
        [line] = [text for text in course.outcome.output.splitlines() if "accept_numbers" in text]
        path, text = course.path, line[line.index("accept_numbers") :]
    else:
        path, text = course.out / "adjustments.csv", "everyone,own-decades,100%,,Our slip"
    with path.open("a", encoding="utf-8") as stream:
        stream.write(text)
    rows = course.grade().values()
    assert {row["status"] for row in rows} == {"graded"}
    assert [row["score"] for row in rows] == ["3", "3", "1" if decision == "accept" else "3"]


@pytest.mark.parametrize(("second", "students"), [("c_2027_01_05", "abc"), ("ps_2027_01_05", "ac")])
def test_a_dated_file_never_displaces_another_in_silence(course, second, students):
    course.grade()
    for name, student in (("ps_2027_01_04", "b"), (second, "c")):
        course.hand_in(f"../{name}.ipynb", course.solved(student))
        rows = course.grade(source=course.folder / f"{name}.ipynb")
    assert "".join(rows) == students
    assert ("No longer in the class: ps_2027_01_04" in course.outcome.output) == ("b" not in rows)


def test_a_review_outlasts_its_reason(tmp_path):
    course = Course(tmp_path, ["scale-median"])
    for name in ("a", "copy"):
        course.hand_in(f"{name}.ipynb", course.solved("a"))
    course.grade()
    enter(course.out / "review.csv", "a", mark="0", comment="Shared")
    (course.inbox / "copy.ipynb").unlink()
    row = course.grade()["a"]
    assert (row["status"], row["score"]) == ("reviewed", "0")
    assert "review.csv stands" in row["notes"]


def test_anonymous_marks_survive_a_download_with_names(course):
    course.grade(source=course.zip({"anon_x7Q_901_ps1.ipynb": course.solved("a")}))
    enter(course.out / "written.csv", "a", mark="2")
    named = {"ann_1_901_ps1.ipynb": course.solved("a"), "bo_2_902_ps1.ipynb": course.solved("b")}
    rows = course.grade(source=course.zip(named))
    assert [(row["status"], row["score"]) for row in rows.values()] == [
        ("graded", "3"),
        ("awaiting marking", "1"),
    ]
