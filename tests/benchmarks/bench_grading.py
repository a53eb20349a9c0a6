"""Grading a class, against nbgrader's autograde on the same submissions. It takes many minutes.

Both must give every student the expected marks, or there is no result. COURSE_GRADING_LESSON and
COURSE_GRADING_STUDENTS choose another lesson or a smaller class.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from nbgrader.api import Gradebook

from course._shipped import SOLUTIONS
from course.classroom import notebooks
from tests.benchmarks.harness import Row, seconds
from tests.classroom.grading.handins import Copy, gradebook, write_files


def hand_in(folder, path, size):
    """Write nbgrader's layout, and return each student's score. Most leave one exercise undone."""
    master = notebooks.read_notebook(path)
    exercises = notebooks.exercises(master)
    expected = {}
    for number in range(size):
        done = [e for i, e in enumerate(exercises, 1) if i != number % (len(exercises) + 1)]
        work = Copy(master).solve(*(exercise.name for exercise in done))
        write_files(folder, {f"submitted/s{number}/hw/{path.name}": work})
        expected[f"s{number}"] = sum(notebooks.points(c) for e in done for c in e.checks)
    return expected


def start(folder, *words):
    command = [sys.executable, "-m", *map(str, words)]
    return psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def run(folder, *words):
    assert start(folder, *words).wait() == 0, words


def ours(folder, path, expected, *options):
    """Return the seconds taken, and the most memory that the command's own process held."""
    began, peak = time.perf_counter(), 0
    process = start(
        folder, "course", "grade", "submitted", "--master", path, "--out", "out", *options
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    assert {s: float(row["score"]) for s, row in gradebook(folder / "out").items()} == expected
    return time.perf_counter() - began, peak


def theirs(folder, path, expected):
    """Return the seconds that autograde takes; registering the assignment is not counted."""
    (folder / "source/hw").mkdir(parents=True)
    shutil.copy(path, folder / "source/hw")
    run(folder, "nbgrader", "generate_assignment", "hw")
    taken = seconds(lambda: run(folder, "nbgrader", "autograde", "hw"))
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as book:
        assert {s.student_id: s.score for s in book.assignment_submissions("hw")} == expected
    return taken


def rows():
    lesson = os.environ.get("COURSE_GRADING_LESSON", "05")
    size = int(os.environ.get("COURSE_GRADING_STUDENTS", 30))
    (path,) = notebooks.find_notebooks(SOLUTIONS, [lesson])
    with TemporaryDirectory() as name:
        master = Path(shutil.copy(path, name))
        expected = hand_in(Path(name), master, size)
        taken, peak = ours(Path(name), master, expected)
        peer = theirs(Path(name), master, expected)
        yield Row(f"{size} submissions of lesson {lesson}", taken, "nbgrader", peer, peak)
    for count in (size, 10 * size):
        with TemporaryDirectory() as name:
            yield memory_row(Path(name), path, count)


def memory_row(folder, path, count):
    """A kernel is a process that ends with its notebook, so only the command's own can grow.

    Every notebook is of full size, and is read, stored and reported. To keep this short, only one
    in five needs a kernel, for one trivial exercise.
    """
    master = notebooks.read_notebook(path)
    first = notebooks.exercises(master)[0]
    for cell in master.cells:
        if notebooks.has_tag(cell, "setup"):
            cell.source = "pass"
    first.answer.source, first.checks[0].source = "x = 1", "assert x == 1"
    notebooks.write_notebook(folder / path.name, master)
    solved, untouched = bytes(Copy(master).solve(first.name)), bytes(Copy(master))
    files = {f"submitted/s{n}/hw/{path.name}": untouched if n % 5 else solved for n in range(count)}
    expected = {f"s{n}": 0 if n % 5 else notebooks.points(first.checks[0]) for n in range(count)}
    taken, peak = ours(
        write_files(folder, files), folder / path.name, expected, "--only", first.name
    )
    return Row(f"{count} submissions, for memory", taken, peak_bytes=peak)
