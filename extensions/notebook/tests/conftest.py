import contextlib
import json

import pytest
from click.testing import CliRunner

from memorax.hosts.plugin_host import home_host
from memorax_notebook import commands
from memorax_notebook.tools import TOOLS


class Notebook:
    """Runs the notebook's commands and tools in this process, against the shared backend."""

    def __init__(self, product):
        self.product = product

    def host(self, cwd=None):
        return home_host(self.product.home, "notebook").at(cwd or self.product.cwd)

    def text(self, name, *arguments, cwd=None, stdin=None):
        with contextlib.chdir(cwd or self.product.cwd):
            result = CliRunner().invoke(
                getattr(commands, name),
                arguments,
                stdin,
                catch_exceptions=False,
                obj=self.host(cwd),
            )
        assert result.exit_code == 0, result.output
        return result.stdout

    def __call__(self, *arguments, **where):
        return json.loads(self.text(*arguments, "--json", **where))

    def note(self, *arguments, **where):
        return self("note", "add", *arguments, **where)["id"]

    def task(self, *arguments, **where):
        return self("task", "add", *arguments, **where)["id"]

    def ids(self, *arguments, **where):
        return [each["id"] for each in self(*arguments, **where)["results"]]

    def found(self, query, **filters):
        return [each["id"] for each in self.product.search(query, **filters)]

    def tool(self, name, **given):
        return next(tool for tool in TOOLS if tool.name == name).run(self.host(), given)


@pytest.fixture
def notebook(memorax):
    return Notebook(memorax)
