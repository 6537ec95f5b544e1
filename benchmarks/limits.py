"""Give the real command input past each limit, under a cap on memory and time."""

import json
import resource
import subprocess
import time
from pathlib import Path

from benchmarks.figures import absolute_figure
from benchmarks.scratch import ROUNDTABLE, write_constitution
from tests.support.mock_server import MockServer, Reply
from tests.support.table import ballot, write_settings

_MAX_MEGABYTES = 400
_MAX_SECONDS = 5
_ASK = ("ask", "Which?", "--option", "One", "--option", "Two")
_ROUND = {"data": ["A"]}
_CONCERN = {"from": "data", "option": "A", "severity": "low"}
_ENDLESS_REPLIES = {
    "endless-reply": Reply("word " * 1000, chunk_size=5000, endless=True),
    "endless-line": Reply(body=b"data: " + b"a" * 2**25),
}


def _write_file(name, text):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return name


def _write_huge_file(name):
    """Write a sparse file of 10 GB that starts with text. It takes almost no disk space."""
    with Path(_write_file(name, "a " * 1_000_000)).open("a") as file:
        file.truncate(10**10)
    return name


def _write_many_files(folder, count, text):
    """Write a0.yaml, a1.yaml and so on. In each, § stands for the next file's number."""
    for number in range(count):
        _write_file(f"{folder}/a{number}.yaml", text.replace("§", str(number + 1)))
    return folder


def _show_algorithm(text):
    return "algorithm", "show", _write_file("algorithm.yaml", text)


def _test_scenario(**fields):
    scenario = {"options": {"A": "One"}, "rounds": [_ROUND], **fields}
    file = _write_file("scenario.json", json.dumps(scenario))
    return "algorithm", "test", "democratic_majority", "--scenario", file


def _make_cases():
    """Yield each case's arguments, expected exit status, and text that must be printed."""
    yield ("algorithm", "show", _write_huge_file("huge.yaml")), 2, "1 MB"
    yield _show_algorithm("[" * 900_000), 2, "50 levels"
    alias_bomb = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(30))
    yield _show_algorithm(f"k0: &k0 a\n{alias_bomb}"), 2, "aliases"
    yield _show_algorithm(f"panel_priority: [{'a,' * 400_000}]"), 2, "too large"
    weights = "".join(f"  p{n}: 1\n" for n in range(60_000))
    yield _show_algorithm(f"weight_panel:\n{weights}"), 2, "256"
    yield _show_algorithm("extends: algorithm.yaml"), 2, "cycle"
    chain = _write_many_files("chain", 2001, "extends: a§.yaml")
    yield _show_algorithm(f"extends: {chain}/a0.yaml"), 2, "20 files"
    yield ("algorithm", "install", f"./{chain}"), 2, "2000"
    yield _test_scenario(rounds=[{"data": ["A"] * 100_000}]), 2, "64 seats"
    yield _test_scenario(options={f"o{n}": "a" for n in range(50_000)}), 2, "256"
    yield _test_scenario(rounds=[_ROUND] * 30_000), 2, "1000"
    yield _test_scenario(concerns=[_CONCERN] * 15_000), 2, "1000"
    crowd = json.dumps({"constitution": {"panels": {"data": {"agents": ["lab/m"] * 50_000}}}})
    yield (*_ASK, "--constitution", _write_file("crowd.json", crowd)), 2, "64"
    yield ("quorum", "--task", "Which?", "--harnesses", ",".join(["lab/m"] * 10_000)), 2, "64"
    yield ("ask", "Which?", *(f"--option=o{n}" for n in range(5000))), 2, "26 options"
    yield ("ask", "-"), 2, "200,000"
    yield ("sessions", "import", "huge.yaml"), 2, "100 MB"
    yield ("sessions", "search", "word " * 20_000), 0, ""
    yield (*_ASK, "--file", "huge.yaml"), 0, "100,000"
    yield (*_ASK, "--file", _write_many_files("folder", 21_000, "a: §")), 0, "200"
    for model, message in (("endless-reply", "reply_bytes"), ("endless-line", "16 MiB")):
        yield ("quorum", "--task", "Which?", "--harnesses", f"lab/{model}"), 1, message


def _limit_memory():
    max_bytes = _MAX_MEGABYTES * 10**6
    resource.setrlimit(resource.RLIMIT_DATA, (max_bytes, max_bytes))


def _run_capped(arguments):
    """Run the command with 10 GB on standard input. Return its exit status and all its output."""
    with Path("huge.yaml").open() as huge_input:
        try:
            done = subprocess.run(
                [ROUNDTABLE, *arguments],
                stdin=huge_input,
                capture_output=True,
                text=True,
                timeout=_MAX_SECONDS,
                preexec_fn=_limit_memory,
            )
        except subprocess.TimeoutExpired:
            return None, "out of time"
    return done.returncode, done.stdout + done.stderr


def measure_limits():
    write_constitution(3)
    durations = []
    failures = []
    with MockServer(lambda call: _ENDLESS_REPLIES.get(call.model, ballot("A"))) as server:
        write_settings(server)
        for arguments, expected_status, message in _make_cases():
            start = time.perf_counter()
            status, output = _run_capped(arguments)
            durations.append(time.perf_counter() - start)
            has_crashed = "Traceback" in output or "Roundtable itself failed" in output
            if status != expected_status or message not in output or has_crashed:
                failures.append(f"for {message!r}, status {status}: {output[-200:]!r}")
    passed = len(durations) - len(failures)
    summary = f"{passed} of {len(durations)}, the slowest in {max(durations):.1f} s"
    work = f"Input past a limit is refused or cut, within {_MAX_MEGABYTES} MB and {_MAX_SECONDS} s"
    yield absolute_figure(work, "; ".join([summary, *failures]), "all", is_met=not failures)
