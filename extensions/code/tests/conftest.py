import pytest
from click.testing import CliRunner

from memorax.hosts.plugin_host import home_host
from memorax_code.commands.code import code as code_group


@pytest.fixture
def code(memorax, monkeypatch):
    """Runs `memorax code` in this process, against the shared backend's index process."""

    def run(*arguments, cwd=None):
        monkeypatch.chdir(cwd := cwd or memorax.cwd)
        host = home_host(memorax.home, "code").at(cwd)
        return CliRunner().invoke(code_group, arguments, obj=host, catch_exceptions=False).stdout

    return run
