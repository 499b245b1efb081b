"""A correct plugin for a made-up agent, with one client per kind of authority."""

import json
from datetime import datetime
from pathlib import Path

import attrs

from memorax import sdk

CLIENTS = {
    "toy": sdk.Authority.TRANSCRIPT,
    "toy-delivered": sdk.Authority.DELIVERED,
    "toy-pair": sdk.Authority.HOOK_PAIR,
}


@attrs.frozen
class Entry:
    session: str
    turn: str
    kind: str
    text: str
    at: datetime


@attrs.frozen
class Payload:
    event: str
    cwd: Path
    session: str = ""
    turn: str = ""
    text: str = ""
    transcript: Path | None = None
    entries: tuple[Entry, ...] = ()


def texts(entries, *kinds):
    return [entry.text for entry in entries if entry.kind in kinds]


@attrs.frozen
class Toy:
    samples: Path

    @sdk.hookimpl
    def memorax_clients(self):
        for name, authority in CLIENTS.items():
            home = Path.home() / f".{name}"
            yield sdk.Client(
                id=name, name=name, authority=authority, config_home=home, installed=True
            )

    @sdk.hookimpl
    def memorax_samples(self, client):
        excuses = {}
        if client.authority is sdk.Authority.HOOK_PAIR:
            excuses["file_edit"] = excuses["mid_turn_prompt"] = "The two hooks do not tell."
        return sdk.Samples(folder=self.samples / client.id, not_applicable=excuses)

    @sdk.hookimpl
    def memorax_decode(self, client, payload):
        hook = self.parse(payload)
        if not hook.session:
            return sdk.Skipped(sdk.SkipReason.MISSING_IDENTITY)
        where = {"session": hook.session, "cwd": hook.cwd}
        if hook.event == "prompt":
            return sdk.PromptSubmitted(**where, prompt=hook.text)
        if hook.event != "stop":
            return sdk.Skipped(sdk.SkipReason.IRRELEVANT)
        if client.authority is sdk.Authority.DELIVERED:
            return sdk.TurnsDelivered(**where, turns=self.turns(hook.entries))
        return sdk.TurnEnded(**where, turn=hook.turn, record=hook.transcript, answer=hook.text)

    @sdk.hookimpl
    def memorax_materialize(self, client, event, prompt):
        if client.authority is sdk.Authority.HOOK_PAIR:
            if not prompt:
                return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
            name = f"{event.session}:{prompt.at.isoformat()}"
            return sdk.Turn(id=name, user=prompt.prompt, assistant=event.answer, at=prompt.at)
        if not event.record:
            return sdk.Skipped(sdk.SkipReason.NO_RECORD)
        return self.turn(self.read(event.record), event.turn) or sdk.NotYet()

    @sdk.hookimpl
    def memorax_sessions(self, record):
        if record:
            first = self.read(record)[0]
            yield sdk.PastSession(id=first.session, cwd=None, record=record, updated_at=first.at)

    @sdk.hookimpl
    def memorax_history(self, session):
        return self.turns(self.read(session.record))

    @sdk.hookimpl
    def memorax_reply(self, client, reply):
        if client.authority is sdk.Authority.DELIVERED:
            return reply.context
        return sdk.command_hook_reply(reply)

    @sdk.hookimpl
    def memorax_integration(self, client, runtime):
        if client.authority is sdk.Authority.DELIVERED:
            script = runtime.folder / "plugin.mjs"
            source = f"export const argv = {json.dumps(runtime.argv)}\n"
            yield sdk.ManagedFile(script, source, runtime.marker)
            rows = f"- insert: [{{id: memorax, name: {json.dumps(str(script))}}}]"
            yield sdk.MarkedBlock(client.config_home / "patch.yml", rows, "memorax")
        else:
            handlers = {"Stop": {"type": "command", "command": runtime.shell_command}}
            yield sdk.CommandHooks(client.config_home / "settings.json", handlers, runtime.marker)
        server, keys = {"command": list(runtime.mcp_argv)}, ("servers", "memorax")
        yield sdk.JsonEntry(client.config_home / "mcp.json", keys, server, runtime.marker)
        yield from sdk.skill_files(client.config_home / "skills", runtime)

    def parse(self, payload):
        return sdk.parse_json(payload, Payload)

    def read(self, record):
        return [sdk.parse_json(line, Entry) for line in sdk.lines_forward(record)]

    def turns(self, entries):
        names = dict.fromkeys(entry.turn for entry in entries)
        return tuple(turn for name in names if (turn := self.turn(entries, name)))

    def turn(self, entries, name):
        own = [entry for entry in entries if entry.turn == name]
        if not self.is_complete(own):
            return None
        return sdk.Turn(
            id=f"{own[0].session}:{name}",
            user="\n\n".join(texts(own, "user")),
            assistant="\n\n".join(texts(own, "answer")),
            at=own[0].at,
            files=tuple(texts(own, "edit")),
        )

    def is_complete(self, own):
        return texts(own, "end") == ["completed"]
