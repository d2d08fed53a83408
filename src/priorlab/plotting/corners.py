"""Corner plots: every marginal of a joint prior, one and two parameters at a time."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from priorlab import widgets as w
from priorlab.analysis.weights import as_shares
from priorlab.plotting.axes import View, spans_decades, view_of
from priorlab.plotting.colours import FLAT, GOLD, OTHER, SCALE, SYMMETRIC
from priorlab.priors import Joint
from priorlab.widgets.axis import log_ticks

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

MAX_PARAMETERS = 12  # beyond this, a panel is under an inch across
_BINS = 25
_DASHES = ("-", (0, (2.5, 1.2)), (0, (1, 1)), (0, (4, 1, 1, 1)), (0, (6, 2)))
_TRUTH: dict[str, Any] = {"color": "black", "linewidth": 0.9, "zorder": 3}
_TURNS = 6  # layers take turns to lay down their dots, so that none buries another


def _is_joint(source: Any) -> bool:
    return isinstance(source, Joint | Mapping)


class _Layer(NamedTuple):
    """One prior or posterior, with a row for each draw and a column for each name."""

    table: np.ndarray
    shares: np.ndarray
    dots: np.ndarray  # equally probable rows


def _layer(draws: Mapping[str, Any], names: Sequence[str], weights: Any, rng: Any) -> _Layer:
    if missing := [name for name in names if name not in draws]:
        raise ValueError(f"There is no parameter {missing[0]!r} among {', '.join(draws)}.")
    if len({np.shape(draws[name]) for name in names}) > 1 or np.ndim(draws[names[0]]) != 1:
        shapes = ", ".join(f"{name} has {np.shape(draws[name])}" for name in names)
        raise ValueError(f"The draws must be columns of one length, but in shape {shapes}.")
    table = np.column_stack([draws[name] for name in names]).astype(float)
    if len(table) < len(names):
        raise ValueError(f"A corner plot needs more draws than the {len(table)} given.")
    if not (finite := np.isfinite(table).all(axis=0)).all():
        raise ValueError(f"Some draws of {names[finite.argmin()]} are NaN or infinite.")
    shares = as_shares(weights, len(table))
    # A dot cannot show a weight, so weighted draws are resampled.
    return _Layer(
        table, shares, table if weights is None else rng.choice(table, len(table), p=shares)
    )


def _listed(given: Any) -> list[Any]:
    """The entries of a list or an array. A lone text or number is one entry."""
    return [given] if np.isscalar(given) else list(given)


def _in_order(given: Any, names: Sequence[str], what: str) -> list[Any]:
    """One entry or None for each name, from a mapping or from a sequence in the names' order."""
    if given is None or isinstance(given, Mapping):
        return [(given or {}).get(name) for name in names]
    if len(entries := _listed(given)) != len(names):
        raise ValueError(f"Give one {what} for each of {', '.join(names)}, not {len(entries)}.")
    return entries


def _view(name: str, columns: Sequence[np.ndarray], truth: float | None, log: bool | None) -> View:
    """A range that holds the bulk of every layer, and the true value."""
    if truth is not None and not (np.isreal(truth) and np.isfinite(truth)):
        raise ValueError(f"The truth for {name} must be a finite number or None, not {truth!r}.")
    pooled, marked = np.concatenate(columns), [] if truth is None else [truth]
    positive = pooled.min() >= 0 and pooled.any() and all(value > 0 for value in marked)
    if log and not positive:
        raise ValueError(f"{name} is not always positive, so it cannot have a log axis.")
    if log is None:
        log = bool(positive) and any(map(spans_decades, columns))
    low, high, _ = view_of(pooled, log)
    return View(min([low, *marked]), max([high, *marked]), log)


def _paint(
    figure: "Figure", layers: Sequence[_Layer], views: Sequence[View], styles: Sequence[dict]
) -> None:
    import corner

    for layer, style in zip(layers, styles, strict=True):
        corner.corner(
            layer.table,
            fig=figure,
            range=[view[:2] for view in views],
            axes_scale=["log" if view.log else "linear" for view in views],
            bins=_BINS,
            # Shares of all the draws: layers compare fairly, whatever their sizes and tails.
            weights=layer.shares,
            hist_kwargs=dict(style),
            plot_datapoints=False,
            # Contours of a flat density would trace nothing but noise.
            plot_contours=False,
            plot_density=False,
        )
    tables = [layer.dots for layer in layers]
    panel_points = 72 * figure.get_figwidth() / len(views)
    size = np.clip(0.7 * panel_points / np.sqrt(sum(map(len, tables))), 0.75, 3)
    # Hard-edged, opaque dots keep their colours where they overlap, and make a small file.
    dots = {"marker": "o", "ms": size, "mew": 0, "antialiased": False, "rasterized": True}
    turns = _TURNS if len(tables) > 1 else 1
    for turn in range(turns):
        for table, style in zip(tables, styles, strict=True):
            corner.overplot_points(figure, table[turn::turns], color=style["color"], **dots)


def _mark_ticks(axis: "Axis", view: View, outer: bool) -> None:
    from matplotlib.ticker import MaxNLocator, NullLocator

    if view.log:
        axis.set_minor_locator(NullLocator())
        ticks = log_ticks(*view.padded())
        ticks = ticks[:: 1 + len(ticks) // 5]  # four at most
        axis.set_ticks(ticks, [w.number(tick) if outer else "" for tick in ticks])
    else:
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=3))


def _dress(
    figure: "Figure", views: Sequence[View], labels: Sequence[str], truths: Sequence[float | None]
) -> None:
    """Give the panels room round their data, round ticks, and labels that always fit."""
    count = len(labels)
    grid = np.array(figure.axes).reshape(count, count)
    for (row, column), axes in np.ndenumerate(grid):
        if column > row:
            axes.set_visible(False)
            continue
        axes.set_box_aspect(1)
        axes.spines[["top", "right"]].set_visible(False)
        _mark_ticks(axes.xaxis, views[column], row == count - 1)
        axes.set_xlim(views[column].padded())
        if truths[column] is not None:
            axes.axvline(truths[column], **_TRUTH)
        if row == column:
            axes.set_ylim(0, 1.08 * max(step.get_xy()[:, 1].max() for step in axes.patches))
            axes.spines["left"].set_visible(row == 0)
        else:
            _mark_ticks(axes.yaxis, views[row], column == 0)
            axes.set_ylim(views[row].padded())
            if truths[row] is not None:
                axes.axhline(truths[row], **_TRUTH)
        axes.tick_params(labelsize=8.5, labelrotation=0)
    for row, label in enumerate(labels):
        grid[row, 0].set_ylabel(
            label if row else "density, log view" if views[0].log else "density"
        )
        below = grid[-1, row]
        below.set_xlabel(label)
        if count > 5 or max(len(tick.get_text()) for tick in below.get_xticklabels()) > 5:
            below.tick_params(axis="x", labelrotation=45)
    figure.align_labels()
    figure.set_layout_engine("constrained", wspace=0.02, hspace=0.02)


def corner_plot(
    priors: Any,
    n: int = 10_000,
    rng: Any = 0,
    *,
    names: Sequence[str] | None = None,
    weights: Any = None,
    truths: Mapping[str, float] | Sequence[float | None] | None = None,
    log: Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
    colours: Sequence[str] = (SCALE, FLAT, SYMMETRIC, OTHER, GOLD),
    alt: str | None = None,
) -> w.Picture:
    """A corner plot of a joint prior, or of several laid over one another.

    Parameters
    ----------
    priors
        A joint prior, or draws as ``{"x": array, ...}``; or several of either, as
        ``{"text for the legend": prior_or_draws, ...}``.
    n, rng
        How many points to draw from a prior, and the seed or Generator to draw them with.
    names
        The parameters to show, twelve at most. By default, all of them.
    weights
        One for each draw, such as dynesty's ``results.importance_weights()``. With several
        layers, ``{"text for the legend": weights}`` for those that have any.
    truths
        Values to mark with lines, by name or in the order of the parameters.
    log
        The names that get a log axis. By default, those whose draws span decades.
    labels, colours, alt
        The axes' labels, a colour for each prior, and a description of the figure.

    Examples
    --------
    >>> import priorlab as pl
    >>> pl.corner_plot(pl.ordered(pl.Uniform(0, 1), 3), n=2000)
    A corner plot of x1, x2, x3.
    """
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    several = isinstance(priors, Mapping) and all(map(_is_joint, priors.values()))
    sources = priors if several else {"": priors}
    if not sources or not all(map(_is_joint, sources.values())):
        raise ValueError(
            "A corner plot needs named parameters: a pl.Joint, or draws as {'x': array, ...}."
        )
    generator = np.random.default_rng(rng)
    draws = {
        title: source if isinstance(source, Mapping) else source.sample(n, rng=generator)
        for title, source in sources.items()
    }
    first = next(iter(draws.values()))
    names = _listed(() if names is None else names) or list(first)
    if len(names) > MAX_PARAMETERS:
        raise ValueError(
            f"A corner plot of {len(names)} parameters would be unreadable. "
            f"Choose up to {MAX_PARAMETERS} of them, as in names={names[:3]}."
        )
    given_labels, marked = _in_order(labels, names, "label"), _in_order(truths, names, "truth")
    labels = [
        name if text is None else text for name, text in zip(names, given_labels, strict=True)
    ]
    log = None if log is None else _listed(log)
    for name in [*(log or ()), *(truths if isinstance(truths, Mapping) else ())]:
        if name not in first:
            raise ValueError(f"There is no parameter {name!r} among {', '.join(first)}.")
    weights = {} if weights is None else weights if several else {"": weights}
    given = [title for title, source in sources.items() if isinstance(source, Mapping)]
    if not isinstance(weights, Mapping) or not set(weights) <= set(given):
        raise ValueError(
            "Weights go with draws that you give, not with a prior. With several layers, name "
            "the one that they belong to: weights={'text for the legend': weights}."
        )
    layers = [_layer(draws[title], names, weights.get(title), generator) for title in draws]
    views = [
        _view(
            name,
            [layer.dots[:, i] for layer in layers],
            marked[i],
            None if log is None else name in log,
        )
        for i, name in enumerate(names)
    ]

    styles: list[dict[str, Any]] = [
        {"color": colour, "linestyle": dashes, "linewidth": 1.5}
        for _, colour, dashes in zip(layers, cycle(_listed(colours)), cycle(_DASHES))
    ]
    figure = Figure(figsize=(min(2.8 + 1.1 * len(names), 12),) * 2)
    _paint(figure, layers, views, styles)
    _dress(figure, views, labels, marked)
    if several:
        figure.legend(
            [Line2D([], [], **style) for style in styles],
            [textwrap.fill(str(title), 24) for title in sources],
            loc="upper right" if len(names) > 1 else "outside upper right",
            frameon=False,
        )
    return w.Picture(figure, alt or f"A corner plot of {', '.join(names)}.")
