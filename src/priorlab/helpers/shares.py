"""Figures and widgets for chapter 16, on shares of a whole and on correlations."""

from collections.abc import Mapping

import numpy as np

import priorlab as pl
from priorlab import widgets as w
from priorlab.helpers.colours import FLAT, OTHER, SYMMETRIC
from priorlab.helpers.ticks import powers_of_ten, ticks_at

DOTS = 1000
MOST_VARIABLES = 12


def dots(shares: np.ndarray, colour: str, radius: float = 1.3, label: str = "") -> w.Points:
    """Rows of three shares, as points of the triangle."""
    first, second, third = shares.T
    return w.Points(second - first, third, radius, colour=colour, label=label)


def triangle(
    marks: list[w.Mark], title: str = "", names: tuple[str, ...] = ("1", "2", "3")
) -> w.Panel:
    """The corner that bears a part's name is where that part is the whole."""
    frame = [
        w.Curve([-1, 1, 0, -1], [0, 0, 1, 0], 1, colour=w.GREY),
        w.Label(-1.05, -0.09, names[0], "left"),
        w.Label(1.05, -0.09, names[1], "right"),
        w.Label(0, 1.05, names[2]),
    ]
    half_height = 1.15 / np.sqrt(3)  # which makes the triangle equilateral
    across = w.Axis("x₂ − x₁", -1.15, 1.15, ticks=ticks_at([-1, 0, 1]))
    up = w.Axis("x₃", 0.49 - half_height, 0.49 + half_height, ticks=ticks_at([0, 1]))
    return w.Panel([*frame, *marks], across, up, title, square=True)


def recipes_figure(recipes: Mapping[str, np.ndarray]) -> w.Picture:
    half = w.Curve([0, -0.5], [0, 0.5], 1.5, dashed=True)
    panels = [
        triangle([dots(shares[: 2 * DOTS], colour, 1), half], name.capitalize())
        for (name, shares), colour in zip(recipes.items(), (OTHER, FLAT, SYMMETRIC), strict=True)
    ]
    alt = (
        "Three triangles of dots. Dividing by the total crowds the centre, breaking twice crowds "
        "the first corner, and cutting at two points fills the triangle evenly."
    )
    return w.still(panels, alt)


def concentration_scene(alpha: float) -> w.Scene:
    from scipy.special import betainc  # scipy.stats would delay the first picture by 0.6 s

    free = pl.simplex(3, alpha).from_unit(np.random.default_rng(16).random((DOTS, 2)))
    shares = np.column_stack([free, 1 - free.sum(axis=1)])
    edges = np.linspace(0, 1, 21)
    # Any one share has the distribution Beta(α, 2α).
    chances, lopsided = np.diff(betainc(alpha, 2 * alpha, edges)), betainc(2 * alpha, alpha, 0.1)
    sd = np.sqrt(2 / 9 / (3 * alpha + 1))
    marginal = w.Panel(
        [w.Bars(edges[:-1] + 0.025, 100 * chances, 0.045, colour=SYMMETRIC)],
        w.Axis("any one share", 0, 1),
        w.Axis("probability of each bin (%)", 0, 55),
        square=True,
    )
    readout = (
        f"Each share is 0.33 ± {sd:.2f}. In {w.percent(3 * lopsided)} of the draws, "
        "one part makes up more than nine tenths of the whole."
    )
    return w.Scene([triangle([dots(shares, SYMMETRIC, 1.5)]), marginal], readout)


def concentration_widget() -> w.Widget:
    values = (0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30)
    controls = {"alpha": w.Slider("Concentration α", values, start=1)}
    alt = (
        "With a concentration of 1 the dots fill the triangle evenly, and the marginal of one "
        "share falls in a straight line from zero to one."
    )
    return w.Widget("shares-triangle", "A triangle of shares", concentration_scene, controls, alt)


def lava_figure(lavas: np.ndarray, models: Mapping[str, np.ndarray]) -> w.Picture:
    panels = [
        triangle(
            [dots(draws, colour, 1.1, "draws"), dots(lavas, w.INK, 2.4, "lavas")],
            name,
            ("alkali", "iron", "magnesium"),
        )
        for (name, draws), colour in zip(models.items(), (OTHER, SYMMETRIC), strict=True)
    ]
    alt = (
        "The lavas lie along a narrow arc in the triangle. Dirichlet draws form a round cloud that "
        "misses its shape. Draws that are Gaussian in the log ratios follow the arc."
    )
    return w.still(panels, alt)


def slice_scene(r12: float) -> w.Scene:
    turn, r = np.linspace(0, 2 * np.pi, 121), np.sin(np.linspace(-np.pi / 2, np.pi / 2, 61))
    # On the edge the three vectors lie in one plane, so the angles between them add up.
    across, up = np.cos(turn), np.cos(turn - np.arccos(r12))
    valid = w.Panel(
        [
            w.Curve([-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1], 1, colour=w.GREY),
            w.Band(across[:61], up[:61], up[:59:-1], colour=SYMMETRIC, label="possible"),
            w.Curve(across, up, colour=SYMMETRIC),
        ],
        w.Axis("r₁₃", -1.05, 1.05),
        w.Axis("r₂₃", -1.05, 1.05),
        square=True,
    )
    *curve, here = 100 * np.pi / 4 * np.sqrt(1 - np.append(r, r12) ** 2)
    room = w.Panel(
        [w.Curve(r, curve, colour=w.GREY), w.Points(r12, here, 5, colour=SYMMETRIC)],
        w.Axis("r₁₂", -1.05, 1.05),
        w.Axis("share of the square (%)", -3, 100),
        square=True,
    )
    readout = f"With r₁₂ = {w.number(r12)}, the possible pairs fill {here:.0f}% of the square."
    return w.Scene([valid, room], readout)


def slice_widget() -> w.Widget:
    controls = {"r12": w.Slider("Correlation r₁₂", np.linspace(-1, 1, 41).round(2), start=0.6)}
    alt = (
        "With the first correlation at 0.6, the other two must lie in an ellipse along the "
        "diagonal of their square. It fills 63% of the square."
    )
    return w.Widget("shares-slice", "Room for the other two", slice_scene, controls, alt)


def valid_share(d: int) -> float:
    """The flat prior's density is one over the volume of the valid matrices."""
    entries = d * (d - 1) // 2
    return float(1 / pl.correlations(d).pdf(np.zeros(entries)) / 2**entries)


def variables_scene(d: int) -> w.Scene:
    sizes = range(2, d + 1)
    shares = [valid_share(size) for size in sizes]
    marked = powers_of_ten(range(-24, 1, 6))
    survivors = w.Panel(
        [w.Curve(sizes, shares, colour=w.GREY), w.Points(d, shares[-1], 5, colour=SYMMETRIC)],
        w.Axis("variables d", 1.5, MOST_VARIABLES + 0.5),
        w.Axis("share that is valid", 1e-24, 10, log=True, ticks=marked),
    )
    draws = pl.correlations(d).sample(10_000, rng=d)
    density, edges = np.histogram(next(iter(draws.values())), 20, (-1, 1), density=True)
    r = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 121))
    exact = (1 - r**2) ** (d / 2 - 1)
    marginal = w.Panel(
        [
            w.Bars(edges[:-1] + 0.05, density, 0.09, colour=SYMMETRIC, opacity=0.7, label="drawn"),
            w.Curve(r, exact / np.trapezoid(exact, r), label="exact"),
        ],
        w.Axis("r₁₂ in the valid matrices", -1, 1),
        w.Axis("density", 0, 1.5),
    )
    share = shares[-1]
    kept = w.percent(share) if share > 0.01 else f"1 in {w.number(1 / share, 2)}"
    readout = (
        f"With {d} variables, the share of matrices that are valid is {kept}. Among those, each "
        f"correlation has a standard deviation of {(d + 1) ** -0.5:.2f}."
    )
    return w.Scene([survivors, marginal], readout)


def variables_widget() -> w.Widget:
    controls = {"d": w.Slider("Variables d", range(2, MOST_VARIABLES + 1), start=3)}
    alt = (
        "With three variables, 62% of the matrices of flat correlations are valid. Among those, "
        "each correlation follows a semicircle."
    )
    return w.Widget("shares-valid", "The valid matrices", variables_scene, controls, alt)
