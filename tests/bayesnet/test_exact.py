"""Every exact method against brute force, against pyAgrum, and on inputs that break naive ones."""

import json
import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course.bayesnet import (
    BayesNet,
    Factor,
    ImpossibleEvidence,
    JunctionTree,
    MarkovNetwork,
    Node,
    TableTooLarge,
    enumeration,
    log_normaliser,
    log_probability_of_evidence,
    loopy_propagation,
    most_probable_explanation,
    polytree_propagation,
    probability_of_evidence,
    symbolic_inference,
    variable_elimination,
)
from course.bayesnet.bif import read_bif
from course.examples.networks import asia
from tests.bayesnet.random_networks import (
    brute_force,
    random_evidence,
    random_markov_network,
    random_net,
    weight,
    weighted_assignments,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
seeds = st.integers(0, 10**6)
either_kind = st.sampled_from([random_net, random_markov_network])
AGREE = [[0.9, 0.1], [0.1, 0.9]]


def junction_tree(net, query, evidence):
    return JunctionTree(net).marginals(evidence)[query]


def polytree(net, query, evidence):
    return polytree_propagation(net, evidence)[query]


def loopy(net, query, evidence):
    return loopy_propagation(net, evidence)[query]


def explanation(net, query, evidence):
    return most_probable_explanation(net, evidence)


SCALABLE = [variable_elimination, symbolic_inference, junction_tree]
GENERAL = [enumeration, *SCALABLE]


def assert_agrees(method, net, evidence, queries):
    _, truth = brute_force(net, evidence)
    for query in queries:
        if truth is None:
            with pytest.raises(ImpossibleEvidence):
                method(net, query, evidence)
        else:
            assert dict(method(net, query, evidence)) == pytest.approx(truth[query], abs=1e-12)


@pytest.mark.parametrize("method", GENERAL)
@settings(max_examples=100)
@given(either_kind, seeds)
def test_posteriors_match_brute_force(method, make, seed):
    net = make(seed)
    evidence = random_evidence(net, seed)
    queries = [v for v in net if method is not junction_tree or v not in evidence]
    assert_agrees(method, net, evidence, queries)


@pytest.mark.parametrize("method", [polytree, loopy])
@settings(max_examples=100)
@given(seeds)
def test_propagation_matches_brute_force_on_polytrees(method, seed):
    net = random_net(seed, most=8, polytree=True)
    evidence = random_evidence(net, seed)
    assert_agrees(method, net, evidence, [v for v in net if v not in evidence])


@given(either_kind, seeds)
def test_any_order_gives_the_same_answer(make, seed):
    net = make(seed)
    evidence = random_evidence(net, seed)
    order = np.random.default_rng(seed).permutation(net.variables).tolist()
    hidden = [v for v in net if v not in evidence]
    assert_agrees(lambda *job: variable_elimination(*job, order=order), net, evidence, hidden)
    assert_agrees(lambda n, q, e: JunctionTree(n, order).marginals(e)[q], net, evidence, hidden)


@settings(max_examples=100)
@given(either_kind, seeds)
def test_evidence_and_explanation_match_brute_force(make, seed):
    net = make(seed)
    evidence = random_evidence(net, seed)
    total, z = brute_force(net, evidence)[0], brute_force(net, {})[0]
    assert math.exp(log_normaliser(net)) == pytest.approx(z)
    if total == 0:
        assert log_probability_of_evidence(net, evidence) == -math.inf
        with pytest.raises(ImpossibleEvidence):
            most_probable_explanation(net, evidence)
        return
    assert probability_of_evidence(net, evidence) == pytest.approx(total / z)
    best, log_prob = most_probable_explanation(net, evidence)
    most = max(w for _, w in weighted_assignments(net, evidence))
    assert best.keys() == net.states.keys() - evidence.keys()
    assert weight(net, best | evidence) == pytest.approx(most)
    assert log_prob == pytest.approx(math.log(most / z))


@pytest.mark.parametrize("seed", range(8))
def test_larger_networks_match_pyagrum(seed):
    gum = pytest.importorskip("pyagrum")
    net = random_net(seed, most=45, zeros=0)
    theirs = gum.BayesNet()
    for node in net.nodes:
        theirs.add(gum.LabelizedVariable(node.name, "", list(node.states)))
    for node in net.nodes:
        for parent in reversed(node.parents):
            theirs.addArc(parent, node.name)
        theirs.cpt(node.name).fillWith(node.table.ravel().tolist())
    evidence = random_evidence(net, seed, share=0.2)
    oracle = gum.LazyPropagation(theirs)
    oracle.setEvidence(evidence)
    for query in net.states.keys() - evidence.keys():
        for method in SCALABLE:
            found = method(net, query, evidence).probabilities
            assert found == pytest.approx(oracle.posterior(query).toarray().ravel(), abs=1e-9)


def test_published_networks_give_their_posteriors(outside_data):
    cases = json.loads((outside_data / "bif_posteriors.json").read_text(encoding="utf-8"))
    assert cases
    for name, case in cases.items():
        net = read_bif(outside_data / "bif" / name)
        for method in SCALABLE:
            found = method(net, case["query"], case["evidence"])
            assert dict(found) == pytest.approx(case["posterior"], abs=1e-6), name
        found = probability_of_evidence(net, case["evidence"])
        assert found == pytest.approx(case["p_evidence"], rel=1e-5), name


@pytest.mark.parametrize("method", GENERAL)
def test_asia(method):
    evidence = {"asia": "yes", "dysp": "yes"}
    found = [method(asia(), query, evidence)["yes"] for query in ("tub", "lung", "bronc")]
    assert found == pytest.approx([0.0877509650, 0.0995251451, 0.8114020716], abs=1e-10)


@pytest.mark.parametrize("method", [*GENERAL, loopy, explanation])
@pytest.mark.parametrize("query", ["smoke", "asia", "xray", "tub"])
def test_impossible_evidence_in_asia(method, query):
    with pytest.raises(ImpossibleEvidence, match="impossible"):
        method(asia(), query, {"tub": "yes", "either": "no"})


@pytest.mark.parametrize("method", [*GENERAL, polytree])
@pytest.mark.parametrize("evidence", [{"a": 0, "b": 1}, {"a": 0, "c": 1}, {"b": 0, "d": 1}])
def test_impossible_evidence_in_a_part_that_the_query_does_not_need(method, evidence):
    copies = [Node(child, [0, 1], [parent], np.eye(2)) for parent, child in ["ab", "bc", "cd"]]
    net = BayesNet([*(Node(root, [0, 1], [], [0.3, 0.7]) for root in "qa"), *copies])
    with pytest.raises(ImpossibleEvidence):
        method(net, "q", evidence)


@pytest.mark.parametrize("method", [*GENERAL, polytree])
def test_a_thousand_observed_children(method):
    children = [Node(f"c{i}", [0, 1], ["root"], AGREE) for i in range(1000)]
    net = BayesNet([Node("root", [0, 1], [], [0.5, 0.5]), *children])
    evidence = {f"c{i}": int(i < 501) for i in range(1000)}
    assert method(net, "root", evidence)[1] == pytest.approx(81 / 82, abs=1e-10)
    expected = 499 * math.log(0.09) + math.log(0.41)
    assert log_probability_of_evidence(net, evidence) == pytest.approx(expected)


@pytest.mark.parametrize("method", [*SCALABLE, polytree])
def test_a_chain_of_two_thousand(method):
    step = np.array([[0.999, 0.001], [0.002, 0.998]])
    links = [Node(f"x{i}", [0, 1], [f"x{i - 1}"], step) for i in range(1, 2000)]
    net = BayesNet([Node("x0", [0, 1], [], [0.3, 0.7]), *links])
    expected = [0.3, 0.7] * np.linalg.matrix_power(step, 1999)[:, 1]
    assert method(net, "x0", {"x1999": 1}).probabilities == pytest.approx(expected / expected.sum())


@pytest.mark.parametrize("method", [*SCALABLE, polytree])
def test_a_state_survives_being_very_unlikely(method):
    nodes = [Node("z0", [0, 1], [], [0.5, 0.5])]
    nodes += [Node(f"z{t}", [0, 1], [f"z{t - 1}"], np.eye(2)) for t in range(1, 801)]
    nodes += [Node(f"y{t}", [0, 1], [f"z{t}"], AGREE) for t in range(801)]
    evidence = {f"y{t}": int(t >= 400) for t in range(801)}
    assert method(BayesNet(nodes), "z0", evidence)[1] == pytest.approx(0.9)


def complete_graph(n):
    spins = [f"s{i}" for i in range(n)]
    pairs = [(a, b) for i, a in enumerate(spins) for b in spins[:i]]
    return MarkovNetwork([Factor({a: [0, 1], b: [0, 1]}, AGREE) for a, b in pairs])


@pytest.mark.parametrize("method", [*GENERAL, explanation])
def test_a_huge_table_is_refused_before_it_is_allocated(method):
    net = complete_graph(28)
    tracemalloc.start()
    try:
        with pytest.raises(TableTooLarge, match=r"least [\d,]{10,} table entries.*sampling"):
            method(net, "s0", {})
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_the_limit_can_be_moved():
    net = complete_graph(5)
    assert variable_elimination(net, "s0", max_size=32)[0] == pytest.approx(0.5)
    with pytest.raises(TableTooLarge, match="32 table entries, past the limit of 31"):
        variable_elimination(net, "s0", max_size=31)
    with pytest.raises(TableTooLarge, match="40 table entries"):
        JunctionTree(asia(), max_size=39)


@pytest.mark.parametrize("method", GENERAL)
def test_huge_potentials_do_not_overflow(method):
    net = MarkovNetwork([Factor({"a": [0, 1]}, [1e300, 2e300])] * 3)
    assert method(net, "a", {})[1] == pytest.approx(8 / 9)


@pytest.mark.parametrize("method", [*GENERAL, loopy, explanation])
def test_misspelt_evidence_lists_the_valid_names(method):
    with pytest.raises(ValueError, match="'Asia'.*'asia'"):
        method(asia(), "tub", {"Asia": "yes"})
    with pytest.raises(ValueError, match="True.*'yes', 'no'"):
        method(asia(), "tub", {"asia": True})


@pytest.mark.parametrize(
    ("query", "order", "message"),
    [
        ("tb", None, "'tb'.*'tub'"),
        ("either", ["asia", "tub"], r"leaves out \['lung', 'smoke'\]"),
        ("tub", ["asia", "asia"], "twice"),
        ("tub", ["Asia"], "'Asia'.*'asia'"),
    ],
)
def test_a_bad_query_or_order_is_named(query, order, message):
    with pytest.raises(ValueError, match=message):
        variable_elimination(asia(), query, order=order)
