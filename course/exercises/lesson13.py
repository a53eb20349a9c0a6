"""Checks for lesson 13, approximate inference."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.random import Generator

from course import bayesnet
from course._types import Array
from course.bayesnet import BayesNet
from course.exercises._networks import entry, lopsided_net, worlds
from course.exercises.attempt import Attempt
from course.exercises.chance import counts_fit
from course.exercises.checking import exercise
from course.exercises.compare import expect, expect_choice, expect_unseen, parts
from course.exercises.verdicts import WrongAnswer

_SAMPLERS: list[Callable] = [bayesnet.weighted_sample, bayesnet.gibbs_chains]
_CALLS = 2500


def _as_sample(result: Any, net: BayesNet) -> dict[str, Any]:
    if not isinstance(result, Mapping) or set(result) != set(net):
        raise WrongAnswer("A sample is a dictionary with a state for every variable.", got=result)
    if not all(isinstance(s, str) and s in net.states[name] for name, s in result.items()):
        raise WrongAnswer("Record each state itself, not its position or an array.", got=result)
    return dict(result)


def _calling(answer: Attempt, *arguments: Any) -> Any:
    try:
        return answer(*arguments)
    except WrongAnswer as verdict:
        if "KeyError" in verdict.mistake:
            raise WrongAnswer(
                "A state is looked up before it is recorded. Follow `net.order`, parents first.",
                **verdict.details,
            ) from None
        raise


def _require_forward(samples: list[dict[str, Any]], net: BayesNet, clamped: dict[str, Any]) -> None:
    """The samples must follow the product of the tables of the variables that are not clamped."""
    counts = Counter(tuple(sample[name] for name in net) for sample in samples)
    possible = [world for world in worlds(net) if world.items() >= clamped.items()]
    free = [name for name in net if name not in clamped]
    exact = [math.prod(entry(net, name, world) for name in free) for world in possible]
    seen = [counts[tuple(world.values())] for world in possible]
    if counts_fit(seen, exact):
        return
    if len(counts) == 1:
        message = (
            "Every sample is the same. Draw each state at random, from the `rng` you are given."
        )
    elif all(sample[name] in net.states[name][:2] for sample in samples for name in free):
        message = "Only the first two states are ever drawn. A variable may have more."
    elif len(counts) < len(possible) / 2:
        message = "Most combinations never appear. Does each variable get a fresh random number?"
    else:
        message = "The frequencies are wrong. Draw from the row that this sample's parents select."
    worst = int(np.argmax(abs(np.divide(seen, len(samples)) - exact)))
    share = seen[worst] / len(samples)
    raise WrongAnswer(message, sample=possible[worst], its_share=share, expected=exact[worst])


@exercise("13-forward", forbid=_SAMPLERS)
def forward(answer: Attempt, rng: Generator) -> None:
    net = lopsided_net("AC BC CD", rng, {"A": 3, "C": 3})
    _require_forward([_as_sample(_calling(answer, net, rng), net) for _ in range(_CALLS)], net, {})


@exercise("13-rejection")
def rejection(answer: Attempt, rng: Generator) -> None:
    net = lopsided_net("AB BC BD", rng, {"B": 3})
    for query, state, evidence in [("B", "b0", {"C": "c0", "D": "d0"}), ("D", "d1", {"A": "a1"})]:
        samples = bayesnet.forward_sample(net, 4000, rng)
        hit = samples[query] == state
        agree = np.array([samples[name] == seen for name, seen in evidence.items()])
        kept = np.asarray(agree.all(axis=0))
        estimate, error = parts(
            answer(samples, query, state, evidence), "the estimate", "its error"
        )
        p = hit[kept].mean()
        partly = "A sample is kept only if it agrees with all of the evidence."
        mistakes = {
            "That is the joint probability. Divide by the number kept, not drawn.": (
                hit & kept
            ).mean(),
            "That ignores the evidence.": hit.mean(),
            "That is the evidence given the query: the wrong way round.": kept[hit].mean(),
            partly: hit[agree.any(axis=0)].mean(),
            f"{partly} You test only the first item.": hit[agree[0]].mean(),
            f"{partly} You test only the last item.": hit[agree[-1]].mean(),
        }
        expect(estimate, p, mistakes, what="The estimate")
        spread = math.sqrt(p * (1 - p))
        mistakes = {
            "The error bar counts the rejected samples too. Use the number kept.": spread
            / 4000**0.5,
            "That is the spread of one sample. Divide by the root of the number kept.": spread,
            "That is the variance. Take its square root.": spread**2 / kept.sum(),
        }
        expect(
            error, spread / math.sqrt(kept.sum()), mistakes, what="The standard error", rtol=0.005
        )


@exercise("13-cost", function=False)
def cost(answer: Any, rng: Generator) -> None:
    kept = 0.82 * 0.18 / 0.01**2
    mistakes = {
        "That many must be kept. How many must be drawn to keep them?": kept,
        "That keeps one sample. How many must be kept for this error bar?": 1 / 0.00016,
        "The standard error is squared when you solve for the number of samples.": kept / 0.016,
        "The variance of one kept sample is p(1 − p), not 1.": 1e4 / 0.00016,
        "That is the worst case, p = 1/2. Use the p that you are given.": 2500 / 0.00016,
    }
    hint = "Not quite. Solve √(p(1 − p)/M) = 0.01 for M, and then M = N·Pr(e) for N."
    expect_unseen(answer, kept / 0.00016, mistakes, hint, rtol=0.1)


@exercise("13-weighting", forbid=_SAMPLERS)
def weighting(answer: Attempt, rng: Generator) -> None:
    net = lopsided_net("AC BC CD AE DE", rng, {"A": 3, "C": 3})
    for evidence, n_calls in [({"C": "c1", "E": "e0"}, _CALLS), ({"A": "a2", "D": "d1"}, 30)]:
        samples, checked = [], set()
        for _ in range(n_calls):
            result, weight = parts(_calling(answer, net, evidence, rng), "the sample", "its weight")
            samples.append(sample := _as_sample(result, net))
            if not sample.items() >= evidence.items():
                raise WrongAnswer(
                    "An observed variable is not drawn: set it to its state.", got=sample
                )
            if (key := repr((sample, weight))) not in checked:
                checked.add(key)
                terms = {name: entry(net, name, sample) for name in net}
                seen = [terms[name] for name in net.order if name in evidence]
                mistakes = {
                    "The evidence is clamped, but nothing pays for it: the weight stays at 1.": 1,
                    "The weight is the whole joint. Only observed variables contribute.": math.prod(
                        terms.values()
                    ),
                    "Only the last observed variable counts. Multiply; do not overwrite.": seen[-1],
                    "Return the weight itself, not its logarithm.": math.log(math.prod(seen)),
                }
                expect(weight, math.prod(seen), mistakes, what="The weight", sample=sample)
        _require_forward(samples, net, evidence)


@exercise(
    "13-conditional",
    forbid=[bayesnet.blanket_conditional, bayesnet.variable_elimination, bayesnet.enumeration],
)
def conditional(answer: Attempt, rng: Generator) -> None:
    net = lopsided_net("AC CD BD CE DF", rng, {"C": 3, "B": 4})
    every = list(worlds(net))

    def product(name: str, tables: list[str], world: dict[str, Any]) -> Array:
        trials = [world | {name: state} for state in net.states[name]]
        return np.array([math.prod(entry(net, v, trial) for v in tables) for trial in trials])

    for name, i in itertools.product("CABDF", rng.permutation(len(every))[:4]):
        world, children = every[i], list(net.children[name])
        slips = {
            "The children are left out. Evaluate their tables at each candidate state.": [name],
            "The variable's own table is left out.": children,
            "Only the first child is used. Multiply over all of them.": [name, *children[:1]],
            "Only the last child is used. Multiply over all of them.": [name, *children[-1:]],
        }
        scores = {text: product(name, tables, world) for text, tables in slips.items()}
        right = product(name, [name, *children], world)
        mistakes = {text: score / score.sum() for text, score in scores.items()}
        mistakes["The scores are right, but they must be divided by their sum."] = right
        got = answer(net, name, world)
        if isinstance(got, Mapping) and set(got) == set(net.states[name]):
            got = [got[state] for state in net.states[name]]
        expect(got, right / right.sum(), mistakes)


@exercise("13-trap", function=False)
def trap(answer: Any, rng: Generator) -> None:
    wrong = {
        "a": "No number of sweeps helps: the move out of the trap has probability exactly 0.",
        "b": "Each chain reports its own start, so the average reflects how you started them.",
        "c": "In any order, each single update still sees the other two and has only one choice.",
        "e": "While `either` is held at no, the pair has one choice; and then so has `either`.",
    }
    expect_choice(answer, "d", wrong)


@exercise("13-bounds")
def bounds(answer: Attempt, rng: Generator) -> None:
    for state in ("low", "high", "middle"):
        states = ["low", "middle", "high", "low", "high"]
        found = list(zip(states, rng.uniform(0.02, 0.08, 5).round(4).tolist()))
        waiting = list(
            zip([*states[:4], None, None], rng.uniform(0.005, 0.02, 6).round(4).tolist())
        )
        f, q = (sum(mass for _, mass in pairs) for pairs in (found, waiting))
        f_x, q_x = (sum(mass for s, mass in pairs if s == state) for pairs in (found, waiting))
        q_open = sum(mass for s, mass in waiting if s is None)
        lower, upper = parts(answer(found, waiting, state), "the lower bound", "the upper bound")
        loose = "That bound holds, but it is the lesson's. Use the states that are already fixed."
        mistakes = {
            loose: f_x / (f + q),
            "A waiting mass is only a ceiling: it cannot raise the lower bound.": (
                (f_x + q_x) / (f + q)
            ),
            "An assignment whose query is still open may go against this state.": (
                f_x / (f + q - q_x - q_open)
            ),
            "That is the share among the worlds found, which is no bound.": f_x / f,
        }
        expect(lower, f_x / (f + q - q_x), mistakes, what="The lower bound")
        mistakes = {
            loose: (f_x + q) / (f + q),
            "At best the other states' waiting mass comes to 0: leave it out of the total.": (
                (f_x + q_x + q_open) / (f + q)
            ),
            "An assignment whose query is still open may go to this state.": (f_x + q_x)
            / (f + q_x),
        }
        expect(upper, (f_x + q_x + q_open) / (f + q_x + q_open), mistakes, what="The upper bound")
