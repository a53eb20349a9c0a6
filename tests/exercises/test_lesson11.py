import itertools
import math
from functools import partial

import networkx as nx
import numpy as np
import pytest

from course import bayesnet as bn
from tests.exercises.support import assert_right, assert_wrong


def posterior(net, query, evidence, normalise=True, keep=sum):
    rows = [dict(zip(net, states)) for states in itertools.product(*net.states.values())]
    rows = [row for row in rows if evidence.items() <= row.items()]
    weights = {
        state: keep([net.joint_probability(row) for row in rows if row[query] == state])
        for state in net.states[query]
    }
    return {state: w / (sum(weights.values()) if normalise else 1) for state, w in weights.items()}


def product_by_loop(left, f, right, g, combine=lambda a, b: a * b, name_order=list):
    size = dict(zip(right, g.shape)) | dict(zip(left, f.shape))
    table = np.zeros(list(size.values()))
    for index in np.ndindex(table.shape):
        at = dict(zip(size, index))
        table[index] = combine(f[tuple(at[v] for v in left)], g[tuple(at[v] for v in right)])
    return name_order(list(size)), table.tolist()


def product_by_reshaping(left, f, right, g):
    size = dict(zip(left, f.shape)) | dict(zip(right, g.shape))
    f, g = (t.reshape([size[v] if v in s else 1 for v in size]) for s, t in [(left, f), (right, g)])
    return list(size), f * g


def sum_out(names, table, name, how=lambda table, axis: sum(np.moveaxis(table, axis, 0))):
    return tuple(v for v in names if v != name), how(table, names.index(name))


def multiplied(factors):
    return math.prod(factors[1:], start=factors[0])


def by_buckets(factors, order, finish=multiplied):
    buckets = {v: [] for v in [*order, None]}

    def file(factor):
        buckets[next((v for v in order if v in factor.variables), None)].append(factor)

    for factor in factors:
        file(factor)
    for v in order:
        file(multiplied(buckets[v]).sum_out(v))
    return finish(buckets[None])


def too_early(factors, order):
    return multiplied([f.sum_out(*set(order) & set(f.variables)) for f in factors])


def moralise(parents, couples=lambda above: itertools.combinations(above, 2), kind=nx.Graph):
    graph = kind(parents)
    graph.add_edges_from(pair for above in parents.values() for pair in couples(above))
    return {v: list(graph[v]) for v in graph}


def search(graph, step=-1):
    count, numbered = dict.fromkeys(sorted(graph, reverse=True), 0), []
    while count:
        numbered.append(max(count, key=count.get))
        del count[numbered[-1]]
        count = {v: n + (v in graph[numbered[-1]]) for v, n in count.items()}
    return numbered[::step]


def missing(graph, v):
    return list(nx.non_edges(graph.subgraph(graph[v])))


def greedy(graph, cost=lambda graph, v: len(missing(graph, v)), fill=True):
    graph, order = nx.Graph(graph), []
    while graph:
        order.append(min(sorted(graph), key=partial(cost, graph)))
        graph.add_edges_from(missing(graph, order[-1]) * fill)
        graph.remove_node(order[-1])
    return order


RIGHT = [
    ("11-enumerate", posterior),
    ("11-product", product_by_loop),
    ("11-sum-out", sum_out),
    ("11-eliminate", by_buckets),
    ("11-moralise", moralise),
    ("11-search", search),
    ("11-fill-in", greedy),
]

WRONG = [
    ("11-enumerate", partial(posterior, normalise=False), "Divide by its total"),
    ("11-enumerate", lambda net, query, evidence: posterior(net, query, {}), "is ignored"),
    ("11-enumerate", lambda net, query, evidence: [0.5, 0.5], "dictionary"),
    ("11-enumerate", partial(posterior, keep=lambda terms: terms[-1]), "last term"),
    ("11-enumerate", bn.enumeration, "yourself"),
    ("11-product", product_by_reshaping, "by position"),
    ("11-product", partial(product_by_loop, combine=lambda a, b: a + b), "added"),
    ("11-product", partial(product_by_loop, name_order=reversed), "axes are not in the order"),
    ("11-product", lambda a, f, b, g: (a + b, np.multiply.outer(f, g)), "exactly once"),
    ("11-sum-out", partial(sum_out, how=np.mean), "mean"),
    ("11-sum-out", partial(sum_out, how=lambda t, axis: t.sum(-1)), "wrong axis"),
    ("11-sum-out", partial(sum_out, how=lambda t, axis: t.sum(axis) / t.sum()), "normalise"),
    ("11-sum-out", partial(sum_out, how=lambda t, axis: t.sum(axis, keepdims=True)), "one axis"),
    ("11-eliminate", too_early, "too early"),
    ("11-eliminate", partial(by_buckets, finish=lambda left: left[-1]), "final product too"),
    ("11-eliminate", lambda factors, order: multiplied(factors).sum_out(*order), "whole joint"),
    ("11-eliminate", lambda factors, order: multiplied(factors), "still there"),
    ("11-moralise", partial(moralise, couples=lambda above: []), "not married"),
    ("11-moralise", partial(moralise, couples=itertools.pairwise), "every pair"),
    ("11-moralise", partial(moralise, couples=lambda a: itertools.product(a, a)), "own neighbour"),
    ("11-moralise", partial(moralise, kind=nx.DiGraph), "no direction"),
    ("11-moralise", lambda parents: {v: n for v, n in moralise(parents).items() if n}, "lone"),
    ("11-search", partial(search, step=1), "Reverse it"),
    ("11-search", lambda graph: sorted(graph, key=lambda v: len(graph[v])), "already numbered"),
    ("11-search", lambda graph: search(graph)[1:], "exactly once"),
    ("11-search", bn.maximum_cardinality_search, "yourself"),
    ("11-fill-in", partial(greedy, cost=nx.degree), "pairs"),
    ("11-fill-in", partial(greedy, fill=False), "never add the fill-in"),
    ("11-fill-in", lambda g: sorted(g, key=lambda v: len(missing(nx.Graph(g), v))), "afresh"),
    ("11-fill-in", lambda graph: (greedy(graph), graph.clear())[0], "changed the graph"),
    ("11-fill-in", bn.minimum_fill_in, "yourself"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
