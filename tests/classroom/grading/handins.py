"""An instructor's own notebook, and ways to make and grade students' copies of a notebook."""

import csv
import io
import json
import zipfile
from copy import deepcopy

import pytest
from nbformat.v4 import new_code_cell

from course.classroom.derive import derive_lesson, worked_answer
from course.classroom.errors import CourseError
from course.classroom.grading import sandbox
from course.classroom.notebooks import is_answer
from tests.classroom.samples import answer, cell_of, check, code, course, notebook, text

SQUARES = """def squares(n):
    ### BEGIN SOLUTION
    return [i**2 for i in range(1, n + 1)]
    ### END SOLUTION"""

SQUARES_TEST = """assert squares(2) == [1, 4]
### BEGIN HIDDEN TESTS
size = 7
assert sum(squares(size)) == 140, "seven squares"
### END HIDDEN TESTS"""

MEAN = """### BEGIN SOLUTION
mean = sum(data) / len(data)
### END SOLUTION"""


def _why_no_sandbox():
    try:
        sandbox.require()
    except CourseError as error:
        return str(error).splitlines()[0]
    return ""


NO_SANDBOX = _why_no_sandbox()
needs_sandbox = pytest.mark.skipif(bool(NO_SANDBOX), reason=NO_SANDBOX)


def homework():
    """With nbgrader's markers, plain asserts, hidden tests, and no `setup` tag."""
    cells = [
        text("# Homework 1", "title"),
        code("from math import isclose\ndata = [1, 2, 6]", "given"),
        text("### Exercise 1: Squares", "first"),
        answer(SQUARES, "squares"),
        check(SQUARES_TEST, "squares"),
        text("### Exercise 2: A mean", "second"),
        answer(MEAN, "mean"),
        check("assert isclose(mean, 3)", "mean"),
    ]
    cells[4].metadata.nbgrader.points = 2
    return notebook(*cells)


class Copy:
    """A student's copy of the lesson, changed step by step. Each method returns it."""

    def __init__(self, master):
        self.master = master
        self.notebook = deepcopy(derive_lesson(master))
        self.cells = self.notebook.cells

    def solve(self, *names):
        """Write the right answer to these exercises, or to all."""
        for cell in filter(is_answer, self.master.cells):
            if not names or cell.id.removesuffix("-answer") in names:
                self.write(cell.id, worked_answer(cell))
        return self

    def write(self, cell_id, source):
        cell_of(self.notebook, cell_id).source = source
        return self

    def answer(self, name, source):
        return self.write(f"{name}-answer", source)

    def add(self, source, before=None):
        self.cells.insert(self._index(before), new_code_cell(source))
        return self

    def duplicate(self, cell_id, source, before=None):
        """Copy and paste a cell, which keeps its metadata, and then type in it."""
        twin = new_code_cell(source, metadata=deepcopy(cell_of(self.notebook, cell_id).metadata))
        self.cells.insert(self._index(before), twin)
        return self

    def move(self, cell_id, before=None):
        cell = self.cells.pop(self._index(cell_id))
        self.cells.insert(self._index(before), cell)
        return self

    def delete(self, *cell_ids):
        self.cells[:] = [cell for cell in self.cells if cell.id not in cell_ids]
        return self

    def lose(self, *keys):
        """Drop ``metadata`` or ``id`` from the notebook and every cell."""
        for part in (self.notebook, *self.cells):
            for key in keys:
                part.pop(key, None)
        return self

    def __bytes__(self):
        return json.dumps(self.notebook).encode()

    def _index(self, cell_id):
        return [cell.id for cell in self.cells].index(cell_id) if cell_id else len(self.cells)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(
            content.encode() if isinstance(content, str) else bytes(content)
        )
    return folder


def zipped(files):
    """A name may be a pair of the name and its day in March 2027."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for key, content in files.items():
            name, day = key if isinstance(key, tuple) else (key, 1)
            member = zipfile.ZipInfo(name, (2027, 3, day, 12, 0, 0))
            archive.writestr(member, bytes(content), zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def gradebook(out):
    return {row["student_id"]: row for row in read_csv(out / "gradebook.csv")}


def grade(folder, *options):
    """Grade ``folder/in`` against ``folder/hw.ipynb``, into ``folder/out``, unconfined."""
    paths = [folder / "in", "--master", folder / "hw.ipynb", "--out", folder / "out"]
    return course("grade", *paths, "--no-sandbox", *options)
