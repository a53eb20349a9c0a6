import numpy as np
import pytest

from course.examples.targets import correlated
from course.mcmc import ess, hmc, metropolis_hastings

#: Each coordinate's scale, the correlation, and the start.
HARD = {
    "tiny and far": ([1e-8], 0, [1]),
    "far": ([1, 1], 0.9, [1e6, -1e6]),
    "badly scaled": ([1e-4, 1e4], 0.5, [1, 1]),
    "a thin ridge": ([1, 1], 0.999999, [10, 10]),
    "all at once": (np.logspace(-3, 3, 5), 0.9, [10] * 5),
}


def assert_good(draws, dim, correlation, efficiency):
    """Whitened draws have mean 0 and variance 1, and enough of them are effective."""
    index = np.arange(dim)
    z = draws @ np.linalg.inv(np.linalg.cholesky(correlation ** abs(index[:, None] - index))).T
    n = ess(z).min()
    assert n > efficiency * z[..., 0].size
    assert abs(z.mean(axis=(0, 1))).max() < 5 / np.sqrt(n)
    assert abs(z.std(axis=(0, 1)) - 1).max() < 6 / np.sqrt(n)


@pytest.mark.parametrize("n_chains", [1, 4, 32])
@pytest.mark.parametrize("name", HARD)
def test_default_settings_cope(name, n_chains):
    scales, correlation, start = HARD[name]
    target = correlated(correlation, len(scales), sd=1)
    options = {"vectorized": True, "n_chains": n_chains, "rng": 0}

    def log_density(x):
        return target.log_density(x / scales)

    run = metropolis_hastings(log_density, start, 3000, **options)
    assert_good(run.draws / scales, target.dim, correlation, efficiency=0.12 / target.dim)
    run = hmc(log_density, lambda x: target.gradient(x / scales) / scales, start, 400, **options)
    assert_good(run.draws / scales, target.dim, correlation, efficiency=0.4)


def test_a_straggler_is_waited_for():
    start = np.zeros((32, 2))
    start[7] = 1e5, -1e5
    run = metropolis_hastings(correlated().log_density, start, 1000, vectorized=True, rng=0)
    assert abs(run.draws).max() < 10


def test_tuning_finds_the_covariance_and_stops_with_burn_in():
    options = {"vectorized": True, "burn_in": 1000, "n_chains": 32, "record": True, "rng": 0}
    short, long = (
        metropolis_hastings(correlated().log_density, [3, -3], n, **options) for n in (1, 2000)
    )
    assert short.burn_in == 1000
    assert short.tuning["step_size"] == long.tuning["step_size"]
    covariance = long.tuning["covariance"]
    np.testing.assert_allclose(covariance, 2.25 * np.array([[1, 0.9], [0.9, 1]]), rtol=0.15)
    moves = (long.stats["proposed"] - long.path[:, :-1]).reshape(-1, 2)
    np.testing.assert_allclose(np.cov(moves.T), long.tuning["step_size"] ** 2 * covariance, 0.03)
    assert long.acceptance_rate == pytest.approx(0.234, abs=0.05)
