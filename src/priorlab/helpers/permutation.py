"""Figures and widgets for chapter 1, on relabelling the faces of dice."""

from collections.abc import Sequence

import numpy as np

import priorlab as pl
from priorlab import data
from priorlab import widgets as w
from priorlab.helpers.colours import GOLD, OTHER, SKY, SYMMETRIC
from priorlab.helpers.ticks import face_axis, ticks_at
from priorlab.helpers.verdicts import verdict_scene

FACES = np.arange(1, 7)
TOTALS = FACES[:, None] + FACES
# A face's spots, as places on a grid of three by three that is numbered row by row.
SPOTS = {1: "4", 2: "08", 3: "048", 4: "0268", 5: "02468", 6: "023568"}

# Each entry lists the sets of faces that the load might favour. All are equally probable.
LOADINGS = {"the 6": [[6]], "the 1 and the 6": [[1, 6]], "one face, unknown": FACES[:, None]}
RELABELLINGS = {
    "swap 1 and 6": [6, 2, 3, 4, 5, 1],
    "swap 2 and 3": [1, 3, 2, 4, 5, 6],
    "swap opposite faces": [6, 5, 4, 3, 2, 1],
    "add 1, and 6 becomes 1": [2, 3, 4, 5, 6, 1],
}
# The probabilities of the 36 pairs, if a total or an unordered pair shares its own out evenly.
WAYS_TO_COUNT = {
    "the 11 totals": 1 / (11 * (6 - abs(TOTALS - 7))),
    "the 21 colourless pairs": (1 + np.eye(6)) / 42,
    "the 36 pairs": np.full((6, 6), 1 / 36),
}


def orbits(*relabellings: Sequence[int]) -> list[list[int]]:
    """The sets of outcomes, numbered from 1, that the relabellings carry into one another."""
    orders = [pl.Permutation(labels).order for labels in relabellings]
    if len({len(order) for order in orders}) != 1:
        raise ValueError("Give one or more relabellings, all of the same number of outcomes.")
    orbit = np.arange(len(orders[0]))
    for order in orders:
        for outcome, image in enumerate(order):
            first, second = sorted(orbit[[outcome, image]])
            orbit[orbit == second] = first
    return [(np.flatnonzero(orbit == first) + 1).tolist() for first in np.unique(orbit)]


def spots(face: int) -> np.ndarray:
    """The two coordinates of a face's spots, on a square of side 1 centred on the origin."""
    return 0.27 * (np.array([divmod(int(place), 3) for place in SPOTS[face]]).T - 1)


def relabel_scene(favoured: Sequence[Sequence[int]], load: float, labels: list[int]) -> w.Scene:
    weights = np.array([np.where(np.isin(FACES, faces), load, 1) for faces in favoured])
    p = weights.sum(axis=0) / weights.sum()
    stickers = np.array(labels)
    dots = np.hstack([0.8 * spots(face) + [[face], [5]] for face in SPOTS])
    die = w.Panel(
        [
            w.Segments(FACES, 4.5, stickers, 2, width=1.5, colour=w.GREY),
            w.Bars(FACES, 5.4, base=4.6, colour=SKY, opacity=0.45, label="A reads the spots"),
            w.Points(dots[0], dots[1], 2.6),
            w.Bars(FACES, 1.9, base=1.1, colour=GOLD, opacity=0.45, label="B reads a sticker"),
            *(w.Label(face, 1.5, str(face)) for face in SPOTS),
        ],
        w.Axis("label", 0.3, 6.7, ticks=[]),
        w.Axis("observer", 0.05, 6.45, ticks=[(5, "A"), (1.5, "B")]),
        "Which face gets which sticker",
        square=True,
    )
    bars = w.Panel(
        [
            w.Bars(FACES - 0.2, p, 0.38, colour=SKY, label="A (left)"),
            w.Bars(FACES + 0.2, p[stickers - 1], 0.38, colour=GOLD, label="B (right)"),
            w.Rule(y=1 / 6, label="1/6"),
        ],
        face_axis("face, by its spots"),
        w.Axis("probability", 0, 0.65),
        "What each then believes",
        square=True,
    )
    return verdict_scene([die, bars], pl.check_invariance(p, pl.Permutation(labels)))


def relabel_widget() -> w.Widget:
    controls = {
        "favoured": w.Choice("The load favours", LOADINGS),
        "load": w.Slider("By a factor of", np.arange(5, 41) / 5, start=5),
        "labels": w.Choice("Relabelling", RELABELLINGS),
    }
    alt = (
        "Stickers swap the labels 1 and 6 on a die that favours its six. Observer A gives the face "
        "with six spots a probability of one half; B gives that to the face with one spot."
    )
    return w.Widget("permutation-relabel", "Load a die, relabel it", relabel_scene, controls, alt)


def brick_figure() -> w.Picture:
    depth = np.array([0.45, 0.35])
    outlines = np.array([[-1, 1, 1, -1, -1], [-1, -1, 1, 1, -1]]) / 2
    marks: list[w.Mark] = []
    for face, centre, edges, colour in (
        (2, (1, 0.5), [(2, 0), (0, 1)], SKY),
        (3, (1, 1) + depth / 2, [(2, 0), depth], SKY),
        (6, (2, 0.5) + depth / 2, [depth, (0, 1)], GOLD),
    ):
        frame, middle = np.array(edges).T, np.reshape(centre, (2, 1))
        (x, y), dots = frame @ outlines + middle, frame @ spots(face) + middle
        marks += [w.Band(x, y, colour=colour), w.Curve(x, y, 1.2), w.Points(dots[0], dots[1], 4)]
    marks += [w.Label(1, -0.2, "sides: 2, 3, 4, 5"), w.Label(2.3, -0.2, "ends: 1, 6")]
    brick = w.Panel(marks, w.Axis("", -0.2, 2.8), w.Axis("", -0.9, 2.1), square=True)
    line = w.Panel(
        [
            w.Curve([0, 0.5], [0.25, 0], 3, colour=SYMMETRIC, label="2a + 4b = 1"),
            w.Points(1 / 6, 1 / 6, 4),
            w.Label(0.185, 0.178, "a cube: a = b = 1/6", "left"),
        ],
        w.Axis("a, the probability of each end", 0, 0.52),
        w.Axis("b, the probability of each side", 0, 0.27),
        square=True,
    )
    alt = (
        "A brick with two square ends and four long sides. Beside it, the priors that its symmetry "
        "allows form a straight line, on which a cube's 1/6 is just one point."
    )
    picture = w.still([brick, line], alt)
    picture.figure.axes[0].set_axis_off()
    return picture


def pairs_scene(p: np.ndarray, total: int) -> w.Scene:
    holds = pl.check_invariance(p.ravel(), pl.Permutation(np.roll(range(36), 6).tolist())).holds
    red, white = np.meshgrid(FACES, FACES, indexing="ij")
    side, chosen = np.sqrt(10 * p), red + white == total
    totals = range(2, 13)
    by_total = np.bincount(TOTALS.ravel(), p.ravel())[2:]
    colour = SYMMETRIC if holds else OTHER

    def squares(where: np.ndarray, colour: str, opacity: float) -> w.Bars:
        top, base = (white + side / 2)[where], (white - side / 2)[where]
        return w.Bars(red[where], top, side[where], base, colour=colour, opacity=opacity)

    grid = w.Panel(
        [squares(~chosen, w.GREY, 0.4), squares(chosen, colour, 1)],
        face_axis("red die"),
        face_axis("white die"),
        "Pairs: area is probability",
        square=True,
    )
    bars = w.Panel(
        [
            w.Bars(totals, by_total, colour=w.GREY, opacity=0.4),
            w.Bars(total, by_total[total - 2], colour=colour),
        ],
        w.Axis("total", 1.3, 12.7, ticks=ticks_at(totals)),
        w.Axis("probability", 0, 0.18),
        "Totals",
        square=True,
    )
    readout = (
        f"{'Invariant' if holds else 'Not invariant'} when the red die alone is relabelled. "
        f"A total of {total} has probability {by_total[total - 2]:.3f}."
    )
    return w.Scene([grid, bars], readout, holds)


def pairs_widget() -> w.Widget:
    controls = {
        "p": w.Choice("Equally probable", WAYS_TO_COUNT),
        "total": w.Slider("Total", range(2, 13), start=7),
    }
    alt = (
        "The 36 pairs of two dice, drawn as squares. Making the 11 totals equally probable makes "
        "the squares for double one and double six six times the area of those that add up to 7."
    )
    return w.Widget("permutation-pairs", "Three ways to count two dice", pairs_scene, controls, alt)


def wolf_figure() -> w.Picture:
    expected, scatter = 20_000 / 6, np.sqrt(20_000 * 5 / 36)
    band = w.Band([0, 7], 2 * scatter, -2 * scatter, colour=w.GREY, label="fair die, ±2 s.d.")
    panels = [
        w.Panel(
            [band, w.Bars(FACES, data.wolf_dice()[die] - expected, 0.6, colour=OTHER)],
            face_axis(),
            w.Axis("count − 3,333", -650, 650),
            f"The {die} die",
        )
        for die in ("white", "red")
    ]
    alt = (
        "Wolf's counts, less what a fair die would give. Many lie far outside a fair die's "
        "scatter. Both dice fall short on 3 and 4, and the white die has a large excess of sixes."
    )
    return w.still(panels, alt)
