import math
from functools import partial

import networkx as nx
import numpy as np
import pytest

from course import bayesnet
from course.bayesnet import BayesNet, Node, all_paths
from course.examples.networks import coal
from tests.exercises.support import assert_right, assert_wrong


def coal_with(*changed):
    return lambda: BayesNet(({n.name: n for n in NODES} | {n.name: n for n in changed}).values())


NODES = coal().nodes
PRICE = NODES[2].table


def joint(net, world, combine=math.prod, axes=lambda scope: scope, least=1):
    index = net.evidence_indices(world)
    return combine(t[tuple(index[v] for v in axes(s))] for s, t in net.tables if len(s) >= least)


def separated(net, x, y, seen, below=nx.descendants, over=all, along=any, colliders=True):
    graph = nx.DiGraph(net.children)
    return over(
        along(
            seen.isdisjoint({v, *below(graph, v)})
            if colliders and graph.has_edge(a, v) and graph.has_edge(b, v)
            else v in seen
            for a, v, b in zip(path, path[1:], path[2:])
        )
        for path in all_paths(net, x, y)
    )


def family(net, name):
    return [*net.parents[name], *net.children[name]]


def spouses(net, name):
    return [p for child in net.children[name] for p in net.parents[child]]


def fit(parent, child, shape, a, total=lambda counts, a: counts.sum(1)[:, None]):
    counts = np.bincount(parent * shape[1] + child, minlength=math.prod(shape)).reshape(shape) + a
    return (counts / total(counts, a)).tolist()


def fit_by_fancy_index(parent, child, shape, a):
    counts = np.full(shape, a)
    counts[parent, child] += 1
    return counts / counts.sum(1, keepdims=True)


RIGHT = [
    ("10-coal", coal_with(Node("E", ["stable", "rises"], ["C"], [[0.2, 0.8], [0.9, 0.1]]))),
    ("10-coal", coal_with()),
    (
        "10-coal",
        coal_with(Node("C", ["rises", "stable"], ["H", "Y"], PRICE.swapaxes(0, 1))),
    ),
    ("10-joint", joint),
    ("10-joint", lambda net, w: math.prod(f.observe(w).values for f in net.factors)),
    ("10-explained", 0.122),
    ("10-explained", 0.12),
    ("10-by-eye", "E, d, a"),
    ("10-by-eye", ["a", "d", "e"]),
    ("10-separated", separated),
    ("10-separated", lambda net, x, y, z: nx.is_d_separator(nx.DiGraph(net.children), x, y, z)),
    ("10-blanket", lambda net, v: [u for u in family(net, v) + spouses(net, v) if u != v]),
    ("10-blanket", lambda net, v: nx.moral_graph(nx.DiGraph(net.children)).neighbors(v)),
    ("10-fit", fit),
]

WRONG = [
    ("10-coal", coal, "yourself"),
    ("10-coal", lambda: list(NODES), "Return a `BayesNet`"),
    ("10-coal", lambda: BayesNet(NODES[:4]), "five nodes"),
    ("10-coal", coal_with(Node("H", ["hot", "no"], [], [0.2, 0.8])), "states"),
    ("10-coal", coal_with(Node("R", NODES[4].states, ["E"], NODES[4].table)), "wrong parents"),
    ("10-coal", coal_with(Node("C", NODES[2].states, ["H", "Y"], PRICE)), "wrong rows"),
    (
        "10-coal",
        coal_with(Node("C", NODES[2].states, ["Y", "H"], 1 - PRICE)),
        "columns are swapped",
    ),
    ("10-coal", coal_with(Node("H", ["yes", "no"], [], [0.3, 0.7])), "does not match"),
    ("10-joint", partial(joint, combine=sum), "added"),
    ("10-joint", partial(joint, least=2), "no parents"),
    ("10-joint", partial(joint, axes=lambda s: (s[-1], *s[:-1])), "out of order"),
    ("10-joint", lambda net, w: net.joint_probability(w), "yourself"),
    ("10-joint", partial(joint, axes=lambda s: (*sorted(s[:-1]), s[-1])), "as listed"),
    ("10-joint", lambda net, w: 0.042, "not what it should be"),
    ("10-explained", 0.378, "before you look"),
    ("10-explained", 0.1, "prior"),
    ("10-explained", 0.02, "Divide by the total"),
    ("10-explained", 0.556, "no prior"),
    ("10-explained", 0.909, "not empty"),
    ("10-by-eye", "adef", "open path"),
    ("10-by-eye", "ad", "so is another"),
    ("10-by-eye", "a and d", "only the letters"),
    ("10-separated", partial(separated, below=lambda g, v: []), "also opened"),
    ("10-separated", partial(separated, below=lambda g, v: g[v]), "not only by a child"),
    ("10-separated", partial(separated, colliders=False), "like other nodes"),
    ("10-separated", partial(separated, over=any), "every path must"),
    ("10-separated", partial(separated, along=all), "One blocking node"),
    ("10-separated", lambda *case: not separated(*case), "reversed"),
    ("10-separated", lambda *case: False, "verdict is wrong"),
    ("10-separated", bayesnet.d_separated, "yourself"),
    ("10-blanket", family, "other parents"),
    ("10-blanket", lambda net, v: net.parents[v], "children are missing"),
    ("10-blanket", lambda net, v: family(net, v) + spouses(net, v), "its own blanket"),
    ("10-blanket", lambda net, v: set(net) - {v}, "shares no table"),
    ("10-blanket", lambda net, v: [net.parents[v]], "set of names"),
    ("10-fit", partial(fit, total=lambda c, a: c.sum()), "joint table"),
    ("10-fit", partial(fit, total=lambda c, a: c.sum(0)), "columns sum"),
    ("10-fit", partial(fit, total=lambda c, a: (c - a).sum(1)[:, None] + a), "for every state"),
    ("10-fit", lambda parent, child, shape, a: fit(parent, child, shape, 0), "0/0"),
    ("10-fit", fit_by_fancy_index, "repeated pair"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
