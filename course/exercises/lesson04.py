"""Checks for lesson 04, detailed balance."""

from typing import Any

import numpy as np
from numpy.random import Generator

from course._types import Array
from course.exercises.attempt import Attempt
from course.exercises.chance import counts_fit
from course.exercises.checking import exercise
from course.exercises.compare import close, expect, expect_choice, expect_unseen, numbers
from course.exercises.paths import departures, random_transition, read_path
from course.exercises.verdicts import WrongAnswer
from course.markov import MarkovChain, acceptance_probabilities, metropolize

_REPAIRS: list[Any] = [metropolize, acceptance_probabilities]


def _weights(n: int, rng: Generator) -> Array:
    """Clearly unequal, in no particular order, and not summing to 1."""
    return rng.permutation(1.7 ** np.arange(n)) * rng.uniform(1, 1.2, n)


def _refilled(moves: Array) -> Array:
    """Put what each row lacks on the diagonal."""
    return moves + np.diag(1 - moves.sum(axis=1))


@exercise("04-flows", forbid=[MarkovChain.flows])
def flows(answer: Attempt, rng: Generator) -> None:
    for n in (3, 5, 2):
        pi, P = rng.dirichlet(np.ones(n)), random_transition(n, rng)
        mistakes = {
            "`pi * P` scales the columns. The flow i → j needs π(i), so scale the rows.": pi * P,
            "`pi @ P` adds up the flows into each state. Keep them apart, in a matrix.": pi @ P,
            "The matrix is transposed: entry [i, j] is the flow from i to j.": pi * P.T,
            "Those are probabilities. A flow also depends on how many are in the state.": P,
        }
        expect(answer(pi, P), pi[:, None] * P, mistakes)


@exercise("04-balanced", forbid=[vars(MarkovChain)["is_reversible"].fget])
def balanced(answer: Attempt, rng: Generator) -> None:
    def verdict(pi: Array, P: Array) -> bool:
        result = answer(pi, P)
        if not isinstance(result, bool | np.bool_):
            raise WrongAnswer("Return one True or False, for all the pairs together.", got=result)
        return bool(result)

    for n in (4, 6, 5):
        weights = _weights(n, rng)
        pi, even = weights / weights.sum(), np.full(n, 1 / n)
        Q = random_transition(n, rng)
        P, symmetric = (metropolize(target, Q).transition for target in (pi, even))
        rounded = P * (1 + 1e-14 * rng.standard_normal((n, n)))
        a, b, c = range(n - 3, n)
        circling, far_pair = pi[:, None] * P, P.copy()
        circling[[a, b, c], [b, c, a]] += circling.min() / 2
        circling[[b, c, a], [a, b, c]] -= (pi[:, None] * P).min() / 2
        far_pair[c, [a, c]] += P[c, a] * np.array([-0.5, 0.5])
        cases = [
            (
                np.array([0.5, 0.5]),
                np.full((2, 2), 0.5),
                True,
                "These flows are equal, yet you say they are not.",
            ),
            (
                np.array([0.25, 0.75]),
                np.array([[0.25, 0.75], [0.25, 0.75]]),
                True,
                "P need not be symmetric. Compare the flows π(i) P(i, j) and π(j) P(j, i).",
            ),
            (pi, rounded, True, "These flows differ only by rounding. Compare with `np.allclose`."),
            (pi, symmetric, False, "These flows are unequal, though P is symmetric. Use π too."),
            (pi, far_pair, False, "One pair of flows is unequal. Test every pair of states."),
            (
                pi,
                circling / pi[:, None],
                False,
                "Here πP = π, but a current goes round. Detailed balance asks more than that.",
            ),
        ]
        for target, matrix, right, message in cases:
            if verdict(target, matrix) != right:
                raise WrongAnswer(message, got=not right, expected=right)


@exercise("04-current", function=False)
def current(answer: Any, rng: Generator) -> None:
    P, pi = numbers(answer, (3, 3), "Your matrix"), np.array([0.5, 0.3, 0.2])
    if not (P >= -1e-12).all():
        raise WrongAnswer("A probability cannot be negative. Send a weaker current round.", got=P)
    if not close(P.sum(axis=1), np.ones(3), atol=1e-3):
        are_flows = close(P.sum(axis=1), pi, atol=1e-3)
        raise WrongAnswer(
            "Those are the flows. Divide row i by π(i)."
            if are_flows
            else "Each row must sum to 1.",
            row_sums=P.sum(axis=1),
        )
    if not close(pi @ P, pi, atol=1e-3):
        raise WrongAnswer("π is not stationary: some state gains more than it loses.", πP=pi @ P)
    F = pi[:, None] * P
    if abs(F - F.T).min(where=np.eye(3) == 0, initial=1) < 1e-3:
        raise WrongAnswer("π is stationary, but the flows balance too. Add a current.", flows=F)


def _judge_repair(got: Any, Q: Array, alpha: Array, other_alphas: dict[str, Array]) -> None:
    """Compare the moves between different states first, and then the diagonal."""
    P, between = numbers(got, Q.shape), 1 - np.eye(len(Q))
    right = _refilled(Q * alpha)
    if not np.isfinite(P).all():
        raise WrongAnswer("You divide 0 by 0. Skip the pairs for which Q(i, j) is 0.", got=P)
    if not close(P * between, right * between):
        suspects = {text: Q * other for text, other in other_alphas.items()}
        suspects["Those are the acceptance probabilities. A move needs Q(i, j) α(i, j)."] = alpha
        named = (
            text
            for text, moves in suspects.items()
            if close(P[Q * between > 0], moves[Q * between > 0])
        )
        message = next(named, "The moves between different states are not Q(i, j) α(i, j).")
        raise WrongAnswer(message, got=P, expected=right)
    if not close(P, right):
        raise WrongAnswer(
            "A rejected move stays put: make each diagonal entry 1 minus the rest of its row.",
            row_sums=P.sum(axis=1),
        )


_RESCALED = "Do not rescale the rows: that undoes the balance. Put the rest on the diagonal."


@exercise("04-plain", forbid=_REPAIRS)
def plain(answer: Attempt, rng: Generator) -> None:
    for n in (3, 5, 4):
        weights, Q = _weights(n, rng), random_transition(n, rng, zeros=n > 3)
        pi = weights / weights.sum()
        alpha = acceptance_probabilities(pi, Q, "plain")
        others = {
            "Normalise the weights first, or α can pass 1.": alpha * weights.sum(),
            "α(i, j) is the flow in the other direction, π(j) Q(j, i).": alpha.T,
            "α(i, j) needs the proposal back, Q(j, i), not Q(i, j).": pi * Q,
            "α(i, j) needs the weight of the destination, π(j), not π(i).": pi[:, None] * Q.T,
            _RESCALED: alpha / (Q * alpha).sum(axis=1, keepdims=True),
        }
        _judge_repair(answer(weights, Q), Q, alpha, others)


@exercise("04-stay", function=False)
def stay(answer: Any, rng: Generator) -> None:
    Q = [[0.4, 0.6, 0], [0.6, 0.1, 0.3], [0, 0.9, 0.1]]
    row = metropolize([1, 4, 2], Q).transition[1]
    mistakes = {
        "That is only the chance of proposing to stay. Add the rejected moves.": 0.1,
        "That is the rejected moves alone. Add the chance of proposing to stay.": row[1] - 0.1,
        "You compare the weights alone. The flows also hold Q.": 1 - 0.6 / 4 - 0.3 / 2,
        "The move to C has a ratio above 1, and α cannot pass 1.": 1 - 0.15 - 0.45,
        "You trim the smaller flows. It is the larger of each pair that is cut.": 1 - 0.6 - 0.2,
    }
    hint = "Find both flows for A and B, and for B and C. Which moves out of B are trimmed?"
    expect_unseen(answer, row[1], mistakes, hint)


@exercise("04-hastings", forbid=_REPAIRS)
def hastings(answer: Attempt, rng: Generator) -> None:
    for n in (3, 5, 4):
        weights, Q = _weights(n, rng), random_transition(n, rng, zeros=n > 3)
        if n == 4:
            Q[2] = [0, 0.5, 0.2, 0.3]  # The move from 0 to 2 cannot be proposed back.
        gain, back = weights / weights[:, None], np.divide(Q.T, Q, where=Q > 0, out=np.ones_like(Q))
        alpha = acceptance_probabilities(weights, Q)
        with np.errstate(divide="ignore", invalid="ignore"):
            others = {
                "You compare the weights alone. Include Q(j, i) / Q(i, j).": np.minimum(1, gain),
                "The ratio is upside down: the flow back goes on top.": alpha.T,
                "The proposals are upside down: Q(j, i) goes on top.": np.minimum(1, gain / back),
                "The weights are upside down: π(j) goes on top.": np.minimum(1, back / gain),
                "α is a probability: cap the ratio at 1.": gain * back,
                "That is Barker's rule. Use min(1, ratio).": gain * back / (1 + gain * back),
                _RESCALED: alpha / (Q * alpha).sum(axis=1, keepdims=True),
            }
        _judge_repair(answer(weights, Q), Q, alpha, others)


@exercise("04-promise", function=False)
def promise(answer: Any, rng: Generator) -> None:
    wrong = {
        "a": "The chain that never moves is in detailed balance with every distribution.",
        "c": "The rich and poor are in detailed balance, with probabilities 0.04 and 0.08.",
        "d": "A chain that swaps two states at every step is in detailed balance, and periodic.",
    }
    expect_choice(answer, "b", wrong)


@exercise("04-crawl", forbid=[*_REPAIRS, MarkovChain.simulate])
def crawl(answer: Attempt, rng: Generator) -> None:
    names = rng.permutation(5)
    links = np.zeros((5, 5))
    links[names[[0, 0, 0, 0, 1, 2]], names[[1, 2, 3, 4, 2, 3]]] = 1
    links += links.T
    friends = [np.flatnonzero(row).tolist() for row in links]
    Q = links / links.sum(axis=1, keepdims=True)
    P, start, n_steps = metropolize(np.ones(5), Q).transition, int(rng.integers(5)), 15_000

    result = answer(friends, start, n_steps, rng)
    visited = numbers(result, what="The path").ravel()
    if len(visited) > 100 and np.diff(visited).all():
        raise WrongAnswer(
            "Your walk never repeats a person: after a rejection, record the current one again."
        )
    counts = departures(read_path(result, start, n_steps, 5), 5, 2000)
    totals = counts.sum(axis=1, keepdims=True)
    if not counts_fit(counts, P, totals):
        if counts_fit(
            counts, _refilled(Q * np.minimum(1, links.sum(1) / links.sum(1)[:, None])), totals
        ):
            message = "Your walk favours the popular even more: the ratio is upside down."
        elif counts[links + np.eye(5) == 0].any():
            message = "Your walk jumps between people who are not friends."
        else:
            message = "Your moves are not those of Metropolis-Hastings with an even target."
        raise WrongAnswer(message, your_shares=counts / np.maximum(totals, 1), expected=P)
