"""Figures and widgets for chapter 14, on improper priors and the range of a prior."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

import priorlab as pl
from priorlab import widgets as w
from priorlab.helpers.colours import FLAT, SCALE
from priorlab.helpers.ticks import powers_of_ten

HALF_WIDTHS = np.logspace(0, 4, 41)
# Signals from 10⁻²⁰ to 100. Below 0.001 the likelihood is level, so a few points will do.
LOG_SIGNALS = np.append(np.arange(-20, -3, 0.5), np.arange(-150, 101) / 50)
SIGNALS = 10**LOG_SIGNALS


def posterior_of_shift(d: float, half_width: float | np.ndarray) -> pl.Prior:
    """The likelihood, a unit Gaussian about d, cut off at the ends of the flat prior."""
    return pl.truncated(pl.Normal(d, 1), -half_width, half_width)


def bayes_factor(d: float, half_width: float | np.ndarray) -> Any:
    """The evidence for a shift, flat on ±half_width, over the evidence for none."""
    # By Bayes' theorem, this is the prior density over the posterior density at a shift of zero.
    return 1 / (2 * half_width) / posterior_of_shift(d, half_width).pdf(0)


def interval(d: float, half_width: float | np.ndarray) -> list[Any]:
    """The two ends of the central 95% credible interval for the shift."""
    return [posterior_of_shift(d, half_width).ppf(u) for u in (0.025, 0.975)]


def range_scene(half_width: float, d: float) -> w.Scene:
    mu = np.linspace(max(-half_width, -4), min(half_width, 9), 131)
    density = np.asarray(posterior_of_shift(d, half_width).pdf(mu))
    low, high = interval(d, half_width)
    lows, highs = interval(d, HALF_WIDTHS)
    factor = float(bayes_factor(d, half_width))
    ticks = [(1, "1"), (100, "100"), (1e4, "10⁴")]
    widths = w.Axis("half-width L (kHz)", 0.8, 2e4, log=True, ticks=ticks)
    everywhere = np.linspace(-4, 9, 131)
    posterior = w.Panel(
        [
            w.Band(mu, density, colour=FLAT, opacity=0.5, label="this range"),
            w.Curve(
                everywhere, pl.Normal(d, 1).pdf(everywhere), 1.5, dashed=True, label="no bounds"
            ),
        ],
        w.Axis("shift μ (kHz)", -4, 9),
        w.Axis("probability density", 0, max(0.8, 1.05 * density.max())),
        "Posterior",
    )
    intervals = w.Panel(
        [
            w.Band(HALF_WIDTHS, highs, lows, colour=FLAT, label="every range"),
            w.Curve([half_width] * 2, [low, high], 3, label="this range"),
        ],
        widths,
        w.Axis("shift μ (kHz)", -2.5, 7.5),
        "95% interval",
    )
    factors = w.Panel(
        [
            w.Rule(y=1, colour=w.GREY, label="B = 1"),
            w.Curve(HALF_WIDTHS, bayes_factor(d, HALF_WIDTHS), 2.5, colour=FLAT),
            w.Points(half_width, factor, 4.5, label="this range"),
        ],
        widths,
        w.Axis("B, for a shift", 5e-5, 1e5, log=True, ticks=powers_of_ten([-3, -1, 1, 3])),
        "Bayes factor",
    )
    readout = (
        f"The 95% interval is {low:.2f} to {high:.2f} kHz. The Bayes factor is "
        f"{w.number(factor)}, which favours {'a shift' if factor > 1 else 'no shift'}."
    )
    return w.Scene([posterior, intervals, factors], readout.replace("-", "−"))


def range_widget() -> w.Widget:
    controls = {
        "half_width": w.Slider("Half-width L (kHz)", HALF_WIDTHS, start=3.16),
        "d": w.Slider("Measured shift d (kHz)", np.arange(21) / 4, start=3),
    }
    alt = (
        "A narrow range cuts off the posterior for a shift measured as 3 kHz. As the range widens, "
        "the credible interval soon stops changing, but the Bayes factor falls without limit."
    )
    return w.Widget("improper-range", "Widen the range", range_scene, controls, alt)


@cache
def counting_likelihood(counts: int, background: float) -> tuple[np.ndarray, np.ndarray]:
    """At each of SIGNALS, the likelihood up to a constant, and its integral in log₁₀ s above."""
    from scipy.integrate import cumulative_trapezoid

    likelihood = (SIGNALS + background) ** counts * np.exp(-SIGNALS)
    above = cumulative_trapezoid(likelihood[::-1], -LOG_SIGNALS[::-1], initial=0)[::-1]
    return likelihood, above


def floor_scene(floor: float, counts: int, background: float) -> w.Scene:
    likelihood, above = counting_likelihood(counts, background)
    total, above_one, least = np.interp(np.log10([floor, 1, 0.1]), LOG_SIGNALS, above)
    allowed, floors = 0.999 * floor < SIGNALS, LOG_SIGNALS <= -1
    signal = w.Axis("signal s", 3e-21, 100, log=True, ticks=powers_of_ten(range(-20, 1, 5)))
    posterior = w.Panel(
        [
            w.Band(SIGNALS[allowed], likelihood[allowed] / total, colour=SCALE, opacity=0.6),
            w.Rule(x=floor, label="lower bound a"),
            w.Rule(x=1, colour=w.GREY, dashed=False, label="s = 1"),
        ],
        signal,
        w.Axis("probability per decade", 0, 1.05 * likelihood.max() / least),
        "Posterior",
    )
    conclusion = w.Panel(
        [
            w.Curve(SIGNALS[floors], above_one / above[floors], 2.5, colour=SCALE),
            w.Points(floor, above_one / total, 4.5, label="this bound"),
        ],
        w.Axis("lower bound a", 3e-21, 1, log=True, ticks=signal.ticks),
        w.Axis("probability that s > 1", 0, 1.04),
        "The conclusion",
    )
    share = "over 99%" if above_one / total > 0.99 else w.percent(above_one / total, 1)
    readout = f"With the lower bound at {w.number(floor)}, the probability that s > 1 is {share}."
    return w.Scene([posterior, conclusion], readout)


def floor_widget() -> w.Widget:
    controls = {
        "floor": w.Slider("Lower bound a", np.logspace(-20, -1, 20), start=1e-6),
        "counts": w.Slider("Counts n", range(16), start=8),
        "background": w.Choice("Background b", {"3": 3, "none": 0}),
    }
    alt = (
        "On a log axis, the posterior for a signal has a peak near 5 and a low shelf that runs "
        "down to the lower bound. The lower that bound, the less probable a signal above 1."
    )
    return w.Widget("improper-floor", "Lower the lower bound", floor_scene, controls, alt)


def predictive_figure(tolls: Mapping[str, np.ndarray]) -> w.Picture:
    """Histograms of simulated death tolls, with one bar for zero and one for each decade."""
    decades = len(str(int(max(np.max(toll) for toll in tolls.values()))))
    edges = np.append(0, 10.0 ** np.arange(decades + 1))
    shares = {name: np.histogram(toll, edges)[0] / len(toll) for name, toll in tolls.items()}
    powers = range(1, decades + 1, 1 + decades // 4)
    ticks = [(-0.7, "0"), *((power, w.number(10.0**power)) for power in powers)]
    across = w.Axis("simulated deaths", -1.5, decades, ticks=ticks)
    up = w.Axis("share of simulations", 0, 1.1 * np.max(list(shares.values())))
    centres = np.append(-0.7, np.arange(decades) + 0.5)
    panels = [
        w.Panel(
            [w.Bars(centres, share, 0.9, colour=FLAT if "flat" in name else SCALE)],
            across,
            up,
            name,
        )
        for name, share in shares.items()
    ]
    spans = (
        f"For {name}, nine in ten lie between {np.quantile(toll, 0.05):,.0f} and "
        f"{np.quantile(toll, 0.95):,.0f}."
        for name, toll in tolls.items()
    )
    return w.still(panels, f"Death tolls that each prior predicts. {' '.join(spans)}")
