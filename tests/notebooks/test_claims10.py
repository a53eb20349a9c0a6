"""What lesson 10 says in prose, where no output beside it shows the number."""

import itertools
import math
import re

import numpy as np
import pytest

from course.bayesnet import (
    BayesNet,
    Factor,
    MarkovNetwork,
    Node,
    all_paths,
    d_separated,
    variable_elimination,
)
from course.examples.chains import seattle_precipitation, seattle_wet_days
from course.examples.networks import coal, seven_nodes
from course.explore import lesson10 as explore


def bold(explorer):
    return re.findall(r"<b>(.*?)</b>", explorer.readout)


def test_the_coal_numbers():
    net = coal()
    world = {"Y": "falls", "H": "no", "C": "rises", "E": "rises", "R": "rises"}
    assert net.joint_probability(world) == pytest.approx(0.0512)
    assert variable_elimination(net, "C", {"R": "rises"})["rises"] == pytest.approx(0.719, abs=5e-4)
    assert net["C"].table[..., 1].tolist() == [[0.6, 0.7], [pytest.approx(0.3), 0.6]]
    assert sum(node.table[..., 0].size for node in net.nodes) == 10


@pytest.mark.parametrize(
    ("x", "y", "given", "separated"),
    [
        (1, 2, [], True),
        (1, 2, [7], False),
        (1, 2, [3], False),
        (4, 5, [], False),
        (4, 5, [6], True),
        (1, 4, [6], True),
        (1, 5, [6], True),
        (1, 5, [6, 3], False),
        (1, 5, [6, 3, 7], True),
        (2, 4, [], True),
        (2, 4, [7], False),
        (2, 4, [3], False),
        (2, 4, [3, 7, 6], True),
    ],
)
def test_the_table_of_verdicts_agrees_with_the_sums(x, y, given, separated):
    net, x, y, evidence = seven_nodes(), f"x{x}", f"x{y}", {f"x{i}": "on" for i in given}
    on, off = (variable_elimination(net, y, evidence | {x: s})["on"] for s in net.states[x])
    assert d_separated(net, x, y, evidence) == separated == (abs(on - off) < 1e-12)


def test_each_pair_has_at_most_two_paths():
    net = seven_nodes()
    assert max(len(list(all_paths(net, *pair))) for pair in itertools.combinations(net, 2)) == 2


def test_a_heat_wave_alone_moves_all_but_output():
    assert bold(explore.beliefs().set(R="unknown", H="yes")) == ["Y"]


def test_explaining_away_and_its_opposite():
    explorer = explore.explaining_away().set()
    assert bold(explorer) == ["0.774", "0.529"]
    assert "more likely" in explorer.set(neither=0.05, one=0.05, both=0.9).readout
    assert "more likely" in explorer.set(neither=0.3, one=0.4, both=0.7).readout
    assert "nothing more" in explorer.set(neither=0.2, one=0.4, both=0.8).readout


def test_the_rest_of_the_coal_story():
    tables = [coal()[name].table[..., 0].tolist() for name in "YHER"]
    assert tables == [0.5, 0.2, [0.8, 0.1], [0.4, 0.1]]


@pytest.mark.parametrize("beyond", [{}, {"E": "rises", "R": "stable"}])
def test_the_heat_wave_given_its_blanket(beyond):
    heat = variable_elimination(coal(), "H", {"Y": "falls", "C": "rises"} | beyond)
    assert heat["yes"] == pytest.approx(0.14 / 0.46)


def test_the_car():
    fails = np.array([[1, 0.9], [0.8, 0.01]])
    causes = [Node("flat", [1, 0], [], [0.1, 0.9]), Node("empty", [1, 0], [], [0.2, 0.8])]
    net = BayesNet(
        [*causes, Node("fails", [1, 0], ["flat", "empty"], np.dstack([fails, 1 - fails]))]
    )
    found = [variable_elimination(net, "flat", {"fails": 1} | e)[1] for e in ({}, {"empty": 1})]
    assert found == pytest.approx([0.378, 0.122], abs=5e-4)


def test_opposite_corners_of_the_ring_are_independent_given_the_others():
    pairs = ["AB", "BC", "CD", "DA"]
    ring = MarkovNetwork(Factor({a: [0, 1], b: [0, 1]}, [[3, 1], [1, 3]]) for a, b in pairs)
    given = [variable_elimination(ring, "B", {"A": 0, "C": 0, "D": d})[0] for d in (0, 1)]
    assert given[0] == pytest.approx(given[1])
    scores = math.prod(ring.factors[1:], start=ring.factors[0]).values
    assert (scores.sum(), scores[0, 0, 0, 0] + scores[1, 1, 1, 1]) == (272, 162)


def test_after_a_dry_day_rain_is_about_twice_as_likely_if_the_day_before_was_wet():
    wet = seattle_wet_days()
    dry, rainy = (wet[2:][(wet[1:-1] == 0) & (wet[:-2] == before)].mean() for before in (0, 1))
    assert 1.7 < rainy / dry < 2.4


@pytest.mark.parametrize("months", [[3, 4, 5, 6, 7, 8], [9, 10, 11, 0, 1, 2]])
def test_the_season_does_not_close_the_gap(months):
    wet, month = seattle_wet_days(), seattle_precipitation()[0].astype("datetime64[M]").astype(int)
    chosen = np.isin(month[2:] % 12, months) & (wet[1:-1] == 0)
    dry, rainy = (wet[2:][chosen & (wet[:-2] == before)] for before in (0, 1))
    gap = rainy.mean() - dry.mean()
    assert gap == pytest.approx(0.2, abs=0.03)
    assert gap > 3 * np.sqrt(dry.var() / len(dry) + rainy.var() / len(rainy))
