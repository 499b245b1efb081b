"""Find secrets by their shape. Idempotent, and linear in the length of the text.

Commit hashes, UUIDs and plain numbers stay: people search by them.
"""

import re
from collections.abc import Callable

import attrs

from memorax.text.display import well_formed

_SECRET_NAME = (
    r"(?P<name>passw(?:or)?d|passphrase|(?<=[_-])p(?:ass|wd)|secret|token|credentials?"
    r"|(?:api|private|secret|access|account|signing|encryption|master)[_ -]?key(?:_base)?)"
)
_NAME_HINTS = ("pass", "pwd", "secret", "token", "credential", "key")
_STAND_IN = re.compile(
    r"(?i)[$%<{\[].*[>}\]%]|\$[a-z_]+|\$[{(].*|<[a-z_-]+"
    r"|[x*.•…-]+|your[-_ ][a-z_ -]+|\[REDACTED.*"
    r"|example|sample|change_?me|placeholder|null|nil|none|undefined|true|false|required|optional"
    r"|str|string|bytes|int|bool|boolean|any|secretstr|include|omit|same-origin"
)
# A call, a lookup, an attribute, a path, or a variable that is itself named like a secret.
_CODE = re.compile(
    r"[&*]?[A-Za-z_.:]+[(\[](?![\w ]*[)\]]\w).*|[A-Za-z_]+(?:\.[A-Za-z_]+)+|[~.]{0,2}/[a-z_./-]+"
    rf"|(?:(?:[A-Za-z]+_)*|[a-z]+(?=[A-Z]))(?i:{_SECRET_NAME})"
)
_KEY_PREFIXES = (
    r"sk-(?=[\w-]{0,60}[\dA-Z])[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|sk_[A-Za-z0-9]{20,}"
    r"|whsec_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|A[KS]IA[A-Z0-9]{16}"
    r"|xox[abeprs]-[\w-]{10,}|xapp-[\w-]{16,}|AIza[\w-]{30,}|ya29\.[\w-]{20,}"
    r"|(?:npm|hf|gsk)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|SG\.[\w-]{20,}\.[\w-]{20,}"
)


def _is_literal(found: re.Match[str]) -> bool:
    return not _STAND_IN.fullmatch(found["secret"])


def _is_mixed(found: re.Match[str]) -> bool:
    value = found["secret"]
    return _is_literal(found) and any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_bearer(found: re.Match[str]) -> bool:
    return _is_mixed(found) or found["secret"].endswith("=")


def _is_bare_value(found: re.Match[str]) -> bool:
    value = found["secret"]
    if not _is_literal(found) or _CODE.fullmatch(value.rstrip(")]}.")):
        return False
    if value.isdigit():
        return found["name"].lower() != "token" or len(value) > 7
    if _is_mixed(found) or (":" not in found["sign"] and not found["sign"].endswith("= ")):
        return True
    # "token: expired a week ago" is prose, but a word that ends its line is a setting.
    return len(value) > 5 and found.string[found.end() : found.end() + 1] in ("", "\r", "\n")


def _looks_random(found: re.Match[str]) -> bool:
    value = found["secret"]
    return (
        all(sum(map(kind, value)) >= 2 for kind in (str.islower, str.isupper, str.isdigit))
        and len(re.findall(r"\d+", value)) >= 3
        and len(set(value)) >= 12
        and not re.search("[a-z]{6}", value)
    )


def _passes_luhn(found: re.Match[str]) -> bool:
    digits = [int(digit) for digit in reversed(found["secret"]) if digit.isdigit()]
    return sum(sum(divmod(digit << (i & 1), 10)) for i, digit in enumerate(digits)) % 10 == 0


def _compile(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII)


@attrs.frozen
class _Rule:
    kind: str
    pattern: re.Pattern[str] = attrs.field(converter=_compile)
    hints: tuple[str, ...] = ("",)
    """The lower-cased text holds one of these wherever the pattern can match."""
    confirm: Callable[[re.Match[str]], bool] = bool

    def replacement(self, found: re.Match[str]) -> str:
        if not self.confirm(found):
            return found[0]
        text, (start, end) = found.string, found.span("secret")
        return f"{text[found.start() : start]}[REDACTED:{self.kind}]{text[end : found.end()]}"


_RULES = (
    _Rule(
        "PRIVATE_KEY",
        r"(?s)(?P<secret>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r".*?(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|\Z))",
        ("-----begin",),
    ),
    _Rule(
        "CREDENTIAL",
        r"://[^\s:/@\[]{0,200}:(?!\d+/)(?P<secret>\S{1,300})@(?=[\w\[])",
        ("://",),
        _is_literal,
    ),
    _Rule(
        "AUTH_TOKEN",
        r"(?i)authorization[\"']?[ \t]?[:=][ \t]{0,9}[\"']?(?:bearer|basic|token|apikey)[ \t]{1,9}"
        r"(?P<secret>[\w.~+/=-]{6,})",
        ("authorization",),
        _is_literal,
    ),
    _Rule(
        "AUTH_TOKEN",
        r"(?i)\b(?:bearer|basic|authorization[\"']?:)[ \t]{1,9}[\"']?(?P<secret>[\w.~+/=-]{16,})",
        ("bearer", "basic", "authorization"),
        _is_bearer,
    ),
    _Rule("AUTH_TOKEN", r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)", ("eyj",)),
    _Rule(
        "COOKIE",
        r"(?i)\bcookie:[ \t]{0,9}(?P<secret>[\w.-]{1,99}=[^\r\n'`]+)",
        ("cookie:",),
    ),
    _Rule("API_KEY", rf"(?<![A-Za-z0-9])(?P<secret>{_KEY_PREFIXES})"),
    _Rule(
        "CREDENTIAL",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
        ("hooks",),
    ),
    _Rule(
        "CREDENTIAL",
        rf"(?i){_SECRET_NAME}(?:\\?[\"'])?\]?[ \t]{{0,20}}(?:[:=]=?|=>)[ \t]{{0,20}}"
        r"(?P<quote>\\?[\"'])(?P<secret>(?:(?!(?P=quote))[^\r\n]){3,2000}+)(?P=quote)",
        _NAME_HINTS,
        _is_literal,
    ),
    # An environment variable: its value runs to the next blank, whatever it looks like.
    _Rule(
        "CREDENTIAL",
        r"(?:PASSW(?:OR)?D|SECRET|TOKEN(?!S)|API_?KEY)"
        r"(?:_(?!FILE|PATH|URL|NAME|ID|LEN|TTL|TYPE|MIN|MAX|EXP|LIMIT)[A-Z0-9]{1,20}){0,2}"
        r"=(?P<secret>[^\s\"'`=][^\s\"'`]{2,})",
        _NAME_HINTS,
        _is_literal,
    ),
    _Rule(
        "CREDENTIAL",
        rf"(?i){_SECRET_NAME}(?P<sign>[\"']?[ \t]{{0,20}}[:=][ \t]{{0,20}})"
        r"(?P<secret>[^\s\"'`,;&=:][^\s\"'`,;&]{2,})",
        _NAME_HINTS,
        _is_bare_value,
    ),
    _Rule(
        "CREDENTIAL",
        rf"(?i)(?:--[\w-]{{0,30}}?|\b){_SECRET_NAME}(?: is| was| to|:)? [\"'`]?"
        r"(?P<secret>[\w!@#$%^*+/=-]{7,})",
        _NAME_HINTS,
        _is_mixed,
    ),
    _Rule(
        "CREDENTIAL",
        rf"(?i)<[\w-]{{0,30}}?{_SECRET_NAME}>(?P<secret>[^\s<]{{3,300}})</",
        _NAME_HINTS,
        _is_literal,
    ),
    _Rule(
        "CREDENTIAL",
        r"(?:mysql\w{0,9}[^\n;|]{0,200}? -p| (?:-u|--user) [\"']?[\w.@-]{1,99}:(?!\d+\b))"
        r"(?P<secret>[^\s\"']{3,})",
        ("mysql", " -u ", " --user "),
        _is_literal,
    ),
    _Rule(
        "EMAIL",
        r"(?<![\w.+-])(?!git@)(?P<secret>[\w.+-]{1,64}+@(?!\dx\.)(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24})"
        r"(?![\w-]|\.\w|:\S)",
        ("@",),
    ),
    _Rule(
        "CARD_NUMBER",
        r"(?<![\w.-])(?P<secret>[3-6]\d{3}(?:(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{5}|\d{11,12}))"
        r"(?![\w-])",
        confirm=_passes_luhn,
    ),
    _Rule("OPAQUE", r"(?<![A-Za-z0-9])(?P<secret>[A-Za-z0-9]{24,}+)", confirm=_looks_random),
)


def redact(text: str) -> str:
    text = well_formed(text)
    lowered = text.lower()
    for rule in _RULES:
        if any(hint in lowered for hint in rule.hints):
            text = rule.pattern.sub(rule.replacement, text)
    return text
