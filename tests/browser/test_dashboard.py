import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import Error, expect

from memorax import sdk
from tests.support.claude_session import ClaudeSession
from tests.support.product import eventually
from tests.support.repository import Repo

HELM = "We deploy the billing service with Helm"
PAGES = (
    "search",
    "sessions",
    "told",
    "review",
    "tasks",
    "personal",
    "lessons",
    "links",
    "activity",
)
HOSTILE = '<script>alert(1)</script><img src=x onerror="alert(2)">'


def titles(page):
    return page.locator("main .title")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def write(dashboard, kind, text, **fields):
    return dashboard.project.write(kind=kind, text=text, **fields).record.id


def link(relation, kind, target):
    return sdk.Link(relation=relation, kind=sdk.LinkKind(kind), target=target)


def turn(user, client, session, days_ago):
    at = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
    source = {"client": client, "session": session}
    return {"user": user, "assistant": "Done.", "source": source, "created_at": at}


def test_the_link_of_ui_opens_this_project_and_the_switcher_another(dashboard, memorax, tmp_path):
    memorax.add(HELM)
    memorax.add("The docs are built with Sphinx", cwd=Repo.create(tmp_path / "manual").path)
    page = dashboard.page

    page.goto(memorax.json("ui", "--no-browser")["url"])
    expect(titles(page)).to_have_text([HELM])
    page.get_by_label("Project", exact=True).select_option(label="manual")
    expect(titles(page)).to_have_text(["The docs are built with Sphinx"])


def test_every_page_of_an_empty_project_says_what_to_do_and_has_a_key(dashboard):
    page = dashboard.open("activity")

    for key, name in reversed(list(enumerate(PAGES, 1))):
        page.keyboard.press(str(key))
        expect(page.locator(f"main[data-page={name}] .empty p").first).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Move a task")


def test_search_follows_typing_and_filters_and_explains_the_rank(dashboard, memorax):
    memorax.add(HELM)
    memorax.add("Invoices round half to even")
    write(dashboard, "note", "Helm values\n\nEach cluster has its own file.")
    memorax.settle()
    page = dashboard.open("search")

    page.keyboard.type("deploy with helm")
    expect(page.get_by_text("Best matches first")).to_be_visible()
    expect(titles(page).first).to_have_text(HELM)
    page.locator("summary").first.click()
    expect(page.locator(".shares").first).to_contain_text(re.compile(r"Shares words\+\d"))
    page.get_by_label("Kind").select_option("note")
    expect(titles(page)).to_have_text(["Helm values"])

    page.reload()
    expect(titles(page)).to_have_text(["Helm values"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("article")).to_contain_text("Each cluster has its own file.")


def test_sessions_of_all_clients_share_a_timeline_and_lists_are_paged(dashboard, memorax):
    steps = [turn(f"Step {n}", "codex", "long", 5 - n / 100) for n in range(25)]
    memorax.import_lines([*steps, turn("Fix the login", "claude", "short", 1)])
    page = dashboard.open("sessions")

    expect(titles(page)).to_have_text(["Fix the login", "Step 0"])
    expect(page.locator(".lanes .client")).to_have_text(["claude", "codex"])
    titles(page).last.click()
    expect(page.locator(".asked")).to_have_text([f"Step {n}" for n in range(20)])
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".asked")).to_have_text([f"Step {n}" for n in range(20, 25)])


def test_a_memory_is_edited_pinned_and_forgotten_and_comes_back(dashboard, memorax):
    noted = memorax.add(HELM)
    page = dashboard.open("memory", id=noted)
    expect(page.locator(".facts").first).to_contain_text("main")

    page.keyboard.press("e")
    page.get_by_label("Text of the memory").fill("We deploy with Argo")
    page.keyboard.press("Control+Enter")
    expect(page.locator("h1")).to_have_text("We deploy with Argo")
    page.get_by_text("Until").click()
    expect(page.get_by_text(HELM)).to_be_visible()

    press(page, "Pin")
    expect(page.get_by_role("button", name="Unpin")).to_be_focused()
    assert dashboard.project.show(noted).notes.pinned

    press(page, "Forget")
    expect(page.get_by_text("This memory is forgotten")).to_be_visible()
    assert memorax.texts() == []
    page.keyboard.press("u")
    expect(page.get_by_role("button", name="Forget")).to_be_visible()
    assert memorax.texts() == ["We deploy with Argo"]


def test_an_edit_that_was_overtaken_shows_both_texts_and_loses_neither(dashboard, memorax):
    noted = memorax.add(HELM)
    page = dashboard.open("memory", id=noted)
    press(page, "Edit")
    page.get_by_label("Text of the memory").fill("Mine")
    dashboard.project.write(id=noted, text="Theirs")

    press(page, "Save")
    expect(page.locator(".conflict")).to_contain_text("Theirs")
    expect(page.get_by_label("Text of the memory")).to_have_value("Mine")
    assert memorax.texts() == ["Theirs"]

    press(page, "Replace it with mine")
    expect(page.locator("h1")).to_have_text("Mine")
    assert [old.text for old in dashboard.project.show(noted).history] == [HELM, "Theirs"]


def test_prompts_arrive_live_with_what_they_were_told(dashboard, memorax):
    memorax.add(HELM)
    memorax.settle()
    page, session = dashboard.open("told"), ClaudeSession(memorax)

    told = session.ask("How do we deploy the billing service?")
    page.get_by_text("The exact text").click()
    assert HELM in told
    assert page.locator("pre").text_content().strip() == told
    session.ask("Which font does the brochure use?")
    expect(page.locator(".row").first).to_contain_text("recalled nothing")
    expect(page.locator("pre")).to_be_visible()

    page.get_by_role("link", name=HELM).click()
    expect(page.get_by_text("Told 1 time")).to_be_visible()


def test_a_conflict_is_settled_and_unsettled(dashboard, memorax):
    older, newer = (f"The staging database listens on port {port}" for port in (5432, 6432))
    memorax.add(older)
    memorax.add(newer)
    page = dashboard.open("review")

    press(page, "Keep the newer")
    expect(page.get_by_text("No conflicts")).to_be_visible()
    assert memorax.texts() == [newer]
    press(page, "Undo")
    press(page, "Keep both")
    expect(page.get_by_text("No conflicts")).to_be_visible()
    assert memorax.texts() == [older, newer]


def test_stale_memories_are_confirmed_forgotten_or_edited(dashboard, memorax, repo):
    repo.commit("Add money", {"money.py": "RATE = 1\n"})
    for text in ("Rates are cached", "Amounts are cents", "Commas are refused"):
        memorax.add(text, files=["money.py"])
    (repo.path / "money.py").unlink()
    page = dashboard.open("review")
    expect(page.get_by_text("stale: money.py is gone")).to_have_count(3)

    for left, action in ((2, "Still true"), (1, "Forget")):
        page.get_by_role("button", name=action).first.click()
        expect(titles(page)).to_have_count(left)
    press(page, "Edit")

    expect(page.get_by_label("Text of the memory")).to_have_value("Rates are cached")
    assert memorax.texts() == ["Rates are cached", "Commas are refused"]


def test_tasks_are_added_and_moved_by_keyboard_and_by_mouse(dashboard, memorax):
    first = write(dashboard, "task", "Rotate keys", data={"status": "backlog"})
    page = dashboard.open("tasks")

    def column(name):
        return page.get_by_role("region", name=name)

    page.keyboard.press("n")
    page.keyboard.type("Write the runbook\n")
    expect(column("todo").locator(".title")).to_have_text(["Write the runbook"])
    for key in ("Escape", "j", "ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect(column("in progress").get_by_role("link", name="Write the runbook")).to_be_focused()
    page.keyboard.press("u")
    expect(column("todo").get_by_role("link", name="Write the runbook")).to_be_focused()

    column("backlog").locator(".card").drag_to(column("done"))
    expect(column("done").locator(".title")).to_have_text(["Rotate keys"])
    assert dashboard.project.show(first).data == {"status": "done"}

    dashboard.project.write(id=first, data={"status": "todo"})
    page.keyboard.press("Shift+ArrowLeft")
    expect(page.get_by_text("Not moved")).to_be_visible()
    expect(column("todo").locator(".title")).to_have_count(2)


def test_the_picture_leads_from_a_symbol_to_memories_and_their_successors(dashboard, memorax, repo):
    repo.commit("Add money", {"money.py": "def parse(text):\n    pass\n"})
    old = memorax.add("Amounts are floats")
    new = memorax.add("Amounts are decimals", supersedes=old)
    links = [link("explains", "symbol", "money.py:parse"), link("depends_on", "memory", new)]
    write(dashboard, "note", "Reading input", link=links)
    page = dashboard.open("links")
    names = page.locator(".picture .name")

    page.get_by_label("File or symbol").fill("money.py:parse")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["Reading input", "money.py", "parse"])
    expect(page.locator(".relation")).to_have_text(["explains", "in"])
    names.first.click()
    names.get_by_text("Amounts are decimals").click()
    expect(names).to_have_text(["Reading input", "Amounts are floats", "Amounts are decimals"])

    dashboard.open("links", kind="file", target="money.py")
    expect(names).to_have_text(["Reading input", "money.py"])


def test_activity_counts_by_client_and_shows_their_health(dashboard, memorax):
    memorax.import_lines([turn("One", "codex", "a", 1), turn("Two", "claude", "b", 50)])
    page = dashboard.open("activity")

    expect(page.locator(".chart .client")).to_have_text(["codex 1"])
    page.get_by_role("link", name="Quarter").click()
    expect(page.locator(".chart .client")).to_have_text(["claude 1", "codex 1"])
    expect(page.locator(".state", has_text="Claude Code")).to_contain_text("not ")


def test_markup_stays_text_on_every_page_and_all_fit_a_narrow_window(dashboard, memorax):
    data = {"assignee": HOSTILE, "tags": [HOSTILE], HOSTILE: HOSTILE}
    text = f"{HOSTILE}\n\n{HOSTILE} {'wide' * 100}"
    task = write(dashboard, "task", text, data=data, link=[link("about", "file", "<b>x</b>.py")])
    memorax.import_lines([turn(HOSTILE, "<i>client</i>", HOSTILE, 0)])
    for ending in ("one", "two"):
        memorax.add(f"{HOSTILE} {ending}")
    ClaudeSession(memorax).context(HOSTILE)
    dashboard.page.set_viewport_size({"width": 380, "height": 700})
    shown = {
        "search": {"q": HOSTILE},
        "memory": {"id": task},
        "session": {"client": "<i>client</i>", "session": HOSTILE},
        "links": {"kind": "memory", "target": task},
        **{name: {} for name in ("sessions", "told", "review", "tasks", "activity")},
    }

    write(dashboard, "preference", HOSTILE)
    shown["personal"] = {}

    for name, params in shown.items():
        page = dashboard.open(name, **params)
        expect(page.locator("main")).to_contain_text("<i>client" if name == "activity" else HOSTILE)
        expect(page.locator("main :is(script, img, b, i)")).to_have_count(0)
        assert page.locator("body").bounding_box()["width"] == 380
        assert page.evaluate("document.documentElement.scrollWidth") == 380, name


def test_the_browser_refuses_markup_from_strings_and_a_breach_is_noticed(dashboard):
    dashboard.expected = ("TrustedHTML",)
    page = dashboard.open("sessions")

    with page.expect_console_message(), pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>bold</b>'")

    assert dashboard.faults


def test_ui_hands_its_link_to_the_users_browser(memorax, tmp_path):
    program, opened = tmp_path / "browser", tmp_path / "opened"
    program.write_text(f'#!/bin/sh\necho noise\nprintf %s "$1" > "{opened}"\n')
    program.chmod(0o755)

    url = memorax.json("ui", env={"BROWSER": str(program)})["url"]

    assert eventually(lambda: opened.exists() and opened.read_text()) == url


def test_the_theme_follows_the_system_until_one_is_chosen(dashboard):
    page = dashboard.open("sessions")
    body, light, dark = page.locator("body"), "rgb(247, 247, 249)", "rgb(18, 19, 24)"

    expect(body).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    press(page, "Theme: auto")
    page.reload()
    expect(body).to_have_css("background-color", light)


def test_an_unknown_memory_is_named_as_such(dashboard):
    dashboard.expected = ("status of 400",)

    expect(dashboard.open("memory", id="none").locator(".empty")).to_contain_text("no memory")
