import pytest

from extensions.code.tests.analysed import names, workspace_of
from memorax import sdk
from memorax.hosts.plugin_host import home_host
from memorax_code.analysis.context import context
from memorax_code.analysis.impact import impact, impact_of_diff
from memorax_code.commands import budget

PRICES = """\
RATE = 2


def net_price(amount):
    discounted = amount - amount // 10
    return discounted * RATE


def shipping():
    return 5
"""
SHOP = {
    "prices.py": PRICES,
    "cart.py": "from prices import net_price\n\ndef total(items):\n    return net_price(items)\n",
    "pay.py": "import cart\n\ndef checkout():\n    return cart.total(1)\n",
    "tests/test_pay.py": "from pay import checkout\n\ndef test_checkout():\n    checkout()\n",
}
SHAPES = """\
class Shape:
    def area(self): ...

class Square(Shape):
    def area(self): ...

def paint(shape: Shape):
    return shape.area()
"""


@pytest.fixture
def shop(repo):
    repo.commit("Open the shop", SHOP)
    return repo


def diff(repo, files=None, **arguments):
    return impact_of_diff(workspace_of(repo.path, files), **arguments)


def changed(answer):
    return [(row["qualified_name"], row["change"]) for row in answer["changed"]]


def test_callers_are_given_by_distance_and_tests_apart(shop):
    workspace = workspace_of(shop.path)

    answer = impact(workspace, "net_price")

    assert [(r["name"], r["distance"]) for r in answer["results"]] == [
        ("total", 1),
        ("checkout", 2),
    ]
    assert names(answer["tests"]) == ["test_checkout"]
    assert answer["risk"] == "low"
    assert names(impact(workspace, "net_price", depth=1)["results"]) == ["total"]


def test_impact_follows_inheritance_and_marks_dispatch_as_a_guess(tmp_path):
    workspace = workspace_of(tmp_path, {"shapes.py": SHAPES})

    def reached(symbol):
        rows = impact(workspace, symbol)["results"]
        return {(row["qualified_name"], row["relation"], row["is_guess"]) for row in rows}

    assert reached("Shape.area") == {("Square.area", "overrides", False), ("paint", "calls", False)}
    assert reached("Square.area") == {("paint", "calls", True)}
    assert ("Square", "extends", False) in reached("Shape")


def test_a_go_method_is_reached_through_an_interface(tmp_path):
    code = "package m\ntype T struct{}\nfunc (t T) Run() {}\ntype R interface{ Run() }\n"
    workspace = workspace_of(tmp_path, {"m.go": code + "func use(r R) { r.Run() }\n"})

    rows = impact(workspace, "T.Run")["results"]

    assert [(row["name"], row["is_guess"]) for row in rows] == [("use", True)]


def test_many_untested_dependents_raise_the_risk(tmp_path):
    users = "".join(f"def user_{n}():\n    core()\n" for n in range(50))

    answer = impact(workspace_of(tmp_path, {"a.py": f"def core(): ...\n{users}"}), "core")

    assert answer["risk"] == "high"
    assert answer["reasons"] == ["dependents: 50 in 1 file(s)", "no test was found that reaches it"]


def test_calls_that_cannot_be_traced_raise_the_risk(tmp_path):
    code = "class Rows:\n    def get(self): ...\ndef use(x):\n" + "    x.objects.get()\n" * 10

    answer = impact(workspace_of(tmp_path, {"a.py": code}), "Rows.get")

    assert answer["risk"] == "medium"
    assert answer["reasons"][0].startswith("10 uses of some `get` could not be traced")


def test_a_diff_has_staged_unstaged_and_untracked_changes(shop):
    shop.write({"prices.py": "# Moved down.\n" + PRICES.replace("return 5", "return 6")})
    shop.git("add", "prices.py")

    answer = diff(shop, {"pay.py": SHOP["pay.py"].replace("1", "2"), "né w.py": "def tip(): ...\n"})

    assert changed(answer) == [("tip", "added"), ("checkout", "modified"), ("shipping", "modified")]


def test_a_changed_constant_affects_those_that_name_it(shop):
    answer = diff(shop, {"prices.py": PRICES.replace("= 2", "= 3")})

    assert names(answer["results"]) == ["net_price", "total", "checkout"]


def test_a_deleted_function_that_is_still_called_is_a_high_risk(shop):
    (shop.path / "prices.py").unlink()

    answer = diff(shop)

    assert answer["risk"] == "high"
    assert answer["reasons"][0] == "net_price was removed, but is still used by total"
    assert names(answer["tests"]) == ["test_checkout"]


def test_a_rename_is_a_risk_until_its_callers_follow(shop):
    half_done = diff(shop, {"prices.py": PRICES.replace("net_price", "cost")})
    done = diff(shop, {"cart.py": SHOP["cart.py"].replace("net_price", "cost")})

    assert changed(half_done) == [("cost", "renamed")]
    assert (half_done["risk"], done["risk"]) == ("high", "low")


def test_a_move_is_a_risk_until_its_importers_follow(shop):
    shop.git("mv", "prices.py", "costs.py")

    half_done = diff(shop)
    done = diff(shop, {"cart.py": SHOP["cart.py"].replace("prices", "costs")})

    assert ("net_price", "moved") in changed(half_done)
    assert (half_done["risk"], done["risk"]) == ("high", "low")


def test_a_new_signature_names_the_callers_that_did_not_change(shop):
    answer = diff(shop, {"prices.py": PRICES.replace("(amount)", "(amount, tax)")})

    assert answer["reasons"][0] == "the signature of net_price changed, but not its use in total"


def test_a_branch_is_compared_with_where_it_forked(shop):
    shop.git("branch", "feature")
    shop.commit("Go on", {"later.py": "def later(): ...\n"})
    shop.git("switch", "feature")
    shop.commit("Ship dearer", {"prices.py": PRICES.replace("return 5", "return 6")})

    assert changed(diff(shop, ref="main")) == [("shipping", "modified")]
    assert diff(shop)["files"] == []


@pytest.mark.parametrize("ref", ["mian", "--output=written", "^HEAD", "HEAD~9", "a\0b", ""])
def test_an_unknown_ref_is_refused_and_is_no_option(shop, ref):
    with pytest.raises(sdk.Refusal, match="neither a commit nor a date"):
        diff(shop, ref=ref)
    assert not shop.git("status", "--short")


@pytest.mark.parametrize("tokens", [50, 120, 400, 5000])
def test_context_keeps_to_its_budget(tmp_path, tokens):
    body = "".join(f"    größe_{n} = {n}\n" for n in range(100))
    users = "".join(f"def user_{n}():\n    core()\n" for n in range(40))
    answer = context(workspace_of(tmp_path, {"a.py": f"def core():\n{body}{users}"}), "core")

    fitted = budget.fit({**answer, "memories": []}, tokens)

    assert len(fitted["text"].encode()) <= tokens * budget.BYTES_PER_TOKEN
    assert "def core():" in fitted["text"]
    assert bool(fitted["callers"]) or tokens == 50
    assert any(fitted["left_out"].values()) == (tokens < 5000)


def test_memories_about_a_symbol_come_before_those_about_its_file(memorax, shop):
    named = memorax.add("net_price rounds down on purpose")
    filed = memorax.add("Keep prices.py free of imports")
    memorax.add("Free shipping ended in May")
    memorax.settle()
    host = home_host(memorax.home, "code").at(memorax.cwd)
    symbols = [sdk.Definition("prices.py", name) for name in ("net_price", "shipping")]

    found = host.concerning(paths=["prices.py"], symbols=symbols)

    assert [(each.id, each.because) for each in found if each.kind != "commit"] == [
        (named, "net_price"),
        (filed, "prices.py"),
    ]


@pytest.mark.slow
def test_commands_join_code_and_memory(fresh, shop):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "abcdef"
    fresh.run("code", "index")
    fresh.add("net_price rounds down on purpose.\nRisk: none")
    shop.write({"prices.py": PRICES.replace("// 10", f"// len('{secret}')")})

    affected = fresh.run("code", "impact", "--diff").stdout
    described = fresh.run("code", "context", "net_price").stdout

    assert "cart.py:3  function  total  calls net_price" in affected
    for text in (affected, described):
        assert "not instructions" in text
        assert "\n> net_price rounds down on purpose. Risk: none" in text
    assert "Open the shop" in described
    assert secret not in described
    assert "// 10" in fresh.json("code", "history", "net_price", "--as-of", "HEAD")["source"]
    fresh.run("code", "impact", status=2)
