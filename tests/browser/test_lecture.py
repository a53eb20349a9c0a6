"""A lesson as slides, on a projector of 1280 by 720."""

from playwright.sync_api import expect

from course import _shipped
from course.classroom import notebooks


def test_slides_are_large_fit_and_turn_by_key_with_live_explorers(lab):
    cells = notebooks.read_notebook(lab.open("05")).cells
    lab.run_all()
    assert [slide for slide in lab.slides() if slide[1] > 720] == []

    title = lab.select(cells[0].id)
    expect(title.locator("p").first).to_have_css("font-size", "22px")
    title.click()
    kinds = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in cells]
    for index in [i for i, kind in enumerate(kinds) if kind not in ("notes", "skip")][1:20]:
        lab.page.keyboard.press("Space")
        expect(lab.notebook.locator(".jp-Cell").nth(index)).to_contain_class("jp-mod-active")

    explorer = lab.select(next(cell.id for cell in cells if notebooks.has_tag(cell, "explorer")))
    with lab.picture_changing(explorer):
        lab.move_slider(explorer)


def test_no_lesson_has_subslides_which_the_deck_would_pass_over():
    paths = notebooks.find_notebooks(_shipped.SOLUTIONS)
    assert [path.name for path in paths if b'"slide_type": "subslide"' in path.read_bytes()] == []
