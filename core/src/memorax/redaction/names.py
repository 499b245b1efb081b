"""Find the values that a name marks as secret: `DB_PASSWORD=…`, `--token …`, "the key is …".

The surer the name and the closer the value, the less telling the value itself has to look.
"""

import enum
import functools
import re
from collections.abc import Iterator

import attrs

from memorax.redaction.looks import Look, is_stand_in, look_of

_FOREIGN_PASSWORD = (
    "contraseña|mot de passe|hasło|lösenord|şifre|парол[ьяеи]|mật khẩu|密[码碼]|口令|パスワード"
    "|비밀번호"
)
_FOREIGN_SECRET = "密[钥鑰]|秘钥|令牌|トークン|토큰|токен|ключ|schlüssel|clé"
_HINTS = (
    "pass|pw|psk|secre|token|key|cred|auth|bearer|sig|salt|sess|sid|appid|login|kennw|senha"
    "|clave|wachtw"
)
_NAME = re.compile(
    rf"(?i)\[REDACTED:\w+\]|(?P<password>{_FOREIGN_PASSWORD}|securestring|identified "
    rf"(?:with \w+ )?by(?= ['\"]))"
    rf"|(?P<secret>{_FOREIGN_SECRET}|\b(?:log|sign) in\b)"
    rf"|(?a:(?<![\w-])(?:(?:api|access|secret|license|cache|public|primary) (?=key)|"
    rf"(?=[\w-]{{0,60}}?(?:{_HINTS})))[\w-]++)"
)
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD = re.compile(
    r"\w*(?:passw(?:or[dt]|d)|passphrase|passcode)|kennwort|senha|wachtwoord|pw|psk"
)
_TERSE_PASSWORD = re.compile(
    r"(?:ssh|store|key|require|db|bind|root)?pass|\w{0,5}pwd|(?:root|bind)pw"
)
_SECRET = re.compile(
    r"\w*(?:secret|token|apikey)|credentials?|creds|bearer|clave|login|auth|masterauth"
)
_KEY = re.compile(r"(?:access|app|auth)?key|signature|sig|salt|appid|\w*sess(?:ion)?(?:id)?|sid")
_OPENS_DOORS = re.compile(
    r"api|access|account|app|auth|secret|private|signing|encryption|master|license|subscription"
)
_OF_DATA = re.compile(
    r"cache|primary|foreign|idempotency|partition|sort|public|pub|row|object|page|next"
)
# After these, a name is no longer that of the secret itself.
_ABOUT = re.compile(
    r"id|name|file|path|dir|ur[il]|hash|type|ref|arn|header|field|endpoint|fingerprint"
)

_BARE = 120
_QUOTED = r"(?P<quote>\\?[\"'`])(?P<quoted>(?:(?!(?P=quote))[^\r\n]){1,2000}+)(?P=quote)"
_SIGN = re.compile(
    r"(?:\\?[\"'`]|\*\*)?\]?(?:\s{1,40}value(?=[:=])|</\w{1,20}>\s{0,40}<\w{1,20}(?=>)"
    r"| \{[^{}]{0,200}?\sdefault)?[ \t]{0,20}"
    r"(?::[ \t]?[\w&\[\]]{1,20} (?== ))?(?P<sign>:=|=>|={1,3}|:(?!:)|：|(?<=[\"']),|(?<=\w)>"
    r"|\((?=[\"']))(?:\*\* )?[ \t]{0,20}"
)
_VALUE = re.compile(rf"[bfr]?{_QUOTED}|(?P<bare>[!#-&(-_a-~]{{1,{_BARE}}}+)")
_REST = re.compile(r"[\w+/=.%-]*+")
_WORD = re.compile(
    r"\[REDACTED:\w+\]|(?P<quote>[\"'`])(?P<quoted>[!#-&(-_a-~]{1,2000}+)(?P=quote)"
    r"|(?P<bare>(?:\w+://[!#-&*-;=?-Z^_a-z~]*|[\w!#$%&*+./?@^~-]){1,2000}+={0,2}(?!\w)|\w++)"
    r"|(?P<end>\n|。)",
    re.ASCII,
)
_LEADS_TO_A_VALUE = re.compile(
    r"(?i)(?:[:：=是为は는은—]|\b(?:is|was|to|be|now|ist|lautet|es|est|é|è|er|är))[\s\"'`*]*\Z"
)
_NAMES_AN_ID = re.compile(
    r"(?i)commit|\bsha|hash|digest|checksum|finger|\b(?:uu)?id\b|\bsub\b|_id|\b(?:in|at"
    r"|since|from|by|of)\W*\Z"
)
_ANOTHER_NAME = re.compile(r"=[^=\s]")
_TYPE = re.compile(
    r"(?i)str(?:ing)?|text|bytes?|int|bool(?:ean)?|any|unknown|never|object|varchar|include"
    r"|omit|same-origin"
)
_REACH_WORDS, _REACH_CHARACTERS = 10, 160


class _Kind(enum.IntEnum):
    KEY = 1
    SECRET = 2
    PASSWORD = 3


@attrs.frozen
class _Name:
    kind: _Kind
    is_loose: bool = False
    """It may mean something else, as in "tests pass", so only an assignment counts."""
    takes_words: bool = False


@functools.lru_cache(maxsize=512)
def _read_name(name: str) -> _Name | None:
    parts = [part.lower() for part in _PART.findall(name)]
    for at, part in reversed(list(enumerate(parts))):
        before, after = parts[at - 1] if at else "", parts[at + 1 :]
        is_terse = bool(_TERSE_PASSWORD.fullmatch(part))
        if is_terse or _PASSWORD.fullmatch(part):
            kind = _Kind.PASSWORD
        elif _SECRET.fullmatch(part) or (part == "key" and _OPENS_DOORS.fullmatch(before)):
            kind = _Kind.SECRET
        elif _KEY.fullmatch(part):
            kind = _Kind.KEY
        else:
            continue
        is_session_id = "sess" in part and after == ["id"]
        if _OF_DATA.fullmatch(before) or (any(map(_ABOUT.fullmatch, after)) and not is_session_id):
            return None
        is_loose = bool(after) or name.lower() == "pass" or part in ("sig", "sid") or "sess" in part
        is_named_well = kind is _Kind.PASSWORD or part.endswith(("secret", "key"))
        takes_words = kind > _Kind.KEY and not after and before != "existing"
        return _Name(kind, is_loose, takes_words and (is_named_well or name.isupper()))
    return None


def named_secrets(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while found := _NAME.search(text, position):
        position = found.end()
        if found["password"] or found["secret"]:
            kind = _Kind.PASSWORD if found["password"] else _Kind.SECRET
            name: _Name | None = _Name(kind, takes_words=bool(found["password"]))
        else:
            name = None if found[0].startswith("[") else _read_name(found[0][-80:])
        if name and (span := _assigned(found, name)):
            yield span
            position = span[1]
        elif name and (not name.is_loose or found[0].startswith("-")):
            yield from _nearby(found, name)


def _assigned(found: re.Match[str], name: _Name) -> tuple[int, int] | None:
    """Give the value right after the name and its sign, if it is a secret."""
    text, spelled = found.string, found[0]
    match = _SIGN.match(text, found.end())
    sign, at = (match["sign"], match.end()) if match else (" ", found.end() + 1)
    if not match:
        is_flag = spelled.startswith("-") or spelled.lower().startswith("identified")
        is_declared = spelled.isupper() and text.startswith((" '", ' "'), found.end())
        if (
            not (is_flag or is_declared)
            or text[found.end() : at] != " "
            or text.startswith("-", at)
        ):
            return None
    if not (value := _VALUE.match(text, at)):
        return None
    is_quoted = bool(value["quoted"])
    start, end = value.span("quoted" if is_quoted else "bare")
    if not is_quoted:
        is_variable = spelled.isupper() and sign == "=" and at == found.end() + 1
        end = start + len(_without_surroundings(text[start:end], is_variable))
    secret = text[start:end]
    look = look_of(secret)
    if look is Look.UUID:
        is_secret = name.kind > _Kind.KEY or spelled.endswith("_KEY")
    elif look in (Look.RANDOM, Look.HEX):
        is_secret = True
    elif name.kind is _Kind.KEY or len(secret) < 3 or is_stand_in(secret):
        is_secret = look is Look.MADE_UP and spelled.isupper()
    elif look is Look.NUMBER:
        is_secret = len(secret) > (3 if name.takes_words else 7) and not name.is_loose
    elif look is Look.MADE_UP or (look is Look.MIXED and not _is_a_name(secret)):
        is_secret = look is Look.MADE_UP or name.takes_words or not name.is_loose
    elif not name.takes_words or sign in (",", "==", "===") or _is_a_getter(spelled, sign):
        is_secret = False
    elif _is_a_name(secret):
        is_secret = spelled.isupper() and secret.isalpha() and len(secret) > 8
    elif is_quoted:
        is_secret = not _is_a_label(secret)
    else:
        is_secret = look is Look.WORDS and _is_a_setting(found, sign, start, end)
    if is_secret and end - start == _BARE and (rest := _REST.match(text, end)):
        end = rest.end()
    return (start, end) if is_secret else None


def _without_surroundings(value: str, is_variable: bool) -> str:
    """A variable's value runs to the next blank. Any other may be followed by more syntax."""
    stop = r"\\n|&\w+=|;\w+=|;\Z" if is_variable else r"\\n|&[\w-]+=|[,;]|</"
    value = re.split(stop, value, maxsplit=1)[0]
    unopened = re.match(r"[^(\[{<]*?(?=[)\]}>])", value)
    if unopened and not is_variable:
        return unopened[0]
    return value if is_stand_in(value) else value.rstrip(".:")


def _is_a_name(value: str) -> bool:
    """Such as `db_pw`, `AccessToken` or `string`: a variable or a type, not its value."""
    is_long_word = value.isalpha() and value.islower() and len(value) > 12
    is_secrets_name = re.fullmatch(r"[A-Za-z_-]+\d?", value) and _read_name(value)
    return bool(_TYPE.fullmatch(value) or (is_secrets_name and not is_long_word))


def _is_a_getter(name: str, sign: str) -> bool:
    return sign == "(" and not name.lower().startswith(("set", "with"))


def _is_a_label(value: str) -> bool:
    return bool(re.match(r"[A-Z][a-z]+ [a-z]|\W|.*(?:\{|(?i:passw))", value)) or not value.isascii()


def _is_a_setting(found: re.Match[str], sign: str, start: int, end: int) -> bool:
    """Whether a bare word stands where a file or command has a value, and code has none."""
    text = found.string
    value, after = text[start:end], text[end : end + 80].partition("\n")[0]
    if sign in (" ", ">"):
        return (
            after.startswith("</")
            if sign == ">"
            else found[0].endswith("password") and len(value) > 7
        )
    if sign == "=" and start == found.end() + 1:
        return not after.startswith((",", ")"))
    before = text[max(found.start() - 400, 0) : found.start()]
    is_whole_line = re.fullmatch(r"\s*(?:#.*)?", after) and re.search(r"(?:\A|\n)[ \t-]*\Z", before)
    if not is_whole_line or len(value) < 6:
        return False
    if sign == "=":
        return bool(re.search(r"(?m)^\[[\w .-]+\]\r?$", before))
    return found[0].isupper() or not re.fullmatch(r"(?:[A-Z][a-z]+){2,}|.*_.*", value)


def _nearby(found: re.Match[str], name: _Name) -> Iterator[tuple[int, int]]:
    """Give what looks like a secret in the rest of the sentence, or command."""
    text = found.string
    words = _WORD.finditer(text, found.end(), found.end() + _REACH_CHARACTERS + 2000)
    for number, word in zip(range(_REACH_WORDS), words, strict=False):
        gap = text[found.end() : word.start()]
        if len(gap) > _REACH_CHARACTERS or (word["end"] and not gap.rstrip().endswith(":")):
            return
        if not (spelled := word["quoted"] or word["bare"]):
            continue
        if number > 1 and _ANOTHER_NAME.match(text, word.end()) and not word["quoted"]:
            return
        start = word.start("quoted" if word["quoted"] else "bare")
        value = spelled if word["quoted"] else spelled.rstrip(".?*")
        look = look_of(value)
        is_led_to = not number or bool(_LEADS_TO_A_VALUE.search(gap[-20:]))
        if look in (Look.HEX, Look.UUID):
            is_close = number < 3 or is_led_to
            is_telling = name.kind > _Kind.KEY or (look is Look.HEX and is_led_to)
            is_secret = is_close and is_telling and not _NAMES_AN_ID.search(gap)
        elif look is Look.MIXED:
            is_secret = name.kind is _Kind.PASSWORD and is_led_to and not _is_a_name(value)
        else:
            is_secret = look is Look.RANDOM or (look is Look.MADE_UP and name.kind > _Kind.KEY)
        if is_secret:
            yield start, start + len(value)
        elif (
            (later := _read_name(spelled[-80:])) and later.kind >= name.kind and not later.is_loose
        ):
            return  # that name takes over
        if word["bare"] and spelled.endswith((".", "?")):
            return
