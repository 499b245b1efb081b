"""The MCP tool, for agents whose shell cannot write the profile."""

from collections.abc import Mapping

import attrs

from memorax import sdk
from memorax.builtin.personal.preferences import TYPES
from memorax.builtin.personal.profile import Profile


@attrs.frozen(kw_only=True)
class _Call:
    action: str
    id: str = ""
    description: str = ""
    type: str | None = None
    applies_when: str | None = None
    do_not_apply_when: str | None = None
    everywhere: bool = False


def _run(host: sdk.Host, arguments: Mapping[str, object]) -> str:
    from memorax.builtin.personal.editor import Editor, Wording

    call = sdk.structure(dict(arguments), _Call)
    if call.action == "list":
        profiles = [Profile.of(host, is_global=each) for each in (False, True)]
        for profile in profiles:
            Editor(host, profile).catch_up()
        return "\n".join(map(_listed, profiles))
    if call.action != "add" and not call.id:
        raise sdk.Refusal(f"{call.action} needs an id.", "The action list shows them.")
    profile = Profile.of(host, is_global=call.everywhere)
    editor = Editor(host, profile)
    wording = Wording(
        description=call.description,
        type=call.type,
        applies_when=call.applies_when,
        do_not_apply_when=call.do_not_apply_when,
    )
    match call.action:
        case "add":
            outcome = editor.add(wording)
        case "update":
            outcome = editor.update(call.id, wording)
        case _:
            outcome = editor.delete(call.id)
    return f"{outcome.status} {outcome.id}{_caveat(profile.read().distrust)}"


def _listed(profile: Profile) -> str:
    where = "Everywhere" if profile.is_global else "This project"
    try:
        reading = profile.read()
    except sdk.Refusal as refusal:
        return f"{where}: {refusal}"
    rows = "".join(f"\n{each.id} [{each.type}] {each.sentence}" for each in reading.trusted)
    return f"{where}:{rows or ' none'}{_caveat(reading.distrust)}"


def _caveat(distrust: str) -> str:
    return f"\nThe file is not trusted: {distrust}." if distrust else ""


_TEXT = {"type": "string"}
TOOL = sdk.Tool(
    name="user_profile",
    description="The user's lasting preferences, shown in every session. List before you add.",
    required={"action": {"type": "string", "enum": ["list", "add", "update", "delete"]}},
    optional={
        "id": _TEXT,
        "description": _TEXT,
        "type": {"type": "string", "enum": list(TYPES)},
        "applies_when": _TEXT,
        "do_not_apply_when": _TEXT,
        "everywhere": {"type": "boolean"},
    },
    run=_run,
    destructive=True,
)
