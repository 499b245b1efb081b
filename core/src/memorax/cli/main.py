"""The `memorax` command. A subcommand's module is imported only when that subcommand runs."""

import importlib

import click

from memorax import __version__
from memorax.cli.output import survive_any_encoding, warn
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_MODULES = {
    "setup": ("setup",),
    "uninstall": ("uninstall",),
    "updating": ("update",),
    "status": ("status",),
    "doctor": ("doctor",),
    "safekeeping": ("backup", "token"),
    "searching": ("search",),
    "lessons": ("lessons",),
    "memories": ("list", "show", "why"),
    "curating": ("add", "edit", "pin", "feedback", "conflicts", "tidy", "move"),
    "forgetting": ("forget", "restore"),
    "importing": ("import",),
    "rules": ("off", "on", "rules"),
    "exporting": ("export",),
    "configuring": ("config",),
    "diagnostics": ("trace", "logs", "plugins"),
    "backend": ("start", "stop", "restart", "hook", "mcp"),
}
_OWN = [name for names in _MODULES.values() for name in names]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from memorax.cli import extending

        return list(dict.fromkeys([*_OWN, *extending.offered()]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in _MODULES.items():
            if cmd_name in names:
                members = vars(importlib.import_module(f"memorax.cli.{module}")).values()
                return next(
                    m for m in members if isinstance(m, click.Command) and m.name == cmd_name
                )
        from memorax.cli import extending

        return extending.load(cmd_name)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except MemoraxError as error:
            warn("error", str(error), error.hint)
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            warn("error", str(error), "check that path, its permissions and the free space.")
        ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="memorax", message="%(prog)s %(version)s")
@click.pass_context
def memorax(ctx: click.Context) -> None:
    """One local memory for all of your coding agents.

    Commands act on the project in the current folder.
    """
    survive_any_encoding()
    ctx.obj = Home.find()
    if ctx.invoked_subcommand and ctx.invoked_subcommand not in _OWN:
        from memorax.cli import extending

        ctx.obj = extending.host_for(ctx.obj, ctx.invoked_subcommand)
