"""Checks for lesson 10, Bayesian networks."""

import itertools
import math
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
from numpy.random import Generator

from course import bayesnet
from course.bayesnet import BayesNet
from course.examples import networks
from course.exercises._networks import entry, lopsided_net, random_arrows, worlds
from course.exercises.attempt import Attempt
from course.exercises.checking import exercise
from course.exercises.compare import close, expect, expect_unseen, numbers
from course.exercises.verdicts import WrongAnswer


@exercise("10-coal", forbid=[networks.coal])
def coal(answer: Attempt, rng: Generator) -> None:
    net, truth = answer(), networks.coal()
    if not isinstance(net, BayesNet):
        raise WrongAnswer("Return a `BayesNet`, made from a list of five `Node`s.", got=net)
    if set(net) != set(truth):
        raise WrongAnswer('Name the five nodes "Y", "H", "C", "E" and "R".', got=list(net))
    for name, states in truth.states.items():
        if set(net.states[name]) != set(states):
            message = "A node's states are not the ones that the exercise gives."
            raise WrongAnswer(message, node=name, got=net.states[name], expected=states)
        if set(net.parents[name]) != set(truth.parents[name]):
            message = "A node has the wrong parents. They are its direct causes, and no others."
            raise WrongAnswer(message, node=name, its_parents=list(net.parents[name]))

    for name in truth:
        got, right = (np.array([entry(n, name, w) for w in worlds(truth)]) for n in (net, truth))
        if close(got, right):
            continue
        message = "A table does not match the story."
        if close(got, 1 - right):
            message = "A table's columns are swapped: they follow the order of the node's states."
        elif name == "C" and close(np.sort(net["C"].table, None), np.sort(truth["C"].table, None)):
            message = (
                "C has the right numbers in the wrong rows. The first axis is the first parent, "
                "and each axis follows the order of that parent's states."
            )
        i = int(np.argmax(abs(got - right) > 1e-6))
        world = list(worlds(truth))[i]
        given = {parent: world[parent] for parent in truth.parents[name]}
        raise WrongAnswer(message, entry=f"{name} = {world[name]}", given=given, yours=got[i])


@exercise("10-joint", forbid=[BayesNet.joint_probability, bayesnet.probability_of_evidence])
def joint(answer: Attempt, rng: Generator) -> None:
    for sizes in ({}, {"A": 3, "C": 4, "E": 3}):
        net = lopsided_net("BC AC CD AE DE", rng, sizes)
        marginals = bayesnet.JunctionTree(net).marginals()
        every = list(worlds(net))
        for world in (every[i] for i in rng.permutation(len(every))[:12]):
            terms = {name: entry(net, name, world) for name in net}
            mistakes = {
                "The entries are added. The chain rule multiplies them.": sum(terms.values()),
                "Nodes with no parents have tables too: include them.": math.prod(
                    p for name, p in terms.items() if net.parents[name]
                ),
                "That multiplies the marginals, as if there were no arrows.": math.prod(
                    marginals[name][state] for name, state in world.items()
                ),
            }
            if not sizes:
                index = net.evidence_indices(world)
                mistakes["The axes are out of order: the parents as listed, then the node."] = (
                    math.prod(t[tuple(index[v] for v in (s[-1], *s[:-1]))] for s, t in net.tables)
                )
                mistakes["The parents' axes are out of order: keep them as listed."] = math.prod(
                    t[tuple(index[v] for v in (*sorted(s[:-1]), s[-1]))] for s, t in net.tables
                )
            shuffled = {name: world[name] for name in rng.permutation(list(world)).tolist()}
            expect(answer(net, shuffled), math.prod(terms.values()), mistakes)


@exercise("10-explained", function=False)
def explained(answer: Any, rng: Generator) -> None:
    mistakes = {
        "That is the prior, or a numerator that has not been divided by the total.": 0.1,
        "That is before you look at the tank. Use only the rows with an empty one.": (
            0.1 * 0.92 / (0.1 * 0.92 + 0.9 * 0.168)
        ),
        "The two likelihoods are compared with no prior. Weight each by p(battery).": 1 / 1.8,
        "That is the joint probability of the flat case. Divide by the total of both.": 0.02,
        "That is for a tank that is not empty.": 0.09 / (0.09 + 0.9 * 0.01),
    }
    hint = "Not quite. Weigh p(battery) × Pr(fails | battery, empty tank) for flat against good."
    expect_unseen(answer, 0.1 / (0.1 + 0.9 * 0.8), mistakes, hint, rtol=0.02)


_QUESTIONS = {
    "a": ("asia", "smoke", []),
    "b": ("asia", "smoke", ["xray"]),
    "c": ("xray", "bronc", []),
    "d": ("xray", "bronc", ["either"]),
    "e": ("tub", "bronc", ["either", "smoke"]),
    "f": ("tub", "smoke", ["lung", "dysp"]),
}


@exercise("10-by-eye", function=False)
def by_eye(answer: Any, rng: Generator) -> None:
    if not isinstance(answer, str | list | tuple | set):
        raise WrongAnswer('Give the letters as one string, such as "abc".', got=answer)
    chosen = {letter for letter in "".join(map(str, answer)).lower() if letter.isalnum()}
    if not chosen <= _QUESTIONS.keys():
        raise WrongAnswer("Use only the letters a to f.", got=answer)
    for letter, (x, y, given) in _QUESTIONS.items():
        path = bayesnet.open_path(networks.asia(), x, y, given)
        if path and letter in chosen:
            message = "One of your pairs has an open path. Look at each node along it."
            raise WrongAnswer(message, question=letter, open_path=" - ".join(path))
    if any(
        bayesnet.d_separated(networks.asia(), *q) for k, q in _QUESTIONS.items() if k not in chosen
    ):
        raise WrongAnswer(
            "Your pairs are all d-separated, but so is another. One blocking node shuts a path.",
            got=answer,
        )


def _separated_by(
    net: BayesNet,
    x: str,
    y: str,
    given: Collection[str],
    opens: Callable[[str], bool],
    over_paths: Callable[[Iterable[bool]], bool] = all,
    along_path: Callable[[Iterable[bool]], bool] = any,
) -> bool:
    """d-separation with one part of the rule changed: ``opens`` is asked of each collider."""
    return over_paths(
        along_path(
            not opens(v) if {a, b} <= set(net.parents[v]) else v in given
            for a, v, b in zip(path, path[1:], path[2:])
        )
        for path in bayesnet.all_paths(net, x, y)
    )


def _misreadings(net: BayesNet, x: str, y: str, given: set[str]) -> dict[str, bool]:
    above = net.ancestral_set(given)

    def judged(opens: Callable[[str], bool] = above.__contains__, **rule: Any) -> bool:
        return _separated_by(net, x, y, given, opens, **rule)

    return {
        "The answers are reversed: True means that every path is blocked.": not judged(),
        "A collider is also opened by an observed descendant.": judged(lambda v: v in given),
        "A collider is opened by any observed descendant, not only by a child.": judged(
            lambda v: not given.isdisjoint([v, *net.children[v]])
        ),
        "Colliders are treated like other nodes. For them the rule is the other way round.": judged(
            lambda v: v not in given
        ),
        "An unobserved collider, with no observed descendant, blocks its path.": judged(
            lambda v: True
        ),
        "Observing a collider opens it.": judged(lambda v: False),
        "One blocked path is not enough: every path must be blocked.": judged(over_paths=any),
        "One blocking node is enough to block a path.": judged(along_path=all),
    }


@exercise("10-separated", forbid=[bayesnet.open_path, bayesnet.blocking_nodes])
def separated(answer: Attempt, rng: Generator) -> None:
    cases = []
    for arrows in ["AC BC CD DE", "AB AC BD CD EF", *(random_arrows(rng, 6, 7) for _ in range(3))]:
        net = lopsided_net(arrows, rng)
        for x, y in itertools.combinations(net, 2):
            rest = [name for name in net if name not in (x, y)]
            for size in range(3):
                cases += [(net, x, y, set(given)) for given in itertools.combinations(rest, size)]
    said = []
    for case in cases:
        if not isinstance(verdict := answer(*case), bool | np.bool_):
            raise WrongAnswer("Return True or False.", got=verdict)
        said.append(bool(verdict))
    failed = [case for case, got in zip(cases, said) if got != bayesnet.d_separated(*case)]
    if failed:
        readings = [_misreadings(*case) for case in cases]
        named = (text for text in readings[0] if [r[text] for r in readings] == said)
        path = bayesnet.open_path(*failed[0])
        raise WrongAnswer(
            next(named, "Your verdict is wrong on this graph."),
            got=answer(*failed[0]),
            in_fact=f"{' - '.join(path)} is open" if path else "every path is blocked",
        )


@exercise("10-blanket", forbid=[bayesnet.markov_blanket])
def blanket(answer: Attempt, rng: Generator) -> None:
    for arrows in ["AB BC CD ED FB DG", *(random_arrows(rng, 8, 11) for _ in range(4))]:
        net = lopsided_net(arrows, rng)
        for name in sorted(net, key=lambda v: v != "C"):
            result = answer(net, name)
            names = list(result) if isinstance(result, Iterable) else [result]
            if not all(isinstance(v, str) for v in names):
                raise WrongAnswer("Return a set of names.", got=result)
            got, right = set(names), bayesnet.markov_blanket(net, name)
            faults = {
                "A node is not in its own blanket.": name in got,
                "The node's parents are missing.": set(net.parents[name]) - got,
                "The node's children are missing.": set(net.children[name]) - got,
                "The children's other parents are missing.": right - got,
                "Your blanket holds a node that shares no table with this one.": got - right,
            }
            for message, found in faults.items():
                if found:
                    raise WrongAnswer(message, got=got, expected=right)


@exercise("10-fit", forbid=[bayesnet.fit_tables])
def fit(answer: Attempt, rng: Generator) -> None:
    for shape, a in [((3, 4), 1.0), ((4, 2), 0.5), ((2, 3), 0.0)]:
        seen = shape[0] - (a > 0)  # with a pseudocount, the last row has no data
        parent = rng.permutation(np.arange(41) % seen)
        child = np.minimum(rng.integers(0, shape[1], 41), rng.integers(0, shape[1], 41) + parent)
        counts = np.zeros(shape)
        np.add.at(counts, (parent, child), 1)
        padded, once = counts + a, (counts > 0) + a
        right = padded / padded.sum(axis=1, keepdims=True)
        with np.errstate(all="ignore"):
            totals = counts.sum(axis=1, keepdims=True)
            mistakes = {
                "That is the joint table. Divide each row by its own total.": padded / padded.sum(),
                "The columns sum to 1. It is each row that must.": padded / padded.sum(axis=0),
                "The table is transposed: a row for each state of the parent.": right.T,
                "Each row's total must include the pseudocount once for every state.": (
                    padded / (totals + a)
                ),
                "`+= 1` on arrays of indices counts a repeated pair once. Try a loop.": (
                    once / once.sum(axis=1, keepdims=True)
                ),
            }
        got = numbers(answer(parent, child, shape, a))
        if not np.isfinite(got).all():
            raise WrongAnswer("A row with no data gives 0/0. Add the pseudocount first.", got=got)
        expect(got, right, mistakes)
