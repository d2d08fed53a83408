"""The chapters and their widgets in a real JupyterLab."""

import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from support.book import NOTEBOOKS, cells
from support.chromium import RAW_MARKUP, drag, move, picture, prose, readout, wait_for_frame

from priorlab.helpers import location, scale

IMPORTS = "import math\nimport numpy as np\nfrom priorlab.helpers import location, scale"

each_check = pytest.mark.parametrize(
    ("module", "slider"), [(scale, "lam"), (location, "x0")], ids=["scale", "location"]
)


@pytest.fixture
def page(lab_page):
    return lab_page


@pytest.fixture
def run(lab, page):
    return lambda name: lab.run(page, name)


def show(lab, run, page, module, arguments=""):
    run(lab.write(IMPORTS, f"{module.__name__.split('.')[-1]}.check_widget({arguments})"))
    return page.locator(".priorlab-widget")


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs_without_a_warning_or_raw_markup(lab, run, page, notebook):
    shutil.copy(notebook, lab.folder)
    run(notebook.name)
    assert not page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').all_inner_texts()
    code = [cell.source for cell in cells(notebook) if cell.cell_type == "code"]
    widget_count = sum(bool(re.search(r"\.\w*widget\(", source)) for source in code)
    expect(page.locator(".priorlab-widget:has(canvas)")).to_have_count(widget_count, timeout=60_000)
    for _ in range(100):  # JupyterLab typesets in the background
        if not (raw := RAW_MARKUP.search(text := prose(page, ".jp-Notebook .jp-RenderedMarkdown"))):
            break
        page.wait_for_timeout(200)
    assert not raw, text[max(raw.start() - 100, 0) : raw.end() + 100]
    assert page.locator("mjx-merror").count() == 0
    plain = page.locator('.jp-OutputArea-output[data-mime-type="text/plain"]').all_inner_texts()
    assert not [text for text in plain if re.search(r"<[\w.]+ .*>|np\.float64", text)]


@each_check
def test_the_slider_updates_picture_and_verdict(lab, run, page, module, slider):
    widget = module.check_widget()
    root = show(lab, run, page, module)
    wait_for_frame(root, widget.start)
    before = picture(root), readout(root)
    drag(root, slider)
    frame = int(np.ravel_multi_index([0, widget.grid[1] - 1], widget.grid))
    wait_for_frame(root, frame)
    assert readout(root) == widget.frame(frame).readout != before[1]
    assert picture(root) != before[0]
    root.get_by_role("slider").press("ArrowLeft")
    wait_for_frame(root, frame - 1)


@each_check
def test_a_students_own_density_is_judged(lab, run, page, module, slider):
    widget = module.check_widget(lambda x: np.exp(-x))
    root = show(lab, run, page, module, "lambda x: math.exp(-x)")
    move(root, slider, 2)
    wait_for_frame(root, 2)
    assert readout(root) == widget.frame(2).readout
    assert root.locator(".priorlab-readout").get_attribute("data-holds") == "false"


@each_check
@pytest.mark.parametrize(
    ("density", "message"),
    [("lambda x: {}['<b>oops</b>']", "<b>oops</b>"), ("lambda x: np.sqrt(1 - x)", "NaN")],
    ids=["raises", "nan"],
)
def test_a_broken_density_shows_a_message_and_the_widget_lives_on(
    lab, run, page, module, slider, density, message
):
    root = show(lab, run, page, module, density)
    expect(root.get_by_role("status")).to_contain_text(message, timeout=30_000)
    move(root, "prior", 1)
    move(root, slider, 0)
    wait_for_frame(root, module.check_widget().grid[1])
    assert readout(root) == module.check_widget().frame(0).readout
    assert root.locator("canvas").first.is_visible()


def test_a_slow_kernel_builds_no_backlog(lab, run, page):
    slow = """
import time
from priorlab.widgets import Axis, Panel, Points, Scene, Slider, Widget
asked = []
def scene(x):
    asked.append(x)
    time.sleep(0.2)
    axis = Axis("x", 0, 200)
    return Scene([Panel([Points(x, x)], axis, axis)], f"{x} was frame {len(asked)}")
Widget("slow", "Slow", scene, {"x": Slider("x", range(200), start=0)}, "A dot.")"""
    run(lab.write(slow))
    root = page.locator(".priorlab-widget")
    wait_for_frame(root, 0)
    root.get_by_role("slider").evaluate("""slider => {
        for (let x = 0; x < 200; x++) { slider.value = x; slider.dispatchEvent(new Event("input")) }
    }""")
    wait_for_frame(root, 199)
    assert int(readout(root).split()[-1]) < 100  # answering every move would make it 200


def test_the_widget_follows_jupyterlabs_dark_theme(lab, run, page):
    root = show(lab, run, page, scale)
    wait_for_frame(root, scale.check_widget().start)
    light = picture(root)[0]
    change = "theme => jupyterapp.commands.execute('apputils:change-theme', {theme})"
    page.evaluate(change, "JupyterLab Dark")
    page.wait_for_function(
        "light => document.querySelector('.priorlab-widget canvas').toDataURL() !== light",
        arg=light,
    )
    expect(root).to_have_css("color", "rgb(255, 255, 255)")
    page.evaluate(change, "JupyterLab Light")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "true")
