from copy import deepcopy

import nbformat
from hypothesis import given
from hypothesis import strategies as st

from course.classroom.derive import derive_lesson
from course.classroom.notebooks import grade_id, notebook_bytes, read_notebook, write_notebook
from course.classroom.update import merge
from tests.classroom.samples import cell_of, code, course, ship, text, worked


def sources(notebook):
    return [cell.source for cell in notebook.cells]


def revised(name, old, new):
    solution = worked()
    cell_of(solution, name).source = cell_of(solution, name).source.replace(old, new)
    return solution


def answered(name, source):
    mine = derive_lesson(worked())
    cell_of(mine, name).source = source
    return mine


def test_answers_and_added_cells_keep_their_places():
    mine = answered("01-total-answer", "total = 8")
    mine.cells.insert(0, text("My name", "top"))
    mine.cells.insert(4, code("import os", "added"))
    lesson = derive_lesson(revised("first", "Double it", "Twice"))
    expected = ["My name", *sources(lesson)]
    expected.insert(4, "import os")
    expected[expected.index("total = ...")] = "total = 8"
    assert sources(merge(mine, lesson)) == expected


def test_an_edit_stays_in_place_unless_that_cell_was_revised():
    mine = answered("end", "My notes.")
    assert sources(merge(mine, derive_lesson(revised("title", "D", "d"))))[-1] == "My notes."
    note, *both = sources(merge(mine, derive_lesson(revised("end", "all", "it"))))[-3:]
    assert "you edited" in note
    assert both == ["My notes.", "That is it."]


def test_a_new_signature_is_pointed_out():
    mine = answered("01-double-answer", "double = abs")
    merged = sources(merge(mine, derive_lesson(revised("01-double-answer", "(x)", "(x, y)"))))
    assert "def double(x, y)" in merged[merged.index("double = abs") - 1]


def test_an_answer_to_a_removed_exercise_is_kept_as_a_plain_cell():
    solution = worked()
    del solution.cells[6:9]
    merged = merge(answered("01-total-answer", "total = 8"), derive_lesson(solution))
    assert "no longer" in merged.cells[-3].source
    assert (merged.cells[-2].source, grade_id(merged.cells[-2])) == ("total = 8", None)


def test_answers_are_found_after_an_editor_has_renamed_every_cell():
    mine = answered("01-total-answer", "total = 8")
    for i, cell in enumerate(mine.cells):
        cell.id = f"other{i}"
    lesson = derive_lesson(revised("end", "all", "it"))
    assert sources(merge(mine, lesson)) == [s.replace("= ...", "= 8") for s in sources(lesson)]


CHANGES = st.lists(st.tuples(st.sampled_from(["edit", "add", "copy", "cut"]), st.integers(0, 99)))


def change(notebook, changes, who):
    for n, (action, place) in enumerate(changes[:8]):
        place %= len(notebook.cells)
        if action == "edit":
            notebook.cells[place].source += f"\n# {who} {n}"
        elif action == "cut":
            del notebook.cells[place]
        else:
            copied = action == "copy" and who == "learner"
            cell = deepcopy(notebook.cells[place]) if copied else code(f"# {who} {n}", "new")
            cell.id = f"{who}{n}"
            notebook.cells.insert(place, cell)
    return notebook


@given(CHANGES, CHANGES)
def test_nothing_that_the_learner_wrote_is_ever_lost(by_learner, by_author):
    mine = change(derive_lesson(worked()), by_learner, "learner")
    lesson = derive_lesson(change(worked(), by_author, "author"))
    merged = merge(mine, lesson)
    nbformat.validate(nbformat.reads(notebook_bytes(merged).decode(), 4))
    assert {s for s in sources(mine) if "# learner" in s} <= set(sources(merged))
    ids = [cell.id for cell in lesson.cells]
    assert [cell.id for cell in merged.cells if cell.id in ids] == ids
    for source in sources(lesson):
        assert "# author" not in source or source in "".join(sources(merged))


def test_the_command_backs_up_goes_past_a_damaged_file_and_is_idempotent(tmp_path, monkeypatch):
    new = revised("end", "all", "it")
    ship(tmp_path, monkeypatch, {"01_a": new, "02_b": new, "03_c": new})
    assert "no folder" in course("update").output
    damaged, path = tmp_path / "my-course/01_a.ipynb", tmp_path / "my-course/02_b.ipynb"
    write_notebook(path, answered("01-total-answer", "total = 8"))
    damaged.write_text("{")
    before = path.read_bytes()

    result = course("update")
    assert result.exit_code == 1
    assert "01_a.ipynb is damaged" in result.output
    assert damaged.read_text() == "{"
    assert {"total = 8", "That is it."} <= set(sources(read_notebook(path)))
    assert path.with_name("03_c.ipynb").exists()

    after = path.read_bytes()
    course("update")
    assert path.read_bytes() == after
    assert [backup.read_bytes() for backup in path.parent.glob("backups/*/*")] == [before]
