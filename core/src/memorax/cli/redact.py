"""`memorax redact`."""

import click

from memorax.api.redaction import RedactRequest
from memorax.cli.options import confirm, yes_option
from memorax.cli.output import dim, report
from memorax.connection.client import ask
from memorax.settings.home import Home
from memorax.text.display import counted, json_option, plain

_OUT_OF_REACH = (
    "Change those that are real: the clients' own records, your exports, backups and procedure "
    "files, and whoever was sent them may still have them."
)


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Only show them.")
@yes_option
@json_option
@click.pass_obj
def redact(home: Home, ids: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool) -> None:
    """Show the secrets that stored memories hold, and mask them on the disk.

    This looks at all projects, or at the memories named, with today's rules and your patterns.
    """
    found = ask(home, RedactRequest(ids=ids, dry_run=True))
    for memory in found.memories:
        for match in memory.matches:
            click.echo(f"{dim(plain(memory.id))}  {plain(match)}", err=as_json)
    memories = counted(len(found.memories), "memory", "memories")
    if dry_run or not found.memories:
        return report(found, f"Found secrets in {memories}.", as_json=as_json)
    if not yes:
        confirm(f"This masks these values in {memories} for good, and deletes automatic backups.")
    done = ask(home, RedactRequest(ids=[memory.id for memory in found.memories]))
    report(done, f"Masked them in {memories}. {_OUT_OF_REACH}", as_json=as_json)
