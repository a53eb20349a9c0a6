"""What lesson 09 says in prose, where no output beside it shows the number."""

import re

import pytest
from numpy.testing import assert_allclose

from course.examples import hidden
from course.explore import lesson09 as explore
from course.hmm import HMM, Gaussian, baum_welch, fit_supervised

QUARTERS, GROWTH = hidden.us_gdp_growth()
GUESS = HMM([0.5, 0.5], [[0.8, 0.2], [0.1, 0.9]], Gaussian([-0.5, 1.0], [0.8, 0.8]))


def bold_numbers(explorer):
    return [float(text) for text in re.findall(r"<b>([-\d.]+)", explorer.readout)]


def test_the_eight_days_counted_by_hand():
    days = [0, 0, 1, 2, 0, 1, 1, 0], [0, 0, 1, 2, 1, 1, 0, 0]
    plain, padded = (fit_supervised(hidden.weather(), *days, pseudocount=c) for c in (0, 1))
    assert_allclose(plain.transition[0], [1 / 3, 2 / 3, 0])
    assert_allclose(plain.emission.matrix[0], [3 / 4, 1 / 4, 0])
    assert_allclose(padded.transition[0], [1 / 3, 1 / 2, 1 / 6])


def test_all_eight_recessions_are_found_and_some_paths_have_none_in_2001():
    model = baum_welch(GUESS, GROWTH).model
    slump = model.smooth(GROWTH)[:, 0]
    assert len(hidden.US_RECESSIONS) == 8
    for peak, trough in hidden.US_RECESSIONS:
        assert slump[(peak < QUARTERS) & (trough >= QUARTERS)].max() > 0.5
    assert model.transition[0, 0] == pytest.approx(0.826, abs=5e-4)
    paths = model.sample_paths(GROWTH, 40, rng=0)
    met = [(paths[:, year == QUARTERS // 1] == 0).any(axis=1).mean() for year in (1974, 2008, 2001)]
    assert met[0] == met[1] == 1 and 0.5 < met[2] < 0.9


def test_the_best_two_states_divide_the_record_in_1984():
    model = baum_welch(GUESS, GROWTH, restarts=10, rng=0).model
    calm = model.smooth(GROWTH)[:, model.emission.sds.argmin()] > 0.5
    assert QUARTERS[calm][0] // 1 == 1984
    assert model.emission.sds.min() < model.emission.sds.max() / 2


def test_what_sliders_can_reach():
    explorer = explore.fit_by_hand()
    assert bold_numbers(explorer.set()) == [-316.1]
    slumps = explorer.set(mean_0=0.0, mean_1=1.0, sd_0=0.9, sd_1=0.7, stay=0.9)
    assert bold_numbers(slumps)[0] > -252
    spreads = explorer.set(mean_0=0.8, mean_1=0.8, sd_0=1.1, sd_1=0.4, stay=0.95)
    assert bold_numbers(spreads)[0] > -240


def test_where_each_start_ends():
    explorer = explore.em_steps().set(updates=40)
    ends = {"slump and growth": -246.7, "wild and calm": -237.8, "exact twins": -260.2}
    for start, end in ends.items():
        assert bold_numbers(explorer.set(start=start))[0] == pytest.approx(end, abs=0.06)
    assert "collapsed" in explorer.set(start="one state on the record quarter").readout
    assert QUARTERS[GROWTH.argmax()] // 1 == 1978
    assert "found by 9 of 20" in explore.many_starts().set(tried=20).readout


def test_separate_draws_shatter_the_slumps():
    explorer = explore.posterior_paths().set(n=40)
    linked, separate = (bold_numbers(explorer.set(separately=s)) for s in (False, True))
    assert_allclose([linked, separate], [[49, 9], [49, 17]], rtol=0.08)
