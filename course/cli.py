"""The ``course`` command. It parses and prints; `course.classroom` does the work.

Each command imports what it needs when it runs, so that the others start quickly.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from course.classroom.errors import CourseError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """A course on Monte Carlo, MCMC, hidden Markov models and Bayesian networks."""


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Report what the user can put right as a message, without a traceback."""
    try:
        yield
    except (CourseError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None


@app.command()
@_plain_errors()
def build(
    lessons: Annotated[
        list[str] | None, typer.Argument(metavar="[NN]...", help="Lessons; by default all.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only say whether the lessons are in step.")
    ] = False,
    source: Annotated[
        Path | None, typer.Option(help="Your own worked notebook, or a folder of them.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The folder for the learners' copies.")] = None,
) -> None:
    """Run the notebooks in solutions/ and generate lessons/ from them."""
    from course.classroom import build as builder

    if source and not out:
        raise CourseError("--source needs --out, the folder for the learners' copies.")
    job = (source or Path("solutions"), out or Path("lessons"), lessons or [])
    if not check:
        for path in builder.build(*job):
            typer.echo(f"Built {path}")
    elif faults := builder.out_of_step(*job):
        raise CourseError("\n".join(["The lessons are out of step; run `course build`.", *faults]))
    else:
        typer.echo("The lessons are in step with their solutions.")
