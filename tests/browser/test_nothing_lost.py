"""No text is lost, and nothing is decided by accident."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_dashboard import HELM, press, titles, write
from tests.support.repository import Repo

OLD, NEW = (f"The staging database listens on port {port}" for port in (5432, 6432))
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def sign_in(page, link):
    page.get_by_label("Sign-in link").fill(link)
    with page.context.expect_page(timeout=10_000) as opened:
        press(page, "Sign in")
    return opened.value


def test_a_projects_fact_wins_here_only_and_that_is_undone(dashboard_on_its_own, fresh, tmp_path):
    everywhere = fresh.add(OLD, everywhere=True)
    fresh.add(NEW)
    page = dashboard_on_its_own.open("review")

    press(page, "Keep the newer")
    expect(page.get_by_text("It wins in this project")).to_be_visible()
    elsewhere = Repo.create(tmp_path / "elsewhere").path
    assert [each["text"] for each in fresh.search("staging port", cwd=elsewhere)] == [OLD]
    assert [each["text"] for each in fresh.search("staging port")] == [NEW]

    dashboard_on_its_own.open("memory", id=everywhere)
    expect(page.locator(".notice")).to_contain_text("still holds in the others")
    press(page, "Undo")
    expect(page.locator(".notice")).to_have_count(0)


def test_a_conflict_that_another_tab_has_settled_is_refused(dashboard, second_tab, memorax):
    second_tab.expected = ("status of 400",)
    memorax.add(OLD)
    memorax.add(NEW)
    first, second = dashboard.open("review"), second_tab.open("review")

    press(first, "Keep the newer")
    expect(first.get_by_text("No conflicts")).to_be_visible()
    press(second, "Keep the older")

    expect(second.get_by_text("settled already")).to_be_visible()
    expect(second.get_by_text("No conflicts")).to_be_visible()
    assert memorax.texts() == [NEW]


def test_a_double_click_or_a_held_key_decides_once(dashboard, memorax):
    for text in (OLD, NEW, "Invoices are sent on Mondays", "Invoices are sent on Fridays"):
        memorax.add(text)
    page = dashboard.open("review")

    # The page is redrawn between the two clicks.
    page.get_by_role("button", name="Keep the newer").first.click()
    expect(page.locator(".pair")).to_have_count(1)
    page.get_by_role("button", name="Keep the newer").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "Undo")
    expect(page.locator(".pair")).to_have_count(2)

    page.get_by_role("button", name="Keep the newer").first.focus()
    page.keyboard.down("Enter")
    expect(page.locator(".pair")).to_have_count(1)
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    dashboard.open("search")
    expect(titles(page)).to_have_count(3)


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("tasks", "New task"),
        ("add", "Text of the note"),
        ("links", "File or symbol"),
        ("search", "Search memories"),
        ("memory", "Target of the link"),
    ],
)
def test_typing_goes_on_where_it_was_after_a_redraw(dashboard, memorax, name, label):
    page = dashboard.open(name, id=memorax.add(HELM))
    field = page.get_by_label(label)
    field.press_sequentially("half  thought")
    for _ in " thought":
        field.press("ArrowLeft")
    drawn = field.element_handle()

    page.evaluate("dispatchEvent(new Event('refresh'))")
    drawn.wait_for_element_state("hidden")
    page.keyboard.type("a")

    expect(field).to_have_value("half a thought")


def test_drafts_follow_the_user_to_a_restarted_backend(dashboard_on_its_own, fresh):
    tab = dashboard_on_its_own
    tab.expected = ("net::ERR_CONNECTION", "status of 401")
    page = tab.open("tasks")
    page.get_by_label("New task").fill("Half a task")
    tab.open("memory", id=fresh.add(HELM))
    press(page, "Edit")
    page.get_by_label("Text of the memory").fill("Unsaved & 100% mine")

    fresh.run("restart")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Run memorax ui")
    page.get_by_label("Sign-in link").fill("no link")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("no sign-in link")
    page = sign_in(page, tab.trusting(fresh.json("ui", "--no-browser")["url"]))

    expect(page.get_by_label("Text of the memory")).to_have_value("Unsaved & 100% mine")
    assert "Unsaved" not in page.url
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("Unsaved & 100% mine")
    page.get_by_role("link", name="Tasks").click()
    expect(page.get_by_label("New task")).to_have_value("Half a task")


def test_a_used_link_costs_no_draft(dashboard_on_its_own, fresh):
    tab = dashboard_on_its_own
    tab.expected = ("net::ERR_CONNECTION", "status of 401")
    page = tab.open("add")
    page.get_by_label("Fact").fill("Half a fact")
    fresh.run("restart")
    press(page, "Add fact")
    used, new = (fresh.json("ui", "--no-browser")["url"] for _ in range(2))
    assert page.request.get(tab.trusting(used)).ok

    expect(sign_in(page, used).get_by_text("has been used")).to_be_visible()

    expect(sign_in(page, new).get_by_label("Fact")).to_have_value("Half a fact")


@pytest.mark.parametrize("drafts", ['[["cut off', "7"])
def test_an_address_with_broken_drafts_still_opens(dashboard, drafts):
    assert "drafts" not in dashboard.open("add", drafts=drafts).url


def test_letters_typed_before_the_editor_opens_are_no_shortcuts(dashboard, memorax):
    page = dashboard.open("memory", id=memorax.add(HELM))
    held, sent = [], []
    page.route("**/api/memory?*", lambda route: held.append(route))
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))

    with page.expect_request("**/api/memory?*"):
        page.keyboard.press("e")
    page.keyboard.type("fpw")
    page.unroute_all()

    expect(page.get_by_label("Text of the memory")).to_be_visible()
    assert sent == []


def test_a_text_that_is_refused_after_a_redraw_comes_back(dashboard):
    dashboard.expected = ("status of 400",)
    page = dashboard.open("add")
    held = []
    page.route("**/api/add?*", lambda route: held.append(route))
    page.get_by_label("Fact").fill("<private>all of it</private>")
    drawn = page.get_by_label("Fact").element_handle()
    with page.expect_request("**/api/add?*"):
        press(page, "Add fact")

    page.evaluate("dispatchEvent(new Event('refresh'))")
    drawn.wait_for_element_state("hidden")
    held[0].continue_()

    expect(page.get_by_label("Fact")).to_have_value("<private>all of it</private>")


def test_a_refused_text_comes_back_into_its_form(dashboard):
    dashboard.expected = ("status of 400",)
    page = dashboard.open("add")

    page.get_by_label("Fact").fill("<private>all of it</private>")
    press(page, "Add fact")

    expect(page.locator("#toast")).to_contain_text("no text to remember")
    expect(page.get_by_label("Fact")).to_have_value("<private>all of it</private>")


@pytest.mark.parametrize(
    ("name", "label", "button"),
    [
        ("add", "Fact", "Add fact"),
        ("tasks", "New task", "Add"),
        ("memory", "Text of the memory", "Save"),
    ],
)
def test_masking_a_secret_is_said(dashboard, memorax, name, label, button):
    page = dashboard.open(name, id=write(dashboard, "note", HELM))
    if name == "memory":
        press(page, "Edit")

    page.get_by_label(label).fill(f"The bot signs in with {SECRET}")
    press(page, button)

    expect(page.locator("#toast")).to_contain_text("was masked")
    assert SECRET not in "".join(memorax.texts())


def test_a_stale_memory_stays_stale_once_its_typo_is_fixed(dashboard, memorax, repo):
    repo.commit("Add money", {"money.py": "RATE = 1\n"})
    noted = memorax.add("Rates are cahced", files=["money.py"])
    (repo.path / "money.py").unlink()
    page = dashboard.open("memory", id=noted)

    press(page, "Edit")
    page.get_by_label("Text of the memory").fill("Rates are cached")
    press(page, "Save")

    expect(page.locator("h1")).to_have_text("Rates are cached")
    expect(page.get_by_text("stale: money.py is gone")).to_be_visible()
    expect(page.locator("#toast")).not_to_contain_text("masked")


def test_a_long_stack_trace_finds_its_memory(dashboard, memorax):
    known = "LedgerLockedError means that the nightly export still runs"
    memorax.add(HELM)
    memorax.add(known)
    frames = (f'  File "/srv/app/step_{n}.py", line {n}, in run\n    go()\n' for n in range(800))
    trace = f"Traceback (most recent call last):\n{''.join(frames)}LedgerLockedError: locked"
    page = dashboard.open("search")

    page.context.grant_permissions(["clipboard-write"])
    page.evaluate("(text) => navigator.clipboard.writeText(text)", trace)
    page.keyboard.press("ControlOrMeta+v")

    expect(page.get_by_text("Best matches first")).to_be_visible()
    expect(titles(page).first).to_have_text(known)
