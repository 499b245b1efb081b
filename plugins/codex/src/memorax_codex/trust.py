"""The edits that make Codex run our hooks, and leave its trust in all others as it was.

Codex runs a hook only while config.toml holds the hook's hash under its position in hooks.json.

So when uninstall removes our hooks, the trust of later ones moves up with them.
"""

from collections.abc import Callable

import attrs

from memorax import sdk
from memorax_codex import handlers
from memorax_codex.config import Config
from memorax_codex.handlers import Handler


@attrs.frozen
class TrustKeepingHooks(sdk.CommandHooks):
    """Taking out one of ours moves up the hooks behind it, so their trust moves with them."""

    def apply(self) -> None:
        self._keeping_trust(self.added, super().apply)

    def undo(self) -> None:
        self._keeping_trust(self.removed, super().undo)

    def ours(self, text: str) -> list[Handler]:
        return [each for each in handlers.parse(self.path, text) if self.marker in each.command]

    def _others(self, text: str) -> list[Handler]:
        return [each for each in handlers.parse(self.path, text) if self.marker not in each.command]

    def _keeping_trust(self, change: Callable[[str], str], write: Callable[[], None]) -> None:
        before = self.read()
        after = change(before)
        moves = tuple(
            (old.key(source), new.key(source))
            for old, new in zip(self._others(before), self._others(after), strict=True)
            if old.position != new.position
            for source in handlers.sources(self.path)
        )
        if not moves:
            write()
            return
        moved = _MovedTrust(self.path.with_name("config.toml"), moves)
        moved.apply()
        try:
            write()
        except OSError:
            moved.undo()
            raise


@attrs.frozen
class _MovedTrust(sdk.Edit):
    """One step of `TrustKeepingHooks`; unlike the edits of a plan, it must not be repeated."""

    moves: tuple[tuple[str, str], ...]
    """Old and new keys, front to back, so that each place is left before it is taken."""

    def describe(self) -> str:
        return "keep other hooks trusted"

    def added(self, text: str) -> str:
        config = Config.parse(self.path, text)
        for old, new in self.moves:
            config = config.moving(old, new)
        return config.text

    def removed(self, text: str) -> str:
        back = tuple((new, old) for old, new in reversed(self.moves))
        return attrs.evolve(self, moves=back).added(text)


@attrs.frozen
class HookTrust(sdk.Edit):
    """Trusts our hooks at the positions that they have once `hooks` is applied."""

    hooks: TrustKeepingHooks

    def describe(self) -> str:
        return (
            "trust these MemoraX hooks (and no others) on your behalf: "
            "Codex will run them outside its sandbox, without asking you to review them"
        )

    def added(self, text: str) -> str:
        wanted = {
            handler.key(source): handler.hash
            for handler in self._planned()
            for source in handlers.sources(self.hooks.path)
        }
        config = Config.parse(self.path, text)
        for key in self._our_keys(config):
            if key not in wanted:
                config = config.distrusting(key)
        for key, trusted_hash in wanted.items():
            config = config.trusting(key, trusted_hash)
        return config.text

    def removed(self, text: str) -> str:
        config = Config.parse(self.path, text)
        for key in self._our_keys(config):
            config = config.distrusting(key)
        return config.text

    def _planned(self) -> list[Handler]:
        return self.hooks.ours(self.hooks.added(self.hooks.read()))

    def _our_keys(self, config: Config) -> list[str]:
        # By hash, since another tool may have pushed our hooks off the positions in the keys.
        hashes = {each.hash for each in self._planned() + self.hooks.ours(self.hooks.read())}
        prefixes = tuple(f"{source}:" for source in handlers.sources(self.hooks.path))
        return [
            key
            for key, state in config.states.items()
            if key.startswith(prefixes) and state.trusted_hash in hashes
        ]
