from functools import partial

import numpy as np
import pytest

from course.hmm import HMM
from tests.exercises.support import assert_right, assert_wrong


def generate(initial, A, B, n, rng, first=None, row=None, lag=0):
    def draw(p):
        return int((rng.random() > np.cumsum(p)[:-1]).sum())

    z = [draw(first(initial, A) if first else initial)]
    while len(z) < n + lag:
        z.append(draw(row(initial, A[z[-1]]) if row else A[z[-1]]))
    return z[:n], [draw(B[i]) for i in z[lag:]]


def forward(initial, A, B, obs, first=True):
    rows = [[p * (B[i, obs[0]] if first else 1) for i, p in enumerate(initial)]]
    for k in obs[1:]:
        rows.append([np.dot(rows[-1], A[:, j]) * B[j, k] for j in range(len(A))])
    return rows


def in_logs(initial, A, B, obs):
    logs = np.log(initial * B[:, obs[0]])
    for k in obs[1:]:
        logs = np.logaddexp.reduce(logs[:, None] + np.log(A)) + np.log(B[:, k])
    return np.logaddexp.reduce(logs)


def backward(A, B, obs, lag=0, step=lambda A, b, beta: (A * b) @ beta):
    rows = [np.ones(len(A))]
    for t in range(len(obs) - 1, 0, -1):
        rows.append(step(A, B[:, obs[t - lag]], rows[-1]))
    return rows[::-1]


def viterbi(initial, A, B, obs, rescale=True, first=True, greedy=False):
    """Carries whole paths, and rescales in place of taking logs."""
    score, paths = initial * (B[:, obs[0]] if first else 1), [[i] for i in range(len(A))]
    leaders = [score.argmax()]
    for k in obs[1:]:
        routes = score[:, None] * A * B[:, k]
        paths = [paths[i] + [j] for j, i in enumerate(routes.argmax(axis=0))]
        score = routes.max(axis=0) / (routes.max() if rescale else 1)
        leaders.append(score.argmax())
    return leaders if greedy else paths[score.argmax()]


def transposed(function):
    return lambda initial, A, *rest: function(initial, A.T, *rest)


RIGHT = [
    ("08-generate", generate),
    ("08-one-path", 0.00302),
    ("08-forward", forward),
    ("08-log-likelihood", in_logs),
    ("08-predict", lambda a, A, B: list(np.einsum("i,ij,jk->k", a, A, B) / sum(a))),
    ("08-backward", backward),
    ("08-viterbi", viterbi),
    ("08-which-tool", "B"),
]

WRONG = [
    ("08-generate", partial(generate, row=lambda p, row: p), "Every state is drawn"),
    ("08-generate", partial(generate, row=lambda p, row: row == row.max()), "likeliest next"),
    ("08-generate", partial(generate, lag=1), "one day apart"),
    (
        "08-generate",
        lambda p, A, B, *rest: generate(p, A, (B.max(axis=1) == B.T).T, *rest),
        "sign at",
    ),
    ("08-generate", partial(generate, first=lambda p, A: p @ A), "no transition before"),
    ("08-generate", partial(generate, first=lambda p, A: [1, 0, 0]), "never varies"),
    ("08-generate", lambda p, A, B, n, rng: HMM(p, A, B).sample(n, rng), "yourself"),
    ("08-one-path", 0.024, "path alone"),
    ("08-one-path", 0.000756, "wrong way round"),
    ("08-one-path", 0.5, "six factors"),
    ("08-forward", transposed(forward), "wrong way round"),
    ("08-forward", partial(forward, first=False), "first observation"),
    ("08-forward", lambda *case: [r / np.sum(r) for r in forward(*case)], "rescaled"),
    ("08-forward", lambda *case: np.transpose(forward(*case)), "a row for each day"),
    ("08-forward", lambda p, A, B, y: np.exp(HMM(p, A, B).log_forward(y)), "yourself"),
    ("08-log-likelihood", lambda *case: np.log(sum(forward(*case)[-1])), "underflows"),
    ("08-log-likelihood", lambda *case: sum(forward(*case)[-1]), "natural logarithm"),
    ("08-log-likelihood", lambda *case: in_logs(*case) / np.log(10), "base 10"),
    ("08-log-likelihood", transposed(in_logs), "wrong way round"),
    ("08-log-likelihood", lambda *case: 0.0, "before you divide"),
    ("08-predict", lambda a, A, B: a @ A @ B, "do not sum to 1"),
    ("08-predict", lambda a, A, B: a @ B / a.sum(), "today's sign"),
    ("08-predict", lambda a, A, B: a @ A / a.sum(), "tomorrow's state"),
    ("08-predict", lambda a, A, B: A @ a @ B / (A @ a).sum(), "wrong way round"),
    ("08-predict", lambda a, A, B: A[a.argmax()] @ B, "today's likeliest"),
    ("08-predict", lambda a, A, B: (a @ A @ B).argmax(), "every symbol"),
    ("08-predict", lambda a, A, B: ["heat"] * 4, "real numbers"),
    ("08-backward", lambda A, B, y: backward(A.T, B, y), "wrong way round"),
    ("08-backward", partial(backward, lag=1), "day t + 1"),
    ("08-backward", partial(backward, step=lambda A, b, beta: b * (A @ beta)), "inside the sum"),
    ("08-backward", lambda *case: backward(*case)[::-1], "reverse order"),
    ("08-viterbi", transposed(viterbi), "wrong way round"),
    ("08-viterbi", partial(viterbi, greedy=True), "best state of each day"),
    ("08-viterbi", partial(viterbi, rescale=False), "underflow"),
    ("08-viterbi", partial(viterbi, first=False), "first observation"),
    ("08-viterbi", lambda p, *rest: viterbi(p**0, *rest), "`initial` is left out"),
    ("08-viterbi", lambda *case: viterbi(*case)[::-1], "backwards"),
    ("08-viterbi", lambda p, A, B, y: [0] * len(y), "Another path"),
    ("08-viterbi", lambda p, A, B, y: HMM(p, A, B).viterbi(y)[0], "yourself"),
    ("08-which-tool", "c", "day by day"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
