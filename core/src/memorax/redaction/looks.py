"""What a value looks like by itself: code, a word, a made-up password, an id, or random."""

import enum
import functools
import re

_STAND_IN = re.compile(
    r"(?i)[$%<{\[].*[>}\]%]|[$:@][a-z_]+|\$[A-Z_]\w*_\w*|\$[{(].*|#?\{.*|<[a-z_-]+"
    r"|%\(?\w*\)?s|%[A-Z_]+"
    r"|.{0,12}(?:x{4}|\*{3}|\.{3}|[•…]).{0,12}|[x*.-]+|\[REDACTED.*"
    r"|(?:your|my|some|the|insert|enter)[-_ ](?:[a-z]+[-_ ])*(?:key|token|secret|pass\w*|here)"
    r"|example|sample|(?:change|replace)[_-]?me|placeholder|redacted|hidden|empty|null|nil"
    r"|none|undefined"
    r"|true|false|yes|no|on|off|required|optional"
)
# A call, a lookup, an attribute, a path, an address, a version, a date or a quantity.
_CODE = re.compile(
    r"[&*!]?[A-Za-z_][\w.:]*[(\[<](?![\w ]*[)\]][A-Za-z0-9]).*"
    r"|[&*]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+"
    r"|(?:[~.]{0,2}/|[A-Z]:\\)[\w.\\/@~-]*|[\w./@-]+\.[a-z]{1,5}(?:[:#][\w:-]+)?|\w+://.*"
    r"|[\w@/.-]*?\d+\.[\dx]+[\w.+-]*|\d[\d:TZ+/-]*[:/-][\dZ]+|\d+[A-Za-z]{1,7}"
    r"|#[0-9A-Fa-f]{1,8}|[(\[].*|[&*]\w[A-Za-z]*|0x.*|--?[A-Za-z][\w-]*"
)
# Names of formats, algorithms and platforms, whose digits tell nothing.
_TECHNICAL = re.compile(
    r"(?i)(?:(?<![a-z])|(?-i:(?=[A-Z][a-z])))(?:base|sha-?|sha3-|md|utf-?|oauth|auth|aes-?"
    r"|rsa-?|[hrep]s|pbkdf|argon|blake|ed|curve|secp|x|latin|pkcs#?"
    r"|https?/?|ipv|tls|ssl|u?int|float|crc|iso-?|rfc-?|ec|log|psycopg|boto|urllib|sqlite"
    r"|win(?:dows)?|macos|ios|android|ubuntu|debian|python|java|node|postgres|web|test"
    r"|unit)\d+(?:[kr]1)?"
    r"|(?<![a-z])(?:[a-z]\d{1,2}[a-z]?|2fa|1password)(?![a-z\d])|(?-i:(?<=[a-z])V\d)"
)
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEX = re.compile(r"(?:0x)?(?:[0-9a-f]+|[0-9A-F]+)")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SPEAKABLE = re.compile(r"(?i)(?=.{3})(?:[^aeiouy\d]{0,3}+[aeiouy]{1,3}+)++[^aeiouy\d]{0,4}")
_ENCODED = re.compile(r"[\w+/=.~%-]{16,}", re.ASCII)
_MARK = re.compile(r"[A-Za-z0-9][!#$%^&*@+?~(]+[A-Za-z0-9]")
_LONGEST = 300


class Look(enum.Enum):
    CODE = enum.auto()
    """Or a stand-in, such as `$TOKEN`."""
    WORDS = enum.auto()
    NUMBER = enum.auto()
    MIXED = enum.auto()
    """Letters with a digit or two, as both `hunter2` and `node20` are."""
    MADE_UP = enum.auto()
    """As a person makes up a password."""
    UUID = enum.auto()
    HEX = enum.auto()
    RANDOM = enum.auto()


def is_stand_in(value: str) -> bool:
    return bool(_STAND_IN.fullmatch(value[:_LONGEST]))


def wordiness(value: str) -> float:
    """Give the share of the letters and digits that stand in something like a word."""
    pieces = _PIECE.findall(value)
    spoken = sum(len(piece) for piece in pieces if _SPEAKABLE.fullmatch(piece))
    return spoken / max(sum(map(len, pieces)), 1)


def is_random(value: str) -> bool:
    if not _ENCODED.fullmatch(value) or len(set(value)) < 10:
        return False
    if value.endswith("=") and not len(value) % 4:
        return True
    runs = re.findall("[A-Za-z0-9]+", value)
    longest = max(runs, key=len, default="")
    # Names and paths fall into short parts, and dates into digits.
    if len(longest) < 12 or sum(map(str.isalpha, value)) < len(value) / 4:
        return False
    pieces = _PIECE.findall("".join(runs))
    is_choppy = sum(map(len, pieces)) < 3 * len(pieces)
    return wordiness(value) < (0.7 if is_choppy else 0.4)


def look_of(value: str) -> Look:
    return _look_of(value[:_LONGEST])


@functools.lru_cache(maxsize=512)
def _look_of(value: str) -> Look:
    if is_stand_in(value):
        return Look.CODE
    if value.isdigit():
        return Look.NUMBER
    if _UUID.fullmatch(value):
        return Look.UUID
    if _HEX.fullmatch(value) and len(value) >= 16:
        return Look.HEX
    if is_random(value):
        return Look.RANDOM
    if _CODE.fullmatch(value):
        return Look.CODE
    rest = _TECHNICAL.sub("", value)
    # In "us-east-1" or "PROJ-1234" the digits stand apart.
    glued = re.search(r"[A-Za-z]\d|\d[A-Za-z]", rest)
    marked = _MARK.search(value) or re.search(r"\d[!#$%&@]", value)
    if " " in value or not (glued or marked) or len(value) < 6:
        return Look.WORDS
    digits = sum(map(str.isdigit, value))
    has_both_cases = value not in (value.lower(), value.upper())
    is_varied = (
        digits >= 3 - has_both_cases or len(re.findall(r"\d+", rest)) > 1 or (marked and digits)
    )
    is_name = _HEX.fullmatch(value) or len(re.findall("[-_/]", value)) > 1
    is_telling = is_varied and not is_name and (has_both_cases or marked or value.isalnum())
    return Look.MADE_UP if is_telling and len(value) >= 7 else Look.MIXED
