"""Checks for lesson 06, Gibbs sampling."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import expit, gammainc, ndtr, softmax

from course._types import Array
from course.examples.coal_mining import ChangePoint
from course.examples.ising import Ising
from course.exercises.attempt import Attempt
from course.exercises.chance import counts_fit, distribution_fits
from course.exercises.checking import exercise
from course.exercises.compare import close, expect, expect_unseen, number, numbers, parts
from course.exercises.verdicts import WrongAnswer
from course.mcmc import gibbs

_STALE = "A conditional is given stale values. Each draw must see the draws made just before it."
_ONE_ARRAY = "Every row is the same. Is one array stored again and again? Store a copy."


@exercise("06-sweep", function=False)
def sweep(answer: Any, rng: Generator) -> None:
    mistakes = {
        "The second draw must be given the new x, not the old one.": 2 / 3 * 3 / 6,
        "That is the chance if y is drawn first. This sweep begins with x.": 3 / 6 * 1 / 4,
        "That is π(1, 2), where the chain ends up after many sweeps, not after one.": 0.1,
        "Divide each entry by the total of its row or column, to make it a conditional.": 0.02,
        "That is the first draw alone. Multiply by the chance of the second.": 2 / 3,
    }
    hint = "Multiply Pr(x = 1 | y = 0) by the chance of then drawing y = 2."
    expect_unseen(answer, 2 / 3 * 1 / 4, mistakes, hint, rtol=0.025)


@exercise("06-normal", forbid=[gibbs])
def normal(answer: Attempt, rng: Generator) -> None:
    for sign in (1, -1):
        mean, sd = rng.uniform([2, -6], [4, -4]), rng.uniform([0.5, 3], [0.8, 4])
        r, start = sign * rng.uniform(0.7, 0.85), mean + 40 * sd
        numbers(answer(mean, sd, r, start, 5, rng), (5, 2))
        draws = numbers(answer(mean, sd, r, start, 12_000, rng), (12_000, 2))
        if (draws == draws[0]).all():
            raise WrongAnswer(_ONE_ARRAY, got=draws[:3])
        if close(draws[0], start):
            raise WrongAnswer("Leave out the start: row 0 is the state after the first sweep.")
        _judge_sweeps((np.vstack([start, draws]) - mean) / sd, r, sd)


def _judge_sweeps(z: Array, r: float, sd: Array) -> None:
    """In a right chain, each draw less its conditional mean is fresh normal noise."""
    old, new, width = z[:-1], z[1:], np.sqrt(1 - r * r)
    x_first, y_first = np.c_[old[:, 1], new[:, 0]], np.c_[new[:, 1], old[:, 0]]

    def fits(given: Array, slope: Array | float = r, scale: Array | float = width) -> bool:
        return all(distribution_fits(noise, ndtr) for noise in ((new - slope * given) / scale).T)

    for given in (x_first, y_first):
        if fits(given):
            noise = (new - r * given) / width
            if abs(noise[0]).max() > 7:
                raise WrongAnswer("The chain does not set out from `start`.")
            if not counts_fit([(noise > 0).all(axis=1).sum()], [0.25], len(noise)):
                raise WrongAnswer("x and y each need a random number of their own.")
            return
    suspects = {
        _STALE: fits(old[:, ::-1]),
        "`rng.normal` takes a standard deviation, and you give it the variance.": fits(
            x_first, scale=sd * width**2
        ),
        "The conditional is narrower than the marginal: its sd has a factor √(1 - r²).": fits(
            x_first, scale=1.0
        ),
        "The conditional's sd has the factor √(1 - r²), and your square root is missing.": fits(
            x_first, scale=width**2
        ),
        "The conditional mean needs the ratio of the two standard deviations.": fits(
            x_first, slope=r * sd[::-1] / sd
        ),
        "These are independent draws of the pair. Draw one coordinate given the other.": fits(
            x_first, slope=0.0, scale=1.0
        ),
    }
    named = (text for text, found in suspects.items() if found)
    raise WrongAnswer(
        next(named, "The draws do not follow the two conditionals. Check each mean and sd."),
        your_correlation=np.corrcoef(new[100:].T)[0, 1],
        your_standard_deviations=new[100:].std(axis=0) * sd,
    )


def _foreseeable(weights: Array) -> Callable:
    def noiseless_conditional(x: Array, rng: Generator) -> float:
        return 1 + weights @ x

    return noiseless_conditional


@exercise("06-bugs", forbid=[gibbs])
def bugs(answer: Attempt, rng: Generator) -> None:
    for dim, n in ((3, 4), (4, 6)):
        weights, start = rng.uniform(0.1, 0.6, (dim, dim)) * (1 - np.eye(dim)), rng.normal(size=dim)

        conditionals = [_foreseeable(row) for row in weights]
        got = numbers(answer(conditionals, start, n, rng), (n, dim))
        if (got == got[0]).all():
            raise WrongAnswer(_ONE_ARRAY, got=got)
        stale = [start]
        for _ in range(n):
            stale.append(1 + weights @ stale[-1])
        path = gibbs(conditionals, start, n, burn_in=0).path[0]
        mistakes = {
            _STALE: np.array(stale[1:]),
            "Record the state after each sweep, not before it.": path[:-1],
        }
        expect(got, path[1:], mistakes)
        if not close(answer.arguments[1], start):
            raise WrongAnswer("Your function overwrites the caller's `start`. Work on a copy.")


@exercise("06-rates", forbid=[ChangePoint.rate_conditional])
def rates(answer: Attempt, rng: Generator) -> None:
    for m in (2, 4):
        y = rng.integers(0, 2, 7) + np.array([1, 9, 12, 0, 8, 1, 0])
        a, b = rng.uniform(3, 4), rng.uniform(1.8, 2.2)
        pairs = [parts(answer(y, m, a, b, rng), "λ₁", "λ₂") for _ in range(3000)]
        draws = numbers(pairs, (3000, 2))
        if (draws == draws[0]).all():
            raise WrongAnswer(
                "Every call gives the same pair. Draw the rates at random from `rng`."
            )
        totals, years = np.array([y[:m].sum(), y[m:].sum()]), np.array([m, len(y) - m])

        def fits(shapes: Array, rates: Array, draws: Array = draws) -> bool:
            return all(
                distribution_fits(column * rate, partial(gammainc, shape))
                for column, shape, rate in zip(draws.T, shapes, rates)
            )

        if fits(a + totals, b + years):
            continue
        move = np.array([1, -1])
        suspects = {
            "`rng.gamma` takes a scale, which is 1 / rate.": fits(a + totals, 1 / (b + years)),
            "The prior is missing: add a to the shape and b to the rate.": fits(totals, years),
            "The early years are `counts[:m]`, and the late ones `counts[m:]`.": any(
                fits(a + totals + move * y[m], b + years + shift) for shift in (0, move)
            ),
            "Each rate has its own number of years: m early, and n - m late.": any(
                fits(a + totals, np.full(2, b + k)) for k in (m, len(y))
            ),
            "The early rate is right. The late one counts the disasters and years after m.": fits(
                a + totals, b + years, draws[:, :1]
            ),
        }
        raise WrongAnswer(
            next((t for t in suspects if suspects[t]), "The rates do not follow their Gamma laws."),
            your_means=draws.mean(axis=0),
            expected_about=(a + totals) / (b + years),
        )


@exercise("06-change", forbid=[ChangePoint.change_conditional])
def change(answer: Attempt, rng: Generator) -> None:
    # The long record's change is so sharp that even ratios of weights overflow.
    for n, least in ((5, 5), (9, 5), (2000, 9)):
        early, late = least + rng.random(), rng.uniform(3, 4)
        y = 1 + rng.poisson(np.where(np.arange(n) < n // 3, early, late) - 1)
        got, model = numbers(answer(y, early, late)), ChangePoint(y)
        if got.shape != (n - 1,):
            raise WrongAnswer("Return n - 1 probabilities, for m = 1, ..., n - 1.", got=got.shape)
        if not np.isfinite(got).all():
            raise WrongAnswer(
                "The weights overflow or underflow. Work in logs, and subtract the largest before "
                "`np.exp`."
            )
        if not close(got.sum(), 1) or got.min() < 0:
            raise WrongAnswer("Return probabilities: weights divided by their total.", got=got)
        right = model.change_conditional([early, late])
        gain = (y * np.log(early / late) - early + late).cumsum()
        mistakes = {
            "Off by one: entry 0 has one early year, and you give it two.": softmax(gain[1:]),
            "Off by one: entry 0 has one early year, and you give it none.": softmax(
                np.append(0, gain[:-2])
            ),
            "The early and late rates are swapped.": model.change_conditional([late, early]),
            "The factors exp(-λ) are missing: they depend on m too.": softmax(
                y.cumsum()[:-1] * np.log(early / late)
            ),
        }
        expect(got, right, mistakes)


@exercise("06-spin", forbid=[Ising.probability_up])
def spin(answer: Attempt, rng: Generator) -> None:
    n, temperature = 2500, rng.uniform(2.8, 3.4)
    sites = [(1, 2), (0, 0), (3, 4), (0, 4), (2, 0), (3, 1)]
    patterns = [[1, 1, 1, 1], [1, -1, 1, 1], [1, -1, -1, -1], [-1, 1, 1, -1], [-1, -1, -1, 1]]
    totals, inside, own, ups = np.zeros((4, len(sites)))
    grids = rng.choice([-1, 1], (len(sites), 4, 5))
    for k, ((i, j), around, grid) in enumerate(zip(sites, [*patterns, [-1] * 4], grids)):
        rows, columns = i + np.array([-1, 1, 0, 0]), j + np.array([0, 0, -1, 1])
        grid[rows % 4, columns % 5], grid[i, j] = around, (-1) ** (k // 2)
        on_grid = (rows % 4 == rows) & (columns % 5 == columns)
        totals[k], inside[k], own[k] = sum(around), on_grid @ around, grid[i, j]
        values = [number(answer(grid, i, j, temperature, rng)) for _ in range(n)]
        if not set(values) <= {-1, 1}:
            raise WrongAnswer("Return the spin's new value, +1 or -1.", got=set(values))
        ups[k] = values.count(1)
    if set(ups) <= {0, n}:
        raise WrongAnswer(
            "The same input always gives the same spin. Draw it at random from `rng`."
        )
    gap = 2 * totals / temperature
    if counts_fit(ups, expit(gap), n):
        return
    flips = np.minimum(1, np.exp(-own * gap))
    suspects = {
        "A factor of 2 is missing: +1 and -1 differ in energy by twice the sum.": expit(gap / 2),
        "The sign is wrong: your spin prefers to disagree with its neighbours.": expit(-gap),
        "Divide by the temperature.": expit(2 * totals * temperature),
        "The grid wraps round: a spin on an edge has four neighbours too.": expit(
            2 * inside / temperature
        ),
        "The spin's own old value plays no part in its conditional.": expit(
            gap + 2 * own / temperature
        ),
        "That is a Metropolis flip. Gibbs draws afresh, whatever the old value.": np.where(
            own > 0, 1 - flips, flips
        ),
    }
    named = (text for text, p in suspects.items() if counts_fit(ups, p, n))
    raise WrongAnswer(
        next(named, "The chance of +1 is not the conditional probability."),
        over_six_grids_with_neighbour_sums=totals,
        your_shares_up=ups / n,
        expected_about=expit(gap),
    )
