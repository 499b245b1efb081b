import pytest

from extensions.code.tests.analysed import names, workspace_of
from memorax_code.analysis.central import central


def test_a_type_that_many_files_use_comes_before_small_functions(tmp_path):
    parts = " ".join(f"part{n}() {{ return {n}; }}" for n in range(10))
    files = {"context.ts": f"export class Context {{ {parts} }}"}
    for n in range(10):
        files[f"handler{n}.ts"] = (
            "import type { Context } from './context';\n"
            f"export function handle{n}(c: Context) {{ return c.part{n}(); }}\n"
        )
    for n in range(4):
        files[f"text{n}.ts"] = (
            f"function pad{n}() {{}}\nexport function left{n}() {{ pad{n}(); }}\n"
            f"export function right{n}() {{ pad{n}(); }}\n"
        )

    first = central(workspace_of(tmp_path, files))["results"][0]

    assert (first["name"], first["files"]) == ("Context", 10)


@pytest.mark.parametrize(
    "files",
    [
        {
            "order.ts": "export interface Order {}",
            "old/order.ts": "export interface Order {}",
            "index.ts": "export * from './order';",
            "use.ts": "import type { Order } from './index';\ntype All = Set<Order>;",
        },
        {"order.py": "class Order: ...", "use.py": "import order\ndef f(o: order.Order): ..."},
        {"order.py": "class Order: ...", "use.py": "import order\nclass Rush(order.Order): ..."},
        {"order.go": "package a\ntype Order struct{}", "use.go": "package a\nvar all []Order"},
        {"Order.java": "class Order {}", "Use.java": "class Use { List<Order> all; }"},
    ],
)
def test_any_use_of_a_type_counts(tmp_path, files):
    found = central(workspace_of(tmp_path, files))["results"]

    assert [(row["path"], row["files"]) for row in found] == [(next(iter(files)), 1)]


def test_what_an_example_defines_comes_last(tmp_path):
    files = {
        "core.py": "def run(): ...",
        "examples/blog/db.py": "from core import run\ndef get_db(): run()",
        **{f"examples/blog/v{n}.py": "from db import get_db\nget_db()" for n in range(3)},
    }

    assert names(central(workspace_of(tmp_path, files))["results"]) == ["run", "get_db"]
