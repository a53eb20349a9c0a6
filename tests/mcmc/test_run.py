import numpy as np
import pytest

from course.examples.targets import banana, correlated
from course.mcmc import RandomWalk, ess, gibbs, hmc, metropolis_hastings, parallel_tempering

TARGET = correlated(0.5)
SAMPLERS = {
    "adaptive": lambda n, **k: metropolis_hastings(TARGET.log_density, [0, 0], n, **k),
    "fixed": lambda n, **k: metropolis_hastings(TARGET.log_density, [0, 0], n, RandomWalk(), **k),
    "gibbs": lambda n, **k: gibbs([lambda x, rng: rng.normal()] * 2, [0, 0], n, **k),
    "hmc": lambda n, **k: hmc(TARGET.log_density, TARGET.gradient, [0, 0], n, **k),
    "tempering": lambda n, **k: parallel_tempering(TARGET.log_density, [0, 0], n, [1, 4], **k),
}
each_sampler = pytest.mark.parametrize("sample", SAMPLERS.values(), ids=SAMPLERS)


@each_sampler
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_arviz_takes_a_run_as_it_is(sample):
    az = pytest.importorskip("arviz")
    run = sample(300, burn_in=100, n_chains=3, rng=0)
    np.testing.assert_allclose(az.ess(run)["x"], ess(run), rtol=0.02)
    means = az.summary(run, kind="stats", round_to="none")["mean"]
    np.testing.assert_allclose(means, run.draws.mean(axis=(0, 1)))


@each_sampler
def test_progress_rises_to_a_constant_total(sample):
    calls = []
    sample(30, n_chains=2, progress=lambda *call: calls.append(call), rng=0)
    done, totals = np.array(calls).T
    assert (np.diff(done) > 0).all()
    assert (totals == done[-1]).all()


@each_sampler
@pytest.mark.parametrize("n_draws", [1, 3, 50])
def test_a_run_shows_itself_and_names_stay_text(sample, n_draws):
    run = sample(n_draws, burn_in=20, names=["<b>", "rate"], rng=0)
    assert f"1 chain of {n_draws} draws after a burn-in of 20" in repr(run)
    assert "<b>" not in run._repr_html_()
    assert ("&lt;b&gt;" in run._repr_html_()) == (n_draws == 50)


@each_sampler
def test_a_longer_run_begins_with_the_shorter(sample):
    short, long = (sample(n, burn_in=20, rng=0) for n in (100, 300))
    assert (long.draws[:, :100] == short.draws).all()
    assert (short.last == short.draws[:, -1]).all()


def test_burn_in_is_the_start_of_the_same_chain():
    whole, tail = (
        SAMPLERS["fixed"](600, burn_in=0, rng=0),
        SAMPLERS["fixed"](300, burn_in=300, rng=0),
    )
    assert (whole.path[:, 300:] == tail.path).all()


def test_a_stuck_run_says_so():
    run = metropolis_hastings(banana().log_density, [0.1, 0], 500, RandomWalk(1e6), rng=0)
    assert run.acceptance_rate == 0
    assert "Stuck" in repr(run)
