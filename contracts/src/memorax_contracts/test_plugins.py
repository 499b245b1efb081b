"""The tests that `pytest --pyargs memorax_contracts` runs: each plugin row on each client."""

import pytest

from memorax_contracts.authority import PLUGIN_ROWS, Row
from memorax_contracts.enforcement import CLIENT_CHECKS, failure, installed


def _chosen(config: pytest.Config) -> list[str]:
    return list(config.getoption("memorax_client", []))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "row" not in metafunc.fixturenames:
        return
    chosen = _chosen(metafunc.config)
    cases: list[tuple[str, Row]] = []
    for plugin in installed().found:
        # The rows are about turns, of which a client without hooks has none.
        clients = [adapter.client.id for adapter in plugin.adapters if adapter.has_hooks]
        clients = [client for client in clients if not chosen or client in chosen]
        if clients or not chosen:
            cases += [(plugin.name, row) for row in PLUGIN_ROWS if row.id not in CLIENT_CHECKS]
        cases += [(c, row) for c in clients for row in PLUGIN_ROWS if row.id in CLIENT_CHECKS]
    metafunc.parametrize(("name", "row"), cases, ids=[f"{name}-{row.id}" for name, row in cases])


def test_there_is_a_client_to_check(pytestconfig: pytest.Config) -> None:
    plugins = installed()
    found = [adapter.client.id for adapter in plugins.adapters]
    missing = [client for client in _chosen(pytestconfig) if client not in found]
    if missing or not found:
        lines = [
            f"no installed plugin serves {', '.join(missing) or 'a client'} "
            f"(found: {', '.join(found) or 'none'}).",
            *(f"{p.distribution} was not loaded: {p.error}" for p in plugins.found if p.error),
            "fix: install your plugin in this environment, with an entry point in the group "
            "`memorax` that names a module with memorax_clients.",
        ]
        pytest.fail("\n".join(lines), pytrace=False)


def test_row(name: str, row: Row) -> None:
    if message := failure(row, name):
        pytest.fail(message, pytrace=False)
