"""Edit JSON text in place, so that order, spacing and comments stay as the user left them."""

import json
import re

import attrs

Keys = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|(//[^\n]*|/\*[\s\S]*?\*/)')
_STRING_OR_TRAILING_COMMA = re.compile(r'"(?:[^"\\\n]|\\.)*"|(,)(?=\s*[\]}])')
_SEPARATOR = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


@attrs.frozen
class _Member:
    key: str | int
    start: int
    value_start: int
    end: int


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(".", " ", found[1]) if found[1] else found[0], text)


class JsonText:
    """Raises `json.JSONDecodeError` for invalid text. `jsonc` allows comments and final commas."""

    def __init__(self, text: str, *, jsonc: bool) -> None:
        self._jsonc = jsonc
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        # Blanking keeps every offset, so positions found in these hold in the text too.
        self._code = self._plain = text
        if self._jsonc:
            self._code = _blank(_STRING_OR_COMMENT, text)
            self._plain = _blank(_STRING_OR_TRAILING_COMMA, self._code)
        self._value = json.loads(self._plain)

    def get(self, keys: Keys) -> object:
        value = self._value
        for key in keys:
            try:
                value = value[key]
            except (LookupError, TypeError):
                return None
        return value

    def line_of(self, keys: Keys) -> int:
        return self.text.count("\n", 0, self._start_of(keys)) + 1

    def put(self, keys: Keys, value: object) -> None:
        """Set a value, creating the objects above it. An index past the end appends."""
        parent, key = keys[:-1], keys[-1]
        if self.get(parent) is None:
            return self.put(parent, [value] if isinstance(key, int) else {key: value})
        opening = self._start_of(parent)
        members = self._members(opening)
        for member in reversed(members):
            if member.key == key:
                rendered = self._render(value, self._indent_at(member.start))
                return self._splice(member.value_start, member.end, rendered)
        label = "" if isinstance(key, int) else f"{json.dumps(key, ensure_ascii=False)}: "
        outer = self._indent_at(opening)
        indent = outer + self._indent_unit()
        entry = f"\n{indent}{label}{self._render(value, indent)}"
        if not members:
            return self._splice(opening + 1, opening + 1, f"{entry}\n{outer}")
        return self._splice(members[-1].end, members[-1].end, f",{entry}")

    def remove(self, keys: Keys) -> None:
        """Take out an existing value, with exactly the text that `put` adds for one."""
        opening = self._start_of(keys[:-1])
        members = self._members(opening)
        index = max(i for i, member in enumerate(members) if member.key == keys[-1])
        member = members[index]
        start = len(self.text[: member.start].rstrip())
        if "//" in self.text[self.text.rfind("\n", 0, start) + 1 : start] and self._jsonc:
            start = member.start  # the line end closes a comment
        before, after = self.text[:start], self.text[member.end :]
        if index:
            comma = self._code.index(",", members[index - 1].end)
            before = before[:comma] + before[comma + 1 :]
        elif (comma := self._code.find(",", member.end, self._skip(member.end))) >= 0:
            after = self.text[member.end : comma] + self.text[comma + 1 :]
        elif start == opening + 1 and len(members) == 1:
            closing = f"\n{self._indent_at(opening)}"
            after = after.removeprefix(closing)
        self._load(before + after)

    def has_comments(self, keys: Keys) -> bool:
        """Whether there is one inside an existing value."""
        start = self._start_of(keys)
        end = _decode(self._plain, start)[1]
        return self._code[start:end] != self.text[start:end]

    def _skip(self, position: int) -> int:
        found = _SEPARATOR.match(self._plain, position)
        return found.end() if found else position

    def _members(self, opening: int) -> list[_Member]:
        members: list[_Member] = []
        position = self._skip(opening + 1)
        while self._plain[position] not in "]}":
            key: str | int = len(members)
            value_start = position
            if self._plain[opening] == "{":
                key, key_end = _decode(self._plain, position)
                value_start = self._skip(key_end)
            end = _decode(self._plain, value_start)[1]
            members.append(_Member(key, position, value_start, end))
            position = self._skip(end)
        return members

    def _start_of(self, keys: Keys) -> int:
        position = self._skip(0)
        for key in keys:
            position = {member.key: member.value_start for member in self._members(position)}[key]
        return position

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _indent_unit(self) -> str:
        found = re.search(r'(?m)^[ \t]+(?=")', self.text)
        return found[0] if found else "  "

    def _render(self, value: object, indent: str) -> str:
        rendered = json.dumps(value, indent=self._indent_unit(), ensure_ascii=False)
        return rendered.replace("\n", f"\n{indent}")

    def _splice(self, start: int, end: int, text: str) -> None:
        self._load(self.text[:start] + text + self.text[end:])
