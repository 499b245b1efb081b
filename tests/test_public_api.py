"""What programs may rely on. A line may be added to the snapshot; none may go."""

import inspect
import re
from pathlib import Path

import click

import memorax_contracts
from memorax import sdk
from memorax.cli import compatible
from memorax.cli.main import memorax
from memorax.connection.calls import EXTENSION_OPERATIONS, PUBLIC_OPERATIONS, route_of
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


def row_of(operation):
    """Of an operation's request, only what the docs list is public."""
    page = (SNAPSHOT.parent.parent / "docs/extensions.md").read_text().partition("## Operations")[2]
    rows = [line.split("|") for line in page.splitlines() if line.startswith("| `")]
    [request] = [row[2] for row in rows if f"`{operation.name}`" in row[1]]
    return request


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
            yield f"route {route_of(operation.name)}", parameters(operation.request_type)
        if operation.name in EXTENSION_OPERATIONS:
            listed = [
                key for key in parameters(operation.request_type) if f"`{key}`" in row_of(operation)
            ]
            yield f"operation {operation.name}", listed
    for table, keys in codec.converter.unstructure(Config()).items():
        yield f"config {table}", parameters(ProjectRule) if table == "projects" else list(keys)
    for extension in discover().extensions:
        if kind := extension.settings_type():
            yield f"config extensions.{extension.name}", parameters(kind)


def test_the_public_api_is_the_snapshot():
    lines = sorted(" ".join([name, *parts]) for name, parts in surface())

    assert lines == SNAPSHOT.read_text().splitlines()


def test_the_core_names_no_client():
    names = "|".join(adapter.client.id for adapter in discover().adapters)
    sources = Path(sdk.__file__).parent.parent.rglob("*.py")

    assert [path for path in sources if re.search(rf"(?i)\b({names})\b", path.read_text())] == []
