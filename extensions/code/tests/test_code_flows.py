"""Entry points, the calls that they run, and their place in the repository's profile."""

import json

import pytest

from extensions.code.tests.analysed import names, workspace_of
from memorax import sdk
from memorax.hosts.plugin_host import home_host
from memorax_code.analysis.flows import entries, flow
from memorax_code.service import registry

TALLY = {
    "README.md": "# tally\n\nKeeps accounts.\n",
    "pyproject.toml": '[project]\nname = "tally"\n[project.scripts]\n'
    'tally-close = "tally.cli:main"\n',
    "src/tally/__init__.py": "",
    "src/tally/book.py": "class Ledger:\n    pass\n",
    **{
        f"src/tally/{name}.py": "from tally.book import Ledger\n\ndef main():\n    Ledger()\n"
        for name in ("cli", "report", "audit")
    },
}
SHOP = """\
class Store:
    def save(self): ...
class Disk(Store):
    def save(self): flush()
def flush(): flush()
def pay(store: Store): store.save()
@app.post("/pay")
def checkout(): pay(None)
@app.get("/pay")
def form(): ...
@cli.command("sync")
def sync_all(): flush()
form()
if __name__ == "__main__":
    pay(None)
"""
PYTHON = {"t/cli.py": "def run(): ..."}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": '[tool.poetry.scripts]\nt = "t.cli:run"', **PYTHON}, "t t/cli.py"),
        (
            {"setup.cfg": "[options.entry_points]\nconsole_scripts =\n t = t.cli:run", **PYTHON},
            "t t/cli.py",
        ),
        ({"setup.py": "e = {'console_scripts': ['t=t.cli:run']}", **PYTHON}, "t t/cli.py"),
        (
            {"a/package.json": '{"name": "@s/t", "bin": "./dist/t.js"}', "a/src/t.ts": ""},
            "t a/src/t.ts",
        ),
        ({"package.json": '{"bin": {"t": "bin/t"}}', "a.js": ""}, "t package.json"),
        ({"Cargo.toml": '[package]\nname = "t"', "src/main.rs": "fn main() {}"}, "t src/main.rs"),
        ({"go.mod": "module a.b/t/v2\n", "main.go": "package main\nfunc main() {}"}, "t main.go"),
        (
            {"pom.xml": "<mainClass>a.T</mainClass>", "s/a/T.java": "class T { void main() {} }"},
            "T s/a/T.java",
        ),
        ({"build.gradle": "mainClass = 'a.TKt'", "s/a/T.kt": "fun main() {}\n"}, "TKt s/a/T.kt"),
    ],
)
def test_a_manifest_names_its_command(tmp_path, files, expected):
    found = entries(workspace_of(tmp_path, files))["results"]

    assert [f"{r['kind']} {r['name']} {r['path']}" for r in found] == [f"command {expected}"]


@pytest.mark.parametrize("text", ["", "[", "[1]", '{"bin": {"a": 1}}', "bin = 1\nproject = 1"])
def test_a_malformed_manifest_declares_nothing(tmp_path, text):
    files = dict.fromkeys(("package.json", "Cargo.toml", "pyproject.toml", "setup.cfg"), text)

    assert entries(workspace_of(tmp_path, files | PYTHON))["results"] == []


def test_a_flow_follows_calls_and_overrides_and_ends_at_a_cycle(tmp_path):
    shop = workspace_of(tmp_path, {"shop.py": SHOP})

    assert [
        (row["depth"], row["qualified_name"], row["is_guess"])
        for row in flow(shop, "POST /pay", depth=9)["results"]
    ] == [
        (0, "checkout", False),
        (1, "pay", False),
        (2, "Store.save", False),
        (3, "Disk.save", True),
        (4, "flush", True),
    ]
    assert names(flow(shop, "shop.py", depth=0)["results"]) == ["pay"]
    assert names(flow(shop, "pay", limit=2)["results"]) == ["pay", "Store.save"]
    with pytest.raises(sdk.Refusal, match="2 matches"):
        flow(shop, "/pay")


def test_a_symbol_has_the_entry_points_that_reach_it(tmp_path):
    found = entries(workspace_of(tmp_path, {"shop.py": SHOP}), "flush")["results"]

    assert [(row["name"], names(row["chain"]), row["is_guess"]) for row in found] == [
        ("sync", ["sync_all", "flush"], False),
        ("shop.py", ["pay", "Disk.save", "flush"], True),
        ("POST /pay", ["checkout", "pay", "Disk.save", "flush"], True),
    ]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "a.js": "function one() {}\nfunction two() {}\n"
                "app.get('/a', () => {\n  one();\n});\napp.get('/b', () => two());\n"
            },
            ["one"],
        ),
        (
            {
                "urls.py": 'import views\nurlpatterns = [path("a", views.A.as_view())]',
                "views.py": "class A:\n    def get(self): ...",
                "other.py": "class A: ...",
            },
            ["A", "A.get"],
        ),
        (
            {
                "config/routes.rb": 'App.routes.draw do\n  get "a", to: "posts#show"\nend\n',
                "app/posts_controller.rb": "class PostsController\n  def show; end\nend\n",
                "app/notes_controller.rb": "class NotesController\n  def show; end\nend\n",
            },
            ["PostsController.show"],
        ),
    ],
)
def test_a_route_runs_its_own_handler(tmp_path, files, expected):
    assert names(flow(workspace_of(tmp_path, files), "/a")["results"]) == expected


def test_the_commands_print_text_and_json(code, repo):
    repo.commit("Tally", TALLY)
    code("index")

    assert code("entries") == "src/tally/cli.py:3  command  tally-close  -> main\n"
    assert code("entries", "Ledger").endswith("  main -> Ledger\n")
    assert code("flow", "tally-close").endswith("    src/tally/book.py:1  class  Ledger\n")
    assert names(json.loads(code("flow", "tally-close", "--json"))["results"]) == ["main", "Ledger"]


def test_the_profile_names_entry_points_and_types_once_there_is_an_index(memorax, code, repo):
    repo.commit("Tally", TALLY)
    repo.commit("More", {"NOTES.md": "More.\n"})

    def profile(*flags):
        memorax.run("repo-memory", "build", *flags)
        return (repo.path / ".repo_memory/PROFILE.md").read_text()

    assert "Ledger" not in profile()
    code("index")
    built = profile()
    assert "| `tally-close` | `src/tally/cli.py` | command, runs main |" in built
    assert "| `Ledger` | `src/tally/book.py` | class, used by 3 other files |" in built
    assert "Ledger" not in profile("--snapshot-ref", "HEAD~1")


def test_a_plugin_that_fails_to_give_landmarks_is_a_finding(memorax, repo, monkeypatch):
    monkeypatch.setattr(registry, "is_indexed", lambda *_: 1 / 0)

    [finding] = home_host(memorax.home, "repo_memory").at(repo.path).landmarks()

    assert "memorax_landmarks" in finding.problem
