"""Group a record's entries into exchanges: a prompt and all that came of it."""

from collections.abc import Iterable, Iterator

import attrs

from memorax import sdk
from memorax_gemini import prompts
from memorax_gemini.records import Content, Entry, Mark, Message, Rewind
from memorax_gemini.tool_calls import ToolCall, approved_plan

_CUT_SHORT = "Response truncated due to token limits."


@attrs.define(eq=False)
class Exchange:
    prompt: Message
    earlier: "Exchange | None" = attrs.field(repr=False)
    undoes: tuple[str, ...]
    lacks_rewound: bool
    """A rewind before it names a message that was not read."""
    is_rewound: bool = False
    messages: dict[str, Message] = attrs.field(factory=dict)
    """Those after the prompt, each in its last version."""

    @property
    def typed(self) -> str:
        return prompts.words(Content.of(self.prompt.shown).text) or self.sent

    @property
    def sent(self) -> str:
        return prompts.words(self.prompt.text)

    @property
    def has_reply(self) -> bool:
        return any(message.type == "gemini" for message in self.messages.values())

    @property
    def needs_earlier_entries(self) -> bool:
        return not self.earlier or self.lacks_rewound or None in self._plans()

    def is_continued_by(self, message: Message) -> bool:
        """What sends the agent back to work is shown as the request that it follows."""
        shown = Content.of(message.shown)
        repeats = prompts.words(shown.text) == self.typed and not self.typed.startswith("/")
        return shown.has_tool_results or (repeats and prompts.words(message.text) != self.sent)

    def outcome(self) -> sdk.Turn | sdk.Skipped:
        if self.sent.startswith("/") and not self.has_reply:
            return sdk.Skipped(sdk.SkipReason.NO_PROMPT)  # older versions recorded `/help` too
        calls, answer = self._calls(), "\n\n".join(self._answers())
        steps = tuple(step for call in calls if (step := call.step()))
        reads = [path for call in calls for path in call.reads()]
        return sdk.Turn(
            id=self.prompt.id,
            user="\n\n".join([self.typed, *self._later_words()]),
            assistant=answer,
            at=self.prompt.timestamp,
            files=tuple(dict.fromkeys(s.path for s in steps if isinstance(s, sdk.FileEdit))),
            unfinished=not answer,
            plans=tuple(filter(None, self._plans())),
            undoes=self.undoes,
            steps=steps,
            reads=(*prompts.attached_files(self.prompt.text), *reads),
        )

    def _calls(self) -> list[ToolCall]:
        return [call for message in self.messages.values() for call in message.calls or ()]

    def _answers(self) -> list[str]:
        """Give each reply that called no tool, and after which the agent stopped."""
        answers, is_cut = [""], False
        for message in self.messages.values():
            if message.type == "gemini":
                is_answer = not (message.calls or is_cut)
                answers[-1] = prompts.without_recalled(message.text) if is_answer else ""
            elif message.type == "user":
                answers.append("")
            # The notice is recorded before the reply that it is about.
            is_cut = message.type == "info" and _CUT_SHORT in message.text
        return list(filter(None, answers))

    def _later_words(self) -> Iterator[str]:
        for message in self.messages.values():
            if message.type == "user" and (words := prompts.steering(message.text)):
                yield words
            for call in message.calls or ():
                yield from call.decisions()

    def _plans(self) -> list[str | None]:
        calls = self._calls()
        return [
            approved_plan(call, self._back_from(calls[:index]))
            for index, call in enumerate(calls)
            if call.approves_plan
        ]

    def _back_from(self, calls: list[ToolCall]) -> Iterator[ToolCall]:
        yield from reversed(calls)
        exchange = self
        while exchange.earlier:
            exchange = exchange.earlier
            yield from reversed(exchange._calls())


@attrs.define
class Session:
    """The exchanges in some consecutive entries, rewound ones included."""

    exchanges: list[Exchange] = attrs.field(factory=list)
    damaged_lines: int = 0
    _by_prompt: dict[str, Exchange] = attrs.field(factory=dict)
    """By the id of its prompt, and of each copy of that."""
    _open: Exchange | None = None
    _follows_damage: bool = False
    _undone: tuple[str, ...] = ()
    _lacks_rewound: bool = False

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Session":
        session = cls()
        run: list[Message] = []
        for entry in entries:
            if isinstance(entry, Message):
                run.append(entry)
                continue
            session._take(run, is_patched=entry is Mark.PATCH)
            run = []
            if isinstance(entry, Rewind):
                session._rewind(entry.target)
            elif entry is Mark.DAMAGED:
                session.damaged_lines += 1
                session._follows_damage = True
        session._take(run, is_patched=False)
        return session

    def _take(self, run: list[Message], *, is_patched: bool) -> None:
        """A compression copies the messages that it keeps, under new ids and in one run."""
        has_copies = is_patched or any(message.is_made_up for message in run)
        copies = []
        for message in run:
            if has_copies and message.type == "user":
                copies.append(message)
            elif not message.is_made_up:
                self._add(message)
        self._link(copies)

    def _link(self, copies: list[Message]) -> None:
        end = len(self.exchanges)
        for copy in reversed(copies):
            words = prompts.words(copy.text)
            for index in reversed(range(end if words else 0)):
                if (exchange := self.exchanges[index]).sent == words and not exchange.is_rewound:
                    self._by_prompt[copy.id], end = exchange, index
                    break

    def _add(self, message: Message) -> None:
        if message.type == "user" and self._is_prompt(message):
            earlier = self.exchanges[-1] if self.exchanges else None
            self._open = Exchange(message, earlier, self._undone, self._lacks_rewound)
            self.exchanges.append(self._open)
            self._by_prompt[message.id] = self._open
            self._undone, self._lacks_rewound, self._follows_damage = (), False, False
        elif self._open:
            if self._follows_damage and message.type == "gemini":
                self._follows_damage = False
                if message.id not in self._open.messages:
                    self._open = None  # the lost line may be the prompt that this answers
                    return
            self._open.messages[message.id] = message

    def _is_prompt(self, message: Message) -> bool:
        content = Content.of(message.content)
        if content.has_tool_results or prompts.is_from_client(content.text):
            return False
        if message.id in self._by_prompt or not prompts.words(content.text):
            return False
        return not (self._open and self._open.is_continued_by(message))

    def _rewind(self, target: str) -> None:
        self._open = None
        if not (first := self._by_prompt.get(target)):
            self._lacks_rewound = True
        # Escape takes back a prompt without a reply in the same way. That turn is only unfinished.
        elif first.has_reply or first is not self.exchanges[-1]:
            for exchange in self.exchanges[self.exchanges.index(first) :]:
                if not exchange.is_rewound:
                    exchange.is_rewound = True
                    self._undone += (exchange.prompt.id,)
