"""Read the connection from a MemoraX Code `config.toml`."""

import os
import tomllib
from pathlib import Path

import attrs

from memorax import sdk
from memorax.builtin.hosted.accounts import ENDPOINT, LANGUAGES

_FORMER_ENDPOINT = "https://platform.memorax.net"


@attrs.frozen
class _Service:
    endpoint: str = ""
    user_id: str = ""
    api_key: str = attrs.field(default="", repr=False)


@attrs.frozen
class _Writeback:
    enabled: bool = False
    buffer_max_turns: int = 8


@attrs.frozen
class _Add:
    output_language: str = "zh"


@attrs.frozen
class _Memory:
    writeback: _Writeback = _Writeback()
    add: _Add = _Add()


@attrs.frozen
class _Config:
    memorax: _Service
    memory: _Memory = _Memory()


@attrs.frozen(kw_only=True)
class Preset:
    """What holds where no option is given."""

    endpoint: str = ENDPOINT
    user: str = ""
    key: str = attrs.field(default="", repr=False)
    language: str = "en"
    sends: bool = True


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
    service, writeback = config.memorax, config.memory.writeback
    if (language := config.memory.add.output_language.strip().lower()) not in LANGUAGES:
        raise sdk.Refusal(f"output_language in {path} is neither en nor zh.", "correct it.")
    endpoint = service.endpoint.strip().rstrip("/")
    return Preset(
        endpoint=ENDPOINT if endpoint in ("", _FORMER_ENDPOINT) else endpoint,
        user=service.user_id,
        key=service.api_key,
        language=language,
        sends=writeback.enabled and writeback.buffer_max_turns != -1,
    )
