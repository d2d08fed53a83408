"""Split cells into statements, so that a fault in one costs no other its turn."""

import ast
import re
from collections.abc import Iterator

from priorlab.course.worksheet import LONGEST_ID

# Magics that run ordinary Python. The others do nothing when grading.
_WRAPPERS = {"time", "timeit", "capture", "prun"}
_DEFINITIONS = (ast.Assign, ast.AnnAssign, ast.FunctionDef, ast.Import, ast.ImportFrom)
_STATEMENT_START = re.compile(r"^(?=[A-Za-z_@%!])(?!(?:else|elif|except|finally)\b)", re.MULTILINE)
_LONGEST_STATEMENT = 40  # unindented lines, when rescuing a cell that has a syntax error

Step = ast.stmt | SyntaxError


def split_code(source: str) -> Iterator[Step]:
    """A code cell's statements; a syntax error, with its text, for a part that has one."""
    try:
        yield from _parse(source)
        return
    except SyntaxError:
        pieces = _STATEMENT_START.split(source)
    while pieces:
        errors = []
        for count in range(1, min(len(pieces), _LONGEST_STATEMENT) + 1):
            try:
                yield from _parse("".join(pieces[:count]))
                break
            except SyntaxError as error:
                errors.append(error)
        else:
            count = 1
            errors[0].text = pieces[0]
            yield errors[0]
        del pieces[:count]


def split_text(source: str) -> Iterator[Step]:
    """The definitions in a Markdown or raw cell, which may be a code cell retyped by a slip."""
    if re.search(r"^(def |import |from \S+ import |\w[\w, ]*=)", source, re.MULTILINE):
        steps = split_code(re.sub(r"^```.*$", "", source, flags=re.MULTILINE))
        yield from (step for step in steps if isinstance(step, _DEFINITIONS))


def checked_answer(step: Step, answers: set[str]) -> Step | None:
    """For ``sheet.check("scale-median", mine)``, the statement ``scale_median = mine``."""
    match step:
        case ast.Expr(ast.Call(ast.Attribute(_, "check"), [ast.Constant(str() as name), value])):
            variable = name.replace("-", "_")
            if variable in answers and variable not in mentions(step):
                assignment = ast.Assign([ast.Name(variable, ast.Store())], value)
                return ast.fix_missing_locations(assignment)
    return None


def mentions(step: Step) -> set[str]:
    """Every name that a step uses or defines."""
    if isinstance(step, SyntaxError):
        return set(re.findall(r"\w+", step.text or ""))
    return {node.id for node in ast.walk(step) if isinstance(node, ast.Name)} | binds(step)


def binds(step: Step) -> set[str]:
    """The names to which a step gives a new value."""
    if isinstance(step, SyntaxError):
        return set(re.findall(r"^\s*(?:def\s+)?(\w+)", step.text or ""))
    names = set()
    for node in ast.walk(step):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def typed_id(step: Step) -> str | None:
    """The id in ``student_id = "..."``; None if the step gives ``student_id`` some other value."""
    match step:
        case ast.Assign([ast.Name("student_id")], ast.Constant(str() | int() as value)):
            return str(value)[:LONGEST_ID]
        case SyntaxError() | ast.FunctionDef() | ast.ClassDef():
            return ""
    return None if "student_id" in binds(step) else ""


def has_caret(step: Step) -> bool:
    """Whether a step uses ``^``, which is seldom meant as Python takes it."""
    return not isinstance(step, SyntaxError) and any(
        isinstance(node, ast.BitXor) for node in ast.walk(step)
    )


def issued_contents(step: Step) -> str:
    """The JSON in ``sheet = Worksheet(globals(), ...)``, if that is what the step is."""
    match step:
        case ast.Assign(_, ast.Call(ast.Name("Worksheet"), [_, ast.Constant(str() as contents)])):
            return contents
    return ""


def _parse(source: str) -> list[Step]:
    try:
        return list(ast.parse(source).body)
    except (SyntaxError, ValueError):
        # Imported late, to keep the sandbox quick to start.
        from IPython.core.inputtransformer2 import TransformerManager

    try:
        body = ast.parse(TransformerManager().transform_cell(source)).body
    except SyntaxError:
        raise
    except Exception as error:  # IPython's tokenizer has errors of its own.
        raise SyntaxError(str(error)) from error
    return [step for statement in body for step in _unwrap(statement)]


def _unwrap(statement: ast.stmt) -> list[Step]:
    match statement:
        case ast.Expr(
            ast.Call(
                ast.Attribute(_, "run_cell_magic" | "run_line_magic"),
                [ast.Constant(magic), *_, ast.Constant(str() as code)],
            )
        ) if magic in _WRAPPERS:
            return list(split_code(code))
    return [statement]
