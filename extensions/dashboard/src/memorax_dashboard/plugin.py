"""The dashboard's hooks: its command and its pages."""

from collections.abc import Iterator

from memorax import sdk


@sdk.hookimpl
def memorax_commands() -> Iterator[sdk.Command]:
    yield sdk.Command(
        name="ui", target="memorax_dashboard.command:ui", section="See what agents know"
    )


@sdk.hookimpl
def memorax_page(host: sdk.HomeHost, request: sdk.PageRequest) -> sdk.Page | None:
    from memorax_dashboard.routes import answer  # every hook and command loads this module

    return answer(host, request)
