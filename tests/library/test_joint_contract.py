"""One contract for every prior on several parameters."""

import copy
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.statistics import agree

import priorlab as pl

INF = math.inf
UNIT = pl.Uniform(0, 1)
CHAIN = pl.Joint(x=UNIT, y=lambda x: pl.Uniform(0, x))


def chord(x):
    half = np.sqrt(4 - (x - 1) ** 2)
    return pl.Uniform(-3 - half, -3 + half)


def table(joint, draws):
    return np.column_stack([draws[name] for name in joint.names])


JOINTS = {
    "chain": CHAIN,
    "disc": pl.Joint(x=pl.Semicircle(2, 1), y=chord),
    "scipy": pl.Joint(y=lambda s: stats.norm(0, s), s=stats.uniform(0, 2), z=stats.Normal()),
    "ordered": pl.ordered(stats.norm(1, 2), 3),
    "nested": pl.nested_uniform(3, high=5),
    "ball": pl.ball(3, 2, center=(1, 2, 3)),
    "constrained": CHAIN.where(lambda x, y: x + y < 1),
    "sphere": pl.sphere(),
    "rotation": pl.rotation(),
    "flat simplex": pl.simplex(3),
    "simplex": pl.simplex(4, [0.5, 2, 1, 0.7]),
    "correlations": pl.correlations(3, eta=0.8),
    "repeated": pl.Joint(
        mu=pl.Uniform(-5, 5), tau=UNIT, theta=pl.repeated(lambda mu, tau: pl.Normal(mu, tau), 2)
    ),
    "siblings": pl.Joint(x=UNIT, y=lambda x: pl.Uniform(-x, x), z=lambda x: pl.Uniform(-x, x)),
    "repeated in turn": pl.Joint(
        a=pl.repeated(pl.Uniform(0, [1, 2]), 2), b=pl.repeated(lambda a: pl.Normal(a, [1, 3]), 2)
    ),
    "composed": pl.Joint(
        pl.simplex(3, 2),
        y=lambda gap, floor: pl.Uniform(floor, 1 + gap),
        gap=pl.derived(lambda x1, x3: math.sqrt(x1 * x3)),
        floor=-2,
    ),
    "cut by a derived value": pl.Joint(CHAIN, s=pl.derived(lambda x, y: x + y)).where(
        lambda s: s < 1
    ),
    "transformed": pl.Joint(CHAIN, z=UNIT).transformed(
        lambda z, x: (x + z, np.log1p(x)), lambda s, t: (s - np.expm1(t), np.expm1(t))
    ),
    "a cut part": pl.Joint(CHAIN.where(lambda y: y < 0.5), z=lambda y: pl.Normal(y, 1)),
}


@pytest.mark.parametrize("joint", JOINTS.values(), ids=JOINTS)
class TestEveryJoint:
    def test_the_transform_has_the_stated_density(self, joint):
        """The density is one over the Jacobian of from_unit, so it is normalised as well."""
        d, step = len(joint.names), 1e-7
        for u in np.random.default_rng(0).uniform(0.1, 0.9, (5, d)):
            slopes = joint.from_unit(u + step * np.eye(d)) - joint.from_unit(u - step * np.eye(d))
            stretch = abs(np.linalg.det(slopes / (2 * step)))
            slack = 0.01 if "where" in repr(joint) else 1e-6
            assert joint.pdf(joint.from_unit(u)) * stretch == pytest.approx(1, rel=slack)
            np.testing.assert_allclose(joint.to_unit(joint.from_unit(u)), u, atol=1e-9)

    def test_draws_agree_with_the_transform(self, joint):
        u = np.random.default_rng(1).random((3000, len(joint.names)))
        drawn = table(joint, joint.sample(3000, rng=2))
        assert all(map(agree, drawn.T, joint.from_unit(u).T))
        assert not all(map(agree, drawn.T, joint.from_unit(u**1.5).T))

    def test_every_form_of_points_gives_the_same(self, joint):
        draws = joint.sample(6, rng=0)
        points, expected = table(joint, draws), joint.logpdf(draws)
        shuffled = pd.DataFrame(draws).assign(other=1.0).iloc[:, ::-1]
        assert expected.shape == (6,)
        for form in (points, points.tolist(), shuffled, points.reshape(2, 3, -1)):
            np.testing.assert_allclose(joint.logpdf(form).ravel(), expected)
        for one in (
            points[0],
            tuple(points[0]),
            shuffled.iloc[0],
            {k: v[0] for k, v in draws.items()},
        ):
            assert joint.logpdf(one) == pytest.approx(expected[0])
        assert joint.logpdf(points[:1]).shape == (1,)
        assert joint.logpdf(points[:0]).shape == joint.logpdf([]).shape == (0,)
        assert joint.from_unit(points[:0]).shape == points[:0].shape
        assert table(joint, joint.sample(0)).shape == points[:0].shape

    def test_edges_and_far_points_give_no_nan_and_no_warning(self, joint):
        d = len(joint.names)
        corners = np.stack(np.meshgrid(*[[0, 0.5, 1]] * d), axis=-1).reshape(-1, d)
        wild = np.stack(np.meshgrid(*[[-INF, -7, 0, 1, 1e300]] * d), axis=-1).reshape(-1, d)
        images = joint.from_unit(corners)
        assert not np.isnan(images).any()
        np.testing.assert_allclose([joint.from_unit(u) for u in corners], images, atol=1e-12)
        for points in (images, wild):
            assert not np.isnan(joint.logpdf(points)).any()
            np.testing.assert_allclose([joint.logpdf(p) for p in points], joint.logpdf(points))

    def test_copies_and_pickles_are_the_same_prior(self, joint):
        draws = joint.sample(5, rng=0)
        for twin in (copy.copy(joint), copy.deepcopy(joint), pickle.loads(pickle.dumps(joint))):
            assert np.array_equal(table(joint, twin.sample(5, rng=0)), table(joint, draws))
            assert np.array_equal(twin.logpdf(draws), joint.logpdf(draws))

    def test_fixed_and_derived_values_follow_from_the_free_ones(self, joint):
        draws = joint.sample(5, rng=0)
        assert tuple(draws) == joint.names + joint.extra_names
        points = table(joint, draws)
        for name, values in joint.complete(points).items():
            np.testing.assert_allclose(values, draws[name], atol=1e-12)
            assert joint.complete(points[0])[name] == pytest.approx(values[0])

    def test_it_is_the_same_prior_inside_another(self, joint):
        outer = pl.Joint(pl.Joint(first=UNIT), joint, last=4)
        u = np.random.default_rng(0).random((5, len(outer.names)))
        points = outer.from_unit(u)
        np.testing.assert_allclose(points[:, 1:], joint.from_unit(u[:, 1:]))
        np.testing.assert_allclose(outer.logpdf(points), joint.logpdf(points[:, 1:]))

    def test_it_shows_itself_in_words(self, joint):
        assert " at 0x" not in repr(joint) + joint._repr_markdown_()
