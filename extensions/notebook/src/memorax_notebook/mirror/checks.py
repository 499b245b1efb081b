"""What `memorax doctor` reports of the mirrors. It needs no backend."""

from collections.abc import Iterator

from memorax import sdk
from memorax_notebook.mirror.ledger import active_mirrors

_SHOWN = 20


def findings(host: sdk.HomeHost) -> Iterator[sdk.Finding]:
    for mirror in active_mirrors(host):
        from memorax_notebook.mirror.problems import problems_of

        problems = problems_of(host, mirror)
        yield from problems[:_SHOWN]
        if len(problems) > _SHOWN:
            yield sdk.Finding(
                problem=f"the mirror {mirror.folder} has {len(problems) - _SHOWN} more problems.",
                hint=f"`memorax mirror`, in {mirror.root}, lists them all.",
            )
