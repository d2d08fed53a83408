"""What Bilby reads from the entries of `to_bilby`, and what users put in beside them."""

import copy
import math
import pickle

import bilby
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bilby.core import prior as theirs

import priorlab as pl
from priorlab.interop import to_bilby

INF, PI = math.inf, math.pi
UNIT = pl.Uniform(0, 1)
CHAIN = pl.Joint(x=UNIT, y=lambda x: pl.Uniform(0, x), level=3)


def result_under(joint):
    """A run in which the likelihood is flat, so that the posterior is the prior."""
    priors, draws = to_bilby(joint), joint.sample(400, rng=0)
    posterior = pd.DataFrame(draws).assign(log_likelihood=0.0, log_prior=joint.logpdf(draws))
    return bilby.core.result.Result(
        priors=priors,
        posterior=posterior,
        search_parameter_keys=list(joint.names),
        log_evidence=0.0,
        meta_data={},
    )


@pytest.mark.parametrize(
    ("joint", "bounds"),
    [
        (CHAIN, [(0, 1), (0, 1)]),
        (CHAIN.where(lambda x: x < 2), [(0, 1), (0, 1)]),
        (pl.Joint(CHAIN.where(lambda x, y: x + y < 3)), [(0, 1), (0, 1)]),
        (pl.sphere(), [(0, 2 * PI), (-PI / 2, PI / 2)]),
        (pl.ball(3, 2, center=1), [(-1, 3)] * 3),
        (pl.ordered(pl.Uniform(2, 5), 6), [(2, 5)] * 6),
        (pl.simplex(4, 30), [(0, 1)] * 3),
        (pl.correlations(3), [(-1, 1)] * 3),
        (pl.Joint(s=UNIT, z=lambda s: pl.Normal(0, s)), [(0, 1), (-INF, INF)]),
        (pl.Joint(m=pl.Normal(), z=lambda m: pl.Normal(m, 1)), [(-INF, INF)] * 2),
        (pl.ordered(pl.PowerLaw(-3, 1, INF), 2), [(1, INF)] * 2),
    ],
    ids=str,
)
def test_entries_have_bounds(joint, bounds):
    found = [(p.minimum, p.maximum) for p in to_bilby(joint).values() if not p.is_fixed]
    np.testing.assert_allclose(found, bounds, atol=1e-6)


def test_a_bound_is_found_between_the_corners():
    wavy = pl.Joint(x=pl.Uniform(0, 2 * PI), y=lambda x: pl.Uniform(0, 2 + np.sin(x)))
    assert to_bilby(wavy)["y"].maximum == pytest.approx(3, rel=0.01)


def test_angles_and_fixed_values_reach_bilby():
    priors = to_bilby(pl.Joint(pl.sphere(), e=0.25))
    assert [entry.boundary for entry in priors.values()] == ["periodic", None, None]
    assert priors.sample()["e"] == 0.25
    assert priors.prob(priors.sample(3) | {"latitude": 0}) == pytest.approx([1 / (4 * PI)] * 3)


def test_the_corner_plot_shows_the_marginals():
    figure = result_under(CHAIN).plot_corner(priors=True, save=False)
    y, density = figure.axes[3].lines[-1].get_data()
    plt.close(figure)
    middle = (y > 0.1) & (y < 0.6)
    np.testing.assert_allclose(density[middle], -np.log(y[middle]), rtol=0.12)


def test_the_occam_factor_uses_the_bounds():
    result = result_under(pl.Joint(x=pl.Uniform(0, 4), y=lambda x: pl.Uniform(0, x)))
    result.samples = result.posterior[["x", "y"]].to_numpy()
    assert result.occam_factor(result.priors) == pytest.approx(result.posterior_volume / 16)


@pytest.mark.parametrize("ours", [True, False])
def test_reweighting_honours_the_new_prior(ours):
    flat = to_bilby(pl.Joint(x=UNIT, y=UNIT, level=3))
    if not ours:
        flat = to_bilby(pl.Joint(x=UNIT, level=3))
        flat["y"] = theirs.Uniform(0, 1)
    result = result_under(CHAIN)
    moved, weights, *_ = bilby.core.result.reweight(result, new_prior=flat, verbose_output=True)
    np.testing.assert_allclose(weights, CHAIN.sample(400, rng=0)["x"])
    assert moved.priors.prob({"x": 0.2, "y": 0.9}) == 1


def test_a_conditional_of_bilbys_is_refused_however_it_arrives():
    conditional = theirs.ConditionalUniform(
        lambda reference_params, x: {"maximum": x}, minimum=0, maximum=1
    )
    priors = to_bilby(CHAIN)
    for add in (priors.__setitem__, lambda key, value: priors.update({key: value})):
        with pytest.raises(ValueError, match="z is one of Bilby's conditional"):
            add("z", conditional)
    priors.setdefault("z", conditional)
    with pytest.raises(ValueError, match="z is one of Bilby's conditional"):
        priors.sample()


@pytest.mark.parametrize(
    "change",
    [
        lambda priors: priors.update(x=theirs.Uniform(0, 9)),
        lambda priors: priors.update(x=0.5),
        lambda priors: priors.update(level=4),
        lambda priors: priors.__ior__({"x": 0.5}),
        lambda priors: priors.__setitem__("x", 0.5),
        lambda priors: priors.__setitem__("level", 4),
        lambda priors: priors.pop("x") and priors.rescale(["y"], [0.5]),
        lambda priors: theirs.PriorDict(dict(priors)).sample(),
        lambda priors: theirs.PriorDict(dict(priors)).ln_prob({"x": 0.5, "y": 0.1}),
    ],
)
def test_no_change_to_the_joint_priors_own_entries_is_ignored(change):
    with pytest.raises(ValueError, match=r"belongs to (a|the) joint prior"):
        change(to_bilby(CHAIN))


@pytest.mark.parametrize(
    "use",
    [
        lambda priors, _: priors.sample(),
        lambda priors, _: priors.rescale(["x", "y"], [0.5, 0.5]),
        lambda priors, _: priors.prob({"x": 0.5, "y": 0.1}),
        lambda priors, _: priors.copy(),
        lambda priors, folder: bilby.run_sampler(bilby.Likelihood(), priors, outdir=str(folder)),
    ],
    ids=["sample", "rescale", "prob", "copy", "run_sampler"],
)
@pytest.mark.parametrize(
    ("key", "entry"),
    [
        ("x", theirs.Uniform(0, 9)),
        ("x", to_bilby(pl.Joint(x=UNIT))["x"]),
        ("level", theirs.DeltaFunction(4)),
    ],
    ids=["Bilby's", "another joint's", "fixed"],
)
def test_a_joint_prior_that_is_replaced_in_part_cannot_be_used(key, entry, use, tmp_path):
    priors = to_bilby(CHAIN)
    priors[key] = entry
    with pytest.raises(ValueError, match=f"{key} belongs to the joint prior"):
        use(priors, tmp_path)


def test_anyone_may_replace_a_whole_joint_prior_entry_by_entry():
    priors = to_bilby(CHAIN)
    for key in CHAIN.names:
        priors[key] = theirs.Uniform(0, 2)
    assert priors.prob({"x": 0.2, "y": 1.9}) == pytest.approx(1 / 4)
    assert priors.rescale(["x", "y"], [0.25, 0.5]) == [0.5, 1]


def test_copies_keep_a_constraint_of_bilbys():
    priors = to_bilby(CHAIN)
    priors.conversion_function = with_sum
    priors["sum"] = theirs.Constraint(0, 1)
    for twin in (priors.copy(), copy.deepcopy(priors), pickle.loads(pickle.dumps(priors))):
        assert twin.ln_prob({"x": 0.9, "y": 0.8}, normalized=False) == -INF
        assert twin.ln_prob({"x": 0.5, "y": 0.1}, normalized=False) == pytest.approx(math.log(2))


def with_sum(sample):
    return {**sample, "sum": sample["x"] + sample["y"]}
