"""The exported course, opened from the disk."""

from playwright.sync_api import expect

from course.classroom.export import export


def test_every_page_shows_its_figures_and_mathematics_and_links_to_pages(page, tmp_path):
    *lessons, index = export(tmp_path, with_solutions=True)
    page.goto(index.as_uri())
    expect(page.get_by_role("link")).to_have_count(len(lessons))
    for path in lessons:
        page.goto(path.as_uri())
        page.evaluate("new Promise(done => MathJax.Hub.Queue(() => done()))")
        assert page.locator(".MathJax").count() > 0, path.name
        faults = page.locator(".MathJax_Error, .merror, .noError").all_text_contents()
        assert faults == [], path.name
        prose = page.locator(".text_cell_render").all_inner_texts()
        assert [text for text in prose if "$" in text] == [], path.name
        widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
        assert widths and all(widths), path.name
        assert page.locator("a[href*='.ipynb']:not([href*='://'])").count() == 0, path.name
    page.get_by_role("link", name="Contents").first.click()
    page.get_by_role("link").first.click()
    expect(page).to_have_url(lessons[0].as_uri())
