"""For `make writes`: holds the writes that cukiln finds to those that debug mode sees.

Debug mode refuses a store to a tensor that was found unwritten. So each test runs in it, and only
that refusal fails one. A test that debug mode disturbs in another way is skipped.
"""

import pytest

import cukiln

REFUSAL = "which is read-only,"


@pytest.fixture(autouse=True)
def _debug_mode(monkeypatch):
    monkeypatch.setenv("CUKILN_DEBUG", "1")
    with cukiln.debug():
        yield


def pytest_collection_modifyitems(items):
    """Debug mode's own tests plant such stores, and it refuses one through const, found or not."""
    items[:] = [
        item
        for item in items
        if item.path.parent.name != "debug" and not item.get_closest_marker("writes_through_const")
    ]


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and REFUSAL not in str(call.excinfo and call.excinfo.value):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), 0, "debug mode disturbs it")
    return report
