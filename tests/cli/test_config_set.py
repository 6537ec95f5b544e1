"""`roundtable config set`."""

from pathlib import Path

import pytest

from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.config.paths import settings_file
from roundtable_tui.config.settings import load_settings
from tests.support.commands import run_in_process

SETTINGS = """\
# My settings
model:   lab/qwen  # the usual one
endpoints:
    lab: {url: "http://127.0.0.1:9/v1"}
quorum:
    seats:
    - claude  # the strong one
    - codex
"""


def config_set(*arguments):
    return run_in_process("config", "set", *arguments)


def test_the_algorithm_is_sent_to_its_own_command():
    done = config_set("algorithm", "security_first_veto")
    assert (done.exit_code, "config set-algorithm NAME" in done.stderr) == (2, True)


def test_only_the_value_changes():
    settings_file().write_text(SETTINGS)
    done = config_set("Model", "lab/llama")
    assert done.stdout == f"Set model in {settings_file()}\n"
    assert "Warning: lab/llama: Cannot reach" in done.stderr
    assert settings_file().read_text() == SETTINGS.replace("lab/qwen", "lab/llama")
    assert config_set("quorum.seats", "lab/a, lab/b@skeptic").exit_code == 0
    assert load_settings().quorum.seats == ("lab/a", "lab/b@skeptic")
    assert "# the strong one" in settings_file().read_text()


def test_a_value_is_read_as_its_key_takes_it():
    for key, value in {
        "check": "[ -f a ] && echo 'b: #c'",
        "limits.budget-usd": "2.5",
        "limits.budget_tokens": "null",
        "recall": "false",
        "endpoints.lab.url": "http://127.0.0.1:9/v1",
        "endpoints.lab.usd_per_million": "{prompt: 1, reply: 2}",
        "models.gpt-4.1.seat": "lab/1.10",
        "models.gpt-4.1.params.temperature": "0.2",
        "models.gpt-4.1.headers.X-Version": "1.10",
        "harnesses.mine.command": "[cat, a file]",
    }.items():
        done = config_set(key, value)
        assert done.exit_code == 0, done.stderr
    settings = load_settings()
    assert (settings.check, settings.recall) == ("[ -f a ] && echo 'b: #c'", False)
    assert (settings.limits.budget_usd, settings.limits.budget_tokens) == (2.5, None)
    assert settings.endpoints["lab"].usd_per_million.reply == 2
    model = settings.models["gpt-4.1"]
    assert (model.params, model.headers) == ({"temperature": 0.2}, {"X-Version": "1.10"})
    assert settings.harnesses["mine"].command == ("cat", "a file")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("modle", "x"), "Did you mean 'model'?"),
        (("limit.retries", "1"), "Did you mean 'limits.retries'?"),
        (("budget", "1"), "Did you mean 'limits.budget_usd'?"),
        (("endpoints.lab.ulr", "x"), "Did you mean 'endpoints.lab.url'?"),
        (("model.name", "x"), "Set 'model' as a whole"),
        (("limits.retries", "many"), "was not set: retries: expected a whole number, not 'many'"),
        (("endpoints.new.key_env", "KEY"), "'url' is missing"),
        (("endpoints", "null"), "would be lost"),
        (("theme", "roundtable-drak"), "Did you mean 'roundtable-dark'?"),
        (("bindings.stop", "ctrl+nothing"), "is not a key"),
        (("model", "http://127.0.0.1:9"), "is not a seat"),
        (("model", "lab/a,opneai/gpt-6.2-sol"), "Did you mean openai/gpt-6.2-sol?"),
        (("model", " "), "give null"),
        (("tracker", "cat -n"), "takes a list"),
        (("OPENAI_API_KEY", "secret"), "Put it in the environment"),
        (("consensus_algorithm", "democratic_majority"), "Add --project"),
        (("--project", "check", "make"), "no project may set it"),
        (("--project", "panels.ux", "{command: sh}"), "'command' is refused"),
        (("--project", "consensus_algorithm", "democratic"), "democratic_majority"),
    ],
)
def test_a_bad_key_or_value_is_explained_and_nothing_is_written(arguments, message):
    settings_file().write_text(SETTINGS)
    done = config_set(*arguments)
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr
    assert (settings_file().read_text(), list(Path().iterdir())) == (SETTINGS, [])


def test_a_fault_already_in_the_file_is_named_by_its_line_and_can_be_mended():
    settings_file().write_text("# Mine\nlimits: {retries: many}\n")
    assert f"{settings_file()}:2: retries" in config_set("recall", "true").stderr
    assert config_set("limits.retries", "2").exit_code == 0


def test_the_project_has_its_own_keys(project):
    done = config_set("--project", "version", "1.10")
    assert done.stdout == f"Set version in {project / 'roundtable.yaml'}\n"
    config_set("--project", "constitution.consensus_algorithm", "security_first_veto")
    constitution = load_constitution()
    assert constitution.charter.version == "1.10"
    assert constitution.algorithm().name == "security_first_veto"
    assert not settings_file().exists()
