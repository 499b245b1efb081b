"""Name a project to the service exactly as MemoraX Code does, so that both share memories."""

import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote

import attrs


@attrs.frozen
class Workspace:
    slug: str
    rule: str
    """How the slug was derived, in the service's words."""

    def user_id(self, user: str) -> str:
        return f"{user}@{self.slug}"


GENERAL = Workspace("General", "general.v1")


def workspace_of(scope: str, remote: str, root: Path, *, is_repository: bool) -> Workspace | None:
    """None for a project whose name has no letter or digit."""
    if scope in ("general", "user"):
        return GENERAL
    name = root.name
    if is_repository:
        git_dir = _common_git_dir(root)
        folder = git_dir.parent if git_dir.name == ".git" else git_dir
        name = folder.name.removesuffix(".git")
        if remote:
            name = _as_spelled(remote.rpartition("/")[2], git_dir)
    slug = re.sub(r"[^\w.~-]+", "-", unicodedata.normalize("NFKC", name)).strip("-")[:120]
    rule = "repository-name.v1" if is_repository else "workspace-name.v1"
    return Workspace(slug, rule) if slug else None


def _common_git_dir(root: Path) -> Path:
    """Of a repository that is gone, `root` is the git directory itself."""
    if root.name.endswith(".git") and not root.exists():
        return root
    git_dir = root / ".git"
    if pointer := _read(git_dir):
        git_dir = root / pointer.removeprefix("gitdir:").strip()
    return (git_dir / _read(git_dir / "commondir")).resolve()


def _as_spelled(name: str, git_dir: Path) -> str:
    """A project's remote is in lower case on the large hosts, but the service tells case apart."""
    config = unquote(_read(git_dir / "config"))
    url = re.compile(rf'(?im)\burl\s*=.*[/:]({re.escape(name)})(?:\.git)?/*"?\s*(?:[?#;].*)?$')
    found = url.search(config, max(config.find('[remote "origin"]'), 0))
    return found[1] if found else name


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", "replace").strip()
    except OSError:
        return ""
