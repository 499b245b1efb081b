"""The user's choice of which new memories go to the service."""

import attrs

from memorax import sdk
from memorax.builtin.hosted import masks

MAX_MESSAGE_CHARS = 64_000


@attrs.frozen(kw_only=True)
class Uploads:
    turns: bool = True
    facts: bool = True
    clients: tuple[str, ...] | None = None
    """The only clients whose turns and facts go. None stands for all."""
    max_message_chars: int = MAX_MESSAGE_CHARS
    """A longer prompt or answer is cut."""
    max_fact_chars: int = 0
    """A longer fact stays here. 0 sets no limit."""

    def allows(self, record: sdk.Record) -> bool:
        client = record.source.client
        if client and self.clients is not None and client not in self.clients:
            return False
        if not record.text:
            return self.turns
        return self.facts and not 0 < self.max_fact_chars < masks.length(record.text)

    def described(self) -> dict[str, str]:
        turns = f"sent, each message cut at {self.max_message_chars:,} characters"
        facts = "sent" + f", if at most {self.max_fact_chars:,} characters" * (
            self.max_fact_chars > 0
        )
        clients = "all" if self.clients is None else ", ".join(self.clients) or "none"
        return {
            "Turns": turns if self.turns else "not sent",
            "Facts": facts if self.facts else "not sent",
            "Clients": clients if self.turns or self.facts else "",
        }
