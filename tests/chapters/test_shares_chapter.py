import numpy as np
import pytest
import sympy as sp
from scipy import special, stats
from support.chapter_code import run_chapter
from support.statistics import agree, follows

import priorlab as pl
from priorlab.helpers import shares

t, alpha, lam = sp.symbols("t alpha lambda", positive=True)
r, z1, z2 = sp.symbols("r z1 z2", real=True)


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("16_shares")


def simplex_symbols(parts):
    free = sp.symbols(f"x1:{parts}", positive=True)
    return list(free), [*free, 1 - sum(free)]


def test_the_three_recipes(chapter):
    divided, broken, cut = chapter.recipes.values()
    halves = [np.mean(x[:, 0] > 0.5) for x in (divided, broken, cut)]
    assert halves == pytest.approx([1 / 6, 1 / 2, 1 / 4], abs=0.005)
    assert all(follows(column, stats.beta(1, 2).cdf) for column in cut.T)
    assert agree(divided[:50_000, 0], divided[50_000:, 2])
    assert not agree(broken[:50_000, 0], broken[50_000:, 2])


@pytest.mark.parametrize("parts", [2, 3, 4])
def test_the_jacobians_of_the_amounts_and_of_the_log_ratios(parts):
    free, x = simplex_symbols(parts)
    amounts = sp.Matrix([t * share for share in x])
    assert sp.expand(amounts.jacobian([*free, t]).det()) == t ** (parts - 1)
    ratios = sp.Matrix([sp.log(share) - sp.log(x[-1]) for share in free])
    assert sp.cancel(ratios.jacobian(free).det(method="berkowitz") * sp.prod(x)) == 1


def test_uniform_amounts_crowd_the_centre():
    largest = sp.Symbol("largest", positive=True)
    density = sp.integrate(t**2, (t, 0, 1 / largest))
    assert density == 1 / (3 * largest**3)
    assert density.subs(largest, sp.Rational(1, 3)) / density.subs(largest, 1) == 27
    assert sp.integrate(density * (1 - largest), (largest, sp.S.Half, 1)) == sp.Rational(1, 6)


def test_gamma_amounts_separate_into_a_total_and_shares():
    x = sp.symbols("x1:4", positive=True)
    integrand = t**2 * sp.prod((t * share) ** (alpha - 1) * sp.exp(-t * share) for share in x)
    product = (
        t ** (3 * alpha - 1) * sp.exp(-t * sum(x)) * sp.prod(share ** (alpha - 1) for share in x)
    )
    assert sp.simplify(integrand / product) == 1


def test_beta_fractions_of_a_stick_give_the_dirichlet_density(chapter):
    v, rest = sp.symbols("v1:4", positive=True), sp.symbols("rest1:4", positive=True)
    left = [sp.prod(rest[:j]) for j in range(4)]
    x = [*(v[j] * left[j] for j in range(3)), left[3]]
    fractions = sp.prod(v[j] ** (alpha - 1) * rest[j] ** ((3 - j) * alpha - 1) for j in range(3))
    jacobian = sp.prod(left[:3])
    assert sp.simplify(fractions / jacobian / sp.prod(share ** (alpha - 1) for share in x)) == 1
    assert "more than half: [0.25 0.25 0.25]" in chapter.printed


@pytest.mark.parametrize(("parts", "concentration"), [(3, 0.5), (6, 1), (10, 4)])
def test_concentrations_add(parts, concentration):
    x = np.array(list(pl.simplex(parts, concentration).sample(5000, rng=0).values()))
    assert follows(x[1] + x[-1], stats.beta(2 * concentration, (parts - 2) * concentration).cdf)
    assert not follows(x[1] + x[-1], stats.beta(concentration, (parts - 2) * concentration).cdf)
    variance = (1 - 1 / parts) / parts / (parts * concentration + 1)
    assert stats.beta(concentration, (parts - 1) * concentration).var() == pytest.approx(variance)


def test_a_longer_list_narrows_the_chance_of_even(chapter):
    for spread in ("0.29", "0.19", "0.05"):
        assert f"0.50 ± {spread}" in chapter.printed


def test_jeffreys_rule_gives_a_concentration_of_a_half():
    free, x = simplex_symbols(3)
    scores = [sp.Matrix([sp.log(share)]).jacobian(free) for share in x]
    information = sum((p * s.T * s for p, s in zip(x, scores, strict=True)), sp.zeros(2))
    assert sp.cancel(information.det() * sp.prod(x)) == 1


def test_a_flat_prior_on_a_long_checklist_outweighs_the_survey():
    assert round(1 - stats.dirichlet([61, 31, 11, 997]).mean()[:3].sum(), 2) == 0.91


def test_flat_shares_have_nearly_the_greatest_entropy():
    entropy = stats.entropy(list(pl.simplex(100).sample(1000, rng=0).values()))
    assert entropy.mean() == pytest.approx(4.18738, abs=0.006)
    assert round(float(sp.harmonic(100)) - 1, 2) == 4.19


def test_the_triangle_widget_draws_its_prior():
    for concentration in shares.concentration_widget().controls["alpha"].values:
        triangle, marginal = shares.concentration_scene(concentration).panels
        third = np.maximum(triangle.marks[-1].y, 0)
        assert follows(third, stats.beta(concentration, 2 * concentration).cdf)
        assert max(marginal.marks[0].top) < marginal.y.high


@pytest.mark.parametrize("concentration", [0.1, 1, 30])
def test_the_widgets_bars_and_readout_are_those_of_one_share(concentration):
    scene = shares.concentration_scene(concentration)
    share = stats.beta(concentration, 2 * concentration)
    chances = np.diff(share.cdf(np.linspace(0, 1, 21)))
    assert scene.panels[1].marks[0].top == pytest.approx(100 * chances)
    assert f"± {share.std():.2f}. In {3 * share.sf(0.9):.0%} of" in scene.readout


def test_only_the_log_ratios_follow_the_lavas(chapter):
    assert "iron with magnesium: +0.35" in chapter.printed
    assert (np.corrcoef(chapter.dirichlet.T)[np.triu_indices(3, 1)] < 0).all()
    within = chapter.gaussian[chapter.gaussian[:, 2] < chapter.lavas[:, 2].max()]
    assert np.corrcoef(chapter.gaussian.T)[1, 2] < 0 < np.corrcoef(within.T)[1, 2]
    total = stats.dirichlet(chapter.A * chapter.m).var().sum()
    assert total == pytest.approx(chapter.lavas.var(axis=0).sum())


def test_shares_by_weight_by_a_change_of_variables():
    free, x = simplex_symbols(3)
    k = x[0] / lam + x[1] + x[2]
    by_volume = sp.Matrix([x[0] / lam / k, x[1] / k])
    assert sp.cancel(by_volume.jacobian(free).det() * lam * k**3) == 1


def test_a_third_variable_lives_in_a_disc():
    factor = sp.Matrix([[1, 0, 0], [r, sp.sqrt(1 - r**2), 0], [z1, z2, sp.sqrt(1 - z1**2 - z2**2)]])
    matrix = (factor * factor.T).expand()
    assert list(matrix.diagonal()) == [1, 1, 1]
    assert matrix[:2, 2] == sp.Matrix([z1, r * z1 + sp.sqrt(1 - r**2) * z2])
    assert matrix[:2, 2].jacobian([z1, z2]).det() == sp.sqrt(1 - r**2)
    assert sp.expand(matrix.det() - (1 - r**2) * (1 - z1**2 - z2**2)) == 0
    assert sp.integrate(sp.pi * sp.sqrt(1 - r**2), (r, -1, 1)) == sp.pi**2 / 2


@pytest.mark.parametrize("r12", [-0.9, 0, 0.6])
def test_the_widgets_ellipse_is_where_the_determinant_vanishes(r12):
    scene = shares.slice_scene(r12)
    _, band, edge = scene.panels[0].marks
    assert 1 - r12**2 - edge.x**2 - edge.y**2 + 2 * r12 * edge.x * edge.y == pytest.approx(
        0, abs=1e-12
    )
    area = abs(np.trapezoid(band.high - band.low, band.x))
    assert f"fill {area / 4:.0%} of" in scene.readout


def test_the_share_of_valid_matrices():
    found = [shares.valid_share(d) for d in (2, 3, 5, 10)]
    ball_integrals = [  # over each new variable's z, at the η that its successors leave it
        np.pi ** (k / 2) * special.gamma((11 - k) / 2) / special.gamma(11 / 2) for k in range(1, 10)
    ]
    assert np.prod(ball_integrals) / 2**45 / found[-1] == pytest.approx(1)
    assert found == pytest.approx([1, 0.616850, 0.0220045, 1.93912e-14], rel=1e-5, abs=0)


@pytest.mark.parametrize(
    ("d", "shape", "strong"), [(3, 1, 0.391002), (10, 1, 0.0978546), (4, 2, 0.207031)]
)
def test_every_correlation_has_the_stated_marginal(d, shape, strong):
    power = shape - 2 + d / 2
    marginal = stats.beta(power + 1, power + 1, -1, 2)
    *_, last = pl.correlations(d, shape).sample(10_000, rng=0).values()
    assert follows(last, marginal.cdf)
    assert not follows(last, stats.beta(power, power, -1, 2).cdf)
    assert marginal.var() == pytest.approx(1 / (2 * shape + d - 1))
    assert 2 * marginal.sf(0.5) == pytest.approx(strong, rel=1e-5)


def test_isotropic_vectors_give_the_flat_prior():
    vectors = stats.uniform_direction(5).rvs((5000, 4), random_state=0)
    prior = pl.correlations(4)
    flat = np.linalg.det(prior.matrices(prior.sample(5000, rng=1)))
    assert agree(np.linalg.det(vectors @ vectors.mT), flat)
    vectors = stats.uniform_direction(4).rvs((5000, 4), random_state=0)
    assert not agree(np.linalg.det(vectors @ vectors.mT), flat)


def test_flat_partial_correlations_break_the_symmetry():
    last = r * z1 + sp.sqrt(1 - r**2) * sp.sqrt(1 - z1**2) * z2
    variance = sp.integrate(sp.expand(last**2) / 8, (z2, -1, 1), (z1, -1, 1), (r, -1, 1))
    assert variance == sp.Rational(7, 27)


def test_the_law_schools(chapter):
    assert "2 columns: r = 0.72" in chapter.printed
    assert "10 columns: r = 0.53" in chapter.printed
    assert chapter.median == pytest.approx(0.532755, abs=0.001)


def test_the_likelihood_of_a_correlation_by_brute_force(chapter):
    points = stats.zscore(np.array(chapter.schools.tolist()))
    scatter, widths = points.T @ points, np.geomspace(0.3, 8, 200)
    first, second = np.meshgrid(widths, widths)

    def likelihood(rho):
        form = (
            scatter[0, 0] / first**2
            + scatter[1, 1] / second**2
            - 2 * rho * scatter[0, 1] / (first * second)
        )
        return np.sum(
            (first * second * np.sqrt(1 - rho**2)) ** -14 * np.exp(-form / (2 - 2 * rho**2))
        )

    ratios = [likelihood(chapter.r[at]) / chapter.likelihood[at] for at in (900, 1400, 1900)]
    assert np.divide(ratios, ratios[0]) == pytest.approx(1, rel=1e-4)


def test_the_moments_of_a_share_follow_from_those_of_the_amounts():
    total = sp.Symbol("A", positive=True)

    def moment(shape, power):
        integral = sp.integrate(t ** (shape + power - 1) * sp.exp(-t), (t, 0, sp.oo))
        return sp.gammasimp(integral / sp.gamma(shape))

    assert (moment(alpha, 1), moment(alpha, 2)) == (alpha, alpha * (alpha + 1))
    mean, square = (moment(alpha, power) / moment(total, power) for power in (1, 2))
    assert sp.simplify(square - mean**2 - mean * (1 - mean) / (total + 1)) == 0
