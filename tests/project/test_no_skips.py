import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SKIPPING = """import pytest
def test_data(outside_data): ...
def test_call(): pytest.skip("no browser")
@pytest.mark.skip
def test_mark(): ...
"""


@pytest.mark.parametrize(
    ("setting", "summary"), [("", "4 skipped"), ("1", "1 failed, 1 skipped, 2 errors")]
)
def test_only_absent_outside_data_may_be_skipped_in_ci(tmp_path, setting, summary):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)
    (tmp_path / "test_a.py").write_text(SKIPPING)
    (tmp_path / "test_b.py").write_text("import pytest\npytest.importorskip('absent')")
    settings = {"COURSE_NO_SKIPS": setting, "COURSE_OUTSIDE_DATA": ""}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env=os.environ | settings | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
    )
    assert summary.encode() in result.stdout
