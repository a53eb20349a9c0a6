import math
from functools import partial

import numpy as np
import pytest
from scipy import stats
from scipy.special import log_expit

from course.examples import challenger
from course.mcmc import RandomWalk, metropolis_hastings
from tests.exercises.support import assert_right, assert_wrong


def walk(
    log_density,
    start,
    n_draws,
    step_size,
    rng,
    accept=lambda u, new, old: u < math.exp(min(0, new - old)),
    keep_rejections=True,
    stale=False,
    step=lambda x, s, rng: rng.normal(x, s),
):
    x, draws = start, []
    for _ in range(n_draws):
        y = step(x, step_size, rng)
        if moved := accept(rng.uniform(), log_density(y), log_density(start if stale else x)):
            x = y
        if moved or keep_rejections:
            draws.append(x)
    return draws


def in_place(log_density, start, n_draws, step_size, rng):
    draws = []
    for _ in range(n_draws):
        start += rng.normal(0, step_size, len(start))
        draws.append(start)
    return draws


def borrowed(log_density, start, n_draws, step_size, rng):
    return metropolis_hastings(log_density, start, n_draws, RandomWalk(step_size), rng=rng).draws[0]


def redraw(x, s, rng):
    return y if (y := rng.normal(x, s)) > 0 else redraw(x, s, rng)


def move(points, rng, factor=lambda back, forward: (back - forward).sum(axis=1), mean=lambda x: x):
    y = -np.log(rng.random(points.shape)) * mean(points)
    return y, factor(stats.expon.logpdf(points, scale=y), stats.expon.logpdf(y, scale=points))


def move_without_front(points, rng):
    y = rng.exponential(points)
    return y, (y / points - points / y).sum(axis=1)


def posterior(theta, x, damaged, sd=(5, 1), log_chance=log_expit):
    signs = 2 * damaged - 1
    return (
        log_chance(signs * (theta[0] + theta[1] * x)).sum() + stats.norm.logpdf(theta, 0, sd).sum()
    )


RIGHT = [
    ("05-alpha", lambda px, py, qf, qb: min(1, math.exp((py + qb) - (px + qf)))),
    ("05-sampler", walk),
    ("05-error-bar", 0.15),
    ("05-hastings", move),
    ("05-bugs", walk),
    ("05-bugs", partial(walk, step=lambda x, s, rng: abs(rng.normal(x, s)))),  # reflecting is valid
    ("05-posterior", posterior),
    ("05-tune", (1, 0.2)),
]

WRONG = [
    ("05-alpha", lambda px, py, qf, qb: min(1, np.exp(py - px)), "missing"),
    ("05-alpha", lambda px, py, qf, qb: min(1, np.exp(py - px + qf - qb)), "way back goes on top"),
    ("05-alpha", lambda px, py, qf, qb: np.exp(py - px + qb - qf), "cannot pass 1"),
    ("05-alpha", lambda px, py, qf, qb: min(0, py - px + qb - qf), "log α"),
    ("05-alpha", lambda px, py, qf, qb: min(1, np.exp(px - py + qb - qf)), "downhill"),
    ("05-alpha", lambda px, py, qf, qb: min(1, np.exp(py + qb) / np.exp(px + qf)), "Subtract"),
    ("05-sampler", partial(walk, keep_rejections=False), "record the current state again"),
    ("05-sampler", partial(walk, accept=lambda u, new, old: True), "never repeats"),
    ("05-sampler", partial(walk, accept=lambda u, new, old: new >= old), "only climbs"),
    ("05-sampler", partial(walk, accept=lambda u, new, old: u < new - old), "log ratio"),
    ("05-sampler", partial(walk, accept=lambda u, new, old: np.log(u) < old - new), "runs away"),
    ("05-sampler", partial(walk, accept=lambda u, a, b: u < np.exp(a) / np.exp(b)), "Stay in logs"),
    ("05-sampler", partial(walk, stale=True), "old point's density"),
    ("05-sampler", partial(walk, step=lambda x, s, rng: rng.normal(x, s * s)), "`step_size`"),
    ("05-sampler", partial(walk, step=lambda x, s, rng: x + s * rng.normal()), "its own"),
    ("05-sampler", in_place, "one array again and again"),
    ("05-sampler", borrowed, "yourself"),
    ("05-error-bar", 3 / 18_000**0.5, "independent samples"),
    ("05-error-bar", 400, "That is the ESS"),
    ("05-error-bar", 0.025, "accepted moves"),
    ("05-hastings", partial(move, factor=lambda b, f: (f - b).sum(axis=1)), "upside down"),
    ("05-hastings", partial(move, factor=lambda b, f: np.zeros(len(b))), "not symmetric"),
    ("05-hastings", partial(move, factor=lambda b, f: b - f), "one number for each chain"),
    ("05-hastings", partial(move, mean=lambda x: 1 / x), "as its mean"),
    ("05-hastings", move_without_front, "does not cancel"),
    ("05-bugs", partial(walk, step=redraw), "not a retry"),
    ("05-bugs", partial(walk, stale=True), "old point's density"),
    ("05-bugs", partial(walk, accept=lambda u, new, old: new > old), "Too many draws"),
    ("05-bugs", lambda f, start, n, s, rng: [start] * n, "hardly moves"),
    ("05-posterior", partial(posterior, sd=(1e9, 1e9)), "Add the log prior"),
    ("05-posterior", partial(posterior, sd=(5**0.5, 1)), "divided by 25"),
    ("05-posterior", lambda theta, x, y: posterior(theta, x, 1 - y), "swapped"),
    ("05-posterior", partial(posterior, log_chance=lambda v: -np.log(1 + np.exp(-v))), "logaddexp"),
    ("05-posterior", challenger.log_posterior, "yourself"),
    ("05-tune", [0.1, 0.1], "larger steps"),
    ("05-tune", [0.3, 0.3], "One parameter lags"),
    ("05-tune", [0.55, 0.11], "both steps larger"),
    ("05-tune", [5, 5], "too large"),
    ("05-tune", 0.5, "shape"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
