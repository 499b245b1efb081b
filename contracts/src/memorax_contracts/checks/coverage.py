"""Check that the samples are well formed and cover every situation."""

import json

from memorax_contracts.breach import Breach
from memorax_contracts.samples import FORMAT_HINT, Sample
from memorax_contracts.trial import SECOND_SDK, SECOND_SITUATIONS, Trial

FINISHED = ("plain", "multi_turn", "mid_turn_prompt", "file_edit")
UNFINISHED = ("interrupted", "failed")
NOISY = ("tools", "reasoning", "injected", "subagent", "compaction")
SITUATIONS = FINISHED + UNFINISHED + NOISY + SECOND_SITUATIONS
HISTORY = "history"
"""No situation of a sample, but a key of `Samples.not_applicable` for a client without one."""


def samples(trial: Trial) -> None:
    excusable = [name for name in (*SITUATIONS, HISTORY) if name != "plain"]
    for name in trial.declared.not_applicable:
        if name not in excusable or not trial.is_excused(name):
            raise Breach(
                f"Samples.not_applicable cannot excuse {name!r} like this.",
                f"use one of {', '.join(excusable)} as the key, and a reason as the value.",
            )
    for sample in trial.samples:
        if fault := _fault(sample, trial.sdk_version):
            raise Breach(f"sample {sample.name!r} {fault}.", FORMAT_HINT)
    trial.covering(SITUATIONS)


def _fault(sample: Sample, sdk_version: int) -> str | None:
    expected = sample.expected
    covers = set(expected.covers)
    if unknown := sorted(covers - set(SITUATIONS)):
        return f"covers {unknown[0]!r}, which is none of {', '.join(SITUATIONS)}"
    if covers & set(FINISHED) and not expected.stored:
        return 'covers a finished turn, but "stored" is empty'
    if "multi_turn" in covers and len(expected.stored) < 2:
        return 'covers multi_turn, but "stored" has only one turn'
    if "file_edit" in covers and not any(turn.files for turn in expected.stored):
        return 'covers file_edit, but no turn in "stored" has "files"'
    keeps_unfinished = sdk_version >= SECOND_SDK
    for situation, key, is_shown in (
        *((name, "unfinished", expected.unfinished or not keeps_unfinished) for name in UNFINISHED),
        ("plan", "plans", expected.plans),
        ("rewound", "rewound", expected.rewound),
        ("headless", "headless", any(turn.headless for turn in expected.stored)),
    ):
        if situation in covers and not is_shown:
            return f'covers {situation}, but expects nothing under "{key}"'
    kept_out = {*NOISY, "editor_context", *(() if keeps_unfinished else UNFINISHED)}
    if covers & kept_out and not expected.never_stored:
        return 'covers text that must stay out, but "never_stored" is empty'
    content = b"\n".join([*sample.payloads, *sample.files.values()])
    if b"\0" in content:  # text in a binary record cannot be looked up
        return None
    for text in expected.never_stored:
        spellings = text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]
        if not any(spelling.encode() in content for spelling in spellings):
            return f'lists {text!r} in "never_stored", but no payload or record holds that text'
    return None
