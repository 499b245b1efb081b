"""The command that a plugin's author runs, on a toy that is installed by entry point."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from contracts.tests.toy_samples import write_samples
from memorax_contracts.authority import PLUGIN_ROWS

CONTRACTS = ("--pyargs", "memorax_contracts")


@pytest.fixture
def run_pytest(tmp_path):
    def run(*arguments):
        path = os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])])
        return subprocess.run(
            [sys.executable, "-m", "pytest", "-q", *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": path},
            capture_output=True,
            text=True,
        )

    return run


def install(folder, toy):
    write_samples(folder / "samples")
    (folder / "installed_toy.py").write_text(
        "from pathlib import Path\n"
        "from contracts.tests import wrong_toys\n"
        f"plugin = wrong_toys.{toy}(Path(__file__).parent / 'samples')\n"
    )
    metadata = folder / "memorax_toy-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: memorax-toy\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[memorax]\ntoy = installed_toy:plugin\n")


@pytest.mark.slow
def test_it_runs_every_row_on_the_chosen_client_and_names_the_broken_one(tmp_path, run_pytest):
    install(tmp_path, "BlocksThePrompt")

    result = run_pytest(*CONTRACTS, "--memorax-client", "toy")

    assert result.returncode == 1
    assert "toy breaks valid-reply" in result.stdout
    assert f"1 failed, {len(PLUGIN_ROWS)} passed" in result.stdout


@pytest.mark.slow
def test_it_fails_for_a_client_whose_plugin_does_not_load(tmp_path, run_pytest):
    install(tmp_path, "MisspellsAHook")

    result = run_pytest(*CONTRACTS, "--memorax-client", "toy")

    assert result.returncode == 1
    assert "memorax-toy was not loaded" in result.stdout


@pytest.mark.slow
def test_it_fails_when_no_plugin_is_installed(tmp_path, run_pytest):
    (tmp_path / "no_plugins.py").write_text(
        "from importlib.metadata import EntryPoints\n"
        "from memorax.plugins import discovery\n"
        "discovery.entry_points = lambda group: EntryPoints()\n"
    )

    result = run_pytest(*CONTRACTS, "-p", "no_plugins")

    assert result.returncode == 1
    assert "no installed plugin serves a client" in result.stdout


def test_it_stays_out_of_other_test_runs(tmp_path, run_pytest):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test_other():\n    assert 'memorax' not in sys.modules\n"
    )

    result = run_pytest()

    assert result.returncode == 0
    assert "1 passed" in result.stdout
