import numpy as np
import pytest

from course.examples.chains import (
    rich_and_poor,
    ring,
    seattle_precipitation,
    seattle_wet_days,
    weather,
)
from course.markov import count_transitions


def test_weather():
    assert weather().transition[0] == pytest.approx([0.5, 0.4, 0.1])
    assert not weather().is_reversible


def test_rich_and_poor():
    settled = rich_and_poor().distribution_after([5000, 35000], 500)
    assert settled.round().tolist() == [26667, 13333]


def test_ring():
    assert ring(4, 0.5, 0.2).transition[0] == pytest.approx([0.3, 0.5, 0, 0.2])
    assert ring(4, 0.7, 0.3).period == 2
    with pytest.raises(ValueError, match="at most 1"):
        ring(4, 0.7, 0.7)


def test_seattle():
    dates, _ = seattle_precipitation()
    assert (dates == np.arange("2012-01-01", "2016-01-01", dtype="datetime64[D]")).all()
    assert count_transitions(seattle_wet_days()).tolist() == [[633, 204], [204, 419]]
