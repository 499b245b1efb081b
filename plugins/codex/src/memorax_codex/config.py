"""Read config.toml, and edit its `hooks.state` tables as text so that all else keeps its bytes.

TOML has many spellings for one table. Each change proposes texts, and takes the first that
parses to exactly the intended settings. tomlkit only parses: when it deletes a table, the
comments below that table go with it.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import attrs
import tomlkit
from tomlkit.exceptions import TOMLKitError

from memorax import sdk

_T = TypeVar("_T")
_NOTE = " # MemoraX"
_REPLACED = f"{_NOTE} replaced "
_INLINE_OPENING = re.compile(r"""(?:hooks|state)["']?[ \t]*=[ \t]*\{""")


@attrs.frozen
class HookState:
    trusted_hash: str | None = None
    enabled: bool | None = None


@attrs.frozen
class _Hooks:
    state: dict[str, HookState] = attrs.field(factory=dict)


@attrs.frozen
class _Features:
    hooks: bool | None = None
    codex_hooks: bool | None = None


@attrs.frozen
class _Settings:
    hooks: _Hooks = attrs.field(factory=_Hooks)
    features: _Features = attrs.field(factory=_Features)


def parse_toml(path: Path, text: str, kind: type[_T]) -> tuple[dict[str, Any], _T]:
    """Give all settings, to see that an edit left them alone, and those that `kind` names."""
    try:
        document = tomlkit.parse(text).unwrap()
        return document, sdk.structure(document, kind)
    except (TOMLKitError, sdk.Unreadable) as error:
        raise sdk.Unreadable(
            f"{path} is not valid as Codex's TOML settings ({error}). It was not changed.",
            "fix that line, then run the command again.",
        ) from error


@attrs.frozen
class Config:
    """The text of a config.toml. A change gives a new one."""

    path: Path
    text: str
    states: Mapping[str, HookState]
    features: _Features
    _other_settings: str

    @classmethod
    def parse(cls, path: Path, text: str) -> Self:
        document, settings = parse_toml(path, text, _Settings)
        document.setdefault("hooks", {}).pop("state", None)
        other_settings = json.dumps(document, sort_keys=True, default=str)
        return cls(path, text, settings.hooks.state, settings.features, other_settings)

    def trusting(self, key: str, trusted_hash: str) -> Self:
        old = self.states.get(key, HookState())
        new = attrs.evolve(old, trusted_hash=trusted_hash)
        if new == old:
            return self
        if old.trusted_hash:
            texts = _with_hash_replaced(self.text, old.trusted_hash, trusted_hash)
        else:
            texts = _with_entry(self.without(key).text, key, new)
        return self._first_giving({**self.states, key: new}, texts)

    def distrusting(self, key: str) -> Self:
        """Undo `trusting`: put back the hash that it replaced, or take the entry out."""
        state = self.states[key]
        note = re.escape(f'"{state.trusted_hash}"{_REPLACED}')
        for found in re.finditer(rf"""{note}(["'][^"'\n]*["'])""", self.text):
            restored = self.parse(self.path, _splice(self.text, found, found[1]))
            if restored.states[key] != state:
                return restored
        return self.without(key)

    def without(self, key: str) -> Self:
        if key not in self.states:
            return self
        states = {other: state for other, state in self.states.items() if other != key}
        return self._first_giving(states, _without_entry(self.text, key))

    def moving(self, old: str, new: str) -> Self:
        """Make `new` say what `old` said, which may be nothing."""
        cleared = self.without(new)
        if old not in cleared.states:
            return cleared
        states = {new if key == old else key: state for key, state in cleared.states.items()}
        return self._first_giving(states, [re.sub(_key(old), lambda _: _quote(new), cleared.text)])

    def _first_giving(self, states: Mapping[str, HookState], texts: Iterable[str]) -> Self:
        for text in texts:
            with suppress(sdk.Unreadable):
                changed = self.parse(self.path, text)
                if (changed.states, changed._other_settings) == (states, self._other_settings):
                    return changed
        raise sdk.Unreadable(
            f"{self.path} spells hooks.state in a way that MemoraX cannot edit safely. "
            "It was not changed.",
            'give each entry a table of its own, [hooks.state."KEY"], then run the command again.',
        )


def _with_entry(text: str, key: str, state: HookState) -> Iterator[str]:
    fields = [] if state.enabled is None else [f"enabled = {json.dumps(state.enabled)}"]
    fields.append(f'trusted_hash = "{state.trusted_hash}"')
    table = "\n".join([f"[hooks.state.{_quote(key)}]", *fields]) + _NOTE
    # Going in before the final line end keeps a missing one missing.
    body = text.removesuffix("\n")
    yield f"{body}\n\n{table}{text[len(body) :]}" if text else f"{table}\n"
    # No header can extend an inline table.
    for opening in _INLINE_OPENING.finditer(text):
        comma = "" if text[opening.end() :].lstrip().startswith("}") else ","
        for parent in ("", "state."):
            member = f" {parent}{_quote(key)} = {{ {', '.join(fields)} }}{comma}"
            yield _splice(text, opening, opening[0] + member)


def _with_hash_replaced(text: str, old: str, new: str) -> Iterator[str]:
    for found in re.finditer(rf"""["']{re.escape(old)}["']""", text):
        if not text.startswith(_NOTE, found.end()):
            # Left by a hook that stood here before; the note lets uninstall put it back.
            yield _splice(text, found, f'"{new}"{_REPLACED}{found[0]}')
        yield _splice(text, found, f'"{new}"')


def _without_entry(text: str, key: str) -> Iterator[str]:
    field = r"(?:trusted_hash|enabled)[ \t]*=.*"
    header = rf"[ \t]*\[[^\n\[#]*{_key(key)}[ \t]*\].*"
    table = rf"{header}(?P<fields>(?:\n(?:[ \t]*(?:#.*)?\n)*[ \t]*{field})*)"
    for found in re.finditer(rf"\A{table}(?P<gap>\n{{0,2}})", text):
        comments = "\n".join(_comments(found["fields"]))
        yield _splice(text, found, comments + found["gap"] if comments else "")
    for found in re.finditer(rf"\n{{1,2}}{table}", text):
        yield _splice(text, found, "".join(f"\n{line}" for line in _comments(found["fields"])))
    name = rf"(?:hooks\.)?(?:state\.)?{_key(key)}"
    member = rf" ?{name}[ \t]*=[ \t]*\{{[^{{}}]*\}}"
    for pattern in (f"{member},", f",{member}", member, rf"(?m)^[ \t]*{name}\.{field}\n?"):
        yield re.sub(pattern, "", text)


def _comments(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.lstrip().startswith("#")]


def _quote(key: str) -> str:
    return json.dumps(key, ensure_ascii=False)


def _key(key: str) -> str:
    """Give a pattern for both ways to quote the key."""
    return f"(?:{re.escape(_quote(key))}|'{re.escape(key)}')"


def _splice(text: str, found: re.Match[str], replacement: str) -> str:
    return text[: found.start()] + replacement + text[found.end() :]
