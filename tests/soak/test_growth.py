"""SOAK_TURNS sets the length of the run. Every check is a ratio within that run.

Times are the backend's CPU time, which other work on the machine does not change.
"""

import os
import random
import re
import time
from pydoc_data.topics import topics

import attrs

from tests.support.claude_session import ClaudeSession

TURNS_PER_SESSION = 20
RECALLS = 200
WORDS = sorted(set(re.findall(r"\b[a-z]{3,}\b", " ".join(topics.values()))))


@attrs.frozen
class Figures:
    turns: int
    resident_mb: float
    open_files: int
    threads: int
    files: int
    disk_kb_per_memory: float
    turn_ms: float
    recall_ms: float


def sentence(chance, length):
    return " ".join(chance.choices(WORDS, k=length))


def store(product, chance, number, session):
    prompt = f"How does {sentence(chance, 12)} work?"
    session.context(prompt)
    product.relay("claude", session.write_turn(prompt, f"Step {number}: {sentence(chance, 40)}."))
    while any(name[0] != "." for name in os.listdir(product.home.inbox)):
        time.sleep(0.005)


def cpu_seconds(product):
    [backend] = product.backends()
    return sum(backend.cpu_times()[:2])


def measure(product, chance, turns, turn_seconds):
    product.settle()
    started = cpu_seconds(product)
    for _ in range(RECALLS):
        product.call("recall", prompt=f"How does {sentence(chance, 12)} work?")
    recall_seconds = (cpu_seconds(product) - started) / RECALLS
    [backend], files = product.backends(), product.files()
    return Figures(
        turns=turns,
        resident_mb=round(backend.memory_info().rss / 1e6),
        open_files=backend.num_fds(),
        threads=backend.num_threads(),
        files=len(files),
        disk_kb_per_memory=round(sum(f.stat().st_size for f in files if f.exists()) / turns / 1e3),
        turn_ms=round(1000 * turn_seconds, 1),
        recall_ms=round(1000 * recall_seconds, 1),
    )


def test_turns_stored_one_at_a_time_cost_no_more_than_their_share(fresh):
    quarter, chance, figures = int(os.environ.get("SOAK_TURNS", 20_000)) // 4, random.Random(1), []
    fresh.run("start")
    for done in range(0, 4 * quarter, quarter):
        started = cpu_seconds(fresh)
        for number in range(quarter):
            if number % TURNS_PER_SESSION == 0:
                session = ClaudeSession(fresh)
            store(fresh, chance, done + number, session)
        seconds = (cpu_seconds(fresh) - started) / quarter
        figures.append(measure(fresh, chance, done + quarter, seconds))
        print(f"\n{figures[-1]}", end="", flush=True)

    first, half, _, last = figures
    assert fresh.call("list")["total"] == last.turns
    assert last.open_files <= first.open_files + 8
    assert last.threads <= 2 * first.threads
    # A memory's text, postings and vectors stay in memory. The rest is the allocator's slack.
    assert last.resident_mb - half.resident_mb <= 0.02 * (last.turns - half.turns) + 60
    assert last.disk_kb_per_memory <= 1.25 * half.disk_kb_per_memory
    assert last.turn_ms <= 3 * first.turn_ms
    assert last.recall_ms <= 4 * first.recall_ms
