"""Figures and widgets for chapter 9. A line is y cos φ − x sin φ = ρ; the circle has radius 1."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import priorlab as pl
from priorlab import widgets as w
from priorlab.helpers.colours import GOLD, OTHER, SKY, SYMMETRIC
from priorlab.helpers.fans import even_shares, strokes
from priorlab.helpers.ticks import angle_axis, ticks_at

ArrayFunction = Callable[[np.ndarray], Any]


class Recipe(NamedTuple):
    """A way to draw a chord, given by the distribution of its distance from the centre."""

    cdf: ArrayFunction
    ppf: ArrayFunction
    colour: str


RECIPES = {
    "random endpoints": Recipe(
        lambda r: np.arcsin(r) * 2 / np.pi, lambda u: np.sin(u * np.pi / 2), GOLD
    ),
    "random distance": Recipe(pl.Uniform(0, 1).cdf, pl.Uniform(0, 1).ppf, SYMMETRIC),
    "random midpoint": Recipe(pl.PowerLaw(1, 0, 1).cdf, pl.PowerLaw(1, 0, 1).ppf, OTHER),
}
# For each window of unit size, the largest |ρ| of a line at the angle φ that passes through it.
WINDOWS: dict[str, ArrayFunction] = {
    "distance from the origin": np.ones_like,
    "y intercept": np.cos,
    "x intercept": lambda phi: np.abs(np.sin(phi)),
}
SMALL_RADIUS = 0.3
OFFSETS = np.linspace(0, 1 - SMALL_RADIUS, 29)
SIZES = [float(f"{size:.2g}") for size in np.geomspace(0.01, 10, 31)]
DEGREES = np.arange(-89.5, 90)
ANGLES = np.radians(DEGREES)


def circle(radius: float, centre: float = 0, width: float = 1, dashed: bool = False) -> w.Curve:
    turn = np.linspace(0, 2 * np.pi, 61)
    return w.Curve(centre + radius * np.cos(turn), radius * np.sin(turn), width, dashed)


def plane(marks: list[w.Mark], title: str, reach: float = 1.05) -> w.Panel:
    x, y = (w.Axis(name, -reach, reach, ticks=ticks_at([-1, 0, 1])) for name in "xy")
    return w.Panel([*marks, circle(1)], x, y, title, square=True)


@cache
def throw(recipe: Recipe, n: int) -> tuple[np.ndarray, np.ndarray]:
    """ρ and φ for n straws. A larger n adds straws to those already thrown."""
    u, v = np.random.default_rng(9).uniform(-1, 1, (n, 2)).T
    return np.sign(u) * recipe.ppf(np.abs(u)), v * np.pi / 2


def chords(recipe: Recipe, n: int) -> w.Segments:
    rho, phi = throw(recipe, n)
    return strokes(rho, phi, np.sqrt(1 - rho**2), recipe.colour)


def recipes_figure() -> w.Picture:
    inner = circle(0.5, dashed=True)
    panels = [plane([chords(r, 250), inner], name.capitalize()) for name, r in RECIPES.items()]
    alt = (
        "250 chords from each recipe. Random endpoints crowd the rim, random distances cover the "
        "disc evenly, and random midpoints thin out towards the centre."
    )
    return w.still(panels, alt)


def small_circle_cdf(recipe: Recipe, offset: float, r: np.ndarray) -> np.ndarray:
    """Of the lines that meet the small circle, the share within r small radii of its centre."""
    reach = SMALL_RADIUS * np.append(r, 1)[:, None]
    ends = np.clip([side * reach - offset * np.sin(ANGLES) for side in (-1, 1)], -1, 1)
    below, above = np.sign(ends) * recipe.cdf(np.abs(ends))
    within = (above - below).sum(axis=1)
    return within[:-1] / within[-1]


def straws_scene(recipe: Recipe, offset: float, n: int) -> w.Scene:
    rho, phi = throw(recipe, n)
    distances = np.abs(rho + offset * np.sin(phi)) / SMALL_RADIUS
    edges = np.linspace(0, 1, 11)
    counts = np.histogram(distances, edges)[0]
    promised, exact = recipe.cdf(edges), small_circle_cdf(recipe, offset, edges)
    small = [circle(SMALL_RADIUS, offset, 2.5), circle(SMALL_RADIUS / 2, offset, dashed=True)]
    shares = counts / counts.sum()
    histogram = w.Panel(
        [
            w.Bars(edges[1:] - 0.05, shares, 0.09, colour=recipe.colour, label="small circle"),
            w.Curve(edges.repeat(2)[1:-1], np.diff(promised).repeat(2), label="the recipe"),
        ],
        w.Axis("distance from the centre, in radii", 0, 1),
        w.Axis("share of the chords", 0, 0.32),
        "Its chords",
        square=True,
    )
    holds = bool(np.allclose(exact, promised))
    readout = (
        f"{counts.sum():,} straws cross the small circle, and {w.percent(shares[:5].sum())} of "
        f"them make long chords ({w.percent(exact[5])} in the long run). The recipe says "
        f"{w.percent(promised[5])}. "
    )
    if holds or w.percent(exact[5]) != w.percent(promised[5]):
        readout += f"It {'holds' if holds else 'fails'} for this circle."
    else:
        worst = np.argmax(abs(exact - promised))
        readout += (
            f"That much agrees, but {w.percent(exact[worst], 1)} pass within {edges[worst]:.1f} "
            f"radii of the centre, where it says {w.percent(promised[worst], 1)}. So it fails."
        )
    floor = plane([chords(recipe, min(n, 400)), *small], "A small circle on the straws")
    return w.Scene([floor, histogram], readout, holds)


def straws_widget() -> w.Widget:
    controls = {
        "recipe": w.Choice("Recipe", RECIPES, start="random midpoint"),
        "offset": w.Slider("Move the circle by c", OFFSETS, start=0.4),
        "n": w.Slider("Straws thrown", [200, 400, 1000, 3000, 10_000, 30_000], start=10_000),
    }
    alt = (
        "Straws with random midpoints, and a small circle drawn off centre. The recipe says that "
        "few chords pass near a circle's centre, but here all distances are about equally common."
    )
    return w.Widget("bertrand-straws", "Throw straws, move a circle", straws_scene, controls, alt)


def window_scene(window: ArrayFunction, size: float) -> w.Scene:
    reach = np.minimum(size * window(ANGLES), 1)
    shares = reach / reach.sum()
    spread = even_shares(60)
    phi = np.interp(spread, np.cumsum(shares) - shares / 2, ANGLES)
    across = 2 * np.random.default_rng(9).permutation(spread) - 1
    rho = across * np.minimum(size * window(phi), 1)
    turn = np.linspace(0, 2 * np.pi, 61)
    wide, tall = size * window(np.array([np.pi / 2, 0]))
    outline = w.Curve(wide * np.cos(turn), tall * np.sin(turn), width=3)
    angle = angle_axis("angle φ")
    steep = np.abs(DEGREES) > 45
    density = shares * 180 / np.pi
    region = [w.Band(DEGREES, reach, -reach, colour=SKY, opacity=0.6), w.Rule(y=0)]
    profile = [
        w.Band(DEGREES, density * steep, colour=SKY, opacity=0.6),
        w.Curve(DEGREES, density),
        *(w.Label(side * 67, 0.56, "steep") for side in (-1, 1)),
    ]
    panels = [
        plane([strokes(rho, phi, 2.5, SYMMETRIC), outline], "Lines that pass", 1.5),
        w.Panel(region, angle, w.Axis("distance ρ", -1, 1), "Their ρ and φ", square=True),
        w.Panel(profile, angle, w.Axis("density of φ", 0, 0.62), "Their angles", square=True),
    ]
    readout = (
        f"The window admits {w.percent(reach.mean(), 1)} of the lines that meet the disc. "
        f"Of those, {w.percent(shares[steep].sum(), 1)} are steeper than 45°."
    )
    return w.Scene(panels, readout)


def window_widget() -> w.Widget:
    controls = {
        "window": w.Choice("Require a small", WINDOWS, start="y intercept"),
        "size": w.Slider("Smaller than ε", SIZES, start=0.5),
    }
    alt = (
        "Lines whose y intercept is smaller than 0.5. They fill a lens in the plane of angle and "
        "distance, thickest at level lines, and only 29% of them are steeper than 45 degrees."
    )
    return w.Widget("bertrand-window", "Shrink the window three ways", window_scene, controls, alt)
