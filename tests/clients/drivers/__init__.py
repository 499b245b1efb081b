"""One module per client. Its `ask` runs one headless turn against the model at a URL."""

from tests.clients.drivers import claude, codex, dsh, opencode

DRIVERS = {"claude": claude.ask, "codex": codex.ask, "opencode": opencode.ask, "dsh": dsh.ask}
