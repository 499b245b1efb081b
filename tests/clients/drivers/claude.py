from tests.clients.machine import Machine


def ask(machine: Machine, model_url: str, prompt: str, *options: str) -> str:
    return machine.run(
        ["claude", "--print", *options, "--", prompt],
        ANTHROPIC_BASE_URL=model_url,
        ANTHROPIC_API_KEY="unused",
        CLAUDE_CODE_MAX_RETRIES="0",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )
