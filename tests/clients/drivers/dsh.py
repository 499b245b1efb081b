from tests.clients.machine import Machine


def ask(machine: Machine, model_url: str, prompt: str) -> str:
    return machine.run(
        # The launcher takes the first `--`, and the headless profile the second.
        ["dsh", "--profile", "headless", "--", "--", prompt],
        DEEPSEEK_BASE_URL=model_url,
        DEEPSEEK_API_KEY="unused",
        DSH_TELEMETRY_DISABLED="1",
    )
