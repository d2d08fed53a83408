"""The book's pages and widgets, found from its sources."""

import ast
import re
from functools import cache
from pathlib import Path

import nbformat

ROOT = Path(__file__).resolve().parents[2]
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
CHAPTERS = [path for path in NOTEBOOKS if path.stem[0].isdigit()]
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text(encoding="utf-8"))


@cache
def cells(notebook):
    return nbformat.read(notebook, as_version=4).cells


def site_code(notebook):
    """The code cells that the website's build runs."""
    code = [cell for cell in cells(notebook) if cell.cell_type == "code"]
    return [cell for cell in code if "skip-execution" not in cell.metadata.get("tags", [])]


def shows_widget(cell):
    return cell.cell_type == "code" and re.match(r"\w+\.\w*widget\(", cell.source.split("\n")[-1])


@cache
def site_widgets(notebook):
    """The widgets on a chapter's web page. A widget's cell may rely on imports, but on no more."""
    namespace, widgets = {}, []
    for cell in site_code(notebook):
        statements = ast.parse(cell.source).body
        imports = [line for line in statements if isinstance(line, ast.Import | ast.ImportFrom)]
        needed = statements[:-1] if shows_widget(cell) else imports
        exec("\n".join(map(ast.unparse, needed)), namespace)
        if shows_widget(cell):
            widgets.append(eval(ast.unparse(statements[-1]), namespace))
    return widgets
