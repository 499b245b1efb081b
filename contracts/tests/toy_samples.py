"""The toy's sessions, written out as each of its clients would have recorded them."""

import json

from contracts.tests.toy import CLIENTS
from memorax.sdk import Authority

DONE = ("end", "completed")
SESSIONS = {
    "plain": (
        ["plain", "multi_turn"],
        [("user", "Which port do we use?"), ("answer", "The server listens on 8080."), DONE],
        [("user", "And for the metrics?"), ("answer", "Metrics are on 9090."), DONE],
    ),
    "busy": (
        [
            "tools",
            "reasoning",
            "injected",
            "subagent",
            "compaction",
            "file_edit",
            "mid_turn_prompt",
        ],
        [
            ("user", "Fix the rounding of totals."),
            *[(kind, f"Some {kind} text") for kind in ("tool", "thought", "context", "child")],
            ("summary", "Summary of the work so far"),
            ("user", "Use Decimal, please."),
            ("edit", "/home/dev/project/src/totals.py"),
            ("answer", "Totals are Decimal now."),
            ("answer", "All tests pass."),
            DONE,
        ],
    ),
    "unfinished": (
        ["interrupted", "failed"],
        [("user", "Rewrite it all in Rust."), ("answer", "I will start by"), ("end", "aborted")],
        [("user", "Then rewrite it in Go."), ("answer", "Error 500"), ("end", "failed")],
        [("user", "Just rename parse()."), ("answer", "It is parse_row() now."), DONE],
    ),
}


def write_samples(folder):
    for client, authority in CLIENTS.items():
        for session, (covers, *turns) in SESSIONS.items():
            _write(folder / client / session, authority, covers, turns)


def _write(folder, authority, covers, turns):
    paired = authority is Authority.HOOK_PAIR
    entries, hooks, stored, never_stored, record_lines = [], [], [], [], []
    for number, turn in enumerate(turns):
        ids = {"session": f"session-{folder.name}", "turn": f"turn-{number}"}
        user, answer = ("\n\n".join(t for k, t in turn if k == side) for side in ("user", "answer"))
        hook = {**ids, "cwd": "/home/dev/project"}
        if authority is Authority.TRANSCRIPT:
            hook["transcript"] = "/home/dev/sample/record.jsonl"
        hooks.append({**hook, "event": "prompt", "text": user})
        record_lines.append(len(entries))
        entries += [{**ids, "kind": k, "text": t, "at": 1000 * number} for k, t in turn]
        if DONE in turn or not paired:
            delivered = {"entries": list(entries)} if authority is Authority.DELIVERED else {}
            hooks.append({**hook, "event": "stop", "text": answer, **delivered})
            record_lines.append(len(entries) - 1)  # the end is flushed after the hook
        if DONE in turn:
            files = [t.removeprefix("/home/dev/project/") for k, t in turn if k == "edit"]
            stored.append({"user": user, "assistant": answer, "files": [] if paired else files})
            never_stored += [t for k, t in turn if k not in ("user", "answer", "edit", "end")]
        else:
            never_stored += [user, answer]
    expected = {
        "about": folder.name,
        "covers": [c for c in covers if not paired or c not in ("file_edit", "mid_turn_prompt")],
        "stored": stored,
        "never_stored": never_stored,
    }
    if folder.name != "plain":
        expected["record_lines"] = record_lines
    folder.mkdir(parents=True)
    if paired:
        # Its record is unreadable, so there is none to import or to grow.
        expected.pop("record_lines", None)
        hooks.append({**hook, "event": "tool", "text": " ".join(never_stored)})
    else:
        expected["record"] = "record.jsonl"
        (folder / "record.jsonl").write_text(as_lines(entries))
    (folder / "hooks.jsonl").write_text(as_lines(hooks))
    (folder / "expected.json").write_text(json.dumps(expected))


def as_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)
