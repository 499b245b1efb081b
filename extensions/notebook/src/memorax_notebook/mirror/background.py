"""The backend's pass over all mirrors.

Without a mirror it costs one look into a folder, and sets no timer.
"""

from memorax import sdk
from memorax_notebook.mirror.ledger import active_mirrors

_POLL_SECONDS = 2


def run_pass(host: sdk.HomeHost) -> float | None:
    if not active_mirrors(host):
        return None
    from memorax_notebook.mirror.sync import lock, sync

    host = host.local()
    with lock(host):
        for mirror in active_mirrors(host):
            sync(host, mirror)
    return _POLL_SECONDS
