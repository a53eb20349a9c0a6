import itertools
import math
from functools import partial

import networkx as nx
import numpy as np
import pytest

from course.bayesnet import Factor, JunctionTree, MarkovNetwork, triangulate
from tests.exercises.support import assert_right, assert_wrong


def to_parent_by_loop(table, from_v, from_below):
    raw = [sum(p * from_v[v] * from_below[x] for (v, x), p in np.ndenumerate(t)) for t in table]
    return [value / sum(raw) for value in raw]


def cliques(graph, order, fill=True, own=True, maximal=True, smallest=1):
    graph, found = nx.Graph(graph), []
    for v in order:
        found.append({*graph[v], *[v] * own})
        graph.add_edges_from(list(itertools.combinations(graph[v], 2)) * fill)
        graph.remove_node(v)
    kept = [c for c in found if not (maximal and any(c < other for other in found))]
    return [sorted(c) for c in kept if len(c) >= smallest]


def cliques_spoiling(graph, order):
    found = cliques(graph, order)
    graph[order[0]].clear()
    return found


def by_counting(groups, edges):
    separators = sum(len(groups[i] & groups[j]) for i, j in edges)
    return separators == sum(map(len, groups)) - len(set().union(*groups))


def has_a_neighbour(groups, edges):
    def shared(i, v):
        return any(i in edge and all(v in groups[k] for k in edge) for edge in edges)

    counts = {v: sum(v in group for group in groups) for v in set().union(*groups)}
    return all(counts[v] == 1 or shared(i, v) for i, group in enumerate(groups) for v in group)


def onto(factor, kept):
    return factor.sum_out(*set(factor.variables) - set(kept))


def message(potential, incoming, receiver, separator, choose=list, skip=True):
    others = choose([m for sender, m in incoming.items() if not (skip and sender == receiver)])
    return onto(math.prod(others, start=potential), separator).normalise()


def hugin(potentials, parents, divide=True, distribute=True, relay=True, finish=Factor.normalise):
    tables, inward = list(potentials), {}
    for i, parent in enumerate(parents[:-1]):
        inward[i] = onto((tables if relay else potentials)[i], potentials[parent].variables)
        tables[parent] = inward[i] * tables[parent]
    for i in list(inward)[::-1] * distribute:
        tables[i] = tables[i] * onto(tables[parents[i]], inward[i].variables)
        if divide:
            tables[i] = tables[i] * Factor(inward[i].states, 1 / inward[i].values)
    return [finish(table) for table in tables]


def whole_joint(potentials, parents):
    joint = math.prod(potentials[1:], start=potentials[0])
    return [onto(joint, f.variables).normalise() for f in potentials]


RIGHT = [
    ("12-to-child", 15 / 19),
    ("12-to-child", 0.79),
    ("12-to-parent", to_parent_by_loop),
    ("12-cliques", cliques),
    ("12-running-intersection", by_counting),
    ("12-message", message),
    ("12-two-passes", hugin),
    ("12-cost", 59049),
]

WRONG = [
    ("12-to-child", 5 / 9, "posterior"),
    ("12-to-child", 0.9375, "prior"),
    ("12-to-child", 0.09, "sum to 1"),
    ("12-to-parent", lambda t, v, x: (t @ x).sum(axis=1), "other parent"),
    ("12-to-parent", lambda t, v, x: t.sum(axis=2) @ v, "evidence is forgotten"),
    ("12-to-parent", lambda t, v, x: v @ (t @ x), "summed out U"),
    ("12-to-parent", lambda t, v, x: (t * v * x).sum(axis=(1, 2)), "wrong axis"),
    ("12-to-parent", lambda t, v, x: 0 * (t @ x @ v), "not what it should be"),
    ("12-to-parent", lambda t, v, x: t @ x, "wrong shape"),
    ("12-cliques", partial(cliques, fill=False), "fill-in is missing"),
    ("12-cliques", partial(cliques, own=False), "as well as its neighbours"),
    ("12-cliques", partial(cliques, maximal=False), "inside others"),
    ("12-cliques", partial(cliques, smallest=2), "on its own"),
    ("12-cliques", cliques_spoiling, "changed the graph"),
    ("12-cliques", lambda g, o: [{v, *near} for v, near, _ in triangulate(g, o)], "yourself"),
    ("12-running-intersection", lambda groups, edges: False, "refuse a junction tree"),
    ("12-running-intersection", lambda g, e: all(g[i] & g[j] for i, j in e), "skips a clique"),
    ("12-running-intersection", has_a_neighbour, "two separate groups"),
    ("12-running-intersection", lambda groups, edges: "yes", "True or False"),
    ("12-message", partial(message, skip=False), "counted twice"),
    ("12-message", partial(message, choose=lambda others: []), "missing from the product"),
    ("12-message", partial(message, choose=lambda others: others[-1:]), "Only the last"),
    ("12-message", lambda f, incoming, j, separator: f.sum_out(*separator), "ones to keep"),
    ("12-message", lambda f, incoming, j, separator: f, "Sum out every"),
    ("12-two-passes", partial(hugin, divide=False), "counted twice"),
    ("12-two-passes", partial(hugin, distribute=False), "second pass"),
    ("12-two-passes", partial(hugin, relay=False), "root is wrong"),
    ("12-two-passes", partial(hugin, finish=lambda table: table), "Normalise"),
    ("12-two-passes", whole_joint, "grow towards the whole joint"),
    ("12-two-passes", lambda f, parents: JunctionTree(MarkovNetwork(f)).marginals(), "yourself"),
    ("12-cost", 18, "symptom's own table"),
    ("12-cost", 1024, "three states"),
    ("12-cost", 2 * 3**10, "never joins"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
