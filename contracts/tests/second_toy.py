"""The toy, written for the second SDK. The first stays, since such plugins must keep passing."""

import json

import attrs

from contracts.tests.toy import Entry, Toy, texts
from contracts.tests.toy_samples import DONE, as_lines
from memorax import sdk
from memorax_contracts.checks.coverage import SITUATIONS

SECOND = "toy-second"
_TURNS = [
    [("user", "Plan the export."), ("proposal", "Use XML."), DONE],
    [("user", "Try again."), ("plan", "Use CSV."), ("choice", "Commas"), ("answer", "Done."), DONE],
    [("editor", "Open: tax.py"), ("user", "Drop the table."), ("answer", "It is gone."), DONE],
    [("rewind", "turn-2"), ("user", "Port it."), ("answer", "I will beg"), ("end", "aborted")],
    [
        *[("user", "Lint."), ("script", ""), ("refused", "sudo lint"), ("command", "lint")],
        *[("answer", "Two faults."), ("answer", "Mended."), DONE],
    ],
]
_EXPECTED = {
    "about": "Every situation in one session.",
    "covers": [each for each in SITUATIONS if each != "file_edit"],
    "stored": [
        {"user": "Try again.\n\n[Asked: Which?] Commas", "assistant": "Done."},
        {"user": "Lint.", "assistant": "Two faults.\n\nMended.", "headless": True},
    ],
    "unfinished": [{"user": "Port it."}],
    "plans": ["Use CSV."],
    "rewound": ["Drop the table."],
    "steps": [{"command": "lint"}],
    "never_stored": ["Open: tax.py", "Use XML.", "I will beg"],
    "record": "record.jsonl",
}


def write_second_sample(folder):
    entries, hooks = [], []
    for number, turn in enumerate(_TURNS):
        ids = {"session": "session", "turn": f"turn-{number}"}
        hook = {**ids, "cwd": "/home/dev/project", "transcript": "/home/dev/sample/record.jsonl"}
        hooks += [{**hook, "event": event} for event in ("prompt", "stop")[: 1 + (DONE in turn)]]
        entries += [{**ids, "kind": k, "text": t, "at": 1000 * number} for k, t in turn]
    hooks.append({**hook, "event": "ran", "text": "lint"})
    (folder := folder / SECOND / "all").mkdir(parents=True)
    (folder / "record.jsonl").write_text(as_lines(entries))
    (folder / "hooks.jsonl").write_text(as_lines(hooks))
    (folder / "expected.json").write_text(json.dumps(_EXPECTED))


class SecondToy(Toy):
    @sdk.hookimpl
    def memorax_clients(self):
        return [attrs.evolve(next(super().memorax_clients()), id=SECOND, sdk_version=2)]

    @sdk.hookimpl
    def memorax_samples(self, client):
        return sdk.Samples(folder=self.samples / SECOND, not_applicable={"file_edit": "No tools."})

    @sdk.hookimpl
    def memorax_decode(self, client, payload):
        event, hook = super().memorax_decode(client, payload), self.parse(payload)
        if isinstance(event, sdk.PromptSubmitted):
            return attrs.evolve(event, turn=hook.turn, record=hook.transcript)
        if hook.event == "ran" and hook.session:
            run = sdk.ShellRun(command=hook.text)
            return sdk.CommandRan(session=hook.session, cwd=hook.cwd, hook="Ran", run=run)
        return event

    @sdk.hookimpl
    def memorax_history(self, session):
        turns = super().memorax_history(session)
        return [turn for turn in turns if not any(turn.id in later.undoes for later in turns)]

    def read(self, record):
        return [entry for line in sdk.lines_forward(record) if (entry := self.entry(line))]

    def entry(self, line):
        try:
            return sdk.parse_json(line, Entry)
        except sdk.Unreadable:
            return None

    def turn(self, entries, name):
        own = [entry for entry in entries if entry.turn == name]
        if not texts(own, "end"):
            return None
        choices = [sdk.answer_to("Which?", choice) for choice in texts(own, "choice")]
        return sdk.Turn(
            id=name,
            user="\n\n".join([*texts(own, "user"), *choices]),
            assistant="\n\n".join(texts(own, "answer")),
            at=own[0].at,
            unfinished=not self.is_complete(own),
            plans=tuple(texts(own, "plan")),
            undoes=tuple(texts(own, "rewind")),
            headless=bool(texts(own, "script")),
            steps=tuple(sdk.ShellRun(command=each) for each in texts(own, "command")),
        )
