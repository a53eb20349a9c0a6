"""Seconds per 1,000 effective draws, against emcee.

Both samplers get default settings, the same vectorised density and the same scattered starts,
and the time of burn-in counts. Ours chooses its own burn-in; emcee's first fifth is discarded.
Effective draws are the bulk ESS of the worst coordinate, with emcee's walkers taken as chains.
Each figure is the median of three seeds.
"""

import time

import emcee
import numpy as np

from course.examples.targets import banana, correlated
from course.mcmc import ess, metropolis_hastings
from tests.benchmarks.harness import Row

N_CHAINS = 32
TARGETS = {
    "correlated Gaussian, 2 dimensions": correlated(0.9, dim=2),
    "correlated Gaussian, 10 dimensions": correlated(0.9, dim=10),
    "banana": banana(),
}


def ours(target, start, n_draws, seed):
    return metropolis_hastings(target.log_density, start, n_draws, vectorized=True, rng=seed).draws


def theirs(target, start, n_draws, seed):
    sampler = emcee.EnsembleSampler(N_CHAINS, target.dim, target.log_density, vectorize=True)
    state = emcee.State(start, random_state=np.random.RandomState(seed).get_state())
    sampler.run_mcmc(state, n_draws + n_draws // 4)
    return sampler.get_chain(discard=n_draws // 4).swapaxes(0, 1)


def seconds_per_thousand(sampler, target, n_draws, seed):
    start = np.random.default_rng(seed).normal(size=(N_CHAINS, target.dim))
    began = time.perf_counter()
    draws = sampler(target, start, n_draws, seed)
    return (time.perf_counter() - began) * 1000 / ess(draws).min()


def rows():
    for name, target in TARGETS.items():
        for n_draws in (2000, 10_000):
            times = [
                [seconds_per_thousand(sampler, target, n_draws, seed) for sampler in (ours, theirs)]
                for seed in range(3)
            ]
            our_time, their_time = np.median(times, axis=0)
            case = f"1,000 ESS: {name}, 32 x {n_draws:,}"
            yield Row(case, our_time, "emcee", their_time)
