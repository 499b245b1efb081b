"""A correct plugin passes every row, and every row fails a plugin that breaks it."""

import json
import os
import sys
from importlib.metadata import EntryPoint, EntryPoints
from pathlib import Path
from types import SimpleNamespace

import pytest

from contracts.tests.second_toy import SECOND, SecondToy, write_second_sample
from contracts.tests.toy import CLIENTS, Toy
from contracts.tests.toy_samples import write_samples
from contracts.tests.wrong_toys import WRONG
from memorax import sdk
from memorax_contracts.authority import PLUGIN_ROWS, ROWS
from memorax_contracts.enforcement import failure

ROW = {row.id: row for row in PLUGIN_ROWS}


@pytest.fixture
def check(tmp_path, monkeypatch):
    write_samples(tmp_path)
    write_second_sample(tmp_path)

    def check(toy, row, client="toy"):
        entry = EntryPoint("toy", "installed_toy:plugin", "memorax")
        monkeypatch.setitem(sys.modules, "installed_toy", SimpleNamespace(plugin=toy(tmp_path)))
        entries = EntryPoints([entry])
        monkeypatch.setattr("memorax.plugins.discovery.entry_points", lambda group: entries)
        return failure(ROW[row], client)

    return check


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("row", ROW)
def test_a_correct_plugin_passes(check, row, client):
    assert check(Toy, row, client) is None


@pytest.mark.parametrize("row", ROW)
def test_a_correct_plugin_for_the_second_sdk_passes(check, row):
    assert check(SecondToy, row, SECOND) is None


@pytest.mark.parametrize(
    ("toy", "row", "client", "saying"), WRONG, ids=[f"{w[1]}-{w[0].__name__}-{w[2]}" for w in WRONG]
)
def test_a_wrong_plugin_fails_its_row_and_is_told_what_to_fix(check, toy, row, client, saying):
    message = check(toy, row, client)

    assert message.startswith(f"{client} breaks {row}: ")
    assert saying in message
    assert "\nfix: " in message


def test_every_plugin_row_has_a_wrong_plugin():
    assert {row for _, row, _, _ in WRONG} == set(ROW)


def test_row_ids_are_unique():
    assert len({row.id for row in ROWS}) == len(ROWS)


def test_the_docs_list_every_row():
    docs = (Path(__file__).parents[2] / "docs" / "contracts.md").read_text("utf-8")

    assert [row.id for row in ROWS if f"| `{row.id}` |" not in docs] == []


@pytest.mark.parametrize(
    ("change", "saying"),
    [
        ({"covers": ["toolz"]}, "covers 'toolz'"),
        ({"covers": ["tools"]}, "no sample covers"),
        ({"never_stored": []}, '"never_stored" is empty'),
        ({"never_stored": ["a typo"]}, "no payload or record holds"),
        ({"stored": [{"user": "?"}]}, "expected.json: required field missing"),
        ({"record": "gone.jsonl"}, "gone.jsonl, which is missing"),
        ({"record_lines": [1]}, "2 numbers"),
    ],
)
def test_a_sample_that_proves_nothing_is_refused(check, tmp_path, change, saying):
    path = tmp_path / "toy" / "busy" / "expected.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))

    assert saying in check(Toy, "samples")


def test_a_plugin_sees_neither_the_real_home_nor_its_variables(check, monkeypatch):
    monkeypatch.setenv("TOY_HOME", "theirs")
    seen = []

    class Curious(Toy):
        @sdk.hookimpl
        def memorax_clients(self):
            seen.append((Path.home(), os.environ.get("TOY_HOME")))
            return super().memorax_clients()

    assert check(Curious, "owned-edits") is None

    [(home, variable)] = seen
    assert (home.exists(), variable) == (False, None)
    assert os.environ["TOY_HOME"] == "theirs"
