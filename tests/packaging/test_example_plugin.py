"""The tutorial's plugin needs only the core, and is quoted truly. Run by `nox -s package`."""

import json
import re

from tests.packaging.user import ROOT

EXAMPLE = ROOT / "docs/example-plugin"


def test_setup_discovers_the_example_and_the_contracts_pass(user, wheels):
    user.install(wheels["core"], wheels["contracts"], EXAMPLE)
    # Setup only looks for the client on the PATH, and never runs it.
    (user.venv / "bin/gemini").touch(mode=0o755)
    user.env["PATH"] = f"{user.venv / 'bin'}:{user.env['PATH']}"
    user.env.pop("GEMINI_CLI_HOME", None)

    user.run(user.program, "setup", "--yes")

    clients = json.loads(user.run(user.program, "status", "--json"))["clients"]
    assert [(client["id"], client["integrated"]) for client in clients] == [("gemini", True)]
    settings = json.loads((user.user_home / ".gemini/settings.json").read_text())
    assert set(settings["hooks"]) == {"SessionStart", "BeforeAgent", "AfterAgent"}
    assert " passed" in user.run(user.venv / "bin/pytest", "--pyargs", "memorax_contracts")


def test_the_tutorial_quotes_only_the_examples_code_and_every_hook_of_it():
    tutorial = (ROOT / "docs/writing-a-plugin.md").read_text()
    source = "".join(
        path.read_text() for path in [EXAMPLE / "pyproject.toml", *EXAMPLE.glob("src/*/*.py")]
    )
    hooks = re.compile(r"def (memorax_\w+)")

    quotes = re.findall(r"(?ms)^```(?:python|toml)\n(.*?)^```$", tutorial)

    assert [quote for quote in quotes if quote not in source] == []
    assert set(hooks.findall("".join(quotes))) == set(hooks.findall(source)) != set()
