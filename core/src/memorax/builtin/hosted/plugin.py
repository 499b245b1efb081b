"""The hooks of the hosted service. Without an account, they load nothing else."""

from collections.abc import Iterator

from memorax import sdk


def _is_connected(host: sdk.HomeHost) -> bool:
    return (host.connection_folder / "account.json").exists()


@sdk.hookimpl
def memorax_commands() -> Iterator[sdk.Command]:
    yield sdk.Command(
        name="account",
        target="memorax.builtin.hosted.commands:account",
        section="Bring in, take out and share",
    )


@sdk.hookimpl
def memorax_search(host: sdk.Host, query: str, limit: int) -> Iterator[sdk.Found]:
    if _is_connected(host):
        from memorax.builtin.hosted import search

        yield from search.search(host, query, limit)


@sdk.hookimpl
def memorax_background(host: sdk.HomeHost) -> float | None:
    if not _is_connected(host):
        return None
    from memorax.builtin.hosted import sender

    return sender.send_due(host)


@sdk.hookimpl
def memorax_context(host: sdk.Host) -> Iterator[sdk.Notice]:
    if _is_connected(host):
        from memorax.builtin.hosted import notices

        yield from (sdk.Notice(text=text) for text in notices.take(host.connection_folder))


@sdk.hookimpl
def memorax_check(host: sdk.HomeHost) -> Iterator[sdk.Finding]:
    if _is_connected(host):
        from memorax.builtin.hosted import health

        yield from health.findings(host.connection_folder)
