"""What could take a seat on this machine. Looking spends nothing and downloads nothing."""

import asyncio
import os
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from roundtable_tui.providers.agent_cli.cli import load_agent_cli
from roundtable_tui.providers.embedded import models
from roundtable_tui.providers.openai.provider import list_models
from roundtable_tui.providers.routes import AGENT_CLIS, with_built_in_endpoints
from roundtable_tui.providers.specs import AgentCliSpec, Endpoint

_MODELS_A_SERVER = 5


@dataclass(frozen=True, slots=True)
class SeatOffer:
    """A seat that the person could choose."""

    seat: str
    title: str
    detail: str
    kind: Literal["key", "cli", "server", "embedded"]


async def discover_seats(
    endpoints: Mapping[str, Endpoint], harnesses: Mapping[str, AgentCliSpec], cache: Path
) -> list[SeatOffer]:
    """Keys, agent CLIs, local servers and the embedded models, in that order."""
    local = {
        name: spec for name, spec in with_built_in_endpoints(endpoints).items() if spec.on_loopback
    }
    served = await asyncio.gather(*map(_served, local, local.values()))
    servers = [offer for offers in served for offer in offers]
    return [*_keys(), *_clis(harnesses), *servers, *_embedded(cache)]


def _keys() -> Iterator[SeatOffer]:
    suggestions = tomllib.loads(Path(__file__).with_name("suggestions.toml").read_text("utf-8"))
    for variable, entry in suggestions.items():
        if os.environ.get(variable, "").strip():
            yield SeatOffer(entry["seat"], entry["title"], f"{variable} is set; paid by use", "key")


def _clis(harnesses: Mapping[str, AgentCliSpec]) -> Iterator[SeatOffer]:
    for name in dict.fromkeys([*AGENT_CLIS, *harnesses]):
        cli = load_agent_cli(name, harnesses.get(name))
        if shutil.which(cli.read.command[0]):
            yield SeatOffer(name, cli.title, "installed; uses its own sign-in", "cli")


async def _served(name: str, endpoint: Endpoint) -> list[SeatOffer]:
    listed = await list_models(name, endpoint)
    chat = [model for model in listed if model and model.isprintable() and "embed" not in model]
    detail = f"served by {name} on this machine"
    return [
        SeatOffer(f"{name}/{model}", model, detail, "server") for model in chat[:_MODELS_A_SERVER]
    ]


def _embedded(cache: Path) -> Iterator[SeatOffer]:
    for name, model in models.MODELS.items():
        there = model.path(cache).is_file()
        details = ["already downloaded" if there else f"{model.download} download"]
        details.append(
            "too small to give advice" if model is models.TINY else "runs on this machine"
        )
        if not models.is_extra_installed():
            details.append("needs pip install '.[local]'")
        yield SeatOffer(f"local:{name}".rstrip(":"), model.title, "; ".join(details), "embedded")
