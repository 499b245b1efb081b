"""The build and test commands that a repository's files declare. None is ever run."""

import re
from collections.abc import Iterator

import attrs

from memorax import sdk
from memorax.builtin.repo_memory.tree import Tree

_PER_FILE = 8
_EVERYDAY = re.compile(r"(?i)build|test|lint|check|install|setup|dev|start|format|fmt|^all$")
_CONVENTIONS = {
    "Cargo.toml": ("cargo build", "cargo test"),
    "go.mod": ("go build ./...", "go test ./..."),
    "pom.xml": ("mvn verify",),
    "gradlew": ("./gradlew build",),
    "CMakeLists.txt": ("cmake -B build && cmake --build build",),
    "meson.build": ("meson setup build && meson test -C build",),
    "mix.exs": ("mix test",),
    "Package.swift": ("swift build", "swift test"),
    ".rspec": ("bundle exec rspec",),
    "tox.ini": ("tox",),
    "uv.lock": ("uv sync",),
    "poetry.lock": ("poetry install",),
    "pytest.ini": ("pytest",),
    ".pre-commit-config.yaml": ("pre-commit run --all-files",),
}
_TARGETS = {
    "Makefile": ("make", r"(?m)^([A-Za-z][\w-]*)\s*:(?!:?=)"),
    "justfile": ("just", r"(?m)^@?([A-Za-z][\w-]*)[^:\n]*:(?!=)"),
    "noxfile.py": ("nox -s", r"(?m)^@nox\.session(?![^\n]*name=).*\n(?:[@ )].*\n)*def (\w+)"),
}
_PYTHON_TOOLS = {"pytest": "pytest", "ruff": "ruff check", "mypy": "mypy"}
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}


@attrs.frozen
class _Package:
    scripts: dict[str, object] = attrs.field(factory=dict)


def declared(tree: Tree) -> dict[str, list[str]]:
    """Give the commands by the file that shows them."""
    found: dict[str, list[str]] = {}
    for path, command in _commands(tree):
        found.setdefault(path, []).append(command)
    return {
        path: sorted(dict.fromkeys(commands), key=lambda c: not _EVERYDAY.search(c))[:_PER_FILE]
        for path, commands in found.items()
    }


def first_use(tree: Tree) -> str:
    """Give the README's first shell block."""
    block = re.search(r"(?ms)^```(?:sh|bash|shell|console)\n(.*?)^[ \t]*```", tree.readme())
    return "\n".join(block[1].rstrip().split("\n")[:15]) if block else ""


def _commands(tree: Tree) -> Iterator[tuple[str, str]]:
    for path, (runner, pattern) in _TARGETS.items():
        yield from ((path, f"{runner} {name}") for name in re.findall(pattern, tree.text(path)))
    manager = next((name for lock, name in _PACKAGE_MANAGERS.items() if lock in tree.files), "npm")
    yield from (("package.json", f"{manager} run {name}") for name in _package_scripts(tree))
    for tool in re.findall(r"(?m)^\[tool\.(pytest|ruff|mypy)\b", tree.text("pyproject.toml")):
        yield "pyproject.toml", _PYTHON_TOOLS[tool]
    for path in sorted(_CONVENTIONS.keys() & tree.files.keys()):
        yield from ((path, command) for command in _CONVENTIONS[path])
    for path, file in tree.files.items():
        script = re.fullmatch(r"(scripts?/|bin/)([^/]+)", path)
        if script and file.is_executable and _EVERYDAY.search(script[2]):
            yield script[1], path
    workflows = [path for path in tree.files if path.startswith(".github/workflows/")]
    for path in workflows[:6]:
        steps = re.findall(r"(?m)^[ -]*run: +([\w./][^\n$]{0,100})$", tree.text(path))
        yield from ((path, step) for step in steps if _EVERYDAY.search(step))


def _package_scripts(tree: Tree) -> list[str]:
    try:
        return list(sdk.parse_json(tree.text("package.json"), _Package).scripts)
    except sdk.Unreadable:
        return []
