"""One module per client. Its `ask` runs one headless turn against the model at a URL."""

from tests.clients.drivers import claude, codex, copilot, dsh, gemini, opencode

_MODULES = (claude, codex, opencode, dsh, gemini, copilot)
DRIVERS = {module.__name__.rpartition(".")[2]: module.ask for module in _MODULES}
