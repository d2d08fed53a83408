"""From the residuals at the probes to a verdict."""

import math
from dataclasses import replace

import numpy as np

from priorlab.invariance.residuals import SHARP, residuals
from priorlab.invariance.result import InvarianceResult, Verdict
from priorlab.invariance.survey import Survey
from priorlab.invariance.transformations import Transformation
from priorlab.numerics.calling import describe
from priorlab.numerics.derivatives import EPSILON
from priorlab.priors.density import Density

IDENTITY = "this map changes nothing, so every prior would pass."
_BLUNT = 0.1  # a probe with a looser tolerance says nothing at all
_FEWEST_PROBES = 30  # fewer could all miss a density's variation by chance
_LEAST_OVERLAP = 1e-3  # any smooth density is nearly flat across a thinner one
_SMALLEST_STEP = 1000  # in tolerances: then a change in the third digit of an exponent shows
_VARIES = 0.01  # a change in ln p that a plot would show
_CLEARLY = 100  # times a rounding error or a prior's accuracy: more is no accident
_LARGEST_WRITTEN = 100  # of a residual: a larger ratio is written as an exponential
_EVERYDAY_RATIO = 100  # the largest that a reader can picture


def judge(density: Density, move: Transformation, survey: Survey) -> InvarianceResult:
    images = move.images(survey.points)
    kept = survey.inside(survey.points) & survey.inside(images)
    if not kept.any():
        reason = "the map leaves no part of the range inside it. Try a smaller step."
        return InvarianceResult(Verdict.INCONCLUSIVE, reason, overlap=0.0)
    survey, images = survey.keeping(kept), images[:, kept]
    density.measure_precision(survey.points)
    r, tolerance, log_p = residuals(density, move, survey, images)
    known = ~np.isnan(r) & (tolerance < _BLUNT)
    if not known.any():
        reason = "the density is zero, or beyond the reach of floats, at every point tried."
        return InvarianceResult(Verdict.INCONCLUSIVE, reason, overlap=survey.overlap)
    survey, images = survey.keeping(known), images[:, known]
    r, tolerance, log_p = r[known], tolerance[known], log_p[known]

    allowed = tolerance + 2 * density.accuracy
    fails = abs(r) > allowed
    shown = fails if fails.any() else tolerance <= max(SHARP, tolerance.min())
    shown = np.flatnonzero(shown & survey.in_body if (shown & survey.in_body).any() else shown)
    worst = shown[abs(r[shown]).argmax()]
    point = survey.points[:, worst].tolist()
    found = InvarianceResult(
        Verdict.INCONCLUSIVE,
        "",
        residual=float(abs(r[worst])),
        spread=math.inf if math.isinf(r[worst]) else float(np.ptp(r[shown])),
        worst_point=point[0] if len(point) == 1 else tuple(point),
        overlap=survey.overlap,
    )
    if not fails.any():
        doubt = _doubt(density, survey, images, tolerance, log_p)
        return replace(found, reason=doubt) if doubt else _passed(found, survey)
    best = tolerance.argmin()
    if (
        fails[best]
        and math.isfinite(r[best])
        and (abs(r - r[best]) <= allowed + allowed[best]).all()
    ):
        reason = (
            f"the transformed density is {_ratio(r[best])} times the original everywhere. "
            "Invariance needs a factor of 1."
        )
        factor = float(np.exp(r[best]))
        return replace(found, verdict=Verdict.CONSTANT_FACTOR, reason=reason, factor=factor)
    modest = shown[abs(r[shown]) < math.log(_EVERYDAY_RATIO)]
    if modest.size and math.isfinite(r[worst]):
        worst = modest[abs(r[modest]).argmax()]
    place = describe(survey.points[:, worst], density.names)
    return replace(found, verdict=Verdict.NOT_INVARIANT, reason=_failure(place, r[worst]))


def _failure(place: str, residual: float) -> str:
    if math.isinf(residual):
        zero, other = ("transformed", "original") if residual < 0 else ("original", "transformed")
        return f"at {place} the {zero} density is zero, but the {other} is not."
    return (
        f"at {place} the transformed density is {_ratio(residual)} times the original, and the "
        "ratio varies from point to point."
    )


def digits_to_show(residual: float) -> int:
    """How many significant figures tell e^residual from 1."""
    return max(3, 2 - math.floor(math.log10(min(abs(residual), 1) or 1)))


def _ratio(residual: float) -> str:
    if abs(residual) > _LARGEST_WRITTEN:
        return f"exp({residual:.3g})"
    return f"{math.exp(residual):.{digits_to_show(residual)}g}"


def _doubt(
    density: Density, survey: Survey, images: np.ndarray, tolerance: np.ndarray, log_p: np.ndarray
) -> str | None:
    """Say why a residual of zero would prove nothing, if that is so."""
    scale = np.minimum(abs(survey.points), survey.widths)
    steps = (abs(images - survey.points) / scale).max(axis=0)
    sharp = tolerance < max(SHARP, _CLEARLY * density.floats.eps)
    if steps[sharp].max(initial=0) < _CLEARLY * EPSILON and sharp.any():
        return IDENTITY
    if survey.overlap is not None and survey.overlap < _LEAST_OVERLAP:
        return "almost none of the probability stays in the range. Try a smaller step."
    if sharp.sum() < _FEWEST_PROBES:
        return "too few points could be compared. Try a smaller step or a narrower range."
    # The step must be felt where the density has its features, not only where it is flat.
    innermost = np.where(sharp, abs(survey.points).max(axis=0), math.inf).argmin()
    varies = sharp & (abs(log_p - log_p[innermost]) > _VARIES)
    felt = steps > _SMALLEST_STEP * tolerance + _CLEARLY * density.accuracy
    if not (felt & (varies if varies.any() else sharp)).any():
        return "the step is so small that any smooth density would pass. Try a larger one."
    return None


def _passed(found: InvarianceResult, survey: Survey) -> InvarianceResult:
    found = replace(found, factor=1.0, resolution=survey.resolution)
    if survey.onto():
        reason = "this map leaves the density unchanged at every point tried."
        return replace(found, verdict=Verdict.INVARIANT, reason=reason)
    share = ""
    if survey.overlap is not None:
        percent = f"{100 * survey.overlap:.3g}%"
        share = f" ({'over 99.9%' if percent == '100%' else percent} of the probability)"
    reason = (
        f"the density is unchanged wherever the map stays in the range{share}. "
        "Only the bounds break the symmetry."
    )
    return replace(found, verdict=Verdict.ON_THE_OVERLAP, reason=reason)
