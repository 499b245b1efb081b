"""The `memorax team` commands."""

import json
import time
from collections import Counter
from datetime import UTC, datetime

import click

from memorax import sdk
from memorax.builtin.team import membership
from memorax.builtin.team.content import look_up
from memorax.builtin.team.ledger import Choice, Progress, ledger_file, open_ledger, pass_lock

_SYNC_SECONDS = 120
_BATCH = 1000
scope_option = click.option("--scope", "whole", is_flag=True, help="This whole project.")


@click.group()
def team() -> None:
    """Share memories with a team, and between your own machines."""


@team.command()
@click.argument("store")
@click.option("--name", required=True, help="Yours alone, and the same on all your machines.")
@click.option("--endpoint", default="", help="The address of an S3 server other than AWS.")
@click.option("--region", default="", help="The bucket's region.")
@sdk.json_option
@click.pass_obj
def join(host: sdk.Host, store: str, name: str, endpoint: str, region: str, as_json: bool) -> None:
    """Join a team store. This shares nothing yet.

    STORE is s3://BUCKET/PREFIX or a folder. Keys come from the AWS environment variables or
    profile. Join again to save new ones.
    """
    member, keys = membership.from_arguments(store, name, endpoint, region)
    earlier = membership.read(host)
    if earlier and (earlier.store, earlier.name) != (member.store, member.name):
        raise sdk.Refusal(
            f"this home has joined {earlier.store} as {earlier.name}.", "run `memorax team leave`."
        )
    from memorax.builtin.team.store import Store

    Store.open(member, keys, create=True)
    host.scopes()  # makes this project known to the backend
    with pass_lock(host):
        if not earlier:
            ledger_file(host).unlink(missing_ok=True)
            with open_ledger(host) as ledger:
                ledger.note(Progress(cursor=host.changes().cursor))
        membership.write(host, member, keys)
    _request_pass(host)
    message = f"Joined {member.store} as {name}. Nothing leaves until `memorax team share`."
    _say(as_json, {"store": member.store, "name": name}, message)


@team.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@scope_option
@sdk.json_option
@click.pass_obj
def share(host: sdk.Host, ids: tuple[str, ...], whole: bool, as_json: bool) -> None:
    """Share memories by id, or the whole project with --scope."""
    host = host.outward()
    _, scope = _selection(host, ids, whole)
    if scope.is_closed:  # or --scope would promise what the next pass takes back
        raise sdk.Refusal(
            "this project is sealed, limited to some clients or off, so nothing may leave it.",
            "see `memorax rules`.",
        )
    if not scope.remote:
        raise sdk.Refusal(
            "this project has no git remote, and that is how other machines recognise it.",
            "add one with `git remote add origin URL`.",
        )
    records = [_own_record(host, wanted) for wanted in ids]
    shareable = look_up(host, scope.id, [record.id for record in records])
    for record in records:
        if not shareable.get(record.id):
            raise sdk.Refusal(
                f"{record.id} is forgotten, or is a file of the repository.",
                "`memorax restore` brings a forgotten memory back.",
            )
    with open_ledger(host) as ledger:
        ledger.choose(scope.id, shareable, Choice.SHARED)
        if whole:
            ledger.share_scope(scope.id)
    _request_pass(host)
    everything = f"all memories of {scope.remote} from now on, but no preference or procedure"
    what = everything if whole else ", ".join(shareable)
    _say(as_json, {"ids": list(shareable), "whole": whole}, f"Sharing {what}.")


@team.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@scope_option
@sdk.json_option
@click.pass_obj
def unshare(host: sdk.Host, ids: tuple[str, ...], whole: bool, as_json: bool) -> None:
    """Take memories back from the store and from teammates. You keep them."""
    member, scope = _selection(host, ids, whole)
    with open_ledger(host) as ledger:
        # A row of the user's may have no memory here, if that was erased before they joined.
        chosen = [
            wanted
            if ledger.entry(scope.id, wanted).owner == member.name
            else _own_record(host, wanted).id
            for wanted in ids
        ]
        ledger.choose(scope.id, chosen, Choice.PRIVATE)
        if whole:
            ledger.unshare_scope(scope.id, owner=member.name)
    _request_pass(host)
    what = f"all your memories of {scope.name}" if whole else ", ".join(chosen)
    message = f"Taking back {what}. Teammates' copies are erased when they next sync."
    _say(as_json, {"ids": chosen, "whole": whole}, message)


@team.command()
@sdk.json_option
@click.pass_obj
def status(host: sdk.Host, as_json: bool) -> None:
    """Show what is shared and what waits. This does not ask the store."""
    if not (member := membership.read(host)):
        return _say(as_json, {"store": None}, "No team. See `memorax team join --help`.")
    _report(host, member, as_json)


@team.command()
@sdk.json_option
@click.pass_obj
def sync(host: sdk.Host, as_json: bool) -> None:
    """Exchange changes with the store now, and wait until that is done."""
    member = _member(host)
    host.scopes()  # makes this project known to the backend
    if error := _wait_for_pass(host):
        raise sdk.Refusal(error, "nothing is lost: changes wait here, and are retried.")
    _report(host, member, as_json)


@team.command()
@sdk.json_option
@click.pass_obj
def leave(host: sdk.Host, as_json: bool) -> None:
    """Stop syncing, and erase the keys and teammates' memories on this machine.

    What you shared stays with the team. Unshare it first to take it back.
    """
    member = _member(host)
    _wait_for_pass(host)
    with pass_lock(host):
        with open_ledger(host) as ledger:
            entries = ledger.entries()
        theirs = [entry for entry in entries if entry.owner not in ("", member.name)]
        erased = 0
        for scope in {entry.scope for entry in theirs}:
            ids = [entry.id for entry in theirs if entry.scope == scope]
            for start in range(0, len(ids), _BATCH):
                received = host.in_scope(scope).receive(withdrawn=ids[start : start + _BATCH])
                erased += len(received.changed)
        membership.remove(host)
        ledger_file(host).unlink()
    shared = sum(entry.linked and entry.owner == member.name for entry in entries)
    unsent = sum(entry.due > 0 for entry in entries)
    lines = [
        f"Left {member.store}. Teammates' memories erased here: {erased}.",
        f"Yours that stay in the store and with teammates: {shared}.",
        *[f"Changes that never reached the store: {unsent}."] * bool(unsent),
        *["To take them back, join again and run `memorax team unshare`."] * bool(shared),
    ]
    _say(as_json, {"erased": erased, "shared": shared, "unsent": unsent}, *lines)


def _member(host: sdk.Host) -> membership.Membership:
    if not (member := membership.read(host)):
        raise sdk.Refusal("this home has joined no team store.", "see `memorax team join --help`.")
    return member


def _selection(
    host: sdk.Host, ids: tuple[str, ...], whole: bool
) -> tuple[membership.Membership, sdk.Scope]:
    if bool(ids) == whole:
        raise click.UsageError("give either ids or --scope.")
    member, scopes = _member(host), {scope.id: scope for scope in host.scopes()}
    if host.project.scope not in scopes:
        raise sdk.Refusal("this folder is in no project.", "run this in a repository.")
    return member, scopes[host.project.scope]


def _own_record(host: sdk.Host, wanted: str) -> sdk.Record:
    record = host.show(wanted)
    if record.scope != host.project.scope:
        raise sdk.Refusal(
            f"{record.id} is global, and only a project's memories can be shared.",
            "add it to the project as well.",
        )
    if record.source.author:
        raise sdk.Refusal(
            f"{record.id} is shared by {record.source.author}, not by you.",
            "`memorax forget` hides it on this machine.",
        )
    return record


def _request_pass(host: sdk.Host) -> int:
    with open_ledger(host) as ledger:
        request = ledger.request_pass()
    host.wake()
    return request


def _wait_for_pass(host: sdk.Host) -> str:
    """Give what went wrong, if anything did."""
    request, deadline = _request_pass(host), time.monotonic() + _SYNC_SECONDS
    with open_ledger(host) as ledger:
        while (progress := ledger.progress()).answered < request:
            if time.monotonic() > deadline:
                return f"the sync is not done after {_SYNC_SECONDS} s; see `memorax logs`."
            time.sleep(0.05)
    return progress.error


def _report(host: sdk.Host, member: membership.Membership, as_json: bool) -> None:
    names = {scope.id: scope.name for scope in host.scopes()}
    with open_ledger(host) as ledger:
        entries, whole, progress = ledger.entries(), ledger.whole_scopes(), ledger.progress()
    shared: dict[str, list[str]] = {scope: [] for scope in whole}
    received: Counter[str] = Counter()
    for entry in entries:
        if entry.linked and entry.choice is Choice.SHARED:
            shared.setdefault(entry.scope, []).append(entry.id)
        elif entry.linked and entry.owner != member.name:
            received[entry.scope] += 1
    waiting = sum(entry.due > 0 for entry in entries)
    problems = [f"{entry.id[:60]!r}: {entry.problem}" for entry in entries if entry.problem]
    synced = datetime.fromtimestamp(progress.synced_at, UTC) if progress.synced_at else None

    lines, projects = [f"{member.store}, as {member.name}"], []
    for scope in sorted({*shared, *received}):
        name, ids, count = names.get(scope, scope), shared.get(scope, []), received[scope]
        projects.append({"name": name, "whole": scope in whole, "shared": ids, "received": count})
        which = " (the whole project)" if scope in whole else f" ({' '.join(ids)})" * bool(ids)
        lines.append(f"{name}: {count} received, {len(ids)} shared{which}")
    lines.append(f"Waiting: {waiting}")
    lines.append(f"Last sync: {f'{synced.astimezone():%Y-%m-%d %H:%M:%S}' if synced else 'never'}")
    lines += [f"Last error: {progress.error}"] * bool(progress.error)
    lines += [f"Skipped {problem}" for problem in problems[:20]]
    report = {
        "store": member.store,
        "name": member.name,
        "projects": projects,
        "waiting": waiting,
        "synced_at": synced and synced.isoformat(),
        "error": progress.error or None,
        "problems": problems,
    }
    _say(as_json, report, *lines)


def _say(as_json: bool, value: object, *lines: str) -> None:
    printable = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
    click.echo(json.dumps(value) if as_json else "\n".join(printable))
