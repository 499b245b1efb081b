"""Mask in an outgoing turn all that MemoraX Code masked, which is more than the local copy loses.

Each pattern starts only at the beginning of a run, or cannot fail once it has scanned one, so the
time is linear in the text's length.
"""

import re
import string
from collections.abc import Callable, Iterator

import attrs

_PLACEHOLDER = r"\[REDACTED:[A-Z_]+\]"
_KEY_BLOCK = r"[A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----"
_HEADER_VALUE = r"""["']?[ \t]*+:[ \t]*+([^\r\n]++)"""
_NAME = (
    r"[\w.-]*?(?:password|passwd|pwd|secret|token|credentials?"
    r"|(?:api|private|secret(?:[_ -]?access)?)[_ -]?key)"
)
_TEMPLATE = r"\$\{[^{}\r\n]*+\}|\{\{[^{}\r\n]*+\}\}|<[^<>\r\n]*+>"
_VALUE = rf"""("(?:\\.|[^"\r\n])*+"?|'[^'\r\n]*+'?|{_TEMPLATE}|[^\s;,}}]++)"""
_STAND_IN = re.compile(
    rf"(?i)|{_PLACEHOLDER}|{_TEMPLATE}|\$[a-z_]\w*|(?:process\.)?env\.\w+|x{{3,}}|\*{{3,}}"
    r"|example|sample|change[_-]?me|your[_-][\w-]+|null|none|nil|undefined"
    r"|str|string|bytes|int|number|bool|boolean|any|unknown"
)
_DATE_OR_DECIMAL = re.compile(
    r"(?a)(?<!\d)(?:(?:19|20)\d\d-(?:0\d|1[0-2])-[0-3]\d(?!-?\d)|\d++\.\d++)"
)
_LABELS = re.compile(
    rf"(?i){_PLACEHOLDER}|(?<![^\W_])(?:api|access|auth|authorization|basic|bearer|cookie"
    r"|credentials?|e-?mail|export|key|passw(?:or)?d|private|pwd|secret|token)(?![^\W_])"
)
_WORD = string.ascii_letters + string.digits + "_-.@+/=%~"


def _is_literal(value: str) -> bool:
    return not _STAND_IN.fullmatch(value.strip("\"' \t"))


def _is_opaque(word: str) -> bool:
    digits = word.removeprefix("0x")
    if len(digits) in (32, 40, 64) and set(digits) <= set(string.hexdigits):
        return not digits.isdigit()
    return (
        all(sum(map(kind, word)) >= 2 for kind in (str.islower, str.isupper, str.isdigit))
        and len(re.findall(r"\d+|\D+", word)) > 4
        and not re.search(r"\D{6}", word)
        and len(set(word)) >= 12
    )


def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | re.MULTILINE)


@attrs.frozen
class _Mask:
    kind: str
    pattern: re.Pattern[str] = attrs.field(converter=_compiled)
    """Its one group is what goes."""
    confirm: Callable[[str], bool] = bool
    prepare: Callable[[str], str] = str
    """Gives a text of the same length to search."""

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        matches = self.pattern.finditer(self.prepare(text))
        return (found.span(1) for found in matches if self.confirm(found[1]))


_MASKS = (
    _Mask("PRIVATE_KEY", rf"(?s)(-----BEGIN {_KEY_BLOCK}.*?(?:-----END {_KEY_BLOCK}|\Z))"),
    _Mask("AUTH_TOKEN", rf"(?i)\bauthorization{_HEADER_VALUE}", _is_literal),
    _Mask("AUTH_TOKEN", r"(?i)\b(?:bearer|basic)[ \t]++([\w.~+/=-]{16,})"),
    _Mask("AUTH_TOKEN", r"(?<![\w-])(eyJ[\w-]++\.[\w-]++\.[\w-]*)"),
    _Mask("COOKIE", rf"(?i)\bcookie{_HEADER_VALUE}", _is_literal),
    _Mask(
        "CREDENTIAL",
        r"(?i)(?:^|(?<=[;,{}]))[ \t]*+(?:(?:export|const|let|var|set)[ \t]++)?"
        rf"""["']?{_NAME}["']?[ \t]*+[:=][ \t]*+{_VALUE}""",
        _is_literal,
    ),
    _Mask("CREDENTIAL", rf"(?i)(?<![\w.-])--{_NAME}(?:=|[ \t]++(?!--)){_VALUE}", _is_literal),
    _Mask("CREDENTIAL", rf"""(?i)[?&]{_NAME}=([^\s&#"']+)""", _is_literal),
    _Mask("CREDENTIAL", r"://[^\s:/@]*+:([^\s/]+)@", _is_literal),
    _Mask(
        "API_KEY",
        r"(?<![A-Za-z0-9])((?:sk[-_]|rk_live_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[baprs]-|AIza)"
        r"[\w-]{10,}|npm_[A-Za-z0-9]{16,}|A[KS]IA[A-Z0-9]{16})",
    ),
    _Mask("EMAIL", r"(?<![\w.%+-])([\w.%+-]++@(?:[A-Za-z0-9-]++\.)+[A-Za-z]{2,})"),
    _Mask("OPAQUE_ID", r"(?i)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"),
    _Mask("OPAQUE_ID", r"(?<![A-Za-z0-9])([A-Za-z0-9]{24,})", _is_opaque),
    _Mask(
        "LONG_NUMBER",
        r"(\+?\(?\d(?:[ ()-]{0,3}+\d){8,}+)",
        prepare=lambda text: _DATE_OR_DECIMAL.sub(lambda found: "_" * len(found[0]), text),
    ),
)


def masked(text: str) -> str:
    """Matches that overlap become one. The earliest, then the longest, names the kind."""
    spans = [(start, end, mask.kind) for mask in _MASKS for start, end in mask.spans(text)]
    pieces, done = [], 0
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += [text[done:start], f"[REDACTED:{kind}]"]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def is_meaningful(text: str) -> bool:
    """Whether it holds more than masks and the words that label them."""
    return any(map(str.isalnum, _LABELS.sub("", text)))


def length(text: str) -> int:
    """In UTF-16 units, as MemoraX Code counted."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def cut(text: str, limit: int) -> str:
    """A split word goes whole, since no mask would know half a secret."""
    if length(text) <= limit:
        return text
    kept = text.encode("utf-16-le", "surrogatepass")[: 2 * limit].decode("utf-16-le", "ignore")
    return kept.rstrip(_WORD) if text[len(kept)] in _WORD else kept
