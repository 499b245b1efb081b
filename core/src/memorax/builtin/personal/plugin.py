"""The hooks of personal memory."""

from collections.abc import Iterator, Sequence

from memorax import sdk
from memorax.builtin.personal import offers, sync, tool
from memorax.builtin.personal.profile import Profile


@sdk.hookimpl
def memorax_settings() -> type:
    return offers.Settings


@sdk.hookimpl
def memorax_commands() -> Iterator[sdk.Command]:
    module = "memorax.builtin.personal.commands"
    yield sdk.Command(
        name="user-profile", target=f"{module}:user_profile", section="Write things down"
    )
    yield sdk.Command(
        name="procedures", target=f"{module}:list_procedures", section="Write things down"
    )


@sdk.hookimpl
def memorax_tools() -> Iterator[sdk.Tool]:
    yield tool.TOOL


@sdk.hookimpl
def memorax_brief(host: sdk.Host, opening: sdk.Opening) -> Iterator[sdk.Offer]:
    return offers.profiles(host, opening.client, opening.session, opens_context=True)


@sdk.hookimpl
def memorax_context(host: sdk.Host, prompt: sdk.Prompt) -> Iterator[sdk.Offer]:
    return offers.for_prompt(host, prompt)


@sdk.hookimpl
def memorax_remember(host: sdk.Host, text: str) -> None:
    from memorax.builtin.personal.editor import Editor

    if any(character.isalnum() for character in text):
        Editor(host, Profile.of(host)).remember(text)


@sdk.hookimpl
def memorax_reconcile(host: sdk.Host, changed: Sequence[str]) -> list[str]:
    return sync.reconcile(host, changed)
