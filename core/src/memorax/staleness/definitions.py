"""What a file defines and assigns, as far as patterns can tell without a code index."""

import os
import re
from collections import defaultdict

_KEYWORDS = (
    "def|fn|func|fun|function|class|struct|enum|trait|interface|module|type|const|let|var|val"
    "|define"
)
_DEFINITION = re.compile(
    rf"(?m)\b(?:{_KEYWORDS})[ \t]+(?:\([^)\n]{{0,80}}\)[ \t]*|self\.)?([A-Za-z_]\w*)"
    # A function in the manner of C or Java, and a variable at the top of a module.
    r"|^[ \t]*(?!(?:return|await|new|if|else|for|while|switch|catch)\b)"
    r"(?:[\w<>\[\],*&]{1,40}[ \t]+){0,5}"
    r"\**([A-Za-z_]\w*)\([^;()]{0,300}\)[^;\n(){]{0,80}\s?\{"
    r"|^([A-Za-z_]\w*)[ \t]*(?::[^=\n]{1,60})?=(?!=)".encode()
)
_COMMENT = re.compile(rb"(?m)^[ \t]*(?:#(?!define)|//|\*|/\*).*")
_ASSIGNMENT = re.compile(
    rb"""(?m)\b([A-Za-z_]\w{2,})["']?(?:[ \t]*(?::[ \t]*[\w\[\]]{1,30}[ \t]*)?:?=|:)[ \t]*"""
    rb"""(-?\d[\d_.]*|(?i:true|false)|"[\w./:-]{2,60}"|'[\w./:-]{2,60}')[ \t]*(?:[,;)#]|//|\r?$)"""
)


def defined_names(content: bytes) -> frozenset[str]:
    found = _DEFINITION.findall(_COMMENT.sub(b"", content))
    return frozenset(os.fsdecode(b"".join(groups)) for groups in found)


def assigned_values(content: bytes) -> dict[str, set[str]]:
    """Give the numbers, switches and short strings that each name is set to."""
    values = defaultdict(set)
    for name, value in _ASSIGNMENT.findall(_COMMENT.sub(b"", content)):
        values[name.decode()].add(as_value(value.decode()))
    return dict(values)


def as_value(spelled: str) -> str:
    value = spelled.strip("\"'`").lower()
    return re.sub(r"[_,]|\.0+$", "", value) if re.fullmatch(r"-?[\d_,.]+", value) else value
