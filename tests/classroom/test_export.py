import pytest

from tests.classroom.samples import course, notebook, ship, text, worked

LINKS = "# Start & <go>\n\n[one](01_doubling.ipynb#Doubling), [far](https://example.org/a.ipynb)"


@pytest.fixture
def site(tmp_path, monkeypatch):
    start = notebook(text(LINKS, "links"))
    ship(tmp_path, monkeypatch, {"00_start_here": start, "01_doubling": worked()})
    return tmp_path / "site"


def test_pages_link_to_each_other(site):
    assert course("export", site).exit_code == 0
    index, start = ((site / f"{n}.html").read_text("utf-8") for n in ("index", "00_start_here"))
    assert '<a href="00_start_here.html">Start &amp; &lt;go&gt;</a>' in index
    assert 'href="01_doubling.html#Doubling"' in start
    assert 'href="01_doubling.html" rel="next"' in start
    assert "https://example.org/a.ipynb" in start


def test_solutions_appear_only_when_asked_for(site):
    course("export", site, "--solutions")
    assert b"The secret is to add." in (site / "01_doubling.html").read_bytes()
    assert b"BEGIN SOLUTION" not in (site / "01_doubling.html").read_bytes()
    course("export", site)
    assert b"secret" not in (site / "01_doubling.html").read_bytes()


def test_someone_elses_page_is_not_replaced(site):
    site.mkdir()
    (site / "index.html").write_text("My home page")
    assert "Choose another folder" in course("export", site).output
    assert [path.read_text() for path in site.iterdir()] == ["My home page"]
