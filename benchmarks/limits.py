"""Input past each limit, given to the real command under a cap on memory and time."""

import json
import resource
import subprocess
import time
from pathlib import Path

from benchmarks.figures import alone
from benchmarks.scratch import ROUNDTABLE, seat
from tests.support.mock_server import MockServer, Reply
from tests.support.table import ballot, write_settings

_MEGABYTES, _SECONDS = 400, 5
_ASK = ("ask", "Which?", "--option", "One", "--option", "Two")
_ROUND = {"data": ["A"]}
_CONCERN = {"from": "data", "option": "A", "severity": "low"}
_ENDLESS = {
    "endless-reply": Reply("word " * 1000, chunk_size=5000, endless=True),
    "endless-line": Reply(body=b"data: " + b"a" * 2**25),
}


def _file(name, text):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return name


def _huge(name):
    """10 GB of text, as far as its start shows. It takes no room on the disk."""
    with Path(_file(name, "a " * 1_000_000)).open("a") as file:
        file.truncate(10**10)
    return name


def _many(folder, count, text):
    for number in range(count):
        _file(f"{folder}/a{number}.yaml", text.replace("§", str(number + 1)))
    return folder


def _algorithm(text):
    return "algorithm", "show", _file("algorithm.yaml", text)


def _scenario(**fields):
    scenario = {"options": {"A": "One"}, "rounds": [_ROUND], **fields}
    file = _file("scenario.json", json.dumps(scenario))
    return "algorithm", "test", "democratic_majority", "--scenario", file


def _cases():
    """The arguments, the exit status, and words that must be printed."""
    yield ("algorithm", "show", _huge("huge.yaml")), 2, "1 MB"
    yield _algorithm("[" * 900_000), 2, "50 levels"
    bomb = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(30))
    yield _algorithm(f"k0: &k0 a\n{bomb}"), 2, "aliases"
    yield _algorithm(f"panel_priority: [{'a,' * 400_000}]"), 2, "too large"
    yield _algorithm("weight_panel:\n" + "".join(f"  p{n}: 1\n" for n in range(60_000))), 2, "256"
    yield _algorithm("extends: algorithm.yaml"), 2, "cycle"
    yield _algorithm(f"extends: {_many('line', 2001, 'extends: a§.yaml')}/a0.yaml"), 2, "20 files"
    yield ("algorithm", "install", "./line"), 2, "2000"
    yield _scenario(rounds=[{"data": ["A"] * 100_000}]), 2, "64 seats"
    yield _scenario(options={f"o{n}": "a" for n in range(50_000)}), 2, "256"
    yield _scenario(rounds=[_ROUND] * 30_000), 2, "1000"
    yield _scenario(concerns=[_CONCERN] * 15_000), 2, "1000"
    crowd = json.dumps({"constitution": {"panels": {"data": {"agents": ["lab/m"] * 50_000}}}})
    yield (*_ASK, "--constitution", _file("crowd.json", crowd)), 2, "64"
    yield ("quorum", "--task", "Which?", "--harnesses", ",".join(["lab/m"] * 10_000)), 2, "64"
    yield ("ask", "Which?", *(f"--option=o{n}" for n in range(5000))), 2, "26 options"
    yield ("ask", "-"), 2, "200,000"
    yield ("sessions", "import", "huge.yaml"), 2, "100 MB"
    yield ("sessions", "search", "word " * 20_000), 0, ""
    yield (*_ASK, "--file", "huge.yaml"), 0, "100,000"
    yield (*_ASK, "--file", _many("folder", 21_000, "a: §")), 0, "200"
    for model, words in (("endless-reply", "reply_bytes"), ("endless-line", "16 MiB")):
        yield ("quorum", "--task", "Which?", "--harnesses", f"lab/{model}"), 1, words


def _cap():
    resource.setrlimit(resource.RLIMIT_DATA, (_MEGABYTES * 10**6,) * 2)


def _answer(arguments):
    """The exit status and all that was printed. Standard input never runs out."""
    with Path("huge.yaml").open() as endless:
        try:
            done = subprocess.run(
                [ROUNDTABLE, *arguments],
                stdin=endless,
                capture_output=True,
                text=True,
                timeout=_SECONDS,
                preexec_fn=_cap,
            )
        except subprocess.TimeoutExpired:
            return None, "out of time"
    return done.returncode, done.stdout + done.stderr


def refusals():
    seat(3)
    times, wrong = [], []
    with MockServer(lambda call: _ENDLESS.get(call.model, ballot("A"))) as server:
        write_settings(server)
        for arguments, expected, words in _cases():
            start = time.perf_counter()
            status, printed = _answer(arguments)
            times.append(time.perf_counter() - start)
            if status != expected or words not in printed or "Traceback" in printed:
                wrong.append(f"; for {words!r}, status {status}: {printed[-200:]!r}")
    work = f"Input past a limit is refused or cut, within {_MEGABYTES} MB and {_SECONDS} s"
    measured = f"{len(times) - len(wrong)} of {len(times)}, the slowest in {max(times):.1f} s"
    yield alone(work, measured + "".join(wrong), "all", not wrong)
