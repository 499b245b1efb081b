"""The core keeps a closed project from an extension, whatever that asks for."""

import functools
import uuid

import pytest

from memorax import sdk
from memorax.api.request import Agent
from memorax.connection.calls import call
from memorax.hosts.plugin_host import home_host, location_here, project_host
from tests.support.repository import Repo


@pytest.fixture(params=[["--sealed"], ["--off"], ["--client", "codex"]], ids=str)
def closed(memorax, tmp_path, request):
    """A closed project's folder, scope, and one memory's id and text."""
    folder, text = Repo.create(tmp_path / "closed").path, f"They pay {uuid.uuid4().hex}"
    key = memorax.add(text, folder)
    memorax.run("rules", "add", "--path", folder, *request.param)
    return folder, location_here(memorax.home, folder).scope, key, text


def all_that_it_gets(host, folder, scope, key, text):
    questions = (
        host.scopes,
        lambda: host.fetch([(scope, key)]),
        lambda: host.changes(after=0, scopes=[scope]),
        lambda: host.in_scope(scope).list(),
        lambda: host.in_scope(scope).add(f"{text} a year").similar,
        lambda: host.at(folder).list(),
        lambda: host.at(folder).search("what do they pay?"),
        lambda: host.at(folder).show(key),
        lambda: host.call("scopes"),
        lambda: host.call("fetch", keys=[[scope, key]]),
    )
    answers = []
    for ask in questions:
        try:
            answers.append(repr(ask()))
        except sdk.Refusal as refusal:
            assert "rule" in str(refusal)  # noqa: PT017
    return answers


@pytest.mark.parametrize("use", ["tool", "hook", "outward"])
def test_what_reaches_an_agent_or_leaves_holds_nothing_of_a_closed_project(memorax, closed, use):
    folder, scope, key, text = closed
    here, transport = (
        location_here(memorax.home, memorax.cwd),
        functools.partial(call, memorax.home),
    )
    host = {
        "tool": lambda: project_host(memorax.home, "x", here, agent=Agent(client="claude")),
        "hook": lambda: project_host(memorax.home, "x", here, transport=transport),
        "outward": lambda: home_host(memorax.home, "x").outward(),
    }[use]()

    answers = all_that_it_gets(host, folder, scope, key, text)

    assert [each for each in answers if text in each or str(folder) in each] == []


def test_the_users_own_commands_read_and_erase_it(memorax, closed):
    folder, scope, key, text = closed
    host = project_host(memorax.home, "x", location_here(memorax.home, memorax.cwd))

    answers = all_that_it_gets(host, folder, scope, key, text)
    memorax.run("forget", key, "--erase", "--yes", cwd=folder)

    assert [text in each or str(folder) in each for each in answers] == [True] * 10
    assert text not in memorax.texts(folder)
