"""The hooks of the team store."""

from collections.abc import Iterator

from memorax import sdk
from memorax.builtin.team import membership


@sdk.hookimpl
def memorax_commands() -> Iterator[sdk.Command]:
    yield sdk.Command(
        name="team",
        target="memorax.builtin.team.commands:team",
        section="Bring in, take out and share",
    )


@sdk.hookimpl
def memorax_background(host: sdk.HomeHost) -> float | None:
    if not membership.read(host):
        return None
    from memorax.builtin.team.sync import run_pass

    return run_pass(host)


@sdk.hookimpl
def memorax_check(host: sdk.HomeHost) -> Iterator[sdk.Finding]:
    if not membership.read(host):
        return
    from memorax.builtin.team.ledger import open_ledger

    with open_ledger(host) as ledger:
        error, problems = ledger.progress().error, ledger.problems()
    if error:
        yield sdk.Finding(problem=error, hint="run `memorax team sync` once that is mended.")
    if problems:
        yield sdk.Finding(
            problem=f"{len(problems)} of the team's memories cannot be read.",
            hint="`memorax team status` names them.",
        )
