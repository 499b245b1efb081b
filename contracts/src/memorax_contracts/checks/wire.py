"""Check a hook's replies, and its handling of malformed payloads."""

import json
from collections.abc import Iterator

import attrs

from memorax import sdk
from memorax.plugins.adapter import PluginFailed
from memorax_contracts import json_values
from memorax_contracts.breach import Breach
from memorax_contracts.replay import Step
from memorax_contracts.trial import Trial

_AWKWARD = 'Recalled: "quoted" \\n C:\\new\ttab\n"}} {0} %s $(x) </tag> 发票 😕 \u2028 end'
_REPLIES = (
    sdk.Reply(context="Recalled: one memory", notice=""),
    sdk.Reply(context=_AWKWARD, notice='Recalled "1" memory'),
    sdk.Reply(context="Recalled: " + "long " * 1790 + "end", notice="Recalled 3 memories"),
    sdk.Reply(context="", notice="A line for the user alone"),
)
_BLOCKING = (("decision", "block"), ("decision", "deny"), ("continue", False))
_DECIDING_KEYS = ("decision", "permission", "permissionDecision", "updatedInput")
_GARBAGE = (
    *(b"", b"\n", b"\0", b"\xff\xfe\xfd", b"plain text", b"{", b"{}{}", b"[" * 100_000),
    *(b"null", b"true", b"7", b"NaN", b'"text"', b"[]", b"[{}]", b"{}", b'{"unknown": {"a": []}}'),
)
_WRONG_VALUES: tuple[object, ...] = (json_values.ABSENT, None, "", -7, [], {"a": 1})
_PARSE_AT_THE_EDGE = (
    "read the payload with parse_json, which raises Unreadable, and return Skipped for what is "
    "well-formed but of no use."
)


def valid_reply(trial: Trial) -> None:
    """The reply is the bare context, or one JSON value that holds it and blocks no prompt.

    For each `hook` that an event or moment of the samples names, the reply also has no other
    `hookEventName` and decides no permission.
    """
    speaks_json = trial.adapter.reply(_REPLIES[0]).lstrip().startswith((b"{", b"["))
    events = (step.event for replay in trial.replays() for step in replay.steps)
    hooks = {event.hook for event in events if isinstance(event, sdk.Event | sdk.Moment)}
    for reply in (attrs.evolve(r, hook=hook) for hook in sorted({"", *hooks}) for r in _REPLIES):
        printed = trial.adapter.reply(reply)
        if fault := (_json_fault if speaks_json and printed else _text_fault)(reply, printed):
            raise Breach(
                f"the reply {fault}.\ncontext: {reply.context[:200]!r}\nprinted: {printed[:400]!r}",
                "build it with command_hook_reply or json.dumps, from the unchanged context "
                "and Reply.hook.",
            )


def any_payload(trial: Trial) -> None:
    """Garbage gives `Skipped` or `Unreadable`.

    A real payload, a moment's too, with any field missing or mistyped raises nothing else.
    """
    for payload in _GARBAGE:
        try:
            event = trial.adapter.decode(payload)
        except sdk.Unreadable:
            continue
        except PluginFailed as error:
            raise Breach(f"given {payload[:40]!r}, {error}", _PARSE_AT_THE_EDGE) from error
        if not isinstance(event, sdk.Skipped):
            raise Breach(f"{payload[:40]!r} gave {event!r}.", _PARSE_AT_THE_EDGE)
    tried: set[object] = set()
    for replay in trial.replays():
        for step in replay.steps:
            for how, payload in _damaged(step, tried):
                replay.how = how
                damaged = attrs.evolve(replay.decode(step.line, payload), prompt=step.prompt)
                if isinstance(damaged.event, sdk.TurnEnded):
                    replay.materialize(damaged)


def _damaged(step: Step, tried: set[object]) -> Iterator[tuple[str, bytes]]:
    """Damage each field of each kind of event once, however many payloads have it."""
    for keys, _ in json_values.walk(json.loads(step.payload)):
        field = (type(step.event), *(key for key in keys if isinstance(key, str)), len(keys))
        if keys and field not in tried:
            tried.add(field)
            for value in _WRONG_VALUES:
                how = f"with {json_values.spell(keys)} {json_values.spell_change(value)}"
                yield how, json_values.changed(step.payload, [(keys, value)])


def _json_fault(reply: sdk.Reply, printed: bytes) -> str | None:
    try:
        values = list(json_values.walk(json.loads(printed)))
    except ValueError as error:
        return f"is not one JSON value ({error})"
    for keys, value in values:
        if len(keys) == 1 and (keys[0], value) in _BLOCKING:
            return f"blocks the user's prompt with {keys[0]!r}"
        if reply.hook and keys and keys[-1] in _DECIDING_KEYS:
            return f"to {reply.hook} decides a permission with {keys[-1]!r}"
        if reply.hook and keys[-1:] == ("hookEventName",) and value != reply.hook:
            return f"to {reply.hook} names the hook {value!r}"
    if reply.context and reply.context not in [value for _, value in values]:
        return "does not hold the context unchanged"
    return None


def _text_fault(reply: sdk.Reply, printed: bytes) -> str | None:
    if printed.decode().strip() != reply.context:
        return "is not JSON, so all of it reaches the model, yet it is not just the context"
    return None
