"""Where a graph's nodes go. A unit is the distance between neighbours; y points up."""

import itertools
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

Point: TypeAlias = tuple[float, float]
Edge: TypeAlias = tuple[Any, Any]
SWEEPS = 8


def layered_layout(
    nodes: Sequence[Hashable], edges: Sequence[Edge]
) -> tuple[dict[Any, Point], dict[Edge, list[Point]]]:
    """Place a directed acyclic graph in rows, arrows pointing down, by Sugiyama's method.

    Returns each node's position, and for each edge the points where it passes between the nodes
    of the rows that it skips.
    """
    graph = _graph(nx.DiGraph, nodes, edges)
    if not nx.is_directed_acyclic_graph(graph):
        raise ValueError(f"The arrows form a cycle: {nx.find_cycle(graph)}.")
    generations = list(nx.topological_generations(graph))
    depth = {node: i for i, row in enumerate(generations) for node in row}
    for node in itertools.chain(*reversed(generations)):  # shorten arrows where that costs nothing
        if graph.out_degree(node) > graph.in_degree(node):
            depth[node] = min(depth[child] for child in graph[node]) - 1

    bends = {(a, b): [object() for _ in range(depth[b] - depth[a] - 1)] for a, b in edges}
    for (a, b), stops in bends.items():
        graph.remove_edge(a, b)
        nx.add_path(graph, [a, *stops, b])
        depth.update({stop: depth[a] + i for i, stop in enumerate(stops, 1)})
    rows: list[list[Any]] = [[] for _ in generations]
    for node in graph:
        rows[depth[node]].append(node)

    x = _spread(graph, _untangled(graph, rows), set(nodes))
    at = {node: (x[node], -float(depth[node])) for node in graph}
    return {n: at[n] for n in nodes}, {e: [at[stop] for stop in bends[e]] for e in bends}


def _untangled(graph: nx.DiGraph, rows: list[list[Any]]) -> list[list[Any]]:
    """Sort each row by its neighbours' mean place, down then up; keep the fewest crossings."""
    place = {node: i - len(row) / 2 for row in rows for i, node in enumerate(row)}

    def crossings() -> int:
        total = 0
        for row in rows:
            a, b = np.reshape([(place[u], place[v]) for u in row for v in graph[u]], (-1, 2)).T
            total += int(((a[:, None] < a) & (b[:, None] > b)).sum())
        return total

    best, fewest = [list(row) for row in rows], crossings()
    for side, ordered in [(graph.pred, rows), (graph.succ, rows[::-1])] * SWEEPS:
        for row in ordered:
            wanted = {n: fmean([place[m] for m in side[n]] or [place[n]]) for n in row}
            row.sort(key=wanted.__getitem__)
            place.update({node: i - len(row) / 2 for i, node in enumerate(row)})
        if (count := crossings()) < fewest:
            best, fewest = [list(row) for row in rows], count
    return best


def _spread(graph: nx.DiGraph, rows: list[list[Any]], real: set[Any]) -> dict[Any, float]:
    """Move each node as near its neighbours as it can go without crowding its own row."""
    x = {node: i - len(row) / 2 for row in rows for i, node in enumerate(row)}
    for row in (rows + rows[::-1]) * SWEEPS:
        widths = np.array([1 if node in real else 0.3 for node in row])
        packed = widths.cumsum() - widths / 2
        wanted = [fmean([x[m] for m in nx.all_neighbors(graph, n)] or [x[n]]) for n in row]
        if row:
            x.update(zip(row, (isotonic_regression(wanted - packed).x + packed).tolist()))
    return x


def spring_layout(nodes: Sequence[Hashable], edges: Sequence[Edge]) -> dict[Any, Point]:
    """Place an undirected graph so that distances on the page follow distances in the graph."""
    graph = _graph(nx.Graph, nodes, edges)
    if len(graph) == 1:
        return {nodes[0]: (0.0, 0.0)}
    steps = dict(nx.shortest_path_length(graph))
    apart = 1 + max(max(row.values()) for row in steps.values())  # between separate components
    distances = {a: {b: steps[a].get(b, apart) for b in graph} for a in graph}
    points = np.array(list(nx.kamada_kawai_layout(graph, distances).values()))
    _, axes = np.linalg.eigh(points.T @ points)
    points = points @ axes[:, ::-1]  # the long side lies along the page
    points *= np.where(points[0] > 0, -1, 1) * [1, -1]  # the first node is at the upper left
    gaps = np.linalg.norm(points[:, None] - points, axis=-1)[np.triu_indices(len(points), 1)]
    points /= max(gaps.min(), gaps.max() / len(points))
    return {node: (x, y) for node, (x, y) in zip(graph, points.tolist())}


def _graph(kind: type[nx.Graph], nodes: Sequence[Hashable], edges: Sequence[Edge]) -> Any:
    graph = kind()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges)
    return graph
