"""The hooks of personal memory."""

from collections.abc import Iterator

from memorax import sdk
from memorax.builtin.personal import offers, procedures, tool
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
    from memorax.builtin.personal.editor import Editor, Wording

    # Nobody sees this outcome, and "use npm" is part of "never use npm".
    if any(character.isalnum() for character in text):
        Editor(host, Profile.of(host)).add(Wording(description=text), exact=True)


@sdk.hookimpl
def memorax_documents(host: sdk.Host) -> Iterator[sdk.Document]:
    for procedure in procedures.trusted(host.project):
        yield sdk.Document(kind="procedure", path=procedure.path, text=procedure.text)
