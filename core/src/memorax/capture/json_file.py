"""Read a file that holds one JSON value."""

import json
from pathlib import Path

from memorax.settings.errors import MemoraxError

_MAX_BYTES = 256 << 20


def read_json(path: Path) -> object:
    def refusal(cause: str, hint: str) -> MemoraxError:
        return MemoraxError(f"{path} {cause}. Nothing was imported.", hint)

    if path.stat().st_size > _MAX_BYTES:
        raise refusal(f"is over {_MAX_BYTES >> 20} MiB", "split it.")
    try:
        return json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        cause = f"is not valid JSON (line {error.lineno}: {error.msg})"
        raise refusal(cause, "fix that line, or save it again with `json.dump`.") from error
    except (ValueError, RecursionError) as error:
        raise refusal("is not JSON text", "save it as JSON, in UTF-8.") from error
