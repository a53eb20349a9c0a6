"""``course grade``: from a folder or zip of submissions to a gradebook."""

import secrets
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime, time
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from course.classroom.errors import CourseError
from course.classroom.grading import by_hand, records, sandbox
from course.classroom.grading.attempts import choose
from course.classroom.grading.gradebook import GRADED
from course.classroom.grading.marking import mark
from course.classroom.grading.master import Master
from course.classroom.grading.matching import Work
from course.classroom.grading.outcome import CORRECT, FAULT, Outcome
from course.classroom.grading.parallel import Progress, run_all
from course.classroom.grading.platforms import Export
from course.classroom.grading.reports import Report, write_reports
from course.classroom.grading.session import Cancelled, Conditions
from course.classroom.grading.students import Student, sort_by_student
from course.classroom.grading.unpack import unpack


@dataclass(frozen=True)
class Options:
    """The command's options. Of the first five, None keeps what an earlier run recorded."""

    only: Sequence[str] | None = None
    due: str | None = None
    timeout: float | None = None
    memory_gb: float | None = None
    seed: int | None = None
    students: Sequence[str] = ()
    files: Sequence[Path] = ()
    fill: Path | None = None
    column: str | None = None
    confined: bool = True
    jobs: int | None = None


def grade_class(
    submissions: Path,
    master_path: Path,
    out: Path,
    options: Options,
    progress: Progress | None = None,
) -> Report:
    """Grade what has not been graded into ``out`` already, and write the reports there."""
    if options.confined:
        sandbox.require()
    master = Master(master_path)
    run = _plan(out, master, options)
    export = Export(options.fill, options.column) if options.fill else None
    with TemporaryDirectory(prefix="course-") as scratch:
        ours = (out, master_path, *options.files, *filter(None, [options.fill]))
        students, strays = sort_by_student(unpack(submissions, Path(scratch), skip=ours))
        if not students:
            raise CourseError(f"There are no submissions in {submissions}.")
        present = {student.id: student.platform_id for student in students}
        known = {r.student_id: r.platform_id for r in records.load_records(out)} | present
        earlier = sorted(known.keys() - present.keys())
        listed, here = export.absent(known) if export else run.absent, {*known, *known.values()}
        run.absent = {number: name for number, name in listed.items() if number not in here}
        known |= {number: number for number in run.absent}
        by_hand.read_marks(out / "marks.csv", master, known)  # a slip is reported before the wait
        chosen = {by_hand.find_student(word, present) for word in options.students}
        conditions = Conditions(
            run.seed,
            run.timeout,
            options.confined,
            private=(submissions, Path(scratch), *ours),
            files=tuple(path.resolve() for path in options.files),
            memory=int(run.memory_gb * 2**30),
        )
        grader = _Grader(master, run, conditions, out, chosen)
        ran = run_all(grader.grade, students, conditions.cancel, options.jobs, progress)
    report = write_reports(out, master, run, known, [(i.name, why) for i, why in strays], export)
    remarks = [f"{sum(ran)} of {len(students)} submissions needed marking; seed {run.seed}."]
    remarks += [f"Only these exercises count: {', '.join(run.only)}."] if run.only else []
    remarks += [f"The work was due at {run.due}."] if run.due else []
    graded = [row for row in report.rows if row.state == GRADED]
    if run.due and len(graded) > 1 and all("late" in row.notes for row in graded):
        remarks.append("All of it is late. If the files bear the download's date, pass --due none.")
    remarks += [f"Kept from an earlier run: {', '.join(earlier)}."] if earlier else []
    return Report(report.rows, remarks + report.remarks)


def _plan(out: Path, master: Master, options: Options) -> records.Run:
    """Return the folder's recorded choices, with those given now laid over them."""
    run = records.load_run(out)
    if run is None:
        run = records.Run(secrets.randbelow(2**31), master.path.name)
    elif run.master != master.path.name:
        raise CourseError(f"{out} holds the marks for {run.master}. Choose another --out.")
    if options.only is not None:
        words = [word.strip() for text in options.only for word in text.split(",")]
        run.only = [] if words == ["all"] else [q.name for q in master.select(words)]
    if options.due is not None:
        run.due = "" if options.due == "none" else _due(options.due).isoformat(" ", "seconds")
    run.timeout = options.timeout or run.timeout
    run.memory_gb = options.memory_gb or run.memory_gb
    run.seed = run.seed if options.seed is None else options.seed
    return run


def _due(text: str) -> datetime:
    """A date alone means the end of that day. Without a zone, the time is this machine's."""
    try:
        due = datetime.fromisoformat(text)
    except ValueError:
        raise CourseError(f"--due takes a time like '2027-03-01 17:00', not '{text}'.") from None
    return (datetime.combine(due, time.max) if len(text) <= 10 else due).astimezone()


class _Grader:
    """Grades one student at a time, in any number of threads."""

    def __init__(
        self, master: Master, run: records.Run, conditions: Conditions, out: Path, chosen: set[str]
    ) -> None:
        self._master, self._run, self._conditions = master, run, conditions
        self._out, self._chosen = out, chosen
        self._questions = master.select(run.only)
        self._due = datetime.fromisoformat(run.due) if run.due else None
        self._lock, self._ready = Lock(), False
        self._refusal: CourseError | None = None
        given = [file for path in conditions.files for file in (path, *sorted(path.rglob("*")))]
        self._inputs = records.digest(
            version("monte-carlo-course"),
            [(cell.source, cell.metadata) for cell in master.cells if cell.cell_type == "code"],
            [(question.name, question.points) for question in self._questions],
            [records.digest(file.read_bytes()) for file in given if file.is_file()],
            (run.seed, float(run.timeout), conditions.memory),
        )

    def grade(self, student: Student) -> bool:
        """Store a student's result. Return whether their notebook had to be marked."""
        stored = records.load_record(self._out, student.id)
        left_out = bool(self._chosen) and student.id not in self._chosen
        if stored and left_out:
            return False
        choice = choose(student, self._master, self._due)
        record = records.Record(
            student.id, student.platform_id, choice.file, choice.notes, choice.files
        )
        needed = False
        if choice.work and not left_out:
            cells = [(p.source, p.is_code, p.place, p.written) for p in choice.work.pieces]
            files = {name: records.digest(p.read_bytes()) for name, p in choice.own_files.items()}
            record.inputs = records.digest(self._inputs, cells, files)
            if stored and stored.inputs == record.inputs and not (stored.has_fault or self._chosen):
                record.outcomes = stored.outcomes
            else:
                self._prepare()
                record.outcomes, needed = self._mark(choice.work, choice.own_files), True
        with self._lock:
            records.save_run(self._out, self._run)  # no result is ever stored without its seed
        records.save_record(self._out, record)
        return needed

    def _mark(self, work: Work, files: dict[str, Path]) -> dict[str, Outcome]:
        try:
            return mark(work, self._questions, self._conditions, files)
        except Cancelled:
            raise
        except Exception as error:  # one notebook must not stop the class, nor score 0 for this
            fault = Outcome(FAULT, None, f"The grader failed.\n{error!r}")
            return {question.name: fault for question in self._questions}

    def _prepare(self) -> None:
        """Before anyone is marked, see that the master's own answers get full marks."""
        with self._lock:
            if self._ready:
                return
            if self._refusal:
                raise self._refusal
            own = Work(self._master, deepcopy(self._master.notebook))
            checks = [question for question in self._questions if not question.by_hand]
            for name, outcome in mark(own, checks, self._conditions, {}).items():
                if outcome.verdict != CORRECT:
                    self._refusal = CourseError(
                        f"Nothing was marked, because {self._master.path.name} fails its own "
                        f"check {name} ({outcome.verdict}).\n{outcome.message}\n"
                        "If it needs a data file, pass --with FILE; if more time, --timeout."
                    )
                    raise self._refusal
            self._ready = True
