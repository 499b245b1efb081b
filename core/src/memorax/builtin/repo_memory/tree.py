"""Derive a project's purpose, languages and areas from the files of a commit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

import attrs

from memorax.builtin.repo_memory.evidence import Clean
from memorax.builtin.repo_memory.pages import BUNDLE
from memorax.builtin.repo_memory.repository import Repository

_SUFFIXES = {
    "C": "c h",
    "C#": "cs",
    "C++": "cc cpp cxx hh hpp",
    "CSS": "css less scss",
    "Dart": "dart",
    "Elixir": "ex exs",
    "Go": "go",
    "Haskell": "hs",
    "HTML": "html",
    "Java": "java",
    "JavaScript": "cjs js jsx mjs",
    "Kotlin": "kt kts",
    "Lua": "lua",
    "PHP": "php",
    "Python": "py pyi",
    "Ruby": "rb",
    "Rust": "rs",
    "Scala": "scala",
    "Shell": "bash sh zsh",
    "SQL": "sql",
    "Svelte": "svelte",
    "Swift": "swift",
    "Terraform": "tf",
    "TypeScript": "mts ts tsx",
    "Vue": "vue",
    "Zig": "zig",
}
_LANGUAGES = {f".{end}": name for name, ends in _SUFFIXES.items() for end in ends.split()}
_VENDORED = re.compile(r"(^|/)(vendor|third_party|node_modules)/|\.min\.(js|css)$")
_NOT_SPLIT = re.compile(r"\..*|tests?|docs?|examples|fixtures|samples|vendor|third_party")
_READMES = ("README.md", "README.rst", "README.txt", "README", "readme.md", "Readme.md")
_OWN_WORDS = {
    "pyproject.toml": r'(?m)^description\s*=\s*"(.+)"',
    "Cargo.toml": r'(?m)^description\s*=\s*"(.+)"',
    "package.json": r'"description"\s*:\s*"((?:[^"\\]|\\.)+)"',
    "__init__.py": r'(?s)\A(?:\s|#[^\n]*\n)*"""\s*(.*?)(?:\n\n|""")',
    "doc.go": r"(?m)^// (Package .+)",
    "mod.rs": r"(?m)^//! (.+)",
}
_MAX_AREAS = 40


@attrs.frozen
class Area:
    path: str
    files: list[str]


class Tree:
    def __init__(self, repository: Repository, clean: Clean) -> None:
        self._repository, self._clean = repository, clean
        self.files = {
            path: file
            for path, file in repository.files().items()
            if not path.startswith(f"{BUNDLE}/")
        }

    def text(self, path: str) -> str:
        """Give a file redacted as a whole, since an excerpt could hold half a secret."""
        return self._clean(self._repository.text(self.files[path])) if path in self.files else ""

    def readme(self, folder: str = "") -> str:
        return next((self.text(folder + n) for n in _READMES if folder + n in self.files), "")

    def purpose(self, folder: str = "") -> str:
        """Give what a folder, named with its final slash, says of itself."""
        if paragraph := _first_paragraph(self.readme(folder)):
            return paragraph
        for name, pattern in _OWN_WORDS.items():
            if found := re.search(pattern, self.text(folder + name)):
                return found[1]
        return ""

    def languages(self) -> Counter[str]:
        """Count bytes of source."""
        sizes: Counter[str] = Counter()
        for path, file in self.files.items():
            if (language := _language(path)) and file.size and not _VENDORED.search(path):
                sizes[language] += file.size
        return sizes

    def largest(self, paths: Iterable[str]) -> list[str]:
        """Source files come before the others."""
        return sorted(paths, key=lambda p: (not _language(p), -self.files[p].size))

    def areas(self) -> list[Area]:
        """Give the top folders and, inside those with much of the source, the parts."""
        tops = _children("", self.files)
        enough = max(10, sum(map(bool, map(_language, self.files))) // 8)
        parts = [part for top in tops for part in _parts(top, enough)]
        by_size = [sorted(areas, key=lambda area: -len(area.files)) for areas in (tops, parts)]
        return sorted((by_size[0] + by_size[1])[:_MAX_AREAS], key=lambda area: area.path)


def _language(path: str) -> str:
    return _LANGUAGES.get(PurePosixPath(path).suffix, "")


def _children(folder: str, paths: Iterable[str]) -> list[Area]:
    groups = defaultdict(list)
    for path in paths:
        name, slash, _ = path[len(folder) :].partition("/")
        if slash:
            groups[f"{folder}{name}/"].append(path)
    return [Area(path, files) for path, files in groups.items()]


def _parts(area: Area, enough: int) -> Iterator[Area]:
    source = sum(map(bool, map(_language, area.files)))
    if source < enough or _NOT_SPLIT.fullmatch(PurePosixPath(area.path).name):
        return
    for child in _children(area.path, area.files):
        # A folder such as src/, which only leads to the next one, is not worth a row.
        if len(child.files) >= 0.8 * len(area.files):
            yield from list(_parts(child, enough)) or [child]
        elif len(child.files) > 1:
            yield child


def _first_paragraph(document: str) -> str:
    unfenced = re.sub(r"(?s)```.*?```|<!--.*?-->", "", document)
    for paragraph in re.split(r"\n\s*\n", re.sub(r"(?m)^#.*$", "", unfenced))[:12]:
        is_heading = re.search(r"(?m)^[=~-]{3,}$", paragraph)
        if re.match(r"[*_`]{0,2}\w|\[[^!\]]+\]\([^)]*\) \w", paragraph.strip()) and not is_heading:
            return paragraph.strip()
    return ""
