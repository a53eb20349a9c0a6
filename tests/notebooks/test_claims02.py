"""What lesson 02 says in prose, where no output beside it shows the number."""

import re

import numpy as np
import pytest
from scipy import stats

from course.explore import lesson02 as explore
from course.sampling import accept_reject, effective_size, find_envelope


@pytest.mark.parametrize(
    ("log_target", "proposal", "k", "area"),
    [
        (lambda x: -(x**2) / 2, stats.cauchy(), 3.811, np.sqrt(2 * np.pi)),
        (lambda x: 2 * np.log(np.maximum(x, 0)) - x, stats.expon(scale=3), 3.654, 2),
    ],
)
def test_k_by_calculus_and_the_acceptance_rate_that_follows(log_target, proposal, k, area):
    assert find_envelope(log_target, proposal, rng=0).k == pytest.approx(k, abs=1e-3)
    run = accept_reject(log_target, proposal, 20_000, rng=0)
    assert run.acceptance_rate == pytest.approx(area / k, abs=0.01)


def test_the_best_centre_is_just_past_the_threshold():
    explorer = explore.rare_tail()
    errors = {
        centre: int(re.search(r"<b>(\d+)%", explorer.set(centre=centre).readout)[1])
        for centre in (0.0, 3.0, 4.25, 5.5, 8.0)
    }
    assert min(errors.values()) == errors[4.25] == 7
    assert min(errors[0], errors[8]) > 300


def test_effective_sizes_worked_by_hand():
    assert effective_size(np.log([7, 1, 1, 1])) == pytest.approx(100 / 52)
