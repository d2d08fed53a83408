"""Right answers that look odd, wrong ones that look right, and what each is told."""

import linecache
import math

import numpy as np
import pytest
from scipy import stats

from priorlab import exercises
from priorlab.exercises import Construction, Function, Mistake, Number, Sampler, box
from priorlab.exercises.answer import Answer
from priorlab.exercises.faults import Fault
from priorlab.exercises.independence import are_dependent, are_recycled

LOW, HIGH = 0.2, 40
TEXT = {"id": "test-it", "title": "", "level": "core", "statement": "", "explanation": ""}


def judge(exercise, answer):
    return exercise.judge(Answer.of(answer), {})


def number(value, **fields):
    return Number(**TEXT | fields, code=f"test_it = {value}")


@pytest.mark.parametrize("value", [2e-28, -6.6e-34, 1e-12, 3e-200, 2e30])
def test_a_number_is_judged_alike_in_any_unit(value):
    verdicts = [judge(number(value), value * k).correct for k in (1.004, 1.006, 0, -1, 2)]
    assert verdicts == [True, False, False, False, False]


def test_an_absolute_error_is_allowed_only_at_zero_or_on_request():
    assert judge(number(0.0), 0.1 + 0.2 - 0.3).correct
    assert not judge(number(0.0), 1e-6).correct
    assert judge(number([2e-28, 0.0], parts="ab"), [2e-28, 2e-28]).wrong_parts == (1,)
    assert judge(number(0.001, absolute=0.01), 0).correct


def test_a_large_count_is_exact():
    assert judge(number(math.factorial(15)), math.gamma(16)).correct
    assert not judge(number(math.factorial(15)), math.factorial(15) + 1).correct


@pytest.mark.parametrize(
    ("value", "given", "slip"),
    [
        (1 / 3, 0.33, "too few figures"),
        (2 / 3, 0.66, "too few figures"),
        (-1 / 3e20, -3.3e-21, "too few figures"),
        (0.0312, 0.03, "too few figures"),
        (1234.5, 1200, "too few figures"),
        (0.856, 85.6, "given as a percentage"),
        (0.00123, 0.123, "given as a percentage"),
        (1 / 3, 0.34, ""),
        (1 / 3, 0.3, ""),
        (12.5, 1250, ""),
        (1234, 1200, ""),
    ],
)
def test_a_slip_in_a_number_is_named(value, given, slip):
    feedback = judge(number(value), given)
    assert (feedback.status, feedback.mistake) == ("incorrect", slip)
    assert feedback.credit == (0.75 if slip else 0)


def test_percentages_and_fractions_as_text():
    assert judge(number(0.856), "85.6%").correct
    assert judge(number(1 / 3), " 1/3").correct
    assert judge(number(1 / 3), "1/0").status == "error"
    assert judge(number(85.6, statement="What percentage?"), 0.856).mistake == "not a percentage"


@pytest.mark.parametrize(
    ("given", "wrong", "credit", "mistake"),
    [
        ([0.5, 9, 9, 2], (1, 2), 0.5, ""),
        ([0.5, ..., ..., ...], (1, 2, 3), 0.25, ""),
        ([0.5, 0.33, 7, 2], (1,), 0.9375, "too few figures"),
        ([0.5, 0, 0, 0], (1, 2, 3), 0.625, "zeros"),
        ([0.5, 0.33, 9, 9], (1, 2, 3), 0.25, "too few figures"),
        ([9, 9, 9, 9], (0, 1, 2, 3), 0, ""),
    ],
)
def test_parts_are_judged_one_by_one(given, wrong, credit, mistake):
    zeros = Mistake("zeros", "", lambda: [0.5, 0, 0, 0], credit=0.5)
    feedback = judge(number([0.5, 1 / 3, 7, 2.0], parts="abcd", mistakes=[zeros]), given)
    assert (feedback.wrong_parts, feedback.credit, feedback.mistake) == (wrong, credit, mistake)


def test_a_box_refuses_what_it_cannot_fill():
    with pytest.raises(ValueError, match="log names 'y', but the box has only x"):
        box(x=(1, 100), log="y")
    with pytest.raises(ValueError, match="at most 10 arguments"):
        box(**dict.fromkeys("abcdefghijk", (0, 1)))


def test_a_function_earns_credit_for_each_right_output():
    pair = Function(**TEXT, at=lambda: box(x=(1, 2)), code="def test_it(x): return x, 1 / x")
    feedback = judge(pair, lambda x: (x, -1 / x))
    assert (feedback.correct, feedback.wrong_parts, feedback.credit) == (False, (1,), 0.5)


def test_a_construction_earns_credit_only_if_it_breaks_one_condition():
    conditions = [
        Mistake("odd", "", lambda: 1, when=lambda x: x % 2, credit=0.5),
        Mistake("negative", "", lambda: -2, when=lambda x: x < 0),
    ]
    exercise = Construction(**TEXT, code="test_it = 2", mistakes=conditions)
    assert [judge(exercise, x).credit for x in (3, -3, -4)] == [0.5, 0, 0]


def log_density(x):
    return -np.log(x * np.log(HIGH / LOW))


def test_the_right_shape_earns_credit_but_not_on_a_sliver():
    def credit(low, high):
        return exercises.check(
            "scale-log-density", lambda x: log_density(x) if low < x < high else -np.inf
        ).credit

    assert (credit(LOW, 2 * HIGH), credit(1, 1.2)) == (0.5, 0)


@pytest.mark.parametrize(
    "answer",
    [
        lambda x: np.where(np.all([x >= LOW, x <= HIGH]), log_density(x), -np.inf),
        lambda x: log_density(x) + np.log(np.prod([x >= LOW, x <= HIGH])),
        lambda x: np.where(np.any([x < LOW, x > HIGH]), -np.inf, log_density(x)),
        lambda x: np.where(
            (x >= LOW) & (x <= HIGH), -np.sum([np.log(x), 0 * x + np.log(np.log(200))]), -np.inf
        ),
        lambda x: np.where((x >= LOW) & (x <= HIGH), log_density(np.max([x, 0 * x])), -np.inf),
        # For arrays alone: np.concatenate refuses single numbers.
        lambda x: stats.loguniform.logpdf(np.concatenate([x]), LOW, HIGH),
    ],
)
def test_a_function_may_be_written_for_one_number_or_for_arrays(answer):
    assert exercises.check("scale-log-density", answer).correct


@pytest.mark.parametrize(
    ("returns", "solution", "off_by"),
    [
        ("value", "x", lambda x, error: x * (1 + error)),
        ("density", "1e-30 / x", lambda x, error: 1e-30 / x * (1 + error)),
        ("log density", "-x", lambda x, error: -x + error),
    ],
)
def test_a_function_must_be_right_to_three_figures(returns, solution, off_by):
    code = f"def test_it(x): return {solution}"
    exercise = Function(**TEXT, at=lambda: box(x=(1, 2)), code=code, returns=returns)
    assert judge(exercise, lambda x: off_by(x, 0.004)).correct
    assert not judge(exercise, lambda x: off_by(x, 0.006)).correct
    assert not judge(exercise, lambda x: off_by(x, 0.006 * (x > 1.98))).correct


def test_a_function_is_not_failed_for_a_few_points_of_an_array():
    exercise = Function(**TEXT, at=lambda: box(x=(1, 2)), code="def test_it(x): return x")

    def answer(x):
        return x + ((np.size(x) > 1) & (np.arange(np.size(x)) == 3))

    assert judge(exercise, answer).correct


def defined(body, name="scale_log_density(x)"):
    source, namespace = f"def {name}:\n    {body}\n", {"np": np}
    linecache.cache["<test>"] = (len(source), None, source.splitlines(True), "<test>")
    exec(compile(source, "<test>", "exec"), namespace)
    return namespace[name.partition("(")[0]]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("-np.log(x)", "error", "return statement missing"),
        ("print(-np.log(x))", "error", "return statement missing"),
        ("y = -np.log(x); return ...", "error", "Put your result after return"),
        ("return x^2", "error", "x**2"),
        ("return 2.5^2 * x", "error", "x**2"),
        ("return (1 / x) / np.sum(1 / x)", "error", "depends on the other points"),
        ("return np.lg(x)", "error", "in the line `return np.lg(x)`"),
        ("pass", "unanswered", "Replace"),
        ("'To do.'; return ...", "unanswered", "Replace"),
    ],
)
def test_a_slip_in_a_function_is_named(body, status, words):
    feedback = exercises.check("scale-log-density", defined(body))
    assert feedback.status == status
    assert words in feedback.markdown


def test_a_missing_return_is_named_for_samplers_and_numbers_too():
    sampler = defined("rng.random(n)", "draw(n, rng)")
    assert "return statement missing" in exercises.check("scale-sampler", sampler).message
    assert "no `return`" in exercises.check("scale-median", None).message


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (NameError("x"), "undefined name"),
        (ValueError("raised NameError, raised OSError, new thread"), "other"),
        (IsADirectoryError(), "environment"),
        (ModuleNotFoundError(), "environment"),
        (RuntimeError("can't start new thread"), "environment"),
    ],
)
def test_the_kind_of_a_fault_comes_from_its_class(error, kind):
    assert Fault.read(vars(Fault.of(error))).kind == kind


def chain(n, rng):
    """A Markov chain that keeps its place half the time."""
    return rng.random(n)[np.maximum.accumulate(np.arange(n) * (rng.random(n) < 0.5))]


@pytest.mark.parametrize(
    "uniforms",
    [
        lambda n, rng: np.linspace(0, 1, n),
        lambda n, rng: rng.permutation(np.linspace(0, 1, n)),
        lambda n, rng: (rng.permutation(n) + rng.random(n)) / n,
        lambda n, rng: np.sort(rng.random(n)),
        lambda n, rng: np.repeat(rng.random(n // 2), 2),
        lambda n, rng: np.arange(n) * 0.6180339887 % 1,
        chain,
        lambda n, rng: np.tile(rng.random(200), n // 200),
        lambda n, rng: np.tile((rng.permutation(800) + 0.5) / 800, n // 800),
        lambda n, rng: np.tile(rng.random(n // 2), 2),
        lambda n, rng: np.resize(rng.random(n - 100), n),
        lambda n, rng: rng.permutation(np.resize(rng.random(3001), n)),
        lambda n, rng: np.ravel([np.random.default_rng(5).random(n // 4) for _ in range(4)]),
    ],
)
def test_the_right_histogram_is_not_enough(uniforms):
    feedback = exercises.check("scale-sampler", lambda n, r: LOW * (HIGH / LOW) ** uniforms(n, r))
    assert (feedback.correct, feedback.mistake) == (False, "not independent draws")


def test_one_recycled_coordinate_is_enough_and_a_wrong_shape_earns_nothing():
    exercise = Sampler(**TEXT, code="def test_it(n, rng): return rng.random((n, 2))")
    for power, credit in ((1, 0.5), (2, 0)):
        feedback = judge(
            exercise, lambda n, rng, k=power: (rng.random(n) ** k, np.resize(rng.random(9000), n))
        )
        assert (feedback.mistake, feedback.credit) == ("not independent draws", credit)


@pytest.mark.parametrize("values", [1, 2, 3, 40, 300, 5000, 10**5])
def test_independent_draws_of_few_values_are_not_taken_for_recycled(values):
    rng = np.random.default_rng(values)
    evenly = rng.integers(values, size=(20_000, 10))
    mostly_zero = evenly * (rng.random(evenly.shape) < np.geomspace(0.001, 0.9, 10))
    assert not are_recycled(np.hstack([evenly, mostly_zero]).astype(float))


def test_independent_draws_pass_however_coarse():
    rng = np.random.default_rng(0)
    for _ in range(20):
        for draws in (rng.standard_cauchy((2, 20_000, 2)), rng.poisson(2, (2, 20_000, 1))):
            assert not are_dependent(*draws)
    grid = np.geomspace(LOW, HIGH, 2000)
    assert exercises.check("scale-sampler", lambda n, rng: rng.choice(grid, n)).correct


@pytest.mark.parametrize("draws", ["np.sort(rng.random(n))", "np.resize(rng.random(15_000), n)"])
def test_independence_is_not_asked_where_the_solution_lacks_it(draws):
    exercise = Sampler(**TEXT, code=f"def test_it(n, rng): return {draws}")
    assert judge(exercise, exercise.solve({})["test_it"]).correct
