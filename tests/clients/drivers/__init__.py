"""One module per client. Its `ask` runs one headless turn against the model at a URL."""

from tests.clients.drivers import claude, codex

DRIVERS = {"claude": claude.ask, "codex": codex.ask}
