"""The `[[links]]` of a file: typed ones in its front matter, and plain ones in its text."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePosixPath

from memorax_notebook import entries
from memorax_notebook.mirror.front_matter import Markdown

_LINK = re.compile(r"\[\[([^\[\]\n]{1,300})\]\]")
_CODE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]*`", re.M | re.S)
_RELATION = re.compile(r"[a-z][a-z0-9_]{0,39}")
# Keys with another meaning. A relation of that name is written with the prefix.
_TAKEN = frozenset(
    {"name", "title", "description", "type", "scope", "created", "updated", "kind", "metadata"}
    | {"aliases", "memorax_id", "memorax_project", *entries.FIELDS[entries.TASK]}
)
_PREFIX = "link_"


def folded(name: str) -> str:
    """As Obsidian and most file systems compare names."""
    return unicodedata.normalize("NFC", name).casefold().removesuffix(".md")


def name_of(path: str) -> str:
    return folded(PurePosixPath(path).name)


def leaves_the_folder(target: str) -> bool:
    is_absolute = re.match(r"[/\\]|~[/\\]|[a-z]:[/\\]|file:", target, re.I)
    return bool(is_absolute) or ".." in re.split(r"[/\\]", target)


def links_in(page: Markdown) -> list[tuple[str, str]]:
    """Give relation and target. A link in the text adds nothing to a typed one."""
    links = [
        (key.removeprefix(_PREFIX) if key.removeprefix(_PREFIX) in _TAKEN else key, _target(link))
        for key, listed in _properties(page).items()
        for link in listed
    ]
    typed = {name_of(target) for _, target in links}
    plain = (_target(found[0]) for found in _LINK.finditer(_CODE.sub("", page.body)))
    links += [(entries.RELATED_TO, target) for target in plain if name_of(target) not in typed]
    return [(relation, target) for relation, target in dict.fromkeys(links) if target]


def relinked(
    page: Markdown, added: Iterable[tuple[str, str]], removed: Iterable[tuple[str, str]]
) -> Markdown:
    """Change the front matter's links, each given as a relation and a file's path."""
    before = _properties(page)
    after = dict(before)
    for relation, path in removed:
        listed = after.get(_key(relation), [])
        after[_key(relation)] = [each for each in listed if name_of(_target(each)) != name_of(path)]
    for relation, path in added:
        after[_key(relation)] = [*after.get(_key(relation), []), f"[[{PurePosixPath(path).stem}]]"]
    others = {key for key, value in page.fields.items() if value and key not in before}
    return page.setting(
        {key: v for key, v in after.items() if v != before.get(key, []) and key not in others}
    )


def _key(relation: str) -> str:
    return _PREFIX + relation if relation in _TAKEN else relation


def _properties(page: Markdown) -> dict[str, list[str]]:
    found = {key: _links(value) for key, value in page.fields.items() if key not in _TAKEN}
    return {key: links for key, links in found.items() if links and _RELATION.fullmatch(key)}


def _links(value: object) -> list[str]:
    match value:
        case str() if _LINK.fullmatch(value):
            return [value]
        case [[str(name)]]:  # to YAML, [[name]] without quotes is a list in a list
            return [f"[[{name}]]"]
        case list() if all(links := [_links(item) for item in value]):
            return [link for each in links for link in each]
    return []


def _target(link: str) -> str:
    return re.split(r"\\?\||#", link[2:-2])[0].strip()
