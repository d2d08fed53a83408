"""The line fit and its widget on the data that students bring."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import priorlab as pl
from priorlab.analysis.line_likelihoods import ErrorsOnBothAxes
from priorlab.analysis.line_posterior import fit
from priorlab.helpers import line_fit
from priorlab.widgets.axis import placed_ticks

SHARES = np.array([0.001, 0.16, 0.5, 0.84, 0.999])
X, Y = np.array([0.0, 1, 2, 4, 7]), np.array([1.2, 2.7, 5.4, 8.8, 15.3])
YORK = line_fit.pearson_york()
examples = settings(max_examples=30, derandomize=True, deadline=None, database=None)
decades = st.integers(-15, 15).map(lambda power: 10.0**power)
seeds = st.integers(0, 10_000)
each_kind_of_error = pytest.mark.parametrize("errors", [(), (0.3,), (0.3, 0.1)], ids=len)


def brute_force_cdf(x, y, y_error, x_error):
    """The profile likelihood with the 3/2 law at k = 1, on a fine grid of angles."""
    angles = np.linspace(-np.pi / 2, np.pi / 2, 60_001)[1:-1]
    slopes = np.tan(angles)[:, None]
    weights, residuals = 1 / (y_error**2 + slopes**2 * x_error**2), y - slopes * x
    residuals -= np.average(residuals, axis=1, weights=weights, keepdims=True)
    log = -((weights * residuals**2).sum(axis=1) + np.log(weights.sum(axis=1))) / 2
    mass = np.cos(angles) * np.exp(log - log.max())
    return lambda at: np.interp(at, slopes[:, 0], (mass.cumsum() - mass / 2) / mass.sum())


@examples
@given(seeds, decades, decades, st.integers(-9, 1), st.sampled_from([3, 4, 30, 2000]))
def test_exact_x_gives_the_closed_forms_in_any_units(seed, x_unit, y_unit, noise, count):
    rng, sigma = np.random.default_rng(seed), 10.0**noise
    x = rng.normal(size=count)
    y = rng.normal(-3 * x, sigma)
    (slope, _), [misfit], *_ = np.polyfit(x, y, 1, full=True)
    spread = np.sqrt(count * x.var())
    student = stats.t(count - 2, slope, np.sqrt(misfit / (count - 2)) / spread)
    for errors, exact in [((), student), ([sigma * y_unit], stats.norm(slope, sigma / spread))]:
        quantiles = fit(x * x_unit, y * y_unit, *errors).quantile(SHARES)
        assert exact.cdf(quantiles * x_unit / y_unit) == pytest.approx(SHARES, abs=1e-4)


@examples
@given(seeds, decades, decades, st.integers(2, 8))
def test_errors_on_both_axes_agree_with_brute_force(seed, x_unit, y_unit, count):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(2, count))
    x_error, y_error = 10 ** rng.uniform(-1.7, 0.3, (2, count))
    result = fit(x * x_unit, y * y_unit, y_error * y_unit, x_error * x_unit, k=y_unit / x_unit)
    exact = brute_force_cdf(x, y, y_error, x_error)
    assert exact(result.quantile(SHARES) * x_unit / y_unit) == pytest.approx(SHARES, abs=1e-4)


def test_two_very_sharp_peaks_are_both_found_and_reported():
    x, y = np.array([-1, 1, 0, 0]), np.array([0, 0, -1, 1])
    x_error, y_error = 1e-4 * np.array([[1, 1, 10, 10], [10, 10, 1, 1]])
    result = fit(x, y, y_error, x_error)
    assert result.quantile([0.25, 0.75]) == pytest.approx([-1, 1], abs=1e-6)
    assert "more than one peak" in repr(result)
    assert "more than one peak" not in repr(fit(X, Y))


def test_a_spike_a_billion_times_narrower_than_the_hump_has_its_weight():
    x = np.linspace(0, 1, 78)
    y = 1e9 * (x + 0.2 * (-1) ** np.arange(78))
    flat = fit(x, y).posterior
    slopes = np.linspace(2e8, 2e9, 20_001)
    hump = np.trapezoid(flat.pdf(slopes) * pl.SymmetricSlope().pdf(slopes), slopes)
    expected = flat.pdf(0) / (flat.pdf(0) + hump)
    assert 0.01 < expected < 0.99
    assert fit(x, y, k=1).cdf(1e6) == pytest.approx(expected, rel=1e-3)


@each_kind_of_error
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("offset", [1990, 2460310.5, 1.7e9])
def test_the_defaults_ignore_units_and_offsets(errors, unit, offset):
    plain = fit(X, Y, *errors).sample(50, rng=0)
    scaled = [error * factor for error, factor in zip(errors, (unit, 1), strict=False)]
    moved = fit(X + offset, (Y + 1e4) * unit, *scaled).sample(50, rng=0)
    assert moved["slope"] / unit == pytest.approx(plain["slope"], rel=1e-7)
    at_first_point = (moved["intercept"] + moved["slope"] * offset) / unit - 1e4
    assert at_first_point == pytest.approx(plain["intercept"], abs=1e-4)


@each_kind_of_error
@pytest.mark.parametrize("x_unit", [1e-68, 1e68])
@pytest.mark.parametrize("y_unit", [1e-68, 1e68])
def test_the_most_extreme_units_that_are_accepted_give_the_same_fit(errors, x_unit, y_unit):
    scaled = [error * unit for error, unit in zip(errors, (y_unit, x_unit), strict=False)]
    quantiles = fit(X * x_unit, Y * y_unit, *scaled).quantile(SHARES) * x_unit / y_unit
    assert quantiles == pytest.approx(fit(X, Y, *errors).quantile(SHARES), rel=1e-6)


def test_a_posterior_far_from_the_scale_of_the_plot():
    assert fit(X, Y, 1e60).quantile(stats.norm.cdf(1)) == pytest.approx(1e60 / (5 * X.var()) ** 0.5)
    assert fit(X, Y, k=1e-100).quantile(0.75) * 1e100 == pytest.approx(3**-0.5)


def test_a_peak_that_the_first_grid_steps_over_keeps_its_weight():
    # Each point's mirror image is there too, so the likelihood has equal peaks at ±1.37.
    x, y = np.array([-1, 1, 0, 0]), 1.37 * np.array([0, 0, -1, 1])
    x_error, y_error = 1e-4 * np.array([[1, 1, 10, 10], [10, 10, 1, 1]])
    prior = pl.Uniform(-1.3701, 9)  # its end puts a point of the grid on one peak, and cuts it
    result = fit(x, y, 1.37 * y_error, x_error, prior=prior)
    assert 0.5 < 1 - result.cdf(0) < 0.7


def test_lists_columns_and_single_errors_give_one_answer():
    table = pd.DataFrame({"x": X.astype(int), "y": Y, "error": 0.3}, index=[9, 3, 5, 1, 7])
    nullable = table.convert_dtypes()
    expected = repr(fit(X, Y, np.full(5, 0.3)))
    assert repr(fit(list(X), tuple(Y), 0.3)) == expected
    assert repr(fit(table["x"], table["y"], table["error"])) == expected
    assert repr(fit(nullable["x"], nullable[["y"]], nullable["error"])) == expected


def test_draws_of_the_other_parameters_follow_their_posteriors():
    (_, intercept), [misfit], *_ = np.polyfit(X, Y, 1, full=True)
    leverage = np.sqrt(1 / 5 + X.mean() ** 2 / (5 * X.var()))
    unknown, known = fit(X, Y).sample(20_000, rng=0), fit(X, Y, 0.3).sample(20_000, rng=0)
    nearly_exact_x = fit(X, Y, 0.3, 1e-6, k=1e3).sample(20_000, rng=0)
    width, gaussian = leverage * np.sqrt(misfit / 3), stats.norm(intercept, 0.3 * leverage)
    cases = [
        (unknown["intercept"], stats.t(3, intercept, width), stats.norm(intercept, width)),
        (misfit / unknown["sigma"] ** 2, stats.chi2(3), stats.chi2(4)),
        (known["intercept"], gaussian, stats.norm(intercept, 0.27 * leverage)),
        (nearly_exact_x["intercept"], gaussian, stats.norm(intercept, 0.27 * leverage)),
    ]
    for draws, right, wrong in cases:
        assert stats.kstest(draws, right.cdf).pvalue > 0.01
        assert stats.kstest(draws, wrong.cdf).pvalue < 1e-6


def test_an_inverted_fit_is_the_posterior_of_the_reciprocal():
    weak = fit([0, 1, 2, 3], [1, 0, 2, 1.5])
    assert 0.1 < weak.cdf(0) < 0.4
    inverted, draws = weak.inverted(), weak.sample(40_000, rng=0)
    quantiles = inverted.quantile(SHARES)
    assert inverted.cdf(quantiles) == pytest.approx(SHARES)
    assert (1 / draws["slope"][:, None] < quantiles).mean(axis=0) == pytest.approx(SHARES, abs=0.01)
    lines = inverted.sample(40_000, rng=0)
    heights = draws["slope"] * 2 + draws["intercept"]
    assert np.allclose(lines["slope"] * heights + lines["intercept"], 2)


def test_the_default_with_both_errors_survives_the_swap():
    direct = fit(YORK.x, YORK.y, YORK.y_error, YORK.x_error)
    swapped = fit(YORK.y, YORK.x, YORK.x_error, YORK.y_error).inverted()
    assert swapped.quantile(SHARES) == pytest.approx(direct.quantile(SHARES))


@pytest.mark.parametrize("likelihood", ["profile", "flat in true x"])
@pytest.mark.parametrize("shear", [-40, 0.3, 5])
def test_correlated_errors_undo_the_shear_that_made_them(likelihood, shear):
    y_error = np.hypot(YORK.y_error, shear * YORK.x_error)
    columns = YORK.x, YORK.y + shear * YORK.x, y_error, YORK.x_error
    recipe = {"likelihood": likelihood, "prior": pl.Uniform(shear - 3, shear + 3)}
    sheared = fit(*columns, correlation=shear * YORK.x_error / y_error, **recipe)
    plain = fit(
        YORK.x, YORK.y, YORK.y_error, YORK.x_error, likelihood=likelihood, prior=pl.Uniform(-3, 3)
    )
    expected = plain.quantile(SHARES) + shear
    assert sheared.quantile(SHARES) == pytest.approx(expected, abs=1e-6)
    assert sheared.sample(20, 0)["intercept"] == pytest.approx(plain.sample(20, 0)["intercept"])
    assert fit(*columns, **recipe).quantile(SHARES) != pytest.approx(expected, abs=1e-3)


def test_correlated_errors_survive_the_swap_and_are_named():
    direct = fit(X, Y, 0.3, 0.2, correlation=0.8)
    swapped = fit(Y, X, 0.2, 0.3, correlation=0.8).inverted()
    assert swapped.quantile(SHARES) == pytest.approx(direct.quantile(SHARES))
    assert "correlated errors" in repr(direct)


@pytest.mark.parametrize("width", [1e-7, 0.05, 100])
def test_a_gaussian_prior_gives_the_conjugate_posterior(width):
    precisions = np.array([5 * X.var() / 0.3**2, width**-2])
    mean = np.average([np.polyfit(X, Y, 1)[0], 1], weights=precisions)
    quantiles = fit(X, Y, 0.3, prior=stats.norm(1, width)).quantile(SHARES)
    assert stats.norm(mean, precisions.sum() ** -0.5).cdf(quantiles) == pytest.approx(
        SHARES, abs=1e-6
    )


def test_level_data_and_a_posterior_that_leans_on_a_bound():
    assert fit(X, np.full(5, 0.1), 0.3, 0.1).median == pytest.approx(0, abs=1e-9)
    slope, width = np.polyfit(X, Y, 1)[0], 0.3 / np.sqrt(5 * X.var())
    exact = stats.truncnorm(-slope / width, (1 - slope) / width, slope, width)
    assert exact.cdf(fit(X, Y, 0.3, prior=pl.Uniform(0, 1)).quantile(SHARES)) == pytest.approx(
        SHARES
    )


def test_a_step_in_the_prior_is_not_taken_for_a_sharp_peak():
    slope = np.polyfit(X, Y, 1)[0]
    step = stats.rv_histogram(([1, 99], [1.01, 2.01, 3.01]))()
    below = stats.norm.cdf(2.01, slope, 0.3 / np.sqrt(5 * X.var()))
    assert fit(X, Y, 0.3, prior=step).cdf(2.01) == pytest.approx(below / (99 - 98 * below))


def test_errors_that_are_too_small_are_pointed_out():
    assert "distrust" in repr(fit(X, Y, 0.01))
    assert "distrust" not in repr(fit(X, Y, 0.3))


@pytest.mark.parametrize("function", [fit, line_fit.fit_widget])
@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ((X, Y[:4]), "x has 5 values and y has 4"),
        ((X, None), "both x and y"),
        ((X, Y, [1, 2]), "y_error has 2 values for 5 points"),
        ((X, [1, 2, np.nan, 4, 5]), "y is missing, NaN or infinite at position 2"),
        ((X, [1, None, 2, 4, 5]), "y is missing"),
        ((X, pd.array([1, 2, None, 4, 6], dtype="Float64")), "missing"),
        ((X, np.ma.masked_greater(Y, 10)), "position 4"),
        ((X, Y, np.inf), "y_error is missing, NaN or infinite"),
        ((X, Y, [1, 1, 0, 1, 1]), "y_error is 0 at position 2"),
        ((X, Y, 1, -0.1), "x_error is -0.1"),
        ((X, Y, None, 0.1), "x_error needs y_error"),
        ((X, Y, np.ones((2, 5))), "one column"),
        ((X, ["1,5"] * 5), "plain real numbers"),
        ((X, Y * 1j), "plain real numbers"),
        ((pd.Series(pd.date_range("2024", periods=5)), Y), "Give dates as numbers"),
        (([], []), "at least 3 points"),
        (([1, 2], [3, 5]), "at least 3 points"),
        (([1], [3], 0.1), "at least 2 points"),
        (([0.1] * 5, Y), "Every x is 0.1"),
        ((X, np.full(5, 0.1)), "exactly on a line"),
        ((X / 10 + 2460310.5, 0.3 * X + 1), "exactly on a line"),
        ((X, Y, 1e-20), "too narrow"),
        ((X, Y, 1e-70, 1e-70), "too narrow"),
        ((X, Y, 1e-200), "y_error is 1e-200, but a fit needs sizes"),
        ((X, Y, [1, 1, 1e200, 1, 1]), "y_error is 1e.200"),
        ((X, Y, 1, 1e200), "x_error is 1e.200"),
        ((X * 1e-160, Y), "range of x is 7e-160"),
        ((X, [-1e308, 0, 0, 0, 1e308]), "range of y is inf"),
        ((X, Y, 10**400), "plain real numbers"),
    ],
)
def test_bad_columns_are_refused_with_the_cause(function, columns, message):
    with pytest.raises(ValueError, match=message):
        function(*columns)


@pytest.mark.parametrize(
    ("errors", "options", "message"),
    [
        ((), {"prior": "1/|slope|"}, "improper.*near zero"),
        ((0.3,), {"prior": "|slope|^(-3/2)"}, "improper.*near zero"),
        ((0.3, 0.1), {"prior": "flat"}, "improper.*steeper"),
        ((0.3, 0.1), {"prior": stats.cauchy()}, "improper.*steeper"),
        ((0.3, 0.1), {"prior": "|slope|^(-3/2)", "sizes": (1, np.inf)}, "improper.*steeper"),
        ((), {"prior": "Jeffreys"}, "no prior 'Jeffreys'"),
        ((), {"prior": lambda slope: 1}, "Expected a prior"),
        ((), {"likelihood": "York"}, "no likelihood 'York'"),
        ((0.3,), {"likelihood": "profile"}, "needs both"),
        ((0.3,), {"correlation": 0.5}, "needs y_error and x_error"),
        ((0.3, 0.1), {"correlation": [0, 0, -1, 0, 0]}, "correlation is -1 at position 2"),
        ((0.3, 0.1), {"correlation": [0, 0]}, "2 values for 5 points"),
        ((), {"k": 0}, "positive and finite"),
        *(((), {"k": k}, "k must be one number") for k in ("1", [1], X, 1j, 1e-300, 10**400)),
        *(((), {"sizes": s}, "two numbers") for s in ("01", (None, 1), 5, (1, (2, 3)), {1, 2})),
        ((), {"likelihood": X}, "no likelihood"),
        ((), {"prior": pl.Uniform([0, 1], [3, 4])}, "array of priors"),
        ((), {"sizes": (-10, -0.1)}, "0 ≤ smallest < largest"),
        ((), {"prior": pl.Uniform(0, 1), "sizes": (2, 3)}, "allows no slope"),
    ],
)
def test_bad_recipes_are_refused_with_the_cause(errors, options, message):
    with pytest.raises(ValueError, match=message):
        fit(X, Y, *errors, **options)


@pytest.mark.parametrize(
    "likelihood", ["flat in true x", "flat in true y", "flat in arc length", "profile"]
)
def test_each_likelihood_has_the_tails_that_decide_whether_it_is_proper(likelihood):
    model = fit(X, Y, 3, 1, likelihood=likelihood).likelihood
    powers = [np.diff(model.log(np.array([slope, np.e * slope])))[0] for slope in (1e-9, 1e9)]
    assert powers == pytest.approx([model.power_at_zero, model.power_at_infinity], abs=1e-6)


@each_kind_of_error
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_widget_draws_any_data_at_every_end_of_its_controls(errors, unit):
    scaled = [error * factor for error, factor in zip(errors, (unit, 1), strict=False)]
    columns = (X + 2460310.5, Y * unit, *scaled)
    widget = line_fit.fit_widget(*columns)
    start = widget.values(widget.start)
    assert fit(*columns, k=start["k"]).summary in widget.frame(widget.start).readout
    assert 1 in widget.controls["k"].values
    for name, control in widget.controls.items():
        for value in control.values if name != "k" else (1, control.values[-1]):
            scene = widget.scene(**{**start, name: value})
            assert "no fit" not in scene.readout
            band = scene.panels[1].marks[0]
            assert np.trapezoid(band.high, band.x) > 0.93
            for panel in scene.panels:
                texts = [text for _, text in placed_ticks(panel.x)]
                assert len(set(texts)) == len(texts) >= 2
                assert max(map(len, texts)) <= 7
                assert all(np.isfinite(shape.y).all() for shape, _ in panel.shapes())


def test_a_setting_that_cannot_be_fitted_says_why_and_keeps_the_panels():
    widget = line_fit.fit_widget(X, 2 * X, 0.3)
    scene = widget.scene(**{**widget.values(widget.start), "swap": True})
    assert "exactly on a line" in scene.readout
    assert [len(panel.shapes()) for panel in scene.panels] == [3, 2]


def test_the_figure_of_an_inverted_fit_has_the_axes_exchanged_too():
    picture = line_fit.figure(fit(Y, X, 0.1).inverted())
    assert "median slope 2.0" in picture.alt
    dots = picture.figure.axes[0].collections[-1].get_offsets()
    assert np.corrcoef(dots[:, 0], X)[0, 1] == pytest.approx(1)


def test_an_inverted_posterior_at_its_ends():
    x = np.arange(5.0)
    level = pl.fit(x, 0 * x, 1).inverted()
    assert level.quantile([0, 1]).tolist() == [-np.inf, np.inf]
    assert level.cdf([-np.inf, -0.0, 0, np.inf]) == pytest.approx([0, 0.5, 0.5, 1])
    for low, high in (2, 4), (-4, -2):
        bounded = pl.fit(x, 0 * x, 9, prior=pl.Uniform(low, high)).inverted()
        assert bounded.quantile([0, 1]) == pytest.approx([1 / high, 1 / low])


def test_a_slight_narrow_feature_of_a_numerical_prior_reaches_the_fit():
    x, prior = np.arange(5.0), pl.from_density(lambda m: 1 + (abs(m - 2.7) < 0.002), (0, 10))
    below, inside, _ = np.diff(pl.fit(x, x, 1e4, prior=prior).cdf([2.694, 2.698, 2.702, 3]))
    assert inside / below == pytest.approx(2, rel=1e-4)


@pytest.mark.parametrize("likelihood", ["flat in arc length", "flat in true y"])
def test_many_points_take_no_more_trial_slopes_than_a_few(likelihood, monkeypatch):
    tried, log = [], ErrorsOnBothAxes.log
    monkeypatch.setattr(ErrorsOnBothAxes, "log", lambda *a: tried.append(len(a[1])) or log(*a))
    true_x, *noise = np.random.default_rng(0).normal(size=(3, 20_000))
    pl.fit(true_x + noise[0] / 2, 2 * true_x + noise[1], 1, 0.5, likelihood=likelihood)
    assert sum(tried) < 3200
