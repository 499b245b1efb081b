"""`memorax config`."""

import json
import tomllib

import attrs
import click
import tomlkit

from memorax.cli.output import dim, print_json
from memorax.plugins.discovery import discover
from memorax.settings import codec
from memorax.settings.config import Config, extension_settings, load_config, parse_config
from memorax.settings.config_file import edited_config
from memorax.settings.home import Home
from memorax.text.display import json_option, plain


def tables(config: Config) -> dict[str, object]:
    """Give each table of settings by name, the extensions' too."""
    found = attrs.asdict(config, recurse=False)
    del found["projects"], found["extensions"]  # `memorax rules` has the former
    for extension in discover().extensions:
        if kind := extension.settings_type():
            found[f"extensions.{extension.name}"] = extension_settings(config, extension.name, kind)
    return found


def _settings(config: Config) -> dict[str, object]:
    return {
        f"{name}.{key}": value
        for name, table in tables(config).items()
        for key, value in codec.converter.unstructure(table).items()
    }


key_argument = click.argument("key", type=click.Choice(list(_settings(Config()))), metavar="KEY")


@click.group(invoke_without_command=True)
@click.pass_context
def config(ctx: click.Context) -> None:
    """Get, set and list settings."""
    if not ctx.invoked_subcommand:
        ctx.invoke(list_settings)


@config.command("list")
@json_option
@click.pass_obj
def list_settings(home: Home, as_json: bool) -> None:
    """List every setting."""
    settings = _settings(load_config(home))
    if as_json:
        return print_json(settings)
    click.echo(dim(f"# {home.config}"))
    for key, value in settings.items():
        click.echo(f"{key} = {json.dumps(value)}")


@config.command()
@key_argument
@json_option
@click.pass_obj
def get(home: Home, key: str, as_json: bool) -> None:
    """Print one setting."""
    print_json(_settings(load_config(home))[key])


@config.command("set")
@key_argument
@click.argument("value")
@click.pass_obj
def set_setting(home: Home, key: str, value: str) -> None:
    """Change one setting. VALUE is a word, or TOML: false, 30 or "['one', 'two']"."""
    default = _settings(Config())[key]
    try:
        parsed = value if isinstance(default, str) else tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError as error:
        example = json.dumps(["one", "two"] if isinstance(default, list | tuple) else default)
        raise click.BadParameter(
            f"that is not TOML; write it like {example}", param_hint="VALUE"
        ) from error
    *path, name = key.split(".")
    with edited_config(home) as document:
        table = document
        for each in path:
            table = table.setdefault(each, tomlkit.table(is_super_table=each == "extensions"))
        table[name] = parsed
        _settings(parse_config(tomlkit.dumps(document).encode(), home.config))
    click.echo(plain(f"{key} = {json.dumps(parsed)}"))
