import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from course.montecarlo import (
    Estimate,
    average,
    control_variate,
    estimate_pi,
    integrate,
    running_average,
)

samples = st.lists(st.floats(-1e3, 1e3), min_size=2, max_size=30)


@pytest.mark.parametrize(
    ("estimator", "truth"),
    [
        (lambda rng: estimate_pi(500, rng), np.pi),
        (lambda rng: integrate(lambda x: x[:, 0] * x[:, 1], [1, -1], [2, 3], 500, rng), 6.0),
        (lambda rng: control_variate(np.exp(u := rng.random(500)), u, 0.5), np.e - 1),
    ],
)
def test_intervals_cover_the_truth_as_often_as_they_claim(estimator, truth):
    rng = np.random.default_rng(0)
    intervals = [estimator(rng).interval(0.9) for _ in range(1000)]
    assert np.mean([low < truth < high for low, high in intervals]) == pytest.approx(0.9, abs=0.03)


def test_pi_counts_every_batch_and_reports_progress():
    seen = []
    result = estimate_pi(1e5, rng=1, progress=lambda done, total: seen.append((done, total)))
    assert abs(result.value - np.pi) < 4 * result.standard_error
    assert seen[-1] == (100_000, 100_000)
    assert result == estimate_pi(100_000, rng=1)


@given(samples)
def test_running_average_is_the_average_of_each_prefix(values):
    means, errors = running_average(values)
    for n in range(2, len(values) + 1):
        assert means[n - 1] == pytest.approx(average(values[:n]).value, abs=1e-9)
        assert errors[n - 1] == pytest.approx(stats.sem(values[:n]), abs=1e-6)


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (9.8659e-10, 2.61e-12, "9.866e-10 ± 2.6e-12"),
        (123456.0, 789.0, "1.2346e+05 ± 7.9e+02"),
        (4.0, 0.0, "4 ± 0"),
        (0.0, 0.25, "0.00 ± 0.25"),
    ],
)
def test_an_estimate_shows_the_digits_that_its_error_supports(value, error, text):
    assert str(Estimate(value, error, 10)) == text


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: estimate_pi(0), "at least 2"),
        (lambda: estimate_pi(10.5), "whole number"),
        (lambda: estimate_pi(10**15), "limit"),
        (lambda: average([1, np.nan]), "number 1 is nan"),
        (lambda: average([[1, 2], [3, 4]]), "shape"),
        (lambda: average([1, 2]).interval(95), "between 0 and 1"),
        (lambda: integrate(np.sin, 1, 0, 10), "below upper"),
        (lambda: integrate(np.sin, 0, np.inf, 10), "finite"),
        (lambda: integrate(np.sin, [0, 0], [1], 10), "one length"),
        (lambda: integrate(np.sin, [0, 0], [1, 1], 10), "one value a point"),
        (lambda: control_variate([1, 2, 3], [1, 1, 1], 1), "must vary"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
