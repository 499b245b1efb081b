"""The MCP server's start and size, and the backend's size after many projects."""

import subprocess
import time

import psutil

from benchmarks.rig import PROGRAM, read_lines, report
from memorax.api.imports import ImportRecordsRequest
from tests.support.claude_session import ClaudeSession
from tests.support.mcp_client import McpClient

PROJECTS, MEMORIES_EACH = 200, 10


def mcp_server(rig, folder):
    sizes = []

    def first_reply(_):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        start = time.perf_counter()
        with subprocess.Popen([PROGRAM, "mcp"], cwd=folder, env=rig.env, **pipes) as server:
            agent = McpClient(server)
            seconds = time.perf_counter() - start
            agent.request("tools/list")
            agent.call("search", query="how are cookies parsed?")
            sizes.append(psutil.Process(server.pid).memory_info().rss)
        return seconds

    rig.compare("`memorax mcp` to its first reply", first_reply, range(30))
    report("each MCP process, after a search", f"{max(sizes) / 1e6:.0f} MB")


def many_projects(rig):
    lines = read_lines(rig.sets / "curl/memories.jsonl")
    with rig.beside("projects") as other:
        for number in range(PROJECTS):
            folder, own = other.folder(str(number)), lines[number::PROJECTS][:MEMORIES_EACH]
            other.call(ImportRecordsRequest.operation(), folder, records=own)
            ClaudeSession(other, folder).ask(own[0]["user"])
            other.search(own[0]["user"], folder)
            if number + 1 in (1, PROJECTS):
                other.report_memory(f"backend after {number + 1} of {PROJECTS} projects")


def run(rig):
    folder = rig.loaded("curl")
    rig.call("search", folder, query="load the scope")
    mcp_server(rig, folder)
    many_projects(rig)
