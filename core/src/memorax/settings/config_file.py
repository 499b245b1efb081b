"""Change `config.toml` without disturbing what the user wrote there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs
import tomlkit
from filelock import FileLock

from memorax.settings.config import Config, ProjectRule, load_config, parse_config
from memorax.settings.files import write_atomically
from memorax.settings.home import Home

_TEMPLATE = """\
# Settings of MemoraX. Changes need no restart. The values shown are the defaults.

[recall]
# enabled = true      # recall at each prompt
# notice = true       # show one line about what was recalled

[redaction]
# patterns = []       # regular expressions for more secrets, such as ['ACME-\\d{6}']

[trace]
# enabled = true      # keep a record of what each prompt was told
# text = true         # with the beginning of the prompt, and the injected text
# retention_days = 7

[backend]
# idle_minutes = 480  # the backend exits after this long without a request

[update]
# automatic = false   # look for a new version once a day, and install it

# Project rules follow as [[projects]]; see `memorax rules --help`.
"""


@contextmanager
def edited_config(home: Home) -> Iterator[tomlkit.TOMLDocument]:
    """Save the yielded document, if it is still valid."""
    home.create()
    path = Path(home.config).resolve()
    with FileLock(Path(home.run, "config.lock"), mode=0o600):
        load_config(home)
        document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else _TEMPLATE)
        yield document
        data = tomlkit.dumps(document).encode()
        parse_config(data, home.config)
        write_atomically(path, data)


def add_rule(home: Home, rule: ProjectRule) -> None:
    with edited_config(home) as document:
        if rule not in load_config(home).projects:
            fields = attrs.asdict(rule, filter=lambda field, value: value != field.default)
            document.setdefault("projects", tomlkit.aot()).append(fields)


def add_safeguards(home: Home, other: Config) -> None:
    """Take over project rules and redaction patterns. More of either only ever protects more."""
    for rule in other.projects:
        add_rule(home, rule)
    own = load_config(home).redaction.patterns
    if new := [pattern for pattern in other.redaction.patterns if pattern not in own]:
        with edited_config(home) as document:
            document.setdefault("redaction", tomlkit.table())["patterns"] = [*own, *new]


def remove_rules(home: Home, unwanted: Callable[[ProjectRule], bool]) -> None:
    with edited_config(home) as document:
        for index, rule in reversed(list(enumerate(load_config(home).projects))):
            if unwanted(rule):
                document["projects"].pop(index)
        if not document.get("projects", True):
            del document["projects"]
