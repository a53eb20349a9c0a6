"""Checks for lesson 07, convergence."""

from typing import Any

import numpy as np
from numpy.random import Generator

from course import mcmc
from course._types import Array
from course.examples.autoregression import autoregression
from course.exercises.attempt import Attempt
from course.exercises.checking import exercise
from course.exercises.compare import expect, expect_choice, expect_unseen, number, numbers
from course.exercises.verdicts import WrongAnswer


@exercise("07-autocorrelation", forbid=[mcmc.autocorrelation])
def autocorrelation(answer: Attempt, rng: Generator) -> None:
    for n, max_lag in ((12, 4), (200, 30)):
        x = rng.uniform(3, 6) + rng.uniform(2, 3) * autoregression(0.7, n, rng=rng)[0]
        got, rho = numbers(answer(x, max_lag)), mcmc.autocorrelation(x, max_lag)
        if got.shape != rho.shape:
            raise WrongAnswer("Return max_lag + 1 values, from lag 0 to max_lag.", got=got.shape)
        lags, centred = np.arange(max_lag + 1), x - x.mean()
        mistakes = {
            "Subtract the chain's mean first.": [x[: n - k] @ x[k:] / (x @ x) for k in lags],
            "That is the autocovariance. Divide by its value at lag 0.": rho * x.var(),
            "Those are the sums of products. Divide by the sum at lag 0.": rho * x.var() * n,
            "Divide sums by sums: a mean over N - k pairs inflates the long lags.": (
                rho * n / (n - lags)
            ),
            "Your lags wrap round, pairing the end of the chain with its start.": [
                centred @ np.roll(centred, k) / (centred @ centred) for k in lags
            ],
            "Use the mean and variance of the whole chain, not those of each slice.": [
                np.corrcoef(x[: n - k], x[k:])[0, 1] for k in lags
            ],
        }
        expect(got, rho, mistakes)


@exercise("07-ess", forbid=[mcmc.ess])
def effective_size(answer: Attempt, rng: Generator) -> None:
    # Each case gives how many lags come before the first pair whose sum is not positive.
    cases = [
        ([0.7, 0.5, 0.3, 0.2, 0.1, -0.05, -0.1, 0.15, 0.1, -0.1, 0.04], 6),
        ([-0.4, 0.3, -0.1, 0.05, -0.15, 0.2, 0.1], 4),
        ([0.9, 0.8, 0.6, 0.5, 0.3], 6),
    ]
    for tail, stop in cases:
        rho, n = np.append(1, tail + rng.uniform(-0.01, 0.01, len(tail))), rng.integers(500, 5000)
        pairs, total = rho.reshape(-1, 2).sum(axis=1), rho[1:stop].sum()
        taus = {
            "You add the noisy autocorrelations to the end. Stop at the first pair that is not "
            "positive.": 2 * rho.sum() - 1,
            "Stop at the first pair that is not positive; later positive pairs are noise too.": (
                2 * pairs.clip(min=0).sum() - 1
            ),
            "Test the sums of pairs: one negative autocorrelation may be real.": (
                2 * rho[np.minimum.accumulate(rho) > 0].sum() - 1
            ),
            "Each lag counts twice, once in each direction: the factor 2 is missing.": 1 + total,
            "ρ₀ counts only once, so τ is twice the sum of the pairs, minus 1.": 3 + 2 * total,
            "The - 1 is missing from τ.": 2 + 2 * total,
        }
        mistakes = {text: n / tau for text, tau in taus.items()}
        mistakes["That is τ. The effective sample size is n / τ."] = 1 + 2 * total
        expect(answer(rho, int(n)), n / (1 + 2 * total), mistakes)


@exercise("07-error-bar", forbid=[mcmc.mcse, mcmc.ess])
def error_bar(answer: Attempt, rng: Generator) -> None:
    def error(values: Array, ddof: int = 1) -> float:
        return values.std(ddof=ddof) / np.sqrt(values.size)

    for n_chains, n, size in ((3, 400, 50), (2, 530, 100), (1, 600, 40)):
        x = 3 + 2 * autoregression(0.9, n, n_chains, rng)
        whole = x[:, : n - n % size]
        means = whole.reshape(-1, size).mean(axis=1)
        mistakes = {
            "That is the error bar for independent draws. Use the batch means.": error(x),
            "That is the spread of one batch mean. Divide by √(number of batches).": means.std(
                ddof=1
            ),
            "Divide by the root of the number of batches, not of draws.": (
                error(means) / np.sqrt(size)
            ),
            "Use `ddof=1`: with few batches it matters.": error(means, ddof=0),
            "A batch must hold consecutive draws. Check the order of your reshape.": error(
                whole.reshape(size, -1).mean(axis=0)
            ),
            "A batch runs from one chain into the next. Trim each chain first.": error(
                x.ravel()[: x.size - x.size % size].reshape(-1, size).mean(axis=1)
            ),
        }
        expect(answer(x, size), error(means), mistakes)


@exercise("07-thinning", function=False)
def thinning(answer: Any, rng: Generator) -> None:
    a, n, k = 0.8, 90_000, 10
    mistakes = {
        "The kept draws are less correlated, but they are not independent.": n / k,
        "That is the ESS before thinning.": n * (1 - a) / (1 + a),
        "The thinned chain has a shorter memory: its a is 0.8¹⁰.": n / k * (1 - a) / (1 + a),
        "Only 9,000 draws are left to divide by τ.": n * (1 - a**k) / (1 + a**k),
    }
    hint = "Find the correlation between neighbouring kept draws, then τ, then the ESS."
    expect_unseen(answer, n / k * (1 - a**k) / (1 + a**k), mistakes, hint)


@exercise("07-rhat", forbid=[mcmc.rhat])
def split_rhat(answer: Attempt, rng: Generator) -> None:
    def ratio(rows: Array, within: int = 1, between: int = 1, shrink: bool = True) -> float:
        w, n = rows.var(axis=1, ddof=within).mean(), rows.shape[1]
        return np.sqrt((n - shrink) / n + rows.mean(axis=1).var(ddof=between) / w)

    for n_chains, n in ((3, 20), (4, 100), (1, 30)):
        x = 2 * autoregression(0.5, n, n_chains, rng) + np.linspace(0, 5, n)
        halves = x.reshape(-1, n // 2)
        mistakes = {
            "The chains are not split, so a drift that they share goes unseen.": ratio(x),
            "That is the ratio of the variances. Take its square root.": ratio(halves) ** 2,
            "Split each chain into its first and second half, not alternate draws.": ratio(
                np.vstack([x[:, ::2], x[:, 1::2]])
            ),
            "Use `ddof=1` in both variances.": ratio(halves, 0, 0),
            "Use `ddof=1` in the variance of the means too.": ratio(halves, 1, 0),
            "Use `ddof=1` in the variance within each half too.": ratio(halves, 0, 1),
            "The factor (n - 1) / n is missing.": ratio(halves, shrink=False),
            "n is the length of a half, not of a whole chain.": np.sqrt(ratio(halves) ** 2 + 1 / n),
        }
        expect(answer(x), ratio(halves), mistakes)


@exercise("07-verdict", function=False)
def verdict(answer: Any, rng: Generator) -> None:
    wrong = {
        "a": "Chains that share a start can share a blind spot, and agree perfectly inside it.",
        "b": "Thinning discards draws. It cannot supply a region that was never visited.",
        "d": "R-hat compares the chains with one another. It never looks at the target.",
    }
    expect_choice(answer, "c", wrong)


@exercise("07-one-step")
def one_step(answer: Attempt, rng: Generator) -> None:
    for n, stretch in ((2000, 1.05), (3000, 0.9)):
        exact = rng.normal(1, 1, n)
        moved: list[Array] = []

        def step(x: Array, rng: Generator, k: float = stretch, moved: list = moved) -> Array:
            if np.ndim(x) != 1:
                raise WrongAnswer("`step` moves all the points at once: give it the whole array.")
            moved.append(k * np.asarray(x) + 0.1 * rng.standard_normal(len(x)))
            return moved[-1].copy()

        got = number(answer(step, exact, np.square, rng))
        if len(moved) != 1:
            raise WrongAnswer("Call `step` once, and keep its result.", calls=len(moved))
        before, after = exact**2, numbers(moved[0], (n,), "What you give to `step`") ** 2
        change = after - before
        score, plain = (d.mean() / d.std(ddof=1) * np.sqrt(n) for d in (change, moved[0] - exact))
        mistakes = {
            "The sign is reversed: take after minus before.": -score,
            "Divide by the standard error of the mean change, not by its sd.": score / np.sqrt(n),
            "Before and after are not independent. Use the sd of the differences.": (
                change.mean() / np.sqrt((before.var() + after.var()) / n)
            ),
            "Apply f to the points before you subtract.": plain,
            "That is the mean change. Divide it by its standard error.": change.mean(),
        }
        expect(got, score, mistakes, rtol=2e-3)
