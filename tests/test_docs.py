"""The manual's commands run, its files load, and its links lead somewhere."""

import json
import os
import re
import shlex
import subprocess
from itertools import groupby
from pathlib import Path

import click
import pytest
import yaml
from click.testing import CliRunner

from roundtable_tui.cli.main import roundtable
from roundtable_tui.config.algorithms.load import algorithm_from_document, load_algorithm
from roundtable_tui.config.constitution.load import load_constitution
from roundtable_tui.config.scenarios.load import scenario_from_document
from roundtable_tui.config.settings import Limits, Settings
from roundtable_tui.config.yaml.document import parse_document
from roundtable_tui.reports.result.types import SessionResult
from roundtable_tui.tui.slash import load_commands
from tests.support.mock_server import MockServer
from tests.support.repository import commit_files, git, make_repository
from tests.support.table import block, command_line, write_settings

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
# Keys that a step does not use are ignored, so one reply serves every step.
REPLY = block(
    vote="A",
    options=[{"title": "One"}, {"title": "Two"}],
    steps=["Do it"],
    accepted=True,
    findings=[{"title": "It is slow", "severity": "low"}],
)
SCENARIO = "{options: {A: One}, rounds: [{legal: [A], product: [A]}]}"
FILES = ("docs/auth.md", "src/auth.py", "m.sql", "change.diff", "docs/rfc.md")
COMMAND_SUBSTITUTION = re.compile(r"\$\((.*?)\)")
SHELL_OPERATORS = ("|", ">", "&&", ";")
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
# Flags of other programs, and paths that look like commands of the app.
NOT_OURS = {"--variant", "/vendor"}


def find_code_blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE)


def find_yaml_blocks(page):
    """Leave out a workflow, which is GitHub's file and has a test of its own."""
    return [text for text in find_code_blocks(page, "yaml") if "\njobs:" not in text]


def find_local_links(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text())


def split_shell_line(line):
    """Yield the words of each simple command in a line of shell."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    for is_operator, words in groupby(lexer, key=lambda word: word in SHELL_OPERATORS):
        if not is_operator:
            yield list(words)


def find_commands(page):
    """Return the arguments of each `roundtable` command on the page, in the order that they run."""
    script = "".join(find_code_blocks(page, "sh")).replace("\\\n", " ")
    lines = []
    for line in script.splitlines():
        # A substitution runs first, and prints a session's id.
        lines += COMMAND_SUBSTITUTION.findall(line)
        lines.append(COMMAND_SUBSTITUTION.sub("last", line))
    commands = []
    for line in lines:
        for program, *arguments in split_shell_line(line):
            if Path(program).name == "roundtable":
                commands.append(["last" if word == "ID" else word for word in arguments])
    return commands


def find_scripts(page):
    """Return the page's commands as one item, since later commands use what earlier ones made."""
    if page.name == "tutorial.md":
        # It needs its own files and replies, which test_tutorial.py gives it.
        return []
    commands = find_commands(page)
    return [commands] if commands else []


def cases_from(find):
    """Make a test case of each item that `find` returns for any page. There must be some."""
    cases = [
        pytest.param(page, item, id=f"{page.name}-{number}")
        for page in PAGES
        for number, item in enumerate(find(page), start=1)
    ]
    assert cases, f"{find.__name__} found nothing in the manual"
    return cases


@pytest.fixture
def example_project(project, tmp_path, monkeypatch):
    """Create the files, seats, programs and earlier session that the examples refer to."""
    make_repository(project, {"scenarios/one.yaml": SCENARIO, **dict.fromkeys(FILES, "Text.")})
    (project / "roundtable.yaml").write_text("constitution: {panels: {security: {}, legal: {}}}")
    (project / "answers.jsonl").write_text('{"votes": {"legal": "A"}, "truth": "A"}\n' * 2)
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


@pytest.mark.parametrize(("page", "commands"), cases_from(find_scripts))
def test_the_commands_on_a_page_run(page, commands, example_project):
    for arguments in commands:
        if any("example.com" in word for word in arguments):
            # It would use the network, so only its arguments are checked.
            arguments = [*arguments, "--help"]
        elif arguments[:1] == ["init"]:
            Path("roundtable.yaml").unlink()
        result = CliRunner().invoke(roundtable, arguments, input="Which?")
        # The commands that open the app get as far as asking for a terminal.
        has_run = result.exit_code == 0 or "needs a terminal" in result.output
        assert has_run, (arguments, result.output)


@pytest.mark.parametrize(("page", "text"), cases_from(find_yaml_blocks))
def test_a_yaml_example_loads(page, text, project):
    keys = set(yaml.safe_load(text))
    document = parse_document(text, page.name)
    if "constitution" in keys:
        (project / "roundtable.yaml").write_text(text)
        assert load_constitution().table(Settings(model="lab/m")).seats
    elif "rounds" in keys:
        assert scenario_from_document(document).facts.rounds
    elif "parts" in keys:
        scenario = scenario_from_document(document)
        assert not scenario.find_mismatches(*scenario.judge(load_algorithm("democratic_majority")))
    elif keys <= Settings.model_fields.keys():
        assert document.validate(Settings).model_fields_set == keys
    else:
        assert algorithm_from_document(document, project).text


def test_the_python_example_runs(example_project, capsys):
    [example] = [code for page in PAGES for code in find_code_blocks(page, "python")]
    exec(example, {})
    printed = capsys.readouterr().out.splitlines()
    assert (printed[0], printed[-1]) == ("HTTP-only cookies", "SQS []")


def test_the_github_workflow_reviews_by_the_rules_of_the_base_branch(
    example_project, project, tmp_path
):
    [text] = find_code_blocks(ROOT / "docs" / "scripting.md", "yaml")
    steps = yaml.safe_load(text)["jobs"]["review"]["steps"]
    scripts = {step["name"]: step["run"] for step in steps if "run" in step}
    commit_files(project, {"README.md": "The base."})
    base = git(project, "rev-parse", "HEAD")
    commit_files(project, {"roundtable.yaml": "constitution: {panels: {lenient: {}}}"})
    program = f'roundtable() {{ {shlex.join(command_line())} "$@"; }}'
    variables = {"BASE": base, "MODEL": "lab/chair", "RUNNER_TEMP": str(tmp_path)}
    summary = tmp_path / "summary.md"

    done = subprocess.run(
        ["sh", "-ec", "\n".join([program, scripts["Review"], scripts["Report"]])],
        env={**os.environ, **variables, "GITHUB_STEP_SUMMARY": str(summary)},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    assert "\n::notice title=F1%3A It is slow::" in done.stdout
    assert summary.read_text().startswith("## Passed")
    findings = json.loads((tmp_path / "review.json").read_text())["findings"]
    assert {vote["panel"] for each in findings for vote in each["votes"]} == {"security", "legal"}
    assert "${{" not in "".join(scripts.values())


def heading_anchor(heading):
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


@pytest.mark.parametrize(("page", "link"), cases_from(find_local_links))
def test_a_link_leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    assert target.exists(), link
    if anchor:
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
        assert anchor in [heading_anchor(heading) for heading in headings], link


def find_mentions(page):
    """Return the page's inline code and typed `console` lines, which no other test runs."""
    prose = re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    console = "".join(find_code_blocks(page, "console")).replace("\\\n", " ")
    return re.findall(r"`([^`]+)`", prose) + re.findall(r"^\$ (.*)", console, re.MULTILINE)


def list_flags(command=roundtable, path=()):
    """Return the flags of every command and group, by the words that name it."""
    context = click.Context(command)
    params = command.get_params(context)
    flags = {path: {flag for param in params for flag in (*param.opts, *param.secondary_opts)}}
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            flags |= list_flags(command.get_command(context, name), (*path, name))
    return flags


def find_unknown_names(mention, flags):
    """Return the commands and flags in a mention that Roundtable does not have."""
    words = mention.removeprefix("roundtable ").split()
    used = set(FLAG.findall(mention))
    if re.fullmatch("/[a-z-]+", words[0]):
        return set() if words[0][1:] in load_commands() else {words[0]}
    if FLAG.match(mention):
        return used.difference(*flags.values())
    for path in (tuple(words[:2]), tuple(words[:1])):
        if path in flags:
            is_group = any(other[:-1] == path for other in flags)
            return set(words[1:2]) if is_group and len(path) == 1 else used - flags[path]
    if not mention.startswith("roundtable "):
        return set()
    return {words[0]} if words[0].isalpha() else used - flags[("app",)] - flags[()]


def test_the_commands_and_flags_in_the_text_exist():
    flags = list_flags()
    typos = ["roundtable revue", "sessions shwo ID", "review --require A", "--jsno", "/sesions"]
    assert all(find_unknown_names(typo, flags) for typo in typos)
    unknown = [
        (page.name, mention)
        for page in PAGES
        for mention in find_mentions(page)
        if find_unknown_names(mention, flags) - NOT_OURS
    ]
    assert unknown == []


def test_every_command_of_the_app_is_in_the_manual():
    manual = (ROOT / "docs" / "app.md").read_text()
    names = list(load_commands())
    assert names
    assert [name for name in names if f"`/{name}" not in manual] == []


def test_every_key_of_the_result_is_in_the_manual():
    manual = "".join((ROOT / "docs" / name).read_text() for name in ("scripting.md", "review.md"))
    assert [key for key in SessionResult.__annotations__ if f"`{key}`" not in manual] == []


@pytest.mark.parametrize(("name", "default"), Limits().model_dump().items())
def test_the_manual_gives_the_default_of_a_limit(name, default):
    manual = (ROOT / "docs" / "configuration.md").read_text()
    [stated] = re.findall(rf"^\| `{name}` \| `?([\w,]+)", manual, re.MULTILINE)
    assert json.loads(stated.replace(",", "")) == default


def test_ci_installs_once_and_calls_the_test_command_of_the_readme():
    [command] = [text for text in find_code_blocks(README, "sh") if "/pytest" in text]
    script = (ROOT / ".ci" / "run").read_text()
    assert command.strip() in script.splitlines()
    assert script.count("[dev]") == 1
