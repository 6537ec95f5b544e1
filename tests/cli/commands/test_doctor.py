import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from roundtable_tui.cli.main import roundtable
from roundtable_tui.providers.embedded import models
from roundtable_tui.workspace.worktree import GIT
from tests.support.mock_server import KEY, MockServer, Reply
from tests.support.table import seat_table, write_settings


def doctor(*arguments):
    """Each finding as `status: detail`, by seat or else by check."""
    done = CliRunner().invoke(roundtable, ["doctor", "--json", *arguments], catch_exceptions=False)
    report, found = json.loads(done.stdout), {}
    for row in report["checks"]:
        name = row["seat"] or row["check"]
        found[name] = f"{found.get(name, '')}{row['status']}: {row['detail']}"
    failed = any(row["status"] == "failed" for row in report["checks"])
    assert (done.exit_code, report["ok"]) == (int(failed), not failed)
    return found


def is_(finding, status, words):
    return finding.startswith(f"{status}: ") and words in finding


@pytest.fixture
def server():
    with MockServer(models=["chair", "sam:latest", "jordan", "robin"]) as server:
        yield server


def test_a_sound_setup_passes_without_a_call(server):
    seat_table(server)
    for arguments in (["init"], ["commit", "--allow-empty", "--message", "Start"]):
        subprocess.run([*GIT, *arguments], check=True, capture_output=True)
    found = doctor()
    seats = ["lab/chair", "lab/sam", "lab/jordan", "lab/robin"]
    assert list(found) == ["settings", "constitution", "algorithm", "store", "git", *seats]
    assert all(finding.startswith("ok: ") for finding in found.values())
    assert server.calls == []


def test_a_first_run_is_told_to_choose_a_model():
    done = CliRunner().invoke(roundtable, ["doctor"])
    assert done.exit_code == 1
    assert "FAIL  seat          No model is set for architecture" in done.stdout
    assert "warn  git" in done.stdout and done.stdout.endswith("1 check failed.\n")


def test_it_goes_on_after_each_failure(home, project):
    (home / "config.yaml").write_text("modle: x\n")
    (project / "roundtable.yaml").write_text("constitution:\n  pannels: {}\n")
    (home / "sessions.db").write_text("not a database" * 100)
    found = doctor()
    assert is_(found["settings"], "failed", "config.yaml:1: unknown key 'modle'")
    assert is_(found["constitution"], "failed", "Did you mean 'panels'")
    assert is_(found["store"], "failed", "Restore it from a backup")
    assert is_(found["seat"], "skipped", "Correct the settings")
    assert (home / "sessions.db").read_text() == "not a database" * 100


def test_damage_deep_in_the_store_is_found(home):
    assert is_(doctor()["store"], "ok", "0 sessions")
    file = home / "sessions.db"
    file.write_bytes(file.read_bytes()[:-4096] + b"\xff" * 4096)
    assert is_(doctor()["store"], "failed", "damaged")


def test_values_that_would_fail_later_are_found(server):
    later = {"theme": "drak", "tracker": ["no-tracker"], "quorum": {"strategy": "most"}}
    constitution = {"consensus_algorithm": "security_first_veto"}
    seat_table(server, {"ux": ["robin"]}, constitution, implementer="lab/chair", **later)
    found = doctor()
    for key in ("theme", "tracker", "quorum.strategy", "implementer"):
        assert is_(found["settings"], "failed", f": {key}: ")
    assert is_(found["algorithm"], "failed", "needs a security panel")
    assert is_(found["git"], "failed", "git init")


def test_each_kind_of_seat_says_how_to_fix_it(server, home, monkeypatch):
    with MockServer() as stopped:
        pass
    server.pages = lambda path: Reply(status=401, body={"error": f"wrong key {KEY}"})
    monkeypatch.setenv("WRONG_KEY", KEY)
    endpoints = {
        "lab": {"url": server.url},
        "down": {"url": stopped.url},
        "keyless": {"url": server.url, "key_env": "LAB_KEY"},
        # With a query, the path is not the mock's list of models.
        "refusing": {"url": f"{server.url}?v=1", "key_env": "WRONG_KEY"},
    }
    write_settings(server, endpoints=endpoints, harnesses={"mine": {"command": ["cat"]}})
    expected = {
        "lab/chiar": ("failed", "Did you mean 'chair'"),
        "down/m": ("failed", "that it is running"),
        "keyless/m": ("failed", "LAB_KEY is not set"),
        "refusing/m": ("failed", "401: wrong key [redacted]. Check the key in WRONG_KEY"),
        "claude": ("failed", "npm install"),
        "mine": ("ok", "installed"),
        "local:tiny": ("warning", "not downloaded yet"),
        "local:none.gguf": ("failed", "There is no file"),
    }
    found = doctor("--seats", ",".join(expected))
    for seat, (status, words) in expected.items():
        assert is_(found[seat], status, words), found[seat]
    assert server.calls == [] and not (home / "cache").exists()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    assert not models.is_extra_installed()
    assert is_(doctor("--model", "local")["local"], "failed", "pip install '.[local]'")


def test_litellm_is_asked_about_its_seats(server, monkeypatch):
    for name, value in server.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    found = doctor("--seats", "openai/gpt-4o,openai/gpt-typo,anthropic/m,nobody/m")
    assert is_(found["openai/gpt-4o"], "ok", "litellm knows")
    assert is_(found["openai/gpt-typo"], "warning", "Check its name")
    assert is_(found["anthropic/m"], "failed", "ANTHROPIC_API_KEY is not set")
    assert is_(found["nobody/m"], "failed", "PROVIDER/MODEL")
    assert server.calls == []


def test_call_asks_each_model_once_within_the_limits(server, home):
    replies = {"jordan": Reply(status=500, error="overloaded"), "robin": Reply("x", endless=True)}
    server.answer = lambda call: replies.get(call.model, "ready")
    write_settings(server, lab={"concurrency": 1}, limits={"reply_bytes": 100})
    seats = "lab/chair,lab/chair@skeptic,lab/unlisted,lab/jordan,lab/robin,local:tiny"
    found = doctor("--call", "--seats", seats)
    assert sorted(call.model for call in server.calls) == ["chair", "jordan", "robin", "unlisted"]
    assert is_(found["lab/chair"], "ok", "1 call") and is_(found["lab/unlisted"], "ok", "answered")
    assert is_(found["lab/jordan"], "failed", "overloaded")
    assert is_(found["lab/robin"], "failed", "limits.reply_bytes")
    assert is_(found["local:tiny"], "warning", "not downloaded") and not (home / "cache").exists()


def test_a_key_that_may_call_but_not_list_passes_with_call(server):
    server.pages = lambda path: Reply(status=403, body="No listing")
    write_settings(server, lab={"url": f"{server.url}?v=1"})
    assert is_(doctor()["lab/chair"], "failed", "403: No listing")
    assert is_(doctor("--call")["lab/chair"], "ok", "answered")
