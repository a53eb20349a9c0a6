"""``course build``: run the worked notebooks and generate the lessons from them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from nbformat import NotebookNode, from_dict

from course.classroom import notebooks
from course.classroom.derive import derive_lesson
from course.classroom.errors import CourseError
from course.classroom.execute import run_notebook

_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def build(source: Path, out: Path, wanted: Sequence[str] = ()) -> Iterator[Path]:
    """Build the notebooks in ``source`` (a folder or one file), yielding each lesson written."""
    for path in _sources(source, wanted):
        target = out / path.name
        if target.exists() and target.samefile(path):
            raise CourseError(f"The lesson would replace {path} itself. Choose another --out.")
        original = path.read_bytes()
        solution = notebooks.parse_notebook(original, str(path))
        with _blaming(path):
            _tidy(solution)
            lesson = derive_lesson(solution)
        _protect_answers(target, lesson)
        with _blaming(path):
            run_notebook(solution, path.parent)
        # A run takes a while, and either file may have been saved in the meantime.
        if path.read_bytes() != original:
            raise CourseError(f"{path} was edited while it ran. Build it again.")
        _protect_answers(target, lesson)
        notebooks.write_notebook(path, solution)
        notebooks.write_notebook(target, derive_lesson(solution))
        yield target


def out_of_step(source: Path, out: Path, wanted: Sequence[str] = ()) -> list[str]:
    """Return a line for each lesson that is missing, stale or stray. No kernel is started."""
    paths = _sources(source, wanted)
    faults = []
    for path in paths:
        solution, target = notebooks.read_notebook(path), out / path.name
        with _blaming(path):
            lesson = derive_lesson(solution)
        code = [cell for cell in solution.cells if cell.cell_type == "code" and cell.source.strip()]
        if not target.exists():
            faults.append(f"{target} is missing.")
        elif notebooks.read_notebook(target) != lesson:
            faults.append(f"{target} is stale: it is not what {path} generates.")
        elif any(cell.get("execution_count") is None for cell in code):
            faults.append(f"{path} has cells that were never run.")
    if source.is_dir() and not wanted:
        strays = {path.name for path in out.glob("*.ipynb")} - {path.name for path in paths}
        faults += [f"{out / name} is stray: {source} has no such file." for name in sorted(strays)]
    return faults


def _sources(source: Path, wanted: Sequence[str]) -> list[Path]:
    return [source] if source.is_file() else notebooks.find_notebooks(source, wanted)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Say which notebook an error is about."""
    try:
        yield
    except CourseError as error:
        raise CourseError(f"{path}: {error}") from None


def _tidy(solution: NotebookNode) -> None:
    """Remove what editors leave behind, and name each graded cell after its grade_id."""
    for key in ("jupytext", "widgets"):
        solution.metadata.pop(key, None)
    solution.metadata.kernelspec = from_dict(_KERNEL)
    uses = Counter(map(notebooks.grade_id, solution.cells))
    for cell in solution.cells:
        name = notebooks.grade_id(cell)
        if not name and (notebooks.is_answer(cell) or notebooks.is_check(cell)):
            raise CourseError(f"The cell '{notebooks.first_line(cell)}' needs a grade_id.")
        if name and uses[name] > 1:
            raise CourseError(f"{uses[name]} cells have the grade_id '{name}'.")
        if notebooks.is_cell_id(name):
            cell.id = name
        for key in ("execution", "ExecuteTime", "lines_to_next_cell"):
            cell.metadata.pop(key, None)
        # jupyterlab-deck leaves out a cell of type "-", which means "stay on this slide".
        if cell.metadata.get("slideshow", {}).get("slide_type") in ("-", ""):
            del cell.metadata["slideshow"]
    notebooks.give_unique_ids(solution.cells)


def _protect_answers(target: Path, lesson: NotebookNode) -> None:
    if target.exists() and (work := notebooks.own_work(notebooks.read_notebook(target), lesson)):
        raise CourseError(
            f"{target} holds someone's answers or edits (the cell "
            f"'{notebooks.first_line(work[0])}'), so it was left alone. Move it and build again."
        )
