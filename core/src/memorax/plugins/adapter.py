"""One client and the plugin that serves it, behind typed methods."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import attrs
import pluggy

from memorax import sdk
from memorax.settings.errors import MemoraxError


class PluginFailed(MemoraxError):
    """A plugin raised something other than `Unreadable`, or returned the wrong kind of value."""


@attrs.frozen
class Adapter:
    """Every method raises only `MemoraxError`: this is the wall around a plugin."""

    client: sdk.Client
    plugin: str
    _hooks: pluggy.HookRelay

    def decode(self, payload: bytes) -> sdk.Event | sdk.Moment | sdk.Skipped:
        with self.guard("memorax_decode"):
            event = self._hooks.memorax_decode(client=self.client, payload=payload)
            if not isinstance(event, sdk.Event | sdk.Moment | sdk.Skipped):
                raise TypeError(f"it returned {type(event).__name__}")
            return event

    def reply(self, reply: sdk.Reply) -> bytes:
        with self.guard("memorax_reply"):
            return str.encode(self._hooks.memorax_reply(client=self.client, reply=reply) or "")

    def materialize(
        self, event: sdk.TurnEnded, prompt: sdk.PromptSubmitted | None
    ) -> tuple[sdk.Turn, ...] | sdk.NotYet | sdk.Skipped:
        """The event's own turn comes last."""
        with self.guard("memorax_materialize"):
            found = self._hooks.memorax_materialize(client=self.client, event=event, prompt=prompt)
            if isinstance(found, sdk.NotYet | sdk.Skipped):
                return found
            turns = found if isinstance(found, tuple) and found else (found,)
            if not all(isinstance(turn, sdk.Turn) for turn in turns):
                raise TypeError(f"it returned {type(found).__name__}")
            return turns

    @property
    def has_hooks(self) -> bool:
        return self.client.authority is not sdk.Authority.NONE

    @property
    def has_history(self) -> bool:
        return bool(self._hooks.memorax_sessions.get_hookimpls())

    def sessions(self, record: Path | None) -> list[sdk.PastSession | sdk.Damaged]:
        with self.guard("memorax_sessions"):
            return list(self._hooks.memorax_sessions(client=self.client, record=record) or ())

    def history(self, session: sdk.PastSession) -> list[sdk.Turn | sdk.Skipped]:
        with self.guard("memorax_history"):
            return list(self._hooks.memorax_history(client=self.client, session=session) or ())

    def workspace(self, folder: Path) -> sdk.Workspace:
        with self.guard("memorax_recognize_scope"):
            real = folder.resolve()
            found = self._hooks.memorax_recognize_scope(client=self.client, folder=real)
            return found or sdk.Workspace(folder=real)

    def identify_session(self, call: sdk.ToolCall) -> str:
        with self.guard("memorax_identify_session"):
            return str(self._hooks.memorax_identify_session(client=self.client, call=call) or "")

    def instructions(self, folder: Path) -> list[Path]:
        with self.guard("memorax_instructions"):
            found = self._hooks.memorax_instructions(client=self.client, folder=folder)
            return [Path(path) for path in found or ()]

    def integration(self, runtime: sdk.HookRuntime) -> list[sdk.Edit]:
        with self.guard("memorax_integration"):
            return list(self._hooks.memorax_integration(client=self.client, runtime=runtime) or ())

    def diagnose(self) -> list[sdk.Finding]:
        with self.guard("memorax_diagnose"):
            return list(self._hooks.memorax_diagnose(client=self.client) or ())

    def samples(self) -> sdk.Samples | None:
        with self.guard("memorax_samples"):
            samples: sdk.Samples | None = self._hooks.memorax_samples(client=self.client)
            return samples

    def runner(self, job: sdk.Job) -> sdk.Runner:
        with self.guard("memorax_runner"):
            runner: sdk.Runner | None = self._hooks.memorax_runner(client=self.client, job=job)
        if runner is None:
            raise sdk.Refusal(f"{self.client.name} has no headless mode.", "choose another client.")
        return runner

    def guard(self, doing: str) -> AbstractContextManager[None]:
        """Also for code of the plugin that the core calls directly, such as its edits."""
        return guard(self.plugin, doing)


@contextmanager
def guard(plugin: str, doing: str) -> Iterator[None]:
    try:
        yield
    except MemoraxError:
        raise
    except OSError as error:
        raise sdk.Unreadable(str(error), "check that path and its permissions.") from error
    except Exception as error:
        raise PluginFailed(
            f"the plugin {plugin} failed in {doing}: {type(error).__name__}: {error}",
            "update the plugin, or report this to its authors.",
        ) from error
