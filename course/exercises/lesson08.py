"""Checks for lesson 08, hidden Markov models."""

from typing import Any

import numpy as np
from numpy.random import Generator

from course._types import Array
from course.exercises.attempt import Attempt
from course.exercises.chance import counts_fit
from course.exercises.checking import exercise
from course.exercises.compare import (
    close,
    expect,
    expect_choice,
    expect_unseen,
    number,
    numbers,
    parts,
)
from course.exercises.hidden import (
    LIBRARY,
    TRANSPOSED,
    backward_table,
    by_rows,
    forward_table,
    indices,
    log_joint,
    lopsided,
    symbols,
    tally,
)
from course.exercises.verdicts import WrongAnswer
from course.hmm import HMM

_NO_FIRST_EMISSION = "The first observation is left out: day 0 has an emission factor too."
_EXTRA_MOVE = "`initial` is already the distribution of day 0. Make no transition before it."


@exercise("08-generate", forbid=LIBRARY)
def generate(answer: Attempt, rng: Generator) -> None:
    initial, transition, emission = lopsided(rng, 3, 4)

    def run(n_steps: int) -> tuple[Array, Array]:
        states, obs = parts(answer(initial, transition, emission, n_steps, rng), "states", "obs")
        return indices(states, n_steps, 3, "`states`"), indices(obs, n_steps, 4, "`obs`")

    def follows(causes: Array, effects: Array, table: Array) -> bool:
        counts = tally(causes, effects, table.shape)
        return counts_fit(counts, table, counts.sum(axis=1, keepdims=True))

    run(5)
    states, obs = run(6000)
    if not follows(states[:-1], states[1:], transition):
        message = "The states do not follow the rows of `transition`."
        if follows(states[:-1], states[1:], np.tile(initial, (3, 1))):
            message = "Every state is drawn from `initial`. After day 0, use yesterday's row."
        elif (states[1:] == transition.argmax(axis=1)[states[:-1]]).all():
            message = "You always take the likeliest next state. Draw it at random."
        counts = tally(states[:-1], states[1:], (3, 3))
        raise WrongAnswer(message, your_moves=counts, expected_shares=transition)
    if not follows(states, obs, emission):
        message = "The observations do not follow the rows of `emission`."
        if follows(states[1:], obs[:-1], emission) or follows(states[:-1], obs[1:], emission):
            message = "States and observations are one day apart: obs[t] must come from states[t]."
        elif (obs == emission.argmax(axis=1)[states]).all():
            message = "Each state always shows its likeliest sign. Draw the sign at random."
        counts = tally(states, obs, (3, 4))
        raise WrongAnswer(message, your_counts=counts, expected_shares=emission)
    firsts = np.bincount([run(2)[0][0] for _ in range(500)], minlength=3)
    if not counts_fit(firsts, initial):
        message = "The first state does not follow `initial`."
        if firsts.max() == 500:
            message = "The first state never varies. Draw it from `initial`, with the given `rng`."
        elif counts_fit(firsts, initial @ transition):
            message = _EXTRA_MOVE
        raise WrongAnswer(message, your_shares=firsts / 500, expected=initial)


@exercise("08-one-path", function=False)
def one_path(answer: Any, rng: Generator) -> None:
    """Cloudy, rainy, sunny, showing low pressure, low pressure, heat."""
    start, moves, signs = 0.3, 0.2 * 0.4, 0.6 * 0.3 * 0.7
    mistakes = {
        "That is the probability of the path alone. Multiply in the three signs.": start * moves,
        "That is the probability of the signs given the path. Multiply by the path's.": signs,
        "The initial probability of the first state is missing.": moves * signs,
        _NO_FIRST_EMISSION: start * moves * signs / 0.6,
        TRANSPOSED: start * 0.2 * 0.1 * signs,
        "In B, the row is the state and the column is the sign.": start * moves * 0.6 * 0.1 * 0.7,
    }
    hint = "There are six factors: one from π, two from A and three from B."
    expect_unseen(answer, start * moves * signs, mistakes, hint)


@exercise("08-forward", forbid=LIBRARY)
def forward(answer: Attempt, rng: Generator) -> None:
    for n_states, n_symbols, length in [(3, 4, 4), (2, 3, 1), (4, 2, 5)]:
        initial, transition, emission = lopsided(rng, n_states, n_symbols)
        obs = symbols(rng, n_symbols, length)
        alpha = forward_table(initial, transition, emission, obs)
        mistakes = {
            TRANSPOSED: forward_table(initial, transition.T, emission, obs),
            _NO_FIRST_EMISSION: forward_table(
                initial / emission[:, obs[0]], transition, emission, obs
            ),
            _EXTRA_MOVE: forward_table(initial @ transition, transition, emission, obs),
            "Day t is weighed by the observation of day t - 1.": forward_table(
                initial, transition, emission, np.r_[obs[0], obs[:-1]]
            ),
            "Your rows are rescaled to sum to 1. Here, return α itself.": by_rows(alpha),
            "Return a row for each day and a column for each state.": alpha.T,
            "Return the whole table, not only its last row.": alpha[-1],
        }
        expect(answer(initial, transition, emission, obs), alpha, mistakes, atol=0)


@exercise("08-log-likelihood", forbid=LIBRARY)
def log_likelihood(answer: Attempt, rng: Generator) -> None:
    initial, transition, emission = lopsided(rng, 3, 4)
    obs = symbols(rng, 4, 5)

    def logs(initial: Array, transition: Array) -> Array:
        return np.log(forward_table(initial, transition, emission, obs).sum(axis=1))

    right = logs(initial, transition)
    mistakes = {
        "That is the probability. Return its natural logarithm.": np.exp(right[-1]),
        "That is the logarithm to base 10. Use the natural one, `np.log`.": right[-1] / np.log(10),
        "You get log 1 = 0: take each day's total before you divide by it.": 0.0,
        "The first day's total is missing from the sum of logs.": right[-1] - right[0],
        "That is the last day's log total alone. Add up every day's.": right[-1] - right[-2],
        "You add the logs of the totals but never divide by the totals.": right.sum(),
        TRANSPOSED: logs(initial, transition.T)[-1],
        _NO_FIRST_EMISSION: logs(initial / emission[:, obs[0]], transition)[-1],
        _EXTRA_MOVE: logs(initial @ transition, transition)[-1],
    }
    expect(answer(initial, transition, emission, obs), right[-1], mistakes)
    for length in (1, 3000):
        model = HMM(*(tables := lopsided(rng, 4, 3)))
        obs = symbols(rng, 3, length)
        got, truth = number(answer(*tables, obs)), model.log_likelihood(obs)
        if length > 1 and (not np.isfinite(got) or -746 < got < -700):
            raise WrongAnswer(
                "Right on a short record, but a long one underflows. Rescale every day, and add "
                "the logs of the totals instead of multiplying the totals.",
                got=got,
                expected=truth,
            )
        expect(got, truth)


@exercise("08-predict", forbid=LIBRARY)
def predict(answer: Attempt, rng: Generator) -> None:
    for n_states, n_symbols in [(3, 4), (4, 2)]:
        belief, transition, emission = lopsided(rng, n_states, n_symbols)
        alpha = belief * rng.uniform(0.001, 0.1)
        tomorrow = belief @ transition
        right = tomorrow @ emission
        mistakes = {
            "Your probabilities do not sum to 1. Divide α by its total.": right * alpha.sum(),
            "That is today's sign over again. Move the state on a day first.": belief @ emission,
            "That is tomorrow's state. Go on to the sign that it gives off.": tomorrow,
            TRANSPOSED: transition @ belief @ emission,
            "You keep only today's likeliest state. Average over all of them.": (
                transition[belief.argmax()] @ emission
            ),
            "You keep only tomorrow's likeliest state. Average over all of them.": (
                emission[tomorrow.argmax()]
            ),
        }
        got = numbers(answer(alpha, transition, emission))
        if got.ndim == 0:
            raise WrongAnswer("Return a probability for every symbol, not only one.", got=got)
        if close(got, by_rows(transition @ belief @ emission)):
            raise WrongAnswer(TRANSPOSED, got=got, expected=right)
        expect(got, right, mistakes)


@exercise("08-backward", forbid=LIBRARY)
def backward(answer: Attempt, rng: Generator) -> None:
    for n_states, n_symbols, length in [(3, 4, 4), (2, 3, 1), (4, 2, 5)]:
        _, transition, emission = lopsided(rng, n_states, n_symbols)
        obs = symbols(rng, n_symbols, length)
        beta = backward_table(transition, emission, obs)
        outside = [np.ones(n_states)]
        for symbol in obs[:0:-1]:
            outside.insert(0, emission[:, symbol] * (transition @ outside[0]))
        mistakes = {
            TRANSPOSED: backward_table(transition.T, emission, obs),
            "β on day t uses the observation of day t + 1, not day t's own.": backward_table(
                transition, emission, np.roll(obs, 1)
            ),
            "The emission belongs to tomorrow's state j, so it goes inside the sum.": np.array(
                outside
            ),
            "β should not include the day's own observation.": beta * emission[:, obs].T,
            "The rows are in reverse order. Row t is day t.": beta[::-1],
            "The last row is all ones: β is not a distribution over states.": beta / n_states,
            "Your rows are rescaled to sum to 1. Here, return β itself.": by_rows(beta),
            "Return a row for each day and a column for each state.": beta.T,
        }
        expect(answer(transition, emission, obs), beta, mistakes, atol=0)


def _decode(log_first: Array, log_transition: Array, log_fits: Array) -> Array:
    """A Viterbi path for tables that need not be distributions, to copy a learner's slip."""
    delta, pointers = log_first, []
    for log_fit in log_fits[1:]:
        routes = delta[:, None] + log_transition
        pointers.append(routes.argmax(axis=0))
        delta = routes.max(axis=0) + log_fit
    path = [delta.argmax()]
    for pointer in pointers[::-1]:
        path.append(pointer[path[-1]])
    return np.array(path[::-1])


def _viterbi_slips(initial: Array, transition: Array, emission: Array, obs: Array) -> dict:
    model, fits = HMM(initial, transition, emission), np.log(emission[:, obs].T)
    first, moves = np.log(initial), np.log(transition)
    best = model.viterbi(obs)[0]
    each_day = "You take the best state of each day. Follow the pointers back from the last day."
    return {
        "The path is backwards. Reverse it after following the pointers.": best[::-1],
        each_day: model.log_delta(obs).argmax(axis=1),
        "That is each day's likeliest state, which need not make the likeliest path.": (
            model.smooth(obs).argmax(axis=1)
        ),
        "That is the filter's choice. Use max in place of the sum, and trace back.": (
            model.filter(obs).argmax(axis=1)
        ),
        TRANSPOSED: _decode(first + fits[0], moves.T, fits),
        _NO_FIRST_EMISSION: _decode(first, moves, fits),
        "`initial` is left out of day 0.": _decode(fits[0], moves, fits),
    }


@exercise("08-viterbi", forbid=LIBRARY)
def viterbi(answer: Attempt, rng: Generator) -> None:
    def attempt(n_states: int, n_symbols: int, length: int) -> tuple[tuple, Array, bool]:
        tables = lopsided(rng, n_states, n_symbols)
        case = (*tables, rng.integers(n_symbols, size=length))
        path = indices(answer(*case), length, n_states, "The path")
        best = HMM(*tables).viterbi(case[-1])[1]
        return case, path, bool(log_joint(*case, path) >= best - 1e-8)

    def refuse(message: str, case: tuple, path: Array) -> WrongAnswer:
        answer(*case)  # so that the message shows this input
        return WrongAnswer(message, got=path, a_best_path=HMM(*case[:3]).viterbi(case[3])[0])

    trials = [attempt(3 + k % 2, 4 - k % 2, 6) for k in range(80)]
    if failures := [(case, path) for case, path, right in trials if not right]:
        slips = [(_viterbi_slips(*case), path) for case, path in failures]
        shares = {text: np.mean([close(s[text], z) for s, z in slips]) for text in slips[0][0]}
        suspect = max(shares, key=lambda text: shares[text])  # ties may be broken differently
        message = suspect if shares[suspect] > 0.8 else "Another path is likelier than yours."
        raise refuse(message, *failures[0])
    for length, message in [
        (1, "A record of one day goes wrong."),
        (2000, "Right on short records, but not on a long one. Add logs, or products underflow."),
    ]:
        case, path, right = attempt(3, 4, length)
        if not right:
            raise refuse(message, case, path)


@exercise("08-which-tool", function=False)
def which_tool(answer: Any, rng: Generator) -> None:
    wrong = {
        "a": "The filter ignores the days that follow, and here you have them.",
        "c": "Viterbi is best at getting every day right at once, but you are paid day by day.",
        "d": "That ignores the neighbouring days, and how common each state is.",
    }
    expect_choice(answer, "b", wrong)
