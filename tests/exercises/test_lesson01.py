import math
from functools import partial

import numpy as np
import pytest

from course import montecarlo
from tests.exercises.support import assert_right, assert_wrong


def dice(n_dice, total, n, rng, low=1, high=7, extra=0, summary=np.mean):
    return summary(rng.integers(low, high, (n_dice, n)).sum(axis=0) >= total + extra)


def darts(n, rng, inside=lambda x, y: np.hypot(x, y) < 1, score=4, divisor=np.sqrt):
    scores = score * inside(rng.uniform(size=n), rng.uniform(size=n))
    return [scores.mean(), scores.std() / divisor(n)]


def darts_by_loop(n, rng):
    share = sum(rng.random() ** 2 + rng.random() ** 2 < 1 for _ in range(n)) / n
    return 4 * share, 4 * math.sqrt(share * (1 - share) / n)


def box(f, lower, upper, n, rng, scale=np.prod, error_scale=np.prod, shift=1, columns=None):
    sides = upper - lower
    heights = f(shift * lower + sides * rng.random((n, columns or len(sides))))
    return scale(sides) * heights.mean(), error_scale(sides) * heights.std() / n**0.5


def box_by_loop(f, lower, upper, n, rng):
    values = [math.prod(upper - lower) * f(rng.uniform(lower, upper)) for _ in range(n)]
    return np.mean(values), np.std(values) / math.sqrt(n)


def control(f, g, g_mean, c=lambda slope: slope, plain_error=False):
    corrected = f - c(np.polyfit(g, f, 1)[0]) * (g - g_mean)
    return corrected.mean(), (f if plain_error else corrected).std() / len(f) ** 0.5


def repeats(generators):
    return lambda experiment, n_runs, seed: [experiment(g) for g in generators(n_runs, seed)]


seeded = np.random.default_rng

RIGHT = [
    ("01-dice", dice),
    ("01-darts", darts),
    ("01-darts", darts_by_loop),
    ("01-samples-needed", lambda s, t, z: next(n for n in range(1, 9999) if z * s / n**0.5 <= t)),
    ("01-interval", " C"),
    ("01-box", box),
    ("01-box", box_by_loop),
    ("01-repeats", repeats(lambda n, seed: seeded(seed).spawn(n))),
    ("01-control", control),
]

WRONG = [
    ("01-dice", partial(dice, high=6), "never show a six"),
    ("01-dice", partial(dice, extra=1), "use >="),
    ("01-dice", partial(dice, summary=np.sum), "Divide the count"),
    ("01-dice", lambda d, t, n, rng: dice(d, t, n, seeded(0)), "do not reseed"),
    ("01-darts", partial(darts, score=1), "Multiply it by 4"),
    ("01-darts", partial(darts, inside=lambda x, y: x + y < 1), "triangle"),
    ("01-darts", partial(darts, inside=lambda x, y: 2 * x * x < 1), "diagonal"),
    ("01-darts", partial(darts, divisor=lambda n: 1), "standard deviation of one sample"),
    ("01-darts", partial(darts, divisor=lambda n: n), "should be divided by √n"),
    ("01-darts", partial(darts, divisor=lambda n: 4 * n**0.5), "so its error is too"),
    ("01-darts", lambda n, rng: (np.pi, 1.642 / n**0.5), "same estimate"),
    ("01-darts", lambda n, rng: darts(n, rng)[0], "Return 2 things"),
    ("01-darts", montecarlo.estimate_pi, "yourself"),
    ("01-samples-needed", lambda s, t, z: round((z * s / t) ** 2), "Round up"),
    ("01-samples-needed", lambda s, t, z: (z * s / t) ** 2, "must be whole"),
    ("01-samples-needed", lambda s, t, z: math.ceil(z * s / t), "needs a square"),
    ("01-samples-needed", lambda s, t, z: math.ceil((s / t) ** 2), "z is missing"),
    ("01-samples-needed", lambda s, t, z: int((z * s / t) ** 2) + 1, "do not add 1"),
    ("01-interval", "d", "error of its own"),
    ("01-interval", 3, "in quotes"),
    ("01-box", partial(box, scale=lambda sides: 1), "Multiply it by the volume"),
    ("01-box", partial(box, scale=np.sum), "not their sum"),
    ("01-box", partial(box, error_scale=lambda sides: 1), "volume too"),
    ("01-box", partial(box, shift=0), "do not fill the box"),
    ("01-box", partial(box, columns=1), "its own random number"),
    ("01-box", lambda f, lower, upper, n, rng: (1.0, 0.1), "Evaluate f"),
    ("01-box", montecarlo.integrate, "yourself"),
    ("01-repeats", repeats(lambda n, seed: [seeded(seed) for _ in range(n)]), "still repeat"),
    ("01-repeats", repeats(lambda n, seed: [seeded() for _ in range(n)]), "no longer gives"),
    ("01-repeats", repeats(lambda n, seed: [seeded(seed + i) for i in range(n)]), "share runs"),
    ("01-repeats", lambda experiment, n, seed: np.arange(n), "what `experiment` gave"),
    ("01-control", partial(control, c=lambda slope: -slope), "wrong sign"),
    ("01-control", partial(control, c=lambda slope: 1), "best c"),
    ("01-control", partial(control, plain_error=True), "corrected values"),
    ("01-control", lambda f, g, g_mean: control(f, g, g.mean()), "plain average"),
    ("01-control", lambda f, g, g_mean: control(f, g, 0), "never give back"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
