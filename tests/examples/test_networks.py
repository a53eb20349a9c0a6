import pytest

from course.examples.networks import ORDERING_EDGES, asia, coal, forked_chain, seven_nodes
from tests.bayesnet.random_networks import brute_force


def test_coal():
    _, prior = brute_force(coal(), {})
    assert (prior["C"]["rises"], prior["R"]["rises"]) == pytest.approx((0.39, 0.217))
    assert brute_force(coal(), {"R": "rises"})[1]["Y"]["falls"] == pytest.approx(17 / 31)


def test_asia():
    total, posterior = brute_force(asia(), {"asia": "yes", "dysp": "yes"})
    found = [total, *(posterior[name]["yes"] for name in ["tub", "lung", "bronc"])]
    assert found == pytest.approx([0.004501375, 0.0877509650, 0.0995251451, 0.8114020716])


def test_the_graphs_have_the_edges_that_the_lessons_speak_of():
    meetings = {("x1", "x7"), ("x2", "x7"), ("x6", "x4"), ("x6", "x5"), ("x1", "x6")}
    assert meetings <= set(seven_nodes().edges)
    assert forked_chain().edges == [("A", "B"), ("B", "C"), ("C", "D1"), ("C", "D2")]
    assert " ".join(map("".join, ORDERING_EDGES)) == "HE HF HG EF EG EC ED AD CD BC AG"
