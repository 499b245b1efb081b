"""Memories that are anchored to symbols."""

import pytest

ROUND = "def round_cents(amount):\n    return round(amount, 2)\n"
OTHER = "def other():\n    pass\n"


def verdict(memorax):
    (found,) = memorax.search("bankers rounding")
    return found["stale"], " ".join(found["remarks"])


@pytest.fixture(params=[["money.py"], []], ids=["with its file", "without"])
def remembered(request, memorax, code, repo):
    repo.commit("Money", {"money.py": ROUND + OTHER})
    code("index")
    memorax.add("round_cents must use bankers rounding", files=request.param)


def test_a_memory_goes_stale_with_its_function_though_a_comment_names_it(remembered, memorax, repo):
    repo.write({"money.py": ROUND})
    assert verdict(memorax) == (False, "")

    repo.write({"money.py": f"# round_cents was here\n{OTHER}"})
    assert verdict(memorax) == (True, "stale: round_cents is no longer in money.py")

    repo.write({"money.py": OTHER + ROUND})
    assert verdict(memorax) == (False, "")


def test_a_memory_follows_its_function_to_another_file(remembered, memorax, repo):
    repo.write({"money.py": OTHER, "cents.py": ROUND})
    assert verdict(memorax) == (False, "round_cents is now in cents.py")

    (repo.path / "money.py").unlink()
    assert verdict(memorax) == (False, "round_cents is now in cents.py")

    repo.write({"cents.py": "# round_cents\n"})
    assert verdict(memorax)[0]


def test_a_namesake_that_was_always_there_is_no_move(memorax, code, repo):
    repo.commit("Money", {"money.py": ROUND + OTHER, "legacy.py": ROUND})
    code("index")
    memorax.add("round_cents must use bankers rounding", files=["money.py"])

    repo.write({"money.py": OTHER})

    assert verdict(memorax)[0]


def test_a_method_is_known_by_its_qualified_name(memorax, code, repo):
    repo.commit("Cart", {"cart.py": "class Cart:\n    def total(self):\n        pass\n"})
    code("index")
    memorax.add("`Cart.total` must use bankers rounding")

    repo.write({"cart.py": "class Cart:\n    pass  # total\n"})

    assert verdict(memorax) == (True, "stale: total is no longer in cart.py")
