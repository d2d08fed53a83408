import os

import pytest
from playwright.sync_api import Error, sync_playwright
from support.chromium import OFFLINE, launch, watched_page
from support.jupyterlab import running_lab


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch(playwright, OFFLINE, bare=True)
        except Error as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(f"No Chromium or Chrome could be started: {error.message.splitlines()[0]}")
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens pages with the network blocked; an outside request or a script error fails the test."""
    pages, faults = [], []

    def open_page(**options):
        pages.append(watched_page(browser, faults, **options))
        return pages[-1]

    yield open_page
    for page in pages:
        page.context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    with running_lab(tmp_path_factory.mktemp("lab")) as server:
        yield server


@pytest.fixture(scope="module")
def lab_window(browser, lab):
    faults = []
    page = watched_page(browser, faults)
    yield page, faults
    page.context.close()


@pytest.fixture
def lab_page(lab, lab_window):
    """One page for a module's tests, since JupyterLab is slow to load. Each leaves it empty."""
    page, faults = lab_window
    yield page
    lab.close_notebooks(page)
    found, faults[:] = list(faults), []
    assert not found
