import os
import subprocess
import sys

SWITCHES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")


def at_home(home, **variables):
    """A fresh user's environment. Libraries keep quiet under CI, so its variables go too."""
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    return kept | {"HOME": str(home), **variables}


def test_answering_and_extracting_leave_nothing_in_the_user_s_home(cli, tmp_path):
    home, page, fields = tmp_path / "home", tmp_path / "a.html", tmp_path / "fields.toml"
    home.mkdir()
    page.write_text("<p>The bridge opened in 1890.")
    fields.write_text('year = "When did the bridge open?"')
    for arguments in (
        ["ask", "When did it open?", "--text", "It opened in 1890."],
        ["extract", page, "--fields", fields, "-o", tmp_path / "out.csv"],
    ):
        assert cli(*arguments, env=at_home(home)).returncode == 0
    assert list(home.rglob("*")) == []


def test_a_user_s_own_choice_stands(tmp_path):
    code = f"import os, readspan; print(*(os.environ[name] for name in {SWITCHES}))"
    environment = at_home(tmp_path, HF_HUB_DISABLE_TELEMETRY="0")
    shown = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert shown.split() == ["1", "0"]
