"""Figures and widgets for chapter 4, on the symmetries of a straight line."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import priorlab as pl
from priorlab import data
from priorlab import widgets as w
from priorlab.helpers.colours import FLAT, GOLD, OTHER, SCALE, SYMMETRIC
from priorlab.helpers.fans import even_shares, strokes
from priorlab.helpers.line_priors import LinePrior, OwnLinePrior, SwapThenRotate
from priorlab.helpers.ticks import angle_axis
from priorlab.helpers.verdicts import verdict_scene

CANDIDATES = {
    "flat": LinePrior(lambda intercept, slope: 1, FLAT, steepest=5),
    "1/|θ₁|": LinePrior(lambda intercept, slope: 1 / abs(slope), SCALE, shallowest=0.2, steepest=5),
    "lattice": LinePrior(lambda intercept, slope: slope**8 * (1 + slope**2) ** -9.5, OTHER),
    "3/2 law": LinePrior(lambda intercept, slope: (1 + slope**2) ** -1.5, SYMMETRIC),
}


def _disc_panel(title: str, colour: str, intercepts: np.ndarray, slopes: np.ndarray) -> w.Panel:
    phi = np.arctan(slopes)
    rho = intercepts * np.cos(phi)
    chords = strokes(rho, phi, np.sqrt(1 - rho**2), colour, opacity=0.55)
    return w.Panel([chords], w.Axis("x", -1.05, 1.05), w.Axis("y", -1.05, 1.05), title, square=True)


def cloud_scene(prior: LinePrior, swap: bool, angle: float) -> w.Scene:
    move = (SwapThenRotate if swap else pl.RotateLines)(np.radians(angle))
    result = prior.check(move)
    degrees = np.arange(-89.75, 90, 0.5)
    origins = 90 - (degrees - angle) if swap else degrees - angle
    before, after = (100 * prior.directions.pdf((at + 90) % 180 - 90) for at in (degrees, origins))
    densities = w.Panel(
        [
            w.Curve(degrees, before, width=3.5, colour=prior.colour, label="before"),
            w.Curve(degrees, after, width=1.6, dashed=True, label="after"),
        ],
        angle_axis("direction"),
        w.Axis("% of the lines per degree", 0, max(1.2, 1.1 * before.max())),
        "Directions",
        square=True,
    )
    clouds = [
        _disc_panel("Before", prior.colour, *prior.cloud),
        _disc_panel("After", w.INK, *move(*prior.cloud)),
    ]
    return verdict_scene([*clouds, densities], result, prior.remark)


def cloud_widget(density: Callable[[Any, Any], Any] | None = None) -> w.Widget:
    """Move lines. To try your own: ``symmetry.cloud_widget(lambda intercept, slope: slope**2)``."""
    controls = {
        "swap": w.Choice("Axes", {"swapped": True, "not swapped": False}),
        "angle": w.Slider("Then rotate by", np.arange(0, 61, 2), start=0, show="{}°".format),
    }
    alt = (
        "Lines that cross a disc, from a flat prior on the slope. Most are steep. With the axes "
        "swapped most are shallow, so the two densities of the direction differ."
    )
    if density is not None:
        alt = "Lines from your density that cross a disc, before and after the axes are swapped."
        scene = partial(cloud_scene, OwnLinePrior(w.snapshot(density), GOLD))
        return w.Widget("symmetry-cloud-own", "Swap and rotate your lines", scene, controls, alt)
    controls = {"prior": w.Choice("Prior", CANDIDATES), **controls}
    return w.Widget("symmetry-cloud", "Swap and rotate the lines", cloud_scene, controls, alt)


def swap_figure() -> w.Picture:
    rise, level = np.linspace(0, 1, 20), np.ones(20)
    edge = np.hstack([[rise, 0 * level], [level, rise], [1 - rise, level], [0 * level, 1 - rise]])
    intercepts, slopes = edge[0] + 0.5, edge[1] + 1.5
    image = pl.SwapAxes()(intercepts, slopes)
    lines = np.meshgrid([0.5, 1, 1.5], [1.5, 2, 2.5])
    plane = w.Panel(
        [
            w.Lines(*lines, width=1.3, colour=GOLD, label="lines"),
            w.Lines(*pl.SwapAxes()(*lines), label="their images"),
            w.Curve([-3, 3], [-3, 3], 1, dashed=True, colour=w.GREY),
        ],
        w.Axis("x", -3, 3),
        w.Axis("y", -3, 3),
        "The plane",
        square=True,
    )
    parameters = w.Panel(
        [
            w.Curve(intercepts, slopes, 3, colour=GOLD, label="area 1"),
            w.Curve(image[0], image[1], 1.6, label="area 0.14"),
        ],
        w.Axis("intercept θ₀", -1.25, 1.75),
        w.Axis("slope θ₁", 0, 3),
        "The parameters",
        square=True,
    )
    alt = (
        "Left: nine steep lines and their shallow mirror images in the diagonal y = x. Right: the "
        "unit square of intercepts and slopes that they come from, and its small, slanted image."
    )
    return w.still([plane, parameters], alt)


def units_scene(nebulae: np.ndarray, k: float) -> w.Scene:
    prior = pl.SymmetricSlope(scale=k)
    slopes = prior.ppf(even_shares(60))
    panel = w.Panel(
        [
            w.Lines(0, slopes, colour=SYMMETRIC, opacity=0.7, label="slopes from the prior"),
            w.Points(nebulae["distance_mpc"], nebulae["velocity_km_s"], 3.5, label="nebulae"),
        ],
        w.Axis("distance (Mpc)", 0, 2.2),
        w.Axis("velocity (km/s)", -1200, 1200),
    )
    readout = (
        f"The prior gives the probability {w.number(2 * prior.cdf(-100), 2)} to a slope steeper "
        f"than ±100 km/s/Mpc. Half its slopes lie within ±{w.number(prior.ppf(0.75), 2)} km/s/Mpc."
    )
    return w.Scene([panel], readout)


def units_widget() -> w.Widget:
    nebulae = data.hubble()
    controls = {"k": w.Slider("Slope scale k (km/s/Mpc)", np.geomspace(1, 1e4, 41), start=1)}
    alt = (
        "Hubble's nebulae rise to about 1,000 km/s at 2 Mpc. With k = 1, all 60 lines from the "
        "3/2 law lie flat along zero velocity."
    )
    return w.Widget(
        "symmetry-units", "Which slope is 45°?", lambda k: units_scene(nebulae, k), controls, alt
    )
