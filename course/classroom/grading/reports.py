"""Writing everything that the instructor reads, from the stored results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from course.classroom.grading import by_hand, records
from course.classroom.grading.gradebook import Row, gradebook_bytes, make_row
from course.classroom.grading.master import Master
from course.classroom.grading.outcome import FAULT
from course.classroom.grading.pages import Pages
from course.classroom.grading.platforms import Export
from course.classroom.grading.tables import as_text, csv_bytes
from course.classroom.notebooks import write_atomically


@dataclass(frozen=True)
class Report:
    """The gradebook's rows, and remarks for the instructor."""

    rows: list[Row]
    remarks: list[str]

    @property
    def has_faults(self) -> bool:
        return any(row.state == FAULT for row in self.rows)


def write_reports(
    out: Path,
    master: Master,
    run: records.Run,
    students: Mapping[str, str],
    strays: Sequence[tuple[str, str]],
    export: Export | None,
) -> Report:
    """``students`` maps ids to platform ids; ``strays`` are the files that are no one's."""
    questions = master.select(run.only)
    marks = by_hand.read_marks(out / "marks.csv", master, students)
    pages = Pages(master.title, questions)
    rows, files = [], [(name, "", fate) for name, fate in strays]
    for student_id in sorted(students, key=str.casefold):
        record = records.load_record(out, student_id)
        if record is None:
            name = run.absent.get(student_id)
            record = records.Record(student_id, student_id, notes=[name] if name else [])
        rows.append(make_row(record, questions, marks))
        files += [(name, student_id, fate) for name, fate in record.files.items()]
        page = out / "feedback" / f"{records.file_stem(student_id)}.html"
        write_atomically(page, pages.feedback(record, rows[-1], marks))
    write_atomically(out / "summary.html", pages.summary(rows, run.seed))
    lines = [("file", "student_id", "fate"), *sorted(files)]
    write_atomically(out / "files.csv", csv_bytes(map(as_text, line) for line in lines))
    if not (out / "marks.csv").exists():
        write_atomically(out / "marks.csv", csv_bytes([by_hand.COLUMNS]))
    remarks = _replace_gradebook(out, run, gradebook_bytes(questions, rows))
    if export:
        data, about = export.fill(rows)
        write_atomically(out / "upload.csv", data)
        remarks += [f"{out / 'upload.csv'} is {export.path.name} with the marks filled in.", *about]
    elif (out / "upload.csv").exists():
        remarks.append(f"{out / 'upload.csv'} is from an earlier run. Pass --fill to renew it.")
    return Report(rows, remarks)


def _replace_gradebook(out: Path, run: records.Run, data: bytes) -> list[str]:
    """A gradebook that someone has typed in is set aside, not overwritten."""
    path, remarks = out / "gradebook.csv", []
    if path.exists() and records.digest(path.read_bytes()) != run.gradebook:
        copies = (out / f"gradebook.edited-{number}.csv" for number in count(1))
        copy = path.rename(next(copy for copy in copies if not copy.exists()))
        remarks.append(
            f"The gradebook had been edited, and is kept as {copy.name}. "
            "Marks entered in marks.csv last through regrades."
        )
    write_atomically(path, data)
    run.gradebook = records.digest(data)
    records.save_run(out, run)
    return remarks
