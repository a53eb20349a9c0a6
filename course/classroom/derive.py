"""From a worked notebook to the lesson that a learner gets. Nothing is run here."""

import ast
import re
from collections.abc import Callable
from copy import deepcopy

from nbformat import NotebookNode

from course.classroom import notebooks
from course.classroom.errors import CourseError
from course.classroom.names import bound_names, read_names, statements

_STARTER = re.compile(r"(\s*)#\|(?: |$)(.*)")
_CODE_STUB = ["# YOUR CODE HERE", "raise NotImplementedError()"]
_TEXT_STUB = "YOUR ANSWER HERE"


def derive_lesson(solution: NotebookNode) -> NotebookNode:
    """Return the notebook with stubs for answers, and without anything that gives them away."""
    lesson = deepcopy(solution)
    for cell in _revealing_cells(lesson):
        notebooks.clear_outputs(cell)
    for exercise in notebooks.exercises(lesson):
        _blank(exercise)
    lesson.cells = [cell for cell in lesson.cells if not notebooks.has_tag(cell, "solution-only")]
    for cell in lesson.cells:
        if _has_marker(cell, "SOLUTION"):
            raise CourseError(
                f"The cell '{notebooks.first_line(cell)}' has a solution marker but is not an "
                'answer cell: its metadata needs "nbgrader": {"solution": true, "grade_id": ...}.'
            )
        for kind in ("HIDDEN TESTS", "MARK SCHEME"):
            if _has_marker(cell, kind):
                cell.source = _replace_blocks(cell, kind, lambda *_: []).rstrip()
                notebooks.clear_outputs(cell)
        if notebooks.is_answer(cell) or notebooks.is_check(cell):
            notebooks.clear_outputs(cell)
            cell.metadata.deletable = False
        for name in list(cell.get("attachments", {})):
            if notebooks.is_answer(cell) and name not in cell.source:
                del cell.attachments[name]
    notebooks.record_release(lesson)
    return lesson


def worked_answer(cell: NotebookNode) -> str:
    """Return an answer cell's text as it would be written, without markers or starter code."""
    return _replace_blocks(
        cell, "SOLUTION", lambda block, _: [line for line in block if not _STARTER.match(line)]
    )


def _has_marker(cell: NotebookNode, kind: str) -> bool:
    return f"BEGIN {kind}" in cell.source or f"END {kind}" in cell.source


def _replace_blocks(
    cell: NotebookNode, kind: str, replace: Callable[[list[str], str], list[str]]
) -> str:
    """Return the text with ``replace(lines, indent)`` in the place of each marked block."""
    unpaired = CourseError(
        f"BEGIN {kind} and END {kind} do not pair up in the cell '{notebooks.first_line(cell)}'."
    )
    lines: list[str] = []
    block: list[str] | None = None
    for line in cell.source.split("\n"):
        if f"BEGIN {kind}" in line:
            if block is not None:
                raise unpaired
            block, indent = [], line[: len(line) - len(line.lstrip())]
        elif f"END {kind}" in line:
            if block is None:
                raise unpaired
            lines += replace(block, indent)
            block = None
        else:
            (lines if block is None else block).append(line)
    if block is not None:
        raise unpaired
    return "\n".join(lines)


def _blank(exercise: notebooks.Exercise) -> None:
    """Put stubs in an answer cell. As in nbgrader, a cell without markers is all answer."""
    cell = exercise.answer
    if not _has_marker(cell, "SOLUTION"):
        cell.source = f"BEGIN SOLUTION\n{cell.source}\nEND SOLUTION"
    given = _replace_blocks(cell, "SOLUTION", lambda _, indent: [f"{indent}pass"])
    users = [given, *(check.source for check in exercise.checks)]
    needed = {name for code in users for line in statements(code) for name in read_names(line)}

    def stub(block: list[str], indent: str) -> list[str]:
        if cell.cell_type != "code":
            return [_TEXT_STUB]
        if starter := [match for line in block if (match := _STARTER.match(line))]:
            return [(match[1] + match[2]).rstrip() for match in starter]
        top_level = [] if indent else statements("\n".join(block))
        values = [name for line in top_level if not _is_import(line) for name in bound_names(line)]
        blanks = [f"{name} = ..." for name in dict.fromkeys(values) if name in needed]
        return blanks or [indent + line for line in _CODE_STUB]

    cell.source = _replace_blocks(cell, "SOLUTION", stub)


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _revealing_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the cells that compute with an answer, directly or through other names."""
    secret: set[str] = set()
    revealing = []
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        hidden = notebooks.is_answer(cell) or notebooks.has_tag(cell, "solution-only")
        for statement in statements(cell.source):
            if not _is_import(statement) and (hidden or read_names(statement) & secret):
                secret.update(bound_names(statement))
                revealing.append(cell)
            else:
                secret.difference_update(bound_names(statement))
    return revealing
