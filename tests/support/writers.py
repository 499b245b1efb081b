"""Writers that use every way in at once, and the kills that they have to outlast."""

import contextlib
import json
import random
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import lancedb
import psutil

from memorax.store import rows
from tests.support.claude_session import ClaudeSession
from tests.support.mcp_client import mcp

LESSON_WRITER = 9

# A writer takes a text, and says whether MemoraX acknowledged it.


def transcript_hooks(product):
    session = ClaudeSession(product)

    def write(text):
        session.turn(f"about {text}", text)
        return True

    return write


def pair_payloads(product, session, prompt, answer):
    """A turn of a client whose hooks are its only record."""
    about = {"session_id": session, "cwd": str(product.cwd), "workspace_roots": [str(product.cwd)]}
    stop = {"last_assistant_message": answer, "text_content": answer, "loop_count": 0}
    return [
        {**about, "hook_event_name": "UserPromptSubmit", "prompt": prompt},
        {**about, "hook_event_name": "Stop", "stop_hook_active": False, **stop},
    ]


def paired_hooks(product):
    session = str(uuid.uuid4())

    def write(text):
        for payload in pair_payloads(product, session, f"about {text}", text):
            product.hook("trae", payload)
        return True

    return write


def remember_line(product):
    session = ClaudeSession(product)

    def write(text):
        session.prompt_id = str(uuid.uuid4())
        session.fire("UserPromptSubmit", prompt=f"remember: {text}")
        return True

    return write


def _tool_for(text):
    """Errors that differ only in a word with digits would be one lesson."""
    return text.split()[-1].translate(str.maketrans("0123456789", "abcdefghij"))


def lesson_turn(product):
    session = ClaudeSession(product)

    def write(text):
        tool = _tool_for(text)
        session.write_prompt(f"about {text}")
        missing = f"Exit code 127\nzsh: command not found: {tool}"
        session.write_call("Bash", {"command": f"{tool} -e unit"}, missing, is_error=True)
        session.write_call("Bash", {"command": f"uvx {tool} -e unit"}, "3 passed")
        session.append(session.answer_line(text))
        session.fire("Stop", last_assistant_message=text)
        return True

    return write


def _succeeds(process):
    error = process.communicate(timeout=180)[1].decode()
    assert process.returncode == 0 or error.startswith("error: the backend "), error
    return process.returncode == 0


def add_command(product):
    return lambda text: _succeeds(product.spawn("add", text))


def import_command(product):
    path = product.user_home / f"{uuid.uuid4()}.jsonl"

    def write(text):
        path.write_text(json.dumps({"text": text}))
        return _succeeds(product.spawn("import", path))

    return write


def save_tool(agent):
    def write(text):
        return not agent.request("tools/call", name="save", arguments={"text": text}).get("isError")

    return write


@contextlib.contextmanager
def eight_writers(product, *more):
    with mcp(product) as first, mcp(product) as second:
        kinds = [transcript_hooks] * 2 + [paired_hooks] * 2 + [add_command, import_command]
        eight = [*(kind(product) for kind in kinds), save_tool(first), save_tool(second)]
        yield eight + [kind(product) for kind in more]


def rows_by_text(product, prefix):
    """Counted in the table itself, since the backend would show two rows of one id as one."""
    product.settle()
    table = lancedb.connect(product.home.store).open_table(rows.TABLE).to_arrow()
    return Counter(text for text in table["text"].to_pylist() if text.startswith(prefix))


def write_in_parallel(product, each):
    """Give the texts that were written, every one of them acknowledged."""
    texts = [[f"parallel note w{writer}n{n}" for n in range(each)] for writer in range(8)]
    with eight_writers(product) as writers, ThreadPoolExecutor(8) as pool:
        assert all(pool.map(lambda write, own: all(map(write, own)), writers, texts))
    return [text for own in texts for text in own]


def _kill_after(product, seconds):
    time.sleep(seconds)
    for backend in product.backends():
        with contextlib.suppress(psutil.NoSuchProcess):
            backend.kill()


def write_through_kills(product, rounds, seed, most):
    """Give whether each text was acknowledged. A writer sends up to `most` in a round.

    Each round kills the backend at work. Every fifth round also kills the next while it starts.
    """
    chance, acknowledged = random.Random(seed), {}

    def send(write, plan):
        for pause, text in plan:
            time.sleep(pause)
            acknowledged[text] = write(text)

    def plan(number, writer):
        count = chance.randint(1, most)
        return [(chance.uniform(0, 0.4), f"note r{number}w{writer}n{n}") for n in range(count)]

    every_writer = eight_writers(product, remember_line, lesson_turn)
    with every_writer as writers, ThreadPoolExecutor(len(writers)) as pool:
        for number in range(rounds):
            product.run("start")
            sending = [pool.submit(send, write, plan(number, n)) for n, write in enumerate(writers)]
            _kill_after(product, chance.uniform(0.1, 0.3 * most + 0.3))
            if number % 5 == 1:
                with product.spawn("start") as starting:
                    _kill_after(product, chance.uniform(0.2, 4))
                    starting.communicate()
            for future in sending:
                future.result()
    product.run("start")
    return acknowledged


def assert_none_lost_or_doubled(product, acknowledged):
    stored = rows_by_text(product, "note r")
    assert [text for text, said_yes in acknowledged.items() if said_yes and not stored[text]] == []
    assert [text for text, count in stored.items() if count > 1] == []
    lessons = [
        each["text"] for each in product.call("list", kinds=["lesson"], limit=9999)["results"]
    ]
    tools = [_tool_for(text) for text in acknowledged if f"w{LESSON_WRITER}n" in text]
    assert [tool for tool in tools if sum(f"uvx {tool} " in each for each in lessons) != 1] == []
    turns = [text.split("\n\n") for text in product.texts() if text.startswith("about ")]
    assert turns
    assert [turn for turn in turns if turn[0] != f"about {turn[1]}"] == []
