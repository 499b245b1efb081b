"""Split Markdown where a reader would: at headings, between paragraphs and between rules.

A procedure, table or piece of code stays with its introduction, and a decision record whole.
"""

import itertools
import re
from collections.abc import Iterator

import attrs
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_NOTE_CHARACTERS, _RECORD_CHARACTERS = 900, 8000
_WORDS_OF_A_RULE = 4
_DECISION = re.compile(r"(?i)decision(?: outcome)?")
_REASONS = re.compile(r"(?i)context\b.*|consequences|status")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_LINK = r"\[[^\]\n]*\]\((?:#[^)\n]*|(?!\w+://)[^)\n]*\.md)\)"
# A bare link, a file that is pulled in, and the words that `/init` begins with.
_SIGNPOST = re.compile(rf"{_LINK}|(?:@\S+\s*)+|This file provides guidance to .{{0,120}}")
_INDEX_ENTRY = re.compile(rf"{_LINK}\s*[—–:-].*")
_INTRODUCES = re.compile(
    r"(?is).*[:：][*_]*|\*\*[^*\n]+\*\*|(?=.{0,200}\Z).*\b(?:following|these|below)\b.*"
)
_BULLET = re.compile(r"\A\s*[-*+]\s+")


@attrs.define
class Section:
    headings: tuple[str, ...]
    """Its own, after those above it."""
    blocks: list[SyntaxTreeNode] = attrs.field(factory=list)


@attrs.frozen
class Note:
    headings: tuple[str, ...]
    body: str
    decision: str = ""
    """All of the decision record that it is, or is a part of."""

    @property
    def text(self) -> str:
        # A title such as "AGENTS.md" says nothing about the note.
        topic = " › ".join(each for each in self.headings[-3:] if not each.lower().endswith(".md"))
        return f"{topic}\n{self.body}".strip()


class Document:
    def __init__(self, text: str, *, is_index: bool = False) -> None:
        self._is_index = is_index
        self._lines = text.split("\n")
        self._sections = [Section(())]
        above: dict[str, str] = {}
        for node in SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).children:
            if node.type == "heading":
                above = {tag: title for tag, title in above.items() if tag < node.tag}
                above[node.tag] = " ".join(node.children[0].content.split())[:200]
                self._sections.append(Section(tuple(above.values())))
            else:
                self._sections[-1].blocks.append(node)

    def notes(self) -> Iterator[Note]:
        records = {section.headings[:-1] for section in self._sections if self._decides(section)}

        def record_of(section: Section) -> tuple[str, ...] | None:
            return next((h for h in records if section.headings[: len(h)] == h), None)

        for record, group in itertools.groupby(self._sections, record_of):
            sections = list(group)
            whole = "" if record is None else self._joined(sections, len(record))
            if record is not None and len(whole) <= _RECORD_CHARACTERS:
                yield Note(record, whole, whole)
                continue
            for section in sections:
                yield from (Note(section.headings, body, whole) for body in self._bodies(section))
                if self._is_a_statement(section):
                    yield Note(section.headings[:-1], section.headings[-1], whole)

    def _is_a_statement(self, section: Section) -> bool:
        """A heading with nothing below it, such as "Never push to main"."""
        own = section.headings
        if section.blocks or not own or len(own[-1].split()) < _WORDS_OF_A_RULE:
            return False
        return not any(other.headings[:-1] == own for other in self._sections)

    def _decides(self, section: Section) -> bool:
        if not (section.headings and _DECISION.fullmatch(section.headings[-1])):
            return False
        beside = (s.headings for s in self._sections if s.headings[:-1] == section.headings[:-1])
        return any(headings and _REASONS.fullmatch(headings[-1]) for headings in beside)

    def _joined(self, sections: list[Section], depth: int) -> str:
        parts = []
        for section in sections:
            label = f"{section.headings[-1]}:\n" if len(section.headings) > depth else ""
            parts.append(label + "\n\n".join(filter(None, map(self._source, section.blocks))))
        return "\n\n".join(parts).strip()

    def _source(self, node: SyntaxTreeNode) -> str:
        lines = self._lines[slice(*node.map or (0, 0))]
        if node.type in ("fence", "code_block"):
            return "\n".join(lines).strip("\n")
        return _COMMENT.sub("", "\n".join(map(str.rstrip, lines))).strip()

    def _bodies(self, section: Section) -> list[str]:
        bodies: list[str] = []
        is_open = False  # whether the last body may take more
        lead = ""
        for node in section.blocks:
            source = self._source(node)
            lead *= node.type == "bullet_list"  # another bullet begins another list
            if node.type == "hr" or not source or _SIGNPOST.fullmatch(source):
                is_open &= node.type != "hr"
            elif (rules := self._rules(node)) is not None:
                lead = _take_lead(bodies) if is_open and rules else lead
                bodies += [f"{lead}\n{rule}".strip() for rule in rules]
                is_open = False
            elif bodies and self._goes_on(node, section, bodies[-1], is_open):
                bodies[-1] += f"\n\n{source}"
            else:
                bodies.append(source)
                is_open = True
        return bodies

    def _goes_on(self, node: SyntaxTreeNode, section: Section, last: str, is_open: bool) -> bool:
        if node.type != "paragraph":
            return is_open or (node.type == "fence" and last.endswith(":"))
        has_room = len(last) + len(self._source(node)) <= _NOTE_CHARACTERS
        # Under a title alone, each paragraph may be about anything.
        is_one_topic = len(section.headings) > 1 or len(section.blocks) <= 3
        return is_open and has_room and bool(section.headings) and is_one_topic

    def _rules(self, node: SyntaxTreeNode) -> list[str] | None:
        """Give a list's items if each stands alone, unlike those of a list of names."""
        if node.type != "bullet_list":
            return None
        items = (_BULLET.sub("", self._source(item)) for item in node.children)
        kept = [item for item in items if item and not _SIGNPOST.fullmatch(item)]
        kept = [item for item in kept if not (self._is_index and _INDEX_ENTRY.fullmatch(item))]
        # A script without spaces says in two letters what others say in a word.
        words = sum(max(len(item.split()), sum(c > "\u2e7f" for c in item) // 2) for item in kept)
        return kept if words >= _WORDS_OF_A_RULE * len(kept) else None


def _take_lead(bodies: list[str]) -> str:
    """Take off a last paragraph such as "Never:", without which the rules say the opposite."""
    rest, _, last = bodies[-1].rpartition("\n\n")
    if not _INTRODUCES.fullmatch(last):
        return ""
    bodies[-1:] = [rest] * bool(rest)
    return last
