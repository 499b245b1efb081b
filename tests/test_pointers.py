"""What recall does when it is not sure, and what it learns from a project's own history."""

import uuid

import pytest

from tests.support.claude_session import ClaudeSession
from tests.test_recall import OTHER_WORK, remember, told

UNSURE = "profile pictures should be resized on the server after upload, and stored as WebP with a fallback"
TICKET = (
    "Work on this ticket.\nFollow the team's checklist.\n{}\nReport back when the build is green."
)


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
