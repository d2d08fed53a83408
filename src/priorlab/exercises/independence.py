"""Tell independent draws from points that merely have the right histogram.

Each test has a bound on its false alarms that holds for any distribution, however coarse.
"""

import math

import numpy as np

from priorlab.numerics.sorting import ascending

#: Over all tests and coordinates: small beside the rate for comparing the distributions.
FALSE_ALARM_RATE = 1e-9
_WAYS_TO_FAIL = 5  # for each coordinate: the sign test has two, and the other tests one each
_OPENING = 64  # draws; enough to show a repeat unless one value takes over half of them all
_LIKELIEST_PAIR = 0.53  # the most that a positive Poisson count gives to r or r + 1, for r ≥ 2


def _exponent(draws: np.ndarray) -> float:
    """Each way to fail may have a false alarm with the probability exp(-exponent)."""
    return math.log(_WAYS_TO_FAIL * draws.shape[1] / FALSE_ALARM_RATE)


def are_recycled(draws: np.ndarray) -> bool:
    """Whether draws (n, d) use one batch again and again, in order or shuffled."""
    exponent = _exponent(draws)
    for column in draws.T:
        ends = np.flatnonzero(np.diff(ascending(column), prepend=-np.inf, append=np.inf))
        copies = np.diff(ends)  # of each distinct value
        if _opening_recurs(column, copies, exponent) or _equally_often(copies, exponent):
            return True
    return False


def are_dependent(draws: np.ndarray, reference: np.ndarray) -> bool:
    """Whether draws (n, d) are visibly not independent, given n that are, of the same law."""
    exponent = _exponent(draws)
    return any(
        _neighbours_differ(own, exponent) or _too_even(own, other, exponent)
        for own, other in zip(draws.T, reference.T, strict=True)
    )


def _opening_recurs(draws: np.ndarray, copies: np.ndarray, exponent: float) -> bool:
    """Whether the first m draws come again, as after `np.tile`, or a seed set in a loop.

    Every order of independent draws is equally likely. If no value has more than c copies, the
    opening recurs with probability at most n (c / (n - 2m))^m.
    """
    count = len(draws)
    if math.log(count) + _OPENING * math.log(copies.max() / (count - 2 * _OPENING)) > -exponent:
        return False
    runs = np.lib.stride_tricks.sliding_window_view(draws, _OPENING)
    return bool((runs[runs[:, 0] == draws[0]] == runs[0]).all(axis=1).sum() > 1)


def _equally_often(copies: np.ndarray, exponent: float) -> bool:
    """Whether each of k values has r or r + 1 copies, with r ≥ 2, as in a shuffled `np.tile`.

    Independent Poisson counts do so with probability at most 0.53^k. Fixing their total at n
    raises that by a factor of at most e √n.
    """
    log_chance = len(copies) * math.log(_LIKELIEST_PAIR) + 1 + math.log(copies.sum()) / 2
    return bool(copies.min() >= 2 and np.ptp(copies) <= 1 and log_chance < -exponent)


def _neighbours_differ(draws: np.ndarray, exponent: float) -> bool:
    """A sign test, which catches a grid in order, sorted draws and a Markov chain.

    In each of m separate triples, a draw is as likely to be nearer to the next draw as to one
    much later. The sum of the signs passes t with probability at most exp(-t² / 2m) either way.
    """
    triples = len(draws) // 3
    (draw, following), later = draws[: 2 * triples].reshape(-1, 2).T, draws[-triples:]
    signs = np.sign(np.abs(draw - later) - np.abs(draw - following))
    return bool(abs(signs.sum()) > math.sqrt(2 * triples * exponent))


def _too_even(draws: np.ndarray, reference: np.ndarray, exponent: float) -> bool:
    """The Wald-Wolfowitz runs test, which catches a shuffled grid and stratified points.

    In the pooled order, the number of runs of ``draws`` is hypergeometric with mean (n + 1) / 2,
    and passes that by t with probability at most exp(-2t² / n). Ties can only lower it. Too few
    runs are no fault: independent draws that were rounded give them.
    """
    count = len(draws)
    gaps_entered = np.searchsorted(ascending(reference), ascending(draws))
    runs = 1 + np.count_nonzero(np.diff(gaps_entered))
    return bool(runs - (count + 1) / 2 > math.sqrt(count * exponent / 2))
