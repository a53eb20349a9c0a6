"""Random networks for the checks of lessons 10 and 13."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from course.bayesnet import BayesNet, Node


class ShownNet(BayesNet):
    """A network that a check's message shows by its arrows."""

    def __repr__(self) -> str:
        return "<network " + ", ".join(f"{a}→{b}" for a, b in self.edges) + ">"


def lopsided_net(arrows: str, rng: Generator, sizes: dict[str, int] | None = None) -> BayesNet:
    """A network on arrows such as "AB AC", listed children first, with uneven random tables.

    A variable has two states unless ``sizes`` says otherwise.
    """
    edges = arrows.split()
    names = sorted(set("".join(edges)), reverse=True)
    states = {v: [f"{v.lower()}{i}" for i in range((sizes or {}).get(v, 2))] for v in names}
    nodes = []
    for name in names:
        parents = [edge[0] for edge in edges if edge[1] == name]
        shape = [len(states[v]) for v in [*parents, name]]
        # Each row favours a state that shifts with every parent, so that every arrow matters.
        favoured = np.indices(shape).sum(axis=0) % shape[-1] == 0
        table = rng.uniform(0.8, 1.2, shape) * np.where(favoured, 4, 1)
        nodes.append(Node(name, states[name], parents, table / table.sum(-1, keepdims=True)))
    return ShownNet(nodes)


def random_arrows(rng: Generator, n_nodes: int, n_arrows: int) -> str:
    """The arrows of a random acyclic graph, whose letters say nothing about their order."""
    pairs = list(itertools.combinations(rng.permutation(list("ABCDEFGH"[:n_nodes])), 2))
    return " ".join("".join(pairs[i]) for i in rng.permutation(len(pairs))[:n_arrows])


def worlds(net: BayesNet) -> Iterator[dict[str, Any]]:
    """Every assignment of a state to each variable."""
    return (dict(zip(net, states)) for states in itertools.product(*net.states.values()))


def entry(net: BayesNet, name: str, world: dict[str, Any]) -> float:
    """p(x | pa(X)) at an assignment."""
    family = (*net.parents[name], name)
    return float(net[name].table[tuple(net.states[v].index(world[v]) for v in family)])
