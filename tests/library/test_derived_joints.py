"""Priors on two and three parameters, from a group and from Jeffreys' rule."""

import math
import pickle
from functools import cache, wraps
from itertools import combinations

import numpy as np
import pytest
from scipy import integrate, special, stats
from scipy.spatial.transform import Rotation
from support.statistics import follows

import priorlab as pl

INF = math.inf
LINE, BOX = (-INF, INF), [(-5, 5), (1, 9)]
TURN = (0, 2 * np.pi)


def assert_is(prior, shape):
    """The right shape, a cube map that agrees with it, and so the right normalisation."""
    u = np.random.default_rng(1).uniform(0.002, 0.998, (200, len(prior.names)))
    x = prior.from_unit(u)
    assert np.ptp(prior.logpdf(x) - np.log(shape(*x.T))) < 2e-4
    np.testing.assert_allclose(prior.to_unit(x), u, atol=1e-7)
    steps = 1e-5 * np.eye(u.shape[1])
    slopes = [(prior.from_unit(u + h) - prior.from_unit(u - h))[:, i] for i, h in enumerate(steps)]
    np.testing.assert_allclose(prior.pdf(x) * np.prod(slopes, axis=0) / 2e-5 ** len(steps), 1, 5e-4)
    assert prior.logpdf(x[0]) == pytest.approx(prior.logpdf(x)[0])
    assert prior.from_unit(u[0]) == pytest.approx(x[0])


def left(mu, sigma, c, t):
    return mu * np.exp(t) + c, sigma * np.exp(t)


def right(mu, sigma, c, t):
    return mu + c * sigma, sigma * math.exp(t)


def rigid(intercept, slope, dx, dy, angle):
    run = np.cos(angle) - slope * np.sin(angle)
    slope = (slope * np.cos(angle) + np.sin(angle)) / run
    return intercept / run + dy - slope * dx, slope


def turn_sphere(theta, phi, a, b, c):
    vectors = [np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)]
    x, y, z = Rotation.from_rotvec([a, b, c]).as_matrix() @ vectors
    return np.arccos(z), np.arctan2(y, x) % (2 * np.pi)


def turn_body(alpha, beta, gamma, a, b, c):
    ca, sa, cb, sb, cg, sg = (f(v) for v in (alpha, beta, gamma) for f in (np.cos, np.sin))
    turn = Rotation.from_rotvec([a, b, c]).as_matrix()
    last_column = turn @ [ca * sb, sa * sb, cb]
    first = turn[2] @ [ca * cb * cg - sa * sg, sa * cb * cg + ca * sg, -sb * cg]
    second = turn[2] @ [-ca * cb * sg - sa * cg, ca * cg - sa * cb * sg, sb * sg]
    x, y, z = last_column
    return np.arctan2(y, x) % (2 * np.pi), np.arccos(z), np.arctan2(second, -first) % (2 * np.pi)


def spiral(x, y, t, angle):
    cos, sin = np.exp(t) * np.cos(angle), np.exp(t) * np.sin(angle)
    return x * cos - y * sin, x * sin + y * cos


def shear_and_scale(x, y, z, a, b, t):
    return x + a, (y + z) * np.exp(t) - z - b, z + b


GROUPS = {
    "left": (left, BOX, lambda mu, sigma: sigma**-2),
    "right": (right, BOX, lambda mu, sigma: 1 / sigma),
    "left, to infinity": (left, [(-5, 5), (1, INF)], lambda mu, sigma: sigma**-2),
    "rigid motions": (rigid, [(-10, 10), LINE], lambda b, m: (1 + m**2) ** -1.5),
    "the sphere": (turn_sphere, [(0, np.pi), TURN], lambda theta, phi: np.sin(theta)),
    "rotations": (turn_body, [TURN, (0, np.pi), TURN], lambda a, beta, c: np.sin(beta)),
    "a spiral": (spiral, [(1, 1000), (-3, 50)], lambda x, y: 1 / (x**2 + y**2)),
    "three, coupled": (shear_and_scale, [(0, 1), (1, 5), (0, 3)], lambda x, y, z: 1 / (y + z)),
}


@pytest.mark.parametrize(("group", "box", "shape"), GROUPS.values(), ids=GROUPS)
def test_groups(group, box, shape):
    assert_is(pl.invariant_prior(group, box), shape)


@pytest.mark.parametrize(("a", "b"), [(1e30, 1e30), (1e-35, 1e-35), (1e12, 1e-9)])
def test_groups_at_any_scale(a, b):
    for group, power in ((left, 2), (right, 1)):
        prior = pl.invariant_prior(group, [(-5 * a, 5 * a), (b, 1e4 * b)])
        assert_is(prior, lambda mu, sigma, power=power: sigma**-power)

    def in_units(intercept, slope, dx, dy, angle):
        moved = rigid(intercept / a, slope / b, dx, dy, angle)
        return moved[0] * a, moved[1] * b

    lines = pl.invariant_prior(in_units, [(0, a), LINE])
    assert lines.pdf([a / 3, b]) * a * b == pytest.approx(2**-2.5, rel=1e-4)


@pytest.mark.parametrize(
    ("group", "box", "reason"),
    [
        (lambda b, m, u, v, s, t: (b * np.exp(t) + v - u * m, m * np.exp(t - s)), BOX, "too large"),
        (lambda x, y, c, t: (x + c, np.exp(t) * (x + y) - x), [(1, 2), (1, 9)], "too large"),
        (lambda x, c, t: x * np.exp(t) + c, (1, 9), "too large"),
        (lambda x, y, t: (x * np.exp(t), y * np.exp(t)), BOX, "too small"),
        (lambda x, y, s, t: (x + s + t, y), BOX, "too small"),
        (
            lambda x, y, z, a, b, c: Rotation.from_rotvec([a, b, c]).as_matrix() @ [x, y, z],
            [(1, 2)] * 3,
            "too small",
        ),
        (left, [(-5, 5), (-1, 9)], "orbits.*sigma = 0"),
        (lambda x, y, c, t: ((x - 2) * np.exp(t) + 2, y * np.exp(-t) + c), BOX, "orbits.*x = 2"),
        (lambda x, y, c, t: (x + c, (x + y) * np.exp(t) - x - c), BOX, "orbits"),
        (lambda x, y, s, t: (x + s * x**2, y + t), [(1, 2), (1, 9)], "not a group"),
        (
            lambda a, r, s, c: ((a + s) % (2 * np.pi), r * np.exp(s) + c),
            [TURN, (1, 9)],
            "full turn",
        ),
        (lambda x, y, s, t: (x * s, y + t), BOX, "not a group with its identity"),
        (left, [LINE, (1, 9)], "Along mu.*improper"),
        (left, [(-5, 5), (0, 9)], "Along sigma.*improper.*towards 0"),
        (spiral, [(1, INF), (1, INF)], "improper"),
        (lambda x, y: (x, y), BOX, "must name 2 parameters and then its steps"),
        (left, [(0, 1)] * 4, "up to 3"),
    ],
)
def test_refused_groups(group, box, reason):
    with pytest.raises(ValueError, match=reason):
        pl.invariant_prior(group, box)


def trigamma(x):
    return special.polygamma(1, x)


DOSES = np.array([-1.0, 0, 0.5, 2])


def logistic(doses):
    """A regression on these doses, and the root of det F by the formula of Cauchy and Binet."""

    def shape(a, b):
        weights = 1 / np.cosh((a + np.outer(doses, b)) / 2) ** 2
        pairs = combinations(zip(doses, weights, strict=True), 2)
        return np.sqrt(sum(v * w * (x - y) ** 2 for (x, v), (y, w) in pairs))

    return lambda a, b: stats.bernoulli(special.expit(a + b * doses)), shape


REGRESSION, REGRESSION_SHAPE = logistic(DOSES)


def beta_shape(a, b):
    return np.sqrt(trigamma(a) * trigamma(b) - trigamma(a + b) * (trigamma(a) + trigamma(b)))


MODELS = {
    "normal": (stats.norm, BOX, lambda mu, sigma: sigma**-2),
    "normal, in kilograms": (stats.norm, [(1e30, 3e30), (1e26, INF)], lambda mu, sigma: sigma**-2),
    "ours": (pl.Normal, BOX, lambda mu, sigma: sigma**-2),
    "gamma": (
        lambda a, rate: stats.gamma(a, scale=1 / rate),
        [(0.4, 120), (1, 9)],
        lambda a, rate: np.sqrt(a * trigamma(a) - 1) / rate,
    ),
    "beta": (stats.beta, [(1, 20), (1, 20)], beta_shape),
    "three shares": (
        lambda a, b: [a, b, 1 - a - b],
        [(0.05, 0.45), (0.1, 0.5)],
        lambda a, b: (a * b * (1 - a - b)) ** -0.5,
    ),
    "a regression": (REGRESSION, [(-6, 6), (-4, 4)], REGRESSION_SHAPE),
    "a regression, unbounded": (REGRESSION, [LINE, LINE], REGRESSION_SHAPE),
    "single numbers": (
        lambda mu, s: stats.norm(mu, math.exp(s)),
        [(-5, 5), (1, 2)],
        lambda mu, s: np.exp(-s),
    ),
    "a line with unknown noise": (
        lambda a, b, sigma: stats.norm(a + b * DOSES, sigma),
        [(-5, 5), (-5, 5), (1, 9)],
        lambda a, b, sigma: sigma**-3,
    ),
}


@cache
def derived(name):
    return pl.jeffreys_prior(*MODELS[name][:2])


@pytest.mark.parametrize("name", MODELS)
def test_models(name):
    assert_is(derived(name), MODELS[name][2])


def test_a_regression_whose_doses_lie_to_one_side_has_a_ridge_and_is_still_proper():
    model, shape = logistic(np.array([1.0, 2, 4]))
    prior = pl.jeffreys_prior(model, [LINE, LINE])
    x = prior.from_unit(np.random.default_rng(0).random((1000, 2)))
    # Summed over a fine grid, since the ridges die away exponentially.
    a, b = np.meshgrid(np.arange(-150, 150, 0.5), np.arange(-40, 40, 0.125))
    total = shape(a.ravel(), b.ravel()).sum() * 0.5 * 0.125
    assert np.quantile(abs(prior.logpdf(x) - np.log(shape(*x.T) / total)), 0.99) < 1e-4


def test_a_table_is_not_trusted_where_it_is_rough():
    prior = derived("a regression, unbounded")
    assert pl.check_invariance(prior, pl.Scale(-1)).verdict == "invariant"
    assert pl.check_invariance(prior, pl.Scale(-1.002)).verdict == "not invariant"
    # Far off the ridges the information is lost in rounding, and no false peak may rise there.
    far = np.random.default_rng(0).normal(0, 300, (20_000, 2))
    assert prior.logpdf(far[np.hypot(*far.T) > 150]).max() < -20


def counted(function, calls):
    @wraps(function)
    def counting(x, y, *steps):
        calls.append(np.size(x))
        return function(x, y, *steps)

    return counting


ACROSS, UP = np.eye(2)


def log_polar(x, y):
    return stats.norm(np.log(np.hypot(x - 2, y - 3)) * ACROSS + np.arctan2(y - 3, x - 2) * UP)


@pytest.mark.parametrize(
    ("derive", "function", "box", "place"),
    [
        (pl.invariant_prior, spiral, [(-1, 2), (-1, 3)], "x = 0, y = 0"),
        (pl.jeffreys_prior, log_polar, [(1, 5), (1, 9)], "x = 2, y = 3"),
    ],
)
def test_a_pole_inside_the_range_is_refused_without_tabulating_it(derive, function, box, place):
    calls = []
    with pytest.raises(ValueError, match=f"improper.*towards {place}\\."):
        derive(counted(function, calls), box)
    assert sum(calls) < 1e6  # A table that closes in on the pole asks for over 5 million.


def test_a_sharp_peak_is_not_taken_for_a_pole():
    def stereographic(x, y):
        east, north, up = np.eye(3)
        u, v = (x - 2) / 0.01, (y - 3) / 0.01
        sphere = 2 * (u * east + v * north + up)
        return stats.norm(sphere / (1 + u * u + v * v))

    prior = pl.jeffreys_prior(stereographic, [(1, 5), (1, 9)])
    assert prior.pdf([2, 3]) == pytest.approx(1 / (np.pi * 0.01**2), rel=2e-4)


def test_reference_values():
    gamma = derived("gamma")
    values = gamma.pdf({"a": [0.5, 2, 100], "rate": 3})
    assert values / values[0] * 0.403788 == pytest.approx([0.403788, 0.179465, 0.0236095], rel=1e-4)
    # The whole triangle of shares, as a stick broken twice.
    shares = pl.jeffreys_prior(lambda a, b: [a, (1 - a) * b, (1 - a) * (1 - b)], [(0, 1)] * 2)
    assert shares.pdf([0.2, 0.3 / 0.8]) / 0.8 == pytest.approx(0.918881, rel=1e-4)


def test_a_multinomial_is_read_as_its_probabilities():
    prior = pl.jeffreys_prior(lambda p: stats.multinomial(5, [p * p, 1 - p * p]), (0.5, 0.9))
    assert prior.pdf(0.6) / prior.pdf(0.8) == pytest.approx(0.75, rel=1e-4)


@pytest.mark.parametrize(
    ("model", "box", "reason"),
    [
        (lambda a, b: stats.norm(a + b), BOX, "cannot tell the parameters apart"),
        (lambda a, b: stats.bernoulli(a * b), [(0, 1)] * 2, "cannot tell the parameters apart"),
        (stats.uniform, BOX, "support of the data moves"),
        (stats.norm, [(-5, 5), (-1, 9)], "not defined"),
        (stats.norm, [LINE, (1, 9)], "Along loc.*improper"),
        (lambda a, b: stats.norm(a, abs(b - 2)), BOX, "near 2\\. Does it have a pole there"),
        (lambda a: stats.norm(a), BOX, "The model raised TypeError"),
    ],
)
def test_refused_models(model, box, reason):
    with pytest.raises(ValueError, match=reason):
        pl.jeffreys_prior(model, box)


def test_a_derived_joint_is_an_ordinary_joint():
    prior = pl.invariant_prior(spiral, [(1, 4), (0, 3)])
    assert prior.names == ("x", "y")
    total = integrate.dblquad(lambda y, x: 1 / (x**2 + y**2), 1, 4, 0, 3)[0]
    assert prior.pdf({"x": 2, "y": 1}) == pytest.approx(0.2 / total, rel=1e-4)
    assert prior.logpdf([[0.5, 1], [2, 4]]).tolist() == [-INF, -INF]
    grid = np.linspace(1, 4, 400)
    below = integrate.cumulative_trapezoid(np.arctan(3 / grid) / grid, grid, initial=0) / total
    draws = pickle.loads(pickle.dumps(prior)).sample(4000, rng=0)
    assert follows(draws["x"], lambda x: np.interp(x, grid, below))
    assert not follows(draws["x"], stats.loguniform(1, 4).cdf)
    assert pl.check_invariance(prior, lambda x, y: spiral(x, y, 0.1, 0.1)).holds
    assert not pl.check_invariance(prior, pl.Shift((0.1, 0))).holds
    larger = pl.Joint(prior, z=lambda x: pl.Uniform(0, x))
    assert larger.pdf([2, 1, 1]) == pytest.approx(prior.pdf([2, 1]) / 2)
    assert "depend on one another" in prior._repr_markdown_()


def test_detail_too_fine_for_the_table_is_refused_when_a_draw_meets_it():
    def model(height, a0=0, b0=0):
        def means(a, b):
            blip = height * np.exp(-((a - a0) ** 2 + (b - b0) ** 2) / 2e-6)
            return stats.norm((a + blip) * np.array([1, 0]) + b * np.array([0, 1]))

        return means

    a0, b0 = (x[0] for x in pl.jeffreys_prior(model(0), [(1, 2)] * 2).sample(200, rng=0).values())
    with pytest.raises(ValueError, match="varies too finely"):
        pl.jeffreys_prior(model(1e-3, a0 + 1e-3, b0), [(1, 2)] * 2)


def test_an_angle_is_periodic_if_the_group_or_the_model_wraps_it():
    def turn(wrap):
        return lambda size, angle, s, t: (size * np.exp(s), wrap(angle + t))

    prior = pl.invariant_prior(turn(lambda a: a % 360), [(1, 2), (0, 360)])
    assert prior.periodic == [1]
    assert pl.Joint(prior, z=pl.Uniform(0, 1)).periodic == [1]
    assert prior.mean()["size"] == pytest.approx(1 / np.log(2))
    assert pl.invariant_prior(turn(lambda a: a % 360), [(1, 2), (0, 180)]).periodic is None
    assert pl.invariant_prior(turn(lambda a: a), [(1, 2), (0, 360)]).periodic is None
    for high, turns in (2 * np.pi, True), (np.pi, False):
        phase = pl.jeffreys_prior(lambda a: stats.norm(np.cos(a + np.arange(2))), (0, high))
        assert phase.periodic == turns
