"""MemoraX as a user runs it, in a home of its own."""

import json
import os
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import lancedb
import psutil

from memorax.connection.calls import call
from memorax.connection.wire import backend_port
from memorax.hook.relay import relay
from memorax.settings.home import Home

MODEL_CACHE = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.03)
    return result


class Product:
    def __init__(self, user_home):
        self.user_home = user_home
        self.root = user_home / "memorax home"
        self.home = Home(str(self.root))
        self.cwd = user_home
        self.env = {
            "HOME": str(user_home),
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "MEMORAX_HOME": str(self.root),
            "HF_HOME": MODEL_CACHE,
            "HF_HUB_OFFLINE": "1",
        }

    def spawn(self, *args, cwd=None, env=None):
        return subprocess.Popen(
            [sys.executable, "-m", "memorax", *map(str, args)],
            cwd=cwd or self.cwd,
            env=self.env | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def run(self, *args, stdin=b"", status=0, **where):
        process = self.spawn(*args, **where)
        out, err = (stream.decode() for stream in process.communicate(stdin, timeout=180))
        assert process.returncode == status, out + err
        assert "Traceback" not in err
        return subprocess.CompletedProcess(args, status, out, err)

    def run_typing(self, keys, *args):
        """Run with a terminal as standard input, and give the output."""
        keyboard, terminal = os.openpty()
        with open(keyboard, "wb", buffering=0) as keyboard, open(terminal, "rb") as terminal:
            keyboard.write(keys)
            command = [sys.executable, "-m", "memorax", *args]
            return subprocess.check_output(
                command, stdin=terminal, env=self.env, timeout=180
            ).decode()

    def json(self, *args, **where):
        return json.loads(self.run(*args, "--json", **where).stdout)

    def call(self, operation, cwd=None, **request):
        """Ask the running backend directly, which spares a process."""
        assert backend_port(self.home)
        return call(self.home, operation, {"cwd": str(cwd or self.cwd), **request})

    def hook(self, client, payload, **where):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        out = self.run("hook", client, stdin=data, **where).stdout
        return json.loads(out) if out else None

    def relay(self, client, payload):
        """Do what the hook process does, which spares starting one."""
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        reply = relay(self.home, backend_port(self.home), client, data, timeout=30)
        assert reply is not None
        return json.loads(reply) if reply else None

    def add(self, text, cwd=None, **request):
        return self.call("add", cwd, text=text, **request)["id"]

    def search(self, query, cwd=None, **request):
        self.settle()
        return self.call("search", cwd, query=query, **request)["results"]

    def texts(self, cwd=None):
        """All active memories of a scope, oldest first."""
        self.settle()
        return [memory["text"] for memory in self.call("list", cwd, limit=9999)["results"]][::-1]

    def export(self, *args, cwd=None):
        self.settle()
        lines = self.run("export", *args, cwd=cwd).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def import_lines(self, lines, *args, cwd=None):
        path = self.user_home / "import.jsonl"
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return self.json("import", path, *args, cwd=cwd)

    def settle(self):
        def nothing_pending():
            if not backend_port(self.home):
                return False
            counts = self.call("counts", self.user_home)
            return counts["inbox"] + counts["missing_vectors"] == 0

        eventually(nothing_pending)

    def configure(self, text):
        self.home.create()
        Path(self.home.config).write_text(text)

    def backends(self):
        return [
            process
            for process in psutil.process_iter(["cmdline"])
            if (process.info["cmdline"] or [])[-2:] == ["memorax.server", str(self.root)]
        ]

    def kill(self):
        for process in self.backends():
            process.kill()
        # A dying process loses its name before it lets go of its lock.
        eventually(lambda: not (self.backends() or backend_port(self.home)))

    def everything_written(self):
        """The home's files as text. Tables are decoded, since compression can hide a string."""
        parts = [path.read_bytes().decode("latin-1") for path in self.files()]
        for folder in (self.home.store, self.home.trace):
            database = lancedb.connect(folder)
            for name in database.list_tables().tables:
                table = database.open_table(name)
                for version in table.list_versions():
                    table.checkout(version["version"])
                    parts.append(str(table.to_arrow().to_pylist()))
        return "\n".join(parts)

    def files(self):
        return [path for path in self.root.rglob("*") if path.is_file()]
