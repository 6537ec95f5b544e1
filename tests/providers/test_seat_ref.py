import subprocess
import sys

import pytest

from roundtable_tui.providers.agent_cli.cli import load_agent_cli
from roundtable_tui.providers.routes import with_built_in_endpoints
from roundtable_tui.providers.seat_ref import (
    AGENT_CLIS,
    BUILT_IN_ENDPOINTS,
    SeatRef,
    parse_model_ref,
    parse_seat_ref,
)

SETTINGS = {"endpoints": ["lab"], "agent_clis": ["mine"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lab/qwen@skeptic", SeatRef("endpoint", "lab", "qwen", "lab/qwen", "skeptic")),
        ("lab/qwen@2026", SeatRef("endpoint", "lab", "qwen@2026", "lab/qwen@2026")),
        ("lab", SeatRef("endpoint", "lab", "", "lab")),
        ("ollama/qwen3:4b", SeatRef("endpoint", "ollama", "qwen3:4b", "ollama/qwen3:4b")),
        ("claude:opus", SeatRef("agent_cli", "claude", "opus", "claude:opus")),
        ("mine@a poet", SeatRef("agent_cli", "mine", "", "mine", "a poet")),
        ("mine:a/b@1@poet", SeatRef("agent_cli", "mine", "a/b@1", "mine:a/b@1", "poet")),
        ("local", SeatRef("embedded", "local", "", "local")),
        ("local:tiny@skeptic", SeatRef("embedded", "local", "tiny", "local:tiny", "skeptic")),
        ("gemini/flash", SeatRef("litellm", "", "gemini/flash", "gemini/flash")),
        ("maker/m@2026@skeptic", SeatRef("litellm", "", "maker/m@2026", "maker/m@2026", "skeptic")),
        ("@skeptic", SeatRef("litellm", "", "@skeptic", "@skeptic")),
    ],
)
def test_a_reference_is_parsed_into_its_parts(text, expected):
    assert parse_seat_ref(text, is_persona=lambda name: name == "skeptic", **SETTINGS) == expected


def test_a_stored_model_keeps_its_at_sign():
    ref = parse_model_ref("mine:a/b@1", **SETTINGS)
    assert (ref.model, ref.persona) == ("a/b@1", None)


def test_every_built_in_name_has_a_definition():
    assert tuple(with_built_in_endpoints({})) == BUILT_IN_ENDPOINTS
    assert [load_agent_cli(name, None).read.command[0] for name in AGENT_CLIS] == list(AGENT_CLIS)


def test_the_module_is_cheap_to_import():
    script = """
import sys
import roundtable_tui.providers.seat_ref
print(sorted({"asyncio", "httpx", "pydantic"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
