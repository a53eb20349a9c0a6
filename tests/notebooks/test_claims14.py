"""What lesson 14 says in prose, where no output beside it shows the number."""

import re

import numpy as np
import pytest

from course.examples import schools
from course.examples.race import Entrant, race
from course.examples.targets import correlated, two_modes
from course.explore import lesson14 as explore
from course.mcmc import Langevin, RandomWalk, hmc, leapfrog, metropolis_hastings
from course.mcmc.tempering import swap_log_ratio


def shown(explorer, **settings):
    """The bold numbers of a readout."""
    explorer.arrange(**settings)
    return [float(text) for text in re.findall(r"<b>([\d.]+)", explorer.readout)]


def test_the_cases_worked_by_hand():
    x, v = leapfrog(1.0, 0.0, np.negative, 0.5, 1)
    assert (x, v, round((x**2 + v**2) / 2, 3)) == (0.875, -0.46875, 0.493)
    assert np.exp(swap_log_ratio(np.log(16), np.log(4), 1, 2)) == pytest.approx(0.5)


def test_one_leapfrog_step_is_the_langevin_proposal():
    x = np.array([[0.3, -1.2]])
    proposed, log_hastings = Langevin(np.sin, 0.7)(x, np.random.default_rng(0))
    v = np.random.default_rng(0).standard_normal((1, 2))
    end, v_end = leapfrog(x, v, np.sin, 0.7, 1)
    np.testing.assert_allclose(end, proposed)
    assert log_hastings[0] == pytest.approx(np.sum(v**2 - v_end**2) / 2)


def test_the_cliff_lies_between_two_notches_of_the_slider():
    explorer = explore.trajectories()
    for step_size, diverges in ((0.9, False), (0.95, True)):
        explorer.arrange(target="correlated", n_steps=80, step_size=step_size)
        assert ("Diverged" in explorer.readout) == diverges


def test_one_push_in_a_thousand_can_cross_between_the_modes():
    target = two_modes()
    ridge = target.log_density(np.c_[np.linspace(-1, 1, 201), np.zeros(201)]).min()
    # In two dimensions a push's energy is exponential with mean 1.
    assert np.exp(ridge - target.log_density([-2.2, 0.5])) == pytest.approx(1e-3, rel=0.25)


def test_a_wrong_gradient_is_slow_but_not_wrong():
    start = np.random.default_rng(0).standard_normal((20_000, 1))
    run = hmc(lambda x: -(x**2) / 2, lambda x: 2 - x, start, 5, 0.3, 5, True, burn_in=0, rng=1)
    assert run.acceptance_rate < 0.5
    assert (run.last.mean(), run.last.var()) == pytest.approx((0, 1), abs=0.04)


def test_a_walk_in_a_hundred_dimensions_takes_some_three_hundred_steps():
    assert 1000 / race(100, 0, 8000, 4, rng=0)["random walk"].efficiency() == pytest.approx(
        320, 0.2
    )


def test_long_steps_pay_in_a_valley_of_two_dimensions_but_not_of_four():
    def efficiency(target, step_size):
        start, proposal = target.sample(8, rng=0), RandomWalk(step_size)
        run = metropolis_hastings(target.log_density, start, 8000, proposal, True, burn_in=0, rng=0)
        return Entrant(run, np.array([8000])).efficiency()

    plane, space = correlated(0.99, 2, sd=1), correlated(0.97, 4, sd=1)
    assert efficiency(plane, 1.5) > 2 * efficiency(plane, 0.24)
    assert efficiency(space, 1.5) < efficiency(space, 0.24)


def test_hmc_overtakes_gibbs_as_the_valley_lengthens():
    for correlation, winner in ((0.75, "Gibbs"), (0.97, "HMC")):
        results = race(4, correlation, 4000, 6, rng=0)
        assert max(results, key=lambda name: results[name].efficiency()) == winner


def test_leapfrog_energy_wobbles_without_building_up():
    energies = [np.square(leapfrog(1.0, 0.0, np.negative, 0.3, n)).sum() / 2 for n in range(200)]
    assert (min(energies), max(energies)) == pytest.approx((0.489, 0.5), abs=5e-4)


def test_the_race_explorer_in_many_dimensions_and_in_a_valley():
    explorer = explore.sampler_race()
    for dim, n_draws in ((2, 134), (128, 56)):
        explorer.arrange(dim=dim, correlation=0.0)
        assert f"from {n_draws} draws" in explorer.readout
    spreads = [shown(explorer, dim=4, correlation=0.997, seed=seed) for seed in range(1, 7)]
    walk, gibbs, glide = np.mean(spreads, axis=0)
    assert walk < gibbs < 0.6 < glide


def test_most_of_the_neck_is_missing_until_the_funnel_is_non_centred():
    explorer = explore.funnel_neck()
    share, divergences = shown(explorer)
    assert share < 6
    assert 50 < divergences < 150
    assert shown(explorer, step_size=0.1)[1] > 0
    assert shown(explorer, step_size=0.7, non_centred=True) == pytest.approx([15.9, 0], abs=2)


def test_the_schools_median_spread_is_about_four():
    log_r, density = schools.exact_log_spread()
    median = np.interp(0.5, density.cumsum() / density.sum(), np.exp(log_r))
    assert median == pytest.approx(4, abs=0.1)


def test_a_ladder_needs_heat_and_rungs():
    explorer = explore.ladder()
    assert shown(explorer, hottest=2) == [0]
    assert shown(explorer, hottest=1000, n_rungs=2)[0] < 25
    for n_rungs in range(3, 9):
        assert shown(explorer, n_rungs=n_rungs)[0] == pytest.approx(70, abs=10)
