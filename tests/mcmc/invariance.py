"""Two tests of a whole sampler. Each returns its largest z-score over several statistics."""

import numpy as np

#: A right sampler passes this on all of some dozens of statistics, but for one run in 10,000.
LIMIT = 5.0


def features(x):
    """Bounded functions of (n, dim) that see location, spread, tails and dependence."""
    waves = [f(k * x) for f in (np.sin, np.cos) for k in (0.4, 1, 2.5)]
    return np.hstack([*waves, np.tanh(x * np.roll(x, 1, axis=1)), np.tanh(x**2 / 9)])


def _largest_z(differences):
    error = differences.std(axis=0) / np.sqrt(len(differences))
    return np.max(abs(differences.mean(axis=0)) / np.maximum(error, 1e-300))


def one_step_z(exact, step):
    """Exact draws moved one step are exact draws: no statistic's mean may change."""
    moved = step(exact)
    assert (moved != exact).any(axis=1).mean() > 0.05, "standing still is invariant too"
    return _largest_z(features(moved) - features(exact))


def geweke_z(prior, simulate, update, n_rounds=10):
    """Geweke (2004): alternately simulate data and update the parameters; the prior is kept."""
    theta = prior
    for _ in range(n_rounds):
        theta = update(theta, simulate(theta))
    return _largest_z(features(theta) - features(prior))
