import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("course", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("course")

NO_OUTSIDE_DATA = "COURSE_OUTSIDE_DATA does not name a folder of reference data"


@pytest.fixture(scope="session")
def outside_data():
    """The folder of published networks and reference results, which the project does not ship."""
    folder = os.environ.get("COURSE_OUTSIDE_DATA")
    if not folder:
        pytest.skip(NO_OUTSIDE_DATA)
    return Path(folder)


def _forbid_skip(report):
    """Under COURSE_NO_SKIPS a skip is a failure, unless it is for outside data that is absent."""
    if os.environ.get("COURSE_NO_SKIPS") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[-1]
        if not reason.endswith(NO_OUTSIDE_DATA):
            report.outcome, report.longrepr = "failed", f"{reason} (COURSE_NO_SKIPS forbids this)"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))
