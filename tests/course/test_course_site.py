"""`priorlab build --course`: the course file, the sources made from it, and the site."""

import json
import re
import shutil

import pytest
import yaml
from bs4 import BeautifulSoup
from support.book import ROOT
from support.course import priorlab

from priorlab.course.assignment import read_assignment
from priorlab.site.course_book import stage_course
from priorlab.site.plan import read_plan

WEEK = 'title = "A"\n[[weeks]]\n'
# What the first release's ready sets held, by their number of exercises and their points.
RELEASED = {"lecture": (4, 7), "week": (15, 32), "ps1": (15, 31), "ps2": (14, 29), "ps3": (14, 29)}


def pages_of(folder):
    contents = yaml.safe_load((folder / "_toc.yml").read_bytes())
    parts = {
        part["caption"]: [row["file"] for row in part["chapters"]] for part in contents["parts"]
    }
    return contents["root"], parts


def shown_in(folder):
    notebooks = (json.loads(path.read_bytes()) for path in folder.glob("notebooks/*.ipynb"))
    sources = "\n".join("".join(cell["source"]) for book in notebooks for cell in book["cells"])
    return [
        set(re.findall(rf'exercises\.{call}\(\s*"([\w-]+)', sources)) for call in ("show", "check")
    ]


@pytest.mark.parametrize("name", RELEASED)
def test_the_ready_sets_hold_what_they_did(name):
    assignment = read_assignment(ROOT / "assignments" / f"{name}.toml")
    assert (len(assignment.exercises), assignment.max_score) == RELEASED[name]


def test_the_example_keeps_every_page_and_withholds_only_its_sets(tmp_path):
    assert priorlab("plans", tmp_path).exit_code == 0
    plan = read_plan(tmp_path / "course.toml", ROOT)
    stage_course(plan, ROOT, tmp_path / "staged")
    root, parts = pages_of(ROOT)
    _, staged = pages_of(tmp_path / "staged")
    pages = [root, *(page for part in parts.values() for page in part)]
    assert sorted(page for part in staged.values() for page in part) == sorted(pages)
    assert [len(part) for part in staged.values()][:3] == [5, 4, 5]
    assert "notebooks/19_sensitivity" in staged["Further reading"]
    assigned = {name for item in plan.sets for name in item.points}
    assert len(assigned) == 43
    assert shown_in(tmp_path / "staged") == [ids - assigned for ids in shown_in(ROOT)]


def test_the_example_extends_to_five_weeks_as_it_says(tmp_path):
    priorlab("plans", tmp_path)
    path = tmp_path / "course.toml"
    text = re.sub(r"(?m)^# (?=\[\[|\w+ =)", "", path.read_text(encoding="utf-8"))
    path.write_text(text, encoding="utf-8")
    assert "Left as they were: course.toml" in priorlab("plans", tmp_path).output
    plan = read_plan(path, ROOT)
    assert sum(len(week.chapters) for week in plan.weeks) == 19
    assert [item.credit is not None for item in plan.sets] == [True] * 5


def test_a_stored_course_file_and_a_notebook_from_its_page_still_open(course):
    stored = ROOT / "tests" / "course" / "course_site_format_1"
    plan = read_plan(stored / "course.toml", ROOT)
    assert [(week.title, week.chapters) for week in plan.weeks] == [
        ("Scale", ["notebooks/02_location", "notebooks/03_scale"]),
        ("Week 2", ["notebooks/05_line_fans"]),
    ]
    assert len(plan.withheld) == 4
    course.path = stored / "lecture.toml"
    row = course.grade_one((stored / "downloaded.json").read_bytes())
    assert (row["student"], row["status"], row["score"]) == ("ana@uni.example", "graded", "2")


def test_solutions_return_unless_another_week_sets_the_exercise(tmp_path):
    priorlab("plans", tmp_path)
    text = WEEK + 'sets = ["ps1.toml"]\nsolutions = true\n[[weeks]]\nsets = ["lecture.toml"]'
    (tmp_path / "course.toml").write_text(text, encoding="utf-16")
    plan = read_plan(tmp_path / "course.toml", ROOT)
    assert plan.withheld.keys() == plan.sets[1].points.keys()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title = A", "not valid TOML"),
        ("[[weeks]]", "needs a line `title = `"),
        ('title = "A"', "at least one week"),
        ('title = "A"\nweeks = 3', "each headed [[weeks]]"),
        ('title = "A"\nweeks = [1, 2]', "at least one week"),
        ('title = "A"\n[weeks]\nchapters = [1]', "each headed [[weeks]]"),
        ('title = "A"\nexercises = ["scale"]', "'exercises' is not a setting"),
        ("format = 2\nnew = 1", "format 2"),
        (WEEK + "chapter = [1]", "week 1: 'chapter' is not a setting"),
        (WEEK + "chapters = 3", "chapters must be a list"),
        (WEEK + "[[weeks]]\nchapters = [3, 20]", "week 2: there is no chapter 20"),
        (WEEK + 'chapters = ["scales"]', "3 scale, 4 symmetry"),
        (WEEK + 'sets = ["ps1.toml"]', "`priorlab plans` copies"),
        (WEEK + 'sets = ["quiz"]', "with its ending"),
        (WEEK + 'sets = ["bad.toml"]', "Did you mean 'scale-median'"),
        (WEEK + 'sets = ["quiz.toml", "old/Quiz.toml"]', "both called 'Quiz'"),
    ],
)
def test_a_faulty_course_file_gets_a_clear_message(tmp_path, monkeypatch, text, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").mkdir()
    for name, entry in {"bad": "scale-medain", "quiz": "scale", "old/Quiz": "scale"}.items():
        (tmp_path / f"{name}.toml").write_text(f'title = "Q"\nexercises = ["{entry}"]', "utf-8")
    (tmp_path / "course.toml").write_text(text, encoding="utf-8")
    outcome = priorlab("build", "--course", "course.toml")
    assert outcome.exit_code == 1
    assert message in outcome.output
    assert not (tmp_path / "_build").exists()


@pytest.fixture
def small_book(tmp_path, monkeypatch):
    """The book's configuration, with two chapters cut down to their exercises."""
    book = tmp_path / "small"
    shutil.copytree(ROOT / "book" / "static", book / "book" / "static")
    shutil.copy(ROOT / "_config.yml", book)
    for name in ("assignments", "notebooks"):
        (book / name).mkdir()
    (book / "book" / "welcome.md").write_text("# Welcome", encoding="utf-8")
    for stem, ids in {
        "02_location": "location-overlap",
        "03_scale": "scale-(median|factor|bounds)",
    }.items():
        notebook = json.loads((ROOT / "notebooks" / f"{stem}.ipynb").read_bytes())
        kept = [
            cell for cell in notebook["cells"] if re.search(f'"{ids}"', "".join(cell["source"]))
        ]
        notebook["cells"] = [notebook["cells"][0] | {"source": f"# The {stem}"}, *kept]
        (book / "notebooks" / f"{stem}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    chapters = [{"file": "notebooks/02_location"}, {"file": "notebooks/03_scale"}]
    contents = {"format": "jb-book", "root": "book/welcome"}
    contents["parts"] = [{"caption": "Part I", "chapters": chapters}]
    (book / "_toc.yml").write_text(yaml.safe_dump(contents), encoding="utf-8")
    monkeypatch.setattr("priorlab.site.build.book_folder", lambda: book)
    monkeypatch.chdir(tmp_path)


def test_a_course_site(small_book, course):
    title = 'R&D <i>101</i>: *priors* for $5 and $6, "free"'
    course.path.write_text(
        course.path.read_text("utf-8").replace("scale-sampler", "scale-bounds"), "utf-8"
    )
    (course.folder / "course.toml").write_text(
        f"title = '{title}'\n[[weeks]]\ntitle = 'One <i>'\nchapters = ['Scale']\n"
        "sets = ['ps1.toml']\nnotes = '''Due [Friday](calendar.html).\n\n#### Room $x$'''",
        encoding="utf-8",
    )
    site = course.folder / "site"
    for name in ("book/welcome.html", "priors-from-symmetry.pdf", "_sets/old/old.html", "calendar"):
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text("Earlier", encoding="utf-8")
    outcome = priorlab("build", "--course", "course.toml", "--out", "site")
    assert (site / "book" / "course.html").as_uri() in outcome.output
    files = {path.relative_to(site).as_posix(): path for path in site.rglob("*") if path.is_file()}
    assert [name for name in files if files[name].read_bytes() == b"Earlier"] == ["calendar"]
    assert "book/course.html" in files["index.html"].read_text("utf-8")

    front, chapter = (
        BeautifulSoup(files[name].read_bytes(), "html.parser")
        for name in ("book/course.html", "notebooks/03_scale.html")
    )
    for page in (front, chapter):
        assert "R&D <i>101</i>: *priors* for $5 and $6" in page.title.text.replace("\u2060", "")
        assert not [tag for tag in page.select("i") if tag.text.strip()]
    week = front.select_one("article section section")
    links = [link["href"] for link in week.select("a:not(.headerlink)")]
    assert links[:2] == ["calendar.html", "../notebooks/03_scale.html"]
    assert links[2:] == ["../_sets/ps1/ps1.html", "../_sets/ps1/ps1.ipynb"]
    assert {"_sets/ps1/ps1.html", "_sets/ps1/ps1.ipynb"} < files.keys()
    assert front.select_one('#further-reading a[href$="02_location.html"]')

    for name in ("scale-median", "scale-bounds"):
        box = chapter.select_one(f"#exercise-{name}")
        assert box.select_one("a")["href"] == "../_sets/ps1/ps1.html"
        assert not box.select("details, .priorlab-answer")
    assert "Worked solution" in chapter.select_one("#exercise-scale-factor").text
    everything = b"".join(path.read_bytes() for path in files.values())
    for secret in ("as many times larger", "np.sqrt(low", "CONFIDENTIAL"):
        assert secret.encode() not in everything
