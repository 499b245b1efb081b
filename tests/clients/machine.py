"""A developer's machine in a scratch folder: a home, a repository and a clean environment."""

import json
import os
import subprocess
import time
from pathlib import Path

from huggingface_hub.constants import HF_HOME, HF_HUB_CACHE

_PATIENCE_SECONDS = 120


class Machine:
    def __init__(self, home: Path) -> None:
        self.project = home / "project"
        self.project.mkdir(parents=True)
        self.environment = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HF_HOME": HF_HOME,
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "HF_HUB_OFFLINE": "1",
        }
        self.run(["git", "init"])

    def run(self, command: list[str], **variables: str) -> str:
        """Run a command in the repository and give its output. It must succeed."""
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=_PATIENCE_SECONDS,
        )
        assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def wait_until_stored(self) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while json.loads(self.run(["memorax", "status", "--json"]))["pending"]:
            assert time.monotonic() < deadline, f"work is still pending:\n{self.trace()}"
            time.sleep(0.2)

    def trace(self) -> str:
        return self.run(["memorax", "trace"])
