"""How references are resolved, shown with Python."""

import pytest

from memorax_code.graph import Graph
from memorax_code.parser import extract

TOOLS = "def cut(): pass\n"
# Two unrelated classes share their method's name, so no guess can find it.
SHAPES = """\
class Circle:
    def area(self): pass
class Square:
    def area(self): pass
"""


def graph_of(files):
    graph = Graph()
    for path, source in files.items():
        graph.put(extract(path, source.encode()))
    return graph


def symbol(graph, qualified_name):
    return next(each for each in graph.symbols() if each.qualified_name == qualified_name)


def callers(graph, qualified_name):
    edges = graph.callers(symbol(graph, qualified_name))
    return [edge.caller.qualified_name + "?" * edge.is_guess for edge in edges]


@pytest.mark.parametrize(
    ("imported", "call"),
    [
        ("from shop.tools import cut", "cut"),
        ("from shop.tools import cut as trim", "trim"),
        ("import shop.tools", "shop.tools.cut"),
        ("import shop.tools as t", "t.cut"),
        ("from shop import tools", "tools.cut"),
        ("from .. import tools", "tools.cut"),
        ("from ..tools import *", "cut"),
        ("from shop import snip", "snip"),
        ("import shop", "shop.snip"),
    ],
)
def test_a_call_is_followed_through_an_import(imported, call):
    graph = graph_of(
        {
            "src/shop/__init__.py": "from .tools import cut as snip",
            "src/shop/tools.py": TOOLS,
            "src/shop/web/page.py": f"{imported}\ndef use(): {call}()",
            "src/zoo.py": TOOLS,
        }
    )

    assert callers(graph, "cut") == ["use"]
    assert [edge.callee.path for edge in graph.edges()] == ["src/shop/tools.py"]


def test_a_module_in_a_package_does_not_hide_the_standard_library():
    graph = graph_of({"a/__init__.py": "", "a/json.py": TOOLS, "a/b.py": "import json\njson.cut()"})

    assert callers(graph, "cut") == []


@pytest.mark.parametrize(
    "source",
    [
        "def use(cut): cut()",
        "def use(*cut): cut()",
        "def use():\n cut = other()\n cut()",
        "def use():\n for a, cut in x: cut()",
        "def use():\n def cut(): pass\n cut()",
        "def use(cut):\n def inner(): cut()",
        "use = lambda cut: cut()",
        "def use():\n from elsewhere import cut\n cut()",
    ],
)
def test_an_inner_name_hides_an_outer_one(source):
    assert callers(graph_of({"a.py": TOOLS + source}), "cut") == []


@pytest.mark.parametrize(
    "source",
    [
        "def use():\n cut = cut_twice = 1\ndef other(): cut()",
        "def other():\n print(*cut)\n cut()",
        "def other():\n [cut for cut in x]\n cut()",
    ],
)
def test_a_name_is_hidden_only_in_its_own_scope(source):
    assert callers(graph_of({"a.py": TOOLS + source}), "cut") == ["other"]


def test_a_method_needs_a_receiver():
    graph = graph_of({"a.py": TOOLS + "class A:\n def cut(self): cut()"})

    assert (callers(graph, "cut"), callers(graph, "A.cut")) == (["A.cut"], [])


@pytest.mark.parametrize(
    "source",
    [
        "def use(): Square().area()",
        "def use():\n x = Circle()\n x = Square()\n x.area()",
        "def use(x: Square): x.area()",
        "def use(x: 'Optional[Square]' = None): x.area()",
        "def make() -> Square: ...\ndef use(): make().area()",
        "def make():\n x = Square()\n return x\ndef use(): make().area()",
        "def use(): UNIT.area()\nUNIT = Square()",
        "def use():\n with Square() as x: x.area()",
        "class A:\n def __init__(self, x: Square): self.x = x\ndef use(): A().x.area()",
        "class A:\n kind = Square\ndef use(): A.kind().area()",
        "class A:\n @property\n def x(self): return Square()\ndef use():\n x = A().x\n x.area()",
        "class A(Square):\n @classmethod\n def new(cls): return cls()\ndef use(): A.new().area()",
    ],
)
def test_the_type_of_a_receiver_is_followed(source):
    graph = graph_of({"shapes.py": SHAPES, "a.py": f"from shapes import *\n{source}"})

    assert (callers(graph, "Square.area"), callers(graph, "Circle.area")) == (["use"], [])


DIAMOND = """\
class Base:
    def __init__(self): pass
    def run(self): pass
class Left(Base): pass
class Right(Base):
    def run(self): super().run()
class Both(Left, Right):
    def go(self): self.run()
def make(): Both()
"""


def test_methods_are_found_in_the_order_of_inheritance():
    graph = graph_of({"a.py": DIAMOND})

    assert callers(graph, "Right.run") == ["Both.go"]
    assert callers(graph, "Base.run") == ["Right.run"]


def test_making_an_instance_calls_the_class_and_its_constructor():
    graph = graph_of({"a.py": DIAMOND})

    assert callers(graph, "Both") == callers(graph, "Base.__init__") == ["make"]
    assert [e.callee.name for e in graph.callees(symbol(graph, "make"))] == ["Both", "__init__"]


def test_inheritance_is_known_in_both_directions():
    graph = graph_of({"a.py": DIAMOND, "b.py": "from a import Base as B\nclass Far(B): pass"})

    assert [s.name for s in graph.bases(symbol(graph, "Both"))] == ["Left", "Right"]
    assert [s.name for s in graph.subclasses(symbol(graph, "Base"))] == ["Left", "Right", "Far"]
    assert graph.overrides(symbol(graph, "Right.run")) == [symbol(graph, "Base.run")]


def test_a_guess_is_marked_and_made_only_where_it_is_likely():
    graph = graph_of(
        {
            "shapes.py": SHAPES + "class Pen:\n def refill(self): pass\n def append(self): pass",
            "a.py": "import os\n"
            "def unknown(x): x.refill(); x.area(); x.append()\n"
            "def foreign(): os.refill(); ''.refill()\n"
            "class Heir(os.Thing):\n def use(self): self.refill()",
        }
    )

    assert [(e.caller.name, e.callee.name, e.is_guess) for e in graph.edges()] == [
        ("unknown", "refill", True)
    ]


def test_answers_follow_changes_to_other_files():
    graph = graph_of({"a.py": "from b import cut\ncut()", "tools.py": TOOLS})
    assert callers(graph, "cut") == []

    graph.put(extract("b.py", b"from tools import cut"))
    assert callers(graph, "cut") == ["a.py"]
    assert (graph.imports("b.py"), graph.importers("b.py")) == (["tools.py"], ["a.py"])

    graph.remove("b.py")
    assert callers(graph, "cut") == graph.imports("a.py") == []

    graph.put(extract("tools.py", b"def paste(): pass"))
    assert (graph.named("cut"), len(graph.named("paste"))) == ([], 1)


def test_cycles_and_long_chains_end():
    chain = "".join(f"x{n + 1} = x{n}\n" for n in range(500))
    graph = graph_of(
        {
            "a.py": "from b import *\nfrom b import f, B\nclass A(B):\n def m(self): self.n(); f()",
            "b.py": "from a import *\nfrom a import f, A\nclass B(A):\n def n(self): g().n()",
            "c.py": f"def loop(): return loop()\n{chain}x500.loop()\nloop().loop()",
        }
    )

    assert "A.m" in callers(graph, "B.n")
    assert callers(graph, "loop") == ["loop", "c.py"]


def test_a_line_belongs_to_the_innermost_symbol():
    graph = graph_of({"a.py": "import os\n" + SHAPES})

    assert [s and s.name for s in (graph.at("a.py", n) for n in (1, 2, 3))] == [
        None,
        "Circle",
        "area",
    ]


def test_a_callback_is_mentioned_and_a_plain_call_is_not():
    graph = graph_of({"a.py": "def key(): pass\ndef run(): sorted([], key=key)\nrun()"})

    assert [s.name for s in graph.symbols() if graph.is_mentioned(s)] == ["key"]
