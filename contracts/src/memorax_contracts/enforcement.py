"""Run one plugin row's check in a scratch home, and word its failure."""

import traceback
from collections.abc import Callable

from memorax.plugins.discovery import Plugins, discover
from memorax.settings.errors import MemoraxError
from memorax_contracts.authority import Row
from memorax_contracts.breach import Breach
from memorax_contracts.checks import (
    coverage,
    decisions,
    edits,
    history,
    identity,
    read_only,
    steps,
    tolerance,
    turns,
    wire,
)
from memorax_contracts.home import scratch_home
from memorax_contracts.trial import Trial

CLIENT_CHECKS: dict[str, Callable[[Trial], None]] = {
    "samples": coverage.samples,
    "declared-record": turns.declared_record,
    "exact-turn": turns.exact_turn,
    "completed-turn": turns.completed_turn,
    "conversation-only": turns.conversation_only,
    "unfinished-turn": decisions.unfinished_turn,
    "whole-answer": decisions.whole_answer,
    "approved-plan": decisions.approved_plan,
    "users-decisions": decisions.users_decisions,
    "typed-words": decisions.typed_words,
    "rewound-turn": decisions.rewound_turn,
    "headless-run": decisions.headless_run,
    "typed-steps": steps.typed_steps,
    "any-version": tolerance.any_version,
    "damaged-line": tolerance.damaged_line,
    "missing-identity": identity.missing_identity,
    "ids-apart": identity.ids_apart,
    "import-agrees": history.import_agrees,
    "read-only": read_only.read_only,
    "owned-edits": edits.owned_edits,
    "valid-reply": wire.valid_reply,
    "any-payload": wire.any_payload,
}
"""Every plugin row but `loads`, which is about a whole plugin."""


def installed() -> Plugins:
    with scratch_home():
        return discover()


def failure(row: Row, name: str) -> str | None:
    """Say how the client `name` (for `loads`, the plugin) breaks the row, if it does."""
    with scratch_home() as home:
        try:
            # Discovered anew, since a client's folders follow the home.
            plugins = discover()
            if row.id == "loads":
                _loads(plugins, name)
            else:
                CLIENT_CHECKS[row.id](Trial(plugins.adapter(name), plugins, home))
        except (Breach, MemoraxError) as error:
            evidence = f"{error}{_traceback_in_plugin(error)}".replace(str(home.path), "/home/dev")
            rule = f"{row.fact}\n  decided by: {row.decided_by}\n  never by: {row.never_by}"
            return f"{name} breaks {row.id}: {evidence}\n\n{rule}"
    return None


def _loads(plugins: Plugins, name: str) -> None:
    for plugin in plugins.found:
        if plugin.name == name and plugin.error:
            raise Breach(
                f"{plugin.distribution} was not loaded: {plugin.error}",
                "point the entry point at a module that imports, names its hooks and arguments "
                "as memorax.sdk.hookspecs does, and claims no other plugin's client id.",
            )


def _traceback_in_plugin(error: BaseException) -> str:
    while isinstance(error, Breach | MemoraxError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, Breach | MemoraxError):
        return ""
    return "\n\n" + "".join(traceback.format_exception(error, limit=-3, chain=False)).rstrip()
