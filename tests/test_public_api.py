"""What programs may rely on. A line may be added to the snapshot; none may go."""

import inspect
import re
import typing
from pathlib import Path

import attrs
import click
import pytest

import memorax_contracts
from memorax import connect, sdk
from memorax.api.request import Caller, Request
from memorax.cli import compatible
from memorax.cli.main import memorax
from memorax.connection.calls import PUBLIC_OPERATIONS, route_of
from memorax.hosts.plugin_host import CALLED_BY_NAME
from memorax.mcp.tools import TOOLS, schema_of
from memorax.operations.table import OPERATIONS
from memorax.plugins.discovery import discover
from memorax.sdk import hookspecs
from memorax.settings import codec
from memorax.settings.config import Config, ProjectRule

SNAPSHOT = Path(__file__).with_name("public_api.txt")


def parameters(thing):
    is_ours = getattr(thing, "__module__", "").startswith("memorax")
    if is_ours and hasattr(thing, "__members__"):
        return list(thing.__members__)
    return list(inspect.signature(thing).parameters) if is_ours else []


def commands(title, group):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if command.hidden:
            continue
        yield f"{title} {name}", [parameter.opts[0] for parameter in command.params]
        if isinstance(command, click.Group):
            yield from commands(f"{title} {name}", command)


def values_in(kind):
    """Give a response's class, and all that can be reached from it."""
    for part in typing.get_args(kind):
        yield from values_in(part)
    if attrs.has(kind):
        yield f"value {kind.__name__}", parameters(kind)
        for field in attrs.fields(kind):
            yield from values_in(field.type)


def surface():
    for module in (sdk, memorax_contracts):
        for name in module.__all__:
            yield f"{module.__name__}.{name}", parameters(getattr(module, name))
    for name, hook in vars(hookspecs).items():
        if name.startswith("memorax_"):
            yield f"hook {name}", parameters(hook)
    yield from commands("command", memorax)
    yield from commands("memorax-cli", compatible.cli)
    for tool in (*TOOLS, *(tool for each in discover().extensions for tool in each.tools())):
        yield f"tool {tool.name}", list(schema_of(tool)["properties"])
    for operation in OPERATIONS:
        if operation.name in PUBLIC_OPERATIONS:
            keys = parameters(Caller) + parameters(operation.request_type)
            yield f"route {route_of(operation.name)}", keys
        if operation.name in CALLED_BY_NAME:
            yield f"operation {operation.name}", parameters(operation.request_type)
        if hasattr(sdk.Connection, operation.name):
            yield from values_in(operation.request_type.response_type())
    for name, method in inspect.getmembers(sdk.Host, inspect.isfunction):
        if not name.startswith("_"):
            yield f"method {name}", parameters(method)[1:]
    yield "memorax.connect", parameters(connect)
    for table, keys in codec.converter.unstructure(Config()).items():
        yield f"config {table}", parameters(ProjectRule) if table == "projects" else list(keys)
    for extension in discover().extensions:
        if kind := extension.settings_type():
            yield f"config extensions.{extension.name}", parameters(kind)


def test_the_public_api_is_the_snapshot():
    lines = sorted({" ".join([name, *parts]) for name, parts in surface()})

    assert lines == SNAPSHOT.read_text().splitlines()


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.name)
def test_a_handler_gives_the_response_that_its_request_declares(operation):
    request = operation.request_type

    assert typing.get_type_hints(operation.handler)["return"] is request.response_type()
    assert attrs.fields_dict(request).keys().isdisjoint(attrs.fields_dict(Caller))


def test_every_request_has_one_handler():
    declared = {kind.operation() for kind in Request.__subclasses__()}

    assert sorted(operation.name for operation in OPERATIONS) == sorted(declared)


def test_the_core_names_no_client():
    # A cursor is also a place in the change feed.
    names = "|".join(each.client.id for each in discover().adapters if each.client.id != "cursor")
    sources = Path(sdk.__file__).parent.parent.rglob("*.py")
    # These two are about other programs' files, not about their sessions.
    sources = [path for path in sources if path.parent.name not in ("importers", "mcp_hosts")]

    assert [path for path in sources if re.search(rf"(?i)\b({names})\b", path.read_text())] == []
