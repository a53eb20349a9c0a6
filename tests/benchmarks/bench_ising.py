"""A 128 × 128 Ising grid: one sweep, and a frame of its explorer while it plays. CPU time."""

import time

from course.examples.ising import Ising
from course.explore.lesson06 import magnet
from tests.benchmarks.harness import Row


def seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def rows():
    model = Ising((128, 128), 2.27)
    sweeps = min(seconds(lambda: model.sample(100, burn_in=0, rng=0)) for _ in range(3))
    yield Row("one sweep of 128 × 128 spins", sweeps / 100)
    explorer = magnet().set(n=0)
    explorer.widget  # so that each frame is encoded and sent
    frames = sorted(seconds(lambda n=n: explorer.set(n=n)) for n in range(1, 301))
    yield Row("explorer frame, sampling and encoding included: median", frames[150])
    yield Row("explorer frame: slowest of 300", frames[-1])
