"""``marks.csv``: marks that the instructor gives, which no regrade changes."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from course.classroom.errors import CourseError
from course.classroom.grading import tables
from course.classroom.grading.master import Master

COLUMNS = ["student_id", "exercise", "points", "comment"]


@dataclass(frozen=True)
class HandMark:
    """Without ``points`` it is only a comment."""

    points: float | None
    comment: str


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def find_student(word: str, students: Mapping[str, str]) -> str:
    """Return the id meant by a gradebook's or platform's id. ``students`` maps one to the other."""
    if word in students:
        return word
    meant = [
        student_id
        for student_id, platform_id in students.items()
        if _plain(word) in (_plain(student_id), _plain(tables.as_text(student_id)))
        or (platform_id and word == platform_id)
    ]
    if len(meant) != 1:
        raise CourseError(f"'{word}' is not one student's id. Copy it from gradebook.csv.")
    return meant[0]


def read_marks(
    path: Path, master: Master, students: Mapping[str, str]
) -> dict[tuple[str, str], HandMark]:
    """Return the marks by student and exercise. A row that cannot be used is an error."""
    if not path.exists():
        return {}
    needed = [tables.heading(column) for column in COLUMNS[:3]]
    table = tables.read_table(path, set(needed).issubset, ", ".join(COLUMNS))
    marks: dict[tuple[str, str], HandMark] = {}
    for number, row in table.body():
        cells = {name: cell.strip() for name, cell in zip(table.header, row)}
        student, exercise, text = (cells[name] for name in needed)
        try:
            if any(cell.strip() for cell in row[len(table.header) :]):
                raise CourseError("It has more cells than the header. Quote text with a comma.")
            if not (student and exercise):
                raise CourseError("It needs both a student_id and an exercise.")
            question = master.find(exercise)
            key = find_student(student, students), question.name
            points = tables.parse_number(text)
            if text and (points is None or points > question.points):
                raise CourseError(f"'{text}' is not a number from 0 to {question.points:g}.")
            mark = HandMark(points, cells.get("comment", ""))
            if marks.setdefault(key, mark) != mark:
                raise CourseError(f"An earlier row has another mark for {student} in {exercise}.")
        except CourseError as error:
            raise CourseError(f"{path}, row {number}: {error}") from None
    return marks
