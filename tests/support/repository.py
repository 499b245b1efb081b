"""Real git repositories."""

import os
import subprocess

_ENV = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_SYSTEM": os.devnull,
    **{f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
}


class Repo:
    def __init__(self, path):
        self.path = path

    @classmethod
    def create(cls, path, remote=None):
        path.mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "--initial-branch=main")
        repo.commit("Begin", {"README.md": "A project.\n"})
        if remote:
            repo.git("remote", "add", "origin", remote)
        return repo

    def git(self, *args):
        command = ["git", *map(str, args)]
        done = subprocess.run(command, cwd=self.path, env=_ENV, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(content)

    def commit(self, message, files=None):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def add_worktree(self, name):
        path = self.path.with_name(f"{self.path.name}-{name}")
        self.git("worktree", "add", "-b", name, path)
        return path

    def clone(self, path):
        self.git("clone", self.path, path)
        return Repo(path)
