"""A graph in the course of elimination, a tree of cliques, and the messages that travel on either.

Each drawing can be changed and shown again, so that an explorer need not draw it afresh.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from course.bayesnet import JunctionTree
from course.bayesnet.ordering import GraphLike, Removal, as_graph, triangulate
from course.plots.graphs import INK, draw_graph
from course.plots.layout import Point
from course.plots.style import BLUE, PURPLE

FILL_IN = PURPLE  #: an edge that elimination adds
INWARD, OUTWARD = BLUE, PURPLE  #: messages of the two passes
CURRENT, NEAR = "#7fbce3", "#dcecf7"  #: the face of the node in hand, and of those around it
GONE = "#d0d0d0"


class EliminationDrawing:
    """An undirected graph. `show` greys out the variables that have gone and adds the fill-in."""

    def __init__(
        self, graph: GraphLike, positions: Mapping[str, Point], ax: Axes | None = None
    ) -> None:
        self.graph = as_graph(graph)
        self.drawing = draw_graph([], self.graph, positions=positions, ax=ax)
        self._pairs = [(a, b) for a in self.graph for b in sorted(self.graph[a]) if a < b]
        self._lines = LineCollection([], zorder=1)
        self.drawing.ax.add_collection(self._lines, autolim=False)
        self.artists: list[Artist] = [self._lines, *self.drawing.artists]
        self.show([])

    def show(self, removals: Sequence[Removal], finished: bool = False) -> None:
        """Show the last removal as it happens, or if ``finished`` the graph with its fill-in."""
        gone = set() if finished else {removal.variable for removal in removals[:-1]}
        fill_in = [pair for removal in removals for pair in removal.fill_in]
        pairs = self._pairs + fill_in
        faces = {}
        if removals and not finished:
            faces = dict.fromkeys(removals[-1].neighbours, NEAR) | {removals[-1].variable: CURRENT}
        self.drawing.colour(faces)
        for name, node in self.drawing.nodes.items():
            node.set_edgecolor(GONE if name in gone else INK)
            self.drawing.labels[name].set_color(GONE if name in gone else "black")
        self._lines.set_segments([[self.drawing.centres[v] for v in pair] for pair in pairs])
        self._lines.set_color(
            [GONE if gone & set(p) else FILL_IN if p in fill_in else INK for p in pairs]
        )
        self._lines.set_linewidth([2.6 if pair in fill_in else 1.3 for pair in pairs])


def draw_triangulated(
    graph: GraphLike, order: Sequence[str], positions: Mapping[str, Point], ax: Axes | None = None
) -> None:
    """Draw a graph and, thick and pink, the edges that eliminating in this order would add."""
    drawing = EliminationDrawing(graph, positions, ax)
    drawing.show(triangulate(drawing.graph, order), finished=True)


def initials(variables: Sequence[str]) -> str:
    """Name a small clique by its variables' first letters.

    >>> initials(["tub", "lung", "either"])
    'ELT'
    """
    return "".join(sorted(name[0].upper() for name in variables))


class TreeDrawing:
    """Room for a tree of up to ``most`` cliques, each named by its `initials`.

    The root goes at the top, unless ``places`` maps each name to a point in the unit square.
    """

    def __init__(self, ax: Axes, most: int, places: Mapping[str, Point] | None = None) -> None:
        self._places = places
        ax.set(xlim=(0, 1), ylim=(0, 1))
        ax.set_axis_off()
        self.centres: dict[int, Point] = {}
        self._lines = LineCollection([], color=INK, linewidth=1.3, zorder=1)
        ax.add_collection(self._lines)
        middle: dict[str, Any] = {"ha": "center", "va": "center", "parse_math": False}
        oval = {"boxstyle": "round,pad=0.45,rounding_size=0.9", "fc": "white", "ec": INK}
        plate = {"boxstyle": "square,pad=0.12", "fc": "white", "ec": "none"}
        self._cliques = [ax.text(0, 0, "", size=11.5, bbox=oval, **middle) for _ in range(most)]
        self._separators = [ax.text(0, 0, "", size=10, bbox=plate, **middle) for _ in range(most)]
        self.artists: list[Artist] = [self._lines, *self._separators, *self._cliques]

    def show(self, tree: JunctionTree, cliques: Any = None, n_edges: int | None = None) -> None:
        """Show the cliques with these numbers and the first ``n_edges`` edges; by default, all."""
        if self._places:
            self.centres = {i: self._places[initials(c)] for i, c in enumerate(tree.cliques)}
        else:
            self.centres = _tree_layout(tree)
        for text in self._cliques + self._separators:
            text.set_visible(False)
        for i in range(len(tree.cliques)) if cliques is None else cliques:
            name = initials(tree.cliques[i])
            self._cliques[i].set(text=name, position=self.centres[i], visible=True)
        ends = [[self.centres[i], self.centres[j]] for i, j in tree.edges[:n_edges]]
        self._lines.set_segments(ends)
        for (i, _), segment in zip(tree.edges, ends):
            name = initials(tree.separators[i])
            self._separators[i].set(text=name, position=np.mean(segment, axis=0), visible=True)

    def colour(self, faces: Mapping[int, Any]) -> None:
        """Fill these cliques with these colours, and the rest with white."""
        for i, text in enumerate(self._cliques):
            if box := text.get_bbox_patch():
                box.set_facecolor(faces.get(i, "white"))


def draw_junction_tree(
    tree: JunctionTree, ax: Axes, places: Mapping[str, Point] | None = None
) -> TreeDrawing:
    """Draw a small junction tree, with each separator written on its edge."""
    drawing = TreeDrawing(ax, len(tree.cliques), places)
    drawing.show(tree)
    return drawing


def _tree_layout(tree: JunctionTree) -> dict[int, Point]:
    """Give each leaf a column, and put each other clique above the middle of its children."""
    columns = itertools.count()
    places: dict[int, Point] = {}

    def place(i: int, depth: int) -> float:
        below = [place(child, depth + 1) for child, parent in tree.edges if parent == i]
        places[i] = (float(np.mean(below)) if below else next(columns), depth)
        return places[i][0]

    for i, parent in enumerate(tree.parents):
        if parent is None:
            place(i, 0)
    width, height = next(columns), max(1, *(depth for _, depth in places.values()))
    return {i: ((x + 0.5) / width, 0.92 - 0.84 * y / height) for i, (x, y) in places.items()}


class MessageArrows:
    """An arrow beside an edge for each message sent so far, the latest one the boldest."""

    def __init__(self, ax: Axes, centres: Mapping[Any, Any]) -> None:
        ax.apply_aspect()
        self._to_pixels: Any = ax.transData.frozen()
        self._centres = centres
        self.artist = PolyCollection([], linewidth=0, zorder=5)
        ax.add_collection(self.artist, autolim=False)

    def show(self, route: Sequence[Sequence[Any]], n_sent: int) -> None:
        """``route`` lists every (sender, receiver): the first half inward, the second outward."""
        along = np.array([-15, 5, 5, 15, 5, 5, -15])[:, None]  # an arrow's outline, in pixels
        across = 17 + np.array([-2, -2, -6, 0, 6, 2, 2])[:, None]
        to_pixels = self._to_pixels
        outlines = []
        for sender, receiver, *_ in route[:n_sent]:
            start, end = to_pixels.transform([self._centres[sender], self._centres[receiver]])
            dx, dy = (end - start) / np.hypot(*(end - start))
            outline = (start + end) / 2 + along * [dx, dy] + across * [-dy, dx]
            outlines.append(to_pixels.inverted().transform(outline))
        self.artist.set_verts(outlines)
        colours = [INWARD if 2 * k < len(route) else OUTWARD for k in range(n_sent)]
        self.artist.set_facecolor(
            [(c, 1 if k == n_sent else 0.4) for k, c in enumerate(colours, 1)]
        )
