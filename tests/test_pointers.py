"""What recall does when it is not sure, and what it learns from a project's own history."""

import uuid

import pytest

from tests.support.claude_session import ClaudeSession
from tests.test_recall import OTHER_WORK, remember, told

UNSURE = "profile pictures should be resized on the server after upload, and stored as WebP"
TICKET = "Work on this ticket.\nFollow the checklist.\n{}\nReport back when the build is green."


@pytest.fixture
def memorax(memorax):
    for turn in OTHER_WORK * 2:
        remember(memorax, turn, month=1)
    return memorax


def recalled(memorax, prompt, session=None):
    found = memorax.call("recall", prompt=prompt, session=session or uuid.uuid4().hex)
    return [[item["id"] for item in found[tier]] for tier in ("results", "pointers")]


@pytest.fixture
def avatars(memorax):
    line = {"id": "a1", "session": "s", "created_at": "2026-03-01T09:00:00Z"}
    line |= {"user": "let people crop their avatar before upload", "assistant": "Added a dialog."}
    memorax.import_lines([line | {"files": ["tests/test_crop.py", "web/ui/Cropper.tsx"]}])


def test_a_memory_that_may_fit_gets_one_line_and_its_opening_is_traced(memorax, avatars):
    found = memorax.call("recall", prompt=UNSURE, session="s1")

    assert (found["results"], found["pointers"]) == ([], [{"id": "a1"}])
    assert found["context"].splitlines()[2:] == [
        "- a1 · 2026-03-01 · let people crop their avatar before upload · ui/Cropper.tsx",
        "</memorax-recall>",
    ]
    assert told(memorax, UNSURE, "s1") == ""
    memorax.call("show", id="a1", agent={})
    last = memorax.json("trace")["events"][-1]
    assert (last["outcome"], last["session"], last["memories"]) == ("opened", "s1", ["a1"])


def test_pointers_that_an_agent_repeats_are_not_stored_again(memorax, avatars):
    ClaudeSession(memorax).turn("What were you told?", f"This: {told(memorax, UNSURE)}")

    assert memorax.texts()[-1] == "What were you told?\n\nThis:"


def test_a_chore_that_keeps_recurring_needs_no_memory_in_any_language(memorax):
    chore = ("bitte den Zweig zusammenführen", "Der Zweig ist zusammengeführt.")
    remember(memorax, chore)
    assert told(memorax, chore[0])

    for _ in range(2):
        remember(memorax, chore)

    assert told(memorax, chore[0]) == ""


def test_a_template_is_not_the_subject_of_a_prompt(memorax):
    for subject in ("Round the VAT per line.", "Translate the footer.", "Cache the sitemap."):
        remember(memorax, (TICKET.format(subject), "That is done, and the build is green."))
    [wanted] = remember(memorax, ("why does parse_manifest choke?", "parse_manifest needs UTF-8."))

    assert told(memorax, TICKET.format("Draw a logo for the mascot.")) == ""
    assert recalled(memorax, TICKET.format("parse_manifest chokes on a file."))[0] == [wanted]


def test_a_follow_up_prefers_the_subject_of_its_session(memorax):
    answer = "I raised the timeout of the {0} to a minute, because the {0} is slow at night."
    ids = {
        name: remember(memorax, (f"the {name} hits a timeout", answer.format(name)))[0]
        for name in ("geocoder", "payroll export")
    }

    for name, wanted in ids.items():
        memorax.import_lines([{"session": name, "user": f"profile the {name}", "assistant": "Ok."}])
        quoted, pointed = recalled(memorax, "why does it hit a timeout at night?", name)
        assert [*quoted, *pointed][0] == wanted


def test_commits_change_nothing_for_a_decision_and_are_quoted_only_by_name(memorax):
    decision = memorax.add("Webhook retries stop after a day, because later ones confuse shops")
    commits = [{"kind": "commit", "text": f"webhook: retry tweak {n}"} for n in range(200)]
    memorax.import_lines([*commits, {"id": "c", "kind": "commit", "text": "Drop legacy_signer"}])

    assert recalled(memorax, "when do webhook retries stop?")[0] == [decision]
    assert recalled(memorax, "make the webhook retry page show a spinner")[0] in ([], [decision])
    assert recalled(memorax, "tweak the retry")[0] in ([], [decision])
    assert recalled(memorax, "why did we drop legacy_signer?")[0] == ["c"]


@pytest.mark.parametrize("how", [("forget",), ("forget", "--erase", "--yes"), ("wrong",)])
def test_striking_what_was_told_silences_its_whole_episode(memorax, how):
    prompt = "thumbnail uploads are timing out"
    rejected, outcome = remember(
        memorax,
        ("thumbnail uploads time out", "Thumbnail uploads time out at the proxy."),
        ("still failing", "The resizer held a global lock."),
    )
    assert recalled(memorax, prompt)[0] == [outcome]

    if how == ("wrong",):
        memorax.call("judge", id=outcome, verdict="wrong")
    else:
        memorax.run(*how, outcome)

    assert told(memorax, prompt) == ""
    assert rejected in [result["id"] for result in memorax.search(prompt)]
    if how == ("forget",):
        memorax.run("restore", outcome)
        assert recalled(memorax, prompt)[0] == [outcome]


def test_code_that_was_merely_removed_later_is_not_called_a_reversal(memorax):
    remember(memorax, ("why is the invoice list slow?", "The invoice list lacks a prefetch."))
    later = ("tidy up the invoice list", "I removed the prefetch comment from the invoice list.")
    remember(memorax, later, month=6)

    context = told(memorax, "why is the invoice list slow?")

    assert "invoice list" in context
    assert "reversed" not in context


def test_search_says_when_nothing_fits_well(memorax):
    hit, miss = (
        memorax.run("search", q).stdout for q in ("docker image size", "dark roast coffee")
    )

    assert "compilers" in hit
    assert "Nothing fits well" not in hit
    assert miss.startswith("Nothing fits well")


@pytest.mark.parametrize(
    "prompt", ["Wie koche ich ein Ei?", "¿Cuál es la capital de Francia?", "add dark mode"]
)
def test_a_small_memory_is_silent_off_topic_in_any_language(memorax, tmp_path, prompt):
    fact = "Die Staging-Datenbank läuft auf Port 5433 und braucht ein VPN."
    turn = {"user": "add a logout button to the header", "assistant": "Added it in Header.tsx."}
    memorax.import_lines([turn if prompt.startswith("add") else {"text": fact}], cwd=tmp_path)

    assert memorax.call("recall", tmp_path, prompt=prompt)["context"] == ""


def test_a_chore_is_still_told_a_saved_rule_and_whole(memorax):
    rule = "Deploying to staging with kubectl, as the old runbook says to do, is forbidden."
    memorax.add(rule)
    for _ in range(3):
        remember(memorax, ("deploy to staging", "Deployed."))

    context = told(memorax, "deploy to staging")

    assert rule in context
    assert "Deployed." not in context


def test_striking_a_turn_spares_other_work_on_the_same_file(memorax):
    work = [
        ("add a refund endpoint for card payments", "Refunds go through the card gateway."),
        ("the weekly report shows the wrong time zone", "The report now uses the shop's zone."),
    ]
    common = {"session": "s", "files": ["app/main.py"]}
    memorax.import_lines(common | {"id": u[:3], "user": u, "assistant": a} for u, a in work)

    memorax.run("forget", "add")

    assert recalled(memorax, "which time zone does the weekly report use?")[0] == ["the"]


def test_an_opened_answer_says_that_the_user_overruled_it(memorax):
    first, second = remember(
        memorax,
        ("which library should resize the thumbnails?", "I propose Pillow for the thumbnails."),
        ("we never use Pillow for thumbnails, take libvips instead", "Switched to libvips."),
    )

    opened = memorax.call("show", id=first, agent={})["assistant"]

    assert f"Then, in {second}, the user said: we never use Pillow" in opened


def test_a_plan_that_the_user_took_back_is_not_told(memorax):
    done, _ = remember(memorax, ("Implement the plan", "Done."), ("no, revert it", "Reverted."))
    plan = {"kind": "plan", "text": "Store login sessions in Memcached."}
    memorax.import_lines([plan | {"notes": {"approved_in": done}}])

    assert "Memcached" not in told(memorax, "where do we store login sessions?")
