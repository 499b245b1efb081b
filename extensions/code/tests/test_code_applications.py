"""`routes` in a repository with several applications."""

import pytest

from extensions.code.tests.analysed import workspace_of
from memorax_code.analysis.routes.matches import routes

APP = '@app.get("/status")\ndef status(): ...\n'
ASKS = 'def test_status():\n    client.get("/status")\n'
OWN = """\
def test_own():
    @app.get("{}")
    def mine(): ...
    app.test_client().get("/status")
"""


def callers(root, files):
    found = routes(workspace_of(root, files))["results"]
    return [(r["path"], c["path"], c["is_guess"]) for r in found for c in r["callers"]]


@pytest.mark.parametrize("folder", ["examples/blog/", "blog/", ""])
@pytest.mark.parametrize("own_url", ["/status", "/other"])
def test_a_test_with_its_own_application_asks_no_other(tmp_path, folder, own_url):
    files = {
        f"{folder}app.py": APP,
        f"{folder}tests/test_blog.py": f"from app import app\n{ASKS}",
        "tests/test_own.py": OWN.format(own_url),
    }

    assert callers(tmp_path, files) == [(f"{folder}app.py", f"{folder}tests/test_blog.py", False)]


def test_each_test_of_a_file_asks_its_own_application(tmp_path):
    files = {"app.py": APP, "test_a.py": f"from app import app\n{OWN.format('/status')}{ASKS}"}

    [route] = routes(workspace_of(tmp_path, files))["results"]

    assert [each["caller"] for each in route["callers"]] == ["test_status"]


def test_the_application_that_fixtures_import_is_the_one_asked(tmp_path):
    files = {"a.py": APP, "b.py": APP, "tests/conftest.py": "import b", "tests/test_it.py": ASKS}

    assert callers(tmp_path, files) == [("b.py", "tests/test_it.py", False)]


def test_a_test_asks_its_own_package_and_another_only_as_a_guess(tmp_path):
    files = {"a/app.py": APP, "b/app.py": APP, "a/setup.py": "", "b/setup.py": ""}
    files |= {"a/test_it.py": ASKS, "e2e/check.py": ASKS, "examples/c/app.py": APP}

    assert callers(tmp_path, files) == [
        ("a/app.py", "a/test_it.py", False),
        ("a/app.py", "e2e/check.py", True),
        ("b/app.py", "e2e/check.py", True),
    ]


def test_a_package_named_example_is_no_example(tmp_path):
    server = "src/main/kotlin/com/example/shop/Pets.kt"
    files = {
        server: '@RestController\n@RequestMapping("/pets")\nclass Pets {\n'
        "    @GetMapping\n    fun all() = 1\n}\n",
        "web/pets.js": "fetch('/pets')",
    }

    assert callers(tmp_path, files) == [(server, "web/pets.js", False)]
