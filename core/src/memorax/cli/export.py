"""`memorax export`."""

import json
import sys

import click

from memorax.api.change_feed import CatalogRequest, FetchRequest
from memorax.api.records import Record
from memorax.connection.client import ask
from memorax.settings import codec
from memorax.settings.home import Home

_PAGE = 200


@click.command()
@click.option("--all", "all_scopes", is_flag=True, help="Every project, not just this one.")
@click.pass_obj
def export(home: Home, all_scopes: bool) -> None:
    """Print memories as JSON Lines that `import` reads, oldest first."""
    keys = ask(home, CatalogRequest(all_scopes=all_scopes)).keys
    # A file gets readable UTF-8; a terminal gets escapes, which cannot drive it.
    escaped = sys.stdout.isatty()
    for start in range(0, len(keys), _PAGE):
        for record in ask(home, FetchRequest(keys[start : start + _PAGE])).records:
            line = json.dumps(export_line(record), ensure_ascii=escaped)
            # Many readers split lines at these too.
            for separator in "\x85\u2028\u2029":
                line = line.replace(separator, f"\\u{ord(separator):04x}")
            sys.stdout.buffer.write(line.encode() + b"\n")


def export_line(record: Record) -> dict[str, object]:
    """A line has either "text", or "user" and "assistant", and mostly no "outcome"."""
    unused = ["text"] if record.user else ["user", "assistant"]
    unused += [] if record.outcome else ["outcome"]
    return {key: v for key, v in codec.converter.unstructure(record).items() if key not in unused}
