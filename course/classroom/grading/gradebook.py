"""A student's final marks, from the stored result and the marks by hand; ``gradebook.csv``."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from course.classroom.grading.by_hand import HandMark
from course.classroom.grading.master import Question
from course.classroom.grading.outcome import BY_HAND, FAULT, Outcome
from course.classroom.grading.records import Record
from course.classroom.grading.tables import as_text, csv_bytes, show_number

GRADED = "graded"
UNREADABLE = "unreadable"
NO_SUBMISSION = "no submission"
PENDING = "not graded yet"


@dataclass(frozen=True)
class Row:
    """A line of the gradebook. ``state`` is the first words of its status."""

    student_id: str
    platform_id: str
    points: list[float | None]
    max_score: float
    state: str
    notes: list[str]

    @property
    def score(self) -> float | None:
        """The marks so far; None where the grader has failed, so that no zero is silent."""
        return None if self.state in (FAULT, PENDING) else sum(p or 0 for p in self.points)

    @property
    def needs_attention(self) -> bool:
        """Whether there is more to know than that one attempt was chosen, or a mark given."""
        routine = (note.endswith(" attempts") or note.startswith("by hand") for note in self.notes)
        return self.state != GRADED or not all(routine)

    @property
    def status(self) -> str:
        return "; ".join([self.state, *self.notes])


def outcome_of(record: Record, question: Question) -> Outcome:
    """Return the stored outcome, or what stands in its place."""
    if record.file:
        return record.outcomes.get(question.name, Outcome(PENDING, None))
    return Outcome(UNREADABLE if record.files else NO_SUBMISSION)


def make_row(
    record: Record, questions: Sequence[Question], marks: Mapping[tuple[str, str], HandMark]
) -> Row:
    """Put the marks by hand over the grader's."""
    points, waiting, by_hand = [], dict[str, list[str]](), []
    for question in questions:
        outcome = outcome_of(record, question)
        mark = marks.get((record.student_id, question.name))
        if mark and mark.points is not None:
            by_hand.append(question.name)
            outcome = Outcome(GRADED, mark.points)
        points.append(outcome.points)
        waiting.setdefault(outcome.verdict, []).append(question.name)
    states = [FAULT, PENDING, BY_HAND] + ([] if by_hand else [UNREADABLE, NO_SUBMISSION])
    state = next((state for state in states if state in waiting), GRADED)
    notes = [f"see {', '.join(waiting[state])}"] if state in (FAULT, BY_HAND) else []
    notes += record.notes + ([f"by hand: {', '.join(by_hand)}"] if by_hand else [])
    total = sum(question.points for question in questions)
    return Row(record.student_id, record.platform_id, points, total, state, notes)


def gradebook_bytes(questions: Sequence[Question], rows: Iterable[Row]) -> bytes:
    """Return ``gradebook.csv``."""
    names = [as_text(question.name) for question in questions]
    lines = [["student_id", *names, "score", "max_score", "status"]]
    for row in rows:
        numbers = map(show_number, [*row.points, row.score, row.max_score])
        lines.append([as_text(row.student_id), *numbers, row.status])
    return csv_bytes(lines)
