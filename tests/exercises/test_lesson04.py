from functools import partial
from itertools import combinations, permutations

import numpy as np
import pytest

from course.markov import MarkovChain, metropolize
from tests.exercises.support import assert_right, assert_wrong


def balanced(pi, P, pairs=lambda n: combinations(range(n), 2), tolerance=1e-12):
    return all(abs(pi[i] * P[i, j] - pi[j] * P[j, i]) <= tolerance for i, j in pairs(len(P)))


def repair(alpha, finish=lambda P: P + np.diag(1 - P.sum(axis=1))):
    def answer(w, Q):
        P = np.zeros_like(Q)
        for i, j in permutations(range(len(Q)), 2):
            if Q[i, j] > 0:
                P[i, j] = Q[i, j] * alpha(w, Q, i, j)
        return finish(P).tolist()

    return answer


def plain(w, Q, i, j):
    return w[j] / sum(w) * Q[j, i]


def ratio(w, Q, i, j):
    return w[j] * Q[j, i] / (w[i] * Q[i, j])


def hastings(*move):
    return min(1, ratio(*move))


def hastings_by_division(w, Q):
    F = w[:, None] * Q
    P = Q * np.minimum(1, F.T / F)
    return P + np.diag(1 - P.sum(axis=1))


def plain_rescaled(w, Q):
    P = Q * Q.T * w
    return P / P.sum(axis=1, keepdims=True)


def crawl(friends, start, n_steps, rng, power=1, repeat=True):
    path = [start]
    for pick, u in rng.random((n_steps, 2)):
        near = friends[path[-1]]
        there = near[int(pick * len(near))]
        if u < (len(near) / len(friends[there])) ** power:
            path.append(there)
        elif repeat:
            path.append(path[-1])
    return np.array(path)


RIGHT = [
    ("04-flows", lambda pi, P: (np.diag(pi) @ P).tolist()),
    ("04-balanced", balanced),
    ("04-current", [[0.6, 0, 0.4], [0.6667, 0.3333, 0], [0, 1, 0]]),
    ("04-promise", "B"),
    ("04-plain", repair(plain)),
    ("04-stay", 0.55),
    ("04-hastings", repair(hastings)),
    ("04-crawl", crawl),
]

WRONG = [
    ("04-flows", lambda pi, P: pi * P, "scales the columns"),
    ("04-flows", lambda pi, P: pi @ P, "Keep them apart"),
    ("04-flows", lambda pi, P: pi * P.T, "transposed"),
    ("04-flows", lambda pi, P: MarkovChain(P).flows(pi), "yourself"),
    ("04-balanced", lambda pi, P: np.allclose(P, P.T), "need not be symmetric"),
    ("04-balanced", lambda pi, P: np.allclose(pi @ P, pi), "a current"),
    ("04-balanced", partial(balanced, tolerance=0), "rounding"),
    ("04-balanced", partial(balanced, pairs=lambda n: enumerate(range(1, n))), "every pair"),
    ("04-balanced", lambda pi, P: np.isclose(P, P.T), "one True or False"),
    ("04-balanced", lambda pi, P: True, "unequal"),
    ("04-balanced", lambda pi, P: False, "are equal"),
    ("04-current", [[0.5, 0.3, 0.2]] * 3, "Add a current"),
    ("04-current", [[0, 1, 0], [0, 0, 1], [1, 0, 0]], "not stationary"),
    ("04-current", [[0.4, 0.1, 0], [0, 0.2, 0.1], [0.1, 0, 0.1]], "the flows"),
    ("04-current", [[0.4, 0.6, 0], [0, 0, 1], [1.5, 0, -0.5]], "negative"),
    ("04-promise", "d", "periodic"),
    ("04-plain", repair(lambda w, Q, i, j: w[j] * Q[j, i]), "Normalise"),
    ("04-plain", repair(lambda w, Q, i, j: plain(w, Q, j, i)), "other direction"),
    ("04-plain", repair(lambda w, Q, i, j: plain(w, Q.T, i, j)), "proposal back"),
    ("04-plain", repair(plain, finish=np.array), "stays put"),
    ("04-plain", plain_rescaled, "Do not rescale"),
    ("04-stay", 0.7, "weights alone"),
    ("04-stay", 0.45, "proposing to stay"),
    ("04-stay", 0.4, "cannot pass 1"),
    ("04-hastings", repair(lambda w, Q, i, j: min(1, w[j] / w[i])), "weights alone"),
    ("04-hastings", repair(lambda w, Q, i, j: hastings(w, Q, j, i)), "ratio is upside down"),
    ("04-hastings", repair(lambda w, Q, i, j: hastings(w, Q.T, i, j)), "proposals are upside"),
    ("04-hastings", repair(ratio), "cap the ratio"),
    ("04-hastings", repair(hastings, finish=np.array), "stays put"),
    ("04-hastings", hastings_by_division, "0 by 0"),
    ("04-hastings", lambda w, Q: metropolize(w, Q).transition, "yourself"),
    ("04-crawl", partial(crawl, repeat=False), "never repeats"),
    ("04-crawl", partial(crawl, power=-1), "upside down"),
    ("04-crawl", partial(crawl, power=0.5), "not those of"),
    ("04-crawl", lambda friends, start, n, rng: [start, *rng.integers(5, size=n)], "not friends"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
