import numpy as np
import pytest

from course.examples.targets import correlated, two_modes
from course.mcmc import mcse, metropolis_hastings, parallel_tempering, tempering
from tests.mcmc.invariance import LIMIT, one_step_z


def ladder_z():
    """A Gaussian at temperature T is the same Gaussian, √T times as wide."""
    target, temperatures = correlated(0.6, sd=0.7), np.array([1, 2, 5, 9.0])
    exact = target.sample(80_000, rng=0).reshape(-1, 4, 2) * np.sqrt(temperatures)[:, None]

    def walk(x, rng):
        return x + rng.standard_normal(x.shape)

    rng = np.random.default_rng(1)
    step = next(tempering.tempering_steps(target.log_density, exact, temperatures, walk, rng))
    np.testing.assert_allclose(
        step["ladder_log_density"], target.log_density(step["ladder"]) / temperatures
    )
    return one_step_z(exact.reshape(-1, 8), lambda _: step["ladder"].reshape(-1, 8))


def test_a_step_leaves_the_whole_ladder_invariant():
    assert ladder_z() < LIMIT


@pytest.mark.parametrize("factor", [0, -1, 2], ids=["always swap", "upside down", "squared"])
def test_the_same_test_catches_a_wrong_swap_rule(monkeypatch, factor):
    right = tempering.swap_log_ratio
    monkeypatch.setattr(tempering, "swap_log_ratio", lambda *a: factor * right(*a))
    assert ladder_z() > 2 * LIMIT


@pytest.mark.parametrize("step_size", [None, 1.0])
def test_tempering_weighs_modes_that_a_random_walk_never_leaves(step_size):
    target, options = two_modes(separation=12), {"vectorized": True, "n_chains": 8, "rng": 0}
    assert metropolis_hastings(target.log_density, [-6, 0], 2000, **options).draws[..., 0].max() < 0
    run = parallel_tempering(target.log_density, [-6, 0], 2000, None, step_size, **options)
    right = run.draws[..., 0] > 0
    assert abs(right.mean() - 0.7) < 4 * mcse(right) < 0.06
    assert run.stats["swapped"].mean(axis=(0, 1)).min() > 0.3


@pytest.mark.parametrize("temperatures", [[2, 4], [1, 3, 2], [1, 1], [], [1, np.inf]])
def test_a_bad_ladder_is_refused(temperatures):
    with pytest.raises(ValueError, match="temperatures must"):
        parallel_tempering(two_modes().log_density, [0, 0], 5, temperatures)
