"""Memories are made, planned and retired from the dashboard."""

from playwright.sync_api import expect

from tests.browser.test_dashboard import HELM, press, titles, write
from tests.support.claude_session import ClaudeSession
from tests.test_lessons import fail, mistake, work  # noqa: F401


def test_a_fact_a_note_and_their_links_are_added(dashboard, memorax):
    page = dashboard.open("search")
    page.get_by_role("link", name="Add a fact or note").click()
    page.get_by_label("Fact").fill(HELM)
    page.keyboard.press("Control+Enter")
    expect(page.locator("h1")).to_have_text(HELM)
    [fact] = dashboard.project.list().results

    dashboard.open("add")
    page.get_by_label("Title of the note").fill("Charts")
    page.get_by_label("Text of the note").fill("One for *each* cluster.")
    press(page, "Add note")
    expect(page.locator("article em")).to_have_text("each")
    for count, (kind, target) in enumerate(
        [("Memory", fact.id[:8]), ("File", "ops/chart.yaml")], 1
    ):
        page.get_by_label("Link to a").select_option(label=kind)
        page.get_by_label("Target of the link").fill(target)
        press(page, "Add link")
        expect(page.locator(".linked a")).to_have_count(count)
    page.get_by_role("button", name="Unlink").first.click()

    expect(page.locator(".linked a")).to_have_text(["ops/chart.yaml"])
    [note] = memorax.json("note", "list")["results"]
    assert (note["title"], note["body"]) == ("Charts", "One for *each* cluster.")


def test_tasks_get_a_priority_and_a_date_and_stand_as_in_the_list(dashboard, memorax):
    plans = {"Plain": {}, "Medium": {"priority": "medium"}, "Later": {}, "Odd": {"due": "soon"}}
    for title, data in (plans | {"Low": {"priority": "low"}}).items():
        write(dashboard, "task", title, data=data)
    page = dashboard.open("tasks")

    page.get_by_label("New task").fill("Urgent")
    page.get_by_label("Priority").select_option("high")
    page.get_by_label("Due date").fill("2031-03-01")
    press(page, "Add")
    expect(page.locator(".card").first).to_contain_text("Urgenthighdue 2031-03-01")
    page.get_by_role("link", name="Later").click()
    expect(page.locator("h1")).to_have_text("Later")
    page.get_by_label("Due date").fill("2031-04-01")
    press(page, "Set")
    expect(page.locator("main .facts")).to_contain_text("2031-04-01")

    listed = [task["title"] for task in memorax.json("task", "list")["results"]]
    assert listed == ["Urgent", "Later", "Plain", "Medium", "Odd", "Low"]
    expect(titles(dashboard.open("tasks"))).to_have_text(listed)


def test_preferences_and_procedures_are_seen_edited_and_retired(dashboard, memorax, repo):
    memorax.run("user-profile", "add", "--description", "Answer briefly")
    repo.write({".repo_memory/procedure-memory/release.md": "# Cutting a release\n\n1. Tag it.\n"})
    page = dashboard.open("personal")
    expect(titles(page)).to_contain_text(["Answer briefly", "Cutting a release"])

    page.get_by_role("button", name="Retire").last.click()
    expect(page.get_by_text("No procedures yet")).to_be_visible()
    press(page, "Edit")
    page.get_by_label("Text of the memory").fill("Answer in French")
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("Answer in French")
    assert "in French" in (repo.path / ".repo_memory/user-profile/preferences.md").read_text()

    press(dashboard.open("personal"), "Retire")
    expect(page.get_by_text("No preferences yet")).to_be_visible()
    assert "French" not in ClaudeSession(memorax).context("hello")


def test_a_procedure_made_as_the_page_says_is_edited_retired_and_back(dashboard, memorax, repo):
    def told():
        return ClaudeSession(memorax).context("help me with cutting a release")

    repo.write({".repo_memory/procedure-memory/release.md": "# Cutting a release\n\n1. Tag it.\n"})
    expect(dashboard.open("personal").locator(".empty").last).to_contain_text("have git ignore it")
    assert "git does not ignore it" in memorax.run("procedures").stdout
    repo.write({".repo_memory/.gitignore": "*\n"})
    dashboard.open("tasks")
    page = dashboard.open("personal")

    press(page, "Edit")
    page.get_by_label("Text of the memory").fill("# Cutting a release\n\n1. Sign it.\n")
    press(page, "Save")
    expect(page.locator("article li")).to_have_text("Sign it.")
    expect(page.locator("#toast")).not_to_contain_text("masked")
    assert "Sign it." in told()
    press(dashboard.open("personal"), "Retire")
    expect(page.get_by_text("No procedures yet")).to_be_visible()
    assert "release" not in told()
    press(page, "Undo")
    expect(titles(page)).to_have_text(["Cutting a release"])
    assert "Sign it." in told()


def test_a_lesson_shows_its_cost_and_effect_and_is_edited_and_retired(dashboard, memorax, mistake):  # noqa: F811
    runs, error = mistake

    def shown():
        dashboard.open("tasks")
        return dashboard.open("lessons").locator(".row", has_text="tox")

    work(memorax, *runs)
    expect(shown()).to_contain_text("not told yet")
    fail(ClaudeSession(memorax), error=error)
    expect(shown()).to_contain_text("no failure since")
    work(memorax, *runs)
    expect(shown()).to_contain_text("2 failures in 2 sessions")
    expect(shown()).to_contain_text("still recurs: 1 failure since")

    page = dashboard.page
    press(page, "Edit")
    page.get_by_label("Text of the memory").fill("Run tox through uvx.")
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("Run tox through uvx.")
    assert "Run tox through uvx." in fail(ClaudeSession(memorax), error=error)
    press(dashboard.open("lessons"), "Retire")
    expect(page.get_by_text("Retired.")).to_be_visible()
    assert fail(ClaudeSession(memorax), error=error) == ""
