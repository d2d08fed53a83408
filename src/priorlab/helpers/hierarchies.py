"""Figures and widgets for chapter 17, on exchangeability and hierarchies."""

from collections.abc import Callable

import numpy as np

from priorlab import data
from priorlab import widgets as w
from priorlab.helpers.colours import FLAT, OTHER, SCALE, SYMMETRIC
from priorlab.helpers.ticks import powers_of_ten

URNS, URNS_SHOWN, DRAWS = 2000, 30, 1000
LARGEST_TAU = 1e5  # far enough out that the flat prior's posterior has no tail left
TauPrior = tuple[Callable[[np.ndarray], np.ndarray], str]
TAU_PRIORS: dict[str, TauPrior] = {
    "1/τ": (lambda tau: 1 / tau, SCALE),
    "inverse gamma": (lambda tau: tau**-1.002 * np.exp(-0.001 / tau**2), OTHER),
    "half-Cauchy, scale 5": (lambda tau: 1 / (5**2 + tau**2), SYMMETRIC),
    "half-Cauchy, scale 25": (lambda tau: 1 / (25**2 + tau**2), SYMMETRIC),
    "flat": (np.ones_like, FLAT),
}


def urn_scene(alpha: float) -> w.Scene:
    from scipy import stats

    reds, paths = np.zeros(URNS), []
    for drawn, luck in enumerate(np.random.default_rng(17).random((DRAWS, URNS))):
        chance = (alpha + reds) / (2 * alpha + drawn)
        paths.append(chance[:URNS_SHOWN])
        reds += luck < chance
    shown = np.unique(np.geomspace(1, DRAWS, 60).round().astype(int))
    curves = [
        w.Curve(shown, path, 1.2, colour=OTHER, opacity=0.7)
        for path in np.array(paths)[shown - 1].T
    ]
    history = w.Panel(
        curves,
        w.Axis("draw", 1, DRAWS, log=True),
        w.Axis("probability of red", 0, 1),
        f"{URNS_SHOWN} urns",
    )
    counts, edges = np.histogram(chance, 20, (0, 1))
    middles, limit = edges[:-1] + 0.025, np.diff(stats.beta.cdf(edges, alpha, alpha))
    ends = w.Panel(
        [
            w.Bars(middles, counts / URNS, 0.045, colour=OTHER, opacity=0.7, label="counted"),
            w.Points(middles, limit, 3, label="beta distribution"),
        ],
        w.Axis("probability of red at the end", 0, 1),
        w.Axis("share of the urns", 0, 0.42),
        f"Where {URNS:,} urns end",
    )
    readout = (
        f"{w.percent((abs(chance - 0.5) < 0.1).mean())} of the urns end between 0.4 and 0.6. "
        f"Any two draws match with probability {(alpha + 1) / (2 * alpha + 1):.2f}."
    )
    return w.Scene([history, ends], readout)


def urn_widget() -> w.Widget:
    weights = (0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10, 15, 20)
    controls = {"alpha": w.Slider("Starting weight α", weights, start=10)}
    alt = (
        "Thirty urns start with ten balls of each colour. In each, the probability of red wanders "
        "and then settles, at values that form a bell about one half."
    )
    return w.Widget("hierarchies-urn", "Pólya's urn", urn_scene, controls, alt)


def funnel_figure(theta: np.ndarray, tau: np.ndarray) -> w.Picture:
    """Draws of one effect against the spread τ, before and after dividing by it."""
    spread = w.Axis("spread τ", 0.005, 200, log=True)
    panels = [
        w.Panel([w.Points(x, tau, 1.3, colour=OTHER)], w.Axis(label, -end, end), spread, title)
        for x, label, end, title in [
            (theta, "effect θ₁", 20, "Centred"),
            (theta / tau, "z₁ = (θ₁ − μ)/τ", 4, "Non-centred"),
        ]
    ]
    alt = (
        "Draws of an effect against τ form a funnel, wide at large τ and needle-thin at small τ. "
        "Divided by τ, the same draws form a plain oval."
    )
    return w.still(panels, alt)


def given_tau(tau: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each τ: the likelihood, and the posterior means and variances of the eight effects."""
    schools = data.eight_schools()
    y, noise = schools["effect"], schools["standard_error"] ** 2
    v = noise + tau[:, None] ** 2
    V = 1 / np.sum(1 / v, axis=1, keepdims=True)
    m = V * np.sum(y / v, axis=1, keepdims=True)
    likelihood = np.sqrt(V[:, 0]) * np.prod(v**-0.5 * np.exp(-((y - m) ** 2) / (2 * v)), axis=1)
    pooled = noise / v
    return likelihood, y + pooled * (m - y), (1 - pooled) * noise + pooled**2 * V


def schools_panel(means: np.ndarray, sds: np.ndarray, colour: str) -> w.Panel:
    schools = data.eight_schools()
    marks: list[w.Mark] = []
    for x, y, error, shade, label in [
        (np.arange(8) - 0.17, schools["effect"], schools["standard_error"], w.GREY, "measured"),
        (np.arange(8) + 0.17, means, sds, colour, "posterior"),
    ]:
        marks.append(w.Segments(x, y - error, x, y + error, 2, colour=shade))
        marks.append(w.Points(x, y, 4 if label == "posterior" else 2.5, colour=shade, label=label))
    names = list(enumerate(schools["school"].tolist()))
    return w.Panel(
        marks, w.Axis("school", -0.7, 7.7, ticks=names), w.Axis("effect (points)", -22, 46)
    )


def spread_scene(tau: float) -> w.Scene:
    taus = np.arange(30, tau - 0.25, -0.5)  # drawn as far as the reader has come, and no further
    likelihood, means, variances = given_tau(taus)
    curve = likelihood / given_tau(np.zeros(1))[0]
    mean, sd = means[-1], np.sqrt(variances[-1])
    support = w.Panel(
        [w.Curve(taus, curve, colour=w.GREY), w.Points(tau, curve[-1], 5, colour=SYMMETRIC)],
        w.Axis("spread τ (points)", -1, 31),
        w.Axis("likelihood, over its peak", -0.03, 1.1),
    )
    readout = (
        f"If τ = {tau:g}, school A's effect is {mean[0]:.1f} ± {sd[0]:.1f} and school C's is "
        f"{w.number(round(mean[2], 1))} ± {sd[2]:.1f}."
    )
    return w.Scene([schools_panel(mean, sd, SYMMETRIC), support], readout)


def spread_widget() -> w.Widget:
    controls = {"tau": w.Slider("Spread τ", range(31), start=15)}
    alt = (
        "With τ = 15, each school is pulled part of the way from its measurement to the mean. The "
        "likelihood has been rising as τ falls from 30, and has reached 15% of its peak."
    )
    return w.Widget("hierarchies-spread", "If we knew the spread", spread_scene, controls, alt)


def posterior(prior: TauPrior, floor: float) -> tuple[np.ndarray, ...]:
    """Values of τ even in ln τ, the probability of each, and the effects' means and widths."""
    edges = np.geomspace(floor, LARGEST_TAU, 2001)
    tau = np.sqrt(edges[1:] * edges[:-1])
    likelihood, means, variances = given_tau(tau)
    weights = tau * prior[0](tau) * likelihood
    weights /= weights.sum()
    mean = weights @ means
    return tau, weights, mean, np.sqrt(weights @ (variances + (means - mean) ** 2))


def pooling_scene(prior: TauPrior, floor: float) -> w.Scene:
    tau, weights, mean, sd = posterior(prior, floor)
    median = np.interp(0.5, np.cumsum(weights) - weights / 2, tau)
    x, density = tau[::8], weights[::8] / np.log10(tau[1] / tau[0])
    marked = powers_of_ten([-12, -9, -6, -3, 0, 2])
    spread = w.Panel(
        [
            w.Band(x, density, colour=prior[1], opacity=0.5, label="posterior"),
            w.Rule(x=floor, label="lower bound"),
        ],
        w.Axis("spread τ (points)", 3e-13, 300, log=True, ticks=marked),
        w.Axis("probability per decade", 0, 1.4),
    )
    readout = (
        f"The median of τ is {w.number(median, 2)}. "
        f"School A's effect is {mean[0]:.1f} ± {sd[0]:.1f}."
    )
    return w.Scene([spread, schools_panel(mean, sd, prior[1])], readout)


def pooling_widget() -> w.Widget:
    controls = {
        "prior": w.Choice("Prior on τ", TAU_PRIORS),
        "floor": w.Slider("Lower bound on τ", 10.0 ** np.arange(-12, 1), start=0.1),
    }
    alt = (
        "Under 1/τ, the posterior of τ is a level shelf from the lower bound of 0.1 up to about 5. "
        "All eight schools are pulled close to an effect of 8 points."
    )
    return w.Widget("hierarchies-pooling", "The prior on the spread", pooling_scene, controls, alt)
