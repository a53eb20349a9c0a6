from functools import partial
from itertools import takewhile
from statistics import mean, variance

import numpy as np
import pytest
from scipy import stats

from course import mcmc
from tests.exercises.support import assert_right, assert_wrong


def autocorrelation(x, max_lag, centre=True, divisor=lambda sums, n: sums[0]):
    d = x - centre * x.mean()
    sums = np.correlate(d, d, "full")[len(x) - 1 :][: max_lag + 1]
    return list(sums / divisor(sums, len(x)))


def per_pair(sums, n):
    return sums[0] * (n - np.arange(len(sums))) / n


def ess(rho, n, choose=takewhile, width=2, offset=-1):
    groups = [sum(rho[k : k + width]) for k in range(0, len(rho), width)]
    return n / (2 * sum(choose(lambda total: total > 0, groups)) + offset)


def error_bar(x, size, spread=stats.sem):
    return spread([mean(c[k - size : k]) for c in x for k in range(size, len(c) + 1, size)])


def rhat(x, pieces=2, power=0.5, var=variance):
    rows = [row for chain in x for row in np.split(chain, pieces)]
    w, n = mean(map(var, rows)), len(rows[0])
    return ((w * (n - 1) / n + var([mean(row) for row in rows])) / w) ** power


def one_step(step, x, f, rng, test=stats.ttest_rel):
    return test(f(step(x, rng)), f(x)).statistic


RIGHT = [
    ("07-autocorrelation", autocorrelation),
    ("07-ess", ess),
    ("07-error-bar", error_bar),
    ("07-thinning", 7250),
    ("07-rhat", rhat),
    ("07-verdict", "C"),
    ("07-one-step", one_step),
]

WRONG = [
    ("07-autocorrelation", partial(autocorrelation, centre=False), "mean first"),
    ("07-autocorrelation", partial(autocorrelation, divisor=lambda s, n: n), "autocovariance"),
    ("07-autocorrelation", partial(autocorrelation, divisor=per_pair), "sums by sums"),
    ("07-autocorrelation", lambda x, k: autocorrelation(x, k - 1), "max_lag + 1"),
    ("07-autocorrelation", mcmc.autocorrelation, "yourself"),
    ("07-ess", partial(ess, choose=lambda test, groups: groups), "to the end"),
    ("07-ess", partial(ess, choose=filter), "later positive pairs"),
    ("07-ess", partial(ess, width=1), "sums of pairs"),
    ("07-ess", partial(ess, offset=1), "only once"),
    ("07-ess", lambda rho, n: n / ess(rho, n), "That is τ"),
    ("07-error-bar", lambda x, size: stats.sem(x.ravel()), "independent draws"),
    ("07-error-bar", partial(error_bar, spread=stats.tstd), "one batch mean"),
    ("07-error-bar", partial(error_bar, spread=partial(stats.sem, ddof=0)), "ddof=1"),
    ("07-error-bar", lambda x, size: error_bar([x.ravel()], size), "into the next"),
    ("07-error-bar", lambda x, size: mcmc.mcse(x), "yourself"),
    ("07-thinning", 9000, "not independent"),
    ("07-thinning", 10_000, "before thinning"),
    ("07-thinning", 1000, "shorter memory"),
    ("07-rhat", partial(rhat, pieces=1), "not split"),
    ("07-rhat", partial(rhat, power=1), "square root"),
    ("07-rhat", partial(rhat, var=np.var), "both variances"),
    ("07-rhat", mcmc.rhat, "yourself"),
    ("07-verdict", "a", "blind spot"),
    ("07-verdict", "d", "never looks at the target"),
    ("07-one-step", partial(one_step, test=stats.ttest_ind), "not independent"),
    ("07-one-step", lambda *given: -one_step(*given), "sign is reversed"),
    ("07-one-step", lambda step, x, f, rng: one_step(step, x, np.array, rng), "Apply f"),
    ("07-one-step", lambda *_: 0.0, "Call `step` once"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
