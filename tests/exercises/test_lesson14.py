import math
from functools import partial

import numpy as np
import pytest

from course import mcmc
from course.mcmc.tempering import swap_log_ratio
from tests.exercises.support import assert_right, assert_wrong


def gradient(x, bend, inner=2, sign=1):
    across = x[1] - bend * x[0] ** 2
    return [sign * (inner * bend * x[0] * across - x[0]), -sign * across]


def gradient_by_differences(x, bend):
    def log_density(a, b):
        return -(a**2) / 2 - (b - bend * a**2) ** 2 / 2

    return [(log_density(*(x + h)) - log_density(*(x - h))) / 2e-6 for h in 1e-6 * np.eye(2)]


def leapfrog(x, v, gradient, step_size, n_steps, first=0.5, last=0.5, sign=1):
    """The form that merges neighbouring half kicks."""
    v = v + sign * first * step_size * gradient(x)
    for i in range(n_steps):
        x = x + step_size * v
        v = v + sign * (last if i == n_steps - 1 else 1) * step_size * gradient(x)
    return [list(x), list(v)]


def leapfrog_in_place(x, v, gradient, step_size, n_steps, stale=False):
    for _ in range(n_steps):
        force = gradient(x)
        v += step_size / 2 * force
        x += step_size * v
        v += step_size / 2 * (force if stale else gradient(x))
    return x, v


def euler(x, v, gradient, step_size, n_steps):
    for _ in range(n_steps):
        x, v = x + step_size * v, v + step_size * gradient(x)
    return x, v


def step(
    x,
    log_density,
    gradient,
    step_size,
    n_steps,
    rng,
    push=lambda rng: rng.normal(size=2),
    alpha=lambda before, after: math.exp(min(0, before - after)),
    half=0.5,
    sign=1,
    kicks=1,
):
    u, v = rng.random(), push(rng)
    y, w = map(np.array, leapfrog(x, v, gradient, step_size, n_steps, sign=kicks))
    before = half * np.sum(v**2) - sign * log_density(x)
    return list(y if u < alpha(before, half * np.sum(w**2) - sign * log_density(y)) else x)


def library_step(x, log_density, gradient, step_size, n_steps, rng):
    return mcmc.hmc(log_density, gradient, x, 1, step_size, n_steps, burn_in=0, rng=rng).last[0]


def log_scale(value=lambda p, u: p + u, slope=lambda g, r: g * r + 1):
    def answer(u, log_density, gradient):
        r = math.exp(u)
        return value(log_density(r), u), slope(gradient(r), r)

    return answer


def swap(a, b, cold, hot, power=lambda t: 1 / t, sign=1):
    change = sign * (b * power(cold) + a * power(hot) - a * power(cold) - b * power(hot))
    return 1 if change > 0 else math.exp(change)


def swap_without_logs(a, b, cold, hot):
    p, q = np.exp(a), np.exp(b)
    return np.minimum(1, (q / p) ** (1 / cold - 1 / hot))


RIGHT = [
    ("14-gradient", gradient),
    ("14-gradient", gradient_by_differences),
    ("14-leapfrog", leapfrog),
    ("14-leapfrog", lambda x, v, *rest: leapfrog_in_place(x.copy(), v.copy(), *rest)),
    ("14-stability", lambda c: 2 * np.linalg.norm(np.linalg.inv(c), 2) ** -0.5),
    ("14-hmc-step", step),
    ("14-hmc-step", partial(step, alpha=lambda before, after: np.exp(before - after))),
    ("14-divergences", "C"),
    ("14-log-scale", log_scale()),
    ("14-log-scale", log_scale(value=lambda p, u: np.array([p + u + 7]))),
    ("14-swap", swap),
    ("14-swap", lambda a, b, cold, hot: min(1, np.exp((b - a) * (hot - cold) / hot / cold))),
]

WRONG = [
    ("14-gradient", partial(gradient, sign=-1), "Change its sign"),
    ("14-gradient", partial(gradient, inner=0), "chain rule"),
    ("14-gradient", partial(gradient, inner=1), "2 is missing"),
    ("14-gradient", partial(gradient, inner=-2), "minus sign"),
    ("14-leapfrog", partial(leapfrog, sign=-1), "wrong sign"),
    ("14-leapfrog", partial(leapfrog, last=0), "last half kick is missing"),
    ("14-leapfrog", partial(leapfrog, last=1), "only a half"),
    ("14-leapfrog", partial(leapfrog, first=1, last=0), "Split each kick"),
    ("14-leapfrog", partial(leapfrog_in_place, stale=True), "new position"),
    ("14-leapfrog", leapfrog_in_place, "changed the caller's arrays"),
    ("14-leapfrog", euler, "Euler"),
    ("14-leapfrog", lambda *a: mcmc.leapfrog(*a), "yourself"),
    ("14-stability", lambda c: 2 * np.linalg.eigvalsh(c)[-1] ** 0.5, "not the widest"),
    ("14-stability", lambda c: 2 * np.linalg.eigvalsh(c)[0], "is a variance"),
    ("14-stability", lambda c: np.linalg.eigvalsh(c)[0] ** 0.5, "twice"),
    ("14-stability", lambda c: 2 * np.diag(c).min() ** 0.5, "not the diagonal"),
    ("14-hmc-step", partial(step, alpha=lambda *_: 1), "Every move is accepted"),
    ("14-hmc-step", partial(step, alpha=lambda b, a: np.exp(a - b)), "upside down"),
    ("14-hmc-step", partial(step, alpha=lambda b, a: a < b), "sometimes be accepted"),
    ("14-hmc-step", partial(step, alpha=lambda b, a: np.exp(-a) / np.exp(-b)), "never moves"),
    ("14-hmc-step", partial(step, half=0), "kinetic part"),
    ("14-hmc-step", partial(step, half=1), "half is missing"),
    ("14-hmc-step", partial(step, sign=-1), "minus the log density"),
    ("14-hmc-step", partial(step, kicks=-1), "sign"),
    ("14-hmc-step", partial(step, push=lambda rng: rng.random(2)), "not uniform"),
    ("14-hmc-step", partial(step, push=lambda rng: np.ones(2)), "fresh momentum"),
    ("14-hmc-step", partial(step, push=lambda rng: rng.normal()), "its own momentum"),
    ("14-hmc-step", library_step, "yourself"),
    ("14-divergences", "a", "same region"),
    ("14-divergences", "b", "rejected already"),
    ("14-divergences", "d", "same wall"),
    ("14-log-scale", log_scale(lambda p, u: p, lambda g, r: g * r), "still missing"),
    ("14-log-scale", log_scale(lambda p, u: p - u), "divided"),
    ("14-log-scale", log_scale(lambda p, u: p + np.exp(u)), "add the log"),
    ("14-log-scale", log_scale(slope=lambda g, r: g * r), "new term's derivative"),
    ("14-log-scale", log_scale(slope=lambda g, r: g + 1), "factor r"),
    ("14-swap", partial(swap, sign=-1), "upside down"),
    ("14-swap", partial(swap, power=lambda t: t), "in the place of 1/T"),
    ("14-swap", partial(swap, power=lambda t: -t), "power 1/T"),
    ("14-swap", lambda a, b, cold, hot: np.exp((b - a) * (1 / cold - 1 / hot)), "at most 1"),
    ("14-swap", lambda a, b, cold, hot: min(1, np.exp((b - a) / cold)), "both temperatures"),
    ("14-swap", lambda a, b, c, h: min(1, math.exp((b - a) * (1 / c - 1 / h))), "Stay in logs"),
    ("14-swap", swap_without_logs, "Stay in logs"),
    ("14-swap", lambda *a: np.exp(min(0, swap_log_ratio(*a))), "yourself"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
