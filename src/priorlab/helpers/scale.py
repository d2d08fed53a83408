"""Figures and widgets for chapter 3, on scale invariance."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import priorlab as pl
from priorlab import data
from priorlab import widgets as w
from priorlab.helpers.candidates import Candidate, own_candidate
from priorlab.helpers.colours import FLAT, OTHER, SCALE
from priorlab.helpers.fans import even_shares
from priorlab.helpers.own import Range
from priorlab.helpers.ticks import ticks_at
from priorlab.helpers.verdicts import verdict_scene


def ripple(x: np.ndarray) -> np.ndarray:
    return (1 + 0.5 * np.sin(2 * np.pi * np.log2(x))) / x


RANGE = (0.1, 10.0)
CANDIDATES = {
    "flat": Candidate(lambda x: 1, RANGE, FLAT),
    "exponential, exp(−x/3)": Candidate(lambda x: np.exp(-x / 3), RANGE, OTHER),
    "1/√x": Candidate(lambda x: x**-0.5, RANGE, OTHER),
    "1/x": Candidate(lambda x: 1 / x, RANGE, SCALE),
    "1/x with a ripple": Candidate(ripple, RANGE, OTHER),
}


def check_scene(prior: Candidate, lam: float) -> w.Scene:
    remark, result = prior.remark, prior.check(pl.Scale(lam))
    low, high = prior.support
    x, p = prior.outline
    slopes = prior.quantiles(20)

    def both(of_a: np.ndarray, of_b: np.ndarray) -> list[w.Mark]:
        return [
            w.Curve(x, of_a, width=3.5, colour=prior.colour, label="A: p(x)"),
            w.Curve(x / lam, of_b, width=1.6, dashed=True, label="B: λ p(λx)"),
        ]

    linear = w.Panel(
        both(p, lam * p),
        w.Axis("x", 0, 1.2 * high),
        w.Axis("probability per unit x", 0, max(5 / (high - low), 1.5 * np.median(p))),
        "Linear view",
    )
    logarithmic = w.Panel(
        both(x * p, x * p),
        w.Axis("x", low / 5, 5 * high, log=True),
        w.Axis("probability per unit ln x", 0, 1.25 * (x * p).max()),
        "Log view",
    )
    fan = w.Panel(
        [
            w.Lines(0, slopes, width=2, colour=prior.colour, opacity=0.8, label="A"),
            w.Lines(0, slopes / lam, width=0.8, opacity=0.8, label="B"),
        ],
        w.Axis("run", 0, 1),
        w.Axis("rise", 0, np.sqrt(low * high)),
        "Lines of slope x",
        square=True,
    )
    return verdict_scene([linear, logarithmic, fan], result, remark)


def check_widget(density: Any = None, support: Range | None = None) -> w.Widget:
    """Rescale a prior by λ. To try your own: ``scale.check_widget(lambda x: x**-2)``."""
    own = {} if density is None else {"your density": own_candidate(density, support, RANGE, 0)}
    controls = {
        "prior": w.Choice("Prior", own | CANDIDATES),
        "lam": w.Slider("Scale factor λ", 2 ** np.linspace(-2, 2, 49), start=2),
    }
    alt = (
        "Two analysts apply one formula in units that differ by λ = 2. For a flat prior, B's "
        "density is twice as tall as A's and half as wide, and B's lines are half as steep."
    )
    if own:
        alt = "Your density and its rescaled copy, in linear and log views and as fans of lines."
        return w.Widget("scale-check-own", "Your density, two units", check_scene, controls, alt)
    return w.Widget("scale-check", "One formula, two units", check_scene, controls, alt)


def ripple_figure() -> w.Picture:
    x = np.geomspace(0.25, 16, 500)
    panels = [
        w.Panel(
            [
                w.Curve(x, x * ripple(x), width=3.5, colour=OTHER, label="p(x)"),
                w.Curve(x, x * lam * ripple(lam * x), width=1.6, dashed=True, label="λ p(λx)"),
            ],
            w.Axis("x", 0.25, 16, log=True, ticks=ticks_at(2.0 ** np.arange(-2, 5))),
            w.Axis("weight per unit ln x", 0, 1.8),
            f"λ = {lam}",
        )
        for lam in (2, 3)
    ]
    alt = "A wave on a log axis. Rescaled by 2 it falls on itself; rescaled by 3 it is out of step."
    return w.still(panels, alt)


def leading_figures(values: ArrayLike) -> np.ndarray:
    """Each value without its sign or power of ten: −0.0273 gives 2.73."""
    return np.array([float(f"{value:.12e}"[:14]) for value in np.abs(values)])


def digit_scene(table: np.ndarray, lam: float) -> w.Scene:
    figures = leading_figures(lam * table)
    digits = np.arange(1, 10)
    shares = np.bincount(figures.astype(int), minlength=10)[1:] / len(figures)
    benford = np.log10(1 + 1 / digits)
    marked = ticks_at([1, 2, 3, 4, 5, 6, 8, 10])
    strip = w.Panel(
        [
            w.Band([1, 2], 1, colour=SCALE, opacity=0.18, label="first digit 1"),
            w.Points(figures, even_shares(len(table)), 1.9, label="a value"),
        ],
        w.Axis("leading figures, on a log axis", 1, 10, log=True, ticks=marked),
        w.Axis("row of the table", 0, 1, ticks=[]),
    )
    bars = w.Panel(
        [
            w.Bars(digits, shares, colour=w.GREY, opacity=0.7, label="counted"),
            w.Points(digits, benford, 4, colour=SCALE, label="Benford's law"),
        ],
        w.Axis("first digit", 0.4, 9.6, ticks=ticks_at(range(1, 10))),
        w.Axis("share of the values", 0, 0.6 if np.ptp(np.log10(abs(table))) > 1 else 1.05),
    )
    readout = (
        f"{w.percent(shares[0])} of the {len(table)} values start with 1, and "
        f"{w.percent(shares[-1])} with 9. Benford's law expects {w.percent(benford[0])} and "
        f"{w.percent(benford[-1])}."
    )
    return w.Scene([strip, bars], readout)


def digits_widget() -> w.Widget:
    tables = {
        "physical constants": data.codata()["value"],
        "flat draws from 0 to 1000": pl.Uniform(0, 1000).sample(355, rng=3),
        "Michelson's speeds of light": data.michelson()["speed_km_s"],
    }
    controls = {
        "table": w.Choice("Values", tables),
        "lam": w.Slider("Unit smaller by λ", np.geomspace(1, 10, 41).round(2), start=2),
    }
    alt = (
        "The physical constants, doubled. Their leading figures are spread about evenly along a "
        "log axis, and the shares of the first digits fall from 1 to 9 much as Benford's law does."
    )
    return w.Widget("scale-digits", "First digits in any unit", digit_scene, controls, alt)
