"""Each way of installing does the main job outside the checkout. Run by `nox -s package`."""

import json
import sys
import urllib.request

from tests.packaging.user import CONSTRAINTS, PLUGINS, ROOT
from tests.support.repository import Repo


def test_from_wheels(user, wheels):
    user.install(*wheels.values())

    assert user.does_the_main_job()
    assert " passed" in user.run(user.venv / "bin/pytest", "--pyargs", "memorax_contracts")

    # The extensions' queries and pages are no Python files, and must be in their wheels too.
    Repo(user.cwd).write({"queue.go": "package queue\nfunc Heron() {}\n"})
    user.run(user.program, "code", "index")
    assert "queue.go:2" in user.run(user.program, "code", "find", "Heron")
    user.run(user.program, "task", "add", "Rename the queue")
    link = json.loads(user.run(user.program, "ui", "--no-browser", "--json"))["url"]
    handlers = (urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    with urllib.request.build_opener(*handlers).open(link) as page:
        assert b"<title>" in page.read()


def test_the_core_with_a_single_plugin(user, wheels):
    user.install(wheels["core"], wheels["claude"])

    assert user.clients() == ["claude"]
    assert user.does_the_main_job()


def test_with_pip_from_git(user):
    user.run(sys.executable, "-m", "venv", user.venv)
    user.run(user.venv / "bin/pip", "install", *CONSTRAINTS, f"git+{ROOT.as_uri()}")

    assert {plugin.name for plugin in PLUGINS} <= set(user.clients())
    assert user.does_the_main_job()


def test_with_the_install_script_from_a_clone_that_is_then_deleted(user):
    clone = Repo(ROOT).clone(user.user_home / "clone").path
    user.program = user.user_home / ".local/bin/memorax"

    shown = user.run(sys.executable, clone / "scripts/install")
    user.run("rm", "-rf", clone)

    assert "Nothing was changed" in shown
    assert "  commit\n" in shown.partition("==> memorax search")[2]
    assert user.does_the_main_job()
