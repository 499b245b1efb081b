"""Whole processes and requests at 10,000 memories."""

import json
import subprocess
import time
import uuid

from benchmarks.rig import PROGRAM, read_lines
from tests.support.claude_session import ClaudeSession

RUNS = 100


def during_an_import(rig, folder, prompts):
    path = rig.user_home / "more.jsonl"
    salt = uuid.uuid4().hex[:6]
    lines = read_lines(rig.sets / "curl/memories.jsonl")
    path.write_text("".join(json.dumps({**m, "user": f"{m['user']} {salt}"}) + "\n" for m in lines))
    # In a copy of the home, so that the embedding that is cut short here stays behind.
    with rig.copy("importing") as copy:
        copy.call("search", folder, query="load the scope")
        with subprocess.Popen(
            [PROGRAM, "import", path], cwd=copy.folder(salt), env=copy.env
        ) as run:
            while not copy.call("list", copy.folder(salt))["total"]:
                time.sleep(0.05)
            copy.compare_prompt_hook("prompt hook during an import", folder, prompts)
            assert run.poll() is None
            run.kill()


def run(rig):
    folder = rig.loaded("curl")
    prompts = [case["query"] for case in rig.queries("curl")][:RUNS]
    rig.run("restart")
    rig.call("search", folder, query="load the scope")

    rig.compare_prompt_hook("prompt hook", folder, prompts)
    rig.compare_prompt_hook(
        "prompt hook as `memorax hook`", folder, prompts, [PROGRAM, "hook", "claude"]
    )
    log = "2026-03-01 12:00:00 INFO request served in 12 ms\n" * 21_000
    rig.compare_prompt_hook(
        "prompt hook, 1 MB prompt", folder, [f"{p}\n{log}" for p in prompts[:30]]
    )

    session, hook = ClaudeSession(rig, rig.folder(uuid.uuid4().hex)), rig.hook_command()

    def stop(prompt):
        seconds = rig.timed(hook, json.dumps(session.write_turn(prompt, "Done.")).encode())[0]
        rig.settle()
        return seconds

    def post(query):
        start = time.perf_counter()
        rig.call("search", folder, query=query)
        return time.perf_counter() - start

    def tool_hook(name, given):
        payload = ClaudeSession(rig, folder).payload(
            "PostToolUse", tool_name=name, tool_input=given
        )
        return rig.timed(hook, json.dumps(payload | {"tool_response": {}}).encode())[0]

    rig.compare("stop hook", stop, prompts)
    rig.compare("tool hook, a command", lambda p: tool_hook("Bash", {"command": p}), prompts)
    files = [{"file_path": str(folder / f"lib/file{n}.c")} for n in range(RUNS)]
    rig.compare("tool hook, a file", lambda given: tool_hook("Read", given), files)
    rig.compare(
        "memorax search", lambda q: rig.timed([PROGRAM, "search", "--", q], cwd=folder)[0], prompts
    )
    rig.compare("POST /v1/search", post, prompts)
    rig.report_memory("backend resident memory")
    during_an_import(rig, folder, prompts)
