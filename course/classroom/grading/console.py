"""What ``course check`` and ``course grade`` print."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from textwrap import indent

from course.classroom.grading.outcome import NOT_ATTEMPTED, WRONG
from course.classroom.grading.progress import Standing, next_step
from course.classroom.grading.reports import Report


def show(lines: Iterable[str]) -> None:
    """Print text that may come from students, without what would steer or trouble a terminal."""
    encoding = sys.stdout.encoding or "utf-8"
    for line in lines:
        plain = "".join(c if c.isprintable() or c == "\n" else "?" for c in line)
        print(plain.encode(encoding, errors="replace").decode(encoding))


def standing_lines(standings: Sequence[Standing]) -> Iterator[str]:
    """Yield a line for each lesson and each exercise of a lesson begun, then what to do next."""
    width = max(len(standing.path.name) for standing in standings)
    for standing in standings:
        total = len(standing.results)
        right = total - len(standing.unfinished)
        bar = ("#" * round(10 * right / total)).ljust(10, ".")
        yield f"{standing.path.name:<{width}}  [{bar}]  {right} of {total} correct"
        if standing.started or len(standings) == 1:
            for question, outcome in standing.results:
                verdict = "not yet" if outcome.verdict == WRONG else outcome.verdict
                yield f"    {verdict:<14} {question.title} ({question.name})"
                if outcome.message:
                    yield indent(outcome.message, " " * 21)
    if step := next_step(standings):
        path, question, outcome = step
        verb = "try" if outcome.verdict == NOT_ATTEMPTED else "mend"
        yield f'\nNext: open {path} and {verb} "{question.title or question.name}".'
    else:
        yield "\nEvery exercise here is correct."


def report_lines(report: Report, out: Path) -> Iterator[str]:
    """Yield what an instructor needs to know at the end of a run."""
    states = Counter(row.state for row in report.rows).most_common()
    yield f"Students: {', '.join(f'{count} {state}' for state, count in states)}."
    yield from report.remarks
    yield f"Marks: {out / 'gradebook.csv'}"
    yield f"Summary, with links to the feedback: {out / 'summary.html'}"
