"""The ``course`` command. It parses and prints; `course.classroom` does the work.

Each command imports what it needs when it runs, so that the others start quickly.
"""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from course.classroom.errors import CourseError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

_FOLDER_HELP = "Your folder; by default my-course."


@app.callback()
def main() -> None:
    """A course on Monte Carlo, MCMC, hidden Markov models and Bayesian networks."""
    # Solutions and names hold Greek and Chinese, which a pipe on Windows would refuse.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Report what the user can put right as a message, without a traceback."""
    try:
        yield
    except (CourseError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None


@app.command(context_settings={"ignore_unknown_options": True})
@_plain_errors()
def start(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DIR] [JUPYTERLAB OPTIONS]",
            help="Your folder (by default my-course), and options such as --port 9000.",
        ),
    ] = None,
) -> None:
    """Copy the lessons that your folder lacks, and open them in JupyterLab."""
    from course.classroom import lab, workspace

    given, options = lab.split_arguments(arguments or [])
    folder = workspace.learner_folder(given)
    copied = workspace.copy_missing_lessons(folder)
    typer.echo(f"Your work is kept in {folder.resolve()} (lessons added: {len(copied)}).")
    typer.echo("Opening JupyterLab. To stop it, press Ctrl+C twice here.")
    lab.open_lab(folder, options)


@app.command()
@_plain_errors()
def solution(
    lesson: Annotated[str, typer.Argument(metavar="NN", help="The lesson's number.")],
    exercise: Annotated[str | None, typer.Argument(help="An exercise's number or name.")] = None,
    folder: Annotated[Path | None, typer.Option("--dir", help=_FOLDER_HELP)] = None,
) -> None:
    """Show one exercise's solution, or put the whole worked lesson beside your work."""
    from course.classroom import derive, workspace

    if exercise is None:
        path, is_new = workspace.copy_solution(lesson, workspace.learner_folder(folder))
        typer.echo(f"Wrote {path}" if is_new else f"{path} is there already, and was left alone.")
        return
    found = workspace.find_exercise(lesson, exercise)
    typer.secho(f"{found.title} ({found.name})", bold=True)
    for text in [derive.worked_answer(found.answer), *(c.source for c in found.explanation)]:
        typer.echo(f"\n{text}")


@app.command()
@_plain_errors()
def update(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help=_FOLDER_HELP)] = None,
) -> None:
    """Bring in revised lessons, keeping your work and a backup. Close them in JupyterLab first."""
    from course.classroom import update as updater
    from course.classroom.workspace import learner_folder

    faults = []
    for change in updater.update(learner_folder(folder)):
        if change.fault:
            faults.append(f"{change.fault} It was left alone.")
        elif change.backup:
            typer.echo(f"Updated {change.path}; your earlier copy is {change.backup}")
        else:
            typer.echo(f"Added {change.path}")
    if faults:
        raise CourseError("\n".join(faults))
    typer.echo("Your lessons are up to date.")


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


@app.command()
@_plain_errors()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the pages.")],
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Include the worked answers.")
    ] = False,
) -> None:
    """Write the course as linked web pages, which need no network."""
    from course.classroom import export as exporter

    for path in exporter.export(folder, solutions):
        typer.echo(f"Wrote {path}")
