"""Joint priors made of other joints, and of fixed, derived and repeated values."""

import math
from functools import partial

import numpy as np
import pytest
from scipy import stats

import priorlab as pl

UNIT = pl.Uniform(0, 1)
TOP = {"mu": pl.Normal(0, 5), "tau": pl.Uniform(0, 20)}


def cube(joint, n):
    return np.random.default_rng(n).random((n, len(joint.names)))


@pytest.mark.parametrize("n", [1, 3, 8, 12, 300])
@pytest.mark.parametrize("k", [1, 8, 12])
@pytest.mark.parametrize(
    "make",
    [
        lambda mu, tau, j: pl.Normal(mu, tau),
        lambda mu, tau, j: pl.Normal(mu + j, tau),
        lambda mu, tau, j: pl.Normal(max(mu, 0), math.sqrt(tau) * (1 + j)),
        lambda mu, tau, j: pl.Uniform(mu, mu + np.max(tau) + j),
    ],
)
def test_a_repeated_parameter_is_its_conditionals_at_every_batch_size(make, k, n):
    short = pl.Joint(**TOP, theta=pl.repeated(lambda mu, tau: make(mu, tau, np.arange(k)), k))
    each = {f"theta{j + 1}": lambda mu, tau, j=j: make(mu, tau, j) for j in range(k)}
    long, u = pl.Joint(**TOP, **each), cube(short, n)
    assert short.names == long.names
    points = long.from_unit(u)
    np.testing.assert_allclose(short.from_unit(u), points)
    np.testing.assert_allclose(short.logpdf(points), long.logpdf(points))
    assert short.logpdf(points[0]) == pytest.approx(long.logpdf(points[0]))


def apart(rules):
    """The same conditionals, each in a wrapper of its own so that none can share a call."""
    return {name: lambda mu, tau, rule=rule: rule(mu, tau) for name, rule in rules.items()}


@pytest.mark.parametrize("n", [1, 2, 3, 9000])
@pytest.mark.parametrize(
    "rule",
    [
        lambda mu, tau: pl.Normal(mu, tau),
        lambda mu, tau: pl.Uniform(mu, mu + tau),
        lambda mu, tau: pl.Normal(max(mu, 0), math.sqrt(tau)),
        lambda mu, tau: pl.truncated(pl.Normal(mu, 1 + tau / 20), 0, 5),
        lambda mu, tau: pl.periodic(pl.Uniform(0, 1)),
    ],
)
def test_conditionals_with_one_rule_give_what_they_would_apart(rule, n):
    rules = dict.fromkeys("abc", rule)
    shared, separate = pl.Joint(**TOP, **rules), pl.Joint(**TOP, **apart(rules))
    u = cube(shared, n)
    points = separate.from_unit(u)
    np.testing.assert_allclose(shared.to_unit(points), u, atol=1e-6)
    u[-1, 1] = points[-1, 1] = 0  # where the first three ranges shrink to a point
    np.testing.assert_allclose(shared.from_unit(u), separate.from_unit(u))
    np.testing.assert_allclose(shared.logpdf(points), separate.logpdf(points))
    assert shared.logpdf(points[0]) == pytest.approx(separate.logpdf(points[0]))
    assert shared.periodic == separate.periodic


def test_the_same_text_is_called_once_for_all_its_parameters():
    calls = []

    def normal(mu):
        calls.append(mu)
        return pl.Normal(mu, 1)

    prior = pl.Joint(
        mu=UNIT,
        a=lambda mu: normal(mu),
        b=lambda mu: normal(mu),
    )
    calls.clear()
    assert prior.from_unit([0.25, 0.5, 0.5]).tolist() == [0.25] * 3
    assert calls == [0.25]


def shifted(shift):
    return lambda mu: pl.Normal(mu + shift, 1)


@pytest.mark.parametrize(
    "rules",
    [
        [shifted(1), shifted(2)],
        [lambda mu: pl.Normal(mu + 1, 1), lambda mu: pl.Normal(mu + 2, 1)],
        [lambda mu, j=j: pl.Normal(mu + j, 1) for j in (1, 2)],
        [lambda mu, *, j=j: pl.Normal(mu + j, 1) for j in (1, 2)],
        [eval("lambda mu: pl.Normal(mu + j, 1)", {"pl": pl, "j": j}) for j in (1, 2)],
        [partial(lambda j, mu: pl.Normal(mu + j, 1), j) for j in (1, 2)],
    ],
)
def test_rules_that_only_look_alike_stay_apart(rules):
    prior = pl.Joint(mu=UNIT, a=rules[0], b=rules[1])
    assert prior.from_unit([0.25, 0.5, 0.5]).tolist() == [0.25, 1.25, 2.25]


def test_eight_schools_in_one_line():
    prior = pl.Joint(**TOP, theta=pl.repeated(lambda mu, tau: stats.norm(mu, tau), 8))
    mu, tau, *theta = point = prior.from_unit(cube(prior, 1)[0])
    expected = stats.norm.logpdf(mu, 0, 5) - math.log(20) + stats.norm.logpdf(theta, mu, tau).sum()
    assert prior.logpdf(point) == pytest.approx(expected)
    assert prior.logpdf({"mu": mu, "tau": tau, "theta": [theta] * 8}) == pytest.approx(expected)
    with pytest.raises(ValueError, match="theta needs 8 values"):
        prior.logpdf({"mu": mu, "tau": tau, "theta": theta[1:]})
    assert prior.from_unit([0.5, 0, *[0.9] * 8]) == pytest.approx([0] * 10)


@pytest.mark.parametrize("n", [3, 5])
def test_a_function_reads_a_repeated_parameter_as_an_array(n):
    prior = pl.Joint(
        **TOP,
        z=pl.repeated(pl.Normal(0, 1), 3),
        theta=pl.repeated(pl.derived(lambda mu, tau, z: mu + tau * z + [0, 1, 2]), 3),
        spread=pl.derived(lambda theta: theta.std()),
        y=lambda theta: pl.Normal(theta[2], 1e-9),
    )
    draws = prior.sample(n, rng=0)
    theta = [draws["mu"] + draws["tau"] * draws[f"z{j + 1}"] + j for j in range(3)]
    assert prior.names == ("mu", "tau", "z1", "z2", "z3", "y")
    np.testing.assert_allclose([draws[f"theta{j}"] for j in (1, 2, 3)], theta)
    np.testing.assert_allclose(draws["spread"], np.std(theta, axis=0))
    np.testing.assert_allclose(draws["y"], theta[2], atol=1e-7)


def test_fixed_and_derived_values_take_no_column_and_add_no_density():
    prior = pl.Joint(
        double=pl.derived(lambda x, gain: gain * x),
        gain=2,
        x=pl.Uniform(0, 4),
        y=lambda double: pl.Uniform(0, double),
    )
    assert (prior.names, prior.fixed) == (("x", "y"), {"gain": 2})
    assert prior.complete(prior.from_unit([0.5, 0.25])) == {"x": 2, "y": 1, "double": 4, "gain": 2}
    assert prior.pdf([[2, 1], [-1, 1]]).tolist() == pytest.approx([1 / 16, 0])
    assert prior.mean()["gain"] == 2


def test_parts_keep_their_names_and_can_be_read():
    masses = pl.ordered(pl.Uniform(5, 50), 2, names=("m2", "m1"))
    prior = pl.Joint(masses, pl.ball(1, names=["spin"]), kick=lambda m2: pl.Uniform(0, m2))
    assert prior.names == ("m2", "m1", "spin", "kick")
    assert prior.pdf([[10, 20, 0, 5], [20, 10, 0, 5]]) == pytest.approx([2 / 45**2 / 2 / 10, 0])


def test_a_constraint_follows_only_the_axes_behind_what_it_reads():
    prior = pl.Joint(
        pl.sphere(), pl.simplex(2), z=pl.repeated(UNIT, 2), total=pl.derived(lambda z: z[0] + z[1])
    ).where(lambda total, x2: (total < 1) & (x2 < 0.5))
    u = cube(prior, 50)
    assert prior.acceptance == pytest.approx(1 / 4, rel=1e-3)
    np.testing.assert_array_equal(prior.from_unit(u)[:, :2], pl.sphere().from_unit(u[:, :2]))
    assert np.isfinite(prior.logpdf(prior.from_unit(u))).all()


def test_means_and_intervals_of_a_joint():
    prior = pl.Joint(pl.sphere(), x=UNIT, y=lambda x: pl.Uniform(0, x), s=stats.halfcauchy())
    means, intervals = prior.mean(), prior.interval(0.5)
    assert [means[name] for name in prior.names[:3]] == pytest.approx([math.pi, 0, 0.5], abs=1e-9)
    assert means["y"] == pytest.approx(0.25, abs=0.003)
    assert means["s"] == math.inf
    assert intervals["latitude"] == pytest.approx((-math.pi / 6, math.pi / 6))
    assert [y * (1 - math.log(y)) for y in intervals["y"]] == pytest.approx([0.25, 0.75], abs=0.005)
    heavy = pl.Joint(s=stats.halfcauchy(), theta=lambda s: pl.Normal(0, s))
    assert math.isnan(heavy.mean()["theta"])


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (
            lambda: pl.Joint(pl.sphere(), latitude=UNIT),
            "More than one parameter is called latitude",
        ),
        (lambda: pl.Joint(pl.ball(2), pl.simplex(3)), r"called x1, x2.*names="),
        (lambda: pl.Joint(a=pl.repeated(UNIT, 2), a2=1), "called a2"),
        (lambda: pl.Joint(pl.sphere(), latitude=pl.repeated(UNIT, 2)), "called latitude"),
        (lambda: pl.Joint(sky=pl.sphere()), "by position"),
        (lambda: pl.Joint(UNIT), "Give anything else a name"),
        (lambda: pl.Joint(w=stats.dirichlet([1, 1, 1])), r"pl\.simplex"),
        (lambda: pl.Joint(w=stats.dirichlet), r"pl\.simplex"),
        (lambda: pl.Joint(stats.dirichlet([1, 1, 1])), r"pl\.simplex"),
        (lambda: pl.Joint(w=stats.multivariate_normal([0, 0])), r"pl\.Normal"),
        (lambda: pl.Joint(w=stats.uniform_direction(3)), r"pl\.sphere"),
        (lambda: pl.Joint(w=stats.wishart(3, np.eye(2))), r"pl\.correlations"),
        (lambda: pl.Joint(w=stats.beta), r"beta\(a, b\)"),
        (lambda: pl.Joint(w=(0, 1)), r"pl\.Uniform\(low, high\)"),
        (lambda: pl.Joint(w=pl.Normal([0, 1], 1)), r"pl\.repeated\(\.\.\., 2\)"),
        (lambda: pl.Joint(w=pl.repeated(pl.Normal([0, 1], 1), 3)), r"shape \(2,\)"),
        (lambda: pl.Joint(x=UNIT, w=lambda x: 2 * x).sample(1), r"pl\.derived"),
        (lambda: pl.Joint(x=UNIT, w=pl.derived(lambda x: UNIT)).sample(1), "formula for w must"),
        (lambda: pl.Joint(x=UNIT, w=pl.derived(lambda x: math.log(-x))).sample(1), "formula for w"),
        (lambda: pl.Joint(x=UNIT, w=math.nan), "finite"),
        (lambda: pl.Joint(x=lambda w: UNIT, w=pl.derived(lambda x: x)), "cycle"),
        (lambda: pl.Joint(x=UNIT, w=1).where(lambda w: w > 0), "only fixed"),
        (lambda: pl.repeated(UNIT, 0), "1 or more"),
        (lambda: pl.derived(3), "needs a function"),
    ],
)
def test_faults_are_named(make, reason):
    with pytest.raises(ValueError, match=reason):
        make()
