"""Offer the profiles, matching procedures and the Skill reminder to a prompt."""

import contextlib
import os
import sys
import time
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import attrs

from memorax import sdk
from memorax.builtin.personal import procedures, stored, sync
from memorax.builtin.personal.preferences import one_line
from memorax.builtin.personal.profile import Profile

_REMINDER_EVERY = 5
_REMINDER = "If earlier work could change your next step, search it with the memorax Skill."
# Two full profiles leave room for recalled memories and a procedure.
_PROJECT_BYTES, _GLOBAL_BYTES = 2800, 1600
# A title is too short to reach recall's 0.8 often. One shared word lifts a tiny prompt far, though.
_FITS, _TINY_PROMPT_FITS = 0.7, 0.8
_TINY_PROMPT_WORDS = 2
_MOST_PROCEDURES = 2
_RECONCILING_SECONDS, _MATCHING_SECONDS = 0.25, 0.3
_MOST_LISTENERS = 1024

_matching = ThreadPoolExecutor(2, "procedures")
_reconciling = ThreadPoolExecutor(2, "personal-files")
_Listener = tuple[str, str, bool]
"""Client, session, and whether the profile is the global one."""
_told: OrderedDict[_Listener, tuple[str, int]] = OrderedDict()
"""The digest of what each was last offered, and how often that has changed."""


@attrs.frozen(kw_only=True)
class Settings:
    skill_reminder: bool = True
    """Remind the agent of the MemoraX Skill at every fifth prompt."""


def for_prompt(host: sdk.Host, prompt: sdk.Prompt) -> Iterator[sdk.Offer]:
    deadline = time.monotonic() + _MATCHING_SECONDS
    if prompt.number % _REMINDER_EVERY == 0 and host.settings(Settings).skill_reminder:
        yield sdk.Offer(key=f"skill-{prompt.number}", title="Reminder", text=_REMINDER, priority=30)
    yield from profiles(host, prompt.client, prompt.session, opens_context=prompt.opens_context)
    yield from _procedure_offers(host, prompt, deadline)


def profiles(
    host: sdk.Host, client: str, session: str, *, opens_context: bool
) -> Iterator[sdk.Offer]:
    if sync.is_due(host):
        # A slow disk or git must not make what is stored miss the prompt.
        with contextlib.suppress(TimeoutError):
            _reconciling.submit(host.reconcile).result(_RECONCILING_SECONDS)
    own = [each for each in host.memories(stored.KIND, limit=sys.maxsize) if not each.author]
    for is_global in (False, True):
        preferences = [each for each in own if each.everywhere == is_global]
        listed, ids = _listed(preferences, _GLOBAL_BYTES if is_global else _PROJECT_BYTES)
        text = "\n".join(filter(None, (listed, _warning(Profile.of(host, is_global=is_global)))))
        if offer := _profile_offer(text, (client, session, is_global), opens_context):
            yield attrs.evolve(offer, memories=ids)


def _warning(profile: Profile) -> str:
    try:
        if os.path.exists(profile.path) and not profile.distrust():
            profile.read()
    except (sdk.Refusal, OSError):
        command = "memorax user-profile list" + " --global" * profile.is_global
        return f"The profile's file cannot be read. Tell the user that `{command}` says why."
    return ""


def _profile_offer(text: str, listener: _Listener, opens_context: bool) -> sdk.Offer | None:
    """The key follows the text, so the core passes it on once per context and per change."""
    if not text and (opens_context or listener not in _told):
        return None
    where = "every project" if listener[2] else "this project"
    wording = sdk.digest(f"{where} {text}")
    last, changes = _told.get(listener, (wording, 0))
    _told[listener] = (wording, changes := changes + (last != wording))
    if len(_told) > _MOST_LISTENERS:
        _told.popitem(last=False)
    return sdk.Offer(
        key=f"profile-{wording}-{changes}",
        title=f"User profile: preferences for {where}, replacing any shown earlier",
        text=text or "There are none now.",
        priority=20,
        by_user=True,
    )


def _listed(preferences: Sequence[sdk.StoredMemory], room: int) -> tuple[str, tuple[str, ...]]:
    """Give the lines that fit, and the ids of their memories."""
    lines, ids = [], []
    for preference in preferences:
        line = f"- {one_line(preference.text)}"
        if (size := len(f"> {line}\n".encode())) <= room:
            lines.append(line)
            ids.append(preference.id)
            room -= size
    if left_out := len(preferences) - len(lines):
        lines.append(f"({left_out} more: list them with the tool `user_profile`.)")
    return "\n".join(lines), tuple(ids)


def _procedure_offers(host: sdk.Host, prompt: sdk.Prompt, deadline: float) -> Iterator[sdk.Offer]:
    if not prompt.typed.strip() or not (known := procedures.stored(host)):
        return
    subjects = [f"{each.title}. {each.use_when}" for each in known.values()]
    # Embedding many new titles must not make the profile miss the prompt.
    matching = _matching.submit(host.similarity, prompt.typed, subjects)
    try:
        fits = matching.result(max(deadline - time.monotonic(), 0))
    except TimeoutError:
        matching.cancel()
        return
    least = _FITS if len(prompt.typed.split()) > _TINY_PROMPT_WORDS else _TINY_PROMPT_FITS
    ranked = sorted(zip(fits, known.items(), strict=True), key=lambda pair: -pair[0])
    for fit, (memory_id, procedure) in ranked[:_MOST_PROCEDURES]:
        if fit >= least:
            yield sdk.Offer(
                key=f"procedure-{sdk.digest(procedure.text)}",
                title=f"Procedure: {procedure.path or procedure.title}",
                text=procedure.text,
                priority=10,
                memories=(memory_id,),
            )
