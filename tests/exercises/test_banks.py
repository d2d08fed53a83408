"""The contract that every exercise of every chapter meets. `-k scale` selects one chapter."""

import json
import re
from functools import cache

import numpy as np
import pytest
from support.book import ROOT
from support.chapter_code import errors_with_numpy_only
from support.exercises import every_variant

from priorlab import exercises
from priorlab.exercises import Construction, Function, Number, Sampler, Written, catalogue
from priorlab.exercises.answer import Answer
from priorlab.exercises.display import hints, statement, worked_solution
from priorlab.exercises.exercise import call_by_name
from priorlab.exercises.question import fill

NOTEBOOKS = ROOT / "notebooks"
CHAPTERS = catalogue.bank_names()
STUDENTS = {Number: 200, Function: 20, Sampler: 6, Construction: 8, Written: 2}


def pytest_generate_tests(metafunc):
    if "exercise" in metafunc.fixturenames:
        cases = []
        for chapter in CHAPTERS:
            try:
                bank = catalogue.bank(chapter).EXERCISES
            except Exception:  # The chapter's own tests report it; the other chapters still run.
                continue
            cases += [pytest.param(item, id=f"{chapter}:{item.id}") for item in bank]
        metafunc.parametrize("exercise", cases)


@cache
def variants(exercise):
    """The book's numbers and those of many students, without repeats."""
    question = exercise.question
    students = range(STUDENTS[type(exercise)])
    drawn = [question.numbers(), *(question.numbers("test", f"s{index}") for index in students)]
    return list({json.dumps(numbers): numbers for numbers in drawn}.values())


def judge(exercise, answer, numbers):
    return exercise.judge(Answer.of(answer), numbers)


@cache
def verdict_on_solution(exercise, numbers_as_json):
    """Two tests ask for it, for many of the same numbers."""
    numbers = json.loads(numbers_as_json)
    return judge(exercise, exercise.solve(numbers)[exercise.variable], numbers)


def scalars_only(function):
    def rewritten(*arguments):
        return np.asarray(function(*(float(value) for value in arguments))).tolist()

    return rewritten


def rewritten_answers(exercise, solution):
    """The right answer as other people might write it."""
    if isinstance(exercise, Number):
        parts = solution if exercise.parts else [solution]
        yield np.array(parts, dtype=float)
        yield tuple(parts)
        if exercise.instruction:
            yield [x if isinstance(x, int | np.integer) else float(f"{x:.3g}") for x in parts]
    elif isinstance(exercise, Sampler):
        yield lambda n, rng: solution(n, np.random.default_rng(rng.integers(2**32) + 1))
    elif not exercise.arguments:
        yield np.asarray(solution).tolist()
    else:
        yield lambda *arguments: np.asarray(solution(*arguments)).tolist()
        if getattr(exercise, "up_to_constant", False):
            change = np.add if exercise.returns == "log density" else np.multiply
            yield lambda *arguments: change(solution(*arguments), 7.3)


def test_solution_passes_however_it_is_written(exercise):
    for numbers in variants(exercise):
        if isinstance(exercise, Written):
            assert judge(exercise, exercise.explanation, numbers).status == "recorded"
            continue
        assert verdict_on_solution(exercise, json.dumps(numbers)).correct, numbers
        for answer in rewritten_answers(exercise, exercise.solve(numbers)[exercise.variable]):
            feedback = judge(exercise, answer, numbers)
            assert feedback.correct, (numbers, feedback)


def test_solution_passes_in_every_variant(exercise):
    for numbers in every_variant(exercise):
        if not isinstance(exercise, Written):
            feedback = verdict_on_solution(exercise, json.dumps(numbers))
            assert feedback.correct, (numbers, feedback)


SOLVE_AND_JUDGE = """
from priorlab.exercises import Written, catalogue, check

for item in catalogue.bank({chapter!r}).EXERCISES:
    if not isinstance(item, Written):
        solved = item.solve(item.question.numbers())
        assert check(item.id, solved[item.variable]).correct, item.id
        for mistake in item.mistakes:
            assert check(item.id, item.mistaken_answer(mistake, solved)).mistake, item.id
"""


@pytest.fixture(scope="module")
def errors_without_scipy():
    return errors_with_numpy_only({name: SOLVE_AND_JUDGE.format(chapter=name) for name in CHAPTERS})


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_no_exercise_needs_scipy_to_be_solved_or_judged(chapter, errors_without_scipy):
    assert not errors_without_scipy[chapter]
    for item in catalogue.bank(chapter).EXERCISES:
        assert "scipy" not in " ".join([item.statement, *item.hints]).lower()


def test_explanation_states_the_answer(exercise):
    if isinstance(exercise, Number):
        solved = exercise.solve(exercise.question.numbers())
        answer = solved[exercise.variable]
        for part in answer if exercise.parts else [answer]:
            assert fill("@part", {"part": part}) in fill(exercise.explanation, solved)


def test_printed_solution_runs_alone_and_passes(exercise):
    page = exercises.show(exercise.id).markdown
    if isinstance(exercise, Written):
        assert all(fill(item, exercise.question.numbers()) in page for item in exercise.rubric)
        return
    namespace = {}
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[-1], namespace)
    solution = namespace[exercise.variable]
    assert exercises.check(exercise.id, solution).correct
    if isinstance(exercise, Function | Construction) and exercise.arguments:
        at = call_by_name(exercise.at, namespace) if isinstance(exercise, Function) else {}
        if all(np.ndim(column) == 1 for column in at.values()):
            assert exercises.check(exercise.id, scalars_only(solution)).correct


def test_starter_is_unanswered_and_nonsense_is_not_right(exercise):
    namespace = {}
    exec(exercise.starter, namespace)
    assert exercises.check(exercise.id, namespace[exercise.variable]).status == "unanswered"
    for nonsense in (-123.456, lambda *_: -123.456, lambda *_: np.nan, lambda *_: 1 / 0):
        assert not exercises.check(exercise.id, nonsense).correct
    if exercise.arguments:
        assert not exercises.check(exercise.id, lambda *_: 0.0).correct


def test_each_mistake_draws_its_own_hint(exercise):
    assert exercise.mistakes or isinstance(exercise, Written), "name at least one mistake"
    for numbers in variants(exercise):
        solved = exercise.solve(numbers)
        for mistake in exercise.mistakes:
            feedback = judge(exercise, exercise.mistaken_answer(mistake, solved), numbers)
            assert (feedback.mistake, feedback.message) == (
                mistake.name,
                fill(mistake.hint, solved),
            ), (numbers, feedback)


def test_text_is_complete(exercise):
    question = exercise.question
    assert question.hints
    for numbers in variants(exercise)[:5]:
        solved = exercise.solve(numbers)
        texts = [
            statement(question, numbers),
            hints(question, numbers),
            worked_solution(exercise, numbers).split("```")[0],
            *(fill(mistake.hint, solved) for mistake in exercise.mistakes),
        ]
        for text in texts:
            assert not re.search(r"@[{a-zA-Z]", text), "a placeholder has no value"
            assert text.count("$") % 2 == 0
            assert not re.search(r"[\a\b\f\r\t\v]", text), "LaTeX needs a raw string"
    for name in question.numbers():
        assert re.search(rf"@\{{?{name}\b", question.statement), f"the statement omits @{name}"


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_chapter_has_a_full_set(chapter):
    bank = catalogue.bank(chapter).EXERCISES
    assert len({item.id for item in bank}) == len(bank) >= 5
    assert all(catalogue.find(item.id) is item for item in bank)
    assert {item.level for item in bank} == {"warm-up", "core", "hard"}
    assert any(isinstance(item, Written) for item in bank)
    assert any(item.numbers for item in bank)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_chapter_with_a_table_has_a_checked_exercise_on_one(chapter):
    bank = catalogue.bank(chapter)
    reads_table = re.compile(r"\bdata\.\w+\(\)").search
    notebooks = NOTEBOOKS.glob(f"{bank.CHAPTER:02}_*.ipynb")
    if any(reads_table(path.read_text(encoding="utf-8")) for path in notebooks):
        assert any(reads_table(item.code) for item in bank.EXERCISES)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_notebook_shows_and_checks_each_exercise(chapter):
    bank = catalogue.bank(chapter)
    path = NOTEBOOKS / f"{bank.CHAPTER:02}_{chapter}.ipynb"
    if not path.exists():
        pytest.skip(f"there is no {path.name}")
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    sources = ["".join(cell["source"]) for cell in cells]
    for item in bank.EXERCISES:
        [index] = [i for i, text in enumerate(sources) if f'exercises.show("{item.id}")' in text]
        assert "remove-input" in cells[index]["metadata"]["tags"]
        assert "remove-cell" in cells[index + 1]["metadata"]["tags"]
        assert item.starter in sources[index + 1]
        assert sources[index + 1].endswith(f'exercises.check("{item.id}", {item.variable})')
