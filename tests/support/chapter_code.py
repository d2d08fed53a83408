"""Run a chapter's own code, so that tests examine what the reader sees."""

import contextlib
import io
import json
from functools import cache
from types import SimpleNamespace

from support.book import ROOT, cells
from support.numpy_only import run_with_numpy_only

_RUN_EACH = """
import contextlib, io, json, traceback

errors = dict()
for name, program in {programs!r}.items():
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            exec(program, dict())
        errors[name] = ""
    except Exception:
        errors[name] = traceback.format_exc()
print(json.dumps(errors))
"""


@cache
def run_chapter(stem):
    """The variables that the visible cells leave behind, and what they print as `printed`."""
    namespace, printed = {}, io.StringIO()
    with contextlib.redirect_stdout(printed):
        for cell in cells(ROOT / "notebooks" / f"{stem}.ipynb"):
            if cell.cell_type == "code" and not cell.metadata.get("tags"):
                exec(cell.source, namespace)
    return SimpleNamespace(**namespace, printed=printed.getvalue())


def errors_with_numpy_only(programs):
    """Each named program's traceback, or "". They share one Python, which is slow to start."""
    result = run_with_numpy_only(_RUN_EACH.format(programs=programs))
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)
