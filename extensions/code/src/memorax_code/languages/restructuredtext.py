"""reStructuredText, whose symbols are its sections, nested by level.

A title's level depends on the order in which the file first uses each adornment, which no grammar
can express. So `_as_blocks` finds the titles, and the parser reads the result as labelled blocks of
C. Names are still taken from the real text, at the same offsets.
"""

import re

from memorax_code.languages.language import Language

_TITLE = re.compile(
    rb"""(?mx)
    (?: \A(?:\xef\xbb\xbf)? | ^[ \t]*\r?\n )
    (?: (?P<over>[!-/:-@\[-`{-~]{2,}) [ \t]*\r?\n [ \t]* )?
    (?P<title> \S (?:[^\r\n]*\S)? ) [ \t]*\r?\n
    (?P<under> (?P<mark>[!-/:-@\[-`{-~]) (?P=mark)+ ) (?=[ \t]*\r?$)
    """
)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
# As in docutils, a shorter underline counts only if it covers its title.
_SURE_UNDERLINE = 4


def _as_blocks(source: bytes) -> bytes:
    """Turn a title into `xxxxx`, its underline into `:{`, and its section's last byte into `}`."""
    blocks = bytearray(source.translate(_BLANKS))
    styles: list[tuple[bytes, bool]] = []
    open_levels: list[int] = []
    body_start = 0

    def close(level: int, end: int) -> None:
        end = body_start + len(source[body_start:end].rstrip())
        for offset in range(end - 1, body_start - 1, -1):
            if not open_levels or open_levels[-1] < level:
                return
            if blocks[offset] == ord(" "):
                blocks[offset] = ord("}")
                open_levels.pop()

    for found in _TITLE.finditer(source):
        title, under = found["title"], found["under"]
        if len(under) < min(len(title.decode(errors="replace")), _SURE_UNDERLINE):
            continue
        if (style := (found["mark"], bool(found["over"]))) not in styles:
            styles.append(style)
        close(styles.index(style), found.start())
        open_levels.append(styles.index(style))
        body_start = found.start("under") + 2
        blocks[found.start("title") : found.end("title")] = b"x" * len(title)
        blocks[body_start - 2 : body_start] = b":{"
    close(0, len(source))
    return bytes(blocks)


LANGUAGES = [
    Language(
        name="restructuredtext",
        suffixes=(".rst",),
        grammar="tree_sitter_c:language",
        queries=("restructuredtext.scm",),
        prepare=_as_blocks,
    )
]
