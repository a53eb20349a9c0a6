"""``course check``: how far a learner has got. Their notebooks are read, and run elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from course._shipped import SOLUTIONS
from course.classroom import notebooks
from course.classroom.errors import CourseError
from course.classroom.grading import own_files
from course.classroom.grading.marking import mark
from course.classroom.grading.master import Master, Question
from course.classroom.grading.matching import Work
from course.classroom.grading.outcome import CORRECT, NOT_ATTEMPTED, Outcome
from course.classroom.grading.parallel import Progress, run_all
from course.classroom.grading.session import Conditions


@dataclass(frozen=True)
class Standing:
    """A learner's notebook, and how each of its checks went."""

    path: Path
    results: list[tuple[Question, Outcome]]

    @property
    def unfinished(self) -> list[tuple[Question, Outcome]]:
        return [result for result in self.results if result[1].verdict != CORRECT]

    @property
    def started(self) -> bool:
        return any(outcome.verdict != NOT_ATTEMPTED for _, outcome in self.results)


def check_own(
    paths: Sequence[Path], timeout: float, progress: Progress | None = None
) -> tuple[list[Standing], list[str]]:
    """Return the standing of each lesson found in ``paths``, and remarks on the other files.

    The checks use the seed that they use in JupyterLab, so the two agree.
    """
    found, remarks = _find(paths)
    if not found:
        where = ", ".join(map(str, paths))
        advice = "Name your folder or notebook, or begin with `course start`."
        raise CourseError("\n".join([*remarks, f"There is no lesson in {where}. {advice}"]))
    conditions = Conditions(seed=0, timeout=timeout, confined=False)

    def check(path: Path) -> Standing:
        work = found[path]
        questions = [question for question in work.master.questions if not question.by_hand]
        files = own_files.around(path, work.code) if work.attempted else {}
        outcomes = mark(work, questions, conditions, files)
        return Standing(path, [(question, outcomes[question.name]) for question in questions])

    order = sorted(found, key=lambda path: (found[path].master.path, path))
    return run_all(check, order, conditions.cancel, progress=progress), remarks


def next_step(standings: Sequence[Standing]) -> tuple[Path, Question, Outcome] | None:
    """Return the first open exercise from the furthest lesson begun, or else from the start."""
    furthest = max((i for i, standing in enumerate(standings) if standing.started), default=0)
    for standing in (*standings[furthest:], *standings):
        if standing.unfinished:
            return standing.path, *standing.unfinished[0]
    return None


def _find(paths: Sequence[Path]) -> tuple[dict[Path, Work], list[str]]:
    masters = list(_masters())
    found, remarks = {}, []
    for path in _notebooks(paths):
        try:
            notebook = notebooks.read_notebook(path)
            names = {notebooks.grade_id(cell) for cell in notebook.cells}
            likely = [m for m in masters if any(q.name in names for q in m.questions)]
            works = [w for m in likely or masters if (w := Work(m, notebook)).is_this_lesson]
        except CourseError as error:
            remarks.append(f"Not checked: {error}")
            continue
        if works:
            found[path] = max(works, key=lambda w: sum(p.place is not None for p in w.pieces))
        elif path in paths:
            remarks.append(f"Not checked: {path} has none of the course's exercises.")
    # In a folder, a worked lesson or a scrap beside the learner's own copy is not their progress.
    own = {
        path: w for path, w in found.items() if w.has_marked_cells and not w.has_solution_markers
    }
    covered = {work.master for work in own.values()}
    kept = {p: w for p, w in found.items() if p in own or p in paths or w.master not in covered}
    return kept, remarks


def _masters() -> Iterator[Master]:
    for path in notebooks.find_notebooks(SOLUTIONS):
        if any(map(notebooks.is_check, notebooks.read_notebook(path).cells)):
            yield Master(path)


def _notebooks(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise CourseError(f"There is no folder or file {path}.")
        yield from sorted(path.glob("[!.]*.ipynb")) if path.is_dir() else [path]
