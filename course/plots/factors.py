"""Small factors drawn as tables, side by side."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from course.bayesnet import Factor
from course.plots.graphs import INK
from course.plots.style import ESTIMATE

COLUMN, GAP, ROW = 0.62, 0.45, 0.25  # inches


def draw_factors(
    factors: Mapping[str, Factor], between: Sequence[str] = (), ax: Axes | None = None
) -> None:
    """Draw each factor under its title, a row for each entry, with a bar behind the number.

    ``between`` holds a sign, such as "×" or "=", for each gap between tables.
    """
    widths = [COLUMN * (len(factor.variables) + 1.2) for factor in factors.values()]
    width = sum(widths) + GAP * (len(widths) - 1)
    height = ROW * (2.6 + max(factor.values.size for factor in factors.values()))
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(figsize=(width, height), layout="none").add_axes((0, 0, 1, 1))
    ax.set(xlim=(-0.05, width + 0.05), ylim=(height, 0))
    ax.set_axis_off()

    def write(x: float, row: float, text: object, weight: str = "normal") -> None:
        ax.text(x, ROW * row, str(text), ha="center", va="center", weight=weight, parse_math=False)

    lefts = np.cumsum([0, *np.add(widths, GAP)])
    for left, wide, (title, factor) in zip(lefts, widths, factors.items()):
        write(left + wide / 2, 0.6, title, "bold")
        ax.plot([left, left + wide], [2.2 * ROW] * 2, color=INK, linewidth=0.8)
        for row, labels in enumerate(
            [factor.variables, *itertools.product(*factor.states.values())]
        ):
            for column, label in enumerate(labels):
                write(left + COLUMN * (column + 0.5), row + 1.7 + 0.1 * bool(row), label)
        values, start = factor.values.ravel(), left + wide - 1.2 * COLUMN
        rows = np.arange(len(values)) + 2.8
        lengths = 1.2 * COLUMN * values / max(1, values.max())
        ax.barh(ROW * rows, lengths, 0.85 * ROW, start, color=ESTIMATE, alpha=0.25)
        for row, value in zip(rows, values):
            write(start + 0.6 * COLUMN, row, f"{value:.4g}")
    for left, sign in zip(lefts[1:], between):
        write(left - GAP / 2, 3.3, sign, "bold")
