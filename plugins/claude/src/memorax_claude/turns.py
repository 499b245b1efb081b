"""A turn: a prompt's exchange, together with those about the reports that it led to."""

import re
from collections.abc import Iterable

import attrs

from memorax import sdk
from memorax_claude.exchanges import Exchange
from memorax_claude.records import Role, User, texts

_LAUNCHING_CALL = re.compile(r"<tool-use-id>([^<]+)</tool-use-id>")


@attrs.define
class Thread:
    prompt: User
    exchanges: list[Exchange]
    undoes: list[str] = attrs.field(factory=list)
    is_rewound: bool = False

    @property
    def id(self) -> str:
        return self.prompt.turn_prompt_id or self.prompt.uuid  # the two ids that a fork keeps

    def turn(self) -> sdk.Turn | sdk.Skipped:
        typed = [text for exchange in self.exchanges for text in exchange.typed]
        if not typed:
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
        answer = [text for exchange in self.exchanges for text in exchange.answer]
        return sdk.Turn(
            id=self.id,
            user="\n\n".join(typed),
            assistant="\n\n".join(answer),
            at=self.prompt.timestamp,
            files=tuple(dict.fromkeys(path for each in self.exchanges for path in each.files)),
            unfinished=not answer,
            plans=tuple(plan for exchange in self.exchanges for plan in exchange.plans),
            undoes=tuple(self.undoes),
            # Editors drive the client through the SDK too, under another name.
            headless=self.prompt.entrypoint == "sdk-cli",
        )


def launching_call(report: User) -> str | None:
    """The id of the tool call whose background task reports here. Not every report names one."""
    found = _LAUNCHING_CALL.search("".join(texts(report.message.blocks)))
    return found[1] if found else None


def threads_of(exchanges: Iterable[Exchange]) -> list[Thread]:
    """Join exchanges, given oldest first."""
    threads: list[Thread] = []
    thread_of_call: dict[str, Thread] = {}
    first_after: dict[str | None, int] = {}
    for exchange in exchanges:
        opener, thread = exchange.opener, None
        if opener and _is_request(exchange, opener):
            thread = Thread(opener, [])
            # After a rewind, the new prompt has the same parent as the first abandoned one.
            if opener.states_parent:
                _rewind(threads[first_after.get(opener.parent, len(threads)) :], thread)
                first_after[opener.parent] = len(threads)
            threads.append(thread)
        elif opener and exchange.role is Role.REPORT and threads:
            call = launching_call(opener)
            thread = thread_of_call.get(call) if call else threads[-1]
        if thread:
            thread.exchanges.append(exchange)
            thread_of_call.update(dict.fromkeys(exchange.calls, thread))
    return threads


def _is_request(exchange: Exchange, opener: User) -> bool:
    return exchange.role is Role.PROMPT and (exchange.has_response or not opener.is_built_in)


def _rewind(abandoned: list[Thread], successor: Thread) -> None:
    for thread in abandoned:
        thread.is_rewound = True
        successor.undoes += [thread.id, *thread.undoes]
    successor.undoes = list(dict.fromkeys(successor.undoes))
