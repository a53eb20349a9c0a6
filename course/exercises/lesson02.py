"""Checks for lesson 02, sampling methods."""

from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import log_ndtr, ndtr

from course import sampling
from course._types import Array
from course.exercises.attempt import Attempt
from course.exercises.chance import distribution_fits, mean_fits, spread_fits
from course.exercises.checking import exercise
from course.exercises.compare import expect, expect_choice, expect_unseen, number, numbers, parts
from course.exercises.verdicts import WrongAnswer


@exercise("02-discrete", forbid=[sampling.invert_cdf, sampling.sample_discrete])
def discrete(answer: Attempt, rng: Generator) -> None:
    for size, n in [(4, 9), (7, 200)]:
        probabilities = rng.dirichlet(np.full(size, 3.0))
        probabilities[[0, 2]] += np.array([1, -1]) * probabilities[2]  # outcome 2 cannot happen
        u = rng.permutation(np.arange(n) + rng.random(n)) / n
        right = sampling.invert_cdf(sampling.cumulative(probabilities), u)
        mistakes = {
            "Every index is one too high. Outcomes are numbered from 0.": right + 1,
            "Every index is one too low. You want the first i with u < F(i).": right - 1,
            "You search the probabilities. Search their running totals.": (
                np.searchsorted(probabilities, u)
            ),
        }
        expect(answer(probabilities, u), right, mistakes)
    on_cuts = answer(np.array([0, 0.25, 0.125, 0.625]), np.array([0, 0.25, 0.375, 0.5]))
    tie = "A number exactly on a cut belongs to the piece on its right: the test is u < F(i)."
    expect(on_cuts, [1, 2, 3, 3], {tie: [0, 1, 2, 3]})


@exercise("02-inverse-cdf")
def inverse_cdf(answer: Attempt, rng: Generator) -> None:
    n = 20_000
    for shape in (rng.uniform(2, 3), rng.uniform(0.5, 0.7)):
        rate = rng.uniform(3, 5)
        x = numbers(answer(rate, shape, n, rng), (n,), "The array of samples")
        if not (x >= 0).all():
            raise WrongAnswer("Lifetimes cannot be negative or NaN. Check your signs.", got=x[:5])

        def fits(rate: float, shape: float, x: Array = x) -> bool:
            return distribution_fits(x, lambda x: -np.expm1(-((rate * x) ** shape)))

        if not fits(rate, shape):
            suspects = {
                "You multiply by the rate. A higher rate means shorter lives.": (1 / rate, shape),
                "Undo the power with 1 / shape.": (rate, 1 / shape),
                "Take the root first, and only then divide by the rate.": (
                    rate ** (1 / shape),
                    shape,
                ),
                "Those are exponential: the shape is not used.": (rate, 1),
            }
            named = (text for text, other in suspects.items() if fits(*other))
            raise WrongAnswer(
                next(named, "The samples do not follow F. Solve F(x) = u for x."),
                their_median=np.median(x),
                true_median=np.log(2) ** (1 / shape) / rate,
            )


@exercise("02-find-k", function=False)
def find_k(answer: Any, rng: Generator) -> None:
    mistakes = {
        "That is where the ratio peaks. k is its height there.": 3,
        "That is the peak of the target. Maximise the ratio of target to proposal.": 4 * np.exp(-2),
        "That is the ratio at the target's peak, but the ratio peaks elsewhere.": 12
        * np.exp(-4 / 3),
        "The proposal's factor of 1/3 is missing.": 9 * np.exp(-2),
        "That is k for the normalised target. Use the target as given.": 13.5 * np.exp(-2),
    }
    hint = "Write the ratio of target to proposal, and set the derivative of its log to 0."
    expect_unseen(answer, 27 * np.exp(-2), mistakes, hint)


def _split_at_one_point(batch: Array, samples: Array) -> bool:
    """Whether all that was kept of a batch lies below all that was rejected.

    With a falling ratio, one shared uniform always does this. Separate uniforms do it to 80 of
    each kind less than once in 10¹² batches.
    """
    kept = np.isin(batch, samples)
    end = np.flatnonzero(kept).max(initial=0)  # what follows may be surplus, not rejected
    low, high = batch[:end][kept[:end]], batch[:end][~kept[:end]]
    return min(len(low), len(high)) >= 80 and low.max() < high.min()


@exercise("02-reject", forbid=[sampling.accept_reject])
def reject(answer: Attempt, rng: Generator) -> None:
    """The target is ∝ exp(-a·x) and the proposal Exponential(1), so each slip has a known law."""
    n, a, k = 4000, rng.uniform(3, 3.5), rng.uniform(8, 10)
    batches: list[Array] = []

    def propose(size: int, generator: Generator) -> Array:
        if not isinstance(size, int | np.integer) or not isinstance(generator, Generator):
            raise WrongAnswer("Call it as propose(size, rng), with a whole number for the size.")
        batches.append(generator.exponential(size=size))
        return batches[-1].copy()

    result = answer(lambda x: k * np.exp(-a * x), propose, lambda x: np.exp(-x), k, n, rng)
    x = numbers(result, what="The samples").ravel()
    if len(x) != n:
        raise WrongAnswer(
            "Return exactly n samples: go on until n are kept.", got=len(x), expected=n
        )
    if len(np.unique(x)) < n - 1:
        raise WrongAnswer("Samples repeat. After a rejection, keep nothing and propose afresh.")
    if any(_split_at_one_point(batch, x) for batch in batches if len(batch) > 160):
        raise WrongAnswer("One uniform decides a whole batch. Give each proposal its own uniform.")
    if distribution_fits(x, lambda x: -np.expm1(-a * x)):
        return
    knee = np.log(k) / (a - 1)  # where the target crosses an envelope with no k

    def clipped(x: Array) -> Array:
        area = (
            -np.expm1(-np.minimum(x, knee)) + np.maximum(np.exp(-knee) - k * np.exp(-a * x), 0) / a
        )
        return area / (1 - np.exp(-knee) * (1 - 1 / a))

    suspects = {
        "These follow the proposal: nothing is rejected. Is the ratio upside down?": (
            lambda x: -np.expm1(-x)
        ),
        "The chance of keeping x must be divided by q(x) too.": lambda x: -np.expm1(-(a + 1) * x),
        "k is missing from the test, so the envelope is too low.": clipped,
    }
    named = (text for text, cdf in suspects.items() if distribution_fits(x, cdf))
    raise WrongAnswer(
        next(named, "The samples do not follow the target. Has each proposal its own uniform?"),
        their_mean=x.mean(),
        the_mean_of_the_target=1 / a,
    )


@exercise("02-broken", function=False)
def broken(answer: Any, rng: Generator) -> None:
    wrong = {
        "a": "A chance above 1 only means that u < ratio always holds. Nothing fails.",
        "b": "A lower envelope rejects less, so it runs faster. The harm is elsewhere.",
        "c": "More samples shrink the noise, but they all come from the same wrong density.",
    }
    expect_choice(answer, "d", wrong)


@exercise("02-tail", forbid=[sampling.importance_sampling])
def tail(answer: Attempt, rng: Generator) -> None:
    """Any unbiased proposal passes that is at least a third as precise as the shifted normal."""
    n = 40_000
    for threshold in (rng.uniform(5.8, 6.2), rng.uniform(3, 4)):
        exact = ndtr(-threshold)
        good = np.sqrt((np.exp(threshold**2 + log_ndtr(-2 * threshold)) - exact**2) / n)
        runs = [parts(answer(threshold, n, rng), "the estimate", "its error") for _ in range(16)]
        estimates, errors = numbers(runs, (16, 2), "Each estimate and error").T
        estimate, error = estimates.mean(), np.sqrt(np.mean(errors**2))
        if estimate == 0:
            raise WrongAnswer("No sample reached the tail. Draw from a proposal that lives there.")
        if not mean_fits(estimate, exact, 3 * good / 4):
            message = (
                "The estimate is too far from the truth. Average weight × indicator over all n."
            )
            if estimate > 1:
                message = "The weights are upside down: they are p / q."
            elif estimate > 0.2:
                message = "That is the chance under the proposal. Multiply each hit by its weight."
            elif abs(estimate / exact - 2) < 0.1:
                message = "You average over the hits alone. The misses count too, as zeros."
            elif estimates.std() > 0.05 * estimate:
                message = (
                    "Your estimates scatter too widely. Aim the proposal at the threshold, "
                    "and divide by n, not by the sum of the weights."
                )
            raise WrongAnswer(message, got=estimate, expected=exact)
        if np.ptp(estimates) == 0:
            raise WrongAnswer(
                "Every call gives the same number. Estimate it by sampling from `rng`."
            )
        if not error > 0 or not spread_fits(estimates, error):
            raise WrongAnswer(
                "The standard error does not match how your estimates scatter. Is it std / √n?",
                you_report=error,
                they_scatter_by=estimates.std(),
            )


@exercise("02-weights", forbid=[sampling.importance_sampling, sampling.effective_size])
def weights(answer: Attempt, rng: Generator) -> None:
    for offset in (2, -1500, 900):
        f, log_q, log_w = rng.uniform(1, 9, 7), rng.uniform(-4, -1, 7), rng.permutation(7) / 2
        log_p = log_q + log_w + offset
        result = parts(answer(f, log_p, log_q), "the estimate", "the effective size")
        estimate, size = map(number, result)
        if abs(offset) > 700 and not np.isfinite(estimate + size):
            message = (
                "The weights under- or overflow. Subtract the largest log weight before exp()."
            )
            raise WrongAnswer(message, got=result)
        w = np.exp(log_w)
        mistakes = {
            "The weights are not normalised: divide by their sum, not by N.": (
                np.mean(w * f) * np.exp(min(offset, 2))
            ),
            "Divide by the sum of the weights, not by N.": np.mean(w * f) / w.max(),
            "The weights are upside down: they are p / q.": np.average(f, weights=1 / w),
            "The weights must be divided by q.": np.average(f, weights=np.exp(log_p - offset)),
        }
        expect(estimate, np.average(f, weights=w), mistakes, what="The estimate")
        right = sampling.effective_size(log_w)
        mistakes = {
            "The effective size is upside down: (Σw)² goes on top.": 1 / right,
            "That is a share. The effective size runs from 1 to N.": right / len(f),
        }
        expect(size, right, mistakes, what="The effective size")
