"""What lesson 06 says in prose, where no output beside it shows the number."""

import re

import numpy as np
import pytest
from scipy.special import gammaln, softmax

from course.examples import ising
from course.examples.coal_mining import ChangePoint, disasters
from course.explore import lesson06 as explore
from course.mcmc import ess, gibbs, metropolis_hastings

TABLE = np.array([[0.1, 0.2, 0.3], [0.2, 0.1, 0.1]])
COUNTS = disasters()[1]


def bold_numbers(explorer, **settings):
    explorer.arrange(**settings)
    return [float(text) for text in re.findall(r"<b>([-+\d.]+)", explorer.readout)]


def test_a_conditional_proposal_is_accepted_with_probability_one():
    def redraw_y(points, rng):
        x, y = points[0]
        row = TABLE[x] / TABLE[x].sum()
        new = rng.choice(3, p=row)
        return np.array([[x, new]]), np.log(row[y] / row[new])

    run = metropolis_hastings(
        lambda s: np.log(TABLE[tuple(s)]), [0, 0], 100, redraw_y, burn_in=0, record=True, rng=0
    )
    assert run.stats["alpha"] == pytest.approx(1)


def test_only_the_random_scan_keeps_detailed_balance():
    def redraw(weights, rng):
        return (rng.random((len(weights), 1)) > weights.cumsum(1) / weights.sum(1)[:, None]).sum(1)

    conditionals = [
        lambda s, rng: redraw(TABLE.T[s[:, 1]], rng),
        lambda s, rng: redraw(TABLE[s[:, 0]], rng),
    ]
    for scan, net_flow in [("systematic", 0.0375 - 0.1 / 6), ("random", 0)]:
        run = gibbs(conditionals, [0, 0], 1500, scan, True, n_chains=50, burn_in=20, rng=0)
        state = run.draws @ [3, 1]
        flows = np.bincount((6 * state[:, :-1] + state[:, 1:]).ravel()).reshape(6, 6) / state.size
        assert flows.sum(axis=1) == pytest.approx(TABLE.ravel(), abs=0.01)
        assert flows[2, 0] - flows[0, 2] == pytest.approx(net_flow, abs=0.004)


def test_the_zigzag_costs_what_the_formula_says():
    conditionals = [lambda s, rng, j=j: rng.normal(0.8 * s[:, j], 0.6) for j in (1, 0)]
    x = gibbs(conditionals, [0, 0], 2000, vectorized=True, n_chains=50, burn_in=50, rng=0).draws
    assert 100_000 / ess(x) == pytest.approx([4.6, 4.6], rel=0.08)


def test_the_walk_on_a_narrow_ridge():
    explorer = explore.zigzag().set(n=200, r=0.99)
    for step_size, share in [(1.0, 0.1), (0.2, 0.5)]:
        accepted = bold_numbers(explorer, step_size=step_size)[-1]
        assert accepted / 200 == pytest.approx(share, abs=0.05)


def test_the_change_point_examples():
    assert ChangePoint(COUNTS).rate_conditional(0, 40) == (126, 41)
    assert ChangePoint([4, 2, 0]).change_conditional([3, 1]) == pytest.approx([0.451, 0.549], 1e-3)
    explorer = explore.change_point()
    found = [bold_numbers(explorer, n=2, seed=seed)[1] for seed in range(8)]
    assert all(1885 <= year <= 1897 for year in found)


def test_the_early_rate_under_a_log_normal_prior():
    m, total, rate = np.arange(1, 112)[:, None], COUNTS.cumsum()[:-1, None], np.linspace(1, 7, 500)
    early = (total - 1) * np.log(rate) - m * rate - np.log(rate) ** 2 / 2
    late = gammaln(192 - total) - (192 - total) * np.log(113 - m)
    assert (softmax(early + late) * rate).sum() == pytest.approx(3.09, abs=0.005)


def test_the_cold_magnet_remembers_its_start_and_the_hot_one_does_not():
    explorer = explore.magnet()

    def mean_spin(temperature, share_up):
        return bold_numbers(explorer, n=300, temperature=temperature, share_up=share_up)[0]

    assert mean_spin(2.0, 1.0) == pytest.approx(ising.spontaneous_magnetisation(2), abs=0.03)
    assert abs(mean_spin(2.0, 0.5)) < 0.7
    assert abs(mean_spin(4.0, 1.0)) < 0.1


def test_a_vote_beats_one_draw_unless_the_prior_is_weak():
    explorer = explore.denoising()
    copy, one, vote = bold_numbers(explorer)
    assert vote < one < copy and vote == pytest.approx(3, abs=0.5)
    copy, _, vote = bold_numbers(explorer, n=60, temperature=10.0)
    assert vote == pytest.approx(copy, abs=0.5)
