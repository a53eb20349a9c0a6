"""Statistical tests for answers that draw random numbers.

Each rejects a right answer with probability at most `FALSE_ALARM`, so a check may use a hundred
and stay under one in a million. They need independent values: to test a Markov chain, take one
value from each of many runs, count its transitions out of each state, or use `events_fit`.
"""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, bdtrc, chdtri

from course._types import Array

FALSE_ALARM = 1e-8
#: Standard errors allowed to a normal average; the margin of 100 covers a nearly normal one.
Z_LIMIT = -NormalDist().inv_cdf(FALSE_ALARM / 200)


def counts_fit(counts: ArrayLike, probabilities: ArrayLike, n: ArrayLike | None = None) -> bool:
    """Whether each count could be Binomial(n, its probability); n defaults to their total.

    Exact binomial tails, with the false alarms shared among all counts and both sides.

    >>> counts_fit([480, 520], [0.5, 0.5]), counts_fit([380, 620], [0.5, 0.5])
    (True, False)
    """
    k, p = np.asarray(counts, dtype=int), np.clip(probabilities, 0, 1)
    trials = k.sum() if n is None else np.asarray(n, dtype=int)
    tail = np.minimum(bdtr(k, trials, p), np.where(k > 0, bdtrc(k - 1, trials, p), 1))
    return bool((tail >= FALSE_ALARM / (2 * k.size)).all())


def distribution_fits(samples: ArrayLike, cdf: Callable[[Array], ArrayLike]) -> bool:
    """Whether samples could come from a continuous CDF.

    By the Dvoretzky-Kiefer-Wolfowitz inequality, the empirical CDF of n samples strays by
    more than ε with probability at most 2·exp(-2nε²).
    """
    heights = np.asarray(cdf(np.sort(np.ravel(samples))))
    n = len(heights)
    gap = np.abs(heights - (np.arange(n) + 0.5) / n).max() + 0.5 / n
    return bool(gap <= np.sqrt(np.log(2 / FALSE_ALARM) / (2 * n)))


def mean_fits(estimate: ArrayLike, truth: ArrayLike, standard_error: ArrayLike) -> bool:
    """Whether an average of thousands of light-tailed values is within `Z_LIMIT` true errors."""
    return bool(
        (np.abs(np.subtract(estimate, truth)) <= Z_LIMIT * np.asarray(standard_error)).all()
    )


def spread_fits(estimates: ArrayLike, standard_error: float) -> bool:
    """Whether repeated, nearly normal estimates scatter as much as they should, by chi-squared."""
    freedom = np.size(estimates) - 1
    squares = freedom * np.var(np.asarray(estimates), ddof=1) / standard_error**2
    tail = FALSE_ALARM / 200
    return bool(chdtri(freedom, 1 - tail) <= squares <= chdtri(freedom, tail))


def events_fit(happened: ArrayLike, chances: ArrayLike) -> bool:
    """Whether events along one chain happen as often as their chances, each given the past, say.

    By the Azuma-Hoeffding inequality, the count of n events strays by more than c with
    probability at most 2·exp(-2c²/n), however they depend on one another.
    """
    excess = abs(np.sum(happened) - np.sum(chances))
    return bool(excess <= np.sqrt(np.size(happened) * np.log(2 / FALSE_ALARM) / 2))
