"""Widgets through a student's whole session in JupyterLab: linked, interrupted, saved, reopened."""

import shutil
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect
from support.book import ROOT
from support.chromium import move, picture, readout, wait_for_frame
from support.jupyterlab import PANEL, command, execute

from priorlab.helpers import scale

IMPORTS = "from priorlab.helpers import scale"
KERNEL = f"{PANEL}.sessionContext.session.kernel"
CHECK = scale.check_widget()
FAR_FRAME = 3 * CHECK.grid[1] + 2  # two moves from the start, and so not fetched ahead

# A widget whose second frame takes until the file `go` appears, so that a request stays open.
STUCK = """
import pathlib, time
from priorlab.widgets import Axis, Panel, Scene, Slider, Widget
def scene(x):
    while x and not pathlib.Path({flag!r}).exists():
        time.sleep(0.05)
    return Scene([Panel([], Axis("x", 0, 1), Axis("y", 0, 1))], f"x is {{x}}")
Widget("stuck", "Stuck", scene, {{"x": Slider("x", range(2000), 0, str)}}, "Nothing.")"""

# Holds up the loading of a widget's script past anywidget's limit, as a slow machine does.
SLOW_LOADING = """
const addressOf = URL.createObjectURL;
URL.createObjectURL = (blob) => addressOf(blob.type !== "text/javascript" ? blob : new Blob(
    ["await new Promise(done => setTimeout(done, 2500));", blob], { type: blob.type }));"""


@pytest.fixture(autouse=True)
def patient():
    expect.set_options(timeout=60_000)
    yield
    expect.set_options(timeout=5_000)


@pytest.fixture
def page(lab_page):
    return lab_page


@pytest.fixture
def run(lab, page):
    return lambda name: lab.run(page, name)


def go_far(root):
    root.evaluate("""root => {
        root.querySelector("[name=prior]").value = 3;
        root.querySelector("[name=lam]").value = 2;
        root.querySelector("[name=lam]").dispatchEvent(new Event("input"));
    }""")


def until_python_says(page, expression, expected):
    for _ in range(200):
        if (value := execute(page, f"print({expression}, end='')")) == expected:
            return
        page.wait_for_timeout(100)
    assert value == expected


def test_python_reads_sets_observes_and_links_the_controls(lab, run, page):
    linked = """import ipywidgets
widget = scale.check_widget()
slider = ipywidgets.FloatSlider(min=0.25, max=4, step=0.05, description="λ")
ipywidgets.link((widget, "lam"), (slider, "value"))
ipywidgets.VBox([slider, widget])"""
    driven = """tried = []
widget.observe(lambda change: tried.append(change.new), "lam")
widget.prior = "1/√x"
widget.lam = 3"""
    run(lab.write(IMPORTS, linked, driven))
    root, theirs = page.locator(".widget-vbox .priorlab-widget"), page.locator(".widget-readout")

    def shows(prior, lam):
        scene = scale.check_scene(scale.CANDIDATES[prior], lam)
        expect(root.get_by_role("status")).to_have_text(scene.readout)

    shows("1/√x", 3)  # exactly, though 3 is not one of the slider's stops
    expect(root.locator(".priorlab-value")).to_have_text("3")
    expect(theirs).to_have_text("3.00")
    move(root, "prior", 0)
    shows("flat", 3)
    move(root, "lam", 12)
    expect(theirs).to_have_text("0.50")
    until_python_says(page, "widget.prior, widget.lam, tried", "flat 0.5 [3.0, 0.5]")
    page.locator(".noUi-handle").press("ArrowRight")
    shows("flat", 0.55)
    root.get_by_role("button", name="Reset").click()
    expect(theirs).to_have_text("2.00")


def test_widgets_made_in_a_loop_keep_their_own_functions(lab, run, page):
    run(lab.write(IMPORTS, "for a in (1, 2): display(scale.check_widget(lambda x: x**-a))"))
    for power in (1, 2):
        root = page.locator(".priorlab-widget").nth(power - 1)
        move(root, "lam", 2)
        wait_for_frame(root, 2)
        assert readout(root) == scale.check_widget(lambda x, a=power: x**-a).frame(2).readout


def test_a_widget_outlasts_an_interrupt_and_says_what_to_do_after_a_restart(
    lab, run, page, tmp_path
):
    flag = tmp_path / "go"
    run(lab.write(STUCK.format(flag=str(flag))))
    root = page.locator(".priorlab-widget")
    notice = root.locator(".priorlab-notice")
    move(root, "x", 1)
    expect(notice).to_contain_text("Waiting for the kernel")
    page.evaluate(f"() => {KERNEL}.interrupt()")
    flag.touch()
    expect(root.get_by_role("status")).to_have_text("x is 1")
    expect(notice).to_be_empty()

    page.evaluate(f"code => {{ {KERNEL}.requestExecute({{code}}) }}", "time.sleep(600)")
    page.wait_for_function(f"() => {KERNEL}.status === 'busy'")
    move(root, "x", 1000)
    page.evaluate(f"() => {KERNEL}.interrupt()")
    expect(root.get_by_role("status")).to_have_text("x is 1000")

    flag.unlink()
    move(root, "x", 1999)  # the kernel dies with this request open
    page.evaluate(f"() => {PANEL}.sessionContext.restartKernel()")
    expect(notice).to_contain_text("lost its kernel. Choose Run ▸ Run All")
    flag.touch()
    command(page, "notebook:run-all-cells")
    expect(notice).to_be_empty()
    move(root, "x", 2)
    expect(root.get_by_role("status")).to_have_text("x is 2")


def test_an_interrupt_that_lands_in_a_frame_costs_only_that_request(lab, run, page):
    source = STUCK.format(flag="").replace(
        "    while x", "    if x and next(interrupts, 0): raise KeyboardInterrupt\n    while x"
    )
    run(lab.write("interrupts = iter([1])", source))
    root = page.locator(".priorlab-widget")
    move(root, "x", 1)
    expect(root.get_by_role("status")).to_have_text("x is 1")


def test_run_all_on_a_slow_machine_leaves_the_widgets_live(lab, new_page):
    page = new_page()
    shutil.copy(ROOT / "notebooks" / "03_scale.ipynb", lab.folder / "slow.ipynb")
    page.add_init_script(SLOW_LOADING)
    lab.open(page, "slow.ipynb")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    lab.run_all(page)
    root = page.get_by_role("group", name=CHECK.title).first
    wait_for_frame(root, CHECK.start)
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    assert page.evaluate("window.anywidgetGaveUp")
    go_far(root)
    expect(root.get_by_role("status")).to_have_text(CHECK.frame(FAR_FRAME).readout)
    lab.stop_kernels(page)


def shows_the_still(page):
    expect(page.get_by_alt_text(CHECK.alt)).to_be_visible()
    assert page.get_by_alt_text(CHECK.alt).evaluate("image => image.naturalWidth") > 500
    expect(page.get_by_text(CHECK.frame(CHECK.start).readout)).to_be_visible()
    expect(page.get_by_text("Run All Cells in JupyterLab")).to_be_visible()


def test_a_saved_notebook_shows_the_picture_when_reopened_or_exported(lab, run, page, new_page):
    name = lab.write(IMPORTS, "scale.check_widget()")
    run(name)
    root, still = page.locator(".priorlab-widget"), page.get_by_alt_text(CHECK.alt)
    wait_for_frame(root, CHECK.start)
    expect(still).to_be_attached()
    expect(still).to_be_hidden()
    page.evaluate(f"() => {PANEL}.context.save()")
    move(root, "lam", 2)
    until_python_says(page, "_.lam == _.controls['lam'].values[2]", "True")
    lab.open(page, name)  # a reload, with the kernel still running
    wait_for_frame(root, 2)
    go_far(root)
    wait_for_frame(root, FAR_FRAME)
    lab.stop_kernels(page)

    lab.open(page, name)
    expect(page.get_by_text("model not found")).to_be_attached()
    expect(page.get_by_text("model not found")).to_be_hidden()
    shows_the_still(page)
    lab.run_all(page)
    go_far(root)
    wait_for_frame(root, FAR_FRAME)
    expect(still).to_be_hidden()

    outputs = nbformat.read(lab.folder / name, as_version=4).cells[1].outputs
    assert "application/vnd.jupyter.widget-view+json" in outputs[0].data
    export = [sys.executable, "-m", "nbconvert", "--to", "html", lab.folder / name]
    subprocess.run(export, check=True, capture_output=True)
    offline = new_page(java_script_enabled=False)  # nbconvert's own scripts come from a CDN
    offline.goto((lab.folder / name).with_suffix(".html").as_uri())
    shows_the_still(offline)


def test_a_widget_off_screen_follows_a_change_of_theme(lab, new_page):
    page = new_page()
    lab.run(page, lab.write(IMPORTS, "scale.check_widget()", "pass"))
    root = page.locator(".priorlab-widget")
    wait_for_frame(root, CHECK.start)
    light = picture(root)[0]
    # JupyterLab's usual windowing mode, which the test server has turned off.
    page.add_style_tag(content=".jp-Cell { content-visibility: auto }")
    page.add_style_tag(content=".jp-Cell + .jp-Cell + .jp-Cell { margin-top: 4000px }")
    page.locator(".jp-Cell").last.evaluate("cell => cell.scrollIntoView()")
    page.wait_for_function(
        "root => !root.checkVisibility({contentVisibilityAuto: true})", arg=root.element_handle()
    )
    try:
        command(page, "apputils:change-theme", theme="JupyterLab Dark")
        expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
        root.evaluate("root => root.scrollIntoView()")
        page.wait_for_function(
            "light => document.querySelector('.priorlab-widget canvas').toDataURL() !== light",
            arg=light,
        )
    finally:
        command(page, "apputils:change-theme", theme="JupyterLab Light")
        lab.stop_kernels(page)
