"""A pytest plugin. With `--authority`, a run fails unless a test passed for each core row."""

import pytest

_held = set()


def pytest_addoption(parser):
    parser.addoption("--authority", action="store_true", help="require a test of each core row")


def pytest_configure(config):
    config.addinivalue_line("markers", "authority(row): holds the core to a row of the map")


def pytest_collection_modifyitems(items):
    for item in items:  # properties reach the reports of parallel workers too
        item.user_properties += [("authority", m.args[0]) for m in item.iter_markers("authority")]


def pytest_runtest_logreport(report):
    if report.when == "call" and report.passed:
        _held.update(row for name, row in report.user_properties if name == "authority")


def pytest_sessionfinish(session):
    if not session.config.getoption("authority") or hasattr(session.config, "workerinput"):
        return
    from memorax_contracts.authority import CORE_ROWS  # the packaging tests run without it

    if missing := [row.id for row in CORE_ROWS if row.id not in _held]:
        print(f"\nNo test passed for these rows of the authority map: {', '.join(missing)}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
