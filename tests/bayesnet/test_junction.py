import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course.bayesnet import JunctionTree, moral_graph, triangulate
from course.examples.networks import asia
from tests.bayesnet.random_networks import random_evidence, random_net, weighted_assignments

seeds = st.integers(0, 10**6)


@given(seeds, st.booleans())
def test_the_tree_joins_the_maximal_cliques_with_running_intersection(seed, shuffle):
    net = random_net(seed, most=16)
    order = np.random.default_rng(seed).permutation(net.variables).tolist() if shuffle else None
    tree = JunctionTree(net, order)
    chordal = nx.Graph(moral_graph(net))
    chordal.add_edges_from(e for step in triangulate(chordal.adj, tree.order) for e in step.fill_in)
    assert sorted(map(sorted, tree.cliques)) == sorted(map(sorted, nx.find_cliques(chordal)))
    forest = nx.empty_graph(len(tree.cliques))
    forest.add_edges_from(tree.edges)
    for v in net:
        assert nx.is_tree(forest.subgraph(i for i, c in enumerate(tree.cliques) if v in c))
    for i, j in tree.edges:
        assert i < j and set(tree.separators[i]) == set(tree.cliques[i]) & set(tree.cliques[j])
    for (scope, _), i in zip(net.tables, tree.assignment):
        assert set(scope) <= set(tree.cliques[i])


@given(seeds)
def test_messages_go_in_then_out_and_the_outward_ones_are_posteriors(seed):
    net = random_net(seed, zeros=0)
    evidence = random_evidence(net, seed)
    tree = JunctionTree(net)
    messages = tree.propagate(evidence).messages
    assert [m[:2] for m in messages] == tree.edges + [(j, i) for i, j in tree.edges[::-1]]
    rows = weighted_assignments(net, evidence)
    for *_, factor in messages[len(tree.edges) :]:
        expected = np.zeros(factor.values.shape)
        for row, weight in rows:
            expected[tuple(s.index(row[v]) for v, s in factor.states.items())] += weight
        assert factor.values == pytest.approx(expected / expected.sum())


def test_an_inward_message_sums_what_lies_behind_it():
    tree = JunctionTree(asia())
    leaf = tree.cliques.index(("asia", "tub"))
    (message,) = [m for m in tree.propagate().messages if m.sender == leaf]
    assert message.factor.values == pytest.approx([0.0104, 0.9896])


def test_one_tree_serves_any_evidence_and_leaves_out_what_was_observed():
    tree = JunctionTree(asia())
    before = tree.marginals()
    after = tree.marginals({"xray": "yes"})
    assert tree.marginals() == before and after["lung"] != before["lung"]
    with pytest.raises(KeyError, match="unobserved"):
        after["xray"]
    assert "0.4887" in after._repr_html_() and "asia, tub" in tree._repr_html_()
