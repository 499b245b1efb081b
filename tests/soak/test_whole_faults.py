"""The field faults that the default tests run in small, at their full size."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.product import eventually
from tests.support.writers import rows_by_text, write_in_parallel
from tests.test_hook import FACT, pile_up_hooks, prompt_payload, recalls


def test_f1_five_rounds_of_twenty_hooks(fresh):
    pile_up_hooks(fresh, rounds=5)


@pytest.mark.parametrize("state", ["absent", "never answers", "stranger's records"])
def test_f2_a_hundred_prompts_get_past_a_dead_backend(fresh, state):
    fresh.run("add", FACT)
    fresh.settle()
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger,
    ):
        if state == "never answers":
            fresh.backends()[0].suspend()
        else:
            fresh.kill()
        if state == "stranger's records":
            Path(fresh.home.port).write_text(str(listener.getsockname()[1]))
            Path(fresh.home.pid).write_text(str(stranger.pid))

        replies = [fresh.hook("claude", prompt_payload(fresh)) or {} for _ in range(100)]

        assert {key for reply in replies for key in reply} <= {
            "hookSpecificOutput",
            "systemMessage",
        }
        assert stranger.poll() is None
        stranger.kill()
    if state == "never answers":
        assert not any(replies)
        fresh.backends()[0].resume()
    eventually(lambda: recalls(fresh))


def test_f6_eight_writers_add_two_hundred_memories_each(fresh):
    fresh.run("start")

    texts = write_in_parallel(fresh, each=200)

    assert rows_by_text(fresh, "parallel") == dict.fromkeys(texts, 1)
    for text in texts:
        found = fresh.call("search", query=text.split()[-1])["results"]
        assert any(result["text"].endswith(text) for result in found), text
    fresh.run("doctor")
    fresh.run("stop")
    per_memory = sum(path.stat().st_size for path in fresh.files()) / len(texts)
    print(f"\n{per_memory / 1e3:.0f} kB on disk per memory")
    assert per_memory < 50_000
