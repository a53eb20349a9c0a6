"""Plans: which tables to multiply, and when to sum each variable out.

A plan is made from the tables' variables alone, so its cost is known before any arithmetic.
Tables are numbered from 0, and each step's result takes the next free number.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from course.bayesnet.factor import check_table_size
from course.bayesnet.logtables import table_size
from course.bayesnet.network import Network
from course.bayesnet.ordering import (
    Removal,
    as_graph,
    complete_order,
    removals_by_fill_in,
    removals_in_order,
)

#: The variables of one table.
Scope: TypeAlias = tuple[str, ...]

#: Greedy factoring tries a table with this many others for each of its variables. Trying them all
#: would take time quadratic in the number of a node's children.
PARTNERS = 12


class Product(NamedTuple):
    """Multiply the tables numbered ``inputs`` and sum out ``summed``, which leaves ``kept``."""

    inputs: list[int]
    summed: Scope
    kept: Scope


def single_product_plan(
    net: Network, scopes: list[Scope], target: Scope, *, max_size: int
) -> list[Product]:
    """Enumeration: multiply everything, and only then add up."""
    hidden = tuple(dict.fromkeys(v for scope in scopes for v in scope if v not in target))
    check_table_size(table_size(net, hidden + target), max_size)
    return [Product(list(range(len(scopes))), hidden, target)]


def bucket_plan(
    net: Network,
    scopes: list[Scope],
    target: Scope,
    *,
    max_size: int,
    order: Iterable[str] | None = None,
) -> list[Product]:
    """Bucket elimination: each table waits in the bucket of the first of its variables to go."""
    graph = as_graph(scopes)
    if order is None:
        removals = removals_by_fill_in(graph, keep=target)
    else:
        removals = removals_in_order(graph, complete_order(order, net, graph.keys() - target))
    neighbours = neighbours_at_removal(net, removals, max_size)
    turn = {v: i for i, v in enumerate([*neighbours, *target])}.__getitem__
    results = [tuple(sorted(near, key=turn)) for near in neighbours.values()]
    buckets = defaultdict(list)
    for number, scope in enumerate(scopes + results):
        if scope:
            buckets[min(scope, key=turn)].append(number)
    return [Product(buckets[v], (v,), kept) for v, kept in zip(neighbours, results)]


def neighbours_at_removal(
    net: Network, removals: Iterable[Removal], max_size: int
) -> dict[str, Iterable[str]]:
    """Each variable's neighbours as it goes. Stop at the first table that would be too large."""
    neighbours: dict[str, Iterable[str]] = {}
    for v, near, _ in removals:
        check_table_size(table_size(net, [v, *near]), max_size)
        neighbours[v] = near
    return neighbours


def factoring_plan(
    net: Network, scopes: list[Scope], target: Scope, *, max_size: int
) -> list[Product]:
    """Greedy factoring: always take the product whose result is smallest beside its inputs.

    A variable is summed out as soon as a single table holds it.
    """
    scopes = list(scopes)
    holders: dict[str, dict[int, None]] = defaultdict(dict)  # sets that remember their order
    for number, scope in enumerate(scopes):
        for v in scope:
            holders[v][number] = None
    offers: list[tuple[float, int, Product]] = []

    def offer(*inputs: int) -> None:
        union = dict.fromkeys(v for i in inputs for v in scopes[i])
        summed = [v for v in union if v not in target and all(i in inputs for i in holders[v])]
        kept = tuple(v for v in union if v not in summed)
        growth = table_size(net, kept) / sum(table_size(net, scopes[i]) for i in inputs)
        if len(inputs) == 2 or summed:
            step = Product(sorted(inputs), tuple(summed), kept)
            heapq.heappush(offers, (growth, table_size(net, union), step))

    def offer_pairs(number: int) -> None:
        recent = (itertools.islice(reversed(holders[v]), PARTNERS) for v in scopes[number])
        for partner in set(itertools.chain(*recent)) - {number}:
            offer(partner, number)

    for number in range(len(scopes)):
        offer(number)
        offer_pairs(number)
    plan = []
    used: set[int] = set()
    while offers:
        _, size, step = heapq.heappop(offers)
        if used.isdisjoint(step.inputs):
            check_table_size(size, max_size)
            plan.append(step)
            used.update(step.inputs)
            for i in step.inputs:
                for v in scopes[i]:
                    del holders[v][i]
            for v in step.kept:
                holders[v][len(scopes)] = None
            scopes.append(step.kept)
            offer_pairs(len(scopes) - 1)
    return plan
