"""The hooks. Every `memorax` process may import this, so the rest is imported when needed."""

from collections.abc import Iterable, Iterator

from memorax import sdk


@sdk.hookimpl
def memorax_commands() -> Iterator[sdk.Command]:
    for name in ("note", "task", "link", "related"):
        yield sdk.Command(
            name=name, target=f"memorax_notebook.commands:{name}", section="Write things down"
        )
    yield sdk.Command(
        name="mirror", target="memorax_notebook.mirror.commands:mirror", section="Write things down"
    )


@sdk.hookimpl
def memorax_tools() -> Iterable[sdk.Tool]:
    from memorax_notebook.tools import TOOLS

    return TOOLS


@sdk.hookimpl
def memorax_brief(host: sdk.Host, opening: sdk.Opening) -> Iterable[sdk.Offer]:
    from memorax_notebook.brief import offer

    return [] if opening.is_subagent else filter(None, [offer(host)])


@sdk.hookimpl
def memorax_background(host: sdk.HomeHost) -> float | None:
    from memorax_notebook.mirror.background import run_pass

    return run_pass(host)


@sdk.hookimpl
def memorax_check(host: sdk.HomeHost) -> Iterable[sdk.Finding]:
    from memorax_notebook.mirror.checks import findings

    return findings(host)
