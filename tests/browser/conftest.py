import pytest

from tests.browser.lab import CHROMIUM, Lab, browser_page, course_start


@pytest.fixture
def page():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    with browser_page() as page:
        yield page


@pytest.fixture
def lab(page, tmp_path):
    with course_start(tmp_path) as server:
        yield Lab(page, server)
