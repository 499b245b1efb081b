"""The code index on Django's source: `python -m benchmarks.code_speed DJANGO_FOLDER`.

It works on a copy, through the real index process, and without the model.
"""

import ast
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from benchmarks.rig import report
from memorax.hosts.plugin_host import home_host
from memorax_code.indexer.source_files import Listing
from memorax_code.parser import parse
from memorax_code.service import registry
from memorax_code.service.client import ask
from tests.support.product import Product
from tests.support.repository import Repo

SEED, SAVES, NAMES = 1, 40, 300


def cpu_seconds(process):
    """With the workers that have ended, and git."""
    return sum(process.cpu_times()[:4])


def measure_index(host, process):
    root = host.project.root
    registry.register(host, root)
    cpu, wall = cpu_seconds(process), time.perf_counter()
    built = ask(host, "index")
    cpu, wall = cpu_seconds(process) - cpu, time.perf_counter() - wall
    # This waits for the keywords, which would otherwise be built during what follows.
    ask(host, "search", query="slug", limit=1)

    files = sorted(set(Listing(root).files) - {each["path"] for each in built["skipped"]})
    parse_cpu, parse_wall = time.process_time(), time.perf_counter()
    for path in files:
        parse(path, (root / path).read_bytes())
    parse_cpu, parse_wall = time.process_time() - parse_cpu, time.perf_counter() - parse_wall

    report("files, symbols", f"{built['files']:,}, {built['symbols']:,}")
    report("reading and parsing, s CPU / wall", f"{parse_cpu:.1f} / {parse_wall:.1f}")
    report("listing, parsing, graph and storing, s CPU / wall", f"{cpu:.1f} / {wall:.1f}")
    report("ratio, CPU / wall", f"{cpu / parse_cpu:.2f} / {wall / parse_wall:.2f}")
    return [path for path in files if path.endswith(".py")]


def measure_find(host, files):
    places = defaultdict(list)
    for path in files:
        try:
            tree = ast.parse((host.project.root / path).read_bytes())
        except SyntaxError:
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                places[node.name].append((path, node.lineno))
    names = random.Random(SEED).sample(sorted(n for n in places if len(places[n]) == 1), NAMES)
    wrong = []
    for name in names:
        found = ask(host, "find", name=name, limit=1)["results"]
        if [(each["path"], each["line"]) for each in found] != places[name]:
            wrong.append(name)
    report(f"right definition first, of {NAMES}", f"{1 - len(wrong) / NAMES:.1%} {' '.join(wrong)}")


def measure_saves(host, process, files):
    times, cpu = [], cpu_seconds(process)
    for number, path in enumerate(random.Random(SEED).sample(files, SAVES)):
        with (host.project.root / path).open("a") as file:
            file.write(f"\n\ndef just_saved_{number}():\n    pass\n")
        began = time.perf_counter()
        found = ask(host, "find", name=f"just_saved_{number}", limit=1)["results"]
        times.append(1000 * (time.perf_counter() - began))
        assert found[0]["path"] == path
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    report("saved file to answer, ms wall, median / p95", f"{median:.0f} / {p95:.0f}")
    report(
        "saved file to answer, ms CPU, mean", f"{1000 * (cpu_seconds(process) - cpu) / SAVES:.0f}"
    )


def main(source, folder):
    repo = Repo(shutil.copytree(source, folder / "django", ignore=shutil.ignore_patterns(".git")))
    subprocess.run(["git", "init", "--quiet"], cwd=repo.path, check=True)
    (folder / "user").mkdir()
    product = Product(folder / "user")
    product.env["HF_HOME"] = str(folder / "no model")
    try:
        # The process and its imports are not what is measured.
        product.run("code", "index", cwd=Repo.create(folder / "first").path)
        (process,) = [p for p in product.backends()[0].children() if p.cmdline()[-1] == "serve"]
        host = home_host(product.home, "code").at(repo.path)
        files = measure_index(host, process)
        measure_saves(host, process, files)
        measure_find(host, files)
        report("index process, MB resident", process.memory_info().rss >> 20)
        report("load average", f"{psutil.getloadavg()[0]:.1f} on {psutil.cpu_count()} cores")
    finally:
        product.run("stop")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch).resolve())
