import json

from tests.clients.machine import Machine


def ask(machine: Machine, model_url: str, prompt: str, *options: str) -> str:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{model_url}/v1", "apiKey": "unused"},
        "models": {"mock": {"tool_call": True}},
    }
    config = {"model": "mock/mock", "enabled_providers": ["mock"], "provider": {"mock": provider}}
    # OpenCode joins its arguments, and puts quotes around one that holds a space.
    return run(
        machine,
        ["run", *options, "--", *prompt.split(" ")],
        OPENCODE_CONFIG_CONTENT=json.dumps(config),
    )


def run(machine: Machine, arguments: list[str], **variables: str) -> str:
    return machine.run(
        ["opencode", *arguments],
        OPENCODE_DISABLE_MODELS_FETCH="1",
        OPENCODE_DISABLE_AUTOUPDATE="1",
        npm_config_offline="true",  # or OpenCode fetches its plugin typings at the first start
        **variables,
    )
