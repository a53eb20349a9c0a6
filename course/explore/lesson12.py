"""Explorers for lesson 12, message passing."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from course.bayesnet import (
    BayesNet,
    JunctionTree,
    Node,
    Posterior,
    loopy_propagation,
    maximum_cardinality_search,
    minimum_fill_in,
    moral_graph,
    most_probable_explanation,
    polytree_propagation,
    probability_of_evidence,
    triangulate,
    variable_elimination,
)
from course.bayesnet.messages import Message
from course.examples.networks import asia, coal
from course.explore import Choice, Explorer, Slider, Steps, panels
from course.plots import ESTIMATE, TARGET
from course.plots.cliques import (
    CURRENT,
    NEAR,
    EliminationDrawing,
    MessageArrows,
    TreeDrawing,
    draw_junction_tree,
    initials,
)
from course.plots.graphs import OBSERVED
from course.plots.networks import draw_network

__all__ = ["build_a_tree", "clique_messages", "diagnosis", "echoes", "messages_travelling"]

#: Where the lesson and its explorers put the Asia network's nodes, and its cliques. `either` and
#: its neighbours lie round an oval, so that no fill-in edge passes through a node.
ASIA_PLACES = {
    "asia": (0, 3.1),
    "tub": (0.15, 2),
    "smoke": (2.3, 3.1),
    "lung": (1.05, 2.65),
    "bronc": (2.3, 1.4),
    "either": (0, 0.9),
    "xray": (0.6, 0),
    "dysp": (1.8, 0),
}
CLIQUE_PLACES = {
    "AT": (0.05, 0.85),
    "ELT": (0.36, 0.85),
    "BEL": (0.64, 0.5),
    "BLS": (0.92, 0.85),
    "EX": (0.36, 0.15),
    "BDE": (0.92, 0.15),
}


class _Beliefs:
    """A bar for the probability of each variable's first state, and a tick to compare it with."""

    def __init__(self, ax: Axes, net: BayesNet, bar: str, tick: str) -> None:
        self._rows = {name: row for row, name in enumerate(net)}
        self._bars = PolyCollection([], color=ESTIMATE, label=bar)
        ax.add_collection(self._bars)
        (self._ticks,) = ax.plot([], [], "|", color=TARGET, ms=16, mew=2, label=tick, zorder=3)
        ax.set_yticks(range(len(net)), [f"{v} = {states[0]}" for v, states in net.states.items()])
        ax.set(xlim=(0, 1), ylim=(len(net) - 0.4, -0.6), xlabel="probability")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
        self.artists = [self._bars, self._ticks]

    def show(self, bars: Mapping[str, Posterior], ticks: Mapping[str, Posterior]) -> None:
        corners = np.array([[0, -0.3], [1, -0.3], [1, 0.3], [0, 0.3]])
        self._bars.set_verts(
            [corners * [p.probabilities[0], 1] + [0, self._rows[v]] for v, p in bars.items()]
        )
        ends = [p.probabilities[0] for p in ticks.values()]
        self._ticks.set_data(ends, [self._rows[v] for v in ticks])


def _informed(messages: Sequence[Message], n_sent: int) -> set:
    """The nodes that have heard from every neighbour."""
    return {m.receiver for m in messages} - {m.receiver for m in messages[n_sent:]}


def _pass_name(messages: Sequence[Message], n_sent: int) -> str:
    return "Collect" if 2 * n_sent <= len(messages) else "Distribute"


def _by_elimination(net: BayesNet, evidence: Mapping[str, str]) -> dict[str, Posterior]:
    return {v: variable_elimination(net, v, evidence) for v in net if v not in evidence}


def messages_travelling() -> Explorer:
    """When does a node know its posterior, and what has it been told by then?"""
    net = coal()
    cases = {
        "R rises": {"R": "rises"},
        "nothing": {},
        "a heat wave": {"H": "yes"},
        "R rises, and a heat wave": {"R": "rises", "H": "yes"},
        "C rises": {"C": "rises"},
        "C and R rise": {"C": "rises", "R": "rises"},
    }
    figure, (left, right) = panels(1, 2)
    beliefs = _Beliefs(right, net, "from the messages", "by elimination")
    places = {"Y": (0, 2.6), "H": (2.6, 2.6), "C": (1.3, 1.3), "E": (0, 0), "R": (2.6, 0)}
    graph = draw_network(net, positions=places, ax=left)
    arrows = MessageArrows(left, graph.centres)

    def draw(seen: str, step: int) -> str:
        evidence = cases[seen]
        result = polytree_propagation(net, evidence)
        ready = _informed(result.messages, step)
        graph.colour(dict.fromkeys(ready, CURRENT) | dict.fromkeys(evidence, OBSERVED))
        arrows.show(result.messages, step)
        beliefs.show({v: result[v] for v in result if v in ready}, _by_elimination(net, evidence))
        if step == 0:
            return "No messages yet. A node turns blue when it has heard from every neighbour."
        sender, receiver, factor = result.messages[step - 1]
        ((about, states),) = factor.states.items()
        values = ", ".join(f"{state} {value:.3f}" for state, value in zip(states, factor.values))
        return (
            f"{_pass_name(result.messages, step)}: {sender} sends {receiver} a table over {about}, "
            f"scaled to sum to 1: <b>{values}</b>."
        )

    controls = {
        "seen": Choice("Observed", list(cases)),
        "step": Steps("Messages", range(2 * len(net.edges) + 1), 4, interval_ms=1200),
    }
    moving = [*graph.nodes.values(), *graph.labels.values(), arrows.artist, *beliefs.artists]
    return Explorer("messages travelling", figure, moving, draw, controls)


def two_copies(fidelity: float) -> BayesNet:
    """A coin with heads at 0.6, two noisy copies of it, and whether the copies agree."""
    sides, copy = ["heads", "tails"], [[fidelity, 1 - fidelity], [1 - fidelity, fidelity]]
    same = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]
    return BayesNet(
        [
            Node("coin", sides, [], [0.6, 0.4]),
            Node("copy 1", sides, ["coin"], copy),
            Node("copy 2", sides, ["coin"], copy),
            Node("compare", ["agree", "differ"], ["copy 1", "copy 2"], same),
        ]
    )


def echoes() -> Explorer:
    """How wrong do messages go when they can travel round a loop?"""
    sweeps = 30
    figure, (left, right) = panels(1, 2, width_ratios=[1, 2])
    (belief,) = right.plot([], [], "o-", color=ESTIMATE, markersize=4, label="loopy propagation")
    (exact,) = right.plot([0, sweeps], [0, 0], "--", color=TARGET, linewidth=1.2, label="exact")
    right.set(xlim=(0, sweeps), ylim=(0, 1.03), xlabel="sweeps", ylabel="Pr(heads | evidence)")
    right.legend(loc="lower right", ncols=2)
    draw_network(two_copies(0.5), ["compare"], ax=left)

    @lru_cache
    def run(fidelity: float, seen: str) -> tuple[list[float], float, bool]:
        net, evidence = two_copies(fidelity), {"compare": seen}
        result = loopy_propagation(net, evidence, max_sweeps=sweeps, tol=1e-4)
        history = [marginals["coin"]["heads"] for marginals in result.history]
        return history, variable_elimination(net, "coin", evidence)["heads"], result.converged

    def draw(fidelity: float, seen: str) -> str:
        history, truth, converged = run(fidelity, seen)
        belief.set_data(range(1, len(history) + 1), history)
        exact.set_ydata([truth] * 2)
        outcome = "settle" if converged else "are still moving"
        return (
            f"After {len(history)} sweeps the messages {outcome}, and give heads "
            f"<b>{history[-1]:.3f}</b>. The exact answer is <b>{truth:.3f}</b>."
        )

    fidelities = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999]
    controls = {
        "fidelity": Slider("Chance that a copy is right", fidelities, 0.9),
        "seen": Choice("The copies", ["agree", "differ"]),
    }
    return Explorer("echoes round a loop", figure, [belief, exact], draw, controls)


def build_a_tree() -> Explorer:
    """How does an elimination order become a junction tree?"""
    net = asia()
    graph = moral_graph(net)
    orders = {
        "minimum fill-in": minimum_fill_in(graph),
        "maximum cardinality search": maximum_cardinality_search(graph),
        "either first": ["either", *(v for v in net if v != "either")],
    }
    trees = {name: JunctionTree(net, order) for name, order in orders.items()}
    figure, (left, right) = panels(1, 2, size=(7.5, 3.5))
    cliques = TreeDrawing(right)
    drawing = EliminationDrawing(graph, ASIA_PLACES, left)

    def steps(order: str) -> range:
        return range(len(net) + len(trees[order].edges) + 1)

    def draw(order: str, step: int) -> str:
        tree = trees[order]
        removals = triangulate(graph, tree.order[:step])
        formed = [{removal.variable, *removal.neighbours} for removal in removals]
        number = {i: formed.index(set(c)) for i, c in enumerate(tree.cliques) if set(c) in formed}
        n_edges = max(0, step - len(net))
        drawing.show(removals, finished=n_edges > 0)
        cliques.show(tree, number, n_edges)
        if n_edges:
            pair = tree.edges[n_edges - 1]
            cliques.colour(dict.fromkeys(pair, NEAR))
            a, b = (initials(tree.cliques[i]) for i in pair)
            text = f"Join {a} to {b}; they share <b>{initials(tree.separators[pair[0]])}</b>."
            done = f" The tree is complete, with <b>{tree.size}</b> table entries in all."
            return text + done * (n_edges == len(tree.edges))
        new = [i for i, when in number.items() if when == step - 1]
        cliques.colour(dict.fromkeys(new, CURRENT))
        if step == 0:
            return "The moral graph: tub and lung are married, and so are either and bronc."
        fill_in = ", ".join("–".join(pair) for pair in removals[-1].fill_in) or "none"
        fate = "a new maximal clique" if new else "inside an earlier clique, and so dropped"
        return (
            f"Eliminate <b>{removals[-1].variable}</b>. Fill-in: {fill_in}. "
            f"With its neighbours it forms <b>{initials(list(formed[-1]))}</b>, {fate}."
        )

    controls = {
        "order": Choice("Order", list(orders)),
        "step": Steps("Stage", steps, 5, interval_ms=1200),
    }
    return Explorer("building a tree", figure, [*drawing.artists, *cliques.artists], draw, controls)


def clique_messages() -> Explorer:
    """After how many messages is each posterior known?"""
    net = asia()
    tree = JunctionTree(net)
    cases: dict[str, Collection[str]] = {
        "asia and dysp": ["asia", "dysp"],
        "asia, dysp and xray": ["asia", "dysp", "xray"],
        "nothing": [],
        "either": ["either"],
    }
    figure, (left, right) = panels(1, 2, size=(9, 3.5), width_ratios=[1.4, 1])
    beliefs = _Beliefs(right, net, "from the messages", "by elimination")
    cliques = draw_junction_tree(tree, left, CLIQUE_PLACES)
    arrows = MessageArrows(left, cliques.centres)

    @lru_cache
    def exact(seen: str) -> dict[str, Posterior]:
        return _by_elimination(net, dict.fromkeys(cases[seen], "yes"))

    def draw(seen: str, step: int) -> str:
        result = tree.propagate(dict.fromkeys(cases[seen], "yes"))
        ready = _informed(result.messages, step)
        cliques.colour(dict.fromkeys(ready, CURRENT))
        arrows.show(result.messages, step)
        known = {v for i in ready for v in tree.cliques[i]}
        beliefs.show({v: result[v] for v in result if v in known}, exact(seen))
        if step == 0:
            return "No messages yet. A clique turns blue when it has heard from every neighbour."
        sender, receiver, factor = result.messages[step - 1]
        size = factor.values.size
        content = f"{size} numbers, over {' and '.join(factor.variables)}"
        return (
            f"{_pass_name(result.messages, step)}: {initials(tree.cliques[sender])} sends "
            f"{initials(tree.cliques[receiver])} "
            f"<b>{content if size > 1 else 'a bare constant: the separator is observed'}</b>."
        )

    controls = {
        "seen": Choice("Observed to be yes", list(cases)),
        "step": Steps("Messages", range(2 * len(tree.edges) + 1), 5, interval_ms=1200),
    }
    moving = [*cliques.artists, arrows.artist, *beliefs.artists]
    return Explorer("messages between cliques", figure, moving, draw, controls)


def diagnosis() -> Explorer:
    """How does each finding move the three diagnoses?"""
    net = asia()
    tree = JunctionTree(net)
    prior = tree.marginals()
    figure, (left, right) = panels(1, 2, size=(9, 3.5), width_ratios=[1, 1.4])
    beliefs = _Beliefs(right, net, "given the findings", "before any finding")
    graph = draw_network(net, positions=ASIA_PLACES, ax=left)

    def draw(**findings: str) -> str:
        evidence = {name: state for name, state in findings.items() if state != "unknown"}
        marginals = tree.marginals(evidence)
        beliefs.show(marginals, {v: prior[v] for v in marginals})
        best, log_prob = most_probable_explanation(net, evidence)
        chance = probability_of_evidence(net, evidence)
        present = [v for v in best if best[v] == "yes"]
        graph.colour(dict.fromkeys(present, CURRENT) | dict.fromkeys(evidence, OBSERVED))
        diseases = ", ".join(
            f"{v} <b>{marginals[v]['yes']:.3f}</b>" for v in ("tub", "lung", "bronc")
        )
        return (
            f"{diseases}. The findings have probability <b>{chance:.2g}</b>.<br>"
            f"The likeliest single story says yes to {', '.join(present) or 'nothing more'} (blue "
            f"nodes), and has probability <b>{np.exp(log_prob) / chance:.2f}</b> given these."
        )

    answers = ["unknown", "yes", "no"]
    controls = {
        "dysp": Choice("Short of breath", answers, "yes"),
        "asia": Choice("Been to Asia", answers, "yes"),
        "smoke": Choice("Smokes", answers),
        "xray": Choice("Abnormal X-ray", answers),
    }
    moving = [*graph.nodes.values(), *graph.labels.values(), *beliefs.artists]
    return Explorer("diagnosis", figure, moving, draw, controls)
