"""Each explorer's slowest control against ``interact`` drawing the same figure afresh.

Both sides do the sampling. ``interact`` builds the figure in its callback and the notebook
turns it into a PNG, as usual. Ours is a change of the real widget, on values not seen before.
Set COURSE_EXPLORERS to part of a name, such as ``lesson05``, to time only those.
"""

import os
import time
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from statistics import median

import ipywidgets
from IPython.core.pylabtools import print_figure

from course.plots import use_style
from tests.benchmarks.harness import Row
from tests.explore.catalogue import explorers, spread


def cpu_seconds_to_move(widget, value):
    start = time.process_time()
    widget.value = value
    return time.process_time() - start


def with_interact(make, key, value):
    def callback(moved):
        if moved:
            explorer = make()
            explorer.arrange(**{key: value})
            explorer.live.figure.set_layout_engine("none")  # interact's users get bbox "tight"
            print_figure(explorer.live.figure, "png")

    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):  # it clears the terminal's line
        return cpu_seconds_to_move(ipywidgets.interactive(callback, moved=False).children[0], True)


def rows():
    use_style()
    for name, make in explorers().items():
        if os.environ.get("COURSE_EXPLORERS", "") not in name:
            continue
        timings = []
        for key in make().controls:
            explorer = make()
            explorer.widget
            control = explorer.controls[key]
            values = spread([v for v in control.values if v != control.value], 5)
            ours = median(cpu_seconds_to_move(control.source, value) for value in values)
            theirs = median(with_interact(make, key, value) for value in spread(values, 3))
            timings.append(Row(f"{name}: {key}", ours, "interact", theirs))
        yield min(timings, key=lambda row: row.peer / row.ours)
