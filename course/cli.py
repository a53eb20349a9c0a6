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
def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Notebooks or folders; by default my-course."),
    ] = None,
    timeout: Annotated[float, typer.Option(min=1, help="Seconds allowed for a cell.")] = 60,
) -> None:
    """Run your saved answers, and show your progress and what to do next."""
    from course.classroom.grading import console, progress
    from course.classroom.workspace import learner_folder
    from course.progress import ProgressBar

    bar = ProgressBar("Checking")
    standings, remarks = progress.check_own(paths or [learner_folder(None)], timeout, bar)
    console.show([*remarks, *console.standing_lines(standings)])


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
        kept = f"{path} is there already, and was left alone. Rename it to get a fresh copy."
        typer.echo(f"Wrote {path}" if is_new else kept)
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
def grade(
    submissions: Annotated[Path, typer.Argument(help="A folder or zip, as it was downloaded.")],
    out: Annotated[Path, typer.Option(help="The folder for marks; a later run resumes in it.")],
    lesson: Annotated[str | None, typer.Option(metavar="NN", help="The lesson set.")] = None,
    master: Annotated[Path | None, typer.Option(help="Your own worked notebook.")] = None,
    only: Annotated[
        list[str] | None, typer.Option(help="The exercises that count, with commas, or 'all'.")
    ] = None,
    student: Annotated[list[str] | None, typer.Option(help="Regrade just this student.")] = None,
    due: Annotated[str | None, typer.Option(help="Like '2027-03-01 17:00', or 'none'.")] = None,
    fill: Annotated[
        Path | None, typer.Option(help="A CSV exported by Canvas, Moodle or Blackboard.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="Its column for these marks.")] = None,
    files: Annotated[
        list[Path] | None,
        typer.Option("--with", exists=True, help="A data file or folder that the notebook reads."),
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(min=1, help="Seconds allowed for a cell; at first 60.")
    ] = None,
    memory: Annotated[
        float | None, typer.Option(min=1, help="Gigabytes allowed for a notebook; at first 2.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="For the checks' inputs; at first drawn afresh.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Notebooks run at once; by default one a core.")
    ] = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run the students' code with your own access.")
    ] = False,
) -> None:
    """Grade a class: a gradebook, a feedback page for each student, and a summary."""
    from course._shipped import SOLUTIONS
    from course.classroom.grading import console, whole_class
    from course.classroom.notebooks import find_notebooks
    from course.progress import ProgressBar

    if (lesson is None) == (master is None):
        raise CourseError("Give either --lesson NN or, for a notebook of your own, --master FILE.")
    if column and not fill:
        raise CourseError("--column needs --fill, the CSV that your platform exported.")
    options = whole_class.Options(
        only=only or None,
        due=due,
        timeout=timeout,
        memory_gb=memory,
        seed=seed,
        students=student or (),
        files=files or (),
        fill=fill,
        column=column,
        confined=not no_sandbox,
        jobs=jobs,
    )
    master = master or find_notebooks(SOLUTIONS, [str(lesson)])[0]
    try:
        bar = ProgressBar("Grading")
        report = whole_class.grade_class(submissions, master, out, options, bar)
    except KeyboardInterrupt:
        typer.echo("\nStopped. Run the same command to carry on from here.", err=True)
        raise typer.Exit(130) from None
    console.show(console.report_lines(report, out))
    if report.has_faults:
        raise CourseError("Some work could not be marked, and has no score. See the summary.")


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
