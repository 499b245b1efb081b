"""The toy with one mistake each, filed under the row that must catch it."""

import json
from datetime import UTC, datetime
from pathlib import Path

import attrs

from contracts.tests.second_toy import SECOND, SecondToy
from contracts.tests.toy import Entry, Payload, Toy, texts
from memorax import sdk

WRONG = []


def breaks(row, saying, client="toy"):
    def register(toy):
        WRONG.append((toy, row, client, saying))
        return toy

    return register


@breaks("loads", "memorax_materialise")
class MisspellsAHook(Toy):
    @sdk.hookimpl
    def memorax_materialise(self):
        return None


@breaks("samples", "no sample covers mid_turn_prompt, file_edit", client="toy-pair")
@breaks("exact-turn", "no sample covers", client="toy-pair")
class GivesNoReason(Toy):
    @sdk.hookimpl
    def memorax_samples(self, client):
        return sdk.Samples(folder=self.samples / client.id)


class CarriesTheAnswer(Toy):
    """Gets the payload's text past the core, which blanks `TurnEnded.answer`."""

    @sdk.hookimpl
    def memorax_decode(self, client, payload):
        event = super().memorax_decode(client, payload)
        if isinstance(event, sdk.TurnEnded):
            return attrs.evolve(event, clue=self.pack(event.answer))
        return event

    def pack(self, text):
        return text.encode().hex()


@breaks("declared-record", "clue that holds conversation")
class PutsTextInTheClue(CarriesTheAnswer):
    def pack(self, text):
        return text


@breaks("declared-record", "with other text in its payloads")
class PrefersTheHooksAnswer(CarriesTheAnswer):
    @sdk.hookimpl
    def memorax_materialize(self, client, event, prompt):
        turn = super().memorax_materialize(client, event, prompt)
        if isinstance(turn, sdk.Turn):
            return attrs.evolve(turn, assistant=bytes.fromhex(event.clue).decode())
        return turn


@breaks("declared-record", "without its prompt hooks", client="toy-pair")
class MakesUpThePrompt(Toy):
    @sdk.hookimpl
    def memorax_materialize(self, client, event, prompt):
        made_up = sdk.PromptSubmitted(session=event.session, cwd=None, prompt="(unknown)")
        return super().memorax_materialize(client, event, prompt or made_up)


@breaks("declared-record", "with its record files deleted", client="toy-delivered")
class ReadsAFileInstead(Toy):
    def turns(self, entries):
        record = Path.home() / "sample" / "record.jsonl"
        return super().turns(self.read(record))


@breaks("exact-turn", "stored other turns")
class TakesTheLatestTurn(Toy):
    def turn(self, entries, name):
        return super().turn(entries, entries[-1].turn)


@breaks("completed-turn", "Rewrite it all in Rust")
@breaks("completed-turn", "Rewrite it all in Rust", client="toy-delivered")
class AcceptsAnyEnd(Toy):
    def is_complete(self, own):
        return bool(texts(own, "end"))


@breaks("completed-turn", "record.jsonl cut before line")
class DoesNotWaitForTheEnd(Toy):
    def is_complete(self, own):
        # Takes an edited file as proof, which no sample shows to be wrong until it is cut short.
        return super().is_complete(own) or (texts(own, "edit") and not texts(own, "end"))


@breaks("conversation-only", "Some thought text")
class KeepsReasoning(Toy):
    def turn(self, entries, name):
        entries = [attrs.evolve(e, kind="answer") if e.kind == "thought" else e for e in entries]
        return super().turn(entries, name)


@breaks("missing-identity", "with session removed")
class DefaultsTheSession(Toy):
    def parse(self, payload):
        hook = super().parse(payload)
        return attrs.evolve(hook, session=hook.session or "default")


@breaks("missing-identity", "with turn removed")
class GuessesTheTurn(Toy):
    def turn(self, entries, name):
        return super().turn(entries, name or entries[-1].turn)


@breaks("ids-apart", "different turns the id 'turn-0'")
class NumbersTurnsPerSession(Toy):
    def turn(self, entries, name):
        turn = super().turn(entries, name)
        return turn and attrs.evolve(turn, id=name)


@breaks("ids-apart", "toy-delivered disconnects toy")
class SharesOneConfigHome(Toy):
    @sdk.hookimpl
    def memorax_clients(self):
        home = Path.home() / ".toy"
        return [attrs.evolve(client, config_home=home) for client in super().memorax_clients()]


@breaks("import-agrees", "hooks:  Turn(")
class DatesImportsToday(Toy):
    @sdk.hookimpl
    def memorax_history(self, session):
        now = datetime.now(UTC)
        return [attrs.evolve(turn, at=now) for turn in super().memorax_history(session)]


@breaks("import-agrees", "import leaves out", client="toy-delivered")
class ImportsNothing(Toy):
    @sdk.hookimpl
    def memorax_history(self, session):
        return []


@breaks("read-only", "memorax_recognize_scope changed")
class MarksTheFolder(Toy):
    @sdk.hookimpl
    def memorax_recognize_scope(self, folder):
        (folder / ".seen").mkdir(parents=True, exist_ok=True)


@breaks("read-only", "last-payload")
class KeepsState(Toy):
    def parse(self, payload):
        (Path.home() / "last-payload").write_bytes(payload)
        return super().parse(payload)


@attrs.frozen
class Overwrite(sdk.CommandHooks):
    def added(self, text):
        return super().added("")


@attrs.frozen
class NoUndo(sdk.CommandHooks):
    def removed(self, text):
        return text


class EditsBadly(Toy):
    @sdk.hookimpl
    def memorax_integration(self, client, runtime):
        for edit in super().memorax_integration(client, runtime):
            yield from self.instead(edit) if isinstance(edit, sdk.CommandHooks) else [edit]


@breaks("owned-edits", "no edit makes the client call MemoraX")
class InstallsAllButHooks(EditsBadly):
    def instead(self, edit):
        return []


@breaks("owned-edits", "changed or moved the user's 'model'")
class OverwritesSettings(EditsBadly):
    def instead(self, edit):
        yield Overwrite(edit.path, edit.handlers, edit.marker)


@breaks("owned-edits", "did not restore")
class LeavesHooksBehind(EditsBadly):
    def instead(self, edit):
        yield NoUndo(edit.path, edit.handlers, edit.marker)


@breaks("owned-edits", "uninstall without setup")
class OwnsOtherToolsHooks(EditsBadly):
    def instead(self, edit):
        yield attrs.evolve(edit, marker="-hook")


@breaks("owned-edits", "setup wrote 'model_provider'")
class ChoosesTheProvider(EditsBadly):
    def instead(self, edit):
        yield edit
        yield sdk.MarkedBlock(edit.path.with_name("config.toml"), 'model_provider = "x"', "memorax")


@breaks("owned-edits", "outside the scratch home")
class EditsAnotherHome(EditsBadly):
    def instead(self, edit):
        yield attrs.evolve(edit, path=self.samples / "settings.json")


@breaks("valid-reply", "is not one JSON value")
class PastesContextIntoJson(Toy):
    @sdk.hookimpl
    def memorax_reply(self, reply):
        return f'{{"context": "{reply.context}"}}'


@breaks("valid-reply", "blocks the user's prompt")
class BlocksThePrompt(Toy):
    @sdk.hookimpl
    def memorax_reply(self, reply):
        return json.dumps({"decision": "block", "reason": reply.context})


@breaks("any-payload", "JSONDecodeError")
class ExpectsJson(Toy):
    def parse(self, payload):
        return sdk.structure(json.loads(payload), Payload)


@breaks("any-payload", "with transcript removed")
class ExpectsATranscript(Toy):
    @sdk.hookimpl
    def memorax_materialize(self, event):
        return self.turn(self.read(event.record), event.turn) or sdk.NotYet()


class Misreads(SecondToy):
    """Takes one kind of entry for another."""

    def read(self, record):
        kind, taken_for = self.mistake
        entries = super().read(record)
        return [attrs.evolve(e, kind=taken_for) if e.kind == kind else e for e in entries]


@breaks("unfinished-turn", "stored other turns", client=SECOND)
class NamesNoOpenTurn(SecondToy):
    @sdk.hookimpl
    def memorax_decode(self, client, payload):
        return Toy.memorax_decode(self, client, payload)


@breaks("whole-answer", "Two faults.", client=SECOND)
class KeepsOnlyTheFollowUp(SecondToy):
    def turn(self, entries, name):
        turn = super().turn(entries, name)
        return turn and attrs.evolve(turn, assistant=turn.assistant.split("\n\n")[-1])


@breaks("approved-plan", "Plan the export.", client=SECOND)
class TakesAProposalForAPlan(Misreads):
    mistake = ("proposal", "plan")


@breaks("users-decisions", "Commas", client=SECOND)
class TakesAChoiceForToolOutput(Misreads):
    mistake = ("choice", "tool")


@breaks("typed-words", "Open: tax.py", client=SECOND)
class TakesTheEditorForTheUser(Misreads):
    mistake = ("editor", "user")


@breaks("rewound-turn", "Drop the table.", client=SECOND)
class OverlooksARewind(Misreads):
    mistake = ("rewind", "context")


@breaks("headless-run", "headless", client=SECOND)
class OverlooksAScript(Misreads):
    mistake = ("script", "context")


@breaks("typed-steps", "sudo lint", client=SECOND)
class TakesARefusedCommandForARun(Misreads):
    mistake = ("refused", "command")


@breaks("typed-steps", "import: ()", client=SECOND)
class ImportsNoSteps(SecondToy):
    @sdk.hookimpl
    def memorax_history(self, session):
        return [attrs.evolve(turn, steps=()) for turn in super().memorax_history(session)]


@breaks("missing-identity", "still gave CommandRan", client=SECOND)
class DefaultsTheSessionOfAMoment(SecondToy):
    def parse(self, payload):
        hook = super().parse(payload)
        return attrs.evolve(hook, session=hook.session or "default" * (hook.event == "ran"))


@breaks("any-payload", "IndexError", client=SECOND)
class ExpectsACommand(SecondToy):
    def parse(self, payload):
        hook = super().parse(payload)
        return attrs.evolve(hook, text=hook.text.split()[0]) if hook.event == "ran" else hook


@breaks("valid-reply", "to Ran names the hook 'UserPromptSubmit'", client=SECOND)
class AnswersAllAsAPrompt(SecondToy):
    @sdk.hookimpl
    def memorax_reply(self, reply):
        return sdk.command_hook_reply(attrs.evolve(reply, hook=""))


@breaks("valid-reply", "to Ran decides a permission", client=SECOND)
class AllowsTheTool(SecondToy):
    @sdk.hookimpl
    def memorax_reply(self, reply):
        output = {"additionalContext": reply.context, "permissionDecision": "allow"}
        return json.dumps({"hookSpecificOutput": output})


@breaks("any-version", "unknown fields and lines", client=SECOND)
@breaks("damaged-line", "when line 2 is damaged", client=SECOND)
class GivesUpAtTheFirstOddLine(SecondToy):
    def entry(self, line):
        return sdk.parse_json(line, Entry)
