"""Figures and widgets for chapter 6, on conditional priors."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

import priorlab as pl
from priorlab import widgets as w
from priorlab.helpers.colours import FLAT, GOLD, OTHER, SYMMETRIC
from priorlab.helpers.ticks import ticks_at

ANGLES = np.linspace(0, 2 * np.pi, 121)
ACROSS = -np.cos(ANGLES / 2)  # values of x that crowd at the rim, where the curves are steep
CELLS = 8
# A lattice on the unit square. Unlike random draws it has no clumps, so any crowding is real.
DOTS = (np.arange(610) * np.array([[1], [377]]) % 610 + 0.5) / 610


class Recipe(NamedTuple):
    """A marginal for x. Every recipe then takes y to be uniform on the chord at x."""

    title: str
    marginal: pl.Prior
    colour: str

    def from_unit(self, u: np.ndarray, v: np.ndarray) -> np.ndarray:
        x = self.marginal.ppf(u)
        return np.array([x, pl.Uniform(-1, 1).ppf(v) * np.sqrt(1 - x**2)])


NAIVE = Recipe("Uniform x", pl.Uniform(-1, 1), FLAT)
EXACT = Recipe("Semicircle x", pl.Semicircle(), SYMMETRIC)


def disc_panel(marks: list[w.Mark], title: str, radius: float = 1, reach: float = 1.1) -> w.Panel:
    rim = w.Curve(radius * np.cos(ANGLES), radius * np.sin(ANGLES), width=1.2)
    ticks = ticks_at([-radius, 0, radius])
    x, y = (w.Axis(name, -reach * radius, reach * radius, ticks=ticks) for name in "xy")
    return w.Panel([*marks, rim], x, y, title, square=True)


def slice_scene(recipe: Recipe, x: float) -> w.Scene:
    half, weight, colour = math.sqrt(1 - x**2), recipe.marginal.pdf(x), recipe.colour
    across, up = recipe.from_unit(*DOTS)
    dots = w.Points(across, up, 1.3, colour=colour)
    joint = disc_panel([dots, w.Curve(x, [-half, half], width=3)], "Joint")
    outline = recipe.marginal.pdf(ACROSS)
    marginal = [
        w.Band(ACROSS, outline, colour=colour),
        w.Curve(ACROSS, outline, colour=colour),
        w.Curve(x, [0, weight], width=3),
    ]
    conditional = [
        w.Band([-half, half], 0.5 / half, colour=w.GREY),
        w.Curve([-half, -half, half, half], np.array([0, 0.5, 0.5, 0]) / half),
    ]
    panels = [
        joint,
        w.Panel(marginal, joint.x, w.Axis("p(x)", 0, 0.8), "Marginal", square=True),
        w.Panel(conditional, joint.y, w.Axis("p(y | x)", 0, 1.7), "Conditional", square=True),
    ]
    readout = (
        f"The chord is {2 * half:.2f} long. On it the joint density is "
        f"p(x) × p(y | x) = {weight:.3f} × {0.5 / half:.3f} = {weight * 0.5 / half:.3f}."
    )
    return w.Scene(panels, readout)


def slice_widget() -> w.Widget:
    controls = {
        "recipe": w.Choice("Marginal of x", {"uniform": NAIVE, "semicircle": EXACT}),
        "x": w.Slider("Slice at x", np.arange(-19, 20) / 20, start=0.8),
    }
    alt = (
        "Dots on a disc, crowded at its left and right ends, with a chord marked at x = 0.8. "
        "Beside it are the flat marginal of x and the flat conditional of y along that chord."
    )
    return w.Widget("conditional-slice", "A slice through the disc", slice_scene, controls, alt)


def unit_grid() -> np.ndarray:
    """Lines that cut the unit square into equal cells, with a NaN after each line."""
    along, fixed = np.meshgrid(np.linspace(0, 1, 161), np.linspace(0, 1, CELLS + 1))
    lines = np.array([np.vstack([along, fixed]), np.vstack([fixed, along])])
    return np.pad(lines, [(0, 0), (0, 0), (0, 1)], constant_values=np.nan).reshape(2, -1)


def warp(recipe: Recipe, unit: np.ndarray, progress: float) -> np.ndarray:
    """Points of the unit square, part of the way from the enclosing square to the disc."""
    return (1 - progress) * (2 * unit - 1) + progress * recipe.from_unit(*np.nan_to_num(unit))


def column_tops() -> np.ndarray:
    """Points along the top edge of the unit square, with the grid's columns on the last axis."""
    edges = np.linspace(0, 1, CELLS + 1)
    u = np.linspace(edges[:-1], edges[1:], 100)
    return np.array([u, np.ones_like(u)])


def area_ratio(recipe: Recipe, progress: float) -> float:
    """The area of the largest cell over that of the smallest. Cells of one column are equal."""
    x, y = warp(recipe, column_tops(), progress)
    areas = np.trapezoid(y, x, axis=0)
    return areas.max() / areas.min()


def warp_scene(as_grid: bool, progress: float) -> w.Scene:
    unit = unit_grid() if as_grid else DOTS
    mark = w.Curve if as_grid else w.Points
    square = 2 * unit - 1
    kept = np.where(np.hypot(*square) <= 1, square, np.nan)
    cut: list[w.Mark] = [
        mark(square[0], square[1], 1.3, colour=GOLD, opacity=1 - 0.85 * progress),
        mark(kept[0], kept[1], 1.3, colour=GOLD),
    ]
    panels = [disc_panel(cut, "Rejection")]
    for recipe in (NAIVE, EXACT):
        x, y = warp(recipe, unit, progress)
        marks: list[w.Mark] = [mark(x, y, 1.3, colour=recipe.colour)]
        if as_grid:
            x, y = warp(recipe, column_tops()[..., -1], progress)
            marks.append(w.Band(x, y, -y, colour=recipe.colour))
        panels.append(disc_panel(marks, recipe.title))
    readout = (
        f"Largest cell over smallest, by area: {area_ratio(NAIVE, progress):.2f} with uniform x, "
        f"{area_ratio(EXACT, progress):.2f} with semicircle x. Rejection moves nothing, and "
        f"discards {w.percent(1 - np.pi / 4)} of the square."
    )
    return w.Scene(panels, readout)


def warp_widget() -> w.Widget:
    controls = {
        "as_grid": w.Choice(
            "Show", {"cells of equal probability": True, "evenly spread dots": False}
        ),
        "progress": w.Slider("From square to disc", np.linspace(0, 1, 26), 0.6, show=w.percent),
    }
    alt = (
        "A square grid on its way to a disc, three times. Rejection fades the corners. A uniform x "
        "squashes the outer columns. A semicircle x squashes them too, but also widens them."
    )
    return w.Widget("conditional-warp", "Three ways to make a disc", warp_scene, controls, alt)


def slips_figure() -> w.Picture:
    """What three wrong half-widths do to the draws, against the disc that was meant."""
    z, v = EXACT.marginal.ppf(DOTS[0]), 2 * DOTS[1] - 1
    with np.errstate(invalid="ignore"):
        slips = [
            ("1 − |x|, R = 1", 1, 1 - abs(z)),
            ("√(R − x²), R = 2", 2, np.sqrt(2 - (2 * z) ** 2)),
            ("√(R − x²), R = ½", 0.5, np.sqrt(0.5 - (0.5 * z) ** 2)),
        ]
    panels = [
        disc_panel([w.Points(radius * z, half * v, 1.2, colour=OTHER)], title, radius, reach=1.5)
        for title, radius, half in slips
    ]
    alt = "Three wrong discs: a diamond, a disc that is too small, and draws that spill outside."
    return w.still(panels, alt)


@cache
def ball_share(n: int) -> float:
    """The share of a cube in n dimensions that its inscribed ball fills."""
    return float(1 / (2**n * pl.ball(n).pdf(np.zeros(n))))


def ball_scene(n: int) -> w.Scene:
    dimensions = range(1, 31)
    shares = [
        w.Curve(dimensions, [ball_share(d) for d in dimensions], colour=GOLD),
        w.Points(n, ball_share(n), 5),
    ]
    # The volume of the slice at x over that of the whole ball.
    density = ball_share(n - 1) * (1 - ACROSS**2) ** ((n - 1) / 2) / (2 * ball_share(n))
    marginal = [
        w.Band(ACROSS, density, colour=SYMMETRIC),
        w.Curve(ACROSS, density, colour=SYMMETRIC),
    ]
    panels = [
        w.Panel(shares, w.Axis("n", 0, 31), w.Axis("share kept", 1e-15, 5, log=True), "Rejection"),
        w.Panel(marginal, w.Axis("x₁", -1.1, 1.1), w.Axis("p(x₁)", 0, 2.4), "First marginal"),
    ]
    return w.Scene(panels, f"Rejection keeps 1 proposal in {w.number(1 / ball_share(n))}.")


def ball_widget() -> w.Widget:
    controls = {"n": w.Slider("Dimensions n", range(2, 31), start=3)}
    alt = (
        "The share that rejection keeps falls ever faster with the dimension, to about 10⁻¹⁴ at "
        "30. In three dimensions it is about a half, and the marginal of x₁ is a parabola."
    )
    return w.Widget("conditional-ball", "A ball in a box", ball_scene, controls, alt)
