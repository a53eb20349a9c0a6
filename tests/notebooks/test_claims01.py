"""What lesson 01 says in prose, where no output beside it shows the number."""

import re

import numpy as np
import pytest
from scipy import special, stats

from course.explore import lesson01 as explore


def bold_numbers(explorer):
    return [float(text) for text in re.findall(r"<b>([\d.e-]+)", explorer.readout)]


def test_random_points_overtake_the_grid_at_four_dimensions():
    explorer = explore.grid_or_random()
    for dim in range(2, 13):
        _, grid_error, random_error = bold_numbers(explorer.set(dim=dim))
        assert (random_error < grid_error) == (dim >= 4)


def test_a_corrected_value_is_worth_about_sixty_plain_ones():
    assert bold_numbers(explore.control_strength().set(c=1.7))[1] == pytest.approx(60, rel=0.1)


@pytest.mark.parametrize(
    ("problem", "n", "low", "high"),
    [
        ("π from darts", 100, 3, 8),
        ("π from darts", 1000, 3, 8),
        ("a rare event (1 in 200)", 100, 56, 66),
        ("a skewed average", 100, 15, 40),
    ],
)
def test_how_many_intervals_miss(problem, n, low, high):
    explorer = explore.hundred_intervals()
    misses = [bold_numbers(explorer.set(problem=problem, n=n, seed=seed))[0] for seed in range(10)]
    assert low < np.mean(misses) < high


@pytest.mark.parametrize("n", [100, 1000])
def test_the_opening_seed_shows_a_typical_number_of_misses(n):
    assert 3 <= bold_numbers(explore.hundred_intervals().set(n=n))[0] <= 7


@pytest.mark.parametrize(("dim", "share"), [(2, 0.79), (5, 0.16), (20, 1 / 40e6)])
def test_the_share_of_its_box_that_a_ball_fills(dim, share):
    volume = np.pi ** (dim / 2) / special.gamma(dim / 2 + 1)
    assert volume / 2**dim == pytest.approx(share, rel=0.03)


def test_a_second_estimate_lands_in_the_first_interval_83_times_in_100():
    assert 2 * stats.norm.cdf(1.96 / np.sqrt(2)) - 1 == pytest.approx(0.83, abs=0.005)
