import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from numpy.linalg import matrix_power
from numpy.testing import assert_allclose

from course.examples.chains import ring, weather
from course.markov import MarkovChain, metropolize
from tests.markov.random_chains import random_transition, seeds, transitions


@given(transitions)
def test_structure_against_matrix_powers(P):
    chain, n = MarkovChain(P), len(P)
    reach = matrix_power(np.eye(n) + P, n) > 0
    recurrent = [i for i in range(n) if reach[reach[i], i].all()]
    assert chain.is_irreducible == reach.all()
    classes = {tuple(np.flatnonzero(reach[i])) for i in recurrent}
    assert set(map(tuple, chain.closed_classes)) == classes
    returns = [[t for t in range(1, 3 * n + 1) if matrix_power(P, t)[i, i] > 0] for i in recurrent]
    assert chain.period == np.lcm.reduce([np.gcd.reduce(times) for times in returns])
    assert chain.spectral_gap == pytest.approx(1 - np.sort([0, *abs(np.linalg.eigvals(P))])[-2])


@given(transitions)
def test_every_stationary_distribution_is_found(P):
    pis = MarkovChain(P).stationary_distributions()
    assert (pis >= 0).all()
    assert_allclose(pis.sum(axis=1), 1)
    assert_allclose(pis @ P, pis, atol=1e-14)
    assert len(pis) == len(P) - np.linalg.matrix_rank(P - np.eye(len(P)), tol=1e-10)


@pytest.mark.parametrize("n", [48, 49, 50, 250])
def test_many_states(n):
    P = random_transition(n, n, 0.3)
    pi = MarkovChain(P).stationary_distribution()
    assert_allclose(pi @ P, pi, rtol=1e-12)


def test_several_stationary_distributions_are_not_passed_off_as_one():
    with pytest.raises(ValueError, match=r"not unique.*\[0\] or \[2\]"):
        MarkovChain([[1, 0, 0], [0.5, 0, 0.5], [0, 0, 1]]).stationary_distribution()


@pytest.mark.parametrize("e", [1e-8, 1e-17, 1e-200])
def test_parts_that_barely_communicate(e):
    chain = MarkovChain(
        [[0.5, 0.5, 0, 0], [0.5, 0.5 - e, e, 0], [0, 3 * e, 0.5 - 3 * e, 0.5], [0, 0, 0.5, 0.5]]
    )
    assert_allclose(chain.stationary_distribution(), np.array([3, 3, 1, 1]) / 8, rtol=1e-12)
    assert chain.is_reversible
    assert chain.spectral_gap >= 0
    assert chain.asymptotic_variance([0, 0, 1, 1]) == pytest.approx(3 / 16 / e, rel=1e-6)


@pytest.mark.parametrize("shuffle", [False, True])
def test_two_wells_with_a_pass_too_high_for_floats(shuffle):
    n = 301
    down = np.where(np.arange(n) < n // 2, 0.999, 0.001)
    down[n // 2] = 0.5
    P = np.diag(down[1:], -1) + np.diag(1 - down[:-1], 1)
    P[0, 0] = P[-1, -1] = 0.999
    order = np.random.default_rng(0).permutation(n) if shuffle else np.arange(n)
    chain = MarkovChain(P[np.ix_(order, order)])
    assert chain.stationary_distribution()[order < n // 2].sum() == pytest.approx(0.5)
    assert chain.is_reversible


def test_a_periodic_chain():
    chain = MarkovChain([[0, 1, 0], [0.3, 0, 0.7], [0, 1, 0]])
    assert_allclose(chain.stationary_distribution(), [0.15, 0.5, 0.35])
    assert (chain.period, chain.spectral_gap) == (2, 0)
    assert_allclose(chain.distribution_after([0, 1, 0], 10**15 + 1), [0.3, 0, 0.7])


def test_a_faint_current_is_not_reversible():
    assert not ring(3, 2e-15, 1e-15).is_reversible


@given(transitions, seeds)
def test_distribution_after_is_a_matrix_power(P, seed):
    heads, n = np.arange(len(P)) * 100, seed % 70
    assert_allclose(MarkovChain(P).distribution_after(heads, n), heads @ matrix_power(P, n))


def test_a_very_long_wait_loses_no_one():
    assert_allclose(weather().distribution_after([10, 0, 0], 10**18), [4, 4, 2])


@given(seeds)
def test_asymptotic_variance_is_the_sum_of_autocovariances(seed):
    chain, f = MarkovChain(random_transition(seed, 5)), np.array([3.0, -1, 0, 7, 2])
    pi = chain.stationary_distribution()
    g = f - pi @ f
    lags = [pi @ (g * (matrix_power(chain.transition, k) @ g)) for k in range(100)]
    assert chain.asymptotic_variance(f) == pytest.approx(2 * sum(lags) - lags[0])


def test_transient_states_do_not_count_in_the_long_run():
    chain = metropolize([0, 1, 1], np.full((3, 3), 1 / 3))
    assert chain.asymptotic_variance([99, 0, 1]) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MarkovChain([[1, 0], [0.5, 0.4]]), "Row 1 of transition sums to 0.9"),
        (lambda: MarkovChain([[1, 0], [-0.1, 1.1]]), "Row 1 .* negative"),
        (lambda: MarkovChain([[np.nan, 1], [0, 1]]), "Row 0 .* NaN"),
        (lambda: MarkovChain(weather().transition.T), "transposed"),
        (lambda: MarkovChain([[0.5, 0.5]]), "square"),
        (lambda: MarkovChain(np.eye(2), "aa"), "2 different names"),
        (lambda: weather().distribution_after([1, 0], 1), "one number per state"),
        (lambda: weather().distribution_after([1, -1, 1], 1), "negative"),
        (lambda: weather().distribution_after([1, 0, 0], 1.5), "whole number"),
        (lambda: weather().asymptotic_variance([1, np.nan, 0]), "finite value"),
        (lambda: weather().simulate(5, "snowy"), "no state 'snowy'.*'sunny'"),
        (lambda: weather().simulate(5, -1), "no state -1"),
        (lambda: MarkovChain(np.eye(2), [1, 2]).simulate(5, 0), "no state 0"),
        (lambda: weather().simulate(5, [0, 1]), "n_chains is 1"),
        (lambda: weather().simulate(10**6, 0, 10**6), "limit"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_rounded_rows_are_renormalised():
    assert_allclose(MarkovChain(np.full((3, 3), 0.3333)).transition, 1 / 3, rtol=1e-15)


def test_display_keeps_names_as_text():
    assert "&lt;b&gt;" in MarkovChain([[1]], ["<b>"])._repr_html_()
    assert "first 12 of 20" in ring(20, 0.5)._repr_html_()


def test_the_import_is_light():
    code = "import sys, course.markov; print({'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
