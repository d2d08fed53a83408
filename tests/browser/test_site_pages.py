"""Every page of the built website: sound, readable on a phone, and accessible."""

import inspect
import json
import re
from operator import attrgetter
from urllib.parse import urldefrag, urlparse
from urllib.request import url2pathname

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import Error, expect
from support.book import CHAPTERS, NOTEBOOKS, PAGES, shows_widget, site_code, site_widgets
from support.chromium import (
    PHONE,
    RAW_MARKUP,
    move,
    prose,
    readout,
    visit,
    wait_for_frame,
    watched_page,
)
from support.page import serving, submit

import priorlab as pl
from priorlab.helpers import welcome

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
UNFOLD = "() => document.querySelectorAll('article details').forEach(fold => fold.open = true)"
TWO_FRAMES = "async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame) }"
# Inline maths that leaves the box it is in, and printed results that must be scrolled sideways.
CUT_OFF = """() => [
    ...[...document.querySelectorAll("article span.math mjx-math")].filter(formula => {
        const column = formula.closest("p, dd, li, td, th, div, section").getBoundingClientRect();
        const parts = [formula, ...formula.querySelectorAll("mjx-run > *")];
        return parts.some(part => part.getBoundingClientRect().right > column.right + 1);
    }).map(formula => formula.parentNode),
    ...[...document.querySelectorAll("article .output pre, article .cell_output")].filter(
        box => box.scrollWidth > box.clientWidth + 1),
].map(element => element.textContent.trim().slice(0, 80))"""
# Contrast is slow to measure, and a page has thousands of coloured words of code. Of those that
# have the same classes as one another, all the way up, one keeps its colour.
THIN_OUT_CODE = """() => {
    const seen = new Set();
    const lineage = it => it ? `${it.tagName}.${it.className} ${lineage(it.parentElement)}` : "";
    for (const word of document.querySelectorAll("article pre span")) {
        const kind = /\\w\\w/.test(word.textContent) + lineage(word);
        if (seen.has(kind) && !word.children.length) word.replaceWith(word.textContent);
        seen.add(kind);
    }
    document.querySelectorAll("article pre").forEach(block => block.normalize());
}"""


def letters(text):
    return re.sub(r"\W", "", text)


def serious_faults(page):
    page.evaluate(THIN_OUT_CODE)
    violations = Axe().run(page, options=WCAG).response["violations"]
    return {
        fault["id"]: [node["html"][:150] + node["failureSummary"] for node in fault["nodes"][:3]]
        for fault in violations
        if fault["impact"] in ("serious", "critical")
    }


@pytest.mark.parametrize("name", PAGES)
def test_a_page_has_no_broken_maths_picture_or_link(page, site, name):
    failed = []
    page.on("requestfailed", lambda request: failed.append(request.url))
    visit(page, site / f"{name}.html")
    page.evaluate(UNFOLD)
    assert page.locator(".math:not(:has(mjx-math)), mjx-merror").all_text_contents() == []
    assert not RAW_MARKUP.findall(prose(page, "article.bd-article"))
    assert page.locator("article img:not([alt]), article img[alt='']").count() == 0
    links = page.locator("article a[href]").evaluate_all("links => links.map(link => link.href)")
    for address, anchor in {urldefrag(link) for link in links if link.startswith("file:")}:
        target = (site / url2pathname(urlparse(address).path)).read_text(encoding="utf-8")
        assert not anchor or f'id="{anchor}"' in target
    assert not failed


@pytest.mark.parametrize("name", [*PAGES, "search"])
@pytest.mark.parametrize(
    "setting", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}], ids=["desk", "phone"]
)
def test_a_page_fits_its_screen_and_has_no_serious_wcag_fault(new_page, site, name, setting):
    page = new_page(**setting)
    visit(page, site / f"{name}.html")
    if name == "search":
        page.locator(".bd-search-container input").fill("flat prior")
    page.evaluate(UNFOLD)
    page.evaluate(TWO_FRAMES)  # in which boxes that scroll are made focusable
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    assert page.evaluate(CUT_OFF) == []
    assert serious_faults(page) == {}


def test_a_request_to_any_other_name_is_blocked_and_noted(browser, tmp_path):
    faults = []
    page = watched_page(browser, faults)
    with serving(tmp_path) as address, page.context:
        assert page.goto(address).ok
        elsewhere = address.replace("127.0.0.1", "localhost")
        with pytest.raises(Error, match="NAME_NOT_RESOLVED"):
            page.goto(elsewhere)
    assert f"outside request to {elsewhere}/" in faults


def test_the_accessibility_check_can_fail(page):
    page.set_content("<main><input type='range'></main>")
    assert "label" in serious_faults(page)


def test_one_faint_kind_of_word_in_code_fails_the_check(page, site):
    visit(page, site / "notebooks" / "own_fit.html")
    page.add_style_tag(content="article pre span.mi { color: #ddd !important }")
    assert "color-contrast" in serious_faults(page)


def test_only_wrapping_keeps_maths_and_results_whole_on_the_smallest_phone(new_page, site):
    page = new_page(viewport={"width": 320, "height": 568})
    visit(page, site / "notebooks" / "13_maxent.html")
    page.evaluate(UNFOLD)
    assert page.evaluate(CUT_OFF) == []
    page.add_style_tag(content="mjx-math, mjx-run, pre { text-wrap: nowrap !important; }")
    cut_off = " ".join(page.evaluate(CUT_OFF))
    assert "=1.639" in cut_off
    assert "[0." in cut_off


def test_the_first_picture_is_dark_for_a_reader_who_prefers_that(new_page, site):
    page = new_page(color_scheme="dark")
    page.route(re.compile("pydata-sphinx-theme.js"), lambda route: route.abort())
    page.goto((site / "notebooks" / "own_fit.html").as_uri())
    assert page.locator("html").get_attribute("data-theme") == "dark"


def test_the_theme_measures_code_only_once_the_page_is_laid_out(page, site):
    page.add_init_script("""new MutationObserver(() => {
        if (!document.querySelector("pre[tabindex='-1']")) return;
        window.putOff ??= document.querySelectorAll("article section:not([class*=laid])").length;
    }).observe(document, { subtree: true, attributeFilter: ["tabindex"] })""")
    visit(page, site / "notebooks" / "13_maxent.html")
    page.locator("article pre[tabindex='-1']").first.wait_for(state="attached")
    assert page.evaluate("putOff") == 0


def test_maths_is_typeset_before_any_script_runs(new_page, site):
    page = new_page(java_script_enabled=False)
    page.goto((site / "notebooks" / "13_maxent.html").as_uri())
    assert "\\(" not in page.locator("article").inner_text()
    assert page.locator("#exercises mjx-math").first.bounding_box()["width"] > 10
    number = page.locator(".priorlab-number").first
    assert number.bounding_box()["width"] > 10
    assert number.text_content() == "(13.1)"


@pytest.mark.parametrize(
    ("drawer", "choice", "heading"),
    [("secondary", "Exercises", "#exercises > h2"), ("primary", "2. Location", "article h1")],
)
def test_a_drawer_closes_on_a_choice_within_the_page(new_page, site, drawer, choice, heading):
    page = new_page(**PHONE)
    visit(page, site / "notebooks" / "02_location.html")
    page.locator("#the-derivation > h2").scroll_into_view_if_needed()
    page.locator(f".bd-header-article .{drawer}-toggle").tap()
    page.locator("dialog[open]").get_by_role("link", name=choice).tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator(heading)).to_be_in_viewport()


@pytest.mark.parametrize("anchor", ["the-derivation", "exercise-maxent-counts", "further-reading"])
def test_a_link_opens_at_its_place_however_the_page_settles(new_page, site, anchor):
    page = new_page(**PHONE)
    visit(page, site / "notebooks" / "13_maxent.html", anchor)
    assert 0 < page.locator(f"#{anchor}").bounding_box()["y"] < PHONE["viewport"]["height"] / 4


def test_the_notebook_button_saves_a_file_from_disk(page, site):
    visit(page, site / "notebooks" / f"{NOTEBOOKS[0].stem}.html")
    page.get_by_label("Download this page").click()
    with page.expect_download() as saving:
        page.locator(".btn-download-source-button").click()
    assert saving.value.suggested_filename == NOTEBOOKS[0].name
    assert json.loads(saving.value.path().read_bytes()) == json.loads(NOTEBOOKS[0].read_bytes())


def test_the_reference_has_every_name_with_its_first_sentence_whole(site):
    reference = BeautifulSoup((site / "book" / "api.html").read_text("utf-8"), "html.parser")
    entries = {entry["id"]: entry.find_next_sibling("dd") for entry in reference.select("dt[id]")}
    assert {f"priorlab.{name}" for name in pl.__all__} <= set(entries)
    for name, entry in entries.items():
        documented = attrgetter(name.removeprefix("priorlab."))(pl)
        opening = inspect.getdoc(documented).splitlines()[0]
        opening = re.split(r":\w+:`", opening)[0]  # a role is typeset in its own way
        assert letters(entry.p.get_text()).startswith(letters(opening)), name
    assert all(verdict in entries["priorlab.Verdict"].get_text() for verdict in pl.Verdict)


def test_the_first_screen_holds_a_live_widget(page, site):
    page.goto((site / "index.html").as_uri())
    widget = welcome.fans_widget()
    root = page.locator(f"#{widget.name}")
    wait_for_frame(root, widget.start)
    box = root.bounding_box()
    assert box["y"] + box["height"] < page.viewport_size["height"]
    move(root, "steepest", 0)
    wait_for_frame(root, 0)
    assert readout(root) == widget.frame(0).readout


def test_the_gallery_leads_to_every_widget(page, site):
    visit(page, site / "book" / "gallery.html")
    links = page.locator(".priorlab-gallery a").evaluate_all("all => all.map(link => link.href)")
    assert [link.rpartition("/")[2] for link in links] == [
        f"{chapter.stem}.html#{widget.name}"
        for chapter in CHAPTERS
        for widget, cell in zip(
            site_widgets(chapter), filter(shows_widget, site_code(chapter)), strict=True
        )
        if "editable" not in cell.metadata.get("tags", [])  # the reader's own version of another
    ]


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_pages_download_is_the_clean_notebook(new_page, site, notebook):
    page = new_page(java_script_enabled=False)
    page.goto((site / "notebooks" / f"{notebook.stem}.html").as_uri())
    link = page.locator(".btn-download-source-button").get_attribute("href")
    assert json.loads((site / "notebooks" / link).read_bytes()) == json.loads(notebook.read_bytes())


def test_the_site_works_under_a_sub_path(page, site):
    statuses = set()
    page.on("response", lambda response: statuses.add(response.status))
    with serving(site.parent) as address:
        base = f"{address}/{site.name}"
        page.goto(f"{base}/")
        page.get_by_role("link", name="3. Scale").first.click()
        page.locator("#scale-check[data-frame]").wait_for()
        page.locator("mjx-container").first.wait_for()
        submit(page.locator(".tag_editable").first)
        page.locator(".priorlab-output [data-frame]").wait_for()
        page.goto(f"{base}/search.html?q=Benford")
        page.locator("#search-results a[href*='03_scale']").first.wait_for()
    assert statuses <= {200, 304}
