"""A stranger's plugin, however wrong, harms no other."""

import textwrap
from importlib.metadata import EntryPoint, EntryPoints, entry_points

import pytest

from memorax.plugins import discovery
from memorax.plugins.adapter import PluginFailed

CLIENT = """
    from pathlib import Path
    from memorax import sdk

    @sdk.hookimpl
    def memorax_clients():
        yield sdk.Client(
            id={id!r}, name="X", authority=sdk.Authority.TRANSCRIPT, config_home=Path(),
            installed=True, sdk_version={version},
        )

    @sdk.hookimpl
    def memorax_decode(payload):
        raise KeyError("oops")
"""


@pytest.fixture
def discover_with(tmp_path, monkeypatch):
    def discover(source):
        (tmp_path / f"{tmp_path.name}.py").write_text(textwrap.dedent(source))
        monkeypatch.syspath_prepend(tmp_path)
        stranger = EntryPoint("a-stranger", tmp_path.name, "memorax")
        found = EntryPoints([stranger, *entry_points(group="memorax")])
        monkeypatch.setattr(discovery, "entry_points", lambda group: found)
        return discovery.discover()

    return discover


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "ModuleNotFoundError"),
        ("raise SystemExit(2)", "SystemExit"),
        (CLIENT.format(id="mine", version=99), "needs SDK version 99"),
        (CLIENT.format(id="claude", version=1), "'claude' belongs to memorax-claude"),
        (CLIENT.format(id="workbuddy", version=1), "'workbuddy' belongs to memorax-codebuddy"),
        (
            CLIENT.format(id="mine", version=1).replace("_decode", "_unheard_of"),
            "memorax_unheard_of",
        ),
    ],
    ids=["import", "exit", "newer", "taken", "second-client-taken", "unknown-hook"],
)
def test_a_plugin_is_refused_by_name_and_the_others_work(discover_with, source, cause):
    plugins = discover_with(source)

    [refused] = [plugin for plugin in plugins.found if plugin.error]
    assert refused.distribution == "a-stranger"
    assert cause in refused.error
    assert plugins.adapter("claude").plugin == "memorax-claude"


def test_a_plugin_that_raises_is_named(discover_with):
    adapter = discover_with(CLIENT.format(id="mine", version=1)).adapter("mine")

    with pytest.raises(PluginFailed, match="a-stranger failed in memorax_decode: KeyError"):
        adapter.decode(b"{}")


def test_plugins_are_listed_with_their_clients(memorax):
    listed = {plugin["name"]: plugin for plugin in memorax.json("plugins")["plugins"]}

    assert listed["memorax-codebuddy"]["clients"] == ["codebuddy", "workbuddy"]
    assert "keeps no readable record" in memorax.run("import", "--client", "trae", status=1).stderr
