"""Explorers for lesson 13, approximate inference."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from course._types import Array
from course.bayesnet import (
    BayesNet,
    Bounds,
    Node,
    Posterior,
    best_first_search,
    blanket_conditional,
    forward_sample,
    gibbs_chains,
    probability_of_evidence,
    variable_elimination,
    weighted_sample,
)
from course.bayesnet.gibbs import Blocks
from course.examples.networks import asia, coal, coal_regions
from course.explore import Choice, Explorer, Reseed, Slider, Steps, Toggle, logarithmic, panels
from course.plots import ACCEPTED, ESTIMATE, MUTED, PROPOSAL, SERIES, TARGET
from course.plots.graphs import Overlay
from course.plots.networks import draw_network
from course.sampling import effective_size, sample_discrete

__all__ = ["closing_bounds", "race", "trap", "walk"]
_EXACT: dict[str, Any] = {"color": TARGET, "linestyle": "--", "linewidth": 1.2, "label": "exact"}
_BUDGET, _RACE_CHAINS = 3000, 30
_SIGNS = {"xray": "yes", "dysp": "yes"}


def _jobless(n_regions: int) -> tuple[BayesNet, dict[str, str]]:
    return coal_regions(n_regions), {f"R{i}": "rises" for i in range(1, n_regions + 1)}


@lru_cache(maxsize=32)
def _race_runs(n_regions: int, seed: int) -> list[tuple[Array, Array]]:
    """For each method, whether region 1's price rose in each sample, and that sample's weight."""
    net, evidence = _jobless(n_regions)
    rng = np.random.default_rng(seed)
    free = forward_sample(net, _BUDGET, rng)
    kept = np.all([free[name] == state for name, state in evidence.items()], axis=0)
    clamped, log_weights = weighted_sample(net, evidence, _BUDGET, rng)
    chains = gibbs_chains(net, evidence, _BUDGET // _RACE_CHAINS, _RACE_CHAINS, "single", rng=rng)
    after_burn_in = np.arange(_BUDGET) >= 5 * _RACE_CHAINS
    runs = [
        (free["C1"], kept),
        (clamped["C1"], np.exp(log_weights)),
        (chains["C1"].T, after_burn_in),
    ]
    return [(np.ravel(states == "rises"), weights.astype(float)) for states, weights in runs]


def race() -> Explorer:
    """Which sampler survives as the evidence grows rare?"""
    names = ["rejection", "weighting", "Gibbs"]
    colours = [PROPOSAL, ESTIMATE, SERIES[1]]
    figure, (history, shares) = panels(1, 2, width_ratios=[1.5, 1])
    lines = [history.plot([], [], color=c, label=name)[0] for name, c in zip(names, colours)]
    truth = history.axhline(0.5, **_EXACT)
    history.set(xscale="log", xlim=(10, _BUDGET), ylim=(-0.03, 1.03))
    history.set(xlabel="samples drawn", ylabel="Pr(price rose in region 1)")
    curves = [shares.plot([], [], color=colour)[0] for colour in colours]
    shares.set(xlim=(0, 100), ylim=(0, 102))
    shares.set(xlabel="% of samples, heaviest first", ylabel="% of the total weight")
    figure.legend(loc="outside upper center", ncols=4)

    def draw(regions: int, n: int, seed: int) -> str:
        net, evidence = _jobless(regions)
        exact = variable_elimination(net, "C1", evidence)["rises"]
        truth.set_ydata([exact] * 2)
        sizes = np.unique(np.geomspace(1, n, 150).round().astype(int))
        results = []
        for name, line, curve, (rose, w) in zip(names, lines, curves, _race_runs(regions, seed)):
            totals, hits = w.cumsum()[sizes - 1], (w * rose).cumsum()[sizes - 1]
            line.set_data(sizes[totals > 0], hits[totals > 0] / totals[totals > 0])
            if not totals[-1]:
                curve.set_data([], [])
                results.append(f"{name} has nothing yet")
                continue
            heaviest = np.sort(w[:n])[::-1].cumsum()[sizes - 1]
            curve.set_data(np.r_[0, 100 * sizes / n], np.r_[0, 100 * heaviest / totals[-1]])
            worth = (
                ""
                if name == "Gibbs"
                else f" (worth {effective_size(np.log(w[:n][w[:n] > 0])):,.0f})"
            )
            results.append(f"{name} <b>{hits[-1] / totals[-1]:.3f}</b>{worth}")
        chance = probability_of_evidence(net, evidence)
        return f"Pr(evidence) = {chance:.2g}. Exact <b>{exact:.3f}</b>; " + "; ".join(results) + "."

    controls = {
        "regions": Slider("Regions", range(1, 21), 3),
        "n": Steps("Samples", logarithmic(10, _BUDGET, 15), _BUDGET),
        "seed": Reseed(),
    }
    return Explorer("the race", figure, [*lines, truth, *curves], draw, controls)


_TURNS, _UPDATES = "YHCE", 400


@lru_cache(maxsize=8)
def _walk(seed: int) -> list[tuple[dict[str, str], Posterior]]:
    """The state after each update, with the conditional that it was drawn from."""
    net, rng = coal(), np.random.default_rng(seed)
    state = {"Y": "rises", "H": "no", "C": "stable", "E": "stable", "R": "rises"}
    steps = []
    for name in _TURNS * (_UPDATES // len(_TURNS)):
        conditional = _coal_conditional(name, tuple(state.items()))
        state = state | {
            name: net.states[name][int(sample_discrete(conditional.probabilities, rng=rng))]
        }
        steps.append((state, conditional))
    return steps


@cache
def _coal_conditional(name: str, state: tuple[tuple[str, str], ...]) -> Posterior:
    return blanket_conditional(coal(), name, dict(state))


def walk() -> Explorer:
    """What does one Gibbs update look at, and where do many lead?"""
    net = coal()
    figure, (graph, history) = panels(1, 2, width_ratios=[1, 1.6])
    (estimate,) = history.plot([], [], color=ESTIMATE, label="share so far")
    (marks,) = history.plot([], [], "|", color=MUTED, markersize=7)
    history.axhline(17 / 31, **_EXACT)
    history.set(xlim=(0, _UPDATES // 4 + 1), ylim=(-0.06, 1.06))
    history.set(xlabel="sweep", ylabel="output fell (1) or rose (0)")
    key = [
        Patch(color=ACCEPTED, alpha=0.35, label="“rises” or “yes”"),
        Patch(facecolor="none", edgecolor=PROPOSAL, linewidth=2.5, label="being redrawn"),
    ]
    figure.legend(handles=[*key, estimate, history.lines[-1]], loc="outside upper center", ncols=4)
    drawing = draw_network(net, labels={"R": "R (fixed)"}, ax=graph)
    overlay = Overlay(drawing)
    (ring,) = graph.plot([], [], color=PROPOSAL, linewidth=3.5, zorder=6, clip_on=False)

    def draw(update: int, seed: int) -> str:
        steps = _walk(seed)[:update]
        state, conditional = steps[-1]
        name = conditional.variable
        in_play = [(a, b) for a, b in net.edges if b == name or b in net.children[name]]
        risen = [v for v in net if state[v] == net.states[v][0]]
        overlay.show(dict.fromkeys(risen, ACCEPTED), dict.fromkeys(in_play, PROPOSAL))
        ring.set_data(np.transpose(drawing.nodes[name].get_xy()))
        fell = np.array([s["Y"] == "falls" for s, _ in steps[:: len(_TURNS)]])
        sweeps = np.arange(1, len(fell) + 1)
        marks.set_data(sweeps, fell)
        estimate.set_data(sweeps, fell.cumsum() / sweeps)
        blanket = ", ".join(
            f"{v} = {state[v]}" for v in net if v != name and v in np.ravel(in_play)
        )
        chances = ", ".join(f"{s} {p:.3f}" for s, p in conditional.items())
        return (
            f"<b>{name}</b> sees {blanket}. Its conditional: <b>{chances}</b>. "
            f"Drawn: <b>{state[name]}</b>. Output fell in {fell.sum()} of {len(fell)} sweeps."
        )

    controls = {"update": Steps("Update", range(1, _UPDATES + 1), 83, 400), "seed": Reseed()}
    return Explorer(
        "a Gibbs walk", figure, [*overlay.artists, ring, marks, estimate], draw, controls
    )


def _leaky_asia(leak: float) -> BayesNet:
    """Asia, with an ``either`` that is wrong with probability ``leak``."""
    return BayesNet(
        Node(n.name, n.states, n.parents, abs(n.table - leak)) if n.name == "either" else n
        for n in asia().nodes
    )


def trap() -> Explorer:
    """Does a little noise free a chain that a deterministic node has trapped?"""
    n_sweeps, per_start = 150, 4
    figure, (strip, history) = panels(1, 2)
    stays = PolyCollection([], facecolor=ACCEPTED, linewidth=0)
    strip.add_collection(stays)
    strip.set(xlim=(0, n_sweeps), ylim=(2 * per_start + 0.6, 0.4), xlabel="sweep", ylabel="chain")
    strip.set_title("green: either = yes")
    starts = {"no": ("started healthy", ESTIMATE), "yes": ("started ill", SERIES[1])}
    lines = [history.plot([], [], color=c, label=label)[0] for label, c in starts.values()]
    truth = history.axhline(0.5, **_EXACT)
    history.set(xlim=(0, n_sweeps), ylim=(-0.03, 1.03), xlabel="sweep")
    history.set_ylabel("estimate of Pr(lung cancer)")
    figure.legend(loc="outside upper right", ncols=3)
    sweeps = np.arange(1, n_sweeps + 1)

    def draw(leak: float, blocked: bool, seed: int) -> str:
        net, rng = _leaky_asia(leak), np.random.default_rng(seed)
        kind: Blocks = "auto" if blocked else "single"
        runs = [
            gibbs_chains(net, _SIGNS, n_sweeps, per_start, kind, dict.fromkeys(net, state), rng)
            for state in starts
        ]
        shares = [(run["lung"] == "yes").mean(axis=0).cumsum() / sweeps for run in runs]
        for line, share in zip(lines, shares):
            line.set_data(sweeps, share)
        every = np.vstack([run["either"] == "yes" for run in runs]).astype(int)
        chain, edge = np.nonzero(np.diff(every, prepend=0, append=0))
        across = edge.reshape(-1, 2)[:, [0, 1, 1, 0]]
        stays.set_verts(np.dstack([across, chain[::2, None] + [0.6, 0.6, 1.4, 1.4]]).tolist())
        exact = variable_elimination(net, "lung", _SIGNS)["yes"]
        truth.set_ydata([exact] * 2)
        return (
            f"The chains change “either” <b>{np.count_nonzero(np.diff(every))}</b> "
            f"times. The two groups estimate <b>{shares[0][-1]:.2f}</b> and "
            f"<b>{shares[1][-1]:.2f}</b>; the exact answer is <b>{exact:.2f}</b>."
        )

    controls = {
        "leak": Slider(
            "Chance that “either” is wrong", [0, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1]
        ),
        "blocked": Toggle("Redraw tied nodes together"),
        "seed": Reseed(),
    }
    return Explorer("the trap", figure, [stays, *lines, truth], draw, controls)


def _machine(chance: float) -> BayesNet:
    """Nine parts that each fail with this chance; each failure stops the machine with 0.8."""
    parts = [Node(f"P{i}", ["works", "fails"], [], [1 - chance, chance]) for i in range(1, 10)]
    runs = 0.99 * 0.2 ** np.indices([2] * 9).sum(axis=0)
    table = np.stack([1 - runs, runs], axis=-1)
    return BayesNet([*parts, Node("stops", ["yes", "no"], [part.name for part in parts], table)])


_SEARCHES = {
    "Asia: lung cancer, given both signs": lambda: (asia(), _SIGNS, "lung", "yes"),
    "coal: output fell": lambda: (coal(), {"R": "rises"}, "Y", "falls"),
    "nine parts that rarely fail": lambda: (_machine(0.02), {"stops": "yes"}, "P1", "fails"),
    "nine parts that often fail": lambda: (_machine(0.4), {"stops": "yes"}, "P1", "fails"),
}


@cache
def _search(problem: str) -> tuple[Bounds, Array, Array]:
    """The whole search, one state's bounds at each check, and each world's share of Pr(e)."""
    net, evidence, query, state = _SEARCHES[problem]()
    bounds = best_first_search(net, query, evidence)
    masses = np.array([p for _, p in bounds.worlds])
    return bounds, bounds.history[:, net.states[query].index(state)], masses / masses.sum()


def closing_bounds() -> Explorer:
    """How much of the search is needed before the bounds say something?"""
    figure, (history, ranking) = panels(1, 2)
    band = PolyCollection([], facecolor=ESTIMATE, alpha=0.3, label="between the bounds")
    history.add_collection(band)
    truth = history.axhline(0.5, **_EXACT)
    history.set(xlim=(0, 100), ylim=(0, 1), xlabel="% of the whole search", ylabel="probability")
    (worlds,) = ranking.plot([], [], ".-", color=MUTED, linewidth=1, markersize=4)
    ranking.set(xlim=(0, 101), ylim=(0, 102))
    ranking.set(xlabel="% of worlds, likeliest first", ylabel="% of the posterior")
    figure.legend(loc="outside upper center", ncols=2)

    def steps(problem: str) -> list[int]:
        return _search(problem)[0].steps.tolist()

    def draw(problem: str, step: int) -> str:
        bounds, history_of_state, shares = _search(problem)
        done = bounds.steps <= step
        across = np.repeat(100 * np.r_[0, bounds.steps[done]] / bounds.steps[-1], 2)[1:]
        lower, upper = np.repeat(np.vstack([[0, 1], history_of_state[done]]), 2, axis=0)[:-1].T
        band.set_verts([np.r_[np.c_[across, lower], np.c_[across, upper][::-1]]])
        truth.set_ydata([history_of_state[-1, 0]] * 2)
        worlds.set_data(np.linspace(0, 100, len(shares) + 1), 100 * np.r_[0, shares.cumsum()])
        few = len(shares) // 4
        return (
            f"After {step:,} of {bounds.steps[-1]:,} steps the answer is certainly between "
            f"<b>{lower[-1]:.3f}</b> and <b>{upper[-1]:.3f}</b>. The likeliest quarter of the "
            f"{len(shares):,} possible worlds holds {shares[:few].sum():.2%} of the posterior."
        )

    controls = {
        "problem": Choice("Question", list(_SEARCHES)),
        "step": Steps("Steps taken", steps, 50),
    }
    return Explorer("the bounds close", figure, [band, truth, worlds], draw, controls)
