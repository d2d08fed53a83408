"""Every verdict of the invariance check, with near misses, infinite ranges and two dimensions."""

import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import priorlab as pl
from priorlab import check_invariance as check
from priorlab.invariance import as_density

INF = math.inf
POSITIVE, HALF_PLANE = (0, INF), [(-INF, INF), (0, INF)]
YES, OVERLAP, FACTOR, NO, UNSURE = pl.Verdict
FLAT, SCALE = pl.Uniform(0, 10), pl.LogUniform(0.1, 10)


def reciprocal(x):
    return 1 / x


def three_halves(b, m):
    return (1 + m**2) ** -1.5


def wavy(x):
    return (1 + 0.5 * np.sin(2 * np.pi * np.log2(x))) / x


def affine(mu, sigma):
    return 2 * mu + 1, 2 * sigma


def turn(x, y):
    return 0.6 * x - 0.8 * y, 0.8 * x + 0.6 * y


def half_turn(b, m):
    cos, sin = np.cos(np.pi), np.sin(np.pi)
    return b / (cos - m * sin), (m * cos + sin) / (cos - m * sin)


CASES = {
    "1/x, rescaled": (reciprocal, pl.Scale(2), POSITIVE, YES),
    "a huge multiple": (lambda x: 1e200 / x, pl.Scale(2), POSITIVE, YES),
    "constant, shifted": (lambda x: 1, pl.Shift(2), None, YES),
    "periodic, shifted": (lambda x: 2 + np.sin(x), pl.Shift(2 * np.pi), None, YES),
    "normal, reflected": (stats.norm(), pl.Scale(-1), None, YES),
    "signed, reflected": (pl.SignedLogUniform(1, 9), pl.Scale(-1), None, YES),
    "Cauchy, inverted": (stats.cauchy(), reciprocal, None, YES),
    "a map that loses digits": (
        lambda v: 1 / (1 - v * v),
        lambda v: (v + np.tanh(-2.8105165805443892)) / (1 + v * np.tanh(-2.8105165805443892)),
        (-1, 1),
        YES,
    ),
    "an angle, wrapped": (pl.Uniform(0, 6), lambda x: (x + 1) % 6, None, YES),
    "zero to zero": (lambda x: abs(x) > 1, pl.Scale(-1), (-2, 2), YES),
    "one λ passes": (wavy, pl.Scale(2), POSITIVE, YES),
    "and its square": (wavy, pl.Scale(4), POSITIVE, YES),
    "but not another": (wavy, pl.Scale(3), POSITIVE, NO),
    "truncated 1/x": (SCALE, pl.Scale(2), None, OVERLAP),
    "400 decades": (pl.LogUniform(1e-200, 1e200), pl.Scale(1e30), None, OVERLAP),
    "a gap is no failure": (pl.SignedLogUniform(1, 100), pl.Scale(2), None, OVERLAP),
    "far from zero": (pl.Uniform(1e9, 1e9 + 1), pl.Shift(0.25), None, OVERLAP),
    "a thin overlap": (FLAT, pl.Shift(9.98), None, OVERLAP),
    "thin, by a function": (pl.LogUniform(1, 10), lambda x: 9.95 * x, None, OVERLAP),
    "into but not onto": (lambda x: 1, pl.Shift(1), POSITIVE, OVERLAP),
    "the same by a function": (lambda x: 1, lambda x: x + 1, POSITIVE, OVERLAP),
    "shrunk into the range": (reciprocal, lambda x: x / 2, (0, 1), OVERLAP),
    "a map with a domain": (lambda x: x, lambda x: math.sqrt(x * x - 1), POSITIVE, OVERLAP),
    "flat, rescaled": (FLAT, pl.Scale(2), None, FACTOR),
    "exponential": (stats.expon(), pl.Shift(1), None, FACTOR),
    "it underflows": (lambda x: np.exp(-x), pl.Shift(200), POSITIVE, FACTOR),
    "it overflows": (lambda x: math.exp(-x), pl.Shift(1), None, FACTOR),
    "nearly 1/x": (lambda x: x**-1.000001, pl.Scale(2), POSITIVE, FACTOR),
    "nearly, by differences": (lambda x: x**-1.00001, lambda x: 2 * x, (1, 9), FACTOR),
    "nearly flat": (lambda x: np.exp(-1e-7 * x), pl.Shift(1), (0, 10), FACTOR),
    "1/x, shifted": (SCALE, pl.Shift(1), None, NO),
    "a tiny offset": (lambda x: 1 / (x + 1e-20), pl.Scale(2), POSITIVE, NO),
    "a remote cut-off": (lambda x: np.exp(-x / 1e30) / x, pl.Scale(2), POSITIVE, NO),
    "a faint ripple": (lambda x: 1 + 1e-7 * np.sin(x), pl.Shift(1), (0, 10), NO),
    "a fast ripple": (lambda x: 2 + np.sin(1024 * np.pi * x), pl.Shift(0.1), (0, 1), NO),
    "a narrow bump": (lambda x: 1 + 0.01 * (abs(x - 3.3) < 0.02), pl.Shift(1), (0, 10), NO),
    "a very wide normal": (stats.norm(0, 1e12), pl.Shift(1e9), None, NO),
    "a narrow, remote normal": (stats.norm(1e6, 1e-3), pl.Shift(1), None, NO),
    "zero to non-zero": (FLAT, pl.Shift(1), (-5, 15), NO),
    "a hole": (lambda x: 0 if 4 < x < 5 else 1, pl.Shift(2), (0, 10), NO),
    "3/2 law through the origin": (pl.SymmetricSlope(), reciprocal, None, NO),
    "a failure on a sliver": (SCALE, pl.Shift(9.8999), None, NO),
    "a pass on a sliver": (FLAT, pl.Shift(9.9999), None, UNSURE),
    "no overlap": (FLAT, pl.Shift(11), None, UNSURE),
    "no shift": (SCALE, pl.Shift(0), None, UNSURE),
    "λ = 1": (FLAT, pl.Scale(1), None, UNSURE),
    "the identity": (stats.norm(), lambda x: x, None, UNSURE),
    "a minute shift": (stats.norm(), pl.Shift(1e-12), None, UNSURE),
    "a minute factor": (FLAT, pl.Scale(1 + 1e-10), None, UNSURE),
    "zero everywhere": (lambda x: 0, pl.Shift(1), (0, 10), UNSURE),
    "3/2 law, swapped": (three_halves, pl.SwapAxes(), None, YES),
    "3/2 law, rotated": (three_halves, pl.RotateLines(0.3), None, YES),
    "by a right angle": (three_halves, pl.RotateLines(np.pi / 2), None, YES),
    "swapped by a function": (three_halves, lambda b, m: (-b / m, 1 / m), None, YES),
    "no turn": (lambda b, m: 1, pl.RotateLines(0), None, UNSURE),
    "a full turn": (lambda b, m: 1, pl.RotateLines(2 * np.pi), None, UNSURE),
    "a half turn": (lambda b, m: 1 + 0 * m, pl.RotateLines(np.pi), None, YES),
    "a half turn by a function": (lambda b, m: 1 / abs(m), half_turn, None, YES),
    "nearly a half turn": (lambda b, m: 1, pl.RotateLines(np.pi - 1e-9), None, NO),
    "a half turn, lopsided": (lambda b, m: 1 + 1e-6 * np.tanh(b), half_turn, None, NO),
    "a quarter turn": (lambda b, m: abs(m) ** -1.5, pl.RotateLines(np.pi / 2), None, YES),
    "slopes, turned": (stats.cauchy(), lambda m: np.tan(np.arctan(m) + np.pi / 2), None, YES),
    "nearly the 3/2 law": (lambda b, m: (1 + m**2) ** -1.500001, pl.RotateLines(0.3), None, NO),
    "in other units": (lambda b, m: (1.00001 + m**2) ** -1.5, pl.SwapAxes(), None, NO),
    "flat, swapped": (lambda b, m: 1, pl.SwapAxes(), None, NO),
    "1/|m|, swapped": (lambda b, m: 1 / abs(m), pl.SwapAxes(), None, NO),
    "in a box": (three_halves, pl.RotateLines(0.3), [(-9, 9), (-9, 9)], OVERLAP),
    "left Haar": (lambda mu, sigma: sigma**-2, affine, HALF_PLANE, YES),
    "right Haar": (lambda mu, sigma: 1 / sigma, affine, HALF_PLANE, FACTOR),
    "half plane, pushed in": (lambda x, y: 1, lambda x, y: (x, y + 1), HALF_PLANE, OVERLAP),
    "a disc, turned": (pl.ball(2), turn, None, YES),
    "a disc, moved": (pl.ball(2), pl.Shift((0.3, 0)), None, OVERLAP),
    "a square, turned": (pl.Joint(x=FLAT, y=FLAT), turn, None, OVERLAP),
    "exchangeable": (pl.Joint(x=SCALE, y=SCALE), pl.Permutation([1, 0]), None, YES),
    "not exchangeable": (pl.Joint(x=SCALE, y=FLAT), pl.Permutation([1, 0]), None, NO),
    "a fair die": ([1 / 6] * 6, pl.Permutation([2, 3, 4, 5, 6, 1]), None, YES),
    "a brick": ([1, 2, 2, 2, 2, 1], pl.Permutation([5, 2, 1, 3, 4, 0]), None, YES),
    "a brick, across orbits": ([1, 2, 2, 2, 2, 1], pl.Permutation([1, 0, 2, 3, 4, 5]), None, NO),
    "nearly fair": ([0.5, 0.5000001], pl.Permutation([1, 0]), None, NO),
    "an impossible face": ([0, 0.5, 0.5], pl.Permutation([1, 0, 2]), None, NO),
    "no relabelling": ([0.9, 0.1], pl.Permutation([0, 1]), None, UNSURE),
}


@pytest.mark.parametrize(("prior", "move", "support", "verdict"), CASES.values(), ids=CASES)
def test_verdicts(prior, move, support, verdict):
    result = check(prior, move, support)
    assert result.verdict == verdict
    assert result.holds == bool(result) == (verdict in (YES, OVERLAP))
    assert str(result).lower().startswith(f"{verdict}: ")
    assert "nan" not in str(result)


@pytest.mark.parametrize(
    "density",
    [
        lambda b, m: 1 / (1 + abs(m) ** 3),
        lambda b, m: (1 + m**4) ** -0.75,
        lambda b, m: abs(m) ** -1.5,
        lambda b, m: 1 / abs(b * m),
    ],
)
def test_the_swap_alone_does_not_single_out_the_three_halves_law(density):
    assert check(density, pl.SwapAxes()).verdict == YES
    assert check(density, pl.RotateLines(0.3)).verdict == NO


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.floats(-30, 30), st.floats(0.5, 30), st.floats(0.02, 0.95), st.floats(-5, 0), st.booleans()
)
def test_only_the_right_power_passes(start, decades, step, log_error, as_function):
    support, lam = (10**start, 10 ** (start + decades)), 10 ** (step * decades)
    move = (lambda x: lam * x) if as_function else pl.Scale(lam)
    right = check(reciprocal, move, support)
    assert right.verdict == OVERLAP
    assert right.overlap == pytest.approx(1 - step, abs=1e-8)
    wrong = check(lambda x: x ** (10**log_error - 1), move, support)
    assert wrong.verdict == FACTOR
    assert wrong.factor == pytest.approx(lam ** (10**log_error), rel=1e-8)


@pytest.mark.parametrize("offset", [0.1, 1, 7.3, 273.15, 1e4])
@pytest.mark.parametrize("high", [1, 20, INF])
def test_a_map_that_cancels_digits_is_not_blamed_on_the_prior(offset, high):
    def rescale(x):
        return 1.7 * (x + offset) - 1.7 * offset

    def shift(x):
        return (x + offset) + 0.3 - offset

    for move, density in ((rescale, reciprocal), (shift, np.ones_like)):
        assert check(density, move, (0, high)).holds
        assert not check(lambda x, p=density: p(x) * x**1e-5, move, (0, high)).holds
    for density in (reciprocal, np.ones_like):
        assert check(density, lambda x: (x + offset) * 1.0 - offset, (0, high)).verdict == UNSURE


def test_the_numbers_in_a_result():
    assert check(FLAT, pl.Shift(2)).overlap == pytest.approx(0.8)
    assert check(reciprocal, pl.Scale(2), POSITIVE).overlap is None
    assert check(reciprocal, pl.Scale(2), (0, 1)).overlap is None
    assert check(lambda x: np.exp(-x), pl.Shift(-1), POSITIVE).overlap == pytest.approx(1 / math.e)
    failure = check(SCALE, pl.Shift(1))
    assert failure.factor is None
    assert failure.worst_point == pytest.approx(0.1, abs=0.02)
    assert failure.residual == pytest.approx(math.log1p(1 / failure.worst_point))
    assert failure.spread == pytest.approx(failure.residual - math.log(10 / 9), abs=0.01)


@pytest.mark.parametrize(
    ("function", "moves", "supports"),
    [
        (
            lambda x: 1 + (abs(x - 30) < 0.01),
            [pl.Shift(1), pl.Scale(2)],
            [(0, 10), (0, 100)],
        ),
        (three_halves, [pl.SwapAxes(), pl.Shift((0, 1))], [None, [(-9, 9), (-9, 9)]]),
    ],
)
def test_a_density_that_is_kept_for_many_checks_is_judged_as_a_fresh_one(function, moves, supports):
    kept = as_density(function)
    for support, move in product(supports, moves):
        assert check(kept, move, support) == check(function, move, support)


def test_a_box_keeps_the_known_share_of_lines_under_the_swap():
    boxed = pl.Joint(b=pl.Uniform(-100, 100), m=pl.SymmetricSlope())
    for prior, support in [(boxed, None), (three_halves, [(-100, 100), (-INF, INF)])]:
        result = check(prior, pl.SwapAxes(), support)
        assert result.verdict == OVERLAP
        assert result.overlap == pytest.approx(2 - math.sqrt(2), abs=0.01)


def test_a_supplied_jacobian_is_used_and_checked():
    assert check(SCALE, pl.Transformation(reciprocal, lambda x: -1 / x**2)).verdict == YES
    with pytest.raises(ValueError, match="Jacobian does not belong"):
        check(FLAT, pl.Transformation(lambda x: 2 * x, lambda x: 1))


@pytest.mark.parametrize(
    "move", [pl.SwapAxes(), pl.RotateLines(0.7), pl.Scale((2, -3)), pl.Shift(1)]
)
def test_built_in_jacobians_and_inverses_agree_with_their_maps(move):
    b, m = np.random.default_rng(0).normal(size=(2, 20))
    numerical = pl.Transformation(lambda b, m: move(b, m))
    np.testing.assert_allclose(move.jacobian(b, m), numerical.jacobian(b, m), rtol=1e-7)
    np.testing.assert_allclose(move.inverse(*move(b, m)), (b, m))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ((lambda x: np.sqrt(x - 1), pl.Shift(1), (0, 5)), "NaN"),
        ((lambda x: INF if x > 2 else 1, pl.Shift(1), (0, 5)), "infinite"),
        ((reciprocal, pl.Scale(2)), "negative at x = -[01].*support"),
        ((lambda x: math.log(x - 1), pl.Shift(1), (0, 5)), "raised ValueError at x = "),
        ((lambda x: None, pl.Shift(1)), "return statement"),
        ((lambda x: [1, 2], pl.Shift(1)), "one real number"),
        ((lambda x: x[:-1], pl.Shift(1)), "one real number"),
        ((lambda x: 1j * x, pl.Shift(1)), "one real number"),
        (("flat", pl.Shift(1)), "A density must be"),
        ((FLAT, 2), "A transformation must be"),
        ((FLAT, pl.Shift(1), (5, 1)), "low < high"),
        ((FLAT, pl.SwapAxes()), "the density has 1, the map has 2"),
        ((pl.Uniform(-1, 1), abs), "one-to-one"),
        ((pl.Uniform(0, 1), lambda x: 4 * x * (1 - x)), "one-to-one"),
        ((pl.Uniform(0, 1), lambda x: 2 * x % 1), "one-to-one"),
        ((FLAT, lambda x: 3), "one-to-one"),
        ((lambda x, y: 1, lambda x, y: (abs(x), y)), "one-to-one"),
        (([0.5, 0.5], pl.Shift(1)), "only be relabelled"),
        (([0.5, 0.5], pl.Permutation([1, 2, 0])), "3 outcomes"),
        (([1.5, -0.5], pl.Permutation([1, 0])), "zero or more"),
    ],
)
def test_invalid_input_says_why(arguments, reason):
    with pytest.raises(ValueError, match=reason):
        check(*arguments)


@pytest.mark.parametrize(
    ("kind", "argument"),
    [(pl.Scale, 0), (pl.Shift, math.nan), (pl.RotateLines, INF), (pl.Permutation, [0, 0, 1])],
)
def test_impossible_transformations_are_refused(kind, argument):
    with pytest.raises(ValueError, match=r"cannot be 0|finite|exactly once"):
        kind(argument)


@pytest.mark.parametrize(
    "written",
    [
        lambda x: 2,
        lambda x: [2 for _ in x],
        lambda x: 2 if x > 0 else 0,
        lambda x: 2 * math.sqrt(x * x) / x,
        lambda x, height=2: height + 0 * x,
        pl.Uniform(0.5, 1),
        stats.uniform(0.5, 0.5),
    ],
)
def test_any_way_of_writing_a_density_gives_arrays(written):
    density = as_density(written)
    np.testing.assert_allclose(density.pdf([[0.6, 0.7, 0.8]]), [[2, 2, 2]])
    assert density.logpdf(0.7) == pytest.approx(math.log(2))


@pytest.mark.parametrize("shift", [4, -4])
@pytest.mark.parametrize(
    "wave",
    [
        lambda x: 1.0 * (x % 2 < 1),
        lambda x: 1.0 + (x % 2 < 1),
        lambda x: np.maximum(0, np.cos(np.pi * x)),
    ],
    ids=["square with gaps", "square", "rectified"],
)
def test_a_wave_with_jumps_passes_at_whole_periods_with_the_right_overlap(wave, shift):
    result = pl.check_invariance(wave, pl.Shift(shift), support=(-20, 20))
    assert result.holds
    assert result.overlap == pytest.approx(0.9, abs=2e-3)
    near_miss = pl.check_invariance(wave, pl.Shift(1.02 * shift), support=(-20, 20))
    assert near_miss.verdict == "not invariant"
