"""Every control of every explorer, moved through its widget, over its range."""

import re

import numpy as np
import pytest

from tests.explore.catalogue import explorers, spread

EXPLORERS = explorers()
pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.parametrize("name", EXPLORERS)]


def assert_healthy(explorer):
    assert not re.search(r"Not drawn|\bnan\b", explorer.readout), (
        explorer.settings,
        explorer.readout,
    )


def test_each_control_works_over_its_range_and_leaves_no_trace(name):
    explorer = EXPLORERS[name]()
    image = explorer.widget.children[1]
    opening, opening_view = explorer.settings, (bytes(image.value), explorer.readout)
    for key, control in explorer.controls.items():
        views = set()
        for value in spread(control.values, 12):
            control.source.value = value
            assert explorer.settings[key] == value
            assert_healthy(explorer)
            views.add((bytes(image.value), explorer.readout))
        assert len(views) > 1, f"{key} changes nothing"
        explorer.set(**opening)
        assert (bytes(image.value), explorer.readout) == opening_view, f"{key} left a trace"


def test_controls_work_together_at_their_ends_and_between(name):
    explorer = EXPLORERS[name]().set()
    rng = np.random.default_rng(0)
    for trial in range(12):
        for key, control in explorer.controls.items():
            values = spread(control.values, 2) if trial % 2 else control.values
            explorer.arrange(**{key: values[rng.integers(len(values))]})
        assert_healthy(explorer.set())
