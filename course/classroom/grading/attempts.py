"""Choosing, from all of a student's files, the notebook that counts."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from course.classroom.errors import CourseError
from course.classroom.grading.master import Master
from course.classroom.grading.matching import Work
from course.classroom.grading.own_files import worth_copying
from course.classroom.grading.students import Student, Upload
from course.classroom.notebooks import parse_notebook


@dataclass
class Choice:
    """``files`` says what became of each file. Without ``work``, the notes say why."""

    work: Work | None = None
    file: str = ""
    own_files: dict[str, Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)


def choose(student: Student, master: Master, due: datetime | None) -> Choice:
    """Take the latest attempt at this lesson; with a due date, the latest on time, if any is."""
    choice = Choice()
    ranks: dict[Upload, tuple] = {}
    answered: dict[Upload, int] = {}  # exercises, in each notebook that is no copy of the lesson
    fullest = 0  # the most answered in one that is
    for upload in student.uploads:
        try:
            work = _read(upload, master)
        except CourseError as error:
            choice.files[upload.item.name] = f"unreadable: {error}"
            choice.notes.append(f"{upload.file_name} is unreadable: {error}")
            continue
        if work is None:
            is_folder = upload.item.is_folder
            choice.files[upload.item.name] = "an empty folder" if is_folder else "not a notebook"
        elif not work.is_this_lesson:
            choice.files[upload.item.name] = "a notebook of something else"
        else:
            # An untouched copy is no attempt. nbgrader names a folder after each assignment.
            filed_here = upload.item.parts[-2:-1] == (master.path.resolve().parent.name,)
            named_worked = re.search(r"_solution\.ipynb$|(^|/)solutions/[^/]*$", upload.item.name)
            own = not (named_worked and work.has_solution_markers)
            is_backup = re.search(r"(^|/)backups/\d{4}-[\d_-]+/[^/]*$", upload.item.name)
            kind = (own, work.defines_answers, work.attempted, filed_here, not is_backup)
            count = sum(bool(work.cells_for(question)) for question in master.questions)
            if not work.has_marked_cells:
                answered[upload] = count
            elif own:
                fullest = max(fullest, count)
            on_time = not (due and _is_late(upload, due))
            ranks[upload] = (kind, on_time, upload.order, _natural(upload.item.name))
            choice.files[upload.item.name] = "another attempt, not graded"
    if not ranks:
        found = [f"{u.file_name} is {choice.files[u.item.name]}" for u in student.uploads[:3]]
        choice.notes = choice.notes or found
        return choice

    for scrap in (upload for upload, count in answered.items() if count < fullest):
        del ranks[scrap]
        choice.files[scrap.item.name] = "a scratch notebook, not graded"
    best = max(ranks, key=ranks.__getitem__)
    rivals = [upload for upload, rank in ranks.items() if rank[0] == ranks[best][0]]
    choice.work, choice.file = _read(best, master), best.item.name
    choice.files[choice.file] = "graded"
    if _is_late(best, due):
        choice.notes.insert(0, "late")
    if len(rivals) > 1:
        passed_over = any(upload.order > best.order for upload in rivals)
        which = "latest on time" if passed_over else "latest"
        choice.notes.append(f"{which} of {len(rivals)} attempts")
    if choice.work and choice.work.has_solution_markers:
        choice.notes.append("holds the worked notebook's solution markers")
    beside = _beside(best, student, due)
    contents = {name: u.item.content for name, u in beside.items() if u.item.content}
    choice.own_files = worth_copying(contents, choice.work.code if choice.work else "")
    for name in choice.own_files:
        if not beside[name].item.is_notebook:
            choice.files[beside[name].item.name] = "put beside the notebook"
    return choice


def _beside(notebook: Upload, student: Student, due: datetime | None) -> dict[str, Upload]:
    """Return the latest of each file in the notebook's folder, by its path from there."""
    folder = notebook.item.parts[:-1]
    return {
        "/".join([*upload.item.parts[len(folder) : -1], upload.file_name]): upload
        for upload in sorted(student.uploads, key=lambda upload: upload.order)
        if upload.item.parts[:-1][: len(folder)] == folder
        and _is_late(upload, due) <= _is_late(notebook, due)
    }


def _read(upload: Upload, master: Master) -> Work | None:
    if upload.item.problem:
        raise CourseError(upload.item.problem)
    if not (upload.item.is_notebook and upload.item.content):
        return None
    data = upload.item.content.read_bytes()
    if not data.strip():
        raise CourseError("it is empty")
    try:
        notebook = parse_notebook(data, "it")
    except CourseError:
        raise CourseError("it is damaged, or is not a Jupyter notebook (format 4)") from None
    return Work(master, notebook)


def _is_late(upload: Upload, due: datetime | None) -> bool:
    if upload.late is not None:
        return upload.late
    return due is not None and upload.time is not None and upload.time > due.timestamp()


def _natural(name: str) -> list[str]:
    """Of files saved together, ``hw-10`` comes after ``hw-9``, and that after ``hw``."""
    return [word.zfill(20) for word in re.split(r"(\d+)", name.removesuffix(".ipynb"))]
