import pytest

from course.classroom import lab
from course.classroom.notebooks import WIDGET_VIEW
from tests.classroom.samples import course, ship, worked


@pytest.fixture(autouse=True)
def shipped(tmp_path, monkeypatch):
    ship(tmp_path, monkeypatch, {"00_start_here": worked(), "01_doubling": worked()})


@pytest.fixture
def opened(monkeypatch):
    calls = []
    monkeypatch.setattr(lab, "open_lab", lambda *call: calls.append(call))
    return calls


def test_start_adds_what_is_missing_and_overwrites_nothing(tmp_path, opened):
    (tmp_path / "my-course").mkdir()
    (tmp_path / "my-course/01_doubling.ipynb").write_text("mine")
    assert "lessons added: 1" in course("start").output
    assert (tmp_path / "my-course/01_doubling.ipynb").read_text() == "mine"
    assert (tmp_path / "my-course/00_start_here.ipynb").exists()


@pytest.mark.parametrize(
    ("arguments", "folder", "options"),
    [
        ("--no-browser --port 9000", "my-course", "--no-browser --port 9000"),
        ("课程 --port=9000", "课程", "--port=9000"),
        ("--no-browser mine", "mine", "--no-browser"),
    ],
)
def test_further_options_go_to_jupyterlab(opened, arguments, folder, options):
    assert course("start", *arguments.split()).exit_code == 0
    assert [(path.name, rest) for path, rest in opened] == [(folder, options.split())]


def test_a_file_is_not_a_folder(tmp_path, opened):
    (tmp_path / "notes").touch()
    assert "notes is a file" in course("start", "notes").output
    assert not opened


def test_saving_keeps_the_picture_and_drops_the_live_view():
    data = {WIDGET_VIEW: {}, "image/png": "picture"}
    cells = [{"cell_type": "markdown"}, {"outputs": [{"data": data}, {"text": "printed"}]}]
    lab.keep_still_pictures({"type": "file", "content": "text"})
    lab.keep_still_pictures({"type": "notebook", "content": {"metadata": {}, "cells": cells}})
    assert data == {"image/png": "picture"}


@pytest.mark.parametrize("name", ["1", "01", "double", "01-double"])
def test_one_solution_is_shown_with_its_explanation(name):
    shown = course("solution", "1", name).output
    assert "Exercise 1: Double it" in shown
    assert "def double(x):\n    return x + x" in shown
    assert "The secret is to add." in shown
    assert "2101" not in shown


def test_an_unknown_exercise_lists_the_known_ones():
    result = course("solution", "01", "3")
    assert result.exit_code == 1
    assert "1 (01-double), 2 (01-total)" in result.output


def test_the_worked_lesson_goes_beside_the_work_once(tmp_path, monkeypatch, opened):
    course("start")
    monkeypatch.chdir("my-course")
    course("solution", "01")
    copy = tmp_path / "my-course/01_doubling_solution.ipynb"
    assert b"secret" in copy.read_bytes()
    copy.write_text("my notes")
    assert "left alone" in course("solution", "01").output
    assert copy.read_text() == "my notes"
