"""SOAK_TURNS sets the length of the run. Every check is a ratio within that run."""

import os
import random
import re
import statistics
import time
from pydoc_data.topics import topics

import attrs

from tests.support.claude_session import ClaudeSession

TURNS_PER_SESSION = 20
WORDS = sorted(set(re.findall(r"\b[a-z]{3,}\b", " ".join(topics.values()))))


@attrs.frozen
class Figures:
    turns: int
    resident_mb: float
    open_files: int
    threads: int
    files: int
    disk_kb_per_memory: float
    store_ms: float
    recall_ms: float


def sentence(chance, length):
    return " ".join(chance.choices(WORDS, k=length))


def store(product, chance, number, session):
    prompt = f"How does {sentence(chance, 12)} work?"
    session.context(prompt)
    started = time.perf_counter()
    product.relay("claude", session.write_turn(prompt, f"Step {number}: {sentence(chance, 40)}."))
    while any(name[0] != "." for name in os.listdir(product.home.inbox)):
        time.sleep(0.002)
    return time.perf_counter() - started


def measure(product, chance, turns, store_seconds):
    product.settle()
    recall_seconds = []
    for _ in range(100):
        started = time.perf_counter()
        product.call("recall", prompt=f"How does {sentence(chance, 12)} work?")
        recall_seconds.append(time.perf_counter() - started)
    [backend], files = product.backends(), product.files()
    return Figures(
        turns=turns,
        resident_mb=round(backend.memory_info().rss / 1e6),
        open_files=backend.num_fds(),
        threads=backend.num_threads(),
        files=len(files),
        disk_kb_per_memory=round(sum(f.stat().st_size for f in files if f.exists()) / turns / 1e3),
        store_ms=round(1000 * statistics.median(store_seconds), 1),
        recall_ms=round(1000 * statistics.median(recall_seconds), 1),
    )


def test_turns_stored_one_at_a_time_cost_no_more_than_their_share(fresh):
    quarter, chance, figures = int(os.environ.get("SOAK_TURNS", 20_000)) // 4, random.Random(1), []
    fresh.run("start")
    for done in range(0, 4 * quarter, quarter):
        seconds = []
        for number in range(quarter):
            if number % TURNS_PER_SESSION == 0:
                session = ClaudeSession(fresh)
            seconds.append(store(fresh, chance, done + number, session))
        figures.append(measure(fresh, chance, done + quarter, seconds))
        print(f"\n{figures[-1]}", end="", flush=True)

    first, half, _, last = figures
    assert fresh.call("list")["total"] == last.turns
    assert last.open_files <= first.open_files + 8
    assert last.threads <= 2 * first.threads
    # A memory's text, postings and vectors stay in memory. The rest is the allocator's slack.
    assert last.resident_mb - half.resident_mb <= 0.02 * (last.turns - half.turns) + 60
    assert last.disk_kb_per_memory <= 1.25 * half.disk_kb_per_memory
    assert last.store_ms <= 3 * first.store_ms
    assert last.recall_ms <= 4 * first.recall_ms
