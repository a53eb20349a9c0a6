"""Checks for lesson 01, Monte Carlo."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from numpy.random import Generator

from course import montecarlo
from course._types import Array
from course.exercises.attempt import Attempt
from course.exercises.chance import counts_fit, distribution_fits, mean_fits, spread_fits
from course.exercises.checking import exercise
from course.exercises.compare import close, expect, expect_choice, number, numbers, parts
from course.exercises.verdicts import WrongAnswer

_FROZEN = "Every call gives the same estimate. Draw from the `rng` you are given; do not reseed."
_SCATTER = "Repeated calls do not scatter as n independent samples would. Do you use all n, once?"


def _estimate_and_error(result: Any) -> tuple[float, float]:
    estimate, error = parts(result, "the estimate", "its standard error")
    return number(estimate, "The estimate"), number(error, "The standard error")


def _error_mistakes(error: float, n: int) -> dict[str, float]:
    return {
        "That is the standard deviation of one sample. Divide it by √n.": error * n**0.5,
        "The standard deviation is divided by n; it should be divided by √n.": error / n**0.5,
        "That is the variance of the estimate. Take its square root.": error**2,
    }


def _require_honest_scatter(estimate: Callable[[], float], standard_error: float) -> None:
    estimates = [estimate() for _ in range(300)]
    if np.ptp(estimates) == 0:
        raise WrongAnswer(_FROZEN, got=estimates[:3])
    if not spread_fits(estimates, standard_error):
        raise WrongAnswer(_SCATTER, their_scatter=np.std(estimates), expected=standard_error)


@exercise("01-dice")
def dice(answer: Attempt, rng: Generator) -> None:
    def exact(n_dice: int, total: int, faces: range = range(1, 7)) -> float:
        one_die = np.bincount(faces) / len(faces)
        return float(reduce(np.convolve, [one_die] * n_dice)[total:].sum())

    n = 10_000
    for n_dice in (2, 5, 3):
        total = int(3.5 * n_dice + rng.integers(0, 3))
        got, truth = number(answer(n_dice, total, n, rng)), exact(n_dice, total)
        if got > 1:
            raise WrongAnswer("A probability is at most 1. Divide the count by n.", got=got)
        if not (got >= 0 and counts_fit([round(got * n)], [truth], n)):
            suspects = {
                "Your dice never show a six: `rng.integers(low, high)` leaves out `high`.": exact(
                    n_dice, total, range(1, 6)
                ),
                "A sum equal to `total` counts too: use >=, not >.": exact(n_dice, total + 1),
                "Your dice show 0 to 5, not 1 to 6.": exact(n_dice, total, range(6)),
            }
            nearest = min(suspects, key=lambda text: abs(suspects[text] - got))
            named = got >= 0 and counts_fit([round(got * n)], [suspects[nearest]], n)
            message = nearest if named else "The estimate is too far from the true probability."
            raise WrongAnswer(message, got=got, expected_about=truth)
    _require_honest_scatter(
        lambda: number(answer(3, 11, 100, rng)),
        0.05,  # three dice reach 11 half of the time
    )


@exercise("01-darts", forbid=[montecarlo.estimate_pi, montecarlo.average, montecarlo.integrate])
def darts(answer: Attempt, rng: Generator) -> None:
    sigma = np.sqrt(np.pi * (4 - np.pi))
    for n in (int(rng.integers(30_000, 40_000)), int(rng.integers(3_000, 5_000))):
        estimate, error = _estimate_and_error(answer(n, rng))
        true_error = sigma / np.sqrt(n)
        if not mean_fits(estimate, np.pi, true_error):
            suspects = {
                "That is the share of hits, near π/4. Multiply it by 4.": np.pi / 4,
                "You test x + y <= 1, a triangle. The circle is x² + y² <= 1.": 2.0,
                "x and y are the same numbers, so the darts lie on a diagonal.": 4 / np.sqrt(2),
            }
            named = (text for text, value in suspects.items() if abs(estimate - value) < 0.05)
            message = next(named, "The estimate is too far from π.")
            raise WrongAnswer(message, got=estimate, expected_within=6 * true_error)
        right = np.sqrt(estimate * (4 - estimate) / n)
        mistakes = _error_mistakes(right, n)
        mistakes["The estimate is 4 times the share of hits, so its error is too."] = right / 4
        expect(error, right, mistakes, what="The standard error", rtol=0.01)
    _require_honest_scatter(lambda: _estimate_and_error(answer(200, rng))[0], sigma / np.sqrt(200))


@exercise("01-samples-needed")
def samples_needed(answer: Attempt, rng: Generator) -> None:
    for _ in range(6):
        sigma, z = rng.uniform(1.5, 4), rng.uniform(1.5, 3)
        exact = rng.integers(200, 5000) + rng.uniform(0.1, 0.4)
        tolerance = z * sigma / np.sqrt(exact)
        mistakes = {
            "Round up: with one sample fewer the interval is still too wide.": np.floor(exact),
            "The number of samples must be whole. Round up.": exact,
            "The width falls as 1/√N, so solving for N needs a square.": np.ceil(exact**0.5),
            "The half-width is z standard errors, and z is missing.": np.ceil(exact / z**2),
            "Square z as well as σ and the tolerance.": np.ceil(exact / z),
        }
        expect(answer(sigma, tolerance, z), np.ceil(exact), mistakes)
    mistakes = {"When the bound is already whole, it is enough. Round up; do not add 1.": 145}
    expect(answer(3.0, 0.5, 2.0), 144, mistakes)


@exercise("01-interval", function=False)
def interval(answer: Any, rng: Generator) -> None:
    wrong = {
        "a": "That describes single darts. Each scores 0 or 4; none lands in the interval.",
        "b": "More darts make the intervals narrower, but the share that miss stays at 5%.",
        "d": "The next estimate has an error of its own, so it lands there less often than that.",
    }
    expect_choice(answer, "c", wrong)


@exercise("01-box", forbid=[montecarlo.integrate])
def box(answer: Attempt, rng: Generator) -> None:
    n = 20_000
    for dim in (2, 1, 4):
        lower = rng.uniform(1.5, 3, dim) * (-1) ** np.arange(dim)
        sides = rng.uniform(1.5, 3, dim)
        slopes, volume = rng.uniform(1, 2, dim), sides.prod()
        seen: list[Array] = []

        def f(x: Array, slopes: Array = slopes, seen: list[Array] = seen) -> Array:
            if np.ndim(x) not in (1, 2) or np.shape(x)[-1] != len(slopes):
                raise WrongAnswer("f takes points of shape (n, dim).", it_was_given=np.shape(x))
            seen.append(np.array(x, ndmin=2))
            return 20 + np.asarray(x) @ slopes

        estimate, error = _estimate_and_error(answer(f, lower, lower + sides, n, rng))
        points = np.concatenate(seen) if seen else np.empty((0, dim))
        if len(points) != n:
            raise WrongAnswer("Evaluate f once at each of n points.", points_evaluated=len(points))
        unit = (points - lower) / sides
        if not all(distribution_fits(u, lambda u: np.clip(u, 0, 1)) for u in unit.T):
            raise WrongAnswer(
                "Your points do not fill the box evenly from `lower` to `upper`.",
                they_run_from=points.min(axis=0),
                to=points.max(axis=0),
            )
        if dim > 1 and not counts_fit([(unit[:, :2] < 0.5).all(axis=1).sum()], [0.25], n):
            raise WrongAnswer("Each coordinate needs its own random number.")
        heights = 20 + points @ slopes
        mean, mean_error = heights.mean(), heights.std(ddof=1) / np.sqrt(n)
        mistakes = {
            "That is the average height of f. Multiply it by the volume of the box.": mean,
            "The volume is the product of the sides, not their sum.": mean * sides.sum(),
        }
        expect(estimate, volume * mean, mistakes, what="The estimate")
        mistakes = _error_mistakes(volume * mean_error, n)
        mistakes["The standard error needs the factor of the volume too."] = mean_error
        expect(error, volume * mean_error, mistakes, what="The standard error", rtol=1e-3)


@exercise("01-repeats")
def repeats(answer: Attempt, rng: Generator) -> None:
    def experiment(generator: Generator) -> float:
        return generator.random()

    def run(seed: int) -> Array:
        return numbers(answer(experiment, n_runs, seed), (n_runs,))

    n_runs, seed = int(rng.integers(150, 200)), int(rng.integers(1000))
    results = run(seed)
    if len(set(results)) < n_runs:
        raise WrongAnswer("Runs still repeat: each starts from the same seed.", got=results[:4])
    if not distribution_fits(results, lambda u: np.clip(u, 0, 1)):
        raise WrongAnswer("Return what `experiment` gave, one result a run.", got=results[:4])
    if not close(run(seed), results):
        raise WrongAnswer(
            "The runs differ now, but the same seed no longer gives the same results."
        )
    if shared := set(run(seed + 1)) & set(results):
        raise WrongAnswer(
            "Different seeds share runs. Make one generator from `seed` and keep drawing from it.",
            runs_in_common=len(shared),
        )


@exercise("01-control", forbid=[montecarlo.control_variate])
def control(answer: Attempt, rng: Generator) -> None:
    n = 2000
    for slope in (rng.uniform(2, 4), -rng.uniform(4, 6)):
        g_mean = rng.uniform(1, 2)
        noise = rng.normal(0, 2, n)
        g = g_mean + 0.1 + noise - noise.mean()  # a sample that runs high, so the correction shows
        f = 5 + slope * g + np.sin(3 * g)
        right, plain = montecarlo.control_variate(f, g, g_mean), montecarlo.average(f)
        shift, best = g.mean() - g_mean, (plain.value - right.value) / (g.mean() - g_mean)
        estimate, error = _estimate_and_error(answer(f, g, g_mean))
        mistakes = {
            "That is the plain average. Subtract the known `g_mean`, not the sample's.": f.mean(),
            "The correction has the wrong sign: subtract c·(g - g_mean).": f.mean() + best * shift,
            "You subtract c·g but never give back c·g_mean.": f.mean() - best * g.mean(),
            "You use c = 1 or a correlation. The best c is Cov(f, g) / Var(g).": (
                f.mean() - np.sign(slope) * shift
            ),
            "c divides by the variance of g, not that of f.": f.mean() - shift / best,
        }
        expect(estimate, right.value, mistakes, what="The estimate", rtol=0, atol=3e-3)
        mistakes = _error_mistakes(right.standard_error, n)
        mistakes["That is the error of f. Use the corrected values."] = plain.standard_error
        expect(error, right.standard_error, mistakes, what="The standard error", rtol=0.01)
