"""Checks for lesson 03, Markov chains."""

from typing import Any

import numpy as np
from numpy.linalg import matrix_power
from numpy.random import Generator

from course._types import Array
from course.examples.chains import ring, weather
from course.exercises.attempt import Attempt
from course.exercises.chance import counts_fit
from course.exercises.checking import exercise
from course.exercises.compare import close, expect, expect_unseen, numbers, parts
from course.exercises.paths import departures, random_transition, read_path
from course.exercises.verdicts import WrongAnswer
from course.markov import MarkovChain, count_transitions, fit_chain, simulation


@exercise("03-two-days", function=False)
def two_days(answer: Any, rng: Generator) -> None:
    P = weather().transition
    routes = P[2] * P[:, 0]
    mistakes = {
        "That is from sunny to rainy. Start in the rainy row.": P[0] @ P[:, 2],
        "That is one day ahead, or the long run. Go through tomorrow's three states.": P[2, 0],
        "That is one route. Add the routes through all three of tomorrow's states.": routes[0],
        "That is one route, or one entry squared. Add up all three routes.": routes[2],
        "Give a probability between 0 and 1, not a percentage.": 100 * routes.sum(),
    }
    hint = "For each state of tomorrow, multiply the chances of the two steps; then add."
    expect_unseen(answer, routes.sum(), mistakes, hint)


@exercise("03-simulate", forbid=[MarkovChain.simulate, simulation.simulate])
def simulate(answer: Attempt, rng: Generator) -> None:
    # The columns of the first matrix sum to 1 as well, so code that reads them runs and is caught.
    for P in (ring(3, 0.6, 0.1).transition, random_transition(4, rng, zeros=True)):
        n, start = len(P), int(rng.integers(1, len(P)))

        def run(n_steps: int, P: Array = P, start: int = start) -> Array:
            return read_path(answer(P, start, n_steps, rng), start, n_steps, len(P))

        path = run(8000)
        if (count_transitions(path, range(n)) > 0).sum(axis=1).max() == 1:
            raise WrongAnswer(
                "Each state always leads to the same next state. Draw a new random number at "
                "every step; do not reseed, and do not just take the likeliest state.",
                got=path[:15],
            )
        counts = departures(path, n, 500)
        totals = counts.sum(axis=1, keepdims=True)
        if not counts_fit(counts, P, totals):
            suspects = {
                "You read a column of P. The chances of leaving state i are row i.": P.T,
                "You keep drawing from the start's row. Use the current state's.": P[start],
                "Every state is equally likely in your path: it ignores P.": np.full(n, 1 / n),
            }
            named = (text for text, rows in suspects.items() if counts_fit(counts, rows, totals))
            message = next(named, "The moves in your path do not follow the rows of P.")
            raise WrongAnswer(message, your_shares=counts / np.maximum(totals, 1), expected=P)
        if close(run(200), run(200)):
            raise WrongAnswer("Two calls gave one path. Draw from the `rng` that you are given.")
        run(1)
        run(0)


@exercise("03-n-steps", forbid=[MarkovChain.distribution_after])
def n_steps(answer: Attempt, rng: Generator) -> None:
    for size, n, people in [(3, 2, 1), (4, 1, 1), (3, 5, 900), (2, 0, 1), (5, 40, 1)]:
        P = 0.6 * np.eye(size) + 0.4 * random_transition(size, rng)
        initial = people * rng.dirichlet(np.ones(size))
        power = matrix_power(P, n)
        mistakes = {
            "The product is the wrong way round: the row vector goes on the left of P.": (
                power @ initial
            ),
            "`P**n` raises each entry to a power; it does not multiply matrices.": initial @ P**n,
            "You take one step too many.": initial @ power @ P,
            "You take one step too few, or start each step from `initial` again.": (
                initial @ matrix_power(P, max(n - 1, 0))
            ),
            "Head counts should stay head counts: do not normalise.": initial @ power / people,
            "That is the matrix for n steps. Apply it to `initial`.": power,
        }
        expect(answer(P, initial, n), initial @ power, mistakes)


@exercise("03-stationary", forbid=[MarkovChain.stationary_distributions])
def stationary(answer: Attempt, rng: Generator) -> None:
    swing = rng.uniform(0.2, 0.4)
    chains = [(random_transition(n, rng), "") for n in (3, 5, 4, 6)]
    chains += [
        (
            np.array([[0, 1, 0], [swing, 0, 1 - swing], [0, 1, 0]]),
            "This chain swings to and fro for ever, so waiting does not find π, and it has an "
            "eigenvalue of -1 as well as 1. Solve the equations.",
        ),
        (
            (1 - 1e-6) * np.eye(3) + 1e-6 * random_transition(3, rng),
            "This chain moves so seldom that a fixed wait is too short. Solve the equations.",
        ),
        (
            np.array([[0.1, 0.9, 0], [0, swing, 1 - swing], [0, 0.5, 0.5]]),
            "State 0 is left for good here. If you use eigenvectors, pick the one whose eigenvalue "
            "is 1: it need not come first.",
        ),
    ]
    # Rounding decides which of several eigenvalues of size 1 looks largest, so try many periods.
    cycling = (
        "This chain is periodic, so several eigenvalues have size 1. Pick the one that equals 1, "
        "not the largest in size."
    )
    for period in range(2, 10):
        turn = np.roll(np.eye(period), 1, axis=1)
        chains.append((np.kron(turn, rng.dirichlet([3, 3], 2)), cycling))
    for P, difficulty in chains:
        pi = MarkovChain(P).stationary_distribution()
        result = answer(P)
        if isinstance(result, np.ndarray) and np.iscomplex(np.real_if_close(result, 1e9)).any():
            raise WrongAnswer(
                "Your result is complex. Pick the eigenvector whose eigenvalue equals 1: others "
                "can be as large in size.",
                got=result,
            )
        got = numbers(result, (len(P),))
        if close(got, pi, atol=1e-6):
            continue
        if np.ptp(got) < 1e-9 and got.any():
            message = "Your entries are all equal: that solves Pπ = π. For πP = π, transpose P."
        elif not got.any():
            message = "All zeros does solve πP = π. Add the equation that π sums to 1."
        elif close(got / got.sum(), pi, atol=1e-6):
            message = "The proportions are right. Divide by the sum, so that π adds up to 1."
        else:
            message = difficulty or (
                "Your result does not satisfy πP = π. If you use eigenvectors, take the column "
                "whose eigenvalue is 1."
            )
        raise WrongAnswer(message, got=got, expected=pi)


@exercise("03-fates", function=False)
def fates(answer: Any, rng: Generator) -> None:
    reasons = [
        ("settles", "Look again at A: can it return to a state in 2 steps? And in 3?"),
        ("depends", "Look again at B: how many sets of states can never be left?"),
        ("cycles", "Look again at C: list the lengths of the ways from state 0 back to itself."),
        ("settles", "Look again at D: it is reducible, but how many closed classes has it?"),
    ]
    for word, (right, reason) in zip(parts(answer, "A", "B", "C", "D"), reasons):
        chosen = str(word).strip().lower()
        if chosen not in ("settles", "cycles", "depends"):
            raise WrongAnswer('Each entry is "settles", "cycles" or "depends".', got=repr(word))
        if chosen != right:
            raise WrongAnswer(reason)


@exercise("03-fit", forbid=[fit_chain, count_transitions])
def fit(answer: Attempt, rng: Generator) -> None:
    for n in (3, 4, 2):
        P = (random_transition(n, rng) + ring(n, 1).transition) / 2
        middle = MarkovChain(P).simulate(int(rng.integers(60, 90)), 0, rng=rng)[0]
        observed = np.concatenate([np.arange(n), middle, [n - 1]])
        counts = count_transitions(observed)
        totals = counts.sum(axis=1, keepdims=True)

        def by_row(table: Array) -> Array:
            return table / table.sum(axis=1, keepdims=True)

        wrapped = count_transitions(np.append(observed, observed[0]))
        mistakes = {
            "Those are the counts. Divide each row by its total.": counts,
            "You divide by all the transitions. Each row needs its own total.": (
                counts / counts.sum()
            ),
            "Rows and columns are swapped: the row is the state that is left.": by_row(counts.T),
            "Your columns sum to 1, and your rows should.": counts / counts.sum(axis=0),
            "The row totals divide the columns. Sum with `keepdims=True`.": counts / totals.T,
            "The last state is followed by nothing, so it must not count in its row's total.": (
                counts / np.bincount(observed)[:, None]
            ),
            "You count a move from the last state to the first: index -1 wraps round.": (
                by_row(wrapped)
            ),
            "`counts[a, b] += 1` with arrays counts a repeated pair once. Loop over the pairs.": (
                by_row(counts > 0)
            ),
            "You miss the last pair.": by_row(count_transitions(observed[:-1])),
        }
        expect(answer(observed, n), counts / totals, mistakes)


@exercise("03-pairs")
def pairs(answer: Attempt, rng: Generator) -> None:
    for n in (2, 3, 4):
        table, same = rng.dirichlet(np.ones(n), (n, n)), np.eye(n)

        def matrix(layout: str, link: Array = same, table: Array = table) -> Array:
            return np.einsum(layout, table, link).reshape(link.size, link.size)

        mistakes = {
            "The new pair is (b, c): today becomes yesterday. You keep a.": matrix("abc,ad->abdc"),
            "The new pair is (b, c), and you have (c, b).": matrix("abc,bd->abcd"),
            "Pair (a, b) has the number a * K + b; you use b * K + a.": matrix("abc,bd->bacd"),
            "The matrix is transposed: the row is the pair that is left.": matrix("abc,bd->dcab"),
            "Pair (a, b) can only lead to a pair that begins with b.": (
                matrix("abc,bd->abdc", np.ones((n, n)))
            ),
        }
        expect(answer(table), matrix("abc,bd->abdc"), mistakes)
