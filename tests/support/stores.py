"""Homes that are opened in the test's own process, which spares starting a backend."""

import asyncio
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from memorax.recall.memory_vectors import RECIPE
from memorax.settings.home import Home
from memorax.store.memory import FACT, Memory
from memorax.store.startup import open_store
from memorax.store.vectors import VectorStore

SAMPLES = Path(__file__).parent.parent / "samples/stores"


def home_of_format(version, root):
    """Give a home as the last commit with that format wrote it, and what it exported."""
    with zipfile.ZipFile(SAMPLES / f"format-{version}.zip") as archive:
        archive.extractall(root)
    home = Home(str(root))
    home.create()
    lines = (SAMPLES / f"format-{version}.jsonl").read_text("utf-8").splitlines()
    return home, [json.loads(line) for line in lines]


def commit_each(home, **texts):
    """Store facts by id, one commit each."""

    async def commit():
        library = await open_library(home)
        for name, text in texts.items():
            async with library.change("scope") as changed:
                now = datetime.now(UTC)
                changed[name] = Memory(scope="scope", id=name, kind=FACT, text=text, created_at=now)

    home.create()
    asyncio.run(commit())


def stored(home):
    """Give the text of every memory by id."""

    async def read():
        library = await open_library(home)
        shelves = [await library.shelf(scope) for scope in list(library.active)]
        return {name: memory.text for shelf in shelves for name, memory in shelf.items()}

    return asyncio.run(read())


def newest(home, kind):
    files = Path(home.store, "memories.lance").glob(f"*/*.{kind}")
    return max(files, key=lambda path: path.stat().st_mtime_ns)


async def open_library(home):
    return (await open_store(home, VectorStore(home.store, RECIPE)))[0]
