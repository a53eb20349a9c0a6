"""The numbers that lesson 12 works by hand, and what it says that its explorers show."""

import itertools
import re

import numpy as np
import pytest

from course import bayesnet as bn
from course.examples.networks import asia, coal
from course.explore import lesson12 as explore
from course.plots.cliques import initials


def bold(explorer, **settings):
    explorer.arrange(**settings)
    return re.findall(r"<b>(.*?)</b>", explorer.readout)


def first_entries(evidence):
    messages = bn.polytree_propagation(coal(), evidence).messages
    return {m.sender + m.receiver: m.factor.values[0] for m in messages}


def test_the_coal_messages():
    sent = first_entries({"R": "rises"})
    assert list(sent)[:4] == ["RC", "EC", "HC", "CY"] and list(sent)[-2:] == ["CE", "CR"]
    expected = {"RC": 0.8, "EC": 0.5, "HC": 0.2, "CY": 14 / 31, "CE": 0.156 / 0.217, "CR": 0.39}
    assert {key: sent[key] for key in expected} == pytest.approx(expected)


def test_d_separation_falls_out_of_the_messages():
    assert first_entries({"H": "yes"})["CY"] == pytest.approx(0.5)
    for evidence in {"C": "rises"}, {"C": "rises", "R": "rises"}:
        assert first_entries(evidence)["CY"] == pytest.approx(0.410, abs=5e-4)


def test_echoes():
    explorer = explore.echoes()
    assert bold(explorer, fidelity=0.99) == ["0.998", "0.600"] and "settle" in explorer.readout
    assert bold(explorer, seen="differ")[1] == "0.600" and "still moving" in explorer.readout
    assert float(bold(explorer, fidelity=0.6)[0]) == pytest.approx(0.6, abs=0.01)


def test_asias_junction_trees():
    tree = bn.JunctionTree(asia())
    homes = [initials(tree.cliques[i]) for i in tree.assignment]
    assert homes == ["AT", "AT", "BLS", "BLS", "BLS", "ELT", "EX", "BDE"]
    assert initials(tree.cliques[-1]) == "BEL"
    assert " ".join(tree.order) == "asia tub xray dysp smoke lung bronc either"
    explorer = explore.build_a_tree()
    for order, last, size in zip(explorer.controls["order"].values, [13, 13, 10], [40, 40, 76]):
        assert bold(explorer, order=order, step=last)[-1] == str(size)


def test_tub_is_known_at_the_ninth_message():
    tree = bn.JunctionTree(asia())
    outward = [m.receiver for m in tree.propagate().messages[5:]]
    assert ["tub" in tree.cliques[i] for i in outward].index(True) + 6 == 9


def test_diagnosis():
    explorer = explore.diagnosis()
    assert bold(explorer, xray="yes", smoke="yes")[0] == "0.290"
    assert bold(explorer, smoke="no")[0] == "0.632" and "yes to tub, either" in explorer.readout
    assert bold(explorer, xray="no", smoke="unknown")[:3] == ["0.002", "0.003", "0.863"]
    nothing = dict.fromkeys(["xray", "dysp", "asia"], "unknown")
    assert {bold(explorer, **nothing, smoke=state)[0] for state in ("yes", "no")} == {"0.010"}


def grid(side, wrap):
    lines = [(i, j, (j + 1) % side) for i in range(side) for j in range(side - 1 + wrap)]
    pairs = [((i, j), (i, k)) for i, j, k in lines] + [((j, i), (k, i)) for i, j, k in lines]
    coupling = np.exp(np.outer([-1, 1], [-1, 1]) / 2.5)
    return bn.MarkovNetwork(bn.Factor({str(v): [-1, 1] for v in pair}, coupling) for pair in pairs)


def test_the_ising_torus_has_its_known_energy():
    agree = bn.JunctionTree(grid(4, wrap=True)).marginals({"(0, 0)": 1})["(0, 1)"][1]
    assert 2 - 4 * agree == pytest.approx(-1.379116, abs=1e-6)


def test_row_by_row_beats_minimum_fill_in_on_a_large_grid():
    net, rows = grid(20, wrap=False), map(str, itertools.product(range(20), repeat=2))
    by_rows, by_fill_in = (bn.JunctionTree(net, order, max_size=np.inf) for order in (rows, None))
    assert max(map(len, by_rows.cliques)) == 21 < max(map(len, by_fill_in.cliques))


def test_ten_diseases_make_one_clique():
    diseases = [bn.Node(f"d{i}", range(3), [], [0.2, 0.3, 0.5]) for i in range(10)]
    symptoms = [
        bn.Node(a.name + b.name, [0, 1], [a.name, b.name], np.full((3, 3, 2), 0.5))
        for a, b in itertools.combinations(diseases, 2)
    ]
    assert bn.JunctionTree(bn.BayesNet(diseases + symptoms)).size == 59_049 + 45 * 18
