"""Widgets for chapter 13, on maximum entropy."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations

import numpy as np

import priorlab as pl
from priorlab import data
from priorlab import widgets as w
from priorlab.helpers.colours import FLAT, OTHER, SCALE, SYMMETRIC
from priorlab.helpers.ticks import face_axis

FACES = np.arange(1, 7)
DIE_MEANS = np.arange(11, 60) / 10


@cache
def possible_dice() -> w.Band:
    """The range of entropy at each mean. It is least for a die that shows only two faces."""
    from scipy.special import entr

    means = np.linspace(1, 6, 101)
    most = [pl.maximum_entropy(outcomes=FACES, mean=mean).entropy for mean in means]
    shares = np.array([(means - low) / (high - low) for low, high in combinations(FACES, 2)])
    least = np.where((shares >= 0) & (shares <= 1), entr(shares) + entr(1 - shares), np.inf).min(0)
    return w.Band(means, most, least, colour=w.GREY, label="all possible dice")


def die_scene(mean: float) -> w.Scene:
    die = pl.maximum_entropy(outcomes=FACES, mean=mean)
    bars = w.Panel(
        [
            w.Bars(FACES, die.probabilities, colour=SYMMETRIC, label="maximum entropy"),
            w.Rule(y=1 / 6, label="fair die"),
        ],
        face_axis(),
        w.Axis("probability", 0, 1),
    )
    curve = w.Panel(
        [
            possible_dice(),
            w.Points(mean, die.entropy, 5, colour=SYMMETRIC, label="this die"),
        ],
        w.Axis("mean score", 1, 6),
        w.Axis("entropy H", 0, 2),
    )
    beta = round(die.multipliers[0], 6)
    readout = (
        f"Each face is {np.exp(beta):.2f} times as probable as the one before "
        f"(β = {w.number(beta)}). A six has probability {w.number(die.pmf(6))}, "
        f"and H = {die.entropy:.3f}."
    )
    return w.Scene([bars, curve], readout)


def die_widget() -> w.Widget:
    controls = {"mean": w.Slider("Mean score", DIE_MEANS, start=4.5)}
    alt = (
        "For a mean of 4.5 the probabilities rise geometrically from 0.054 for a one to 0.347 for "
        "a six. This die lies on the upper edge of the region of possible means and entropies."
    )
    return w.Widget("maxent-die", "Drag the mean", die_scene, controls, alt)


RANGE = (0.1, 10.0)
MEASURES = {
    "flat in x": (pl.Uniform(*RANGE), FLAT),
    "flat in ln x": (pl.LogUniform(*RANGE), SCALE),
    "flat in 1/x": (pl.PowerLaw(-2, *RANGE), OTHER),
}


def measure_scene(choice: tuple[pl.Prior, str], mean: float) -> w.Scene:
    measure, colour = choice
    prior = pl.maximum_entropy(support=RANGE, mean=mean, measure=measure)
    x = np.geomspace(*RANGE, 200)

    def both(width: np.ndarray | float) -> list[w.Mark]:
        return [
            w.Curve(x, width * prior.pdf(x), width=3, colour=colour, label="maximum entropy"),
            w.Curve(x, width * measure.pdf(x), width=1.6, dashed=True, label="measure"),
            w.Rule(x=mean, colour=w.GREY, dashed=False, label="mean"),
        ]

    panels = [
        w.Panel(both(1), w.Axis("x", 0, 10), w.Axis("probability per unit x", 0, 1), "Linear view"),
        w.Panel(
            both(x),
            w.Axis("x", *RANGE, log=True),
            w.Axis("probability per unit ln x", 0, 1.5),
            "Log view",
        ),
    ]
    readout = (
        f"β = {w.number(prior.multipliers[0], 2)}. The median is {w.number(prior.ppf(0.5), 2)}, "
        f"and x is below 1 with probability {w.percent(prior.cdf(1))}."
    )
    return w.Scene(panels, readout)


def measure_widget() -> w.Widget:
    controls = {
        "choice": w.Choice("Measure", MEASURES),
        "mean": w.Slider("Mean of x", np.arange(2, 23) / 4, start=3),
    }
    alt = (
        "With a flat measure from 0.1 to 10 and a mean of 3, the density of maximum entropy is a "
        "falling exponential."
    )
    return w.Widget("maxent-measure", "One mean, three measures", measure_scene, controls, alt)


Function = Callable[[np.ndarray], np.ndarray]


def score(face: np.ndarray) -> np.ndarray:
    return face


def three_or_four(face: np.ndarray) -> np.ndarray:
    return np.isin(face, [3, 4])


CONSTRAINTS: dict[str, Sequence[Function]] = {
    "none": [],
    "mean score": [score],
    "share of threes and fours": [three_or_four],
    "both": [score, three_or_four],
}


def wolf_scene(counts: np.ndarray, functions: Sequence[Function]) -> w.Scene:
    averages = [(f, np.average(f(FACES), weights=counts)) for f in functions]
    expected = counts.sum() * pl.maximum_entropy(averages, outcomes=FACES).probabilities
    misses = (counts - expected) / np.sqrt(expected)
    fair = counts.mean()
    fit = w.Panel(
        [
            w.Bars(FACES, expected, base=fair, colour=SYMMETRIC, opacity=0.7, label="expected"),
            w.Rule(y=fair, label="fair die"),
            w.Points(FACES, counts, 4, label="counted"),
        ],
        face_axis(),
        w.Axis("throws", 2700, 4000),
    )
    residuals = w.Panel(
        [
            w.Band([0.4, 6.6], 2, -2, colour=w.GREY, label="usual range of chance"),
            w.Bars(FACES, misses, width=0.3),
        ],
        face_axis(),
        w.Axis("excess / √expected", -11, 11),
    )
    freedom = 5 - len(functions)
    readout = (
        f"χ² = {misses @ misses:.1f}. If nothing else were at work, it would be about {freedom}."
    )
    return w.Scene([fit, residuals], readout)


def wolf_widget() -> w.Widget:
    dice = data.wolf_dice()
    controls = {
        "counts": w.Choice("Die", {"white": dice["white"], "red": dice["red"]}),
        "functions": w.Choice("Constraints", CONSTRAINTS, start="mean score"),
    }
    alt = (
        "Given only the mean of Wolf's white die, maximum entropy expects a steady rise from one "
        "to six. The counts have a deep dip at three and four, which it misses."
    )
    return w.Widget("maxent-wolf", "Wolf's dice", wolf_scene, controls, alt)
