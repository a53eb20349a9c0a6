"""Finding, reading and writing notebooks, and the meaning of nbgrader's cell metadata."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course.classroom.errors import CourseError

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def find_notebooks(folder: Path, wanted: Sequence[str] = ()) -> list[Path]:
    """Return a folder's notebooks in order, or those wanted: ``5``, ``05`` or a file's name."""
    paths = sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))
    if not paths:
        raise CourseError(f"There are no notebooks in {folder}.")
    chosen = []
    for name in wanted:
        stem = Path(name).name.removesuffix(".ipynb")
        matches = [p for p in paths if p.stem == stem or p.stem.split("_")[0] == stem.zfill(2)]
        if len(matches) != 1:
            choices = ", ".join(path.stem for path in matches or paths)
            raise CourseError(f"'{name}' does not name one lesson. Choose from: {choices}.")
        chosen += matches
    return list(dict.fromkeys(chosen)) or paths


def parse_notebook(data: bytes, name: str) -> NotebookNode:
    """Return a notebook in format 4.5, in which every cell has its own id.

    Only what the commands rely on is validated, since editors bend the rest of the schema.
    """
    try:
        raw = json.loads(data)
        for part in (raw, *raw["cells"]):
            part.setdefault("metadata", {})
        notebook = nbformat.v4.to_notebook_json(raw)
        valid = notebook.nbformat == 4 and all(map(_is_cell, notebook.cells))
    except (ValueError, AttributeError, TypeError, KeyError, RecursionError):
        valid = False
    if not valid:
        raise CourseError(f"{name} is damaged, or is not a Jupyter notebook (format 4).")
    notebook.nbformat_minor = 5
    give_unique_ids(notebook.cells)
    return notebook


def _is_cell(cell: NotebookNode) -> bool:
    return (
        cell.cell_type in ("code", "markdown", "raw")
        and isinstance(cell.source, str)
        and isinstance(cell.metadata.get("nbgrader", {}), dict)
        and isinstance(cell.metadata.get("tags", []), list)
    )


def is_cell_id(value: object) -> bool:
    """Say whether the notebook format allows this as a cell's id."""
    return isinstance(value, str) and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value) is not None


def give_unique_ids(cells: Sequence[NotebookNode]) -> None:
    """Replace missing and repeated cell ids, in the same way every time."""
    taken = {cell.id for cell in cells if is_cell_id(cell.get("id"))}
    unused = (name for n in count(1) if (name := f"cell-{n}") not in taken)
    seen = set()
    for cell in cells:
        if not is_cell_id(cell.get("id")) or cell.id in seen:
            cell.id = next(unused)
        seen.add(cell.id)


def read_notebook(path: Path) -> NotebookNode:
    """Read a notebook from a file; see `parse_notebook`."""
    return parse_notebook(path.read_bytes(), str(path))


def notebook_bytes(notebook: NotebookNode) -> bytes:
    """Return a notebook's file, laid out as Jupyter saves it, the same on every system."""
    return (nbformat.v4.writes_json(notebook) + "\n").encode("utf-8")


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that an interruption leaves either the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    """Write a notebook atomically."""
    write_atomically(path, notebook_bytes(notebook))


def grade_id(cell: NotebookNode) -> str | None:
    """Return nbgrader's name for a cell, if it has one."""
    name = cell.metadata.get("nbgrader", {}).get("grade_id")
    return name if isinstance(name, str) else None


def is_answer(cell: NotebookNode) -> bool:
    """Say whether the learner writes in this cell, be it code or Markdown."""
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def is_check(cell: NotebookNode) -> bool:
    """Say whether running this cell earns points. An answer that has points is marked by hand."""
    graded = bool(cell.metadata.get("nbgrader", {}).get("grade"))
    return graded and cell.cell_type == "code" and not is_answer(cell)


def points(cell: NotebookNode) -> float:
    """Return what a cell is worth."""
    return float(cell.metadata.get("nbgrader", {}).get("points", 0))


def has_tag(cell: NotebookNode, tag: str) -> bool:
    """Say whether a cell has a tag, such as ``setup``, ``explorer`` or ``solution-only``."""
    return tag in cell.metadata.get("tags", [])


def first_line(cell: NotebookNode) -> str:
    """Return enough of a cell to find it by."""
    return cell.source.strip().partition("\n")[0][:60]


def clear_outputs(cell: NotebookNode) -> None:
    """Make a cell look as if it had never run."""
    if cell.cell_type == "code":
        cell.outputs, cell.execution_count = [], None


def drop_widget_views(outputs: Iterable[dict]) -> None:
    """Leave a widget's still picture and text: the live view dies with its kernel."""
    for output in outputs:
        output.get("data", {}).pop(WIDGET_VIEW, None)


@dataclass
class Exercise:
    """An answer cell, with the heading above it and the checks and explanation that follow."""

    title: str
    answer: NotebookNode
    checks: list[NotebookNode] = field(default_factory=list)
    explanation: list[NotebookNode] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The name that its check prints, such as ``01-darts``."""
        return grade_id(self.checks[0] if self.checks else self.answer) or self.answer.id


def exercises(notebook: NotebookNode) -> list[Exercise]:
    """Return a notebook's exercises in order."""
    found: list[Exercise] = []
    headings: list[str] = []
    for cell in notebook.cells:
        if is_answer(cell):
            numbered = [heading for heading in headings if heading.startswith("Exercise")]
            found.append(Exercise((numbered or headings or [""])[-1], cell))
            headings = []
        elif found and is_check(cell):
            found[-1].checks.append(cell)
        elif found and has_tag(cell, "solution-only"):
            found[-1].explanation.append(cell)
        elif cell.cell_type == "markdown":
            headings += re.findall(r"^#+ +(.*\S)", cell.source, re.MULTILINE)
    return found


def fingerprint(cell: NotebookNode) -> str:
    """Return a short digest of a cell's text."""
    return _digest(cell.source.strip())


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def record_release(lesson: NotebookNode) -> None:
    """Note in a lesson what it holds now, so that a learner's work can be told apart later."""
    lesson.metadata["course"] = {
        "release": _digest([(cell.id, cell.source, cell.metadata) for cell in lesson.cells]),
        "released": {cell.id: fingerprint(cell) for cell in lesson.cells},
    }


def release(notebook: NotebookNode) -> str | None:
    """Return a digest of the lesson that a notebook began as."""
    return notebook.metadata.get("course", {}).get("release")


def released_cells(notebook: NotebookNode) -> dict[str, str]:
    """Return the fingerprint that each cell, by id, had when the lesson was built."""
    return notebook.metadata.get("course", {}).get("released", {})


def own_work(notebook: NotebookNode, lesson: NotebookNode) -> list[NotebookNode]:
    """Return the cells that someone wrote or changed in their copy of ``lesson``.

    The copy may be of an earlier release, whose fingerprints it carries.
    """
    ours = {*released_cells(notebook).values(), *map(fingerprint, lesson.cells)}
    return [c for c in notebook.cells if c.source.strip() and fingerprint(c) not in ours]
