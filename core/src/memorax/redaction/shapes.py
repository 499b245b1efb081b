"""Find the secrets that their own shape, or their place in a URL or command, gives away."""

import re
from collections.abc import Callable, Iterator

import attrs

from memorax.redaction.looks import Look, is_random, is_stand_in, look_of, wordiness

_KEY_PREFIXES = (
    r"sk-(?=[\w-]{0,60}[\dA-Z])[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|sk_[A-Za-z0-9]{20,}"
    r"|whsec_\w{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|A[KS]IA[A-Z0-9]{16}"
    r"|xox[abeprs]-[\w-]{10,}|xapp-[\w-]{16,}|AIza[\w-]{30,}|ya29\.[\w-]{20,}"
    r"|hv[sb]\.[\w-]{24,}|(?:npm|hf|gsk)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}"
    r"|SG\.[\w-]{20,}\.[\w-]{20,}"
    r"|[0-9a-f]{32}-us\d{1,2}"
)
_CHECKSUM = r"\b(?:(?i:sha)(?:1|256|384|512)[-:=]|h1:)[\w+/-]++"
_KINDS_OF_ID = re.compile(
    r"(?i)sha|md5|hash|blake|commit|rev|id[_-]|req|resp|msg|call|trace|span|run|job|build"
    r"|cache|te?mp|test|^0x"
)


def _is_literal(value: str) -> bool:
    return not is_stand_in(value)


def _is_a_password(value: str) -> bool:
    return _is_literal(value) and value.lower() not in ("password", "pass", "token")


def _is_made_up(value: str) -> bool:
    return look_of(value) in (Look.MADE_UP, Look.RANDOM)


def _is_more_than_a_word(value: str) -> bool:
    return look_of(value) not in (Look.CODE, Look.WORDS, Look.NUMBER)


def _is_opaque(value: str) -> bool:
    """With no name beside it, only what no person would type: long, random and in both cases."""
    cases = [sum(map(kind, value)) / len(value) for kind in (str.islower, str.isupper)]
    has_few_parts = len(re.findall("[/_-]", value)) <= 1 + len(value) // 12
    is_wordless = wordiness(value) < (0.55 if re.search(r"\d", value) else 0.35)
    return min(cases) > 0.12 and has_few_parts and is_wordless and is_random(value)


def _passes_luhn(value: str) -> bool:
    digits = [int(digit) for digit in reversed(value) if digit.isdigit()]
    return sum(sum(divmod(digit << (i & 1), 10)) for i, digit in enumerate(digits)) % 10 == 0


def _compile(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII)


@attrs.frozen
class _Shape:
    kind: str
    pattern: re.Pattern[str] = attrs.field(converter=_compile)
    """Its last group is the secret."""
    hints: tuple[str, ...] = ("",)
    """The lower-cased text holds one of these wherever the pattern can match."""
    confirm: Callable[[str], bool] = bool


_SHAPES = (
    _Shape(
        "PRIVATE_KEY",
        r"(?s)(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r".*?(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|\Z))",
        ("-----begin",),
    ),
    _Shape("AUTH_TOKEN", r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)", ("eyj",)),
    _Shape("API_KEY", rf"(?<![A-Za-z0-9])({_KEY_PREFIXES})"),
    _Shape("API_KEY", r"\d{8}:(AA[\w-]{30,})", (":aa",)),
    # Most providers put a few letters of their own before the random digits.
    _Shape(
        "API_KEY",
        r"(?<![\w/.-])((?:[A-Za-z][A-Za-z0-9]{1,9}[_-](?:[a-z0-9]{2,4}_)?|[a-z]{1,5}[g-z]|SK)"
        r"[0-9a-f]{32,}+(?:[_-][A-Za-z0-9]{1,40}+)?)(?![\w/-]|\.\w)",
        confirm=lambda value: not _KINDS_OF_ID.search(value),
    ),
    # In a URL: the password, a token in the user's place, and the path of a webhook.
    _Shape(
        "CREDENTIAL",
        r"://[^\s:/@\[]{0,200}:(?!\d+/)(\S{1,300})@(?=[\w\[])",
        ("://",),
        _is_a_password,
    ),
    _Shape("CREDENTIAL", r"://([\w-]{16,300})@(?=\w)", ("://",), _is_more_than_a_word),
    _Shape(
        "CREDENTIAL", r"\b[\w.-]{1,60}[:/](\S{6,60}?)@(?:tcp\(|//)", ("@tcp(", "@//"), _is_literal
    ),
    _Shape(
        "CREDENTIAL",
        r"(?i)(?:\b(?:web)?hooks?\.[\w.]{1,60}/\w{1,20}|\.[a-z]{2,6}/(?:[\w-]{1,20}/){0,3}"
        r"(?:web)?hooks?\w{0,2})"
        r"/([\w/@-]{20,}+)",
        ("hook",),
        lambda path: any(_is_more_than_a_word(part) for part in path.split("/") if len(part) > 15),
    ),
    # In a header.
    _Shape(
        "AUTH_TOKEN",
        r"(?i)authorization[\"']?[ \t]?[:=,][ \t]{0,9}[\"']?(?:bearer|basic|token|apikey)[ \t]{1,9}"
        r"([\w.~+/=-]{6,})",
        ("authorization",),
        lambda value: _is_literal(value) and (len(value) > 14 or _is_more_than_a_word(value)),
    ),
    _Shape(
        "COOKIE",
        r"(?i)(?:\bcookie[\"']?:[ \t]{0,9}[\"']?| (?:-b|--cookie) [\"'])"
        r"([\w.-]{1,99}=[^\r\n'\"`]+)",
        ("cookie", " -b "),
        lambda cookies: any(_is_more_than_a_word(v) for v in re.findall(r"=([^;\s]+)", cookies)),
    ),
    # In a command: after a user's name or a one-letter flag, or piped to what asks for it.
    _Shape(
        "CREDENTIAL",
        r"(?:mysql\w{0,9}[^\n;|]{0,200}? -p(?!\d+[:\s])|sshpass -p ?"
        r"| (?:-[uU]|--(?:proxy-)?user)[ =][\"']?[\w.@\\-]{1,99}[:%]"
        r"(?!\d+\b))[\"']?([^\s\"'`]{3,})",
        ("mysql", "sshpass", " -u", "user"),
        lambda value: look_of(value) is not Look.CODE and value not in ("root", "GID", "gid"),
    ),
    _Shape(
        "CREDENTIAL",
        r"(?<!mkdir) -[pPawW] ?[\"']?(?:\w{1,30}:)?([^\s\"'`]{7,99}+)",
        (" -",),
        _is_made_up,
    ),
    _Shape(
        "CREDENTIAL",
        r"(?<![^\s\"'`:])([^\s\"'`:]{6,99}+)[\"'`]? (?:\|[^|\n]{0,80}?(?:sudo -k?S|passw|login)"
        r"|(?:is|as) (?:the|my|your|our|its) (?:\w{1,20} ){0,2}(?:password|token|secret|key)\b)",
        ("sudo -", "passw", "login", "token", "secret", "key"),
        lambda value: _is_more_than_a_word(value) and look_of(value) is not Look.UUID,
    ),
    # After a user's name: in a command, a sentence, a line of `.pgpass` or a call.
    _Shape(
        "CREDENTIAL",
        r"(?i)(?<![a-z])(?:(?:users?|username|account)\W{1,4}[\w.@-]{2,40}+|admin|root)"
        r"[\"'`]?(?: ?[/:] ?| )[\"'`]?([^\s\"'`/,;]{7,99}+)(?![/])",
        ("user", "account", "admin", "root"),
        lambda value: _is_made_up(value := value.rstrip(".")) and not value.islower(),
    ),
    _Shape("CREDENTIAL", r"(?<![\w/:.@-])\w{2,30}[/:]([^\s@/:]{7,60}+)@\w", ("@",), _is_made_up),
    _Shape(
        "CREDENTIAL",
        r":\d{4,5}:[\w*-]{1,60}:[a-z_][\w-]{0,60}:(\S{6,99})",
        (":",),
        _is_more_than_a_word,
    ),
    _Shape("CREDENTIAL", r"\w[\"'], ?[\"']([^\s\"']{7,99}+)[\"']\)", (")",), _is_made_up),
    # As the key of a call that signs or encrypts, and in place of an API's resource.
    _Shape(
        "CREDENTIAL",
        r"(?i)(?:sign|verify|hmac|crypt|cipher|jwt\.)\w{0,20}\([^()\n]{0,80}?"
        r"[\"']([^\s\"']{10,99}+)[\"']",
        ("sign", "verify", "hmac", "crypt", "cipher", "jwt"),
        _is_made_up,
    ),
    _Shape("API_KEY", r"://[\w.-]{1,99}/v\d/([0-9a-f]{32})(?![\w/.-])", ("/v",)),
    _Shape(
        "EMAIL",
        r"(?<![\w.+-])(?!git@)([\w.+-]{1,64}+@(?!\dx\.)(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24})"
        r"(?<!\.service)(?<!\.timer)(?<!\.socket)(?![\w-]|\.\w|:\S)",
        ("@",),
    ),
    _Shape(
        "CARD_NUMBER",
        r"(?<![\w.-])([3-6]\d{3}(?:(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{5}|\d{11,12}))(?![\w-])",
        confirm=_passes_luhn,
    ),
    # These two pass over a checksum that names its algorithm, and the end of a host's name.
    _Shape(
        "OPAQUE",
        rf"{_CHECKSUM}|(?<![\w+/-])(?!(?<=\.)[a-z]{{2,4}}/)([\w+/-]{{24,}}+={{0,2}})",
        confirm=_is_opaque,
    ),
    _Shape("OPAQUE", rf"{_CHECKSUM}|(?<![A-Za-z0-9])([A-Za-z0-9]{{24,}}+)", confirm=_is_opaque),
)


def shaped_secrets(text: str) -> Iterator[tuple[int, int, str]]:
    lowered = text.lower()
    for shape in _SHAPES:
        if any(hint in lowered for hint in shape.hints):
            for found in shape.pattern.finditer(text):
                if found[1] and shape.confirm(found[1]):
                    yield *found.span(1), shape.kind
