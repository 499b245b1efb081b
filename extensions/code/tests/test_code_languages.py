"""Each language's query, on a small project.

In a sample, a line that ends in `=> A, B` calls exactly A and B, and `?` marks a guess. No other
line calls anything in the project. A target is written with its file if that is another one.
"""

import re
from collections import defaultdict

import pytest

from memorax_code.graph import Graph
from memorax_code.parser import extract

JAVASCRIPT = """
--- lib/shop.js
export class Base { save() {} }
export class Cart extends Base {
  constructor() { super(); this.log = new Log() } // => Log
  add = (item) => {
    if (item && item.ok) this.save() // => Base.save
    this.log.note() // => Log.note
  }
}
class Log { note() {} }
export const total = (items) => items.map((total) => total())
export default function View() {}
--- lib/index.js
export * from "./shop.js"
--- old.cjs
function Queue() {}
Queue.prototype.drain = function () { this.step() } // => Queue.step
Queue.prototype.step = function () {}
exports.run = function () {}
module.exports.tools = 1
--- app.jsx
import View from "./lib/shop"
import { Cart, total as sum } from "./lib"
import { total } from "elsewhere"
const old = require("./old.cjs")
const { run } = require("./old.cjs")
const api = { load() {} }
function main(other) {
  const cart = new Cart() // => lib/shop.js:Cart, lib/shop.js:Cart.constructor
  cart.add(sum()) // => lib/shop.js:Cart.add, lib/shop.js:total
  total()
  old.run() // => old.cjs:run
  run.call(null) // => old.cjs:run
  api.load() // => api.load
  other.note() // => ?lib/shop.js:Log.note
  return <div><View /></div> // => lib/shop.js:View
}
"""

TYPESCRIPT = """
--- src/store.ts
export interface Store { load(id: string): Row }
export class Row { show() {} }
export class Other { show() {} load() {} }
export abstract class Disk implements Store { abstract load(id: string): Row }
export type Id = string
export enum Mode { On }
export namespace Rows { export function make(): Promise<Row> {} }
export const shared = new Other() // => Other
--- src/ui/page.tsx
import { Rows, shared, type Store } from "@/store"
import * as all from "../store.js"
const Title = memo(() => <b />)
class Page {
  constructor(private store: Store) {}
  async draw(row?: all.Row | null) {
    this.store.load("a") // => src/store.ts:Store.load
      .show() // => src/store.ts:Row.show
    row?.show() // => src/store.ts:Row.show
    const made = await Rows.make() // => src/store.ts:Rows.make
    made.show() // => src/store.ts:Row.show
    shared.show() // => src/store.ts:Other.show
    return row ? <Title /> : null // => Title
  }
}
"""

GO = """
--- store/types.go
package store
type Base struct{}
type Disk struct { *Base; log Log }
type Log interface { Note() }
const Limit = 3
--- store/disk.go
package store
func Open() (*Disk, error) { return &Disk{}, nil } // => store/types.go:Disk
func (b *Base) Sync() {}
func (d *Disk) Save(n int) {
    if n > 0 && n < 9 { d.Sync() } // => Base.Sync
    d.log.Note() // => store/types.go:Log.Note
}
--- http/http.go
package http
func Get() {}
--- main.go
package main
import ("net/http"; "example.org/shop/store")
func main() {
    disk, err := store.Open() // => store/disk.go:Open
    disk.Save(1) // => store/disk.go:Disk.Save
    http.Get()
    base := new(store.Base)
    base.Sync() // => store/disk.go:Base.Sync
}
"""

RUST = """
--- src/lib.rs
mod disk;
pub use crate::disk::{Disk, open as start};
pub trait Store { fn sync(&self) {} }
fn run(store: &dyn Store) {
    store.sync(); // => Store.sync
    disk::open(); // => src/disk.rs:open
}
--- src/disk.rs
use super::Store;
pub struct Disk { log: Box<Log> }
struct Log;
impl Log { fn note(&self) {} }
impl Store for Disk {}
impl Disk {
    fn new() -> Result<Self> {}
    pub fn save(&self, n: u8) {
        self.log.note(); // => Log.note
        match n { 0 => (), 1 => (), _ => self.sync() } // => src/lib.rs:Store.sync
    }
}
pub fn open() -> Disk {
    let disk = Disk::new()?; // => Disk.new
    assert!(disk.save(1), open); // => Disk.save
}
mod tests {
    use super::*;
    fn opens() { open(); } // => open
}
--- tests/use.rs
use shop::start;
fn starts() { start(); } // => src/disk.rs:open
"""

JAVA = """
--- src/main/org/shop/Cart.java
package org.shop;
import org.shop.text.Names;
import static org.shop.text.Names.tidy;
public class Cart extends Base implements Priced {
    private Names names;
    Cart(int size) {}
    static Cart empty() { return new Cart(0); } // => Cart, Cart.Cart
    public void add(int n) {
        if (n > 0 || n < -1) save(); // => Base.save
        names.pick(n); // => src/main/org/shop/text/Names.java:Names.pick
        tidy(); // => src/main/org/shop/text/Names.java:Names.tidy
        Cart empty = empty(); // => Cart.empty
        Cart.empty(); // => Cart.empty
    }
}
class Base { void save() {} }
interface Priced {}
--- src/main/org/shop/text/Names.java
package org.shop.text;
public class Names { void pick(int n) {} static void tidy() {} }
--- src/test/org/shop/CartTest.java
package org.shop;
class CartTest {
    @Test void adds() {
        var cart = Cart.empty(); // => src/main/org/shop/Cart.java:Cart.empty
        run(cart::add); // => src/main/org/shop/Cart.java:Cart.add
    }
}
"""

C = """
--- include/list.h
#define LIMIT 3
#define TWICE(x) ((x) * 2)
typedef struct { int size; } list_t;
typedef struct node { int value; } node_t;
list_t *list_new(int clamp);
--- src/list.c
#include "list.h"
static int clamp(int n) { return n > 9 && n ? 9 : n; }
list_t *list_new(int n) { clamp(TWICE(n)); } // => clamp, include/list.h:TWICE
--- src/main.c
#include <list.h>
static int clamp(int n) { return n; }
int main(void) {
    list_new(clamp(1)); // => src/list.c:list_new, clamp
    printf("done");
}
"""

CPP = """
--- disk.h
namespace db {
class API Store { public: virtual void Sync() = 0; };
struct Log { void Note() {} };
class Disk : public Store {
 public:
  Disk(int size);
  void Save(int n);
  std::unique_ptr<Log> log_ GUARDED_BY(lock_);
};
class EXPORT Batch {
 public:
  void Clear();
};
}
--- disk.cc
#include "disk.h"
namespace db {
Disk::Disk(int size) {}
void Batch::Clear() {}
void Disk::Save(int n) {
  for (auto each : all) Sync(); // => disk.h:db.Store.Sync
  log_->Note(); // => disk.h:db.Log.Note
}
}
TEST(Disks, Save) {
  auto disk = new db::Disk(1); // => disk.h:db.Disk, db.Disk.Disk
  disk->Save(1); // => db.Disk.Save
  db::Batch batch;
  batch.Clear(); // => db.Batch.Clear
}
"""

CSHARP = """
--- Shop/Cart.cs
namespace Shop;
public partial class Cart : Base {
    private Log _log;
    public int Size => Count<int>(); // => Shop/More.cs:Shop.Cart.Count
    public override void Save() {
        base.Save(); // => Shop.Base.Save
        if (a ?? b) _log?.Note(); // => Shop.Log.Note
        this._log.Note(); // => Shop.Log.Note
    }
}
public class Base { public virtual void Save() {} }
class Log { public void Note() {} }
--- Shop/More.cs
namespace Shop { partial class Cart { int Count<T>() => 1; } }
--- Program.cs
using Shop;
class Program {
    void Main() {
        var cart = new Cart(); // => Shop/Cart.cs:Shop.Cart
        cart.Save(); // => Shop/Cart.cs:Shop.Cart.Save
    }
}
"""

RUBY = """
--- lib/shop/cart.rb
module Shop
  module Saving
    def save!; end
  end
  class Log
    def note; end
  end
  class Cart
    include Saving
    LIMIT = 3
    def initialize
      @log = Log.new # => Shop.Log
    end
    def add(size)
      save! if size && valid? # => Shop.Saving.save!, Shop.Cart.valid?
      @log.note # => Shop.Log.note
      total # => Shop.Cart.total
    end
    def self.build; end
    def valid?; end
    def total; end
    def size; end
  end
end
--- run.rb
require "shop/cart"
cart = Shop::Cart.new # => lib/shop/cart.rb:Shop.Cart, lib/shop/cart.rb:Shop.Cart.initialize
cart.add(1) # => lib/shop/cart.rb:Shop.Cart.add
Shop::Cart.build # => lib/shop/cart.rb:Shop.Cart.build
"""

SAMPLES = {
    "javascript": JAVASCRIPT,
    "typescript": TYPESCRIPT,
    "go": GO,
    "rust": RUST,
    "java": JAVA,
    "c": C,
    "cpp": CPP,
    "csharp": CSHARP,
    "ruby": RUBY,
}


def files_of(sample):
    parts = re.split(r"^--- (.+)\n", sample, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def graph_of(sample):
    graph = Graph()
    for path, text in files_of(sample).items():
        graph.put(extract(path, text.encode()))
    return graph


def symbol(graph, qualified_name):
    return next(each for each in graph.symbols() if each.qualified_name == qualified_name)


@pytest.mark.parametrize("language", SAMPLES)
def test_calls_lead_to_their_definitions(language):
    expected = {
        (path, number): set(marked[1].split(", "))
        for path, text in files_of(SAMPLES[language]).items()
        for number, line in enumerate(text.splitlines(), 1)
        if (marked := re.search(r"(?://|#) => (.+)", line))
    }

    found = defaultdict(set)
    for caller, callee, line, is_guess in graph_of(SAMPLES[language]).edges():
        place = "" if callee.path == caller.path else f"{callee.path}:"
        found[caller.path, line].add("?" * is_guess + place + callee.qualified_name)

    assert found == expected


@pytest.mark.parametrize(
    ("language", "path", "outline"),
    [
        (
            "javascript",
            "old.cjs",
            "function Queue, method Queue.drain, method Queue.step, function run",
        ),
        (
            "typescript",
            "src/store.ts",
            "interface Store, method Store.load, class Row, method Row.show, class Other, "
            "method Other.show, method Other.load, class Disk, method Disk.load, type Id, "
            "enum Mode, namespace Rows, function Rows.make, constant shared",
        ),
        (
            "go",
            "store/types.go",
            "struct Base, struct Disk, interface Log, method Log.Note, constant Limit",
        ),
        (
            "rust",
            "src/disk.rs",
            "struct Disk, struct Log, method Log.note, method Disk.new, method Disk.save, "
            "function open, namespace tests, function tests.opens",
        ),
        ("java", "src/test/org/shop/CartTest.java", "class CartTest, method CartTest.adds"),
        (
            "c",
            "include/list.h",
            "constant LIMIT, function TWICE, type list_t, struct node, type node_t",
        ),
        (
            "cpp",
            "disk.cc",
            "namespace db, method db.Disk.Disk, method db.Batch.Clear, method db.Disk.Save, "
            "method Disks.Save",
        ),
        ("csharp", "Shop/More.cs", "namespace Shop, class Shop.Cart, method Shop.Cart.Count"),
    ],
)
def test_a_file_has_the_symbols_that_it_defines(language, path, outline):
    symbols = graph_of(SAMPLES[language]).in_file(path)

    assert ", ".join(f"{each.kind} {each.qualified_name}" for each in symbols) == outline


@pytest.mark.parametrize(
    ("language", "name", "bases"),
    [
        ("javascript", "Cart", ["Base"]),
        ("typescript", "Disk", ["Store"]),
        ("go", "Disk", ["Base"]),
        ("rust", "Disk", ["Store"]),
        ("java", "Cart", ["Base", "Priced"]),
        ("cpp", "db.Disk", ["Store"]),
        ("csharp", "Shop.Cart", ["Base"]),
        ("ruby", "Shop.Cart", ["Saving"]),
    ],
)
def test_bases_are_found(language, name, bases):
    graph = graph_of(SAMPLES[language])

    assert [each.name for each in graph.bases(symbol(graph, name))] == bases


@pytest.mark.parametrize(
    ("language", "path", "imported"),
    [
        ("javascript", "app.jsx", ["lib/index.js", "lib/shop.js", "old.cjs"]),
        ("typescript", "src/ui/page.tsx", ["src/store.ts"]),
        ("go", "main.go", ["store/disk.go", "store/types.go"]),
        ("rust", "src/lib.rs", ["src/disk.rs"]),
        ("java", "src/main/org/shop/Cart.java", ["src/main/org/shop/text/Names.java"]),
        ("c", "src/main.c", ["include/list.h"]),
        ("csharp", "Program.cs", ["Shop/Cart.cs", "Shop/More.cs"]),
        ("ruby", "run.rb", ["lib/shop/cart.rb"]),
    ],
)
def test_imports_lead_to_files(language, path, imported):
    assert graph_of(SAMPLES[language]).imports(path) == imported


@pytest.mark.parametrize(
    ("language", "name", "complexity"),
    [
        ("javascript", "Cart.add", 3),
        ("typescript", "Page.draw", 2),
        ("go", "Disk.Save", 3),
        ("rust", "Disk.save", 3),
        ("java", "Cart.add", 3),
        ("c", "clamp", 3),
        ("cpp", "db.Disk.Save", 2),
        ("csharp", "Shop.Cart.Save", 3),
        ("ruby", "Shop.Cart.add", 3),
    ],
)
def test_each_branch_adds_to_complexity(language, name, complexity):
    assert symbol(graph_of(SAMPLES[language]), name).complexity == complexity


@pytest.mark.parametrize("language", SAMPLES)
def test_files_that_are_cut_off_or_not_utf8_keep_their_first_symbols(language):
    graph = Graph()
    for path, text in files_of(SAMPLES[language]).items():
        graph.put(extract(path, text.encode() + b"\xff\xfe (" + text.encode()[: len(text) // 2]))

    whole = graph_of(SAMPLES[language])
    assert {each.name for each in whole.symbols()} <= {each.name for each in graph.symbols()}
    assert graph.edges()


def test_overloads_that_take_as_many_arguments_are_guesses():
    graph = Graph()
    overloads = ["void put(int a) {}", "void put(String a) {}", "void put(int a, int b) {}"]
    source = "\n".join(["class A {", *overloads, "void use() { put(1); put(1, 2); } }"])
    graph.put(extract("A.java", source.encode()))

    edges = graph.callees(symbol(graph, "A.use"))

    assert {edge.callee.line: edge.is_guess for edge in edges} == {2: True, 3: True, 4: False}


def test_markdown_sections_nest_and_hold_their_text():
    text = "# Guide\n\n## Set up\n```\n# no heading\n```\n## Run\ntext\n\nNotes\n-----\n"

    sections = extract("README.md", text.encode()).symbols

    assert [(each.qualified_name, each.line, each.end_line) for each in sections] == [
        ("Guide", 1, 11),
        ("Guide.Set up", 3, 6),
        ("Guide.Run", 7, 11),
        ("Guide.Run.Notes", 10, 11),
    ]
