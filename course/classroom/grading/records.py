"""What a grading run keeps in its folder: ``run.json``, and a file for each student.

Both are JSON with a ``version``. A later release reads every earlier version; it may add keys,
which must have defaults.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from course.classroom.errors import CourseError
from course.classroom.grading.outcome import FAULT, Outcome
from course.classroom.notebooks import write_atomically

VERSION = 1


@dataclass
class Run:
    """The choices that a later run in the same folder keeps, unless it is given others."""

    seed: int
    master: str  # its file's name
    only: list[str] = field(default_factory=list)
    due: str = ""
    timeout: float = 60
    memory_gb: float = 2
    absent: dict[str, str] = field(default_factory=dict)  # on the platform's list, by id
    gradebook: str = ""  # a digest of the one last written, to notice if it was edited


@dataclass
class Record:
    """One student's result. ``file`` is the notebook graded, or empty if there was none."""

    student_id: str
    platform_id: str = ""
    file: str = ""
    notes: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    inputs: str = ""  # a digest of all that the outcomes depend on
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    @property
    def has_fault(self) -> bool:
        return any(outcome.verdict == FAULT for outcome in self.outcomes.values())


def digest(*things: object) -> str:
    """Return a digest of text, numbers and bytes, and of lists and dicts of them."""
    return hashlib.sha256(ascii(things).encode()).hexdigest()


def file_stem(student_id: str) -> str:
    """Return a file name for a student that is theirs alone, and allowed, on every system.

    >>> file_stem("ab123"), file_stem("../Zoë"), file_stem("con")
    ('ab123', 'Zoë-...', 'con-...')
    """
    is_device = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", student_id)
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", student_id) and not is_device:
        return student_id
    return re.sub(r"\W+", "_", student_id).strip("_")[:50] + f"-{digest(student_id)[:8]}"


def load_run(out: Path) -> Run | None:
    """Return the choices recorded in a folder, if it has been graded into before."""
    path = out / "run.json"
    return _load(path, Run) if path.exists() else None


def save_run(out: Path, run: Run) -> None:
    """Record a run's choices."""
    _save(out / "run.json", run)


def load_record(out: Path, student_id: str) -> Record | None:
    """Return a student's stored result, if there is one."""
    path = out / "results" / f"{file_stem(student_id)}.json"
    return _load(path, Record) if path.exists() else None


def load_records(out: Path) -> Iterator[Record]:
    """Yield every stored result."""
    return (_load(path, Record) for path in sorted(out.glob("results/[!.]*.json")))


def save_record(out: Path, record: Record) -> None:
    """Store a student's result, whole or not at all."""
    _save(out / "results" / f"{file_stem(record.student_id)}.json", record)


def _save(path: Path, thing: Run | Record) -> None:
    write_atomically(path, json.dumps({"version": VERSION, **asdict(thing)}, indent=1).encode())


def _load(path: Path, kind: type) -> Any:
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] <= VERSION:
            outcomes = stored.get("outcomes", {}).items()
            stored["outcomes"] = {name: _build(Outcome, values) for name, values in outcomes}
            return _build(kind, stored)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise CourseError(f"{path} is damaged. Delete it, and that work is done again.") from None
    raise CourseError(f"{path} was written by a later release of the course. Upgrade to read it.")


def _build(kind: type, values: dict[str, Any]) -> Any:
    return kind(**{f.name: values[f.name] for f in fields(kind) if f.name in values})
