"""What lesson 05 says in prose, where no output beside it shows the number."""

import re

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import ndtr

from course.examples import challenger
from course.examples.gaussian_walk import acceptance_and_jump
from course.explore import lesson05 as explore
from course.mcmc import ess, mcse, metropolis_hastings


@pytest.mark.parametrize(("dim", "rate"), [(1, 0.44), (500, 0.234)])
def test_the_best_step_and_its_acceptance_rate(dim, rate):
    sizes = np.linspace(1, 4, 301)
    rates, jumps = acceptance_and_jump(sizes / np.sqrt(dim), dim)
    assert sizes[jumps.argmax()] == pytest.approx(2.4, abs=0.05)
    assert rates[jumps.argmax()] == pytest.approx(rate, abs=0.005)


def test_the_table_for_many_dimensions():
    lengths = np.array([1, 2, 2.38, 3, 4])
    rates = 2 * ndtr(-lengths / 2)
    assert rates.round(3).tolist() == [0.617, 0.317, 0.234, 0.134, 0.046]
    assert (rates * lengths**2).round(2).tolist() == [0.62, 1.27, 1.33, 1.2, 0.73]
    assert acceptance_and_jump(lengths / 100, 100**2)[0] == pytest.approx(rates, abs=0.001)


def test_the_peak_in_one_dimension_is_broad():
    rates, jumps = acceptance_and_jump(np.linspace(1, 6, 501))
    assert jumps[(rates > 0.25) & (rates < 0.6)].min() > 0.75 * jumps.max()


def test_a_slope_of_the_wrong_sign_is_rare():
    theta, probability = challenger.posterior_on_grid()
    assert probability[theta[..., 1] > 0].sum() == pytest.approx(0.001, abs=0.0005)


def test_the_flights_give_the_published_logistic_fit():
    def misfit(theta):
        prior = -0.5 * np.sum((theta / challenger.PRIOR_SD) ** 2)
        return prior - challenger.log_posterior(theta)

    a, b = minimize(misfit, [0, 0]).x
    assert (a - 70 * b, b) == pytest.approx((15.043, -0.2322), rel=1e-3)
    assert challenger.DAMAGED.sum() == 7
    assert challenger.DAMAGED[challenger.TEMPERATURE < 65].tolist() == [1] * 4


def test_the_default_sampler_matches_the_grid():
    theta, probability = challenger.posterior_on_grid()
    run = metropolis_hastings(challenger.log_posterior, [0, 0], 2000, None, True, n_chains=8, rng=0)
    gap = run.draws.mean(axis=(0, 1)) - np.tensordot(probability, theta, 2)
    assert (abs(gap) < 4 * mcse(run)).all() and ess(run).min() > 1000


def test_what_the_lab_shows():
    lab = explore.proposal_lab()

    def numbers(target, proposal, step_size):
        text = lab.set(target=target, proposal=proposal, step_size=step_size, n=2000).readout
        return [float(number) for number in re.findall(r"<b>(.*?)</b>", text)]

    rate, size, mean = numbers("two modes", "random walk", 0.5)
    assert (rate, mean) == pytest.approx((0.6, 2.5), abs=0.1) and size > 100
    assert numbers("two modes", "independence", 2.5)[-1] == pytest.approx(1, abs=0.4)
    assert numbers("banana", "independence", 0.5)[0] == 0
    rate, size, _ = numbers("banana", "random walk", 2.0)
    assert rate < 0.2 and 50 < size < 200
