"""Marking one notebook: the master's setup, the student's own cells, the master's checks."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from course.classroom.grading.kernel import Kernel
from course.classroom.grading.master import Question
from course.classroom.grading.matching import Work
from course.classroom.grading.outcome import (
    BY_HAND,
    CORRECT,
    FAULT,
    NOT_ATTEMPTED,
    PARTLY,
    WRONG,
    Outcome,
)
from course.classroom.grading.session import START_SECONDS, Conditions, GraderFault, Reply
from course.classroom.notebooks import has_tag

SPARE_STALLS = 10  # hangs and crashes allowed in a notebook, beyond two for each exercise


def mark(
    work: Work, questions: Sequence[Question], conditions: Conditions, files: Mapping[str, Path]
) -> dict[str, Outcome]:
    """Return the outcome of each question. ``files`` are the student's data and files."""
    outcomes = {
        q.name: Outcome(BY_HAND, None) if _needs_reading(work, q) else Outcome(NOT_ATTEMPTED)
        for q in questions
    }
    checks = [q for q in questions if not q.by_hand] if work.attempted else []
    answered = [q for q in checks if work.cells_for(q) or not q.answers]
    first = _Pass(work, conditions, files, teaching=False)
    outcomes |= first.mark(answered)
    failed = [q for q in answered if outcomes[q.name].verdict != CORRECT]
    if failed and first.needs_teaching_cells():
        for name, again in _Pass(work, conditions, files, teaching=True).mark(failed).items():
            if again.verdict == FAULT or (again.points or 0) >= (outcomes[name].points or 0):
                outcomes[name] = again
    return {q.name: replace(outcomes[q.name], answer=work.text_for(q)) for q in questions}


def _needs_reading(work: Work, question: Question) -> bool:
    """A written answer may be in any cell, so only a notebook with no writing at all has none."""
    return question.by_hand and any(piece.written for piece in work.pieces)


class _Pass:
    """One run through the student's cells in their order, with or without the teaching cells."""

    def __init__(
        self, work: Work, conditions: Conditions, files: Mapping[str, Path], teaching: bool
    ) -> None:
        self.work, self.master, self.teaching = work, work.master, teaching
        self.timeout = conditions.timeout
        self.kernel = Kernel(conditions, files)
        self.given = list(self.master.teaching if teaching else self.master.given)
        self.failed_given: list[int] = []
        self.replies: dict[int, Reply] = {}  # to the student's cells
        self.missing: set[str] = set()  # the names of NameErrors
        self.outcomes: dict[str, Outcome] = {}
        self.undecided: set[str] = set()  # checks that a NameError kept from judging the answer
        self.cells = {q.name: work.cells_for(q) for q in self.master.questions if not q.by_hand}

    def mark(self, questions: Sequence[Question]) -> dict[str, Outcome]:
        if not questions:
            return {}
        with closing(self.kernel):
            try:
                self._walk(questions)
            except GraderFault as fault:
                for question in questions:
                    if not self._is_settled(question):
                        self.outcomes[question.name] = Outcome(FAULT, None, str(fault))
        return {question.name: self.outcomes[question.name] for question in questions}

    def needs_teaching_cells(self) -> bool:
        """Whether a cell that was left out defines a name that turned out to be missing."""
        left_out = [
            self.master.binds[i] for i in self.master.teaching if i not in self.master.given
        ]
        left_out += [p.binds for i, p in enumerate(self.work.pieces) if not self._should_run(i)]
        names = set[str]().union(*left_out)
        tested = [n for q in self.master.questions for n in q.answers.values()]
        missing = self.missing.difference(*tested)
        return bool(missing & names or (missing and "*" in names))

    def _walk(self, questions: Sequence[Question]) -> None:
        last = max(question.place for question in questions)
        feeders = [q for q in self.master.questions if q.feeds_later_cells and q.place < last]
        due = [(self._moment(q), q) for q in self.master.questions if q in (*questions, *feeders)]
        self._run_given(up_to=min(self.master.answers, default=0))
        for index, piece in enumerate(self.work.pieces):
            self._run_given(up_to=piece.place or 0)
            if self._should_run(index):
                self._run_own(index)
            for question in (q for moment, q in due if moment == index):
                self.outcomes[question.name] = self._check(question)
            if all(map(self._is_settled, questions)):
                return
        for question in questions:
            if not self._is_settled(question):
                self._check_again(question)

    def _moment(self, question: Question) -> int:
        """A check runs where the student has it, unless that is nowhere or above the answer."""
        answers = [self.work.answer_cells(*answer) for answer in question.answers.items()]
        begun = max((cells[0] for cells in answers if cells), default=0)
        pieces = list(enumerate(self.work.pieces))
        copies = [i for i, piece in pieces if i >= begun and piece.place == question.place]
        return copies[0] if copies else max(self.cells[question.name], default=0)

    def _should_run(self, index: int) -> bool:
        piece = self.work.pieces[index]
        if not piece.is_code:
            return False
        if any(index in cells for cells in self.cells.values()):
            return True
        if piece.place in self.master.answers:
            # A stub may hold given code, but must not undo an answer written above it.
            names = self.master.answers[piece.place] & piece.binds
            above = [i for i in self.work.answer_cells(piece.place, names) if i < index]
            return piece.written or not above
        if not piece.differs:
            return False
        if piece.place is None:
            return piece.written or self.teaching
        was_prose = piece.place not in self.master.binds
        return self.teaching or was_prose or piece.place in self.master.given

    def _is_settled(self, question: Question) -> bool:
        """Whether the outcome stands, or the check deserves another run after the last cell.

        Hidden tests judge one version of an answer, so that a student cannot hedge with several.
        """
        if question.name not in self.outcomes:
            return False
        if self.outcomes[question.name].verdict == CORRECT:
            return True
        rewritten = max(self.cells[question.name], default=0) > self._moment(question)
        return question.name not in self.undecided and (question.hidden or not rewritten)

    def _run_given(self, up_to: int) -> None:
        while self.given and self.given[0] <= up_to:
            self._give(self.given.pop(0))

    def _give(self, place: int) -> None:
        """Before any of the student's code has run, a failure cannot be theirs."""
        pure = not self.replies and place < min(self.master.answers, default=0)
        cell = self.master.cells[place]
        limit = max(self.timeout, START_SECONDS) if pure else None
        reply = self.kernel.run_given(cell.source, self.master.binds[place], limit)
        if reply.status == "error":
            self.failed_given.append(place)
        meant = has_tag(cell, "raises-exception")
        if reply.status != "ok" and pure and place in self.master.given and not meant:
            raise GraderFault(f"A setup cell failed.\n{self._trouble(reply)}")

    def _run_own(self, index: int) -> None:
        if self.kernel.stalls > 2 * len(self.master.questions) + SPARE_STALLS:
            raise GraderFault("Too many cells hung or crashed for marking to reach this exercise.")
        self.replies[index] = reply = self.kernel.run(self.work.pieces[index].source)
        self.missing.update(re.findall(r"^NameError: name '(\w+)'", reply.error))

    def _check(self, question: Question) -> Outcome:
        self._run_given(up_to=question.place)
        reply = self.kernel.judge(
            self.master.cells[question.place].source,
            self.master.students_names,
            self.master.expected_line(question),
            replay=question.feeds_later_cells,
        )
        own = [self.replies[i] for i in self.cells[question.name] if i in self.replies]
        stumbles = [r for r in own if r.status != "ok" and "NotImplementedError" not in r.error]
        missing = str(reply.report.get("missing", ""))
        self.missing.update([missing] if missing else [])
        if missing or any(r.error.startswith("NameError") for r in stumbles):
            self.undecided.add(question.name)
        outcome = self._outcome(question, reply)
        if stumbles and outcome.verdict in (WRONG, NOT_ATTEMPTED):
            note = f"Your answer's cell did not run to its end. {self._trouble(stumbles[-1])}"
            return Outcome(WRONG, 0, note if missing else f"{note}\n{outcome.message}".strip())
        return outcome

    def _check_again(self, question: Question) -> None:
        """By now every cell has run, those that were moved below the answer among them."""
        self._run_given(up_to=len(self.master.cells))
        for index in self.cells[question.name]:
            if self.replies[index].status in ("ok", "error"):
                self._run_own(index)
        retry, self.failed_given = self.failed_given, []
        for place in retry:
            self._give(place)
        first, second = self.outcomes[question.name], self._check(question)
        self.undecided.discard(question.name)
        if second.verdict == FAULT or (second.points or 0) >= (first.points or 0):
            self.outcomes[question.name] = second

    def _outcome(self, question: Question, reply: Reply) -> Outcome:
        if reply.status in ("timeout", "died"):
            return Outcome(WRONG, 0, self._trouble(reply))
        verdict, credit = reply.report.get("verdict"), reply.report.get("credit")
        message = str(reply.report.get("message", ""))
        if verdict in (WRONG, NOT_ATTEMPTED):
            return Outcome(verdict, 0, message)
        if verdict != CORRECT:
            return Outcome(FAULT, None, message or f"The check gave no report.\n{reply.error}")
        if credit is None or credit == question.points:
            return Outcome(CORRECT, question.points)
        if isinstance(credit, float) and 0 <= credit < question.points:
            return Outcome(
                PARTLY if credit else WRONG, credit, "The test gave less than full marks."
            )
        return Outcome(FAULT, None, f"The test gave {credit} points out of {question.points:g}.")

    def _trouble(self, reply: Reply) -> str:
        if reply.status == "timeout":
            return f"It was stopped after {self.timeout:g} seconds. Is there an endless loop?"
        if reply.status == "died":
            return "The kernel died: the code exited, crashed or used too much memory."
        kind, _, detail = reply.error.partition(": ")
        return f"It raised {kind}.\n  error: {detail}"
