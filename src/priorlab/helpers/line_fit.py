"""Figures and widgets for chapter 10, on fitting a line. The statistics is in `analysis`."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorlab import data as tables
from priorlab import widgets as w
from priorlab.analysis.line_likelihoods import ARC, FLAT_X, PROFILE, Y_ONLY
from priorlab.analysis.line_posterior import LAW, LineFit, fit
from priorlab.analysis.measurements import Measurements, measurements
from priorlab.plotting import line_panels as panels
from priorlab.plotting.colours import FLAT, OTHER, SCALE, SYMMETRIC

__all__ = ["figure", "fit", "fit_widget", "hubble_fans", "swap_widget"]

COLOURS = {"flat": FLAT, "1/|slope|": SCALE, LAW: SYMMETRIC, "|slope|^(-3/2)": OTHER}
PRIORS = {"flat": "flat", "1/|θ₁|": "1/|slope|", LAW: LAW, "|θ₁|^(−3/2)": "|slope|^(-3/2)"}
HUBBLE_LABELS = ("distance (Mpc)", "velocity (km/s)")
HUBBLE_SIZES = (1, 100_000)
_HUBBLE_AXES = [
    w.Axis("slope (km/s/Mpc)", -306, 1494),  # so that one bin is centred on zero
    w.Axis("posterior density", 0, 0.007, ticks=[]),
]


@cache
def hubble() -> Measurements:
    table = tables.hubble()
    return measurements(table["distance_mpc"], table["velocity_km_s"])


@cache
def pearson_york() -> Measurements:
    table = tables.pearson_york()
    return measurements(
        table["x"], table["y"], table["weight_y"] ** -0.5, table["weight_x"] ** -0.5
    )


@lru_cache(maxsize=1024)
def _cached_fit(
    data: Measurements, swap: bool, prior: str, k: Any, name: Any, sizes: Any
) -> LineFit:
    # Through `fit`, which checks the columns again: a subset or a swap may have spoiled them.
    if not swap:
        return fit(**vars(data), prior=prior, k=k, likelihood=name, sizes=sizes)
    reciprocals = (1 / sizes[1], 1 / sizes[0] if sizes[0] else np.inf)
    columns = vars(data.swapped())
    return fit(**columns, prior=prior, k=k and 1 / k, likelihood=name, sizes=reciprocals).inverted()


def one_way(
    data: Measurements,
    swap: bool,
    prior: str,
    k: float,
    name: str | None,
    sizes: tuple[float, float],
) -> LineFit:
    """Fit y on x; or follow the same recipe with the columns exchanged, and convert back."""
    return _cached_fit(data, swap, prior, k if prior == LAW or name == ARC else None, name, sizes)


def _round_numbers(low: float, high: float) -> list[float]:
    """The numbers 1, 2 and 5 times a power of ten that lie in a range."""
    decades = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    values = [float(f"{digit}e{decade}") for decade in decades for digit in (1, 2, 5)]
    return [value for value in values if low <= value <= high]


def fit_widget(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    y_error: ArrayLike | None = None,
    x_error: ArrayLike | None = None,
) -> w.Widget:
    """Fit Hubble's nebulae, or your own data: ``line_fit.fit_widget(x, y, y_error)``."""
    own = any(column is not None for column in (x, y, y_error, x_error))
    everything = measurements(x, y, y_error, x_error) if own else hubble()
    fit(**vars(everything))  # refuses at once what cannot be fitted
    total, diagonal = len(everything.x), everything.diagonal
    sizes = (diagonal / 1000, diagonal * 1000) if own else HUBBLE_SIZES
    axes = panels.data_axes(everything, ("x", "y") if own else HUBBLE_LABELS)
    order = np.random.default_rng(3).permutation(total)
    counts = np.unique(np.linspace(min(4, total), total, 11).round().astype(int))
    subsets = {count: everything.rows(np.sort(order[:count])) for count in counts}
    names = ("y on x", "x on y") if own else ("velocity on distance", "distance on velocity")

    def attempt(data: Measurements, swap: bool, prior: str, k: float) -> tuple[Any, str]:
        needs_bounds = prior != LAW and (prior != "flat" or data.x_error is not None)
        try:
            result = one_way(data, swap, prior, k, None, sizes if needs_bounds else (0, np.inf))
        except ValueError as error:
            return None, f"no fit. {error}".removesuffix(".")
        return result, result.summary

    def scene(prior: str, k: float, count: int, swap: bool) -> w.Scene:
        data, colour = subsets[count], COLOURS[prior]
        (chosen, said), (other, also) = (attempt(data, way, prior, k) for way in (swap, not swap))
        shown = [
            panels.fan_panel(data, chosen, axes, colour, "Lines from the posterior"),
            panels.slope_panel(
                {"this fit": chosen, "the other way": other}, colour, None if own else _HUBBLE_AXES
            ),
        ]
        return w.Scene(shown, f"Fitting {names[swap]}: {said}. The other way: {also}.")

    scales = sorted({1.0, *_round_numbers(diagonal / 5000, diagonal * 20)})
    controls = {
        "prior": w.Choice("Slope prior", PRIORS, start=LAW),
        "k": w.Slider("Slope scale k", scales, start=diagonal),
        "count": w.Slider("Points", counts, start=total, show=str),
        "swap": w.Choice("Fit", {names[0]: False, f"{names[1]} (swapped)": True}),
    }
    alt = (
        "The data under a fan of lines drawn from the posterior, beside the posterior of the "
        "slope. A dashed curve shows the posterior that results when the axes are swapped."
    )
    name = "line-fit-own" if own else "line-fit-priors"
    return w.Widget(name, "One data set, many posteriors", scene, controls, alt)


def swap_scene(likelihood: str, prior: str, k: float) -> w.Scene:
    data, colour = pearson_york(), COLOURS[prior]
    direct, swapped = (one_way(data, way, prior, k, likelihood, (0.1, 10)) for way in (False, True))
    tallest = 55 if likelihood == Y_ONLY else 15
    axes = [w.Axis("slope", -0.8, -0.25), w.Axis("posterior density", 0, tallest, ticks=[])]
    shown = [
        panels.fan_panel(data, direct, panels.data_axes(data, "xy"), colour, "Lines from y on x"),
        panels.slope_panel({"y on x": direct, "x on y": swapped}, colour, axes),
    ]
    shares = np.arange(0.1, 1, 0.1)
    agree = np.allclose(direct.quantile(shares), swapped.quantile(shares), rtol=1e-7, atol=0)
    medians = [f"{result.median:.4f}".replace("-", "−") for result in (direct, swapped)]
    readout = (
        f"The two posteriors {'are the same' if agree else 'differ'}. The median slope is "
        f"{medians[0]} for y on x, and {medians[1]} for x on y."
    )
    return w.Scene(shown, readout, agree)


def swap_widget() -> w.Widget:
    """Fit the Pearson–York points both ways round, with each likelihood and prior."""
    likelihoods = {name: name for name in (Y_ONLY, FLAT_X, ARC, PROFILE)}
    controls = {
        "likelihood": w.Choice("Likelihood", likelihoods, start=FLAT_X),
        "prior": w.Choice("Slope prior", PRIORS, start=LAW),
        "k": w.Slider("Slope scale k", _round_numbers(0.01, 100), start=1),
    }
    alt = (
        "Ten points with error bars on both axes, under a fan of falling lines. Beside them, the "
        "posteriors of the slope from the two directions of fit are about one width apart."
    )
    return w.Widget("line-fit-swap", "Does the fit survive the swap?", swap_scene, controls, alt)


def hubble_fans(fits: Mapping[str, LineFit], alt: str) -> w.Picture:
    """One fan over Hubble's nebulae for each fit. A title starts with the name of its prior."""
    axes = panels.data_axes(hubble(), HUBBLE_LABELS)
    fans = [
        panels.fan_panel(hubble(), result, axes, COLOURS[title.split(",")[0]], title)
        for title, result in fits.items()
    ]
    return w.still(fans, alt)


def figure(result: LineFit, x_label: str = "x", y_label: str = "y") -> w.Picture:
    """The data of a fit under its fan of lines, beside the posterior of the slope."""
    data = result.likelihood.data
    if result.is_inverted:
        data = Measurements(data.y, data.x, data.x_error, data.y_error)
    axes = panels.data_axes(data, (x_label, y_label))
    shown = [
        panels.fan_panel(data, result, axes, w.GREY, "Lines from the posterior"),
        panels.slope_panel({"": result}, w.GREY),
    ]
    return w.still(shown, f"The data under lines drawn from the posterior: {result.summary}.")
