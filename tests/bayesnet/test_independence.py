import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course.bayesnet import (
    BayesNet,
    Node,
    all_paths,
    blocking_nodes,
    d_separated,
    markov_blanket,
    open_path,
)
from course.examples.networks import coal, seven_nodes
from tests.bayesnet.random_networks import random_evidence, random_net


@given(st.integers(0, 10**6))
def test_agrees_with_networkx_and_shows_a_path_that_is_open(seed):
    net = random_net(seed, most=10)
    graph = nx.DiGraph(net.children)
    seen = set(random_evidence(net, seed))
    for x, y in itertools.permutations([v for v in net if v not in seen], 2):
        assert d_separated(net, x, y, seen) == nx.is_d_separator(graph, x, y, seen)
        paths = list(all_paths(net, x, y))
        assert all(blocking_nodes(net, p, seen) for p in paths) == d_separated(net, x, y, seen)
        if path := open_path(net, x, y, seen):
            assert (path[0], path[-1], len(set(path))) == (x, y, len(path))
            assert nx.is_path(graph.to_undirected(), path)
            for a, v, b in zip(path, path[1:], path[2:]):
                collider = graph.has_edge(a, v) and graph.has_edge(b, v)
                assert seen & (nx.descendants(graph, v) | {v}) if collider else v not in seen


@given(st.integers(0, 10**6))
def test_a_blanket_shields_its_node_and_needs_every_member(seed):
    net = random_net(seed, most=10)
    for name in net:
        blanket = markov_blanket(net, name)
        assert d_separated(net, name, set(net) - blanket - {name}, blanket)
        assert not any(d_separated(net, name, v, blanket - {v}) for v in blanket)


def test_a_name_is_not_split_into_letters():
    assert open_path(seven_nodes(), "x1", "x2", "x7") == ["x1", "x7", "x2"]


def test_a_long_chain():
    links = [Node(f"{i + 1}", [0, 1], [f"{i}"], np.eye(2)) for i in range(1999)]
    net = BayesNet([Node("0", [0, 1], [], [0.5, 0.5]), *links])
    assert len(open_path(net, "1999", "0")) == 2000


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="no variable 'Z'"):
        d_separated(coal(), "Y", "H", ["Z"])
    with pytest.raises(ValueError, match=r"share \['Y'\]"):
        d_separated(coal(), "Y", "H", ["Y"])
