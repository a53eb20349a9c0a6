import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from course.examples.hidden import umbrella
from course.hmm import HMM, Gaussian, Poisson, baum_welch, fit_supervised
from course.hmm.learning import e_step
from tests.hmm.models import FAMILIES, as_hmmlearn, every_path, marginals, random_model

seeds = st.integers(0, 2**32)
STICKY = [[0.9, 0.1], [0.1, 0.9]]


@given(seeds, st.lists(st.integers(1, 5), min_size=1, max_size=4), st.booleans())
def test_expected_counts_agree_with_every_path(seed, lengths, zeros):
    rng = np.random.default_rng(seed)
    model = random_model(rng, 3, zeros=zeros)
    sequences, moves = [model.sample(length, rng=rng)[1] for length in lengths], np.zeros((3, 3))
    for obs in sequences:
        paths, joint = every_path(model, obs)
        np.add.at(moves, (paths[:, :-1], paths[:, 1:]), joint[:, None] / joint.sum())
    counts, _ = e_step(model, model.read(sequences))
    gammas = [marginals(model, obs) for obs in sequences]
    assert_allclose(counts.moves, moves, atol=1e-12)
    assert_allclose(counts.weights.T, np.vstack(gammas), atol=1e-12)
    assert_allclose(counts.first, sum(gamma[0] for gamma in gammas), atol=1e-12)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("lengths", [[300], [1, 40, 75, 2, 60, 200]])
@pytest.mark.parametrize("transition", [None, [[0.8, 0.2, 0], [0, 0.7, 0.3], [0.4, 0, 0.6]]])
def test_agrees_with_hmmlearn(family, lengths, transition):
    rng = np.random.default_rng(1)
    model = random_model(rng, 3, family)
    model = HMM(model.initial, transition or model.transition, model.emission)
    sequences = [model.sample(length, rng=rng)[1] for length in lengths]
    fit = baum_welch(model, sequences, max_iter=6, tol=0)
    column = np.concatenate(sequences)[:, None]
    peer = as_hmmlearn(model, n_iter=6).fit(column, lengths)
    assert_allclose(fit.log_likelihoods, [*peer.monitor_.history, peer.score(column, lengths)])
    assert_allclose(fit.model.transition, peer.transmat_, atol=1e-9)
    assert_allclose(fit.model.initial, peer.startprob_, atol=1e-9)


def test_the_earthquake_table_of_zucchini_and_macdonald(outside_data):
    counts = np.loadtxt(outside_data / "earthquakes.csv", delimiter=",", skiprows=1)[:, 1]
    fit = baum_welch(HMM([0.5, 0.5], STICKY, Poisson([10, 30])), counts)
    expected = [413.27542, 343.76023, 343.13618, 341.87870]
    assert_allclose(-fit.log_likelihoods[[0, 1, 2, -1]], expected, atol=1e-5, rtol=0)
    assert_allclose(fit.model.emission.rates, [15.421, 26.018], atol=2e-3)
    assert fit.converged


@pytest.mark.parametrize(
    ("model", "obs"),
    [
        (HMM([1, 0], np.eye(2), [[0.5, 0.5], [0.3, 0.7]]), [0, 1, 1]),
        (HMM([0.5, 0.5], STICKY, [[0.5, 0.5, 0], [0, 0, 1]]), [0, 1, 1, 2]),
        (HMM([0.5, 0.5], STICKY, [[0.5, 0.5], [0.3, 0.7]]), [1]),
        (HMM([0.5, 0.5], np.eye(2), Gaussian([0, 1], [1, 1])), [0.3]),
        (HMM([0.5, 0.5], STICKY, Gaussian([0, 9], [1, 1])), [0.1, -0.4, 9.1, 0.5, 0.2]),
        (HMM([0.5, 0.5], STICKY, Gaussian([0, 1e6], [1, 1])), [0.1, -0.4, 0.5]),
        (HMM([0.5, 0.5], STICKY, Gaussian([0, 1], [1, 1])), [0.1] * 50),
        (HMM([0.5, 0.5], STICKY, Poisson([1, 5])), [0] * 50),
    ],
)
@pytest.mark.filterwarnings("error")
def test_degenerate_data_never_lower_the_likelihood(model, obs):
    for fit in baum_welch(model, obs, max_iter=40, tol=0, restarts=1, rng=0).runs:
        assert len(fit.log_likelihoods) == 41 and np.isfinite(fit.log_likelihoods).all()
        assert np.diff(fit.log_likelihoods).min() > -1e-6
        assert_allclose(fit.model.transition.sum(axis=1), 1)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_a_fit_does_not_depend_on_the_units(scale):
    truth = HMM([0.5, 0.5], STICKY, Gaussian([0, 1e6 * scale], [scale, 2 * scale]))
    fit = baum_welch(truth, truth.sample(2000, rng=0)[1])
    assert_allclose(fit.model.emission.sds / scale, [1, 2], rtol=0.1)


def test_restarts_escape_a_symmetric_start_and_report_progress():
    obs = HMM([0.5, 0.5], STICKY, Poisson([2, 12])).sample(300, rng=0)[1]
    flat, calls = HMM([0.5, 0.5], STICKY, Poisson([5, 5])), []
    fit = baum_welch(flat, obs, restarts=3, rng=0, progress=lambda *call: calls.append(call))
    assert fit.log_likelihoods[-1] > fit.runs[0].log_likelihoods[-1] + 100
    assert_allclose(np.sort(fit.model.emission.rates), [2, 12], rtol=0.15)
    assert calls == sorted(calls) and calls[-1] == (400, 400)


def test_restarts_pass_over_a_collapsed_fit():
    obs = HMM([0.5, 0.5], STICKY, Gaussian([0, 2], [1, 1])).sample(60, rng=0)[1]
    spike = HMM([0.5, 0.5], STICKY, Gaussian([1, obs[7]], [2, 1e-4]))
    fit = baum_welch(spike, obs, restarts=3, rng=0)
    assert fit.runs[0].collapsed and "collapsed" in repr(fit.runs[0])
    assert not fit.collapsed and fit.model.emission.sds.min() > 0.1


def test_supervised_counts_stop_at_the_end_of_each_sequence():
    states, obs = [["rain", "rain", "dry"], ["rain", "dry"]], [["U", "-", "-"], ["U", "-"]]
    fitted = fit_supervised(umbrella(), states, obs)
    assert_allclose(fitted.initial, [1, 0])
    assert_allclose(fitted.transition, [[1 / 3, 2 / 3], [0.3, 0.7]])
    assert_allclose(fitted.emission.matrix, [[2 / 3, 1 / 3], [0, 1]])
    smoothed = fit_supervised(umbrella(), states, obs, pseudocount=1)
    assert_allclose(smoothed.initial, [0.75, 0.25])
    assert_allclose(smoothed.transition, [[0.4, 0.6], [0.5, 0.5]])
    assert_allclose(smoothed.emission.matrix, [[0.6, 0.4], [0.25, 0.75]])
    assert smoothed.states == ("rain", "dry") and smoothed.emission.symbols == ("U", "-")


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="needs its state"):
        fit_supervised(umbrella(), ["rain"], "UU")
    with pytest.raises(ValueError, match="'wet' at position 0"):
        fit_supervised(umbrella(), ["wet"], "U")
    with pytest.raises(ValueError, match="tol"):
        baum_welch(umbrella(), "UU", tol=np.nan)
