"""Check which turns are stored, and where their text comes from."""

import difflib
import itertools
from collections.abc import Iterable, Iterator

import attrs

from memorax import sdk
from memorax_contracts import json_values
from memorax_contracts.breach import Breach
from memorax_contracts.checks.coverage import FINISHED, NOISY, UNFINISHED
from memorax_contracts.replay import Capture, Replay
from memorax_contracts.samples import Sample, Stored, Unfinished
from memorax_contracts.trial import Trial

_POISON = "[text that only the payload holds]"
# Shorter text, such as "ok", turns up in ids and digests by chance.
_TELLING_LENGTH = 12


def declared_record(trial: Trial) -> None:
    """Text comes from the record that the authority names.

    `TRANSCRIPT`: nothing is stored with the record deleted, altered payload text is never stored,
    and no `clue` holds conversation. `DELIVERED` and `HOOK_PAIR`: the result is the same with the
    record deleted. `HOOK_PAIR`: a stop without a prompt stores nothing.
    """
    for replay in trial.replays():
        _events_fit_authority(replay)
        sample = replay.sample
        bare = trial.replay(attrs.evolve(sample, files={}), "with its record files deleted")
        if trial.authority is sdk.Authority.TRANSCRIPT:
            fix = "take a turn's text from the transcript alone, or declare another Authority."
            _expect(bare, (), fix)
            poisoned = trial.replay(_poisoned(sample), "with other text in its payloads")
            if any(_POISON in turn.user + turn.assistant for turn in poisoned.stored):
                raise Breach(f"{poisoned} stored that text.", fix)
        else:
            _expect(bare, replay.stored, f"under {trial.authority}, read only the payloads.")
        if trial.authority is sdk.Authority.HOOK_PAIR:
            rest = [s.payload for s in replay.steps if not isinstance(s.event, sdk.PromptSubmitted)]
            halves = attrs.evolve(sample, payloads=tuple(rest), files={})
            _expect(
                trial.replay(halves, "without its prompt hooks"),
                (),
                "return Skipped from memorax_materialize when `prompt` is None.",
            )


def exact_turn(trial: Trial) -> None:
    """A sample stores exactly `stored`: at once, after its end, and with each turn read twice."""
    trial.covering(FINISHED)
    for sample in trial.samples:
        fix = "find the turn by the ids in its event, and give its text unchanged."
        _expect(trial.replay(sample), sample.expected.stored, fix)
        late = trial.replay(sample, "read after the session ended", late=True)
        _expect(late, sample.expected.stored, f"the record may have grown since the hook: {fix}")
        # The core repeats an event if it died between the commit and clearing the inbox.
        late.how = "with each turn read twice"
        for step in late.steps:
            if isinstance(step.event, sdk.TurnEnded):
                late.settle(step)
        _expect(late, sample.expected.stored, "give a turn the same id whenever it is read.")


def completed_turn(trial: Trial) -> None:
    """Interrupted and failed turns are not stored as finished.

    A transcript cut before or inside any line gives the whole turn or none.
    """
    for sample in trial.covering(UNFINISHED):
        fix = "give a turn as finished only if the record proves that it completed."
        _expect(trial.replay(sample), sample.expected.stored, fix)
    if trial.authority is sdk.Authority.TRANSCRIPT:
        for replay in trial.replays():
            for capture in replay.captures.values():
                _no_part_is_stored(replay, capture)


def conversation_only(trial: Trial) -> None:
    trial.covering(NOISY)
    for replay in trial.replays():
        holds_nothing_forbidden(replay)


def holds_nothing_forbidden(replay: Replay) -> None:
    kept = [*replay.plans, *(turn.user for turn in replay.unfinished)]
    kept += [side for turn in replay.stored for side in (turn.user, turn.assistant)]
    for text, forbidden in itertools.product(kept, replay.sample.expected.never_stored):
        if forbidden in text:
            raise Breach(
                f'{replay} stored {forbidden!r}, which it lists in "never_stored":\n{text}',
                "keep only what the user typed and the final answer. Tell them from the rest "
                "by the record's fields, not by their text.",
            )


def expect_all(replay: Replay, fix: str) -> None:
    expected = replay.sample.expected
    _expect(replay, expected.stored, fix)
    for key, wanted, found in (
        ("unfinished", expected.unfinished, replay.unfinished),
        ("plans", expected.plans, replay.plans),
        ("rewound", expected.rewound, tuple(replay.rewound)),
    ):
        if found != wanted:
            raise Breach(f'{replay} should leave "{key}" as\n{wanted}\nbut left\n{found}', fix)


def _expect(replay: Replay, expected: tuple[Stored, ...], fix: str) -> None:
    if replay.stored == expected:
        return
    difference = difflib.ndiff(_lines(expected), _lines(replay.stored))
    outcomes = [
        f"line {step.line} of hooks.jsonl gave {outcome!r}"
        for step in replay.steps
        if not isinstance(outcome := step.outcome or step.event, tuple | sdk.Event | sdk.Moment)
        and outcome != sdk.Skipped(sdk.SkipReason.IRRELEVANT)
    ]
    heading = f"{replay} stored other turns than it should (- expected, + stored):"
    lines = [heading, *(line for line in difference if line[0] != "?"), *outcomes]
    raise Breach("\n".join(lines), fix)


def _lines(turns: Iterable[Stored]) -> list[str]:
    return [f"{name}: {value!r}" for turn in turns for name, value in attrs.asdict(turn).items()]


def _paragraphs(sample: Sample) -> list[str]:
    sides = [side for turn in sample.expected.stored for side in (turn.user, turn.assistant)]
    return [part for side in sides for part in side.split("\n\n") if len(part) >= _TELLING_LENGTH]


def _poisoned(sample: Sample) -> Sample:
    paragraphs = _paragraphs(sample)

    def poison(payload: bytes) -> bytes:
        changes = [
            (keys, f"{text} {_POISON}")
            for keys, text in json_values.strings(payload).items()
            if any(paragraph in text for paragraph in paragraphs)
        ]
        return json_values.changed(payload, changes)

    return attrs.evolve(sample, payloads=tuple(map(poison, sample.payloads)))


def _events_fit_authority(replay: Replay) -> None:
    authority = replay.adapter.client.authority
    paragraphs = _paragraphs(replay.sample)
    for step in replay.steps:
        where = f"{replay}, line {step.line} of hooks.jsonl"
        match step.event:
            case sdk.TurnsDelivered() if authority is not sdk.Authority.DELIVERED:
                raise Breach(
                    f"{where} gave TurnsDelivered, which the core drops under {authority}.",
                    "return TurnEnded, or declare Authority.DELIVERED.",
                )
            case sdk.TurnProgressed() if not (
                replay.adapter.client.in_parts and authority is sdk.Authority.HOOK_PAIR
            ):
                raise Breach(
                    f"{where} gave TurnProgressed, which the core drops for this client.",
                    "declare Authority.HOOK_PAIR and Client.in_parts.",
                )
            case sdk.PromptSubmitted(clue=clue) | sdk.TurnEnded(clue=clue):
                if any(paragraph[: 2 * _TELLING_LENGTH] in clue for paragraph in paragraphs):
                    raise Breach(
                        f"{where} gave a clue that holds conversation: {clue!r}.",
                        "a clue is written to disk unredacted, so use a digest or an offset.",
                    )


def _no_part_is_stored(replay: Replay, capture: Capture) -> None:
    event = capture.step.event
    if not isinstance(event, sdk.TurnEnded) or event.record not in replay.sample.files:
        return
    # An abandoned turn is read as far as it goes, and one that a later turn revised has two forms.
    own = capture.step.outcome
    if event.abandoned or not isinstance(own, tuple) or own[-1].id != capture.turn.id:
        return
    whole = replay.sample.files[event.record]
    for where, size in _cuts(whole):
        event.record.write_bytes(whole[:size])
        replay.how = f"with {event.record.name} cut {where}"
        if isinstance(turns := replay.materialize(capture.step), tuple):
            stored = replay.as_stored(turns[-1], replay.folder_of(event.session))
            if stored and not _leads_to(stored, capture.stored):
                raise Breach(
                    f"{replay}, line {capture.step.line} of hooks.jsonl, stored\n{stored}\n"
                    f"but the whole record gives\n{capture.stored}",
                    "a hook can run before the record is flushed. Return NotYet until it proves "
                    "the turn's end; a digest of the payload's answer in `clue` can tell.",
                )
    event.record.write_bytes(whole)


def _leads_to(part: Stored | Unfinished, whole: Stored | Unfinished) -> bool:
    return part == whole or (isinstance(part, Unfinished) and isinstance(whole, Unfinished))


def _cuts(record: bytes) -> Iterator[tuple[str, int]]:
    start = 0
    for number, line in enumerate(record.splitlines(keepends=True), 1):
        yield f"before line {number}", start
        yield f"in the middle of line {number}", start + len(line) // 2
        start += len(line)
