"""Whole debates without the app: their time, and the bytes of their prompts."""

import asyncio
import subprocess
import sys
import time
from pathlib import Path

import yaml

from benchmarks.apps.mock import SPLIT
from benchmarks.figures import beside, medians
from benchmarks.scratch import OUTSIDE, ROOT, ROUNDTABLE, Mock, seat, wall_time
from roundtable_tui.workflows import user_actions
from tests.support.table import act, debate

QUESTION = "How should the orders service queue its background jobs?"
_PEER = "llm-council-core==0.53.0"
_CONSULT = """
import asyncio, sys, llm_council
result = asyncio.run(llm_council.consult_council(sys.argv[1], models=sys.argv[2].split(",")))
assert "PostgreSQL" in result.synthesis, result
"""


def given_options():
    seat(12)
    ask = [ROUNDTABLE, "ask", QUESTION, "--option", "A jobs table", "--option", "A broker"]
    with Mock(2) as mock:

        def one_call():
            start = time.perf_counter()
            mock.request("POST", "/v1/chat/completions", {"model": "m0", "stream": True})
            return time.perf_counter() - start

        ours, call = medians(lambda: wall_time(ask), one_call, times=3)
    yield beside("`ask` with given options, 12 seats, beside one call", ours, call, "s", 1.35)


def _peers_python():
    folder, uv = ROOT / ".cache" / "peer", str(Path(sys.executable).with_name("uv"))
    python = str(folder / "bin" / "python")
    for step in (
        ["venv", "--allow-existing", "--python", sys.executable, str(folder)],
        ["pip", "install", "--native-tls", "--compile-bytecode", "--python", python, _PEER],
    ):
        subprocess.run([uv, "--quiet", *step], env=OUTSIDE, check=True)
    return python


def open_question():
    seat(12)
    models, config = ",".join(f"mock/m{number}" for number in range(12)), Path("peer.yaml")
    consult = [_peers_python(), "-c", _CONSULT, QUESTION, models]
    environment = {
        "LLM_COUNCIL_CONFIG": str(config.resolve()),
        "LLM_COUNCIL_OFFLINE": "true",
        "LLM_COUNCIL_TELEMETRY": "off",
        "LLM_COUNCIL_CHAIRMAN": "mock/chair",
        "LLM_COUNCIL_MODELS": models,
        "OPENROUTER_API_KEY": "dummy",
    }
    sent = {}
    with Mock(1) as mock:
        gateway = {"openrouter": {"base_url": f"{mock.url}/chat/completions"}}
        config.write_text(yaml.safe_dump({"gateways": {"providers": gateway}}))

        def run(name, command, **environment):
            seconds, prompts = wall_time(command, **environment), mock.prompts()
            assert len(prompts) == 25, f"{name} made {len(prompts)} calls"
            sent[name] = sum(size for _, size in prompts)
            return seconds

        ours, peers = medians(
            lambda: run("ours", [ROUNDTABLE, "ask", QUESTION]),
            lambda: run("peer", consult, **environment),
            times=3,
        )
    yield beside("An open question, 12 seats, beside the peer: wall time", ours, peers, "s", 0.85)
    yield beside("The same: prompt bytes", sent["ours"], sent["peer"], "kB", 0.5)


def prompt_growth():
    async def run(seats, rounds):
        seat(seats)
        id, session = await debate(f"{SPLIT} {QUESTION}", options=())
        while len(session.topic.rounds) < rounds:
            session = await act(id, user_actions.continue_topic)
        assert (session.outcome, len(session.topic.rounds)) == ("decided", rounds)
        prompts = mock.prompts()
        largest = max(size for model, size in prompts if model != "chair")
        return sum(size for _, size in prompts), largest

    with Mock(0) as mock:
        for work, large, small in (
            ("30 seats beside 3", (30, 1), (3, 1)),
            ("30 rounds beside 3, with 12 seats", (12, 30), (12, 3)),
        ):
            totals, largest = zip(asyncio.run(run(*large)), asyncio.run(run(*small)), strict=True)
            yield beside(f"{work}: prompt bytes", *totals, "kB", 12)
            yield beside("The same: a seat's largest prompt", *largest, "kB", 1.1)
