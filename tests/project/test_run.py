import pytest

import run


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """The commands that run.py gives in an empty project. Those naming 'broken' fail."""
    given = []

    def succeeds(*command):
        given.append(" ".join(map(str, command)))
        run.VENV.mkdir(exist_ok=True)
        run.PYTHON.touch()
        return "[broken]" not in given[-1]

    (tmp_path / "pyproject.toml").write_text("first")
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(run, "PYTHON", tmp_path / ".venv/python")
    monkeypatch.setattr(run, "succeeds", succeeds)
    return given


def installs(commands):
    return [command.split()[-1] for command in commands if "pip install" in command]


def test_set_up_is_repeated_only_for_a_new_extra_or_a_changed_project(commands):
    run.set_up("slides")
    run.set_up("slides", "test")
    run.set_up("slides")
    assert installs(commands) == [".[slides]", ".[slides,test]"]
    (run.ROOT / "pyproject.toml").write_text("second")
    run.set_up("slides")
    assert len(installs(commands)) == 3


def test_a_failed_set_up_is_tried_again(commands):
    for _ in range(2):
        with pytest.raises(SystemExit, match="installation failed"):
            run.set_up("broken")
    assert len(installs(commands)) == 2


def test_one_failing_step_fails_the_run(commands, monkeypatch, capsys):
    run.set_up("slides", "test")
    monkeypatch.setattr(run.os, "environ", {})
    monkeypatch.setattr(run, "succeeds", lambda *command: "--check" not in command)
    assert run.main(["test"]) == 1
    assert "Failed: Lessons in step with solutions." in capsys.readouterr().out


def test_an_old_python_is_told_so(monkeypatch):
    monkeypatch.setattr(run.sys, "version_info", (3, 9))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11"):
        run.main(["start"])
