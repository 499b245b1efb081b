import json
from pathlib import Path

from tests.clients.machine import Machine

# With a base URL, Gemini CLI does not choose this way to sign in by itself.
_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
}


def ask(machine: Machine, model_url: str, prompt: str, *options: str) -> str:
    path = Path(machine.environment["HOME"], ".gemini", "settings.json")
    path.parent.mkdir(exist_ok=True)
    settings = json.loads(path.read_text()) if path.exists() else {}
    if not _SETTINGS.keys() <= settings.keys():
        path.write_text(json.dumps(_SETTINGS | settings, indent=2))
    # Without a model's name, it would first ask a model which one to use.
    return machine.run(
        ["gemini", "--model=gemini-2.5-pro", *options, f"--prompt={prompt}"],
        GOOGLE_GEMINI_BASE_URL=model_url,
        GEMINI_API_KEY="unused",
        GEMINI_CLI_TRUST_WORKSPACE="true",
    )
