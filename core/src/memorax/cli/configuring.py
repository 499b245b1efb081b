import json
import tomllib

import click
import tomlkit

from memorax.cli.output import dim, json_option, plain, print_json
from memorax.settings import codec
from memorax.settings.config import Config, load_config
from memorax.settings.config_file import edited_config
from memorax.settings.home import Home


def _settings(config: Config) -> dict[str, object]:
    tables = codec.converter.unstructure(config)
    del tables["projects"]  # `memorax rules` has those
    return {
        f"{table}.{key}": value for table, keys in tables.items() for key, value in keys.items()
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
    """Change one setting. VALUE is TOML: false, 30 or "['one', 'two']"."""
    try:
        parsed = tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError as error:
        example = json.dumps(_settings(Config())[key] or ["one", "two"])
        raise click.BadParameter(
            f"that is not TOML; write it like {example}", param_hint="VALUE"
        ) from error
    table, name = key.split(".")
    with edited_config(home) as document:
        document.setdefault(table, tomlkit.table())[name] = parsed
    click.echo(plain(f"{key} = {json.dumps(parsed)}"))
