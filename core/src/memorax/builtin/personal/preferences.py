"""Parse and write `preferences.md`, in the format of MemoraX Code."""

import functools
import re
from collections.abc import Mapping
from datetime import UTC, datetime

import attrs

from memorax import sdk

TYPES = ("communication", "workflow", "environment", "profile")
_IDENTITY = {
    "schema": "repo_user_profile_memory.v0.1",
    "scope": "repo",
    "owner": "repo-user-profile-memory",
    "trust_state": "user_stated",
}
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_INTRODUCTION = "# User Profile\n\n## Active Preferences"
_FRONT_MATTER = re.compile(r"(?s)\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)")
_HEADING = re.compile(r"(?m)^## Preference (pref_[\w-]+)[ \t]*$")
_FIELD = re.compile(
    r"[-*] +(Type|Status|Confidence|Created|Updated|Description|Applies when|Do not apply when"
    r"|Raw lookup):(.*)"
)


@attrs.frozen(kw_only=True)
class Preference:
    id: str
    type: str
    description: str
    applies_when: str = ""
    do_not_apply_when: str = ""
    status: str = "active"
    confidence: str = "user_stated"
    created: str = ""
    updated: str = ""

    @property
    def sentence(self) -> str:
        when = f" (when: {self.applies_when})" if self.applies_when else ""
        unless = f" (not when: {self.do_not_apply_when})" if self.do_not_apply_when else ""
        return self.description + when + unless


@attrs.frozen(kw_only=True)
class Page:
    preferences: tuple[Preference, ...] = ()
    """The active ones."""
    total_count: int = 0
    front_matter: Mapping[str, str] = attrs.field(factory=dict)
    introduction: str = _INTRODUCTION


@functools.lru_cache(16)
def parse(text: str) -> Page:
    """Raise `Unreadable` for anything that a rewrite would lose. No cause quotes the file."""
    if not text.strip():
        return Page()
    if not (head := _FRONT_MATTER.match(text)):
        raise sdk.Unreadable("it does not begin with front matter between `---` lines")
    front_matter = {}
    for line in filter(str.strip, head[1].split("\n")):
        key, colon, value = line.partition(":")
        if not colon or key.strip() in front_matter:
            raise sdk.Unreadable("its front matter is not one `key: value` line per key")
        front_matter[key.strip()] = value.strip()

    introduction, *blocks = _HEADING.split(text[head.end() :])
    entries = [
        _parse_entry(number, name, block)
        for number, (name, block) in enumerate(zip(blocks[::2], blocks[1::2], strict=True), 1)
    ]
    active = tuple(entry for entry in entries if entry.status == "active")
    if len({entry.id for entry in active}) < len(active):
        raise sdk.Unreadable("two preferences have the same id")
    expected = _IDENTITY | {"active_count": str(len(active)), "total_count": str(len(entries))}
    for key, value in expected.items():
        if front_matter.get(key, "").strip("\"'") != value:
            raise sdk.Unreadable(f"`{key}` in its front matter should be {value}")
    return Page(
        preferences=active,
        total_count=len(entries),
        front_matter=front_matter,
        introduction=introduction.strip(),
    )


def _parse_entry(number: int, name: str, block: str) -> Preference:
    fields: dict[str, str] = {}
    for line in map(str.strip, block.split("\n")):
        if line in ("", "---"):
            continue
        if not (field := _FIELD.fullmatch(line)) or field[1] in fields:
            raise sdk.Unreadable(f"preference {number} has an unknown or repeated line")
        fields[field[1]] = field[2].strip()

    def text(label: str) -> str:
        return "" if fields.get(label, "-") == "-" else fields[label]

    entry = Preference(
        id=name,
        type=text("Type").strip("`"),
        status=text("Status").strip("`") or "active",
        confidence=text("Confidence").strip("`") or "user_stated",
        created=text("Created").strip("`"),
        updated=text("Updated").strip("`"),
        description=text("Description"),
        applies_when=text("Applies when"),
        do_not_apply_when=text("Do not apply when"),
    )
    if entry.type not in TYPES:
        raise sdk.Unreadable(f"the Type of preference {number} is none of {', '.join(TYPES)}")
    if entry.status not in ("active", "superseded", "deleted"):
        raise sdk.Unreadable(f"the Status of preference {number} is unknown")
    if not entry.description:
        raise sdk.Unreadable(f"preference {number} has no Description")
    return entry


def render(page: Page, now: str) -> str:
    count = str(len(page.preferences))
    front_matter = {
        **page.front_matter,
        **{key: f'"{value}"' for key, value in _IDENTITY.items()},
        "updated_at": f'"{now}"',
        "active_count": count,
        "total_count": count,
    }
    head = "".join(f"{key}: {value}\n" for key, value in front_matter.items())
    blocks = "\n---\n".join(_render_entry(entry, now) for entry in page.preferences)
    return f"---\n{head}---\n\n{page.introduction}\n{blocks}"


def size_of(entry: Preference) -> int:
    """Give the bytes that it adds to a page, at most."""
    return len(_render_entry(entry, timestamp()).encode()) + len("\n---\n00")


def one_line(text: str) -> str:
    return " ".join(CONTROL.sub(" ", text).split())


def timestamp(time: datetime | None = None) -> str:
    time = (time or datetime.now(UTC)).astimezone(UTC)
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _render_entry(entry: Preference, now: str) -> str:
    return f"""
## Preference {entry.id}

- Type: `{entry.type}`
- Status: `{entry.status}`
- Confidence: `{entry.confidence}`
- Created: `{entry.created or now}`
- Updated: `{entry.updated or now}`
- Description: {entry.description}
- Applies when: {entry.applies_when or "-"}
- Do not apply when: {entry.do_not_apply_when or "-"}
- Raw lookup: `preferenceId={entry.id}`
"""
