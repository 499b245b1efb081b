"""Load the plugins named by entry points in the group `memorax`."""

import threading
from collections.abc import Container, Iterable, Sequence
from importlib.metadata import EntryPoint, entry_points

import attrs
import pluggy

from memorax import sdk
from memorax.plugins.adapter import Adapter
from memorax.plugins.extension import Extension
from memorax.sdk import hookspecs
from memorax.settings.errors import MemoraxError

_TAKING = threading.Lock()


@attrs.frozen(kw_only=True)
class Plugin:
    name: str
    distribution: str
    version: str
    adapters: tuple[Adapter, ...] = ()
    extension: Extension | None = None
    error: str | None = None

    @property
    def only_serves_clients(self) -> bool:
        hooks = (name for name in vars(hookspecs) if name.startswith("memorax_"))
        extending = (
            name for name in hooks if "client" not in getattr(hookspecs, name).__annotations__
        )
        own = {name for name in extending if self.extension and self.extension.has(name)}
        return not self.error and own == {"memorax_clients"}


@attrs.define
class Plugins:
    _loaded: tuple[Plugin, ...]
    _waiting: tuple[EntryPoint, ...] = ()
    """These serve only clients, so they are loaded once one of those is asked for."""

    @property
    def found(self) -> tuple[Plugin, ...]:
        self._take(self._waiting)
        return self._loaded

    def _take(self, entries: Sequence[EntryPoint]) -> None:
        if entries:
            new = [_load(entry) for entry in entries]
            with _TAKING:
                new = [
                    each for each, entry in zip(new, entries, strict=True) if entry in self._waiting
                ]
                plugins = _refuse_rival_claims([*self._loaded, *new])
                self._loaded = tuple(sorted(plugins, key=lambda plugin: plugin.name))
                self._waiting = tuple(each for each in self._waiting if each not in entries)

    @property
    def connectable(self) -> list[Adapter]:
        """The clients with hooks, and then those that only take an MCP server."""
        found = (adapter for plugin in self.found for adapter in plugin.adapters)
        return sorted(found, key=lambda adapter: not adapter.has_hooks)

    @property
    def adapters(self) -> list[Adapter]:
        return [adapter for adapter in self.connectable if adapter.has_hooks]

    @property
    def extensions(self) -> list[Extension]:
        return [
            plugin.extension for plugin in self._loaded if plugin.extension and not plugin.error
        ]

    def adapter(self, client: str) -> Adapter:
        self._take([entry for entry in self._waiting if entry.name == client])
        if not any(a.client.id == client for plugin in self._loaded for a in plugin.adapters):
            self._take(self._waiting)
        for adapter in (adapter for plugin in self._loaded for adapter in plugin.adapters):
            if adapter.client.id == client:
                return adapter
        known = ", ".join(adapter.client.id for adapter in self.connectable) or "none"
        raise MemoraxError(
            f"no installed plugin serves the client {client!r} (known: {known}).",
            "check the id, or see `memorax plugins` for plugins that failed to load.",
        )


def _manager_for(name: str, plugin: object) -> pluggy.PluginManager:
    # With a manager of its own, a plugin is never asked about another's client.
    manager = pluggy.PluginManager("memorax")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin, name)
    return manager


def _adapters(name: str, manager: pluggy.PluginManager) -> tuple[Adapter, ...]:
    clients: list[sdk.Client] = list(manager.hook.memorax_clients() or ())
    for client in clients:
        if client.sdk_version > sdk.SDK_VERSION:
            raise MemoraxError(
                f"it needs SDK version {client.sdk_version}, and this MemoraX offers "
                f"{sdk.SDK_VERSION}; update MemoraX"
            )
    manager.check_pending()
    return tuple(Adapter(client, name, manager.hook) for client in clients)


def discover(client: str = "", *, later: Container[str] = ()) -> Plugins:
    """Load all plugins but those named `later` or, if one is named after `client`, just that."""
    entries = entry_points(group="memorax")
    wanted = tuple(entries.select(name=client) or entries)
    plugins = Plugins((), wanted)
    plugins._take([entry for entry in wanted if entry.name not in later])
    return plugins


def _load(entry: EntryPoint) -> Plugin:
    name, version = (entry.dist.name, entry.dist.version) if entry.dist else (entry.name, "")
    plugin = Plugin(name=entry.name, distribution=name, version=version)
    try:
        manager = _manager_for(name, entry.load())
        extension = Extension(entry.name, manager.hook)
        return attrs.evolve(plugin, adapters=_adapters(name, manager), extension=extension)
    except MemoraxError as error:
        return attrs.evolve(plugin, error=str(error))
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the wall around a plugin
        return attrs.evolve(plugin, error=f"{type(error).__name__}: {error}")


def _refuse_rival_claims(plugins: list[Plugin]) -> Iterable[Plugin]:
    def precedence(plugin: Plugin) -> tuple[bool, str]:
        # A distribution that is named after one of its clients comes first.
        names = {f"memorax-{adapter.client.id}" for adapter in plugin.adapters}
        return plugin.distribution not in names, plugin.distribution

    owners: dict[str, str] = {}
    for plugin in sorted(plugins, key=precedence):
        claimed = [adapter.client.id for adapter in plugin.adapters]
        if taken := [client for client in claimed if client in owners]:
            error = f"the client id {taken[0]!r} belongs to {owners[taken[0]]}"
            yield attrs.evolve(plugin, adapters=(), error=error)
        else:
            owners |= dict.fromkeys(claimed, plugin.distribution)
            yield plugin
