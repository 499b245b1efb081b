"""Find the settings under which Codex silently skips our hooks."""

from collections.abc import Iterator
from pathlib import Path

from memorax import sdk
from memorax_codex import handlers
from memorax_codex.config import Config

_HOOKS_FILE_KEYS = {"description", "hooks"}


def findings(home: Path) -> Iterator[sdk.Finding]:
    config_file, hooks_file = home / "config.toml", home / "hooks.json"
    try:
        config = Config.parse(config_file, _read(config_file))
        yield from _feature_off(config)
        hooks = _read(hooks_file).strip() or "{}"
        yield from _switched_off(config, hooks_file, hooks)
        yield from _unknown_keys(hooks_file, hooks)
    except sdk.Unreadable as error:
        yield sdk.Finding(problem=str(error), hint=error.hint)


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if path.exists() else ""


def _feature_off(config: Config) -> Iterator[sdk.Finding]:
    current, former = config.features.hooks, config.features.codex_hooks
    if (former if current is None else current) is False:
        yield sdk.Finding(
            problem=f"{config.path} switches off all hooks, so nothing is captured or recalled.",
            hint="set `hooks = true` under [features] in that file.",
        )


def _switched_off(config: Config, path: Path, text: str) -> Iterator[sdk.Finding]:
    off = {key for key, state in config.states.items() if state.enabled is False}
    for handler in handlers.parse(path, text):
        keys = off.intersection(handler.key(source) for source in handlers.sources(path))
        if keys and "memorax" in handler.command.lower():
            yield sdk.Finding(
                problem=f"The {handler.event} hook of MemoraX is switched off in Codex.",
                hint=f'remove `enabled = false` from [hooks.state."{min(keys)}"] in {config.path}.',
            )


def _unknown_keys(path: Path, text: str) -> Iterator[sdk.Finding]:
    for key in sorted(sdk.parse_json(text, dict[str, object]).keys() - _HOOKS_FILE_KEYS):
        yield sdk.Finding(
            problem=f'Codex ignores all of {path} because of its unknown key "{key}".',
            hint='keep only "hooks" and "description" at the top of that file.',
        )
