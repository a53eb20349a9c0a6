"""Checks for lesson 14, beyond random walks."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from course._types import Array
from course.exercises.attempt import Attempt
from course.exercises.chance import counts_fit
from course.exercises.checking import exercise
from course.exercises.compare import close, expect, expect_choice, number, numbers, parts
from course.exercises.verdicts import WrongAnswer
from course.mcmc import hamiltonian, leapfrog, tempering

_UPHILL = "The kicks have the wrong sign: `gradient` is that of log π, so add it to the momentum."


@exercise("14-gradient")
def gradient(answer: Attempt, rng: Generator) -> None:
    for sign in (1, -1, 1):
        x0, x1 = x = np.array([sign * rng.uniform(1.2, 2), -rng.uniform(0.5, 2)])
        bend = rng.uniform(0.6, 1.5)
        across = x1 - bend * x0**2
        right = np.array([-x0 + 2 * bend * x0 * across, -across])
        mistakes = {
            "That is the gradient of the energy U = -log π. Change its sign.": -right,
            "x0 is in the second term too, and the chain rule gives a part from it.": [
                -x0,
                -across,
            ],
            "The derivative of -bend·x0² brings a minus sign, which cancels the one in front.": [
                -x0 - 2 * bend * x0 * across,
                -across,
            ],
            "The derivative of bend·x0² is 2·bend·x0; the 2 is missing.": [
                -x0 + bend * x0 * across,
                -across,
            ],
            "Differentiating a square gives a 2, which cancels the ½.": right / 2,
            "That is the gradient of the density itself, not of its log.": (
                right * np.exp(-(x0**2 + across**2) / 2)
            ),
        }
        expect(answer(x, bend), right, mistakes, what="The gradient", rtol=1e-4, atol=0)


def _kick_and_drift(
    x: Array, v: Array, force: Callable, step: float, n_steps: int, before: float, after: float
) -> Array:
    """A family of integrators, with kicks of these sizes around each drift."""
    for _ in range(n_steps):
        v = v + before * step * force(x)
        x = x + step * v
        v = v + after * step * force(x)
    return np.array([x, v])


@exercise("14-leapfrog", forbid=[leapfrog])
def leapfrog_steps(answer: Attempt, rng: Generator) -> None:
    def force(x: Array) -> Array:
        return -np.asarray(x) - np.tanh(np.sum(x) - 0.3)

    for dim, n_steps in ((3, 4), (2, 1), (5, 9)):
        x, v = rng.normal(size=(2, dim))
        step = rng.uniform(0.2, 0.4)
        position, momentum = parts(answer(x, v, force, step, n_steps), "x", "v")
        got = [numbers(position, (dim,), "The position"), numbers(momentum, (dim,), "The momentum")]
        right = np.array(leapfrog(x, v, force, step, n_steps))
        euler = np.array([x, v])
        for _ in range(n_steps):
            euler = euler + step * np.array([euler[1], force(euler[0])])
        last_half = np.array([0 * v, step / 2 * force(right[0])])
        kicks = {
            _UPHILL: (-0.5, -0.5),
            "Each of the two kicks is half a step long, not a whole one.": (1, 1),
            "Split each kick in two: half before the drift and half after it.": (1, 0),
            "Split each kick in two: the first half comes before the drift.": (0, 1),
            "Every step needs its second half kick, after the drift.": (0.5, 0),
        }
        mistakes = {
            **{text: _kick_and_drift(x, v, force, step, n_steps, *k) for text, k in kicks.items()},
            "That is Euler's method: it moves x and v from their old values together.": euler,
            "The position is right, but the last half kick is missing.": right - last_half,
            "The position is right, but the last kick should be only a half.": right + last_half,
            "The second half kick needs the gradient at the new position.": (
                _stale_gradient(x, v, force, step, n_steps)
            ),
            "Return the momentum as it is, without reversing it.": right * [[1], [-1]],
            "Return the position first and the momentum second.": right[::-1],
            "That is one step too many.": np.array(leapfrog(x, v, force, step, n_steps + 1)),
            "That is one step too few.": np.array(leapfrog(x, v, force, step, n_steps - 1)),
        }
        expect(got, right, mistakes, what="The pair (x, v)")
        if not close(answer.arguments[:2], (x, v)):
            raise WrongAnswer(
                "The result is right, but `+=` changed the caller's arrays. HMC needs the old x "
                "if it rejects: write `x = x + ...`."
            )


def _stale_gradient(x: Array, v: Array, force: Callable, step: float, n_steps: int) -> Array:
    """Leapfrog with both half kicks taken from the old position."""
    for _ in range(n_steps):
        x, v = x + step * v + step**2 / 2 * force(x), v + step * force(x)
    return np.array([x, v])


@exercise("14-stability")
def stability(answer: Attempt, rng: Generator) -> None:
    for dim in (3, 2, 5):
        axes = np.linalg.qr(rng.normal(size=(dim, dim)))[0]
        sds = np.r_[rng.uniform(0.1, 0.3), rng.uniform(1.5, 4, dim - 1)]
        covariance = axes * sds**2 @ axes.T
        mistakes = {
            "The narrowest direction sets the limit, not the widest.": 2 * sds.max(),
            "An eigenvalue is a variance. The limit needs a standard deviation.": 2 * sds[0] ** 2,
            "That is the narrowest width itself. Leapfrog is stable up to twice it.": sds[0],
            "The narrowest direction need not be an axis: use eigenvalues, not the diagonal.": (
                2 * np.sqrt(np.diag(covariance).min())
            ),
        }
        expect(answer((covariance + covariance.T) / 2), 2 * sds[0], mistakes, rtol=1e-5)


class _Valley:
    """A Gaussian and a start from which the outcome of one HMC step can be integrated exactly."""

    step_size, n_steps = 0.8, 3
    precision = np.array([[4.0, 0.9], [0.9, 0.8]])

    def __init__(self, rng: Generator) -> None:
        self.centre = rng.uniform(-2, 2, 2)
        self.start = self.centre + np.array([0.3, 1.0])

    def log_density(self, x: Array) -> Array:
        return -2000 + 0.5 * np.vecdot(x - self.centre, self.gradient(x))

    def gradient(self, x: Array) -> Array:
        return (self.centre - x) @ self.precision

    def outcome(self, x: Array) -> Array:
        """0 for staying put, and otherwise the cell of a 4 × 4 grid in which a point lies."""
        column = np.digitize(x[:, 0] - self.centre[0], [-0.5, 0, 0.5])
        row = np.digitize(x[:, 1] - self.centre[1], [-1.5, -0.75, 0])
        return np.where((x == self.start).all(axis=1), 0, 1 + 4 * column + row)

    def chances(self, v: Array, log_ratio: Callable = np.add, sign: int = 1) -> Array:
        """Each outcome's chance over the momenta ``v``, if moves are accepted by ``log_ratio``."""
        end, v_end = leapfrog(
            self.start, v, lambda x: sign * self.gradient(x), self.step_size, self.n_steps
        )
        gain = self.log_density(end) - self.log_density(self.start)
        slowing = (np.vecdot(v, v) - np.vecdot(v_end, v_end)) / 2
        alpha = np.exp(np.minimum(0, log_ratio(gain, slowing)))
        chances = np.bincount(self.outcome(end), alpha, 17) / len(v)
        chances[0] = max(0, 1 - chances.sum())
        return chances


def _outcomes_fit(counts: Array, chances: Array) -> bool:
    """Rare outcomes are pooled, since the grid of momenta is too coarse to weigh them singly."""
    common = chances > 0.02
    pooled = np.where(common, np.arange(len(chances)), chances.argmax())
    return counts_fit(np.bincount(pooled, counts), np.bincount(pooled, chances))


@exercise("14-hmc-step", forbid=[hamiltonian.hmc, hamiltonian.hmc_steps])
def hmc_step(answer: Attempt, rng: Generator) -> None:
    valley, n = _Valley(rng), 10_000
    arguments = valley.log_density, valley.gradient, valley.step_size, valley.n_steps, rng
    points = np.array([numbers(answer(valley.start, *arguments), (2,)) for _ in range(n)])
    counts = np.bincount(valley.outcome(points), minlength=17)
    if counts[0] == n:
        raise WrongAnswer(
            "Your step never moves. Check the sign of the kicks, and subtract the energies before "
            "taking exp: this log density is near -2000."
        )
    if len(np.unique(points, axis=0)) <= 2:
        raise WrongAnswer("Every call makes the same move. Draw a fresh momentum from `rng`.")
    moved = points[(points != valley.start).any(axis=1)]
    if np.linalg.matrix_rank(moved - moved[0], tol=1e-6) < 2:
        raise WrongAnswer("Your moves lie on one line. Each coordinate needs its own momentum.")

    uniform = (np.arange(500) + 0.5) / 500
    grid = np.stack(np.meshgrid(uniform, uniform), axis=-1).reshape(-1, 2)
    v = ndtri(grid)
    if _outcomes_fit(counts, right := valley.chances(v)):
        return
    rules = {
        "Every move is accepted. After a rejection, return the old x.": lambda p, k: 0 * p,
        "The energy needs its kinetic part, |v|²/2, at both ends.": lambda p, k: p,
        "The ratio is upside down: α is exp(H before - H after).": lambda p, k: -p - k,
        "The potential energy is minus the log density.": lambda p, k: k - p,
        "The kinetic energy is |v|²/2; the half is missing.": lambda p, k: p + 2 * k,
        "A move that gains energy must sometimes be accepted too.": (
            lambda p, k: np.where(p + k > 0, 0, -np.inf)
        ),
    }
    suspects = {text: valley.chances(v, rule) for text, rule in rules.items()} | {
        "The momentum should be standard normal, not uniform.": valley.chances(grid),
        _UPHILL: valley.chances(v, sign=-1),
    }
    named = (text for text, chances in suspects.items() if _outcomes_fit(counts, chances))
    raise WrongAnswer(
        next(named, "Your steps do not land where HMC's would. Check the momentum and energies."),
        share_that_moved=1 - counts[0] / n,
        expected_about=round(1 - right[0], 2),
    )


@exercise("14-divergences", function=False)
def divergences(answer: Any, rng: Generator) -> None:
    wrong = {
        "a": "R-hat compares the chains with each other, and they can all miss the same region.",
        "b": "A divergent trajectory is rejected already. The harm is the draws that are missing.",
        "d": "A longer run meets the same wall with the same step size, and diverges more often.",
    }
    expect_choice(answer, "c", wrong)


@exercise("14-log-scale")
def log_scale(answer: Attempt, rng: Generator) -> None:
    shape, rate = rng.uniform(2, 5, 2)

    def log_density(r: Any) -> Any:
        return (shape - 1) * np.log(r) - rate * r

    def slope(r: Any) -> Any:
        return (shape - 1) / r - rate

    u = np.array([rng.uniform(0.4, 1), -rng.uniform(0.5, 1.5), rng.uniform(1.2, 2)])
    results = [parts(answer(float(at), log_density, slope), "a value", "a slope") for at in u]
    values, slopes = np.array([[number(part) for part in result] for result in results]).T
    r = np.exp(u)
    plain, chain = log_density(r), slope(r) * r
    mistakes = {
        "The density of u needs the stretch factor dr/du, which is still missing.": plain,
        "Multiply the density by dr/du; you have divided by it.": plain - u,
        "These are logs: add the log of dr/du, not dr/du itself.": plain + r,
        "These are logs: multiplying the density by r means adding log r.": plain * r,
    }
    # A log density may be off by a constant, so only its rises are compared.
    rises = {text: np.diff(wrong) for text, wrong in mistakes.items()}
    expect(np.diff(values), np.diff(plain + u), rises, what="The change in the log density", at=u)
    mistakes = {
        "The value is right now, but the slope must include the new term's derivative.": chain,
        "The slope is with respect to u, so the chain rule brings a factor r.": slope(r) + 1,
    }
    expect(slopes, chain + 1, mistakes, what="The slope", rtol=1e-4, at=u)


@exercise("14-swap", forbid=[tempering.swap_log_ratio])
def swap(answer: Attempt, rng: Generator) -> None:
    for level, gap in ((-5, -3), (-5, 2), (-9, -1), (-40_000, -2), (-9000, 8000)):
        cold = rng.uniform(1.3, 2)
        hot = cold * rng.uniform(2, 4)
        log_p = level + rng.random()
        log_p_hot = log_p + gap * rng.uniform(0.8, 1)
        rise = log_p_hot - log_p
        log_ratio = (1 / cold - 1 / hot) * rise
        try:
            got = number(answer(log_p, log_p_hot, cold, hot))
        except WrongAnswer as verdict:
            if "OverflowError" not in verdict.mistake and "ZeroDivision" not in verdict.mistake:
                raise
            got = np.nan
        if np.isnan(got):
            raise WrongAnswer(
                "exp under- or overflows here. Stay in logs, and cap at 0 before exp."
            )
        mistakes = {
            "A probability is at most 1.": np.exp(log_ratio),
            "That is the log of the ratio. Return a probability.": log_ratio,
            "Each rung raises π to the power 1/T, not T.": np.exp(min(0, (hot - cold) * rise)),
            "Both rungs change their point, so both temperatures come in.": (
                np.exp(min(0, rise / cold))
            ),
            "The temperatures are missing from the ratio.": np.exp(min(0, rise)),
        }
        if close(got, 1.0) and log_ratio < 0:  # several slips give this; do not guess among them
            raise WrongAnswer(
                "A worse point always gets into the colder rung. Is the ratio upside down, or is "
                "T in the place of 1/T?",
                expected=np.exp(log_ratio),
            )
        expect(got, np.exp(min(0, log_ratio)), mistakes)
