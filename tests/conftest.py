import os

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """With FACTORWIDGETS_NO_SKIP set, only the shared reference cases may be skipped."""
    report = yield
    strict = os.environ.get("FACTORWIDGETS_NO_SKIP")
    if strict and report.skipped and "shared reference cases" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"Must not be skipped: {report.longrepr}"
    return report
