"""A user who installs MemoraX into a new environment."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo

ROOT = Path(__file__).parents[2]
PLUGINS = sorted(path.parent for path in ROOT.glob("plugins/*/pyproject.toml"))
EXTENSIONS = sorted(path.parent for path in ROOT.glob("extensions/*/pyproject.toml"))
CONSTRAINTS = ("--constraint", ROOT / "constraints.txt")


class User:
    def __init__(self, home):
        self.user_home = home
        self.cwd = Repo.create(home / "project").path
        self.venv = home / "venv"
        self.program = self.venv / "bin/memorax"
        cache = Path.home() / ".cache"
        caches = {"HF_HOME": "huggingface", "UV_CACHE_DIR": "uv", "PIP_CACHE_DIR": "pip"}
        self.env = {name: str(cache / folder) for name, folder in caches.items()}
        ours = (
            "MEMORAX_",
            "XDG_",
            "CLAUDE",
            "CODEX",
            "DSH_",
            "CODEBUDDY",
            "WORKBUDDY",
            "OPENCODE",
            "TRAE",
            "GEMINI",
            "COPILOT",
            "CURSOR",
            "VIRTUAL_ENV",
        )
        self.env |= {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.env["HOME"] = str(home)

    def run(self, *command, stdin=""):
        command = [str(part) for part in command]
        options = {"cwd": self.cwd, "env": self.env, "capture_output": True, "text": True}
        done = subprocess.run(command, input=stdin, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *requirements):
        self.run("uv", "venv", "--python", sys.executable, self.venv)
        self.run(
            "uv", "pip", "install", "--python", self.venv, "--compile", *CONSTRAINTS, *requirements
        )

    def clients(self):
        return [c["id"] for c in json.loads(self.run(self.program, "status", "--json"))["clients"]]

    def does_the_main_job(self):
        self.run(self.program, "setup", "--yes", "--client", "claude")
        settings = json.loads((self.user_home / ".claude/settings.json").read_text())
        assert (self.user_home / ".claude/skills/memorax/references/search.md").is_file()
        hook = ("sh", "-c", settings["hooks"]["Stop"][0]["hooks"][0]["command"])
        stop = ClaudeSession(self).write_turn("What is the staging queue called?", "It is heron.")
        self.run(*hook, stdin=json.dumps(stop))
        deadline = time.monotonic() + 30
        while json.loads(self.run(self.program, "status", "--json"))["pending"]:
            assert time.monotonic() < deadline
        later = ClaudeSession(self).payload("UserPromptSubmit", prompt="name of the staging queue?")
        return "It is heron." in self.run(*hook, stdin=json.dumps({**later, "prompt_id": "1"}))
