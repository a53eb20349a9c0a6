import math
from functools import partial

import numpy as np
import pytest

from course import bayesnet
from tests.exercises.support import assert_right, assert_wrong


def row(net, name, world):
    return net[name].table[tuple(net.states[p].index(world[p]) for p in net.parents[name])]


def chance(net, name, world):
    return row(net, name, world)[net.states[name].index(world[name])]


def by_cdf(p, rng):
    return np.searchsorted(np.cumsum(p)[:-1], rng.random())


def forward(net, rng, pick=by_cdf, order=lambda net: net.order, clamped=()):
    world = dict(clamped)
    for name in order(net):
        if name not in world:
            world[name] = net.states[name][pick(row(net, name, world), rng)]
    return world


def one_uniform(net, rng):
    u = rng.random()
    return forward(net, rng, lambda p, _: np.searchsorted(np.cumsum(p)[:-1], u))


def by_choice_of_label(net, rng):
    world = {}
    for name in net.order:
        world[name] = rng.choice(net.states[name], p=row(net, name, world))
    return world


def reject(samples, query, state, evidence, keep=all, under=len, error_under=len):
    rows = [dict(zip(samples, values)) for values in zip(*samples.values())]
    kept = [r[query] == state for r in rows if keep([r[v] == s for v, s in evidence.items()])]
    p = sum(kept) / under(kept)
    return [p, np.std(kept, ddof=1) / math.sqrt(error_under(kept))]


def weighted(net, evidence, rng, over=lambda net, e: e, combine=math.prod, pick=by_cdf):
    world = forward(net, rng, pick, clamped=evidence)
    return world, combine([chance(net, v, world) for v in net.order if v in over(net, evidence)])


def unclamped(net, evidence, rng):
    world = forward(net, rng)
    return world, math.prod(chance(net, name, world) for name in evidence)


def conditional(net, name, world, tables=lambda net, v: net, total=sum):
    scores = [
        math.prod(chance(net, v, world | {name: state}) for v in tables(net, name))
        for state in net.states[name]
    ]
    return [score / total(scores) for score in scores]


def family(net, name):
    return [name, *net.children[name]]


def bounds(found, waiting, state, hurts=lambda s, x: s != x, helps=lambda s, x: s in (x, None)):
    def share(pairs):
        return sum(m for s, m in pairs if s == state) / sum(m for _, m in pairs)

    against = [("other", m) for s, m in waiting if hurts(s, state)]
    return share(found + against), share(
        found + [(state, m) for s, m in waiting if helps(s, state)]
    )


RIGHT = [
    ("13-forward", forward),
    ("13-forward", by_choice_of_label),
    ("13-rejection", reject),
    ("13-cost", 9_000_000),
    ("13-cost", 1e7),
    ("13-weighting", weighted),
    ("13-conditional", conditional),
    ("13-conditional", lambda net, v, w: dict(zip(net.states[v], conditional(net, v, w, family)))),
    ("13-trap", "D"),
    ("13-bounds", bounds),
]

WRONG = [
    ("13-forward", partial(forward, order=list), "parents first"),
    ("13-forward", partial(forward, pick=lambda p, rng: p.argmax()), "Every sample is the same"),
    ("13-forward", lambda net, rng: forward(net, np.random.default_rng(0)), "Every sample"),
    ("13-forward", partial(forward, pick=lambda p, rng: int(rng.random() > p[0])), "first two"),
    ("13-forward", one_uniform, "fresh random number"),
    ("13-forward", partial(forward, pick=lambda p, rng: rng.integers(len(p))), "frequencies"),
    ("13-forward", lambda net, rng: dict.fromkeys(net, 0), "not its position"),
    ("13-forward", lambda net, rng: list(forward(net, rng)), "dictionary"),
    ("13-forward", lambda net, rng: bayesnet.forward_sample(net, 1, rng), "yourself"),
    ("13-rejection", partial(reject, under=lambda kept: 4000), "joint probability"),
    ("13-rejection", partial(reject, error_under=lambda kept: 4000), "rejected samples too"),
    ("13-rejection", partial(reject, error_under=lambda kept: 1), "one sample"),
    ("13-rejection", partial(reject, keep=any), "all of the evidence"),
    ("13-rejection", partial(reject, keep=lambda tests: tests[-1]), "only the last"),
    ("13-rejection", partial(reject, keep=lambda tests: True), "ignores the evidence"),
    ("13-cost", 1476, "must be drawn"),
    ("13-cost", 6250, "keeps one"),
    ("13-cost", 15_625_000, "worst case"),
    ("13-cost", 92_250, "squared"),
    ("13-weighting", partial(weighted, over=lambda net, e: []), "stays at 1"),
    ("13-weighting", partial(weighted, over=lambda net, e: net), "whole joint"),
    ("13-weighting", partial(weighted, combine=lambda terms: terms[-1]), "overwrite"),
    ("13-weighting", partial(weighted, combine=lambda terms: np.log(terms).sum()), "logarithm"),
    ("13-weighting", partial(weighted, pick=lambda p, rng: rng.integers(len(p))), "frequencies"),
    ("13-weighting", unclamped, "not drawn"),
    ("13-conditional", partial(conditional, tables=lambda net, v: [v]), "children are left out"),
    ("13-conditional", partial(conditional, tables=lambda net, v: net.children[v]), "own table"),
    (
        "13-conditional",
        partial(conditional, tables=lambda net, v: family(net, v)[:2]),
        "first child",
    ),
    ("13-conditional", partial(conditional, tables=family, total=lambda s: 1), "their sum"),
    ("13-conditional", bayesnet.blanket_conditional, "yourself"),
    ("13-trap", "b", "own start"),
    ("13-trap", "e", "one choice"),
    ("13-bounds", partial(bounds, hurts=lambda s, x: True), "the lesson's"),
    ("13-bounds", partial(bounds, hurts=lambda s, x: s not in (x, None)), "may go against"),
    ("13-bounds", partial(bounds, helps=lambda s, x: s == x), "may go to"),
    ("13-bounds", partial(bounds, hurts=lambda s, x: False), "no bound"),
]


@pytest.mark.parametrize(("name", "answer"), RIGHT)
def test_right_answers_pass(name, answer):
    assert_right(name, answer)


@pytest.mark.parametrize(("name", "answer", "words"), WRONG)
def test_wrong_answers_are_named(name, answer, words):
    assert_wrong(name, answer, words)
