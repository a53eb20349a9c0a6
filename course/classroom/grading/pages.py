"""The feedback pages and the class summary. The templates escape everything that they are given."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import median

from jinja2 import Environment, PackageLoader

from course.classroom.grading.by_hand import HandMark
from course.classroom.grading.gradebook import GRADED, Row, outcome_of
from course.classroom.grading.master import Question
from course.classroom.grading.outcome import PARTLY, WRONG
from course.classroom.grading.records import Record, file_stem
from course.classroom.grading.tables import show_number

_TEMPLATES = Environment(loader=PackageLoader("course.classroom.grading"), autoescape=True)
_TEMPLATES.filters.update(points=show_number, file_stem=file_stem)


class Pages:
    """Makes each student's page in turn, keeping only the counts that the summary needs."""

    def __init__(self, title: str, questions: Sequence[Question]) -> None:
        self._title, self._questions = title, questions
        self._verdicts: dict[str, Counter[str]] = defaultdict(Counter)
        self._mistakes: Counter[tuple[str, str]] = Counter()

    def feedback(
        self, record: Record, row: Row, marks: Mapping[tuple[str, str], HandMark]
    ) -> bytes:
        """Return a student's page, which says nothing of anyone else."""
        parts = []
        for question, points in zip(self._questions, row.points):
            outcome = outcome_of(record, question)
            parts.append((question, outcome, points, marks.get((row.student_id, question.name))))
            self._verdicts[question.name][outcome.verdict] += 1
            if outcome.verdict in (WRONG, PARTLY):
                self._mistakes[question.name, outcome.mistake] += 1
        return self._render("feedback.html", row=row, file=record.file, parts=parts)

    def summary(self, rows: Sequence[Row], seed: int) -> bytes:
        """Return the summary of the students whose pages have been made."""
        scores = [row.score for row in rows if row.state == GRADED and row.score is not None]
        return self._render(
            "summary.html",
            rows=rows,
            attention=[row for row in rows if row.needs_attention],
            median=median(scores) if scores else None,
            seed=seed,
            questions=self._questions,
            verdicts=self._verdicts,
            mistakes=self._mistakes.most_common(25),
        )

    def _render(self, template: str, **values: object) -> bytes:
        page = _TEMPLATES.get_template(template).render(title=self._title, **values)
        return page.encode(errors="replace")
