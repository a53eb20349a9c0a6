"""Seeded random networks, and their posteriors by brute force, independent of the library."""

import itertools
import math

import numpy as np

from course.bayesnet import BayesNet, Factor, MarkovNetwork, Node


def _random_states(rng, most):
    sizes = rng.choice([1, 2, 3, 4], p=[0.1, 0.5, 0.3, 0.1], size=rng.integers(1, most + 1))
    return {f"v{i}": [f"s{k}" for k in range(size)] for i, size in enumerate(sizes)}


def _random_table(rng, shape, zeros):
    table = rng.uniform(0.05, 1, shape) * (rng.random(shape) >= zeros)
    table[..., 0] += ~table.any(axis=-1)
    return table


def random_net(seed, most=7, zeros=0.2, polytree=False):
    """Has zeros, lone nodes, several components, unequal state counts and shuffled nodes."""
    rng = np.random.default_rng(seed)
    states = _random_states(rng, most)
    nodes, component = [], {}
    for name in states:
        parents = []
        for other in rng.permutation(list(component))[: rng.integers(4)].tolist():
            if not polytree or all(component[other] != component[p] for p in parents):
                parents.append(other)
        joined = {component[p] for p in parents}
        component = {v: name if c in joined else c for v, c in component.items()} | {name: name}
        table = _random_table(rng, [len(states[v]) for v in [*parents, name]], zeros)
        nodes.append(Node(name, states[name], parents, table / table.sum(-1, keepdims=True)))
    return BayesNet([nodes[i] for i in rng.permutation(len(nodes))])


def random_markov_network(seed, most=7, zeros=0.1):
    rng = np.random.default_rng(seed)
    states = _random_states(rng, most)
    factors = [Factor({}, 2.5)]
    for _ in range(len(states) + 1):
        scope = {v: states[v] for v in rng.permutation(list(states))[: rng.integers(1, 4)].tolist()}
        factors.append(Factor(scope, 3 * _random_table(rng, [*map(len, scope.values())], zeros)))
    return MarkovNetwork(factors)


def random_evidence(net, seed, share=0.3):
    """May be impossible."""
    rng = np.random.default_rng([seed, 1])
    return {v: s[rng.integers(len(s))] for v, s in net.states.items() if rng.random() < share}


def weight(net, assignment):
    return math.prod(
        table[tuple(net.states[v].index(assignment[v]) for v in scope)]
        for scope, table in net.tables
    )


def weighted_assignments(net, evidence):
    choices = [[evidence[v]] if v in evidence else states for v, states in net.states.items()]
    assignments = [dict(zip(net.states, states)) for states in itertools.product(*choices)]
    return [(assignment, weight(net, assignment)) for assignment in assignments]


def brute_force(net, evidence):
    """Return the evidence's total weight and every posterior, or None if the weight is 0."""
    rows = weighted_assignments(net, evidence)
    total = sum(w for _, w in rows)
    if total == 0:
        return 0.0, None
    return total, {
        v: {s: sum(w for row, w in rows if row[v] == s) / total for s in states}
        for v, states in net.states.items()
    }
