"""Filling marks into the CSV that Canvas, Moodle or Blackboard exported."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from course.classroom.errors import CourseError
from course.classroom.grading import tables
from course.classroom.grading.gradebook import GRADED, NO_SUBMISSION, Row

_KEYS = ("identifier", "username", "id")  # of Moodle, Blackboard and Canvas
_OTHER_IDS = ("sis login id", "sis user id", "student id", "id number", "email address")
_NAMES = ("student", "full name", "first name", "last name")


class Export:
    """A platform's list of students, with the column that is to hold the marks."""

    def __init__(self, path: Path, column: str | None = None) -> None:
        self.path = path
        self._table = tables.read_table(
            path,
            lambda row: len(row) > 1 and any(key in row for key in _KEYS),
            "ID (Canvas), Identifier (Moodle) or Username (Blackboard)",
        )
        self._header = self._table.header
        self._key = self._header.index(next(key for key in _KEYS if key in self._header))
        self._column = self._find_column(column)
        self._students = [row for _, row in self._table.body() if self._id(row)]
        self._out_of = self._maximum()
        cells = (cell.strip() for row in self._table.rows for cell in row)
        self._uses_commas = any(re.fullmatch(r"\d+,\d\d?", cell) for cell in cells)

    def absent(self, students: Mapping[str, str]) -> dict[str, str]:
        """Return the ids and names of those not in ``students``, which maps ids to platform ids."""
        return {
            self._id(row): " ".join(c for name, c in zip(self._header, row) if name in _NAMES)
            for row in self._students
            if not self._whose(row, students)
        }

    def fill(self, rows: Sequence[Row]) -> tuple[bytes, list[str]]:
        """Return the file with every finished mark in it, and what the instructor should know."""
        by_id = {row.student_id: row for row in rows}
        students = {row.student_id: row.platform_id for row in rows}
        maximum, remarks, filled = self._out_of, [], set()
        for cells in self._students:
            row = by_id.get(self._whose(cells, students))
            if row and row.state == GRADED and row.score is not None:
                scale = maximum / row.max_score if maximum and row.max_score else 1
                cells[self._column] = self._number(row.score * scale)
                filled.add(row.student_id)
            for index, name in enumerate(self._header):
                if name in _NAMES:
                    cells[index] = tables.as_text(cells[index])
        if maximum and rows and maximum != rows[0].max_score:
            remarks.append(
                f"Its marks are scaled from {rows[0].max_score:g} to {maximum:g} points."
            )
        if not maximum:
            remarks.append("It does not give the greatest mark, so the marks are not scaled.")
        for row in rows:
            if row.student_id not in filled and row.state != NO_SUBMISSION:
                why = f"not in {self.path.name}" if row.state == GRADED else row.state
                remarks.append(f"No mark was filled in for {row.student_id}: {why}.")
        table = self._table
        return tables.csv_bytes(table.rows, table.delimiter, table.encoding), remarks

    def _id(self, cells: list[str]) -> str:
        """Moodle writes "Participant 123", in the site's language."""
        text = re.sub(r"^(\d+)\.0$", r"\1", cells[self._key].strip())  # as pandas rewrites ids
        return re.sub(r"\D", "", text) if self._header[self._key] == "identifier" else text

    def _whose(self, cells: list[str], students: Mapping[str, str]) -> str:
        """A platform's id decides. Files named otherwise may bear any of the list's ids."""
        key = self._id(cells).casefold()
        others = {
            cell.strip().casefold() for name, cell in zip(self._header, cells) if name in _OTHER_IDS
        }
        meant = [
            student_id
            for student_id, platform_id in students.items()
            if (platform_id or student_id).casefold() == key
            or (not platform_id and student_id.casefold() in others)
        ]
        if len(meant) > 1:
            raise CourseError(f"One row of {self.path} fits both {meant[0]} and {meant[1]}.")
        return meant[0] if meant else ""

    def _find_column(self, wanted: str | None) -> int:
        """An assignment's heading ends in its number, as in ``Lesson 5 (812)`` or ``|812``."""
        headings = dict(enumerate(self._table.rows[self._table.top]))
        likely = [
            i
            for i, text in headings.items()
            if re.search(r"(\(\d+\)|\|\s*\d+)\s*$", text) or self._header[i] == "grade"
        ]
        found = likely
        if wanted:
            name = tables.heading(wanted)
            titles = [tables.heading(re.split(r" \(\d+\)| \[", h)[0]) for h in headings.values()]
            found = [i for i in headings if name in (self._header[i], titles[i])]
        if len(found) != 1:
            choices = "; ".join(headings[i] for i in found or likely or headings)
            raise CourseError(f"Say with --column where in {self.path} the marks go: {choices}")
        return found[0]

    def _maximum(self) -> float | None:
        """Return what the platform has the assignment marked out of, if it says."""
        title = self._table.rows[self._table.top][self._column]
        found = re.findall(r"Total Pts: (?:up to )?([\d.,]+)", title, re.IGNORECASE)
        for _, cells in self._table.body():
            if "maximum grade" in self._header:
                found.append(cells[self._header.index("maximum grade")])
            elif not self._id(cells) and re.search(r"\d", cells[self._column]):
                # Canvas's "Points Possible" row, in any language
                found.append(cells[self._column])
        if not found or not found[0].strip():
            return None
        if (maximum := tables.parse_number(found[0])) is None:
            raise CourseError(f"{self.path} gives the greatest mark as '{found[0]}', not a number.")
        return maximum

    def _number(self, value: float) -> str:
        """Follow the file in writing a decimal comma."""
        text = tables.show_number(round(value, 2))
        return text.replace(".", ",") if self._uses_commas else text
