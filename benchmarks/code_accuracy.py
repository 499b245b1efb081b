"""The code graph's callers against jedi's: `python -m benchmarks.code_accuracy DJANGO_FOLDER`.

The sample is drawn with Python's own parser from the functions and methods whose name is called
somewhere, special methods aside. For each, jedi is asked where every call of that name, or of an
alias of it, leads. A caller is a file and the function that the call is in. A name with more than
CAP possible callers is judged on a random CAP of them.
"""

import argparse
import ast
import json
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import jedi
import parso.cache
from jedi.inference.gradual import typeshed

from memorax_code.graph import Graph
from memorax_code.parser import extract

CAP = 15


class Definition(NamedTuple):
    name: str
    path: str
    line: int


class Survey(ast.NodeVisitor):
    """Definitions and calls, found without the code under test."""

    def __init__(self):
        self.definitions = {"functions": [], "methods": []}
        self.sites = defaultdict(lambda: defaultdict(list))

    def read(self, path, source):
        self.path, self.lines, self.enclosing, self.aliases = path, source.splitlines(), [], {}
        try:
            self.visit(ast.parse(source))
        except SyntaxError:
            print(f"left out, as Python cannot parse it: {path}")

    def visit_alias(self, node):
        if node.asname:
            self.aliases[node.asname] = node.name

    def visit_ClassDef(self, node):
        for decorator in node.decorator_list:
            if isinstance(decorator, ast.Name | ast.Attribute):
                self.note_call(decorator)
            self.visit(decorator)
        node.decorator_list = []
        self.enclosing.append(node)
        self.generic_visit(node)
        self.enclosing.pop()

    def visit_FunctionDef(self, node):
        in_class = self.enclosing and isinstance(self.enclosing[-1], ast.ClassDef)
        if not node.name.endswith("__"):
            kind = "methods" if in_class else "functions"
            self.definitions[kind].append(Definition(node.name, self.path, node.lineno))
        self.visit_ClassDef(node)

    def visit_AsyncFunctionDef(self, node):
        self.visit_FunctionDef(node)

    def visit_Call(self, node):
        if isinstance(node.func, ast.Name | ast.Attribute):
            self.note_call(node.func)
        self.generic_visit(node)

    def note_call(self, callee):
        name = self.aliases.get(callee.id, callee.id) if hasattr(callee, "id") else callee.attr
        column = len(self.lines[callee.end_lineno - 1][: callee.end_col_offset].decode()) - 1
        caller = self.path, ".".join(node.name for node in self.enclosing) or self.path
        self.sites[name][caller].append((callee.end_lineno, column))


class Truth:
    """Where jedi says that a call leads. It is slow, so its answers are kept between runs."""

    def __init__(self, root):
        self.root, self.project = root, jedi.Project(root, added_sys_path=[str(root / "tests")])
        self.file = Path(tempfile.gettempdir(), f"memorax-jedi-{jedi.__version__}-{root.name}.json")
        # Beyond this many files parso drops trees that jedi still uses, and jedi fails.
        parso.cache._CACHED_SIZE_TRIGGER = 1_000_000
        # jedi ships stubs for Django, and would lead calls to those instead of to the source.
        typeshed.DJANGO_INIT_PATH = root / "no-stubs.pyi"
        self.known = json.loads(self.file.read_text()) if self.file.exists() else {}

    def targets(self, path, positions):
        script, found = None, set()
        for line, column in positions:
            key = f"{self.root / path}:{line}:{column}"
            if key not in self.known:
                script = script or jedi.Script(
                    path=self.root / path,
                    project=self.project,
                    environment=jedi.InterpreterEnvironment(),
                )
                names = script.goto(line, column, follow_imports=True)
                # `goto` stops at an assignment such as `run = registry.run`.
                names += [end for name in names if name.type == "statement" for end in name.infer()]
                self.known[key] = [f"{name.module_path}:{name.line}" for name in names]
            found.update(self.known[key])
        return found

    def save(self):
        self.file.write_text(json.dumps(self.known))


def outcomes(definition, sites, graph, truth, seed):
    """Each caller that either side names, with what became of it."""
    possible = sorted(sites)
    judged = random.Random(f"{seed} {definition.name}").sample(possible, min(CAP, len(possible)))
    ours = {}
    for edge in graph.callers(graph.at(definition.path, definition.line)):
        # For Python's parser, a call in a constant's value is made by the file.
        is_constant = edge.caller.kind == "constant"
        caller = edge.caller.path, edge.caller.path if is_constant else edge.caller.qualified_name
        ours[caller] = ours.get(caller, True) and edge.is_guess
    for caller in [*judged, *(each for each in ours if each not in sites)]:
        targets = truth.targets(caller[0], sites.get(caller, ()))
        is_true = f"{truth.root / definition.path}:{definition.line}" in targets
        if caller in ours:
            verdict = "right" if is_true else "wrong" if targets else "unjudged"
            yield caller, f"{verdict} guess" if ours[caller] else verdict
        elif is_true:
            yield caller, "missed"


def report(label, counts):
    def figures(*suffixes):
        right, wrong, unjudged = (
            sum(counts[verdict + suffix] for suffix in suffixes)
            for verdict in ("right", "wrong", "unjudged")
        )
        true = counts["right"] + counts["right guess"] + counts["missed"]
        return f"recall {right / true:.3f}, precision {right / (right + wrong + unjudged):.3f}"

    print(f"{label}: {figures('', ' guess')}; without guesses: {figures('')}")
    print(f"  {dict(sorted(counts.items()))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--size", type=int, default=80, help="of each kind")
    parser.add_argument("--verbose", action="store_true", help="list every disagreement")
    options = parser.parse_args()
    root = options.folder.resolve()

    graph, survey, truth = Graph(), Survey(), Truth(root)
    for file in sorted(root.rglob("*.py")):
        path, source = file.relative_to(root).as_posix(), file.read_bytes()
        graph.put(extract(path, source))
        survey.read(path, source)

    total = Counter()
    for kind, definitions in survey.definitions.items():
        called = [each for each in definitions if each.name in survey.sites]
        counts = Counter()
        for definition in random.Random(options.seed).sample(called, options.size):
            sites = survey.sites[definition.name]
            for caller, outcome in outcomes(definition, sites, graph, truth, options.seed):
                counts[outcome] += 1
                if options.verbose and not outcome.startswith("right"):
                    print(outcome, *definition, "<-", *caller, sites.get(caller, [""])[0])
            truth.save()
        report(kind, counts)
        total += counts
    report("all", total)
    print("Precision counts as wrong the unjudged callers, whose calls jedi cannot follow.")


if __name__ == "__main__":
    main()
