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


def test_a_common_word_is_not_tied_to_its_one_chance_definition(memorax, code, repo):
    repo.commit("Clock", {"test_clock.py": "class Clock:\n    def sleep(self):\n        pass\n"})
    code("index")
    memorax.add("Never call sleep() during bankers rounding")

    (repo.path / "test_clock.py").unlink()

    assert verdict(memorax) == (False, "")


def test_a_function_that_became_a_variable_is_still_there(remembered, memorax, repo):
    repo.write({"money.py": "round_cents = functools.partial(round, ndigits=2)\n"})

    assert verdict(memorax) == (False, "")


def test_without_an_index_a_file_that_was_never_named_may_go(memorax, code, repo):
    repo.commit("Money", {"money.py": ROUND})
    code("index")
    memorax.add("round_cents must use bankers rounding")
    (repo.path / "money.py").unlink()
    repo.commit("Move", {"cents.py": OTHER * 9 + ROUND})

    assert not memorax.search("bankers rounding", repo.add_worktree("fix"))[0]["stale"]


@pytest.mark.slow
def test_verdicts_hold_while_the_index_process_is_not_running(fresh, repo):
    repo.commit("Money", {"money.py": ROUND + OTHER})
    fresh.run("code", "index")
    fresh.run("restart")
    fresh.add("round_cents must use bankers rounding")

    repo.write({"money.py": OTHER, "cents.py": ROUND})
    assert verdict(fresh) == (False, "round_cents is now in cents.py")

    repo.write({"cents.py": OTHER})
    assert verdict(fresh) == (True, "stale: round_cents is no longer in money.py")
