"""Starting a real browser, and handling a widget in it as a reader does."""

import re

from priorlab.site.pdf import find_browser

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
RAW_MARKUP = re.compile(r"\$|\\[a-z]{2,}|```|</?(?:details|summary|div|img)|[\w.]\*\*|:::|\{\w+\}`")


def launch(playwright):
    """The browser on PATH, or else Playwright's own."""
    try:
        path = find_browser()
    except RuntimeError:
        path = None
    return playwright.chromium.launch(executable_path=path, args=QUIET)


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
