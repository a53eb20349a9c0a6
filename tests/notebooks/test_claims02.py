"""What lesson 02 says in prose, where no output beside it shows the number."""

import re

import numpy as np
import pytest
from scipy import stats

from course.explore import lesson02 as explore
from course.sampling import (
    accept_reject,
    cumulative,
    effective_size,
    find_envelope,
    importance_sampling,
    invert_cdf,
)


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


def test_the_die_shows_whole_numbers():
    explorer = explore.through_the_cdf().set(shape="a loaded die")
    for seed in range(4):
        assert re.search(r"x = <b>[1-6]\.0<", explorer.set(seed=seed).readout)


def test_the_best_envelope_keeps_just_over_half():
    explorer = explore.envelope()
    assert "broken" in explorer.set(width=1.0, k=5.4).readout
    assert re.search(r"<b>5[1-6]%.*sound", explorer.set(k=5.6).readout)


def test_the_self_normalised_error_is_the_formula_in_the_text():
    result = importance_sampling(
        np.square, lambda x: -(x**2) / 2, stats.norm(0, 1.5), 5000, self_normalise=True, rng=0
    )
    w = np.exp(result.log_weights)
    error = np.linalg.norm(w * (result.points**2 - result.value)) / w.sum()
    assert result.standard_error == pytest.approx(error, rel=1e-3)


def test_the_rare_event_is_measured_well_with_a_tiny_effective_size():
    result = importance_sampling(
        lambda x: x > 4, stats.norm.logpdf, stats.norm(4), 10_000, self_normalise=False, rng=4
    )
    assert result.effective_size < 50
    assert result.standard_error < 0.03 * result.value


def test_effective_sizes_worked_by_hand():
    assert effective_size(np.log([7, 1, 1, 1])) == pytest.approx(100 / 52)


def test_the_pieces_that_the_lessons_uniforms_pick():
    cdf = cumulative(np.array([0.1, 0.4, 0.2, 0.3]))
    assert invert_cdf(cdf, np.array([0.62, 0.07, 0.48, 0.93])).tolist() == [2, 0, 1, 3]
