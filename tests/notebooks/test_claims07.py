"""What lesson 07 says in prose, where no output beside it shows the number."""

import re

import numpy as np
import pytest

from course.examples.autoregression import autoregression
from course.examples.targets import two_modes
from course.explore import lesson07 as explore
from course.mcmc import RandomWalk, autocorrelation, mcse, metropolis_hastings, summarise


def readout(explorer, **settings):
    explorer.arrange(**settings)
    return explorer.readout


def r_hat(explorer, **settings):
    return float(re.search(r"R-hat <b>([\d.]+)", readout(explorer, **settings))[1])


def test_burn_in_removes_the_bias_of_a_distant_start():
    def step(x, rng):
        y = 0.9 * x + np.sqrt(0.19) * rng.normal(size=x.shape)
        return y, (y**2 - x**2)[:, 0] / 2

    for burn_in, bias in [(0, 0.18), (100, 0)]:
        run = metropolis_hastings(
            lambda x: -(x[:, 0] ** 2) / 2,
            20.0,
            1000,
            step,
            True,
            burn_in=burn_in,
            n_chains=400,
            rng=0,
        )
        assert run.draws.mean() == pytest.approx(bias, abs=0.025)


def test_chains_meet_long_before_r_hat_passes():
    explorer = explore.chains_meeting()
    for seed in range(3):
        assert r_hat(explorer, seed=seed, n=200) > 1.02 > r_hat(explorer, n=2000)
    apart = r_hat(explorer, name="two modes", step_size=0.2)
    assert apart > 1.4 > 1.1 > r_hat(explorer, step_size=3.0)


def test_the_opening_run_reaches_the_line_and_a_short_one_gains_by_discarding():
    explorer = explore.chains_meeting()
    assert r_hat(explorer, n=2000) < 1.01
    assert r_hat(explorer, n=100) > r_hat(explorer, discard=True) > 1.05


def test_a_run_as_short_as_its_memory_is_worth_under_two_draws():
    means = autoregression(0.99, 200, 10_000, rng=0).mean(axis=1)
    assert 1 / means.var() == pytest.approx(1.8, abs=0.1)


def test_autocorrelations_summed_to_the_end_give_zero():
    assert 2 * autocorrelation(autoregression(0.9, 500, rng=0)).sum() - 1 == pytest.approx(0)


def test_intervals_from_the_mcse_cover_about_95_per_cent():
    runs = autoregression(0.9, 4000, 400, rng=0)
    assert np.mean(abs(runs.mean(axis=1)) < 1.96 * mcse(runs.T[None])) == pytest.approx(0.95, 0.04)


def test_thinning_lowers_the_exact_ess():
    explorer = explore.memory()
    assert "exact ESS is <b>105<" in readout(explorer)
    assert "exact ESS is <b>97<" in readout(explorer, thin=10)


def test_r_hat_picks_out_the_spoilt_run_nearly_every_time():
    explorer, caught = explore.spot_the_fault(), 0
    for seed in range(50):
        text = readout(explorer, guess="A", seed=seed)
        values = [float(value) for value in re.findall(r"<td>([01]\.\d{3})<", text)]
        caught += max(values) > 1.01 and f"it is run {'ABCD'[np.argmax(values)]}" in text
    assert caught >= 47


def test_a_run_that_misses_a_mode_passes_every_diagnostic():
    target, starts = two_modes(separation=8, weight=0.3), [[2, -2], [2, 2], [6, -2], [6, 2]]
    run = metropolis_hastings(target.log_density, starts, 4000, RandomWalk(1.0), True, rng=0)
    summary = summarise(run)
    assert summary.ok
    assert (summary.mean[0], target.mean[0]) == pytest.approx((4, -1.6), abs=0.05)
