"""The search's index: each section, glossary entry, exercise, widget and name in the library.

It is made from the pages as written, so it holds nothing that a site leaves out. static/search/
ranks the places and shows them.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from posixpath import dirname, join, normpath

from bs4 import BeautifulSoup, SoupStrainer, Tag
from docutils import nodes
from sphinx.application import Sphinx

from priorlab.site.plain_text import plain_text

GLOSSARY = "book/glossary"
_ENTRY_PREFIX = "term-"
# Most of a page's markup, and none of its words: each formula is there as MathML too.
_DRAWN_MATHS = re.compile(r"<mjx-math\b.*?</mjx-math>", re.DOTALL)
_CODE, _COLOURS = re.compile(r"<pre\b.*?</pre>", re.DOTALL), re.compile(r"</?span\b[^>]*>")
_TEX_IN_CODE = re.compile(r"\$.*\\[a-z]")  # as in a label; it would make a poor snippet
_SPOILERS = ":is(.priorlab-exercise, .priorlab-checkpoint, .priorlab-predict) details, [hidden]"
_NOT_SEARCHED = f"{_SPOILERS}, script, style, .headerlink, .toctree-wrapper"


@dataclass
class Place:
    """What a result leads to. A passage is the anchor and the text of a paragraph, row or cell."""

    page: str
    anchor: str
    kind: str
    title: str
    chapter: str
    passages: list[tuple[str, str]] = field(default_factory=list)
    teaches: list[str] = field(default_factory=list)


def add_anchors(app: Sphinx, document: nodes.document) -> None:
    """Let a result open at the very entry, paragraph or cell."""
    app.env.metadata[app.env.docname]["nosearch"] = True  # spares Sphinx an index of its own
    if app.env.docname == GLOSSARY:
        for term in document.findall(nodes.term):
            words = re.sub("['’]", "", term.astext()).replace("–", "-")
            term["ids"].append(nodes.make_id(_ENTRY_PREFIX + words))
    for number, passage in enumerate(document.findall(_is_passage)):
        passage["ids"] = passage["ids"] or [f"passage-{number}"]


def _is_passage(node: nodes.Node) -> bool:
    return isinstance(node, nodes.paragraph | nodes.math_block) or (
        isinstance(node, nodes.container) and "cell" in node["classes"]
    )


class _Reader:
    """Divides one page into places."""

    def __init__(self, page: str, html: str) -> None:
        html = _CODE.sub(lambda code: _COLOURS.sub("", code[0]), _DRAWN_MATHS.sub("", html))
        soup = BeautifulSoup(html, "html.parser", parse_only=SoupStrainer("article"))
        for element in soup.select(_NOT_SEARCHED):
            element.extract()
        self.page = page
        self.chapter = plain_text(soup.h1) if soup.h1 else page
        self.places: list[Place] = []
        self.taught_at: list[tuple[str, str]] = []
        for section in soup.select("article > section"):
            self._read(section, self._start(section, "section", self.chapter))

    def _start(self, element: Tag, kind: str, title: str) -> Place:
        self.places.append(Place(self.page, str(element.get("id", "")), kind, title, self.chapter))
        return self.places[-1]

    def _read(self, parent: Tag, place: Place) -> None:
        for element in parent.find_all(recursive=False):
            classes = element.get_attribute_list("class")
            if element.name == "section":
                heading = plain_text(element.select("h2, h3, h4, h5, h6")[0])
                self._read(element, self._start(element, "section", heading))
            elif "priorlab-exercise" in classes:
                heading = plain_text(element.select("p")[0].extract().select("strong")[0])
                self._read(element, self._start(element, "exercise", heading))
            elif "priorlab-widget" in classes:
                widget = self._start(element, "widget", str(element["aria-label"]))
                widget.passages = [("", str(still["alt"])) for still in element.select("img[alt]")]
            elif element.name == "dt" and element.has_attr("id"):
                place = self._define(element)  # the definition comes next
            elif element.name in ("p", "tr", "pre") or "math" in classes:
                if (text := plain_text(element)) and not _TEX_IN_CODE.search(text):
                    place.passages.append((_anchor(element), text))
            else:
                self._read(element, place)

    def _define(self, term: Tag) -> Place:
        if not str(term["id"]).startswith(_ENTRY_PREFIX):
            return self._start(term, "object", str(term["id"]).removeprefix("priorlab."))
        for link in term.find_next_siblings("dd", limit=1)[0].select("a.internal"):
            address = normpath(join(dirname(self.page), str(link["href"])))
            self.taught_at.append((address, plain_text(term)))
        return self._start(term, "entry", plain_text(term))


def _anchor(passage: Tag) -> str:
    holder = passage if passage.has_attr("id") else passage.find(id=True)
    return str((holder or passage.find_parent(id=True) or {"id": ""})["id"])


def places_in(pages: dict[str, str]) -> list[Place]:
    """`pages` holds the HTML at each address. A section teaches the terms that link to it."""
    readers = [_Reader(page, html) for page, html in pages.items()]
    places = {f"{place.page}#{place.anchor}": place for page in readers for place in page.places}
    for address, term in (link for page in readers for link in page.taught_at):
        if address in places:
            places[address].teaches.append(term)
    return list(places.values())


def write_index(app: Sphinx, failure: Exception | None) -> None:
    """As a script, which a page on a disk can load."""
    if failure:
        return
    addresses = [f"{page}.html" for page in sorted(app.env.found_docs)]
    pages = {page: Path(app.outdir, page).read_text(encoding="utf-8") for page in addresses}
    index = json.dumps([asdict(place) for place in places_in(pages)], separators=(",", ":"))
    script = Path(app.outdir, "_static", "search", "index.js")
    script.write_text(f"window.priorlabIndex = {index};\n", encoding="ascii")
