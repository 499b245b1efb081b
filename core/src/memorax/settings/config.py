"""The user's settings, from `config.toml` in the home."""

import enum
import functools
import re
import tomllib
from pathlib import Path
from typing import TypeVar

import attrs
import cattrs
from attrs import validators

from memorax.settings.codec import explain, make_strict
from memorax.settings.errors import MemoraxError
from memorax.settings.home import Home

_T = TypeVar("_T")


@attrs.frozen
class RecallConfig:
    enabled: bool = True
    """Recall at each prompt, and notes on files."""
    notice: bool = True
    """Show the user one line about what was recalled."""


@attrs.frozen
class LessonsConfig:
    enabled: bool = True
    """Learn and tell lessons."""


@attrs.frozen
class TraceConfig:
    enabled: bool = True
    """Keep a record of what each prompt was told."""
    text: bool = True
    """Keep in it the beginning of the prompt, and the injected text."""
    retention_days: int = attrs.field(default=7, validator=[validators.ge(1), validators.le(3650)])
    """How long the trace is kept."""


@attrs.frozen
class BackendConfig:
    idle_minutes: int = attrs.field(default=480, validator=validators.ge(1))
    """The backend exits after this long without a request."""


@attrs.frozen
class UpdateConfig:
    automatic: bool = False
    """Look for a new version once a day, and install it."""


@functools.lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """With RE2, whose time is linear: no pattern of the user's can hang the backend."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        compiled: re.Pattern[str] = re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(f"{pattern!r} is no RE2 regular expression ({error})") from error
    return compiled


@attrs.frozen
class RedactionConfig:
    patterns: tuple[str, ...] = ()
    """Regular expressions (RE2) for more secrets."""

    def __attrs_post_init__(self) -> None:
        for pattern in self.patterns:
            compile_pattern(pattern)


class Mode(enum.StrEnum):
    ON = "on"
    CAPTURE_ONLY = "capture-only"
    OFF = "off"


@attrs.frozen(kw_only=True)
class ProjectRule:
    path: str = ""
    remote: str = ""
    mode: Mode = Mode.ON
    clients: tuple[str, ...] | None = None
    sealed: bool = False

    def __attrs_post_init__(self) -> None:
        if not (self.path or self.remote):
            raise ValueError('a rule needs a "path" or a "remote"')
        if self.path and not Path(self.path).expanduser().is_absolute():
            raise ValueError('"path" must be absolute, or begin with ~')


@attrs.frozen
class Config:
    projects: tuple[ProjectRule, ...] = ()
    recall: RecallConfig = RecallConfig()
    lessons: LessonsConfig = LessonsConfig()
    redaction: RedactionConfig = RedactionConfig()
    trace: TraceConfig = TraceConfig()
    backend: BackendConfig = BackendConfig()
    update: UpdateConfig = UpdateConfig()
    extensions: dict[str, dict[str, object]] = attrs.field(factory=dict)


# A misspelt key must not pass for a setting that holds.
_converter = make_strict(cattrs.Converter(forbid_extra_keys=True))


def extension_settings(config: Config, plugin: str, kind: type[_T]) -> _T:
    try:
        return _converter.structure(config.extensions.get(plugin, {}), kind)
    except cattrs.BaseValidationError as error:
        raise MemoraxError(
            f"[extensions.{plugin}] in config.toml is not valid: {explain(error)}.",
            "see `memorax config list`.",
        ) from error


def load_config(home: Home) -> Config:
    """Cheap enough to call for every request, so a change needs no restart."""
    try:
        return parse_config(Path(home.config).read_bytes(), home.config)
    except FileNotFoundError:
        return Config()


@functools.lru_cache(maxsize=1)
def parse_config(data: bytes, path: str) -> Config:
    try:
        return _converter.structure(tomllib.loads(data.decode("utf-8-sig")), Config)
    except (ValueError, cattrs.BaseValidationError) as error:
        cause = str(error) if isinstance(error, ValueError) else explain(error)
        raise MemoraxError(
            f"{path} is not valid: {cause}.",
            "fix it; until then nothing is recalled, and finished turns wait in the inbox.",
        ) from error
