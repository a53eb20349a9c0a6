import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course.bayesnet import BayesNet, Factor, MarkovNetwork, Node, Posterior
from tests.bayesnet.random_networks import random_net, weighted_assignments

RAIN = Node("rain", ["yes", "no"], [], [0.2, 0.8])
EVEN = np.full((2, 2), 0.5)


def grass(table, parents=("rain",)):
    return Node("grass", ["wet", "dry"], parents, table)


@given(st.integers(0, 10**6))
def test_joint_sums_to_one_and_parents_come_first(seed):
    net = random_net(seed, most=5)
    total = sum(net.joint_probability(row) for row, _ in weighted_assignments(net, {}))
    assert total == pytest.approx(1)
    assert all(net.order.index(a) < net.order.index(b) for a, b in net.edges)
    assert sorted(net.edges) == sorted((a, b) for a in net for b in net.children[a])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: BayesNet([]), "one or more Node"),
        (lambda: BayesNet([RAIN, RAIN]), "Two nodes are named 'rain'"),
        (lambda: BayesNet([RAIN, grass(EVEN, ["rian"])]), r"'rian'.*\['rain', 'grass'\]"),
        (lambda: BayesNet([RAIN, grass([0.5, 0.5])]), r"shape \(2, 2\)"),
        (lambda: BayesNet([RAIN, grass([[0.5, 0.5], [0.5, 0.4]])]), "rain=no .* sums to 0.9"),
        (lambda: BayesNet([RAIN, grass([[0.9, 0.3], [0.1, 0.7]])]), "transposed"),
        (lambda: BayesNet([RAIN, grass([[1.1, -0.1], [0, 1]])]), "rain=yes .* negative"),
        (lambda: grass(EVEN, "rain"), "list of names"),
        (lambda: grass(EVEN, [RAIN]), "by name"),
        (lambda: grass(EVEN, ["rain", "rain"]), "twice"),
        (lambda: Node("a", 2, [], [0.5, 0.5]), "list of labels"),
        (lambda: Node("a", ["x", "x"], [], [0.5, 0.5]), "different names"),
        (lambda: BayesNet([RAIN]).evidence_indices({"rian": "no"}), r"\['rain'\]"),
        (lambda: BayesNet([RAIN]).evidence_indices({"rain": 0}), r"\['yes', 'no'\]"),
        (lambda: BayesNet([RAIN]).evidence_indices(["rain"]), "must map"),
        (lambda: BayesNet([RAIN]).joint_probability({}), r"\['rain'\] too"),
        (lambda: MarkovNetwork([Factor({"a": [0]}, [1]), Factor({"a": [1]}, [1])]), "in another"),
    ],
)
def test_bad_input_names_its_cause(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_a_cycle_is_shown_along_its_arrows():
    with pytest.raises(ValueError, match="a -> b -> c -> a|b -> c -> a -> b|c -> a -> b -> c"):
        BayesNet([Node(child, [0, 1], [parent], EVEN) for parent, child in ["ab", "bc", "ca"]])


def test_rounded_rows_are_rescaled_and_states_are_labels():
    net = BayesNet([Node("a", [1, 0, None], [], [0.3333, 0.3333, 0.3333])])
    assert net["a"].table.sum() == pytest.approx(1, abs=1e-15)
    assert net.evidence_indices({"a": 0}) == {"a": 1}
    assert net.evidence_indices({"a": None}) == {"a": 2}


def test_names_stay_text_in_a_notebook():
    net = BayesNet([Node("<b>", ["<5", "x"], [], [0.25, 0.75])])
    for shown in net, MarkovNetwork(net.factors), Posterior("<b>", ["<5", "x"], [0.25, 0.75]):
        html = shown._repr_html_()
        assert "&lt;b&gt;" in html and "&lt;5" in html and "0.75" in html and "<b>" not in html
