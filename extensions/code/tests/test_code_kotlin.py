import pytest

from extensions.code.tests.analysed import workspace_of

MODEL = """\
package com.shop.model

interface Priced {
    fun price(): Int
}

class Cart(val tax: Tax) : Priced {
    override fun price(): Int = tax.rate()

    companion object {
        fun empty() = Cart(Tax())
    }
}

class Other {
    fun price() = 0
}

fun Cart.doubled() = price() * 2

fun round(n: Int) = n
"""


def shop(root, body="", package="src/main/kotlin/com/shop"):
    files = {
        f"{package}/model/Model.kt": MODEL,
        f"{package}/model/Tax.java": "class Tax { int rate() { return 1; } }",
        f"{package}/old/Old.kt": "package com.shop.old\n\nfun round(n: Int) = n\n",
        f"{package}/web/Web.kt": "package com.shop.web\n\nimport com.shop.model.*\n"
        f"import com.shop.model.round as snap\n\nfun use(cart: Cart?) {{\n    {body}\n}}\n",
    }
    return workspace_of(root, files)


def called(workspace, name):
    edges = workspace.graph.callees(workspace.symbol(name))
    assert all("/model/" in edge.callee.path for edge in edges)
    # The resolver doubts a top-level name that another package defines too.
    return [e.callee.qualified_name for e in edges if not e.is_guess or e.callee.name == "round"]


def test_definitions_bases_and_calls_into_java(tmp_path):
    workspace = shop(tmp_path)
    cart = workspace.symbol("Cart")

    assert [(s.kind, s.qualified_name) for s in workspace.graph.in_file(cart.path)] == [
        ("interface", "Priced"),
        ("method", "Priced.price"),
        ("class", "Cart"),
        ("method", "Cart.price"),
        ("method", "Cart.empty"),
        ("class", "Other"),
        ("method", "Other.price"),
        ("method", "Cart.doubled"),
        ("function", "round"),
    ]
    assert [base.name for base in workspace.graph.bases(cart)] == ["Priced"]
    assert called(workspace, "Cart.price") == ["Tax.rate"]
    assert called(workspace, "Cart.doubled") == ["Cart.price"]


@pytest.mark.parametrize("package", ["src/main/kotlin/com/shop", "src/main/kotlin"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("cart?.price()", {"Cart.price"}),
        ("cart?.doubled()", {"Cart.doubled"}),
        ("val made = Cart.empty()\n    made.price()", {"Cart.empty", "Cart.price"}),
        ("snap(1)", {"round"}),
        ("if (!round(1)) return", {"round"}),
        ("round<Int>(1)", {"round"}),
        ("all.forEach { each: Other -> each.price() }", {"Other.price"}),
        ("all.map(::round)", {"round"}),
        ("all.map(Other::price)", {"Other.price"}),
    ],
)
def test_calls_and_references_resolve(tmp_path, package, body, expected):
    assert set(called(shop(tmp_path, body, package), "use")) == expected
