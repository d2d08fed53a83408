"""No verdict or derived prior misses a feature, or changes with the unit or the origin."""

import math

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import stats

import priorlab as pl
from priorlab import check_invariance as check
from priorlab.invariance import as_density

INF = math.inf
LINE, POSITIVE = (-INF, INF), (0, INF)
SKY, GLOBE = [(0, 2 * np.pi), (-np.pi / 2, np.pi / 2)], [(0, np.pi), (0, 2 * np.pi)]
YES, OVERLAP, FACTOR, NO, UNSURE = pl.Verdict
units = st.floats(-40, 40).map(lambda decades: 10**decades)
origins = st.sampled_from([0, -3.7, 273.15, 1990, 2460000.5, 1126259462.4])


def examples(count):
    return settings(
        derandomize=True, database=None, deadline=None, max_examples=count, phases=[Phase.generate]
    )


def bump(x, centre, width=1):
    return np.exp(-(((x - centre) / width) ** 2) / 2)


def tilt(theta, phi, angle=0.7):
    x, y, z = np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)
    y, z = y * np.cos(angle) - z * np.sin(angle), y * np.sin(angle) + z * np.cos(angle)
    return np.arccos(z), np.arctan2(y, x) % (2 * np.pi)


def tilt_sky(longitude, latitude):
    theta, phi = tilt(np.pi / 2 - latitude, longitude, np.pi / 2)
    return phi, np.pi / 2 - theta


def spin(ra, dec):
    return (ra + 1) % (2 * np.pi), dec


def turn_by_pi(x, y):
    return x * np.cos(np.pi) - y * np.sin(np.pi), x * np.sin(np.pi) + y * np.cos(np.pi)


def single(x):
    return np.asarray(x, dtype=np.float32)


CASES = {
    "decades": (lambda t: 1 + 10 * ((t > 1990) & (t < 2020)), pl.Shift(5), None, NO),
    "by a sliver": (lambda t: 1 + ((t > 1990) & (t < 2020)), lambda t: t + 0.001, None, NO),
    "a faint line": (lambda x: (1 + 1e-5 * bump(x, 6563, 30)) / x, pl.Scale(2), POSITIVE, NO),
    "two normals": (lambda x: bump(x, 0) + bump(x, 1000), pl.Scale(-1), None, NO),
    "a true pair": (lambda x: bump(x, -1000) + bump(x, 1000), pl.Scale(-1), None, YES),
    "far from its mirror": (lambda x: bump(x, 2460000.5, 1e3), lambda x: 4920001 - x, None, YES),
    "carried out": (lambda x: 1 + (abs(x - 2) < 0.02), lambda x: x - 1000, POSITIVE, NO),
    "a factor but for a step": (lambda x: 1 + (abs(x - 3) < 6e-4), pl.Scale(2), (0, 10), NO),
    "a slab": (lambda t, y: 1 + ((t > 1990) & (t < 2020)), pl.Shift((5, 1)), None, NO),
    "a slab, moved along": (
        lambda t, y: 1 + ((t > 1990) & (t < 2020)),
        pl.Shift((0, 1)),
        None,
        YES,
    ),
    "a tenth's period": (lambda x: 1 + (x % 0.1 < 0.05), pl.Shift(0.2), None, YES),
    "the sky, spun": (lambda ra, dec: np.cos(dec), spin, SKY, YES),
    "the sphere, tilted": (lambda theta, phi: np.sin(theta), tilt, GLOBE, YES),
    "our sphere, tilted": (pl.sphere(), tilt_sky, None, YES),
    "flat angles, tilted": (lambda theta, phi: 1, tilt, GLOBE, NO),
    "half the sky, spun": (lambda ra, dec: np.cos(dec), spin, [(0, np.pi), SKY[1]], OVERLAP),
    "a torus": (lambda x, y: 1, lambda x, y: ((2 * x + y) % 1, (x + y) % 1), [(0, 1)] * 2, YES),
    "an improper cylinder": (lambda ra, r: 1 / r, spin, [SKY[0], POSITIVE], YES),
    "a factor underflows": (lambda b, m: m**8 * (1 + m**2) ** -9.5, pl.SwapAxes(), None, YES),
    "and in one variable": (lambda x: x**9 * (1 + x**2) ** -5.0, lambda x: 1 / x, POSITIVE, NO),
    "and passes there": (lambda x: x**9 * (1 + x**2) ** -10.0, lambda x: 1 / x, POSITIVE, YES),
    "two normals in kg": (lambda x: bump(x, 0, 1e27) + bump(x, 1e30, 1e27), pl.Scale(-1), None, NO),
    "a rounded π": (lambda x, y: 1 / abs(x * y), turn_by_pi, None, YES),
    "single precision": (lambda x: 1 / single(x), pl.Scale(3), POSITIVE, YES),
    "made double again": (lambda x: 1 / single(x) / np.log(10), pl.Scale(3), (1, 10), OVERLAP),
    "single, and wrong": (lambda x: single(x) ** -1.001, pl.Scale(3), (1, 100), FACTOR),
    "single, in two": (lambda x, y: 1 / single(x) / single(y), pl.Scale(3), [(1, 9)] * 2, OVERLAP),
}


@pytest.mark.parametrize(("prior", "move", "support", "verdict"), CASES.values(), ids=CASES)
def test_verdicts(prior, move, support, verdict):
    assert check(prior, move, support).verdict == verdict


@pytest.mark.parametrize(
    "length", [np.hypot, lambda x, y: np.linalg.norm([x, y]), lambda x, y: np.max([x, y])]
)
def test_a_function_that_mixes_an_arrays_points_is_read_point_by_point(length):
    square = [(0.1, 10)] * 2
    assert check(lambda x, y: x / length(x, y) ** 3, pl.Scale(2), square).verdict == OVERLAP


def test_the_norm_of_a_pair_on_the_whole_quadrant():
    result = check(lambda x, y: x / np.linalg.norm([x, y]) ** 3, pl.Scale(2), [POSITIVE] * 2)
    assert result.verdict == YES


def test_a_function_is_not_trusted_for_one_lucky_batch():
    def guarded(x):
        return np.exp(-x) if np.all(x < 50) else 0 * x

    density = as_density(guarded)
    assert density.pdf([1, 2]) == pytest.approx(np.exp([-1, -2]))
    assert density.pdf([1, 2, 60]) == pytest.approx([*np.exp([-1, -2]), 0])


@pytest.mark.parametrize("total", [np.sum, np.max, lambda p: np.trapezoid(p, 1 / p)])
def test_a_density_that_normalises_itself_is_refused(total):
    with pytest.raises(ValueError, match="depends on the other points"):
        check(lambda x: (1 / x) / total(1 / x), pl.Scale(2), (1, 10))


@examples(12)
@given(units, st.booleans())
def test_a_swap_is_judged_alike_in_any_unit(s, as_function):
    swap = (lambda a, b: (b, a)) if as_function else pl.Permutation([1, 0])
    assert check(lambda a, b: np.exp(-a / s - b / (3 * s)), swap, [POSITIVE] * 2).verdict == NO
    assert check(lambda a, b: np.exp(-a / s - b / s), swap, [POSITIVE] * 2).verdict == YES


@examples(15)
@given(units, st.booleans())
def test_one_variable_is_judged_alike_in_any_unit(s, as_function):
    def shift(step):
        return (lambda x: x + step * s) if as_function else pl.Shift(step * s)

    decay = check(lambda x: np.exp(-x / s), shift(-1), POSITIVE)
    assert (decay.verdict, decay.factor) == (FACTOR, pytest.approx(math.e))
    assert decay.overlap == pytest.approx(1 / math.e)
    assert check(lambda x: 1, shift(1)).verdict == YES
    assert check(lambda x: 1 + bump(x, 40 * s, s), shift(1)).verdict == NO
    assert check(lambda x: 1 + bump(x, 0, s), shift(1e-12)).verdict == UNSURE


@examples(12)
@given(origins, st.floats(0.01, 0.99))
def test_a_finite_range_is_judged_alike_from_any_origin(origin, place):
    support, mirror = (origin, origin + 10), lambda x: 2 * origin + 10 - x
    assert check(lambda x: 1, pl.Shift(2), support).overlap == pytest.approx(0.8, abs=1e-5)
    assert check(lambda x: 1, pl.Shift(2), support).verdict == OVERLAP
    assert (
        check(lambda x: 1 + (abs(x - origin - 4.9 * place) < 5.1e-4), mirror, support).verdict == NO
    )


def test_a_pass_needs_enough_probes():
    def blob(width):
        return lambda x, y: (
            1.0 * (np.hypot(x - 0.3, y - 0.6) < width) + (np.hypot(x - 0.6, y - 0.3) < width)
        )

    assert "too few points" in check(blob(0.02), pl.Permutation([1, 0]), [(0, 1)] * 2).reason
    assert check(blob(0.2), pl.Permutation([1, 0]), [(0, 1)] * 2).verdict == YES


def test_a_pass_states_its_resolution_and_a_failure_names_its_point():
    assert "0.01% of the range" in str(check(pl.Uniform(0, 1), pl.Shift(0.1)))
    assert "1% of its distance" in check(lambda x: 1, pl.Shift(1))._repr_markdown_()
    lattice = check(lambda intercept, slope: slope**8 * (1 + slope**2) ** -9.5, pl.RotateLines(1))
    assert "at intercept = " in str(lattice)
    assert "e+" not in str(lattice)
    assert not lattice.resolution


@examples(20)
@given(units, st.floats(0.05, 0.95))
def test_the_normaliser_finds_the_narrowest_feature_that_it_promises(s, place):
    def spiked(centre, half_width, background):
        return lambda x: background(x) + (abs(x - centre) < half_width) / (2 * half_width)

    finite = pl.from_density(spiked(place * s, 5.01e-5 * s, lambda x: 1 / s), (0, s))
    assert np.ptp(finite.cdf(s * (place + np.array([-1e-4, 1e-4])))) == pytest.approx(0.5001)
    endless = pl.from_density(spiked(s, 0.00501 * s, stats.expon(scale=place).pdf), POSITIVE)
    assert np.ptp(endless.cdf([0.994 * s, 1.006 * s])) == pytest.approx(0.5, abs=3e-3)


@pytest.mark.parametrize(
    ("function", "support", "exact"),
    [
        (lambda x: (x * (1 - x)) ** -0.5, (0, 1), stats.arcsine),
        (lambda x: x**-0.99, (0, 1), stats.powerlaw(0.01)),
        (lambda x: abs(x) ** -0.5 * np.exp(-abs(x)), LINE, stats.dgamma(0.5)),
        (lambda x: 1e-200 * bump(x, 0), LINE, stats.norm),
        (lambda x: 1 / np.cosh(x), LINE, stats.hypsecant),
        (lambda x: math.exp(-x) if x > 0 else 0, (-1, INF), stats.expon),
        (
            lambda t: np.exp(1126259462.25 - t),
            (1126259462.25, 1126259462.5),
            stats.truncexpon(0.25, 1126259462.25),
        ),
        (stats.norm(3, 1e-9), LINE, stats.norm(3, 1e-9)),
        (stats.norm(1e6, 1e-3), LINE, stats.norm(1e6, 1e-3)),
    ],
)
def test_from_density(function, support, exact):
    x = exact.ppf(np.linspace(0.4, 0.99, 9))
    np.testing.assert_allclose(pl.from_density(function, support).cdf(x), exact.cdf(x), atol=5e-6)


@pytest.mark.parametrize(
    ("function", "support", "reason"),
    [
        (lambda x: 1 / x, (0, 1), "improper.*towards 0"),
        (lambda x: 1 / (x * np.log(x)), (2, INF), "improper.*towards inf"),
        (lambda x: 1 / abs(x - 0.3), (0, 1), "improper.*at 0.3"),
        (lambda a: (1 + np.tan(np.radians(a)) ** 2) ** 1.5, (-90, 90), "improper.*towards -90"),
        (np.exp, POSITIVE, "beyond the reach of floats"),
        (lambda x: 0, (0, 1), "zero everywhere"),
        (np.sin, (0, 7), "negative"),
        (lambda x: 1 + np.sin(1e7 * x), (0, 1), "too rough"),
        (lambda x: 1 / x ^ 2, (1, 2), r"x\*\*2"),
        (lambda x, y: 1, (0, 1), "one variable"),
    ],
)
def test_from_density_refuses(function, support, reason):
    with pytest.raises(ValueError, match=reason):
        pl.from_density(function, support)


def test_a_second_quadrature_catches_a_table_that_is_wrong():
    def blind_to(hints):
        return pl.priors.numerical.NumericalPrior.from_log_density(
            lambda x: np.log1p(0.5 * np.sin(40 * x)), [(0, 1)], "wave", hints, tolerance=hints[0]
        )

    assert blind_to([1e-10]).cdf(np.pi / 10) == pytest.approx(
        np.pi / 10 / (1 + np.sin(20) ** 2 / 40)
    )
    with pytest.raises(ValueError, match="two ways of integrating"):
        blind_to([0.9])


@pytest.mark.parametrize("support", [(0, 1000), POSITIVE])
def test_a_narrow_measure(support):
    plain = pl.maximum_entropy(support=support, measure=pl.Uniform(60, 80))
    assert plain.pdf([59, 61, 79, 81]) == pytest.approx([0, 0.05, 0.05, 0])
    tilted = pl.maximum_entropy(support=support, measure=pl.Uniform(60, 80), mean=72)
    own = pl.maximum_entropy(support=(60, 80), mean=72)
    assert tilted.cdf([60, 65, 72, 80]) == pytest.approx(own.cdf([60, 65, 72, 80]), abs=1e-8)
    assert tilted.ppf((np.arange(4000) + 0.5) / 4000).mean() == pytest.approx(72, abs=1e-4)


def test_a_line_on_a_continuum():
    line = stats.norm(6563, 3)
    prior = pl.maximum_entropy(support=(3000, 9000), measure=lambda x: 1 / 6000 + line.pdf(x))
    expected = (26 / 6000 + np.ptp(line.cdf([6550, 6576]))) / 2
    assert np.ptp(prior.cdf([6550, 6576])) == pytest.approx(expected, abs=1e-8)
    assert round(expected, 3) == 0.502


@pytest.mark.parametrize(
    ("low", "high", "chance", "top"),
    [(0.9, 1, 0.1, 1), (0.9, 1, 0.3, 1), (120, 130, 0.5, 1000), (7e19, 7.002e19, 0.01, 1e20)],
)
def test_a_stated_probability(low, high, chance, top):
    prior = pl.maximum_entropy({lambda x: (low < x) & (x < high): chance}, support=(0, top))
    assert np.ptp(prior.cdf([low, high])) == pytest.approx(chance, abs=1e-8)
    assert prior.pdf(low / 2) == pytest.approx((1 - chance) / (top - high + low), rel=1e-7)


@pytest.mark.parametrize("support", [LINE, POSITIVE])
@pytest.mark.parametrize(
    ("mean", "sigma"), [(1.989e30, 1e26), (2460000.5, 0.001), (9.109e-31, 2.8e-40), (1e40, 1e38)]
)
def test_a_sharp_measurement(mean, sigma, support):
    prior = pl.maximum_entropy(support=support, mean=mean, variance=sigma**2)
    z = np.array([-3, -1, 0.5, 2])
    assert prior.cdf(mean + sigma * z) == pytest.approx(stats.norm.cdf(z), abs=2e-5)


@pytest.mark.parametrize(
    ("response", "centre"),
    [
        (lambda T: np.tanh((T - 92) / 0.1), 92),
        (lambda T: np.tanh((T - 211.3) / 0.01), 211.3),
        (lambda T: bump(T, 50, 0.03), 50),
        (lambda T: math.tanh((T - 211.3) / 0.01), 211.3),
    ],
)
def test_a_thermometer_with_a_narrow_sensitive_range(response, centre):
    prior = pl.jeffreys_prior(lambda T: stats.norm(0.001 * T + response(T), 0.1), (4, 300))
    assert np.ptp(prior.cdf([centre - 1, centre + 1])) == pytest.approx(0.872, abs=5e-4)


def test_a_flow_with_a_narrow_slow_stretch():
    edges = np.array([-1e3, 3, 3.002, 1e3])
    flat = np.array([-1e3, 3, 13.002, 1e3 + 10])
    prior = pl.invariant_prior(
        lambda x, t: np.interp(np.interp(x, edges, flat) + t, flat, edges), (0, 10)
    )
    assert np.ptp(prior.cdf([3, 3.002])) == pytest.approx(0.5001, abs=1e-5)


@examples(8)
@given(units)
def test_derived_priors_do_not_depend_on_the_unit(s):
    def turn(x, t):
        return (x + s * np.tan(t)) / (1 - x / s * np.tan(t))

    assert pl.invariant_prior(turn, LINE).cdf(s) == pytest.approx(0.75, abs=1e-7)
    assert pl.invariant_prior(lambda x, t: x + t, (-s, 3 * s)).cdf(0) == pytest.approx(0.25)
    odds = pl.jeffreys_prior(lambda a: stats.bernoulli(a / (a + s)), POSITIVE)
    assert odds.cdf(3 * s) == pytest.approx(2 / 3, abs=1e-4)
    laplace = pl.maximum_entropy({lambda x: abs(x - 5 * s): s}, support=LINE)
    assert laplace.cdf(4 * s) == pytest.approx(0.5 / math.e, abs=1e-7)


@examples(6)
@given(origins)
def test_derived_priors_do_not_depend_on_the_origin(origin):
    support, x = (origin - 0.1, origin + 0.1), origin + np.array([-0.05, 0.02])
    assert pl.invariant_prior(lambda x, t: x + t, support).cdf(x) == pytest.approx(
        [0.25, 0.6], abs=1e-5
    )
    assert pl.jeffreys_prior(stats.norm, support).cdf(x) == pytest.approx([0.25, 0.6], abs=1e-4)
    here = pl.maximum_entropy(support=(-0.1, 0.1), mean=0.03).cdf([-0.05, 0.02])
    assert pl.maximum_entropy(support=support, mean=origin + 0.03).cdf(x) == pytest.approx(
        here, abs=2e-5
    )
