"""The `memorax` command. A subcommand's module is imported only when that subcommand runs."""

import importlib

import click

from memorax import __version__
from memorax.cli.output import warn
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home
from memorax.text.display import survive_any_encoding

# The core's commands as `--help` groups them, each with its module in this folder.
_SECTIONS = {
    "Everyday": {
        "search": "search",
        "add": "memories",
        "list": "memories",
        "show": "memories",
        "forget": "forget",
        "status": "status",
    },
    "See what agents know": {"trace": "diagnostics", "why": "memories", "lessons": "lessons"},
    "Put memory right": {
        "edit": "memories",
        "feedback": "curation",
        "pin": "curation",
        "restore": "forget",
        "move": "curation",
        "conflicts": "curation",
        "tidy": "curation",
    },
    "Write things down": {},
    "Know the code": {},
    "Keep projects private": {"off": "rules", "on": "rules", "rules": "rules", "redact": "redact"},
    "Bring in, take out and share": {
        "import": "imports",
        "export": "export",
        "backup": "backups",
        "load-backup": "backups",
    },
    "Set up and maintain": {
        "setup": "setup",
        "doctor": "doctor",
        "config": "config",
        "update": "update",
        "uninstall": "uninstall",
        "start": "backend",
        "stop": "backend",
        "restart": "backend",
        "logs": "diagnostics",
        "plugins": "diagnostics",
    },
    "For programs": {"mcp": "backend", "hook": "backend", "token": "backend"},
}
_OWN = {name: module for section in _SECTIONS.values() for name, module in section.items()}


def sections() -> dict[str, list[str]]:
    """Give the names of all commands, the plugins' too, by their heading."""
    from memorax.cli import plugin_commands

    found = {title: list(names) for title, names in _SECTIONS.items()}
    for name, (_, command) in plugin_commands.offered().items():
        if name not in _OWN:
            found.setdefault(command.section, []).append(name)
    return found


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in sections().values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _OWN:
            from memorax.cli import plugin_commands

            return plugin_commands.load(cmd_name)
        members = vars(importlib.import_module(f"memorax.cli.{_OWN[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, names in sections().items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [
                (name.ljust(width), command.get_short_help_str(limit=120))
                for name, command in commands.items()
                if command and not command.hidden
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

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
        from memorax.cli import plugin_commands

        ctx.obj = plugin_commands.host_for(ctx.obj, ctx.invoked_subcommand)
