"""``course update``: bring in revised lessons, and carry the learner's work across."""

from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from course import _shipped
from course.classroom import notebooks
from course.classroom.errors import CourseError
from course.classroom.notebooks import fingerprint, grade_id, is_answer, is_check
from course.classroom.workspace import copy_missing_lessons

_REMOVED = "The lesson no longer has the next cell. It is kept because you wrote in it."
_REVISED = "The next cell is one that you edited. The lesson's revised version follows it."
_NEW_STUB = "Your answer is kept in the next cell, but the exercise now starts from this:"


@dataclass(frozen=True)
class Change:
    """What happened to one notebook: it is new, has a backup, or could not be read."""

    path: Path
    backup: Path | None = None
    fault: str | None = None


def update(folder: Path) -> Iterator[Change]:
    """Update each lesson in the folder that is of another release."""
    if not folder.is_dir():
        raise CourseError(f"There is no folder {folder}. Name yours, or run `course start`.")
    yield from map(Change, copy_missing_lessons(folder))
    backups = folder / "backups" / datetime.now().strftime("%Y-%m-%d_%H-%M-%S_%f")
    for shipped in notebooks.find_notebooks(_shipped.LESSONS):
        path, lesson = folder / shipped.name, notebooks.read_notebook(shipped)
        original = path.read_bytes()
        try:
            mine = notebooks.parse_notebook(original, str(path))
        except CourseError as error:
            yield Change(path, fault=str(error))
            continue
        if notebooks.release(mine) != notebooks.release(lesson):
            notebooks.write_atomically(backups / path.name, original)
            notebooks.write_notebook(path, merge(mine, lesson))
            yield Change(path, backup=backups / path.name)


def merge(mine: NotebookNode, lesson: NotebookNode) -> NotebookNode:
    """Return the revised lesson, holding everything that the learner wrote in their copy."""
    released = notebooks.released_cells(mine)
    written = {cell.id for cell in notebooks.own_work(mine, lesson)}
    originals = {fingerprint(cell) for cell in mine.cells if cell.id in released}
    mine, merged = deepcopy(mine), deepcopy(lesson)
    counterparts = _counterparts(mine, merged)

    # The learner's further cells go before or after a cell of the lesson, named by its id.
    before: dict[str, list[NotebookNode]] = {}
    after: dict[str | None, list[NotebookNode]] = defaultdict(list)
    anchor = None
    for cell in mine.cells:
        if (new := counterparts.get(cell.id)) is not None:
            anchor = new.id
            revised = released.get(new.id) != fingerprint(new)
            if cell.id in written:
                before[anchor] = _carry_edit(cell, new, revised)
            elif is_check(new) and not revised:
                _take_content(new, cell)  # Keeps the verdict that it printed.
        elif cell.id in released and cell.id in written:
            after[anchor] += [_note(_REMOVED), _as_added(cell)]
        elif cell.id in written or (cell.id not in released and fingerprint(cell) in originals):
            after[anchor].append(cell)

    cells = after[None]
    for cell in merged.cells:
        cells += [*before.get(cell.id, []), cell, *after[cell.id]]
    notebooks.give_unique_ids(cells)
    merged.cells = cells
    merged.metadata = {**merged.metadata, **mine.metadata, "course": merged.metadata.course}
    return merged


def _counterparts(mine: NotebookNode, lesson: NotebookNode) -> dict[str, NotebookNode]:
    """Pair the learner's cells, by id, with the lesson's: by id, else grade_id, else text."""
    pairs: dict[str, NotebookNode] = {}
    for key in (lambda cell: cell.id, grade_id, fingerprint):
        paired = {cell.id for cell in pairs.values()}
        free = {key(cell): cell for cell in lesson.cells if key(cell) and cell.id not in paired}
        for cell in mine.cells:
            if cell.id not in pairs and key(cell) in free:
                pairs[cell.id] = free.pop(key(cell))
    return pairs


def _carry_edit(cell: NotebookNode, new: NotebookNode, revised: bool) -> list[NotebookNode]:
    """Move an edit into the lesson's cell where it can go. Return the cells to put before it."""
    if cell.cell_type != new.cell_type or (revised and not is_answer(new)):
        return [_note(_REVISED), _as_added(cell)]
    notes = [_note(f"{_NEW_STUB}\n\n````python\n{new.source}\n````")] if revised else []
    _take_content(new, cell)
    return notes


def _take_content(new: NotebookNode, cell: NotebookNode) -> None:
    if cell.cell_type == new.cell_type:
        new.update({key: value for key, value in cell.items() if key not in ("id", "metadata")})


def _as_added(cell: NotebookNode) -> NotebookNode:
    """Return the cell as one of the learner's own, which no check or later release claims."""
    return NotebookNode({**cell, "id": None, "metadata": NotebookNode()})


def _note(text: str) -> NotebookNode:
    return _as_added(new_markdown_cell(f"**Updated.** {text}"))
