"""A member of a team: a home with its own clone of the team's project."""

import json
import uuid

from click.testing import CliRunner

from memorax.builtin.team.commands import team
from memorax.hosts.plugin_host import location_here, project_host
from tests.support.repository import Repo


def new_remote():
    return f"https://example.com/acme/{uuid.uuid4().hex}.git"


class Member:
    def __init__(self, product, folder, remote):
        self.product = product
        self.folder = product.cwd = Repo.create(folder, remote).path

    @property
    def host(self):
        home = self.product.home
        return project_host(home, "team", location_here(home, self.folder))

    def team(self, *args, env=None):
        """Run the command in this process, which spares starting one."""
        args = [*map(str, args), "--json"]
        result = CliRunner().invoke(team, args, obj=self.host, env=env, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def call(self, operation, **request):
        return self.product.call(operation, self.folder, **request)

    def add(self, text, **request):
        return self.call("add", text=text, **request)["id"]

    def share(self, text, **request):
        memory = self.add(text, **request)
        self.team("share", memory)
        return memory

    def show(self, memory):
        return self.call("show", id=memory)

    def texts(self, status="active"):
        return sorted(m["text"] for m in self.call("list", limit=9999, status=status)["results"])


def sync(*members):
    for member in members:
        member.team("sync")
