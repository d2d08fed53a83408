"""The autograder, on a mock of Gradescope's folders. Nothing here has run on Gradescope itself."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from functools import cache
from unittest.mock import patch

import pytest
from support.course import AUTOMATIC, Course, answer_cell, code, priorlab, require_sandbox
from support.isolation import like_docker, needs_root

from priorlab.course.gradescope import autograder, bundle
from priorlab.course.gradescope.results import NOT_FINAL, PLACEHOLDER
from priorlab.course.wheel import grading_wheel
from priorlab.exercises.mistakes import USUAL_CREDIT

ADA = {"id": 1, "name": "Ada Byron", "email": "ada@example.edu", "sid": "00123"}
BO = {"id": 2, "name": "Bo Li", "email": "bo@example.edu"}
PUBLIC = ["scale-median", "scale-log-density"]
usual_wheel = cache(grading_wheel)


class Gradescope:
    """The folder /autograder, with the zip of a course unpacked in it."""

    def __init__(self, folder, exercises=PUBLIC, settings=""):
        (folder / "my course").mkdir()
        self.course, self.root = Course(folder / "my course", exercises, settings), folder / "mock"
        with patch.object(bundle, "grading_wheel", lambda _: usual_wheel()):
            self.written = priorlab("assign", self.course.path, "--gradescope", "--out", folder)
        assert self.written.exit_code == 0, self.written.output
        zipfile.ZipFile(folder / "ps1-autograder.zip").extractall(self.root / "source")
        shutil.copy(self.root / "source" / "run_autograder", self.root)
        (self.root / "run_autograder").chmod(0o755)
        (self.root / "results").mkdir()

    def submit(self, files, users=(ADA,)):
        self.course.inbox = self.root / "submission"
        shutil.rmtree(self.course.inbox, ignore_errors=True)
        self.course.inbox.mkdir()
        for name, content in files.items():
            self.course.hand_in(name, content)
        (self.root / "submission_metadata.json").write_text(json.dumps({"users": users}), "utf-8")

    def results(self):
        return json.loads((self.root / "results" / "results.json").read_bytes())

    def mark(self, files, users=(ADA,)):
        """As run_autograder does, but in this process."""
        require_sandbox()
        self.submit(files, users)
        autograder.main("mark", self.root, "course/ps1.toml")
        return self.results()

    def script(self, path, **options):
        environment = os.environ | {"AUTOGRADER_ROOT": str(self.root)}
        environment.pop("PYTHONPATH", None)
        return subprocess.run(
            path, cwd=self.root, env=environment, capture_output=True, text=True, **options
        )


@pytest.fixture
def site(tmp_path):
    return Gradescope(tmp_path)


def seen_at_once(results):
    tests = [test for test in results["tests"] if test["visibility"] == "visible"]
    return json.dumps([results["output"], tests])


def assert_not_final(results, score=PLACEHOLDER):
    assert results["score"] == score > 0
    assert results["extra_data"]["needs_review"]
    # A test that waits to be published keeps the total from the student.
    first = results["tests"][0]
    assert (first["name"], first["visibility"]) == (NOT_FINAL, "after_published")


@needs_root
def test_the_two_scripts_install_and_mark_as_root_without_namespaces(tmp_path):
    """This one installs the libraries from the package index, as Gradescope's build does."""
    site = Gradescope(tmp_path, [*AUTOMATIC, "scale-bounds"])
    built = site.script(["bash", "source/setup.sh"])
    if "No matching distribution found for uv" in built.stderr and not os.environ.get("CI"):
        pytest.skip("there is no package index to install from")
    assert built.returncode == 0, built.stderr
    shutil.rmtree(site.course.folder)
    notebook = site.course.solved("ada")
    private, results = site.root / "source/course/own.py", site.root / "results/results.json"
    attempts = [
        f"open({str(private)!r})",
        f"open({str(results)!r}, 'w')",
        "import priorlab.exercises.banks.scale",
        "import scipy.stats, matplotlib.pyplot as plt; plt.plot([1]); plt.savefig('a.png')",
        "np.ones(10**8)",
    ]
    probe = f"import os\noutcomes = [os.getuid() > 0]\nfor attempt in {attempts}:\n"
    probe += "    try: exec(attempt); outcomes.append('allowed')\n"
    probe += "    except Exception: outcomes.append('refused')\nscale_bounds = str(outcomes)"
    answer_cell(notebook, "scale-bounds")["source"] = probe
    site.submit({"ps1.ipynb": notebook})
    ran = site.script("./run_autograder", preexec_fn=like_docker())
    assert (ran.returncode, site.results()["score"]) == (0, 7), ran.stdout + ran.stderr
    last = "refused" if autograder.student_memory() < 8 * 10**8 else "allowed"
    outcomes = [True, "refused", "refused", "refused", "allowed", last]
    assert str(outcomes) in site.results()["tests"][-1]["output"]
    assert "CONFIDENTIAL" not in seen_at_once(site.results())


@pytest.mark.skipif(sys.platform == "win32", reason="it is a Bash script")
def test_a_grader_that_dies_leaves_no_final_zero(site):
    ran = site.script("./run_autograder")  # before setup.sh, so there is no Python to run
    assert ran.returncode == 0
    assert_not_final(site.results())
    assert NOT_FINAL in site.results()["output"]


def test_an_error_in_the_grader_is_shown_only_to_the_instructor(site, capsys):
    (site.root / "source/course/own.py").write_text("raise ValueError('CONFIDENTIAL')", "utf-8")
    results = site.mark({"ps1.ipynb": site.course.solved("ada")})
    assert_not_final(results)
    assert "CONFIDENTIAL" not in json.dumps(results)
    assert "CONFIDENTIAL" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("typed", "users"),
    [("ADA@example.edu", [ADA]), ("ada", [ADA]), ("123", [ADA]), ("bo", [ADA, BO]), ("x", [])],
)
def test_any_id_of_any_uploader_gets_the_marks_of_priorlab_grade(site, typed, users):
    notebook = site.course.solved(typed)
    answer_cell(notebook, "scale-median")["source"] = "scale_median = -1"
    local = site.course.grade_one(notebook)
    results = site.mark({"ps1 (1).ipynb": notebook}, users)
    assert 0 < results["score"] == float(local["score"]) < site.course.assignment.max_score
    assert [test["score"] for test in results["tests"]] == [float(local[name]) for name in PUBLIC]
    assert {test["visibility"] for test in results["tests"]} == {"visible"}
    assert not results["extra_data"]["needs_review"]


@pytest.mark.parametrize(
    ("typed", "users", "said"),
    [
        ("bo", [ADA], "not the uploader's; Gradescope has 00123, ada@example.edu"),
        ("cy", [ADA, BO], "member of the group"),
        ("", [ADA], "no student id"),
    ],
)
def test_another_id_earns_nothing_until_it_is_reviewed(site, typed, users, said):
    results = site.mark({"ps1.ipynb": site.course.solved(typed)}, users)
    assert_not_final(results)
    assert said in results["output"]


@pytest.mark.parametrize("files", [{}, {"ps1.pdf": b"%PDF"}, {"ps1.ipynb": b'{"cells": ['}])
def test_no_notebook_is_not_a_zero(site, files):
    results = site.mark(files)
    assert_not_final(results)
    assert NOT_FINAL in results["output"]


def test_the_placeholder_is_explained_and_sorts_between_zero_and_any_mark(site):
    assert f"open each score of {PLACEHOLDER}" in site.written.output
    results = site.mark({"ps1.ipynb": site.course.solved("bo")})
    assert f"{PLACEHOLDER} only stands in for a mark" in results["output"]
    full_marks = site.course.assignment.max_score
    assert f"automatic exercises earn {full_marks:g}" in results["tests"][0]["output"]
    least = min(site.course.assignment.points.values()) * min(USUAL_CREDIT.values())
    assert 0 < round(results["score"], 2) < least


def test_a_blank_notebook_is_a_true_zero(site):
    results = site.mark({"ps1.ipynb": site.course.blank("ada")})
    assert (results["score"], results["extra_data"]["needs_review"]) == (0, False)


def test_a_missing_module_keeps_the_other_marks_and_asks_for_review(site):
    notebook = site.course.solved("ada")
    answer_cell(notebook, "scale-median")["source"] = "from absent import scale_median"
    results = site.mark({"ps1.ipynb": notebook, "notes.pdf": b"%PDF"})
    assert_not_final(results, site.course.assignment.points["scale-log-density"])
    assert "absent" in results["output"]


def test_of_two_different_notebooks_the_better_waits_for_review(site):
    files = {"a.ipynb": site.course.blank("ada"), "b.ipynb": site.course.solved("ada")}
    assert_not_final(site.mark(files), site.course.assignment.max_score)


def test_numbers_changed_after_issue_are_not_a_zero(tmp_path):
    site = Gradescope(tmp_path, ["own-decades"])
    private = site.root / "source/course/own.py"
    private.write_text(private.read_text("utf-8").replace("200, 900", "20, 90"), "utf-8")
    assert_not_final(site.mark({"ps1.ipynb": site.course.solved("ada")}))


@pytest.mark.parametrize(
    ("name", "settings"), [("own-decades", ""), ("scale-median", "checks = false")]
)
def test_submitting_again_tells_no_more_than_the_notebook(tmp_path, name, settings):
    site = Gradescope(tmp_path, [name], settings)
    right, wrong = site.course.solved("ada"), site.course.solved("ada")
    answer_cell(wrong, name)["source"] = f"{name.replace('-', '_')} = -1"
    outcomes = []
    for notebook in (right, wrong):
        notebook["cells"].append(code("import absent"))  # a reason for review only if it is wrong
        outcomes.append(site.mark({"ps1.ipynb": notebook}))
    assert [results["extra_data"]["needs_review"] for results in outcomes] == [False, True]
    assert seen_at_once(outcomes[0]) == seen_at_once(outcomes[1])


def test_written_answers_are_left_to_a_person(tmp_path):
    site = Gradescope(tmp_path, ["scale-median", "scale-bounds"])
    points = site.course.assignment.points
    assert f"autograder's points to {points['scale-median']:g}." in site.written.output
    assert f"scale-bounds ({points['scale-bounds']:g})" in site.written.output
    results = site.mark({"ps1.ipynb": site.course.solved("ada")})
    assert results["score"] == points["scale-median"]
    assert "score" not in results["tests"][1]
    assert "The argument of ada." in results["tests"][1]["output"]
    assert results["test_output_format"] == "text"


@pytest.mark.parametrize(
    ("limit", "cap"), [("max", 605), (str(2**63 - 4096), 605), ("402653184", 202), ("6" * 10, 2000)]
)
def test_the_memory_cap_is_below_the_containers(tmp_path, monkeypatch, limit, cap):
    (tmp_path / "limit").write_text(limit + "\n", encoding="utf-8")
    monkeypatch.setattr(autograder, "_MEMORY_LIMITS", [tmp_path / "limit"])
    assert autograder.student_memory() // 10**6 == cap


def test_the_zip_has_the_course_as_it_is_laid_out_and_what_it_imports(course, tmp_path):
    (tmp_path / "week 1" / "data").mkdir(parents=True)
    (tmp_path / "week 1" / "data" / "stars.csv").write_text("1", encoding="utf-8")
    private, path = tmp_path / "own.py", tmp_path / "week 1" / "it's $1.toml"
    private.write_text("import mpmath, pypdf\n" + private.read_text("utf-8"), "utf-8")
    settings = course.path.read_text("utf-8").replace("own.py", "../own.py")
    path.write_text(settings + 'files = ["data/stars.csv"]', "utf-8")
    arguments = ("assign", path, "--gradescope", "--out", tmp_path)
    assert priorlab(*arguments).exit_code == priorlab(*arguments).exit_code == 0
    archive = zipfile.ZipFile(tmp_path / "it's $1-autograder.zip")
    assert {name for name in archive.namelist() if name.startswith("course/")} == {
        *("course/own.py", "course/week 1/it's $1.toml", "course/week 1/data/stars.csv")
    }
    assert "course/week 1/it's $1.toml" in shlex.split(
        archive.read("run_autograder").decode(), True
    )
    [wheel] = (zipfile.ZipFile(archive.open(n)) for n in archive.namelist() if n.endswith(".whl"))
    [about] = (wheel.read(name).decode() for name in wheel.namelist() if name.endswith("METADATA"))
    assert "Requires-Dist: mpmath==" in about
    assert "Requires-Dist: pypdf==" in about  # which only the book needs otherwise
    assert "jupyterlab" not in about
    private.write_text(private.read_text("utf-8") + "# changed", "utf-8")
    assert "--force" in priorlab(*arguments).output


def test_a_private_file_that_needs_an_unlisted_table_is_refused(course, tmp_path):
    (tmp_path / "secret.csv").write_text("1", encoding="utf-8")
    private = tmp_path / "own.py"
    private.write_text(private.read_text("utf-8") + "np.loadtxt('secret.csv')", "utf-8")
    refusal = priorlab("assign", course.path, "--gradescope", "--out", tmp_path)
    assert refusal.exit_code == 1
    assert "secret.csv" in refusal.output
    assert not list(tmp_path.glob("*.zip"))
