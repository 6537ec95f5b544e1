"""The manual's commands run, its files load, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from roundtable_tui.cli.main import roundtable
from roundtable_tui.config.algorithms.load import algorithm_from_document
from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.config.scenario import scenario_from_document
from roundtable_tui.config.settings import Settings
from roundtable_tui.config.yaml.document import parse_document
from roundtable_tui.tui.slash import load_commands
from tests.support.mock_server import MockServer
from tests.support.repository import make_repository
from tests.support.table import block, write_settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
# Keys that a step does not use are ignored, so one reply serves every step.
REPLY = block(
    vote="A", options=[{"title": "One"}, {"title": "Two"}], steps=["Do it"], accepted=True
)
SCENARIO = "{options: {A: One}, rounds: [{legal: [A], product: [A]}]}"
FILES = ("docs/auth.md", "src/auth.py", "m.sql", "change.diff")


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    """The arguments of each call of `roundtable`, in order, inner calls first."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        for call in [*re.findall(r"\$\((.*?)\)", line), re.sub(r"\$\(.*?\)", "last", line)]:
            lexer = shlex.shlex(call, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            for part in re.split(r"\0(?:\||>|&&|;)\0", "\0".join(lexer)):
                program, *arguments = part.split("\0")
                if Path(program).name == "roundtable":
                    yield ["last" if each == "ID" else each for each in arguments]


@pytest.fixture
def table(project, tmp_path, monkeypatch):
    """The files, seats, programs and earlier session that the examples speak of."""
    make_repository(project, {"scenarios/one.yaml": SCENARIO, **dict.fromkeys(FILES, "Text.")})
    (project / "roundtable.yaml").write_text("constitution: {panels: {security: {}, legal: {}}}")
    for program in ("pytest", "make"):
        (tmp_path / program).write_text("#!/bin/sh\n")
        (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    (tmp_path / "reply").write_text(REPLY)
    agent = {
        "command": ["cat", str(tmp_path / "reply")],
        "write_command": ["sh", "-c", "echo more >> work.txt"],
    }
    with MockServer(REPLY, models=["chair", "qwen3"]) as server:
        write_settings(
            server,
            harnesses=dict.fromkeys(("claude", "codex", "gemini", "opencode"), agent),
            endpoints={name: {"url": server.url} for name in ("lab", "ollama", "lmstudio")},
        )
        assert CliRunner().invoke(roundtable, ["ask", "Which?"]).exit_code == 0
        yield


@each_page
def test_its_commands_run(page, table):
    for arguments in commands(page):
        is_remote = any("example.com" in each for each in arguments)
        result = CliRunner().invoke(roundtable, arguments + ["--help"] * is_remote, input="Which?")
        # The app's commands get as far as asking for a terminal.
        assert result.exit_code == 0 or "needs a terminal" in result.output, (
            arguments,
            result.output,
        )


@each_page
def test_its_yaml_loads(page, project):
    for text in blocks(page, "yaml"):
        keys, document = set(yaml.safe_load(text)), parse_document(text, page.name)
        if "constitution" in keys:
            (project / "roundtable.yaml").write_text(text)
            assert load_constitution().table(Settings(model="lab/m")).seats
        elif "rounds" in keys:
            assert scenario_from_document(document).facts.rounds
        elif keys <= Settings.model_fields.keys():
            assert document.validate(Settings).model_fields_set == keys
        else:
            assert algorithm_from_document(document, project).text


def test_the_python_example_runs(table, capsys):
    [example] = [code for page in PAGES for code in blocks(page, "python")]
    exec(example, {})
    printed = capsys.readouterr().out.splitlines()
    assert (printed[0], printed[-1]) == ("HTTP-only cookies", "SQS []")


@each_page
def test_its_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            plain = (re.sub(r"[^\w -]", "", each).lower() for each in headings)
            assert anchor in [each.replace(" ", "-") for each in plain], link


def test_every_command_of_the_app_is_in_the_manual():
    manual = (ROOT / "docs" / "app.md").read_text()
    assert [name for name in load_commands() if f"`/{name}" not in manual] == []


def test_ci_calls_the_test_command_of_the_readme():
    [command] = [text for text in blocks(PAGES[0], "sh") if "/pytest" in text]
    assert command in (ROOT / ".ci" / "run").read_text()
