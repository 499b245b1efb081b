from tests.clients.machine import Machine


def ask(machine: Machine, model_url: str, prompt: str, *options: str) -> str:
    # Nothing here trusts a hook: that is setup's job.
    settings = {
        "model_provider": "mock",
        "model_providers.mock.name": "mock",
        "model_providers.mock.base_url": f"{model_url}/v1",
        "model_providers.mock.request_max_retries": 0,
        "model_providers.mock.stream_max_retries": 0,
        "analytics.enabled": "false",
        "features.plugins": "false",  # or Codex fetches its plugin catalogue at every start
    }
    overrides = [f"--config={key}={value}" for key, value in settings.items()]
    return machine.run(["codex", "exec", *overrides, *options, "--", prompt])
