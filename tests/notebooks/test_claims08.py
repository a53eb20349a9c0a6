"""What lesson 08 says in prose, where no output beside it shows the number."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from course.examples import chains, hidden
from course.explore import lesson08 as explore
from course.hmm import HMM, Gaussian

WEATHER = hidden.weather()
THREE_DAYS = ["heat", "low pressure", "rainfall"]


def bold_numbers(explorer):
    return [float(text) for text in re.findall(r"<b>([\d.]+)", explorer.readout)]


def test_each_kind_of_weather_mostly_shows_its_own_sign():
    assert WEATHER.states == ("sunny", "cloudy", "rainy")
    assert list(WEATHER.emission.symbols) == THREE_DAYS
    assert WEATHER.emission.matrix.argmax(axis=1).tolist() == [0, 1, 2]
    assert_allclose(WEATHER.transition[0], [0.5, 0.4, 0.1])
    honest = chains.weather().stationary_distribution() @ WEATHER.emission.matrix.diagonal()
    assert 1 - honest == pytest.approx(0.36)


def test_the_three_days_worked_by_hand():
    alpha = np.exp(WEATHER.log_forward(THREE_DAYS))
    by_hand = [[0.42, 0.09, 0.01], [0.0482, 0.129, 0.0192], [0.007048, 0.008762, 0.02298]]
    assert_allclose(alpha, by_hand)
    beta = WEATHER.smooth(THREE_DAYS) * 0.03879 / alpha
    assert_allclose(beta, [[0.072, 0.087, 0.072], [0.15, 0.2, 0.3], [1, 1, 1]])
    assert_allclose(WEATHER.predict(THREE_DAYS), [0.398, 0.352, 0.250], atol=5e-4)
    assert np.exp(WEATHER.viterbi(THREE_DAYS)[1]) == pytest.approx(0.012096)
    assert WEATHER.log_likelihood(THREE_DAYS * 1000) == pytest.approx(-3506, abs=0.5)


def test_the_signs_are_not_a_markov_chain():
    chances = [WEATHER.predict([first, "rainfall"])[2] for first in ("heat", "rainfall")]
    assert_allclose(chances, [0.231, 0.256], atol=5e-4)


def test_ten_paths_are_needed_for_nine_tenths():
    explorer = explore.every_path()
    assert [bold_numbers(explorer.set(rank=rank))[1] for rank in (1, 9, 10)] == [31, 88, 91]


def test_viterbi_leaves_the_leader_of_day_two():
    obs = [0, 1, 0, 2]
    assert WEATHER.log_delta(obs).argmax(axis=1).tolist() == [0, 1, 0, 2]
    assert WEATHER.viterbi(obs)[0].tolist() == ["sunny", "cloudy", "cloudy", "rainy"]
    totals = np.exp(WEATHER.log_forward(obs)).sum(axis=1)
    assert_allclose(totals, [0.52, 0.196, 0.079, 0.014], atol=5e-4)


def test_a_changed_day_reaches_two_days_in_fickle_weather():
    assert bold_numbers(explore.change_one_day().set(persistence=0.0)) == [3, 5]


def test_the_three_readers():
    explorer = explore.three_readers()
    assert bold_numbers(explorer.set()) == [27.0, 14.5, 8.3, 9.7]
    assert re.search("truth 155.*smoother 97, Viterbi 27", explorer.set(noise=2.0).readout)
    assert len(set(bold_numbers(explorer.set(stay=0.5)))) == 1


def test_drifting_noise_is_wrong_one_time_in_three_when_95_per_cent_sure():
    switch = HMM([0.5, 0.5], [[0.95, 0.05], [0.05, 0.95]], Gaussian([0, 1], [0.8, 0.8]))
    rng = np.random.default_rng(1)
    levels, _ = switch.sample(100_000, rng=rng)
    drift = np.convolve(rng.normal(0, 0.8, len(levels)), np.ones(16) / 4, mode="same")
    gamma = switch.smooth(levels + drift)
    sure = abs(gamma.max(axis=1) - 0.95) < 0.02
    assert np.mean(gamma.argmax(axis=1)[sure] != levels[sure]) == pytest.approx(1 / 3, abs=0.05)
