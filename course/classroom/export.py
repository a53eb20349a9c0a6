"""``course export``: the course as linked web pages that need no network."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader
from jupyter_server_mathjax.app import STATIC_ASSETS_PATH
from nbconvert import HTMLExporter
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from course import _shipped
from course.classroom import notebooks
from course.classroom.derive import worked_answer
from course.classroom.errors import CourseError

#: Every page says this of itself, so that a later export knows which files it may replace.
_GENERATOR = "course export"


@dataclass(frozen=True)
class Page:
    file: str
    title: str


def export(folder: Path, with_solutions: bool = False) -> Iterator[Path]:
    """Write a page for each lesson, then an index, yielding each file."""
    source = _shipped.SOLUTIONS if with_solutions else _shipped.LESSONS
    lessons = {path: notebooks.read_notebook(path) for path in notebooks.find_notebooks(source)}
    pages = [Page(f"{path.stem}.html", _title(one) or path.stem) for path, one in lessons.items()]
    index = Page("index.html", "Monte Carlo, Markov chains and Bayesian networks")
    for path in (folder / page.file for page in [index, *pages]):
        if path.exists() and f'content="{_GENERATOR}"'.encode() not in path.read_bytes():
            raise CourseError(f"{path} is not from an earlier export. Choose another folder.")

    unused = shutil.ignore_patterns("localization", "a11y")
    shutil.copytree(
        STATIC_ASSETS_PATH, folder / "course-mathjax", ignore=unused, dirs_exist_ok=True
    )
    loader = PackageLoader("course.classroom", "templates")
    template = Environment(loader=loader, autoescape=True).get_template("lesson.html")
    colours = HtmlFormatter().get_style_defs(".highlight")

    def write(page: Page, **parts: object) -> Path:
        html = template.render(page=page, generator=_GENERATOR, colours=colours, **parts)
        notebooks.write_atomically(folder / page.file, html.encode("utf-8"))
        return folder / page.file

    exporter = HTMLExporter(
        template_name="basic", exclude_input_prompt=True, exclude_output_prompt=True
    )
    chain = [None, *pages, None]
    for lesson, previous, page, following in zip(lessons.values(), chain, pages, chain[2:]):
        for cell in lesson.cells:
            cell.metadata.setdefault("alt", "A figure, described in the text beside it.")
            if notebooks.is_answer(cell):
                cell.source = worked_answer(cell)
        body, _ = exporter.from_notebook_node(lesson)
        body = re.sub(r'(<a href="[\w.-]+)\.ipynb(?=["#])', r"\1.html", body)
        yield write(page, body=body, previous=previous, following=following)
    yield write(index, contents=pages)


def _title(lesson: NotebookNode) -> str | None:
    heading = re.search(r"^# +(.+)", lesson.cells[0].source, re.MULTILINE)
    return heading[1] if heading else None
