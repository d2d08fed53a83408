"""The built website: each page's weight and start-up, and each widget's frame rate."""

import gzip
import statistics
import tempfile
from pathlib import Path

import peers
from bokeh.embed import file_html
from bokeh.resources import INLINE
from harness import Row
from playwright.sync_api import sync_playwright
from support.book import CHAPTERS, ROOT
from support.chromium import launch, move, visit

from priorlab.helpers import line_fans

PAINTING = Path(__file__).with_name("painting.js")
PAGES = [ROOT / "_build" / "html" / "notebooks" / f"{chapter.stem}.html" for chapter in CHAPTERS]
DRAG = "input => paintRate(count => slide(input, toAndFro(count, +input.max)), 2)"
# Two frames may have the same picture, which is then not painted again. So this counts the frames.
DRAG_AND_COUNT = f"""async input => {{
    let shown = 0;
    const root = input.closest(".priorlab-widget"), start = performance.now();
    const watcher = new MutationObserver(([{{ oldValue }}]) => {{
        shown += oldValue !== root.dataset.frame;
    }});
    watcher.observe(root, {{ attributeFilter: ["data-frame"], attributeOldValue: true }});
    await ({DRAG})(input);
    watcher.disconnect();
    return 1000 * shown / (performance.now() - start);
}}"""
# Usable: every widget is live, and nothing later holds the page up for more than 0.1 s.
WATCH_START = """
window.usable = 0;
new MutationObserver(() => {
    if (!document.querySelector(".priorlab-widget:not([data-frame])")) usable = performance.now();
}).observe(document, { subtree: true, attributeFilter: ["data-frame"] });
new PerformanceObserver(tasks => tasks.getEntries().forEach(task => {
    if (task.duration > 100) usable = Math.max(usable, task.startTime + task.duration);
})).observe({ type: "longtask", buffered: true });"""
DRAG_BOKEH = """frames => {
    const sources = frames[0].map((_, i) => Bokeh.documents[0].get_model_by_name(`source ${i}`));
    return paintRate(count => frames[toAndFro(count, frames.length - 1)].forEach((data, i) => {
        sources[i].data = { ...data };
    }), 2);
}"""


def open_page(browser, ratio):
    page = browser.new_page(viewport={"width": 1366, "height": 768}, device_scale_factor=ratio)
    page.add_init_script(path=PAINTING)
    return page


def slowed(page, times):
    page.wait_for_timeout(1000)  # Chromium is still building the new window's own toolbar
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setCPUThrottlingRate", {"rate": times})
    return page


def start_up(browser, path, slowing=1):
    page = slowed(browser.new_page(), slowing)
    page.add_init_script(WATCH_START)
    page.goto(path.as_uri())
    page.evaluate("() => document.fonts.ready.then(() => {})")
    page.wait_for_timeout(300)
    seconds = page.evaluate("usable") / 1000
    page.close()
    return seconds


def rate(slider, drag=DRAG):
    slider.evaluate(
        "input => input.closest('.priorlab-widget').scrollIntoView({behavior: 'instant'})"
    )
    return slider.evaluate(drag)


def every_rate(page):
    for path in PAGES:
        visit(page, path)
        for root in page.locator(".priorlab-widget").all():
            for slider in root.get_by_role("slider").all():
                yield rate(slider, DRAG_AND_COUNT), root.get_attribute("id")
                root.get_by_role("button", name="Reset").click()


def fan_rates(page):
    """Ours, and bokeh's on the same frames, which it too holds in the page."""
    widget = line_fans.fans_widget()
    visit(page, PAGES[4])
    root = page.locator(f"#{widget.name}")
    move(root, "count", widget.controls["count"].values.index(1000))
    ours = rate(root.locator("[name=lam]"))

    scenes = [peers.scene_at(widget, "lam", position, count=1000) for position in range(8)]
    plots, sources = peers.bokeh_plots(scenes[0])
    for place, source in enumerate(sources):
        source.name = f"source {place}"
    frames = [
        [
            {name: column.tolist() for name, column in peers.bokeh_columns(mark, panel).items()}
            for panel in scene.panels
            for mark in peers.drawn(panel)
        ]
        for scene in scenes
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bokeh.html")
        path.write_text(file_html(plots, INLINE), encoding="utf-8")
        page.goto(path.as_uri())
        page.locator("canvas").first.wait_for()
        return ours, page.evaluate(DRAG_BOKEH, frames)


def measure(browser):
    size, name = max((len(gzip.compress(path.read_bytes())), path.stem) for path in PAGES)
    yield Row(f"heaviest chapter, compressed ({name})", size / 1000, "kB", limit=600)
    starts = {
        path.stem: statistics.median(start_up(browser, path) for _ in range(3)) for path in PAGES
    }
    slowest = max(starts, key=starts.get)
    yield Row("widgets usable, median chapter", statistics.median(starts.values()), limit=1)
    yield Row(f"the same, slowest chapter ({slowest})", starts[slowest], limit=1)
    for ratio in (1, 2):
        page = open_page(browser, ratio)
        rates = sorted(every_rate(page))
        work = f"slowest of {len(rates)} sliders at pixel ratio {ratio} ({rates[0][1]})"
        yield Row(work, rates[0][0], "frames/s", limit=55)
        ours, bokeh = fan_rates(page)
        yield Row(
            f"fan of 3 × 1,000 lines at pixel ratio {ratio}", ours, "frames/s", "bokeh", bokeh, 2
        )
        page.close()
    slow = statistics.median(start_up(browser, path, slowing=2) for path in PAGES)
    yield Row("widgets usable with the CPU slowed 2 times, median chapter", slow, limit=1)
    worst, name = min(every_rate(slowed(open_page(browser, 2), 2)))
    work = f"slowest slider with the CPU slowed 2 times, at pixel ratio 2 ({name})"
    yield Row(work, worst, "frames/s", limit=55)


def run():
    if not all(path.exists() for path in PAGES):
        raise SystemExit("Build the website first, with `make book`.")
    with sync_playwright() as playwright:
        yield from measure(launch(playwright))
