"""Priors from a group, from Jeffreys' rule and from maximum entropy."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from scipy import integrate, special, stats

import priorlab as pl
from priorlab.derive.families import ChainRule, information_of
from priorlab.derive.fisher import log_root_information
from priorlab.derive.freezing import quick_freezing
from priorlab.derive.models import as_model

INF = math.inf
LINE, POSITIVE = (-INF, INF), (0, INF)
FACES = range(1, 7)
DESIGN = np.array([0.1, 0.7, 1.5])


def assert_proportional(prior, shape, accuracy):
    """With a cdf that the contract ties to the density, the right shape is the right prior."""
    x = prior.ppf(np.linspace(1e-4, 1 - 1e-4, 300))
    assert np.ptp(prior.logpdf(x) - np.log(shape(x))) < accuracy


def scale(x, t):
    return x * np.exp(t)


def parallax(x, t):
    return x / (1 + t * x)


def odds(x, t):
    return x * np.exp(t) / (1 - x + x * np.exp(t))


def survival(x, t):
    return x ** np.exp(t)


def turn(slope, t):
    return np.tan(np.arctan(slope) + t)


GROUPS = {
    "odds": (odds, lambda x: 1 / (x * (1 - x)), (0, 1), (1e-6, 1 - 1e-6)),
    "velocity": (
        lambda x, t: (x + np.tanh(t)) / (1 + x * np.tanh(t)),
        lambda x: 1 / (1 - x**2),
        (-1, 1),
        (-0.999, 0.99),
    ),
    "slope": (
        lambda x, t: (x + np.tan(t)) / (1 - x * np.tan(t)),
        lambda x: 1 / (1 + x**2),
        LINE,
        LINE,
    ),
    "survival": (survival, lambda x: -1 / (x * np.log(x)), (0, 1), (1e-30, 0.999)),
    "parallax": (parallax, lambda x: x**-2.0, POSITIVE, (1, INF)),
    "noise floor": (lambda x, t: math.sqrt(x * x + t), lambda x: x, POSITIVE, (0, 3)),
    "background": (
        lambda x, t: (x + 2) * math.exp(t) - 2,
        lambda x: 1 / (x + 2),
        POSITIVE,
        (0, 1e9),
    ),
}


@pytest.mark.parametrize(("group", "shape", "orbit", "support"), GROUPS.values(), ids=GROUPS)
def test_the_seven_groups(group, shape, orbit, support):
    prior = pl.invariant_prior(group, support)
    assert_proportional(prior, shape, 1e-7)
    for t in (math.log(2), -math.log(3)):

        def step(x, t=t):
            return group(x, t)

        assert pl.check_invariance(shape, step, orbit).holds
        assert not pl.check_invariance(lambda x: shape(x) * abs(x) ** 1e-4, step, orbit).holds
    assert pl.check_invariance(prior, lambda x: group(x, 0.1)).holds


def test_groups_on_extreme_ranges():
    assert pl.invariant_prior(scale, (1e-200, 1e200)).ppf(0.75) == pytest.approx(1e100, rel=1e-8)
    assert pl.invariant_prior(scale, (-100, -1)).ppf(0.5) == pytest.approx(-10)
    assert pl.invariant_prior(lambda x, t: x + t, (1e9, 1e9 + 2)).pdf(1e9) == pytest.approx(0.5)
    cauchy = pl.invariant_prior(GROUPS["slope"][0], LINE)
    assert cauchy.cdf(1) - cauchy.cdf(-1) == pytest.approx(0.5)
    assert cauchy.cdf(-1e15) == pytest.approx(1e-15 / math.pi, rel=1e-6, abs=0)
    assert cauchy.ppf(1e-15) == pytest.approx(-1e15 / math.pi, rel=1e-6)


def test_a_tail_that_begins_far_out_is_not_taken_for_improper():
    prior = pl.invariant_prior(lambda x, t: 1e12 * GROUPS["slope"][0](x / 1e12, t), POSITIVE)
    assert prior.ppf(0.5) == pytest.approx(1e12)


@pytest.mark.parametrize("support", [(-4, 4), (-10, 10), (-1000, 1000), (-3, INF)])
def test_points_may_wrap_round_a_range_that_leaves_out_part_of_the_circle(support):
    prior = pl.invariant_prior(turn, support)
    assert_proportional(prior, stats.cauchy.pdf, 1e-7)
    assert pl.check_invariance(prior, lambda slope: turn(slope, 1)).holds
    with pytest.raises(ValueError, match="not a group"):
        pl.invariant_prior(lambda x, t: turn(x, t + 0.001 * t**2 / (1 + x**2)), support)


@pytest.mark.parametrize("unit", [1e-8, 1e-7, 1e-6, 1e-3, 1e6])
def test_the_unit_does_not_matter_on_an_infinite_range(unit):
    by_group = pl.invariant_prior(lambda x, t: unit * turn(x / unit, t), LINE)
    by_location = pl.jeffreys_prior(lambda a: stats.norm(np.arctan(a / unit)), LINE)
    by_odds = pl.jeffreys_prior(lambda a: stats.bernoulli(a / (a + unit)), POSITIVE)
    assert by_group.cdf(unit) == pytest.approx(0.75, abs=1e-7)
    assert by_location.cdf(unit) == pytest.approx(0.75, abs=1e-5)
    assert by_odds.cdf(unit) == pytest.approx(0.5, abs=1e-5)
    for prior in (by_group, by_location, by_odds):
        assert pl.check_invariance(prior, lambda x: unit**2 / x).verdict == "invariant"
        assert not pl.check_invariance(prior, lambda x: 1.01 * unit**2 / x).holds


@pytest.mark.parametrize("sign", [1, -1])
def test_points_may_bounce_off_an_end(sign):
    prior = pl.invariant_prior(lambda rate, t: (np.sqrt(rate) + sign * t) ** 2, (0, 9))
    assert_proportional(prior, lambda rate: rate**-0.5, 1e-7)


def test_a_group_may_be_written_in_another_parameter():
    assert pl.invariant_prior(lambda x, t: x * (1 + t), (1, 100)).ppf(0.5) == pytest.approx(10)


@pytest.mark.parametrize(
    ("group", "support", "reason"),
    [
        (scale, (-1, 2), "fixed point inside the range, at x = 0\\."),
        (lambda x, t: scale(x - 0.3, t) + 0.3, (0, 2), "fixed point.*x = 0.3"),
        (parallax, (-1, 2), "fixed point.*x = 0\\."),
        (lambda x, t: parallax(x - 0.3, t) + 0.3, (0, 2), "fixed point.*x = 0.3"),
        (scale, (0, 1), "improper.*towards 0"),
        (scale, (1, INF), "improper.*towards inf"),
        (odds, (0.5, 1), "improper.*towards 1"),
        (survival, (0, 0.5), "improper.*towards 0"),
        (lambda x, t: x + t, LINE, "improper"),
        (lambda x, t: np.log(np.exp(x) + t), POSITIVE, "beyond the reach of floats"),
        (lambda x, t: scale(x, t) + 1e-5, (1, 9), "not a group"),
        (lambda x, t: x + t * x**2, (1, 2), "not a group"),
        (lambda x, t: x + t + 0.001 * t**2 * x, (0, 1), "not a group"),
        (lambda x, t: x * t, (1, 2), "not a group with its identity at t = 0"),
        (lambda x, t: x, (1, 2), "generator is zero"),
        (lambda x: 2 * x, (1, 2), "The group raised TypeError"),
        (scale, (2, 1), "low < high"),
    ],
)
def test_refused_groups(group, support, reason):
    with pytest.raises(ValueError, match=reason):
        pl.invariant_prior(group, support)


def trigamma(x):
    return special.polygamma(1, x)


def arcsine(p):
    return (p * (1 - p)) ** -0.5


MODELS = {
    "Bernoulli": (stats.bernoulli, (1e-6, 1 - 1e-6), arcsine),
    "binomial": (lambda p: stats.binom(10_000, p), (0, 1), arcsine),
    "new-style binomial": (lambda p: stats.Binomial(n=10, p=p), (0, 1), arcsine),
    "angle": (lambda a: stats.bernoulli(np.sin(a) ** 2), (0, np.pi / 2), np.ones_like),
    "log odds": (lambda a: stats.bernoulli(special.expit(a)), LINE, lambda a: 1 / np.cosh(a / 2)),
    "Poisson": (stats.poisson, (0, 1e6), lambda rate: rate**-0.5),
    "background": (lambda s: stats.poisson(s + 5), (0, 30), lambda s: (s + 5) ** -0.5),
    "geometric": (stats.geom, (1e-4, 1), lambda p: 1 / (p * np.sqrt(1 - p))),
    "sharp location": (lambda mu: stats.norm(mu, 1e-4), (0, 5000), np.ones_like),
    "blunt location": (lambda mu: stats.norm(mu, 1000), (0, 10), np.ones_like),
    "new-style normal": (lambda mu: stats.Normal(mu=mu, sigma=1), (-5, 5), np.ones_like),
    "Cauchy": (stats.cauchy, (-5, 5), np.ones_like),
    "Laplace": (stats.laplace, (-5, 5), np.ones_like),
    "scale": (lambda sigma: stats.norm(0, sigma), (1e-10, 1e10), np.reciprocal),
    "single numbers": (lambda a: stats.expon(scale=math.exp(a)), (1, 2), np.ones_like),
    "a branch": (
        lambda a: stats.poisson(a if a > 1 else (1 + a * a) / 2),
        (0, 4),
        lambda a: np.where(a > 1, a**-0.5, a * ((1 + a * a) / 2) ** -0.5),
    ),
    "it overflows": (
        lambda a: stats.bernoulli(1 / (1 + math.exp(-a))),
        LINE,
        lambda a: 1 / np.cosh(a / 2),
    ),
    "single numbers, and no quantile formula": (
        lambda a: stats.exponnorm(1.5, scale=math.exp(a)),
        (1, 2),
        np.ones_like,
    ),
    "a constant mean far from zero": (
        lambda a: stats.norm(2460000.5, np.exp(np.sin(a) - 9)),
        (0, 1),
        np.cos,
    ),
    "a mean that levels off": (lambda a: stats.norm(np.tanh(a)), LINE, lambda a: np.cosh(a) ** -2),
    "and faster": (lambda a: stats.norm(special.ndtr(a)), LINE, stats.norm.pdf),
    "a late tail": (lambda a: stats.norm(np.arctan(a / 1e6)), LINE, lambda a: 1 / (1e12 + a**2)),
    "a blind spot": (lambda a: stats.norm((a - 0.5) ** 3), (0, 2), lambda a: (a - 0.5) ** 2),
    "gamma shape": (stats.gamma, (0.1, 50), lambda a: np.sqrt(trigamma(a))),
    "beta": (
        lambda b: stats.beta(2, b),
        (0.5, 50),
        lambda b: np.sqrt(trigamma(b) - trigamma(b + 2)),
    ),
    "von Mises": (lambda mu: stats.vonmises(2, loc=mu), (-3, 3), np.ones_like),
    "no quantile formula": (lambda a: stats.exponnorm(1.5, scale=a), (0.1, 10), np.reciprocal),
    "probit": (
        lambda a: stats.bernoulli(special.ndtr(a)),
        LINE,
        lambda a: stats.norm.pdf(a) / np.sqrt(special.ndtr(a) * special.ndtr(-a)),
    ),
    "one of ours": (lambda a: pl.PowerLaw(a, 0, 1), (0, 3), lambda a: 1 / (a + 1)),
}


@cache
def derived(name):
    return pl.jeffreys_prior(*MODELS[name][:2])


@pytest.mark.parametrize("name", MODELS)
def test_jeffreys_rule(name):
    assert_proportional(derived(name), MODELS[name][2], 1e-4)


@pytest.mark.parametrize(
    "model",
    [
        lambda a, b: stats.bernoulli(special.ndtr(a - b * DESIGN)),
        lambda a, b: stats.binom([3, 50, 10_000], special.expit(a - b * DESIGN)),
        lambda a, b: stats.geom(special.expit(a - 3 * b * DESIGN)),
        lambda a, b: stats.poisson(a * 1000**DESIGN + b, loc=2),
        lambda a, b: stats.expon(scale=a + b * DESIGN),
        lambda a, b: stats.norm(a * b * DESIGN, b + DESIGN),
    ],
)
def test_the_chain_rule_agrees_with_quadrature_over_the_data(model):
    theta = np.random.default_rng(0).uniform(0.2, 1.2, (2, 6))
    with np.errstate(all="ignore"):
        regular = as_model(model, theta, "ab")
        expected = log_root_information(regular, theta, theta)[0]
        np.testing.assert_allclose(ChainRule(regular, theta)(theta, theta)[0], expected, atol=1e-5)


def test_a_model_may_change_its_family():
    def model(a):
        return stats.norm(a) if a > 0.1 else stats.logistic(a * 3**0.5)

    # A logistic's location has the information 1/3, so the two branches have the same.
    with np.errstate(all="ignore"), quick_freezing():
        theta = np.array([[2.0, 1.0, -1.0]])
        information = information_of(as_model(model, theta[:, :2], "a"), theta[:, :2])
        assert information(theta, abs(theta))[0] == pytest.approx([0, 0, 0], abs=1e-6)


def test_scipy_is_hurried_only_in_one_thread_and_only_for_a_while():
    copies = set()

    def model(a):
        copies.add(id((frozen := stats.norm(math.exp(a))).dist))
        return frozen

    pl.jeffreys_prior(model, (1, 2))
    assert copies == {id(stats.norm)}
    with pytest.raises(ValueError, match="support of the data moves"):
        pl.jeffreys_prior(stats.uniform, (1, 2))
    assert stats.norm(0).dist is not stats.norm
    with quick_freezing(), ThreadPoolExecutor(1) as other_thread:
        assert other_thread.submit(stats.norm, 0).result().dist is not stats.norm


def test_the_invariance_check_allows_for_the_accuracy_of_a_derived_prior():
    width = pl.jeffreys_prior(lambda sigma: stats.norm(0, sigma), (0.1, 10))
    coin = pl.jeffreys_prior(stats.bernoulli, (0, 1))
    counts = pl.jeffreys_prior(stats.poisson, (0, 10))
    assert pl.check_invariance(width, pl.Scale(2)).holds
    assert pl.check_invariance(coin, lambda p: 1 - p).verdict == "invariant"
    assert pl.check_invariance(counts, pl.Scale(2)).factor == pytest.approx(math.sqrt(2), rel=1e-4)
    assert not pl.check_invariance(counts, pl.Scale(1.0001)).holds


@pytest.mark.parametrize("c", [0.2, 2.5, 4, 10, 20])
def test_a_coin_in_a_power_of_its_chance(c):
    prior = pl.jeffreys_prior(lambda p: stats.bernoulli(p ** (1 / c)), (0, 1))
    chance = np.array([0.01, 0.1, 0.5, 0.9])
    np.testing.assert_allclose(prior.cdf(chance**c), stats.arcsine.cdf(chance), atol=1e-4)


@pytest.mark.parametrize(
    ("derive", "symmetry"),
    [
        (lambda: derived("log odds"), np.negative),
        (lambda: derived("probit"), np.negative),
        (lambda: derived("angle"), lambda a: np.pi / 2 - a),
        (lambda: derived("binomial"), lambda p: 1 - p),
        (lambda: pl.jeffreys_prior(stats.poisson, (0, 9)), lambda rate: (rate**0.5 + 1) ** 2),
        (lambda: pl.maximum_entropy(support=LINE, mean=2, variance=9), lambda x: 4 - x),
        (lambda: pl.maximum_entropy(support=(1, 99), measure=np.reciprocal), lambda x: 2 * x),
        (lambda: pl.maximum_entropy(support=(0, 1), mean=0.5), lambda x: 1 - x),
    ],
)
def test_a_derived_prior_has_its_own_symmetry_and_not_a_near_miss(derive, symmetry):
    prior = derive()
    assert pl.check_invariance(prior, symmetry).holds
    assert not pl.check_invariance(prior, lambda x: 1.002 * symmetry(x) + 0.01).holds


def test_a_hole_in_a_derived_prior_counts_against_it():
    holed = pl.maximum_entropy(support=(0, 10), measure=lambda x: abs(x - 5) > 1)
    assert pl.check_invariance(holed, pl.Shift(1)).verdict == "not invariant"
    assert pl.check_invariance(holed, lambda x: 10 - x).verdict == "invariant"


def test_jeffreys_reference_values():
    coin = pl.jeffreys_prior(stats.bernoulli, (0, 1))
    assert coin.pdf(0.5) == pytest.approx(0.6366197724, rel=1e-6)
    assert coin.cdf(0.1) == pytest.approx(0.2048327647, rel=1e-6)
    assert coin.ppf(1e-8) == pytest.approx(stats.arcsine.ppf(1e-8), rel=1e-4, abs=0)
    u = (np.arange(20_000) + 0.5) / 20_000
    p = coin.ppf(u)
    assert np.average(p, weights=(1 - p) ** 10) == pytest.approx(1 / 22, rel=1e-5)

    rate = pl.jeffreys_prior(stats.poisson, (0, 50)).ppf(u)
    assert np.average(rate < 1.920729410, weights=np.exp(-rate)) == pytest.approx(0.95, abs=1e-4)


@pytest.mark.parametrize(
    ("model", "support", "reason"),
    [
        (lambda a: stats.uniform(0, a), (1, 3), "support of the data moves"),
        (lambda a: stats.expon(loc=a), (1, 3), "support of the data moves"),
        (stats.poisson, POSITIVE, "improper.*towards inf"),
        (lambda sigma: stats.norm(0, sigma), (0, 1), "improper.*towards 0"),
        (lambda b: stats.beta(2, b), (1, INF), "improper.*towards inf"),
        (stats.poisson, (-1, 3), "not defined when its parameter is -"),
        (lambda a: stats.norm(0 * a), (1, 3), "do not depend on the parameter"),
        (lambda a: stats.norm(a, 1 - 2 * (abs(a - 5) < 0.01)), (0, 10), "not defined.* is [45]"),
        (
            lambda a: stats.bernoulli(a + (abs(a - 0.5) < 1e-3) * 2),
            (0, 1),
            "not defined.* is 0.[45]",
        ),
        (stats.poisson(3), (1, 3), "function of the parameter"),
        (lambda a: a**2, (1, 3), "returns a distribution"),
    ],
)
def test_refused_models(model, support, reason):
    with pytest.raises(ValueError, match=reason):
        pl.jeffreys_prior(model, support)


def test_the_brandeis_die():
    die = pl.maximum_entropy(outcomes=FACES, mean=4.5)
    expected = [
        0.05435316783,
        0.07877154563,
        0.1141599772,
        0.1654468031,
        0.2397744404,
        0.3474940658,
    ]
    np.testing.assert_allclose(die.probabilities, expected, rtol=1e-9)
    assert die.multipliers == pytest.approx([0.3710489381], rel=1e-9)
    assert die.entropy == pytest.approx(1.613581098, rel=1e-9)
    assert die.pmf([6, 7]).tolist() == [die.probabilities[5], 0]
    assert die.sample(20_000, rng=0).mean() == pytest.approx(4.5, abs=0.05)
    assert not pl.check_invariance(die, pl.Permutation([6, 5, 4, 3, 2, 1])).holds


def test_dice_at_the_extremes():
    assert pl.maximum_entropy(outcomes=FACES).probabilities == pytest.approx([1 / 6] * 6)
    assert pl.maximum_entropy(outcomes=FACES, mean=6).pmf(6) == pytest.approx(1)
    twice = pl.maximum_entropy({lambda k: 2 * k: 9}, outcomes=FACES, mean=4.5)
    assert twice.pmf(6) == pytest.approx(0.3474940658)


def test_a_measure_on_counts_gives_poisson():
    counts = np.arange(100)
    for measure in (1 / special.factorial(counts), lambda k: 1 / math.gamma(k + 1)):
        prior = pl.maximum_entropy(outcomes=counts, mean=3, measure=measure)
        np.testing.assert_allclose(prior.probabilities, stats.poisson(3).pmf(counts), rtol=1e-8)


@pytest.mark.parametrize(
    ("constraints", "options", "expected"),
    [
        ((), {"support": (0, 3)}, stats.uniform(0, 3)),
        ((), {"support": POSITIVE, "mean": 2e30}, stats.expon(scale=2e30)),
        ((), {"support": POSITIVE, "mean": 2, "variance": 4}, stats.expon(scale=2)),
        ((), {"support": LINE, "mean": 1000, "variance": 1e-4}, stats.norm(1000, 0.01)),
        ([(lambda x: x, 2), (np.square, 13)], {"support": LINE}, stats.norm(2, 3)),
        ({lambda x: abs(x - 1): 2}, {"support": LINE}, stats.laplace(1, 2)),
        ({math.log: 1}, {"support": (1, INF)}, stats.pareto(1)),
        ({np.log: special.digamma(3)}, {"support": POSITIVE, "mean": 3}, stats.gamma(3)),
    ],
)
def test_continuous_maximum_entropy(constraints, options, expected):
    prior = pl.maximum_entropy(constraints, **options)
    x = expected.ppf(np.linspace(0.001, 0.999, 50))
    np.testing.assert_allclose(prior.pdf(x), expected.pdf(x), rtol=1e-8)
    np.testing.assert_allclose(prior.cdf(x), expected.cdf(x), atol=1e-8)
    assert prior.entropy == pytest.approx(expected.entropy(), abs=1e-8)


@pytest.mark.parametrize(("support", "variance"), [(POSITIVE, 1), (POSITIVE, 3.9), ((0, 5), 5)])
def test_the_moments_come_out_as_asked(support, variance):
    prior = pl.maximum_entropy(support=support, mean=2, variance=variance)
    moments = [integrate.quad(lambda x, k=k: x**k * prior.pdf(x), *support)[0] for k in range(3)]
    assert moments == pytest.approx([1, 2, 4 + variance], rel=1e-7)


def test_maximum_entropy_far_out_and_where_the_measure_vanishes():
    x = np.array([-1e6, -300, 45, 1e20])
    normal = pl.maximum_entropy(support=LINE, mean=0, variance=1)
    np.testing.assert_allclose(normal.logpdf(x), stats.norm.logpdf(x), rtol=1e-8)
    boxed = pl.maximum_entropy(support=(0, 9), mean=2, measure=pl.Uniform(1, 3))
    assert boxed.logpdf([0.5, 2, 4]) == pytest.approx([-INF, -math.log(2), -INF])


def test_entropy_relative_to_a_measure_does_not_depend_on_the_coordinate():
    in_x = pl.maximum_entropy(support=(0.1, 100), mean=2, measure=lambda x: 1 / x)
    in_log = pl.maximum_entropy({np.exp: 2}, support=np.log([0.1, 100]))
    assert in_x.cdf(3) == pytest.approx(in_log.cdf(math.log(3)))
    assert in_x.cdf(3) != pytest.approx(pl.maximum_entropy(support=(0.1, 100), mean=2).cdf(3), 1e-3)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"outcomes": FACES, "mean": 6.001}, "infeasible"),
        ({"outcomes": FACES, "mean": 3.5, "variance": 0.2}, "infeasible"),
        ({"outcomes": FACES, "mean": 3, "constraints": {lambda k: 2 * k: 7}}, "infeasible"),
        ({"outcomes": FACES, "mean": 5.5, "measure": [1, 1, 1, 1, 1, 0]}, "infeasible"),
        ({"support": (0, 1), "mean": 1}, "infeasible"),
        ({"support": (0, 1), "mean": 0.5, "variance": 0.3}, "infeasible"),
        ({"support": LINE, "mean": 0, "variance": -1}, "infeasible"),
        ({"support": POSITIVE, "mean": -2}, "infeasible"),
        ({"support": POSITIVE, "mean": 2, "variance": 5}, "no maximum"),
        ({"support": LINE, "mean": 2}, "no maximum"),
        ({"support": POSITIVE, "mean": 2, "measure": lambda x: 1 / x}, "improper.*towards 0"),
        ({"mean": 2}, "Give outcomes"),
        ({"support": LINE, "variance": 1}, "give the mean too"),
        ({"outcomes": FACES, "constraints": [4.5]}, "a function and its finite average"),
        ({"outcomes": FACES, "measure": [1, 2]}, "one finite weight"),
        ({"support": (-1, 1), "constraints": {np.log: -1}}, "NaN"),
    ],
)
def test_refused_constraints(options, reason):
    with pytest.raises(ValueError, match=reason):
        pl.maximum_entropy(**options)
