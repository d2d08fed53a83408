"""The library beside Bilby on the same work, and how its time and memory grow."""

import logging
import math
import subprocess
import sys
import timeit
import tracemalloc
from functools import partial

import dynesty
import emcee
import numpy as np
from bilby.core import prior as bilby_prior
from bilby.core.utils import random as bilby_random
from harness import Row, best_time
from scipy import special, stats

import priorlab as pl


class BilbySemicircle(bilby_prior.Prior):
    """Bilby has no semicircle. It gets our quantile function, so that only the rest is compared."""

    shape = pl.Semicircle()

    def __init__(self):
        super().__init__(minimum=-1, maximum=1)

    def rescale(self, val):
        return self.shape._ppf(val)

    def prob(self, val):
        return np.sqrt(np.maximum(1 - val**2, 0)) * (2 / np.pi)


def chord(x):
    half = np.sqrt(1 - x**2)
    return pl.Uniform(-half, half)


def bilby_chord(reference_params, x):
    half = np.sqrt(1 - x**2)
    return {"minimum": -half, "maximum": half}


def disc():
    y = bilby_prior.ConditionalUniform(condition_func=bilby_chord, minimum=-1, maximum=1)
    theirs = bilby_prior.ConditionalPriorDict({"x": BilbySemicircle(), "y": y})
    return pl.Joint(x=pl.Semicircle(), y=chord), theirs


def constrained():
    square = pl.Joint(x=pl.Uniform(-1, 1), y=pl.Uniform(-1, 1))
    sides = {name: bilby_prior.Uniform(-1, 1) for name in square.names}
    theirs = bilby_prior.PriorDict(
        {**sides, "r2": bilby_prior.Constraint(0, 1)},
        conversion_function=lambda p: {**p, "r2": p["x"] ** 2 + p["y"] ** 2},
    )
    return square.where(lambda x, y: x**2 + y**2 <= 1), theirs


def ordered():
    """Three ordered uniforms. Bilby is quickest from the top down, where each is a power law."""
    theirs = {
        "x3": bilby_prior.PowerLaw(2, 0, 1),
        "x2": bilby_prior.ConditionalPowerLaw(
            lambda reference_params, x3: {"maximum": x3}, alpha=1, minimum=0, maximum=1
        ),
        "x1": bilby_prior.ConditionalUniform(
            lambda reference_params, x2: {"maximum": x2}, minimum=0, maximum=1
        ),
    }
    return pl.ordered(pl.Uniform(0, 1), 3), bilby_prior.ConditionalPriorDict(theirs)


def independent():
    ours = pl.Joint(a=pl.Uniform(-5, 5), b=pl.LogUniform(0.1, 10), c=pl.PowerLaw(2, 1, 50))
    theirs = {
        "a": bilby_prior.Uniform(-5, 5),
        "b": bilby_prior.LogUniform(0.1, 10),
        "c": bilby_prior.PowerLaw(2, 1, 50),
    }
    return ours, bilby_prior.PriorDict(theirs)


def hierarchy(count, repeated):
    """Schools about a common mean. Bilby has one way to write it: a conditional for each."""
    top = {"mu": pl.Normal(0, 5), "tau": pl.Uniform(0, 20)}
    names = [f"theta{j + 1}" for j in range(count)]

    def effect(mu, tau):
        return pl.Normal(mu, tau)

    effects = {"theta": pl.repeated(effect, count)} if repeated else dict.fromkeys(names, effect)
    theirs = {"mu": bilby_prior.Gaussian(0, 5), "tau": bilby_prior.Uniform(0, 20)}
    for name in names:
        theirs[name] = bilby_prior.ConditionalGaussian(
            lambda reference_params, mu, tau: {"mu": mu, "sigma": tau}, mu=0, sigma=1
        )
    return pl.Joint(**top, **effects), bilby_prior.ConditionalPriorDict(theirs)


def random_walk(count):
    """Each step has another parent, so that no two conditionals can share any work."""
    ours = {"tau": pl.Uniform(0, 20), "x0": pl.Normal(0, 5)}
    theirs = {"tau": bilby_prior.Uniform(0, 20), "x0": bilby_prior.Gaussian(0, 5)}
    for j in range(count):
        # Both libraries find a conditional's parents from the names of its arguments.
        ours[f"x{j + 1}"] = eval(f"lambda x{j}, tau: pl.Normal(x{j}, tau)")
        theirs[f"x{j + 1}"] = bilby_prior.ConditionalGaussian(
            eval(f"lambda reference_params, x{j}, tau: dict(mu=x{j}, sigma=tau)"), mu=0, sigma=1
        )
    return pl.Joint(**ours), bilby_prior.ConditionalPriorDict(theirs)


def frozen(*pairs):
    ours, theirs = (dict(zip("abc", side, strict=True)) for side in zip(*pairs, strict=True))
    return pl.Joint(**ours), bilby_prior.PriorDict(theirs)


def scipy_usual():
    return frozen(
        (stats.norm(1, 2), bilby_prior.Gaussian(1, 2)),
        (stats.gamma(3, scale=2), bilby_prior.Gamma(3, 2)),
        (stats.beta(2, 5), bilby_prior.Beta(2, 5)),
    )


def scipy_others():
    return frozen(
        (stats.lognorm(0.5), bilby_prior.LogNormal(0, 0.5)),
        (stats.t(4, 1, 2), bilby_prior.StudentT(4, 1, 2)),
        (stats.expon(scale=3), bilby_prior.Exponential(3)),
    )


def binary():
    """The 15 parameters of two merging black holes, with the lighter mass named m2."""
    turn, sine = pl.periodic(pl.Uniform(0, 2 * np.pi)), pl.Sine()
    ours = pl.Joint(
        pl.sphere(names=("ra", "dec")),
        pl.ordered(pl.Uniform(5, 50), 2, names=("m2", "m1")),
        distance=pl.PowerLaw(2, 100, 5000),
        psi=pl.periodic(pl.Uniform(0, np.pi)),
        time=pl.Uniform(-0.1, 0.1),
        **dict.fromkeys(["inclination", "tilt1", "tilt2"], sine),
        **dict.fromkeys(["phase", "phi12", "phi_jl"], turn),
        **dict.fromkeys(["a1", "a2"], pl.Uniform(0, 0.99)),
    )
    theirs = {
        "dec": bilby_prior.Cosine(),
        "m2": bilby_prior.Triangular(5, 5, 50),
        "m1": bilby_prior.ConditionalUniform(
            lambda reference_params, m2: {"minimum": m2}, minimum=5, maximum=50
        ),
        "distance": bilby_prior.PowerLaw(2, 100, 5000),
    }
    for name in ours.names:
        if name not in theirs:
            alone = ours._marginals[name]
            theirs[name] = (
                bilby_prior.Sine() if alone is sine else bilby_prior.Uniform(*alone.support)
            )
    return ours, bilby_prior.ConditionalPriorDict({name: theirs[name] for name in ours.names})


# Each model, with how many times quicker than Bilby its logpdf and from_unit aim to be.
MODELS = {
    "disc": (disc, 2, 2),
    "constrained disc": (constrained, 2, None),  # Bilby's rescale ignores a constraint
    "three ordered": (ordered, 2, 2),
    "three independent": (independent, 2, 2),
    "8 schools, repeated": (partial(hierarchy, 8, True), 3, 3),
    "8 schools, as conditionals": (partial(hierarchy, 8, False), 2, 2),
    "37 schools, repeated": (partial(hierarchy, 37, True), 3, 3),
    "a random walk of 8 steps": (partial(random_walk, 8), 2, 2),
    "scipy's norm, gamma, beta": (scipy_usual, 1, 0.5),
    "scipy's lognorm, t, expon": (scipy_others, 1, 0.5),
    "binary, 15 parameters": (binary, 3, 3),
}


def versus(work, ours, theirs, target):
    """Time the two in turns, so that a busy moment on the machine cannot favour either."""
    mine, peers = np.min([(best_time(ours, 1), best_time(theirs, 1)) for _ in range(3)], axis=0)
    return Row(work, float(mine), "s", "Bilby", float(peers), target_ratio=target)


def logpdf_row(model, size):
    make, target, _ = MODELS[model]
    ours, theirs = make()
    points = ours.sample(size, rng=size)
    if size == 1:
        points = {key: float(values[0]) for key, values in points.items()}
    calls = partial(ours.logpdf, points), partial(theirs.ln_prob, points, axis=0)
    # Bilby normalises a constraint by a short Monte Carlo run, which it then rounds.
    np.testing.assert_allclose(calls[0](), calls[1](), atol=0.02 if make is constrained else 1e-7)
    return versus(f"`logpdf`, {model}, {count(size)}", *calls, target)


def draw_row(model, size):
    ours, theirs = MODELS[model][0]()
    mine, peers = ours.sample(20_000, rng=0), theirs.sample(20_000)
    for key in ours.names:
        assert stats.ks_2samp(mine[key], peers[key]).pvalue > 1e-4, f"{key} differs"
    calls = partial(ours.sample, size, np.random.default_rng(0)), partial(theirs.sample, size)
    return versus(f"drawing, {model}, {count(size)}", *calls, 1)


def from_unit_row(model, size):
    make, _, target = MODELS[model]
    ours, theirs = make()
    u = np.random.default_rng(size).random((size, len(ours.names)))
    u = u[0] if size == 1 else u
    # From the top down, Bilby's ordered values are the mirror image of ours.
    mirror = (lambda values: 1 - np.asarray(values)) if make is ordered else np.asarray
    calls = partial(ours.from_unit, u), partial(theirs.rescale, list(theirs), mirror(u).T)
    expected = calls[1]()
    if isinstance(theirs, bilby_prior.ConditionalPriorDict):
        # For arrays Bilby 2.8 returns its last column in every place, but keeps the right ones.
        expected = [prior.least_recently_sampled for prior in theirs.values()]
    np.testing.assert_allclose(calls[0]().T, mirror(expected), atol=1e-7)
    return versus(f"`from_unit`, {model}, {count(size)}", *calls, target)


def sampler_rows():
    """Whole runs on the eight schools, where the likelihood costs a few microseconds."""
    effects = np.array([28, 8, -3, 7, -1, 1, 18, 12])
    errors = np.array([15, 10, 16, 11, 9, 11, 10, 18])
    ours, theirs = hierarchy(8, True)
    names = list(theirs)
    start = ours.from_unit(np.random.default_rng(0).random((32, len(names))))

    def log_likelihood(point):
        z = (point[2:] - effects) / errors
        return -0.5 * z @ z

    def walk(logpdf):
        sampler = emcee.EnsembleSampler(*start.shape, lambda x: logpdf(x) + log_likelihood(x))
        state = emcee.State(start, random_state=np.random.RandomState(0).get_state())
        sampler.run_mcmc(state, 400)

    def bilby_logpdf(point):
        if not 0 < point[1] < 20:  # its conditionals would raise
            return -np.inf
        return theirs.ln_prob(dict(zip(names, point, strict=True)))

    def nest(transform):
        options = {"nlive": 100, "sample": "rwalk", "rstate": np.random.default_rng(0)}
        sampler = dynesty.NestedSampler(log_likelihood, transform, len(names), **options)
        sampler.run_nested(dlogz=0.1, print_progress=False)

    for work, job, pair in [
        ("emcee", walk, (ours.logpdf, bilby_logpdf)),
        ("dynesty", nest, (ours.from_unit, lambda u: np.array(theirs.rescale(names, u)))),
    ]:
        turns = [[timeit.timeit(partial(job, side), number=1) for side in pair] for _ in range(3)]
        mine, peers = map(min, zip(*turns, strict=True))
        yield Row(f"a whole {work} run, 8 schools", mine, "s", "Bilby", peers)


def count(size):
    return "one point" if size == 1 else f"{size:,} points"


def import_time(module):
    """Seconds inside a fresh interpreter, so that starting Python counts for neither side."""
    script = (
        f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    )
    runs = (subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(3))
    return min(map(float, runs))


def narrow_chirp(m1, m2):
    chirp = (m1 * m2) ** 0.6 / (m1 + m2) ** 0.2
    return (chirp > 1.197) & (chirp < 1.198)


def waiting_rows():
    """What a student waits for, and no peer offers."""
    square = pl.Joint(x=pl.Uniform(-1, 1), y=pl.Uniform(-1, 1))
    masses = pl.Joint(m1=pl.Uniform(1, 3), m2=pl.Uniform(1, 3))
    line = (-np.inf, np.inf)
    check = pl.check_invariance
    poses, students = [(-3, 5), (0, 2), (0, 2 * np.pi)], [(1, 20), (-3, 3), (0.5, 8)]
    draws, narrower = square.sample(100_000, rng=0), pl.Joint(x=pl.Semicircle(), y=pl.Semicircle())
    x, y = np.linspace(0, 9, 1000) + np.random.default_rng(0).normal(0, [[0.2], [0.3]], (2, 1000))

    def logit(a):
        return stats.bernoulli(special.expit(a))

    def probit(a):
        return stats.bernoulli(special.ndtr(a))

    def regression(intercept, slope):
        return stats.bernoulli(special.expit(intercept + slope * np.array([-2, -0.5, 1, 1.5, 3])))

    def for_single_numbers(a):
        return stats.poisson(math.exp(a) if a < 1 else math.e * a)

    def spiral(x, y, t, angle):
        moved = (x + 1j * y) * np.exp(t + 1j * angle)
        return moved.real, moved.imag

    def pose(x, y, heading, dx, dy, angle):
        x, y = spiral(x, y, 0, angle)
        return x + dx, y + dy, (heading + angle) % (2 * np.pi)

    for work, call, limit in [
        (
            "invariance check, a student's density",
            lambda: check(lambda x: 1 / x, pl.Scale(2), (0.1, 10)),
            1e-3,
        ),
        (
            "invariance check, two dimensions",
            lambda: check(lambda b, m: (1 + m**2) ** -1.5, pl.RotateLines(0.3)),
            1,
        ),
        (
            "normalising a constraint",
            lambda: square.where(lambda x, y: x**2 + y**2 <= 1).acceptance,
            1,
        ),
        (
            "first `logpdf` with a chirp mass between 1.197 and 1.198",
            lambda: masses.where(narrow_chirp).logpdf([1.4, 1.35]),
            1,
        ),
        (
            "`invariant_prior`, Cauchy",
            lambda: pl.invariant_prior(lambda m, t: np.tan(np.arctan(m) + t), line),
            1,
        ),
        ("`jeffreys_prior`, Poisson", lambda: pl.jeffreys_prior(stats.poisson, (0, 1000)), 1),
        ("`jeffreys_prior`, logit", lambda: pl.jeffreys_prior(logit, line), 1),
        ("`jeffreys_prior`, probit", lambda: pl.jeffreys_prior(probit, line), 1),
        ("`invariant_prior`, two parameters", lambda: pl.invariant_prior(spiral, [(1, 99)] * 2), 2),
        (
            "`jeffreys_prior`, two parameters",
            lambda: pl.jeffreys_prior(stats.beta, [(1, 30)] * 2),
            2,
        ),
        (
            "`jeffreys_prior`, a logistic regression on the whole plane",
            lambda: pl.jeffreys_prior(regression, [line] * 2),
            2,
        ),
        (
            "`jeffreys_prior`, a model written for single numbers",
            lambda: pl.jeffreys_prior(for_single_numbers, (-2, 5)),
            1,
        ),
        ("`invariant_prior`, three parameters", lambda: pl.invariant_prior(pose, poses), 10),
        ("`jeffreys_prior`, three parameters", lambda: pl.jeffreys_prior(stats.t, students), 10),
        ("`reweight`, 100,000 draws", lambda: pl.reweight(draws, old=square, new=narrower), 1),
        ("`fit`, 1,000 points with errors in x and y", lambda: pl.fit(x, y, 0.3, 0.2).median, 1),
        (
            "`maximum_entropy`, Gaussian",
            lambda: pl.maximum_entropy(support=line, mean=2, variance=9),
            1,
        ),
    ]:
        yield Row(work, best_time(call, 3), limit=limit)


def peak_memory(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth_rows():
    """Ten times the work should cost about ten times as much."""

    def draw_and_weigh(prior, size):
        return prior.logpdf(prior.sample(size, rng=0))

    flat, circle = pl.Uniform(0, 1), disc()[0]
    for work, usual, tenfold in [
        ("10 million against 1 million disc draws", (circle, 10**6), (circle, 10**7)),
        (
            "100 against 10 ordered parameters",
            (pl.ordered(flat, 10), 100_000),
            (pl.ordered(flat, 100), 100_000),
        ),
    ]:
        calls = [partial(draw_and_weigh, *arguments) for arguments in (usual, tenfold)]
        for name, cost in (("time", partial(best_time, repeats=3)), ("memory", peak_memory)):
            yield Row(f"{name}, {work}", cost(calls[1]) / cost(calls[0]), "×", limit=15)


def run() -> list[Row]:
    logging.getLogger("bilby").setLevel(logging.ERROR)
    bilby_random.seed(0)
    rows = [draw_row(model, 200_000) for model in list(MODELS)[:5]]
    for model, (_, _, has_transform) in MODELS.items():
        for row in (logpdf_row, from_unit_row) if has_transform else (logpdf_row,):
            rows += [row(model, size) for size in (1, 70_000)]
    rows += sampler_rows()
    rows.append(Row("import", import_time("priorlab"), "s", "Bilby", import_time("bilby"), 5))
    return [*rows, *waiting_rows(), *growth_rows()]
