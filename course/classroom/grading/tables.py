"""Reading the CSV files that instructors hand over, and writing those that they open."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from course.classroom.errors import CourseError


@dataclass
class Table:
    """Every row of a file, with how it was written. ``rows[top]`` is the header."""

    rows: list[list[str]]
    top: int
    delimiter: str
    encoding: str

    @property
    def header(self) -> list[str]:
        return [heading(cell) for cell in self.rows[self.top]]

    def body(self) -> Iterable[tuple[int, list[str]]]:
        """Yield each row below the header that is not blank, with its number in a spreadsheet."""
        for number, row in enumerate(self.rows[self.top + 1 :], self.top + 2):
            if any(cell.strip() for cell in row) and list(map(heading, row)) != self.header:
                row += [""] * (len(self.rows[self.top]) - len(row))
                yield number, row


def heading(cell: str) -> str:
    """Return a column's name without regard to case, spaces or underscores."""
    return " ".join(re.split(r"[\s_-]+", cell.casefold())).strip()


def read_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Table:
    """Read a file whose header ``is_header`` knows. ``wanted`` describes it for the error."""
    data = path.read_bytes()
    encoding = json.detect_encoding(data)  # UTF-8 or, by its byte-order mark, UTF-16
    try:
        text = data.decode(encoding)
        for delimiter in ",;\t":
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
            for top, row in enumerate(rows[:20]):
                if is_header([heading(cell) for cell in row]):
                    return Table(rows, top, delimiter, encoding)
    except (UnicodeError, csv.Error):
        raise CourseError(f'{path} is not a CSV file in UTF-8. Save it as "CSV UTF-8".') from None
    raise CourseError(f"{path} has no header row with {wanted}.")


def csv_bytes(
    rows: Iterable[Iterable[object]], delimiter: str = ",", encoding: str = "utf-8"
) -> bytes:
    """Return a CSV file. Text from students must have been through `as_text`."""
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    return stream.getvalue().encode(encoding, errors="replace")


def as_text(text: str) -> str:
    """Keep a spreadsheet from taking text for a formula.

    >>> as_text("=1+1"), as_text("Zoë")
    ("'=1+1", 'Zoë')
    """
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text


def parse_number(text: str) -> float | None:
    """Read a number of points, with a decimal point or comma.

    >>> parse_number("1,5"), parse_number(" 2 "), parse_number("1,000"), parse_number("half")
    (1.5, 2.0, None, None)
    """
    if re.fullmatch(r"\+?(\d+\.?\d*([eE][+-]?\d\d?)?|\.\d+|\d*,\d\d?)", text.strip()):
        return float(text.replace(",", "."))
    return None


def show_number(value: float | None) -> str:
    """Write a number of points; a mark that cannot be given yet is left blank."""
    return "" if value is None else f"{round(value, 4):.10g}"
