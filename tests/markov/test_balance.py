import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from course.markov import RULES, acceptance_probabilities, metropolize
from tests.markov.random_chains import random_transition, seeds, transitions


@pytest.mark.parametrize("rule", RULES)
@given(Q=transitions, seed=seeds)
def test_every_rule_balances_any_proposal(rule, Q, seed):
    weights = np.random.default_rng(seed).integers(0, 4, len(Q)) + np.eye(len(Q))[0]
    chain = metropolize(weights, Q, rule)
    flows = chain.flows(weights)
    assert_allclose(flows, flows.T, atol=1e-15)
    assert (chain.transition - Q <= np.eye(len(Q)) + 1e-15).all()


@given(seeds)
def test_metropolis_hastings_has_the_least_variance(seed):
    weights, f = np.random.default_rng(seed).random((2, 5))
    chains = [metropolize(weights, random_transition(seed, 5), rule) for rule in RULES]
    for chain in chains:
        assert chain.is_reversible
        assert_allclose(chain.stationary_distribution(), weights / weights.sum())
    plain, barker, hastings = (chain.asymptotic_variance(f) for chain in chains)
    assert plain >= barker >= hastings


def test_the_three_rules_on_one_pair():
    Q = [[0.6, 0.4], [0.2, 0.8]]
    pairs = [acceptance_probabilities([7, 7], Q, rule)[[0, 1], [1, 0]] for rule in RULES]
    assert_allclose(pairs, [[0.1, 0.2], [1 / 3, 2 / 3], [0.5, 1]])


@pytest.mark.parametrize("weights", [[1e308, 1.5e308], [2e-320, 3e-320]])
def test_the_scale_of_the_weights_is_irrelevant(weights):
    assert_allclose(metropolize(weights, [[0, 1], [1, 0]]).stationary_distribution(), [0.4, 0.6])


def test_a_move_with_no_way_back_is_never_made():
    assert_allclose(metropolize([1, 2, 3], np.roll(np.eye(3), 1, axis=1)).transition, np.eye(3))


@pytest.mark.parametrize(
    ("weights", "rule", "message"),
    [
        ([0, 0], "plain", "all 0"),
        ([1, -1], "plain", "negative"),
        ([1], "plain", "one number per"),
        ([1, 1], "mh", "barker"),
    ],
)
def test_bad_input(weights, rule, message):
    with pytest.raises(ValueError, match=message):
        metropolize(weights, np.eye(2), rule)
