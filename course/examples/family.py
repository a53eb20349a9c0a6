"""A made-up family in which a recessive disease may run."""

import numpy as np

from course.bayesnet import BayesNet, Node

#: Each child's two parents. C and D are siblings, so the father and mother are first cousins.
PARENTS = {
    "C": ["A", "B"],
    "D": ["A", "B"],
    "father": ["E", "C"],
    "mother": ["D", "F"],
    "uncle": ["D", "F"],
    "baby": ["father", "mother"],
}
PEOPLE = ("A", "B", "E", "F", *PARENTS)


def family(frequency: float = 0.01, cousins: bool = True) -> BayesNet:
    """Each person has 0, 1 or 2 faulty copies of a gene, and ``"<person> ill"`` is yes with 2.

    A parent passes on one of their two copies at random. Each copy of someone whose parents are
    not in the network is faulty with probability ``frequency``. Unless ``cousins``, C is such a
    person, and so no relation of D's.

    >>> family()["baby"].table[1, 1].tolist()  # the child of two carriers
    [0.25, 0.5, 0.25]
    """
    passed_on = np.array([[1, 0], [0.5, 0.5], [0, 1]])
    mendel = [[np.convolve(one, other) for other in passed_on] for one in passed_on]
    founder = np.convolve([1 - frequency, frequency], [1 - frequency, frequency])
    nodes = []
    for person in PEOPLE:
        parents = PARENTS.get(person, []) if cousins or person != "C" else []
        nodes.append(Node(person, [0, 1, 2], parents, mendel if parents else founder))
        nodes.append(Node(f"{person} ill", ["yes", "no"], [person], [[0, 1], [0, 1], [1, 0]]))
    return BayesNet(nodes)
