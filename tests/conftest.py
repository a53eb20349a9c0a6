import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("course", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("course")


@pytest.fixture(scope="session")
def outside_data():
    """The folder of published networks and reference results, which the project does not ship."""
    folder = os.environ.get("COURSE_OUTSIDE_DATA")
    if not folder:
        pytest.skip("COURSE_OUTSIDE_DATA does not name a folder of reference data")
    return Path(folder)
