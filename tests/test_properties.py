import contextlib
import json
import os
import random

import attrs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memorax import sdk
from memorax.plugins.discovery import discover
from memorax.redaction.cleaner import Cleaner
from memorax.scope.git_config import parse
from memorax.scope.remotes import normalise, remote_urls
from memorax_contracts.home import scratch_home
from memorax_contracts.replay import Replay
from memorax_contracts.samples import read_samples
from tests.support.repository import Repo

ODD_VALUES = [None, True, -1, 1e308, 10**30, "", "\0", "\ud800", [], [None], {}, {"type": "text"}]
# Only the stop hook tells their answer from a remark before a tool call, and an import has none.
ANSWERS_UNMARKED = ("codebuddy", "workbuddy")
MUTANTS_PER_SAMPLE = int(os.environ.get("SOAK_MUTANTS", 4))


def cut_short(data, chance):
    return data[: chance.randrange(len(data) + 1)]


def with_an_odd_value(data, chance):
    def changed(value):
        if not value or not isinstance(value, dict | list):
            return chance.choice(ODD_VALUES)
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = chance.choice(ODD_VALUES) if chance.random() < 0.2 else changed(value[key])
        return value

    with contextlib.suppress(ValueError):
        return json.dumps(changed(json.loads(data))).encode() + b"\n"
    lines = data.splitlines(keepends=True)
    for number in chance.sample(range(len(lines)), k=min(3, len(lines))):
        with contextlib.suppress(ValueError):
            lines[number] = json.dumps(changed(json.loads(lines[number]))).encode() + b"\n"
    return b"".join(lines)


def with_lines_astray(data, chance):
    lines = data.splitlines(keepends=True)
    stray = [b"\xff\0\n", b"[" * 5000 + b"\n", b"null\n", *chance.sample(lines, k=bool(lines))]
    lines.insert(chance.randrange(len(lines) + 1), chance.choice(stray))
    del lines[chance.randrange(len(lines))]
    return b"".join(lines)


def turns_from_mutants(adapter, mutate, share_of_payloads):
    """Anything but `Unreadable` that a reader raises fails the test, as `PluginFailed`."""
    with scratch_home() as home:
        for sample in read_samples(adapter.samples().folder, home):
            forbidden = sample.expected.never_stored
            for number in range(MUTANTS_PER_SAMPLE):
                chance = random.Random(f"{sample.name} {number}")
                files = {path: mutate(data, chance) for path, data in sorted(sample.files.items())}
                payloads = [
                    mutate(p, chance) if chance.random() < share_of_payloads else p
                    for p in sample.payloads
                ]
                mutant = attrs.evolve(sample, files=files, payloads=tuple(payloads))
                replay = Replay(adapter, home, mutant, f"mutant {number}")
                replay.run(late=True)
                yield from ((capture.turn, forbidden) for capture in replay.captures.values())
                turns = []
                with contextlib.suppress(sdk.Unreadable):
                    for session in adapter.sessions(sample.record) if sample.record else ():
                        turns += (
                            [] if isinstance(session, sdk.Damaged) else adapter.history(session)
                        )
                is_marked = adapter.client.id not in ANSWERS_UNMARKED
                yield from (
                    (turn, forbidden if is_marked else [])
                    for turn in turns
                    if isinstance(turn, sdk.Turn)
                )


each_client = pytest.mark.parametrize("adapter", discover().adapters, ids=lambda a: a.client.id)


@each_client
def test_a_record_that_is_cut_short_yields_nothing_that_must_not_be_stored(adapter):
    turns = list(turns_from_mutants(adapter, cut_short, share_of_payloads=0))

    assert turns
    assert not [
        text
        for turn, forbidden in turns
        for text in forbidden
        if text in turn.user or text in turn.assistant
    ]


@each_client
@pytest.mark.parametrize("mutate", [cut_short, with_an_odd_value, with_lines_astray])
def test_a_damaged_record_gives_well_formed_turns_or_is_unreadable(adapter, mutate):
    turns = [turn for turn, _ in turns_from_mutants(adapter, mutate, share_of_payloads=0.1)]

    assert {type(text) for t in turns for text in (t.id, t.user, t.assistant, *t.files)} == {str}


MARKUP = [
    "<private>",
    "</private>",
    "<pri",
    "vate>",
    "`",
    " ",
    "\n",
    "password=",
    "a1b2c3",
    "\ud800",
]


@given(st.lists(st.sampled_from(MARKUP)), st.lists(st.sampled_from(MARKUP[2:])))
def test_cleaning_gives_valid_unicode_without_what_was_marked_private(before, after):
    text = f"{''.join(before)} <private> heron {''.join(after)}"

    assert b"heron" not in Cleaner()(text).encode()


HEADERS = ['[remote "origin"]', '[Remote "a.b"]', '[remote "x\\"y"]', "[remote.Old]", "[core]"]
HEADERS += ['[remote  "origin"] # note', '[branch "remote.z"]', '#[remote "no"]']
KEYS = ["url = ", "\tURL=", "pushurl = ", "urls = ", "; url = ", "url\t=\t"]
VALUES = ["host:a/b", '" q#; "', '""', "\\\n", "\\\\", '\\"', " ", "é", " # c", " ; c\\", "\\t"]
config_lines = st.sampled_from(HEADERS) | st.builds(
    lambda key, parts: f"{key}h{''.join(parts)}",
    st.sampled_from(KEYS),
    st.lists(st.sampled_from(VALUES), max_size=4),
)


@settings(max_examples=100)
@given(st.lists(config_lines, min_size=2, max_size=8), st.sampled_from(["\n", "\r\n"]))
def test_remotes_are_read_as_git_reads_them(tmp_path_factory, lines, line_end):
    path = tmp_path_factory.getbasetemp() / "git-config"
    config = "\n".join([HEADERS[0], *lines, "[core]", "bare = false", ""]).replace("\n", line_end)
    path.write_bytes(config.encode())
    try:
        listed = Repo(path.parent).git("config", "--file", path, "--null", "--list")
    except AssertionError:
        listed = None
    found = dict(reversed(remote_urls(parse(config))))

    if listed is not None:
        expected = {}
        for key, _, value in (entry.partition("\n") for entry in listed.split("\0")):
            if key.startswith("remote.") and key.endswith(".url"):
                expected.setdefault(key[len("remote.") : -len(".url")], value.strip())
        assert found == expected


@given(st.sampled_from(["https://", "ssh://", "git+https://"]), st.text("ab:@%. é", max_size=8))
def test_a_remotes_name_never_holds_its_credentials(scheme, extra):
    assert normalise(f"{scheme}me:hunter2{extra}@host.test/acme/api.git") == "host.test/acme/api"
