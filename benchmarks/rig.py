"""The product in a home of its own, with the benchmark sets in it."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

from memorax.lifecycle.control import end_backend
from tests.support.claude_session import ClaudeSession
from tests.support.product import Product

PROGRAM = Path(sys.executable).with_name("memorax")
REST_SECONDS = 4


def read_lines(path):
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def report(name, value):
    print(f"{name:62} {value}", flush=True)


class Rig(Product):
    def __init__(self, folder, sets):
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(folder)
        self.sets = sets
        self.env["HF_HUB_OFFLINE"] = "0"
        self.conversations = sorted(f"locomo/{path.name}" for path in sets.glob("locomo/*"))

    def __enter__(self):
        self.run("setup", "--yes", "--no-history", "--client", "claude")
        return self

    def __exit__(self, *_):
        self.run("stop")

    @property
    def backend(self):
        return self.backends()[0]

    def beside(self, name):
        folder = self.user_home.with_name(name)
        shutil.rmtree(folder, ignore_errors=True)
        return Rig(folder, self.sets)

    def copy(self, name):
        other = self.beside(name)
        self.run("stop")
        shutil.copytree(self.root, other.root)
        self.run("start")
        return other

    def folder(self, name):
        path = self.user_home / "projects" / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def loaded(self, name):
        """Give the folder whose scope holds a set, importing it if need be."""
        folder = self.folder(name)
        if not self.call("list", folder)["total"]:
            count, seconds = self.import_file(self.sets / name / "memories.jsonl", folder)
            report(f"import {name}: memories embedded per CPU second", f"{count / seconds:.0f}")
        return folder

    def import_file(self, path, folder):
        """Give the number of memories, and the CPU seconds of command and backend together."""

        def spent():
            return sum(self.backend.cpu_times()[:2]) + sum(psutil.Process().cpu_times()[2:4])

        before = spent()
        command = [PROGRAM, "import", path, "--json"]
        stored = json.loads(subprocess.check_output(command, cwd=folder, env=self.env))["stored"]
        return stored, spent() - before

    def queries(self, name):
        return read_lines(self.sets / name / "queries.jsonl")

    def hook_command(self):
        """The line that setup gave the client, as the client runs it."""
        settings = json.loads((self.user_home / ".claude/settings.json").read_text())
        return ["/bin/sh", "-c", settings["hooks"]["Stop"][0]["hooks"][0]["command"]]

    def prompt_payload(self, folder, prompt):
        payload = ClaudeSession(self, folder).payload("UserPromptSubmit", prompt=prompt)
        return json.dumps({**payload, "prompt_id": "1"}).encode()

    def timed(self, command, stdin=b"", cwd=None):
        """Give the seconds from start to exit, and the output."""
        start = time.perf_counter()
        done = subprocess.run(command, input=stdin, cwd=cwd, env=self.env, capture_output=True)
        seconds = time.perf_counter() - start
        assert done.returncode == 0, done.stderr
        return seconds, done.stdout

    def compare(self, name, measure, cases):
        """Report times as ratios to a bare Python start, measured in turn with them."""
        bare, times = [], []
        for case in cases:
            bare.append(self.timed([sys.executable, "-c", "pass"])[0])
            times.append(measure(case))
            time.sleep(0.03)  # for the backend's work after the reply, as between real prompts
        unit = sorted(bare)[len(bare) // 2]
        median, p95 = (sorted(times)[int(len(times) * share)] for share in (0.5, 0.95))
        ratios = f"{median / unit:.2f}x, p95 {p95 / unit:.2f}x"
        report(name, f"{ratios} ({median * 1000:.1f} ms against {unit * 1000:.1f}, n={len(times)})")

    def compare_prompt_hook(self, name, folder, prompts, command=None):
        replies = []

        def measure(prompt):
            seconds, reply = self.timed(command, self.prompt_payload(folder, prompt))
            replies.append(reply)
            return seconds

        command = command or self.hook_command()
        self.compare(name, measure, prompts)
        report("  of which recalled something", f"{sum(map(bool, replies))} of {len(replies)}")

    def compare_cold_prompt(self, name, folder, prompts):
        """After an idle exit, as overnight. The files are in the system's cache."""
        replies, command = [], self.hook_command()

        def measure(prompt):
            seconds, reply = self.timed(command, self.prompt_payload(folder, prompt))
            replies.append(reply)
            end_backend(self.home)
            return seconds

        time.sleep(REST_SECONDS)
        end_backend(self.home)
        self.compare(name, measure, prompts)
        report("  of which recalled something", f"{sum(map(bool, replies))} of {len(replies)}")
        self.run("start")

    def recalling(self, folder, prompts):
        return [
            prompt for prompt in prompts if self.call("recall", folder, prompt=prompt)["context"]
        ]

    def report_memory(self, name):
        time.sleep(REST_SECONDS)
        report(name, f"{self.backend.memory_info().rss / 1e6:.0f} MB")
