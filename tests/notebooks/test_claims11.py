"""The numbers that lesson 11 works by hand, and what it says that its explorers show."""

import re

import numpy as np
import pytest

from course import bayesnet as bn
from course.bayesnet import Factor
from course.examples.family import family
from course.examples.networks import ORDERING_EDGES, coal, forked_chain
from course.explore import lesson11 as explore


def bold(explorer, **settings):
    explorer.arrange(**settings)
    return re.findall(r"<b>(.*?)</b>", explorer.readout)


def fill_in(order):
    return [edge for step in bn.triangulate(ORDERING_EDGES, order) for edge in step.fill_in]


@pytest.mark.parametrize("method", [bn.enumeration, bn.variable_elimination, bn.symbolic_inference])
def test_output_fell_with_probability_17_in_31(method):
    assert method(coal(), "Y", {"R": "rises"})["falls"] == pytest.approx(17 / 31)
    assert bn.probability_of_evidence(coal(), {"R": "rises"}) == pytest.approx(0.217)


def test_each_new_factor_on_the_forked_chain():
    trace = bn.elimination_trace(forked_chain(), "D2", order=["A", "B", "D1", "C"], prune=False)
    entries = [value for step in trace.steps[:4] for value in step.result.values]
    assert entries == pytest.approx([0.3, 0.7, 0.48, 0.52, 1, 1, 0.54, 0.46])


def test_the_order_changes_the_cost_and_not_the_answer():
    explorer = explore.step_by_step()
    ends = [bold(explorer, order=order, step=4) for order in explorer.controls["order"].values]
    assert {end[0] for end in ends} == {"(0.54, 0.46)"}
    assert (ends[0][2], ends[-1][2]) == ("16", "56")
    assert bold(explorer, order="C, B, A, D1", step=1)[1] == "16"


def test_the_two_heuristics_on_the_eight_node_graph():
    assert bn.maximum_cardinality_search(ORDERING_EDGES, "HFA") == list("BCDAGEFH")
    assert [len(fill_in(v)) for v in "ABCDEFGH"] == [1, 0, 2, 2, 7, 0, 2, 1]
    assert fill_in("BCDAGEFH") == [("A", "E")]
    assert fill_in(bn.minimum_fill_in(ORDERING_EDGES, "ABCDEFGH")) == [("D", "G")]
    for prefer, edges in ("ABCDEFGH", 2), ("EA", 1):
        assert len(fill_in(bn.maximum_cardinality_search(ORDERING_EDGES, prefer))) == edges


def test_the_candidates_in_the_table_of_the_search():
    explorer = explore.numbering()
    for step, tied in enumerate(["E, F, G tie", "no tie", "no tie", "A, C, D tie", "no tie"], 1):
        assert bold(explorer, step=step) == ["HFEGADCB"[step]] and tied in explorer.readout


@pytest.mark.parametrize(("order", "largest"), [("E", 64), ("bfhcadeg", 8), ("HFEGADCB", 16)])
def test_the_largest_table_of_an_order(order, largest):
    assert bold(explore.your_order(), order=order)[1] == str(largest)


def test_a_mistyped_order_is_explained_and_stays_text():
    assert bold(explore.your_order(), order="A<") == ["There is no node &lt;."]
    assert bold(explore.numbering(), prefer="ABA") == ["A comes twice."]


def test_factoring_beats_both_orders_on_the_diamond():
    shapes = {"A": [], "B": ["A"], "C": ["A"], "D": ["B", "C"], "E": ["B"]}
    net = bn.BayesNet(
        bn.Node(v, range(10), up, np.full([10] * (len(up) + 1), 0.1)) for v, up in shapes.items()
    )
    seen = {"D": 0, "E": 0}
    for order in ["A", "B"], ["B", "A"]:
        assert bn.elimination_trace(net, "C", seen, order=order).multiplications == 2200
    assert bn.factoring_trace(net, "C", seen).multiplications == 1300


def test_the_babys_risk():
    explorer = explore.inheritance()
    risk, mother, father = bold(explorer)
    assert (risk, mother) == ("1 in 23", "0.667") and float(father) == pytest.approx(0.25, abs=0.02)
    assert bold(explorer, one_in=1000)[0] == "1 in 24"
    for one_in in 100, 1000:
        risk = bold(explorer, cousins=False, one_in=one_in)[0]
        assert int(risk[5:].replace(",", "")) == pytest.approx(3 * one_in, rel=0.03)


@pytest.mark.parametrize("q", [0.3, 0.001])
def test_the_family_obeys_population_genetics(q):
    assert bn.variable_elimination(family(q), "baby")[2] == pytest.approx(q * q + q * (1 - q) / 16)
    assert bn.variable_elimination(family(q, cousins=False), "baby")[2] == pytest.approx(q * q)


def test_summing_out_z_and_then_y():
    entries = [[[0.02, 0.08], [0.12, 0.18]], [[0.05, 0.20], [0.07, 0.28]]]
    xy = Factor({"x": [0, 1], "y": [0, 1], "z": [0, 1]}, entries).sum_out("z")
    assert xy.values.ravel() == pytest.approx([0.1, 0.3, 0.25, 0.35])
    assert xy.sum_out("y").values == pytest.approx([0.4, 0.6])
