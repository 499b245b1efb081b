"""Read the connection and the opt-outs from MemoraX Code's `config.toml` and environment."""

import os
import re
import tomllib
from pathlib import Path

import attrs

from memorax import sdk
from memorax.builtin.hosted.accounts import ENDPOINT, LANGUAGES
from memorax.builtin.hosted.uploads import MAX_MESSAGE_CHARS, Uploads

_FORMER_ENDPOINT = "https://platform.memorax.net"
_PREFIX = "MEMORAX_CODE_"
_KILL_SWITCH = f"{_PREFIX}MEMORAX_WRITEBACK_ENABLED"
_BOOLEANS = {
    **dict.fromkeys(("true", "1", "yes", "on"), True),
    **dict.fromkeys(("false", "0", "no", "off"), False),
}
_MAX_FACT_CHARS = 2000


@attrs.frozen
class _Service:
    endpoint: str = ""
    user_id: str = ""
    api_key: str = attrs.field(default="", repr=False)


@attrs.frozen
class _Writeback:
    enabled: bool = False
    buffer_max_turns: int = 8
    max_message_chars: int = MAX_MESSAGE_CHARS


@attrs.frozen
class _Cli:
    add_enabled: bool = True
    max_memory_chars: int = _MAX_FACT_CHARS


@attrs.frozen
class _Add:
    output_language: str = "zh"


@attrs.frozen
class _Memory:
    writeback: _Writeback = _Writeback()
    add: _Add = _Add()
    cli: _Cli = _Cli()


@attrs.frozen
class _Config:
    memorax: _Service = _Service()
    memory: _Memory = _Memory()
    clients: dict[str, bool] | None = None


@attrs.frozen(kw_only=True)
class Preset:
    """What holds where no option is given."""

    endpoint: str = ENDPOINT
    user: str = ""
    key: str = attrs.field(default="", repr=False)
    language: str = "en"
    uploads: Uploads = attrs.field(factory=Uploads)
    opt_outs: tuple[str, ...] = ()
    """What each keeps here, and the setting that it comes from."""

    @property
    def sends(self) -> bool:
        return self.uploads.turns or self.uploads.facts


def usual_path() -> Path:
    return Path(os.environ.get("MEMORAX_CODE_HOME") or "~/.memorax-code", "config.toml")


def read(path: Path) -> Preset:
    path = path.expanduser()
    if path.is_dir():
        path /= "config.toml"
    try:
        config = sdk.structure(tomllib.loads(path.read_text("utf-8-sig")), _Config)
    except FileNotFoundError:
        raise sdk.Refusal(f"there is no {path}.", "name the file after the option.") from None
    except UnicodeDecodeError:
        raise sdk.Refusal(f"{path} is not UTF-8 text.", "save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, sdk.Unreadable) as error:
        raise sdk.Refusal(
            f"{path} is not a MemoraX Code configuration: {error}.",
            "correct it, or connect with --user instead.",
        ) from None
    service = config.memorax
    language = (_variable("MEMORY_OUTPUT_LANGUAGE") or config.memory.add.output_language).strip()
    if language.lower() not in LANGUAGES:
        raise sdk.Refusal(
            f"output_language in {path}, or {_PREFIX}MEMORY_OUTPUT_LANGUAGE, is neither en nor zh.",
            "correct it.",
        )
    endpoint = (_variable("MEMORAX_ENDPOINT") or service.endpoint).strip().rstrip("/")
    uploads, opt_outs = _uploads(config)
    return Preset(
        endpoint=ENDPOINT if endpoint in ("", _FORMER_ENDPOINT) else endpoint,
        user=_variable("MEMORAX_USER_ID") or service.user_id,
        key=_variable("MEMORAX_API_KEY") or service.api_key,
        language=language.lower(),
        uploads=uploads,
        opt_outs=tuple(opt_outs),
    )


def _uploads(config: _Config) -> tuple[Uploads, list[str]]:
    writeback, cli = config.memory.writeback, config.memory.cli
    stop = _why_nothing_is_sent(writeback)
    adds, adds_source = _switch("cli", "add_enabled", cli.add_enabled)
    message, message_source = _limit(
        "writeback", "max_message_chars", writeback.max_message_chars, MAX_MESSAGE_CHARS
    )
    fact, fact_source = _limit("cli", "max_memory_chars", cli.max_memory_chars, _MAX_FACT_CHARS)
    clients = None
    if config.clients is not None:
        clients = tuple(sorted(client for client, is_on in config.clients.items() if is_on))
    others = f"clients other than {', '.join(clients)}" if clients else "any client"
    applies = {
        f"no turns or facts ({stop})": bool(stop),
        f"no facts ({adds_source})": not adds,
        f"no turns or facts from {others} ([clients])": clients is not None,
        f"messages cut at {message:,} characters ({message_source})": message < MAX_MESSAGE_CHARS,
        f"no facts over {fact:,} characters ({fact_source})": adds and not stop,
    }
    uploads = Uploads(
        turns=not stop,
        facts=adds and not stop,
        clients=clients,
        max_message_chars=min(message, MAX_MESSAGE_CHARS),
        max_fact_chars=fact,
    )
    return uploads, [opt_out for opt_out, holds in applies.items() if holds]


def _why_nothing_is_sent(writeback: _Writeback) -> str:
    if os.environ.get(_KILL_SWITCH) == "false":  # the one spelling that this variable knew
        return _KILL_SWITCH
    is_on, source = _switch("writeback", "enabled", writeback.enabled)
    if not is_on:
        return source
    # Unlike the others, this variable hid the file's value even when it made no sense.
    name = _name("writeback", "buffer_max_turns")
    if os.environ.get(name, str(writeback.buffer_max_turns)).strip() != "-1":
        return ""
    return name if name in os.environ else "[memory.writeback] buffer_max_turns"


def _switch(table: str, key: str, in_file: bool) -> tuple[bool, str]:
    """Give the value, and where it comes from."""
    name = _name(table, key)
    if (word := os.environ.get(name, "").strip().lower()) in _BOOLEANS:
        return _BOOLEANS[word], name
    return in_file, f"[memory.{table}] {key}"


def _limit(table: str, key: str, in_file: int, default: int) -> tuple[int, str]:
    """Give the value, and where it comes from."""
    name = _name(table, key)
    if number := re.fullmatch(r"(?a)\s*\+?0*([1-9]\d{0,14})(\.\d*)?\s*", os.environ.get(name, "")):
        return int(number[1]), name
    return in_file if in_file > 0 else default, f"[memory.{table}] {key}"


def _name(table: str, key: str) -> str:
    return f"{_PREFIX}MEMORY_{table}_{key}".upper()


def _variable(name: str) -> str:
    return os.environ.get(_PREFIX + name, "").strip()
