"""Build turns: a prompt's exchange, together with those about the reports that it led to.

The answer to a background task's report joins the turn that launched the task. If that is unknown
it joins the latest turn, as does the answer to a teammate's message.
"""

import re
from collections.abc import Iterable

import attrs

from memorax import sdk
from memorax_claude.exchanges import Exchange
from memorax_claude.lineage import Lineage
from memorax_claude.records import Role, User, texts
from memorax_claude.rewinds import Rewinds

_LAUNCHING_CALL = re.compile(r"<tool-use-id>([^<]+)</tool-use-id>")


@attrs.define
class Thread:
    prompt: User
    exchanges: list[Exchange]
    undoes: list[str] = attrs.field(factory=list)
    is_rewound: bool = False
    has_stray_report: bool = False
    """It took a report only because no turn is known to have launched that task."""

    @property
    def id(self) -> str:
        return self.prompt.turn_prompt_id or self.prompt.uuid  # the two ids that a fork keeps

    def turn(self) -> sdk.Turn | sdk.Skipped:
        typed = [text for exchange in self.exchanges for text in exchange.typed]
        if not typed:
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)
        needs_proof = self.prompt.expects_stop_reasons
        answer = [text for each in self.exchanges for text in each.answer(needs_proof=needs_proof)]
        return sdk.Turn(
            id=self.id,
            user="\n\n".join(typed),
            assistant="\n\n".join(answer),
            at=self.prompt.timestamp,
            files=tuple(dict.fromkeys(path for each in self.exchanges for path in each.files)),
            unfinished=not answer,
            plans=tuple(plan for exchange in self.exchanges for plan in exchange.plans),
            steps=tuple(step for exchange in self.exchanges for step in exchange.steps),
            reads=tuple(dict.fromkeys(path for each in self.exchanges for path in each.reads)),
            undoes=tuple(self.undoes),
            # Editors drive the client through the SDK too, under another name.
            headless=self.prompt.entrypoint == "sdk-cli",
        )


def launching_call(report: User) -> str | None:
    """The id of the tool call whose background task reports here. Not every report names one."""
    if report.role is not Role.REPORT:
        return None
    found = _LAUNCHING_CALL.search("".join(texts(report.message.blocks)))
    return found[1] if found else None


def left_out(exchange: Exchange) -> sdk.Skipped:
    """Say why an exchange that is in no thread leaves nothing."""
    is_lost = exchange.opener is None
    return sdk.Skipped(sdk.SkipReason.NO_PROMPT if is_lost else sdk.SkipReason.IRRELEVANT)


def threads_of(exchanges: Iterable[Exchange], lineage: Lineage) -> list[Thread]:
    """Join exchanges, given oldest first."""
    threads: list[Thread] = []
    thread_of_call: dict[str, Thread | None] = {}
    rewinds = Rewinds(lineage)
    for exchange in exchanges:
        opener, thread = exchange.opener, None
        if opener and _is_request(exchange, opener):
            threads.append(thread := Thread(opener, []))
            rewinds.add_prompt(opener)
        elif opener and exchange.role is Role.REPORT and threads:
            call = launching_call(opener)
            if call and call in thread_of_call:
                thread = thread_of_call[call]
            else:  # as when a subagent launched the task, or a session that this one continues
                thread = threads[-1]
                thread.has_stray_report |= call is not None
        thread_of_call.update(dict.fromkeys(exchange.calls, thread))
        if thread:
            thread.exchanges.append(exchange)
            rewinds.add_responses(exchange.said)
    ids = {each.prompt.uuid: each.id for each in threads}
    for each in threads:
        each.is_rewound = each.prompt.uuid in rewinds.rewound
        each.undoes = [ids[uuid] for uuid in rewinds.undone_by[each.prompt.uuid]]
    return threads


def _is_request(exchange: Exchange, opener: User) -> bool:
    return exchange.role is Role.PROMPT and (exchange.has_response or not opener.is_built_in)
