"""Figures and widgets for chapter 15, on directions and rotations."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

import priorlab as pl
from priorlab import data
from priorlab import widgets as w
from priorlab.helpers.colours import FLAT, OTHER, SYMMETRIC
from priorlab.helpers.fans import even_shares
from priorlab.helpers.ticks import angle_axis, ticks_at

DOTS, COUNTED = 1400, 30_000  # how many directions are drawn on a globe, and how many are counted
VIEW = np.radians(40)  # how far the north pole leans away from the reader
CIRCLE = np.linspace(0, 2 * np.pi, 73)


def unit_vectors(longitude: ArrayLike, latitude: ArrayLike) -> np.ndarray:
    """The rows x, y and z of the directions with these angles, in radians."""
    ring = np.cos(latitude) * np.exp(1j * np.asarray(longitude))
    return np.array(np.broadcast_arrays(ring.real, ring.imag, np.sin(latitude)))


def tipped(vectors: np.ndarray, angle: float) -> np.ndarray:
    """The vectors after a turn about the x axis."""
    turned = (vectors[1] + 1j * vectors[2]) * np.exp(1j * angle)
    return np.array([vectors[0], turned.real, turned.imag])


def globe(vectors: np.ndarray, colour: str, title: str = "") -> w.Panel:
    """The near side of a globe, with its equator and the edge of its north polar cap."""
    x, y, near = tipped(vectors, -VIEW)
    marks: list[w.Mark] = [w.Points(x[near > 0], y[near > 0], 1.5, colour=colour)]
    marks.append(w.Curve(np.cos(CIRCLE), np.sin(CIRCLE), 1, colour=w.GREY))
    for latitude, label in ((np.pi / 3, "polar cap"), (0, "equator")):
        x, y, near = tipped(unit_vectors(CIRCLE, latitude), -VIEW)
        marks.append(w.Curve(x, np.where(near > -1e-9, y, np.nan), 1.5, not latitude, label=label))
    across, up = (
        w.Axis(label, -1.05, 1.05, ticks=[]) for label in ("west to east", "south to north")
    )
    return w.Panel(marks, across, up, title, square=True)


def spread_evenly(prior: pl.Joint, count: int) -> np.ndarray:
    """Directions that each stand for an equal share of a prior: a Fibonacci lattice."""
    square = np.column_stack([np.arange(count) * (np.sqrt(5) - 1) / 2 % 1, even_shares(count)])
    return unit_vectors(*np.transpose(prior.from_unit(square)))


def globe_scene(prior: tuple[pl.Joint, str], turn: int) -> w.Scene:
    (joint, colour), angle = prior, np.radians(turn)
    vectors, edges = spread_evenly(joint, COUNTED), np.radians(np.arange(-90, 91, 10))
    before, after = (
        100 * np.histogram(z, np.sin(edges))[0] / COUNTED
        for z in (vectors[2], tipped(vectors, angle)[2])
    )
    middles = np.arange(-85, 90, 10)
    bands = w.Panel(
        [
            w.Bars(middles, after, 9, colour=colour, opacity=0.7, label="after the turn"),
            w.Points(middles, before, 3, label="before"),
        ],
        angle_axis("latitude"),
        w.Axis("probability of each band (%)", 0, 15),
        square=True,
    )
    old, new = (shares[abs(middles) > 60].sum() for shares in (before, after))
    same = bool(np.allclose(before, after, atol=0.1))  # the lattice counts to better than this
    readout = "Every band keeps its probability. " if same else "The bands' probabilities change. "
    readout += f"The two polar caps hold {old:.0f}% before the turn, and {new:.0f}% after it."
    dots = tipped(spread_evenly(joint, DOTS), angle)
    return w.Scene([globe(dots, colour), bands], readout, same if turn else None)


def globe_widget() -> w.Widget:
    flat = pl.Joint(longitude=pl.Uniform(0, 2 * np.pi), latitude=pl.Uniform(-np.pi / 2, np.pi / 2))
    priors = {"flat in latitude": (flat, FLAT), "isotropic": (pl.sphere(), SYMMETRIC)}
    controls = {
        "prior": w.Choice("Prior", priors),
        "turn": w.Slider("Turn", range(0, 91, 5), start=20, show="{}°".format),
    }
    alt = (
        "A globe of dots that are flat in latitude. They form a dense knot, which a turn of 20 "
        "degrees has carried away from the pole, so that the bands of latitude are no longer equal."
    )
    return w.Widget("directions-globe", "Turn the globe", globe_scene, controls, alt)


@cache
def rotations(recipe: str, steps: int) -> np.ndarray:
    """Matrices that each apply `steps` independent rotations from a recipe, one after another."""
    rng, prior = np.random.default_rng(steps), pl.rotation()
    matrices = prior.matrices(prior.sample(COUNTED, rng=rng))
    if recipe == "flat Euler angles":
        matrices = prior.matrices(rng.random((COUNTED, 3)) * [2 * np.pi, np.pi, 2 * np.pi])
    elif recipe == "any axis, flat angle":
        about_z = prior.matrices(rng.random((COUNTED, 1)) * [np.pi, 0, 0])
        matrices = matrices @ about_z @ matrices.mT  # the same turn, about the image of the z axis
    return matrices if steps == 1 else matrices @ rotations(recipe, steps - 1)


def rotation_scene(recipe: str, steps: int) -> w.Scene:
    matrices, colour = rotations(recipe, steps), SYMMETRIC if recipe == "invariant" else OTHER
    omega = np.degrees(np.arccos(np.clip((np.linalg.trace(matrices) - 1) / 2, -1, 1)))
    counts, edges = np.histogram(omega, 18, (0, 180))
    exact = np.diff(np.radians(edges) - np.sin(np.radians(edges))) / np.pi
    middles = edges[:-1] + 5
    angles = w.Panel(
        [
            w.Bars(middles, 100 * counts / COUNTED, 9, colour=colour, opacity=0.7, label="drawn"),
            w.Points(middles, 100 * exact, 3, label="invariant"),
        ],
        w.Axis("angle of rotation ω", 0, 180, ticks=ticks_at(range(0, 181, 45), "°")),
        w.Axis("probability of each bin (%)", 0, 18),
        "How far it turns",
        square=True,
    )
    poles, cap = matrices[:, :, 2].T, np.sin(np.pi / 3)
    readout = (
        f"The pole lands in a polar cap {w.percent(np.mean(abs(poles[2]) > cap))} of "
        f"the time, and {w.percent(np.mean(omega < 90))} of the turns are by less than 90°. "
        f"The invariant prior gives {w.percent(1 - cap)} and {w.percent(sum(exact[middles < 90]))}."
    )
    return w.Scene([globe(poles[:, :DOTS], colour, "Where the pole lands"), angles], readout)


def rotation_widget() -> w.Widget:
    recipes = ("any axis, flat angle", "flat Euler angles", "invariant")
    controls = {
        "recipe": w.Choice("Recipe", {recipe: recipe for recipe in recipes}),
        "steps": w.Slider("Rotations in a row", range(1, 6), start=1),
    }
    alt = (
        "Rotations by a flat angle about a random axis leave the pole crowded near where it began. "
        "Their angles are level, where those of the invariant prior rise from zero to a half turn."
    )
    return w.Widget("directions-rotation", "A random rotation", rotation_scene, controls, alt)


def cone_scene(n: int, pole: float) -> w.Scene:
    beds = data.red_beds()[:n]
    vectors = unit_vectors(np.radians(beds["declination_deg"]), np.radians(beds["inclination_deg"]))
    x, y, z = vectors.sum(axis=1)
    R, longitude, latitude = (
        np.hypot(np.hypot(x, y), z),
        np.arctan2(y, x),
        np.arctan2(z, np.hypot(x, y)),
    )
    east, north = unit_vectors([longitude + np.pi / 2, longitude], [0, latitude + np.pi / 2]).T
    edges = np.linspace(0, 5 / n**0.5 * np.radians(15), 601)  # about five radii of the 95% cone
    delta, tilt = (edges[1:] + edges[:-1]) / 2, np.radians(pole)
    isotropic = np.sin(delta) * ((n - R) / (n - R * np.cos(delta))) ** n
    # Per unit area the flat prior is 1/cos(latitude). Average that round each circle of radius δ.
    bearing = np.pi * even_shares(90)[:, None]
    height = np.cos(delta) * np.cos(tilt) + np.sin(delta) * np.sin(tilt) * np.cos(bearing)
    flat = isotropic * np.mean(1 / np.sqrt(1 - height**2), axis=0)

    dots = np.degrees(np.arcsin([east @ vectors, north @ vectors]))
    sky: list[w.Mark] = [w.Points(dots[0], dots[1], 2.2, colour=w.GREY)]
    curves: list[w.Mark] = [w.Rule(y=95, colour=w.GREY)]
    a, radii = np.degrees(edges), []
    for label, weights, colour in (("isotropic", isotropic, SYMMETRIC), ("flat", flat, FLAT)):
        within = 100 * np.append(0, np.cumsum(weights)) / weights.sum()
        radii.append(np.interp(95, within, a))
        ring, dashed = radii[-1] * np.exp(1j * CIRCLE), colour == FLAT
        sky.append(w.Curve(ring.real, ring.imag, 2, dashed, colour=colour, label=label))
        curves.append(w.Curve(a[:241:4], within[:241:4], 2, dashed, colour=colour, label=label))
    sky += [w.Points(0, pole, 4, label="pole"), w.Label(0, 16, "↑ pole" if pole > 18 else "")]
    across, up = w.Axis("degrees east", -18, 18), w.Axis("degrees towards the pole", -18, 18)
    axes = (
        w.Axis("radius of the cone (degrees)", 0, a[240]),
        w.Axis("probability inside (%)", 0, 103),
    )
    readout = (
        f"The 95% cone has the radius {radii[0]:.2f}° under the isotropic prior, and "
        f"{radii[1]:.2f}° under the prior flat in latitude."
    )
    return w.Scene(
        [w.Panel(sky, across, up, square=True), w.Panel(curves, *axes, square=True)], readout
    )


def cone_widget() -> w.Widget:
    distances = (0, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 33)
    controls = {
        "n": w.Choice("Specimens", {"all 26": 26, "the first 12": 12, "the first 6": 6}),
        "pole": w.Slider("Pole at", distances, start=33, show="{:g}°".format),
    }
    alt = (
        "Twenty-six directions scatter by about 8 degrees round a small cone. With the pole 33 "
        "degrees away, the isotropic prior and the one flat in latitude give the same cone."
    )
    return w.Widget("directions-cone", "The cone of the red beds", cone_scene, controls, alt)
