"""How soon a slow phone shows typeset maths: on opening a chapter, and at its exercises."""

import statistics

from bench_site import PAGES, slowed
from harness import Row
from playwright.sync_api import sync_playwright
from support.chromium import PHONE, launch

SLOWING = 4
# `shown(selector)` is when the frame was painted that first had that element on the screen, with
# every formula there typeset and its fonts loaded.
WATCH = """
const onScreen = element => {
    const box = element.getBoundingClientRect();
    return box.height > 0 && box.bottom > 0 && box.top < innerHeight;
};
window.shown = selector => new Promise(resolve => {
    const look = () => {
        const place = document.querySelector(selector);
        const raw = [...document.querySelectorAll(".math")].filter(math => !math.firstElementChild);
        const typeset = place && onScreen(place) && !raw.some(onScreen);
        // Asked again after the frame, whose layout may have called for another font.
        const ready = () => typeset && document.fonts.status === "loaded";
        const painted = () => ready() ? resolve(performance.now()) : requestAnimationFrame(look);
        if (ready()) setTimeout(painted);
        else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
});
window.opened = shown(location.hash ? `${location.hash} .priorlab-exercise` : "article h1 + p");"""
JUMP = """async () => {
    const start = performance.now();
    location.hash = "exercises";
    return await shown("#exercises .priorlab-exercise") - start;
}"""


def waits(browser, path):
    """Seconds to open the page, then to jump at once, and to open it at the exercises."""
    milliseconds = []
    for anchor, steps in (("", ["opened", JUMP]), ("#exercises", ["opened"])):
        page = slowed(browser.new_page(**PHONE), SLOWING)
        page.add_init_script(WATCH)
        page.goto(path.as_uri() + anchor, wait_until="commit")
        milliseconds += [page.evaluate(step) for step in steps]
        page.close()
    return [wait / 1000 for wait in milliseconds]


def run():
    if not all(path.exists() for path in PAGES):
        raise SystemExit("Build the website first, with `make book`.")
    with sync_playwright() as playwright:
        browser = launch(playwright)
        times = {path.stem: waits(browser, path) for path in PAGES}
    cases = ("on opening", "after a jump to the exercises", "on opening at the exercises")
    for case, column in zip(cases, zip(*times.values(), strict=True), strict=True):
        worst, name = max(zip(column, times, strict=True))
        work = f"maths on screen {case}, CPU slowed {SLOWING} times"
        yield Row(f"{work}, median chapter", statistics.median(column), limit=1)
        yield Row(f"the same, slowest chapter ({name})", worst, limit=1)
