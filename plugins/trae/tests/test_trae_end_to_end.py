import pytest

from tests.support.product import Product
from tests.support.repository import Repo


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("user"))
    product.run("start")
    yield product
    product.run("stop", cwd=product.user_home)


@pytest.fixture
def send(product, tmp_path):
    product.cwd = Repo.create(tmp_path / "project").path

    def send(client, event, **fields):
        payload = {"session_id": tmp_path.name, "workspace_roots": [str(product.cwd)]}
        payload |= {"cwd": str(product.cwd), "hook_event_name": event, **fields}
        return product.relay(client, payload)

    return send


def test_a_payload_that_also_reaches_claudes_hook_is_stored_and_injected_once(product, send):
    product.add("The staging queue is called heron.")
    product.settle()
    prompt, clients = "What is the staging queue called?", ("claude", "trae")

    from_claude, from_trae = (send(c, "UserPromptSubmit", prompt=prompt) for c in clients)
    for client in clients:
        send(client, "Stop", last_assistant_message="Heron.")

    assert from_claude is None
    assert "called heron" in from_trae["hookSpecificOutput"]["additionalContext"]
    turns = [memory for memory in product.export() if memory["kind"] == "turn"]
    assert [(turn["user"], turn["source"]["client"]) for turn in turns] == [(prompt, "trae")]


def test_a_doubly_delivered_turn_counts_once_and_one_asked_again_is_new(product, send):
    product.add("The staging queue is called heron.")
    product.settle()
    replies = []
    for deliveries in (2, 1):
        for _ in range(deliveries):
            replies.append(send("trae", "UserPromptSubmit", prompt="Name the staging queue."))
        for _ in range(deliveries):
            send("trae", "Stop", last_assistant_message="Heron.")

    assert [bool(reply) for reply in replies] == [True, False, False]
    assert product.texts()[1:] == ["Name the staging queue.\n\nHeron."] * 2


def test_the_first_workspace_root_stands_in_for_a_missing_folder(product, send):
    send("trae", "UserPromptSubmit", prompt="Where are the logs?", cwd=None)
    send("trae", "Stop", last_assistant_message="In var/log.", cwd=None)
    assert product.texts() == ["Where are the logs?\n\nIn var/log."]


@pytest.mark.slow
def test_status_names_the_switch_once_trae_is_connected(tmp_path):
    product = Product(tmp_path)
    try:
        product.run("setup", "--client", "trae", "--yes")
        assert "Global Hooks" in product.run("status").stderr
    finally:
        product.run("stop")


def test_a_prompt_that_gets_no_stop_is_kept_as_unfinished(product, send):
    send("trae", "UserPromptSubmit", prompt="Port it to Go.")
    send("trae", "UserPromptSubmit", prompt="Where are the logs?")
    send("trae", "Stop", last_assistant_message="In var/log.")

    assert [(turn["user"], turn.get("outcome") == "unfinished") for turn in product.export()] == [
        ("Port it to Go.", True),
        ("Where are the logs?", False),
    ]
