"""Workspaces in this process, over real files."""

from memorax_code import parser
from memorax_code.graph import Graph
from memorax_code.questions import Workspace


def workspace_of(root, files=None, others=()):
    for name, text in (files or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    graph = Graph()
    for file in sorted(root.rglob("*.*")):
        path = file.relative_to(root).as_posix()
        if file.is_file() and not path.startswith(".git/") and parser.language_of(path):
            graph.put(parser.extract(path, file.read_bytes()))
    return Workspace(root, graph, others=lambda: list(others))


def names(rows):
    return [row["qualified_name"] for row in rows]
