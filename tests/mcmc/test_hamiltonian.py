import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course.examples import targets
from course.mcmc import ess, hmc, leapfrog, mcse
from tests.mcmc.invariance import LIMIT, one_step_z

BANANA = targets.banana()
pairs = st.tuples(st.floats(-2, 2), st.floats(-2, 2)).map(np.array)


@given(pairs, pairs, st.floats(0.01, 0.15), st.integers(1, 20))
def test_leapfrog_is_reversible_and_keeps_volume(x, v, step_size, n_steps):
    def flow(state):
        return np.hstack(leapfrog(*np.split(state, 2), BANANA.gradient, step_size, n_steps))

    state, flip = np.hstack([x, v]), np.array([1, 1, -1, -1])
    np.testing.assert_allclose(flip * flow(flip * flow(state)), state, atol=1e-9)
    jacobian = [(flow(state + h) - flow(state - h)) / 2e-6 for h in 1e-6 * np.eye(4)]
    assert np.linalg.det(jacobian) == pytest.approx(1, abs=1e-4)


def test_leapfrogs_error_is_second_order():
    errors = [leapfrog(1.0, 0.0, np.negative, 1 / n, n)[0] - np.cos(1) for n in (10, 20)]
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.01)


def z_of(target, step_size=0.45):
    def step(x):
        return hmc(target.log_density, target.gradient, x, 1, step_size, 3, True, burn_in=0, rng=1)

    return one_step_z(target.sample(100_000, rng=0), lambda x: step(x).last)


@pytest.mark.parametrize("name", targets.TARGETS)
def test_a_step_leaves_each_target_invariant(name):
    assert z_of(targets.TARGETS[name]()) < LIMIT


def no_last_half_kick(x, v, gradient, step_size, n_steps):
    x, v = leapfrog(x, v, gradient, step_size, n_steps)
    return x, v - step_size / 2 * gradient(x)


@pytest.mark.parametrize(
    ("name", "planted"),
    [
        ("leapfrog", no_last_half_kick),
        ("accept", lambda log_ratio, rng: np.isfinite(log_ratio)),
    ],
)
def test_the_same_test_catches_planted_bugs(monkeypatch, name, planted):
    monkeypatch.setitem(hmc.__globals__, name, planted)
    assert z_of(BANANA) > 2 * LIMIT


def test_defaults_give_nearly_independent_draws_in_fifty_dimensions():
    target = targets.correlated(0.9, dim=50)
    run = hmc(target.log_density, target.gradient, np.ones(50), 500, n_chains=4, rng=0)
    assert run.divergences == 0
    assert ess(run).min() > 1000
    assert run.draws.std() == pytest.approx(1.5, rel=0.03)


def test_defaults_reach_the_tips_of_the_banana():
    run = hmc(
        BANANA.log_density, BANANA.gradient, [0, 0], 1000, vectorized=True, n_chains=32, rng=0
    )
    assert run.divergences < 0.002 * 32_000
    assert run.draws[..., 0].std() == pytest.approx(1.2, abs=0.03)


def test_divergences_in_neals_funnel_are_reported_without_a_warning():
    target = targets.funnel(scale=3, dim=10)
    with warnings.catch_warnings(action="error"):
        run = hmc(
            target.log_density, target.gradient, target.sample(16, 0), 200, 0.5, 10, True, rng=0
        )
    assert run.divergences > 0
    assert not (run.stats["divergent"] & run.stats["accepted"]).any()
    assert np.isfinite(run.draws).all()
    assert "diverged" in repr(run)


def test_a_trajectory_that_leaves_the_support_is_rejected():
    run = hmc(lambda x: 2 * np.log(x) - x, lambda x: 2 / x - 1, 1, 3000, 0.8, 4, rng=0)
    assert run.draws.min() > 0
    assert abs(run.draws.mean() - 3) < 4 * mcse(run)[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"log_density": lambda x: np.nan}, "log_density returned nan"),
        ({"log_density": lambda x: -np.inf}, "density is 0 at the start"),
        ({"gradient": lambda x: 1.0}, "gradient returned shape"),
        ({"gradient": lambda x: x * np.nan}, "gradient is not finite at the start"),
        ({"step_size": -1}, "step_size must be positive"),
        ({"step_size": [1, 2]}, "step_size must be one number"),
        ({"target_acceptance": 80}, "between 0 and 1"),
        ({"n_steps": 0}, "n_steps"),
    ],
)
def test_bad_input_is_named(arguments, message):
    good = {"log_density": BANANA.log_density, "gradient": BANANA.gradient}
    with pytest.raises(ValueError, match=message):
        hmc(start=[0, 0], n_draws=5, **good | arguments)
