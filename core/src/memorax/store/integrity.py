"""Read every table whole, changing nothing. `doctor` runs this as a process of its own."""

import json
import sys
from pathlib import Path

import lancedb

from memorax.settings.home import Home
from memorax.store.salvage import UNREADABLE


def _damage(path: Path) -> str:
    try:
        for batch in lancedb.connect(path.parent).open_table(path.stem).search().to_batches():
            batch.validate(full=True)
    except UNREADABLE as error:
        return type(error).__name__
    return ""


def damaged_tables(home: Home) -> list[str]:
    tables = (*Path(home.store).glob("*.lance"), *Path(home.trace).glob("*.lance"))
    # Twice, since a running backend may have cleaned up the version that was being read.
    return sorted(path.stem for path in tables if _damage(path) and _damage(path))


if __name__ == "__main__":
    print(json.dumps(damaged_tables(Home(sys.argv[1]))))
