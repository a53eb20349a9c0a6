"""What the prose of lesson 03 says, against the library and the explorers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from course.examples.chains import rich_and_poor, seattle_precipitation, seattle_wet_days, weather
from course.explore import lesson03 as explore
from course.markov import MarkovChain, fit_chain


def test_the_weather():
    chain = weather()
    assert_allclose(chain.transition[0], [0.5, 0.4, 0.1])
    assert chain.distribution_after([1, 0, 0], 2)[2] == pytest.approx(0.17)
    assert_allclose(np.linalg.matrix_power(chain.transition, 6), [[0.4, 0.4, 0.2]] * 3, atol=5e-4)


@pytest.mark.parametrize("rich", [0, 5000, 40_000])
def test_the_town_ends_alike_from_any_start(rich):
    town = rich_and_poor()
    heads = town.distribution_after([rich, 40_000 - rich], 100)
    assert heads.round().tolist() == [26_667, 13_333]
    assert town.flows(heads)[[0, 1], [1, 0]].round().tolist() == [1067, 1067]


def test_the_towns_first_year_and_its_memory():
    town = rich_and_poor()
    assert_allclose(town.distribution_after([5000, 35_000], 1), [7600, 32_400])
    assert_allclose(town.transition @ [5000, 35_000], [6200, 32_600])
    assert town.spectral_gap == pytest.approx(0.12)
    assert town.asymptotic_variance([1, 0]) == pytest.approx(2 / 9 * 1.88 / 0.12)
    assert_allclose([1, -1] @ town.transition, [0.88, -0.88])
    assert town.distribution_after([1, 0], 7)[0] == pytest.approx(2 / 3 + 0.88**7 / 3)
    assert round(2000 * 2 / 9 / town.asymptotic_variance([1, 0]), -1) == 130


def test_the_town_explorer():
    town = explore.town()
    assert "Stationary: 26,667" in town.set(fall=8, rise=16).readout
    assert "<b>5,000 rich" in town.set(fall=100, rise=100, year=60).readout
    assert "<b>20,000 rich" in town.set(rich=20_000, year=59).readout


@pytest.mark.parametrize(
    ("kind", "stay", "verdict"),
    [
        ("a ring", 0, "Irreducible, period 2"),
        ("a ring", 0.1, "Irreducible, period 1"),
        ("a ring with a short cut", 0, "Irreducible, period 1"),
        ("two islands", 0.1, "many stationary"),
        ("two traps", 0.1, "many stationary"),
        ("two traps", 0, "depends on the start"),
        ("two islands", 0, "go round for ever"),
        ("one trap", 0, "Reducible, period 1</b>, with one"),
    ],
)
def test_loops_and_traps(kind, stay, verdict):
    assert verdict in explore.traps().set(kind=kind, stay=stay).readout


def test_the_narrow_door():
    door = explore.bottleneck()
    assert "<b>204</b>" in door.set(door=0.02).readout
    assert "<b>10,000</b>" in door.set(door=0.5).readout
    assert "<b>90,000</b>" in door.set(door=0.9).readout


@pytest.mark.parametrize(
    ("matrix", "classes", "period"),
    [
        ([[0, 1, 0], [0.5, 0, 0.5], [1, 0, 0]], 1, 1),
        ([[0.5, 0.5, 0, 0], [1, 0, 0, 0], [0, 0.5, 0, 0.5], [0, 0, 0, 1]], 2, 1),
        ([[0, 1, 0, 0], [0, 0, 1, 0], [0.5, 0, 0, 0.5], [0, 1, 0, 0]], 1, 3),
        ([[0, 0.5, 0.5], [0, 0.5, 0.5], [0, 1, 0]], 1, 1),
    ],
)
def test_the_four_fates(matrix, classes, period):
    chain = MarkovChain(matrix)
    assert (len(chain.closed_classes), chain.period) == (classes, period)


def test_seattle_has_a_drought_that_one_chain_all_but_rules_out():
    wet, (dates, _) = seattle_wet_days(), seattle_precipitation()
    stays_dry = fit_chain(wet).transition[0, 0]
    assert stays_dry == pytest.approx(0.756, abs=5e-4)
    wet_days = np.flatnonzero(wet)
    spells = np.diff(wet_days) - 1
    assert spells.max() == 48
    assert str(dates[wet_days[spells.argmax()]]).startswith("2012-07")
    assert 205 * stays_dry**47 < 1e-3
    assert np.mean(spells[spells > 0] == 1) > 1.5 * (1 - stays_dry)
