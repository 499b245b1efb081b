"""Find the prompts that the user rewound. They stay in the transcript, on a dead branch."""

from pathlib import Path

from memorax_codebuddy import records
from memorax_codebuddy.records import Node, Rewind, User


def rewound_before(transcript: Path, position: int, parent: str | None) -> list[User]:
    """Give the prompts that lie between a record and the one from which it goes on.

    Only a notice of the client's, or an earlier prompt with the same parent, proves a rewind.
    """
    passed: list[User] = []
    notice: Rewind | None = None
    for record in records.read_backward(transcript, position):
        if isinstance(record, Rewind) and not (notice or passed):
            notice, parent = record, record.parent
        elif isinstance(record, Node) and parent and record.id == parent:
            return passed if notice or (passed and passed[0].parent == parent) else []
        elif isinstance(record, User) and record.opens_turn:
            passed.insert(0, record)
            if notice and record.id and record.id == notice.edited_prompt:
                return passed
            if not (notice or parent):
                return []
    return passed if notice and not parent else []
