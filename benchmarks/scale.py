"""Growth from 10,000 to 100,000 memories in one scope.

Embedding costs the same for each memory and would take an hour here. So the memories are numbered
copies of the curl set, imported without the model and then given the vectors of their originals.
"""

import asyncio
import json
import os
import time
from pathlib import Path

from benchmarks.rig import read_lines, report
from memorax.recall.memory_vectors import RECIPE
from memorax.settings.codec import derive_id
from memorax.store.vectors import VectorStore
from tests.support.product import eventually

COPIES = 10


def copy_of(line, number):
    ids = {key: f"{line[key]}-{number}" for key in ("id", "session")}
    return {**line, **ids, "assistant": f"{line['assistant']} ({number})"}


async def lend_vectors(rig, big, scope, copies):
    source = VectorStore(rig.home.store, RECIPE)
    target = VectorStore(big.home.store, RECIPE)
    curl = rig.json("status", cwd=rig.folder("curl"))["scope"]["id"]
    vectors = {d: v async for batch in source.read(curl) for d, v in batch.items()}
    originals = {m["id"]: m for m in rig.export(cwd=rig.folder("curl"))}
    for number in copies:
        batch = {
            derive_id(m["user"], copy_of(m, number)["assistant"]): vectors[
                derive_id(m["user"], m["assistant"])
            ]
            for m in originals.values()
        }
        await target.write(scope, batch)


def grow(rig, big, copies):
    folder, path = big.folder("big"), big.user_home / "copies.jsonl"
    lines = read_lines(rig.sets / "curl/memories.jsonl")
    path.write_text("".join(json.dumps(copy_of(m, n)) + "\n" for n in copies for m in lines))
    big.run("stop")
    os.replace(big.home.model_pointer, hidden := f"{big.home.model_pointer}.hidden")
    big.run("start", env={"HF_HOME": str(big.user_home / "no model")})
    count, seconds = big.import_file(path, folder)
    status = big.json("status", cwd=folder)
    big.run("stop")
    os.replace(hidden, big.home.model_pointer)
    asyncio.run(lend_vectors(rig, big, status["scope"]["id"], copies))

    size = f"{status['memories']:,}"
    report(f"{size}: import without embedding, CPU ms a memory", f"{seconds / count * 1000:.2f}")
    start = time.perf_counter()
    big.run("search", "the first search", cwd=folder)
    report(f"{size}: first search without a snapshot", f"{time.perf_counter() - start:.1f} s")
    prompts = [case["query"] for case in rig.queries("curl")][:100]
    big.compare_prompt_hook(f"{size}: prompt hook", folder, prompts)
    big.report_memory(f"{size}: backend resident memory")
    eventually(lambda: list(Path(big.home.snapshots).glob("*.tail")))
    asked = big.recalling(folder, prompts)[:10]
    big.compare_cold_prompt(f"{size}: backend down, to a prompt's recall", folder, asked)
    disk = sum(file.stat().st_size for file in big.files())
    report(f"{size}: disk, kB a memory", f"{disk / status['memories'] / 1000:.2f}")


def run(rig):
    rig.loaded("curl")
    with rig.beside("scale") as big:
        grow(rig, big, range(1))
        grow(rig, big, range(1, COPIES))
