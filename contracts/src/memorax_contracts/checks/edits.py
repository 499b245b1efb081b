"""Check setup and uninstall, in an empty home and in homes with the user's own settings."""

import contextlib
import json
import re
import shlex
import tomllib
from pathlib import Path

from memorax import sdk
from memorax.plugins.adapter import Adapter
from memorax_contracts import json_values
from memorax_contracts.breach import Breach
from memorax_contracts.home import Home
from memorax_contracts.trial import Trial

_MARKER = "memorax-hook"
# The MCP entry and the Skill hold the marker too, but capture nothing.
_HOOK_COMMAND = re.compile(rf"[/\\]{_MARKER}(?!-mcp)".encode())
_SKILL = {
    "SKILL.md": "---\nname: memorax\ndescription: Search the memory.\n---\n",
    "references/search.md": "# Search\n",
}
_JSON = (".json", ".jsonc")
_PARSED = (*_JSON, ".toml")
_YAML = (".yml", ".yaml")
_YAML_KEY = re.compile(r"(?m)(?:^[\s-]*|[{,]\s*)([\w-]+):")
_MODEL_KEY = re.compile(r"(?i)(?!memorax)[\w-]*(model|provider|api[_-]?key|base[_-]?url)[\w-]*")
_BROKEN = b'{"half": [written,\n'
_OWN_ONLY = "add and remove only entries that hold HookRuntime.marker, as the SDK's edits do."


def owned_edits(trial: Trial) -> None:
    """Setup installs a hook, and uninstall restores every byte.

    An MCP entry or the Skill alone does not count as a hook. Setup keeps the user's and other
    tools' entries in place, writes no model or provider key, is idempotent, and loses no file that
    has a syntax error.
    """
    adapter, home = trial.adapter, trial.home
    installed = _round_trip(home, adapter, {}, "in an empty home")
    if not any(_HOOK_COMMAND.search(data) for data in installed.values()):
        raise Breach(
            "no edit makes the client call MemoraX.",
            "let memorax_integration write HookRuntime.shell_command or argv for the client.",
        )
    home.reset()
    own_folder = runtime_for(home, adapter).folder
    shared = {
        edit.path
        for edit in _edits(home, adapter)
        if not isinstance(edit, sdk.ManagedFile) and not edit.path.is_relative_to(own_folder)
    }
    settings = {path: _users_version(path, installed.get(path, b"")) for path in shared}
    _round_trip(home, adapter, settings, "beside the user's own settings")
    for path in shared:
        if path.suffix in _PARSED:
            _broken_file_survives(home, adapter, path)


def integrations_stay_apart(home: Home, adapter: Adapter, other: Adapter) -> None:
    home.reset()
    for step, whose in ((_set_up, adapter), (_set_up, other), (_uninstall, other)):
        step(home, whose)
        if not _is_set_up(home, adapter):
            raise Breach(
                f"setting up or removing {other.client.id} disconnects {adapter.client.id}.",
                "give each client a config_home and entries of its own.",
            )


def runtime_for(home: Home, adapter: Adapter) -> sdk.HookRuntime:
    memorax_home = home.path / "memorax home"
    argv = (str(memorax_home / _MARKER), adapter.client.id)
    return sdk.HookRuntime(
        argv=argv,
        shell_command=f"{shlex.join(argv)} 2>/dev/null || true",
        marker=_MARKER,
        folder=memorax_home / "clients" / adapter.client.id,
        mcp_argv=(str(memorax_home / f"{_MARKER}-mcp"), "--mcp", adapter.client.id),
        skill=_SKILL,
    )


def _edits(home: Home, adapter: Adapter) -> list[sdk.Edit]:
    edits = adapter.integration(runtime_for(home, adapter))
    for edit in edits:
        if not isinstance(edit, sdk.Edit):
            raise Breach(f"memorax_integration gave {edit!r}.", "give only instances of Edit.")
        if not (edit.path.is_absolute() and edit.path.resolve().is_relative_to(home.path)):
            raise Breach(
                f"an edit of {edit.path} lies outside the scratch home, and was not run.",
                "derive paths from Path.home() inside the hook, not when the module is imported.",
            )
    return edits


def _set_up(home: Home, adapter: Adapter) -> None:
    for edit in _edits(home, adapter):
        with adapter.guard(f"applying {type(edit).__name__}"):
            edit.describe()
            edit.apply()


def _uninstall(home: Home, adapter: Adapter) -> None:
    for edit in reversed(_edits(home, adapter)):
        with adapter.guard(f"undoing {type(edit).__name__}"):
            edit.undo()


def _is_set_up(home: Home, adapter: Adapter) -> bool:
    edits = _edits(home, adapter)
    with adapter.guard("Edit.is_applied"):
        return all(edit.is_applied() for edit in edits)


def _round_trip(
    home: Home, adapter: Adapter, before: dict[Path, bytes], where: str
) -> dict[Path, bytes]:
    """Set up and uninstall, and give the files as they were in between."""
    home.reset()
    home.write(before)
    _uninstall(home, adapter)
    if changed := home.changed_since(before):
        raise Breach(f"uninstall without setup, {where}, changed {changed[0]}.", _OWN_ONLY)
    _set_up(home, adapter)
    installed = home.files()
    for path in before | installed:
        _users_part_is_kept(path, before.get(path, b""), installed.get(path, b""))
    _set_up(home, adapter)
    if (changed := home.changed_since(installed)) or not _is_set_up(home, adapter):
        raise Breach(
            f"a second setup {where} is not content with the first: {', '.join(changed)}.",
            "Edit.added must return text that already holds our part unchanged.",
        )
    _uninstall(home, adapter)
    if changed := home.changed_since(before):
        path = Path(changed[0])
        raise Breach(
            f"setup and uninstall {where} did not restore {path}.\n"
            f"before: {before.get(path)!r}\nafter:  {home.files().get(path)!r}",
            "Edit.removed must take out exactly what Edit.added put in.",
        )
    return installed


def _broken_file_survives(home: Home, adapter: Adapter, path: Path) -> None:
    home.reset()
    home.write({path: _BROKEN})
    for step in (_set_up, _uninstall):
        with contextlib.suppress(sdk.Unreadable):
            step(home, adapter)
        if _BROKEN not in home.files().get(path, b""):
            raise Breach(
                f"{path} had a syntax error, and its content was lost.",
                "raise `self.unreadable(...)` from the edit for text that it cannot parse.",
            )


def _users_version(path: Path, ours: bytes) -> bytes:
    if path.suffix in _JSON:
        # Our own entries under another name are another tool's, in this client's layout.
        theirs = _parse(path, re.sub(rb"(?i)memorax", b"neighbour", ours))
        if isinstance(theirs, dict):
            theirs = {"model": "their-model", **theirs, "theme": "dark"}
        return json.dumps(theirs, indent=4).encode() + b"\n"
    if path.suffix == ".toml":
        return b'# theirs\nmodel = "their-model"\n\n[neighbour]\nenabled = true\n'
    if path.suffix in _YAML:
        is_list = re.search(rb"(?m)^- ", ours)
        return b"# theirs\n" + (b"- id: neighbour\n  " if is_list else b"") + b"model: theirs\n"
    return b"# theirs\n"


def _parse(path: Path, data: bytes) -> object:
    try:
        return tomllib.loads(data.decode()) if path.suffix == ".toml" else json.loads(data or b"{}")
    except ValueError as error:
        raise Breach(
            f"setup leaves {path} invalid: {error}", "escape what the edit writes."
        ) from error


def _users_part_is_kept(path: Path, before: bytes, after: bytes) -> None:
    lost: list[str]
    if path.suffix in _PARSED:
        old, new = (dict(json_values.walk(_parse(path, data))) for data in (before, after))
        lost = [
            json_values.spell(keys)
            for keys, value in old.items()
            if not isinstance(value, dict | list) and new.get(keys) != value
        ]
        added = [str(keys[-1]) for keys in new if keys not in old]
    else:
        old_lines, new_lines = before.decode().splitlines(), after.decode().splitlines()
        lost = [line for line in old_lines if line not in new_lines]
        ours = "\n".join(line for line in new_lines if line not in old_lines)
        added = _YAML_KEY.findall(ours) if path.suffix in _YAML else []
    if lost:
        raise Breach(
            f"setup changed or moved the user's {lost[0]!r} in {path}.",
            f"{_OWN_ONLY} In a list, append.",
        )
    if settings := [key for key in added if _MODEL_KEY.fullmatch(key)]:
        raise Breach(
            f"setup wrote {settings[0]!r} to {path}.",
            "leave models, providers and their keys to the user.",
        )
