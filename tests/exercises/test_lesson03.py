from functools import partial

import numpy as np
import pytest
from numpy.linalg import matrix_power

from course.markov import MarkovChain, fit_chain
from tests.exercises.support import assert_right, assert_wrong


def simulate(P, start, n_steps, rng, row=lambda P, path: P[path[-1]], reseed=False):
    path = [start]
    for u in np.random.default_rng(0).random(n_steps) if reseed else rng.random(n_steps):
        path.append(int((np.cumsum(row(P, path))[:-1] <= u).sum()))
    return path


def by_eigenvector(P, pick=lambda values: abs(values - 1).argmin(), size=np.sum):
    values, vectors = np.linalg.eig(P.T)
    vector = vectors[:, pick(values)]
    return vector / size(vector)


def by_least_squares(P):
    equations = np.vstack([P.T - np.eye(len(P)), np.ones(len(P))])
    return np.linalg.lstsq(equations, np.eye(len(P) + 1)[-1])[0].tolist()


def fit(observed, n, total=lambda counts: counts.sum(axis=1)[:, None]):
    counts = np.histogram2d(observed[:-1], observed[1:], np.arange(n + 1))[0]
    return counts / total(counts)


def fit_by_fancy_index(observed, n):
    counts = np.zeros((n, n))
    counts[observed[:-1], observed[1:]] += 1
    return counts / counts.sum(axis=1, keepdims=True)


def pairs(table, after=lambda a, b, c: (b, c), order=1):
    states = [pair[::order] for pair in np.ndindex(table.shape[:2])]
    return [
        [sum(p for c, p in enumerate(table[old]) if after(*old, c) == new) for new in states]
        for old in states
    ]


RIGHT = [
    ("03-two-days", 0.42),
    ("03-simulate", simulate),
    ("03-n-steps", lambda P, initial, n: list(matrix_power(P.T, n) @ initial)),
    ("03-stationary", by_eigenvector),
    ("03-stationary", by_least_squares),
    ("03-fates", ("Settles", "depends", "cycles ", "settles")),
    ("03-fit", fit),
    ("03-pairs", pairs),
]

WRONG = [
    ("03-two-days", 0.17, "from sunny to rainy"),
    ("03-two-days", 0.16, "one entry squared"),
    ("03-two-days", 0.4, "one day ahead"),
    ("03-two-days", 0.9, "multiply the chances"),
    ("03-simulate", partial(simulate, row=lambda P, path: P[:, path[-1]]), "a column"),
    ("03-simulate", partial(simulate, row=lambda P, path: P[path[0]]), "start's row"),
    ("03-simulate", partial(simulate, row=lambda P, path: P[path[-1]] > 0.5), "likeliest"),
    ("03-simulate", partial(simulate, row=lambda P, path: P.mean(axis=0)), "ignores P"),
    ("03-simulate", partial(simulate, reseed=True), "Two calls"),
    ("03-simulate", lambda *given: simulate(*given)[1:], "n_steps + 1"),
    ("03-simulate", lambda P, start, n, rng: simulate(P, 0, n, rng), "begin with"),
    ("03-simulate", lambda P, s, n, rng: MarkovChain(P).simulate(n, s, rng=rng)[0], "yourself"),
    ("03-n-steps", lambda P, initial, n: matrix_power(P, n) @ initial, "wrong way round"),
    ("03-n-steps", lambda P, initial, n: initial @ P**n, "each entry"),
    ("03-n-steps", lambda P, initial, n: initial @ P, "too few"),
    ("03-n-steps", lambda P, initial, n: initial @ matrix_power(P, n + 1), "too many"),
    ("03-n-steps", lambda P, x, n: x @ matrix_power(P, n) / x.sum(), "Head counts"),
    ("03-stationary", lambda P: by_eigenvector(P.T), "transpose"),
    ("03-stationary", partial(by_eigenvector, size=np.linalg.norm), "Divide by the sum"),
    ("03-stationary", partial(by_eigenvector, pick=lambda values: 0), "eigenv"),
    ("03-stationary", partial(by_eigenvector, pick=lambda values: abs(values).argmax()), "eigenv"),
    ("03-stationary", lambda P: matrix_power(P, 1000)[0], "swings"),
    ("03-stationary", lambda P: matrix_power((P + np.eye(len(P))) / 2, 1000)[0], "seldom"),
    ("03-stationary", lambda P: np.zeros(len(P)), "sums to 1"),
    ("03-stationary", lambda P: MarkovChain(P).stationary_distribution(), "yourself"),
    ("03-fates", ["cycles", "depends", "cycles", "settles"], "at A"),
    ("03-fates", ["settles", "depends", "cycles", "depends"], "at D"),
    ("03-fates", ["a", "b", "c", "d"], "Each entry"),
    ("03-fit", partial(fit, total=lambda counts: 1), "the counts"),
    ("03-fit", partial(fit, total=np.sum), "its own total"),
    ("03-fit", partial(fit, total=lambda counts: counts.sum(axis=1)), "keepdims"),
    ("03-fit", partial(fit, total=lambda counts: counts.sum(axis=0)), "columns sum"),
    ("03-fit", lambda observed, n: fit(observed[::-1], n), "swapped"),
    ("03-fit", lambda observed, n: fit(np.append(observed[-1], observed), n), "wraps"),
    ("03-fit", fit_by_fancy_index, "repeated pair"),
    ("03-fit", lambda observed, n: fit_chain(observed).transition, "yourself"),
    ("03-pairs", partial(pairs, after=lambda a, b, c: (a, c)), "You keep a"),
    ("03-pairs", partial(pairs, after=lambda a, b, c: (c, b)), "(c, b)"),
    ("03-pairs", partial(pairs, order=-1), "b * K + a"),
    ("03-pairs", lambda table: np.transpose(pairs(table)), "transposed"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
