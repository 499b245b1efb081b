import json
import subprocess
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memorax.recall import pastes, ranking
from memorax.recall.index import Index
from memorax.recall.periods import periods_named
from memorax.recall.query import parse_query
from memorax.store.memory import Memory
from memorax.text.passages import passages
from tests.support.claude_session import ClaudeSession
from tests.support.product import eventually


def best(memorax, query):
    return memorax.search(query)[0]["id"]


@pytest.mark.parametrize(
    ("query", "exact", "near"),
    [
        ("get_user_token", "get_user_token", "get the user token, get_user_token_v2, user_token"),
        ("parseHttpDate", "parseHttpDate", "parse the HTTP date with parseDate or httpDate"),
        ("src/auth/login.py", "src/auth/login.py", "src/login/auth.py and auth/src/login.pyi"),
        ("E0502", "E0502", "E0520, E0503 and E05021"),
        ("ORA-00942", "ORA-00942", "ORA-00924 and 00942 ORA"),
        ("9fceb02", "9fceb02d0ae598e95dc970b74767f19372d61af8", "9fceb20 and 9fceb03"),
    ],
)
def test_an_exact_identifier_finds_its_memory_first(memorax, query, exact, near):
    wanted = f"{'A long note on the release train, its owners and its calendar. ' * 6} See {exact}."
    rivals = [{"session": "s", "text": f"{near} ({n})"} for n in range(20)]
    memorax.import_lines([{"id": "wanted", "text": wanted}, *rivals])

    assert best(memorax, query) == "wanted"


def test_an_identifier_is_found_by_its_parts(memorax):
    wanted = memorax.add("retryBackoffMillis is read once")
    memorax.add("The logo is blue")

    assert best(memorax, "backoff") == wanted


def test_an_answer_is_found_through_the_question_before_it(memorax):
    said = ["Which database did you pick?", "Postgres, in the end.", "Lunch was good."]
    memorax.import_lines(
        {"id": str(n), "session": "s", "text": text} for n, text in enumerate(said)
    )
    memorax.add("Databases need backups")

    assert {hit["id"] for hit in memorax.search("which database was picked?", limit=2)} == {
        "0",
        "1",
    }


def test_a_date_in_the_query_picks_among_equals(memorax):
    memorax.import_lines(
        {"id": month, "created_at": f"2025-{month}-10", "text": "We fixed the flaky deploy"}
        for month in ("02", "05", "09")
    )

    assert best(memorax, "the deploy fix in May 2025") == "05"


@pytest.mark.parametrize(
    ("query", "first_day"),
    [
        ("on 3 March, 2024", "2024-03-02"),
        ("2024-03-03", "2024-03-02"),
        ("yesterday", "2026-05-30"),
        ("we may decide to march on", None),
        ("31 February 2024", None),
    ],
)
def test_dates_are_recognised_only_where_they_are_meant(query, first_day):
    periods = periods_named(query, datetime(2026, 6, 1, tzinfo=UTC))

    assert [f"{start:%Y-%m-%d}" for start, _ in periods] == [first_day] * bool(first_day)


@pytest.mark.parametrize(
    "query",
    ['"', "a AND (b OR", "*", "\\", "' OR 1=1 --", "\0", "\ud800", "", "x" * 10**6],
    ids=lambda q: ascii(q[:9]),
)
def test_no_query_is_a_syntax_error(memorax, query):
    memorax.add("something")

    assert isinstance(memorax.search(query), list)
    assert memorax.call("recall", prompt=query)["context"] == ""


PIECES = [
    "```\n",
    "\n\n",
    "\n",
    "  at f (a.js:1:2)",
    "AB-1: x",
    "Priority: 1",
    "KeyError: x",
    "word ",
    "。",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(), max_size=30), st.integers(1, 40))
def test_any_text_can_be_read_and_loses_nothing_to_passages(pieces, times):
    text = "".join(pieces) * times

    assert len(parse_query(text, None).terms) <= 100
    assert "".join("".join(passages(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("trace", "headline", "frames"),
    [
        (
            "TypeError: x is not a function\n    at total (/app/src/cart.js:10:5)\n"
            "    at next (/app/node_modules/express/route.js:149:13)",
            "TypeError: x is not a function",
            "cart total",
        ),
        (
            "java.lang.IllegalStateException: closed\n\tat com.shop.Cart.total(Cart.java:10)\n"
            "\tat java.base/java.lang.Thread.run(Thread.java:833)",
            "java.lang.IllegalStateException: closed",
            "Cart com.shop.Cart.total",
        ),
    ],
    ids=["node", "java"],
)
def test_a_trace_is_read_as_its_error_and_own_frames(trace, headline, frames):
    reading = pastes.read(f"checkout crashes\n\n{trace}")

    assert (reading.typed, reading.headline, reading.frames) == (
        "checkout crashes",
        headline,
        frames,
    )


@pytest.mark.slow
def test_f3_recall_does_not_queue_behind_an_import(fresh, tmp_path):
    fresh.run("add", "The staging queue is called heron")
    path = tmp_path / "many.jsonl"
    path.write_text("".join(json.dumps({"text": f"note {n} " * 40}) + "\n" for n in range(10_000)))
    with fresh.spawn("import", path, cwd=tmp_path) as importing:
        eventually(lambda: fresh.call("list", tmp_path)["total"])

        assert "heron" in ClaudeSession(fresh).ask("what is the staging queue called?")

        with pytest.raises(subprocess.TimeoutExpired):
            importing.wait(0)
        importing.kill()


@pytest.mark.slow
def test_lost_vectors_are_made_again(fresh):
    wanted = fresh.json("add", "Release builds need LTO off")["id"]
    fresh.add("Invoices are numbered per organisation")
    fresh.settle()
    fresh.run("stop")
    for manifest in (fresh.root / "store/vectors.lance").rglob("*.manifest"):
        manifest.write_text("garbled")

    fresh.run("start")

    assert best(fresh, "optimised compile for shipping") == wanted  # F7
    assert "vectors.lance is damaged" in fresh.run("logs").stdout


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Миграции запускаем только ночью", "миграциями"),
        ("Таблиці користувачів не видаляємо", "таблиця користувача"),
        ("Запити до серверів кешуємо", "запит сервер"),
        ("Die Rechnungen werden im Lager gedruckt", "Rechnung"),
        ("Das Passwort ist in der Umgebung", "Umgebungen"),
        ("Las migraciones se ejecutan por la noche", "migración"),
    ],
)
def test_a_word_is_found_in_another_inflection(text, query):
    index = Index()
    for number, each in enumerate((text, "Обед в полдень", "Der Tee ist kalt", "El té es verde")):
        memory = Memory(
            scope="s", id=str(number), kind="fact", text=each, created_at=datetime.now(UTC)
        )
        index.put("s", memory.id, memory)

    assert [hit.memory.text for hit in ranking.search(index, parse_query(query, None), 9)] == [text]
