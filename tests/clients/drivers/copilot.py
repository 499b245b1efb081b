from tests.clients.machine import Machine


def ask(machine: Machine, model_url: str, prompt: str, *options: str) -> str:
    return machine.run(
        ["copilot", "--silent", *options, f"--prompt={prompt}"],
        COPILOT_PROVIDER_BASE_URL=f"{model_url}/v1",
        COPILOT_MODEL="mock",
        COPILOT_OFFLINE="true",
    )
