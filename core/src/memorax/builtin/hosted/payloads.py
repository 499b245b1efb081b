"""Redact outgoing text, and build the add requests for a batch."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import attrs

from memorax import sdk
from memorax.builtin.hosted import masks
from memorax.builtin.hosted.accounts import Account
from memorax.builtin.hosted.change_feed import made_at
from memorax.builtin.hosted.ledger import Entry
from memorax.builtin.hosted.uploads import MAX_MESSAGE_CHARS

_PART, _OVERLAP = 8000, 400
_REASON = "saved with MemoraX"


@attrs.frozen
class Message:
    role: str
    content: str
    timestamp: int


def fit_to_leave(host: sdk.HomeHost, text: str, roots: Iterable[Path]) -> str:
    """Redact by today's patterns, and hide where the project and the user's home are."""
    text = host.clean(text)
    stand_ins = dict.fromkeys(roots, ".") | {Path.home(): "~"}
    for folder in sorted(stand_ins, key=lambda folder: -len(folder.parts)):
        if folder.name:
            spellings = "|".join(map(re.escape, {str(folder), folder.as_posix()}))
            pattern = rf"(?a)(?<![\w.~-])(?:{spellings})(?![\w-]|\.\w)"
            text = re.sub(pattern, stand_ins[folder], text)
    return text


def requests_for(
    account: Account, entry: Entry, turns: list[list[Message]]
) -> dict[str, dict[str, object]]:
    """Give each body by its idempotency key, in the order of sending.

    The same batch always gives the same requests.
    """
    user_id, session = entry.workspace.user_id(account.user), entry.session or "memorax-cli"
    about: dict[str, object] = {
        "source": "memorax-code",
        "tags": ["memorax-code"],
        "memorax_code_memory_scope": entry.rule,
        "memorax_code_base_user_id": account.user,
        "memorax_code_workspace": entry.slug,
        "memorax_code_session_id": session,
    }
    said = "\n".join(f"{m.role}:{m.content}" for turn in turns for m in turn)
    key = f"automatic-buffer:v1:{entry.client}:{_hash(user_id)[:16]}:{session}:{_hash(said)[:16]}"
    if entry.is_fact:
        # With the user id, since facts of all projects may share a session.
        key = f"memory-cli:{session}:{_hash(user_id + said)[:16]}"
        about["memory_type"] = "semantic"
        about["memorax_code_memory_reason"] = _REASON
        about["source_detail"] = "memorax_code_memory_cli"

    parts, bodies = list(_parts(turns)), {}
    for index, messages in enumerate(parts):
        part_key = f"{key}:part:{index}" if len(parts) > 1 else key
        sources = ["observed" if entry.is_fact else "native"] * len(messages)
        body: dict[str, object] = {
            "messages": [attrs.asdict(message) for message in messages],
            "user_id": user_id,
            "session_id": session,
            "memory_output_language": account.language,
            "content_type": "code",
            "mode": "pre_summarized" if entry.is_fact else "default",
            "async_mode": True,
            "timestamp": messages[0].timestamp,
            "metadata": about
            | {"idempotency_key": part_key, "memorax_code_timestamp_sources": sources},
        }
        if len(parts) > 1:
            group = f"memory-writeback-chunk:v1:{_hash(key)}"
            body["chunk"] = {"group_id": group, "index": index, "count": len(parts)}
        bodies[part_key] = body
    return bodies


def messages_of(record: sdk.Record, clean: Callable[[str], str], limit: int) -> list[Message]:
    """Give none for a turn whose prompt or answer says nothing once it is masked."""
    at = round(made_at(record) * 1000)
    if record.text:  # MemoraX Code did not mask what was saved on purpose either
        fact = clean(record.text)[:MAX_MESSAGE_CHARS]
        return [Message("user", fact, at)] if fact.strip() else []
    turn = [
        Message(role, masks.cut(masks.masked(masks.cut(clean(text), limit)), limit), at)
        for role, text in (("user", record.user), ("assistant", record.assistant))
    ]
    return turn if all(masks.is_meaningful(message.content) for message in turn) else []


def _parts(turns: list[list[Message]]) -> Iterator[list[Message]]:
    """Pack whole turns. Of a long one, the question's end travels with the answer's start."""
    part: list[Message] = []
    for turn in turns:
        if part and sum(len(message.content) for message in part + turn) > _PART:
            yield part
            part = []
        for message in turn:
            first, *rest = _windows(message)
            part.append(first)
            for window in rest:
                yield part
                part = [window]
    if part:
        yield part


def _windows(message: Message) -> list[Message]:
    text = message.content
    starts = range(0, max(len(text) - _OVERLAP, 1), _PART - _OVERLAP)
    return [attrs.evolve(message, content=text[start : start + _PART]) for start in starts]


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
