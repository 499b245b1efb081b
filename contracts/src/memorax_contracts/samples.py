"""The sample format, and the reader of a plugin's sample folders."""

from pathlib import Path

import attrs

from memorax import sdk
from memorax_contracts.breach import Breach
from memorax_contracts.home import Home

FORMAT_HINT = "follow the sample format in docs/contracts.md of MemoraX."


def _sorted_once(files: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(files)))


@attrs.frozen
class Stored:
    user: str
    assistant: str
    files: tuple[str, ...] = attrs.field(default=(), converter=_sorted_once)
    headless: bool = False


@attrs.frozen
class Unfinished:
    user: str
    files: tuple[str, ...] = attrs.field(default=(), converter=_sorted_once)


@attrs.frozen
class TurnStep:
    """A command with what came of it, or else an edited file."""

    command: str = ""
    output: str = ""
    exit_code: int | None = None
    edit: str = ""


@attrs.frozen
class Expected:
    about: str
    covers: tuple[str, ...]
    stored: tuple[Stored, ...]
    never_stored: tuple[str, ...]
    unfinished: tuple[Unfinished, ...] = ()
    plans: tuple[str, ...] = ()
    rewound: tuple[str, ...] = ()
    steps: tuple[TurnStep, ...] | None = None
    record: str | None = None
    record_lines: tuple[int, ...] | None = None


@attrs.frozen(kw_only=True)
class Sample:
    """One session, with `/home/dev` already replaced."""

    name: str
    expected: Expected
    payloads: tuple[bytes, ...]
    files: dict[Path, bytes]
    """By the place that each takes in the scratch home."""
    record: Path | None


def read_samples(folder: Path, home: Home) -> list[Sample]:
    sessions = sorted(path for path in folder.glob("[!._]*") if path.is_dir())
    if not sessions:
        raise Breach(
            f"{folder} holds no sample.",
            "add one folder per session, and make sure that your wheel includes them.",
        )
    return [_read_sample(session, home) for session in sessions]


def _read_sample(folder: Path, home: Home) -> Sample:
    files = {
        home.sample / path.relative_to(folder): home.localize(path.read_bytes())
        for path in folder.rglob("*")
        if path.is_file()
    }

    def invalid(cause: str) -> Breach:
        return Breach(f"{folder}: {cause}.", FORMAT_HINT)

    def take(name: str) -> bytes:
        if home.sample / name not in files:
            raise invalid(f"{name} is missing")
        return files.pop(home.sample / name)

    try:
        expected = sdk.parse_json(take("expected.json"), Expected)
    except sdk.Unreadable as error:
        raise invalid(f"expected.json: {error}") from error
    payloads = tuple(take("hooks.jsonl").splitlines())
    for number, payload in enumerate(payloads, 1):
        try:
            sdk.parse_json(payload, dict[str, object])
        except sdk.Unreadable as error:
            raise invalid(f"line {number} of hooks.jsonl is no JSON object ({error})") from error
    record = home.sample / expected.record if expected.record else None
    if record and record not in files:
        raise invalid(f'"record" names {expected.record}, which is missing')
    if (counts := expected.record_lines) and (not record or len(counts) != len(payloads)):
        raise invalid(f'"record_lines" needs a "record" and {len(payloads)} numbers')
    return Sample(
        name=folder.name, expected=expected, payloads=payloads, files=files, record=record
    )
