"""The `memorax account` commands."""

import contextlib
import json
import os
import sys
from pathlib import Path
from typing import Any

import attrs
import click

from memorax import sdk
from memorax.builtin.hosted import (
    accounts,
    change_feed,
    health,
    ledger,
    memorax_code,
    notices,
    search,
    sender,
)
from memorax.builtin.hosted.accounts import Account
from memorax.builtin.hosted.service import Failed
from memorax.builtin.hosted.uploads import MAX_MESSAGE_CHARS, Uploads
from memorax.builtin.hosted.workspaces import GENERAL

_NOT_CONNECTED = "Not connected to the hosted MemoraX service."


@click.group(invoke_without_command=True)
@sdk.json_option
@click.pass_context
def account(ctx: click.Context, as_json: bool) -> None:
    """Show and change the connection to the hosted MemoraX service."""
    if not ctx.invoked_subcommand:
        _show(ctx.obj.connection_folder, as_json)


def _show(folder: Path, as_json: bool) -> None:
    if not (connected := accounts.load(folder)):
        message = f"{_NOT_CONNECTED} See `memorax account connect --help`."
        return click.echo(json.dumps({"connected": False}) if as_json else message)
    with ledger.opened(folder) as book:
        entries, quotas, error = book.entries(), book.quotas(), health.last_error(book)
    refused = [entry.id for entry in entries if entry.refusal]
    queued = len(entries) - len(refused)
    if as_json:
        status = {
            "connected": True,
            "endpoint": connected.endpoint,
            "user": connected.user,
            "key": connected.masked_key,
            "sends": connected.sends,
            "uploads": attrs.asdict(connected.uploads_in_force),
            "queued": queued,
            "refused": refused,
            "quota": {f: {"remaining": left, "limit": of} for f, (left, of) in quotas.items()},
            "last_error": error,
        }
        return click.echo(json.dumps(status))
    rows = {
        "Endpoint": connected.endpoint,
        "User": connected.user,
        "Key": connected.masked_key,
        **connected.uploads_in_force.described(),
        "Queue": f"{queued:,} waiting" if connected.sends else "none: search only",
        "Refused": " ".join(refused[:10]) + " …" * (len(refused) > 10),
        "Quota": ", ".join(f"{f} {left:,} of {of:,} left" for f, (left, of) in quotas.items()),
        "Last error": error,
    }
    click.echo("\n".join(f"{label:12}{value}" for label, value in rows.items() if value))


@account.command()
@click.option("--user", metavar="ID", help="Your user id at the service.")
@click.option("--endpoint", metavar="URL", help=f"The service [{accounts.ENDPOINT}].")
@click.option(
    "--language", type=click.Choice(accounts.LANGUAGES), help="The language of its memories [en]."
)
@click.option("--search-only", is_flag=True, help="Send queries, but no memories.")
@click.option(
    "--from-memorax-code",
    "config",
    type=click.Path(path_type=Path),
    is_flag=False,
    flag_value=memorax_code.usual_path(),
    metavar="[FILE]",
    help="Take the connection and the opt-outs from MemoraX Code's config.toml.",
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask. Needed without a terminal.")
@sdk.json_option
@click.pass_obj
def connect(
    host: sdk.Host,
    user: str | None,
    endpoint: str | None,
    language: str | None,
    search_only: bool,
    config: Path | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Connect your account at the hosted service.

    The key comes from MEMORAX_API_KEY, standard input or a hidden prompt.
    """
    if not (user or config):
        raise click.UsageError("Give --user ID, or --from-memorax-code.")
    preset = memorax_code.read(config) if config else memorax_code.Preset()
    new = Account(
        endpoint=accounts.checked_endpoint(endpoint or preset.endpoint),
        user=accounts.checked_user(user or preset.user),
        key=preset.key or _ask_for_key(),
        language=language or preset.language,
        sends=preset.sends and not search_only,
        uploads=preset.uploads,
    )
    folder = host.connection_folder
    if not config:
        kept = _uploads_so_far(folder, new)
        new = attrs.evolve(new, uploads=kept, sends=new.sends and (kept.turns or kept.facts))
    click.echo(_disclosure(new, preset.opt_outs), err=True)
    if accounts.path_in(folder).exists() and not _continues(folder, new):
        click.echo("This replaces your connection; what still waits for it is not sent.", err=True)
    if not (yes or (sys.stdin.isatty() and click.confirm("Connect?", err=True))):
        raise sdk.Refusal("nothing was changed.", "agree in a terminal, or add --yes.")
    if isinstance(outcome := search.ask(new, GENERAL, "connection test", 1), Failed):
        raise sdk.Refusal(
            f"a test search at {new.endpoint} failed: {outcome}. Nothing was changed.",
            "check the endpoint, the key and the network.",
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with sender.lock(folder):
        _replace(host, new)
        notices.withdraw(folder)
        with ledger.opened(folder) as book:
            book.forget_answers()
            health.note(book, health.SEARCH, outcome)
    host.wake()
    _show(folder, as_json)


def _saved(folder: Path) -> Account | None:
    with contextlib.suppress(sdk.Refusal):  # connecting again is what mends a damaged one
        return accounts.load(folder)
    return None


def _uploads_so_far(folder: Path, new: Account) -> Uploads:
    """A new key must not undo an opt-out."""
    old = _saved(folder)
    return (
        old.uploads if old and (old.endpoint, old.user) == (new.endpoint, new.user) else Uploads()
    )


def _replace(host: sdk.HomeHost, new: Account) -> None:
    """The caller holds the sender's lock."""
    folder, host = host.connection_folder, host.outward()
    feed = change_feed.feed_from_now(host, new.destination)
    if not _continues(folder, new):
        ledger.delete(folder)
    with ledger.opened(folder) as book:
        if not book.feed():
            book.begin(feed)
        elif (old := _saved(folder)) and old.sends:
            # What was made under an opt-out stays here when that is lifted.
            change_feed.queue_news(host, book, old.uploads)
    accounts.save(folder, new)


def _continues(folder: Path, new: Account) -> bool:
    if not accounts.path_in(folder).exists():
        return False
    with ledger.opened(folder) as book:
        return book.is_for(new.destination)


def _ask_for_key() -> str:
    if key := os.environ.get("MEMORAX_API_KEY"):
        return key
    if sys.stdin.isatty():
        return str(click.prompt("API key", hide_input=True, err=True))
    return sys.stdin.buffer.read(1 << 14).decode("utf-8-sig", "replace")


def _disclosure(new: Account, opt_outs: tuple[str, ...]) -> str:
    uploads = new.uploads_in_force
    lines = [
        f"From now on MemoraX sends to {new.endpoint}, as {new.user}:",
        "  - each search query, redacted, with the name of its project",
    ]
    if uploads.turns:
        lines += [
            "  - each new turn (your prompt and the final answer), redacted, and with e-mail",
            "    addresses, ids and long numbers masked",
        ]
    if uploads.facts:
        lines.append("  - each new fact, redacted")
    if new.sends:
        lines.append("  - their time, client, session id and the name of their project")
        lines.append(f"Clients whose memories are sent: {uploads.described()['Clients']}.")
    if opt_outs:
        lines += ["Opt-outs taken over from MemoraX Code:", *(f"  - {each}" for each in opt_outs)]
    lines.append("`memorax account` shows what is sent, and `memorax account set` changes it.")
    lines.append(f"{'Earlier' if new.sends else 'Your'} memories stay here.")
    lines.append("Nothing leaves a project that is off, sealed or limited to some clients.")
    lines.append("MemoraX cannot take back what it has sent.")
    return "\n".join(lines)


@account.command("set")
@click.option("--turns/--no-turns", default=None, help="Whether new turns are sent.")
@click.option("--facts/--no-facts", default=None, help="Whether new facts are sent.")
@click.option(
    "--clients", metavar="ID,...|all|none", help="The clients whose turns and facts are sent."
)
@click.option(
    "--max-message-chars",
    type=click.IntRange(1, MAX_MESSAGE_CHARS),
    help="Cut a longer prompt or answer.",
)
@click.option(
    "--max-fact-chars", type=click.IntRange(0), help="Keep a longer fact here. 0 sets no limit."
)
@sdk.json_option
@click.pass_obj
def set_uploads(host: sdk.Host, /, clients: str | None, as_json: bool, **given: Any) -> None:
    """Choose which new memories are sent.

    What an opt-out kept here stays here when you lift it.
    """
    changes = {name: value for name, value in given.items() if value is not None}
    if clients is not None:
        changes["clients"] = _client_ids(clients)
    folder = host.connection_folder
    _connected(folder)  # before the lock, which would make the folder
    if changes:
        with sender.lock(folder):
            old = _connected(folder)
            uploads = attrs.evolve(old.uploads_in_force, **changes)
            _replace(host, attrs.evolve(old, uploads=uploads, sends=uploads.turns or uploads.facts))
        host.wake()
    _show(folder, as_json)


def _client_ids(given: str) -> tuple[str, ...] | None:
    ids = set(given.lower().replace(",", " ").split())
    if ids in ({"all"}, {"none"}):
        return None if "all" in ids else ()
    if not ids or ids & {"all", "none"}:
        raise click.BadParameter("give ids with commas, or all, or none.", param_hint="--clients")
    return tuple(sorted(ids))


def _connected(folder: Path) -> Account:
    if not (connected := accounts.load(folder)):
        raise sdk.Refusal("no account is connected.", "see `memorax account connect`.")
    return connected


@account.command()
@sdk.json_option
@click.pass_obj
def flush(host: sdk.Host, as_json: bool) -> None:
    """Send what is queued now, and try again what was refused."""
    _connected(host.connection_folder)
    tally = sender.flush(host)
    click.echo(json.dumps({"sent": tally.sent}) if as_json else f"Memories sent: {tally.sent:,}.")
    if tally.failure:
        host.wake()  # so that the backend takes over the retries
        raise sdk.Refusal(
            f"not everything was sent: {tally.failure}.", "it is kept; see `memorax account`."
        )


@account.command()
@sdk.json_option
@click.pass_obj
def disconnect(host: sdk.Host, as_json: bool) -> None:
    """Remove the key and the queue.

    Local memories stay, and so does what the service has.
    """
    folder = host.connection_folder
    if was_connected := accounts.path_in(folder).exists():
        # The key goes before the lock is taken, which stops a sender at its next request.
        accounts.path_in(folder).unlink()
        with sender.lock(folder):
            ledger.delete(folder)
            notices.withdraw(folder)
    message = "Disconnected. Nothing more is sent." if was_connected else _NOT_CONNECTED
    click.echo(json.dumps({"connected": False}) if as_json else message)
