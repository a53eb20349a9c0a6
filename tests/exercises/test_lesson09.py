from functools import partial

import numpy as np
import pytest

from tests.exercises.support import assert_right, assert_wrong


def rows(table):
    return table / table.sum(axis=1)[:, None]


def count(states, obs, n, m, pseudocount, scale=rows, wrap=False, clip=np.inf):
    z, y = np.eye(n)[states], np.eye(m)[obs]
    moves = np.roll(z, 1, axis=0).T @ z if wrap else z[:-1].T @ z[1:]
    return [scale(np.minimum(table, clip) + pseudocount) for table in (moves, z.T @ y)]


def moves(alpha, beta, A, B, obs, lag=1):
    pairs = [np.outer(alpha[t], B[:, obs[t + lag]] * beta[t + 1]) for t in range(len(obs) - 1)]
    return sum(pairs) * A / (alpha[0] @ beta[0])


def independent_moves(alpha, beta, *_):
    gamma = rows(alpha * beta)
    return gamma[:-1].T @ gamma[1:]


def m_step(gamma, moves, y, first=lambda g: g[0], scale=rows, root=np.sqrt, share=lambda g: g):
    means = [np.average(y, weights=w) for w in share(gamma).T]
    sds = [root(np.cov(y, aweights=w, ddof=0)) for w in gamma.T]
    return first(gamma), scale(moves), means, sds


def relabel(initial, A, means, move=lambda P, A: P @ A @ P.T, move_initial=lambda P, p: P @ p):
    P = np.eye(len(means))[sorted(range(len(means)), key=lambda i: means[i])]
    return move_initial(P, initial), move(P, A), sorted(means)


def sample(filtered, A, rng, link=lambda A, j: A[:, j], noise=1):
    """Draws by exponential races, not by the inverse CDF."""
    path, weight = [], 1
    for row in filtered[::-1]:
        path.insert(0, np.argmax(row * weight / rng.exponential(size=len(A)) ** noise))
        weight = link(A, path[0])
    return path


RIGHT = [
    ("09-count", count),
    ("09-expected-moves", moves),
    ("09-m-step", m_step),
    ("09-sign-of-a-bug", "c"),
    ("09-relabel", relabel),
    ("09-backward-sample", sample),
]

WRONG = [
    ("09-count", partial(count, scale=lambda t: t), "Those are counts"),
    ("09-count", partial(count, scale=lambda t: t / t.sum(axis=0)), "columns sum to 1"),
    ("09-count", partial(count, wrap=True), "T - 1 moves"),
    ("09-count", partial(count, clip=1), "np.add.at"),
    ("09-count", lambda z, y, n, m, extra: count(z, y, n, m, 0), "pseudocount is missing"),
    ("09-expected-moves", independent_moves, "independent"),
    ("09-expected-moves", partial(moves, lag=0), "already in α"),
    ("09-expected-moves", lambda a, b, A, B, y: moves(a, b, A, B**0, y), "is missing: neither"),
    ("09-expected-moves", lambda a, b, A, B, y: moves(a, b, A.T, B, y), "wrong way round"),
    ("09-expected-moves", lambda *case: rows(moves(*case)), "counts themselves"),
    ("09-m-step", partial(m_step, first=lambda g: g.mean(axis=0)), "day 0 alone"),
    ("09-m-step", partial(m_step, scale=lambda t: t / t.sum(axis=1)), "total of row j"),
    ("09-m-step", partial(m_step, root=float), "variances"),
    ("09-m-step", partial(m_step, share=lambda g: g**2), "`means` is not"),
    ("09-sign-of-a-bug", "b", "sample's noise"),
    ("09-relabel", partial(relabel, move=lambda P, A: P @ A), "columns still use"),
    ("09-relabel", partial(relabel, move=lambda P, A: A @ P.T), "rows still use"),
    ("09-relabel", partial(relabel, move=lambda P, A: P.T @ A @ P), "inverse"),
    ("09-relabel", partial(relabel, move_initial=lambda P, p: p), "`initial` still"),
    ("09-backward-sample", partial(sample, link=lambda A, j: A[j]), "wrong way round"),
    ("09-backward-sample", partial(sample, link=lambda A, j: 1), "filter alone"),
    ("09-backward-sample", partial(sample, noise=0), "Every call gives one path"),
    ("09-backward-sample", lambda *case: sample(*case)[::-1], "backwards"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
