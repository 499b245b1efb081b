from memorax_copilot import settings


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_hooks_that_are_off_are_reported_unless_the_project_turns_them_on(tmp_path):
    home, project = tmp_path / "home", tmp_path / "project"
    write(home / "settings.json", '// mine\n{"disableAllHooks": true}')
    write(project / ".git", "")
    (finding,) = settings.findings(home, project / "src")
    assert "disableAllHooks" in finding.problem

    write(project / ".github/copilot/settings.json", '{"disableAllHooks": false}')

    assert list(settings.findings(home, project / "src")) == []


def test_a_server_that_is_off_is_reported(tmp_path):
    write(tmp_path / "settings.json", '{"disabledMcpServers": ["memorax"]}')

    (finding,) = settings.findings(tmp_path, tmp_path)

    assert "MCP" in finding.problem


def test_instructions_are_those_up_to_the_repositorys_root(tmp_path):
    write(tmp_path / "project/.git", "")

    found = set(settings.instructions(tmp_path / "home", tmp_path / "project/src"))

    assert tmp_path / "home/copilot-instructions.md" in found
    assert {tmp_path / "project/CLAUDE.md", tmp_path / "project/src/AGENTS.md"} <= found
    assert tmp_path / "AGENTS.md" not in found
