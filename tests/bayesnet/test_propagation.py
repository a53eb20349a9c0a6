import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course.bayesnet import BayesNet, MarkovNetwork, Node, loopy_propagation, polytree_propagation
from course.examples.networks import asia
from tests.bayesnet.random_networks import random_net


@given(st.integers(0, 10**6))
def test_a_node_sends_once_it_has_heard_from_all_its_other_neighbours(seed):
    net = random_net(seed, most=12, polytree=True)
    sent = set()
    for sender, receiver, factor in polytree_propagation(net).messages:
        others = {*net.parents[sender], *net.children[sender]} - {receiver}
        assert all((other, sender) in sent for other in others)
        assert factor.values.sum() == pytest.approx(1)
        assert factor.variables == (sender if sender in net.parents[receiver] else receiver,)
        sent.add((sender, receiver))
    assert len(sent) == 2 * len(net.edges)


def test_a_loop_is_refused_and_shown():
    with pytest.raises(ValueError, match="not a polytree") as error:
        polytree_propagation(asia())
    loop = re.search(r"loop (.*?)\.", str(error.value))[1].split(" - ")
    assert loop[0] == loop[-1] and sorted(loop[1:]) == ["bronc", "dysp", "either", "lung", "smoke"]
    assert all(pair in asia().edges or pair[::-1] in asia().edges for pair in zip(loop, loop[1:]))


def test_loopy_propagation_treats_two_copies_of_a_coin_as_independent():
    copies = [Node(name, [0, 1], ["coin"], np.eye(2)) for name in "ab"]
    both = Node("both", [0, 1], ["a", "b"], [[[1, 0], [1, 0]], [[1, 0], [0, 1]]])
    result = loopy_propagation(BayesNet([Node("coin", [0, 1], [], [0.5, 0.5]), *copies, both]))
    assert result.converged and result["both"][1] == pytest.approx(0.25)


def test_a_run_that_was_cut_short_says_so():
    result = loopy_propagation(asia(), {"dysp": "yes", "xray": "yes"}, max_sweeps=2)
    assert not result.converged and len(result.history) == 2
    assert "NOT settled" in repr(result) and "NOT settled" in result._repr_html_()


def test_bad_input_names_its_cause():
    with pytest.raises(ValueError, match="JunctionTree"):
        polytree_propagation(MarkovNetwork(asia().factors))
    with pytest.raises(ValueError, match="tol"):
        loopy_propagation(asia(), tol=float("nan"))
    with pytest.raises(ValueError, match="max_sweeps"):
        loopy_propagation(asia(), max_sweeps=0)
