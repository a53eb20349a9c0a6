"""Finite chains against QuantEcon, whose loops Numba has compiled before any timing."""

import numpy as np
import quantecon

from course.markov import MarkovChain
from tests.benchmarks.harness import compare


def transition(n_states):
    return np.random.default_rng(0).dirichlet(np.ones(n_states), n_states)


def simulate(n_states, n_steps, n_chains):
    P = transition(n_states)
    return compare(
        f"simulate {n_states} states, {n_chains:,} chains of {n_steps:,} steps",
        lambda: MarkovChain(P).simulate(n_steps, 0, n_chains, rng=0),
        {
            "QuantEcon": lambda: quantecon.MarkovChain(P).simulate_indices(
                n_steps + 1, 0, n_chains, np.random.default_rng(0)
            )
        },
    )


def stationary(n_states):
    P = transition(n_states)
    ours = MarkovChain(P).stationary_distribution()
    np.testing.assert_allclose(ours, quantecon.MarkovChain(P).stationary_distributions[0])
    return compare(
        f"stationary distribution, {n_states:,} states",
        lambda: MarkovChain(P).stationary_distribution(),
        {"QuantEcon": lambda: quantecon.MarkovChain(P).stationary_distributions},
    )


def rows():
    quantecon.MarkovChain(transition(2)).simulate_indices(2, 0, 1, np.random.default_rng(0))
    for case in [
        (3, 100, 1),
        (3, 10**5, 1),
        (3, 10**6, 1),
        (3, 1000, 1000),
        (10, 10**6, 1),
        (50, 1000, 1000),
        (500, 10**5, 1),
    ]:
        yield from simulate(*case)
    for n_states in [3, 30, 200, 1000]:
        yield from stationary(n_states)
