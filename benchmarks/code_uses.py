"""The users of a symbol against a compiler's: `python -m benchmarks.code_uses CACHE [PROJECT...]`.

A project is an npm package that ships its `src`, as NAME@VERSION, or a module whose source comes
with Go. Tests are left out. The oracle is TypeScript's language service or Go's type checker, so
this needs `npm`, `node` and `go`.

A file *uses* an exported function or public method if it holds a reference to exactly that symbol,
other than in an import, an export list, a `typeof` type, a comment or the symbol itself. It is
*related* if it holds any linked reference: also an import, an override, or a call through an
interface. For a seeded sample of the used symbols, the files that `callers` and `impact --depth 1`
name, guesses included, are compared with those.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

from memorax_code import lookups
from memorax_code.analysis.impact import impact
from memorax_code.graph import Graph, Settings
from memorax_code.parser import extract
from memorax_code.questions import Workspace

TYPESCRIPT = "typescript@5.6.3"
PROJECTS = ["rxjs@7.8.1", "mobx@6.13.5", "github.com/google/pprof"]
HERE = Path(__file__).parent
LEFT_OUT = re.compile(r"[._](test|spec)\.|(^|/)(_|tests?/|testdata/|vendor/|dist/)|\.d\.ts$")


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def is_go(project):
    return "@" not in project


def fetch(project, cache):
    folder = cache / re.sub(r"[/@]", "-", project).strip("-")
    if folder.exists():
        return folder
    if is_go(project):
        go = run("go", "env", "GOROOT", cwd=cache).strip()
        shutil.copytree(Path(go, "src/cmd/vendor", project), folder)
    else:
        archive = run("npm", "pack", "--silent", project, cwd=cache).strip()
        shutil.unpack_archive(cache / archive, cache, filter="data")
        (cache / "package").rename(folder)
    return folder


def ask_compiler(project, root, paths, cache):
    """The compilers are slow, so their answers are kept between runs."""
    file = cache / f"{root.name}.jsonl"
    if not file.exists():
        if is_go(project):
            oracle = [cache / "code_oracle", project]
            run("go", "build", "-o", oracle[0], HERE / "code_oracle.go", cwd=cache)
        else:
            oracle = ["node", HERE / "code_oracle.cjs", fetch(TYPESCRIPT, cache), root]
        file.write_text(run(*oracle, *paths, cwd=root))
    rows = map(json.loads, file.read_text().splitlines())
    return sorted(rows, key=lambda row: (row["path"], row["line"]))


def judge(workspace, truth, verbose):
    name, path = truth["name"], truth["path"]
    using, related = set(truth["using"]), set(truth["related"])
    found = [
        row
        for row in lookups.find(workspace, name, 1000)["results"]
        if (row["name"], row["path"]) == (name, path)
        and row["line"] <= truth["line"] <= row["end_line"]
    ]
    callers, dependents, risk = [], [], ""
    if found:
        symbol = f"{path}:{found[0]['qualified_name']}"
        answer = impact(workspace, symbol, depth=1)
        callers, dependents = lookups.callers(workspace, symbol)["results"], answer["results"]
        dependents += [{"path": each, "is_guess": True} for each in answer["test_files"]]
        risk = answer["risk"]
    named = {row["path"] for row in (*callers, *dependents)}
    sure = {row["path"] for row in (*callers, *dependents) if not row["is_guess"]}
    if verbose and (using - named or named - related):
        print(f"{path}:{name} missed {sorted(using - named)}, wrong {sorted(named - related)}")
    return Counter(
        symbols=1,
        found=len(found[:1]),
        using=len(using),
        recalled=len(using & named),
        named=len(named),
        right=len(named & related),
        surely_recalled=len(using & sure),
        surely_named=len(sure),
        surely_right=len(sure & related),
        zero=int(not dependents),
        low_zero=int(not dependents and risk == "low"),
    )


def measure(project, options):
    cache = options.cache.resolve()
    root = fetch(project, cache)
    patterns = ["**/*.go"] if is_go(project) else ["src/**/*.ts", "src/**/*.tsx"]
    files = (file.relative_to(root).as_posix() for each in patterns for file in root.glob(each))
    paths = sorted(path for path in files if not LEFT_OUT.search(path))
    graph = Graph(Settings(root))
    for path in paths:
        graph.put(extract(path, (root / path).read_bytes()))
    workspace = Workspace(root.resolve(), graph)
    used = [each for each in ask_compiler(project, root, paths, cache) if each["using"]]
    sample = random.Random(options.seed).sample(used, min(options.size, len(used)))
    counts = sum((judge(workspace, each, options.verbose) for each in sample), Counter())
    print(f"{project}: {len(sample)} of {len(used)} used symbols, in {len(paths)} files")
    for label, part, whole in (
        ("found", "found", "symbols"),
        ("recall", "recalled", "using"),
        ("precision", "right", "named"),
        ("false zero", "zero", "symbols"),
        ("false zero with a low risk", "low_zero", "symbols"),
        ("recall without guesses", "surely_recalled", "using"),
        ("precision without guesses", "surely_right", "surely_named"),
    ):
        print(f"  {label}: {counts[part] / counts[whole]:.2f} ({counts[part]} of {counts[whole]})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--verbose", action="store_true", help="list every disagreement")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    for project in options.projects:
        measure(project, options)


if __name__ == "__main__":
    main()
