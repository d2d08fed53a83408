import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from scipy import stats

import priorlab as pl

NARROW = pl.Joint(speed=stats.norm(299_850, 10), width=stats.norm(0, 1e-7))
WIDE = pl.Joint(speed=stats.norm(299_850, 90), width=stats.norm(0, 9e-7))


def heights(axes):
    """The bars of each layer's histogram."""
    return [step.get_xy()[1:-1:2, 1] for step in axes.patches]


def test_each_panel_shows_its_pair_of_the_chosen_parameters():
    draws = pl.ordered(pl.Uniform(0, 1), 3).sample(300, rng=1)
    picture = pl.corner_plot(draws, names=["x3", "x1"], labels=["last", "first"], alt="Two ends.")
    _, unused, pair, _ = picture.figure.axes
    assert pair.lines[0].get_xydata() == pytest.approx(np.column_stack([draws["x3"], draws["x1"]]))
    assert (pair.get_xlabel(), pair.get_ylabel()) == ("last", "first")
    assert not unused.get_visible()
    assert 'alt="Two ends."' in picture._repr_html_()


@pytest.mark.parametrize("order", [(NARROW, WIDE), (WIDE, NARROW)])
def test_a_histogram_has_room_for_its_tallest_layer(order):
    for axes in pl.corner_plot(dict(zip("ab", order, strict=True)), n=1000).figure.axes[::3]:
        tallest = max(bars.max() for bars in heights(axes))
        assert axes.get_ylim()[0] == 0
        assert tallest < axes.get_ylim()[1] < 1.2 * tallest


def test_layers_compare_fairly_whatever_their_sizes_and_tails():
    many = {"x": stats.norm.ppf(np.linspace(0.001, 0.999, 9000))}
    few = {"x": stats.cauchy.ppf(np.linspace(0.001, 0.999, 1000))}
    [axes] = pl.corner_plot({"normal": many, "Cauchy": few}).figure.axes
    normal, cauchy = heights(axes)
    edge = axes.patches[0].get_xy()[:, 0].max()
    assert edge < 10
    assert normal.sum() == pytest.approx(1, abs=0.001)
    assert cauchy.sum() == pytest.approx(1 - 2 * stats.cauchy.sf(edge), abs=0.005)


def test_no_layer_buries_another():
    colours = ["#ff0000", "#0000ff"]
    figure = pl.corner_plot({"a": pl.ball(2), "b": pl.ball(2)}, 20_000, colours=colours).figure
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[..., :3] / 255
    under, over = ((pixels == to_rgb(colour)).all(axis=-1).sum() for colour in colours)
    assert 0.7 < under / over < 1.3


@pytest.mark.parametrize("names", [["speed"], ["speed", "width"]])
def test_nothing_is_clipped_and_the_legend_covers_no_panel(names):
    layers = {"a title that is far too long for one line": NARROW, "wide": WIDE}
    figure = pl.corner_plot(layers, n=200, names=names).figure
    figure.draw_without_rendering()
    legend = figure.legends[0].get_window_extent()
    panels = [axes for axes in figure.axes if axes.get_visible()]
    for extent in [legend, *(axes.get_tightbbox() for axes in panels)]:
        assert figure.bbox.contains(*extent.min)
        assert figure.bbox.contains(*extent.max)
    assert not any(legend.overlaps(axes.bbox) for axes in panels)
    assert len({line.get_linestyle() for line in figure.legends[0].get_lines()}) == 2


def test_a_seed_repeats_the_figure():
    first, again, other = (
        pl.corner_plot(pl.ball(2), 100, seed)._repr_html_() for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_fixed_parameter_is_drawn():
    axes = pl.corner_plot({"x": [1, 2, 3], "fixed": [5, 5, 5]}).figure.axes[2]
    assert axes.get_ylim()[0] < 5 < axes.get_ylim()[1]


@pytest.mark.parametrize(
    ("priors", "options", "message"),
    [
        (pl.ball(13), {}, "Choose up to 12"),
        (pl.ball(2), {"names": ["y"]}, "no parameter 'y' among x1, x2"),
        (pl.ball(2), {"labels": ["one"]}, "one label for each of x1, x2"),
        (pl.ball(2), {"n": 0}, "more draws"),
        (pl.Uniform(0, 1), {}, "named parameters"),
        (np.zeros((10, 2)), {}, "named parameters"),
        (pl.ball(2), {"weights": [1, 2]}, "not with a prior"),
        ({"a": {"x": [1, 2]}}, {"weights": [1, 2]}, "name the one"),
        ({"x": [1, 2, 3]}, {"weights": [1, 2]}, "each of the 3 draws"),
        ({"x": [1, 2, 3]}, {"weights": [-9, -2, -1]}, "logarithms"),
        (pl.ball(2), {"truths": [0]}, "one truth for each"),
        (pl.ball(2), {"truths": {"y": 0}}, "no parameter 'y'"),
        (pl.ball(2), {"log": ["x1"]}, "not always positive"),
        (pl.ball(2), {"truths": [0, np.nan]}, "truth for x2 must be a finite number"),
        (pl.ball(2), {"truths": [0, "1"]}, "truth for x2 must be a finite number"),
        ({"x": [1, 2, 3], "y": [1, 2]}, {}, "columns of one length"),
        ({"x": np.eye(3), "y": np.eye(3)}, {}, "columns of one length"),
        ({}, {}, "named parameters"),
        ({"x": [1, 2, 3], "y": [1, np.nan, 3]}, {}, "draws of y are NaN"),
    ],
)
def test_bad_input_names_the_cause(priors, options, message):
    with pytest.raises(ValueError, match=message):
        pl.corner_plot(priors, **options)


@pytest.mark.parametrize("wrap", [lambda entry: entry, np.atleast_1d], ids=["alone", "array"])
def test_an_option_may_be_one_entry_or_an_array(wrap):
    options = {"names": "x2", "labels": "height", "truths": 0.5, "colours": "#009E73"}
    picture = pl.corner_plot(pl.ball(2), 100, **{key: wrap(v) for key, v in options.items()})
    [axes] = picture.figure.axes
    assert (axes.get_xlabel(), axes.lines[0].get_xdata()[0]) == ("height", 0.5)


def test_weighted_draws_show_the_weighted_distribution():
    x, y = np.linspace(-30, 30, 20_000), np.random.default_rng(0).random(20_000)
    figure = pl.corner_plot({"x": x, "y": y}, weights=1e-200 * stats.norm.pdf(x)).figure
    edges = np.unique(figure.axes[0].patches[0].get_xy()[:, 0])
    assert edges.max() < 5
    assert heights(figure.axes[0])[0] == pytest.approx(np.diff(stats.norm.cdf(edges)), abs=0.002)
    assert figure.axes[2].lines[0].get_xdata().std() == pytest.approx(1, abs=0.06)


def test_weights_go_to_the_layer_that_is_named():
    draws = {"x": np.linspace(0, 1, 1000)}
    picture = pl.corner_plot({"old": draws, "new": draws}, weights={"new": draws["x"] > 0.5})
    old, new = heights(picture.figure.axes[0])
    assert (old[:12].sum(), new[:12].sum()) == pytest.approx((0.48, 0), abs=0.005)


@pytest.mark.parametrize("truths", [{"x2": 3}, [None, 3]])
def test_a_truth_is_marked_even_where_there_are_no_draws(truths):
    first, _, pair, second = pl.corner_plot(pl.ball(2), 100, truths=truths).figure.axes
    assert not first.lines
    assert list(pair.lines[-1].get_ydata()) == list(second.lines[-1].get_xdata()) == [3, 3]
    assert pair.get_ylim() == second.get_xlim()
    assert pair.get_ylim()[1] > 3


@pytest.mark.parametrize(
    ("prior", "scale"),
    [
        (pl.LogUniform(1e-6, 1e6), "log"),
        (pl.LogUniform(1e30, 1e32), "log"),
        (stats.halfcauchy(), "log"),
        (pl.LogUniform(1, 5), "linear"),
        (pl.Uniform(0, 1e9), "linear"),
        (stats.expon(), "linear"),
    ],
)
def test_a_parameter_that_spans_decades_gets_a_log_axis(prior, scale):
    joint = pl.Joint(x=pl.Uniform(0, 1), y=prior)
    _, _, pair, alone = pl.corner_plot(joint, 3000).figure.axes
    assert (pair.get_xscale(), pair.get_yscale(), alone.get_xscale()) == ("linear", scale, scale)
    assert heights(alone)[0].max() < 0.35


def test_log_axes_can_be_chosen():
    joint = pl.Joint(x=pl.Uniform(1, 9), y=pl.LogUniform(1, 1e6))
    pair = pl.corner_plot(joint, 100, log=["x"]).figure.axes[2]
    assert (pair.get_xscale(), pair.get_yscale()) == ("log", "linear")
