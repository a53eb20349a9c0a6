"""Live figures. Each lesson's explorers are in its own module, such as `lesson05`."""

from course.explore.controls import Choice, Reseed, Slider, Steps, Text, Toggle, linear, logarithmic
from course.explore.explorer import Explorer
from course.explore.live import panels

__all__ = [
    "Choice",
    "Explorer",
    "Reseed",
    "Slider",
    "Steps",
    "Text",
    "Toggle",
    "linear",
    "logarithmic",
    "panels",
]
