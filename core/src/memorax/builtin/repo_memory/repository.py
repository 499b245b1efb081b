"""Read one commit's files and history from git. Nothing here writes."""

from collections.abc import Iterator
from pathlib import Path

import attrs

from memorax import sdk

_MAX_FILE_BYTES = 500_000
# No path starts with a slash, so one marks where a commit begins.
_HEADER = "%x00".join(["/%H", "%h", "%P", "%an", "%aI", "%cI", "%s", "%b"])
_PLAIN_LOG = ("-z", "--no-renames", "--no-show-signature", "--no-color", "--encoding=UTF-8")


@attrs.frozen(kw_only=True)
class Commit:
    sha: str
    short_sha: str
    parents: list[str]
    author: str
    authored_at: str
    committed_at: str
    title: str
    body: str
    files: list[str]
    changed_files: int
    additions: int
    deletions: int


@attrs.frozen
class File:
    blob: str
    size: int
    is_executable: bool


@attrs.frozen
class Repository:
    root: Path
    head: str
    """The commit that is described."""
    branch: str
    is_shallow: bool

    @classmethod
    def open(cls, folder: Path, ref: str = "HEAD") -> "Repository":
        root = Path(_run(folder, "rev-parse", "--show-toplevel"))
        head = commit_id(root, ref)
        if not head and ref == "HEAD":
            raise sdk.Refusal(f"{root} has no commits yet.", "commit something first.")
        if not head:
            raise sdk.Refusal(f"{ref!r} names no commit.", "give a branch, a tag or a commit id.")
        branch = _run(root, "branch", "--show-current") if ref == "HEAD" else ""
        return cls(root, head, branch, _run(root, "rev-parse", "--is-shallow-repository") == "true")

    def resolve(self, ref: str) -> str:
        """Give the commit's full id, or nothing if this clone lacks it."""
        return commit_id(self.root, ref)

    def contains(self, ref: str) -> bool:
        sha = self.resolve(ref)
        return bool(sha) and not _run(self.root, "rev-list", "-1", sha, f"^{self.head}", "--")

    def count(self, since: str = "") -> int:
        return int(_run(self.root, "rev-list", "--count", self._range(since), "--"))

    def messages(self, since: str) -> str:
        return self._log("--format=%B", self._range(since)).replace("\0", "\n")

    def commits(self, limit: int, since: str = "", tip: str = "") -> list[Commit]:
        options = ("--numstat", "--diff-merges=first-parent", "--no-textconv", f"-{limit}")
        commits = []
        for header, entries in self._records(*options, tip or self._range(since)):
            sha, short_sha, parents, author, authored_at, committed_at, title, body = header
            stats = [entry.split("\t", 2) for entry in entries]
            commits.append(
                Commit(
                    sha=sha,
                    short_sha=short_sha,
                    parents=parents.split(),
                    author=author,
                    authored_at=authored_at,
                    committed_at=committed_at,
                    title=title,
                    body=body.strip(),
                    files=[path for _, _, path in stats],
                    changed_files=len(stats),
                    additions=sum(int(added) for added, _, _ in stats if added.isdigit()),
                    deletions=sum(int(gone) for _, gone, _ in stats if gone.isdigit()),
                )
            )
        return commits

    def changes(self, limit: int) -> list[list[str]]:
        """Give the files of each recent commit. Unlike `commits`, this opens no file."""
        records = self._records("--name-only", "--no-merges", f"-{limit}", self.head)
        return [files for _, files in records]

    def files(self) -> dict[str, File]:
        """Give the plain files: no links and no submodules."""
        files = {}
        for entry in filter(None, _run(self.root, "ls-tree", "-rlz", self.head).split("\0")):
            about, path = entry.split("\t", 1)
            mode, _, blob, size = about.split()
            if mode.startswith("100") and size.isdigit():
                files[path] = File(blob, int(size), mode == "100755")
        return files

    def text(self, file: File) -> str:
        if file.size > _MAX_FILE_BYTES:
            return ""
        text = _run(self.root, "cat-file", "blob", file.blob)
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    def tracked(self, folder: str) -> set[str]:
        return set(_run(self.root, "ls-files", "-z", "--", folder).split("\0"))

    def working_tree_state(self) -> str:
        changed = _run(self.root, "status", "--porcelain")
        return "dirty" if changed else "clean"

    def remote_urls(self) -> list[str]:
        names = sorted(_run(self.root, "remote").split(), key=lambda name: name != "origin")
        return [_run(self.root, "remote", "get-url", "--", name) for name in names]

    def _range(self, since: str) -> str:
        return f"{since}..{self.head}" if since else self.head

    def _log(self, *options: str) -> str:
        return _run(self.root, "log", *_PLAIN_LOG, *options, "--")

    def _records(self, *options: str) -> Iterator[tuple[list[str], list[str]]]:
        tokens = self._log(f"--format={_HEADER}", *options).split("\0")[::-1]
        while tokens and tokens[-1]:
            header = [tokens.pop() for _ in range(8)]
            header[0] = header[0][1:]
            entries = []
            while tokens and not tokens[-1].startswith("/"):
                entries.append(tokens.pop().removeprefix("\n"))
            # Where a shallow clone ends, a commit seems to have added every file.
            is_cut = self.is_shallow and not header[2]
            yield header, [] if is_cut else list(filter(None, entries))


def commit_id(root: Path, ref: str) -> str:
    """Give the commit's full id, or nothing if `ref` names none."""
    options = ("--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    try:
        return _git(root, "rev-parse", *options)
    except sdk.GitFailed as error:
        if error.status is None:
            raise
        return ""


def _run(folder: Path, *arguments: str) -> str:
    try:
        return _git(folder, *arguments)
    except sdk.GitFailed as error:
        hint = "Repo Memory needs the work tree of a sound git repository; run it in one."
        raise sdk.Refusal(str(error), hint) from error


def _git(folder: Path, *arguments: str) -> str:
    # The user asked for this work, so a long history or a partial clone may take its time.
    output = sdk.run_git(folder, *arguments, seconds=None, may_fetch=True)
    return output.decode(errors="replace").removesuffix("\n")
