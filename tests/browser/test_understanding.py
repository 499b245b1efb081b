"""What an agent was told, and what was said in its sessions, can be read and put right."""

from playwright.sync_api import expect

from tests.browser.test_dashboard import HELM, link, press, titles, turn, write
from tests.support.claude_session import ClaudeSession
from tests.support.repository import Repo
from tests.test_lessons import fail, mistake, work  # noqa: F401
from tests.test_putting_right import disputed_history

ANSWER = """## The cause

It is **this** line of `__init__.py`, not __main__:

```python
if a < b:
    pass
```

3. third

| Key | Value |
| --- | --- |
| a | [the manual](https://example.com/manual) |

[script](javascript:alert(1)) [file](file:///notes) [page](api/forget) <b>raw</b>
![a chart](https://example.com/chart.png)
"""


def test_one_click_keeps_an_item_and_its_episode_from_the_same_prompt(dashboard, memorax):
    disputed_history(memorax)
    prompt = "why does the export time out?"
    assert "index" in ClaudeSession(memorax).ask(prompt)
    page = dashboard.open("told")
    expect(page.locator(".items")).to_contain_text("quote")

    press(page, "Wrong")
    expect(page.locator(".items")).to_contain_text("marked wrong")
    assert "export" not in ClaudeSession(memorax).ask(prompt)

    press(page, "Not wrong")
    expect(page.get_by_text("may be told it again")).to_be_visible()
    assert "index" in ClaudeSession(memorax).ask(prompt)


def test_the_brief_and_a_lesson_stand_with_what_they_belong_to(dashboard, memorax, mistake):  # noqa: F811
    runs, error = mistake
    work(memorax, *runs)
    write(dashboard, "task", "Rotate keys", data={"priority": "high"})
    session = ClaudeSession(memorax)
    session.told("SessionStart", source="startup")
    fail(session, error=error)
    session.told(
        "PostToolUse", tool_name="Bash", tool_input={"command": "uvx tox"}, tool_response={}
    )
    ClaudeSession(memorax).context("hello there")

    page = dashboard.open("told")

    expect(titles(page)).to_have_text(["hello there", "tox -e lint", "A session began"])
    prompt, command, start = page.locator(".row").all()
    for brief in (prompt, start):
        brief.get_by_text("Tasks that are due").click()
        expect(brief.locator(".items a")).to_contain_text(["Rotate keys", "tox -e unit failed"])
    expect(command.locator(".items")).to_contain_text("the next command worked")


def test_a_pointer_shows_whether_it_was_opened(dashboard, memorax):
    for n, place in enumerate(
        ("the Helm chart in ops", "a Friday freeze", "two approvals by leads")
    ):
        text = f"Deploying the billing service needs {place}\nAsk in the channel."
        write(dashboard, "note", text, id=f"note-{n}")
    memorax.settle()
    ClaudeSession(memorax).ask("What does deploying the billing service need?")
    [event] = dashboard.project.trace(steps=["recall"])
    pointed = next(each for each in event.memories if each not in event.quoted)
    page = dashboard.open("told")
    item = page.locator(".items li", has=page.locator(f"a[href$='{pointed}']"))
    expect(item).to_contain_text("not opened")
    expect(item.locator(".excerpt")).to_contain_text("Ask in the channel")

    memorax.call("show", id=pointed, agent={"client": "claude"})

    expect(item.locator(".chip")).to_have_text(["pointer", "opened"])


def test_told_says_that_a_project_is_off(dashboard_on_its_own, fresh):
    page = dashboard_on_its_own.open("told")
    expect(page.locator(".notice")).to_be_hidden()

    fresh.run("off")

    expect(page.locator(".notice")).to_contain_text("Memory is off in this project")


def test_rejected_reversed_and_unfinished_turns_are_marked_on_every_page(dashboard, memorax):
    disputed_history(memorax)
    marks = {"a": "answer rejected", "b": "reversed later", "d": "unfinished"}

    for session, mark in marks.items():
        for name, params in {
            "search": {},
            "sessions": {},
            "memory": {"id": f"{session}-0"},
            "session": {"client": "claude", "session": session},
        }.items():
            expect(dashboard.open(name, **params).locator(".chip", has_text=mark)).to_have_count(1)
    write(dashboard, "note", "Timeouts", link=[link("explains", "memory", "a-0")], id="timeouts")
    expect(dashboard.open("memory", id="timeouts").locator(".linked")).to_contain_text("rejected")
    page = dashboard.open("links", kind="memory", target="timeouts")
    expect(page.locator(".sort").first).to_have_text("turn · answer rejected")
    page = dashboard.open("search", q="Dramatiq")
    expect(page.locator(".chip", has_text="reversed later")).to_have_count(1)


def test_a_session_reads_in_order_and_gives_its_resume_command(dashboard, memorax):
    disputed_history(memorax)
    page = dashboard.open("session", client="claude", session="b")

    page.get_by_role("link", name="Earlier session").click()
    expect(page.locator(".asked")).to_contain_text(["the export times out", "that didn't work"])
    expect(page.locator(".resume code")).to_have_text("claude --resume a")
    page.locator("[data-row]").first.click()
    page.get_by_role("link", name="Next").click()

    expect(page.locator("article")).to_contain_text("The export lacked an index.")
    expect(page.get_by_text("2 of 2 in its session")).to_be_visible()


def test_sessions_that_begin_alike_can_be_told_apart(dashboard, memorax):
    tickets = ["the export times out", "the login loops"]
    memorax.import_lines(
        [turn(f"Fix this:\n{ticket}", "claude", f"s{n}", n) for n, ticket in enumerate(tickets)]
    )

    expect(dashboard.open("sessions").locator(".row")).to_contain_text(tickets)


def test_markdown_is_rendered_without_markup_images_or_odd_links(dashboard, memorax):
    memorax.import_lines([turn("Why?", "claude", "a", 1) | {"id": "why", "assistant": ANSWER}])

    for name, params in {
        "memory": {"id": "why"},
        "session": {"client": "claude", "session": "a"},
    }.items():
        text = dashboard.open(name, **params).locator(".markdown").last
        expect(text.locator("h3, strong, code, pre, th")).to_have_text(
            ["The cause", "this", "__init__.py", "if a < b:\n    pass", "Key", "Value"]
        )
        expect(text.locator("ol")).to_have_attribute("start", "3")
        expect(text.locator("a")).to_have_attribute("href", "https://example.com/manual")
        expect(text.locator("img, b")).to_have_count(0)
        for literal in ("__main__", "<b>raw</b>", "a chart"):
            expect(text).to_contain_text(literal)
    expect(dashboard.open("search").locator(".excerpt")).to_contain_text(
        "The cause It is this line"
    )


def test_back_returns_to_the_same_place(dashboard, memorax):
    memorax.import_lines([turn(f"Step {n}", "codex", "long", 5 - n / 100) for n in range(20)])
    page = dashboard.open("search", q="step")
    page.locator("summary").nth(15).click()
    titles(page).nth(15).focus()
    top = page.evaluate("scrollY")

    page.keyboard.press("Enter")
    expect(page.locator("article")).to_be_visible()
    page.go_back()

    expect(titles(page).nth(15)).to_be_focused()
    expect(page.locator(".shares").nth(15)).to_be_visible()
    assert page.evaluate("scrollY") == top > 0


def test_results_from_all_projects_name_theirs(dashboard, memorax, tmp_path):
    page = dashboard.open("search", q="quokka")
    memorax.add(f"{HELM} on quokka", cwd=Repo.create(tmp_path / "shipping").path)

    page.get_by_label("All projects").check()

    expect(page.locator(".row", has_text="quokka").locator(".project")).to_have_text("shipping")
