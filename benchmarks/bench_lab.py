"""Slider to painted picture in a real JupyterLab, beside matplotlib and bokeh.

Like is set against like: all three with their frames made ahead, and all three without.
"""

import itertools
import statistics
import tempfile
from pathlib import Path

import numpy as np
import peers
import psutil
from harness import Row
from playwright.sync_api import expect, sync_playwright
from support.book import CHAPTERS, shows_widget, site_code
from support.chromium import launch
from support.jupyterlab import PANEL, running_lab

from priorlab.helpers import line_fans, scale  # noqa: F401 (named in the cases)

HERE = Path(__file__).resolve().parent
SETUP = f"""import sys; sys.path.append({str(HERE)!r})
import peers
from priorlab.helpers import line_fans, scale"""
CASES = {  # the widget's code, and settings other than its start
    "own density": ("scale.check_widget(lambda x: 1 / (1 + x))", {}),
    "fan of 3 × 1,000 lines": ("line_fans.fans_widget()", {"count": 1000}),
}
PEERS = {"matplotlib": "ipywidgets and matplotlib", "bokeh": "bokeh"}
# Whether frames are made ahead, and the milliseconds between moves. Our player starts to fetch
# ahead after 250, so a move just then finds the kernel busy; after 1,000 it has finished.
MANNERS = {
    "made ahead": (True, 250),
    "made on demand": (False, 1000),
    "made on demand, at our worst moment": (False, 250),
}
# Whichever of the three sliders is on the page.
MOVE = """([at, pause]) => timeToPaint(() => {
    const [ours, theirs] = ["[name=at]", ".noUi-target"].map(part => document.querySelector(part));
    if (ours) {
        document.querySelector("[name=copy]").value = at;
        slide(ours, at);
    } else if (theirs) theirs.noUiSlider.set(at);
    else Bokeh.documents.at(-1).get_model_by_name("slider").value = at;
}, pause)"""


class Bench:
    def __init__(self, lab, browser):
        self.lab, self.browser, self.page = lab, browser, None

    def run(self, *sources):
        if self.page:
            self.lab.stop_kernels(self.page)
            self.page.close()
        self.page = self.browser.new_page(viewport={"width": 1366, "height": 1000})
        self.page.add_init_script(path=HERE / "painting.js")
        self.lab.run(self.page, self.lab.write(*sources))
        return self.page

    def load(self, source):
        """Put `source` in the second cell, ready to run."""
        self.page.evaluate(
            f"""source => {{
                {PANEL}.content.activeCellIndex = 1;
                {PANEL}.content.activeCell.model.sharedModel.setSource(source);
            }}""",
            source,
        )

    def drag(self, code, fixed, shown_by, ahead, pause):
        """The median delay over a drag, once the same readout has been seen at its end."""
        self.load(f"peers.with_{shown_by}({code}, 'lam', {ahead}, **{fixed})")
        self.page.evaluate("() => jupyterapp.commands.execute('notebook:run-cell')")
        output = self.page.locator(".jp-OutputArea").last
        output.locator("canvas:visible, img:visible").first.wait_for()
        self.page.wait_for_timeout(1000)
        delays = [self.page.evaluate(MOVE, [at, pause]) for at in peers.POSITIONS[1:]]
        answer = peers.scene_at(eval(code), "lam", peers.POSITIONS[-1], **fixed).readout
        expect(output).to_contain_text(answer)
        return statistics.median(delays)

    def drags(self):
        self.run(SETUP, "pass")
        for (work, case), (how, manner) in itertools.product(CASES.items(), MANNERS.items()):
            ours, row = self.drag(*case, "priorlab", *manner), f"{work}, frames {how}"
            for peer, name in PEERS.items():
                yield Row(row, ours, "s", name, self.drag(*case, peer, *manner), 2)

    def first_pictures(self):
        """For each widget, seconds from running its cell, after only the chapter's imports."""
        for chapter in CHAPTERS:
            code = site_code(chapter)
            imports = next(cell.source for cell in code if "priorlab.helpers" in cell.source)
            page = self.run(imports, "pass")
            for cell in filter(shows_widget, code):
                self.load(cell.source)
                page.wait_for_timeout(700)
                run = "() => timeToPaint(() => jupyterapp.commands.execute('notebook:run-cell'), 0)"
                yield page.evaluate(run), cell.source.splitlines()[-1].partition("(")[0]

    def memory(self):
        """Megabytes in the kernel and the page after each thousand moves to new places."""
        page = self.run("import os; print(os.getpid())", SETUP, "line_fans.fans_widget()")
        kernel = psutil.Process(int(page.locator(".jp-OutputArea-output").first.inner_text()))
        devtools = page.context.new_cdp_session(page)
        page.locator(".priorlab-widget canvas").first.wait_for()
        for _ in range(3):
            page.evaluate("""async () => {
                const inputs = [...document.querySelectorAll("[data-texts]")];
                for (let move = 0; move < 1000; move++) {
                    const input = inputs[move % inputs.length];
                    const positions = JSON.parse(input.dataset.texts).length;
                    slide(input, Math.floor(Math.random() * positions));
                    await new Promise(requestAnimationFrame);
                }
            }""")
            page.wait_for_timeout(1000)
            devtools.send("HeapProfiler.collectGarbage")
            heap = devtools.send("Runtime.getHeapUsage")
            yield (
                kernel.memory_info().rss / 1e6,
                (heap["usedSize"] + heap["backingStorageSize"]) / 1e6,
            )


def measure(bench):
    yield from bench.drags()
    firsts = sorted(bench.first_pictures())
    yield Row(
        f"cell to first picture, median of {len(firsts)}", firsts[len(firsts) // 2][0], limit=0.5
    )
    yield Row(f"the slowest of them, `{firsts[-1][1]}`", firsts[-1][0], limit=0.5)
    sizes = np.array(list(bench.memory()))
    for place, growth in zip(["kernel", "page"], sizes[-1] - sizes[0], strict=True):
        yield Row(f"growth of the {place} from 1,000 to 3,000 moves", growth, "MB", limit=10)


def run():
    with (
        tempfile.TemporaryDirectory() as home,
        running_lab(Path(home)) as lab,
        sync_playwright() as playwright,
    ):
        yield from measure(Bench(lab, launch(playwright)))
