"""The small Bayesian networks and graphs that the lessons work through."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from course._inputs import as_count
from course.bayesnet import BayesNet, Node

#: The undirected graph on which lesson 11 compares elimination orders.
ORDERING_EDGES = tuple(
    (e[0], e[1]) for e in ["HE", "HF", "HG", "EF", "EG", "EC", "ED", "AD", "CD", "BC", "AG"]
)
#: What the coal network's letters stand for.
COAL_TITLES = {
    "Y": "Y: coal output",
    "H": "H: heat wave",
    "C": "C: coal price",
    "E": "E: electricity price",
    "R": "R: unemployment",
}


def _binary(name: str, states: Sequence[str], parents: Sequence[str], first: ArrayLike) -> Node:
    """A node with two states, from the probability of the first for each setting of its parents."""
    p = np.asarray(first, dtype=float)
    return Node(name, states, parents, np.stack([p, 1 - p], axis=-1))


def coal() -> BayesNet:
    """Coal output (Y) and a long heat wave (H) move the price of coal (C), which moves the price
    of electricity (E) and unemployment (R). The numbers are made up for teaching.

    >>> coal().edges
    [('Y', 'C'), ('H', 'C'), ('C', 'E'), ('C', 'R')]
    """
    return BayesNet(
        [
            _binary("Y", ["rises", "falls"], [], 0.5),
            _binary("H", ["yes", "no"], [], 0.2),
            _binary("C", ["rises", "stable"], ["Y", "H"], [[0.4, 0.3], [0.7, 0.4]]),
            _binary("E", ["rises", "stable"], ["C"], [0.8, 0.1]),
            _binary("R", ["rises", "stable"], ["C"], [0.4, 0.1]),
        ]
    )


def asia() -> BayesNet:
    """The Asia chest clinic: is a patient's shortness of breath (dysp) due to tuberculosis (tub),
    lung cancer (lung) or bronchitis (bronc)? ``either`` is exactly "tub or lung".

    The probabilities are those of the fictitious example published in S. L. Lauritzen and
    D. J. Spiegelhalter (1988), "Local computations with probabilities on graphical structures and
    their application to expert systems", Journal of the Royal Statistical Society B 50, 157-224.
    """
    yes_no = ["yes", "no"]
    return BayesNet(
        [
            _binary("asia", yes_no, [], 0.01),
            _binary("tub", yes_no, ["asia"], [0.05, 0.01]),
            _binary("smoke", yes_no, [], 0.5),
            _binary("lung", yes_no, ["smoke"], [0.1, 0.01]),
            _binary("bronc", yes_no, ["smoke"], [0.6, 0.3]),
            _binary("either", yes_no, ["lung", "tub"], [[1, 1], [1, 0]]),
            _binary("xray", yes_no, ["either"], [0.98, 0.05]),
            _binary("dysp", yes_no, ["bronc", "either"], [[0.9, 0.8], [0.7, 0.1]]),
        ]
    )


def seven_nodes() -> BayesNet:
    """A made-up network that holds all three ways for two arrows to meet.

    Head to head: x1 → x7 ← x2. Tail to tail: x4 ← x6 → x5. Head to tail: x1 → x6 → x4.
    The last node, x3, is a child of x5 and x7.
    """
    on_off = ["on", "off"]
    return BayesNet(
        [
            _binary("x1", on_off, [], 0.4),
            _binary("x2", on_off, [], 0.3),
            _binary("x3", on_off, ["x5", "x7"], [[0.95, 0.5], [0.7, 0.05]]),
            _binary("x4", on_off, ["x6"], [0.9, 0.2]),
            _binary("x5", on_off, ["x6"], [0.8, 0.1]),
            _binary("x6", on_off, ["x1"], [0.85, 0.15]),
            _binary("x7", on_off, ["x1", "x2"], [[0.95, 0.8], [0.9, 0.05]]),
        ]
    )


def forked_chain() -> BayesNet:
    """The made-up network A → B → C, C → D1, C → D2, on which elimination is done by hand."""
    yes_no = ["yes", "no"]
    return BayesNet(
        [
            _binary("A", yes_no, [], 0.2),
            _binary("B", yes_no, ["A"], [0.7, 0.2]),
            _binary("C", yes_no, ["B"], [0.9, 0.3]),
            _binary("D1", yes_no, ["C"], [0.6, 0.1]),
            _binary("D2", yes_no, ["C"], [0.8, 0.3]),
        ]
    )


def coal_regions(n_regions: int) -> BayesNet:
    """The coal network with a price Ci and an unemployment figure Ri for each of several regions.

    >>> coal_regions(2).variables
    ('Y', 'H', 'C1', 'R1', 'C2', 'R2')
    """
    output, heat, price, _, jobs = coal().nodes
    nodes = [output, heat]
    for i in range(1, as_count(n_regions, "n_regions", maximum=10_000) + 1):
        nodes.append(Node(f"C{i}", price.states, price.parents, price.table))
        nodes.append(Node(f"R{i}", jobs.states, [f"C{i}"], jobs.table))
    return BayesNet(nodes)


def faults_and_alarms() -> BayesNet:
    """A made-up plant, too tangled for exact inference: 60 faults F1... and 150 alarms A1...

    Each fault is present with probability 0.05. Each alarm is wired to four faults, each of which
    sets it off with probability 0.6, and it also rings for no reason with probability 0.05.
    """
    yes_no = ["yes", "no"]
    faults = [_binary(f"F{i}", yes_no, [], 0.05) for i in range(1, 61)]
    n_present = (np.indices((2, 2, 2, 2)) == 0).sum(axis=0)
    rings = 1 - 0.95 * 0.4**n_present
    rng = np.random.default_rng(0)
    wiring = np.concatenate([rng.permutation(60).reshape(15, 4) for _ in range(10)])
    alarms = [
        _binary(f"A{i}", yes_no, [faults[j].name for j in wires], rings)
        for i, wires in enumerate(wiring, 1)
    ]
    return BayesNet([*faults, *alarms])
