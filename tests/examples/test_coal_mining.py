import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from course.examples.coal_mining import ChangePoint, disasters
from course.mcmc import gibbs, mcse

YEARS, COUNTS = disasters()


def test_the_record_and_its_exact_posterior():
    assert (YEARS[0], YEARS[-1], len(YEARS), COUNTS.sum()) == (1851, 1962, 112, 191)
    exact = ChangePoint(COUNTS).exact_posterior()
    assert YEARS[exact.change.argmax()] == 1891
    assert exact.change.max() == pytest.approx(0.245020, abs=1e-6)
    assert exact.mean[:2] == pytest.approx([3.064235, 0.922368], abs=1e-6)


@pytest.mark.parametrize("vectorized", [False, True])
def test_gibbs_finds_the_exact_posterior(vectorized):
    model = ChangePoint(COUNTS, shape=2, rate=0.5)
    run = gibbs(
        model.conditionals, [1, 1, 50], 800, vectorized=vectorized, n_chains=4, burn_in=50, rng=0
    )
    exact = model.exact_posterior()
    assert (abs(run.draws.mean(axis=(0, 1)) - exact.mean) < 4 * mcse(run.draws)).all()
    assert (run.draws[:, :, 2] == 41).mean() == pytest.approx(exact.change[40], abs=0.03)


@given(st.lists(st.integers(0, 9), min_size=2, max_size=8), st.floats(0.1, 9), st.floats(0.1, 9))
def test_the_change_conditional_is_the_normalised_likelihood(counts, early, late):
    n = len(counts)
    weights = [
        stats.poisson.pmf(counts, [early] * m + [late] * (n - m)).prod() for m in range(1, n)
    ]
    found = ChangePoint(counts).change_conditional([early, late])
    assert found == pytest.approx(weights / np.sum(weights))


def test_bad_input_is_named():
    for counts in ([1], [1, -1], [1, 0.5], [[1, 2], [3, 4]]):
        with pytest.raises(ValueError, match="whole numbers"):
            ChangePoint(counts)
    with pytest.raises(ValueError, match="must be positive"):
        ChangePoint([1, 2], rate=0)
    with pytest.raises(ValueError, match="from 1 to 111"):
        gibbs(ChangePoint(COUNTS).conditionals, [1, 1, 1891], 10)
