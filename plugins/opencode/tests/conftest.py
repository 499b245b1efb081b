import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    for name in ("CONFIG_HOME", "DATA_HOME", "DOCUMENTS_DIR"):
        monkeypatch.delenv(f"XDG_{name}", raising=False)
    for name in ("DB", "PURE", "CONFIG_DIR"):
        monkeypatch.delenv(f"OPENCODE_{name}", raising=False)
    return tmp_path.resolve()
