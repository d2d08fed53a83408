"""Markdown and maths as HTML that needs no script or network, and the templates that use it."""

import re
from functools import lru_cache
from html import unescape
from types import CodeType
from typing import Any
from xml.etree.ElementTree import Element

import jinja2
from jinja2.bccache import Bucket
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from priorlab.course.assignment import Assignment
from priorlab.course.tables import format_number
from priorlab.exercises.question import fill

# Several times the longest formula in the book. Longer ones are shown as typed.
_MAX_FORMULA = 2000
# What lays a formula out. Links, styles, colours and sizes could hide text or cover the page.
_LAYOUT_ATTRIBUTES = frozenset(
    {"accent", "accentunder", "columnalign", "display", "displaystyle", "fence", "form"}
    | {"largeop", "linethickness", "mathvariant", "movablelimits", "notation", "stretchy"}
)
_LENGTH_ATTRIBUTES = frozenset({"width", "lspace", "rspace", "minsize", "maxsize"})
_SMALL_LENGTH = re.compile(r"\d(\.\d+)?em|0")
# Macros that call macros can make a short formula expand without end.
_MACRO = re.compile(r"\\(def|(re)?newcommand|newenvironment)(?![a-z])")
_CLOSERS = {r"\(": r"\)", r"\[": r"\]"}
_PRODUCT = re.compile(r"(?<=[\w)\]])\*\*?(?=[\w(\[]|-\w)")


class _Compiled(jinja2.BytecodeCache):
    """Kept in memory, since compiling the templates takes longer than marking a notebook."""

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def templates(assignment: Assignment) -> jinja2.Environment:
    """The course's templates, which escape whatever has not passed through a Markdown filter."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("priorlab.course"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=_COMPILED,
    )
    environment.filters |= {"markdown": markdown, "student_markdown": student_markdown}
    environment.filters |= {"number": format_number, "fill": fill}
    environment.globals["assignment"] = assignment
    return environment


@lru_cache(maxsize=4096)
def markdown(text: str) -> Markup:
    """An author's Markdown as HTML."""
    return Markup(_AUTHOR.render(text))


@lru_cache(maxsize=4096)
def student_markdown(text: str) -> Markup:
    """Anyone's Markdown and maths as HTML, in which tags, links and images stay text."""
    return Markup(_STUDENT.render(text))


def _bracketed_maths(state: StateInline, silent: bool) -> bool:
    """LaTeX's own delimiters, ``\\(x\\)`` and ``\\[x\\]``."""
    start = state.pos + 2
    closer = _CLOSERS.get(state.src[state.pos : start])
    end = state.src.find(closer, start, min(state.posMax, start + _MAX_FORMULA)) if closer else -1
    if end < 0:
        return False
    if not silent:
        kind = "math_inline" if closer == r"\)" else "math_inline_double"
        state.push(kind, "math", 0).content = state.src[start:end]
    state.pos = end + 2
    return True


def _product(state: StateInline, silent: bool) -> bool:
    """The stars of ``a*b*c`` and ``x**2``, which Markdown would take for emphasis."""
    match = _PRODUCT.match(state.src, state.pos, state.posMax)
    if match:
        state.pending += "" if silent else match[0]
        state.pos = match.end()
    return bool(match)


def _formula(latex: str, options: dict[str, Any]) -> str:
    return _mathml(latex, "block" if options["display_mode"] else "inline")


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: str) -> str:
    """MathML that carries its LaTeX as ``alttext``; or the LaTeX, if it cannot be read."""
    as_typed = f"<code>{escape(latex)}</code>"
    if len(latex) > _MAX_FORMULA or _MACRO.search(latex):
        return as_typed
    try:
        body = "".join(map(_serialise, convert_to_element(latex, display=display)))
    except Exception:  # latex2mathml has no common base class for its errors.
        return as_typed
    # It leaves out the thin space in "ln x".
    body = re.sub(r"(<mi>[a-z]{2,}</mi>)(?=<m[ins])", r'\1<mspace width="0.17em"></mspace>', body)
    return f'<math display="{display}" alttext="{escape(latex)}">{body}</math>'


def _serialise(element: Element) -> str:
    """latex2mathml's own serialiser would pass on the tags in ``\\text{<script>}``."""
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.items()
        if name in _LAYOUT_ATTRIBUTES
        or (name in _LENGTH_ATTRIBUTES and _SMALL_LENGTH.fullmatch(value))
    )
    tag = "mrow" if element.tag == "mphantom" else element.tag  # nothing may be invisible
    text = escape(unescape(element.text or ""))
    return f"<{tag}{attributes}>{text}{''.join(map(_serialise, element))}</{tag}>"


def _parser(breaks: bool, **maths: Any) -> MarkdownIt:
    return (
        MarkdownIt("commonmark", {"html": False, "breaks": breaks})
        .enable("table")
        .use(dollarmath_plugin, renderer=_formula, double_inline=True, allow_labels=False, **maths)
    )


_AUTHOR = _parser(breaks=False)
# A reference definition would vanish from the page, a heading would pose as one of ours, and an
# essay that is indented inside its quotes is not code.
_STUDENT = _parser(breaks=True, allow_digits=False, allow_blank_lines=False).disable(
    ["link", "image", "autolink", "reference", "heading", "lheading", "code"]
)
_STUDENT.inline.ruler.before("escape", "bracketed_maths", _bracketed_maths)
_STUDENT.inline.ruler.before("emphasis", "product", _product)
