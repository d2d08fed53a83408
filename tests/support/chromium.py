"""Starting a real browser, and handling a widget in it as a reader does."""

import os
import re
import shutil

from priorlab.site.pdf import BROWSER_VARIABLE, find_browser

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
LOCAL = ("file:", "data:", "blob:", "http://127.0.0.1:")
# Intercepting each request would block the network too, but would turn off the browser's cache.
OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
RAW_MARKUP = re.compile(r"\$|\\[a-z]{2,}|```|</?(?:details|summary|div|img)|[\w.]\*\*|:::|\{\w+\}`")


def launch(playwright, arguments=(), bare=False):
    """The browser on PATH, or else Playwright's own. A `bare` one is cheaper, if there is one."""
    try:
        path = find_browser()
    except RuntimeError:
        path = None
    if bare and BROWSER_VARIABLE not in os.environ:
        path = shutil.which("chromium-headless-shell") or path
    return playwright.chromium.launch(executable_path=path, args=[*QUIET, *arguments])


def watched_page(browser, faults, **options):
    """A page in a context of its own, whose outside requests and script errors go into `faults`."""

    def note(request):
        if not request.url.startswith(LOCAL):
            faults.append(f"outside request to {request.url}")

    context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options})
    context.on("request", note)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(f"script error: {error.stack}"))
    return page


def visit(page, path, anchor=""):
    """Open a page of the website, and wait for its fonts, its widgets and its layout."""
    page.goto(path.as_uri() + (anchor and f"#{anchor}"))
    page.evaluate("() => document.fonts.ready.then(() => {})")
    page.locator(".priorlab-widget:not([data-frame])").first.wait_for(state="detached")
    put_off = ".bd-article section:not(.priorlab-laid-out)"
    page.wait_for_function("selector => !document.querySelector(selector)", arg=put_off)


def prose(page, selector):
    """The text of the chosen elements, without their code and typeset maths."""
    return page.locator(selector).evaluate_all("""parts => parts.map(part => {
        const copy = part.cloneNode(true);
        const other = "code, pre, .priorlab-editor, mjx-container, style, script";
        copy.querySelectorAll(other).forEach(p => p.remove());
        return copy.textContent;
    }).join(" ")""")


def move(root, name, position):
    control = root.locator(f"[name={name}]")
    if control.get_attribute("type") == "range":
        control.fill(str(position))
    else:
        control.select_option(index=position)


def wait_for_frame(root, frame):
    root.and_(root.page.locator(f'[data-frame="{frame}"]')).wait_for(state="attached")


def picture(root):
    return root.evaluate("root => [...root.querySelectorAll('canvas')].map(c => c.toDataURL())")


def readout(root):
    return root.get_by_role("status").text_content()


def drag(root, name, steps=40):
    """Drag a slider with the mouse from one end to the other."""
    slider = root.locator(f"[name={name}]")
    slider.scroll_into_view_if_needed()
    box, mouse = slider.bounding_box(), root.page.mouse
    middle = box["y"] + box["height"] / 2
    mouse.move(box["x"] + 2, middle)
    mouse.down()
    mouse.move(box["x"] + box["width"] - 2, middle, steps=steps)
    mouse.up()
