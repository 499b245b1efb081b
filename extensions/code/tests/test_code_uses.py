"""Uses that are not plain calls, modules, partial parses, and what an answer does not know."""

import json

import pytest

from extensions.code.tests.analysed import names, workspace_of
from memorax_code import lookups, parser
from memorax_code.analysis.impact import impact
from memorax_code.graph import Graph, Settings
from memorax_code.questions import Workspace


def project(root, files):
    texts = {path: t if isinstance(t, str) else json.dumps(t) for path, t in files.items()}
    plain, graph = workspace_of(root, texts).graph, Graph(Settings(root))
    for path in plain.files():
        graph.put(plain.facts(path))
    return Workspace(root, graph)


def users(workspace, symbol):
    """The sure ones."""
    return names(r for r in impact(workspace, symbol, depth=1)["results"] if not r["is_guess"])


def symbols(path, source):
    return [each.qualified_name for each in parser.extract(path, source.encode()).symbols]


@pytest.mark.parametrize("between", ["", " // first", "\n  /** With a path. */", "\r"])
def test_generic_signatures_need_no_semicolons(between):
    source = f"""export interface Steps {{
  <A>(first: A): A{between}
  <A, P extends string = string>(first: A, path: P): A
}}
export class Builder {{ build() {{ return 1 }} }}
export const createStep = <E>(step: E): E => step
export type * from './types'
"""

    assert symbols("a.ts", source) == ["Steps", "Builder", "Builder.build", "createStep"]
    assert not parser.extract("a.ts", source.encode()).has_errors


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.ts", "function one() {}\n\ninterface B { <<( \n\nfunction two() {}\n"),
        ("a.js", "function one() {}\n\nfunction b() { if (x) {\n}\n\nfunction two() {}\n"),
        ("a.py", "def one(): pass\n\nx = f([1,\n\ndef two(): pass\n"),
        ("a.go", "package a\n\nfunc one() {}\n\nfunc b() { f(\n\nfunc two() {}\n"),
        ("a.rs", "fn one() {}\n\nfn b() { m!(\n\nfn two() {}\n"),
        ("a.c", "void one() {}\n\nvoid b() { if (x) {\n}\n\nvoid two() {}\n"),
    ],
)
def test_a_syntax_error_costs_only_its_declaration(path, source):
    assert {"one", "two"} <= set(symbols(path, source))


def test_a_deep_tree_loses_and_repeats_no_call():
    source = "function build() {\n" + "wrap(\n" * 8000 + "1" + ")\n" * 8000 + "}\n"

    facts = parser.extract("deep.js", source.encode())

    assert [each.name for each in facts.symbols] == ["build"]
    assert len(facts.calls["wrap"]) == 8000


@pytest.mark.parametrize("call", ["await load<A>()", "!load<A>()", "1 + load<A>()", "load!()"])
def test_type_arguments_do_not_hide_a_call(tmp_path, call):
    source = f"function load<T>() {{}}\nasync function page() {{ return {call}; }}"

    assert names(lookups.callers(project(tmp_path, {"a.ts": source}), "load")["results"]) == [
        "page"
    ]


CALLBACKS = {
    "a.ts": "class T {\n fmt() {}\n show(r) { r.map(this.fmt) }\n size(fmt) { return {fmt} }\n}",
    "a.py": "class T:\n def fmt(self): ...\n def show(self): map(self.fmt)\n"
    " def size(self): f(fmt=1) # fmt",
    "a.go": "package a\ntype T struct{}\nfunc (t T) fmt() {}\nfunc (t T) show() { each(t.fmt) }",
    "a.rs": "struct T;\nimpl T {\n fn fmt() {}\n fn show() { each(Self::fmt) }\n}",
    "a.java": "class T {\n void fmt() {}\n void show() { each(this::fmt); }\n}",
    "a.cs": "class T {\n void fmt() {}\n void show() { Each(fmt); }\n}",
    "a.cpp": "class T {\n void fmt() {}\n void show() { each(&T::fmt); }\n};",
    "a.rb": "class T\n def fmt; end\n def show\n  each(&method(:fmt))\n end\nend",
}


@pytest.mark.parametrize("path", CALLBACKS)
def test_a_method_that_is_passed_on_is_used(tmp_path, path):
    answer = impact(project(tmp_path, {path: CALLBACKS[path]}), "T.fmt")

    assert [(r["qualified_name"], r["is_guess"]) for r in answer["results"]] == [("T.show", False)]


@pytest.mark.parametrize(
    ("suffix", "definition", "use"),
    [
        ("ts", "export function save() {}", "import { save } from './a'\nexport default { save }"),
        ("ts", "export default function save() {}", "import keep from './a'\nuse([keep])"),
        ("ts", "function save() {}\nexport { save as s }", "import * as a from './a'\nuse(a.s)"),
        ("js", "exports.save = () => {}", "const { save } = require('./a')\nuse({ on: save })"),
        ("py", "def save(): ...", "from a import save as keep\nhooks = [keep]"),
        ("go", "package a\nfunc save() {}", "package a\nvar hooks = []func(){save}"),
        ("c", "void save() {}", "struct hooks all = { .on = save };"),
    ],
)
def test_a_value_outside_any_function_is_a_use(tmp_path, suffix, definition, use):
    workspace = project(tmp_path, {f"a.{suffix}": definition, f"b.{suffix}": use})

    assert users(workspace, "save") == [f"b.{suffix}"]


TYPES = """\
export class Reply { header() {} }
export class Mail { header() {} }
export type Handler<T = any> = (reply: Reply) => void
export interface Callable { (n: number, reply: Reply): void }
export type Options = { on: Handler; all: Handler[] }
export function serve(path: string, ...handlers: Handler[]) {}
export class App { constructor(options: Options) {}; use(f?: (c: { reply: Reply }) => void) {} }
"""


@pytest.mark.parametrize(
    "use",
    [
        "export const cors: Handler = (r) => r.header()",
        "const cors: Callable = function (n, r) { r.header() }",
        "const cors = (): Handler<1> => { return async function cors(r) { r.header() } }",
        "const cors = (): Handler => r => r.header()",
        "const cors = ((r) => r.header()) satisfies Handler",
        "serve('/', other, (r) => r.header())",
        "new App({ on(r) { r.header() } })",
        "new App({ all: [(r) => r.header()] })",
        "function f(app: App) { app.use(({ reply }) => reply.header()) }",
        "function f(all: Reply[]) { all.filter(Boolean).forEach((r) => r.header()) }",
        "function f(all: Set<Reply>) { for (const r of all) r.header() }",
        "function f(all: Map<string, Reply>) { all.get('a')!.header() }",
        "function f<R extends Reply>(r: R) { r.header() }",
        "function f(r: unknown) { (r as Reply).header() }",
    ],
)
def test_typescript_takes_types_from_the_context(tmp_path, use):
    imports = "import { App, Callable, Handler, Reply, serve } from './types'\n"
    workspace = project(tmp_path, {"types.ts": TYPES, "cors.ts": imports + use})

    assert len(users(workspace, "Reply.header")) == 1
    assert impact(workspace, "Mail.header")["results"] == []


CLASSES = "class Reply { void header() {} }\nclass Mail { void header() {} }\n"
LAMBDAS = {
    "a.py": "class Reply:\n def header(self): ...\nclass Mail:\n def header(self): ...\n"
    "def serve(f: Callable[[Reply], None]): ...\ndef cors(): serve(lambda r: r.header())",
    "a.java": CLASSES + "interface H { void on(Reply r); }\n"
    "class A { void serve(H h) {}\n void cors() { serve(r -> r.header()); } }",
    "b.java": CLASSES + "class A { void cors() { Consumer<Reply> c = (r) -> r.header(); } }",
    "a.cs": CLASSES
    + "delegate void H(Reply r);\nclass A { void cors() { H h = r => r.header(); } }",
    "b.cs": CLASSES
    + "class A { void S(Action<Reply> h) {}\n void cors() { S(r => r.header()); } }",
    "a.rs": "struct Reply;\nimpl Reply { fn header(&self) {} }\n"
    "struct Mail;\nimpl Mail { fn header(&self) {} }\n"
    "fn serve<F: Fn(&Reply)>(f: F) {}\nfn cors() { serve(|r| r.header()) }",
}


@pytest.mark.parametrize("path", LAMBDAS)
def test_a_lambda_takes_its_types_from_the_context(tmp_path, path):
    workspace = project(tmp_path, {path: LAMBDAS[path]})

    assert [name[-4:] for name in users(workspace, "Reply.header")] == ["cors"]
    assert impact(workspace, "Mail.header")["results"] == []


def aliases(target, **options):
    return {"compilerOptions": {"paths": {"@shop/*": [target]}, **options}}


def money(**fields):
    return {"libs/money/package.json": {"name": "@shop/money", **fields}}


NPM = {"package.json": {"workspaces": ["libs/*"]}}
LAYOUTS = {
    "paths": {"tsconfig.json": aliases("*/src", baseUrl="libs")},
    "extends, with comments": {
        "web/tsconfig.json": '{ // ours\n "extends": ["../config/base"], /* , */ }',
        "config/base.json": aliases("../libs/*/src/index.ts"),
    },
    "extends a package": {
        **NPM,
        "web/tsconfig.json": {"extends": "config/base.json"},
        "libs/config/package.json": {"name": "config"},
        "libs/config/base.json": aliases("${configDir}/../libs/*/src"),
    },
    "references": {
        "tsconfig.json": {"references": [{"path": "./tsconfig.app.json"}]},
        "tsconfig.app.json": {"include": ["web"], **aliases("./libs/*/src")},
    },
    "npm": NPM | money(main="src/index.ts"),
    "yarn": {"package.json": {"workspaces": {"packages": ["libs/**"]}}} | money(),
    "pnpm": {"pnpm-workspace.yaml": "packages:\n  # all\n  - 'libs/*'\n"} | money(),
    "link": {"web/package.json": {"dependencies": {"@shop/money": "file:../libs/money"}}} | money(),
    "unbuilt": NPM | money(exports={".": {"import": {"types": "./dist/esm/round.d.mts"}}}),
    "outDir": {
        **NPM,
        **money(types="gen/round.d.ts"),
        "libs/money/tsconfig.json": {"compilerOptions": {"outDir": "gen", "rootDir": "src"}},
    },
}
SHOP = {
    "libs/money/src/index.ts": "export * from './tax'\nexport * from './round'",
    "libs/money/src/tax.ts": "import { round } from './index'\nexport * from './index'",
    "libs/money/src/round.ts": "export function round() {}",
    "web/old.ts": "export function round() {}",
    "web/cart.ts": "import { round } from '@shop/money'\nexport function total() { round() }",
}
ROUND = "libs/money/src/round.ts:round"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_modules_resolve_as_the_projects_tools_resolve_them(tmp_path, layout):
    workspace = project(tmp_path, SHOP | LAYOUTS[layout])

    assert users(workspace, ROUND) == ["total"]
    assert lookups.callers(workspace, "web/old.ts:round") == {"results": [], "notes": []}


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"tsconfig.json": "{ nonsense", "package.json": "[1]"},
        {"tsconfig.json": {"extends": "./tsconfig.json", "compilerOptions": {"paths": 1}}},
        {"package.json": {"workspaces": ["libs/*", "!libs/money", "../*"]}} | money(),
    ],
)
def test_an_unresolved_import_is_named_and_the_risk_is_not_low(tmp_path, settings):
    workspace = project(tmp_path, SHOP | settings)

    answer = impact(workspace, ROUND)

    assert answer["risk"] == "medium"
    assert "not resolved: `@shop/money` in web/cart.ts" in answer["reasons"][0]
    assert lookups.callers(workspace, ROUND)["notes"] == answer["reasons"][:1]


def test_a_dependency_or_a_comment_raises_no_doubt(tmp_path):
    files = {"package.json": {"dependencies": {"@shop/money": "^1"}}, "a.ts": "f() // round"}

    assert impact(project(tmp_path, SHOP | files), ROUND)["risk"] == "low"


@pytest.mark.parametrize(
    ("path", "text", "doubt"),
    [
        ("b.ts", "export const f = (x) => x.header()", "could not be traced"),
        ("b.ts", "export const f = (x) => x['header']", "could not be traced"),
        ("b.ts", "class { header ) (", "parsed only in part: b.ts"),
        ("b.vue", "<p>{{ reply.header() }}</p>", "not indexed: b.vue"),
    ],
)
def test_a_name_that_cannot_be_bound_raises_the_risk(repo, path, text, doubt):
    answer = impact(project(repo.path, {"types.ts": TYPES, path: text}), "Reply.header")

    assert answer["risk"] == "medium"
    assert any(doubt in reason for reason in answer["reasons"])


def test_the_index_follows_the_build_settings(code, repo):
    repo.commit("Open the shop", SHOP)
    code("index", cwd=repo.path)
    assert "total" not in code("callers", ROUND, cwd=repo.path)

    (repo.path / "tsconfig.json").write_text(json.dumps(aliases("./libs/*/src")))

    assert "total" in code("callers", ROUND, cwd=repo.path)
