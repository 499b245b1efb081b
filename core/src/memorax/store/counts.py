"""The figures that `status` shows, saved so that it can show them with the backend down."""

import attrs


@attrs.frozen(kw_only=True)
class Counts:
    memories: dict[str, int] = attrs.field(factory=dict)
    """Active memories by scope."""
    missing_vectors: int = 0
    inbox: int = 0
    held: int = 0
    """How much of the inbox is only in the backend's memory."""
    has_model: bool | None = None
