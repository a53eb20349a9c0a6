"""The instructor's notebook: which cells are given, which are answers, and what earns marks."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from course.classroom import notebooks
from course.classroom.derive import derive_lesson
from course.classroom.errors import CourseError
from course.classroom.names import bound_names, read_names, statements


def names_bound(source: str, imports: bool = True) -> frozenset[str]:
    """Return the names that a cell defines, or tries to if it has a syntax error.

    >>> sorted(names_bound("import math\\nx = 1", imports=False)), sorted(names_bound("def f(:"))
    (['x'], ['f'])
    """
    try:
        lines = statements(source)
        kept = [s for s in lines if imports or not isinstance(s, ast.Import | ast.ImportFrom)]
        if lines:
            return frozenset(name for line in kept for name in bound_names(line))
    except (RecursionError, MemoryError, RuntimeError):  # nested too deeply for the parser
        pass
    return frozenset(a or b for a, b in re.findall(r"^(?:def +(\w+)|(\w+) *=)", source, re.M))


def _names_read(source: str) -> set[str]:
    return {name for line in statements(source) for name in read_names(line)}


@dataclass(frozen=True)
class Question:
    """A column of the gradebook: a check, or a cell that is marked by hand."""

    name: str
    title: str
    points: float
    place: int  # of its cell in the master
    answers: dict[int, frozenset[str]]  # each answer cell's place, and the names taken from it
    by_hand: bool = False
    hidden: bool = False  # students cannot run all of this check
    feeds_later_cells: bool = False


class Master:
    """A worked notebook, read for marking. A cell's *place* is its index in ``cells``."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notebook = notebooks.read_notebook(path)
        self.cells = [c for c in self.notebook.cells if not notebooks.has_tag(c, "solution-only")]
        self.released = derive_lesson(self.notebook).cells
        code = {i: c for i, c in enumerate(self.cells) if c.cell_type == "code"}
        self.binds = {i: names_bound(c.source) for i, c in code.items()}
        self._reads = {i: _names_read(c.source) for i, c in code.items()}
        self.answers = {
            i: names_bound(c.source, imports=False)
            for i, c in code.items()
            if notebooks.is_answer(c)
        }
        rest = [i for i, c in code.items() if i not in self.answers and not notebooks.is_check(c)]
        self.teaching = [i for i in rest if not notebooks.has_tag(code[i], "explorer")]
        self.given = [i for i in rest if notebooks.has_tag(code[i], "setup")] or self.teaching
        rebound = re.findall(r"\bglobal +(.+)", "\n".join(c.source for c in code.values()))
        self.students_names = set(re.findall(r"\w+", " ".join(rebound))).union(
            *self.answers.values()
        )
        self.questions = [self._question(i) for i, c in enumerate(self.cells) if _is_marked(c)]
        names = [question.name for question in self.questions]
        if not names:
            raise CourseError(
                f"{path} has nothing to grade: no cell has the metadata "
                '"nbgrader": {"grade": true, "grade_id": ..., "points": ...}.'
            )
        if repeated := {name for name in names if names.count(name) > 1}:
            raise CourseError(f"In {path}, two cells have the grade_id '{min(repeated)}'.")

    @property
    def title(self) -> str:
        """The notebook's first heading."""
        text = "\n".join(c.source for c in self.cells if c.cell_type == "markdown")
        heading = re.search(r"^# +(.*\S)", text, re.M)
        return heading[1] if heading else self.path.stem

    def find(self, word: str) -> Question:
        """Return the question meant by a name or a number: ``01-darts``, ``darts`` or ``2``."""
        named = [q for q in self.questions if word in (q.name, re.sub(r"^\d\d-", "", q.name))]
        numbered = [q for q in self.questions if q.title.startswith(f"Exercise {word}:")]
        if named or len(numbered) == 1:
            return (named or numbered)[0]
        known = ", ".join(question.name for question in self.questions)
        raise CourseError(f"There is no exercise '{word}'. Choose from: {known}.")

    def select(self, words: Sequence[str]) -> list[Question]:
        """Return the questions named, in the notebook's order; with no names, all of them."""
        chosen = [self.find(word) for word in words]
        return [q for q in self.questions if q in chosen or not chosen]

    def expected_line(self, question: Question) -> str:
        """Return what one of the course's own checks prints for a right answer."""
        call = rf"\bcheck\(\s*[\"']{re.escape(question.name)}[\"']"
        ours = any("course.exercises" in self.cells[place].source for place in self.binds)
        called = re.search(call, self.cells[question.place].source)
        return f"Correct: {question.name}" if ours and called else ""

    def _question(self, place: int) -> Question:
        cell = self.cells[place]
        name = notebooks.grade_id(cell) or cell.id
        owners = [
            e for e in notebooks.exercises(self.notebook) if cell is e.answer or cell in e.checks
        ]
        title = owners[0].title if owners else ""
        if not notebooks.is_check(cell):
            own = {place: frozenset[str]()} if notebooks.is_answer(cell) else {}
            return Question(name, title, notebooks.points(cell), place, own, by_hand=True)
        later = [reads for i, reads in self._reads.items() if i > place]
        return Question(
            name,
            title,
            notebooks.points(cell),
            place,
            self._answers_tested_at(place),
            hidden="BEGIN HIDDEN TESTS" in cell.source,
            feeds_later_cells=any(self.binds[place] & reads for reads in later),
        )

    def _answers_tested_at(self, place: int) -> dict[int, frozenset[str]]:
        """A check tests the nearest answer above it, and any other whose names it reads."""
        above = [i for i in reversed(self.answers) if i < place]
        wanted = self._reads[place] - self.binds[place]
        tested = {}
        for i in above:
            if names := self.answers[i] & wanted:
                tested[i] = names
                wanted = wanted - names
        if above:
            tested.setdefault(above[0], self.answers[above[0]])
        return tested


def _is_marked(cell: NotebookNode) -> bool:
    marks = cell.metadata.get("nbgrader", {})
    return bool(marks.get("grade") or marks.get("task"))
