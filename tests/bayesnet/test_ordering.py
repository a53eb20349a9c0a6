import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course.bayesnet import (
    as_graph,
    maximum_cardinality_search,
    minimum_fill_in,
    moral_graph,
    triangulate,
)
from course.examples.networks import asia
from tests.bayesnet.random_networks import random_net

seeds = st.integers(0, 10**6)
EDGES = ["HE", "HF", "HG", "EF", "EG", "EC", "ED", "AD", "CD", "BC", "AG"]


def random_graph(seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(rng.integers(1, 14), rng.uniform(0.1, 0.6), seed=seed)
    graph = nx.relabel_nodes(graph, str)
    return graph, rng.permutation(list(graph)).tolist()


def gaps(graph, v):
    return [pair for pair in itertools.combinations(graph[v], 2) if not graph.has_edge(*pair)]


@given(seeds)
def test_moral_graph_matches_networkx(seed):
    net = random_net(seed, most=12)
    expected = nx.moral_graph(nx.DiGraph(net.children))
    assert moral_graph(net) == {v: set(expected[v]) for v in net}


@given(seeds)
def test_minimum_fill_in_matches_counting_afresh(seed):
    graph, prefer = random_graph(seed)
    order = minimum_fill_in(graph.adj, prefer)
    for v in order:
        assert v == min(graph, key=lambda a: (len(gaps(graph, a)), prefer.index(a)))
        graph.add_edges_from(gaps(graph, v))
        graph.remove_node(v)
    assert not graph


@given(seeds)
def test_maximum_cardinality_search_matches_counting_afresh(seed):
    graph, prefer = random_graph(seed)
    numbered = []
    while left := [v for v in prefer if v not in numbered]:
        numbered.append(max(left, key=lambda v: len(set(graph[v]) & set(numbered))))
    assert maximum_cardinality_search(graph.adj, prefer) == numbered[::-1]


@given(seeds)
def test_fill_in_makes_a_graph_chordal_and_then_neither_heuristic_needs_more(seed):
    graph, order = random_graph(seed)
    graph.add_edges_from(edge for step in triangulate(graph.adj, order) for edge in step.fill_in)
    assert nx.is_chordal(graph)
    for heuristic in minimum_fill_in, maximum_cardinality_search:
        assert not any(step.fill_in for step in triangulate(graph.adj, heuristic(graph.adj)))


def test_ties_are_the_callers_to_break():
    assert maximum_cardinality_search(EDGES, prefer="HFEGADCB") == list("BCDAGEFH")
    assert maximum_cardinality_search(EDGES, prefer="B")[-1] == "B"
    assert [minimum_fill_in(EDGES, prefer=v)[0] for v in "BFA"] == ["B", "F", "F"]


def test_the_callers_graph_is_left_alone():
    graph = as_graph(EDGES)
    triangulate(graph, minimum_fill_in(graph))
    assert graph == as_graph(EDGES)


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="moral_graph"):
        minimum_fill_in(asia())
    with pytest.raises(ValueError, match="no variable 'Z'"):
        maximum_cardinality_search(EDGES, prefer="Z")
