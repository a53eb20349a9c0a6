import math
from functools import partial

import numpy as np
import pytest
from scipy import stats

from course.examples.coal_mining import ChangePoint
from course.mcmc import gibbs
from tests.exercises.support import assert_right, assert_wrong


def normal(mean, sd, r, start, n, rng, order=(0, 1), stale=False, width=None, ratio=True, skip=1):
    z, rows = rng.normal(size=(n, 2)), [list(start)]
    widths = width(sd, r) if width else sd * math.sqrt(1 - r * r)
    for noise in z:
        x = list(rows[-1])
        for i in order:
            other = (rows[-1] if stale else x)[1 - i] - mean[1 - i]
            x[i] = mean[i] + r * (sd[i] / sd[1 - i]) ** ratio * other + widths[i] * noise[i]
        rows.append(x)
    return rows[skip : n + skip]


def independent(mean, sd, r, start, n, rng):
    return mean + sd * rng.multivariate_normal([0, 0], [[1, r], [r, 1]], n)


def sweeps(conditionals, start, n, rng, stale=False, store=np.copy, begin=np.copy):
    x, rows = begin(start), []
    for _ in range(n):
        seen = x.copy() if stale else x
        for i, conditional in enumerate(conditionals):
            x[i] = conditional(seen, rng)
        rows.append(store(x))
    return rows


def rates(y, m, a, b, rng, scale=np.reciprocal, prior=1, shift=0, years=len):
    sides = y[: m + shift], y[m + shift :]
    return [rng.gamma(prior * a + sum(s), scale(prior * b + years(s) + 0.0)) for s in sides]


def change(y, early, late, shift=0, stable=True, normalise=True):
    first, second = (np.append(0, stats.poisson.logpmf(y, r).cumsum()) for r in (early, late))
    logs = (first + second[-1] - second)[1 + shift : len(y) + shift]
    weights = np.exp(logs - stable * logs.max())
    return list(weights / weights.sum() ** normalise)


def change_by_ratios(y, early, late):
    weights = np.exp(np.cumsum(y * np.log(early / late) - early + late)[:-1])
    return weights / weights.sum()


def spin(s, i, j, t, rng, factor=2, mode="wrap", own=0):
    around = np.pad(s, 1, mode)[i : i + 3, j : j + 3] if mode != "wrap" else None
    if around is None:
        total = s[i - 1, j] + s[i + 1 - len(s), j] + s[i, j - 1] + s[i, j + 1 - len(s[0])]
    else:
        total = around.ravel()[1::2].sum()
    return 1 if rng.logistic() < factor * (total + own * s[i, j]) / t else -1


RIGHT = [
    ("06-sweep", 1 / 6),
    ("06-sweep", 0.17),
    ("06-normal", normal),
    ("06-normal", partial(normal, order=(1, 0))),
    ("06-bugs", sweeps),
    ("06-bugs", partial(sweeps, begin=list, store=tuple)),
    ("06-rates", rates),
    ("06-change", change),
    ("06-spin", spin),
]

WRONG = [
    ("06-sweep", 1 / 3, "new x"),
    ("06-sweep", 1 / 8, "y is drawn first"),
    ("06-sweep", 0.1, "many sweeps"),
    ("06-normal", partial(normal, stale=True), "stale"),
    ("06-normal", partial(normal, width=lambda sd, r: sd**2 * (1 - r * r)), "the variance"),
    ("06-normal", partial(normal, width=lambda sd, r: sd), "narrower"),
    ("06-normal", partial(normal, width=lambda sd, r: sd * (1 - r * r)), "square root"),
    ("06-normal", partial(normal, ratio=False), "ratio"),
    ("06-normal", partial(normal, skip=0), "Leave out the start"),
    ("06-normal", lambda m, sd, r, start, n, rng: normal(m, sd, r, m, n, rng), "set out from"),
    ("06-normal", lambda m, sd, r, start, n, rng: [m] * n, "Every row"),
    ("06-normal", independent, "independent draws"),
    ("06-bugs", partial(sweeps, stale=True), "stale"),
    ("06-bugs", partial(sweeps, store=np.asarray), "Every row"),
    ("06-bugs", partial(sweeps, begin=np.asarray), "overwrites"),
    ("06-bugs", lambda c, start, n, rng: gibbs(c, start, n, burn_in=0).draws[0], "yourself"),
    ("06-rates", partial(rates, scale=float), "takes a scale"),
    ("06-rates", partial(rates, prior=0), "prior is missing"),
    ("06-rates", partial(rates, shift=1), "early years are"),
    ("06-rates", partial(rates, years=lambda side: 7), "own number of years"),
    ("06-rates", lambda *given: [rates(*given)[0]] * 2, "early rate is right"),
    ("06-rates", lambda *_: (3.0, 1.0), "same pair"),
    ("06-change", partial(change, shift=1), "give it two"),
    ("06-change", partial(change, shift=-1), "give it none"),
    ("06-change", partial(change, stable=False), "underflow"),
    ("06-change", change_by_ratios, "overflow"),
    ("06-change", partial(change, normalise=False), "divided by their total"),
    ("06-change", lambda y, early, late: change(y, late, early), "swapped"),
    ("06-change", lambda y, *pair: ChangePoint(y).change_conditional(pair), "yourself"),
    ("06-spin", partial(spin, factor=1), "factor of 2"),
    ("06-spin", partial(spin, factor=-2), "sign is wrong"),
    ("06-spin", partial(spin, mode="constant"), "wraps round"),
    ("06-spin", partial(spin, own=1), "own old value"),
    ("06-spin", lambda *_: 1, "always gives the same"),
    ("06-spin", lambda *_: 0.7, "+1 or -1"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
