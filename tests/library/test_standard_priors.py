"""Normal, truncated, periodic, scipy's families, and every prior's mean."""

import math

import mpmath
import numpy as np
import pytest
from scipy import special, stats

import priorlab as pl
from priorlab.priors.foreign import as_prior

INF = math.inf


@pytest.mark.parametrize("size", [20, 5000])
def test_normal_quantiles_have_every_digit(size):
    tail = np.geomspace(1e-300, 0.5, size)
    u = np.concatenate([np.linspace(0, 1, size), tail, 1 - tail, 0.5 - tail / 2])
    np.testing.assert_allclose(pl.Normal().ppf(u), special.ndtri(u), rtol=4e-15)
    np.testing.assert_allclose(pl.Normal().cdf(special.ndtri(tail)), tail, rtol=1e-11)


def test_the_sine_prior_has_every_digit_up_to_both_poles():
    angle = np.geomspace(2.0**-40, math.pi / 2, 500)
    np.testing.assert_allclose(pl.Sine().pdf(angle), np.sin(angle) / 2, rtol=1e-14)
    from_end = math.pi - (math.pi - angle)
    np.testing.assert_allclose(pl.Sine().pdf(math.pi - angle), np.sin(from_end) / 2, rtol=1e-14)


FAMILIES = {
    "beta": (0.5, 3), "cauchy": (), "chi2": (3,), "expon": (), "gamma": (0.7,), "halfcauchy": (),
    "halfnorm": (), "invgamma": (2,), "laplace": (), "logistic": (), "lognorm": (0.6,),
    "loguniform": (2, 50), "norm": (), "pareto": (2,), "powerlaw": (0.4,), "rayleigh": (),
    "t": (3,), "truncnorm": (-1, 2), "uniform": (), "weibull_min": (1.5,), "vonmises": (30,),
}  # fmt: skip


@pytest.mark.parametrize("name", FAMILIES)
@pytest.mark.parametrize(("loc", "scale"), [(0, 3), (-2, [0.5, 2])])
def test_the_quick_route_agrees_with_scipy(name, loc, scale):
    frozen = getattr(stats, name)(*FAMILIES[name], loc=loc, scale=scale)
    prior, u = as_prior(frozen), np.array([[0.001], [0.3], [0.5], [0.99]])
    x = frozen.ppf(u)
    np.testing.assert_allclose(prior.ppf(u), x, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(prior.ppf(0.3), x[1].squeeze(), rtol=1e-9)
    np.testing.assert_allclose(prior.logpdf(x), frozen.logpdf(x), atol=1e-11)
    np.testing.assert_allclose(prior.logpdf(x[1, 0]), frozen.logpdf(x[1, 0]), atol=1e-11)
    assert np.all(prior.logpdf(prior.low - 1) == -INF)


@pytest.mark.parametrize("normal", [pl.Normal(0, 1), stats.norm()], ids=["ours", "scipy's"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_gaussian_forty_sigma_out(normal, sign):
    prior = pl.truncated(normal, *sorted([sign * 40, sign * INF]))
    assert stats.norm.logpdf(41) - prior.logpdf(sign * 41) == pytest.approx(-804.608, abs=1e-3)
    assert prior.ppf(0.5) == pytest.approx(sign * 40.0173, abs=1e-4)
    exact = mpmath.npdf(40) / mpmath.ncdf(-40)
    assert prior.mean() == pytest.approx(sign * float(exact), rel=1e-11)


def test_a_truncated_conditional_in_both_tails_at_once():
    joint = pl.Joint(mu=pl.Uniform(-60, 60), x=lambda mu: pl.truncated(pl.Normal(mu, 1), 0, 5))
    u = np.random.default_rng(0).random((200, 2))
    mu, x = joint.from_unit(u).T
    reference = stats.truncnorm(-mu, 5 - mu, mu)
    np.testing.assert_allclose(x, reference.ppf(u[:, 1]), atol=1e-9)
    np.testing.assert_allclose(joint.pdf({"mu": mu, "x": x}), reference.pdf(x) / 120)


@pytest.mark.parametrize(
    ("whole", "window", "same"),
    [
        (stats.expon(), (1000, INF), stats.expon(1000)),
        (stats.expon(scale=1e-20), (1e-15, INF), stats.expon(1e-15, 1e-20)),
        (stats.laplace(), (-INF, -900), stats.weibull_max(1, -900)),
        (pl.PowerLaw(-3, 1, INF), (1e30, INF), stats.pareto(2, scale=1e30)),
        (stats.beta(3, 1), (0, 1e-9), stats.powerlaw(3, scale=1e-9)),
        (pl.Normal(), (0, 1e-12), stats.uniform(0, 1e-12)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_prior_is_exact_where_its_cdf_has_no_digits(whole, window, same):
    prior, u = pl.truncated(whole, *window), np.array([0.001, 0.3, 0.9, 0.9999])
    np.testing.assert_allclose(same.cdf(prior.ppf(u)), u, atol=1e-8)
    np.testing.assert_allclose(prior.cdf(same.ppf(u)), u, atol=1e-8)
    np.testing.assert_allclose(prior.logpdf(same.ppf(u)), same.logpdf(same.ppf(u)), atol=1e-8)


@pytest.mark.parametrize("sd", [1e-3, 1, 20])
def test_a_wrapped_prior_sums_its_windings(sd):
    prior, x = pl.periodic(pl.Normal(6, sd), turn=(0, 2 * math.pi)), np.array([0.1, 6 + sd % 0.2])
    windings = stats.norm.pdf(x + 2 * math.pi * np.arange(-50, 51)[:, None], 6, sd)
    np.testing.assert_allclose(prior.pdf(x), windings.sum(axis=0), rtol=1e-8, atol=1e-200)
    assert prior.mean() == pytest.approx(6 if sd < 5 else math.pi, abs=1e-4)


def test_only_the_awkward_points_of_a_batch_go_one_by_one():
    def beyond(start):
        calls.append(start)
        return pl.truncated(stats.expon(), start)

    calls = []
    joint = pl.Joint(start=pl.Uniform(0, 800), x=beyond)
    u = np.column_stack([[1, *np.linspace(0, 0.01, 300)], np.full(301, 0.5)])
    calls.clear()
    start, x = joint.from_unit(u).T
    np.testing.assert_allclose(x - start, math.log(2))
    assert len(calls) < 10


def test_truncation_keeps_a_gap():
    whole = pl.SignedLogUniform(1, 100)
    assert pl.truncated(whole, 0).support == (1, 100)
    assert pl.truncated(whole, -10).pieces == [(-10, -1), (1, 100)]
    assert pl.truncated(whole, -10).cdf(0) == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("prior", "mean"),
    [
        (pl.Uniform(2460000, 2460001), 2460000.5),
        (pl.Uniform(0, [2e-30, 4e30]), [1e-30, 2e30]),
        (pl.LogUniform(1e-30, 1e30), 1e30 / math.log(1e60)),
        (pl.PowerLaw(-0.9, 0, 1), 1 / 11),
        (pl.PowerLaw(-2.05, 1, INF), 21),
        (pl.PowerLaw(-1.5, 1, 1e40), 1e20),
        (pl.PowerLaw(-2, 1, INF), INF),
        (pl.SymmetricSlope(0), 1),
        (pl.Semicircle(2, 7), 7),
        (pl.Sine(), math.pi / 2),
        (pl.Normal(3, [1, 2]), [3, 3]),
        (pl.truncated(pl.SignedLogUniform(1, 100), -10), 30 / math.log(10)),
        (pl.truncated(stats.cauchy(), high=0), -INF),
        (as_prior(stats.cauchy()), math.nan),
        (as_prior(stats.lognorm(3)), math.exp(4.5)),
        (as_prior(stats.vonmises(2, 1)), 1),
        (pl.periodic(pl.Uniform(0, 360)), 180),
        (pl.periodic(stats.beta(0.5, 0.5, -1, 2)), 1),
    ],
    ids=str,
)
def test_means(prior, mean):
    found = abs(prior.mean()) if prior.periodic else prior.mean()
    np.testing.assert_allclose(found, mean, rtol=1e-7)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: pl.Normal(0, 0), "sd > 0"),
        (lambda: pl.Normal(0, [1, -1]), "sd > 0, but mean = 0, sd = -1"),
        (lambda: pl.Normal(math.nan, 1), "a number for mean"),
        (lambda: pl.Normal(INF, 1), "finite"),
        (lambda: pl.Normal().interval(90), "between 0 and 1"),
        (lambda: pl.truncated(pl.SignedLogUniform(1, 9), -0.5, 0.5), "in its gap"),
        (lambda: pl.periodic(stats.cauchy(), turn=(0, 1)), "wrapcauchy"),
        (lambda: pl.truncated(pl.Normal(), 2, 1), "low < high"),
        (lambda: pl.truncated(pl.Uniform(0, 1), 2, 3), "overlap Uniform"),
    ],
)
def test_faults_are_named(make, reason):
    with pytest.raises(ValueError, match=reason):
        make()


@pytest.mark.parametrize(
    ("whole", "low"), [(stats.norm(1, 2), 1), (stats.norm(), 4), (stats.expon(), 10)]
)
def test_a_truncated_prior_keeps_its_digits_at_the_top(whole, low):
    u = 1 - np.geomspace(2.0**-53, 0.5, 12)
    prior, expected = pl.truncated(whole, low), whole.isf((1 - u) * whole.sf(low))
    np.testing.assert_allclose(prior.ppf(u), expected, rtol=1e-10)
    assert pl.Joint(x=prior).from_unit(u[:1]) == pytest.approx(expected[:1])
    assert pl.truncated(pl.PowerLaw(-3, 1, INF), 100).ppf(u[0]) < INF
