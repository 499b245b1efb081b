"""Edits to a client's JSON settings. Everything that is not ours keeps its exact text."""

import abc
import copy
import json
from collections.abc import Iterable, Mapping

import attrs

from memorax.sdk._json_text import JsonText, Keys
from memorax.sdk.edits import Edit

_EMPTY = "{}\n"


@attrs.frozen
class Vacancy:
    """A place that an edit fills, and that the user's file had empty. Undoing leaves it so."""

    keys: tuple[str, ...]
    null: bool


@attrs.frozen
class _JsonEdit(Edit):
    jsonc: bool = attrs.field(default=False, kw_only=True)
    """Whether the client allows comments and trailing commas in this file."""
    _vacancies: tuple[Vacancy, ...] = attrs.field(default=(), init=False)

    @abc.abstractmethod
    def _places(self) -> list[tuple[str, ...]]:
        """Give the innermost objects and lists that the edit adds to."""

    def _parse(self, text: str) -> JsonText:
        try:
            document = JsonText(text if text.strip() else _EMPTY, jsonc=self.jsonc)
        except json.JSONDecodeError as error:
            raise self.unreadable("JSON", error.lineno, error.msg) from error
        if not isinstance(document.get(()), dict):
            raise self.unreadable("as settings", document.line_of(()), "expected an object")
        return document

    def _expect(self, document: JsonText, keys: Keys, kind: type) -> None:
        if not isinstance(document.get(keys), kind | None):
            expected = "a list" if kind is list else "an object"
            cause = f'"{keys[-1]}" should be {expected}'
            raise self.unreadable("as settings", document.line_of(keys), cause)

    def _remove_with_emptied_parents(self, document: JsonText, keys: Keys) -> None:
        spared: dict[Keys, bool] = {each.keys: each.null for each in self._vacancies}
        while keys not in spared:
            document.remove(keys)
            keys = keys[:-1]
            if not keys or document.get(keys) or document.has_comments(keys):
                return
        if spared[keys]:
            document.put(keys, None)

    def _text_after_removal(self, document: JsonText) -> str:
        # A symlink's target stays, so it has to stay valid JSON.
        stays = self.path.is_symlink() or Vacancy((), null=False) in self._vacancies
        return "" if document.text == _EMPTY and not stays else document.text


def vacancies_of(edit: Edit) -> list[Vacancy]:
    """To be asked before the edit is applied."""
    if not isinstance(edit, _JsonEdit):
        return []
    document = edit._parse(edit.read())
    paths = {place[:depth] for place in edit._places() for depth in range(len(place) + 1)}
    return [
        Vacancy(keys, null=document.get(keys) is None)
        for keys in sorted(paths)
        if not document.get(keys)
        and (not keys or (isinstance(above := document.get(keys[:-1]), dict) and keys[-1] in above))
    ]


def sparing(edit: Edit, vacancies: Iterable[Vacancy]) -> Edit:
    """Give the edit such that undoing it leaves these places."""
    if isinstance(edit, _JsonEdit):
        edit = copy.copy(edit)
        # The field is no parameter, since plugins have no use for it.
        object.__setattr__(edit, "_vacancies", tuple(vacancies))
    return edit


@attrs.frozen
class CommandHooks(_JsonEdit):
    """Handlers in the layout that many clients share: `hooks.<event>[group].hooks[handler]`.

    Ours are those whose command holds the marker. A new one gets a group of its own at the end
    and an old one is updated where it stands, since a client may tie trust to positions.
    """

    handlers: Mapping[str, Mapping[str, object]]
    """One handler per event, such as `{"Stop": {"type": "command", "command": ...}}`."""
    marker: str
    matchers: Mapping[str, str] = attrs.field(factory=dict, kw_only=True)
    """By event, the tools for which its handler runs, such as `"Read|Edit"`."""

    def describe(self) -> str:
        return f"add hooks for {', '.join(self.handlers)}"

    def _places(self) -> list[tuple[str, ...]]:
        return [("hooks", event) for event in self.handlers]

    def added(self, text: str) -> str:
        document = self._parse(text)
        self._expect(document, ("hooks",), dict)
        for event, handler in self.handlers.items():
            self._expect(document, ("hooks", event), list)
            matcher = {"matcher": self.matchers[event]} if event in self.matchers else {}
            if not (owned := self._owned(document, event)):
                end = len(_listed(document.get(("hooks", event))))
                document.put(("hooks", event, end), {**matcher, "hooks": [handler]})
                continue
            if document.get(owned[0]) != handler:
                document.put(owned[0], handler)
            # A group that the user shares with us keeps their matcher.
            is_ours = len(_listed(document.get(owned[0][:-1]))) == 1
            keys = (*owned[0][:3], "matcher")
            if matcher and is_ours and document.get(keys) != matcher["matcher"]:
                document.put(keys, matcher["matcher"])
        self._remove_owned(document, keep=self.handlers)
        return document.text

    def removed(self, text: str) -> str:
        document = self._parse(text)
        return self._text_after_removal(document) if self._remove_owned(document, {}) else text

    def _remove_owned(self, document: JsonText, keep: Mapping[str, object]) -> bool:
        events = document.get(("hooks",))
        before = document.text
        for event in reversed(events) if isinstance(events, dict) else ():
            for keys in reversed(self._owned(document, event)[event in keep :]):
                alone = len(_listed(document.get(keys[:-1]))) == 1
                self._remove_with_emptied_parents(document, keys[:3] if alone else keys)
        return document.text != before

    def _owned(self, document: JsonText, event: str) -> list[Keys]:
        return [
            ("hooks", event, group, "hooks", index)
            for group in range(len(_listed(document.get(("hooks", event)))))
            for index, handler in enumerate(_listed(document.get(("hooks", event, group, "hooks"))))
            if isinstance(handler, dict) and self.marker in str(handler.get("command"))
        ]


@attrs.frozen
class FlatHooks(_JsonEdit):
    """Handlers in the layout without groups: `hooks.<event>[handler]`.

    Ours are those in which the marker occurs. A new one goes last, and an old one keeps its place.
    """

    handlers: Mapping[str, Mapping[str, object]]
    """One handler per event."""
    marker: str
    beside: Mapping[str, object] = attrs.field(factory=dict, kw_only=True)
    """What the client needs next to `hooks`, such as `{"version": 1}`. It comes and goes with that
    key, so a file that has the key already is not given it."""

    def describe(self) -> str:
        return f"add hooks for {', '.join(self.handlers)}"

    def _places(self) -> list[tuple[str, ...]]:
        return [("hooks", event) for event in self.handlers]

    def added(self, text: str) -> str:
        document = self._parse(text)
        self._expect(document, ("hooks",), dict)
        before = _keys_of(document.get(()))
        # In the file's order, so that removal takes the same steps backward.
        present = [event for event in _keys_of(document.get(("hooks",))) if event in self.handlers]
        for event, handler in (dict.fromkeys(present) | dict(self.handlers)).items():
            self._expect(document, ("hooks", event), list)
            end: Keys = ("hooks", event, len(_listed(document.get(("hooks", event)))))
            place = next(iter(self._owned(document, event)), end)
            if document.get(place) != handler:
                document.put(place, handler)
        for key, value in self.beside.items():
            if "hooks" not in before and key not in before:
                document.put((key,), value)
        self._remove_owned(document, keep=self.handlers)
        return document.text

    def removed(self, text: str) -> str:
        document = self._parse(text)
        before = _keys_of(document.get(()))
        if not self._remove_owned(document, {}):
            return text
        if "hooks" not in _keys_of(document.get(())):
            # Setup appends, so what stands before `hooks` is the user's.
            for key in reversed(before[before.index("hooks") :]):
                if key in self.beside:
                    document.remove((key,))
        return self._text_after_removal(document)

    def _remove_owned(self, document: JsonText, keep: Mapping[str, object]) -> bool:
        before = document.text
        for event in reversed(_keys_of(document.get(("hooks",)))):
            for keys in reversed(self._owned(document, event)[event in keep :]):
                self._remove_with_emptied_parents(document, keys)
        return document.text != before

    def _owned(self, document: JsonText, event: str) -> list[Keys]:
        handlers = enumerate(_listed(document.get(("hooks", event))))
        return [("hooks", event, n) for n, each in handlers if self.marker in json.dumps(each)]


@attrs.frozen
class JsonEntry(_JsonEdit):
    """One value under a path of keys, such as `("mcpServers", "memorax")`.

    It is ours if the marker occurs in it. A stranger's value under that key is never touched.
    """

    keys: tuple[str, ...]
    value: Mapping[str, object]
    marker: str

    def describe(self) -> str:
        return f"add {'.'.join(self.keys)}"

    def _places(self) -> list[tuple[str, ...]]:
        return [self.keys]

    def added(self, text: str) -> str:
        document = self._parse(text)
        for depth in range(1, len(self.keys) + 1):
            self._expect(document, self.keys[:depth], dict)
        if document.get(self.keys) is not None and not self._is_ours(document):
            cause = f"{'.'.join(self.keys)} was not written by MemoraX"
            raise self.unreadable("for setup", document.line_of(self.keys), cause)
        # Key by key, since the user or the client may have added to our entry.
        for key, value in self.value.items():
            if document.get((*self.keys, key)) != value:
                document.put((*self.keys, key), value)
        return document.text

    def removed(self, text: str) -> str:
        document = self._parse(text)
        if not self._is_ours(document):
            return text
        self._remove_with_emptied_parents(document, self.keys)
        return self._text_after_removal(document)

    def _is_ours(self, document: JsonText) -> bool:
        return self.marker in json.dumps(document.get(self.keys))


@attrs.frozen
class JsonListItem(_JsonEdit):
    """One string in the list under a path of keys. It is its own marker."""

    keys: tuple[str, ...]
    item: str

    def describe(self) -> str:
        return f"add {self.item} to {'.'.join(self.keys)}"

    def _places(self) -> list[tuple[str, ...]]:
        return [self.keys]

    def added(self, text: str) -> str:
        document = self._parse(text)
        for depth in range(1, len(self.keys) + 1):
            self._expect(document, self.keys[:depth], dict if depth < len(self.keys) else list)
        if self.item not in (items := _listed(document.get(self.keys))):
            document.put((*self.keys, len(items)), self.item)
        return document.text

    def removed(self, text: str) -> str:
        document = self._parse(text)
        items, parent = _listed(document.get(self.keys)), document.get(self.keys[:-1])
        if self.item not in items or not isinstance(parent, dict):
            return text
        place: Keys = (*self.keys, items.index(self.item))
        # A list that setup made comes last; any other was there before, even if empty.
        if list(parent)[-1] == self.keys[-1] or Vacancy(self.keys, null=True) in self._vacancies:
            self._remove_with_emptied_parents(document, place)
        else:
            document.remove(place)
        return self._text_after_removal(document)


def _keys_of(value: object) -> list[str]:
    return list(value) if isinstance(value, dict) else []


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []
