"""Rules that every notebook, and every widget in one, must keep."""

import ast
import re

import pytest
from support.book import CHAPTERS, NOTEBOOKS, PAGES, ROOT, cells, site_widgets
from support.chapter_code import errors_with_numpy_only

from priorlab.helpers import groups, location, scale
from priorlab.site.pages import BOX_TAGS

each_notebook = pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
each_chapter = pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
CODE_TAGS = {"remove-input", "remove-cell", "skip-execution", "editable"}


def prose(notebook):
    return "\n\n".join(cell.source for cell in cells(notebook) if cell.cell_type == "markdown")


def is_editable(cell):
    return "editable" in cell.metadata.get("tags", [])


@each_notebook
def test_a_notebook_has_no_outputs_and_only_known_tags(notebook):
    for cell in cells(notebook):
        assert not cell.get("outputs")
        assert not cell.get("execution_count")
        known = CODE_TAGS if cell.cell_type == "code" else set(BOX_TAGS)
        assert set(cell.metadata.get("tags", [])) <= known


@each_notebook
def test_a_notebook_is_in_the_book_and_links_only_to_its_neighbours(notebook):
    assert f"notebooks/{notebook.stem}" in PAGES
    for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+\.\w+)", prose(notebook)):
        assert notebook.parent / target in NOTEBOOKS  # a student's folder holds nothing else


@each_chapter
def test_a_chapter_numbers_its_equations_in_order(chapter):
    number = int(chapter.stem[:2])
    tags = re.findall(r"\\tag\{(.*?)\}", prose(chapter))
    assert tags == [f"{number}.{count}" for count in range(1, len(tags) + 1)]
    assert prose(chapter).startswith(f"# {number}. ")


@each_chapter
def test_no_widget_starts_where_every_prior_passes(chapter):
    assert site_widgets(chapter)
    assert len({widget.name for widget in site_widgets(chapter)}) == len(site_widgets(chapter))
    for widget in site_widgets(chapter):
        assert "inconclusive" not in widget.frame(widget.start).readout.lower()


@each_chapter
def test_every_axis_has_a_label_and_every_widget_a_description(chapter):
    for widget in site_widgets(chapter):
        assert len(widget.alt.split()) >= 10
        for panel in widget.frame(widget.start).panels:
            assert panel.x.label
            assert panel.y.label


@pytest.mark.parametrize(
    ("make", "own"),
    [
        (location.check_widget, lambda x: 1),
        (scale.check_widget, lambda x: 1 / x),
        (groups.flow_widget, lambda x, t: x + t),
    ],
)
def test_a_students_own_picture_is_not_described_as_the_books(make, own):
    assert make(own).alt.startswith("Your")
    assert not make().alt.startswith("Your")


RUN_AS_THE_PAGE_DOES = """
import ast
from priorlab.widgets import Widget
from priorlab.widgets.packing import pack

def display(value):
    if isinstance(value, Widget):
        pack([value.frame(value.start), value.frame(0)])

for source in {sources!r}:
    *body, last = ast.parse(source).body
    namespace = dict(display=display)
    exec(ast.unparse(ast.Module(body, [])), namespace)
    run = eval if isinstance(last, ast.Expr) else exec
    display(run(ast.unparse(last), namespace))
"""


BEYOND_THE_PAGE = ["from scipy import stats", "import matplotlib", "np.pi"]


def editable_sources(chapter):
    return [cell.source for cell in cells(chapter) if is_editable(cell)]


@pytest.fixture(scope="module")
def errors_in_the_page():
    cases = {chapter.stem: editable_sources(chapter) for chapter in CHAPTERS}
    cases |= {source: ["import numpy as np", source] for source in BEYOND_THE_PAGE}
    return errors_with_numpy_only(
        {name: RUN_AS_THE_PAGE_DOES.format(sources=sources) for name, sources in cases.items()}
    )


@each_chapter
def test_a_chapter_has_cells_to_edit_and_each_runs_alone_with_only_numpy(
    chapter, errors_in_the_page
):
    assert editable_sources(chapter)
    assert not errors_in_the_page[chapter.stem]


@pytest.mark.parametrize("source", BEYOND_THE_PAGE)
def test_a_cell_that_needs_more_than_the_page_has_is_caught(source, errors_in_the_page):
    assert errors_in_the_page[source]


@each_chapter
def test_no_widget_waits_for_a_slow_import(chapter):
    """All of scipy but `special` is slow to load, and `stats` loads the rest."""
    opening = next(cell.source for cell in cells(chapter) if "priorlab.helpers" in cell.source)
    helpers = ROOT / "src" / "priorlab" / "helpers" / f"{chapter.stem[3:]}.py"
    slow = re.findall(r"(?:from|import) scipy(?!\.special).*", helpers.read_text(encoding="utf-8"))
    assert not slow or "from scipy import stats" in opening


def top_level_names(cell, context):
    statements = [s for s in ast.parse(cell.source).body if not isinstance(s, ast.FunctionDef)]
    nodes = (node for statement in statements for node in ast.walk(statement))
    return {
        node.id
        for node in nodes
        if isinstance(getattr(node, "ctx", None), context) and isinstance(node, ast.Name)
    }


@each_chapter
def test_editing_a_cell_cannot_change_the_books_later_numbers(chapter):
    edited = set()
    for cell in cells(chapter):
        if cell.cell_type == "code" and is_editable(cell):
            edited |= top_level_names(cell, ast.Store)
        elif cell.cell_type == "code":
            edited -= top_level_names(cell, ast.Store)
            assert not edited & top_level_names(cell, ast.Load)
