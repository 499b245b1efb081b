"""A symbol that is used without a call that resolves is never of low risk."""

import pytest

from extensions.code.tests.analysed import names, workspace_of
from memorax_code.analysis.impact import impact

PAGE = "export default function Page() {}\nexport function other() {}\n"
BIRDS = "export class Hen { fly() {} }\nexport class Duck { fly() {} }\n"
MAIL = "package shop\n\nclass Mail {\n    fun send() {}\n}\n\nfun top() {}\n"
USED = {
    "lazy default": ("Page", {"a.ts": PAGE, "b.ts": "lazy(() => import('./a'))"}),
    "namespace": ("other", {"a.ts": PAGE, "b.ts": "import * as all from './a'\nrun(all)"}),
    "union": ("Duck.fly", {"a.ts": BIRDS + "function f(x: Hen | Duck) { x.fly() }"}),
    "shape": ("Duck.fly", {"a.ts": BIRDS + "interface B { fly(): void }\n(x: B) => x.fly()"}),
    "script": ("shared", {"a.js": "function shared() {}", "b.js": "shared()"}),
    "ambient type": ("Env", {"a.d.ts": "interface Env {}", "b.ts": "export let e: Env"}),
    "quoted type": ("A", {"a.py": "class A: pass\ndef f(x: 'list[A]'): pass\n"}),
    "special method": ("A.__eq__", {"a.py": "class A:\n    def __eq__(self, o): pass\n"}),
    "format": ("WIDE", {"a.rs": 'const WIDE: u8 = 1;\nfn f() { println!("{WIDE}"); }'}),
    "template": ("MOST", {"a.kt": 'const val MOST = 1\n\nfun f() = "is $MOST"\n'}),
    "extension": ("shout", {"a.kt": 'fun String.shout() = 1\n\nfun f() = "a".shout()\n'}),
    "it": ("Mail.send", {"a.kt": MAIL + "\nfun f() = all.forEach { it.send() }\n"}),
    "file class": ("top", {"A.kt": MAIL, "B.java": "class B { void f() { AKt.top(); } }"}),
    "barrel": (
        "other",
        {
            "a.ts": PAGE,
            "b.ts": "export * from './a'",
            "c.ts": "import * as all from './b'\nrun(all)",
        },
    ),
    "route": ("up", {"a.py": "@app.get('/')\ndef up(): pass\n"}),
    "main": ("main", {"a.py": "def main(): pass\n"}),
    "hook": ("A.run", {"a.py": "import threading\nclass A(threading.Thread):\n  def run(s): 1\n"}),
    "query": ("A.go", {"a.py": "import db\nclass A:\n  def go(s): 1\ndb.query(A).one().go()\n"}),
    "type argument": ("Duck.fly", {"a.ts": BIRDS + "(x: Signal<Duck>) => x.value.fly()"}),
    "macro": ("go", {"a.c": "void go(void) {}\n#define GO() go()\n"}),
    "foreign impl": (
        "go",
        {"a.rs": "impl T for String { fn go(&self) {} }\nfn f(s: String) { s.go(); }"},
    ),
    "this": ("Go", {"a.cs": 'class E { static void Go(this string s) {} void F() { "a".Go(); } }'}),
    "static wildcard": (
        "A.make",
        {
            "shop/A.java": "public class A { static void make() {} }",
            "web/B.java": "import static shop.A.*;\nclass B { void f() { make(); } }",
        },
    ),
}
UNUSED = {
    "beside a lazy default": ("other", USED["lazy default"][1]),
    "namespace": ("other", {"a.ts": PAGE, "b.ts": "import * as all from './a'\nall.default()"}),
    "no union": ("Duck.fly", {"a.ts": BIRDS + "function f(x: Hen) { x.fly() }"}),
    "module": ("shared", {"a.js": "function shared() {}\nexport {}", "b.js": "shared()"}),
    "local": ("shared", {"a.js": "function shared() {}", "b.js": "(shared) => shared()"}),
}


@pytest.mark.parametrize("case", USED)
def test_a_hidden_use_is_listed_or_doubted(tmp_path, case):
    symbol, files = USED[case]

    assert impact(workspace_of(tmp_path, files), symbol)["risk"] == "medium"


@pytest.mark.parametrize("case", UNUSED)
def test_what_only_looks_like_one_is_not(tmp_path, case):
    symbol, files = UNUSED[case]

    assert impact(workspace_of(tmp_path, files), symbol)["risk"] == "low"


@pytest.mark.parametrize("file", ["Mail.kt", "Model.kt"])
def test_java_imports_a_kotlin_class(tmp_path, file):
    java = "import shop.Mail;\nclass B { void f(Mail m) { m.send(); } }"
    workspace = workspace_of(tmp_path, {f"kotlin/shop/{file}": MAIL, "java/web/B.java": java})

    assert [e.is_guess for e in workspace.graph.callers(workspace.symbol("Mail.send"))] == [False]


@pytest.mark.parametrize(
    "use",
    [
        "on { it.send() }",
        "on { mail -> mail.send() }",
        "after(1) { it.send() }",
        "val each: (Mail) -> Unit = { it.send() }",
    ],
)
def test_a_kotlin_lambda_takes_its_types_from_the_context(tmp_path, use):
    source = f"""{MAIL}
class Fax {{
    fun send() {{}}
}}

fun on(then: (Mail) -> Unit) {{}}

fun after(wait: Int = 0, then: (mail: Mail) -> Unit) {{}}

fun f() {{
    {use}
}}
"""
    workspace = workspace_of(tmp_path, {"a.kt": source})

    assert names(r for r in impact(workspace, "Mail.send")["results"] if not r["is_guess"]) == ["f"]
    assert impact(workspace, "Fax.send")["risk"] == "low"


def test_a_private_method_is_named_as_the_answers_name_it(tmp_path):
    workspace = workspace_of(tmp_path, {"a.ts": "class A { #b() {} c() { this.#b() } }"})

    assert names(impact(workspace, "A.#b")["results"]) == ["A.c"]
    assert workspace.symbol("A#c").name == "c"
