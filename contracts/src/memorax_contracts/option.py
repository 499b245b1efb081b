"""All that pytest loads in every run: one option, and no tests, fixtures or further imports.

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
