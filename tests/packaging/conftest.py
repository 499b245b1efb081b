import subprocess
import sys

import pytest

from tests.packaging.user import EXTENSIONS, PLUGINS, ROOT, User


@pytest.fixture
def user(tmp_path):
    user = User(tmp_path)
    yield user
    if user.program.exists():
        user.run(user.program, "stop")


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    """Built from the sdists, so that both are checked."""
    folder = tmp_path_factory.mktemp("wheels")
    for project in (ROOT / "core", ROOT / "contracts", *PLUGINS, *EXTENSIONS):
        build = [sys.executable, "-m", "build", "--installer=uv", "--outdir", folder, project]
        subprocess.run(build, check=True, capture_output=True)
    return {
        wheel.name.split("-")[0].removeprefix("memorax_"): wheel for wheel in folder.glob("*.whl")
    }
