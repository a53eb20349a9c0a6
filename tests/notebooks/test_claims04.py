"""What the prose of lesson 04 says, against the library and the explorers."""

import re

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from course.examples.chains import rich_and_poor, ring, weather
from course.explore import lesson04 as explore
from course.markov import RULES, MarkovChain, acceptance_probabilities, metropolize

PI, Q = [0.2, 0.4, 0.4], [[0.52, 0.48, 0], [0.4, 0.1, 0.5], [0, 0.4, 0.6]]


def test_balance_is_sufficient_but_not_necessary():
    assert rich_and_poor().is_reversible
    assert_allclose(1000 * (weather().flows() - weather().flows().T)[[0, 1, 2], [1, 2, 0]], 40)
    assert_allclose(ring(6, 0.75, 0.05).stationary_distribution(), 1 / 6)
    current = explore.current()
    for net in current.controls["net"].values:
        text = current.set(net=net).readout
        assert "(0.40, 0.40, 0.20)" in text
        assert ("holds" in text) == (net == 0)


def test_scaling_a_pair_up():
    trim = explore.trim()
    assert (
        "α(i, j) = 0.1 and α(j, i) = 0.2; accepted flows 0.02 and 0.02" in trim.set(scale=1).readout
    )
    assert re.search(r"= 0.5 and α\(j, i\) = 1;.*Metropolis-Hastings", trim.set(scale=5).readout)
    assert "Out of balance" in trim.set(scale=5.5).readout


def test_the_best_scale_of_every_pair_is_on_the_slider():
    controls = explore.trim().controls
    for larger in controls["forward"].values + controls["back"].values:
        assert np.isclose(controls["scale"].values, 1 / larger).any()


def test_the_row_of_state_2():
    assert_allclose(acceptance_probabilities(PI, Q)[1, [0, 2]], [0.6, 0.8])
    assert_allclose(metropolize(PI, Q).transition, [Q[0], [0.24, 0.36, 0.4], Q[2]])


def test_the_traffic_after_each_repair():
    repair = explore.repair()
    assert "<b>320 do" in repair.set().readout
    assert "<b>34 do" in repair.set(rule="plain").readout
    text = repair.set(rule="metropolis-hastings", sunny=4, cloudy=4, rainy=2).readout
    assert "520 propose to move and <b>400 do" in text


def test_what_the_other_rules_cost():
    plain, barker, best = (metropolize(PI, Q, r).asymptotic_variance([1, 0, 0]) for r in RULES)
    assert 1.8 < barker / best < 2
    assert round(plain / best) == 8


def test_barker_wins_the_race_only_on_the_flat_and_never_on_variance():
    race = explore.race()
    for landscape in race.controls["landscape"].values:
        text = race.set(landscape=landscape).readout.replace(",", "")
        gaps = [float(gap) for gap in re.findall(r"gap (\S+)", text)]
        variances = [float(v) for v in re.findall(r"variance (\d+)", text)]
        assert variances == sorted(variances, reverse=True)
        if landscape == "nearly flat":
            assert gaps[1] / gaps[2] == pytest.approx(10, rel=0.05)
            assert variances[1] / variances[2] == pytest.approx(2, rel=0.1)
        else:
            assert gaps == sorted(gaps)


def test_the_karate_club():
    links = nx.to_numpy_array(nx.karate_club_graph(), weight=None)
    friends = links.sum(axis=1)
    assert (len(links), links.sum() / 2, round(friends.mean(), 2)) == (34, 78, 4.59)
    assert friends @ friends == 1212
    walk = MarkovChain(links / friends[:, None])
    assert_allclose(walk.stationary_distribution(), friends / friends.sum())
    assert walk.stationary_distribution() @ friends / friends.mean() == pytest.approx(1.7, abs=0.01)
    alpha = acceptance_probabilities(np.ones(34), walk.transition)
    assert_allclose(alpha * links, np.minimum(1, friends[:, None] / friends) * links)
