from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import gammaln, softmax

from course.hmm import HMM, Gaussian, Poisson, gibbs


def log_dirichlet(counts):
    """The chance of a sequence with these counts, under a uniform prior."""
    k = len(counts)
    return gammaln(k) + gammaln(1 + counts).sum() - gammaln(k + counts.sum())


def log_evidence(emission, i, y):
    """The chance of state i's observations, its parameters integrated out, up to a constant."""
    n = len(y)
    if isinstance(emission, Poisson):
        return gammaln(1 + y.sum()) - (1 + y.sum()) * np.log(n + 1 / emission.rates[i])
    if isinstance(emission, Gaussian):
        gaps = y - emission.means[i]
        scale = emission.sds[i] ** 2 + (gaps @ gaps - gaps.sum() ** 2 / (1 + n)) / 2
        return gammaln(1 + n / 2) - (1 + n / 2) * np.log(scale) - np.log(1 + n) / 2
    return log_dirichlet(np.bincount(y, minlength=3))


@pytest.mark.parametrize(
    "emission", [[[0.5, 0.3, 0.2], [0.1, 0.1, 0.8]], Poisson([0.5, 3]), Gaussian([0, 2], [0.4, 1])]
)
def test_paths_follow_the_exact_posterior_with_parameters_integrated_out(emission):
    guess = HMM([0.5, 0.5], [[0.8, 0.2], [0.4, 0.6]], emission)
    y, paths, logs = np.array([0, 0, 2, 2, 1]), np.array(list(product([0, 1], repeat=5))), []
    for z in paths:
        moves = np.zeros((2, 2))
        np.add.at(moves, (z[[0, 1, 3]], z[[1, 2, 4]]), 1)
        rows = [np.bincount(z[[0, 3]], minlength=2), *moves]
        fits = [log_evidence(guess.emission, i, y[z == i]) for i in (0, 1)]
        logs.append(sum(map(log_dirichlet, rows)) + sum(fits))

    def features(z):
        return np.hstack([z, z[:, 1:] == z[:, :-1]])

    run = gibbs(guess, [y[:3], y[3:]], n_draws=3000, burn_in=20, rng=0)
    assert_allclose(features(run.paths).mean(axis=0), softmax(logs) @ features(paths), atol=0.045)


def test_recovers_parameters_and_keeps_names_and_zeros():
    transition = [[0.9, 0.1, 0], [0, 0.8, 0.2], [0.3, 0, 0.7]]
    truth = HMM([1, 0, 0], transition, Gaussian([0, 5, 1000], [1, 1, 2]), states="abc")
    states, obs = truth.sample(1500, rng=0)
    run = gibbs(truth, obs, n_draws=60, burn_in=5, rng=0)
    assert_allclose(run.transition.mean(axis=0), transition, rtol=0.25)
    assert_allclose(run.emission("sd").mean(axis=0), [1, 1, 2], rtol=0.1)
    assert (run.paths == states).mean() > 0.98
    with pytest.raises(ValueError, match="mean"):
        run.emission("rate")
