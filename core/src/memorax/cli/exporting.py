import json
import os
import sys

import click

from memorax.cli.memories import without_unused_text
from memorax.connection.calls import call
from memorax.settings.home import Home

_PAGE = 200


@click.command()
@click.option("--all", "all_scopes", is_flag=True, help="Every project, not just this one.")
@click.pass_obj
def export(home: Home, all_scopes: bool) -> None:
    """Print memories as JSON Lines that `import` reads, oldest first."""
    keys = call(home, "catalog", {"cwd": os.getcwd(), "all_scopes": all_scopes})["keys"]
    # A file gets readable UTF-8; a terminal gets escapes, which cannot drive it.
    escaped = sys.stdout.isatty()
    for start in range(0, len(keys), _PAGE):
        for record in call(home, "fetch", {"keys": keys[start : start + _PAGE]})["records"]:
            line = json.dumps(without_unused_text(record), ensure_ascii=escaped)
            # Many readers split lines at these too.
            for separator in "\x85\u2028\u2029":
                line = line.replace(separator, f"\\u{ord(separator):04x}")
            sys.stdout.buffer.write(line.encode() + b"\n")
