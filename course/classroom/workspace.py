"""The learner's folder: filling it with lessons, and fetching solutions. Nothing is replaced."""

from pathlib import Path

from course import _shipped
from course.classroom import notebooks
from course.classroom.errors import CourseError


def learner_folder(given: Path | None) -> Path:
    """Return the folder given, else ``my-course``, else the one we are in if it has the course."""
    if given:
        return given.expanduser()
    default = Path("my-course")
    return Path() if Path("00_start_here.ipynb").exists() and not default.exists() else default


def copy_missing_lessons(folder: Path) -> list[Path]:
    """Copy the lessons that the folder lacks, and return the new files."""
    if folder.is_file():
        raise CourseError(f"{folder} is a file. Name a folder to keep your lessons in.")
    lessons = notebooks.find_notebooks(_shipped.LESSONS)
    return [folder / path.name for path in lessons if _copy_new(path, folder / path.name)]


def copy_solution(lesson: str, folder: Path) -> tuple[Path, bool]:
    """Put a worked lesson in the folder. Return its path, and whether it is new there."""
    (path,) = notebooks.find_notebooks(_shipped.SOLUTIONS, [lesson])
    target = folder / f"{path.stem}_solution.ipynb"
    return target, _copy_new(path, target)


def _copy_new(source: Path, target: Path) -> bool:
    if target.exists():
        return False
    notebooks.write_atomically(target, source.read_bytes())
    return True


def find_exercise(lesson: str, wanted: str) -> notebooks.Exercise:
    """Return a worked exercise by its number (``1``) or its name (``01-darts`` or ``darts``)."""
    (path,) = notebooks.find_notebooks(_shipped.SOLUTIONS, [lesson])
    numbered = list(enumerate(notebooks.exercises(notebooks.read_notebook(path)), 1))
    name = wanted.lower().replace("_", "-")
    for number, exercise in numbered:
        known = exercise.name.lower().replace("_", "-")
        if name.lstrip("0") == str(number) or name in (known, known.partition("-")[2]):
            return exercise
    choices = ", ".join(f"{number} ({exercise.name})" for number, exercise in numbered)
    raise CourseError(f"{path.stem} has no exercise '{wanted}'. It has: {choices or 'none'}.")
