"""A graph in the course of elimination, a tree of cliques, and the messages that travel on either.

Each drawing can be changed and shown again, so that an explorer need not draw it afresh.
"""

import itertools
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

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
    """An undirected graph. `show` greys out the variables that have gone and adds the fill-in.

    The fills are translucent and lie over the names, so that no text is drawn again for a frame.
    """

    def __init__(
        self, graph: GraphLike, positions: Mapping[str, Point], ax: Axes | None = None
    ) -> None:
        self.graph = as_graph(graph)
        drawing = draw_graph([], self.graph, positions=positions, ax=ax)
        self._pairs = [(a, b) for a in self.graph for b in sorted(self.graph[a]) if a < b]
        self._end = cache(lambda name, towards: drawing.rim(name, drawing.centres[towards]))
        self._lines = LineCollection([], zorder=1)
        outlines = [drawing.nodes[name].get_xy() for name in self.graph]
        self._nodes = PolyCollection(outlines, linewidth=1.3, zorder=5)
        for node in drawing.nodes.values():
            node.set_edgecolor("none")
        for layer in self._lines, self._nodes:
            drawing.ax.add_collection(layer, autolim=False)
        self.artists: list[Artist] = [self._lines, self._nodes]
        self.show([])

    def show(self, removals: Sequence[Removal], finished: bool = False) -> None:
        """Show the last removal as it happens, or if ``finished`` the graph with its fill-in."""
        gone = set() if finished else {removal.variable for removal in removals[:-1]}
        fill_in = [pair for removal in removals for pair in removal.fill_in]
        pairs = self._pairs + fill_in
        fills = {name: ("white", 0.8 if name in gone else 0.0) for name in self.graph}
        if removals and not finished:
            fills |= dict.fromkeys(removals[-1].neighbours, (BLUE, 0.13))
            fills[removals[-1].variable] = BLUE, 0.4
        self._nodes.set_facecolor(list(fills.values()))
        self._nodes.set_edgecolor([GONE if name in gone else INK for name in self.graph])
        self._lines.set_segments([(self._end(a, b), self._end(b, a)) for a, b in pairs])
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


@lru_cache
def _lettering(name: str, size: float, box: str) -> tuple[Path, Path]:
    """The outlines of a name's letters and of a box round them, in points from their centre."""
    letters = TextPath((0, 0), name, size) if name else Path([(0, 0)])
    low, high = np.min(letters.vertices, axis=0), np.max(letters.vertices, axis=0)
    centred = letters.transformed(Affine2D().translate(*-(low + high) / 2))
    return centred, BoxStyle(box)(*(low - high) / 2, *(high - low), size)  # type: ignore[operator]


class _Plates:
    """Names in boxes, as two collections: far quicker to draw than a `Text` for each name."""

    def __init__(self, ax: Axes, size: float, box: str, outline: str) -> None:
        self._style = size, box
        placing: dict[str, Any] = {"offset_transform": ax.transData, "transform": Affine2D()}
        placing |= {"sizes": [1], "zorder": 3, "clip_on": False, "in_layout": False}
        self.boxes = PathCollection([], facecolor="white", edgecolor=outline, **placing)
        self._letters = PathCollection([], facecolor="black", linewidth=0, snap=False, **placing)
        self.artists = [ax.add_collection(c, autolim=False) for c in (self.boxes, self._letters)]

    def show(self, groups: Sequence[Sequence[str]], centres: Any) -> None:
        """Write the `initials` of each group of variables at its centre."""
        shapes = [_lettering(initials(group), *self._style) for group in groups]
        offsets = np.reshape(centres, (-1, 2))
        self._letters.set(paths=[letters for letters, _ in shapes], offsets=offsets)
        self.boxes.set(paths=[box for _, box in shapes], offsets=offsets)


class TreeDrawing:
    """Room for a tree of cliques, each named by its `initials`.

    The root goes at the top, unless ``places`` maps each name to a point in the unit square.
    """

    def __init__(self, ax: Axes, places: Mapping[str, Point] | None = None) -> None:
        self._places = places
        ax.set(xlim=(0, 1), ylim=(0, 1))
        ax.set_axis_off()
        self.centres: dict[int, Point] = {}
        self._shown: list[int] = []
        self._lines = LineCollection([], color=INK, linewidth=1.3, zorder=1)
        ax.add_collection(self._lines)
        self._separators = _Plates(ax, 10, "square,pad=0.25", "none")
        self._cliques = _Plates(ax, 11.5, "round,pad=0.6,rounding_size=0.9", INK)
        self.artists: list[Artist] = [
            self._lines,
            *self._separators.artists,
            *self._cliques.artists,
        ]

    def show(self, tree: JunctionTree, cliques: Any = None, n_edges: int | None = None) -> None:
        """Show the cliques with these numbers and the first ``n_edges`` edges; by default, all."""
        if self._places:
            self.centres = {i: self._places[initials(c)] for i, c in enumerate(tree.cliques)}
        else:
            self.centres = _tree_layout(tree)
        shown = self._shown = list(range(len(tree.cliques)) if cliques is None else cliques)
        self._cliques.show([tree.cliques[i] for i in shown], [self.centres[i] for i in shown])
        edges = tree.edges[:n_edges]
        ends = [[self.centres[i], self.centres[j]] for i, j in edges]
        self._lines.set_segments(ends)
        middles = [np.mean(segment, axis=0) for segment in ends]
        self._separators.show([tree.separators[i] for i, _ in edges], middles)

    def colour(self, faces: Mapping[int, Any]) -> None:
        """Fill these cliques with these colours, and the rest with white."""
        self._cliques.boxes.set_facecolor([faces.get(i, "white") for i in self._shown])


def draw_junction_tree(
    tree: JunctionTree, ax: Axes, places: Mapping[str, Point] | None = None
) -> TreeDrawing:
    """Draw a small junction tree, with each separator written on its edge."""
    drawing = TreeDrawing(ax, places)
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
