"""Figures and widgets for chapter 5, on fans of lines drawn from a prior."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

import priorlab as pl
from priorlab import widgets as w
from priorlab.helpers.colours import FLAT, OTHER, SCALE, SYMMETRIC
from priorlab.helpers.fans import even_shares
from priorlab.helpers.ticks import ticks_at
from priorlab.numerics.calling import UserFunction

if TYPE_CHECKING:
    import emcee

COLOURS = {"flat": FLAT, "scale": SCALE, "symmetric": SYMMETRIC}
SHALLOWEST = 0.01


def _fan_panel(name: str, slopes: np.ndarray) -> w.Panel:
    opacity = min(0.8, 6 / len(slopes) ** 0.5)
    marks = [
        w.Lines(0, slopes, colour=COLOURS.get(name, OTHER), opacity=opacity),
        w.Curve([0, 1], [0, 1], width=1.2, dashed=True),
    ]
    low = -1 if slopes.min() < 0 else 0  # falling lines never enter the first quadrant
    return w.Panel(marks, w.Axis("x", low, 1), w.Axis("y", low, 1), name.capitalize(), square=True)


def _steep_shares(slopes: Mapping[str, np.ndarray]) -> str:
    shares = (f"{name} {w.percent(np.mean(np.abs(values) > 1))}" for name, values in slopes.items())
    return f"Steeper than 45 degrees are: {', '.join(shares)}."


def fans_figure(slopes: Mapping[str, np.ndarray]) -> w.Picture:
    """Lines through the origin, in one panel for each named set of slopes."""
    alt = f"A fan of lines through the origin for each prior. {_steep_shares(slopes)}"
    return w.still([_fan_panel(name, np.asarray(values)) for name, values in slopes.items()], alt)


@cache
def _fans(top: float, count: int) -> dict[str, tuple[pl.Prior, np.ndarray]]:
    priors = {
        "flat": pl.Uniform(0, top),
        "scale": pl.LogUniform(SHALLOWEST, top),
        "symmetric": pl.SymmetricSlope(low=0),
    }
    u = even_shares(count)
    return {name: (prior, np.asarray(prior.ppf(u))) for name, prior in priors.items()}


def fans_scene(top: float, lam: float, count: int) -> w.Scene:
    fans = _fans(top, count)
    panels = [_fan_panel(name, lam * slopes) for name, (_, slopes) in fans.items()]
    shares = (f"{name} {w.percent(1 - prior.cdf(1 / lam), 1)}" for name, (prior, _) in fans.items())
    return w.Scene(panels, f"Share of lines steeper than the diagonal: {', '.join(shares)}.")


def fans_widget() -> w.Widget:
    # Round numbers in nearly equal ratios: many products coincide, and those frames share a fan.
    steps = np.append(np.outer([1, 10], [1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.4, 8]), 100)
    controls = {
        "top": w.Slider("Largest slope", steps, start=10),
        "lam": w.Slider("Scale factor λ", steps / 10, start=2),
        "count": w.Slider("Lines in a fan", [30, 100, 300, 1000], start=100),
    }
    alt = (
        "Fans of 100 lines with every slope doubled. Steeper than the diagonal are 95% of the "
        "flat prior's lines, 43% of the scale prior's and 55% of the symmetric prior's."
    )
    return w.Widget("line-fans-three", "Three fans", fans_scene, controls, alt)


def quantile_figure() -> w.Picture:
    prior = pl.SymmetricSlope(low=0)
    grid = np.linspace(0, 4, 200)
    u = np.arange(0.05, 1, 0.1)
    slopes = prior.ppf(u)
    marks = [
        w.Segments(0, u, slopes, u, colour=w.GREY),
        w.Segments(slopes, u, slopes, 0, colour=w.GREY),
        w.Curve(grid, prior.cdf(grid), 3, colour=SYMMETRIC),
        w.Points(slopes, u, 3),
    ]
    alt = (
        "The distribution function of the 3/2 law rises steeply and then levels off. Ten evenly "
        "spaced heights lead across to it and down to slopes that crowd where it is steep."
    )
    panel = w.Panel(marks, w.Axis("slope θ₁", 0, 4), w.Axis("probability below θ₁, u", 0, 1))
    return w.still([panel], alt)


def quantile_widget(quantile: Callable[..., Any]) -> w.Widget:
    """The fan of your own quantile function: ``line_fans.quantile_widget(lambda u: 10 * u)``."""
    slopes = UserFunction(quantile, "The quantile function")([even_shares(3000)])[0]
    if not (slopes[0] >= 0 and (np.diff(slopes) >= 0).all()):
        raise ValueError("For 0 < u < 1, Q(u) must be a slope of 0 or more that never decreases.")
    shares = np.histogram(np.degrees(np.arctan(slopes)), range(0, 91, 15))[0] / len(slopes)
    angle = w.Axis("angle", 0, 90, ticks=ticks_at(range(0, 91, 30), "°"))
    bars = w.Panel(
        [w.Bars(np.arange(7.5, 90, 15), shares, 13, colour=OTHER), w.Rule(y=1 / 6, label="1/6")],
        angle,
        w.Axis("share of the lines", 0, max(0.5, 1.05 * shares.max())),
        "Their angles",
        square=True,
    )
    readout = f"{w.percent(np.mean(slopes > 1))} of the lines are steeper than the diagonal."

    def scene(count: int) -> w.Scene:
        return w.Scene(
            [_fan_panel("your prior", np.quantile(slopes, even_shares(count))), bars], readout
        )

    controls = {"count": w.Slider("Lines in the fan", [10, 30, 100, 300], start=30)}
    alt = "Your prior as a fan of lines through the origin, and their share in each 15 degrees."
    return w.Widget("line-fans-own", "Your own fan", scene, controls, alt)


def starting_state(walkers: int, seed: int) -> "emcee.State":
    """Walkers near intercept 1 and slope 1, with the seed of all their later steps."""
    import emcee

    generator = np.random.RandomState(seed)  # emcee takes only this older kind
    positions = np.random.default_rng(seed).uniform(0.5, 1.5, (walkers, 2))
    return emcee.State(positions, random_state=generator.get_state())


def clouds_figure(lines: Mapping[str, np.ndarray]) -> w.Picture:
    """Rows of (intercept, slope) as lines, in one panel for each prior."""
    reach = 2 * max(np.quantile(abs(rows[:, 0]), 0.99) for rows in lines.values()) or 1
    x, y = (w.Axis(label, -reach, reach) for label in "xy")
    panels = [
        w.Panel(
            [w.Lines(rows[:, 0], rows[:, 1], 0.7, colour=COLOURS.get(name, OTHER), opacity=0.12)],
            x,
            y,
            name.capitalize(),
            square=True,
        )
        for name, rows in lines.items()
    ]
    slopes = {name: rows[:, 1] for name, rows in lines.items()}
    return w.still(panels, f"A cloud of lines from each prior. {_steep_shares(slopes)}")


def traces_figure(samplers: Mapping[str, "emcee.EnsembleSampler"]) -> w.Picture:
    """Every walker's |slope| against the step, on one logarithmic axis for all the runs."""
    traces = {title: np.log10(abs(run.get_chain()[:, :, 1])) for title, run in samplers.items()}
    low = min(trace.min() for trace in traces.values()) - 1
    high = max(trace.max() for trace in traces.values()) + 1
    panels = []
    for title, trace in traces.items():
        steps = np.arange(0, len(trace), 1 + len(trace) // 800)
        walks = [
            w.Curve(steps / 1000, path, 0.7, colour=SCALE, opacity=0.7) for path in trace[steps].T
        ]
        across = w.Axis("step (thousands)", 0, len(trace) / 1000)
        panels.append(w.Panel(walks, across, w.Axis("log₁₀ |θ₁|", low, high), title))
    spans = (f"{title}: {trace.min():.0f} to {trace.max():.0f}." for title, trace in traces.items())
    alt = (
        f"Each walker's slope, step by step, and the powers of ten that it spans. {' '.join(spans)}"
    )
    return w.still(panels, alt)
