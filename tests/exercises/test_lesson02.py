from functools import partial

import numpy as np
import pytest
from scipy import special, stats

from course import sampling
from tests.exercises.support import assert_right, assert_wrong


def count_passed(probabilities, u):
    return [sum(total <= v for total in np.cumsum(probabilities)) for v in u]


def lifetimes(formula):
    return lambda rate, shape, n, rng: formula(-np.log(rng.random(n)), rate, shape)


def reject(p, propose, q, k, n, rng, chance=lambda p, q, k: p / (k * q), uniform=None):
    kept = []
    while len(kept) < n:
        (x,) = propose(1, rng)
        if (uniform or rng.random()) < chance(p(x), q(x), k):
            kept.append(x)
    return kept


def in_batches(p, propose, q, k, n, rng, size=5, shared=False):
    kept = []
    while len(kept) < n:
        x = propose(size * n, rng)
        kept.extend(x[rng.random(1 if shared else len(x)) * k * q(x) < p(x)])
    return kept[:n]


def one_batch(p, propose, q, k, n, rng):
    x = propose(n, rng)
    return x[rng.random(n) * k * q(x) < p(x)]


def tail(threshold, n, rng, shift=1, power=1, hits_only=False, divisor=np.sqrt):
    x = rng.normal(shift * threshold, 1, n)
    terms = (x > threshold) * np.exp(power * (0.5 * (x - shift * threshold) ** 2 - 0.5 * x**2))
    return (terms[x > threshold] if hits_only else terms).mean(), terms.std() / divisor(n)


def tail_by_exponential(threshold, n, rng):
    q = stats.expon(threshold, 1 / threshold)
    x = q.rvs(n, random_state=rng)
    return (w := stats.norm.pdf(x) / q.pdf(x)).mean(), stats.sem(w)


def weighted(f, log_p, log_q, weigh=special.softmax, size=lambda w: 1 / (w @ w)):
    w = weigh(log_p - log_q)
    return w @ f, size(w)


RIGHT = [
    ("02-discrete", count_passed),
    ("02-inverse-cdf", lambda rate, shape, n, rng: list(rng.weibull(shape, n) / rate)),
    ("02-find-k", 3.66),
    ("02-reject", reject),
    ("02-reject", in_batches),
    ("02-broken", "d"),
    ("02-tail", tail),
    ("02-tail", tail_by_exponential),
    ("02-weights", weighted),
]

WRONG = [
    ("02-discrete", lambda p, u: np.add(count_passed(p, u), 1), "too high"),
    ("02-discrete", lambda p, u: np.subtract(count_passed(p, u), 1), "too low"),
    ("02-discrete", lambda p, u: np.searchsorted(p, u), "running totals"),
    ("02-discrete", lambda p, u: np.searchsorted(np.cumsum(p), u), "exactly on a cut"),
    ("02-discrete", lambda p, u: sampling.invert_cdf(np.cumsum(p), u), "yourself"),
    ("02-inverse-cdf", lifetimes(lambda e, rate, shape: e ** (1 / shape) * rate), "multiply"),
    ("02-inverse-cdf", lifetimes(lambda e, rate, shape: e**shape / rate), "1 / shape"),
    ("02-inverse-cdf", lifetimes(lambda e, rate, shape: (e / rate) ** (1 / shape)), "root first"),
    ("02-inverse-cdf", lifetimes(lambda e, rate, shape: (-e) ** (1 / shape) / rate), "signs"),
    ("02-find-k", 3, "where the ratio peaks"),
    ("02-find-k", 0.541, "peak of the target"),
    ("02-find-k", 3.163, "peaks elsewhere"),
    ("02-reject", partial(reject, chance=lambda p, q, k: k * q / p), "upside down"),
    ("02-reject", partial(reject, chance=lambda p, q, k: p / k), "divided by q"),
    ("02-reject", partial(reject, chance=lambda p, q, k: p / q), "k is missing"),
    ("02-reject", partial(reject, uniform=0.5), "its own uniform"),
    ("02-reject", partial(in_batches, size=1, shared=True), "decides a whole batch"),
    ("02-reject", one_batch, "exactly n"),
    ("02-broken", "c", "same wrong density"),
    ("02-tail", partial(tail, shift=0), "No sample reached"),
    ("02-tail", partial(tail, shift=1.75), "scatter too widely"),
    ("02-tail", partial(tail, power=-1), "upside down"),
    ("02-tail", partial(tail, power=0), "by its weight"),
    ("02-tail", partial(tail, hits_only=True), "hits alone"),
    ("02-tail", partial(tail, divisor=lambda n: 1), "does not match"),
    ("02-tail", lambda threshold, n, rng: (stats.norm.sf(threshold), 0), "same number"),
    ("02-weights", partial(weighted, weigh=lambda v: np.exp(v) / len(v)), "not normalised"),
    ("02-weights", partial(weighted, weigh=lambda v: special.softmax(-v)), "p / q"),
    ("02-weights", partial(weighted, weigh=lambda v: np.exp(v) / np.exp(v).sum()), "Subtract"),
    ("02-weights", partial(weighted, size=lambda w: w @ w), "goes on top"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
