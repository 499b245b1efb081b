"""The pytest option `--memorax-client`, alone and light because every pytest run loads it.

A conftest cannot hold it, since pytest parses options before it resolves `--pyargs`.
"""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("memorax").addoption(
        "--memorax-client",
        action="append",
        default=[],
        metavar="ID",
        help="with --pyargs memorax_contracts: check only this client (may be repeated)",
    )
