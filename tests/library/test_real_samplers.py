"""emcee, dynesty and Bilby, on problems whose evidence is known."""

import math
import multiprocessing
import re
from functools import partial

import bilby
import dynesty
import emcee
import numpy as np
import pytest
from scipy import stats
from support.book import ROOT, cells

import priorlab as pl
from priorlab.interop import to_bilby

UNIT, SIDE = pl.Uniform(0, 1), pl.Uniform(-1, 1)
CHAIN = pl.Joint(x=UNIT, y=lambda x: pl.Uniform(0, x))
ORDERED = pl.ordered(UNIT, 3)
TRIANGLE = pl.Joint(x=SIDE, y=SIDE).where(lambda x, y: (x > 0) & (y > 0) & (y < x))
PAGE = ROOT / "notebooks" / "own_fit.ipynb"

# A normalised peak well inside the support has the prior's density there as its evidence. One
# that sits on an edge has half of that.
PROBLEMS = {
    "conditional": (CHAIN, (0.3, 0.15), 1 / 0.3),
    "ordered": (ORDERED, (0.2, 0.5, 0.8), 6),
    "constrained": (TRIANGLE, (0.7, 0.3), 2),
    "on the constraint's edge": (pl.Joint(x=SIDE, y=SIDE).where(lambda x, y: y < x), (0, 0), 0.25),
}
# One ellipsoid serves for one peak. By default dynesty fits none until nine draws in ten fail.
EARLY_BOUND = {"first_update": {"min_eff": 50}, "bootstrap": 0, "enlarge": 1.25}
QUICKLY = {"nlive": 400, "bound": "single", **EARLY_BOUND}


def peak(point, centre, width=0.03):
    z = (np.asarray(point) - centre) / width
    return -0.5 * z @ z - len(z) * math.log(width * math.sqrt(2 * math.pi))


def nested_evidence(prior, centre):
    sampler = dynesty.NestedSampler(
        peak,
        prior.from_unit,
        len(centre),
        logl_args=[centre],
        rstate=np.random.default_rng(0),
        **QUICKLY,
    )
    sampler.run_nested(dlogz=0.1, print_progress=False)
    return sampler.results.logz[-1], sampler.results.logzerr[-1]


def assert_evidence(found, error, expected):
    assert abs(found - math.log(expected)) < 3 * error
    # A lost factor of two, the least that these priors could lose, would show.
    assert min(abs(found - math.log(expected * factor)) for factor in (0.5, 2)) > 3 * error


@pytest.mark.parametrize(("prior", "centre", "evidence"), PROBLEMS.values(), ids=PROBLEMS)
def test_dynesty_finds_the_evidence(prior, centre, evidence):
    assert_evidence(*nested_evidence(prior, centre), evidence)


def test_dynesty_steps_across_the_seam_of_an_angle():
    prior = pl.Joint(pl.sphere(), distance=3.0)

    def across_the_seam(point):
        return peak([(point[0] + math.pi) % (2 * math.pi), point[1]], (math.pi, 0), 0.1)

    sampler = dynesty.NestedSampler(
        across_the_seam,
        prior.from_unit,
        len(prior.names),
        periodic=prior.periodic,
        sample="rwalk",
        walks=10,
        rstate=np.random.default_rng(0),
        **QUICKLY,
    )
    sampler.run_nested(dlogz=0.1, print_progress=False)
    assert_evidence(sampler.results.logz[-1], sampler.results.logzerr[-1], 1 / (4 * math.pi))


@pytest.fixture(scope="module")
def pool():
    # Spawned workers share nothing with this process, as on Windows and macOS.
    with multiprocessing.get_context("spawn").Pool(2) as workers:
        yield workers


@pytest.mark.parametrize("name", ["conditional", "ordered", "constrained"])
def test_dynesty_with_a_process_pool(name, pool):
    prior, centre, evidence = PROBLEMS[name]
    # The workers cannot import this file, so the likelihood is one of scipy's.
    likelihood = stats.multivariate_normal(centre, 0.03**2).logpdf
    sampler = dynesty.NestedSampler(
        likelihood,
        prior.from_unit,
        len(centre),
        pool=pool,
        queue_size=32,
        rstate=np.random.default_rng(0),
        **QUICKLY,
    )
    sampler.run_nested(dlogz=0.1, print_progress=False)
    assert_evidence(sampler.results.logz[-1], sampler.results.logzerr[-1], evidence)


def test_the_way_round_for_a_constraint_that_has_no_transform():
    prior = pl.Joint(a=UNIT, b=UNIT, c=UNIT, d=UNIT).where(lambda a, b, c, d: (a < b) & (c < d))

    def log_likelihood(point):
        return (
            peak(point, (0.25, 0.75, 0.25, 0.75), 0.08)
            + prior.logpdf(point)
            - prior.base.logpdf(point)
        )

    sampler = dynesty.NestedSampler(
        log_likelihood, prior.base.from_unit, 4, rstate=np.random.default_rng(0), **QUICKLY
    )
    sampler.run_nested(dlogz=0.1, print_progress=False)
    assert_evidence(sampler.results.logz[-1], sampler.results.logzerr[-1], 4)


@pytest.mark.parametrize("vectorize", [False, True])
@pytest.mark.parametrize(
    ("prior", "means"),
    [(CHAIN, [1 / 2, 1 / 4]), (ORDERED, [1 / 4, 1 / 2, 3 / 4]), (TRIANGLE, [2 / 3, 1 / 3])],
    ids=["conditional", "ordered", "constrained"],
)
def test_emcee_recovers_the_prior(prior, means, vectorize):
    # The walkers start in a corner, so standing still would fail.
    start = prior.from_unit(np.random.default_rng(0).uniform(0.1, 0.2, (40, len(means))))
    sampler = emcee.EnsembleSampler(40, len(means), prior.logpdf, vectorize=vectorize)
    sampler.run_mcmc(emcee.State(start, random_state=np.random.RandomState(0).get_state()), 1500)
    np.testing.assert_allclose(sampler.get_chain(discard=200, flat=True).mean(0), means, atol=0.04)


class Peak(bilby.Likelihood):
    def __init__(self, names, centre):
        super().__init__()
        self.names, self.centre = names, centre

    def log_likelihood(self, parameters):
        return peak([parameters[name] for name in self.names], self.centre)


@pytest.mark.parametrize("name", ["conditional", "ordered", "constrained"])
def test_bilby_runs_and_its_result_can_be_read_back(name, tmp_path):
    prior, centre, evidence = PROBLEMS[name]
    priors = to_bilby(prior)
    priors["fixed"] = 3.0
    bilby.core.utils.random.seed(0)
    result = bilby.run_sampler(
        Peak(prior.names, centre),
        priors,
        sampler="dynesty",
        sample="unif",
        seed=0,
        check_point=False,
        print_progress=False,
        outdir=str(tmp_path),
        **QUICKLY,
    )
    assert_evidence(result.log_evidence, result.log_evidence_err, evidence)
    assert (result.posterior["fixed"] == 3).all()
    saved = bilby.read_in_result(outdir=str(tmp_path), label=result.label)
    assert list(saved.priors) == [*prior.names, "fixed"]
    assert saved.log_evidence == result.log_evidence
    assert saved.priors[prior.names[0]].maximum == pytest.approx(1, abs=1e-4)


def test_the_bilby_dictionary_follows_the_joint_prior():
    priors = to_bilby(CHAIN)
    priors["z"] = bilby.core.prior.Uniform(0, 4)
    assert not isinstance(priors, bilby.core.prior.ConditionalPriorDict)
    assert priors.copy().rescale(["z", "y", "x"], [0.5, 0.25, 0.8]) == pytest.approx([2, 0.2, 0.8])
    draws = priors.sample(50)
    assert (draws["y"] < draws["x"]).all()
    np.testing.assert_allclose(priors.prob(draws), 1 / (4 * draws["x"]))
    assert priors.ln_prob({"x": -0.5, "y": 0.1, "z": 1}) == -math.inf
    assert isinstance(priors.sample()["x"], float)
    with pytest.raises(ValueError, match="belongs to the joint prior"):
        priors["x"] = 0.5
    with pytest.raises(ValueError, match="needs a joint prior"):
        to_bilby(UNIT)


def test_the_page_runs_and_bilby_agrees_with_its_dynesty_fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Only the samplers' own tuning changes, and Bilby still pickles the prior at its checkpoint.
    tuned = partial(bilby.run_sampler, check_point_plot=False, **EARLY_BOUND)
    monkeypatch.setattr(bilby, "run_sampler", tuned)
    monkeypatch.setattr(dynesty, "NestedSampler", partial(dynesty.NestedSampler, **EARLY_BOUND))
    prose = "\n".join(cell.source for cell in cells(PAGE) if cell.cell_type == "markdown")
    (snippet,) = (b for b in re.findall(r"```python\n(.*?)```", prose, re.S) if "to_bilby" in b)
    namespace = {}
    bilby.core.utils.random.seed(0)
    for source in [*(cell.source for cell in cells(PAGE) if cell.cell_type == "code"), snippet]:
        exec(source, namespace)
    result, run = namespace["result"], namespace["run"]
    error = math.hypot(result.log_evidence_err, run.logzerr[-1])
    assert abs(result.log_evidence - run.logz[-1]) < 3 * error < 1.5
    assert abs(namespace["log_z_direct"] - run.logz[-1]) < 3 * run.logzerr[-1]
