"""Checks for lesson 05, Metropolis-Hastings."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from course._types import Array
from course.examples import challenger
from course.exercises.attempt import Attempt
from course.exercises.chance import counts_fit, distribution_fits, events_fit
from course.exercises.checking import exercise
from course.exercises.compare import close, expect, expect_unseen, number, numbers, parts
from course.exercises.verdicts import WrongAnswer
from course.mcmc import RandomWalk, ess, metropolis_hastings
from course.mcmc.metropolis import metropolis_steps

_LIBRARY: list[Callable] = [metropolis_hastings, metropolis_steps]
_STALE = "After a move you still compare with an old point's density. Update it with the state."
ESS_GOAL = 1500


@exercise("05-alpha")
def alpha(answer: Attempt, rng: Generator) -> None:
    for offset, rise in [(-3, -1), (-3, 1), (-5, -1), (-2000, -1), (2000, -1)]:
        log_p_x, forward = offset + rng.uniform(-1, 0), rng.uniform(-2, -1)
        change, hastings = rise * rng.uniform(1, 2), rng.uniform(0.2, 0.8)
        log_p_y = log_p_x + change
        got = number(answer(log_p_x, log_p_y, forward, forward + hastings))
        right = min(1, np.exp(change + hastings))
        if abs(offset) > 700 and not close(got, right):
            message = "exp() of a log density this far from 0 is 0 or inf. Subtract the logs first."
            raise WrongAnswer(message, got=got, expected=right)
        mistakes = {
            "The Hastings factor q(x | y) / q(y | x) is missing.": np.exp(change),
            "The Hastings factor is upside down: the way back goes on top.": np.exp(
                change - hastings
            ),
            "A probability cannot pass 1. Take the minimum with 1.": np.exp(change + hastings),
            "That is log α. Return the probability itself.": change + hastings,
        }
        if got == 1 and rise < 0:
            message = "A move downhill got α = 1. Is the ratio upside down, or are logs divided?"
            raise WrongAnswer(message, got=got, expected=right)
        expect(got, right, mistakes)


def _check_free_walk(answer: Attempt, rng: Generator) -> None:
    """On a flat target every proposal is accepted, which lays the proposals bare."""
    n, step_size, start = 3000, rng.uniform(2.5, 3), rng.normal(100, 1, 3)
    draws = numbers(answer(lambda x: 0.0, start, n, step_size, rng), (n, 3), "The array of draws")
    steps = np.diff(draws, axis=0) / step_size
    if not steps.any():
        raise WrongAnswer(
            "Every draw is the same, even on a flat target. Do you store one array again and "
            "again, or compare u with a log ratio?"
        )
    if not steps.any(axis=1).all():
        raise WrongAnswer("On a flat target α is 1, yet some of your proposals were rejected.")
    if abs(draws[0] - start).max() > 8 * step_size:
        raise WrongAnswer("The chain should set out from `start`.", first_draw=draws[0])
    if not distribution_fits(steps, ndtr):
        raise WrongAnswer(
            "A step should be normal, centred on the current state, with standard deviation "
            "`step_size`.",
            your_steps_have_sd=step_size * steps.std(),
        )
    if not counts_fit([np.sum(steps[:, 0] * steps[:, 1] > 0)], [0.5], n - 1):
        raise WrongAnswer("Each coordinate needs its own random step.")


def _check_decisions(answer: Attempt, rng: Generator, offset: float) -> None:
    """On a normal target, moves in and out must come as often as the exact kernel says."""
    n, centre, step_size = 12_000, rng.uniform(-3, 3), rng.uniform(1.5, 2.5)

    def log_density(x: Array) -> float:
        return offset - 0.5 * float(np.sum((x - centre) ** 2))

    result = answer(log_density, np.array([centre + 3]), n, step_size, rng)
    if 0 < len(np.atleast_1d(numbers(result))) < n - 1:
        raise WrongAnswer("Draws are missing: after a rejection, record the current state again.")
    z = numbers(result, (n, 1), "The array of draws")[:, 0] - centre
    before, change = abs(z[:-1]), np.diff(abs(z))
    inwards = ndtr(2 * before / step_size) - 0.5
    # Outwards: the proposal's normal density times exp((x² - y²) / 2), over |y| > |x|.
    widen = np.sqrt(1 + step_size**2)
    mean, sd = before / widen**2, step_size / widen
    tails = ndtr((mean - before) / sd) + ndtr((-mean - before) / sd)
    outwards = np.exp(np.minimum((before * sd) ** 2 / 2, 700)) / widen * tails
    if events_fit(change < 0, inwards) and events_fit(change > 0, outwards):
        return
    if offset < -700:
        message = "It fails when the log density is near -2000, where exp() gives 0. Stay in logs."
    elif change.all():
        message = (
            "Your chain never repeats a state: after a rejection, record the current state again."
        )
    elif not (change > 0).any():
        message = "Your chain only climbs. A step down is accepted when log u < log α."
    elif abs(z).max() > 10:
        message = (
            "Your chain runs away from the target. Is the ratio upside down, or are logs divided?"
        )
    elif z.std() > 1.5:
        message = _STALE
    else:
        message = "Moves are not accepted with probability min(1, π(y) / π(x))."
    raise WrongAnswer(
        message,
        target=f"normal with mean {centre:.2f} and sd 1",
        your_draws=f"mean {z.mean() + centre:.2f}, sd {z.std():.2f}",
    )


@exercise("05-sampler", forbid=_LIBRARY)
def sampler(answer: Attempt, rng: Generator) -> None:
    _check_free_walk(answer, rng)
    for offset in (-1.0, -2000.0):
        _check_decisions(answer, rng, offset)


@exercise("05-error-bar", function=False)
def error_bar(answer: Any, rng: Generator) -> None:
    n, tau, sd = 18_000, 45, 3
    mistakes = {
        "That is σ/√N, the error bar for independent samples. Use the ESS.": sd / n**0.5,
        "The variance grows by τ, so the error bar grows by only √τ.": tau * sd / n**0.5,
        "That is the ESS. Now turn it into a standard error.": n / tau,
        "The ESS is not the number of accepted moves.": sd / (0.8 * n) ** 0.5,
        "Divide by the square root of the ESS.": sd * tau / n,
    }
    expect_unseen(answer, sd * (tau / n) ** 0.5, mistakes, "First find the ESS from N and τ.")


@exercise("05-hastings")
def hastings(answer: Attempt, rng: Generator) -> None:
    for shape in [(3, 1), (3, 2), (2000, 3)]:
        x = rng.uniform(2, 6, shape)
        proposed, factor = parts(answer(x, rng), "the proposed points", "the log Hastings factor")
        y = numbers(proposed, shape, "The array of proposed points")
        if not close(answer.arguments[0], x):
            raise WrongAnswer("Leave `points` unchanged: a rejected chain stays there.")
        if not (y > 0).all():
            raise WrongAnswer("An exponential proposal is always positive.", got=y)
        each = np.log(x / y) - x / y + y / x
        right = each.sum(axis=1)
        mistakes = {
            "The factor is upside down: it is log q(old | new) - log q(new | old).": -right,
            "This proposal is not symmetric, so its log Hastings factor is not 0.": 0 * right,
            "q(y | x) has 1/x in front, and that does not cancel.": (y / x - x / y).sum(axis=1),
            "That is the factor itself. Return its logarithm.": np.exp(right),
            "Add the coordinates' log factors, to give one number for each chain.": each,
        }
        expect(factor, right, mistakes, what="The log Hastings factor", you_proposed=y)
    if not distribution_fits(y / x, lambda r: 1 - np.exp(-r)):
        raise WrongAnswer(
            "Each new coordinate should be exponential, with the old one as its mean.",
            mean_of_new_over_old=np.mean(y / x),
        )
    if not counts_fit([np.sum((y > x)[:, :2].all(axis=1))], [np.exp(-2)], len(x)):
        raise WrongAnswer("Each coordinate needs its own random number.")


@exercise("05-bugs", forbid=_LIBRARY)
def bugs(answer: Attempt, rng: Generator) -> None:
    """Any valid sampler passes: started from exact draws, it must end at exact draws."""
    scale, n_runs, n_draws = rng.uniform(0.8, 1.2), 6000, 8

    def log_density(x: float) -> float:
        return -x / scale if x > 0 else -np.inf

    def last(start: float, n: int) -> float:
        return numbers(answer(log_density, start, n, 1.5 * scale, rng), (n,), "The draws' array")[
            -1
        ]

    starts = rng.exponential(scale, n_runs)
    ends = np.array([last(start, n_draws) for start in starts]) / scale
    if ends.min() <= 0:
        raise WrongAnswer("A draw lies where the density is 0.", got=ends.min())
    cuts = np.array([0, 0.5, 2, np.inf])
    counts, chances = np.histogram(ends, cuts)[0], -np.diff(np.exp(-cuts))
    if np.mean(np.isclose(ends, starts / scale)) > 0.5:
        raise WrongAnswer("Your chain hardly moves.")
    if max(last(60 * scale, 2000) for _ in range(12)) > 25 * scale:  # by chance: 12·exp(-25)
        raise WrongAnswer(_STALE)
    if not counts_fit(counts, chances):
        message = (
            "Too few draws lie near 0. A proposal outside the support is a rejection, not a retry."
            if counts[0] < n_runs * chances[0]
            else "Too many draws lie near 0. Is every step down in density given its chance α?"
        )
        raise WrongAnswer(message, share_near_0=counts[0] / n_runs, expected=chances[0])


@exercise("05-posterior", forbid=[challenger.log_posterior])
def posterior(answer: Attempt, rng: Generator) -> None:
    x, damaged = rng.uniform(-15, 15, 7).round(1), rng.permutation([0, 0, 0, 0, 1, 1, 1])
    thetas = rng.normal(0, [1.5, 0.2], (5, 2))
    got = np.array([number(answer(theta, x, damaged)) for theta in thetas])
    right = challenger.log_posterior(thetas, x, damaged)
    prior = -0.5 * ((thetas / challenger.PRIOR_SD) ** 2).sum(axis=1)
    mistakes = {
        "That is the log likelihood alone. Add the log prior.": right - prior,
        "The prior's 5 is a standard deviation, so a² is divided by 25.": (
            right - prior - 0.5 * (thetas**2 / challenger.PRIOR_SD).sum(axis=1)
        ),
        "Damage and no damage are swapped.": challenger.log_posterior(thetas, x, 1 - damaged),
        "The sign is reversed: likelier parameters get a higher value.": -right,
    }
    if not close(got - got[0], right - right[0]):
        named = (text for text, wrong in mistakes.items() if close(got - got[0], wrong - wrong[0]))
        raise WrongAnswer(
            next(named, "Your values differ from the log posterior by more than a constant."),
            at_the_values_of_theta=thetas,
            got=got,
            expected_up_to_a_constant=right,
        )
    extreme = np.array([0.0, 80.0]), np.array([-12.0, 11.0]), np.array([1, 0])
    value, exact = number(answer(*extreme)), challenger.log_posterior(*extreme)
    if not close(value, exact, rtol=0.01):
        message = "With large log odds your probability rounds to 0 or 1. Use np.logaddexp."
        raise WrongAnswer(message, got=value, expected_about=exact)


@exercise("05-tune", function=False)
def tune(answer: Any, rng: Generator) -> None:
    """The seed is the lesson's own, so that what the learner measured is what is marked."""
    steps = numbers(answer, (2,), "The pair of step sizes")
    if not ((steps > 0) & (steps < 1e6)).all():
        raise WrongAnswer("Step sizes are positive numbers of a sensible size.", got=steps)
    run = metropolis_hastings(
        challenger.log_posterior, [0, 0], 5000, RandomWalk(steps), True, n_chains=4, rng=0
    )
    sizes = np.nan_to_num(ess(run))
    if sizes.min() >= ESS_GOAL:
        return
    if run.acceptance_rate < 0.15:
        advice = "Too many proposals are rejected. At least one step size is too large."
    elif run.acceptance_rate > 0.6:
        advice = "Most proposals are accepted, so the chain creeps. Take larger steps."
    elif 3.5 < steps[0] / steps[1] < 7:  # the posterior is five times as wide in a as in b
        direction = "larger" if run.acceptance_rate > 0.3 else "smaller"
        advice = f"The proportions are good. Now make both steps {direction}."
    else:
        advice = "One parameter lags. Give each a step in proportion to its posterior spread."
    raise WrongAnswer(
        advice, acceptance_rate=round(run.acceptance_rate, 2), ESS=sizes.round(), goal=ESS_GOAL
    )
