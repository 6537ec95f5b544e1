import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from roundtable_tui.providers.agent_cli import copy
from roundtable_tui.providers.base import Activity, ProviderError
from roundtable_tui.providers.specs import AgentCliSpec
from tests.support.calls import ask, prepare, running, stream
from tests.support.mock_server import wait_until, wait_until_async

LIST = "import os; print(*(os.path.join(d, f)[2:] for d, _, fs in os.walk('.') for f in fs), '-')"
# A child that ignores the polite signal, under a leader that waits for it.
STUBBORN = "(trap '' TERM; exec sleep 600) & echo $$ $! $PWD; wait"


@pytest.fixture
def seated(routes_to):
    def seat(script, *arguments, writes=False):
        command = ["sh", "-c", script, *arguments]
        mine = AgentCliSpec(command=command, write_command=command if writes else None)
        return routes_to(harnesses={"mine": mine})

    return seat


@pytest.fixture
def listing(routes_to):
    """The files that a debating CLI finds around it, and what the seat shows meanwhile."""

    async def listing():
        routes = routes_to(harnesses={"mine": AgentCliSpec(command=[sys.executable, "-c", LIST])})
        got = await ask(routes, "mine")
        return set(got.text.split()[:-1]), got.activity

    return listing


def write(folder, names, content="x"):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


@pytest.mark.parametrize("command", [["cat"], ['cat "$0" -', "{prompt_file}"]])
async def test_a_long_prompt_goes_on_stdin_or_in_a_file(seated, command):
    prompt = "é{model}$(x) " * 100_000
    got = await ask(seated(*command), "mine", prompt)
    assert (got.error, got.text) == (None, f"Be brief.\n\n{prompt}")


async def test_a_cli_need_not_read_its_prompt(seated):
    assert (await ask(seated("echo Yes"), "mine", "x" * 2**20)).text == "Yes\n"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("true", "mine gave no reply."),
        ("echo 'Take A'; echo 'disk full' >&2; exit 3", "mine exited with status 3: disk full"),
        ("echo 'Not logged in' >&2; exit 1", "Not logged in. Run it once by hand"),
        ("cat >/dev/null; echo 'Continue? [y/n]' >&2; read answer", "Continue? [y/n]"),
        ("read answer </dev/tty", "/dev/tty"),
    ],
)
async def test_a_failure_gives_its_cause(seated, script, words):
    error = (await ask(seated(script), "mine")).error
    assert words in error.message
    assert not error.retryable


async def test_a_missing_cli_says_how_to_install_it(routes):
    with pytest.raises(ProviderError, match=r"codex is not installed.*npm install"):
        await prepare(routes, "codex")


async def test_a_command_takes_a_model_only_where_it_has_a_place_for_one(seated):
    assert (await ask(seated('echo "$0"', "-m={model}"), "mine:big")).text == "-m=big\n"
    assert "takes no model" in (await ask(seated("cat"), "mine:big")).error.message


async def test_keys_in_the_environment_are_not_repeated(seated, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "hunter2-hunter2")
    got = await ask(seated("echo $MY_TOKEN; echo $MY_TOKEN >&2; exit 1"), "mine")
    assert got.text == "[redacted]\n"
    assert "hunter2" not in got.error.message


async def test_an_implementer_writes_in_place_and_may_say_nothing(seated, tmp_path):
    got = await ask(seated("echo new >file", writes=True), "mine", write_in=tmp_path)
    assert (got.error, (tmp_path / "file").read_text()) == (None, "new\n")
    assert "write_command" in (await ask(seated("cat"), "mine", write_in=tmp_path)).error.message


async def test_a_debater_cannot_reach_the_persons_tree(seated, project, tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))
    write(project, "src/a", "mine\n")
    write(tmp_path, "outside", "mine\n")
    (project / "absolute").symlink_to(project / "src/a")
    (project / "folder").symlink_to(project)
    (project / "out").symlink_to(tmp_path / "outside")
    (project / "loop").symlink_to("loop")
    script = """echo $PWD; cat absolute; git config user.name Changed
        for file in src/a absolute folder/src/a out new; do echo changed >$file; done"""
    folder, seen = (await ask(seated(script), "mine")).text.split()
    assert seen == "mine"
    assert (project / "src/a").read_text() == (tmp_path / "outside").read_text() == "mine\n"
    assert "Changed" not in (project / ".git/config").read_text()
    assert not (project / "new").exists()
    assert not Path(folder).parent.exists()


async def test_the_copy_leaves_out_ignored_files_secrets_and_hooks(listing, project):
    write(project.parent, ".git/info/exclude", "private")
    write(project.parent, ".gitignore", "/project/built/")
    write(project, ".gitignore", "*.log\r\n!\r\n")
    write(project, "src/.gitignore", "!kept.log")
    write(project, "src/a.py src/kept.log .env.example")
    write(project, "a.log src/b.log built/x private .env src/tls.PEM sub/.git")
    write(project, ".claude/settings.json opencode.json .mcp.json node_modules/x/y")
    kept = {".gitignore", "src/.gitignore", "src/a.py", "src/kept.log", ".env.example"}
    assert await listing() == (kept, [])


async def test_a_huge_project_is_copied_from_the_top(listing, project, monkeypatch):
    monkeypatch.setattr(copy, "MAX_FILES", 4)
    write(project, "README deep/er/est/file")
    write(project, "video", "x" * (copy.MAX_FILE_BYTES + 1))
    files, [notice] = await listing()
    assert files == {"README"}
    assert "project is large" in notice


async def test_a_home_folder_is_not_copied(listing, project, monkeypatch):
    monkeypatch.setenv("HOME", str(project))
    write(project, "diary")
    files, [notice] = await listing()
    assert files == set()
    assert "home folder" in notice


async def test_output_that_is_no_reply_is_a_sign_of_life(seated):
    async with stream(seated("echo working >&2; sleep 600"), "mine") as chunks:
        assert await anext(chunks) == Activity("")


@pytest.mark.parametrize("how", ["cancel", "quit"])
async def test_the_whole_process_group_ends(seated, how):
    routes, said = seated(STUBBORN), []

    async def read():
        async with stream(routes, "mine") as chunks:
            async for chunk in chunks:
                said.extend(chunk.text.split())

    reading = asyncio.create_task(read())
    await wait_until_async(lambda: said)
    *pids, folder = said
    assert all(map(running, pids))
    if how == "cancel":
        reading.cancel()
    else:
        await routes.aclose()
    await asyncio.gather(reading, return_exceptions=True)
    await wait_until_async(lambda: not any(map(running, pids)))
    assert not Path(folder).exists()


async def test_what_a_cli_leaves_running_ends_with_it(seated):
    got = await ask(seated("sleep 600 & echo $!"), "mine")
    assert got.error is None
    await wait_until_async(lambda: not running(int(got.text)))


def test_the_group_ends_even_if_we_are_killed():
    script = f"""
import asyncio
from roundtable_tui.child import Child

async def main():
    child = await Child.start(["sh", "-c", {STUBBORN!r}])
    print((await child.read()).decode(), flush=True)
    await child.read()

asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        pids = [int(pid) for pid in parent.stdout.readline().split()[:2]]
        parent.kill()
    wait_until(lambda: not any(map(running, pids)))
