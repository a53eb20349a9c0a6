import csv
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from course.mcmc.diagnostics import autocorrelation, ess, is_stuck, mcse, rhat

STATISTICS = {
    "rhat_rank": rhat,
    "ess_bulk": ess,
    "ess_tail": lambda x: ess(x, "tail"),
    "ess_mean": lambda x: ess(x, "mean"),
    "mcse_mean": mcse,
}


def autoregressive(phi, shape, seed=0):
    return lfilter([1], [1, -phi], np.random.default_rng(seed).normal(size=shape), axis=1)


@pytest.fixture(scope="module")
def arviz():
    return pytest.importorskip("arviz")


@pytest.mark.parametrize("name", STATISTICS)
def test_matches_r_posterior(outside_data, name):
    table = np.loadtxt(outside_data / "blocker.csv", delimiter=",", skiprows=1)
    with open(outside_data / "blocker_reference.csv", encoding="utf-8") as file:
        expected = [float(row[name]) for row in csv.DictReader(file)]
    assert STATISTICS[name](table[:, 1:].reshape(2, -1, 4)) == pytest.approx(expected, rel=1e-8)


@given(st.floats(-0.9, 0.99), st.integers(2, 5), st.integers(10, 400), st.integers(0, 999))
def test_matches_arviz(arviz, phi, n_chains, n_draws, seed):
    x = autoregressive(phi, (n_chains, n_draws), seed)
    assert rhat(x) == pytest.approx(arviz.rhat(x))
    assert ess(x) == pytest.approx(arviz.ess(x))
    assert ess(x, "mean") == pytest.approx(arviz.ess(x, method="mean"))
    assert mcse(x) == pytest.approx(arviz.mcse(x))


@pytest.mark.parametrize("seed", range(5))
def test_ties_and_tails_match_arviz(arviz, seed):
    x = autoregressive(0.7, (3, 500), seed).round()
    assert rhat(x) == pytest.approx(arviz.rhat(x))
    assert ess(x) == pytest.approx(arviz.ess(x))
    assert ess(x, "tail") == pytest.approx(arviz.ess(x, method="tail"))


@pytest.mark.parametrize("phi", [-0.3, 0, 0.9])
def test_ess_of_an_autoregression_is_near_its_exact_value(phi):
    x = autoregressive(phi, (4, 100_000))
    assert ess(x) == pytest.approx(x.size * (1 - phi) / (1 + phi), rel=0.1)


@pytest.mark.parametrize("name", STATISTICS)
def test_variables_in_one_call_match_one_at_a_time(name):
    x = autoregressive(0.5, (4, 1001, 20)).round(1)
    x[:, :, 3] = x[:, :, 2].max()
    one_by_one = [STATISTICS[name](x[:, :, i]) for i in range(20)]
    np.testing.assert_allclose(STATISTICS[name](x), one_by_one)
    assert np.isnan(one_by_one).sum() == 1


@pytest.mark.parametrize("scale", [1e-250, 1e-12, 1e250])
def test_scale_does_not_matter(scale):
    x = autoregressive(0.8, (4, 500))
    for name, statistic in STATISTICS.items():
        unit = scale if name == "mcse_mean" else 1
        assert statistic(x * scale) / unit == pytest.approx(statistic(x), rel=1e-4)
    assert autocorrelation(x * scale) == pytest.approx(autocorrelation(x))


def stuck_runs():
    healthy = autoregressive(0, (4, 1000))
    one, late, spikes = healthy.copy(), healthy.copy(), np.zeros((4, 1000))
    one[1] = 0
    late[:, 30:] = 0
    spikes[:, [100, 700]] = 1
    yield from (one, late, spikes, spikes[0], spikes[:, 50:150], healthy[:, :5].repeat(200, axis=1))
    yield from (np.full((4, 1000), 0.1), healthy[:, :1].repeat(1000, axis=1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("x", list(stuck_runs()))
def test_a_stuck_chain_is_never_passed(x):
    assert np.isnan([ess(x), ess(x, "tail"), ess(x, "mean"), mcse(x)]).all()
    assert not np.isfinite(rhat(x))


def test_rhat_is_nan_only_when_nothing_moved():
    assert np.isnan(rhat(np.full((4, 1000), 0.1)))
    assert rhat([np.arange(100), np.zeros(100)]) == np.inf


def test_many_short_healthy_chains_are_not_stuck():
    moves = np.random.default_rng(0).random((64, 100)) < 0.23
    assert not is_stuck(moves.cumsum(axis=1)).any()


@pytest.mark.parametrize("p", [0.03, 0.5, 0.97])
def test_independent_indicators_keep_their_size(p):
    x = np.random.default_rng(0).random((4, 2000)) < p
    assert [ess(x), ess(x, "tail")] == pytest.approx([8000, 8000], rel=0.15)
    assert rhat(x) < 1.01


def test_rhat_sees_drift_and_unequal_spread():
    x = autoregressive(0, (4, 1000))
    assert rhat(x[0] + np.linspace(0, 2, 1000)) > 1.1
    assert rhat(x * [[1], [1], [1], [3]]) > 1.1


def test_autocorrelation_is_the_plain_sum_in_every_shape():
    x = autoregressive(0.6, (2, 50, 3))
    centred = x[1, :, 2] - x[1, :, 2].mean()
    expected = np.correlate(centred, centred, "full")[49:] / (centred @ centred)
    assert autocorrelation(x)[1, :, 2] == pytest.approx(expected)
    assert autocorrelation(x[:, :, 2], 7)[1] == pytest.approx(expected[:8])
    assert autocorrelation(list(x[1, :, 2]), 0) == pytest.approx([1])
    assert np.isnan(autocorrelation(np.full(100, 0.1))).all()


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (3.0, "must be"),
        ([], "must be"),
        (np.ones((1000, 4)), "The order is"),
        ([1, 2, np.nan, 4], "Draw 2 of chain 0 is nan"),
        ([[1, 2, 3, 4], [1, 2]], "rows of one length"),
    ],
)
def test_bad_draws_are_named(x, message):
    with pytest.raises(ValueError, match=message):
        ess(x)


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="'bulk', 'tail' or 'mean'"):
        ess(np.arange(20), "median")


def test_scipy_stats_is_never_imported():
    code = (
        "import sys, course.mcmc as m; m.summarise(range(99)); print('scipy.stats' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
