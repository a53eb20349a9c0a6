import numpy as np
import pytest
from scipy import stats

from course.sampling import EnvelopeError, accept_reject, find_envelope


def normal(x):
    return -(x**2) / 2


def normal_in_many(x):
    return -(x**2).sum(axis=1) / 2


ROOT = np.sqrt(2 * np.pi)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("log_density", "proposal", "k"),
    [
        (normal, stats.laplace(), 2 * np.exp(0.5)),
        (normal, stats.norm(), ROOT),
        (normal, stats.norm(3, 2), 2 * ROOT * np.exp(1.5)),
        (stats.norm(1e6, 1e-3).logpdf, stats.norm(1e6, 2e-3), 2),
        (stats.norm(0, 1e-3).logpdf, stats.norm(), 1000),
        (stats.beta(2, 5).logpdf, stats.uniform(), 30 * 0.2 * 0.8**4),
        (stats.beta(3, 1).logpdf, stats.uniform(), 3),  # at an edge
        (stats.expon(5).logpdf, stats.cauchy(), 26 * np.pi),  # at a cliff
        (stats.cauchy(0, 2).logpdf, stats.cauchy(), 2),  # at infinity
        (lambda x: np.log(np.cosh(x)) - x**2, stats.norm(), ROOT),  # overflows far out
        (normal_in_many, stats.multivariate_normal(np.zeros(10), 1.44), (1.2 * ROOT) ** 10),
    ],
)
def test_k_matches_calculus(log_density, proposal, k, seed):
    assert find_envelope(log_density, proposal, rng=seed).k == pytest.approx(k, rel=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("log_density", "proposal"),
    [
        (stats.cauchy.logpdf, stats.norm(0, 5)),
        (stats.t(2).logpdf, stats.t(3)),
        (normal, stats.norm(0, 0.99)),
        (normal, stats.norm(0.1)),
        (normal, stats.uniform(-4, 8)),
        (stats.gamma(2).logpdf, stats.expon()),
        (stats.beta(0.5, 0.5).logpdf, stats.uniform()),
        (stats.uniform.logpdf, stats.beta(2, 2)),
        (normal_in_many, stats.multivariate_normal([0, 0], [4, 0.8])),
    ],
)
def test_no_k_exists(log_density, proposal, seed):
    with pytest.raises(EnvelopeError, match="No k exists"):
        accept_reject(log_density, proposal, 10, rng=seed)


def test_a_large_k_does_not_hide_light_tails():
    with pytest.raises(EnvelopeError, match="No k exists"):
        accept_reject(stats.t(10).logpdf, stats.norm(), 10, k=100, rng=0)


@pytest.mark.parametrize("offset", [0, -5000])
def test_samples_follow_the_target_whatever_its_constant(offset):
    run = accept_reject(lambda x: normal(x) + offset, stats.laplace(), 20_000, rng=0)
    assert run.samples.shape == (20_000,)
    assert stats.kstest(run.samples, stats.norm.cdf).pvalue > 0.01
    assert run.acceptance_rate == pytest.approx(np.sqrt(np.pi / 2 / np.e), abs=0.01)


def test_the_record_is_the_darts_under_the_curve():
    q = stats.multivariate_normal([0, 0], 2)
    run = accept_reject(normal_in_many, q, 50, k=4 * np.pi, rng=0)  # exactly the least k
    under = run.uniforms * run.k * q.pdf(run.proposed) < np.exp(normal_in_many(run.proposed))
    assert (under == run.accepted).all()
    assert run.samples.shape == (50, 2)
    assert f"50 of {len(under)}" in repr(run)
    assert "<td>12.57</td>" in run._repr_html_()


def test_a_small_k_is_refused_unless_asked_for_and_then_flattens_the_peak():
    arguments = stats.beta(2, 2).logpdf, stats.uniform(), 20_000, 1.0
    with pytest.raises(EnvelopeError, match="broken: k = 1, but p/q is 1.5"):
        accept_reject(*arguments, rng=0)
    assert accept_reject(*arguments, check_envelope=False, rng=0).samples.var() > 0.055  # not 0.05


def test_a_spike_that_the_search_missed_restarts_the_run():
    def spiked(x):
        return stats.uniform.logpdf(x) + np.log(3) * (abs(x - 0.3) < 2e-5)

    assert find_envelope(spiked, stats.uniform(), rng=0).k == 1
    assert accept_reject(spiked, stats.uniform(), 200_000, rng=0).k == pytest.approx(3, rel=1e-3)


@pytest.mark.parametrize(
    ("log_density", "proposal", "k", "message"),
    [
        (np.log, stats.norm(), None, "Return -inf outside"),
        (lambda x: 0.0, stats.norm(), None, "one number for each point"),
        (normal, stats.poisson(3), None, "rvs and logpdf"),
        (normal, stats.norm(), -1, "positive"),
        (normal, stats.norm(), 1e12, "acceptance rate is about"),
        (lambda x: np.full(len(x), -np.inf), stats.norm(), None, "0 at every point"),
    ],
)
def test_bad_input(log_density, proposal, k, message):
    with pytest.raises(ValueError, match=message):
        accept_reject(log_density, proposal, 100, k, rng=0)
